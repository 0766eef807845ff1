# %% [markdown]
# # End to end

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%

from benchmarks.chapters.end_to_end import figures
from benchmarks.chapters.end_to_end.claims import TABLE_4
from benchmarks.chapters.end_to_end.experiment import ON_FOUND, ON_TRUE
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import beside_published, say, show_table, summary
from benchmarks.harness.pages.verdicts import notice, show_verdicts
from benchmarks.harness.results import select
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace
from benchmarks.tasks.discovery import GRAPH_MEASURES

workspace = Workspace(profile, saved)
results = run("end_to_end", workspace)
structure, queries = results.select(part="structure"), results.select(part="queries")
data, paper = results.settings["data"], TABLE_4
exact = structure.set_index(["setting", "seed"]).shd.eq(0).rename("exact")
queries = queries.join(exact, on=["setting", "seed"])

# %% tags=["remove-input"]
found, true = select(queries, method=ON_FOUND), select(queries, method=ON_TRUE)
wrong = found[~found.exact].cf_mse
say(f"""
    **From observations alone, the PC graph finds {exact.sum()} of {len(exact)} small graphs
    exactly.** Its mean F1 is {structure.f1.mean():.2f}, and the paper's {paper.f1_mean.mean():.2f}.
    Given the true graph, a counterfactual is off by {true.cf_mse.mean():.1f}% of a standard
    deviation. Given the found graph it is off by {found.cf_mse.mean():.1f}%{
    f", and by {wrong.mean():.1f}% where that graph is wrong" if len(wrong) else ""
}.
""")
notice(results, workspace)

# %% [markdown]
# ## The method
#
# The two earlier chapters, one after the other. [Discovery](discovery.ipynb) learns an adjacency
# $A$ from observations, and keeps the edges with $|A_{ij}| > 0.3$. Each variable then gets an
# exogenous node, the linear model
#
# $$x_j = \sum_{i \in \mathrm{pa}(j)} w_{ij} x_i + u_j$$
#
# is fitted on that graph, and it answers the [three kinds of query](queries.ipynb) by relaxation.
# The same model on the true graph is the control. Both see the same rows, and are scored on the
# true descendants.
#
# A chain and a fork imply the same independences, so observations can tell them apart only through
# an assumption. Here it is that all the noise has one size.

# %% tags=["remove-input"]
say(f"""
    Each of {data["seeds"]} seeds draws new weights from ±[0.5, 2], and {data["rows"]:,} rows with
    N(0, 1) noise.
""")

# %% [markdown]
# ## Verdict

# %% tags=["remove-input"]
show_verdicts("end_to_end", results, workspace)

# %% [markdown]
# ## Table 4, here and as published

# %%
measures = {"mae": ("MAE", 2)} | GRAPH_MEASURES
ours = structure.assign(graph=structure.setting, mae=structure.weight_mae)
show_table(beside_published(ours, paper, "graph", measures))

# %%
show_figure(figures.worst_graphs(results), "The worst seed's graph, against the truth.")

# %% tags=["remove-input"]
if len(mistaken := structure[structure.shd > 0]):
    say(f"""
        On {(mistaken.objective_gap > 0).sum()} of the {len(mistaken)} wrong graphs, the true
        weights have a lower objective than the found ones. So the likely cause is a search that
        stops at a local minimum, as in [Discovery](discovery.ipynb), whose tuned batch size it
        uses. Whether it does depends on the weights, and the paper's five runs may share one set
        that happens to suit it.
    """)

# %% [markdown]
# ## Queries on the graph that was found

# %%
show_figure(
    figures.queries(results),
    "One dot for each seed. Where the found graph is right, the two agree.",
)

# %%
SCORES = {"obs_mmd": "obs. MMD", "do_mmd": "do MMD", "do_meane": "do MeanE", "cf_mse": "cf MSE"}
ordered = queries.sort_values("method", kind="stable").set_index("setting").loc[data["graphs"]]
columns = {name: (title, 2) for name, title in SCORES.items()}
show_table(summary(ordered.rename_axis("graph").reset_index(), ["graph", "method"], columns))

# %% [markdown]
# Scores are multiplied by 100, and given as mean ± deviation. A reversed edge can fit the
# observations as well as the right one, so the observational MMD is no warning of a wrong graph.
#
# ## Deviations from the paper
#
# - The paper uses the SCMs of its query experiments, whose weights it does not give. Ours include
#   0.05 and 0.25, which a threshold of 0.3 cannot find, so this chapter draws its own.
# - Each seed draws new weights, and `full` has more seeds than the paper's five. The confounder and
#   the mediator have the same edges, so here they differ only by chance.
# - The queries in the record of `full` were answered by the closed forms of relaxation's minima,
#   and have not been run again since. Those of `quick` relax, and score as the closed forms did.
# - The paper says that queries on the found graphs "remained the same", and shows none. We measure
#   them, with the readings of the [first chapter](queries.ipynb).
