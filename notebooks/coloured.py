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
profile = "quick"
saved = ""

# %%
from benchmarks.chapters import OURS, PAPER
from benchmarks.chapters.coloured import figures
from benchmarks.chapters.coloured.claims import paintings
from benchmarks.chapters.coloured.experiment import BILINEAR, BLIND
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace

page = Page("coloured", Workspace(profile, saved))
results = page.results
settings, main = results.settings, results.select(part="main")
listed = settings["parts"]["main"]["methods"][PAPER]["options"]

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
# Beside it stand our own recipe and two references. *Blind to colour* turns the digit exactly, and
# paints it in the mean colour. *Exact bilinear* has the right colour, and turns it bilinearly.
#
# ## The answer

# %% tags=["remove-input"]
judged = paintings(results)
sampling = judged.setting.iloc[0]
errors = select(main, setting=sampling).groupby("method").mse_unseen.mean()
blurred = select(main, setting="nearest", method=BILINEAR).mse_unseen.mean()
narrow = f""" It is {listed["edge"]["width"]} units wide here, where the paper's has 1,024, so this
    cannot refute the paper."""
page.answer(f"""
    **On unseen digits, with {sampling} turning, the paper's network has a mean squared error of
    {judged.mse_unseen.mean():.4f}. The paper reports 0.0008.**{narrow * settings["reduced"]}

    Our own recipe has {errors[OURS]:.5f}, because it assumes more. A model that is blind to colour
    has {errors[BLIND]:.4f}. Against nearest pixels, an exact but bilinear turn has {blurred:.5f},
    which suggests that the paper's targets were bilinear too.
""")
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
for name, (query, theirs) in QUERIES.items():
    caption = f"{query} The first column is what was seen. These are from the first seed."
    page.figure(figures.counterfactuals(results, name), caption, answers=theirs)

# %% [markdown]
# ### The size of the hidden node
#
# The six colours lie in a plane, so our linear map needs a hidden node of at least two units.

# %%
page.figure(
    figures.hidden_size(results),
    "The error against the hidden node's size. A band runs from the best seed to the worst.",
    answers="Fig. 4c",
)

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
    page.table(table, "The learning rates were chosen on validation digits, with one seed.")

# %% [markdown]
# ### The runs

# %% tags=["remove-input"]
say(f"""
    The last layer of a narrow network cannot span the images, however long it trains. Each protocol
    scores {settings["scored"]:,} digits. We did not run CFQP, whose error of 0.001 is quoted from
    the paper.
""")
