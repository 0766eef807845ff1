# %% [markdown]
# # Textbook studies

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
from html import escape

import pandas as pd

from benchmarks.chapters import OURS
from benchmarks.chapters.textbook import figures
from benchmarks.chapters.textbook.experiment import BY_ROW, STUDIES, TIMING
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import DASH, html, say, show_table, summary
from benchmarks.harness.pages.verdicts import notice
from benchmarks.harness.results import select
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
results = run("textbook", workspace)
settings = results.settings
studies, by_row, timing = (results.select(part=part) for part in (STUDIES, BY_ROW, TIMING))
coverage = figures.coverage_table(results)

# %% tags=["remove-input"]
ours, compared = select(coverage, method=OURS), select(studies, method=OURS).covered.dropna()
say(
    f"**On {compared.sum():.0f} of {len(compared)} questions with a published answer, our interval "
    f"holds it. Over {ours.studies.sum():,} simulated studies of {len(ours)} designs, our 95% "
    f"intervals hold the truth in {ours.covered.min():.1%} to {ours.covered.max():.1%}.**"
)
if coverage.method.nunique() == 1:
    say("DoWhy and DoubleML are optional extras, and run in the `full` profile.")
notice(results, workspace)

# %% [markdown]
# ## The methods
#
# *pc-engine* gets a table and a graph. It looks for a set of covariates to adjust for, then for an
# instrument, and then for a front door. Its estimate is *doubly robust*: it is right if either its
# model of the outcome or its model of the treatment is. Each of those is a mix of lines, curves,
# boosted trees and rules, and predicts only rows that it has not seen.
#
# The rivals get the complete rows, prepared as an expert would prepare them. Categories become
# indicators, and Darfur's village means are removed beforehand.
#
# - *DoWhy* gets the graph, and estimates by linear regression. Its instrumental estimator takes no
#   covariates, so their lines are removed for it. It is not told of the clusters.
# - *DoubleML* takes no graph, so we choose its model: interactive for a binary treatment, and else
#   partially linear, with any instrument, clusters or weights. *Lines* are least squares and
#   logistic regression, and *trees* are LightGBM.
#
# ## Four real studies
#
# - **NHEFS** (Hernán and Robins 2020): does quitting smoking add weight? There are nine
#   confounders, and 63 empty outcomes.
# - **Card** (1995): what does a year of school add to the log wage? Ability is hidden, and living
#   near a college is the instrument.
# - **Darfur** (Hazlett 2020): does being harmed make a refugee want peace? Its 1,276 rows lie in
#   486 villages, which we give as names and as numeric codes.
# - **Thornton** (2008): does a small payment make people collect an HIV test's result? People in
#   one village are alike.
#
# Nobody knows the true effects. The published figures are estimates too, by simpler methods.

# %%
show_figure(figures.studies(results), "95% intervals. The dashed line is the published estimate.")


def cell(row: pd.Series) -> str:
    if pd.isna(row.estimate):
        return "refused" if row.status == "ok" else row.status
    return f"{row.estimate:#.3g} ({row.low:#.3g} to {row.high:#.3g})"


cells = studies.assign(cell=studies.apply(cell, axis=1)).rename(columns={"setting": "study"})
table = cells.groupby(["study", "method"], sort=False).cell.first().unstack(sort=False)
published = cells.groupby("study").truth.first().map("{:g}".format, na_action="ignore")
show_table(table.assign(published=published))

# %%
darfur = select(studies, method=OURS, setting="Darfur: names")
if len(darfur):
    say(
        f"Darfur's robustness value is {darfur.robustness.item():.1%}: a hidden cause would have "
        "to explain that much of what is left of both harm and attitude, to account for the "
        "effect. Cinelli and Hazlett (2020) report 13.9%."
    )
answers = select(results.tables["answers"], method=OURS)
printed = "\n\n".join(f"{row.setting}\n{row.text}" for row in answers.itertuples())
block = f'<pre style="white-space: pre-wrap">{escape(printed)}</pre>'
html(f"<details><summary>Our answers, as they are printed</summary>{block}</details>")

