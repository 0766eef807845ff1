# %% [markdown]
# # Injection on synthetic data
#
# ## The claim
#
# A neural network can learn which variables cause which, while it learns to predict them. Russo and
# Toni say that if you tell it a few of the true causes, it finds many more of the others, above all
# when rows are few. They add that its predictions do not suffer, and that columns of pure noise do
# not mislead it.
#
# We test the first version of their paper, "Causal Discovery and Injection for Feed-Forward Neural
# Networks" (2022). Its final version is "Causal Discovery and Knowledge Injection for Contestable
# Neural Networks" (ECAI 2023, [doi 10.3233/FAIA230495](https://doi.org/10.3233/FAIA230495)).

# %% tags=["parameters"]
# A size that is None is that of params.yaml, or of a larger profile.
nodes = None  # The sizes of the graphs, such as [10, 20].
degrees = None  # Their edges for each node: some of [1, 2, 5].
rows_per_node = None  # The paper's s, such as [50, 500].
seeds = None  # The graphs of each size and degree.
epochs = None  # The most epochs of each training.

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
import pandas as pd

from benchmarks.chapters import FAIR, PUBLISHED
from benchmarks.chapters.injection_synthetic import figures, tables
from benchmarks.chapters.injection_synthetic.claims import gains_with_few_rows
from benchmarks.chapters.injection_synthetic.experiment import REPEATED
from benchmarks.chapters.injection_synthetic.grid import ARMS, as_run, by_run, few_rows
from benchmarks.chapters.injection_synthetic.recipes import FEW_ROWS, Settings
from benchmarks.chapters.injection_synthetic.reported import BY_SAMPLES, comparable, reported
from benchmarks.chapters.protocols import CHOICES
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import listing, say, signed
from benchmarks.harness.workspace import Workspace

page = Page(
    "injection_synthetic",
    Workspace(profile, saved, folder),
    nodes=nodes,
    degrees=degrees,
    rows_per_node=rows_per_node,
    seeds=seeds,
    epochs=epochs,
)
results = page.results
settings, trials = Settings.of(results), results.trials

# %% [markdown]
# ## The set-up
#
# The network, *CASTLE*, predicts every variable from the others. Each variable has a first layer of
# its own, and the size of the weights from A in Y's first layer is the strength of the edge A → Y.
# The graph keeps the stronger edge of each opposite pair, if it passes a threshold *τ*. The paper
# calls that *CASTLE+*. To *inject* a known edge, its reverse is masked and the network trains on.
# That arm is called *Injected*.

# %%
page.figure(
    figures.set_up(),
    """The network for three variables, after it was told that A causes Y. The dotted connection is
    masked, so Y can no longer help to predict A.""",
    answers="Fig. 4",
)

# %% [markdown]
# Here is the method with the library alone, on rows in which A causes B, and B causes Y. The masked
# edge's strength is exactly 0. The network has to find the other directions itself, and may not.

# %% tags=["show-input"]
import numpy as np

import pc_engine as pce

a, b, y = np.random.default_rng(0).normal(size=(3, 1000))
b = np.tanh(2 * a) + 0.5 * b
y = b + 0.5 * y
table = np.column_stack([a, b, y])
train, validation = np.split(table / table.std(axis=0), [800])
castle = pce.CastleNetwork([1, 1, 1], seeds=[0], hidden=[16, 16]).fit(train, validation, epochs=50)

allowed = np.ones((3, 3), dtype=bool)
allowed[2, 1] = False  # We know that B causes Y, so Y may not predict B.
strengths = castle.inject(allowed).fit(train, validation, epochs=50).adjacency()[0]
pd.DataFrame(strengths, [*"ABY"], [*"ABY"]).round(1)  # From each row to each column.

# %% tags=["remove-input"]
ran = {axis: listing(sorted(trials[axis].unique())) for axis in ("nodes", "degree", "samples")}
say(f"""
    Each run draws a random graph with up to *e* edges for each node, and then simulates *s* rows
    for each node. The paper has 10, 20 or 50 nodes, *e* = 1, 2 or 5, and *s* = 50 to 500. Here the
    graphs have {ran["nodes"]} nodes and *e* = {ran["degree"]}, and *s* = {ran["samples"]}. Injected
    is told a fifth of the edges.
""")

