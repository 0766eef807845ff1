# %% [markdown]
# # End to end
#
# ## The claim
#
# The two earlier chapters each did half of a job. One answered what-if questions on a graph that it
# was given, and the other found a graph. The paper says that its network can do both in turn. It
# finds most small graphs from observations alone, and its answers then "remained the same" as on
# the true graph.

# %% tags=["parameters"]
# A size that is None is that of params.yaml, or of a larger profile.
graphs = None  # Some of the paper's seven, such as ["fork", "butterfly"].
rows = None  # The rows that the search and the fit learn from.
seeds = None  # The models that are drawn for each graph.
steps = None  # The search's updates.
epochs = None  # The fit's passes over the rows.

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
import pandas as pd

from benchmarks.chapters.end_to_end import figures
from benchmarks.chapters.end_to_end.claims import reported, spoilt
from benchmarks.chapters.end_to_end.experiment import MODELS, ON_FOUND, ON_TRUE, answers
from benchmarks.chapters.end_to_end.recipes import FULL, Settings
from benchmarks.chapters.queries.recipes import SEVEN
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import beside_published, listing, say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace
from benchmarks.tasks.discovery import GRAPH_MEASURES

page = Page(
    "end_to_end",
    Workspace(profile, saved, folder),
    graphs=graphs,
    rows=rows,
    seeds=seeds,
    steps=steps,
    epochs=epochs,
)
results = page.results
settings, table_4 = Settings.of(results), reported(results)
structure, queries = results.select(part="structure"), answers(results)
searched = select(structure, status="ok")

# %% [markdown]
# ## The set-up

# %%
page.figure(
    figures.set_up(),
    """The blue path is the paper's method. The control is given the true graph and the same rows.
    Both are scored against the true model's answers.""",
    answers="Appendix H",
)

# %% [markdown]
# Here are both halves on one small table, with the library alone. A unit of A adds 0.8 × −1.5 to C,
# so raising a row's A by 1 should lower its C by 1.2.

# %% tags=["show-input"]
import numpy as np

import pc_engine as pce

a, b, c = np.random.default_rng(0).normal(size=(3, 3000))
b = 0.8 * a + b
c = -1.5 * b + c
table = pd.DataFrame({"A": a, "B": b, "C": c})
graph = pce.discover(table, method="gradient", steps=2000, batch_size=32)
model = pce.CausalModel(graph, recipe="paper", mechanism="linear", epochs=40).fit(table)
row = table.head(1)
(model.counterfactual(row, do={"A": a[0] + 1}) - row).round(1)

# %% tags=["remove-input"]
some = "" if len(settings.graphs) == len(SEVEN) else f" This run has {listing(settings.graphs)}."
say(f"""
    We use the [seven small graphs](queries.ipynb) of the first chapter, with straight-line
    effects.{some} Each graph has {settings.seeds} seed{"s" if settings.seeds > 1 else ""}, and a
    seed draws new weights and {settings.rows:,} rows. The search is that of
    [Discovery](discovery.ipynb). The questions are *interventions*, which ask what would happen if
    we set a variable, and *counterfactuals*, which ask that of one observed row.
""")

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
found, true = (select(queries, method=name, status="ok") for name in (ON_FOUND, ON_TRUE))
exact, wrong = searched.shd.eq(0), found[~found.exact].cf_mse
first, second = "**No search ended well.**", ""
if len(searched):
    implied = f", and the paper's table implies {1 - table_4.shd_mean.mean():.0%}"
    first = f"""**From observations alone, the paper's method finds {exact.sum()} of {len(exact)}
        small graphs exactly.** That is {exact.mean():.0%}{implied if len(table_4) else ""}. The
        models are easier than those of our first chapter."""
if len(true):
    second = f"""Given the true graph, a counterfactual is off by {true.cf_mse.mean():.1f}% of a
        standard deviation."""
if wrong.mean() > true.cf_mse.mean():
    second += f""" But where the found graph is wrong, it is off by {wrong.mean():.1f}%. So the
        answers remain the same only if the search succeeds."""
page.answer(f"{first}\n\n{second}")
page.verdicts()

# %% [markdown]
# ## The evidence
#
# ### The graphs that it finds

# %%
if len(searched):
    page.figure(
        figures.worst_graphs(results),
        "For each graph, the worst seed's result against the truth.",
        answers="Table 4",
    )

# %% tags=["remove-input"]
f1, theirs = searched.groupby("setting").f1.mean(), table_4.set_index("graph").f1_mean
if (gaps := (f1 - theirs).dropna()).nunique() > 1:
    behind, ahead = gaps.idxmin(), gaps.idxmax()
    say(f"""
        Our mean over the graphs hides another pattern than the paper's. Ours compares worst on the
        {behind}, with an F1 of {f1[behind]:.2f} against {theirs[behind]:.2f}. It compares best
        on the {ahead}, with {f1[ahead]:.2f} against {theirs[ahead]:.2f}. Whether a search succeeds
        depends on the true weights. We draw new ones for each seed, while the paper's five runs may
        share one set.
    """)
