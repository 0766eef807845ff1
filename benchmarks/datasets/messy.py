"""Simulated tables that break the usual assumptions as real ones do, with their true effects."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from .random_graphs import random_dag, seeded

FAULTS = "skew", "changing spread", "floors", "rounding", "outliers"
# A mechanism's centres, scales and thresholds are set on a first sample of this many rows.
PILOT_ROWS = 4000

Function = Callable[[np.ndarray], np.ndarray]
Noise = Callable[[np.random.Generator, int], np.ndarray]

# Each shape of effect with its share: straight, saturating, convex and U-shaped.
SHAPES: list[tuple[Function, float]] = [
    (lambda x: x, 0.55),
    (np.tanh, 0.2),
    (lambda x: np.logaddexp(0, 2 * x), 0.2),
    (lambda x: np.hypot(1, 2 * x - 0.6), 0.05),
]
# Each has a variance of 1. The last two, even and two-humped, are for variables with no cause.
NOISES: list[Noise] = [
    lambda rng, rows: rng.standard_normal(rows),
    lambda rng, rows: rng.logistic(0, 3**0.5 / np.pi, rows),
    lambda rng, rows: (rng.gamma(6, 1, rows) - 6) / 6**0.5,
    lambda rng, rows: rng.uniform(-(3**0.5), 3**0.5, rows),
    lambda rng, rows: 0.8 * rng.choice([-1, 1], rows) + 0.6 * rng.standard_normal(rows),
]


@dataclass(frozen=True)
class Mechanism:
    """x = recorded(s + size × exp(spread × tanh s) × noise), where s sums the parents' effects."""

    effects: dict[str, Function]
    noise: Noise
    size: float
    spread: float
    recorded: Function = np.asarray

    def draw(
        self, columns: Mapping[str, np.ndarray], rows: int, rng: np.random.Generator
    ) -> np.ndarray:
        signal = sum((f(columns[parent]) for parent, f in self.effects.items()), np.zeros(rows))
        size = self.size * np.exp(self.spread * np.tanh(signal))
        return self.recorded(signal + size * self.noise(rng, rows))


class MessyModel:
    """A random causal model. A child sees its parents' values as the table has them.

    Outliers are the exception: they are slips in the record, and change no other cell.

    Arguments:
        seed: Fixes the graph, the mechanisms and the samples.
        graph: Its kind, degree and nodes, as in `ER1-10`.
        faults: Those of `FAULTS` that its columns may have. Each column has some, at random.

    Example:
        model = MessyModel(0)
        table, truth = model.table(1000), model.effect("X1", "X2", control=0, treated=1)
    """

    def __init__(self, seed: int, graph: str = "ER1-10", faults: Collection[str] = FAULTS) -> None:
        if unknown := set(faults) - set(FAULTS):
            raise ValueError(f"Unknown faults {sorted(unknown)}. Choose from {FAULTS}.")
        self.name, self.faults = ("messy", graph, seed), faults
        kind, nodes = graph.split("-")
        rng, names = seeded(*self.name), [f"X{i + 1}" for i in range(int(nodes))]
        edges = random_dag(kind, len(names), rng)
        self.dag = nx.from_numpy_array(
            edges, create_using=nx.DiGraph, nodelist=names, edge_attr=None
        )
        self.mechanisms: dict[str, Mechanism] = {}
        pilot: dict[str, np.ndarray] = {}
        for name in nx.topological_sort(self.dag):
            parents = {parent: pilot[parent] for parent in self.dag.pred[name]}
            self.mechanisms[name] = _mechanism(parents, faults, rng)
            pilot[name] = self.mechanisms[name].draw(pilot, PILOT_ROWS, rng)

    def sample(self, rows: int, do: Mapping[str, float] | None = None) -> pd.DataFrame:
        """Return rows with no outliers. Every call draws the same noise."""
        rng, columns = seeded(*self.name, "rows"), dict[str, np.ndarray]()
        for name, mechanism in self.mechanisms.items():
            columns[name] = mechanism.draw(columns, rows, rng)
            if do and name in do:
                columns[name] = np.full(rows, float(do[name]))
        return pd.DataFrame(columns)[list(self.dag)]

    def table(self, rows: int) -> pd.DataFrame:
        """Return rows as recorded: in a third of the columns, 1 cell in 200 is far off."""
        table, rng = self.sample(rows), seeded(*self.name, "outliers")
        for name, column in table.items():
            if "outliers" in self.faults and column.nunique() > 2 and rng.random() < 1 / 3:
                slips = rng.choice([-1, 1, 1], rows) * 10 ** rng.uniform(0.5, 2, rows)
                table[name] = column + (rng.random(rows) < 1 / 200) * slips * column.std()
        return table

    def effect(
        self, treatment: str, outcome: str, control: float, treated: float, rows: int = 20_000
    ) -> float:
        """Return the true average effect."""
        low, high = (self.sample(rows, {treatment: x})[outcome] for x in (control, treated))
        return float((high - low).mean())


