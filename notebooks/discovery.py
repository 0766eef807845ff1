# %% [markdown]
# # Discovery

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
import pandas as pd

from benchmarks.chapters import PAPER
from benchmarks.chapters.discovery import figures
from benchmarks.chapters.discovery.claims import TABLE_2
from benchmarks.harness.grids import describe
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import beside_published, say, show_table, summary
from benchmarks.harness.pages.verdicts import notice, show_verdicts
from benchmarks.harness.results import select
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace
from benchmarks.tasks.discovery import GRAPH_MEASURES, SCALES

workspace = Workspace(profile, saved)
results = run("discovery", workspace)
settings, paper = results.settings, TABLE_2
trials = results.trials[results.trials.part != "tuning"]
raw, scaled = (select(trials, part=scale) for scale in SCALES)
names = list(raw.setting.unique())
# The settings that every method ran, so that means compare like with like.
common = trials[trials.groupby("setting").method.transform("nunique") == trials.method.nunique()]

# %% tags=["remove-input"]
shd = common.groupby(["part", "method"]).shd.mean()
theirs = paper[paper.setting.isin(common.setting)].groupby("method").shd_mean.mean()
rival = shd["raw"].drop(PAPER).idxmin()
sortable = trials.groupby("part").varsortability.mean()
say(f"""
    **The PC graph gets {shd["raw", PAPER]:.1f} edges wrong on average, where the paper reports
    {theirs[PAPER]:.1f}. The best rival here, {rival}, gets {shd["raw", rival]:.1f} wrong. Once the
    columns are standardised, the PC graph gets {shd["standardised", PAPER]:.1f} wrong.** The
    benchmark gives the causal order away: the variance rises along {sortable["raw"]:.0%} of its
    causal paths, and a baseline that merely sorts by variance gets
    {shd["raw", "Sort by variance"]:.1f} edges wrong. These are means over the
    {common.setting.nunique()} settings that every method ran.
""")
notice(results, workspace)

# %% [markdown]
# ## The method
#
# Start from a graph in which every node predicts every other, and learn how strong each edge is.
# With scalar nodes and linear edges, the adjacency $A$ lowers
#
# $$\tfrac12 \, \mathbb E \, \|x - A^\top x\|^2 + \lambda_1 \sum_{ij} |A_{ij}|
#   + \lambda_h \big( \operatorname{tr} e^{A \circ A} - N \big),$$
#
# where the last term is zero just when $A$ has no cycle. Each entry learns from the value at its
# source and the error at its target, $\Delta A_{ij} \propto x_i e_j$. The paper's recipe is AdamW
# at 0.005, $\lambda_1 = 5 \cdot 10^{-6}$ and $\lambda_h = 200$. Edges with $|A_{ij}| > 0.3$ are
# kept. Every node is observed, so nothing is left to relax: this is the objective of NOTEARS, with
# a fixed penalty in place of its growing one.
#
# The energy weighs every node's error alike, so it assumes noise of one size everywhere. That is
# true of this benchmark, and stops being true when a column changes its units.

# %% tags=["remove-input"]
data = settings["data"]
say(f"""
    An ER*k* graph has *k* random edges for each node. In an SF*k* graph each new node points at *k*
    older ones, and prefers the popular. Weights come from ±[0.5, 2] and noise from N(0, 1). Each of
    {data["seeds"]} seeds draws a new graph and {data["rows"]:,} rows, which all methods share.
""")

# %% [markdown]
# SHD counts missing, extra and reversed edges, one each. Peter-Clark and GES leave some edges
# undirected; such an edge counts as right if the truth has it either way, which favours them.
# *Class SHD* compares equivalence classes instead. *AID* is the share of pairs of variables whose
# effect would be estimated wrongly by adjusting for the found parents; it is undefined for a graph
# with a cycle.
#
# ## Verdicts

# %% tags=["remove-input"]
show_verdicts("discovery", results, workspace)

# %% [markdown]
# ## Every method, in both units

# %%
show_figure(
    figures.wrong_edges(results),
    "Wrong edges. Means over seeds, with bars from the best to the worst.",
)

# %% tags=["remove-input"]
say(f"""
    The table gives the mean ± deviation over all graphs of the settings that every method ran.
    Var-sortability, the share of causal paths along which the variance rises, is
    {sortable["raw"]:.2f} on the raw columns and {sortable["standardised"]:.2f} on the standardised
    ones. Seconds are processor time on one core.
""")
OURS = {"class_shd": ("class SHD", 1), "aid": ("AID", 2), "seconds": ("seconds", 1)}
HEADLINE = {name: GRAPH_MEASURES[name] for name in ("shd", "f1")} | OURS
show_table(
    summary(common.rename(columns={"part": "columns"}), ["columns", "method"], HEADLINE).sort_index(
        level=0, sort_remaining=False
    )
)

