# %% [markdown]
# # What survives
#
# ## The question
#
# The last two chapters rerun the second paper's protocol, which helps injection in several ways
# that have nothing to do with causes. Where do its gains really come from? And what is an injected
# graph good for? The paper argues that a network which reads only true causes should keep working
# when other things change, and does not test that. This chapter is our addition, and gives no
# verdict.

# %% tags=["parameters"]
# A size that is None is that of params.yaml, or of a larger profile.
nodes = None  # The size of each graph.
degree = None  # The most edges for each node.
rows = None  # The training rows of each graph.
seeds = None  # The number of graphs.
shifts = None  # In standard deviations, such as [1, 3].
methods = None  # Such as ["Whole graph injected", "Boosting"].

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
import pandas as pd

from benchmarks.chapters import FAIR
from benchmarks.chapters.injection_survival import figures, tables
from benchmarks.chapters.injection_survival.experiment import INTERVENED, UNCHANGED
from benchmarks.chapters.injection_survival.recipes import RIVAL, WHOLE_GRAPH, Settings
from benchmarks.chapters.injection_survival.tables import (
    ALL_RUNS,
    COLUMN,
    FAIRLY,
    KNOWLEDGE,
    TRAINING,
    WHOLE,
)
from benchmarks.chapters.injection_synthetic.grid import few_rows
from benchmarks.chapters.injection_synthetic.recipes import FEW_ROWS
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import listing, say, signed, spread
from benchmarks.harness.verdicts import interval
from benchmarks.harness.workspace import Workspace

page = Page(
    "injection_survival",
    Workspace(profile, saved, folder),
    nodes=nodes,
    degree=degree,
    rows=rows,
    seeds=seeds,
    shifts=shifts,
    methods=methods,
)
settings, shift = Settings.of(page.results), page.results.trials
table_1, graphs = page.needed["injection_real"], page.needed["injection_synthetic"]

# %% [markdown]
# ## The set-up
#
# To take a gain apart, we add arms that each keep one part of what Injected gets. One has the *head
# start*, a network that saw more rows and stopped on the test rows, and trains again with no mask.
# On Adult, another masks a single edge.
#
# To test the paper's argument, we train on [synthetic data](injection_synthetic.ipynb) whose target
# has a child. At test time the target and its parents stay as they were. Every other column is
# *shifted* by some standard deviations, or *intervened* on, which sets it to independent noise.

# %%
page.figure(
    figures.set_up(),
    """A child helps to predict the target, until something else moves the child. A model that reads
    only the parent does not notice.""",
)

# %% [markdown]
# Here is that test on the three variables above, with the library alone. The table has the MSE of a
# network that is told the true graph, and of one that is told nothing.

# %% tags=["show-input"]
import numpy as np

import pc_engine as pce

parent, y, child = np.random.default_rng(0).normal(size=(3, 1000))
y = parent + y
X = pd.DataFrame({"parent": parent, "child": y + child})
truth = pce.Knowledge(require=[("parent", "y"), ("y", "child")])
tests, mse = {"unchanged": X[500:], "child shifted by 3": X[500:].assign(child=X.child + 3)}, {}
for name, knowledge in {"true graph": truth, "no knowledge": None}.items():
    model = pce.CastleRegressor(knowledge, random_state=0).fit(X[:500], y[:500])
    mse[name] = {test: np.mean((model.predict(x) - y[500:]) ** 2) for test, x in tests.items()}
pd.DataFrame(mse).round(1)

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
adult, gains = tables.adults_gains(table_1), tables.synthetic_gains(graphs)
has_adult = {ALL_RUNS, WHOLE, COLUMN, FAIRLY} <= set(adult.index)
recall, few = {name: own.value.mean for name, own in gains.items()}, few_rows(graphs.trials)
errors = shift.groupby(["method", "setting"], sort=False).mse.mean().unstack(sort=False).dropna()
moves = {m: f"from {own[UNCHANGED]:.2f} to {own[INTERVENED]:.2f}" for m, own in errors.iterrows()}
when, answers = "when the target's non-parents are intervened on", []
if has_adult:
    answers.append(f"""
        **On Adult's largest N, in our rerun of their protocol, injection gains
        {adult.gain[ALL_RUNS].mean:+.3f} of AUC. Masking one unscaled column, and no other edge,
        gains {adult.gain[COLUMN].mean:+.3f}**, in the {adult.runs[COLUMN]} of those
        {adult.runs[ALL_RUNS]} runs that try it. Under the fair protocol, injection moves the AUC by
        {adult.gain[FAIRLY].mean:+.3f}.
    """)