def load(
    seed: int, graph: str = "ER1-10", rows: int = 1000, faults: Collection[str] = FAULTS
) -> tuple[pd.DataFrame, nx.DiGraph]:
    model = MessyModel(seed, graph, faults)
    return model.table(rows), model.dag


def _mechanism(
    parents: dict[str, np.ndarray], faults: Collection[str], rng: np.random.Generator
) -> Mechanism:
    effects = {name: _effect(values, rng) for name, values in parents.items()}
    noise, size = NOISES[rng.integers(3 if parents else len(NOISES))], rng.uniform(0.4, 1)
    spread = rng.uniform(-0.8, 0.8) * ("changing spread" in faults)
    latent = Mechanism(effects, noise, size, spread).draw(parents, PILOT_ROWS, rng)
    return Mechanism(effects, noise, size, spread, _recording(latent, faults, rng))


def _effect(pilot: np.ndarray, rng: np.random.Generator) -> Function:
    """Half of the effects of a positive, skewed cause go with its logarithm."""
    logged = rng.random() < 0.5 and pilot.min() > 0 and pd.Series(pilot).skew() > 1
    least = pilot.min() / 2

    def scale(x: np.ndarray) -> np.ndarray:
        return np.log(x.clip(least)) if logged else x

    shape = SHAPES[rng.choice(len(SHAPES), p=[share for _, share in SHAPES])][0]
    inner = _standardiser(scale(pilot))
    outer = _standardiser(shape(inner(scale(pilot))))
    weight = rng.uniform(0.3, 1) * rng.choice([-1, 1])
    return lambda x: weight * outer(shape(inner(scale(x))))


def _recording(latent: np.ndarray, faults: Collection[str], rng: np.random.Generator) -> Function:
    """Return the way from a latent value to the table: skew, a floor, rounding, and a unit."""
    shares = {"skew": 0.5, "floors": 0.25, "rounding": 0.5}
    has = {fault for fault, share in shares.items() if rng.random() < share and fault in faults}
    standard, power = _standardiser(latent), rng.uniform(0.3, 0.9)

    def skewed(x: np.ndarray) -> np.ndarray:
        # Past four deviations the growth slows, so that skew cannot compound without bound.
        return np.exp(power * 4 * np.arcsinh(standard(x) / 4)) if "skew" in has else standard(x) + 5

    pilot = skewed(latent)
    floor, cut = np.quantile(pilot, [rng.uniform(0.1, 0.4), rng.uniform(0.4, 0.8)])
    step, unit = pilot.std() * 10 ** rng.uniform(-1.2, 0), 10 ** rng.uniform(-1, 3)
    if rng.random() < 0.2 and "rounding" in has:
        return lambda x: (skewed(x) > cut).astype(float)

    def recorded(x: np.ndarray) -> np.ndarray:
        x = (skewed(x) - floor).clip(0) if "floors" in has else skewed(x)
        return (x / step).round() if "rounding" in has else x * unit

    return recorded


def _standardiser(pilot: np.ndarray) -> Function:
    centre, scale = pilot.mean(), pilot.std() or 1.0
    return lambda x: (x - centre) / scale
