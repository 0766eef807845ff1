"""The chapter's tables."""

import pandas as pd

from ...harness.pages.text import DASH, REPORTED, spread
from ...harness.results import Results, select
from .. import FAIR, PUBLISHED
from ..protocols import SHOWN
from .experiment import STATED
from .folds import FOLDS
from .recipes import CASTLE, Settings
from .scores import PAPERS_ROWS, TABLE_1, TITLES, at_largest, measure_of
from .trial import INJECTED, PARTIAL, REFINED

ARMS = (CASTLE, INJECTED, PARTIAL, REFINED)
# With no more parents than this, Adult's target is predicted worse than under no mask.
FEW_PARENTS = 2


def scored(trials: pd.DataFrame) -> pd.DataFrame:
    """Add a `score`: the AUC of a classification, or the MSE of a regression."""
    return trials.assign(score=trials.auc.fillna(trials.mse).astype(float))


def largest(results: Results, protocol: str) -> pd.DataFrame:
    """Return each table's trials at its largest N, with their `score`."""
    return scored(results.select(part=protocol).loc[at_largest])


def mean_scores(results: Results, protocol: str, name: str) -> pd.Series:
    """Return the mean score of each method that has one, at a table's largest N."""
    return select(largest(results, protocol), setting=name).groupby("method").score.mean().dropna()


def title(name: str) -> str:
    return f"{TITLES[name]} ({measure_of(name)})"


def score_text(trials: pd.DataFrame) -> str:
    return spread(scored(trials).score, 3 if trials.auc.notna().any() else 2)


def reported(name: str, rows: int) -> pd.DataFrame:
    """Return Table 1's cell, by arm. It is empty if the paper has no such N."""
    return select(TABLE_1, dataset=name, train_rows=PAPERS_ROWS.get(rows, rows)).set_index("method")


def _reported_text(name: str, rows: int) -> dict[str, str]:
    cell = reported(name, rows)
    return {arm: f"{own['mean']:.2f}\u00a0±\u00a0{own.sd:.2f}" for arm, own in cell.iterrows()}


def table_1(results: Results, name: str) -> pd.DataFrame:
    found = {}
    for rows, cell in results.select(setting=name).groupby("rows"):
        if theirs := _reported_text(name, rows):
            found[f"{rows:,}", REPORTED] = theirs | {"runs": "25"}
        for protocol, shown in SHOWN.items():
            if len(injected := select(cell, part=protocol, method=INJECTED)):
                arms = {arm: select(cell, part=protocol, method=arm) for arm in ARMS}
                found[f"{rows:,}", shown] = {
                    a: score_text(x) for a, x in arms.items() if len(x)
                } | {"runs": str(len(injected))}
                if len(ended := select(injected, status="ok")):
                    found[f"{rows:,}", shown] |= {
                        "edges": f"{ended.edges.mean():.0f}",
                        "no parent": f"{ended.parents.eq(0).mean():.0%}",
                    }
    table = pd.DataFrame(found).T.rename_axis(["N", "source"])
    return table[[column for column in (*ARMS, "edges", "no parent", "runs") if column in table]]


def agreement(results: Results) -> pd.DataFrame:
    """Return our mean beside each of Table 1's, and whether it is within the paper's deviation."""
    ours = (
        scored(results.select(part=PUBLISHED)).groupby(["setting", "rows", "method"]).score.mean()
    )
    rows = [
        (name, size, arm, mean, cell["mean"][arm], cell.sd[arm])
        for (name, size, arm), mean in ours.dropna().items()
        if arm in (cell := reported(name, size)).index
    ]
    table = pd.DataFrame(rows, columns=["setting", "rows", "method", "ours", "theirs", "sd"])
    return table.assign(close=(table.ours - table.theirs).abs() <= table.sd)


def by_parents(runs: pd.DataFrame) -> pd.DataFrame:
    """Return the count and the score of the runs with each number of edges into the target."""
    groups = runs.groupby(runs.parents.astype(int))
    rows = {count: {"runs": str(len(own)), "AUC": score_text(own)} for count, own in groups}
    return pd.DataFrame(rows).T.rename_axis("parents")


def by_partition(runs: pd.DataFrame) -> pd.Series:
    """Return the mean AUC over each partition's test folds, as one experiment of the paper has."""
    return runs.groupby(runs.seed // FOLDS).auc.mean()


def variants(results: Results, part: str) -> pd.DataFrame:
    """Return CASTLE's and Injected's means under each variant of a part, and the paper's."""
    trials, columns = scored(results.select(part=part)), {}
    for (name, rows), own in trials.groupby(["setting", "rows"], sort=False):
        means = own.groupby(["variant", "method"], sort=False).score.mean().unstack(sort=False)
        means.loc[REPORTED.capitalize()] = reported(name, rows)["mean"]
        columns[f"{title(name)}, N = {rows:,}"] = means.apply(_arrow, axis=1)
    return pd.DataFrame(columns)


def _arrow(means: pd.Series) -> str:
    pair = means.reindex([CASTLE, INJECTED])
    return DASH if pair.isna().any() else "{:.2f} → {:.2f}".format(*pair)


def rates(results: Results) -> pd.DataFrame:
    """Return Adult's means at the script's learning rate and at the paper's, beside Table 1."""
    trials, found = results.select(setting="adult"), {}
    for rows in select(trials, part=STATED).rows.unique():
        means = {
            name: select(trials, part=part, rows=rows).groupby("method").auc.mean()
            for name, part in {"the stated rate": STATED, "the script's rate": PUBLISHED}.items()
        }
        found[f"{rows:,}"] = {
            name: _arrow(own)
            for name, own in (means | {REPORTED: reported("adult", rows)["mean"]}).items()
        }
    return pd.DataFrame(found).T.rename_axis("N")


def compared(results: Results) -> list[str]:
    """Return those of the fair arms and the other predictors that ran."""
    methods = [CASTLE, INJECTED, *Settings.of(results).predictors]
    return [method for method in methods if method in set(results.trials.method)]


def beside_predictors(results: Results) -> pd.DataFrame:
    """Return the fair arms and the other predictors, at each table's largest N."""
    trials = largest(results, FAIR)
    methods = compared(results)
    columns = {
        title(name): {method: score_text(select(own, method=method)) for method in methods}
        for name, own in trials.groupby("setting", sort=False)
    }
    return pd.DataFrame(columns).rename_axis("method")
