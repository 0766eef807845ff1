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
profile = "quick"
saved = ""

# %%
from benchmarks.chapters import OURS
from benchmarks.chapters.architecture import figures, tables
from benchmarks.chapters.architecture.claims import ended_early, is_stand_in, options_of
from benchmarks.chapters.architecture.experiment import (
    ACYCLIC,
    AS_LAYERS,
    DIVERGING,
    L1_ALONE,
    NEGATIVES,
    SMALL_STEPS,
)
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace

page = Page("architecture", Workspace(profile, saved))
results = page.results
main, choices = results.select(part="main"), results.select(part="choices")
threshold = results.settings["threshold"]

# %% [markdown]
# ## The set-up
#
# The graph has six clusters of neurons: the image, four hidden ones and the label. Each predicts
# the others and itself. Every such edge has a strength, and the table of strengths is the
# *adjacency*. A penalty of weight ω pushes all strengths towards zero. There are three ways to
# train:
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
# Plain PC moves the weights once for each batch, after relaxing. *iPC* moves them at every step of
# relaxation. The paper uses both, and does not say which it used here. To try such choices quickly
# we use *stand-ins*, which have smaller batches and fewer of them.
#
# ## The answer

# %% tags=["remove-input"]
digits = select(main, setting="mnist").groupby("method")
before, after = digits.error_before_pruning.mean(), digits.error.mean()


def reading(method: str, words: str) -> float:
    own = select(choices, method=method)
    return own[own.options.str.contains(words)].validation_error_before_pruning.item()


negatives, why = f"{before[NEGATIVES]:.1f}% of the test images wrong", ""
if len(choices):
    why = f"""Both priors use iPC. At the paper's 32 steps of relaxation, a stand-in of the acyclic
    prior ends with {reading(ACYCLIC, "32 steps"):.1f}% of the validation images wrong under plain
    PC, and {reading(ACYCLIC, "iPC"):.1f}% under iPC."""
    negatives += " at its best epoch"
    ended = ended_early(results, select(main, method=NEGATIVES, setting="fashion-mnist"))
    if ended.any():
        why = f"""That method is brittle: on clothes, {ended.sum()} of its {len(ended)} runs diverge
    after their best epoch. {why}"""
page.answer(f"""
    **With the acyclic prior, the graph gets {before[ACYCLIC]:.1f}% of MNIST's test images wrong,
    and {after[ACYCLIC]:.1f}% after fine-tuning.** The paper reports 3.2%, and under 2%. With
    negative samples it gets {negatives}, where the paper reports 3.5%. {why}

    Our own recipe gets {before[OURS]:.2f}% wrong before fine-tuning, and {after[OURS]:.2f}% after.
""")
page.verdicts()

# %% [markdown]
# ## The evidence

# %%
SHAPES = {
    "shapes": "The shape of the strong edges that feed the label, with the number of seeds.",
    "shape": "The shape of the strong edges that feed the label.",
    "cycles": "The clusters that predict one another (⇄), and those that predict themselves (↺).",
}
page.table(
    tables.errors(results),
    f"""Test error in percent, as the mean and deviation over seeds. {OURS} is our own recipe. The
    paper's best graphs have two layers, and the verdicts on accuracy do not test that.""",
    answers="Fig. 5d",
    columns=SHAPES,
)

