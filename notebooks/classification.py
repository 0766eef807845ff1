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
# A size that is None is that of params.yaml, or of a larger profile.
datasets = None  # "mnist", "fashion-mnist" or both.
rows = None  # The training images, up to 55,000.
seeds = None  # The runs of each method in the main table.
epochs = None  # Their length. A fraction stops within an epoch.
methods = None  # Such as ["PC graph", "MLP"].

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
from benchmarks.chapters import OURS, PAPER
from benchmarks.chapters.classification import figures
from benchmarks.chapters.classification.claims import PUBLISHED, judged
from benchmarks.chapters.classification.recipes import LINEAR, MLP, Settings
from benchmarks.chapters.classifiers import BEST, LAST
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import listing, say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace

page = Page(
    "classification",
    Workspace(profile, saved, folder),
    datasets=datasets,
    rows=rows,
    seeds=seeds,
    epochs=epochs,
    methods=methods,
)
results = page.results
settings, main, grid = Settings.of(results), judged(results, "main"), judged(results, "grid")
options = {trial.method: trial.options for trial in settings.planned(part="main")}
NAMES = {"mnist": "MNIST", "fashion-mnist": "Fashion-MNIST"}

# %% [markdown]
# ## The set-up
#
# The paper's graph has 784 neurons for the image, 10 for the label, and 1,206 that are hidden. A
# *conditional* query clamps the image. An *interventional* one also drops the image's errors, so
# that nothing is spent on explaining pixels. Training clamps the label too.

# %%
page.figure(
    figures.set_up(),
    "The image is clamped in both queries. Intervening also cuts the dotted edges into it.",
    answers="Fig. 4a",
)

# %% [markdown]
# Here is the method on digits of 8 × 8 pixels, with the library alone. `do` makes the query
# interventional. To make it conditional, move the image into `given`.

# %% tags=["show-input"]
from itertools import product

import torch
from sklearn.datasets import load_digits

import pc_engine as pce

pixels, digits = load_digits(return_X_y=True)
images, labels = torch.tensor(pixels / 16).float(), torch.eye(10)[digits]
torch.manual_seed(0)
nodes = {"image": 64, "hidden": 32, "label": 10}
graph = pce.PCGraph(nodes, product(nodes, nodes), activation="relu")
optimizer = torch.optim.Adam(graph.parameters(), 0.005)
query = {"start": "forward", "steps": 3, "rate": 0.5}
for batch in torch.randint(1500, (100, 64)):
    graph.learn(optimizer, given={"label": labels[batch]}, do={"image": images[batch]}, **query)
answers = graph.relax(do={"image": images[1500:]}, **query)["label"].argmax(dim=1).numpy()
f"{(answers != digits[1500:]).sum()} of {len(answers)} unseen digits are wrong"

# %% tags=["remove-input"]
widths = {own["hidden"][0] for name, own in options.items() if name in (PAPER, OURS)}
narrow = f" Its graphs have {min(widths):,} hidden neurons." if widths - {1206} else ""
if len(ran := results.select(part="main")):
    say(f"""
        This run has {listing(ran.method.unique())}, on
        {listing(map(NAMES.get, ran.setting.unique()))}.{narrow}
    """)

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
data = settings.datasets[0] if ran.empty else ran.setting.iloc[0]
own = select(main, setting=data).groupby("training")[["last_error", "error"]].mean().dropna()
errors = select(ran, setting=data).groupby("method", sort=False).error.mean().dropna()
DESCRIBED = {LINEAR: "a linear model", MLP: "a back-propagated MLP"}
rivals = listing(
    f"{DESCRIBED.get(name, name)} gets {error:.1f}%"
    for name, error in errors.drop([PAPER, OURS], errors="ignore").items()
)
others = f"Of {NAMES[data]}'s test images, {rivals} wrong. " if rivals else ""
if OURS in errors:
    others += f"""With our own way to start its neurons, the paper's graph gets
    {errors[OURS]:.1f}% wrong after {options[OURS]["epochs"]:g} epochs."""

if len(own) == len(figures.QUERIES):
    last, best, theirs = own.last_error, own.error, PUBLISHED.test_error_percent_mean[data]
    earlier = ""
    if main.scored_on.eq("validation").all() and (best < last / 2).any():
        earlier = f"""Its error is lowest early in the training. At the epoch that validation images
        choose, it gets {best["interventional"]:.1f}% and {best["conditional"]:.1f}% of the test
        images wrong, but the paper reports its "final" error."""
    page.answer(f"""
        **After {options[PAPER]["epochs"]:g} epochs on {NAMES[data]}, the graph gets
        {last["interventional"]:.0f}% of the {main.scored_on.iloc[0]} images wrong if it is trained
        and asked by intervention, and {last["conditional"]:.0f}% if by conditioning.** The paper
        reports {theirs["interventional"]:.1f}% and {theirs["conditional"]:.1f}%. {earlier}

        {" ".join(others.split())}
    """)
else:
    page.answer(f"**{' '.join(others.split()) or 'This run has no scores to compare.'}**")
page.verdicts()

# %% [markdown]
# ## The evidence

# %%
if len(ran):
    queries = "Each query is asked of a graph that was trained with it." if len(main) else ""
    ours = f"The row {OURS} is the same graph with our own start." if OURS in options else ""
    page.table(
        figures.errors(results),
        f"Test error in percent, as the mean and deviation over seeds. {queries} {ours}",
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
if main.error.notna().any():
    page.table(
        figures.both_queries(results),
        "Validation error in percent at the last epoch, as the mean and deviation over seeds.",
        answers="Appendix E",
    )
else:
    say("This run has no trained graph of the paper's to ask.")

# %% [markdown]
# ### How the neurons start
#
# The paper starts free neurons at random, and in another experiment at zero. Its authors' library
# of the time does neither. It sets each group of neurons to its prediction in turn, and clamps the
# label only afterwards. We call that a *forward start*, and the judged runs have it. No run of the
# paper's size has a random start or weight decay, so a reading in which the graph always converges
# may still exist.

# %%
if len(choices := results.select(part="choices")):
    short = settings.planned(part="choices")[0].options
    lead = "iPC makes three times the updates in that time, so its lead here says little about a"
    lead = f"{lead} long run." if choices.incremental.any() else ""
    page.table(
        figures.choices(results),
        f"""MNIST's validation error in percent, for one seed of a smaller graph that has
        {794 + short["hidden"][0]:,} neurons and trains for {short["epochs"]:g} epochs. {lead}""",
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
    say("This run has no score on that grid.")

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
credits = "; ".join(SOURCES[name].credit for name in settings.datasets)
most = "up to " if results.missing else ""
say(f"""
    - If a query diverges at some epoch, that epoch scores as guessing, and training goes on. If
      training diverges, the run counts as one that guesses.
    - The sample has {grid.groupby(["setting", "steps", "rate", "learning_rate"]).ngroups} of the 36
      pairs of a setting and a data set.
    - The graph trains on {most}{settings.rows:,} images, so that others can choose settings. The
      paper chooses on the test images. {most.capitalize()}{settings.test_rows:,} of those are
      scored here.
    - The linear model and the MLP (512 hidden units) minimise cross-entropy. Their options are not
      tuned.

    Data: {credits}.
""")
