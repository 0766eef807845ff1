# %% [markdown]
# # Causal queries
#
# ## The claim
#
# Suppose that we know which variable causes which, and have a table of observations. The paper says
# that a predictive-coding network can then learn the equations behind the table, and answer three
# kinds of question about it:
#
# - An *association* asks what usually goes with a value that we see.
# - An *intervention* asks what would happen if we set a variable ourselves.
# - A *counterfactual* asks what would have happened to one observed row, had a variable been set
#   otherwise.
#
# It also says that the network can intervene without being rewired, which saves work.

# %% tags=["parameters"]
# A size that is None is that of params.yaml, or of a larger profile.
graphs = None  # Some of the paper's seven, such as ["fork", "butterfly"].
variants = None  # Longer paths and other noise, such as ["chain of 10", "narrow noise"].
rows = None  # The rows that each model learns from.
seeds = None  # The data sets of each model.
epochs = None  # The PC graph's passes over the rows.
methods = None  # Such as ["PC graph", "Least squares"].

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
import pandas as pd

from benchmarks.chapters import PAPER
from benchmarks.chapters.queries import figures
from benchmarks.chapters.queries.claims import beside_dowhy
from benchmarks.chapters.queries.equations import equations
from benchmarks.chapters.queries.experiment import (
    LINKS,
    TRUTH,
    abduced,
    error_left,
    on_papers_graphs,
    on_scms,
)
from benchmarks.chapters.queries.recipes import DEFAULT, LEAST_SQUARES, SEVEN, Settings
from benchmarks.datasets.scms import featured
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import listing, say, summary
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace
from benchmarks.recipes.queries import PAPER_EPOCHS
from benchmarks.tasks.queries import NAMES

page = Page(
    "queries",
    Workspace(profile, saved, folder),
    graphs=graphs,
    variants=variants,
    rows=rows,
    seeds=seeds,
    epochs=epochs,
    methods=methods,
)
results = page.results
trials, main, settings = on_scms(results), on_papers_graphs(results), Settings.of(results)

# %% [markdown]
# ## The set-up
#
# The paper has seven small graphs. In each, a variable is a function of its parents plus a random
# *noise* of its own. A graph with such equations is a structural causal model, or *SCM*. Each graph
# comes with straight-line equations and with curved ones. We simulate data from them, and since we
# know the true SCM, we know the right answer to every question.

# %%
page.figure(
    figures.small_graphs(),
    """The seven graphs. An arrow points from a cause to its effect. The shaded variable is the one
    that the paper's figures set. The confounder and the mediator have the same arrows.""",
    answers="Fig. 6",
)
page.table(
    equations(),
    """Each variable's equation, to which its noise is added. A variable with no parents is its
    noise alone. The paper gives no linear equations, so those are our choice.""",
    answers="Table 1",
    folded="The equations",
)

# %% [markdown]
# The paper's network is a predictive-coding graph, or *PC graph*. Each of its nodes holds a value,
# and has an *error*: the gap between that value and what its parents predict. To answer a question,
# it fixes some values and *relaxes* the rest, which means that it moves them in small steps to
# shrink the errors. Each variable also gets an *exogenous* node, which holds its noise. A
# counterfactual starts with *abduction*, which works out a row's noise from its observed values.
#
# Here are the three questions on the graph $y = 2x + u$, with the library alone. Seeing $y$ moves
# its cause, and setting it does not. The experiment calls `pce.CausalModel` with `recipe="paper"`,
# which first learns the equations.

# %% tags=["show-input"]
import pc_engine as pce

graph = pce.PCGraph(["x", "u", "y"], [("x", "y", 2.0), ("u", "y", 1.0)])
descent = {"start": "zeros", "steps": 200, "rate": 0.1}
row = graph.relax(given={"x": 1, "y": 2.5}, flat=["u"], **descent)  # Abduction.
states = {
    "we see y = 6": graph.relax(given={"y": 6}, **descent),
    "we set y = 6": graph.relax(do={"y": 6}, **descent),
    "a row has x = 1 and y = 2.5": row,
    "had its x been 2": graph.relax(given={"u": row["u"]}, do={"x": 2}, **descent),
}
pd.DataFrame(states).T.map(float).round(2)

