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
profile = "quick"
saved = ""

# %%
import pandas as pd

from benchmarks.chapters.injection_survival import figures, tables
from benchmarks.chapters.injection_survival.experiment import INTERVENED, UNCHANGED
from benchmarks.chapters.injection_survival.tables import (
    ALL_RUNS,
    COLUMN,
    FAIRLY,
    KNOWLEDGE,
    TRAINING,
    WHOLE,
)
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import say, signed, spread
from benchmarks.harness.results import Results
from benchmarks.harness.verdicts import interval
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
page = Page("injection_survival", workspace)
shift = page.results.trials
table_1, graphs = (
    Results.load(workspace.output / name) for name in ("injection_real", "injection_synthetic")
)
has_adult = "adult" in set(table_1.trials.setting)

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
# ## The answer

# %% tags=["remove-input"]
gains = tables.synthetic_gains(graphs)
recall = {name: found.value for name, found in gains.items()}
errors = shift.groupby(["setting", "method"], sort=False).mse.mean()
whole, *_ = shift.method.unique()
on_adult = ""
if has_adult:
    adult = tables.adults_gains(table_1)
    on_adult = f"""**On Adult's largest N, in our rerun of their protocol, injection gains
    {adult.gain[ALL_RUNS].mean:+.3f} of AUC. Masking one unscaled column, and no other edge, gains
    {adult.gain[COLUMN].mean:+.3f}**, in the {adult.runs[COLUMN]} of those {adult.runs[ALL_RUNS]}
    runs that try it. Under the fair protocol, injection moves the AUC by
    {adult.gain[FAIRLY].mean:+.3f}."""
page.answer(f"""
    {on_adult}

    **On synthetic graphs of {gains[TRAINING].covered} nodes with few rows, the head start and
    second training gain {recall[TRAINING].mean:+.2f} of recall with no knowledge. Known edges add
    {recall[KNOWLEDGE].mean:+.2f} to that.** This too is our rerun of their protocol.

    **With the whole true graph, a network's MSE goes from {errors[UNCHANGED, whole]:.2f} to
    {errors[INTERVENED, whole]:.2f} when the target's non-parents are intervened on.** Gradient
    boosting's goes from {errors[UNCHANGED, "Boosting"]:.2f} to
    {errors[INTERVENED, "Boosting"]:.2f}.
""")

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
    shown = adult.assign(gain=adult.gain.map(signed))
    page.table(
        shown.map(lambda x: f"{x:.3f}" if isinstance(x, float) else x),
        """The mean AUC on Adult at the largest N. All rows but the last are our rerun of their
        protocol. All but the first and the last are on the same splits.""",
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
    say("There is no answer without the data.")

# %% [markdown]
# ### Is the synthetic gain the second training?
#
# *Recall* is the share of the true edges that were found. The paper's gain is at 100 rows for each
# node and fewer, so we look there.

# %%
rows = {name: {"gain": signed(own.value, 2), "nodes": own.covered} for name, own in gains.items()}
page.table(
    pd.DataFrame(rows).T.rename_axis("arm"),
    """Gains in recall when a fifth of the edges is known, on the graphs that have the control. All
    rows but the last are our rerun of their protocol, whose recall counts the given edges.""",
    answers="Fig. 1",
    columns={"gain": "The mean gain, with a 95% interval.", "nodes": "The sizes of the graphs."},
)

# %% [markdown]
# ### Every cell of the paper's Table 1

# %%
page.figure(
    figures.both_protocols(table_1),
    """Injected's mean error over CASTLE's. The error is the MSE, or one minus the AUC. Below 1,
    injection helps. A bar spans the ratios of single runs.""",
    answers="Table 1",
)

# %% [markdown]
# ### What injection is for
#
# The first three models are the library's `CastleRegressor`, given the whole true graph, half of
# its edges, or none. With none, it injects the graph that it finds.

# %%
page.figure(
    figures.shifts(page.results),
    """The target's MSE on the test rows, where its variance is 1. A dot is the median graph, a box
    holds half of the graphs, and a line all of them.""",
)
by_seed = shift.pivot(index="seed", columns=["setting", "method"], values="mse")
table = shift.groupby(["method", "setting"], sort=False).mse.agg(spread).unstack(sort=False)
table["against boosting"] = {
    method: signed(interval(by_seed[INTERVENED, method] - by_seed[INTERVENED, "Boosting"]), 2)
    for method in table.index.drop("Boosting")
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
plan = page.results.settings["shift"]
say(f"""
    There are {plan["seeds"]} graphs of {plan["nodes"]} nodes, with up to {plan["degree"]} edges for
    each node. Each gives {plan["rows"]:,} training rows and {plan["test_rows"]:,} test rows. We
    keep only graphs whose target has a child, since little can go wrong without one.
""")
