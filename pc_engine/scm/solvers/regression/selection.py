"""Choose a variable's kind and the form of its mechanism, on held-out rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....data.dates import cycles
from ....regression.dictionary import FORMS_OF_TERMS, Dictionary
from ....regression.terms import Inputs, Term
from ...columns import Column
from ...equations import Equation
from ...kinds import KINDS, Continuous, Count, Kind
from ...mechanisms import Mechanism, part
from .flexible import with_hidden_units, with_trees
from .learning import learn

FOLDS = 4
# The choice is made on at most this many rows, and on fewer if each has many labels to predict.
ROWS, FEWEST_ROWS = 10_000, 2500
# Trees and hidden units are tried from this many rows on.
FLEXIBLE_ROWS = 200
# Each label needs trees of its own, so they are tried for at most this many.
WIDEST_TREES = 5
# By how many standard errors a later kind must win, and by how many trees or hidden units must.
KIND_MARGIN, FLEXIBLE_MARGIN = 1.0, 2.0
# Rows are sampled label by label if a parent's labels would have fewer rows than this.
ROWS_PER_LABEL = 20


class Candidate(NamedTuple):
    """A mechanism, with each row's prediction η when that row was held out."""

    kind: Kind
    mechanism: Mechanism
    eta: np.ndarray
    alone: bool = False  # Whether its trees start from a constant.

    def energies(self, x: np.ndarray, shaped: bool = False) -> np.ndarray:
        """Size the noise on the held-out rows, or a close fit would pay dearly for one far row."""
        kind = self.kind.fitted(x, self.eta, ones := np.ones(len(x)))
        return (kind.shaped(x, self.eta, ones) if shaped else kind).energy(x, self.eta)


def choose(
    column: Column,
    parents: list[Column],
    state: np.ndarray,
    form: str,
    seed: int,
    counts: np.ndarray | None = None,
    kind: Kind | None = None,
    shaped: bool = True,
) -> Equation:
    """Return the fitted equation.

    Arguments:
        column: The variable.
        parents: Its causes.
        state: The rows, with no empty cell.
        form: One of `FORMS`, or `auto` to let them compete.
        seed: Fixes which rows are held out.
        counts: The rows' weights. The choice ignores all but zeros, and the final fit uses them.
        kind: The variable's kind, if that is not to be chosen.
        shaped: Whether the noise's shape is learnt too.
    """
    counts = np.ones(len(state)) if counts is None else counts
    if not counts.all():
        state, counts = part(state, counts > 0, [column, *parents]), counts[counts > 0]
    kinds, plain = [kind] if kind else _kinds(column, parents, state, form), Mechanism(parents)
    order = _sampled(state, plain, max(kind.width for kind in kinds), seed)
    rows = part(state, order, [column, *parents])
    x, curved = rows[:, column.position], "linear" if not plain.encoded else form
    best = _simplest([_best_form(kind, plain, rows, curved) for kind in kinds], x)
    flexible = None if curved == "linear" else _flexible(best, rows, curved, seed)
    kind, mechanism, eta, alone = flexible or best
    scored = x[::FOLDS] if flexible else x
    explained = (
        kind.fitted(scored, eta, np.ones(len(eta))).explained(scored, eta) if parents else None
    )
    if mechanism.trees:
        mechanism = with_trees(kind, mechanism, state, counts, alone)
    kind, mechanism = learn(kind, mechanism, state, counts)
    if mechanism.form != "linear":
        # A line in a count's η would be an exponential in the count.
        in_mean = isinstance(kind, Count)
        line = learn(Continuous(column) if in_mean else kind, plain, state, counts)[1].weights[1:]
        mechanism = replace(mechanism.ending_in(line, state), line_in_mean=in_mean)
    equation = Equation(kind, mechanism, explained, within_data=not parents)
    return equation.shaped(state, counts) if shaped else equation


def _kinds(column: Column, parents: list[Column], state: np.ndarray, form: str) -> list[Kind]:
    """Return the kinds that compete. Whoever asks for a line does not mean one in logarithms."""
    x = state[:, column.position]
    allowed = [kind for kind in KINDS.values() if kind.allows(column)]
    if column.declared is not None:
        suited = [KINDS[column.declared]]
    else:
        suited = [kind for kind in allowed if kind.suits(column, x)]
        suited = [kind for kind in suited if form != "linear" or not kind.logarithmic]
    return [kind.of(column, parents, state) for kind in suited or allowed[:1]]


