"""A whole update of a graph of linear edges, compiled for the processor by Numba.

`update` makes two calls. `relaxing` takes each panel of rows through every step, and `learning`
takes Adam's step on each band of the gradient while it is in the cache. Tests compare both with the
torch relaxation on random graphs.

The `products` are our own. MKL and OpenBLAS run at under half of their speed on a panel, and
neither offers bfloat16 factors with float32 sums here.
"""