# %% [markdown]
# The effect on death is a risk ratio, and a dash marks a question that a rival was not asked.
# Card's interval is lopsided, and wider than DoubleML's, because it does not assume that the
# instrument is strong. With no instrument, the graph gives no estimate, and we refuse.
#
# The estimators were developed on simulations, and then run once on these studies. After that run,
# only one note's wording changed. One part did see the data first: the rule that recognises numeric
# codes missed Darfur's villages, and then gained two signs. `kinds={"village": "category"}` does
# not depend on it.
#
# ## Do the intervals cover?
#
# Each simulated study has its own coefficients, and a known effect. We developed the method on
# these same designs, with other seeds, so they are a test of the intervals and not of surprises.
#
# | Design | What is hard |
# |---|---|
# | plain | Three confounders, and an effect that varies |
# | subgroup | A fifth of the rows have another effect, in much noise |
# | clusters | 50 whole villages are treated, or not |
# | weights | The survey favours rows in which the effect is large |
# | instrument | A hidden cause, and noise of unequal size |
# | mediator | The indirect effect, where the treatment also strengthens the mediator |
# | rare outcome | About 3% of the rows have it |
# | steps | Thresholds and their products decide treatment, outcome and effect |
# | dose | A treatment that is a number, with a curved and varying effect |
# | weak instrument | The instrument hardly moves the treatment |
# | front door | A hidden cause, and a mediator that carries the whole effect |
#
# DoubleML gets lines where those are the true forms, which is the best case for it, and trees on
# the steps. It has no model for a mediator, a front door, or a contrast on a curved dose. To save
# time, ours runs with `mechanism="spline"`, which changes samples and counterfactuals but gives the
# same effect as the default.

# %%
show_figure(
    figures.coverage(results),
    "The grey band is where the share falls 19 times in 20, for 200 intervals that are right.",
)
formats = {"covered": "{:.1%}", "width": "{:#.3g}", "bias": "{:+.3f}", "ratio": "{:.2f}"}
shown = coverage.set_index(["setting", "method"]).rename_axis(["design", "method"])
for name, form in formats.items():
    shown[name] = shown[name].map(form.format, na_action="ignore")
shown.loc[shown.unbounded > 0, "width"] = shown.unbounded.map("{:.0%} unbounded".format)
titles = {"width": "mean width", "bias": "median error", "ratio": "width over DoubleML's"}
show_table(shown.drop(columns="unbounded").rename(columns=titles))
if not settings["reduced"]:
    outside = ours[~ours.covered.between(*figures.BAND)]
    named = ", ".join(f"*{row.setting}* ({row.covered:.1%})" for row in outside.itertuples())
    say(f"Ours fall outside the band on {named}." if named else "All of ours fall within the band.")

# %% [markdown]
# ## Effects for single rows
#
# `effect_by_row` predicts each new row's effect from its covariates. The design is *steps*, where
# seven covariates matter and any others are noise. The rivals are three ways to get such effects
# from LightGBM, each with its leaves and rounds chosen by cross-validation. Our rules were made
# for thresholds like these, so expect a smaller lead, or none, where effects are smooth.

# %%
size = settings["by_row"]
caption = f"Each dot is one study of {size['rows']:,} rows and {size['columns']} covariates."
show_figure(figures.by_row(results), caption)
show_table(summary(by_row, ["method"], {"row_error": ("error", 3), "seconds": ("seconds", 1)}))

# %% [markdown]
# ## Time
#
# This is processor time on one thread, on *steps*, after a small run has loaded the code. Ours
# includes fitting the whole causal model with its defaults. Memory is the peak of the worker's
# process since it started, so it is an upper bound.

# %%
if len(timing):
    memory = timing.gigabytes.map("{:.1f}".format).where(timing.method == OURS, DASH)
    table = timing.assign(
        seconds=timing.time.round(1), GB=memory, effect=timing.apply(cell, axis=1)
    )
    table = table.assign(truth=timing.truth.round(2)).rename(
        columns={"setting": "rows × covariates"}
    )
    show_table(
        table.set_index(["rows × covariates", "method"])[["seconds", "GB", "effect", "truth"]]
    )
else:
    say("Times are measured in the `full` profile.")

# %% tags=["remove-input"]
say(
    f"Data: {SOURCES['darfur'].credit}. NHEFS, Card's and Thornton's studies are from the package "
    "`causaldata` (Huntington-Klein and Barrett)."
)