# %% [markdown]
# *Recall* is the share of the true edges that were found, and *precision* is the share of the found
# edges that are true. One variable is the *target*, and we also measure how well it is predicted.
#
# We make every comparison twice.
#
# - **Our rerun of their protocol** follows the authors' code. Injected gets a *head start*: it
#   begins from a network that saw a quarter more rows and stopped on the test rows, and then it
#   trains again. τ is the threshold that best fits the true graph. Recall counts the edges that
#   were given. To allow for those, the paper draws a *re-based line*, which divides the number of
#   CASTLE+'s right edges by the number of edges that were not given.
# - **The *fair protocol*** starts both arms from one network, and trains both again. Validation
#   rows choose τ, and only the edges that were not given count.
#
# ## The answer

# %% tags=["remove-input"]
few = few_rows(trials)
plain, injected, fair_plain, fair_injected = (
    as_run(by_run(results.select(part=protocol), arm, "recall"), samples=few)
    for protocol in (PUBLISHED, FAIR)
    for arm in ARMS
)
gains = gains_with_few_rows(results.select(part=PUBLISHED))
where = f"With few rows ({tables.band(few)})" if few[-1] <= FEW_ROWS[-1] else f"At s = {few[0]}"
theirs = listing(f"{reported(BY_SAMPLES, arm, at=few):.2f}" for arm in ARMS)
paper = f" The paper reports {theirs}." if comparable(trials) else ""
if pd.isna([own.value.mean for own in (plain, injected, fair_plain, *gains.values())]).any():
    page.answer("**Not all the runs that the answer needs have ended well.**")
else:
    page.answer(f"""
        **{where}, recall goes from {plain.value.mean:.2f} to {injected.value.mean:.2f} with
        injection, in our rerun of their protocol on {plain.covered} nodes.{paper}** Under the fair
        protocol, on {fair_plain.covered} nodes, it goes from {fair_plain.value.mean:.2f} to
        {fair_injected.value.mean:.2f}.

        On {gains["training"].covered} nodes we also ran a control, which has Injected's head start
        and second training but no knowledge. It gains {signed(gains["training"].value, 2)}, and the
        known edges add {signed(gains["knowledge"].value, 2)} to that.
        [What survives](injection_survival.ipynb) takes this apart.
    """)
page.verdicts()

# %% [markdown]
# ## The evidence
#
# The paper averages over its three numbers of nodes. Large graphs cost far more, so our record has
# fewer of them, and we give each cell of the grid the same weight. Every mean here and in the
# verdicts is made in that one way, and says which graphs it covers. The paper's figures by s do not
# let us take the graphs of 50 nodes out, so a mean of ours that lacks them neither confirms nor
# refutes. Its figures are shown only beside runs within its grid, with all three of its degrees.
#
# ### More rows

# %%
if len(curves := tables.by_samples(results)):
    covered = curves.groupby("source", sort=False).nodes.first()
    coverage = " ".join(f"“{name.capitalize()}” covers {n} nodes." for name, n in covered.items())
    page.figure(
        figures.along_samples(curves),
        f"Mean recall, and the mean squared error of the target, whose variance is 1. {coverage}",
        answers="Fig. 1",
    )

# %% [markdown]
# Recall alone ignores false edges. The authors' τ is chosen with the true graph in hand, which no
# user has. When validation rows choose it, precision shows the price.

# %%
page.table(
    tables.precisions(results),
    "Recall and precision, as means over the graphs that were run at those sizes.",
)

# %% [markdown]
# ### More nodes

# %%
page.table(
    tables.by_nodes(results),
    """Means for each number of nodes. The paper gives them over every s, so only our rows for every
    s can be set beside its own.""",
    answers="Fig. 5",
)

# %% [markdown]
# ### More edges, and more knowledge

# %%
page.table(
    tables.by_degree(results),
    """Mean recall over every s that was run, when Injected knows each share of the edges. The
    re-based line is in brackets, and knowledge pays off more than in proportion where recall is
    above it.""",
    answers="Fig. 6",
)

