# %% [markdown]
# # Real data

# %% tags=["parameters"]
profile = "quick"
recorded = False

# %%
import networkx as nx
import pandas as pd

from benchmarks.datasets.registry import SOURCES
from benchmarks.chapters.discovery.experiment import SCALES
from benchmarks.harness.running import run
from benchmarks.harness.pages import figures as draw
from benchmarks.harness.pages.text import GRAPH_MEASURES, say, show_table, summary
from benchmarks.harness.pages.verdicts import notice
from benchmarks.harness.results import select
from benchmarks.harness.workspace import PAPER, Workspace

workspace = Workspace(profile, recorded)
results = run("sachs", workspace)
trials = results.trials

# %% tags=["remove-input"]
if not results.missing:
    scores = trials.groupby(["setting", "part", "method"])[["shd", "f1"]].mean()
    sample, scale, best = scores.f1.idxmax()
    ours = scores.xs(PAPER, level="method")
    say(f"""
        **On the Sachs proteins the PC graph's F1 is {ours.f1.min():.2f} to {ours.f1.max():.2f}, and
        it gets {ours.shd.min():.0f} to {ours.shd.max():.0f} edges wrong. The empty graph gets
        {len(results.figures["consensus"])} wrong.** The best F1 of any method is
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
def as_graph(edges: pd.DataFrame) -> nx.DiGraph:
    return nx.from_pandas_edgelist(edges, create_using=nx.DiGraph)


methods = trials.method.unique()
for sample in trials.setting.unique():
    for scale in SCALES:
        figure, axes = draw.panels(-(-len(methods) // 3), 3, 3)
        for panel in axes.flat:
            panel.set_axis_off()
        for panel, method in zip(axes.flat, methods, strict=False):
            labels = {"method": method, "setting": sample, "part": scale, "seed": 0}
            trial = select(trials, **labels).iloc[0]
            if trial.status == "ok":
                found = as_graph(select(results.figures["edges"], **labels))
                draw.draw_against(panel, as_graph(results.figures["consensus"]), found)
            panel.set_title(
                f"{method}: " + (f"SHD {trial.shd:.0f}" if trial.status == "ok" else trial.status)
            )
        draw.edge_legend(figure)
        title = f"The {sample} cells, {scale} columns"
        caption = f"{title}: each method's graph against the consensus, for the first seed."
        draw.show_figure(
            figure,
            caption,
            select(results.figures["edges"], setting=sample, part=scale),
            folded="" if scale == "raw" else title,
        )

# %% [markdown]
# ## Deviations from the paper
#
# The whole chapter is our addition: the paper tests discovery on synthetic data only.

# %% tags=["remove-input"]
say(f"Data: {SOURCES['sachs'].credit}. {SOURCES['sachs'].terms}")
