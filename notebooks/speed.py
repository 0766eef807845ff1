# %% [markdown]
# # Speed
#
# ## The question
#
# Predictive coding takes several steps for each update of the weights, so it is slow to train. Is
# our engine faster than the usual ways to write it? And how long do the library's other jobs take?
# Neither paper reports times for these networks, so the chapter gives no verdict.

# %% tags=["parameters"]
# A size that is None is that of params.yaml, or of a larger profile.
# The contests are "2,000 neurons", "six clusters", "784-128-128-10", "coloured MNIST", "CASTLE",
# "search" and "model".
contests = None
runs = None  # How often the engines start afresh on each network.
rounds = None  # The turns of each engine in a run.

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
import pandas as pd

from benchmarks.chapters.speed import AUTOGRAD, PCX, SAME_IN_BFLOAT16, SAME_UPDATE, figures
from benchmarks.chapters.speed.experiment import ratios
from benchmarks.chapters.speed.recipes import PAINTING, Settings
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import listing, say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace

page = Page("speed", Workspace(profile, saved, folder), contests=contests, runs=runs, rounds=rounds)
results = page.results
settings, timed = Settings.of(results), results.select(part="speed", status="ok")
against = {rival: ratios(results.trials, rival) for rival in (PCX, AUTOGRAD)}
rival = PCX if len(against[PCX]) else AUTOGRAD
if len(against[rival]):
    print(figures.by_run(against[rival]).to_string())  # For `make speed`.
UNTIMED = "This run has no such times."

# %% [markdown]
# ## The set-up
#
# Three engines train the same classifiers by predictive coding: ours, plain torch with its
# automatic gradients (*autograd*), and pcx. A rival is timed only if its updates agree with
# ours. They then take short turns, and a *round* compares one turn of each. A *run* is
# several rounds, and starts all the engines afresh.

# %%
if networks := settings.timed_networks:
    page.figure(
        figures.set_up(networks),
        """The timed networks, with the number of units in each node. Grey arrows join every node to
        every other.""",
    )

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
medians = against[rival].groupby(["products", "setting"], sort=False).ratio.median()
spans = {
    name: " to ".join(dict.fromkeys(f"{end:.2f}" for end in (own.min(), own.max())))
    for name, own in medians.groupby("products")
}
if spans:
    title = "The fastest way to write each network in pcx" if rival == PCX else "Plain autograd"
    first, *others = against[rival].setting.unique()
    where = "depending on the network" if others else f"on {first}"
    rounded = "This run has no times with bfloat16 products, which only some processors have."
    if "bfloat16" in spans:
        rounded = f"With our products in bfloat16, it takes {spans['bfloat16']} times as long."
    page.answer(f"""
        **{title} takes {spans["float32"]} times as long as our engine**, {where}.
        {rounded} Each figure is the median over all rounds.
    """)
else:
    page.answer(
        f"**No network was timed beside a rival.** The contests: {listing(settings.contests)}."
    )
if rival != PCX:
    say("pcx needs an environment of its own, and is not in this run. `make speed` times it.")

# %% [markdown]
# ## The evidence
#
# ### Classifiers
#
# We have three. Six clusters are bound by their products. On 2,000 neurons, a third of the time
# goes to moving the weights, their gradient and Adam's moments through memory, which bfloat16
# products do not shorten. On the small network, a third or more goes to Python.

# %%
RUNS = {
    "all rounds": "The median over the rounds of all runs.",
    "run 1": "The median of one run, with its lowest and highest round.",
}
if len(networks) < len(settings.networks):
    say(f"This run times {listing(networks) or 'none of them'}.")
if len(timed) and len(against[rival]):
    page.figure(
        figures.against(against[rival], rival),
        "Each dot is one round. To the right of the dashed line, ours is faster.",
    )
    page.table(figures.by_run(against[rival]), f"The time of {rival} over ours.", columns=RUNS)

# %% [markdown]
# ### An edge that is a large module
#
# [Coloured MNIST](coloured.ipynb) has one edge, a network of eight layers, and learns at every step
# (iPC). Plain autograd runs backwards through it twice a step, for the values and for the weights.
# Our engine runs backwards once for both. On AMD processors with AVX-512 it also gives wide layers
# to oneDNN, which is faster there than torch's default.

# %%
if len(painting := select(against[AUTOGRAD], setting=PAINTING)):
    page.table(
        figures.by_run(painting),
        f"Plain autograd's time over ours, with layers {settings.painting.width:,} wide.",
        columns=RUNS,
    )
else:
    say(UNTIMED)

# %% [markdown]
# ### CASTLE
#
# The second paper needs thousands of fits of a small network. `CastleNetwork` trains a stack of
# them in one call. All sub-networks share each product, and a whole epoch is one compiled function.
# The *plain loop* has the same products in torch, with autograd, one fit at a time. Both get one
# thread.

# %%
if len(castle := results.select(part="castle", status="ok")):
    plan = settings.castle
    measures = {"fits_a_minute": ("fits a minute", 0), "times_ours": ("time over ours", 1)}
    page.table(
        summary(castle.rename(columns={"method": "engine"}), ["engine"], measures),
        f"""Means over rounds, ± their standard deviations. A round is {plan.fits} fits of the large
        network on {plan.nodes} variables and {plan.rows:,} rows, each for {plan.epochs}
        {"epoch" if plan.epochs == 1 else "epochs"}. In the median fit, the two engines' updates
        differ by {castle.weight_difference.max():.1g} of their size.""",
    )