# %% tags=["remove-input"]
ROLES = {
    PAPER: "the PC graph",
    LEAST_SQUARES: "*least squares*, which fits straight lines",
    DEFAULT: f"the *{DEFAULT}*, our library's own recipe, which chooses its equations and earns "
    "the paper no verdict",
    "DoWhy": "*DoWhy*, a widely used library that chooses its own equations",
}
drawn = "all seven graphs" if len(settings.graphs) == len(SEVEN) else listing(settings.graphs)
say(f"""
    This run has {drawn}. Each model learns from {settings.rows:,} rows, and is scored on
    {settings.test_rows:,} new ones, with {settings.seeds} seed{"s" if settings.seeds > 1 else ""}.
    It runs {"; ".join(ROLES.get(name, f"*{name}*") for name in settings.recipes)}.
""")

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
error = main.groupby(["method", "part"]).cf_mse.mean(skipna=False).unstack()
error = error.reindex(list(settings.recipes)).dropna().map("{:.1f}%".format)
text = "**No method ended well on every model.**"
if len(error):
    first, (linear, curved) = error.index[0], error.iloc[0]
    whose = f"The counterfactuals of {first}"
    if first == PAPER:
        passes = settings.epochs or PAPER_EPOCHS
        whose = f"After {passes:,} pass{'es' if passes > 1 else ''} over the data, the PC graph's"
        whose += " counterfactuals"
    text = f"""**{whose} are off by {linear} of a standard deviation on the linear models, and by
        {curved} on the non-linear ones.**"""
for name, title in {LEAST_SQUARES: "Least squares", DEFAULT: "Our library's default"}.items():
    if name in error.index[1:]:
        text += f" {title} is off by {listing(error.loc[name])}."
if (readings := results.tables.get("readings")) is not None:
    readings = readings.groupby(["relaxes", "exogenous_error"], sort=False)
    readings = readings[["noise_mae", "cf_mse"]].mean()
    text += f"""

        The PC graph's figures need changes to the paper. If we follow its appendix to the letter,
        even a model with the true equations is off by {readings.cf_mse["8 steps", "kept"]:.0f}%."""
page.answer(text)
page.verdicts()

# %% [markdown]
# ## The evidence
#
# ### Three kinds of question
#
# Associations and interventions are scored by the maximum mean discrepancy, or *MMD*, a distance
# between the model's sample and the truth's. Even the true SCM scores above zero against a second
# sample of its own, so its score is the floor. Counterfactuals are scored row by row, with what the
# paper calls *MSE*. Despite that name it is a distance and is not squared. Columns are measured in
# standard deviations, scores are multiplied by 100, and lower is better.

# %%
page.figure(
    figures.accuracy(results),
    """The rows show associations, interventions and counterfactuals. Dots are means over the seeds,
    and bars run from the best seed to the worst. The true SCM's counterfactuals are exact, so the
    last row has no floor.""",
    answers=["Fig. 4b", "Appendix D"],
)

# %%
ladders = figures.ladders(results)
for name, link in ladders[-1:]:
    page.figure(
        figures.ladder(results, name, link),
        f"""The distribution of each variable in the {link} {name}, for the first seed. The top row
        is the inferred noise. In the last two rows {featured(name)} is set one standard deviation
        above its mean. Both models sample from the same random numbers.""",
        answers="Figs. 7–13",
    )

# %% [markdown]
# ### What our two changes are worth
#
# The paper gives two accounts of a query. Section 2.1 relaxes "until convergence", while Appendix
# C, which describes this experiment, takes 8 steps at the rate 0.003 "during training and testing".
# We relax to the end. The paper also gives every node an error of its own. During abduction, that
# of an exogenous node pulls the inferred noise halfway back to its mean, so we drop it.

