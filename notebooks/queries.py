# %% [markdown]
# # Causal queries

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%

from benchmarks.chapters import PAPER
from benchmarks.chapters.queries import figures
from benchmarks.chapters.queries.claims import beside_dowhy
from benchmarks.chapters.queries.experiment import (
    LINKS,
    TRUTH,
    on_papers_graphs,
    on_scms,
    paper_epochs,
)
from benchmarks.datasets.scms import featured
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import say, show_table, summary
from benchmarks.harness.pages.verdicts import notice, show_verdicts
from benchmarks.harness.results import select
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace
from benchmarks.tasks.queries import NAMES

workspace = Workspace(profile, saved)
results = run("queries", workspace)
trials, main, settings = on_scms(results), on_papers_graphs(results), results.settings
graphs, epochs = settings["data"]["graphs"], paper_epochs(settings)

# %% tags=["remove-input"]
error = main.groupby(["method", "part"]).cf_mse.mean(skipna=False)
share = results.tables["abduction"].set_index(["exogenous_error", "steps"]).share
say(f"""
    **After {epochs:,} epochs of the paper's recipe, a counterfactual is off by
    {error[PAPER, "linear"]:.1f}% of a standard deviation on the linear structural causal models
    (SCMs), and by {error[PAPER, "non-linear"]:.1f}% on the
    non-linear ones.** Least squares is off by {error["Least squares", "linear"]:.1f}% and
    {error["Least squares", "non-linear"]:.1f}%. The library's default recipe, which is ours and
    earns no verdict, is off by {error["pc-engine default", "linear"]:.1f}% and
    {error["pc-engine default", "non-linear"]:.1f}%.

    These figures need a generous reading of the paper. Its appendix answers queries in 8 small
    steps, which recover {share["dropped", 8]:.0%} of the noise. We relax to the end, as its main
    text says: see {{ref}}`abduction`.
""")
notice(results, workspace)

# %% [markdown]
# ## The method
#
# A predictive-coding graph holds a value $x_i$ at each node, and predicts it from the node's
# parents. Its energy is the sum of the squared errors:
#
# $$F = \tfrac12 \sum_i \|e_i\|^2, \qquad e_i = x_i - \sum_{k \in \mathrm{pa}(i)} f_{ki}(x_k).$$
#
# A query clamps some nodes and lets the others *relax*. Each moves against its own error and
# towards its children's, which is gradient descent on $F$ with local signals only:
#
# $$\Delta x_i = \gamma \Big( -e_i + \sum_{j \in \mathrm{ch}(i)} f'_{ij}(x_i)^\top e_j \Big).$$
#
# Learning then moves each edge's weights to lower the error at its target. The three kinds of query
# differ only in what is clamped.
#
# | Query | Question | In the graph |
# |---|---|---|
# | Association | What goes with $x_j = s$? | Clamp $x_j$. Its error still pulls on its parents. |
# | Intervention | What if we set $x_j = s$? | Clamp $x_j$, and set $e_j = 0$. |
# | Counterfactual | What if it had been $s$ here? | Infer this row's noise, then intervene. |
#
# For counterfactuals each variable gets an exogenous parent $u_i$, its noise, so that
# $x_i = f_i(\mathrm{pa}_i) + u_i$. *Abduction* clamps the facts and relaxes $u$. *Action* clamps
# $u$ and intervenes. *Prediction* relaxes the other variables. A sample is a prediction from
# $u_i \sim N(\mu_i, \sigma_i^2)$, fitted to the noise of the training rows.
#
# The *PC graph* answers by `PCGraph.relax`, run to a tolerance. Abduction descends on
# the values of $u$. Prediction relaxes the errors in place of the values, which has the same
# minimum; with nothing clamped downstream, its first sweep already lands there. The *pc-engine
# default* never relaxes: it fits by regression, and answers in closed form.

# %% tags=["remove-input"]
data = settings["data"]
say(f"""
    Each model learns from {data["rows"]:,} rows, the PC graph for {epochs:,} epochs, and is scored
    on {data["test_rows"]:,} new ones, over {data["seeds"]} seeds. Every variable with descendants
    is set to its mean plus {", ".join(map(str, settings["shifts"]))} times its deviation, and its
    descendants are scored. Columns are z-scored and scores multiplied by 100; lower is better.
""")

# %% [markdown]
# MMD is a kernel distance between two samples. MAE, MeanE and StdE compare their means and
# deviations. For counterfactuals and noise, MAE is the mean absolute error, "MSE" the mean of
# $\|x - \hat x\|_2$ over the number of columns (it is not squared), and SSE its deviation. The
# *true SCM* is scored against a second sample from itself: that floor is what a perfect model gets.
# The PC graph and least squares sample from the floor's own random numbers. Our default and DoWhy
# draw their own, so chance alone can put their MMD a little above or below it.
#
# ## Verdicts

# %% tags=["remove-input"]
show_verdicts("queries", results, workspace)

# %% [markdown]
# ## Accuracy

# %%
show_figure(
    figures.accuracy(results),
    "The three kinds of query. Dots are means over seeds, and bars run from the best seed to the "
    "worst. The true SCM's counterfactuals are exact, so the last row has no floor.",
)

# %%
QUERIES = {
    "Association and intervention": ["obs_mmd", "do_mae", "do_mmd", "do_meane", "do_stde"],
    "Counterfactuals and abduced noise": [n for n in NAMES if n.startswith(("cf", "noise"))],
}
for link in LINKS:
    scored = select(trials, part=link).rename(columns={"setting": "SCM"})
    scored = scored.set_index("SCM").loc[trials.setting.unique()].reset_index()
    for title, measures in QUERIES.items():
        columns = {name: (NAMES[name].replace("interventional", "do"), 2) for name in measures}
        table = summary(scored, ["SCM", "method"], columns)
        table.columns = table.columns.str.replace("counterfactual", "cf").str.replace(
            "ervational", "."
        )
        show_table(table, folded=f"{title}, {link}: mean ± deviation on every SCM")

