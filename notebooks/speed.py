# %% [markdown]
# # Speed

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
import pandas as pd

from benchmarks.chapters.speed import AUTOGRAD, PCX, SAME_IN_BFLOAT16, SAME_UPDATE, figures
from benchmarks.chapters.speed.experiment import ratios
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import say, show_table, summary
from benchmarks.harness.pages.verdicts import notice
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
results = run("speed", workspace)
timed, settings = results.select(part="speed", status="ok"), results.settings
against = {rival: ratios(results.trials, rival) for rival in (PCX, AUTOGRAD)}
rival = PCX if len(against[PCX]) else AUTOGRAD


def by_run(rounds: pd.DataFrame) -> pd.DataFrame:
    """Each run's median ratio, with its lowest and highest round."""
    cells = rounds.groupby(["setting", "products", "run"], sort=False).ratio.agg(
        lambda x: f"{x.median():.2f} ({x.min():.1f} to {x.max():.1f})"
    )
    table = cells.unstack(sort=False).rename(columns="run {:.0f}".format)
    return table.rename_axis(["network", "our products"])


print(by_run(against[rival]).to_string())  # For `make speed`.

# %% tags=["remove-input"]
medians = against[rival].groupby(["products", "setting"], sort=False).ratio.median()
each = {
    products: ", ".join(f"{ratio:.1f} on {name}" for (_, name), ratio in own.items())
    for products, own in medians.groupby("products")
}
title = "The fastest way to write a network in pcx" if rival == PCX else "Plain autograd"
say(f"""
    **{title} takes this multiple of our time: {each["float32"]}.** With our products in bfloat16
    the multiples are {each.get("bfloat16", "not measured")}. These are medians over all rounds.
""")
if rival != PCX:
    say("pcx needs an environment of its own, and is not in this run. `make speed` times it.")
notice(results, workspace)

# %% [markdown]
# ## The method
#
# Three engines train the same classifier by predictive coding, with Adam: the image is intervened
# on, the label is clamped, and the other nodes relax for $T$ steps. With activities $a = f(x)$ and
# errors $e$, an update is a few matrix products:
#
# $$e = x - aW, \qquad \Delta x = \gamma \, \big( f'(x) \circ eW^\top - e \big), \qquad
#   \Delta W \propto a^\top e.$$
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

# %% tags=["remove-input"]
versions = "; ".join(dict.fromkeys(timed.versions.dropna()))
say(f"""
    No engine is timed until its first updates agree with ours on every edge, to {SAME_UPDATE:.0%}
    or in bfloat16 to {SAME_IN_BFLOAT16:.0%}. The engines then take turns of {settings["turn"]:g} s,
    for {settings["rounds"]} rounds, and a ratio compares two turns of one round. Each *run* starts
    all engines afresh, with other weights and pixels.
    The machine: {results.batches[0].origin.hardware}, at
    {timed.product_gflops.median():.0f} GFLOP/s in torch's fastest large product. The libraries:
    {versions}.
""")
networks = pd.DataFrame(settings["networks"]).T.rename_axis("network")
show_table(networks[["topology", "activation", "start", "batch", "steps"]])

# %% [markdown]
# ## Results

# %%
show_figure(figures.against(results, rival), "Each dot is one round. Right of the line we win.")
say(f"Each run's median of {rival}'s time over ours, with its lowest and highest round:")
show_table(by_run(against[rival]))

# %%
named = timed.rename(columns={"setting": "network", "method": "engine"})
measures = {
    "epoch_seconds": "median seconds for 60,000 rows",
    "compile_seconds": "seconds to load or compile",
    "update_difference": "difference from our update",
}
table = named.groupby(["network", "engine"], sort=False)[list(measures)].median()
show_table(table.map("{:.2g}".format).rename(columns=measures), folded="Each engine's times")

# %% [markdown]
# ## An edge that is a large module
#
# [Coloured MNIST](coloured.ipynb) has one edge, a network of eight layers, and learns at every step
# (iPC). Plain autograd runs backwards through it twice a step, for the values and for the weights.
# Our engine runs backwards once for both. On AMD processors with AVX-512 it also gives wide layers
# to oneDNN, which is faster there than torch's default.

# %%
say(f"Plain autograd's time over ours, with layers {settings['painting']['width']:,} wide:")
show_table(by_run(against[AUTOGRAD].query("setting == 'coloured MNIST'")))

# %% [markdown]
# ## CASTLE
#
# The second paper needs thousands of fits of a small network. `CastleNetwork` trains a stack of
# them in one call. All sub-networks share each product, and a whole epoch is one compiled function.
# The *plain loop* has the same products in torch, with autograd, one fit at a time. Both get one
# thread.

# %%
castle, plan = (
    results.select(part="castle").rename(columns={"method": "engine"}),
    settings["castle"],
)
measures = {"fits_a_minute": ("fits a minute", 0), "times_ours": ("× our time", 1)}
show_table(summary(castle, ["engine"], measures))
say(f"""
    A round is {plan["fits"]} fits of the large network on {plan["nodes"]} variables and
    {plan["rows"]:,} rows, each for {plan["epochs"]} epochs. The two engines' updates differ by
    {castle.weight_difference.max():.1g} of their size, in the median fit.
""")

# %% [markdown]
# ## Discovery
#
# The [order search](leaderboard.ipynb) beside FLOP, on standardised linear-Gaussian data and one
# thread. *pc-engine* is the default call, which also tests its further assumptions. On the
# *paper's* graphs FLOP has 50 restarts. Along the *nodes* and the *rows* it has none, while ours
# keeps its default: fewer as the nodes grow, and none at 200.

# %%
search = results.select(part="search")
show_figure(
    figures.search(results), "ER2 graphs. A band runs from the fastest seed to the slowest."
)
size = search.graph + ", " + search.rows.map("{:,.0f} rows".format)
named = search.assign(data=size.mask(search.setting == "paper", "the paper's graphs"))
measures = {"seconds": ("seconds", 2), "class_errors": ("class SHD", 1), "peak_gb": ("added GB", 2)}
show_table(summary(named, ["data", "method"], measures))

# %% [markdown]
# ## Your own table
#
# Wall time, on all cores. The report is the whole command, from start-up to the page, with 20
# resamples of the search. Its table has curves, two labelled columns and some empty cells.

# %%
model = results.select(part="model").rename(columns={"setting": "what"})
model = model.assign(rows=model.rows.map("{:,.0f}".format))
show_table(summary(model, ["what", "rows"], {"seconds": ("seconds", 2), "peak_gb": ("peak GB", 2)}))

# %% [markdown]
# ## Deviations from the paper
#
# The paper reports no times for these networks. The first two have the sizes of its Appendices E
# and G.2; the third is a small hierarchical network, on which overhead matters most. The images
# are random numbers, since a dense product takes as long on those. Compiling is not in the times.
# pcx compiles each network in each process. We compile once for all networks, and keep the result.
