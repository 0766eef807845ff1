"""Simulated studies of one treatment `t` and one outcome `y`, each with a question and its answer.

Every seed has its own coefficients. The truth is the mean over a large population, simulated with
the same noise under both values of the treatment.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

from .messy import MessyModel
from .random_graphs import seeded

POPULATION = 100_000
VILLAGE_SIZE, YEARS = 20, 10
MOST_INDICATORS = 50
MESSY = "messy"
CONFOUNDERS = "group", "wealth", "state", "year"


@dataclass(frozen=True)
class Question:
    """All that an analyst knows: a table, its graph, and what to estimate.

    Attributes:
        covariates: Each may cause the treatment, the outcome, and any instrument or mediator.
        hidden: The name of an unmeasured cause of both the treatment and the outcome.
        mediator: If nothing is `hidden`, the effect in question is the indirect one through this.
        kinds: What the table's types do not say of its columns.
        effect: More arguments of `CausalModel.effect`.
    """

    table: pd.DataFrame
    covariates: list[str]
    treatment: str = "t"
    outcome: str = "y"
    hidden: str | None = None
    instrument: str | None = None
    mediator: str | None = None
    weights: str | None = None
    cluster: str | None = None
    kinds: dict[str, str] = field(default_factory=dict)
    effect: dict[str, Any] = field(default_factory=dict)

    @property
    def edges(self) -> list[tuple[str, str]]:
        t, y, z, m = self.treatment, self.outcome, self.instrument, self.mediator
        edges = [(x, end) for x in self.covariates for end in (t, y, z, m) if end]
        edges += [(self.hidden, t), (self.hidden, y)] if self.hidden else []
        edges += [(z, t)] if z else []
        edges += [(t, m), (m, y)] if m else []
        return edges if m and self.hidden else [*edges, (t, y)]

    def numbers(self) -> tuple[pd.DataFrame, list[str]]:
        """Return the complete rows as numbers, and the covariates' names, as an expert would.

        A category becomes indicators. If it has many labels, its means are removed instead.
        """
        table, covariates = self.table.dropna(), list(self.covariates)
        for name in [n for n in covariates if n in self.kinds or table[n].dtype == "str"]:
            labels, table = table[name], table.drop(columns=name).astype(float)
            covariates.remove(name)
            if labels.nunique() > MOST_INDICATORS:
                table -= table.groupby(labels).transform("mean")
            else:
                indicators = pd.get_dummies(labels, prefix=name, drop_first=True)
                table, covariates = table.join(indicators), [*covariates, *indicators]
        return table.astype(float), covariates


@dataclass(frozen=True)
class OnAGraph(Question):
    """A question whose whole `graph` is given, in place of its covariates."""

    graph: list[tuple[str, str]] = field(default_factory=list)

    @property
    def edges(self) -> list[tuple[str, str]]:
        return self.graph


@dataclass(frozen=True)
class World:
    """Random numbers for some rows: covariates `x`, normal noises `u`, and uniform ones `chance`.

    `w` are the study's coefficients, ±(0.5 to 1). `do` is the treatment's value, if it is set.
    """

    w: np.ndarray
    x: np.ndarray
    u: np.ndarray
    chance: np.ndarray
    do: float | None

    def line(self, start: int) -> np.ndarray:
        """Return a weighted sum of the first three covariates, with a variance of about 1."""
        return self.x[:, :3] @ self.w[start : start + 3] * 0.75

    def treated(self, log_odds: np.ndarray) -> np.ndarray:
        return self.dosed((self.chance[0] < expit(log_odds)) * 1.0)

    def dosed(self, usual: np.ndarray) -> np.ndarray:
        return usual if self.do is None else np.full(len(usual), self.do)


Columns = dict[str, np.ndarray]


def _plain(s: World) -> Columns:
    t = s.treated(0.8 * s.line(0))
    return {"t": t, "y": t * (1 + s.x[:, 0] / 4) + s.line(0) + s.line(3) + s.u[0]}


def _subgroup(s: World) -> Columns:
    """A fifth of the rows have another effect, too faint for a choice of model to notice."""
    group = (s.chance[1] < 0.2) * 1.0
    t = s.treated(0.6 * s.line(0) + 0.5 * group - 0.5)
    return {"group": group, "t": t, "y": t * (1 - 0.7 * group) + s.line(0) + group + 2 * s.u[0]}


def _clusters(s: World) -> Columns:
    """Whole villages are treated, more often the rich ones, and each has its own luck."""
    village = np.arange(len(s.x)) // VILLAGE_SIZE
    wealth, luck = s.u[1][village], s.u[2][village]
    t = s.dosed((s.chance[0][village] < expit(0.5 * wealth)) * 1.0)
    y = t + wealth + 0.6 * luck + s.line(3) + s.u[0]
    return {"village": village, "wealth": wealth, "t": t, "y": y}


def _weights(s: World) -> Columns:
    """The survey draws rows with a high x1 more often, and the effect is larger there."""
    if s.do is None:  # A normal tilted by exp(x / 2) is the same normal, moved by a half.
        s.x[:, 0] += 0.5
    t = s.treated(0.6 * s.line(0))
    y = t * (1 + s.x[:, 0]) + s.line(0) + s.line(3) + s.u[0]
    return {"weight": np.exp(-s.x[:, 0] / 2), "t": t, "y": y}


def _instrument(s: World, strength: float = 1.0) -> Columns:
    z = (s.chance[0] < expit(0.5 * s.line(6))) * 1.0
    t = s.dosed(strength * z + s.line(0) + s.u[1] + 0.5 * s.u[2])
    return {"z": z, "t": t, "y": t + s.line(3) + s.u[1] + 0.5 * s.u[0] * (1 + z / 2)}


def _mediator(s: World) -> Columns:
    """The treatment also strengthens the mediator's effect. Only the mediator takes `do`."""
    t = s.treated(0.6 * s.line(0))
    m, t = 0.6 * t + 0.5 * s.line(6) + s.u[1], t if s.do is None else np.ones(len(t))
    return {"t": t, "m": m, "y": t + m * (0.8 + 0.4 * t) + s.line(0) + s.line(3) + s.u[0]}


