# %% [markdown]
# # Discovery
#
# ## The claim
#
# Given only a table of observations, can we tell which column causes which? The paper says that a
# predictive-coding network finds the causal graph behind such a table with few mistakes, and that
# it makes fewer than four standard methods do.

# %% tags=["parameters"]
# A size that is None is that of params.yaml, or of a larger profile.
graphs = None  # Kinds of random graph, such as ["ER1", "SF4"].
nodes = None  # Their sizes, such as [10, 30].
rows = None  # The rows of each table.
seeds = None  # The graphs of each kind and size.
steps = None  # The PC graph's updates.
methods = None  # Such as ["PC graph", "GES"].

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
import pandas as pd

from benchmarks.chapters import PAPER
from benchmarks.chapters.discovery import figures
from benchmarks.chapters.discovery.claims import against_table, lead_over, reported
from benchmarks.chapters.discovery.experiment import judged, nodes_of, shared
from benchmarks.chapters.discovery.recipes import Settings
from benchmarks.chapters.discovery.stated import RIVALS
from benchmarks.harness.grids import describe
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import REPORTED, beside_published, listing, say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace
from benchmarks.tasks.discovery import GRAPH_MEASURES, SCALES

page = Page(
    "discovery",
    Workspace(profile, saved, folder),
    graphs=graphs,
    nodes=nodes,
    rows=rows,
    seeds=seeds,
    steps=steps,
    methods=methods,
)
results = page.results
settings, table_2 = Settings.of(results), reported(results)
rerun, fair = judged(results), results.trials[results.trials.part.isin(SCALES)]
ours = select(rerun, method=PAPER, status="ok")
added = set(page.workspace.added_names("discovery")) & set(fair.method)

# %% [markdown]
# ## The set-up
#
# We draw a random graph, simulate a table from it, and hide the graph. The paper's network, a
# predictive-coding graph or *PC graph*, lets every column predict every other. It learns a weight
# for each edge while a penalty pushes it away from loops, and then keeps the strong edges. The main
# score is the number of wrong edges, called the structural Hamming distance or *SHD*.

# %%
page.figure(
    figures.set_up(),
    """A made-up example of the task. The found graph has one reversed edge, one extra and one
    missing, so its SHD is 3.""",
    answers="Section 4.1",
)

# %% [markdown]
# Here is the method on one small table, with the library alone. It finds this chain, but not every
# one: with the weights 1.5 and −0.8 it reverses an edge and adds another.

# %% tags=["show-input"]
import numpy as np

import pc_engine as pce

a, b, c = np.random.default_rng(0).normal(size=(3, 2000))
b = 0.8 * a + b
c = -1.5 * b + c
table = pd.DataFrame({"A": a, "B": b, "C": c})
recipe = {"steps": 2000, "batch_size": 32, "l1": 5e-6, "acyclicity": 200, "threshold": 0.3}
found = pce.discover(table, method="gradient", **recipe)
found.weights.round(2)  # From each row to each column.

# %% tags=["remove-input"]
say(f"""
    An Erdős–Rényi graph, or *ER*, has its edges at random. In a scale-free graph, or *SF*, a few
    nodes have most of them. A *setting* such as ER2-10 has 10 nodes, and 2 edges for each node.
    Every effect is a straight line, and all the noise has one size. This run has
    {listing(settings.graphs)} graphs of {listing(settings.nodes)} nodes, and each table has
    {settings.rows:,} rows. It runs {listing(fair.method.unique())}.
""")
if rerun.part.eq("rerun").any():
    say(f"""
        In our rerun of the paper's protocol the rivals keep their default options. They are slow,
        so all methods share only {shared(rerun).groupby(["setting", "seed"]).ngroups} of its
        {rerun.groupby(["setting", "seed"]).ngroups} graphs.
    """)
else:
    say("It has one set of graphs, on which the methods have their tuned options.")
if settings.steps and PAPER in set(fair.method):
    tuned = settings.recipes[PAPER].options["steps"]
    say(f"The PC graph makes {settings.steps:,} updates here. Its tuning chose {tuned:,}.")

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
theirs = table_2.groupby("method").shd_mean.mean()
comparable = set(table_2.setting) >= set(rerun.setting)  # The paper has every setting that ran.
alike = shared(rerun).groupby("method", sort=False).shd.mean().dropna()
units = (
    shared(fair)
    .pivot_table("shd", "method", "part", sort=False)
    .reindex(columns=[*SCALES])
    .dropna()
)
rivals = alike[[name for name in RIVALS if name in alike]]

