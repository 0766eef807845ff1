"""Choose a variable's energy and the form of its mechanism, on held-out rows."""

import warnings
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .columns import Column
from .energies import Categorical, Continuous, Count, Energy
from .equations import Equation
from .learning import settle
from .mechanisms import Mechanism, Term
from .terms import Dictionary

FOLDS = 4
# The choice is made on at most this many rows. The weights then learn from all.
ROWS, FEWEST_ROWS = 10_000, 2500
LARGEST_COUNT = 1000
HIDDEN, MLP_ROWS, MLP_STEPS = 24, range(200, 4001), 120


class Candidate(NamedTuple):
    """A mechanism, with each row's prediction η when that row was held out."""

    mechanism: Mechanism
    energy: Energy
    eta: np.ndarray


def choose(
    column: Column, parents: list[Column], state: np.ndarray, form: str, seed: int
) -> Equation:
    """Return the fitted equation. `form` is one of `FORMS`, or `auto` to let them compete."""
    count = max(FEWEST_ROWS, min(ROWS, 2 * ROWS // column.width))  # Each label costs time.
    rows = state[np.random.default_rng(seed).permutation(len(state))[:count]]
    x, dictionary = rows[:, column.position], Dictionary(parents, rows)
    candidates = [
        candidate
        for energy in _energies(column)
        for candidate in _candidates(parents, dictionary, energy, x, form)
    ]
    best = min(candidates, key=lambda found: _energy(found.energy, x, found.eta).mean())
    spread, scored = best.energy.target(x).var(axis=0).sum(), x
    # Splines already give any curve in one input.
    worth_trying = form == "auto" and len(parents) > 1 and len(x) >= MLP_ROWS.start
    if spread and (worth_trying or (form == "mlp" and parents)):
        rival, fold = _mlp(parents, rows, best.energy, x, seed), x[::FOLDS]
        gain = _energy(best.energy, fold, best.eta[::FOLDS]) - _energy(best.energy, fold, rival.eta)
        if form == "mlp" or gain.mean() > 2 * gain.std() / np.sqrt(len(gain)):
            best, scored = rival, fold
    left = np.square(best.energy.target(scored) - best.energy.expected(best.eta)).sum(axis=1).mean()
    explained = float(1 - left / spread) if parents and spread else None
    return shaped(Equation(column, best.mechanism, best.energy, explained).refitted(state), state)


def shaped(equation: Equation, state: np.ndarray) -> Equation:
    if not isinstance(equation.energy, Continuous):
        return equation
    energy = equation.energy.shaped(state[:, equation.position], equation.mechanism(state))
    return replace(equation, energy=energy)


def _energies(column: Column) -> list[Energy]:
    if column.labels:
        return [Categorical(len(column.labels))]
    step = np.diff(column.grid).min() if len(column.grid) > 1 else float(column.whole)
    continuous = Continuous(finest=max(0.3 * step, 1e-6 * column.scale) or 1e-12)
    counts = column.whole and not column.grid and 0 <= column.low < column.high <= LARGEST_COUNT
    return [continuous, Count()] if counts else [continuous]


def _candidates(
    parents: list[Column], dictionary: Dictionary, energy: Energy, x: np.ndarray, form: str
) -> list[Candidate]:
    """Cross-validate each form. Its terms are chosen afresh in each fold."""

    def propose(rows: np.ndarray) -> dict[str, list[Term]]:
        eta = dictionary.line @ settle(energy, dictionary.line[rows], x[rows])
        expected, fitted = energy.expected(eta), energy.fitted(x[rows], eta[rows])
        errors, curvature = energy.target(x) - expected, fitted.curvature(expected)
        return dictionary.propose(rows, errors, curvature, x if continuous else None)

    continuous = isinstance(energy, Continuous)
    proposed = {form: []} if form == "linear" else propose(np.ones(len(x), bool))
    if form in proposed:
        forms = [form]
    else:  # Of forms with the same terms, the simplest.
        forms = list({tuple(proposed[name]): name for name in reversed(proposed)}.values())[::-1]
    etas: dict[str, np.ndarray] = defaultdict(lambda: np.empty(energy.target(x).shape))
    for fold in range(min(FOLDS, len(x))):
        held = np.arange(len(x)) % FOLDS == fold
        terms = {"linear": []} if forms == ["linear"] else propose(~held)
        for name in forms:
            features = dictionary.features(terms[name])
            etas[name][held] = features[held] @ settle(energy, features[~held], x[~held])
    return [
        Candidate(Mechanism(parents, terms=proposed[name]), energy, etas[name]) for name in forms
    ]


def _energy(energy: Energy, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
    """Size the noise on the held-out rows, or a close fit would pay dearly for one far row."""
    return energy.fitted(x, eta)(x, eta)


def _mlp(
    parents: list[Column], rows: np.ndarray, energy: Energy, x: np.ndarray, seed: int
) -> Candidate:
    """Train hidden units on what a line leaves. That is slow, so only one fold is held out."""
    from sklearn.neural_network import MLPRegressor

    held, line = np.arange(len(x)) % FOLDS == 0, Mechanism(parents).features(rows)
    eta = line @ settle(energy, line[~held], x[~held])
    errors = (energy.target(x) - energy.expected(eta))[~held][: MLP_ROWS.stop]
    network = MLPRegressor(
        hidden_layer_sizes=[HIDDEN],
        activation="tanh",
        solver="lbfgs",
        alpha=0.3,
        max_iter=MLP_STEPS,
        random_state=seed % 2**32,
    )
    with warnings.catch_warnings(action="ignore"):  # It is stopped early on purpose.
        network.fit(line[~held][: len(errors), 1:], errors / (errors.std() or 1))
    mechanism = Mechanism(parents, layers=[np.vstack([network.coefs_[0], network.intercepts_[0]])])
    features = mechanism.features(rows)
    eta = features[held] @ settle(energy, features[~held], x[~held], hidden=HIDDEN)
    return Candidate(mechanism, energy, eta)