def _sampled(state: np.ndarray, mechanism: Mechanism, width: int, seed: int) -> np.ndarray:
    """Return the rows on which to choose, in an order that deals them evenly into the folds."""
    rng, most = np.random.default_rng(seed), max(FEWEST_ROWS, min(ROWS, 2 * ROWS // width))
    order = rng.permutation(len(state))
    for parent in mechanism.grouping[:1]:
        if len(parent.labels) * ROWS_PER_LABEL > min(most, len(state)):
            places = rng.permutation(len(parent.labels))[state[order, parent.position].astype(int)]
            order = order[places.argsort(kind="stable")]
    return order[:most]


def _simplest(candidates: Sequence[Candidate], x: np.ndarray) -> Candidate:
    """Return the first that no other beats by the margin (the one-standard-error rule)."""
    if len(candidates) == 1:
        return candidates[0]
    energies = [candidate.energies(x, shaped=True) for candidate in candidates]
    least = min(energies, key=np.mean)
    pairs = zip(candidates, energies, strict=True)
    return next(candidate for candidate, own in pairs if not _wins(own - least, KIND_MARGIN))


def _wins(gains: np.ndarray, margin: float) -> bool:
    return bool(gains.mean() > margin * gains.std() / np.sqrt(len(gains)))


def _best_form(kind: Kind, plain: Mechanism, rows: np.ndarray, form: str) -> Candidate:
    """Cross-validate each smooth form. Its terms are chosen afresh in each fold."""
    x = rows[:, kind.column.position]
    kind, line = learn(kind, plain, rows)
    if not plain.parents:  # One constant cannot overfit.
        return Candidate(kind, plain, line(rows))
    proposed: dict[str, list[Term]] = {"linear": []}
    if form != "linear":
        widths, labelled = zip(*((p.width, bool(p.labels)) for p in plain.encoded), strict=True)
        waves = [
            Term((j,), cycle=(cycle.days / parent.scale, cycle.harmonics))
            for j, parent in enumerate(plain.encoded)
            if parent.is_date and parent.scale
            for cycle in cycles(rows[:, parent.position])
        ]
        inputs = Inputs(plain.inputs(rows), widths, labelled)
        dictionary = Dictionary(inputs, kind.errors(x, line(rows)), waves)
        proposed = _proposed(dictionary, kind, line, rows, np.ones(len(x), bool), FORMS_OF_TERMS)
    if form in proposed:
        forms = [form]
    else:  # Of forms with the same terms, the simplest.
        forms = list({tuple(proposed[name]): name for name in reversed(proposed)}.values())[::-1]
    etas: dict[str, np.ndarray] = defaultdict(lambda: np.empty((len(x), kind.width)))
    parameters = defaultdict(list)
    for fold in range(min(FOLDS, len(x))):
        held = np.arange(len(x)) % FOLDS == fold
        seen, unseen = _split(rows, held, kind, plain)
        straight = learn(kind, plain, seen)
        terms = (
            proposed
            if forms == ["linear"]
            else _proposed(dictionary, *straight, rows, ~held, forms)
        )
        for name in forms:
            curved = replace(plain, terms=terms[name])
            own, mechanism = learn(kind, curved, seen) if terms[name] else straight
            etas[name][held] = mechanism(unseen)
            parameters[name].append(own.parameters)
    candidates = [
        Candidate(
            kind.with_parameters(np.mean(parameters[name], axis=0)),
            replace(plain, terms=proposed[name]),
            etas[name],
        )
        for name in forms
    ]
    return min(candidates, key=lambda candidate: candidate.energies(x).mean())


def _split(
    rows: np.ndarray, held: np.ndarray, kind: Kind, mechanism: Mechanism
) -> list[np.ndarray]:
    family = [kind.column, *mechanism.parents]
    return [part(rows, np.flatnonzero(own), family) for own in (~held, held)]


def _proposed(
    dictionary: Dictionary,
    kind: Kind,
    line: Mechanism,
    rows: np.ndarray,
    seen: np.ndarray,
    forms: Sequence[str],
) -> dict[str, list[Term]]:
    x, eta = rows[:, kind.column.position], line(rows)
    additive = kind.latent(x) if isinstance(kind, Continuous) and not line.grouping else None
    errors, curvature = kind.errors(x, eta), kind.curvature(x, eta)
    return dictionary.propose(seen, errors, curvature / curvature.mean(), additive, forms)


def _flexible(best: Candidate, rows: np.ndarray, form: str, seed: int) -> Candidate | None:
    """Return trees or hidden units if they win. They are slow, so only one fold is held out."""
    kind, plain = best.kind, Mechanism(best.mechanism.parents)
    if form not in ("mlp", "trees") and (form != "auto" or len(rows) < FLEXIBLE_ROWS):
        return None
    held = np.arange(len(rows)) % FOLDS == 0
    x, (seen, unseen) = rows[held, kind.column.position], _split(rows, held, kind, plain)
    smooth, rivals = best._replace(eta=best.eta[held]).energies(x), list[Candidate]()

    def enter(mechanism: Mechanism, alone: bool = False) -> np.ndarray:
        own, fitted = learn(kind, mechanism, seen)
        rivals.append(Candidate(own, mechanism, fitted(unseen), alone))
        return smooth - rivals[-1].energies(x)

    # Splines already give any sum of curves, so the rest is tried only on a sign of more than that.
    more = any(term.within or len(set(term.factors)) != 1 for term in best.mechanism.terms)
    if form == "trees" or (form == "auto" and kind.width <= WIDEST_TREES):
        on_top = with_trees(kind, best.mechanism, seen, ones := np.ones(len(seen)))
        if form == "trees" or any(len(trees.columns) for trees in on_top.trees):
            more |= _wins(enter(on_top), 0)
        if rivals or best.mechanism.terms:  # Steps show more cleanly with no curve beneath them.
            enter(with_trees(kind, plain, seen, ones, alone=True), alone=True)
    if form == "mlp" or (form == "auto" and more and len(plain.encoded) > 1):
        enter(with_hidden_units(kind, plain, seen, seed))
    if not rivals:
        return None
    winner = min(rivals, key=lambda rival: rival.energies(x).mean())
    return winner if form != "auto" or _wins(smooth - winner.energies(x), FLEXIBLE_MARGIN) else None