def _rare(s: World) -> Columns:
    """About 3% of the rows have the outcome."""
    t = s.treated(0.6 * s.line(0))
    risk = expit(-4.1 + 0.7 * t + 0.4 * s.line(0) + 0.5 * s.line(3))
    return {"t": t, "y": (s.chance[1] < risk) * 1.0 if s.do is None else risk}


def _steps(s: World) -> Columns:
    """Thresholds and their products decide the treatment, the outcome and the effect."""
    above = s.x[:, :7] > s.w[:7] - 0.75 * np.sign(s.w[:7]) + 0.3 * np.sign(s.w[1:8])
    a, b, c, d, e, f, g = above.T * 1.0
    t = s.treated(1.5 * a * b - 1.2 * c + 0.8 * d * (1 - e) - 0.2)
    effect = 1 + 2 * a * f - 1.5 * c * (1 - g)
    return {"t": t, "y": t * effect + 3 * a * b - 2 * c + 2 * d * (1 - e) + f * b * g + s.u[0]}


def _dose(s: World) -> Columns:
    """The response to a dose levels off, and is steeper where x1 is high."""
    t = s.dosed(0.7 * s.line(0) + 0.3 * np.abs(s.x[:, 1]) + s.u[1])
    y = 2 * np.tanh(t) + 0.4 * t * s.x[:, 0] + s.line(0) + np.sin(2 * s.x[:, 1]) + s.u[0]
    return {"t": t, "y": y}


def _front_door(s: World) -> Columns:
    t = s.treated(0.5 * s.line(0) + s.u[2])
    m = 0.7 * t + 0.5 * s.line(6) + s.u[1]
    return {"t": t, "m": m, "y": m * (1 + s.u[2] / 4) + 1.5 * s.u[2] + s.line(3) + s.u[0]}


def _panel_of(s: World) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each row's state and year, and a noise that follows itself from year to year."""
    state, year = np.divmod(np.arange(len(s.x)), YEARS)
    return state, year, lfilter([1], [1, -0.7], s.u[0])


def _panel(s: World) -> Columns:
    """States and years confound a dose, which drifts as the noise does. No cluster is named."""
    state, year, noise = _panel_of(s)
    level, shock = s.u[1][state], s.u[2][year]
    t = s.dosed(level + shock + 0.5 * s.line(0) + lfilter([1], [1, -0.7], s.chance[0] - 0.5) * 3)
    y = t * (1 + s.chance[1][state] - 0.5) + 2 * level + shock + s.line(3) + noise
    return {"state": state + 1, "year": 2000 + year, "t": t, "y": y}


