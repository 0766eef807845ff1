"""A discovery method: join two columns if they are correlated given all the others."""

import numpy as np


def discover(table, seed, threshold=0.1):
    precision = np.linalg.inv(table.corr())
    scale = np.sqrt(np.diag(precision))
    partial = precision / np.outer(scale, scale)
    return {"graph": (np.abs(partial) > threshold) & ~np.eye(len(scale), dtype=bool)}
