# %% [markdown]
# # Classification
#
# ## The claims
#
# A graph in which every neuron predicts every other can learn to name the digit in an image. The
# paper says that it makes fewer mistakes if the image is treated as a cause that we set, and not as
# an observation that the graph must also explain. It says too that updating the weights more often
# makes the graph more accurate and more stable.

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
from benchmarks.chapters import OURS, PAPER
from benchmarks.chapters.classification import figures
from benchmarks.chapters.classification.claims import judged
from benchmarks.chapters.classification.summary import ipc_in_words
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
sets = ("mnist", "fashion-mnist")
digits, clothes = (select(main, setting=name).groupby("training").error.mean() for name in sets)
choices, also = results.select(part="choices"), ""
if clothes.count() == 2:
    also = f"""On Fashion-MNIST the errors are {clothes["interventional"]:.1f}% and
    {clothes["conditional"]:.1f}%, where it reports 16.6% and 18.3%."""
others = results.select(part="main", setting="mnist").groupby("method").error.mean()
page.answer(f"""
    **On MNIST the graph gets {digits["interventional"]:.1f}% of the test images wrong if it is
    trained and asked by intervention, and {digits["conditional"]:.1f}% if by conditioning.** The
    paper reports 7.9% and 9.9%. {also}

    *iPC* updates the weights at every step of relaxation. {ipc_in_words(results)}

    On MNIST a linear model gets {others["Linear"]:.1f}% wrong, and a back-propagated MLP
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
)
if main.error.notna().any():
    page.figure(
        figures.training(results),
        "The error while training. A band runs from the best seed to the worst.",
    )

# %% [markdown]
# ### What the unstated choices are worth
#
# The paper starts free neurons at zero in one place, and at random in another. Its authors' library
# of the time does neither. It sets each group of neurons to its prediction in turn, and clamps the
# label only afterwards. We call that a *forward start*.
#
# The paper also says that it asked both queries after every epoch, but not how the graph was
# trained. If one graph was asked both, a row of this table is its comparison. A graph that is
# trained by intervention never learns to predict its pixels, so a conditional query is no fair
# rival there. The verdict therefore compares two graphs, each asked as it was trained.

# %%
if len(choices):
    short = settings["parts"]["choices"]["methods"][PAPER]["options"]
    page.table(
        figures.choices(results),
        f"""MNIST's validation error in percent, for one seed of a stand-in that has
        {794 + short["hidden"][0]:,} neurons and trains for {short["epochs"]:g} epochs. iPC makes
        three times the updates in that time, so its lead here says little about a long run.""",
        answers=["Fig. 5d", "Fig. 20"],
    )

# %% [markdown]
# ### The paper's grid of settings
#
# The paper tries 18 settings of the number of steps T, their size γ, and the learning rate α. We
# draw some of them at random. Each is planned with both queries, and with both plain PC and iPC. In
# the profile `full` the two values of γ take turns: a plain draw held only γ = 1, so we replaced it
# before any of its runs.

# %%
if grid.error.notna().any():
    page.figure(
        figures.grid(results),
        """Test error at each sampled setting. A run that is not made yet has no dot. One that
        diverged before it had a score is drawn at 90%, which is the error of guessing.""",
        answers="Fig. 20",
    )
    page.table(
        figures.best_and_last(results),
        """Validation error in percent, at each run's best epoch and at its last. The verdicts take
        the best one.""",
        answers="Fig. 20",
    )
else:
    say(f"These {len(grid)} runs are not made yet.")

# %% tags=["remove-input"]
if len(again := judged(results, "again")):
    asked_both = select(grid, training="interventional")
    wins = (asked_both.error_interventional < asked_both.error_conditional).sum()
    say(f"""
        The paper says that intervening wins at every setting, so one setting can refute it. We ran
        the conditional query first where it seemed likeliest to win, and it did. One seed picked in
        that way can be luck, so we ran that setting again on fresh seeds.

        One possible cause is that the paper asked both queries of one graph. If that graph
        is trained by intervention, intervening wins in {wins} of our {len(asked_both)} such runs.
        But conditioning then does far worse than the paper reports.
    """)
    at = again.iloc[0]
    page.table(
        figures.repeated(results),
        f"""Test error in percent on {at.setting}, with plain PC at T = {at.steps}, γ = {at.rate:g}
        and α = {at.learning_rate:g}. The first seed is the sample's.""",
        answers="Appendix E",
    )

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
# ### Deviations from the paper

# %% tags=["remove-input"]
listed, rows = methods[PAPER]["options"], settings["rows"]
say(f"""
    - The graph trains for {listed["epochs"]:g} epochs (the paper: 20), with products in
      {listed["products"]}.
    - The paper names T = 3 and γ = 0.5 as its best. We take α = {listed["learning_rate"]:g} and
      plain PC there. Its best figures may have come from iPC.
    - The paper scores every epoch, and says that training always converged. Ours often does not:
      its error is lowest early on, and then rises or swings widely. So a run of 20 epochs is scored
      at its best epoch on validation images. We chose that after two runs on other seeds. If a
      query diverges at some epoch, that epoch scores as guessing, and training goes on. If training
      diverges, the run keeps the epochs that it has.
    - The sample has {grid.groupby(["setting", "steps", "rate", "learning_rate"]).ngroups} of the 36
      pairs of a setting and a data set.
    - The graph trains on {rows["train"]:,} images, so that others can choose settings. The paper
      chooses on the test images. {rows["test"]:,} of those are scored here.
    - We count the image and the label among the 2,000 neurons.
    - The linear model and the MLP (512 GELUs) minimise cross-entropy. Their options are not tuned.

    Data: {SOURCES["mnist"].credit}; {SOURCES["fashion-mnist"].credit}.
""")
