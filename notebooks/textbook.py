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
# A size that is None is that of params.yaml, or of a larger profile.
studies = None  # Real studies, such as ["NHEFS", "Card: no instrument"].
designs = None  # Kinds of simulated study, such as ["plain", "front door"].
rows = None  # The rows of each simulated study, in place of its design's own.
seeds = None  # The simulated studies of each design.
methods = None  # Such as ["pc-engine", "DoubleML, lines"]. The rivals need optional extras.

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
from html import escape
from math import ceil

from benchmarks.chapters import OURS
from benchmarks.chapters.textbook import figures
from benchmarks.chapters.textbook.recipes import BY_ROW, COVERAGE, STUDIES, TIMING, Settings
from benchmarks.datasets.designs import VILLAGE_SIZE
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import fold, html, listing, say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace

page = Page(
    "textbook",
    Workspace(profile, saved, folder),
    studies=studies,
    designs=designs,
    rows=rows,
    seeds=seeds,
    methods=methods,
)
results, settings = page.results, Settings.of(page.results)
real, by_row, timing = (results.select(part=part) for part in (STUDIES, BY_ROW, TIMING))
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

# %% tags=["remove-input"]
if len(results.trials):
    say(f"This run has {listing(f'*{name}*' for name in results.trials.method.unique())}.")
if not results.trials.method.str.startswith(("DoWhy", "DoubleML")).any():
    say("DoWhy and DoubleML are optional extras, and run in the `full` profile.")

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
ours, asked = select(coverage, method=OURS), select(real, method=OURS).dropna(subset="covered")
compared, findings = asked.covered.groupby(asked.setting.map(figures.study_of)).min(), []
if len(compared) > 1:
    findings.append(
        f"**Our interval holds the textbook's estimate in {compared.sum():.0f} of the "
        f"{len(compared)} studies.**"
    )
elif len(compared):
    holds = "holds" if compared.item() else "misses"
    findings.append(f"**On {compared.index[0]}, our interval {holds} the textbook's estimate.**")
if len(ours) > 1:
    findings.append(
        f"Over {ours.studies.sum():,} simulated studies of {len(ours)} designs, our 95% intervals "
        f"hold the truth in {ours.covered.min():.1%} to {ours.covered.max():.1%} of a design's "
        f'studies. The lowest share is that of the design "{ours.setting[ours.covered.idxmin()]}".'
    )
elif len(ours):
    findings.append(
        f'On the design "{ours.setting.item()}", {ours.covered.item():.1%} of our 95% intervals '
        f"hold the truth, out of {ours.studies.item():,}."
    )
page.answer(" ".join(findings) or "We have no interval of our own to compare with a known effect.")

# %% [markdown]
# ## The evidence
#
# ### The real studies

# %%
if real.estimate.notna().any():
    page.figure(
        figures.studies(results),
        """Each method's estimate and 95% interval. A dashed line is the textbook's estimate, where
        it has one.""",
    )
if len(real):
    page.table(
        figures.studies_table(results),
        """Estimates with their 95% intervals, in each study's units. An effect on death is a risk
        ratio. A dash marks a question that a rival was not asked, or that the textbook leaves out.
        """,
        columns={"textbook": "The estimate in the book or paper that the study comes from."},
    )
else:
    say("This run has no real study.")

# %% tags=["remove-input"]
darfur = select(real, method=OURS, setting="Darfur: names").dropna(subset="robustness")
if len(darfur):
    say(
        f"Darfur's robustness value is {darfur.robustness.item():.1%}: a hidden cause would have "
        "to explain that much of what is left of both harm and attitude, to account for the "
        "effect. Cinelli and Hazlett (2020) report 13.9%."
    )
answered = select(real, method=OURS, status="ok")
if len(answered):
    answers = select(results.tables["answers"], method=OURS)
    printed = "\n\n".join(f"{row.setting}\n{row.text}" for row in answers.itertuples())
    block = f'<pre style="white-space: pre-wrap">{escape(printed)}</pre>'
    html(fold("Our answers, as they are printed", block))
if answered.setting.eq("Card").any():
    rival = select(real, setting="Card", status="ok").method.str.startswith("DoubleML").any()
    wider = " and wider than DoubleML's," if rival else ""
    say(
        f"Card's interval is lopsided,{wider} because it does not assume that the instrument is "
        "strong. With no instrument, the graph gives no estimate, and we refuse."
    )

# %% [markdown]
# ### Do the intervals hold the truth?
#
# Each simulated study has its own coefficients, and a known effect. We developed the method on
# these same designs, with other seeds, so they test the intervals and hold no surprises.
# [The details](#the-simulated-designs) say what is hard about each.

