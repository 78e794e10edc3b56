"""The live page and its server. The `viewer` node connects them to the other nodes."""