first = [f"{name} gets {shd:.1f} edges wrong in an average graph." for name, shd in alike.items()]
if len(ours):
    paper = f", where the paper reports {theirs[PAPER]:.1f}" if comparable else ""
    first = [f"The PC graph gets {ours.shd.mean():.1f} edges wrong in an average graph{paper}."]
if PAPER in alike and len(rivals):
    first.append(
        f"Its best rival here is {rivals.idxmin()}. On the "
        f"{len(select(shared(rerun), method=PAPER))} graphs that every method ran, that rival gets "
        f"{rivals.min():.1f} edges wrong, and the PC graph gets {alike[PAPER]:.1f}."
    )
others = units.drop([PAPER, *added], errors="ignore").sort_values("raw", kind="stable")
moves = [
    f"{'the PC graph' if name == PAPER else name} goes from {own.raw:.1f} wrong edges to "
    f"{own.standardised:.1f}"
    for name, own in pd.concat([units[units.index == PAPER], others[:1]]).iterrows()
]
second = f"If we rescale every column to the same spread, with tuned options, {listing(moves)}."
page.answer(f"**{' '.join(first) or 'No trial ended well.'}**\n\n{second if moves else ''}")
page.verdicts()

# %% [markdown]
# ## The evidence
#
# ### Beside the paper's table

# %% tags=["remove-input"]
if not comparable:
    say(f"""
        The paper has numbers only for 2,000 rows, and for ER1, ER2, SF2 and SF4 graphs of 10, 15
        and 20 nodes. That covers {listing(table_2.setting.unique()) or "none"} of this run's
        settings.
    """)
elif ours.groupby("setting").size().min() > 1 and not results.changed:
    cell = against_table(ours, select(table_2, method=PAPER).set_index("setting"), "shd", "")
    mean, low, high = cell.value
    worse = (
        " So our copy is measurably worse than the paper reports." if low > theirs[PAPER] else ""
    )
    say(f"""
        The PC graph's mean SHD is {mean:.1f}, with a 95% interval of {low:.1f} to
        {high:.1f}.{worse} The verdict allows up to {cell.margin:.1f}, because the paper's own runs
        vary that much.
    """)

# %%
if len(select(rerun, status="ok").merge(table_2, on=["setting", "method"])):
    page.figure(
        figures.against_reported(results),
        """Each dot is one method's mean in one setting. Under the line, the method does better in
        our rerun than the paper reports.""",
        answers="Table 2",
    )


# %%
def lead(name: str) -> str | None:
    if name == PAPER or PAPER not in alike:
        return None
    mean, low, high = -lead_over(shared(rerun), name)
    return None if pd.isna(low) else f"{mean:+.1f} ({low:+.1f} to {high:+.1f})"


means = pd.DataFrame({REPORTED: theirs if comparable else None, "our rerun": alike})
means = means.loc[alike.index].map("{:.1f}".format, na_action="ignore").rename_axis("method")
page.table(
    means.assign(difference=means.index.map(lead)).dropna(axis=1, how="all"),
    "Mean SHD. Our rerun is on the graphs that every method ran.",
    answers="Table 2",
    columns={"difference": "The PC graph's SHD minus this method's, with its 95% interval."},
)
contested = comparable and {PAPER, "NOTEARS"} <= set(alike.index) and not results.changed
if contested and alike["NOTEARS"] < theirs["NOTEARS"]:
    say(f"""
        A difference whose interval holds zero is consistent with a tie. The paper reports
        {theirs[PAPER]:.1f} wrong edges for the PC graph and {theirs["NOTEARS"]:.1f} for NOTEARS,
        where our NOTEARS gets {alike["NOTEARS"]:.1f}. The paper's seeds seem to share one graph in
        each setting, and a method's luck varies widely from graph to graph. So a likely cause of
        the gap is the paper's particular graphs, which we do not have.
    """)

# %% [markdown]
# ### What each unstated choice is worth
#
# The paper prints a threshold that drops every negative weight. It does not say how the weights
# start, how many rows make a batch, or whether the *energy*, which is half the squared error of all
# predictions, is summed or averaged over a batch. A sum makes the penalties far weaker.

