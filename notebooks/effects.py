# %% [markdown]
# # Effects on real data
#
# ## The question
#
# Given a table and the right graph, our library estimates what a treatment does. For a few real
# tables the answer is known, because someone ran the experiment or simulated the outcomes. How
# close do we come, and do simpler methods come as close? Neither paper has this experiment, so the
# chapter gives no verdict.

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
import pandas as pd
from scipy.stats import binomtest

from benchmarks.chapters import OURS
from benchmarks.chapters.effects import figures
from benchmarks.chapters.effects.experiment import COVERAGE, IHDP, LALONDE, TUNNEL
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace

page = Page("effects", Workspace(profile, saved))
results, settings = page.results, page.results.settings
lalonde, ihdp, tunnel, coverage = (
    results.select(part=part) for part in (LALONDE, IHDP, TUNNEL, COVERAGE)
)

# %% [markdown]
# ## The set-up

# %%
page.figure(
    figures.set_up(),
    """The three data sets, in sketches. We estimate the blue arrows. "Background" stands for all
    the columns that were measured before the treatment.""",
)

# %% [markdown]
# - **LaLonde.** A randomised trial of job training raised the next year's earnings. LaLonde (1986)
#   replaced its control group with men from two surveys, the Current Population Survey (*CPS*)
#   and the Panel Study of Income Dynamics (*PSID*), who were older and far better off.
#   Can adjusting for their background undo that?
# - **IHDP.** The 747 children and their 25 background columns are real. Their outcomes are
#   simulated, so each child's effect is known.
# - **The light tunnel.** Three lights shine on seven sensors. A model learns from dim light, and
#   must predict real experiments with bright light.
#
# Every method gets the same rows and the same graph. *pc-engine* is our `CausalModel` with its
# defaults. *One regression* fits each variable by least squares. *A regression for each arm* fits
# the treated and the others apart, and the *raw difference* only compares their means.
#
# ## The answer


# %% tags=["remove-input"]
def against_best(trials: pd.DataFrame, unit: str) -> str:
    errors = trials.groupby("method").effect_error.mean()
    rival = errors.drop(OURS).idxmin()
    return f"{errors[OURS]:.2f} {unit}, and the best rival ({rival}) by {errors[rival]:.2f}"


ours = select(lalonde, method=OURS)
*first, last = (f"\\${r.estimate:,.0f} with the {r.setting} controls" for r in ours.itertuples())
each = f"{', '.join(first)}, and {last}" if first else last
findings = [f"**LaLonde's experiment found \\${lalonde.truth.mean():,.0f}. We find {each}.**"]
if len(ihdp):
    findings.append(f"On IHDP our average effect is off by {against_best(ihdp, 'points')}.")
if len(tunnel):
    off = against_best(tunnel, "standard deviations")
    findings.append(f"On the light tunnel we are off by {off}.")
findings.append(
    "These are not blind tests: our method was changed after first runs on all three, as "
    "[the table of looks](verdicts.md#every-look-at-test-data) says."
)
page.answer(" ".join(findings))
if "DoWhy" not in settings["methods"]:
    say("DoWhy is an optional extra, and runs in the `full` profile.")

# %% [markdown]
# ## The evidence
#
# ### LaLonde
#
# The effect is that on the men who were trained. We adjust for age, schooling, race, marriage and
# earlier earnings. The trial's own figure is an estimate too, from 445 men.

# %%
page.figure(
    figures.lalonde(results),
    """Each method's estimate, with each group of controls. The dashed line is the trial's result.
    Only ours was asked for a 95% interval.""",
)
table = lalonde.assign(dollars=lalonde.estimate.map("{:,.0f}".format, na_action="ignore"))
table = table.groupby(["method", "setting"], sort=False).dollars.first().unstack(sort=False)
table.loc[f"{OURS}: 95% interval"] = [f"{r.low:,.0f} to {r.high:,.0f}" for r in ours.itertuples()]
page.table(
    table,
    "The same estimates, in dollars. Each column is one group of controls.",
    columns={"experimental": "The trial's own control group."},
)

# %% [markdown]
# ### IHDP

# %%
if len(ihdp):
    measures = {"effect_error": ("error", 3), "pehe": ("PEHE", 2), "seconds": ("seconds", 1)}
    page.table(
        summary(ihdp, ["method"], measures),
        "Means over the files of simulated outcomes, ± their standard deviations.",
        columns={"error": "The absolute error of the average effect."},
    )
    page.figure(figures.ihdp(results), "The same errors, with one dot for each file.")
else:
    say("There are no results without the data.")

# %% [markdown]
# ### The light tunnel
#
# Each model learns from the reference run, in which every colour lies between 0 and 85, and gets
# the makers' graph. It then predicts six real experiments, which set one colour to 86–170 (*mid*)
# or to 171–255 (*strong*). All of that lies outside the data, and `CausalModel` warns of it.

# %%
if len(tunnel):
    errors = tunnel.groupby(["method", "setting"], sort=False).effect_error.first()
    page.table(
        errors.map("{:.2f}".format, na_action="ignore").unstack(sort=False),
        """The error of the sensors' predicted means in each experiment, in standard deviations of
        the reference run. "No change" predicts that the light does nothing.""",
    )
    page.figure(
        figures.tunnel(results),
        "Each dot is one sensor in one experiment. A right prediction lies on the line.",
    )
else:
    say("There are no results without the data.")

# %% [markdown]
# The sensors are nearly linear, and held-out rows reward any slight curve inside the data. Far
# outside them, a curve's last slope is less sure than a line's, so our curves turn there to the
# slope of a plain regression. That suits these sensors, and would overshoot a response that levels
# off. To extrapolate, choose the form from what you know.
#
# ### Do the intervals cover the truth?
#
# Each simulated study has two confounders, a mediator and weights of its own. The *non-linear* ones
# have a binary treatment, curves, an interaction and skewed noise. A 95% interval should hold the
# true effect in about 95% of them.

# %%
rows = {}
for link, own in coverage.groupby("setting", sort=False):
    low, high = binomtest(int(own.covered.sum()), len(own)).proportion_ci()
    rows[link] = {
        "studies": len(own),
        "rows in each": settings["coverage"]["rows"],
        "hold the truth": f"{own.covered.sum() / len(own):.1%} ({low:.0%} to {high:.0%})",
        "mean error": f"{own.effect_error.mean():.3f}",
        "mean width": f"{(own.high - own.low).mean():.3f}",
    }
page.table(
    pd.DataFrame(rows).T.rename_axis("kind of study"),
    "Our 95% intervals in simulated studies.",
    columns={"hold the truth": "The share of the intervals that do, with its own 95% interval."},
)

# %% [markdown]
# ## Details
#
# ### The methods
#
# Our average effects are the doubly robust ones of `effect`. Our effects for single rows and our
# shifted means come from the fitted mechanisms, through `counterfactual`. Nothing here uses
# relaxation. DoWhy runs its `gcm` module with automatic mechanisms, and *more models* lets it try
# its longer list.
#
# The default was developed on simulated studies with other seeds, and on outcomes that we simulated
# for IHDP's covariates, by IHDP's own recipe.
#
# ### The data

# %% tags=["remove-input"]
say(f"Data: {'; '.join(SOURCES[name].credit for name in ('lalonde', 'ihdp', 'light-tunnel'))}.")
