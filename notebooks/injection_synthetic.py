# %% [markdown]
# # Injection on synthetic data

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
import pandas as pd

from benchmarks.chapters import FAIR, PUBLISHED
from benchmarks.chapters.injection_synthetic import figures
from benchmarks.chapters.injection_synthetic.claims import FIGURE_1
from benchmarks.chapters.injection_synthetic.experiment import AXES, BASELINE, INJECTED, cells
from benchmarks.chapters.injection_synthetic.figures import MEASURES, NAMES, along
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import say, show_table, summary
from benchmarks.harness.pages.verdicts import notice, show_verdicts
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
results = run("injection_synthetic", workspace)
settings = results.settings

# %% tags=["remove-input"]
recall = results.select(**FIGURE_1).groupby(["part", "method"]).recall.mean()
say(f"""
    **As published, knowing a fifth of the edges moves recall from
    {recall[PUBLISHED, BASELINE]:.2f} to {recall[PUBLISHED, INJECTED]:.2f}. Under the fair protocol,
    which does not credit the edges that were given, it moves from {recall[FAIR, BASELINE]:.2f} to
    {recall[FAIR, INJECTED]:.2f}.** These are means over the settings of Figure 1 that were run.
""")
notice(results, workspace)

# %% [markdown]
# ## The method
#
# "Causal Discovery and Injection for Feed-Forward Neural Networks" (Russo and Toni 2022) builds on
# CASTLE: a network with one sub-network for each variable, which predicts it from the others. The
# norm of the first-layer weights from $i$ in sub-network $k$ is the strength $w_{ik}$ of the edge
# $i \to k$ (Eq. 1). The graph keeps $w_{ik} > \max(w_{ki}, \tau)$ (Eq. 3). That is *CASTLE+*. To
# *inject* known edges, their reverses are masked, and the network trains on.
#
# Each seed draws a new DAG of $|V|$ nodes and up to $e|V|$ edges, and $s|V|$ rows of
# $x_k = \sum_p g(x_p) + N(0, 1)$, standardised. The *released* link is $g(x) = 1 + e^{-x}$, as in
# the authors' code. The *sigmoid* is what they meant.
#
# | | As published | Fair |
# |---|---|---|
# | Training | Injected trains twice, CASTLE+ once | CASTLE+ trains on too, with no mask |
# | τ | The one that best fits the true graph | Chosen on validation rows |
# | Recall and precision | Count the edges that were given | Count only the others |
#
# The fair τ is the largest of four that, after a short retraining, rebuilds the validation rows
# within a standard error of the best.
#
# ## Verdicts

# %%
show_verdicts("injection_synthetic", results, workspace)

# %% [markdown]
# ## Results

# %%
CAPTIONS = {
    "samples": "Figure 1. The re-based mark is CASTLE+'s mean × (1 + the share known).",
    "nodes": "Figure 5: more nodes.",
    "degree": "Figure 5: more edges.",
    "known": "Figure 6: more knowledge.",
}
for axis, caption in CAPTIONS.items():
    caption = f"{caption} Boxes hold half of the seeds, and whiskers all."
    show_figure(figures.boxes(results, axis), caption)

# %% [markdown]
# ### Noise columns, the network's size, and the link

# %%
SCORES = {name: (title, 2) for name, title in MEASURES.items()}
for axis in ("noise", "size", "link"):
    named = along(results, axis).rename(columns={"part": "protocol", axis: NAMES[axis]})
    show_table(summary(named, ["protocol", NAMES[axis], "method"], SCORES).sort_index())
every = results.trials.rename(columns={"part": "protocol"})
for (link, size), own in every.groupby(["link", "size"], sort=False):
    labels = [axis for axis in AXES if axis not in ("link", "size")]
    table = summary(own, [*labels, "known", "protocol", "method"], SCORES)
    show_table(table, folded=f"Every cell: {link} link, {size} network")

# %% [markdown]
# ## Deviations from the paper

# %% tags=["remove-input"]
plan = pd.DataFrame(cells(settings["data"]).values())
largest = plan.loc[plan.nodes.idxmax()]
epochs = largest.dropna().get("epochs", settings["recipe"].get("epochs", 1000))
say(f"""
    - {len(plan)} settings are run. The paper crosses 45, and averages each figure over the axes
      that it does not show. Here a figure uses the settings that were run at every value of its
      axis.
    - The graphs of {largest.nodes} nodes have {largest.seeds} seeds (the paper: 10) and at most
      {epochs:.0f} epochs (1,000). The test set has {settings["data"]["test_rows"]:,} rows (20,000).
    - The released script gives every repeat the same graph, and adds no noise columns. Here each
      seed has its own graph, and the noise columns are there.
    - The network follows the authors' code: the *large* one has four hidden layers, the *small* one
      two. Both arms start from the same network, which stops early on validation rows.
""")
