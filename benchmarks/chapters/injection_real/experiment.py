"""Table 1 under the authors' protocol and a fair one, and what each unstated choice is worth."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import nan

import numpy as np
import pandas as pd

from ...datasets import tabular
from ...datasets.registry import named
from ...harness.experiment import Experiment, Job, Scores
from ...harness.results import Results
from ...harness.rows import Gain, Loss, Row
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Options, Workspace
from ...tasks.discovery import edge_table
from .. import FAIR, PUBLISHED
from ..protocols import CHOICES, cumulative
from .folds import FLAWS
from .trial import CASTLE, INJECTED, PARTIAL, REFINED, SHARES, ZERO

DRAWS, STATED, LARGE = "draws", "stated rate", "a large τ"
STATED_RATE = 0.001
NO_MASK, ONE_EDGE = "No mask", "Without fnlwgt → income"


@dataclass(kw_only=True)
class FoldRow(Row):
    """`part` is the protocol, and `rows` is N. `variant` names a choice, or a draw of the start.

    Attributes:
        auc_unseen: The AUC on the test rows that have no copy among the N.
        parents: The number of edges into the target.
        epochs: How long the arm's last training ran.
    """

    rows: int | None = None
    variant: str = ""
    threshold: float = nan
    auc: Gain = nan
    auc_unseen: float = nan
    mse: Loss = nan
    edges: float = nan
    parents: float = nan
    epochs: float = nan
    leak: Loss = nan
    on_cycles: float = nan


@dataclass(frozen=True)
class Table:
    """Makes the jobs of one real table."""

    name: str
    values: np.ndarray
    columns: list[str]
    settings: Options

    @property
    def own(self) -> Options:
        return self.settings["tables"][self.name]

    def seeds(self, count: int) -> range:
        return range(self.settings["first_seed"], self.settings["first_seed"] + count)

    def jobs(self) -> Iterator[Job]:
        largest = max(self.own["rows"])
        counts = zip(self.own["rows"], self.own["seeds"], self.own["fair_seeds"], strict=True)
        for rows, seeds, fair_seeds in counts:
            for seed in self.seeds(seeds):
                closely = rows == largest and seed in self.seeds(self.own["close_seeds"])
                yield self.rerun({"part": PUBLISHED, "rows": rows, "seed": seed}, {}, closely)
            for seed in self.seeds(fair_seeds):
                labels = {"part": FAIR, "rows": rows, "seed": seed}
                yield self.castle(labels, (), {}, {}, self.rules())
                for method, entry in self.settings["predictors"].items():
                    if rows in entry.get("rows", [rows]) or rows == largest:
                        yield self.predictor(labels | {"method": method}, entry)
        for rows, seeds in zip(
            self.own["rows"], self.own.get("stated_rate_seeds", []), strict=False
        ):
            for seed in self.seeds(seeds):
                labels = {"part": STATED, "rows": rows, "seed": seed}
                yield self.rerun(labels, {"learning_rate": STATED_RATE}, closely=False)
        for part, variants in _variants(self.settings).items():
            rows, seeds = self.settings[part]["rows"].get(self.name), self.settings[part]["seeds"]
            for (variant, changes), seed in product(variants, self.seeds(seeds if rows else 0)):
                labels = {"part": part, "rows": rows, "seed": seed, "variant": variant}
                yield self.rerun(labels, changes, closely=False)

    def rerun(self, labels: Options, changes: Options, closely: bool) -> Job:
        """The authors' protocol with `changes`. To look `closely` adds the arms that explain it."""
        rate = self.own["rates"][(labels["rows"] > 200) + (labels["rows"] > 500)]
        recipe = {"learning_rate": rate} | {k: v for k, v in changes.items() if k not in FLAWS}
        thresholds = {INJECTED: self.own["threshold"]}
        masks = self.rules() if labels["part"] in (PUBLISHED, STATED) else {}
        if closely:
            thresholds |= {ZERO: 0.0, LARGE: self.own["large_threshold"]}
        if closely and self.name == "adult":
            every = np.ones_like(masks[PARTIAL])
            masks |= {NO_MASK: every, ONE_EDGE: every.copy()}
            masks[ONE_EDGE][self.columns.index("fnlwgt"), -1] = False
        flaws = [flaw for flaw in FLAWS if changes.get(flaw, True)]
        return self.castle(labels, flaws, recipe, thresholds, masks)

    def castle(
        self,
        labels: Options,
        flaws: Collection[str],
        recipe: Options,
        thresholds: Options,
        masks: Options,
    ) -> Job:
        arguments = {"folds": self.folds(labels, flaws), "thresholds": thresholds, "masks": masks}
        arguments["recipe"] = self.settings["recipe"] | recipe
        labels = labels | {"setting": self.name}
        trial = Trial(f"{__package__}.trial:castle", arguments, labels, self.settings["limit"])
        arms = [CASTLE, *(thresholds or [INJECTED, *SHARES]), *masks]
        arms += [REFINED] * (PARTIAL in masks)
        first = (labels["rows"], labels["seed"]) == (max(self.own["rows"]), self.seeds(1)[0])
        drawn = self.columns if first and REFINED in arms else []
        size = (len(arms) + 1) * labels["rows"] * len(self.columns) ** 2
        return Job(trial, partial(score, arms=arms, columns=drawn), size)

    def predictor(self, labels: Options, entry: Options) -> Job:
        adapter = f"benchmarks.methods.{entry['adapter']}"
        arguments = {"folds": self.folds(labels, ()), "adapter": adapter}
        arguments["options"] = entry.get("options", {})
        trial = Trial(
            f"{__package__}.trial:predictor",
            arguments,
            labels | {"setting": self.name},
            self.settings["limit"],
            (adapter,),
            check="benchmarks.tasks.contracts:finite",
        )
        return Job(trial, partial(score, arms=["predictor"], columns=[]), labels["rows"])

    def rules(self) -> Options:
        if self.name != "adult":
            return {}
        return {PARTIAL: tabular.adult_rules(self.columns).constraints(self.columns).allowed}

    def folds(self, labels: Options, flaws: Collection[str]) -> Options:
        return {
            "table": self.values,
            "rows": labels["rows"],
            "seed": labels["seed"],
            "classify": self.name in tabular.CLASSIFIED,
            "balance": self.name == "adult",
            "flaws": list(flaws),
        }


