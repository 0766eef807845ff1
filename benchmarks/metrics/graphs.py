"""Scores of a found graph: a Boolean matrix, row → column, an undirected edge set both ways."""

from collections.abc import Mapping

import gadjid
import networkx as nx
import numpy as np


def shd(first: np.ndarray, second: np.ndarray) -> int:
    """Count the pairs of nodes that two graphs join differently. A reversal costs 1."""
    differs = first != second
    return int(np.triu(differs | differs.T).sum())


def edge_scores(truth: np.ndarray, found: np.ndarray) -> dict[str, float]:
    """Return the measures of Table 2, as NOTEARS's code defines them.

    An undirected edge is right if the truth has it either way, which favours the methods that
    return equivalence classes. FPR divides by the pairs that the truth leaves apart, and can
    pass 1.
    """
    right, true_edges = int((found & truth).sum()), int(truth.sum())
    edges = int(np.triu(found | found.T).sum())
    apart = len(truth) * (len(truth) - 1) // 2 - true_edges
    return {
        "fdr": (edges - right) / max(edges, 1),
        "tpr": right / max(true_edges, 1),
        "fpr": (edges - right) / max(apart, 1),
        "shd": shd(truth, found & ~(truth & found).T),
        "nnz": edges,
        "f1": 2 * right / max(edges + true_edges, 1),
    }


def graph_scores(truth: np.ndarray, found: np.ndarray) -> dict[str, float]:
    """Add the SHD between equivalence classes, and the parent adjustment distance.

    That distance (Henckel et al. 2024) is the share of ordered pairs whose effect would be
    estimated wrongly. It is not defined if the directed edges have a cycle.
    """
    undirected = found & found.T
    acyclic = nx.is_directed_acyclic_graph(nx.DiGraph(found & ~undirected))
    found_class = equivalence_class(found) if acyclic and not undirected.any() else found
    marks = (found & ~undirected).astype(np.int8) + 2 * undirected.astype(np.int8)
    aid = (
        gadjid.parent_aid(truth.astype(np.int8), marks, "from row to column")[0]
        if acyclic
        else np.nan
    )
    return edge_scores(truth, found) | {
        "class_shd": shd(equivalence_class(truth), found_class),
        "aid": aid,
    }


def direction_scores(truth: np.ndarray, values: Mapping[str, np.ndarray]) -> dict[str, float]:
    """Return the F1 that counts an undirected edge as wrong, and the share of directed edges that
    the true class leaves `open`. Also count the true edges that it directs `forwards` and
    `backwards`. A method that also picks one `dag` gets its class and F1 from that.
    """
    found, true_class = values["graph"], equivalence_class(truth)
    directed = found & ~found.T
    scores = {
        "directed_f1": 2
        * (directed & truth).sum()
        / max(1, np.triu(found | found.T).sum() + truth.sum()),
        "open": (directed & true_class & true_class.T).sum() / max(1, directed.sum()),
        "forwards": (directed & truth).sum(),
        "backwards": (directed & truth.T).sum(),
    }
    if "dag" in values:
        scores["chosen_f1"] = edge_scores(truth, values["dag"])["f1"]
        scores["class_shd"] = shd(true_class, equivalence_class(values["dag"]))
    return scores


def equivalence_class(dag: np.ndarray) -> np.ndarray:
    """Keep the direction of colliders and of what Meek's three rules then force; open the rest."""
    joined = dag | dag.T
    apart = ~joined & ~np.eye(len(dag), dtype=bool)
    directed = dag & (apart @ dag)
    while True:
        open_ = joined & ~directed & ~directed.T
        forced = (directed.T @ apart) | (directed @ directed)
        for i, j in np.argwhere(open_):
            between = open_[i] & directed[:, j]
            forced[i, j] |= apart[np.ix_(between, between)].any()
        if not (forced & open_).any():
            return directed | open_
        directed |= forced & open_


def varsortability(data: np.ndarray, truth: np.ndarray) -> float:
    """Return the share of causal paths along which the variance rises (Reisach et al. 2021)."""
    log_variance = np.log(data.var(axis=0)).round(9)  # Standardised columns must tie, for ½.
    rises = (1 + np.sign(log_variance - log_variance[:, None])) / 2
    paths, reach = np.zeros(truth.shape), truth
    while reach.any():  # A pair counts once for each length of path that joins it.
        paths, reach = paths + reach, reach @ truth
    return float((paths * rises).sum() / paths.sum())
