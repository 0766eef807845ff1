# %% [markdown]
# # Learning the architecture
#
# ## The claims
#
# People usually choose a network's layers by hand. The paper says that a graph in which everything
# is connected can find them for itself, by weakening the edges that it does not need. It must only
# be kept from a cheat, in which the answer predicts itself. The paper offers two ways to do that: a
# penalty on cycles, and training on some wrong answers.

# %% tags=["parameters"]
# A size that is None is that of params.yaml, or of a larger profile.
datasets = None  # Any of "mnist", "fashion-mnist" and "2-mnist".
rows = None  # The training images, up to 55,000.
seeds = None  # The runs of each recipe.
epochs = None  # Passes over the images, before any fine-tuning.
methods = None  # Such as ["Acyclic prior", "Negative samples", "L1 alone", "pc-engine"].

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
from benchmarks.chapters import OURS
from benchmarks.chapters.architecture import (
    ACYCLIC,
    L1_ALONE,
    LONGER,
    MNIST,
    NEGATIVES,
    SMALL_STEPS,
    TWO_IMAGES,
    answer,
    figures,
    tables,
)
from benchmarks.chapters.architecture.recipes import Settings
from benchmarks.chapters.architecture.stated import EPOCHS
from benchmarks.chapters.classifiers import BEST, DATA_SETS, LAST
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import listing, say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace

page = Page(
    "architecture",
    Workspace(profile, saved, folder),
    datasets=datasets,
    rows=rows,
    seeds=seeds,
    epochs=epochs,
    methods=methods,
)
results = page.results
settings, runs = Settings.of(results), tables.main_runs(results)
good, choices = select(runs, status="ok"), results.select(part="choices")
# Some passages tell what the whole `full` run found, and would not be true of another.
whole = len(choices) and not (results.changed or results.missing)

# %% [markdown]
# ## The set-up
#
# The graph has six clusters of neurons: the image, four hidden ones and the label. Each predicts
# the others and itself, through a matrix of weights and a *GELU*, which is a smooth function that
# passes positive values and nearly zeroes negative ones. Every such edge has a strength, and the
# table of strengths is the *adjacency*. A penalty of weight ω pushes all strengths towards zero.
# There are three ways to train:
#
# - *L1 alone* has no other penalty.
# - The *acyclic prior* adds a penalty on cycles.
# - *Negative samples* are rows with a wrong label, on which the graph is asked to have an error.
#
# To *fine-tune* is to drop the weak edges, and the clusters that the image no longer reaches, and
# to train what is left. *2-MNIST* puts a second, irrelevant digit in place of one hidden cluster.

# %%
page.figure(
    figures.set_up(),
    """One hidden cluster stands for all four. In a loop the label is predicted perfectly during
    training, and the image is ignored.""",
    answers="Fig. 5c",
)

# %% [markdown]
# Here is the acyclic prior with the library alone, on two hidden clusters and scikit-learn's small
# digits. Every edge starts at 0.3. In the learned adjacency, those that close a cycle have faded.

# %% tags=["show-input"]
import pandas as pd
import torch
from sklearn.datasets import load_digits

import pc_engine as pce

torch.manual_seed(0)
pixels, digits = load_digits(return_X_y=True)
images, labels = torch.tensor(pixels / 16).float(), torch.eye(10)[digits]

nodes = {"image": 64, "h1": 32, "h2": 32, "label": 10}
edges = [(source, target) for source in nodes for target in nodes if target != "image"]
graph = pce.PCGraph(nodes, edges, activation="gelu", prior=pce.Prior(l1=8e-4, acyclicity=40))
graph.adjacency.detach().mul_(0.3)
optimizer = torch.optim.Adam(graph.parameters(), 0.02)
for batch in torch.randint(len(images), (150, 64)):
    given, do = {"label": labels[batch]}, {"image": images[batch]}
    graph.learn(optimizer, given, do, start="forward", steps=4, rate=0.5)
# The strength of the edge from each row to each column.
pd.DataFrame(graph.adjacency.detach().abs(), nodes, nodes).round(2)