def _variants(settings: Options) -> dict[str, list[tuple[str, Options]]]:
    """Return the named changes to the authors' protocol, in the two parts that make any."""
    seeds = range(settings[DRAWS]["count"])
    draws: list[tuple[str, Options]] = [(f"seed {draw}", {"draw": draw}) for draw in seeds]
    draws.append(("seed 0, released script", {"start": "released"}))
    return {CHOICES: list(cumulative(settings[CHOICES]["steps"])), DRAWS: draws}


def plan(settings: Options, workspace: Workspace) -> Iterator[Job]:
    for name, table in tabular.load(list(settings["tables"]), workspace.data).items():
        yield from Table(name, table.to_numpy(), list(table), settings).jobs()


def score(trial: Trial, outcome: Outcome, arms: list[str], columns: list[str]) -> Scores:
    """With the table's `columns`, keep Adult's graphs too. A predictor has its own label."""
    rows, tables = [], {}
    for arm in arms:
        own = {
            key.removeprefix(f"{arm}/"): value
            for key, value in outcome.values.items()
            if key.startswith(f"{arm}/")
        }
        if (graph := own.pop("graph", None)) is not None:
            own |= {"edges": graph.sum(), "parents": graph[:, -1].sum()}
        rows.append(FoldRow(**{"method": arm, **trial.labels, **own}))
    if columns and outcome.values:
        tables["adult"] = pd.concat(
            edge_table(outcome.values[f"{arm}/graph"], columns).assign(method=arm)
            for arm in (INJECTED, PARTIAL, REFINED)
        )
    return Scores(rows, tables)


def headline(results: Results) -> dict[str, float]:
    return {f"{PUBLISHED} / auc": results.select(part=PUBLISHED, method=INJECTED).auc.mean()}


EXPERIMENT = Experiment(
    row=FoldRow, plan=plan, headline=headline, reads=lambda settings: named(*settings["tables"])
)
