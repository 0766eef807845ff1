"""For each simulated table, two questions: one with an effect, and one with only an association."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from math import nan

import networkx as nx

from ...datasets.messy import MessyModel
from ...datasets.random_graphs import seeded
from ...harness.experiment import Experiment, Job, Scores
from ...harness.results import Results
from ...harness.rows import Gain, Loss, Row
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Options, Workspace
from .recipes import Settings
from .trial import ASKED, METHODS, UNASKED

CAUSE, NO_CAUSE = "A cause", "No cause"


@dataclass(kw_only=True)
class AnswerRow(Row):
    """Sizes are in deviations of the outcome. `low` and `high` span the interval and the range."""

    truth: float = nan
    estimate: float = nan
    low: float = nan
    high: float = nan
    settled: float = nan
    covered: Gain = nan
    width: Loss = nan
    error: Loss = nan
    questions: Loss = nan


def pairs(dag: nx.DiGraph, part: str) -> list[tuple[str, str]]:
    """Return the pairs in which the first causes the second, or else shares a cause with it.

    Pairs with nothing in common are left out, since they would flatter every figure.
    """
    above = {node: nx.ancestors(dag, node) | {node} for node in dag}
    return [
        (treatment, outcome)
        for treatment, outcome in permutations(dag, 2)
        if above[treatment] & above[outcome] and (treatment in above[outcome]) == (part == CAUSE)
    ]


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    tables = [(graph, seed) for graph, count in settings.tables().items() for seed in range(count)]
    for graph, seed in tables:
        model = MessyModel(seed, graph)
        table = model.table(settings.rows)
        for part in CAUSE, NO_CAUSE:
            options = pairs(model.dag, part)
            treatment, outcome = options[seeded(graph, seed, part).integers(len(options))]
            low, high = table[treatment].quantile([0.25, 0.75], interpolation="nearest")
            values = (low, high) if low < high else (table[treatment].min(), table[treatment].max())
            question: Options = {"treatment": treatment, "outcome": outcome}
            # A key hashes these two exactly, and AVX-512 moves their last bits in some tables. The
            # record of `full` has such trials under both keys.
            question |= {"control": float(values[0]), "treated": float(values[1])}
            edges = [list(edge) for edge in model.dag.edges]
            arguments = {"table": table, "question": question, "edges": edges}
            labels = {"part": part, "method": ASKED, "setting": graph, "seed": seed}
            trial = Trial(f"{__package__}.trial:interview", arguments, labels, settings.limit)
            yield Job(trial, partial(score, model), size=len(edges))


def score(model: MessyModel, trial: Trial, outcome: Outcome) -> Scores:
    if not outcome.values:
        return Scores([AnswerRow(**{**trial.labels, "method": method}) for method in METHODS])
    question, rows = trial.arguments["question"], []
    unit = model.sample(len(trial.arguments["table"]))[question["outcome"]].std()
    truth = model.effect(**question) / unit
    for place, method in enumerate(METHODS):
        own = {name: values[place] for name, values in outcome.values.items()}
        estimate, low, high = (own[name] / unit for name in ("values", "lows", "highs"))
        rows.append(
            AnswerRow(
                **{**trial.labels, "method": method},
                truth=truth,
                estimate=estimate,
                low=low,
                high=high,
                settled=own["settled"],
                covered=float(low <= truth <= high),
                width=high - low,
                error=abs(estimate - truth),
                questions=own["questions"],
            )
        )
    return Scores(rows)


def headline(results: Results) -> dict[str, float]:
    unasked, asked = results.select(method=UNASKED), results.select(method=ASKED)
    return {
        "covered_unasked": unasked.covered.mean(),
        "covered_asked": asked.covered.mean(),
        "median_questions": asked.questions.median(),
    }


EXPERIMENT = Experiment(row=AnswerRow, plan=plan, headline=headline)
