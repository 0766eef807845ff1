# %% [markdown]
# # Coloured-MNIST counterfactuals

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%

from benchmarks.chapters import OURS, PAPER
from benchmarks.chapters.coloured import figures
from benchmarks.chapters.coloured.experiment import BILINEAR, BLIND
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import say, show_table, summary
from benchmarks.harness.pages.verdicts import notice, show_verdicts
from benchmarks.harness.results import select
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
results = run("coloured", workspace)
settings, main = results.settings, results.select(part="main")
nearest = select(main, setting="nearest").groupby("method").mse_unseen.mean()

# %% tags=["remove-input"]
say(f"""
    **On unseen digits the paper's network, at the size run here, has a counterfactual MSE of
    {nearest[PAPER]:.4f}, and our recipe one of {nearest[OURS]:.5f}.** The paper reports 0.0008. A
    model that is blind to colour scores {nearest[BLIND]:.4f}, and an exact but bilinear rotation
    {nearest[BILINEAR]:.5f}.
""")
notice(results, workspace)

# %% [markdown]
# ## The data and the method
#
# A grey digit $x$ is painted in one of six hidden colours, and turned by an angle $t$ of up to 35°,
# which the digit's ink raises (De Brouwer 2022). Given $x$, $t$ and the outcome $y$, what would $y$
# have been at another angle? Turning takes the *nearest* pixel, as the original data do, or is
# *bilinear*, which gives smoother and easier targets.
#
# The graph has one edge, from $x$, $t$ and a hidden node $h$ of size $d_h$ into $y$. It never sees
# a colour or a counterfactual. To answer, it clamps the facts and relaxes $h$ from 0 (abduction),
# sets the angle (action), and predicts $y$ (prediction).
#
# In the paper the edge is a stack of tanh layers. In our recipe it is
#
# $$\hat y_{c,p} = (b + W h)_c \; x_{\theta(t)\,p},$$
#
# where $\theta$ is an affine map, cubic in $t$, that starts as the identity, and a learned
# sharpness decides how pixels are sampled. **It wins by what it assumes**: that the angle moves
# pixels, and that the hidden cause scales the channels. It learns that the move is a rotation,
# which one, and the colours. The paper's edge assumes none of that, and would suit other data as
# well as these.
#
# ## Verdicts

# %%
show_verdicts("coloured", results, workspace)

# %% [markdown]
# ## Results
#
# The squared error for each pixel and channel, × 1,000: the mean and deviation over seeds. The
# *original* protocol asks about digits that were trained on. The other columns use MNIST's test
# digits: at a new angle, at 40°, which training never shows, in another digit's colour, and both.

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
show_table(table.loc[main.setting.unique()])

# %%
QUERIES = {
    "angle": "do(angle)",
    "colour": "do(h), with the h that was abduced for another row",
    "both": "do(angle, h)",
}
for name, query in QUERIES.items():
    caption = f"{query}. The first column is the fact. First seed, nearest pixels."
    show_figure(figures.counterfactuals(results, name), caption)

# %% [markdown]
# ### The size of the hidden node
#
# The six colours lie in a plane, so our linear map needs $d_h \geq 2$.

# %%
show_figure(
    figures.hidden_size(results), "Nearest pixels. A band runs from the best seed to the worst."
)
if len(tuning := results.select(part="tuning")):
    table = summary(tuning, ["method", "options"], {"mse_unseen": ("validation MSE", 5)})
    show_table(table, folded="How the learning rates were chosen")

# %% [markdown]
# ## Deviations from the paper

# %% tags=["remove-input"]
listed = settings["parts"]["main"]["methods"][PAPER]["options"]
say(f"""
    - The paper's network is {listed["edge"]["width"]} wide (the paper: 1,024), and trains for
      {listed["epochs"]:g} of its 128 epochs in batches of {listed["batch"]} (256), with
      T = {listed["steps"]} (16) and α = {listed["learning_rate"]:g} (5e-05).
    - The paper gives no d_h, and does not say how the three codes are joined. We take
      {listed["hidden"]}, and add them. The angle is divided by 35.
    - The outcome has 3 × 784 values. The paper's 784 cannot hold a colour.
    - Each protocol scores {settings["scored"]:,} digits. CFQP is not run: its 0.001 is quoted from
      the paper.
""")
