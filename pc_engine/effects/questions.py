"""From a user's question about an effect to its answer."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from ..errors import InputError, listed
from ..graphs.equivalence import Pair
from ..graphs.graph import CausalGraph
from ..scm.columns import Column
from ..scm.equations import Equation
from ..scm.fitting import Fit, families
from ..scm.sampling import PARTICLES, sample
from ..scm.selection import choose
from .adjustment import Adjustment
from .alternatives import Doubts
from .estimates import Contrast, Effect

# A subgroup with fewer rows than this is drawn from the model instead.
FEWEST_ROWS = 30
UNRECORDED = (
    "This model's file does not say whether the graph is your own. If `discover` found it, its "
    "arrows may be guesses: fit the model again."
)


class Answer(NamedTuple):
    """A `value` with half its interval, the `others` that the `edges` allow, and the `notes`."""

    value: float
    half: float
    others: list[float]
    edges: list[Pair]
    notes: list[str]


@dataclass(frozen=True)
class Analysis:
    """A `fit` of `graph.dag`. New mechanisms have `form`."""

    fit: Fit
    graph: CausalGraph
    form: str
    seed: int

    def effect(
        self,
        treatment: Column,
        outcome: Column,
        values: tuple[Any, Any],
        given: Mapping[Any, Any],
        label: Any,
    ) -> Effect:
        if treatment is outcome or outcome.name in given:
            raise InputError(f"The outcome {outcome.name!r} cannot also be set or given.")
        fit, schema = self.fit, self.fit.schema
        usual = _usual_values(treatment, fit.completed()[:, treatment.position])
        control, treated = (u if v is None else v for v, u in zip(values, usual, strict=True))
        first, second = (
            schema.settings({treatment.name: value}, "do")[treatment.position]
            for value in (control, treated)
        )
        label, place = _label(outcome, label)
        contrast = Contrast(treatment, outcome, (first, second), place, self.seed)
        facts, doubts = self._subgroup(given), Doubts(self.graph.among(schema.names))
        if doubts.rule_out_path(*contrast.names):
            if not Doubts(self.graph).rule_out_path(*contrast.names):
                raise InputError(
                    f"Every path from {treatment.name!r} to {outcome.name!r} runs through a column "
                    f"that was left out: {listed(schema.left_out)}. Recode it, and fit again."
                )
            subject = "Your knowledge allows" if self.graph.found else "The graph has"
            notes = [f"{subject} no directed path from {treatment.name!r} to {outcome.name!r}."]
            notes += [UNRECORDED] if self.graph.found is None else []
            return Effect(0.0, 0.0, 0.0, (0.0, 0.0), (), control, treated, label, (*notes,))

        value, half, others, edges, notes = self._answer(contrast, doubts, facts, given)
        notes += treatment.caution(np.append(first, second)) + contrast.overlap(fit, facts)
        return Effect(
            value=value,
            low=value - half,
            high=value + half,
            range=(min([value, *others]), max([value, *others])),
            open_edges=tuple(edges),
            control=control,
            treated=treated,
            label=label,
            notes=tuple(notes),
            settled=not others,
        )

    def _answer(
        self, contrast: Contrast, doubts: Doubts, facts: np.ndarray, given: Mapping[Any, Any]
    ) -> Answer:
        """Answer from the fitted equations, and then ask what other directions would give."""
        fit, (treatment, outcome) = self.fit, contrast.names
        if not (between := contrast.between(doubts.graph.dag)):
            return self._without_a_path(contrast, doubts, facts, given)
        path = [equation for equation in fit.equations if equation.column.name in between]
        effects = contrast.of_rows(path, facts)
        value, half = float(effects.mean()), contrast.half_interval(fit, path, facts, effects)

        edges = doubts.edges_that_matter(treatment, outcome)
        uncertain = edges or [edge for edge in doubts.open_edges if between.intersection(edge)]
        # The user's undirected edges stand for an equivalence class, if they can.
        dags = list(doubts.graphs_that_fit(edges)) if uncertain and not self.graph.found else []
        if dags or not uncertain:
            others = [x for x in self._other_effects(contrast, dags, edges, facts) if x != value]
        else:
            adjustment = Adjustment.of(fit, contrast, facts, self.form)
            always, optional = self._covariates(contrast, doubts, given)
            others = [adjustment.value(c) for c in adjustment.extremes(always, optional)]
            if edges:
                others += [0.0] if doubts.could_be_reversed(treatment, outcome) else []
            elif abs(others[0] - value) > adjustment.half_interval(always):
                edges = uncertain  # The treatment's parents are known, but the rest misleads.
            else:
                others = []
        if not others:
            return Answer(value, half, [], [], [])
        return Answer(value, half, others, edges, [_unsettled([value, *others], edges)])

    def _without_a_path(
        self, contrast: Contrast, doubts: Doubts, facts: np.ndarray, given: Mapping[Any, Any]
    ) -> Answer:
        """Give the best guess, supposing that the outcome does not cause the treatment."""
        dag, (treatment, outcome) = doubts.graph.dag, contrast.names
        adjustment = Adjustment.of(self.fit, contrast, facts, self.form)
        always, optional = self._covariates(contrast, doubts, given)
        if nx.has_path(dag, outcome, treatment):
            # The arrows here are wrong, then. What lay between the two carries the effect, and any
            # other neighbour is taken for a common cause.
            mediators = nx.descendants(dag, outcome) & nx.ancestors(dag, treatment)
            covariates = always.union(n for n in optional if n not in mediators)
        else:
            covariates = always.union(n for n in optional if dag.has_edge(n, treatment))
        value, edges = adjustment.value(covariates), doubts.edges_that_matter(treatment, outcome)
        others = [0.0, *map(adjustment.value, adjustment.extremes(always, optional))]
        adjusted = listed(n for n in self.fit.schema.names if n in covariates) or "nothing"
        note = (
            f"The fitted graph has no directed path from {treatment!r} to {outcome!r}, but that "
            "rests on an uncertain direction or a missed edge. The best guess supposes that "
            f"{outcome!r} does not cause {treatment!r}, and adjusts for {adjusted}."
        )
        half = adjustment.half_interval(covariates)
        return Answer(value, half, others, edges, [_unsettled([value, *others], edges), note])

    def _covariates(
        self, contrast: Contrast, doubts: Doubts, given: Mapping[Any, Any]
    ) -> tuple[frozenset[Hashable], list[Hashable]]:
        """Return what to adjust for in any case, and the neighbours that may be parents."""
        dag, (treatment, outcome) = doubts.graph.dag, contrast.names
        edges = doubts.edges_that_matter(treatment, outcome)
        optional = [node for edge in edges for node in edge if node not in contrast.names]
        earlier = [node for node in dag.pred[outcome] if doubts.rule_out_path(treatment, node)]
        subgroup = set(given) - nx.descendants(dag, treatment) - nx.descendants(dag, outcome)
        always = frozenset([*dag.pred[treatment], *earlier, *subgroup])
        return always.difference(optional, contrast.names), optional

    def _subgroup(self, given: Mapping[Any, Any]) -> np.ndarray:
        """Return the training rows that meet `given`, or rows like them from the model."""
        schema = self.fit.schema
        ranges = {name: ends for name, ends in given.items() if isinstance(ends, tuple)}
        points = schema.settings({n: x for n, x in given.items() if n not in ranges}, "given")
        rows = self.fit.completed()
        for position, value in points.items():
            rows = rows[rows[:, position] == value]
        if points and len(rows) < FEWEST_ROWS:
            rows = sample(
                self.fit.equations, PARTICLES, points, {}, np.random.default_rng(self.seed)
            )
        for name, ends in ranges.items():
            if (column := schema[name]).labels or len(ends) != 2:
                raise InputError(
                    f"given[{name!r}] must be one value, or (least, most) of a number."
                )
            least, most = column.encode(pd.Series(ends))
            values = rows[:, column.position]
            rows = rows[~(values < least) & ~(values > most)]
        if len(rows) < 2:
            raise InputError(f"Fewer than 2 rows meet {dict(given)}. Widen the subgroup.")
        return rows

    def _other_effects(
        self, contrast: Contrast, dags: list[nx.DiGraph], edges: list[Pair], facts: np.ndarray
    ) -> list[float]:
        fit, state, effects = self.fit, self.fit.completed(), []
        known: dict[tuple[int, ...], Equation] = {
            (e.position, *e.parents): e for e in fit.equations
        }
        for dag in dags:
            if all(dag.has_edge(*edge) for edge in edges):
                continue
            between = contrast.between(dag)
            path = []
            for column, parents in families(dag, fit.schema):
                if column.name in between:
                    if (key := tuple(c.position for c in [column, *parents])) not in known:
                        known[key] = choose(column, parents, state, self.form, self.seed)
                    path.append(known[key])
            effects.append(float(contrast.of_rows(path, facts).mean()))
        return effects


def _unsettled(answers: list[float], edges: list[Pair]) -> str:
    extent = f"the effect runs from {min(answers):.4g} to {max(answers):.4g}"
    if not edges:
        return f"Not settled: a search can miss a weak edge, and with that {extent}."
    pairs = ", ".join(f"{one!r} – {other!r}" for one, other in edges)
    return (
        f"Not settled: the data leave open the direction of {pairs}, and with that {extent}. "
        "Say which comes first, in your knowledge or your own graph."
    )


def _usual_values(column: Column, values: np.ndarray) -> list[Any]:
    """Return the two commonest labels, in the column's order, or the quartiles."""
    if column.labels:
        commonest = np.argsort(-np.bincount(values.astype(int)), kind="stable")
        return column.decode(np.sort(np.resize(commonest, 2))).tolist()
    low, high = np.quantile(values, [0.25, 0.75], method="nearest")
    return column.decode(np.array([low, high] if low < high else [low, column.high])).tolist()


def _label(outcome: Column, label: Any) -> tuple[Any, int]:
    """Return the label whose probability is compared, and its index."""
    if not outcome.labels:
        if label is not None:
            raise InputError(f"{outcome.name!r} is a number, so it takes no label.")
        return None, 0
    place = -1 if label is None else int(outcome.encode(pd.Series([label]))[0])
    return outcome.labels[place], place
