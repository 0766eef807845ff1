"""Every method on every SCM, and two measurements of relaxation itself."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from ...datasets import scms
from ...harness import synthetic
from ...harness.experiment import Experiment, Job, Scores
from ...harness.results import Results, select
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Options, Workspace
from ...tasks.queries import PAPER_EPOCHS, QueryRow, by_seed, query_trial, size
from .. import PAPER

LINKS = {"linear": True, "non-linear": False}
FRESH = {f"fresh {link}": link for link in LINKS}
TRUTH, DEFAULT, RELAXATION = "True SCM", "pc-engine default", "PCGraph.relax"


def variants(data: Options) -> dict[str, Options]:
    return {graph: {"graph": graph} for graph in data["graphs"]} | data["robustness"]


def paper_epochs(settings: Options) -> int:
    return settings["methods"][PAPER]["options"].get("epochs", PAPER_EPOCHS)


def generate(data: Options) -> synthetic.Datasets:
    first = {
        (link, setting, seed): scms.draw(linear=linear, seed=seed, sizes=data, **variant)
        for link, linear in LINKS.items()
        for setting, variant in variants(data).items()
        for seed in range(data["seeds"])
    }
    return first | {
        (part, graph, seed): scms.draw(graph, LINKS[link], seed, data)
        for part, link in FRESH.items()
        for graph in data["graphs"]
        for seed in range(data["seeds"], data["seeds"] + data["fresh_seeds"])
    }


def plan(settings: Options, workspace: Workspace) -> Iterator[Job]:
    problems: dict[tuple[str, str], dict[int, synthetic.Arrays]] = defaultdict(dict)
    for (part, setting, seed), arrays in synthetic.load(workspace.data / "queries.npz").items():
        problems[part, setting][seed] = arrays
    epochs = np.geomspace(1, paper_epochs(settings), settings["checkpoints"])
    watched, graphs = np.unique(epochs.round().astype(int)).tolist(), settings["data"]["graphs"]
    for name, method in (settings["methods"] | {TRUTH: None}).items():
        for (part, setting), datasets in problems.items():
            fresh = part in FRESH
            if setting not in (method or {}).get("only", [setting]) or (fresh and name != PAPER):
                continue
            drawn = name in (PAPER, TRUTH) and setting in graphs and not fresh
            trial = query_trial(
                method,
                datasets,
                {"part": part, "method": name, "setting": setting},
                settings["limit"],
                graph=variants(settings["data"])[setting]["graph"],
                linear=LINKS[FRESH.get(part, part)],
                shifts=[1] if fresh else settings["shifts"],  # Abduction needs no do().
                edges=next(iter(datasets.values()))["weights"] != 0,
                watched=watched if drawn and name == PAPER else [],
            )
            yield Job(trial, partial(score, drawn=drawn), size(trial))
    for name, arguments in {"intervention": settings["intervention"], "abduction": {}}.items():
        function, limit = f"{__package__}.relaxation:{name}", settings["limit"]
        labels = {"part": "relaxation", "method": RELAXATION, "setting": name}
        yield Job(Trial(function, arguments, labels, limit), score_relaxation)


def score(trial: Trial, outcome: Outcome, drawn: bool) -> Scores:
    tables = {name: outcome.table(name) for name in ("curves", "histograms") if drawn}
    return Scores([QueryRow(**fields) for fields in by_seed(trial, outcome)], tables)


def score_relaxation(trial: Trial, outcome: Outcome) -> Scores:
    tables = {name: outcome.table(name) for name in (trial.labels["setting"], "readings")}
    return Scores([QueryRow(**trial.labels)], tables)


def on_scms(results: Results) -> pd.DataFrame:
    return results.trials[results.trials.part.isin(LINKS)]


def on_papers_graphs(results: Results) -> pd.DataFrame:
    trials = on_scms(results)
    return trials[trials.setting.isin(results.settings["data"]["graphs"])]


def abduced(results: Results) -> dict[str, pd.DataFrame]:
    """Return the PC graph's trials on the fresh seeds, by link. Without any, the first stand in."""
    if results.settings["data"]["fresh_seeds"]:
        return {link: results.select(part=part) for part, link in FRESH.items()}
    return {link: select(on_papers_graphs(results), method=PAPER, part=link) for link in LINKS}


def headline(results: Results) -> dict[str, float]:
    ours = select(on_papers_graphs(results), method=PAPER)
    return ours[["do_mmd", "cf_mse"]].mean(skipna=False).to_dict()


EXPERIMENT = Experiment(row=QueryRow, plan=plan, headline=headline, generate=generate)
