# %% [markdown]
# # Discovery on proteins
#
# ## The question
#
# The paper tests its search for a causal graph on simulated tables only. Does it find the known
# graph of a real system, and do its rivals? The paper has no such experiment, so this chapter gives
# no verdict.

# %% tags=["parameters"]
# A size that is None is that of params.yaml, or of a larger profile.
samples = None  # The cells: "observational", "pooled", or both.
seeds = None  # The runs of each method.
steps = None  # The PC graph's updates.
methods = None  # Such as ["PC graph", "GES"].

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
from benchmarks.chapters import PAPER
from benchmarks.chapters.sachs import figures
from benchmarks.chapters.sachs.recipes import Settings
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import listing, say, summary
from benchmarks.harness.workspace import Workspace
from benchmarks.tasks.discovery import GRAPH_MEASURES, SCALES

page = Page(
    "sachs",
    Workspace(profile, saved, folder),
    samples=samples,
    seeds=seeds,
    steps=steps,
    methods=methods,
)
results = page.results
settings, trials, has_data = Settings.of(results), results.trials, not results.missing

# %% [markdown]
# ## The set-up
#
# Sachs et al. (2005) measured eleven signalling proteins and lipids in single human T cells, under
# nine conditions. The *observational* cells had only a general stimulus. The *pooled* cells add
# eight conditions in which a reagent acts on some protein, and no method here is told which.
#
# We score each method against the biologists' *consensus graph*. It is their belief and not a known
# truth, and the real pathway has feedback that a graph without loops cannot hold.

# %%
if has_data:
    page.figure(
        figures.consensus(results),
        "The consensus graph, in the version of the bnlearn repository. Arrows point at effects.",
    )

# %% [markdown]
# The measurements span orders of magnitude, so every method sees their logarithms. It gets them
# once *raw*, as they are, and once *standardised*, rescaled to a standard deviation of 1. The
# methods and their tuned options are those of [Discovery](discovery.ipynb), where the *PC graph* is
# the paper's method. Nothing was tuned on these data.
#
# Here is that preparation with the library alone, on three made-up proteins in which A drives B and
# B drives C. The search assumes noise of one size, which standardising breaks.

# %% tags=["show-input"]
import numpy as np
import pandas as pd

import pc_engine as pce

a, b, c = np.random.default_rng(0).lognormal(size=(3, 853))
b = a**0.8 * b
c = b**-1.5 * c
logs = np.log(pd.DataFrame({"A": a, "B": b, "C": c}))
tables = {"raw": logs, "standardised": (logs - logs.mean()) / logs.std()}
recipe = {"method": "gradient", "steps": 2000, "batch_size": 32}
{name: list(pce.discover(table, **recipe).dag.edges) for name, table in tables.items()}

# %% tags=["remove-input"]
if has_data:
    cells = listing(trials.setting.unique())
    say(f"This run has {listing(trials.method.unique())}, on the {cells} cells.")
if settings.steps and PAPER in set(trials.method):
    tuned = settings.recipes[PAPER].options["steps"]
    say(f"The PC graph makes {settings.steps:,} updates here. Its tuning chose {tuned:,}.")

# %% [markdown]
# ## The answer


# %% tags=["remove-input"]
def span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


scores = trials.groupby(["setting", "part", "method"]).shd.mean().dropna()
if len(scores):
    sample, _, best = scores.idxmin()
    shown = PAPER if PAPER in scores.index.unique("method") else best
    extremes = scores.xs(shown, level="method").agg(["min", "max"]).map("{:.0f}".format)
    page.answer(f"""
        **On these proteins {"the PC graph" if shown == PAPER else shown} gets {span(*extremes)}
        edges wrong, over the tables that we tried. A graph with no edges at all gets
        {len(figures.consensus_of(results).edges)} wrong.** The best result of the methods here is
        {scores.min():.0f} wrong edges, by {best} on the {sample} cells.
    """)
else:
    page.answer("No trial ended well." if has_data else "There is none without the data.")

# %% [markdown]
# ## The evidence
#
# The number of wrong edges is called *SHD*. It counts those that are missing, extra or reversed. An
# undirected edge counts as right if the consensus has it either way, which favours GES and
# Peter-Clark.


# %%
def show_graphs(sample: str, scale: str) -> None:
    page.figure(
        figures.graphs(results, sample, scale),
        f"""Each method's graph against the consensus, from the {scale} columns of the {sample}
        cells, for the first seed.""",
    )


MEASURES = {name: GRAPH_MEASURES[name] for name in ("shd", "f1", "nnz")}
MEASURES |= {"class_shd": ("class SHD", 1), "aid": ("AID", 2)}
views = [(sample, scale) for sample in trials.setting.unique() for scale in SCALES]
if has_data:
    show_graphs(*views[0])
    named = trials.rename(columns={"setting": "cells", "part": "units"})
    table = summary(named, ["cells", "units", "method"], MEASURES)
    page.table(
        table.sort_index(level=[0, 1], sort_remaining=False),
        """Means over the seeds, with standard deviations if there are several. The data are fixed,
        so a seed changes only a method's own random choices. AID is undefined for a graph with a
        loop.""",
        columns={"edges": "The number of edges that were found."},
    )

# %% [markdown]
# ## Details
#
# ### The other graphs

# %%
for view in views[1:]:
    show_graphs(*view)

# %% [markdown]
# ### The data

# %% tags=["remove-input"]
say(f"They are from {SOURCES['sachs'].credit}. {SOURCES['sachs'].terms}")