# %% tags=["remove-input"]
say(f"""
    A graph's *shape* is that of its edges with a strength of at least
    {settings.threshold:g}:

    - *empty*: they give no way from the image to the label. Weaker edges may still classify.
    - *linear*: the only way is the *direct edge*, from the image to the label.
    - *two layers*: the longest way passes through one hidden cluster. This is the paper's best.
    - *deeper*: some way passes through several.
    - *cyclic*: some clusters that feed the label predict one another, or themselves.
    - *complete*: at least nine tenths of all edges are left.

    The paper describes one model, and we have no one recipe that gives all of its results. So the
    claims are judged under four, each of which contradicts the paper somewhere. Every verdict links
    to its whole recipe.
""")
if len(results.trials):
    say(f"""
        This run has {listing(results.trials.setting.unique())}, and trains on
        {"at most " if results.missing else ""}{settings.rows:,} images.
    """)
if len(recipes := tables.recipes(results)):
    which = "the four recipes" if len(recipes) == len(tables.JUDGED) else "this run's recipes"
    where = ", on digits" if MNIST in settings.datasets else ""
    page.table(
        recipes,
        f"""How {which} differ{where}. The paper states batches of 512, T = 32 and a γ of 0.5 or
        0.8, and its Fig. 5b runs for {EPOCHS} epochs. It leaves the rest open.""",
        answers="Table 3",
        columns={
            "learning": """Plain PC moves the weights once a batch, and iPC at every step of
                relaxation.""",
            "T": "The number of steps in which the hidden neurons relax.",
            "γ": "The size of such a step.",
            "GELU": "Whether it comes before an edge's weights (Eq. 2) or after them (App. G.2).",
            "first adjacency": "The strength at which every edge starts.",
            "products": "The number format of the matrix products, if the processor has it.",
        },
    )

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
page.answer(answer.in_words(runs))
page.verdicts()

# %% [markdown]
# ## The evidence

# %%
if len(runs):
    page.table(
        tables.errors(runs),
        f"""Test error in percent, as the mean and deviation over seeds. {OURS} is our own recipe.
        The paper also has settings for negative samples on 2-MNIST, which we have not run.""",
        answers="Fig. 5d",
        columns={
            LAST: """What the verdicts judge. † marks an error on validation images, which are
                easier than the test images: those runs kept test errors of their best epoch
                alone.""",
            BEST: "At the epoch that validation images choose. It enters no verdict.",
            tables.TUNED: "After the weak edges are dropped, and the rest is trained on.",
            "shapes": "The last shape, with the number of seeds that end in it.",
        },
    )

# %% [markdown]
# ### The adjacency over time

# %% tags=["remove-input"]
if whole:
    say("""
        The acyclic prior removes the cycles and nothing else: every forward edge stays, and the
        direct edge ends about where it began. Negative samples leave the paper's two layers on
        digits. With L1 alone, the label's loop takes over.
    """)

# %%
HISTORY = """Each line is the strength of one edge in the first seed, and the dotted line is the
    threshold. The graphs show the edges above it, wider if stronger and orange if backwards. A ring
    is an edge from a cluster to itself."""
on_one_image = good[good.setting.isin(DATA_SETS)]
if len(on_one_image):
    data = MNIST if MNIST in set(on_one_image.setting) else on_one_image.setting.iloc[0]
    if len(first := figures.first_edges(results, data, (L1_ALONE, ACYCLIC, NEGATIVES, OURS))):
        page.figure(
            figures.history(first, settings.threshold),
            f"The graph that each recipe learns on {'MNIST' if data == MNIST else data}. {HISTORY}",
            answers=["Fig. 5b", "Fig. 24"],
        )
else:
    say("This run has no graph that learned from one image.")

# %% [markdown]
# ### A low energy is not accuracy
#
# The penalties see an edge's strength, but a prediction uses the strength times the weights. A weak
# edge can therefore grow its weights, and free clusters can then absorb any label at almost no
# cost. Once the energy is near zero, the image's edges have no error left to learn from.

