# %% [markdown]
# # Depth, precisions and bfloat16
#
# ## The question
#
# Predictive coding learns by letting a network settle, and deep networks settle slowly. Can our
# engine train twenty layers as well as back-propagation does? This chapter measures that, and two
# further options of `PCGraph`. Neither paper uses them, so the chapter gives no verdict.

# %% tags=["parameters"]
# A size that is None is that of params.yaml, or of a larger profile.
layers = None  # The depth of the chain.
rows = None  # The training images, up to 55,000.
seeds = None  # The runs of each method.
epochs = None  # Their length. A fraction stops within an epoch.
methods = None  # Such as ["On the errors", "Back-propagation"].

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
from benchmarks.chapters.depth import BACKPROPAGATION, ERRORS, SETTLED, VALUES, figures
from benchmarks.chapters.depth.recipes import Settings
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import listing, say, summary
from benchmarks.harness.workspace import Workspace

page = Page(
    "depth",
    Workspace(profile, saved, folder),
    layers=layers,
    rows=rows,
    seeds=seeds,
    epochs=epochs,
    methods=methods,
)
results = page.results
settling, deep = results.select(part="settling"), results.select(part="deep")
settings = Settings.of(results)
settled = settling.dropna(subset="steps")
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
steps = settled.groupby("method", sort=False).steps.mean()
errors = deep.groupby("method", sort=False).error.mean().dropna()
chain = f"a chain of {settings.layers} layers"
if len(errors) == 3:
    first = f"""Trained on the errors, {chain} gets {errors[ERRORS]:.2f}% of MNIST's test images
    wrong. Back-propagation gets {errors[BACKPROPAGATION]:.2f}% wrong, and training on the values
    {errors[VALUES]:.2f}%."""
elif len(errors):
    scores = listing(f"{error:.2f}% ({name.lower()})" for name, error in errors.items())
    first = f"Of MNIST's test images, {chain} gets {scores} wrong."
else:
    first = "This run has no trained chain."

second, both = [], [f"{way}, with momentum" for way in (ERRORS, VALUES)]
if plain := [
    f"in {steps[way]:.0f} steps {way.lower()}" for way in (ERRORS, VALUES) if way in steps
]:
    second.append(f"Such a chain settles {', and '.join(plain)}.")
if len(plain) == 2:
    if set(both) <= set(steps.index):
        second.append("With momentum those become {:.0f} and {:.0f}.".format(*steps[both]))
    second.append("A step on the errors takes several times as long as one on the values.")
page.answer(f"**{' '.join(first.split())}** {' '.join(second)}")

# %% [markdown]
# ## The evidence
#
# ### How soon a chain settles

# %%
if len(settled):
    page.figure(
        figures.settling(results),
        f"""A chain of tanh layers, {settings.width} wide, with both ends fixed at random values.
        Each line is one seed. A run has settled at the dashed line, {SETTLED:.1%} above the least
        energy.""",
    )
    measures = {"steps": ("steps to settle", 0), "rate": ("rate", 2), "momentum": ("momentum", 1)}
    page.table(
        summary(settled.rename(columns={"method": "descent"}), ["descent"], measures),
        f"The steps that each kind of descent needs. {MEANS}",
        columns={
            "rate": "The size of a step. Of a small grid, it is the one that settles soonest.",
            "momentum": "The share of the last step that is kept, chosen in the same way.",
        },
    )
if settling.empty:
    say("This run lets no chain settle.")
ended = settling[settling.status.eq("ok")].seed.nunique()
for name, way in settings.chosen_ways().items():
    if unsettled := ended - settled.method.eq(name).sum():
        say(f"""
            *{name}*: at none of its rates did it settle within {way.most:,} steps, for {unsettled}
            of {ended} seeds. The rates were chosen for 20 layers.
        """)

# %% [markdown]
# ### Training the chain
#
# The same chain classifies digits, with a softmax energy on its label. All three methods start from
# the same orthogonal weights, see the same batches and use Adam. In the larger profiles, each has
# the learning rate that did best on validation images, at 20 layers.

# %%
if len(deep):
    options = {trial.method: trial.options for trial in settings.planned(part="deep")}
    table = summary(deep, ["method"], ERROR | {"seconds": ("processor seconds", 0)})
    relaxations = [options[name]["relaxation"] or {"steps": 0} for name in table.index]
    table.insert(0, "steps", [relaxation["steps"] for relaxation in relaxations])
    page.table(
        table,
        f"""Errors of {settings.layers} layers on MNIST after {options[table.index[0]]["epochs"]:g}
        epochs. {MEANS}""",
        columns={"steps": "The steps of settling before each update of the weights."},
    )
else:
    say("This run trains no chain.")

# %% [markdown]
# Two small steps on the errors do not reach the minimum. They leave each error nearly proportional
# to back-propagation's gradient, which is why those two methods end close together.
#
# ### Learned precisions
#
# A node's *precision* $\pi$ is the weight of its error in the energy.
# With `learn_precision=True` a hidden node's precision keeps growing, because settling
# keeps its errors small. A step of size $\gamma$ overshoots once $\gamma \pi$ passes 2, and
# training would then collapse. So the engine divides a rate that has become unstable by the largest
# precision. If a precision grows until the errors are lost in rounding, training stops and says so.

# %%
if len(precisions := results.select(part="precisions")):
    length = settings.planned(part="precisions")[0].options["epochs"]
    page.table(
        summary(precisions, ["method", "options"], ERROR).rename_axis(["layer sizes", "options"]),
        f"Errors on MNIST after {length:g} epochs, with and without learned precisions. {MEANS}",
    )
else:
    say("This run learns no precisions.")

# %% [markdown]
# ### Products in bfloat16
#
# `products="bfloat16"` rounds the two factors of each matrix product to 8 significant bits. Values,
# weights and sums stay in float32. These are short trainings of the large networks that
# [Speed](speed.ipynb) times, from the same seeds in both types. On a processor without
# AVX-512's bfloat16 instructions, both rows are in float32.

# %%
if len(products := results.select(part="bfloat16")):
    measures = ERROR | {"seconds": ("processor seconds", 0)}
    page.table(
        summary(products, ["method", "options"], measures).rename_axis(["network", "options"]),
        f"Errors on MNIST with each type of product. {MEANS}",
    )
else:
    say("This run compares no types of product.")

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
    say("This run repeats no tuning. The book of the `full` run shows it.")

# %% [markdown]
# ### The data

# %% tags=["remove-input"]
say(f"Data: {SOURCES['mnist'].credit}")
