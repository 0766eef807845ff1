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
# A size that is None is that of params.yaml, or of a larger profile.
regimes = None  # Kinds of table, such as ["standardised", "messy"].
rows = None  # The rows of a simulated table, unless its regime has its own.
seeds = None  # The tables of each graph, likewise.
methods = None  # Such as ["pc-engine", "FLOP"].

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
from benchmarks.chapters import OURS
from benchmarks.chapters.leaderboard import figures, protocol
from benchmarks.chapters.leaderboard.experiment import reads
from benchmarks.chapters.leaderboard.recipes import Settings
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import listing, say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace

page = Page(
    "leaderboard",
    Workspace(profile, saved, folder),
    regimes=regimes,
    rows=rows,
    seeds=seeds,
    methods=methods,
)
results = page.results
settings, main = Settings.of(results), results.select(part="main")
finished, with_ours = select(main, status="ok"), figures.with_ours(results)
standings = {measure: figures.standings(results, measure) for measure in ("shd", "class_shd")}
compared = standings["class_shd"].index  # The regimes in which ours met a rival.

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
# ### The regimes
#
# A *regime* is one kind of table. Most are simulated from random ER or SF graphs:
#
# - In a **linear** table, a variable is a weighted sum of its causes, plus noise. *Raw* is the
#   first paper's model. To *standardise* is to scale every column to variance 1, which hides what
#   the units say about the causal order.
# - A **messy** table breaks the assumptions as real ones do. Its effects are straight, saturating,
#   convex or U-shaped, and its noise is often not Gaussian. At random, a column also has *faults*:
#   skew, noise whose spread changes with its causes, a floor, rounding (sometimes to 0 and 1) or a
#   few outliers.
#
# The light tunnel and the Sachs regimes are real. Sachs has the logarithms of protein levels in
# single cells, and is scored against the biologists' graph.

# %%
who = "Our search ran on all its tables, and some rivals on fewer, or on none."
if settings.methods:
    who = f"This run has {listing(settings.methods)}. A rival may run on fewer tables, or on none."
if results.missing:
    who += " A regime whose data were not there did not run."
page.table(
    protocol.regime_table(settings),
    f"Each regime, with its kinds of random graph in brackets. {who}",
)

# %% [markdown]
# ### The tuning
#
# Our search is the same call in every regime. A *tuned* rival tries a grid of options on other
# simulated tables, and takes the best for each regime. Any other keeps fixed options. Among
# the rivals, *No assumptions* is our own search, held to linear-Gaussian models.

# %% tags=["remove-input"]
if results.select(part="tuning").empty:
    say("This run tunes no rival. The standard `full` run does.")
say(protocol.who_is_tuned(settings))

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
if len(compared):
    behind = standings["class_shd"].query("gap > 0.5").index
    where = f"It is further behind on these: {'; '.join(behind)}." if len(behind) else ""
    clear = standings["class_shd"].query("clear == True").gap
    few, told = "", ""
    if not results.changed:
        few = "Most regimes have few graphs, so few differences are clear of chance. "
    if "Sachs, with interventions" in compared:
        told = "On Sachs with interventions, only ours is told of them."
    page.answer(f"""
        **Our search is ahead of the best rival, or within half an edge of it, in
        {len(compared) - len(behind)} of {len(compared)} regimes**, by the class SHD. {where}

        {few}Judged by their 95% intervals, ours is clearly ahead in {(clear < 0).sum()} and
        clearly behind in {(clear > 0).sum()}. {told}
    """)
elif len(finished):
    page.answer(f"""
        **This run has no graph on which to compare our search with a rival.** The scores of
        {listing(finished.method.unique())} are below.
    """)
else:
    page.answer("**No trial ended well.**")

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
if len(compared):
    for measure, title in {"class_shd": "class SHD", "shd": "SHD"}.items():
        page.table(
            standings[measure].drop(columns=["gap", "clear"]).rename_axis("regime"),
            f"The mean {title} of our search and of the best rival, in each regime.",
            columns=STANDINGS,
            folded="The same by the plain SHD" if measure == "shd" else "",
        )
elif len(finished):
    page.figure(
        figures.wrong_edges(results),
        "Each method's wrong edges. Dots are means, and bars span the graphs of a regime.",
    )
if "hidden confounders" in compared:
    say("With hidden confounders every method draws edges that are not there, and none can say so.")

# %% [markdown]
# ### Arrows that point backwards
#
# A wrong arrow misleads, whereas an undirected edge only asks a question. The SHD forgives the
# second, so it favours a method that directs little. The next table shows both sides.

