"""An effect on a graph whose arrows may be guesses: the best guess, its range, and what to ask."""

from collections.abc import Hashable, Iterable
from dataclasses import replace

import networkx as nx
import numpy as np

from ..errors import InputError, listed
from ..graphs.equivalence import Pair
from ..graphs.graph import CausalGraph
from . import parent_sets
from .alternatives import Doubts
from .estimates import Effect
from .expert import Question
from .parent_sets import Parents, ParentSets
from .screening import ROWS_PER_COLUMN, Screen
from .study import Study

# Guesses matter if an interval that covers them all is this many times as wide as the best guess's.
# That happens when another answer, of the same precision, falls outside that interval.
WIDENING = 1.5


def answer(study: Study, graph: CausalGraph) -> Effect:
    """Return the best guess and, if open directions change it, their range and the questions."""
    ends, null, screen = study.contrast.names, study.contrast.null, _screen(study)
    doubts = Doubts(graph := _in_place_of_copies(graph, screen, ends))
    choose = parent_sets.of_found_graph if graph.found else parent_sets.of_own_graph
    sets = choose(doubts, screen, ends, study.given)
    if not (estimates := _estimates(study, graph, sets)):
        return study.no_effect("No direction of the undirected edges gives a directed path.")
    best, answers = estimates[sets.guess], _answers(sets, estimates, null)
    low, high = _extent(end for other in estimates.values() for end in (other.low, other.high))
    notes = [*_no_path(doubts, *ends), *(c for c in graph.cautions if c not in best.notes)]

    questions = []
    if sets.reversible:  # It comes first, since every other answer supposes a no to it.
        questions.append(Question(*ends[::-1], (null, null), _extent(answers.values())))
    if not graph.found:  # An edge that the user left open is reported, however little it does.
        questions += _questions(sets, answers, ends[0], tolerance=0.0)
    elif high - low > WIDENING * (best.high - best.low):
        questions += _questions(sets, answers, ends[0], tolerance=(best.high - best.low) / 2)
    if not questions:
        if (low, high) != (best.low, best.high):
            notes.insert(0, _widened(sets, ends[0]))
        return replace(best, low=low, high=high, notes=(*notes, *best.notes))

    if graph.found:  # An answer starts a new search and estimate, which chance may move.
        questions = [_with_margins(question, best, (low, high)) for question in questions]
    values = [*answers.values(), *[null] * sets.reversible, *([low, high] if graph.found else [])]
    pairs = [(question.source, question.target) for question in questions]
    return replace(
        best,
        settled=False,
        range=_extent(values),
        open_edges=tuple(pair[::-1] if graph.dag.has_edge(*pair[::-1]) else pair for pair in pairs),
        questions=tuple(questions),
        notes=(_unsettled(pairs, sets.reversible, *ends), *notes, *best.notes),
    )


def _estimates(study: Study, graph: CausalGraph, sets: ParentSets) -> dict[Parents, Effect]:
    """Estimate in full only the best guess, and the two sets that the screen puts at the ends."""
    if not (screened := {parents: x for parents, x in sets.effects.items() if x is not None}):
        return {}
    estimates = {}
    if sets.in_class and nx.has_path(graph.dag, *study.contrast.names):
        estimates[sets.guess] = study.identified(graph.dag)
    for parents in sets.guess, *(end(screened, key=screened.__getitem__) for end in (min, max)):
        if parents not in estimates:
            estimates[parents] = _adjusted(study, sets, parents)
    return estimates


def _adjusted(study: Study, sets: ParentSets, parents: Parents) -> Effect:
    try:
        return study.adjusted(sets.always | parents)
    except InputError as error:
        if not parents:
            raise
        guessed = listed(node for node in sets.optional if node in parents)
        raise InputError(
            f"{error} That adjusts for {guessed}, which may come before the treatment. If the "
            "treatment can change any of them, say so in your knowledge or your graph."
        ) from None


def _in_place_of_copies(graph: CausalGraph, screen: Screen, ends: Pair) -> CausalGraph:
    """The search gives edges to only one of two copies. Hand them to the one in the question."""
    for end in ends if graph.found else ():
        for copy in screen.copies(end):
            if copy not in ends and graph.dag.degree(copy) and not graph.dag.degree(end):
                graph = graph.renamed({end: copy, copy: end})
    return graph


def _screen(study: Study) -> Screen:
    """Screen the subgroup's rows, if there are enough of them."""
    columns, rows = study.fit.schema.columns, study.facts
    narrowed = study.given and study.contrast.treatment.name not in study.given
    if not narrowed or len(rows) < ROWS_PER_COLUMN * len(columns):
        rows = study.fit.completed()[study.usable]
    return Screen.of(rows, columns, study.contrast, curved=study.mechanism != "linear")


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
    sets: ParentSets, answers: dict[Parents, float], treatment: Hashable, tolerance: float
) -> list[Question]:
    """Ask of the neighbours that move the answer, those first that leave the narrowest range."""
    moves = {}
    for node in sets.optional:
        after = [x for parents, x in answers.items() if node not in parents]
        before = [x for parents, x in answers.items() if node in parents]
        steps = [abs(x - answers[p ^ {node}]) for p, x in answers.items() if p ^ {node} in answers]
        if after and before:
            question = Question(treatment, node, _extent(after), _extent(before))
            moves[question] = max(steps, default=np.inf)
    # If k neighbours together move it past the tolerance, one moves it by a k-th of that.
    least = min(tolerance / len(moves), max(moves.values())) if moves else 0
    questions = [question for question, move in moves.items() if move >= least]
    return sorted(questions, key=lambda question: np.ptp(question.yes) + np.ptp(question.no))


def _with_margins(question: Question, best: Effect, whole: tuple[float, float]) -> Question:
    """Widen what each answer leaves by the best guess's interval, within the `whole` range."""

    def widened(ends: tuple[float, float]) -> tuple[float, float]:
        low, high = ends[0] - (best.value - best.low), ends[1] + (best.high - best.value)
        return max(low, whole[0]), min(high, whole[1])

    if question.source == best.outcome:
        return replace(question, no=whole)
    return replace(question, yes=widened(question.yes), no=widened(question.no))


def _extent(values: Iterable[float]) -> tuple[float, float]:
    ordered = sorted(values)
    return ordered[0], ordered[-1]


def _widened(sets: ParentSets, treatment: Hashable) -> str:
    return (
        f"Whether {treatment!r} can change {listed(sets.optional)} is a guess. It matters little, "
        "and the interval is widened to cover each answer."
    )


def _unsettled(pairs: list[Pair], reversible: bool, treatment: Hashable, outcome: Hashable) -> str:
    others = listed(node for pair in pairs for node in pair if node != treatment)
    supposed = f" The best guess supposes that {outcome!r} does not cause {treatment!r}."
    return (
        f"Not settled: the data leave open whether {treatment!r} comes before or after "
        f"{others}.{supposed * reversible}"
    )


def _no_path(doubts: Doubts, treatment: Hashable, outcome: Hashable) -> list[str]:
    """Return a note if the graph, as it is drawn, has no way from the treatment to the outcome."""
    if nx.has_path(doubts.known, outcome, treatment):
        return [
            f"Known arrows lead from {outcome!r} to {treatment!r}. Unless the search added one of "
            "those edges in error there is no effect, and the estimate is only an association."
        ]
    if nx.has_path(doubts.graph.to_networkx(), treatment, outcome):
        return []
    return [
        f"The search found no directed path from {treatment!r} to {outcome!r}. It may have missed "
        "an edge or guessed a direction wrongly, so the effect was estimated all the same."
    ]
