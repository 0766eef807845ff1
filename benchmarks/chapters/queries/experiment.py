"""Every method on every SCM, and two measurements of relaxation itself."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from math import nan

import numpy as np
import pandas as pd

from ...datasets import scms
from ...harness import synthetic
from ...harness.experiment import Experiment, Job, Scores
from ...harness.results import Results, select
from ...harness.rows import Loss
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Workspace
from ...metrics.convergence import ERRORS, with_late_errors
from ...recipes.queries import PAPER_EPOCHS
from ...tasks.queries import QueryRow, by_seed, query_trial, size
from .. import PAPER
from .recipes import SEVEN, Settings

LINKS = {"linear": True, "non-linear": False}
FRESH = {f"fresh {link}": link for link in LINKS}
TRUTH, RELAXATION = "True SCM", "PCGraph.relax"


@dataclass(kw_only=True)
class ScmRow(QueryRow):
    """The row of Prop. 3.1 has the largest `difference`, and the mean `share_of_calls`."""

    difference: Loss = nan
    share_of_calls: Loss = nan


def generate(settings: Settings) -> synthetic.Datasets:
    seeds, sizes = settings.seeds, settings.row_counts
    first = {
        (link, setting, seed): scms.draw(linear=linear, seed=seed, sizes=sizes, **asdict(model))
        for link, linear in LINKS.items()
        for setting, model in settings.models.items()
        for seed in range(seeds)
    }
    return first | {
        (part, graph, seed): scms.draw(graph, LINKS[link], seed, sizes)
        for part, link in FRESH.items()
        for graph in settings.graphs
        for seed in range(seeds, seeds + settings.fresh_seeds)
    }


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    problems: dict[tuple[str, str], dict[int, synthetic.Arrays]] = defaultdict(dict)
    for (part, setting, seed), arrays in synthetic.load(workspace.synthetic("queries")).items():
        problems[part, setting][seed] = arrays
    epochs = np.geomspace(1, settings.epochs or PAPER_EPOCHS, settings.checkpoints)
    watched = np.unique(epochs.round().astype(int)).tolist()
    for name, method in [*settings.recipes.items(), (TRUTH, None)]:
        for (part, setting), datasets in problems.items():
            fresh = part in FRESH
            if (method and not method.runs_on(setting)) or (fresh and name != PAPER):
                continue
            drawn = name in (PAPER, TRUTH) and setting in SEVEN and not fresh
            trial = query_trial(
                method,
                datasets,
                {"part": part, "method": name, "setting": setting},
                settings.limit,
                graph=settings.models[setting].graph,
                linear=LINKS[FRESH.get(part, part)],
                shifts=[1] if fresh else settings.shifts,  # Abduction needs no do().
                edges=next(iter(datasets.values()))["weights"] != 0,
                watched=watched if drawn and name == PAPER else [],
            )
            yield Job(trial, partial(score, drawn=drawn), size(trial))
    if PAPER in settings.recipes:
        yield from _relaxations(settings)


def _relaxations(settings: Settings) -> Iterator[Job]:
    for name, arguments in {"intervention": asdict(settings.proposition), "abduction": {}}.items():
        labels = {"part": "relaxation", "method": RELAXATION, "setting": name}
        trial = Trial(f"{__package__}.relaxation:{name}", arguments, labels, settings.limit)
        yield Job(trial, score_relaxation)


def score(trial: Trial, outcome: Outcome, drawn: bool) -> Scores:
    tables = {name: outcome.table(name) for name in ("curves", "histograms") if drawn}
    return Scores([ScmRow(**fields) for fields in by_seed(trial, outcome)], tables)


def score_relaxation(trial: Trial, outcome: Outcome) -> Scores:
    tables = {name: outcome.table(name) for name in (trial.labels["setting"], "readings")}
    row = ScmRow(**trial.labels)
    if len(graphs := outcome.table("intervention")):
        row.difference = graphs.difference.max()
        row.share_of_calls = (graphs.intervene_calls / graphs.cut_and_condition_calls).mean()
    return Scores([row], tables)


def on_scms(results: Results) -> pd.DataFrame:
    return results.trials[results.trials.part.isin(LINKS)]


def on_papers_graphs(results: Results) -> pd.DataFrame:
    trials = on_scms(results)
    return trials[trials.setting.isin(SEVEN)]


def abduced(results: Results) -> dict[str, pd.DataFrame]:
    """Return the PC graph's trials on the fresh seeds, by link. Without any, the first stand in."""
    if results.trials.part.isin(FRESH).any():
        return {link: results.select(part=part) for part, link in FRESH.items()}
    return {link: select(on_papers_graphs(results), method=PAPER, part=link) for link in LINKS}


def late_errors(results: Results) -> pd.DataFrame:
    """Return the PC graph's trials, with the noise's error when the energy is flat and at last."""
    trials = select(on_papers_graphs(results), method=PAPER)
    if "curves" not in results.tables:
        return trials.assign(**dict.fromkeys(ERRORS, nan))
    return with_late_errors(trials, results.tables["curves"], "noise_mae")


def error_left(results: Results) -> pd.Series:
    """Return the share of the noise's error that is left at last, for each link that has one."""
    runs = late_errors(results)
    return (runs.error_at_end / runs.error_when_flat).groupby(runs.part).mean().dropna()


def headline(results: Results) -> dict[str, float]:
    ours = select(on_papers_graphs(results), method=PAPER)
    errors = ours[["do_mmd", "cf_mse"]].mean(skipna=False).to_dict()
    # A short training is flat only at its end, so the share of the error that is left is always 1.
    if "curves" in results.tables:
        errors["noise_mae_in_training"] = results.tables["curves"].noise_mae.mean()
    return errors


EXPERIMENT = Experiment(row=ScmRow, plan=plan, headline=headline, generate=generate)
