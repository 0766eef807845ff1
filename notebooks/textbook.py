# %% [markdown]
# # Textbook studies
#
# ## The question
#
# Courses on causal inference teach a few real studies, each with its own difficulty. Given only the
# table and the graph, does our library find the textbook's answer? And when it says that an
# interval holds the truth 95% of the time, is that so? Neither paper has this experiment, so the
# chapter gives no verdict.

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
from html import escape

from benchmarks.chapters import OURS
from benchmarks.chapters.textbook import figures
from benchmarks.chapters.textbook.experiment import BY_ROW, STUDIES, TIMING
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import DASH, fold, html, say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace

page = Page("textbook", Workspace(profile, saved))
results, settings = page.results, page.results.settings
studies, by_row, timing = (results.select(part=part) for part in (STUDIES, BY_ROW, TIMING))
coverage = figures.coverage_table(results)

# %% [markdown]
# ## The set-up
#
# - *NHEFS* is a survey of smokers (Hernán and Robins 2020). Does quitting add weight? Nine columns
#   affect both, and 63 outcomes are empty.
# - *Card* (1995) asks what a year of school adds to the log wage. Ability is hidden. Living near a
#   college serves as an instrument: it changes the wage only through schooling.
# - *Darfur* (Hazlett 2020) asks whether being harmed makes a refugee want peace. Its 1,276 rows lie
#   in 486 villages, which we give both as names and as numeric codes.
# - *Thornton* (2008) asks whether a small payment makes people collect an HIV test's result. People
#   in one village are alike.

# %%
page.figure(
    figures.set_up(),
    "The four studies, in sketches that leave out most covariates. We estimate the blue arrows.",
)

# %% [markdown]
# Nobody knows the true effects in these studies, and the textbooks' figures are estimates too. So
# we also simulate studies whose effect is known, and count how often our interval holds it.
#
# ## The answer

# %% tags=["remove-input"]
ours, asked = select(coverage, method=OURS), select(studies, method=OURS).dropna(subset="covered")
compared = asked.covered.groupby(asked.setting.str.partition(":")[0]).min()
worst = ours.loc[ours.covered.idxmin()]
page.answer(f"""
    **Our interval holds the textbook's estimate in {compared.sum():.0f} of the {len(compared)}
    studies.** Over {ours.studies.sum():,} simulated studies of {len(ours)} designs,
    our 95% intervals hold the truth in {ours.covered.min():.1%} to {ours.covered.max():.1%} of a
    design's studies. The lowest share is that of the design "{worst.setting}".
""")
if coverage.method.nunique() == 1:
    say("DoWhy and DoubleML are optional extras, and run in the `full` profile.")

# %% [markdown]
# ## The evidence
#
# ### Four real studies

# %%
page.figure(
    figures.studies(results),
    "Each method's estimate and 95% interval. The dashed line is the textbook's estimate.",
)
page.table(
    figures.studies_table(results),
    """Estimates with their 95% intervals, in the units of the figure above. The effect on death is
    a risk ratio. A dash marks a question that a rival was not asked.""",
    columns={"textbook": "The estimate in the book or paper that the study comes from."},
)

# %% tags=["remove-input"]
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
html(fold("Our answers, as they are printed", block))

# %% [markdown]
# Card's interval is lopsided, and wider than DoubleML's, because it does not assume that the
# instrument is strong. With no instrument, the graph gives no estimate, and we refuse.
#
# ### Do the intervals hold the truth?
#
# Each simulated study has its own coefficients, and a known effect. We developed the method on
# these same designs, with other seeds, so they test the intervals and hold no surprises.
# [The details](#the-simulated-designs) say what is hard about each.

# %%
page.figure(
    figures.coverage(results),
    """On the left, how often the 95% intervals hold the truth. For 200 intervals that are right,
    that share falls in the grey band 19 times in 20. On the right, ours are narrower left of the
    line.""",
)
formats = {"covered": "{:.1%}", "width": "{:#.3g}", "bias": "{:+.3f}", "ratio": "{:.2f}"}
shown = coverage.set_index(["setting", "method"]).rename_axis(["design", "method"])
for name, form in formats.items():
    shown[name] = shown[name].map(form.format, na_action="ignore")
