# %% [markdown]
# # Leaderboard
#
# ## The question
#
# The first paper's way to find a graph depends on the units of the columns. Our library has a
# search of its own, `pce.discover(table)`, which does not. With no settings at all, does it find
# graphs as well as the best known methods do once they are tuned? Neither paper has this
# experiment, so the chapter gives no verdict.

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
from benchmarks.chapters import OURS
from benchmarks.chapters.leaderboard import figures
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace

page = Page("leaderboard", Workspace(profile, saved))
results = page.results
main = results.select(part="main")
regimes = dict(list(main.groupby("setting", sort=False)))
standings = {measure: figures.standings(results, measure) for measure in ("shd", "class_shd")}

# %% [markdown]
# ## The set-up
#
# Every method gets the same table, and returns a graph. We count its wrong edges against the graph
# that made the data.

# %%
page.figure(
    figures.set_up(),
    """How a found graph is scored. A missing, an extra and a reversed edge each add one to the SHD.
    An edge that is left undirected counts as right.""",
)

# %% [markdown]
# A *regime* is one kind of table. Our default is the same call in all of them, while each rival
# gets the options that did best on other graphs of that regime.
#
# - **Raw** and **standardised** are the first paper's linear models, in their own units and with
#   every column scaled to variance 1.
# - **Unequal variances**, **non-Gaussian**, **non-linear**, **few rows** and **hidden confounders**
#   each change one thing about such models.
# - **Messy** tables break the assumptions as real ones do, with curved effects, skew, changing
#   spread, floors, rounding and outliers. The regime named after one of these faults has it alone.
# - *ECOLI70* and *MAGIC-NIAB* are published networks of genes and of wheat, from which we sample.
# - **Sachs** has real measurements of proteins, and the **light tunnel** of lights and sensors.
#
# ## The answer

# %% tags=["remove-input"]
behind = standings["class_shd"].query("gap > 0.5").index
where = f"It is further behind on these: {'; '.join(behind)}." if len(behind) else ""
clear = standings["class_shd"].query("clear == True").gap
page.answer(f"""
    **Our search is ahead of the best rival, or within half an edge of it, in
    {len(regimes) - len(behind)} of {len(regimes)} regimes**, by the class SHD. {where}

    Most regimes have few graphs, so few differences are clear of chance. Judged by their 95%
    intervals, ours is clearly ahead in {(clear < 0).sum()} and clearly behind in
    {(clear > 0).sum()}. On Sachs with interventions, only ours is told of them.
""")

# %% [markdown]
# ## The evidence
#
# ### Ours against the best rival

# %%
STANDINGS = {
    "best rival": "The method that ours leads least, or trails most.",
    "graphs": "The graphs that both methods ran. Both means are over just those.",
    "ours less theirs": "The mean difference, with its 95% interval. Below 0, ours is better.",
}
for measure, title in {"class_shd": "class SHD", "shd": "SHD"}.items():
    page.table(
        standings[measure].drop(columns=["gap", "clear"]).rename_axis("regime"),
        f"The mean {title} of our search and of the best rival, in each regime.",
        columns=STANDINGS,
        folded="The same by the plain SHD" if measure == "shd" else "",
    )

# %% [markdown]
# With hidden confounders every method draws edges that are not there, and none can say so.
#
# ### Arrows that point backwards
#
# A wrong arrow misleads, whereas an undirected edge only asks a question. The SHD forgives the
# second, so it favours a method that directs little. The next table shows both sides.

# %%
arrows = figures.backwards(results)
arrows["cell"] = [f"{row.share:.0%} of {row.directed:.0f}" for row in arrows.itertuples()]
table = arrows.pivot(index="method", columns="setting", values="cell")
table = table.loc[arrows.method.unique(), arrows.setting.unique()]
every_fault = table.columns.str.startswith("messy")
caption = "Of the true edges that a method directs, the share that it gets backwards"
page.table(table.loc[:, every_fault], f"{caption}, on the messy tables.")
if not every_fault.all():
    alone = table.loc[:, ~every_fault].dropna(how="all")
    page.table(alone, f"{caption}, on tables with one fault.", folded="One fault at a time")

