"""A sample of the paper's grid. Each trial is one graph at one size, under both protocols."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import nan

from pc_engine import CastleNetwork

from ...datasets.additive import additive, known_edges
from ...harness.experiment import Experiment, Job, Scores
from ...harness.results import Results
from ...harness.rows import Gain, Loss, Row
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Options, Workspace
from ...methods.castle_recipe import edges_on_cycles
from .. import FAIR, PUBLISHED
from ..protocols import CHOICES, cumulative
from .recovery import best_threshold, recovery
from .trial import PLAIN

BASELINE, INJECTED, NO_MASK = "CASTLE+", "Injected", "No mask"
# The paper's grid. A graph's seed gives its degree, so any three in a row cover them all.
NODES, DEGREES, SAMPLES = (10, 20, 50), (1, 2, 5), (50, 100, 200, 300, 500)
# The part whose runs share one graph for each number of nodes and degree.
REPEATED = "repeated graph"
LABELS = ["nodes", "degree", "samples", "noise", "size", "seed"]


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
    rebased: float = nan
    nnz: float = nan
    mse: Loss = nan
    leak: Loss = nan
    threshold: float = nan
    epochs: float = nan
    on_cycles: float = nan
    on_cycles_eq_2: float = nan


def runs(settings: Options, groups: list[Options]) -> Iterator[Options]:
    """Yield each run once, as the first group that has it describes it."""
    seen, first = set(), settings["first_seed"]
    for group in groups:
        group = settings["defaults"] | group
        for seed in range(first, first + group["seeds"]):
            (lap, place), sizes = divmod(seed, len(DEGREES)), group["samples"]
            # A Latin square, so that in time each degree meets each size.
            for samples in [sizes[(lap + place) % len(sizes)]] if group["in_turn"] else sizes:
                run = group | {"seed": seed, "degree": DEGREES[place], "samples": samples}
                key = tuple(run[name] for name in LABELS)
                if key not in seen and run["degree"] in group.get("degrees", DEGREES):
                    seen.add(key)
                    yield run


def plan(settings: Options, workspace: Workspace) -> Iterator[Job]:
    yield from (_job(settings, run) for run in runs(settings, settings["groups"]))
    for run in runs(settings, settings["repeated"]):
        yield _job(settings, run | {"repeated": True}, variant=REPEATED)
    steps, group = cumulative(settings[CHOICES]["steps"]), settings[CHOICES]["group"]
    for (variant, changes), run in product(steps, runs(settings, [group])):
        yield _job(settings, run | changes, variant=variant)


def _job(settings: Options, run: Options, **labels: str) -> Job:
    own = {name: run[name] for name in ("size", "start", "moments", "epochs") if name in run}
    rows, fair = run["samples"] * run["nodes"], run["fair_known"]
    source = "nodes", "degree", "seed", "link", "noise", "repeated"
    arguments = {
        "source": {name: run[name] for name in source if name in run},
        "rows": rows,
        "test_rows": settings["test_rows"],
        "recipe": settings["recipe"] | own,
        "known": run["known"],
        "fair_known": [0, *fair] if fair else [],
        "head_start": run["head_start"],
    }
    setting = "{nodes} nodes, e = {degree}, s = {samples}".format(**run)
    labels |= {"setting": setting, **{name: run[name] for name in LABELS}}
    trial = Trial(f"{__package__}.trial:arms", arguments, labels, settings["limit"])
    fits = 2 + len(run["known"]) + len(arguments["fair_known"])
    return Job(trial, score, fits * rows * run["nodes"] ** 2.3)  # The power fits measured times.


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
    recalls = results.select(part=PUBLISHED, known=0.2).groupby("method").recall.mean()
    return recalls.add_suffix(" / recall").to_dict()


EXPERIMENT = Experiment(row=SyntheticRow, plan=plan, headline=headline)
