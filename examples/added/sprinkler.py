"""A data set: a table, and its true graph."""

import networkx as nx
import numpy as np
import pandas as pd


def load(seed, rows=1000):
    rain, hose, noise = np.random.default_rng(seed).normal(size=(3, rows))
    table = pd.DataFrame({"rain": rain, "hose": hose, "wet": rain + hose + noise})
    return table, nx.DiGraph([("rain", "wet"), ("hose", "wet")])
