"""Table 1 under the authors' protocol and a fair one, and what each unstated choice is worth."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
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
from ...recipes.predictors import Dataset, Predictor
from ...tasks.discovery import edge_table
from .. import FAIR, PUBLISHED
from ..protocols import CHOICES
from .recipes import CASTLE, FLAWS, Protocol, Settings, Table
from .trial import INJECTED, PARTIAL, REFINED, SHARES, ZERO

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
    edges: Loss = nan
    parents: float = nan
    epochs: float = nan
    leak: Loss = nan
    on_cycles: float = nan


@dataclass(frozen=True)
class Planner:
    """Makes the jobs of one real table."""

    name: Dataset
    values: np.ndarray
    columns: list[str]
    settings: Settings

    @property
    def table(self) -> Table:
        return self.settings.table(self.name)

    def seeds(self, count: int) -> range:
        first = self.settings.first_seed
        return range(first, first + self.settings.count(count))

    def jobs(self) -> Iterator[Job]:
        settings, table = self.settings, self.table
        theirs, fair = (Protocol(network=settings.network, flaws=own) for own in (FLAWS, ()))
        for cell in table.cells:
            rows, largest = cell.rows, cell.rows == table.largest
            for index, seed in enumerate(self.seeds(cell.seeds)):
                closely = largest and index < table.close_seeds
                yield self.rerun({"part": PUBLISHED, "rows": rows, "seed": seed}, theirs, closely)
            for seed in self.seeds(cell.fair_seeds):
                labels = {"part": FAIR, "rows": rows, "seed": seed}
                yield self.castle(labels, fair, {}, self.rules())
                for method, own in settings.predictors.items():
                    if own.runs_on(self.name) and (largest or own.rows is None or rows in own.rows):
                        yield self.predictor(labels | {"method": method}, own)
        stated = Protocol(network=replace(settings.network, learning_rate=STATED_RATE))
        for cell in table.cells:
            for seed in self.seeds(cell.stated_rate_seeds):
                yield self.rerun({"part": STATED, "rows": cell.rows, "seed": seed}, stated)
        for part, compared in {CHOICES: settings.choices, DRAWS: settings.draws}.items():
            seeds = self.seeds(compared.seeds) if self.name in compared.rows else ()
            for (variant, protocol), seed in product(compared.variants.items(), seeds):
                labels = {"part": part, "rows": compared.rows[self.name], "seed": seed}
                yield self.rerun(labels | {"variant": variant}, protocol)

    def rerun(self, labels: Options, protocol: Protocol, closely: bool = False) -> Job:
        """The authors' protocol, or a variant. To look `closely` adds the arms that explain it."""
        rate = self.table.rates[(labels["rows"] > 200) + (labels["rows"] > 500)]
        network = replace(protocol.network, learning_rate=protocol.network.learning_rate or rate)
        thresholds = {INJECTED: self.table.threshold}
        masks = self.rules() if labels["part"] in (PUBLISHED, STATED) else {}
        if closely:
            thresholds |= {ZERO: 0.0, LARGE: self.table.large_threshold}
        if closely and self.name == "adult":
            every = np.ones_like(masks[PARTIAL])
            masks |= {NO_MASK: every, ONE_EDGE: every.copy()}
            masks[ONE_EDGE][self.columns.index("fnlwgt"), -1] = False
        return self.castle(labels, replace(protocol, network=network), thresholds, masks)

    def castle(
        self, labels: Options, protocol: Protocol, thresholds: Options, masks: Options
    ) -> Job:
        arguments = {
            "folds": self.folds(labels, protocol.flaws),
            "recipe": self.settings.trained(protocol.network).options(),
            "thresholds": thresholds,
            "masks": masks,
        }
        labels = labels | {"setting": self.name}
        trial = Trial(f"{__package__}.trial:castle", arguments, labels, self.settings.limit)
        arms = [CASTLE, *(thresholds or [INJECTED, *SHARES]), *masks]
        arms += [REFINED] * (PARTIAL in masks)
        first = (labels["rows"], labels["seed"]) == (self.table.largest, self.settings.first_seed)
        drawn = self.columns if first and REFINED in arms else []
        size = (len(arms) + 1) * labels["rows"] * len(self.columns) ** 2
        return Job(trial, partial(score, arms=arms, columns=drawn), size)

    def predictor(self, labels: Options, method: Predictor) -> Job:
        folds = self.folds(labels, ())
        trial = Trial(
            f"{__package__}.trial:predictor",
            {"folds": folds, "adapter": method.module, "options": method.options},
            labels | {"setting": self.name},
            self.settings.limit,
            (method.module,),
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


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    tables = tabular.load([*settings.datasets], workspace.data)
    for name in (name for name in settings.datasets if name in tables):
        for job in Planner(name, tables[name].to_numpy(), list(tables[name]), settings).jobs():
            if settings.runs(job.trial.labels.get("method", CASTLE)):
                yield job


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
    row=FoldRow, plan=plan, headline=headline, reads=lambda settings: named(*settings.datasets)
)
