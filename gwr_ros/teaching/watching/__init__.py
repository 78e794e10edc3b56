"""Learning from what nobody has labelled, and asking about it."""