# %% tags=["remove-input"]
if len(choices):
    say("""
        ### What the unstated choices are worth

        The paper does not say how the free clusters start, how pixels are scaled, or what the first
        weights and strengths are. A *forward start*, as in its authors' library of the time, sets
        each cluster to its prediction in turn, and clamps the label only afterwards. An edge into
        the image predicts nothing once the image is intervened on, but it closes cycles, so the
        prior then weakens the image's own edges.

        A stand-in with plain PC makes a tenth of the updates of 300 epochs, at ten times the
        learning rates. It relaxes for 8 steps, and that flatters it. The likely reason is that in
        the paper's 32, the hidden clusters have time to absorb the label's error, so the image's
        edges stop learning. iPC also learns from the first steps, while that error is still large.
        Its stand-in has the paper's own rates. Fine-tuning is by plain PC, so it takes few steps.
    """)
    page.table(
        tables.choices(results, ACYCLIC),
        """The acyclic prior under each reading, in one stand-in each, with the error in percent. A
        plus adds a choice to the last row that has one. A row with no plus is a side trial.""",
        answers="Fig. 5d",
        columns=SHAPES,
    )
    say("""
        Under plain PC no reading of negative samples came near the paper. Its penalty is then so
        strong that only an edge or two survive, and wrong labels do not stop the label from
        predicting itself. Under iPC, Table 3's own values leave one hidden cluster, as the paper
        describes. With Eq. 14 as printed, the direct edge stays too, and so does an edge back from
        the label. The next section has the reading that we judge.
    """)
    page.table(
        tables.choices(results, NEGATIVES),
        """The readings of negative samples that led us to iPC. On MNIST all take Eq. 14 as
        printed, and all but the last are stand-ins with plain PC. From the third on, each changes
        the second. γ is the size of a step of relaxation, which Table 3 sets to 0.8. The runs on
        clothes have iPC, the next section's ½‖e‖², and the GELU before the weights.""",
        answers="Fig. 5d",
        columns=SHAPES,
    )
    page.table(
        tables.choices(results, L1_ALONE).loc["mnist"],
        """The L1 penalty alone on MNIST. Only with a forward start is the loop the label's own.
        With diagonals, a cluster's edge to itself lets each neuron predict itself, as in the
        paper's text. Without them the loop forms later.""",
        answers="Fig. 24",
        columns=SHAPES,
    )
    again = results.settings["parts"]["choices"]["methods"][DIVERGING]
    say("""
        ### How to read negative samples

        The paper's Eq. 14 asks that the label's squared error ‖e‖² be 1 on a row with a wrong
        label. But if the graph predicts the right digit, that error is 2. So, as printed, the
        equation works against right predictions. It is also of the fourth power, so a step of
        relaxation of fixed size overshoots once the weights into the label have grown. The seed on
        which we chose iPC did not diverge, but fresh ones did. We took the first of those, and
        changed one thing at a time.

        In the authors' library a node's energy is ½‖e‖², and a right prediction of a wrong label
        makes that exactly 1. **Read on that energy, Eq. 14 gives the paper's graph at Table 3's own
        values:** one hidden cluster, no direct edge and no cycle. We found no code of the authors'
        for this experiment, so it remains our guess.
    """)
    page.table(
        tables.divergence(results),
        f"""Seed {again["seeds"][0]} of negative samples on MNIST, under iPC, for at most
        {again["options"]["epochs"]:g} epochs. The error is in percent, at the best epoch. All rows
        have the GELU before the weights, and all but the last take Eq. 14 as printed.""",
        answers="Fig. 5d",
        columns={"epochs": "How many whole epochs it trained for.", **SHAPES},
    )
    say("""
        The paper's errors need one thing more. Its Eq. 2 applies the GELU to an edge's source, but
        App. G.2 builds each edge as a layer with a GELU, which comes after the weights. With the
        *GELU first*, errors level off more than a point above the paper's. **With App. G.2's edges
        they come back, and we judge that reading.** The first adjacency matters too: from 0.3, the
        graph loses its hidden clusters on clothes, and a linear classifier is left.
    """)
    page.table(
        tables.choices(results, AS_LAYERS).loc["fashion-mnist"],
        """What each choice is worth to negative samples on clothes, in one stand-in each. Each row
        changes one thing in the first. The error is in percent, at the best of six looks.""",
        answers="Fig. 5d",
        columns=SHAPES,
    )
    say("""
        **The errors come back, but training does not stay stable.** On digits every run ends with
        the paper's two layers. On clothes every run diverges within an epoch or so of its best,
        while edges are still being pruned. A user must therefore stop by validation images, which
        the paper does not mention, though it does call the method brittle. The likely cause is a
        fixed step on an energy of the fourth power, as the weights into the label grow.

        They grow because the penalty keeps shrinking the strengths that are left. A strength can
        thus sink below our threshold while its edge still works, and the graph is then named empty.
    """)
    page.table(
        tables.negative_runs(results),
        """Each run of negative samples on a fresh seed, with errors in percent. We had judged the
        rows "GELU first" before. Their adjacency starts at 0.3 on digits, and at 0.5 on clothes
        unless the row says 0.3.""",
        answers="Fig. 5d",
        columns={
            "direct": "The strength of the edge from the image to the label, at the best epoch.",
            "hidden": "That of the weaker edge on the best way through one hidden cluster.",
            "late gain": "How far the best validation error falls in the run's second half.",
        },
    )