# %% [markdown]
# ### Noise columns, and a smaller network
#
# The noise columns add a fifth to the table's width, and are unrelated to everything. The small
# network has two hidden layers, and the usual one has four.

# %%
page.table(
    tables.changes(results),
    """The change in the two arms' mean score. Ours are on the same graphs and rows, with 95%
    intervals.""",
    answers=["Fig. 1", "Fig. 5"],
)

# %% [markdown]
# The paper's two networks did not meet the same graphs. A recall is a share of the true edges, so
# it gives their number away. At e = 5 on 10 nodes, all of the large network's published recalls
# are 29ths, and the small one's have denominators from 28 to 34. At e = 1 and e = 5, the large
# network ran ten times on one *repeated* graph, and the small one on ten random graphs. We rebuilt
# the repeated graphs from the seed in the authors' script, and they have the same numbers of edges.

# %%
if len(results.select(part=REPEATED)):
    page.table(
        tables.on_whose_graphs(results),
        """The two arms' mean recall over e and s, for each network, under the authors' protocol.
        The first of our rows for each size gives the networks their graphs as the paper did. At
        e = 2 all graphs are random.""",
        answers="Fig. 5",
        columns={"lead": "The large network's recall less the small one's."},
    )
if not (settings.reduced or results.changed):
    say("""
        On the repeated graphs our large network matches the paper's. They are easier than random
        ones, and that alone puts it in the lead. On equal graphs it trails. This accounts for about
        half of our difference from the paper. The rest is that our small network finds more edges
        than theirs. Its published runs came from an earlier script of theirs, in which we found no
        cause.
    """)

# %% [markdown]
# ### From the paper's text to its code
#
# The first row follows the paper's text, with a usual start for the weights. Each later row adopts
# one more choice from the authors' code, and the last is our rerun of their protocol.

# %%
steps = results.select(part=CHOICES)
page.table(
    tables.choices(results),
    f"""Mean recall on the same {steps.groupby(["nodes", "seed"]).ngroups} graphs of
    {listing(steps.nodes.unique())} nodes, at s = {steps.samples.min()}. What a step is worth
    depends on the steps before it.""",
    columns={"gain": "Injected's recall less that of CASTLE+, with a 95% interval."},
)

# %% [markdown]
# ### Where the paper's figures contradict its sentences
#
# These numbers are the paper's own. They come from the plots in its authors' notebooks, which hold
# the recall of each run.
#
# - It says that recall levels off at about 60%. Its runs level off at 53%.
# - It says that injection gains more than 1.5 times at both s = 50 and s = 100. The gains are 1.59
#   and 1.46.
# - It says that the arms' errors differ negligibly at every s. At s = 50 they are 0.93 and 0.77.
# - It says that noise columns leave the error virtually the same. Its two series differ by about
#   0.10 at every s. The released script adds no noise columns at all, so those series may differ in
#   their graphs.
# - It says that the small network generally has the lower error. At 50 nodes it has the higher one.
# - It says that it averages over ten random graphs. The released script draws one graph for each
#   number of nodes and edges, and repeats it ten times.
#
# ## Details
#
# ### The simulated data
#
# A variable is $x_k = \sum_p g(x_p) + N(0, 1)$, summed over its parents, and every column is then
# standardised. The *released link* is $g(x) = 1 + e^{-x}$, as in the authors' code. A sigmoid was
# meant, and a bracket is missing. Parents deep in the graph are then large, so their edges all but
# vanish.
#
# ### Which runs were made

# %%
page.table(
    tables.sample(results),
    f"""The number of graphs that were run at each size. Their degrees are {ran["degree"]} in turn.
    The paper has 30 runs in each cell.""",
    columns={"runs": "Plain runs have the usual network, and no noise columns."},
)

# %% [markdown]
# An interval treats each graph as one observation, at however many s it was run. The fair τ is the
# largest of four that, after ten more epochs, rebuilds the validation rows within a standard error
# of the best. The recorded numbers of graphs grew after [looks at the
# results](verdicts.md#every-look-at-test-data), for which the intervals do not allow.
