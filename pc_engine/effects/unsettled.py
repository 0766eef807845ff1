"""An effect on a graph whose arrows may be guesses: the best guess, its range, and what to ask."""

from collections.abc import Hashable, Iterable
from dataclasses import replace

import networkx as nx
import numpy as np

from ..errors import listed
from ..graphs.graph import CausalGraph
from . import parent_sets
from .alternatives import Doubts
from .estimates import Effect
from .estimator import Estimator
from .expert import Question
from .parent_sets import Parents, ParentSets
from .screening import ROWS_PER_COLUMN, Screen


def answer(estimator: Estimator, graph: CausalGraph) -> Effect:
    """Screen every set of parents, and estimate three: the best guess, and the two extremes."""
    doubts, ends = Doubts(graph), estimator.contrast.names
    has_path = nx.has_path(graph.dag, *ends)
    if not graph.found and not doubts.edges_that_matter(*ends) and has_path:
        return estimator.identified(graph.dag)
    choose = parent_sets.of_found_graph if graph.found else parent_sets.of_own_graph
    sets = choose(doubts, _screen(estimator), ends, estimator.given)
    screened = {parents: x for parents, x in sets.effects.items() if x is not None}
    if not screened:
        return estimator.no_effect("No direction of the undirected edges gives a directed path.")
    extremes = [pick(screened, key=screened.__getitem__) for pick in (min, max)]
    estimates = {p: estimator.adjusted(sets.always | p) for p in extremes if p != sets.guess}
    best = estimates[sets.guess] = (
        estimator.identified(graph.dag)
        if has_path and not graph.found
        else estimator.adjusted(sets.always | sets.guess)
    )
    notes = [] if has_path else [_no_path(doubts, *ends)]
    # In the user's own graph, every edge that they left open is reported, however little it does.
    tolerance = (best.high - best.low) / 2 if graph.found else 0.0
    close = graph.found and all(_agree(best, other) for other in estimates.values())
    answers = _answers(sets, estimates, estimator.contrast.null)
    questions = _questions(
        sets, answers, ends, estimator.contrast.null, None if close else tolerance
    )
    least = min(estimate.low for estimate in estimates.values())
    most = max(estimate.high for estimate in estimates.values())
    if not questions:
        if (least, most) != (best.low, best.high):
            notes.append(
                f"The interval holds whether {listed(sets.optional)} come before {ends[0]!r} or "
                "after it. Saying which would narrow it."
            )
        return replace(best, low=least, high=most, notes=(*notes, *best.notes))
    values = [*answers.values(), *([estimator.contrast.null] if sets.reversible else [])]
    edges = [(q.source, q.target) for q in questions]
    edges = [edge[::-1] if graph.dag.has_edge(*edge[::-1]) else edge for edge in edges]
    return replace(
        best,
        settled=False,
        range=(min(values), max(values)),
        open_edges=tuple(edges),
        questions=tuple(questions),
        notes=(_unsettled(edges, sets.reversible, *ends), *notes, *best.notes),
    )


def _screen(estimator: Estimator) -> Screen:
    """Screen the subgroup's rows, if there are enough of them."""
    columns, rows = estimator.fit.schema.columns, estimator.facts
    narrowed = estimator.given and estimator.contrast.treatment.name not in estimator.given
    if not narrowed or len(rows) < ROWS_PER_COLUMN * len(columns):
        rows = estimator.fit.completed()[estimator.usable]
    return Screen.of(rows, columns, estimator.contrast, curved=estimator.form != "linear")


def _agree(one: Effect, other: Effect) -> bool:
    """Whether either estimate lies in the other's interval."""
    return one.low <= other.value <= one.high or other.low <= one.value <= other.high


def _answers(
    sets: ParentSets, estimates: dict[Parents, Effect], null: float
) -> dict[Parents, float]:
    """Put the screen's effects on the answer's scale, by lines through the whole estimates."""
    anchors = sorted((sets.effects[p] or 0.0, estimate.value) for p, estimate in estimates.items())
    return {
        parents: null if x is None else float(np.interp(x, *np.transpose(anchors)))
        for parents, x in sets.effects.items()
    }


def _questions(
    sets: ParentSets,
    answers: dict[Parents, float],
    ends: tuple[Hashable, Hashable],
    null: float,
    tolerance: float | None,
) -> list[Question]:
    """Return the questions, by how narrow a range they leave on average over yes and no."""
    treatment, outcome = ends
    questions = []
    for node in sets.optional if tolerance is not None else ():
        after = [x for parents, x in answers.items() if node not in parents]
        before = [x for parents, x in answers.items() if node in parents]
        moves = [abs(x - answers[p ^ {node}]) for p, x in answers.items() if p ^ {node} in answers]
        # If k neighbours together move it past the tolerance, one moves it by a k-th of that.
        if after and before and max(moves, default=np.inf) >= tolerance / len(sets.optional):
            questions.append(Question(treatment, node, _extent(after), _extent(before)))
    questions.sort(key=lambda q: np.ptp(q.yes) + np.ptp(q.no))
    if sets.reversible:  # Every other answer supposes this one.
        questions.insert(0, Question(outcome, treatment, (null, null), _extent(answers.values())))
    return questions


def _extent(values: Iterable[float]) -> tuple[float, float]:
    least, *_ = ordered = sorted(values)
    return least, ordered[-1]


def _unsettled(
    edges: list[tuple[Hashable, Hashable]], reversible: bool, treatment: Hashable, outcome: Hashable
) -> str:
    others = listed(node for edge in edges for node in edge if node != treatment)
    supposed = f" The best guess supposes that {outcome!r} does not cause {treatment!r}."
    return (
        f"Not settled: the data leave open what comes before {treatment!r} and what after it, "
        f"of {others}.{supposed * reversible}"
    )


def _no_path(doubts: Doubts, treatment: Hashable, outcome: Hashable) -> str:
    if nx.has_path(doubts.known, outcome, treatment):
        return (
            f"Known arrows lead from {outcome!r} to {treatment!r}. Unless the search added one of "
            "those edges in error there is no effect, and the estimate is only an association."
        )
    cause = "a guessed direction or a missed edge" if doubts.graph.found else "an open direction"
    return (
        f"The fitted graph has no directed path from {treatment!r} to {outcome!r}. That may be due "
        f"to {cause}, so the effect was estimated all the same."
    )