# %% [markdown]
# ### The adjacency over time

# %%
HISTORY = """Each line is the strength of one edge in the first seed, and the dotted line is the
    threshold. The graphs show the edges above it, wider if stronger and orange if backwards. A ring
    is an edge from a cluster to itself."""
page.figure(
    figures.history(results, "mnist", (L1_ALONE, ACYCLIC, NEGATIVES, OURS)),
    f"The graph that each recipe learns on MNIST. {HISTORY}",
    answers=["Fig. 5b", "Fig. 24"],
)

# %% [markdown]
# ### An irrelevant image
#
# The reading that we chose for accuracy does not follow the paper's Fig. 5b: the irrelevant image
# keeps its edges. A second reading does, and we call it *small steps*. It is plain PC, and differs
# in four ways:
#
# - Relaxation descends the batch's *mean* energy, so a step is γ / 512. The hidden clusters then
#   have little time to absorb the label's error.
# - An edge applies the GELU after its weights, as App. G.2 says.
# - Pixels lie in [0, 1], as in the MNIST example of the authors' library.
# - The adjacency starts at 0.01, so an edge must earn its strength.

# %%
page.figure(
    figures.history(results, "2-mnist", (ACYCLIC, OURS)),
    f"The graph that is learned beside an irrelevant image. {HISTORY}",
    answers="Fig. 5b",
)
ROUTES = {
    "irrelevant, early": "Its strongest edge, after a third of the training.",
    "hidden, at the end": "The weaker edge of the best way through one hidden cluster.",
    "direct leads for": "The share of the training before another edge out of the image beats it.",
}
page.table(
    tables.two_images(results, "main"),
    "The strengths of the edges out of the images, in each run. The error is in percent.",
    answers="Fig. 5b",
    columns=ROUTES,
)

# %% tags=["remove-input"]
if len(choices):
    say("""
        **The order of events is the paper's, and the timing is not.** The paper's direct edge leads
        for 100 epochs, which is 40% of its 250, and ours for far less. Our earlier rule asked for a
        third, and these runs would fail it. The picture differs in three more ways:

        - The irrelevant image is not cut at once. Its edges first grow with the others, and then
          fade.
        - The direct edge leads only among the edges out of the image, which are what the rule
          compares. Those from the hidden clusters to the label are soon stronger.
        - More than one hidden cluster can survive, where the paper ends with one.

        The picture needs a first adjacency in a narrow range. From less, no hidden cluster grows.
        From more, the direct edge leads for longer, but the irrelevant image keeps more strength.
    """)
    page.table(
        tables.two_images(results, "choices"),
        """The same strengths, in one stand-in each of the acyclic prior. The first four have the
        reading that we chose for accuracy, with plain PC. Each row that begins "the same" changes
        one thing in small steps.""",
        answers="Fig. 5b",
        columns=ROUTES,
    )
    say("""
        Small steps may be nearer to the authors' code than iPC is, as they also bring the acyclic
        prior close to Fig. 5d. We found them after the runs on accuracy, and have only stand-ins
        for one image. With negative samples they do worse than iPC on clothes. On digits they do
        about as well, but only if ω is weighed against a batch's summed energy, and the graph then
        keeps a loop and the direct edge.
    """)
    page.table(
        tables.choices(results, "Small steps").query("data != '2-mnist'"),
        """Small steps on one image, in one stand-in each. Negative samples take Eq. 14 as printed,
        and their error is the best of twelve looks.""",
        answers="Fig. 5d",
        columns=SHAPES,
    )

# %% [markdown]
# ### A low energy is not accuracy
#
# The penalties see an edge's strength, but a prediction uses the strength times the weights. A weak
# edge can therefore grow its weights, and free clusters can then absorb any label at almost no
# cost. Once the energy is near zero, the image's edges have no error left to learn from.

# %%
page.figure(
    figures.energy_and_error(results),
    """Energy and error on MNIST. A band runs from the best seed to the worst. A run that diverges
    is drawn up to there.""",
)

# %% [markdown]
# ### The sweep of ω