# %%
if readings is not None:
    table = readings.map("{:.1f}".format).set_axis(["noise", "counterfactual"], axis=1)
    page.table(
        table.rename_axis(["abduction relaxes", "exogenous error"]),
        """Errors under each reading, in percent of a standard deviation. The first row is the text
        as written, and the verdicts rest on the last. These are means over the seven linear models,
        given their true equations, so all of the error is the reading's. Each noise starts at its
        mean.""",
        answers="Appendix C",
        columns={
            "noise": "The mean absolute error of the inferred noise.",
            "counterfactual": "The paper's score, when the shaded variable is set.",
        },
    )

# %% tags=["remove-input"]
noise = pd.Series({link: runs.noise_mae.mean() for link, runs in abduced(results).items()})
if "abduction" in results.tables:
    share = results.tables["abduction"].set_index(["exogenous_error", "steps"]).share
    learned = f"""With it, and with learned equations, the inferred noise is off by
        {noise["linear"]:.1f}% of a standard deviation on the linear models and by
        {noise["non-linear"]:.1f}% on the non-linear ones."""
    say(f"""
        Eight steps recover {share["kept", 8]:.1%} of the noise. Relaxing to the end recovers
        {share["kept"].iloc[-1]:.0%} if the exogenous error is kept, and
        {share["dropped"].iloc[-1]:.0%} if it is dropped. Only that is the exact abduction which
        Section 3.1 defines. {learned if noise.notna().all() else ""}
    """)
else:
    say("This run does not measure those changes.")

# %% [markdown]
# ### Longer paths and other noise

# %%
if len(select(figures.on_variants(results), status="ok")):
    page.figure(
        figures.robustness(results),
        """Counterfactuals beyond the paper's graphs. Other noise is tried on the confounder graph,
        and a long chain has as many variables as its name says. Dots are means over the seeds, and
        bars run from the best to the worst.""",
        answers="Section 3.2",
    )
else:
    say("No method was scored on such models in this run.")

# %% [markdown]
# ### The error falls after the energy has flattened
#
# The *energy* is half the sum of the squared errors. Near its minimum it changes with the square of
# a mistake in the weights, while the mean absolute error, or *MAE*, changes with the mistake
# itself. So the energy looks flat while the MAE still falls. With a constant learning rate, the MAE
# then stays at the level that the batches' randomness allows. The paper shows this for linear
# models only, and the verdict covers only those.

# %% tags=["remove-input"]
if len(left := error_left(results)):
    shares = (f"{ratio:.2f} times that on the {link} models" for link, ratio in left.items())
    say(f"""
        We take the noise's MAE when the energy has made 99% of its fall. By the end of training it
        is {", and ".join(shares)}.
    """)
    page.figure(
        figures.convergence(results),
        "The PC graph in training. Lines are means over the seeds, and bands span them.",
        answers=["Fig. 4b", "Figs. 14–19"],
    )
else:
    say("This run has no training of the PC graph.")

# %% [markdown]
# ### Intervening without cutting the graph
#
# The textbook way to intervene cuts the edges into a variable, and then *conditions* on it, which
# means fixing its value. The paper instead fixes the value and zeroes the node's error. We compare
# the two on random graphs, at the node with the most parents.

# %% tags=["remove-input"]
WAYS = {
    "intervene": "zero the error",
    "cut_and_condition": "cut the graph, and condition",
    "condition": "condition on a graph cut before",
}
if (runs := results.tables.get("intervention")) is not None:
    say(f"""
        The largest difference between their answers is {runs.difference.max():.1g}. If we only fix
        the value, and neither cut nor zero anything, the answers differ by up to
        {runs.uncut_difference.max():.1f}. Zeroing the error takes
        {(runs.intervene_calls / runs.condition_calls).mean():.2f} times the work of the same query
        on a graph that is already cut. So all that it saves is building that graph, and the size of
        the saving belongs to our implementation.
    """)
    costs = pd.concat(
        runs.assign(way=title, calls=runs[f"{way}_calls"], ms=1000 * runs[f"{way}_seconds"])
        for way, title in WAYS.items()
    ).sort_values("nodes", kind="stable")
    page.table(
        summary(costs, ["nodes", "way"], {"calls": ("calls", 0), "ms": ("milliseconds", 1)}),
        f"""The cost of one query of {settings.proposition.rows} rows and
        {settings.proposition.steps} steps, as the mean ± standard deviation over
        {runs.seed.nunique()} graphs.""",
        answers="Proposition 3.1",
        columns={
            "calls": "The functions that the query calls.",
            "milliseconds": "Processor time, the best of three turns.",
        },
    )
