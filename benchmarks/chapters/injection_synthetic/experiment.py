"""A sample of the paper's grid. Each trial is one graph at one size, under both protocols."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan
from typing import NamedTuple

from pc_engine import CastleNetwork

from ...datasets.additive import additive, known_edges
from ...harness.experiment import Experiment, Job, Scores
from ...harness.results import Results
from ...harness.rows import Gain, Loss, Row
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Options, Workspace
from ...methods.castle_recipe import edges_on_cycles
from .. import FAIR, PUBLISHED
from ..protocols import CHOICES
from .recipes import DEGREES, Group, Settings
from .recovery import best_threshold, recovery
from .trial import PLAIN

BASELINE, INJECTED, NO_MASK = "CASTLE+", "Injected", "No mask"
# The part whose runs share one graph for each number of nodes and degree. At e = 2 the released
# script's runs have ten graphs.
REPEATED, REPEATED_DEGREES = "repeated graph", (1, 5)


@dataclass(kw_only=True)
class SyntheticRow(Row):
    """`part` is the protocol. The run's axes come first; `recovery.py` defines the scores.

    Attributes:
        known: The share of the edges that Injected was given. CASTLE+ has a row for each too.
        variant: The step, in the part that measures the unstated choices.
    """

    known: float
    nodes: int
    degree: int
    samples: int
    noise: float
    size: str
    variant: str = ""
    recall: Gain = nan
    precision: Gain = nan
    rebased: Gain = nan
    nnz: float = nan
    mse: Loss = nan
    leak: Loss = nan
    threshold: float = nan
    epochs: float = nan
    on_cycles: Loss = nan
    on_cycles_eq_2: Loss = nan


class Run(NamedTuple):
    """The labels that tell one run from another."""

    nodes: int
    degree: int
    samples: int
    noise: float
    size: str
    seed: int


def runs(settings: Settings, groups: list[Group]) -> dict[Run, Group]:
    """Return each run with the first group that has it. A graph's seed gives its degree."""
    found, first = dict[Run, Group](), settings.first_seed
    for group in (sized for own in groups for sized in settings.sized(own)):
        for seed in range(first, first + len(DEGREES) * group.seeds):
            (lap, place), sizes = divmod(seed, len(DEGREES)), group.rows_per_node
            # A Latin square, so that in time each degree meets each size.
            in_turn = sizes[(lap + place) % len(sizes)]
            for s in {"each": sizes, "in turn": (in_turn,), "least": (min(sizes),)}[group.at]:
                run = Run(group.nodes, DEGREES[place], s, group.noise, group.network.size, seed)
                found.setdefault(run, group)
    return {run: group for run, group in found.items() if run.degree in settings.degrees}


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    for run, group in runs(settings, settings.groups).items():
        yield _job(settings, run, group)
    for run, group in runs(settings, settings.repeated).items():
        if run.degree in REPEATED_DEGREES:
            yield _job(settings, run, group, variant=REPEATED)
    for variant, step in settings.choices.items():
        for run, group in runs(settings, [step]).items():
            yield _job(settings, run, group, variant=variant)


def _job(settings: Settings, run: Run, group: Group, **labels: str) -> Job:
    source = {"nodes": run.nodes, "degree": run.degree, "seed": run.seed}
    repeated = {"repeated": True} if labels.get("variant") == REPEATED else {}
    rows, fair = run.samples * run.nodes, [0, *group.fair_known] if group.fair_known else []
    arguments = {
        "source": source | {"link": group.link, "noise": run.noise} | repeated,
        "rows": rows,
        "test_rows": settings.test_rows,
        "recipe": group.network.options(),
        "known": [*group.known],
        "fair_known": fair,
        "head_start": group.head_start,
    }
    labels |= {"setting": f"{run.nodes} nodes, e = {run.degree}, s = {run.samples}"}
    trial = Trial(f"{__package__}.trial:arms", arguments, labels | run._asdict(), settings.limit)
    fits = 2 + len(group.known) + len(fair)
    return Job(trial, score, fits * rows * run.nodes**2.3)  # The power fits measured times.


def _arms(trial: Trial) -> Iterator[tuple[str, str, float, str]]:
    """Yield each row's protocol, method and share, with the trial's name for its network."""
    for share in trial.arguments["known"]:
        if share:
            yield PUBLISHED, BASELINE, share, PLAIN
        yield PUBLISHED, INJECTED if share else NO_MASK, share, f"{PUBLISHED} {share:g}"
    for share in trial.arguments["fair_known"][1:]:
        yield FAIR, BASELINE, share, f"{FAIR} 0"
        yield FAIR, INJECTED, share, f"{FAIR} {share:g}"


def score(trial: Trial, outcome: Outcome) -> Scores:
    source, rows = trial.arguments["source"], []
    for protocol, method, share, arm in _arms(trial):
        found = {
            key.removeprefix(f"{arm}/"): value
            for key, value in outcome.values.items()
            if key.startswith(f"{arm}/")
        }
        scores = _measured(found, source, share, protocol) if found else {}
        part = {None: protocol, REPEATED: REPEATED}.get(trial.labels.get("variant"), CHOICES)
        rows.append(SyntheticRow(part=part, method=method, known=share, **trial.labels, **scores))
    return Scores(rows)


def _measured(found: Options, source: Options, share: float, protocol: str) -> Options:
    weights, truth = found.pop("weights"), additive(rows=2, **source)["graph"]
    tau = best_threshold(weights, truth) if protocol == PUBLISHED else found["threshold"]
    graph, known = CastleNetwork.edges(weights, tau), known_edges(truth, share, source["seed"])
    return {
        **found,
        **recovery(graph, truth, known, credit_known=protocol == PUBLISHED),
        "threshold": tau,
        "on_cycles": edges_on_cycles(graph),
        "on_cycles_eq_2": edges_on_cycles(CastleNetwork.edges(weights, 0)),
    }


def headline(results: Results) -> dict[str, float]:
    trials = results.select(part=PUBLISHED, known=0.2)
    recalls = trials.groupby("method").recall.mean().add_suffix(" / recall").to_dict()
    kinds = {"noise columns": trials.noise > 0, "small network": trials["size"] == "small"}
    return recalls | {
        f"{kind} / {measure}": trials[measure][chosen].mean()
        for kind, chosen in kinds.items()
        for measure in ("recall", "mse")
    }


EXPERIMENT = Experiment(row=SyntheticRow, plan=plan, headline=headline)