def _policy(s: World) -> Columns:
    """A difference in differences: one state in sixteen has a law from the sixth year on."""
    state, year, noise = _panel_of(s)
    t = s.dosed((state % 16 == 0) * (year >= YEARS // 2) * 1.0)
    y = t + 2 * (state % 16 == 0) + s.u[1][state] + s.u[2][year] + year / 3 + s.line(3) + noise
    return {"state": state + 1, "year": 2000 + year, "t": t, "y": y}


def _poor_overlap(s: World) -> Columns:
    """About a fifth of the rows all but never get one arm, and the effect is largest in them."""
    t = s.treated(3.5 * s.line(0))
    return {"t": t, "y": t * (1 + s.line(0) ** 2 / 2) + s.line(0) + s.line(3) + s.u[0]}


# Each design's equations, and what its question says beyond the table.
DESIGNS: dict[str, tuple[Callable[[World], Columns], dict[str, Any]]] = {
    "plain": (_plain, {}),
    "subgroup": (_subgroup, {"effect": {"given": {"group": 1}}}),
    "clusters": (_clusters, {"cluster": "village"}),
    "weights": (_weights, {"weights": "weight"}),
    "instrument": (_instrument, {"hidden": "u", "instrument": "z"}),
    "mediator": (_mediator, {"mediator": "m"}),
    "rare outcome": (_rare, {}),
    "steps": (_steps, {}),
    "dose": (_dose, {}),
    "weak instrument": (lambda s: _instrument(s, 0.1), {"hidden": "u", "instrument": "z"}),
    "front door": (_front_door, {"hidden": "u", "mediator": "m"}),
    "panel": (_panel, {}),
    "policy": (_policy, {}),
    "poor overlap": (_poor_overlap, {}),
}


def simulated(design: str, rows: int, columns: int, seed: int) -> Question:
    """Return a study with this many covariates, besides any that its design adds."""
    if design == MESSY:
        return _messy_question(rows, seed)
    table, options = _table(design, rows, columns, seed, None, "rows"), DESIGNS[design][1]
    covariates = [name for name in table if name.startswith("x") or name in CONFOUNDERS]
    effect = {"control": 0, "treated": 1, **options.get("effect", {})}
    return replace(Question(table, covariates, **options), effect=effect)


def row_effects(design: str, rows: int, columns: int, seed: int) -> pd.DataFrame:
    """Return new rows of the population, with each one's true `effect`."""
    control, treated = (_table(design, rows, columns, seed, do, "population") for do in (0.0, 1.0))
    return control.drop(columns=["t", "y"]).assign(effect=treated.y - control.y)


def truth(design: str, seed: int) -> float:
    if design == MESSY:
        model, asked, _ = _messy(seed)
        return model.effect(**asked)
    rows = row_effects(design, POPULATION, 7 if design == "steps" else 3, seed)
    return float((rows[rows.group == 1] if design == "subgroup" else rows).effect.mean())


def unit(design: str, seed: int) -> float:
    """Messy tables have units of their own, so their effects count in the outcome's deviations."""
    return _messy(seed)[2] if design == MESSY else 1.0


def _table(
    design: str, rows: int, columns: int, seed: int, do: float | None, purpose: str
) -> pd.DataFrame:
    rng = seeded("design", design, seed)
    w, rng = rng.uniform(0.5, 1, 9) * rng.choice([-1, 1], 9), seeded(purpose, design, seed)
    x = rng.standard_normal((rows, columns))
    made = DESIGNS[design][0](
        World(w, x, rng.standard_normal((3, rows)), rng.random((2, rows)), do)
    )
    return pd.DataFrame({f"x{j + 1}": x[:, j] for j in range(columns)} | made)


@lru_cache(maxsize=1)
def _messy(seed: int) -> tuple[MessyModel, dict[str, Any], float]:
    """Return a model, a question about a cause and one of its effects, and that effect's deviation.

    The cause goes from its lower quartile to its upper, or if those are equal, to its next value.
    """
    model = MessyModel(seed)
    pairs = sorted(nx.transitive_closure_dag(model.dag).edges)
    t, y = pairs[seeded("design", MESSY, seed).integers(len(pairs))]
    rows = model.sample(POPULATION // 5)
    low, high = rows[t].quantile([0.25, 0.75], interpolation="nearest")
    if low == high:
        low, high = sorted([low, rows[t][rows[t] != low].mode()[0]])
    return model, {"treatment": t, "outcome": y, "control": low, "treated": high}, rows[y].std()


def _messy_question(rows: int, seed: int) -> OnAGraph:
    model, asked, _ = _messy(seed)
    t, y, control, treated = asked.values()
    dag = model.dag.subgraph({y, *nx.ancestors(model.dag, y)})
    table = model.table(rows)[sorted(dag)]
    effect = {"control": control, "treated": treated}
    return OnAGraph(table, [], t, y, effect=effect, graph=sorted(dag.edges))