else:
    say("This run does not make that comparison.")

# %% [markdown]
# ## Details
#
# ### The method
#
# A PC graph holds a value $x_i$ at each node, and predicts it from the node's parents. Its energy
# is
#
# $$F = \tfrac12 \sum_i \|e_i\|^2, \quad e_i = x_i - \sum_{k \in \mathrm{pa}(i)} f_{ki}(x_k).$$
#
# A query clamps some nodes and lets the others relax. Each moves against its own error and
# towards its children's, which is gradient descent on $F$ with local signals only:
#
# $$\Delta x_i = \gamma \Big( -e_i + \sum_{j \in \mathrm{ch}(i)} f'_{ij}(x_i)^\top e_j \Big).$$
#
# Learning then moves each edge's weights to lower the error at its target. The three kinds of query
# differ only in what is clamped:
#
# - An association clamps $x_j$, whose error still pulls on its parents.
# - An intervention clamps $x_j$, and sets $e_j = 0$.
# - A counterfactual has three steps. Each variable has an exogenous parent $u_i$, so that
#   $x_i = f_i(\mathrm{pa}_i) + u_i$. Abduction clamps the facts and relaxes $u$. *Action* clamps
#   $u$ and intervenes. *Prediction* relaxes the other variables.
#
# A sample is a prediction from $u_i \sim N(\mu_i, \sigma_i^2)$, fitted to the noise of the training
# rows. The PC graph answers every query by `PCGraph.relax`, run to a tolerance. Abduction descends
# on the values of $u$. Prediction relaxes the errors in place of the values, which has the same
# minimum. With nothing clamped downstream, its first sweep already lands there. Training takes its
# steps of relaxation and its local updates in a compiled loop, which a test compares with
# `PCGraph.learn`. Our default never relaxes: it fits by regression, and answers in closed form.
#
# ### Abduction, step by step
#
# With additive noise, a number of steps moves $u$ by the same share of the true noise in every
# model. So one small graph gives the whole curve.

# %%
if "abduction" in results.tables:
    page.figure(
        figures.abduction(results),
        "Abduction under each reading. The dotted line marks the 8 steps of the paper's appendix.",
        answers="Appendix C",
    )
else:
    say("This run does not measure that curve.")

# %% [markdown]
# ### Every score

# %% tags=["remove-input"]
say(f"""
    Every variable with descendants is set to its mean plus
    {", ".join(map(str, settings.shifts))} times its standard deviation, and its descendants are
    scored. The PC graph and least squares sample from the floor's own random numbers. The other
    methods draw their own, so chance alone can put their MMD a little above or below the floor.
""")
SAMPLES = {
    "obs_mmd": ("observed MMD", "The distance between samples with nothing set."),
    "do_mmd": ("MMD", "The same distance under an intervention."),
    "do_mae": ("MAE", "The absolute error of the descendants' means, under an intervention."),
    "do_meane": ("MeanE", "The squared error of those means."),
    "do_stde": ("StdE", "The squared error of their standard deviations."),
}
ROWS = {
    "cf_mae": ("MAE", "The mean absolute error of a counterfactual."),
    "cf_mse": ("MSE", "The mean length of a row's error, divided by the number of its columns."),
    "cf_sse": ("SSE", "The standard deviation of that length, over the rows."),
} | {name: (NAMES[name], "The same score for the inferred noise.") for name in list(NAMES)[-3:]}
for link in LINKS:
    scored = select(trials, part=link).rename(columns={"setting": "SCM"})
    scored = scored.set_index("SCM").loc[trials.setting.unique()].reset_index()
    for title, measures in {"Samples": SAMPLES, "Counterfactuals and noise": ROWS}.items():
        page.table(
            summary(scored, ["SCM", "method"], {n: (own[0], 2) for n, own in measures.items()}),
            f"{title} on the {link} models, as the mean ± standard deviation over the seeds.",
            answers="Appendix C",
            columns=dict(measures.values()),
            folded=f"{title}, {link}",
        )