if pd.notna(recall[TRAINING] + recall[KNOWLEDGE]):
    many = "few rows" if few[-1] <= FEW_ROWS[-1] else f"{few[0]} rows for each node"
    answers.append(f"""
        **On synthetic graphs of {gains[TRAINING].covered} nodes with {many}, the head start and
        second training gain {recall[TRAINING]:+.2f} of recall with no knowledge. Known edges add
        {recall[KNOWLEDGE]:+.2f} to that.** This{" too" if has_adult else ""} is our rerun of their
        protocol.
    """)
if WHOLE_GRAPH in moves:
    answers.append(f"""
        **With the whole true graph, a network's MSE goes {moves[WHOLE_GRAPH]} {when}.**
        {f"Gradient boosting's goes {moves[RIVAL]}." if RIVAL in moves else ""}
    """)
elif moves:
    each = listing(f"{move} for “{method}”" for method, move in moves.items())
    answers.append(f"**The MSE goes {each} {when}.**")
page.answer("\n\n".join(" ".join(text.split()) for text in answers) or "No trial ended well.")

# %% [markdown]
# ## The evidence
#
# ### Is Adult's gain one unscaled column?
#
# The paper's largest gain is on Adult, where an AUC of 0.76 becomes 0.86. One of Adult's columns,
# `fnlwgt`, is a census weight that runs to over a million. Left unscaled, it drowns the others.

# %%
GAIN = "The gain over the network without injection, with a 95% interval."
if has_adult:
    size = table_1.select(setting="adult", part=FAIR).rows.max()
    shown = adult.assign(gain=adult.gain.map(signed))
    page.table(
        shown.map(lambda x: f"{x:.3f}" if isinstance(x, float) else x),
        f"""The mean AUC on Adult at the largest N, {size:,}. All rows but the last are our rerun of
        their protocol. All but the first and the last are on the same splits.""",
        answers="Table 1",
        columns={"gain": GAIN, "runs": "The number of runs behind each mean."},
    )
    holds = adult.gain[COLUMN].mean >= 0.9 * adult.gain[WHOLE].mean > 0
    say(
        "In these runs the one masked edge gives at least nine tenths of the whole gain."
        if holds
        else "In these runs the one masked edge does not give the whole gain."
    )
else:
    say("This run has no score of the paper's network on Adult.")

# %% [markdown]
# ### Is the synthetic gain the second training?
#
# *Recall* is the share of the true edges that were found. The paper's gain is at 100 rows for each
# node and fewer, so we look there, or as near to there as was run.

# %%
arms = {name: {"gain": signed(own.value, 2), "nodes": own.covered} for name, own in gains.items()}
page.table(
    pd.DataFrame(arms).T.rename_axis("arm"),
    f"""Gains in recall when a fifth of the edges is known, on the graphs that have the control, at
    {listing(few)} rows for each node. All rows but the last are our rerun of their protocol, whose
    recall counts the given edges.""",
    answers="Fig. 1",
    columns={"gain": "The mean gain, with a 95% interval.", "nodes": "The sizes of the graphs."},
)

# %% [markdown]
# ### Every cell of the paper's Table 1

# %%
if len(ratios := tables.error_ratios(table_1)):
    page.figure(
        figures.both_protocols(ratios),
        """Injected's mean error over CASTLE's. The error is the MSE, or one minus the AUC. Below 1,
        injection helps. A bar spans the ratios of single runs.""",
        answers="Table 1",
    )
else:
    say("This run has no score of the paper's network on a real table.")

# %% [markdown]
# ### What injection is for
#
# Three of the models that can run here are the library's `CastleRegressor`, given the whole true
# graph, half of its edges, or none. With none, it injects the graph that it finds.

# %%
if moves:
    page.figure(
        figures.shifts(page.results),
        """The target's MSE on the test rows, where its variance is 1. A dot is the median graph, a
        box holds half of the graphs, and a line all of them.""",
    )
by_seed = shift.pivot(index="seed", columns=["setting", "method"], values="mse")
table = shift.groupby(["method", "setting"], sort=False).mse.agg(spread).unstack(sort=False)
if RIVAL in moves and len(moves) > 1:
    table["against boosting"] = {
        method: signed(interval(by_seed[INTERVENED, method] - by_seed[INTERVENED, RIVAL]), 2)
        for method in table.index.drop(RIVAL)
    }
page.table(
    table,
    "The same errors, as means ± standard deviations over the graphs.",
    columns={
        "against boosting": "The MSE under intervention less boosting's, with a 95% interval."
    },
)

# %% [markdown]
# The whole graph gives up the accuracy that children offer, and its error cannot change, because
# those columns are masked. Partial knowledge protects only against the children that it names. The
# validation rows are not shifted, so they favour keeping the others.
#
# ## Details
#
# ### The shifted data

# %% tags=["remove-input"]
say(f"""
    There are {settings.seeds} graphs of {settings.nodes} nodes, with up to {settings.degree} edges
    for each node. Each gives {settings.rows:,} training rows and {settings.test_rows:,} test rows.
    We keep only graphs whose target has a child, since little can go wrong without one.
""")
