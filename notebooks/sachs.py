# %% [markdown]
# # Real data

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%

from benchmarks.chapters import PAPER
from benchmarks.chapters.sachs import figures
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import say, show_table, summary
from benchmarks.harness.pages.verdicts import notice
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace
from benchmarks.tasks.discovery import GRAPH_MEASURES, SCALES

workspace = Workspace(profile, saved)
results = run("sachs", workspace)
trials = results.trials

# %% tags=["remove-input"]
if not results.missing:
    scores = trials.groupby(["setting", "part", "method"])[["shd", "f1"]].mean()
    sample, scale, best = scores.f1.idxmax()
    ours = scores.xs(PAPER, level="method")
    consensus = len(results.tables["consensus"].groupby(["source", "target"]))
    say(f"""
        **On the Sachs proteins the PC graph's F1 is {ours.f1.min():.2f} to {ours.f1.max():.2f}, and
        it gets {ours.shd.min():.0f} to {ours.shd.max():.0f} edges wrong. The empty graph gets
        {consensus} wrong.** The best F1 of any method is
        {scores.f1.max():.2f}, by {best} on the {sample} cells. The paper has no such experiment, so
        this chapter gives no verdict.
    """)
notice(results, workspace)

# %% [markdown]
# ## The data and the method
#
# Sachs et al. (2005) measured eleven signalling proteins and lipids in single human T cells, under
# nine conditions. The *observational* cells had only a general stimulus. The *pooled* cells add
# eight conditions in which a reagent acts on some protein, and no method here is told which.
#
# The measurements span orders of magnitude, so every method sees their logarithms: $\log x$ as it
# is (*raw*), and $(\log x - \text{mean}) / \text{deviation}$ (*standardised*). The methods, their
# options and the scores are those of [Discovery](discovery.ipynb). Nothing was tuned on these data.
#
# The reference is the consensus graph of 17 edges in bnlearn's version. It is the biologists'
# belief, not a known truth, and the real pathway has feedback that no DAG can hold.
#
# ## Results

# %%
MEASURES = {name: GRAPH_MEASURES[name] for name in ("shd", "f1", "nnz")}
MEASURES |= {"class_shd": ("class SHD", 1), "aid": ("AID", 2)}
if results.missing:
    say("There are none without the data.")
else:
    named = trials.rename(columns={"setting": "cells", "part": "columns"})
    table = summary(named, ["cells", "columns", "method"], MEASURES)
    show_table(table.sort_index(level=[0, 1], sort_remaining=False))
    say("Seeds change only a method's own random choices, since the data are fixed.")

# %%
for sample in trials.setting.unique():
    for scale in SCALES:
        title = f"The {sample} cells, {scale} columns"
        show_figure(
            figures.graphs(results, sample, scale),
            f"{title}: each method's graph against the consensus, for the first seed.",
            folded="" if scale == "raw" else title,
        )

# %% [markdown]
# ## Deviations from the paper
#
# The whole chapter is our addition: the paper tests discovery on synthetic data only.

# %% tags=["remove-input"]
say(f"Data: {SOURCES['sachs'].credit}. {SOURCES['sachs'].terms}")
