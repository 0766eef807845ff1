"""Studies of one treatment, whose true effect is known from an experiment or a simulation."""

from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import expit

from ..harness.fetching import missing
from .random_graphs import seeded

CONTROLS = {"experimental": "nsw_dw", "CPS": "cps_controls", "PSID": "psid_controls"}
TRUTH_ROWS = 200_000


class Study(NamedTuple):
    """The treatment is the column `treat`, set to 0 or 1, and the outcome is the last column.

    Attributes:
        effect: The true average effect; on the treated rows alone, if `on_treated`.
        each: Each row's true effect, if known.
    """

    table: pd.DataFrame
    edges: list[tuple[str, str]]
    effect: float
    on_treated: bool = False
    each: np.ndarray | None = None


def _confounded(table: pd.DataFrame) -> list[tuple[str, str]]:
    """Every other column may cause both the treatment and the outcome."""
    *causes, outcome = table.columns
    return [(n, "treat") for n in causes if n != "treat"] + [(n, outcome) for n in causes]


def lalonde(folder: Path, controls: list[str]) -> dict[str, Study]:
    """Return the NSW's treated men beside each group of controls. Two groups have a stand-in."""
    if missing(folder):
        from causaldata import cps_mixtape, nsw_mixtape

        samples = {"experimental": nsw_mixtape.load_pandas().data}
        samples["CPS"] = cps_mixtape.load_pandas().data
    else:
        samples = {name: pd.read_stata(folder / f"{file}.dta") for name, file in CONTROLS.items()}
    trial, studies = samples["experimental"], {}
    effect = float(trial.re78.astype(float).groupby(trial.treat).mean().diff().iloc[-1])
    for name in (name for name in controls if name in samples):
        parts = trial.query("treat == 1"), samples[name].query("treat == 0")
        table = pd.concat(parts, ignore_index=True).drop(columns="data_id").astype(float)
        studies[name] = Study(table, _confounded(table), effect, on_treated=True)
    return studies


def ihdp(folder: Path, number: int) -> Study:
    raw = pd.read_csv(folder / f"ihdp_npci_{number}.csv", header=None)
    table = raw.iloc[:, 5:].rename(columns=lambda i: f"x{i - 4}").assign(treat=raw[0], y=raw[1])
    each = (raw[4] - raw[3]).to_numpy()
    return Study(table.astype(float), _confounded(table), each.mean(), each=each)


def simulated(link: str, rows: int, seed: int) -> Study:
    """Two confounders and a mediator, with new weights for each seed.

    The `linear` study has a continuous treatment and Gaussian noise. The other has a binary one,
    curves, an interaction and skewed noise.
    """
    rng = seeded("study", link, seed)
    w = rng.uniform(0.5, 1.5, 7) * rng.choice([-1, 1], 7)

    def draw(count: int, treat: float | None, rng: np.random.Generator) -> pd.DataFrame:
        a, b, u, v = rng.standard_normal((4, count))
        if link == "linear":
            t = w[0] * a + w[1] * b + u if treat is None else treat
            m = w[2] * t + v
            y = w[3] * t + w[4] * m + w[5] * a + w[6] * b + rng.standard_normal(count)
        else:
            chosen = rng.random(count) < expit(w[0] * a + w[1] * np.tanh(b))
            t = chosen * 1.0 if treat is None else treat
            m = w[2] * t + np.sin(a) + v
            y = w[3] * t * (1 + b / 2) + 2 * w[4] * np.tanh(m) + w[5] * a**2 / 2
            y += w[6] * np.sin(1.5 * b) + rng.exponential(size=count)
        return pd.DataFrame({"a": a, "b": b, "treat": t, "m": m, "y": y})

    control, treated = (draw(TRUTH_ROWS, t, seeded("truth", seed)).y.mean() for t in (0.0, 1.0))
    graph = nx.DiGraph({"a": ["treat", "y"], "b": ["treat", "y"], "treat": ["m", "y"], "m": ["y"]})
    graph.add_edges_from([] if link == "linear" else [("a", "m")])
    return Study(draw(rows, None, rng), list(graph.edges), treated - control)