# %%
if len(read := results.select(part="readings")):
    page.table(
        summary(
            read.rename(columns={"options": "reading"}),
            ["reading"],
            {name: GRAPH_MEASURES[name] for name in ("shd", "f1")},
        ),
        f"""From the paper's text to the version that is judged. Each row adds its change to those
        above it. The first row also sums the energy over 128 rows, and starts the weights at random
        within ±0.3. These are means ± standard deviations over
        {read.groupby("options").size().min()} graphs that enter no verdict.""",
        answers="Appendix G.1",
    )
else:
    say("This run does not measure those choices. The book of the `full` run does.")

# %% [markdown]
# ### A fair protocol, and other units
#
# Under the fair protocol, the paper's five methods have options that were tuned on graphs that
# appear nowhere else. So has a baseline that merely sorts the columns by their variance, and
# regresses each on those before it. Each method gets the *raw* columns, as they were simulated, and
# *standardised* ones, rescaled to a standard deviation of 1.

# %% tags=["remove-input"]
sortable = fair.groupby("part").varsortability.mean()
if added:
    say("A method that you added runs with the options that you gave it, and is not tuned here.")
sorting = ""
if {PAPER, "Sort by variance"} <= set(units.index):
    sorting = (
        f"Sorting by variance gets {units.raw['Sort by variance']:.1f} edges wrong, beside the PC "
        f"graph's {units.raw[PAPER]:.1f}."
    )
hint = "hint at the causal order, since" if sortable["raw"] > 0.5 else "hide the causal order, as"
say(f"""
    The raw columns {hint} the variance rises along {sortable["raw"]:.0%}
    of the causal paths. {sorting} The PC graph and NOTEARS both weigh
    every column's error alike, so they assume noise of one size. Standardising breaks that
    assumption. GES and Peter-Clark do not make it, and units do not affect them.
""")
page.figure(
    figures.wrong_edges(results),
    "Wrong edges under the fair protocol. Dots are means, and bars span the graphs of a setting.",
    answers="Table 2",
)

# %%
OURS = {"class_shd": ("class SHD", 1), "aid": ("AID", 2)}
HEADLINE = {name: GRAPH_MEASURES[name] for name in ("shd", "f1")} | OURS
by_units = summary(shared(fair).rename(columns={"part": "units"}), ["units", "method"], HEADLINE)
page.table(
    by_units.sort_index(level=0, sort_remaining=False),
    """The fair protocol, as the mean ± standard deviation over the graphs that all methods ran. AID
    is undefined for a graph with a loop.""",
    answers="Table 2",
)

# %% [markdown]
# ### The weights

# %%
if len(figures.with_weights(results)):
    page.figure(
        figures.weights(results),
        """The true weights, and the PC graph's before the threshold, for the graph of median SHD.
        The last panel is what it finds from standardised columns.""",
        answers=["Fig. 5a", "Fig. 22", "Fig. 23"],
    )
    page.figure(
        figures.training(results),
        "The PC graph in training. Lines are medians over the graphs; bands hold the middle half.",
        answers=["Fig. 22", "Fig. 23"],
    )
else:
    say("This run has no weights of the PC graph.")

# %% [markdown]
# ## Details
#
# ### The method
#
# With one number at each node and linear edges, the matrix of weights $A$ lowers
#
# $$\begin{aligned} &\tfrac12 \, \mathbb E \, \|x - A^\top x\|^2 + \lambda_1 \sum_{ij} |A_{ij}| \\
#   &+ \lambda_h \big( \operatorname{tr} e^{A \circ A} - N \big), \end{aligned}$$
#
# where the last term is zero just when $A$ has no loop. Each entry learns from the value at its
# source and the error at its target, $\Delta A_{ij} \propto x_i e_j$. The paper's recipe is the
# optimiser AdamW at 0.005, $\lambda_1 = 5 \cdot 10^{-6}$ and $\lambda_h = 200$. Edges with
# $|A_{ij}| > 0.3$ are kept. Every node is observed, so nothing is left to relax. This is the
# objective of NOTEARS, with a fixed penalty in place of its growing one. The updates run in a
# compiled loop, which a test compares with `PCGraph.learn`.
#
# The true weights come from ±[0.5, 2], and the noise from $N(0, 1)$. In a scale-free graph each new
# node points at a few older ones, and prefers the popular. Peter-Clark and GES leave some edges
# undirected. Such an edge counts as right if the truth has it either way, which favours them.
#
# ### Why it gets edges wrong

