# %% [markdown]
# # Coloured-MNIST counterfactuals
#
# ## The claims
#
# You see a grey digit, and the same digit once it was painted and turned. What would it have looked
# like, had it been turned by another angle? The paper says that a PC graph can draw that picture,
# though it is never told the colour. It says that it does so better than CFQP, and that it also
# copes with an unseen angle and with another colour.

# %% tags=["parameters"]
# A size that is None is that of params.yaml, or of a larger profile.
samplings = None  # How digits are turned: "nearest", "bilinear" or both.
rows = None  # The training digits, up to 42,000.
seeds = None  # The runs of each model.
epochs = None  # Their length. A fraction stops within an epoch.
methods = None  # Such as ["PC graph", "Blind to colour"].

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
from benchmarks.chapters import OURS, PAPER
from benchmarks.chapters.coloured import figures
from benchmarks.chapters.coloured.recipes import BILINEAR, BLIND, Settings
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import listing, say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace

page = Page(
    "coloured",
    Workspace(profile, saved, folder),
    samplings=samplings,
    rows=rows,
    seeds=seeds,
    epochs=epochs,
    methods=methods,
)
results = page.results
settings, main = Settings.of(results), results.select(part="main")
sampling = settings.judged_sampling

# %% [markdown]
# ## The set-up
#
# A grey digit is painted in one of six hidden colours, and turned by an angle of up to 35°. Digits
# with more ink are turned a little further (De Brouwer 2022). Turning takes the *nearest* pixel, as
# the original data do, or is *bilinear*, which blends four pixels and gives easier targets.

# %%
page.figure(
    figures.set_up(),
    "The shaded variables are observed. The graph's one edge is a network of all three causes.",
    answers="Fig. 4c",
)

# %% [markdown]
# The graph never sees a colour or a counterfactual. To answer, it clamps the facts and relaxes its
# hidden node from zero, which is the *abduction*. It then sets the angle, and predicts the outcome.
#
# Here are those steps with the library alone, on a toy with a linear edge: an outcome of three
# channels is a hidden colour plus twice an angle. The graph learns from angles and outcomes, and
# redraws a case at an angle that is larger by 1. Each channel should rise by 2 and keep its colour.

# %% tags=["show-input"]
import torch

import pc_engine as pce

torch.manual_seed(0)
angle, colour = torch.randn(500, 1), 3 * torch.randn(500, 1) * torch.tensor([1.0, 0.0, -1.0])
outcome = colour + 2 * angle
nodes = {"angle": 1, "hidden": 1, "outcome": 3}
graph = pce.PCGraph(nodes, [("angle", "outcome"), ("hidden", "outcome")], bias=False)
optimizer = torch.optim.Adam(graph.parameters(), 0.05)
query = {"start": "zeros", "steps": 10, "rate": 0.03}
for _ in range(100):
    graph.learn(optimizer, given={"outcome": outcome}, do={"angle": angle}, **query)
hidden = graph.relax(given={"outcome": outcome[:1]}, do={"angle": angle[:1]}, **query)["hidden"]
redrawn = graph.relax(
    do={"angle": angle[:1] + 1, "hidden": hidden}, **query | {"start": "prediction"}
)
cases = {"seen": outcome[:1], "redrawn": redrawn["outcome"], "true": outcome[:1] + 2}
{name: [round(channel, 1) for channel in case[0].tolist()] for name, case in cases.items()}

# %% [markdown]
# Beside the paper's graph stand our own recipe and two references. *Blind to colour* turns the
# digit exactly, and paints it in the mean colour. *Exact bilinear* has the right colour, and turns
# it bilinearly.

