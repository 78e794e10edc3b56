"""Accuracy protocols, reproductions of the papers and benchmarks."""