if table_4.empty:
    say(f"The paper has no numbers for {settings.rows:,} rows.")
ours = structure.assign(graph=structure.setting, mae=structure.weight_mae)
page.table(
    beside_published(ours, table_4, "graph", {"mae": ("MAE", 2)} | GRAPH_MEASURES),
    "The search on each graph, as the mean ± standard deviation over the seeds.",
    answers="Table 4",
    columns={
        "MAE": "The mean absolute error of the weights.",
        "edges": "The number of edges that were found.",
    },
)

# %% [markdown]
# ### The answers on those graphs
#
# The paper shows no answers on its found graphs, and its own table has a wrong graph in 9 of 35
# runs. Here interventions are scored by *MMD*, a distance between the model's sample and the
# truth's. Counterfactuals are scored by the paper's *MSE*, which despite its name is a distance, in
# standard deviations.

# %%
if len(found):
    page.figure(
        figures.queries(results),
        """Each dot is one seed's error on the graph that was found. Its colour says whether that
        was the true graph, which gives the control's answers.""",
        answers="Appendix H",
    )

# %% tags=["remove-input"]
if len(worse := spoilt(results).dropna()):
    say(f"""
        In {worse.sum():.0f} of the {len(worse)} runs, the answers are worse than the control's by
        more than a tenth of a standard deviation.
    """)
else:
    say("This run has no answers to compare with the control's.")

# %% [markdown]
# ### What each choice is worth
#
# The search has the open choices of [Discovery](discovery.ipynb). The paper runs it on the models
# of its first experiment, whose weights it does not give. Ours there include 0.05 and 0.25, which a
# threshold of 0.3 cannot find, and their noise differs in size between variables. So this chapter
# changes the models: it draws its weights from ±[0.5, 2], with noise of one size.

# %%
if len(read := results.trials[results.trials.part.isin(MODELS)]):
    columns = {
        name: summary(select(read, part=name), ["reading"], {"f1": ("F1", 2)}).F1
        for name in reversed(MODELS)
    }
    page.table(
        pd.DataFrame(columns),
        f"""F1, from the paper's text at the top left to the version that is judged at the bottom
        right. Each row adds its change to those above it. The first row also sums the energy over
        128 rows, and starts the weights at random. These are means ± standard deviations
        over {read.groupby(["part", "reading"]).size().min()} runs that enter no verdict.""",
        answers="Table 4",
        columns={
            "small weights": "The linear models of the first chapter.",
            "drawn weights": "The models of this chapter.",
        },
    )
else:
    say("This run does not measure those choices. The book of the `full` run does.")

# %% [markdown]
# ## Details
#
# ### The method
#
# The search learns a matrix of weights $A$ from observations, and keeps the edges with
# $|A_{ij}| > 0.3$. Each variable then gets a node $u_j$ for its noise, and the linear model
#
# $$x_j = \sum_{i \in \mathrm{pa}(j)} w_{ij} x_i + u_j$$
#
# is fitted on that graph. It answers the [three kinds of query](queries.ipynb) by relaxation, and
# is scored on the true descendants of the variable that is set.
#
# A chain and a fork imply the same independences, so observations can tell them apart only through
# an assumption. Here it is that all the noise has one size.

# %% tags=["remove-input"]
if len(mistaken := structure[structure.shd > 0]):
    stopped = "stopped short" if settings.steps < FULL.steps else "stopped at a local minimum"
    say(f"""
        Of the {len(mistaken)} wrong graphs there are {(mistaken.objective_gap > 0).sum()} where the
        true weights have a lower objective than the found ones. There the search {stopped}, as in
        [Discovery](discovery.ipynb), whose tuned batch size it uses.
    """)

# %% [markdown]
# ### Every score

# %%
SCORES = {
    "obs_mmd": ("observed MMD", "The distance between samples with nothing set."),
    "do_mmd": ("MMD", "The same distance under an intervention."),
    "do_meane": ("MeanE", "The squared error of the descendants' means, under an intervention."),
    "cf_mse": ("MSE", "The paper's score for a counterfactual."),
}
ordered = queries.sort_values("method", kind="stable").set_index("setting").loc[settings.graphs]
ordered = ordered.rename_axis("graph").reset_index().rename(columns={"method": "fitted on"})
page.table(
    summary(ordered, ["graph", "fitted on"], {name: (own[0], 2) for name, own in SCORES.items()}),
    "Errors × 100, as the mean ± standard deviation over the seeds.",
    answers="Appendix H",
    columns=dict(SCORES.values()),
)

# %% [markdown]
# A reversed edge can fit the observations as well as the right one. So the observed MMD gives no
# warning of a wrong graph.
#
# ### Deviations from the paper
#
# - The paper uses the models of its query experiments, whose weights it does not give. This chapter
#   draws its own.
# - Each seed draws new weights, and the `full` run has more seeds than the paper's five. The
#   confounder and the mediator have the same edges, so here they differ only by chance.
# - Queries have the changes of the [first chapter](queries.ipynb).