# %%
arrows = figures.backwards(results)
arrows["cell"] = [f"{row.share:.0%} of {row.directed:.0f}" for row in arrows.itertuples()]
table = arrows.pivot(index="method", columns="setting", values="cell")
table = table.loc[arrows.method.unique(), arrows.setting.unique()]
every_fault = arrows.setting.str.startswith("messy")
caption = "Of the true edges that a method directs, the share that it gets backwards"
if every_fault.any():
    messy = table[arrows.setting[every_fault].unique()]
    page.table(messy, f"{caption}, on the messy tables.")
if not every_fault.all():
    alone = table[arrows.setting[~every_fault].unique()].dropna(how="all")
    page.table(alone, f"{caption}, on tables with one fault.", folded="One fault at a time")
if arrows.empty:
    say("In this run no method directs a true edge of a messy table, so there is no such table.")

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
# ### The rivals and their options
#
# CAM and SCORE are the non-linear rivals. We wrote both from their papers, with regression splines
# in place of R's smoother. SCORE keeps its authors' ridge, and finds its order from a sample of the
# rows if there are many. DAGMA is its authors' linear model in every regime: we did not run their
# neural one. A low threshold can leave a cycle in its graph, which is then scored as it is.
# *No assumptions* is our search with `assumptions=[]`, on the table as it is. Where the PC graph
# runs, it keeps the options that won in [Discovery](discovery.ipynb), on raw linear tables.
#
# The grids of DAGMA and SCORE hold their authors' defaults.
#
# Tuning takes the options with the lowest sum of SHD and class SHD, on seeds that are not reported.
# Those give new graphs, except in *ECOLI70* and *MAGIC-NIAB*. There they give new samples of the
# one network, which favours a tuned rival. Real data have no table to spare, so a rival borrows the
# options of a simulated regime. Those can do worse there than its defaults, as DAGMA's do on Sachs.

# %% tags=["remove-input"]
if borrowers := protocol.who_borrows(settings):
    say(borrowers)
if len(tuning := protocol.tuning_table(settings)):
    page.table(
        tuning,
        "Which rivals are tuned, and over what.",
        columns={
            "over": "Every combination is tried. The option “columns” is for the messy tables, "
            "which a tuned rival reads standardised or as the normal scores of their ranks. Ours "
            "gets them as they are.",
            "seeds": "Each gives one table for each kind of graph that a regime is tuned on.",
        },
    )

# %%
options = main.dropna(subset="options").groupby(["method", "setting"], sort=False).options.first()
if len(options):
    options = options.sort_index(level=0, sort_remaining=False).rename_axis(["method", "regime"])
    page.table(
        options.to_frame(),
        "The options that each rival ran with, in each regime.",
        folded="The rivals' options",
    )

# %% [markdown]
# ### Accuracy against time

# %%
if len(compared):
    page.figure(
        figures.accuracy_against_time(results),
        """Each method's SHD less ours on the same graphs, with its 95% interval, against its mean
        processor time. Above 0, ours is better. Times under a millisecond are shown as one.""",
    )
else:
    say("That figure needs our search and a rival. The tables below have the times.")

# %% [markdown]
# The chapter on [speed](speed.ipynb) plots time against nodes and rows.
#
# ### Every score
#
# A slow method may run on fewer graphs than ours. So where ours ran, compare its SHD with the next
# column, which is ours on just those graphs, and not with our own row.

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
for name, trials in main.groupby("setting", sort=False):
    caption = f'Means, and ± their standard deviations, in the regime "{name}".'
    if name in with_ours:
        table, pairs = summary(trials, ["method"], MEASURES), figures.beside_ours(trials)
        table.insert(0, "graphs", pairs.graphs.astype("Int64"))
        table.insert(1, "SHD", pairs.shd.round(1))
        table.insert(2, "ours there", pairs.our_shd.round(1))
        chosen = select(trials, method=OURS).chosen_f1.mean()
        caption += f" If ours must pick one DAG, its directed F1 is {chosen:.2f}."
    else:
        table = summary(trials, ["method"], {"shd": ("SHD", 1)} | MEASURES)
    page.table(table, caption, columns=COLUMNS, folded=name)

# %% [markdown]
# ### What our method saw while it was developed
#
# The default was developed on synthetic graphs with seeds from 100, and on samples of *ECOLI70* and
# *MAGIC-NIAB* with those seeds. We wrote the messy tables' generator ourselves, and developed the
# search on ranks on it, so those regimes favour ours. [Real tables](real_tables.ipynb) is the
# harder test. Nothing was changed for the light tunnel. Reported scores were
# [seen before](verdicts.md#every-look-at-test-data) one change to our search, and before DAGMA and
# SCORE got their grids.

# %% tags=["remove-input"]
if sources := reads(settings):
    say(f"Data: {'; '.join(source.credit for source in sources.values())}.")
