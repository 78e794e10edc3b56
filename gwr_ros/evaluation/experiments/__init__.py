"""The experiments of the three papers, one a module."""