# %% tags=["remove-input"]
if len(mistaken := ours[ours.shd > 0]):
    cause = """The likely cause of both is the fixed penalty. It is strong from the first
        step, so each pair of nodes settles its direction early. It also stays finite, so weak loops
        can pay for themselves. NOTEARS starts with a weak penalty, and raises it until no loop is
        left."""
    if settings.steps and settings.steps < settings.recipes[PAPER].options["steps"]:
        cause += " In this run the search also had fewer updates than its tuning chose."
    say(f"""
        The PC graph makes a mistake on {len(mistaken)} of {len(ours)} graphs. On
        {(mistaken.objective_gap > 0).sum()} of those the true weights have a lower objective than
        the found ones, so the search stopped short. On the others the objective itself prefers the
        wrong weights. {cause}
    """)
else:
    say("This run has no mistake of the PC graph to explain.")
pair = shared(rerun).loc[lambda own: own.method.isin([PAPER, "NOTEARS"])]
if len(pair):
    page.table(
        summary(pair.assign(nodes=pair.setting.map(nodes_of)), ["method", "nodes"], HEADLINE),
        "Means ± standard deviations by the graph's size, on the graphs that every method ran.",
        answers="Table 2",
    )

# %% [markdown]
# ### Each setting

# %%
EDGES = {"edges": "The number of edges that were found."}
if len(own := select(rerun, method=PAPER)):
    page.table(
        beside_published(own, select(table_2, method=PAPER), "setting", GRAPH_MEASURES),
        "The PC graph in each setting, as the mean ± standard deviation.",
        answers="Table 2",
        columns=EDGES,
    )
for name, own in rerun.groupby("setting", sort=False):
    page.table(
        beside_published(shared(own), select(table_2, setting=name), "method", GRAPH_MEASURES),
        f"The methods on the graphs of {name} that all of them ran.",
        answers="Table 2",
        columns=EDGES,
        folded=f"{name}: every method",
    )
by_setting = fair.set_index("setting").loc[fair.setting.unique()].reset_index()
for scale in SCALES:
    page.table(
        summary(select(by_setting, part=scale), ["setting", "method"], GRAPH_MEASURES | OURS),
        f"The fair protocol on {scale} columns, as the mean ± standard deviation.",
        answers="Table 2",
        columns=EDGES,
        folded=f"The fair protocol, {scale} columns",
    )

# %% [markdown]
# ### How the methods were tuned

# %% tags=["remove-input"]


def options_of(recipes: dict) -> dict[str, str]:
    ran = {name: own for name, own in recipes.items() if name in set(fair.method)}
    return {name: describe(settings.stepped(name, own).options) for name, own in ran.items()}


used = options_of(settings.recipes)
if len(tried := results.select(part="tuning")):
    say("""
        These methods were tried with these options, on raw columns, and keep those of lowest
        mean SHD. The rivals were tried at 10 nodes. The PC graph was tried at 20 too, because its
        number of steps must suit the largest graphs. So compare rows only within a method.
    """)
    if results.changed:
        say("The options were chosen at the profile's own sizes, so here others may score better.")
    table = summary(tried, ["method", "options"], {"shd": ("SHD", 2)})
    table["graphs"] = tried.groupby(["method", "options"]).size()
    table["chosen"] = ["✓" * (used[name] == options) for name, options in table.index]
    page.table(table, "The tuning, as the mean ± standard deviation over its graphs.")
else:
    say("This run repeats no tuning. The book of the `full` run shows it.")
options = {"fair protocol": used, "our rerun": options_of(settings.rerun)}
page.table(
    pd.DataFrame(options).dropna(axis=1, how="all").rename_axis("method"), "Each method's options."
)

# %% [markdown]
# ### Deviations from the paper
#
# - The paper gives neither the number of steps nor the batch size, so both are tuned. We average
#   the energy over a batch, start $A$ at zero, and centre the columns. We did not find the paper's
#   code. One author's later notebooks, in the library pcx, also average the energy, and call the
#   rivals with their default options.
# - The threshold applies to the absolute weight. If a loop remains, its weakest edge is cut.
# - Each seed draws a new graph. Spreads of 0.00 in Table 2 suggest that its seeds share one. Its
#   standard deviations then leave out the largest source of variation, so our margins understate
#   how far luck could have moved the paper's means.
# - Table 2 says ten seeds, but most of its SHD figures fit only five whole numbers.
# - The paper's formula for SHD counts a reversal both once and twice. We count it once.
# - NOTEARS is given a few rows with the covariance of the table, which is all that its loss reads.
#   That makes it faster, and a test shows that it finds the same weights.
# - Tuned rivals, standardised columns, the sorting baseline, class SHD and AID are our additions.