# %% tags=["remove-input"]
noise = select(main, part="linear").groupby("method").noise_mae.mean()
say(f"""
    On the linear SCMs the abduced noise includes its mean, an intercept far from the data. So the
    noise's MAE varies widely between seeds, and even least squares scores
    {noise["Least squares"]:.1f}, beside the PC graph's {noise[PAPER]:.1f}. More seeds would narrow
    those cells.
""")

# %% [markdown]
# ### Beside DoWhy and plain regression
#
# The geometric mean of the counterfactual MAE over all the SCMs above, in standard deviations, and
# the mean processor time of one fit. The PC graph is told whether an SCM is linear, and fits its
# seeds as one stack. Our default and DoWhy's `gcm` choose their own mechanisms. DoWhy is an
# optional extra, and runs in the `full` profile.

# %%
table = beside_dowhy(results).drop(TRUTH).round({"error": 4, "seconds": 3})
show_table(table.set_axis(["counterfactual MAE", "seconds to fit"], axis=1))

# %% [markdown]
# ### Longer paths and other noise

# %%
show_figure(
    figures.robustness(results),
    "Long chains, and the confounder graph under other noise. Means over seeds, with bars from the "
    "best to the worst.",
)

# %% [markdown]
# ## The distributions

# %%
for graph in reversed(graphs):
    for link in reversed(LINKS):
        first = graph == graphs[-1] and link == "non-linear"
        show_figure(
            figures.ladder(results, graph, link),
            f"The {link} {graph}, first seed: the share of rows at each value. In the last two "
            f"rows {featured(graph)} is set one deviation above its mean. Both models sample "
            "from the same random numbers.",
            folded="" if first else f"The {link} {graph}",
        )

# %% [markdown]
# ## Convergence
#
# Near its minimum the energy is quadratic in the weights' error, and the MAE is linear in it. So
# the energy looks flat while the MAE still falls. With a constant learning rate the MAE then stays
# at the level of the batches' noise.

# %%
show_figure(
    figures.convergence(results),
    "The PC graph in training. Means over seeds, with their standard errors.",
)

# %% [markdown]
# (abduction)=
# ## Abduction
#
# The paper gives two accounts of a query. Section 2.1 relaxes "until convergence". Appendix C takes
# 8 steps at the rate 0.003 "during training and testing". Nor does it say whether an exogenous node
# keeps an error of its own. With additive noise, $T$ steps move $u$ by the same share of the true
# noise in every model, so one small graph settles the matter.

# %%
show_figure(
    figures.abduction(results),
    "Abduction under each reading, free of chance. The dotted line is Appendix C's 8 steps.",
)

# %% tags=["remove-input"]
say(f"""
    Eight steps recover {share["kept", 8]:.1%} of the noise. At convergence, an exogenous node with
    the unit-variance error of Eq. 3 recovers {share["kept"].iloc[-1]:.0%}. Only one without an
    error recovers {share["dropped"].iloc[-1]:.0%}, and so gives the exact abduction that §3.1
    defines. The verdicts rest on that reading.
""")

# %% [markdown]
# ## Is an intervention cheaper?

# %% tags=["remove-input"]
timed = results.tables["intervention"]
TIMES = {
    "intervene_seconds": "zero the error",
    "cut_and_condition_seconds": "cut the graph, and condition",
    "condition_seconds": "condition on a graph cut before",
}
say(f"""
    Zeroing the error takes {(timed.intervene_seconds / timed.condition_seconds).mean():.2f} times
    as long as the same query on a graph that is already cut. What it saves is building that graph.
    The table gives milliseconds for {settings["intervention"]["rows"]} rows and
    {settings["intervention"]["steps"]} steps on random SF4 graphs, timed one at a time on one core.
""")
milliseconds = timed.assign(**{name: 1000 * timed[name] for name in TIMES})
show_table(summary(milliseconds, ["nodes"], {name: (title, 1) for name, title in TIMES.items()}))

# %% [markdown]
# ## Deviations from the paper
#
# - Queries relax to the end, and abduction drops the exogenous errors. A test compares both
#   minima with their closed forms. Training takes the paper's 8 steps, with the exogenous nodes
#   started at their learned means.
# - In the record of `full`, 18 of the PC graph's 24 trials, all the non-linear ones among them,
#   date from commit 8340f86 and were answered by those closed forms. The other six were run both
#   ways, and no score differs by more than 0.001. All of `quick` is answered by relaxation.
# - The paper gives no linear weights and no noise. Our weights follow VACA's. Noise is $N(0, 1)$
#   in the non-linear SCMs; in the linear ones each seed draws a mean in $[2, 8]$ and a deviation in
#   $[0.5, 1.5]$. Each seed also draws new data.
# - Our copy of Table 1 has lost its minus signs. Those of the collider, confounder and M-bias come
#   from VACA's code, and the others are inferred from them. The mediator's $X_2$ is a guess.
# - The 3,000 rows make 24 batches of 125, not 23 of 128 and a remainder.
# - An MLP can hold any part of the noise's mean, so on non-linear SCMs the abduced noise is
#   compared after removing that constant.
# - The convergence plots show the energy of the training rows before they relax. The
#   interventional MAE, which the paper does not define, is that of the descendants' means.
# - The paper does not say which longer paths and other noise it tried. The choice is ours.