else:
    say(UNTIMED)

# %% [markdown]
# ### Finding a graph
#
# We time [our search](leaderboard.ipynb) beside FLOP, on standardised linear-Gaussian data and one
# thread. *pc-engine* is the default call, which also tests its further assumptions. On the first
# paper's graphs FLOP has 50 restarts. Along the nodes and the rows it has none, while ours keeps
# its default, which is fewer as the nodes grow and none at 200.

# %%
if len(search := results.select(part="search", status="ok")):
    page.figure(
        figures.search(search),
        "Mean times on ER2 graphs. A band runs from the fastest seed to the slowest.",
    )
    size = search.graph + ", " + search.rows.map("{:,.0f} rows".format)
    named = search.assign(data=size.mask(search.setting == "paper", "the paper's graphs"))
    measures = {
        "seconds": ("seconds", 2),
        "class_errors": ("class SHD", 1),
        "peak_gb": ("gigabytes", 2),
    }
    page.table(
        summary(named, ["data", "method"], measures),
        "Means over seeds, ± their standard deviations.",
        columns={"gigabytes": "The memory that the search adds at its peak."},
        folded="The times, errors and memory of each search",
    )
else:
    say(UNTIMED)

# %% [markdown]
# ### Your own table
#
# The *butterfly* is a graph of five variables from [the chapter on queries](queries.ipynb).

# %%
if len(model := results.select(part="model", status="ok")):
    if settings.model.report_rows:
        say("""
            The report is timed as the whole command, from start-up to the finished page, with 20
            resamples of the search. Its table has curves, two labelled columns and some empty
            cells.
        """)
    model = model.assign(what=model.setting, rows=model.rows.map("{:,.0f}".format))
    measures = {"seconds": ("seconds", 2), "peak_gb": ("peak gigabytes", 2)}
    page.table(
        summary(model, ["what", "rows"], measures), "Wall time on all cores, of one call each."
    )
else:
    say(UNTIMED)

# %% [markdown]
# ## Details
#
# ### The engines
#
# Each engine uses Adam. The image is intervened on, the label is clamped, and the other nodes relax
# for $T$ steps. With activities $a = f(x)$ and errors $e$, an update is a few matrix products:
#
# $$\begin{aligned} e &= x - aW, \\ \Delta x &= \gamma \, \big( f'(x) \circ eW^\top - e \big), \\
#   \Delta W &\propto a^\top e. \end{aligned}$$
#
# *pc-engine* compiles the whole update. Rows do not interact while they relax, so each thread takes
# 64 of them through all the steps in its own cache. The weights' gradient, their mask and Adam's
# step are one pass. It computes what comes from clamped nodes once a batch, and never predicts the
# image. With `products="bfloat16"` it rounds the factors of each product, which
# [leaves the test error as it was](depth.ipynb).
#
# *Autograd* is plain torch, with one product for each edge. *pcx* is the JAX library for predictive
# coding, compiled with donated buffers. Its loop over steps is a *scan* or is *unrolled*, and a
# *merged* network has its hidden nodes joined by hand into one. Both rivals run in float32.
#
# ### How they are timed
#
# The 2,000 neurons and the six clusters have the sizes of the first paper's Appendices E and G.2.
# 784-128-128-10 is a small chain, on which overhead matters most. The images are random numbers,
# since a dense product takes as long on those. Compiling is not in the times. pcx compiles each
# network in each process. We compile once for all networks, and keep the result.

# %% tags=["remove-input"]
if len(timed):
    versions = ", ".join(timed.versions.dropna().str.split(", ").explode().unique())
    say(f"""
        No engine is timed until its first updates agree with ours on every edge, to
        {SAME_UPDATE:.0%} or in bfloat16 to {SAME_IN_BFLOAT16:.0%}. The engines then take turns of
        {settings.turn:g} s, for {settings.rounds} {"round" if settings.rounds == 1 else "rounds"},
        and a ratio compares two turns of one round. Each *run* starts all engines afresh, with
        other weights and pixels.
        The machine: {results.batches[0].origin.hardware}, at
        {timed.product_gflops.median():.0f} GFLOP/s in torch's fastest large product. The libraries:
        {versions}.
    """)
    table = pd.DataFrame(networks.values(), pd.Index(networks, name="network"))
    page.table(
        table[["topology", "activation", "start", "batch", "steps"]],
        "The settings of each network.",
        columns={
            "start": "Where the free nodes start in each batch.",
            "steps": "The steps of relaxation before each update.",
        },
    )

# %% [markdown]
# ### Each engine's times

# %%
if len(timed):
    named = timed.rename(columns={"setting": "network", "method": "engine"})
    measures = {
        "epoch_seconds": "seconds for 60,000 rows",
        "compile_seconds": "seconds to load or compile",
        "update_difference": "difference from our update",
    }
    table = named.groupby(["network", "engine"], sort=False)[list(measures)].median()
    table = table.map(lambda x: f"{x:,.0f}" if x >= 10 else f"{x:.2g}", na_action="ignore")
    page.table(table.rename(columns=measures), "Medians over all rounds.")
else:
    say(UNTIMED)
