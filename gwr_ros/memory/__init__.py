"""Episodes of what the camera saw, and their recall."""
