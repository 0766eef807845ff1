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
# A size that is None is that of params.yaml, or of a larger profile.
studies = None  # Of ["LaLonde", "IHDP", "light tunnel", "coverage"]. The last is simulated.
controls = None  # LaLonde's groups of controls, of ["experimental", "CPS", "PSID"].
replications = None  # IHDP's files of simulated outcomes, up to 10.
tunnel_rows = None  # The light tunnel's rows to learn from, up to 10,000.
rows = None  # The rows of each simulated study.
seeds = None  # The simulated studies of each kind.
methods = None  # Such as ["pc-engine", "Raw difference"].

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
import pandas as pd
from scipy.stats import binomtest

from benchmarks.chapters import OURS
from benchmarks.chapters.effects import figures
from benchmarks.chapters.effects.recipes import COVERAGE, IHDP, LALONDE, NO_CHANGE, TUNNEL, Settings
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import listing, say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace

page = Page(
    "effects",
    Workspace(profile, saved, folder),
    studies=studies,
    controls=controls,
    replications=replications,
    tunnel_rows=tunnel_rows,
    rows=rows,
    seeds=seeds,
    methods=methods,
)
results, settings = page.results, Settings.of(page.results)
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

# %% tags=["remove-input"]
if len(results.trials):
    parts = results.trials.part.replace({TUNNEL: "the light tunnel", COVERAGE: "simulated studies"})
    names = (f"*{name}*" for name in results.trials.method.unique())
    say(f"This run has {listing(names)}, on {listing(parts.unique())}.")
if "DoWhy" not in settings.recipes:
    say("DoWhy is an optional extra, and runs in the `full` profile.")

# %% [markdown]
# ## The answer


# %% tags=["remove-input"]
def against_best(trials: pd.DataFrame, where: str, subject: str, unit: str) -> str:
    errors = trials.groupby("method").effect_error.mean().dropna()
    rivals = errors.drop(OURS, errors="ignore")
    if rivals.empty:
        return f"{where} {subject} off by {errors[OURS]:.2f} {unit}." if OURS in errors else ""
    best = f"the best rival ({rivals.idxmin()})"
    if OURS not in errors:
        return f"{where} {best} is off by {rivals.min():.2f} {unit}."
    return f"{where} {subject} off by {errors[OURS]:.2f} {unit}, and {best} by {rivals.min():.2f}."


ours, findings = select(lalonde, method=OURS, status="ok"), []
if len(lalonde):
    each = listing(f"\\${r.estimate:,.0f} with the {r.setting} controls" for r in ours.itertuples())
    found = f" We find {each}." if each else ""
    findings.append(f"**LaLonde's experiment found \\${lalonde.truth.mean():,.0f}.{found}**")
findings += [
    against_best(ihdp, "On IHDP", "our average effect is", "points"),
    against_best(tunnel, "On the light tunnel", "we are", "standard deviations"),
]
if results.select(method=OURS, status="ok").part.ne(COVERAGE).any():
    findings.append(
        "These are not blind tests: our method was changed after first runs on all three, as "
        "[the table of looks](verdicts.md#every-look-at-test-data) says."
    )
intervals = select(coverage, status="ok")
if len(intervals) and not any(findings):
    findings.append(
        f"In simulations, {intervals.covered.mean():.1%} of our 95% intervals hold the truth."
    )
page.answer(" ".join(filter(None, findings)) or "No method gave an estimate.")

# %% [markdown]
# ## The evidence
#
# ### LaLonde
#
# The effect is that on the men who were trained. We adjust for age, schooling, race, marriage and
# earlier earnings. The trial's own figure is an estimate too, from 445 men.

# %%
ABSENT = "This run has no results here."
if lalonde.estimate.notna().any():
    asked = " Only ours was asked for a 95% interval." if len(ours) else ""
    page.figure(
        figures.lalonde(results),
        f"""Each method's estimate, with each group of controls. The dashed line is the trial's
        result.{asked}""",
    )
    table = lalonde.assign(dollars=lalonde.estimate.map("{:,.0f}".format, na_action="ignore"))
    table = table.groupby(["method", "setting"], sort=False).dollars.first().unstack(sort=False)
    if ends := {r.setting: f"{r.low:,.0f} to {r.high:,.0f}" for r in ours.itertuples()}:
        table.loc[f"{OURS}: 95% interval"] = ends
    page.table(
        table,
        "The same estimates, in dollars. Each column is one group of controls.",
        columns={"experimental": "The trial's own control group."},
    )
else:
    say(ABSENT)

# %% [markdown]
# ### IHDP

# %%
if ihdp.effect_error.notna().any():
    measures = {"effect_error": ("error", 3), "pehe": ("PEHE", 2), "seconds": ("seconds", 1)}
    page.table(
        summary(ihdp, ["method"], measures),
        "Means over the files of simulated outcomes, ± their standard deviations.",
        columns={"error": "The absolute error of the average effect."},
    )
    page.figure(figures.ihdp(results), "The same errors, with one dot for each file.")
else:
    say(ABSENT)

# %% [markdown]
# ### The light tunnel
#
# Each model learns from the reference run, in which every colour lies between 0 and 85, and gets
# the makers' graph. It then predicts six real experiments, which set one colour to 86–170 (*mid*)
# or to 171–255 (*strong*). All of that lies outside the data, and `CausalModel` warns of it.

# %%
if tunnel.effect_error.notna().any():
    errors = tunnel.groupby(["method", "setting"], sort=False).effect_error.first()
    still = f' "{NO_CHANGE}" predicts that the light does nothing.' if NO_CHANGE in errors else ""
    page.table(
        errors.map("{:.2f}".format, na_action="ignore").unstack(sort=False),
        f"""The error of the sensors' predicted means in each experiment, in standard deviations of
        the reference run.{still}""",
    )
    page.figure(
        figures.tunnel(results),
        "Each dot is one sensor in one experiment. A right prediction lies on the line.",
    )
else:
    say(ABSENT)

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
kinds = {}
for link, group in intervals.groupby("setting", sort=False):
    low, high = binomtest(int(group.covered.sum()), len(group)).proportion_ci()
    kinds[link] = {
        "studies": len(group),
        "rows in each": settings.rows,
        "hold the truth": f"{group.covered.mean():.1%} ({low:.0%} to {high:.0%})",
        "mean error": f"{group.effect_error.mean():.3f}",
        "mean width": f"{(group.high - group.low).mean():.3f}",
    }
if kinds:
    page.table(
        pd.DataFrame(kinds).T.rename_axis("kind of study"),
        "Our 95% intervals in simulated studies.",
        columns={
            "hold the truth": "The share of the intervals that do, with its own 95% interval."
        },
    )
else:
    say(ABSENT)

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