# %% [markdown]
# ## Details
#
# ### Our method
#
# The paper's [gradient method](discovery.ipynb) gives every column the same precision, so the units
# decide its graph. Ours lowers the same energy over orders of the variables, which allow no cycle,
# and gives each variable a precision of its own:
#
# $$\sum_v n \log \hat\sigma^2_{v \mid \mathrm{parents}} + \text{penalty} \times \text{edges}.$$
#
# That is free of units, and finds an equivalence class. The search then tries curved effects,
# non-Gaussian noise and one shared precision. It keeps the likeliest model only if that fits, which
# means that its residuals are independent of the parents. If none fits, it searches the ranks
# instead. It then keeps only edges that matter on held-out rows, and only arrows that would cost
# something to turn round. An edge that nothing directs is left undirected.
#
# ### The rivals and the data
#
# On real data a rival keeps the options of a synthetic regime. Columns are standardised except in
# the regimes *raw* and *unequal variances*, and in the messy ones. Only ours is told of Sachs's
# interventions. CAM and SCORE are the non-linear rivals. We wrote both from their papers, with
# regression splines in place of R's smoother, and SCORE finds its order from 1,000 of the rows.
#
# In a messy table the effects are straight, saturating, convex or U-shaped. At random, a column has
# skew, noise whose spread changes with its causes, a floor, rounding (sometimes to 0 and 1) or a
# few outliers. Ours gets those tables as they are. Each rival gets them standardised or as the
# normal scores of their ranks, whichever did better in its tuning. *No assumptions* is our own
# search with `assumptions=[]`, which is linear-Gaussian on the table as it is.

# %%
options = main.dropna(subset="options").groupby(["method", "setting"], sort=False).options.first()
page.table(
    options.sort_index(level=0, sort_remaining=False).rename_axis(["method", "regime"]).to_frame(),
    "The options that each rival ran with, in each regime.",
    folded="The rivals' options",
)

# %% [markdown]
# ### Accuracy against time

# %%
page.figure(
    figures.accuracy_against_time(results),
    """Each method's SHD less ours on the same graphs, with its 95% interval, against its mean
    processor time. Above 0, ours is better. Times under a millisecond are shown as one.""",
)

# %% [markdown]
# The chapter on [speed](speed.ipynb) plots time against nodes and rows.
#
# ### Every score
#
# A slow method ran on fewer graphs than ours. So compare its SHD with the next column, which is
# ours on just those graphs, and not with our own row.

# %%
MEASURES = {
    "class_shd": ("class SHD", 1),
    "directed_f1": ("directed F1", 2),
    "aid": ("AID", 2),
    "open": ("open", 2),
    "seconds": ("seconds", 2),
}
COLUMNS = {
    "ours there": "Our mean SHD on the graphs that this method ran.",
    "directed F1": "The F1 in which an undirected edge is wrong.",
    "open": "The share of its arrows that the true equivalence class leaves open. They are a fault "
    "on linear-Gaussian data, and the aim elsewhere.",
}
for name, trials in regimes.items():
    table, pairs = summary(trials, ["method"], MEASURES), figures.beside_ours(trials)
    table.insert(0, "graphs", pairs.graphs.astype("Int64"))
    table.insert(1, "SHD", pairs.shd.round(1))
    table.insert(2, "ours there", pairs.our_shd.round(1))
    chosen = select(trials, method=OURS).chosen_f1.mean()
    caption = f"""Means, and ± their standard deviations, in the regime "{name}". If ours must pick
        one DAG, its directed F1 is {chosen:.2f}."""
    page.table(table, caption, columns=COLUMNS, folded=name)

# %% [markdown]
# ### What our method saw while it was developed
#
# The default was developed on synthetic graphs with seeds from 100, and on samples of *ECOLI70* and
# *MAGIC-NIAB* with those seeds. One look at two reported seeds led to a change of an edge's penalty
# and of the test for equal noise, which was then worked out on those other seeds. We wrote the
# messy tables' generator ourselves, and developed the search on ranks on it, so those regimes
# favour ours. [Real tables](real_tables.ipynb) is the harder test, and says what we knew of Sachs.
# Nothing was changed for the light tunnel.

# %% tags=["remove-input"]
say(f"Data: {'; '.join(SOURCES[name].credit for name in ('bnlearn', 'sachs', 'light-tunnel'))}.")