# %% tags=["remove-input"]
say(f"This run has {listing(main.method.unique())}, with {listing(settings.samplings)} turning.")

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
errors = select(main, setting=sampling).groupby("method", sort=False).mse_unseen.mean().dropna()
blurred = select(main, setting="nearest", method=BILINEAR).mse_unseen.dropna()
scores = listing(f"{error:.5f} for {name}" for name, error in errors.items())
first = f"**On unseen digits, with {sampling} turning, the mean squared error is {scores}.**"
others = []
if PAPER in errors:
    first = f"""**On unseen digits, with {sampling} turning, the paper's network has a mean squared
    error of {errors[PAPER]:.4f}. The paper reports 0.0008.**"""
    if (width := settings.planned(part="main", method=PAPER)[0].options["edge"]["width"]) < 1024:
        first += f""" It is {width} units wide here, where the paper's has 1,024, so this cannot
        refute the paper."""
    if OURS in errors:
        why = ", because it assumes more" if errors[OURS] < errors[PAPER] else ""
        others.append(f"Our own recipe has {errors[OURS]:.5f}{why}.")
    if BLIND in errors:
        others.append(f"A model that is blind to colour has {errors[BLIND]:.4f}.")
if len(blurred):
    others.append(
        f"Against nearest pixels, an exact but bilinear turn has {blurred.mean():.5f}, which "
        "suggests that the paper's targets were bilinear too."
    )
first = " ".join(first.split()) if len(errors) else "**This run has no scores to compare.**"
page.answer(f"{first}\n\n{' '.join(others)}")
page.verdicts()

# %% [markdown]
# ## The evidence

# %%
TITLES = {
    "mse_original": "original",
    "mse_unseen": "unseen",
    "mse_40": "40°",
    "mse_colour": "colour",
    "mse_both": "both",
}
scaled = main.assign(sampling=main.setting, **{name: 1000 * main[name] for name in TITLES})
table = summary(scaled, ["sampling", "method"], {n: (title, 2) for n, title in TITLES.items()})
page.table(
    table.loc[main.setting.unique()],
    """The squared error for each pixel and channel, times 1,000, as the mean and deviation over
    seeds. The paper reports 0.8 ± 0.2.""",
    answers="Fig. 4c",
    columns={
        "original": "Digits that were trained on, at a new angle. This is De Brouwer's protocol.",
        "unseen": "MNIST's test digits, at a new angle. The next columns use them too.",
        "40°": "An angle that training never shows.",
        "colour": "The same angle, in the colour of another digit.",
        "both": "A new angle and another digit's colour together.",
    },
)

# %%
QUERIES = {
    "angle": ("The angle is set.", "Fig. 4c"),
    "colour": ("The hidden node h is set to the value that another row gave it.", "Fig. 4c"),
    "both": ("The angle and the hidden node h are set together.", "Fig. 21"),
}
if results.pictures:
    for name, (query, theirs) in QUERIES.items():
        caption = f"{query} The first column is what was seen. These are from the first seed."
        page.figure(figures.counterfactuals(results, name), caption, answers=theirs)
else:
    say("This run has no trained model whose pictures we could show.")

# %% [markdown]
# ### The size of the hidden node
#
# The six colours lie in a plane, so our linear map needs a hidden node of at least two units.

# %%
if len(results.select(part="sweep", status="ok")):
    page.figure(
        figures.hidden_size(results, sampling),
        f"""The error against the hidden node's size, with {sampling} turning. A band runs from the
        best seed to the worst.""",
        answers="Fig. 4c",
    )
else:
    say("This run does not vary the hidden node's size.")

# %% [markdown]
# ## Details
#
# ### Our recipe
#
# In the paper the edge is a stack of tanh layers. In our recipe, channel $c$ of pixel $p$ is
#
# $$\hat y_{c,p} = (b + W h)_c \; x_{\theta(t)\,p},$$
#
# where $x$ is the digit, $t$ the angle and $h$ the hidden node. The affine map $\theta$ is cubic in
# $t$ and starts as the identity, and a learned sharpness decides how pixels are sampled.
#
# **It wins by what it assumes**, which is that the angle moves pixels, and that the hidden cause
# scales the channels. It learns that the move is a rotation, which one, and the colours. The
# paper's edge assumes none of that, and would suit other data as well as these.

# %%
if len(tuning := results.select(part="tuning")):
    table = summary(tuning, ["method", "options"], {"mse_unseen": ("validation MSE", 5)})
    page.table(table, "The options were chosen on validation digits, with one seed.")

# %% [markdown]
# ### The runs

# %% tags=["remove-input"]
say(f"""
    The last layer of a narrow network cannot span the images, however long it trains. Each protocol
    scores {settings.scored:,} digits. We did not run CFQP, whose error of 0.001 is quoted from the
    paper.
""")
