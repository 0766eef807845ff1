# %% [markdown]
# # Depth, precisions and bfloat16
#
# ## The question
#
# Predictive coding learns by letting a network settle, and deep networks settle slowly. Can our
# engine train twenty layers as well as back-propagation does? This chapter measures that, and two
# further options of `PCGraph`. Neither paper uses them, so the chapter gives no verdict.

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
from benchmarks.chapters.depth import BACKPROPAGATION, ERRORS, SETTLED, VALUES, figures
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import say, summary
from benchmarks.harness.workspace import Workspace

page = Page("depth", Workspace(profile, saved))
results = page.results
settling, deep = results.select(part="settling"), results.select(part="deep")
chain, parts = results.settings["settling"], results.settings["parts"]
ERROR, MEANS = {"error": ("test error, %", 2)}, "Means over seeds, ± their standard deviations."

# %% [markdown]
# ## The set-up
#
# Each layer predicts the next, and the network settles by lowering its *energy*, the sum of its
# squared errors. Usually each step moves the layers' *values* downhill. Such a step carries news
# across one edge, so a deep graph needs many. Moving the *errors* instead leads to the same
# minimum, and one step reaches every layer (Goemaere et al. 2025).

# %%
page.figure(
    figures.set_up(),
    "Grey arrows are predictions. Blue ones show how far news of the label travels in one step.",
)

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
steps, errors = settling.groupby("method").steps.mean(), deep.groupby("method").error.mean()
faster, both = "", [f"{way}, with momentum" for way in (ERRORS, VALUES)]
if set(both) <= set(steps.index):
    faster = "With momentum those become {:.0f} and {:.0f}.".format(*steps[both])
page.answer(f"""
    **Trained on the errors, a chain of {chain["layers"]} layers gets {errors[ERRORS]:.2f}% of
    MNIST's test images wrong. Back-propagation gets {errors[BACKPROPAGATION]:.2f}% wrong, and
    training on the values {errors[VALUES]:.2f}%.** Such a chain settles in {steps[ERRORS]:.0f}
    steps on the errors, and in {steps[VALUES]:.0f} steps on the values. {faster} A step on the
    errors takes several times as long as one on the values.
""")

# %% [markdown]
# ## The evidence
#
# ### How soon a chain settles

# %%
page.figure(
    figures.settling(results),
    f"""A chain of tanh layers, {chain["width"]} wide, with both ends fixed at random values. Each
    line is one seed. A run has settled at the dashed line, {SETTLED:.1%} above the least
    energy.""",
)
measures = {"steps": ("steps to settle", 0), "rate": ("rate", 2), "momentum": ("momentum", 1)}
page.table(
    summary(settling.rename(columns={"method": "descent"}), ["descent"], measures),
    f"The steps that each kind of descent needs. {MEANS}",
    columns={
        "rate": "The size of a step. Of a small grid, it is the one that settles soonest.",
        "momentum": "The share of the last step that is kept, chosen in the same way.",
    },
)

# %% [markdown]
# ### Training 20 layers
#
# The same chain classifies digits, with a softmax energy on its label. All three methods start from
# the same orthogonal weights, see the same batches and use Adam. In the larger profiles, each has
# the learning rate that did best on validation images.

# %%
options = {name: method["options"] for name, method in parts["deep"]["methods"].items()}
table = summary(deep, ["method"], ERROR | {"seconds": ("processor seconds", 0)})
table.insert(0, "steps", [(options[n]["relaxation"] or {}).get("steps", 0) for n in table.index])
page.table(
    table,
    f"Errors on MNIST after {options[ERRORS]['epochs']:g} epochs. {MEANS}",
    columns={"steps": "The steps of settling before each update of the weights."},
)

# %% [markdown]
# Two small steps on the errors do not reach the minimum. They leave each error nearly proportional
# to back-propagation's gradient, which is why those two methods end so close.
#
# ### Learned precisions
#
# A node's *precision* $\pi$ is the weight of its error in the energy.
# With `learn_precision=True` a hidden node's precision keeps growing, because settling
# keeps its errors small. A step of size $\gamma$ overshoots once $\gamma \pi$ passes 2, and
# training would then collapse. So the engine divides a rate that has become unstable by the largest
# precision. If a precision grows until the errors are lost in rounding, training stops and says so.

# %%
epochs = parts["precisions"]["methods"]["784-128-128-10"]["options"]["epochs"]
page.table(
    summary(results.select(part="precisions"), ["method", "options"], ERROR).rename_axis(
        ["layer sizes", "options"]
    ),
    f"Errors on MNIST after {epochs:g} epochs, with and without learned precisions. {MEANS}",
)

# %% [markdown]
# ### Products in bfloat16
#
# `products="bfloat16"` rounds the two factors of each matrix product to 8 significant bits. Values,
# weights and sums stay in float32. These are short trainings of the two large networks that
# [Speed](speed.ipynb) times, from the same seeds in both types. On a processor without
# AVX-512's bfloat16 instructions, both rows are in float32.

# %%
measures = ERROR | {"seconds": ("processor seconds", 0)}
page.table(
    summary(results.select(part="bfloat16"), ["method", "options"], measures).rename_axis(
        ["network", "options"]
    ),
    f"Errors on MNIST with each type of product. {MEANS}",
)

# %% [markdown]
# ## Details
#
# ### Relaxing the errors
#
# On a graph with no cycle the values $x$ and the errors $e$ determine each other, since
# $x = \mu(\text{parents}) + e$. So `method="errors"` can move the errors, and the energy and its
# minimum stay the same. Its step runs through the whole graph, as back-propagation does. The
# weights still learn from the error at their own edge.
#
# ### The learning rates

# %%
if len(tuning := results.select(part="tuning")):
    page.table(
        summary(tuning, ["method", "options"], {"validation_error": ("validation error, %", 2)}),
        "The learning rates that were tried, with their errors on validation images.",
    )
else:
    say("This profile repeats no tuning. The book of the `full` run shows it.")

# %% [markdown]
# ### The data

# %% tags=["remove-input"]
say(f"Data: {SOURCES['mnist'].credit}")