shown.loc[shown.unbounded > 0, "width"] = shown.unbounded.map("{:.0%} unbounded".format)
titles = {"covered": "hold the truth", "width": "mean width", "bias": "median error"}
page.table(
    shown.drop(columns="unbounded").rename(columns=titles | {"ratio": "width ratio"}),
    "Each method's 95% intervals in the simulated studies.",
    columns={"width ratio": "Our mean width over DoubleML's, on the studies that both ran."},
    folded="The numbers behind the figure",
)
if not settings["reduced"]:
    outside = ours[~ours.covered.between(*figures.BAND)]
    named = ", ".join(f"*{row.setting}* ({row.covered:.1%})" for row in outside.itertuples())
    say(
        (f"Ours fall outside the band on {named}. " if named else "All of ours lie in the band. ")
        + "A share of fewer than 200 studies strays further."
    )
    if outside.setting.eq("steps").any():
        say("On steps, rows near a learnt threshold most likely fall on its wrong side.")

# %% [markdown]
# ### Effects for single rows
#
# `effect_by_row` predicts each new row's effect from its covariates. The design is *steps*, where
# seven covariates matter and any others are noise. The rivals are three ways to get such effects
# from LightGBM's boosted trees, each with its leaves and rounds chosen by cross-validation. Our
# rules were made for thresholds like these, so expect a smaller lead, or none, where effects are
# smooth.

# %%
size = settings["by_row"]
page.figure(
    figures.by_row(results),
    f"Each dot is one study of {size['rows']:,} rows and {size['columns']} covariates.",
)
page.table(
    summary(by_row, ["method"], {"row_error": ("error", 3), "seconds": ("seconds", 1)}),
    "Means over those studies, ± their standard deviations.",
    columns={"error": "The root mean squared error of the effects in new rows."},
)

# %% [markdown]
# ## Details
#
# ### The methods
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
# ### The simulated designs
#
# - **Plain** has three confounders, and an effect that varies.
# - In **subgroup**, a fifth of the rows have another effect, in much noise.
# - In **clusters**, 50 whole villages are treated, or not.
# - In **weights**, the survey favours rows in which the effect is large.
# - **Instrument** has a hidden cause, and noise of unequal size.
# - **Mediator** asks for the indirect effect, where the treatment also strengthens the mediator.
# - In **rare outcome**, about 3% of the rows have the outcome.
# - In **steps**, thresholds and their products decide the treatment, the outcome and the effect.
# - In **dose**, the treatment is a number, with a curved and varying effect.
# - In **weak instrument**, the instrument hardly moves the treatment.
# - **Front door** has a hidden cause, and a mediator that carries the whole effect.
#
# DoubleML gets lines where those are the true forms, which is the best case for it, and trees on
# the steps. It has no model for a mediator, a front door, or a contrast on a curved dose. To save
# time, ours runs with `mechanism="spline"`, which changes samples and counterfactuals but gives the
# same effect as the default.
#
# ### How blind the test is
#
# The estimators were developed on simulations, and then run once on these studies. One rule
# [had seen Darfur](verdicts.md#every-look-at-test-data), and `kinds={"village": "category"}` does
# not depend on it.
#
# ### Time
#
# This is processor time on one thread, on *steps*, after a small run has loaded the code. Ours
# includes fitting the whole causal model with its defaults. Memory is the peak of the worker's
# process since it started, so it is an upper bound. DoubleML's *trees* have 8 leaves, as above, and
# its *default trees* have 31.

# %%
if len(timing):
    memory = timing.gigabytes.map("{:.1f}".format).where(timing.method == OURS, DASH)
    table = timing.assign(
        seconds=timing.time.round(1),
        gigabytes=memory,
        effect=figures.estimates(timing),
        truth=timing.truth.round(2),
    ).rename(columns={"setting": "rows × covariates"})
    page.table(
        table.set_index(["rows × covariates", "method"])[
            ["seconds", "gigabytes", "effect", "truth"]
        ],
        "The time and memory of one fit and one estimate, with that estimate and the true effect.",
    )
else:
    say("Times are measured in the `full` profile.")

# %% [markdown]
# ### The data

# %% tags=["remove-input"]
say(
    f"Data: {SOURCES['darfur'].credit}. NHEFS, Card's and Thornton's studies are from the package "
    "`causaldata` (Huntington-Klein and Barrett)."
)
