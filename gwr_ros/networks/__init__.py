"""Gamma-GWR, TopoART and their kernels: arrays in, arrays out."""
