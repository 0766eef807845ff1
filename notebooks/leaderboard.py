# %% [markdown]
# # Leaderboard

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%

from benchmarks.chapters import OURS
from benchmarks.chapters.leaderboard import figures
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import say, show_table, summary
from benchmarks.harness.pages.verdicts import notice
from benchmarks.harness.results import select
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
results = run("leaderboard", workspace)
main = results.select(part="main")
regimes = dict(list(main.groupby("setting", sort=False)))
standings = {measure: figures.standings(results, measure) for measure in ("shd", "class_shd")}

# %% tags=["remove-input"]
behind = standings["class_shd"].query("gap > 0.5").index
say(f"""
    **`pce.discover(table)`, with no settings, is within half an edge of the best rival, or ahead,
    in {len(regimes) - len(behind)} of {len(regimes)} regimes**, by the SHD between equivalence
    classes. {"It is behind on: " + "; ".join(behind) + "." if len(behind) else ""}
""")
notice(results, workspace)

# %% [markdown]
# ## The method
#
# The paper's [gradient method](discovery.ipynb) gives every column one precision, so the units
# decide its graph. Ours lowers the same energy over *orders* of the variables, which allow no
# cycle, and gives each variable a precision of its own:
#
# $$\sum_v n \log \hat\sigma^2_{v \mid \mathrm{parents}} + \text{penalty} \times \text{edges}.$$
#
# That is free of units, and finds an equivalence class. It then tries curved effects, non-Gaussian
# noise and one shared precision, and keeps the likeliest model only if it *fits*: its residuals
# must be independent of the parents. If none fits, it searches the ranks instead. It then keeps
# only edges that matter on held-out rows, and only arrows that would cost something to turn round.
# An edge that nothing directs is left undirected.
#
# Our default is the same call in every regime. A rival with a grid gets, in each regime, the
# options that did best on other graphs of that regime. On real data it keeps those of a synthetic
# one. Columns are standardised except in *raw*. Only ours is told of Sachs's interventions.
# CAM and SCORE are the non-linear rivals. We wrote both from their papers, with regression splines
# in place of R's smoother, and SCORE finds its order from 1,000 of the rows.
#
# The *messy* tables break the assumptions as real ones do. Their effects are straight, saturating,
# convex or U-shaped. At random, a column has skew, noise whose spread changes with its causes, a
# floor, rounding (sometimes to 0 and 1) or a few outliers. The regime that is named after one of
# these has it alone. Ours gets those tables as they are. Each rival gets them standardised or as
# the normal scores of their ranks, whichever did better in its tuning. *No assumptions* is our own
# search with `assumptions=[]`, which is linear-Gaussian on the table as it is.
#
# *SHD* counts wrong pairs, and takes an undirected edge as right either way. *Class SHD* compares
# equivalence classes. *Directed F1* counts an undirected edge as wrong. *AID* is the share of
# effects that adjusting for the found parents would get wrong.
#
# ## Standings
#
# Ours against the best rival on the same graphs, with a 95% interval. Below 0, ours is better.
# A slow rival ran on fewer graphs, and both means are then over just those.

# %%
for measure, title in {"class_shd": "Class SHD", "shd": "SHD"}.items():
    table = standings[measure].drop(columns="gap").rename(columns={"ours": f"our {title}"})
    show_table(table.rename_axis("regime"))

# %% [markdown]
# ## Arrows that point backwards
#
# A wrong arrow misleads, where an undirected edge only asks a question. SHD forgives the second,
# so it favours a method that directs little. This table shows both sides for the messy regimes:
# of the true edges that a method directs, the share that it gets backwards, and their number.

# %%
arrows = figures.backwards(results)
arrows["cell"] = [f"{row.share:.0%} of {row.directed:.0f}" for row in arrows.itertuples()]
table = arrows.pivot(index="method", columns="setting", values="cell")
table = table.loc[arrows.method.unique(), arrows.setting.unique()]
every_fault = table.columns.str.startswith("messy")
show_table(table.loc[:, every_fault])
if not every_fault.all():
    show_table(table.loc[:, ~every_fault].dropna(how="all"), folded="One fault at a time")

# %% [markdown]
# ## Accuracy against time

# %%
show_figure(
    figures.accuracy_against_time(results),
    "Each method's SHD less ours on the same graphs, with its 95% interval, against its mean "
    "processor time. Above 0, ours is better.",
)

# %% [markdown]
# With hidden confounders every method draws edges that are not there, and none can say so. The
# chapter on [speed](speed.ipynb) plots time against nodes and rows.
#
# ## Every score
#
# Means and deviations. Methods with different `runs` saw different graphs, so compare them by the
# column of differences from ours, which is over the graphs that both saw.
# *Chosen F1* is the directed F1 of the one DAG that ours would pick,
# `found.dag`. *Open* is the share of directed edges that the true equivalence class leaves open: a
# fault on linear-Gaussian data, and the aim elsewhere.

# %%
MEASURES = {
    "shd": ("SHD", 1),
    "class_shd": ("class SHD", 1),
    "directed_f1": ("directed F1", 2),
    "aid": ("AID", 2),
    "open": ("open", 2),
    "seconds": ("seconds", 2),
}
for name, trials in regimes.items():
    table = summary(trials, ["method"], MEASURES)
    table.insert(0, "runs", trials.groupby("method").size())
    table.insert(2, "less ours", (0 - figures.paired(trials, "shd")["mean"]).round(1))
    chosen = select(trials, method=OURS).chosen_f1.mean()
    show_table(table, folded=f"{name} (our chosen F1: {chosen:.2f})")
options = main.dropna(subset="options").groupby(["method", "setting"], sort=False).options.first()
show_table(options.to_frame(), folded="The rivals' options")

# %% [markdown]
# ## Deviations from the paper
#
# The whole chapter is our addition. The default was developed on synthetic graphs with seeds from
# 100, and on samples of ECOLI70 and MAGIC-NIAB with those seeds. One look at two reported seeds led
# to a change of an edge's penalty and of the test for equal noise, which was then worked out on
# those other seeds. We wrote the messy tables' generator ourselves, and developed the search on
# ranks on it, so those regimes favour ours: [Real tables](real_tables.ipynb) is the harder test,
# and says what we knew of Sachs. Nothing was changed for the light tunnel. Slow rivals run on
# fewer seeds or regimes, as the tables show.

# %% tags=["remove-input"]
say(f"Data: {'; '.join(SOURCES[name].credit for name in ('bnlearn', 'sachs', 'light-tunnel'))}.")