# %% tags=["remove-input"]
if len(choices):
    say("""
        **The shapes come back, but the claim passes narrowly.**

        - Negative samples give the paper's three shapes. Their complete graph does not classify at
          the lowest ω. At the next it is still losing edges, so we ran it for longer, and every run
          diverged before it settled. The rule counts those by their last shape. Had they all
          settled on another, the claim would be open.
        - The acyclic prior gives three layouts, which is the least that the rule takes for "many".
          One of them is empty: a linear classifier whose edge is under our threshold. Under plain
          PC it keeps cycles, and would not pass.
        - The paper's best graph always has two layers. Under the acyclic prior ours are deeper,
          unless ω is far above Table 3's.
    """)

# %%
size = "of a stand-in " * is_stand_in(results, ACYCLIC, "sweep")
page.figure(
    figures.sweep(results),
    f"""The strong edges at the end {size}on MNIST, for the first seed, with the test error. An
    empty graph can still classify, through weak edges with large weights. In the full runs, the
    error of negative samples is that of their best look.""",
    answers="Appendix G.2",
)
page.table(
    tables.sweep(results),
    "Every seed of the sweep, with the test error in percent.",
    answers="Appendix G.2",
    columns={"layouts": "Each shape, with its number of hidden clusters and of seeds."},
    folded="All seeds",
)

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
# $F$ is the energy, and the image is intervened on. Only the acyclic prior has $\eta > 0$. Negative
# samples replace the label's energy $E = \frac12 \lVert e \rVert^2$ by $(E - k)^2$, with $k = 1$ on
# the rows with a wrong label and 0 on the others. The paper prints its Eq. 14 without the half,
# and the brief runs of `quick` take it so. The GELU $f$ can also come after the weights.

# %%
page.table(
    tables.settings(results),
    "The settings of the paper's recipes on MNIST, as they are run here.",
    answers="Table 3",
    columns={
        "γ": "The size of a step of relaxation.",
        "α": "The learning rate of the weights.",
        "β": "The learning rate of the adjacency.",
        "η": "The weight of the penalty on cycles.",
    },
)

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
# Its options were chosen on validation images, and frozen before the reported seeds ran. Earlier
# versions were scored on the same test images, so its error on digits may be a little optimistic.

# %%
if len(tuning := results.select(part="tuning")):
    table = summary(tuning, ["options"], {"validation_error": ("validation error", 2)})
    page.table(table, "How the last options were chosen, by MNIST's validation error in percent.")

# %% [markdown]
# ### Deviations from the paper

# %% tags=["remove-input"]
listed, small = options_of(results, ACYCLIC), options_of(results, SMALL_STEPS)
say(f"""
    - Under iPC the acyclic prior trains for {listed["epochs"]:g} epochs, and is scored at the last.
      The paper gives no length for its errors, but its Fig. 5b runs for over 250. We have not run
      iPC for that long, and its error may rise again, as plain PC's does.
    - Negative samples train for {options_of(results, NEGATIVES)["epochs"]:g} epochs, or until they
      diverge. In the full runs, validation images choose the epoch that is scored.
    - A cluster has {listed["hidden"][0]} neurons (the paper: 128). Products are in
      {listed["products"]} if the processor has that type.
    - The paper gives no first adjacency. Ours is {listed["structure"]["start"]:g} for the acyclic
      prior, and {options_of(results, NEGATIVES)["structure"]["start"]:g} for negative samples.
      Adam moves a strength by about β in an update, so from 1 the acyclic prior would need some
      50,000 updates to prune an edge.
    - The paper gives no threshold. Ours is {threshold:g}.
    - An edge applies the GELU to its source, as in the paper's Eq. 2. Small steps, and the full
      runs of negative samples, apply it after the weights, as in its App. G.2.
    - Small steps train for {small["epochs"]:g} epochs. They relax in {small["steps"]} steps, which
      add up to 32 of γ / 512. So few are enough: a test compares the updates of 2 steps and of 32,
      and the full runs compare a stand-in of each.
    - A cluster's map to itself has no diagonal, which halves the cost, unless a reading says
      otherwise or its edges are layers. The label can still predict itself, as its ten neurons add
      up to 1. In the full runs, L1 alone has diagonals, since its claim is about that loop.
    - The last 5,000 training images validate, and are not trained on. They are a little easier
      than the test images.
""")
