# %% [markdown]
# # Classification

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
import pandas as pd

from benchmarks.chapters import OURS, PAPER
from benchmarks.chapters.classification import figures
from benchmarks.chapters.classification.claims import FIGURE_5D, best, grid_trials
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import say, show_table, spread, summary
from benchmarks.harness.pages.verdicts import notice, show_verdicts
from benchmarks.harness.results import select
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
results = run("classification", workspace)
settings, grid = results.settings, grid_trials(results)
main, mnist = select(grid, part="main"), results.select(part="main", setting="mnist")
QUERIES = ["interventional", "conditional"]

# %% tags=["remove-input"]
do, given = (best(select(main, setting="mnist", training=query)).mean() for query in QUERIES)
others = mnist.groupby("method").error.mean()
say(f"""
    **On MNIST the fully connected graph gets {do:.1f}% of the test images wrong with interventional
    queries, and {given:.1f}% with conditional ones. A linear model gets {others["Linear"]:.1f}%,
    and a back-propagated MLP {others["MLP"]:.1f}%.** With states that start from predictions, the
    same graph gets {others[OURS]:.1f}%.
""")
notice(results, workspace)

# %% [markdown]
# ## The method
#
# The graph has 784 neurons for the image, 10 for the label and the rest hidden. Each predicts every
# other: $\mu = \mathrm{ReLU}(x)\,W + b$, with no neuron predicting itself. Training clamps an image
# and its label, relaxes the hidden neurons for $T$ steps of size $\gamma$, and takes an Adam step
# of size $\alpha$. iPC takes one at each of the $T$ steps. To classify, the label relaxes too.
#
# A *conditional* query clamps the image. An *interventional* one also drops the image's errors, so
# that nothing is spent on explaining pixels. The paper does not say whether training intervenes. We
# train both ways, and ask both queries of each graph.
#
# ## Verdicts

# %%
show_verdicts("classification", results, workspace)

# %% [markdown]
# ## Results
#
# Test error in percent: the mean and deviation over seeds. Where a grid was run, validation images
# chose the setting.

# %%
paper, rows = FIGURE_5D.set_index(["dataset", "method"]), {}
for data, trials in results.select(part="main").groupby("setting", sort=False):
    for query in QUERIES:
        theirs = paper.loc[data, query]
        rows[data, f"{PAPER}, {query}"] = {
            "here": spread(best(select(main, setting=data, training=query))),
            "published": f"{theirs.test_error_percent_mean} ± {theirs.test_error_percent_sd}",
        }
    for method, own in trials[trials.method != PAPER].groupby("method", sort=False):
        rows[data, method] = {"here": spread(own.error)}
show_table(pd.DataFrame(rows).T.rename_axis(["data", "method"]))

# %% [markdown]
# ### Each query, on each graph
#
# Had the paper trained one graph and asked it both queries, a row of this table would be its
# comparison. A graph that was trained by intervention never learned to predict its pixels, so a
# conditional query is not a fair rival there.

# %%
asked = {f"error_{query}": (f"asked: {query}", 1) for query in QUERIES}
named = main.rename(columns={"setting": "data", "training": "trained"})
show_table(summary(named, ["data", "trained"], asked))

show_figure(
    figures.training(results), "Error while training. A band runs from the best seed to the worst."
)

# %% [markdown]
# ### The grid, and PC against iPC

# %%
shown = figures.widest_grid(results)
size = 794 + settings["parts"][shown.part.iloc[0]]["methods"][PAPER]["options"]["hidden"][0]
show_figure(
    figures.grid(results),
    f"Each setting, on {size:,} neurons. A bar runs from the best seed to the worst.",
)

# %% [markdown]
# ### How states start
#
# The paper starts free neurons at *zeros* (App. F) or at random (§2.1; our *noise* has a deviation
# of 0.1). The verdicts use zeros, the better of the two. The other starts are ours: two sweeps that
# set every free neuron to its *prediction*, and the same sweeps made while the label is still
# *unlabelled*, as it is at test time. Otherwise hidden neurons learn to copy the label.

# %%
show_table(summary(results.select(part="starts"), ["start"], {"error": ("MNIST test error", 1)}))
if len(tuning := results.select(part="tuning")):
    table = summary(tuning, ["options"], {"validation_error": ("validation error", 2)})
    show_table(table, folded=f"How the options of {OURS} were chosen")

# %% [markdown]
# ## Deviations from the paper

# %% tags=["remove-input"]
listed, rows = settings["parts"]["main"]["methods"][PAPER]["options"], settings["rows"]
say(f"""
    - The graph of 2,000 neurons trains for {listed["epochs"]:g} epochs (the paper: 20), at
      {main.groupby(["steps", "rate", "learning_rate"]).ngroups} of the paper's 18 settings. A graph
      of {size:,} neurons runs {shown.point.nunique()} settings, by PC and by iPC.
    - It trains on {rows["train"]:,} images, so that others can choose settings. The paper chooses
      on the test images. {rows["test"]:,} of those are scored here.
    - We count the image and the label among the 2,000 neurons.
    - The linear model and the MLP (512 GELUs) minimise cross-entropy. Their options are not tuned.

    Data: {SOURCES["mnist"].credit}; {SOURCES["fashion-mnist"].credit}.
""")
