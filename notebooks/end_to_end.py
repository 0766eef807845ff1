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
profile = "quick"
saved = ""

# %%
import pandas as pd

from benchmarks.chapters.end_to_end import figures
from benchmarks.chapters.end_to_end.claims import REPORTED_WRONG, TABLE_4, spoilt
from benchmarks.chapters.end_to_end.experiment import MODELS, ON_FOUND, ON_TRUE, answers
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import beside_published, say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace
from benchmarks.tasks.discovery import GRAPH_MEASURES

page = Page("end_to_end", Workspace(profile, saved))
results = page.results
structure, queries = results.select(part="structure"), answers(results)
data = results.settings["data"]

# %% [markdown]
# ## The set-up

# %%
page.figure(
    figures.set_up(),
    """The blue path is the paper's method. The control is given the true graph and the same rows.
    Both are scored against the true model's answers.""",
    answers="Appendix H",
)

# %% tags=["remove-input"]
say(f"""
    We use the [seven small graphs](queries.ipynb) of the first chapter, with straight-line effects.
    For each graph, each of {data["seeds"]} seeds draws new weights and {data["rows"]:,} rows. The
    search is that of [Discovery](discovery.ipynb). The questions are *interventions*, which ask
    what would happen if we set a variable, and *counterfactuals*, which ask that of one observed
    row.
""")

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
found, true = select(queries, method=ON_FOUND), select(queries, method=ON_TRUE)
wrong = found[~found.exact].cf_mse
cost = f"""But where the found graph is wrong, it is off by {wrong.mean():.1f}%. So the answers
    remain the same only if the search succeeds."""
page.answer(f"""
    **From observations alone, the paper's method finds {found.exact.sum()} of {len(found)} small
    graphs exactly.** That is {found.exact.mean():.0%}, and the paper's table implies
    {1 - REPORTED_WRONG:.0%}. The models are easier than those of our first chapter.

    Given the true graph, a counterfactual is off by {true.cf_mse.mean():.1f}% of a standard
    deviation. {cost if wrong.mean() > true.cf_mse.mean() else ""}
""")
page.verdicts()

# %% [markdown]
# ## The evidence
#
# ### The graphs that it finds

# %%
page.figure(
    figures.worst_graphs(results),
    "For each graph, the worst seed's result against the truth.",
    answers="Table 4",
)

# %% tags=["remove-input"]
f1 = structure.groupby("setting").f1.mean()
theirs = TABLE_4.set_index("graph").f1_mean.loc[f1.index]
behind, ahead = (f1 - theirs).idxmin(), (f1 - theirs).idxmax()
say(f"""
    Our mean over the graphs hides another pattern than the paper's. Ours compares worst on the
    {behind}, with an F1 of {f1[behind]:.2f} against {theirs[behind]:.2f}. It compares best
    on the {ahead}, with {f1[ahead]:.2f} against {theirs[ahead]:.2f}. Whether a search succeeds
    depends on the true weights. We draw new ones for each seed, while the paper's five runs may
    share one set.
""")
ours = structure.assign(graph=structure.setting, mae=structure.weight_mae)
page.table(
    beside_published(ours, TABLE_4, "graph", {"mae": ("MAE", 2)} | GRAPH_MEASURES),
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
page.figure(
    figures.queries(results),
    """Each dot is one seed's error on the graph that was found. Its colour says whether that was
    the true graph, which gives the control's answers.""",
    answers="Appendix H",
)

# %% tags=["remove-input"]
say(f"""
    In {spoilt(results).sum():.0f} of the {len(found)} runs, the answers are worse than the
    control's by more than a tenth of a standard deviation.
""")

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
    say(f"""
        Of the {len(mistaken)} wrong graphs there are {(mistaken.objective_gap > 0).sum()} where the
        true weights have a lower objective than the found ones. There the search stopped at a local
        minimum, as in [Discovery](discovery.ipynb), whose tuned batch size it uses.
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
ordered = queries.sort_values("method", kind="stable").set_index("setting").loc[data["graphs"]]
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
