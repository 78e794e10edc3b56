"""The two-pathway hierarchy, its teaching and its result for each window."""
