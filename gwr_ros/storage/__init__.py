"""The model folder: its stores, their locks, and when they are saved."""
