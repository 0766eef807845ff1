# %% [markdown]
# # Depth, precisions and bfloat16

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
from benchmarks.chapters.depth import BACKPROPAGATION, ERRORS, SETTLED, VALUES, figures
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import say, show_table, summary
from benchmarks.harness.pages.verdicts import notice
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
results = run("depth", workspace)
settling, deep = results.select(part="settling"), results.select(part="deep")
chain, parts = results.settings["settling"], results.settings["parts"]
ERROR = {"error": ("test error, %", 2)}

# %% tags=["remove-input"]
steps, errors = settling.groupby("method").steps.mean(), deep.groupby("method").error.mean()
say(f"""
    **A chain of {chain["layers"]} layers reaches its least energy in {steps[ERRORS]:.0f} steps on
    the errors, and in {steps[VALUES]:.0f} steps on the values. Trained on the errors, it gets
    {errors[ERRORS]:.1f}% of MNIST's test images wrong. Back-propagation gets
    {errors[BACKPROPAGATION]:.1f}% wrong.**
""")
notice(results, workspace)

# %% [markdown]
# This chapter measures three options of `PCGraph` that neither paper uses.
#
# ## Relaxing the errors
#
# Relaxation usually moves each node's *value* $x$ downhill. A step carries news across one edge, so
# a deep graph needs many. On a graph with no cycle the values and the *errors* $e$ determine each
# other, since $x = \mu(\text{parents}) + e$. So `method="errors"` moves the errors instead
# (Goemaere et al. 2025). The energy and its minimum are the same, and one step reaches every layer.
# That step runs through the whole graph, as back-propagation does, and takes several times as long.
# The weights still learn from the error at their own edge.

# %%
show_figure(
    figures.settling(results),
    f"A chain of tanh layers, {chain['width']} wide, with both ends clamped at random. A line is "
    f"one seed. A run has settled at the dashed line, {SETTLED:.1%} above the least energy.",
)
measures = {"steps": ("steps to settle", 0), "rate": ("rate", 2), "momentum": ("momentum", 1)}
show_table(summary(settling.rename(columns={"method": "descent"}), ["descent"], measures))
say("Each descent has the rate and the momentum, from a small grid, with which it settles soonest.")

# %% [markdown]
# ## Training 20 layers
#
# The same chain classifies digits, with a softmax energy on its label. All three methods start from
# the same orthogonal weights, see the same batches and use Adam. In the larger profiles, each has
# the learning rate that did best on validation images.

# %%
options = {name: method["options"] for name, method in parts["deep"]["methods"].items()}
table = summary(deep, ["method"], ERROR | {"seconds": ("processor seconds", 0)})
table.insert(0, "steps", [(options[n]["relaxation"] or {}).get("steps", 0) for n in table.index])
show_table(table)
say(f"""
    Each trains for {options[ERRORS]["epochs"]:g} epochs. Two small steps on the errors do not reach
    the minimum. They leave each error nearly proportional to back-propagation's gradient, which is
    why those two methods end so close.
""")
if len(tuning := results.select(part="tuning")):
    tried = summary(tuning, ["method", "options"], {"validation_error": ("validation error, %", 2)})
    show_table(tried, folded="The learning rates that were tried")

# %% [markdown]
# ## Learned precisions
#
# With `learn_precision=True` a hidden node's precision $\pi$ keeps growing, because relaxation
# keeps its errors small. A step of size $\gamma$ overshoots once $\gamma \pi$ passes 2, and
# training would then collapse. So the engine divides a rate that has become unstable by the largest
# precision. If a precision grows until the errors are lost in rounding, training stops and says so.

# %%
show_table(summary(results.select(part="precisions"), ["method", "options"], ERROR))
say(f"After {parts['precisions']['methods']['784-128-128-10']['options']['epochs']:g} epochs.")

# %% [markdown]
# ## Products in bfloat16
#
# `products="bfloat16"` rounds the two factors of each matrix product to 8 significant bits. Values,
# weights and sums stay in float32. These are short trainings of the two large networks that
# [Speed](speed.ipynb) times, from the same seeds in both types.

# %%
measures = ERROR | {"seconds": ("processor seconds", 0)}
show_table(summary(results.select(part="bfloat16"), ["method", "options"], measures))

# %% tags=["remove-input"]
say(f"Data: {SOURCES['mnist'].credit}")
