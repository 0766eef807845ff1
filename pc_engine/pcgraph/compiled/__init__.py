"""A whole update of a graph of linear edges, compiled for the processor by Numba."""