# %% [markdown]
# ## Table 2, here and as published

# %%
show_figure(
    figures.against_published(results),
    "One dot for each setting's mean; the tables below have the spreads. Under the line, a method "
    "does better here.",
)

# %%
ours = select(raw, method=PAPER)
show_table(beside_published(ours, select(paper, method=PAPER), "setting", GRAPH_MEASURES))
say("That is the PC graph. The tables below add its rivals.")
for name in names:
    ours = select(raw, setting=name)
    table = beside_published(ours, select(paper, setting=name), "method", GRAPH_MEASURES)
    show_table(table, folded=f"{name}: every method")

# %%
by_setting = trials.set_index("setting").loc[names].reset_index()
for scale in SCALES:
    measures = OURS if scale == "raw" else GRAPH_MEASURES | OURS
    table = summary(select(by_setting, part=scale), ["setting", "method"], measures)
    show_table(table, folded=f"Each setting, {scale} columns: {', '.join(table.columns)}")

# %% [markdown]
# ## Why it gets edges wrong

# %% tags=["remove-input"]
mistaken = select(raw, method=PAPER).query("shd > 0")
by_size = raw.assign(nodes=raw.setting.str.split("-").str[1])
by_size = by_size[by_size.method.isin([PAPER, "NOTEARS"]) & by_size.setting.isin(common.setting)]
say(f"""
    The PC graph makes a mistake on {len(mistaken)} raw graphs. On
    {(mistaken.objective_gap > 0).sum()} of them the true weights have a lower objective than the
    found ones, so the search stopped short. On the others the objective itself prefers the wrong
    weights. The likely cause of both is the fixed penalty. It is strong from the first step, so
    each pair of nodes settles its direction early; and it stays finite, so weak cycles can pay for
    themselves. NOTEARS starts with a weak penalty, and raises it until no cycle is left.

    The error also varies widely from graph to graph, which leaves most cells of Table 2 open. The
    paper's own graphs would settle them.
""")
if "NOTEARS" in shd["raw"]:
    say(f"""
        Our NOTEARS, which is tuned, gets {shd["raw", "NOTEARS"]:.1f} edges wrong where the paper's
        gets {theirs["NOTEARS"]:.1f}. That gap decides the comparison between the two methods.
    """)
show_table(summary(by_size, ["method", "nodes"], HEADLINE))

# %% [markdown]
# ## The weights

# %%
if "matrices" in results.tables:
    caption = "The PC graph's weights before the threshold, for the seed of median SHD."
    show_figure(figures.weights(results), caption)
show_figure(
    figures.training(results), "The PC graph in training. Medians over seeds, with their quartiles."
)

# %% [markdown]
# ## How the methods were tuned

# %% tags=["remove-input"]
used = {name: describe(method.get("options", {})) for name, method in settings["methods"].items()}
if len(tried := select(results.trials, part="tuning")):
    say("""
        Each method was tried with these options on graphs that appear nowhere else, with raw
        columns, and keeps the options of lowest mean SHD. The rivals were tried at 10 nodes. The
        PC graph was tried at 20 too, because its number of steps must suit the largest graphs; so
        compare rows only within a method. The paper does not say how it set its rivals. gCastle's
        default for NOTEARS is l1 = 0.1.
    """)
    table = summary(tried, ["method", "options"], {"shd": ("SHD", 2)})
    table["graphs"] = tried.groupby(["method", "options"]).size()
    show_table(table.assign(used=["✓" * (used[name] == options) for name, options in table.index]))
else:
    say(
        "This profile repeats no tuning. The book of the `full` run shows it. The options here are:"
    )
    show_table(pd.Series(used, name="options").rename_axis("method").to_frame())

# %% [markdown]
# ## Deviations from the paper
#
# - The paper gives neither the number of steps nor the batch size, so both are tuned. We take its
#   energy to be the mean over a batch, start $A$ at zero, and centre the columns.
# - The threshold applies to the absolute weight. If a cycle remains, its weakest edge is cut.
# - Each seed draws a new graph. Spreads of 0.00 in Table 2 suggest that its seeds share one, so its
#   deviations leave out the largest source of variation, and one lucky or unlucky graph can decide
#   a published cell.
# - Table 2 says ten seeds, but most of its SHD figures fit only five whole numbers. Our intervals
#   take five.
# - The paper's formula for SHD counts a reversal both once and twice. We count it once.
# - NOTEARS is given a few rows with the covariance of the 2,000, which is all that its loss reads.
#   That makes it faster, and a test shows that it finds the same weights.
# - Standardised columns, the sorting baseline, class SHD and AID are our additions.
