# %% [markdown]
# # Classification
#
# ## The claims
#
# A graph in which every neuron predicts every other can learn to name the digit in an image. The
# paper says that it makes fewer mistakes if the image is treated as a cause that we set, and not as
# an observation that the graph must also explain. It says too that updating the weights more often
# makes the graph more accurate and more stable, and that training always converges.

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
from benchmarks.chapters import OURS, PAPER
from benchmarks.chapters.classification import figures
from benchmarks.chapters.classification.claims import judged
from benchmarks.chapters.classifiers import BEST, LAST
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace

page = Page("classification", Workspace(profile, saved))
results = page.results
settings, main, grid = results.settings, judged(results, "main"), judged(results, "grid")
methods = settings["parts"]["main"]["methods"]

# %% [markdown]
# ## The set-up
#
# The graph has 784 neurons for the image, 10 for the label, and 1,206 that are hidden. A
# *conditional* query clamps the image. An *interventional* one also drops the image's errors, so
# that nothing is spent on explaining pixels. Training clamps the label too.

# %%
page.figure(
    figures.set_up(),
    "The image is clamped in both queries. Intervening also cuts the dotted edges into it.",
    answers="Fig. 4a",
)

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
digits, choices = select(main, setting="mnist"), results.select(part="choices")
last, best = (digits.groupby("training")[name].mean() for name in ("last_error", "error"))
others = results.select(part="main", setting="mnist").groupby("method").error.mean()
earlier = ""
if main.scored_on.eq("validation").all():
    earlier = f"""Its error is lowest early in the training. At the epoch that validation images
    choose, it gets {best["interventional"]:.1f}% and {best["conditional"]:.1f}% of the test images
    wrong, but the paper reports its "final" error."""
page.answer(f"""
    **After {methods[PAPER]["options"]["epochs"]:g} epochs on MNIST, the graph gets
    {last["interventional"]:.0f}% of the {main.scored_on.iloc[0]} images wrong if it is trained and
    asked by intervention, and {last["conditional"]:.0f}% if by conditioning.** The paper reports
    7.9% and 9.9%. {earlier}

    A linear model gets {others["Linear"]:.1f}% of the test digits wrong, and a back-propagated MLP
    {others["MLP"]:.1f}%. With our own way to start its neurons, the paper's graph gets
    {others[OURS]:.1f}% wrong after {methods[OURS]["options"]["epochs"]:g} epochs.
""")
page.verdicts()

# %% [markdown]
# ## The evidence

# %%
page.table(
    figures.errors(results),
    f"""Test error in percent, as the mean and deviation over seeds. Each query is asked of a graph
    that was trained with it. The row {OURS} is the same graph with our own start.""",
    answers="Fig. 5d",
    columns={
        LAST: """What the verdicts judge. † marks an error on validation images: those runs
            kept test errors of their best epoch alone.""",
        BEST: "At the epoch that validation images choose. It enters no verdict.",
    },
)
if main.error.notna().any():
    page.figure(
        figures.training(results),
        "The error while training. A band runs from the best seed to the worst.",
    )

# %% [markdown]
# ### Both queries of one graph
#
# The paper asks both queries after every epoch, and does not say by which the graph was trained. A
# graph that is trained by intervention never learns to predict its pixels, so a conditional query
# is no fair rival there. The verdicts therefore compare two graphs, each asked as it was trained.
# That is a change, and this table has the paper's own comparison.

# %%
page.table(
    figures.both_queries(results),
    "Validation error in percent at the last epoch, as the mean and deviation over seeds.",
    answers="Appendix E",
)

# %% [markdown]
# ### How the neurons start
#
# The paper starts free neurons at random, and in another experiment at zero. Its authors' library
# of the time does neither. It sets each group of neurons to its prediction in turn, and clamps the
# label only afterwards. We call that a *forward start*, and the judged runs have it. No run of the
# paper's size has a random start or weight decay, so a reading in which the graph always converges
# may still exist.

# %%
if len(choices):
    short = settings["parts"]["choices"]["methods"][PAPER]["options"]
    page.table(
        figures.choices(results),
        f"""MNIST's validation error in percent, for one seed of a smaller graph that has
        {794 + short["hidden"][0]:,} neurons and trains for {short["epochs"]:g} epochs. iPC makes
        three times the updates in that time, so its lead here says little about a long run.""",
        answers=["Fig. 5d", "Fig. 20"],
    )

# %% [markdown]
# ### The paper's grid of settings
#
# The paper tries 18 settings of the number of steps T, their size γ, and the learning rate α. We
# draw some of them at random, and in the profile `full` the two values of γ take turns. Each is
# planned with both queries, and with both plain PC and *iPC*, which updates the weights at every
# step of relaxation. Not every run collapses, so a setting that was not drawn may do better still.

# %%
if grid.error.notna().any():
    page.figure(
        figures.grid(results),
        """The last error at each sampled setting. A run that is not made yet has no dot. One that
        diverged is drawn at 90%, which is the error of guessing.""",
        answers="Fig. 20",
    )
    page.table(
        figures.best_and_last(results),
        """Validation error in percent, at each run's best epoch and at its last. The verdicts take
        the last.""",
        answers="Fig. 20",
    )
else:
    say(f"These {len(grid)} runs are not made yet.")

# %% [markdown]
# ## Details
#
# ### The method
#
# Each neuron's prediction is $\mu = \mathrm{ReLU}(x)\,W + b$, and no neuron predicts itself.
# Training clamps an image and its label, relaxes the hidden neurons for $T$ steps of size $\gamma$,
# and takes an Adam step of size $\alpha$. iPC takes one at each of the $T$ steps. To classify, the
# label relaxes too.
#
# Our own start makes two sweeps of prediction while the label is still unclamped, as it is at test
# time. It then relaxes for two steps, and its learning rate warms up and falls on a cosine.

# %%
if len(tuning := results.select(part="tuning")):
    table = summary(tuning, ["options"], {"validation_error": ("validation error", 2)})
    page.table(table, "Our own options were chosen by MNIST's validation error, in percent.")

# %% [markdown]
# ### The runs and the data

# %% tags=["remove-input"]
rows = settings["rows"]
say(f"""
    - If a query diverges at some epoch, that epoch scores as guessing, and training goes on. If
      training diverges, the run counts as one that guesses.
    - The sample has {grid.groupby(["setting", "steps", "rate", "learning_rate"]).ngroups} of the 36
      pairs of a setting and a data set.
    - The graph trains on {rows["train"]:,} images, so that others can choose settings. The paper
      chooses on the test images. {rows["test"]:,} of those are scored here.
    - The linear model and the MLP (512 hidden units) minimise cross-entropy. Their options are not
      tuned.

    Data: {SOURCES["mnist"].credit}; {SOURCES["fashion-mnist"].credit}.
""")
