# %% [markdown]
# # Speed

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
import pandas as pd

from benchmarks.chapters import OURS
from benchmarks.chapters.speed import AUTOGRAD, PCX, SAME_UPDATE, figures
from benchmarks.chapters.speed.experiment import medians
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import say, show_table, summary
from benchmarks.harness.pages.verdicts import notice
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
results = run("speed", workspace)
timed, settings = results.select(part="speed", status="ok"), results.settings
median = medians(timed).reset_index()
print(median.round(2).to_string(index=False))  # For `make speed`.

# %% tags=["remove-input"]
ratios = median.groupby(
    [median.method.str.split(",").str[0], "setting"], sort=False
).times_ours.min()
shares = median[median.method == OURS].share
finding = []
for rival, title in {PCX: "The fastest way to write it in pcx", AUTOGRAD: "Plain autograd"}.items():
    if rival in ratios:
        each = ", ".join(f"{ratio:.2f} × for {name}" for name, ratio in ratios[rival].items())
        finding.append(f"{title} takes this multiple of our time: {each}.")
say(f"""
    **{" ".join(finding[:1])}** {" ".join(finding[1:])} Our engine runs at {shares.min():.0%} to
    {shares.max():.0%} of this machine's rate in a large matrix product, which was
    {timed.product_gflops.median():.0f} GFLOP/s on {results.batches[0].origin.hardware.cores} cores.
""")
if PCX not in ratios:
    say("pcx needs an environment of its own, and is not in this run. `make speed` times it.")
notice(results, workspace)

# %% [markdown]
# ## The method
#
# Three engines train the same classifier by predictive coding, in float32 and with Adam: the image
# is intervened on, the label is clamped, and the other nodes relax for $T$ steps. With activities
# $a = f(x)$ and errors $e$, an update is a few matrix products:
#
# $$e = x - aW, \qquad \Delta x = \gamma \, \big( f'(x) \circ eW^\top - e \big), \qquad
#   \Delta W \propto a^\top e.$$
#
# *pc-engine* computes these directly. It joins edges into one product, computes what comes from
# clamped nodes once a batch, never predicts the image, and skips the products that a start at zero
# makes zero. With AVX-512 its large products go to oneDNN, which on AMD processors is faster than
# torch's default. *Autograd* is plain torch, with one product for each edge. *pcx* is the JAX
# library for predictive coding, compiled with donated buffers. Its loop over steps is a *scan* or
# is *unrolled*, and a *merged* network has its hidden nodes joined by hand into one.
#
# The *share* is the rate of the products that an update cannot do without, over the rate of one
# large product in the faster of those libraries. An engine that runs them at a share $s$ cannot be
# beaten by more than $1/s$.

# %% tags=["remove-input"]
say(f"""
    No engine is timed until its first updates agree with ours, to {SAME_UPDATE:.0%} on every edge.
    The largest difference was {timed.update_difference.max():.1g}. The engines then take
    {settings["rounds"]} turns of {settings["turn"]:g} s each, in rotation, and times are scaled to
    an epoch of 60,000 rows. Ratios compare turns of the same round, and the text quotes medians.
""")
networks = pd.DataFrame(settings["networks"]).T.rename_axis("network")
show_table(networks[["topology", "activation", "start", "batch", "steps"]])

# %% [markdown]
# ## Results

# %%
show_figure(
    figures.epochs(results), "Medians over the rounds, with lines from the fastest to the slowest."
)

# %%
MEASURES = {
    "epoch_seconds": ("epoch, s", 1),
    "times_ours": ("× our time", 2),
    "share": ("share", 2),
}
named = timed.rename(columns={"setting": "network", "method": "engine"})
table = summary(named, ["network", "engine"], MEASURES)
table["compiling, s"] = named.groupby(["network", "engine"]).compile_seconds.first().round(1)
show_table(table)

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
