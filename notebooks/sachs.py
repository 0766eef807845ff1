# %% [markdown]
# # Real data
#
# ## The question
#
# The paper tests its search for a causal graph on simulated tables only. Does it find the known
# graph of a real system, and do its rivals? The paper has no such experiment, so this chapter gives
# no verdict.

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
from benchmarks.chapters import PAPER
from benchmarks.chapters.sachs import figures
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import say, summary
from benchmarks.harness.workspace import Workspace
from benchmarks.tasks.discovery import GRAPH_MEASURES, SCALES

page = Page("sachs", Workspace(profile, saved))
results = page.results
trials, has_data = results.trials, not results.missing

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
# ## The answer


# %% tags=["remove-input"]
def span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


if has_data:
    scores = trials.groupby(["setting", "part", "method"]).shd.mean()
    sample, _, best = scores.idxmin()
    ours = scores.xs(PAPER, level="method").agg(["min", "max"]).map("{:.0f}".format)
    page.answer(f"""
        **On these proteins the PC graph gets {span(*ours)} edges wrong, over the tables that we
        tried. A graph with no edges at all gets {len(figures.consensus_of(results).edges)} wrong.**
        The best result of any method is {scores.min():.0f} wrong edges, by {best} on the {sample}
        cells.
    """)
else:
    page.answer("There is none without the data.")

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