# %%
if len(on_one_image):
    page.figure(
        figures.energy_and_error(results, on_one_image),
        """Energy and error before any fine-tuning. A line is a run, and a cross ends one that
        diverges.""",
    )

# %% tags=["remove-input"]
if whole:
    alone = select(runs, method=L1_ALONE).best_validation_error
    say(f"""
        L1 alone classifies before it collapses: at its best epoch it gets {alone.min():.0f} to
        {alone.max():.0f}% wrong. So a short run under either prior does not show that the prior
        prevents the collapse. Negative samples diverge on clothes while edges are still being
        pruned. The likely cause is a step of fixed size on an energy of the fourth power, as the
        weights into the label grow.
    """)

# %% [markdown]
# ### An irrelevant image
#
# The recipe for accuracy keeps the irrelevant image's edges. The claim is judged under *small
# steps*, in which relaxation descends a batch's mean energy, so that a step is γ / 512. Two steps
# of 16 times that size stand for the paper's 32, and a test shows that they give the same updates.
# The adjacency starts low, so an edge must earn its strength.

# %%
if len(first := figures.first_edges(results, TWO_IMAGES, (ACYCLIC, SMALL_STEPS, OURS))):
    page.figure(
        figures.history(first, settings.threshold),
        f"The graph that is learned beside an irrelevant image. {HISTORY}",
        answers="Fig. 5b",
    )
else:
    say("This run has no graph that learned beside an irrelevant image.")
if len(paired := runs[runs.setting.eq(TWO_IMAGES) & runs.method.ne(OURS)]):
    page.table(
        tables.two_images(paired),
        "The edges out of the two images, in each run.",
        answers="Fig. 5b",
        columns={
            "irrelevant, early": """The irrelevant image's strongest edge, as a share of the other
                image's, after a tenth of the training.""",
            "irrelevant, at the end": "The same share at the last epoch.",
            "direct leads for": """The share of the training before another edge out of the image
                beats the direct one. In the paper it is 40%.""",
            "direct edge": "Its last strength.",
            "hidden way": "That of the weaker edge on the best way through one hidden cluster.",
        },
    )

# %% tags=["remove-input"]
if whole:
    say("""
        **Under small steps the order of events is the paper's, and the timing is not.** The
        irrelevant image's edges first grow with the others, and then fade. The direct edge leads
        only among the edges out of the image, and for far less than the paper's 100 epochs. The
        first adjacency, which the paper does not give, sets that time. More than one hidden cluster
        survives, side by side, where the paper ends with one.
    """)

# %% [markdown]
# ### The sweep of ω

# %% tags=["remove-input"]
if whole:
    say("""
        Negative samples end in the paper's three shapes, though the names flatter them. The
        complete graphs do not classify, and most diverge. The empty ones do classify, through an
        edge under our threshold. The two-layer ones were recorded without their curves, so we
        cannot rule out that they diverged, and the verdict does not count them. The acyclic prior
        gives three layouts, of which one is empty, and its lowest error belongs to a deeper graph.
    """)

# %%
if len(swept := select(results.trials, part="sweep", status="ok")):
    if "edges" in results.tables and swept.method.isin([ACYCLIC, NEGATIVES, LONGER]).any():
        length = tables.options_of(results, swept.method.iloc[0], "sweep")["epochs"]
        short = "short " if length < EPOCHS else ""
        page.figure(
            figures.sweep(results),
            f"""The strong edges at the end of a {short}run on MNIST, for the first seed, with its
            test error.""",
            answers="Appendix G.2",
        )
    page.table(
        tables.sweep(results),
        "Every seed of the sweep.",
        answers="Appendix G.2",
        columns={
            "test error": "In percent. Runs of negative samples have that of their best epoch.",
            "layouts": """Each shape, with its number of hidden clusters and whether it keeps the
                direct edge, after the number of seeds that end in it.""",
        },
        folded="All seeds",
    )
else:
    say("This run has no sweep, which takes one of the two priors on MNIST.")

