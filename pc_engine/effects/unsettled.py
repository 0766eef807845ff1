"""An effect on a graph whose arrows may be guesses."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from ..errors import listed
from ..graphs.equivalence import Pair
from ..graphs.graph import CausalGraph
from ..scm.equations import Equation
from ..scm.fitting import Fit, families
from ..scm.selection import choose
from .adjustment import Adjustment
from .alternatives import Doubts
from .estimates import Contrast, Effect
from .estimator import Estimator


def answer(estimator: Estimator, graph: CausalGraph) -> Effect:
    """Return the best guess, with the range that the `graph` leaves open."""
    fit, contrast = estimator.fit, estimator.contrast
    value, half, others, edges, notes = _Search(fit, graph, estimator.form, contrast.seed)._answer(
        contrast, Doubts(graph), estimator.facts, estimator.given
    )
    return replace(
        estimator.no_effect(*notes, *contrast.overlap(fit, estimator.facts)),
        value=value,
        low=value - half,
        high=value + half,
        range=(min([value, *others]), max([value, *others])),
        open_edges=tuple(edges),
        settled=not others,
    )


class Answer(NamedTuple):
    """A `value` with half its interval, the `others` that the `edges` allow, and the `notes`."""

    value: float
    half: float
    others: list[float]
    edges: list[Pair]
    notes: list[str]


@dataclass(frozen=True)
class _Search:
    fit: Fit
    graph: CausalGraph
    form: str
    seed: int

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
