"""The tables on which the library's calls are timed, each with its graph and a question."""

from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from ...datasets import designs, scms
from ...datasets.additive import additive
from ...datasets.random_graphs import as_table, linear
from ...datasets.textbook import NHEFS_CATEGORIES, NHEFS_NUMBERS


class Case(NamedTuple):
    table: pd.DataFrame
    graph: nx.DiGraph
    treatment: str
    outcome: str


def curved(rows: int, columns: int) -> Case:
    """The question spans the graph's longest path."""
    drawn = additive(columns, 2, rows, 0, "sigmoid")
    return _along_the_longest_path(as_table(drawn["data"]).round(4), drawn["graph"])


def messy(rows: int, columns: int) -> Case:
    """As `curved`, but two columns are labels, and a third lacks one cell in 20."""
    table, _, *ends = case = curved(rows, columns)
    first, second, third, *_ = table.columns.drop(ends)
    table[[first, second]] = np.where(table[[first, second]] > 0, "yes", "no")
    table.loc[::20, third] = np.nan
    return case


def straight(rows: int, columns: int, empty: float = 0) -> Case:
    """Lines with Gaussian noise. That share of the cells is `empty`, at random."""
    drawn = linear("ER2", columns, rows, 0)
    table = as_table(drawn["data"])
    table = table.mask(np.random.default_rng(0).random(table.shape) < empty)
    return _along_the_longest_path(table, drawn["graph"])


def sites(rows: int, labels: int) -> Case:
    """Each site has its own share of treated rows, and its own level of the outcome."""
    rng = np.random.default_rng(0)
    site = rng.integers(labels, size=rows)
    level, (z, noise) = rng.normal(size=labels)[site], rng.normal(size=(2, rows))
    t = (level + rng.logistic(size=rows) > 0).astype(int)
    columns = {"site": [f"site {k}" for k in site], "z": z, "t": t, "y": t + level + z + noise}
    return _of(designs.Question(pd.DataFrame(columns), ["site", "z"]))


def steps(rows: int, columns: int) -> Case:
    """The study of that name in the chapter on textbook studies."""
    return _of(designs.simulated("steps", rows, columns, 0))


def nhefs() -> Case:
    """Does quitting smoking change the chance of death, in part through the gain in weight?"""
    from causaldata import nhefs

    covariates, ends = [*NHEFS_NUMBERS, *NHEFS_CATEGORIES], ["qsmk", "wt82_71", "death"]
    table = nhefs.load_pandas().data[[*covariates, *ends]].astype(float)
    return _of(designs.Question(table, covariates, "qsmk", "death", mediator="wt82_71"))


def abortion() -> Case:
    """A panel with two columns of many codes, of which one is mostly empty. It has no graph."""
    from causaldata import abortion

    return Case(abortion.load_pandas().data, nx.DiGraph(), "repeal", "lnr")


def _of(question: designs.Question) -> Case:
    return Case(question.table, nx.DiGraph(question.edges), question.treatment, question.outcome)


def _along_the_longest_path(table: pd.DataFrame, edges: np.ndarray) -> Case:
    treatment, *_, outcome = nx.dag_longest_path(graph := scms.as_dag(edges))
    return Case(table, graph, treatment, outcome)
