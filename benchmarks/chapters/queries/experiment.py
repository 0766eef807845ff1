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
from ...harness.verdicts import AS_STATED, BEST_READING
from ...harness.workspace import Workspace
from ...metrics.convergence import ERRORS, with_late_errors
from ...recipes.queries import PAPER_EPOCHS, QueryMethod
from ...tasks.queries import QueryRow, by_seed, query_trial, size
from .. import PAPER
from .recipes import PAPER_SEEDS, SEVEN, Settings

LINKS = {"linear": True, "non-linear": False}
# Each part's link. Every method meets the first seeds, and the verdicts rest on fresh ones.
FIRST = {link: link for link in LINKS}
FRESH = {f"fresh {link}": link for link in LINKS}
STATED = {f"{link}, {AS_STATED}": link for link in LINKS}
LINK_OF = FIRST | FRESH | STATED
TRUTH, RELAXATION = "True SCM", "PCGraph.relax"


@dataclass(kw_only=True)
class ScmRow(QueryRow):
    """The row of Prop. 3.1 has the largest `difference`, and the mean `share_of_calls`."""

    difference: Loss = nan
    share_of_calls: Loss = nan


def generate(settings: Settings) -> synthetic.Datasets:
    fresh = range(settings.first_fresh, settings.first_fresh + settings.fresh_seeds)
    seeds = dict.fromkeys(FIRST, range(settings.seeds)) | dict.fromkeys(FRESH, fresh)
    return {
        (part, setting, seed): scms.draw(
            linear=LINKS[LINK_OF[part]], seed=seed, sizes=settings.row_counts, **asdict(model)
        )
        for part, own in seeds.items()
        for setting, model in settings.models.items()
        for seed in own
    }


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    stacks: dict[tuple[str, str, int], dict[int, synthetic.Arrays]] = defaultdict(dict)
    for (part, setting, seed), arrays in synthetic.load(workspace.synthetic("queries")).items():
        place = (seed - settings.first_fresh) // PAPER_SEEDS if part in FRESH else 0
        stacks[part, setting, place][seed] = arrays
    for name, method in [*settings.recipes.items(), (TRUTH, None)]:
        for (part, setting, _), datasets in stacks.items():
            is_judged = name in (PAPER, TRUTH) and PAPER in settings.recipes
            if (part in FIRST or is_judged) and (not method or method.runs_on(setting)):
                yield _job(settings, method, datasets, part=part, method=name, setting=setting)
    if PAPER not in settings.recipes:
        return
    for part, link in STATED.items():
        for setting in settings.models:
            datasets = stacks[f"fresh {link}" if settings.fresh_seeds else link, setting, 0]
            labels = {"part": part, "method": PAPER, "setting": setting}
            yield _job(settings, settings.under(AS_STATED), datasets, **labels)
    yield from _relaxations(settings)


def _job(
    settings: Settings,
    recipe: QueryMethod | None,
    datasets: dict[int, synthetic.Arrays],
    **labels: str,
) -> Job:
    part, method, setting = labels["part"], labels["method"], labels["setting"]
    linear, drawn = LINKS[LINK_OF[part]], part in FIRST and method in (PAPER, TRUTH)
    # Of the others, those whose training a verdict reads.
    watched = method == PAPER and setting in SEVEN and (drawn or linear)
    epochs = np.geomspace(1, settings.epochs or PAPER_EPOCHS, settings.checkpoints)
    trial = query_trial(
        recipe,
        datasets,
        labels,
        settings.limit,
        graph=settings.models[setting].graph,
        linear=linear,
        shifts=settings.shifts,
        edges=next(iter(datasets.values()))["weights"] != 0,
        watched=np.unique(epochs.round().astype(int)).tolist() if watched else [],
    )
    kept = ["curves"] if watched else []
    if drawn and setting in SEVEN:
        kept.append("histograms")
    return Job(trial, partial(score, kept=kept), size(trial))


def _relaxations(settings: Settings) -> Iterator[Job]:
    for name, arguments in {"intervention": asdict(settings.proposition), "abduction": {}}.items():
        labels = {"part": "relaxation", "method": RELAXATION, "setting": name}
        trial = Trial(f"{__package__}.relaxation:{name}", arguments, labels, settings.limit)
        yield Job(trial, score_relaxation)


def score(trial: Trial, outcome: Outcome, kept: list[str]) -> Scores:
    tables = {name: outcome.table(name) for name in kept}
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


def judged(results: Results, reading: str = BEST_READING) -> pd.DataFrame:
    """Return the PC graph's trials under a recipe, and the true SCM's on the same seeds.

    They gain their `link`, and the noise's error when the energy is flat and at last.
    """
    trials = late_errors(results, results.trials)
    trials = trials.assign(link=trials.part.map(LINK_OF))
    ours = trials[trials.part.isin(FRESH if trials.part.isin(FRESH).any() else FIRST)]
    truth, ours = (select(ours, method=name) for name in (TRUTH, PAPER))
    if reading == AS_STATED:
        ours = trials[trials.part.isin(STATED)]
    return pd.concat([ours, truth[truth.seed.isin(ours.seed)]])


def late_errors(results: Results, trials: pd.DataFrame) -> pd.DataFrame:
    if "curves" not in results.tables:
        return trials.assign(**dict.fromkeys(ERRORS, nan))
    return with_late_errors(trials, results.tables["curves"], "noise_mae")


def first_curves(results: Results) -> pd.DataFrame:
    curves = results.tables["curves"]
    return curves[curves.part.isin(FIRST)]


def error_left(results: Results) -> pd.Series:
    """Return the share of the noise's error that is left at last, for each link that has one."""
    runs = late_errors(results, select(on_papers_graphs(results), method=PAPER))
    return (runs.error_at_end / runs.error_when_flat).groupby(runs.part).mean().dropna()


def headline(results: Results) -> dict[str, float]:
    ours = select(on_papers_graphs(results), method=PAPER)
    errors = ours[["do_mmd", "cf_mse"]].mean(skipna=False).to_dict()
    # A short training is flat only at its end, so the share of the error that is left is always 1.
    if "curves" in results.tables:
        errors["noise_mae_in_training"] = first_curves(results).noise_mae.mean()
    return errors


EXPERIMENT = Experiment(row=ScmRow, plan=plan, headline=headline, generate=generate)