# %% [markdown]
# ## Details
#
# ### The method
#
# An entry $a_{ki}$ of the adjacency $A$ scales the map from cluster $k$ to cluster $i$:
#
# $$\begin{aligned} \mu_i &= b_i + \sum_k a_{ki} \, f(x_k) \, W_{ki}, \\
#   L &= F + \omega \sum |a_{ki}| + \eta \, ( \operatorname{tr} e^{A \circ A} - 6 ). \end{aligned}$$
#
# $F$ is the energy, and the image is intervened on. The GELU $f$ can also come after the weights.
# Only the acyclic prior has $\eta > 0$. Negative samples replace the label's energy
# $E = \frac12 \lVert e \rVert^2$ by $(E - k)^2$, with $k = 1$ on the rows with a wrong label and 0
# on the others.
#
# ### Why we change the paper
#
# - **No edge enters the image.** Such an edge predicts nothing once the image is intervened on, but
#   it closes cycles, so the prior weakens the image's own edges.
# - **Free clusters start by a *forward pass*,** as in the authors' library: each is set to its
#   prediction in turn, and the label is clamped only afterwards.
# - **Eq. 14 is halved.** As printed, it asks that the label's $\lVert e \rVert^2$ be 1 on a row
#   with a wrong label. A right prediction makes that 2, so the equation works against right
#   predictions. The authors' library has $\frac12 \lVert e \rVert^2$ as a node's energy, which a
#   right prediction makes exactly 1.
# - **Under the acyclic prior with iPC, no neuron predicts itself,** which halves the cost.
#
# The first adjacency is open. Adam moves a strength by about its learning rate in an update, so
# from 1 the acyclic prior would need some 50,000 updates to prune an edge.
#
# ### What each choice is worth

# %%
if choices.status.eq("ok").any():
    say("""
        These are exploration: one short run each, scored on validation images. A row with a plus
        adds its choice to the last such row. Under plain PC, 32 steps do worse than 8, most likely
        because the hidden clusters have time to absorb the label's error, so that the image's edges
        stop learning. iPC and small steps both avoid that.
    """)
    for method in choices.method.unique():
        page.table(
            tables.readings(results, method),
            f"{method}. Unless a row says otherwise: {tables.base_of(results, method)}.",
            answers="Fig. 24" if method == L1_ALONE else "Fig. 5d",
            columns={
                "cycles": "The clusters that predict one another (⇄) or themselves (↺).",
                tables.TUNED: "The validation error after fine-tuning.",
            },
            folded=method,
        )
else:
    say("This run does not measure those choices. The book of the `full` run does.")

# %% [markdown]
# ### Other runs that saw test images

# %%
if whole:
    say("""
        These runs of the paper's methods were scored on test images under other recipes, and enter
        no verdict. [The table of looks](verdicts.md#every-look-at-test-data) says what changed
        after them.
    """)
    page.table(
        tables.set_aside(results),
        """Each seed's test error, in percent. A run of negative samples from seed 13 on is scored
        at its best epoch. One that diverged before it had a score counts as 90.""",
        columns={
            "commit": "The code that trained it, whose settings are its recipe.",
            tables.TUNED: "The test errors after fine-tuning.",
        },
    )
else:
    say("The book of the `full` run lists them.")

# %% [markdown]
# ### Our recipe
#
# It has the same local updates, and differs in these ways:
#
# - Hidden clusters start from two sweeps of prediction, made before the label is clamped, and then
#   relax for two steps. An edge out of the label then only adds error, and dies.
# - Pixels are centred, and go into their edges without the activation.
# - Strengths stay between 0 and 1, and learn fast.
# - Learning rates warm up, and then fall on a cosine.
# - On digits, fine-tuning may hide a share of the pixels at random (*dropout*), and give the label
#   a cross-entropy in place of its squared error (*a softmax label*).
#
# Its error on digits may be a little optimistic, since
# [test images were seen](verdicts.md#every-look-at-test-data) while it was developed.

# %%
if len(tuning := results.select(part="tuning")):
    table = summary(tuning, ["options"], {"validation_error": ("validation error", 2)})
    page.table(table, "Its last options were chosen by MNIST's validation error, in percent.")