# %% tags=["remove-input"]
linear = select(main, part="linear").groupby("method").noise_mae.mean(skipna=False).dropna()
text = """On the linear models the inferred noise includes its mean, which is an intercept far from
    the data. So its error varies widely between seeds, and is largest where the noise is narrow."""
if {PAPER, LEAST_SQUARES} <= set(linear.index):
    text += f""" On the paper's graphs even least squares has a noise MAE of
    {linear[LEAST_SQUARES]:.1f}, beside the PC graph's {linear[PAPER]:.1f}."""
if "DoWhy" in linear:
    text += """ DoWhy keeps the intercept in the equation and not in the noise, so its large figures
    here are a convention and no fault."""
say(text)
if settings.fresh_seeds and PAPER in settings.recipes:
    fresh = pd.concat(abduced(results), names=["equations", None]).reset_index("equations")
    measures = {name: (NAMES[name], 2) for name in list(NAMES)[-3:]}
    page.table(
        summary(fresh.rename(columns={"setting": "SCM"}), ["equations", "SCM"], measures),
        f"""The PC graph's inferred noise on the {settings.fresh_seeds} fresh seeds, which the
        verdict on abduction pools. These are means ± standard deviations.""",
        answers="Appendix C",
        folded="Noise on the fresh seeds",
    )

# %% [markdown]
# ### Beside other methods

# %%
fits = beside_dowhy(results).drop(TRUTH)
table = {
    "error": fits.error.map("{:.1%}".format, na_action="ignore"),
    "seconds": fits.seconds.map("{:.2g}".format, na_action="ignore"),
}
page.table(
    pd.DataFrame(table),
    f"""Accuracy and time on {2 * len(settings.graphs)} of the paper's models, without the long
    chains and the other noise. The PC graph is told whether a model is linear, and the others are
    not. DoWhy is an optional extra, and runs in the full profile only.""",
    columns={
        "error": "The geometric mean of a counterfactual's MAE, in standard deviations.",
        "seconds": "The mean processor time of one fit, with the PC graph's checks in training. "
        "Recorded times may come from different processors.",
    },
)

# %% [markdown]
# ### The other distributions

# %%
for name, link in ladders[:-1]:
    page.figure(
        figures.ladder(results, name, link),
        f"""The distributions of the {link} {name}, for the first seed. In the last two rows
        {featured(name)} is set one standard deviation above its mean.""",
        answers="Figs. 7–13",
        folded=f"The {link} {name}",
    )
if not ladders[:-1]:
    say("This run has no others.")

# %% [markdown]
# ### Deviations from the paper
#
# - Queries relax to the end, and abduction drops the exogenous errors. A test compares both
#   minima with their closed forms. Training takes the paper's 8 steps, with the exogenous nodes
#   started at their learned means.
# - The paper gives no linear weights and no noise. Our weights follow those of VACA
#   (Sánchez-Martín et al. 2022), whose experiments the paper takes up. Noise is $N(0, 1)$ in the
#   non-linear models. In the linear ones each seed draws a mean in $[2, 8]$ and a standard
#   deviation in $[0.5, 1.5]$. Each seed also draws new data.
# - Our copy of Table 1 has lost its minus signs. Those of the collider, confounder and M-bias come
#   from VACA's code, and the others are inferred from them. The mediator's $X_2$ is a guess.
# - The paper's 3,000 rows make 24 batches of 125, not 23 of 128 and a remainder.
# - A neural network can hold any part of the noise's mean, so on the non-linear models the inferred
#   noise is compared after removing that constant.
# - The training curves show the energy of the training rows before they relax. The paper does not
#   define the MAE of an intervention, so we take that of the descendants' means.
# - The paper does not say which longer paths and other noise it tried. The choice is ours.
