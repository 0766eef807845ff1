"""The small models' equations, as the page prints them. A test compares them with the simulator."""

import pandas as pd

from ...datasets.scms import EDGES

SIGMOID = "−1 + 3 / (1 + exp(−2 X1))"
# Salvatori et al. (2024), Table 1, without the noise that each variable adds.
NON_LINEAR = {
    "chain": {"X2": SIGMOID, "X3": "0.25 X2²"},
    "fork": {"X2": SIGMOID, "X3": "0.25 X1²"},
    "collider": {"X3": "0.05 X1 + 0.25 X2²"},
    "confounder": {"X2": SIGMOID, "X3": "X1 + 0.25 X2²"},
    "mediator": {"X2": "1 − cosh(0.5 X1)", "X3": "X1 + 0.25 X2²"},
    "m-bias": {"X3": "0.5 X1² − X2", "X4": "X1 + 0.5 X1²", "X5": "−1.5 X2²"},
    "butterfly": {
        "X3": "0.5 X1² − X2",
        "X4": "X1 + 0.5 X1² − 0.25 X3²",
        "X5": "−1.5 X2² + 0.25 X3²",
    },
}


def equations() -> pd.DataFrame:
    """Return the `linear` and the `non-linear` equation of each variable that has parents."""
    rows = [
        (graph, child, _linear(graph, child), text)
        for graph, own in NON_LINEAR.items()
        for child, text in own.items()
    ]
    table = pd.DataFrame(rows, columns=["graph", "variable", "linear", "non-linear"])
    return table.set_index(["graph", "variable"])


def _linear(graph: str, child: str) -> str:
    terms = (f"{w:g} X{i}" for (i, j), (w, _) in EDGES[graph].items() if f"X{j}" == child)
    return " + ".join(terms).replace("1 X", "X").replace("+ -", "− ").replace("-", "−")