# %%
if len(coverage):
    right = " On the right, ours are narrower left of the line." if coverage.ratio.any() else ""
    page.figure(
        figures.coverage(results),
        f"""{"On the left, how" if right else "How"} often the 95% intervals hold the truth. For 200
        intervals that are right, that share falls in the grey band 19 times in 20.{right}""",
    )
    formats = {"covered": "{:.1%}", "width": "{:#.3g}", "bias": "{:+.3f}", "ratio": "{:.2f}"}
    shown = coverage.set_index(["setting", "method"]).rename_axis(["design", "method"])
    for name, form in formats.items():
        shown[name] = shown[name].map(form.format, na_action="ignore").astype(object)
    shown.loc[shown.unbounded > 0, "width"] = shown.unbounded.map("{:.0%} unbounded".format)
    titles = {"covered": "hold the truth", "width": "mean width", "bias": "median error"}
    page.table(
        shown.drop(columns="unbounded").rename(columns=titles | {"ratio": "width ratio"}),
        "Each method's 95% intervals in the simulated studies.",
        columns={"width ratio": "Our mean width over DoubleML's, on the studies that both ran."},
        folded="The numbers behind the figure",
    )
else:
    say("This run has no such intervals.")
if len(ours) and not settings.reduced:
    outside = ours[~ours.covered.between(*figures.BAND)]
    named = ", ".join(f"*{row.setting}* ({row.covered:.1%})" for row in outside.itertuples())
    say(
        (f"Ours fall outside the band on {named}. " if named else "All of ours lie in the band. ")
        + "A share of fewer than 200 studies strays further."
    )
    if select(ours, setting="steps").covered.lt(figures.BAND[0]).any():
        say("On steps, rows near a learnt threshold most likely fall on its wrong side.")

# %% [markdown]
# ### Effects for single rows
#
# `effect_by_row` predicts each new row's effect from its covariates. The design is *steps*, where
# seven covariates matter and any others are noise.

# %%
if by_row.method.ne(OURS).any():
    say("""
        The rivals are ways to get such effects from LightGBM's boosted trees, each with its leaves
        and rounds chosen by cross-validation. Our rules were made for thresholds like these, so
        expect a smaller lead, or none, where effects are smooth.
    """)
if by_row.row_error.notna().any():
    shape = settings.resized(settings.by_row)
    page.figure(
        figures.by_row(results),
        f"Each dot is one study of {shape.rows:,} rows and {shape.columns} covariates.",
    )
    page.table(
        summary(by_row, ["method"], {"row_error": ("error", 3), "seconds": ("seconds", 1)}),
        "Means over those studies, ± their standard deviations.",
        columns={"error": "The root mean squared error of the effects in new rows."},
    )
else:
    say("This run has no such effects.")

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

# %% tags=["remove-input"]
villages = ceil(settings.resized(settings.shapes["clusters"]).rows / VILLAGE_SIZE)
hard = {
    "plain": "**Plain** has three confounders, and an effect that varies.",
    "subgroup": "In **subgroup**, a fifth of the rows have another effect, in much noise.",
    "clusters": f"In **clusters**, {villages} whole villages are treated, or not.",
    "weights": "In **weights**, the survey favours rows in which the effect is large.",
    "instrument": "**Instrument** has a hidden cause, and noise of unequal size.",
    "mediator": "**Mediator** asks for the indirect effect, where the treatment also strengthens "
    "the mediator.",
    "rare outcome": "In **rare outcome**, about 3% of the rows have the outcome.",
    "steps": "In **steps**, thresholds and their products decide the treatment, the outcome and "
    "the effect.",
    "dose": "In **dose**, the treatment is a number, with a curved and varying effect.",
    "weak instrument": "In **weak instrument**, the instrument hardly moves the treatment.",
    "front door": "**Front door** has a hidden cause, and a mediator that carries the whole "
    "effect.",
}
say("\n".join(f"- {hard[design]}" for design in results.select(part=COVERAGE).setting.unique()))

# %% [markdown]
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
    memory = timing.gigabytes.where(timing.method == OURS).map("{:.1f}".format, na_action="ignore")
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
    say("This run times nothing. The `full` profile times pc-engine, and DoubleML with trees.")

# %% [markdown]
# ### The data

# %% tags=["remove-input"]
say(
    f"Data: {SOURCES['darfur'].credit}. NHEFS, Card's and Thornton's studies are from the package "
    "`causaldata` (Huntington-Klein and Barrett)."
)
