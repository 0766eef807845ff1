# %% [markdown]
# # From the ladder to the energy
#
# Pearl (2009) sorts causal questions onto three rungs, and no amount of data on one rung answers a
# question on the next.
#
# - **Seeing.** How do patients on dose 1 recover? That needs only the data.
# - **Doing.** How would they recover if we *gave* them dose 1? That also needs the graph.
# - **Imagining.** How would *this* patient have recovered on dose 1? That needs the equations too.
#
# ## One example
#
# Severity $s$ raises the dose $d$ and lowers recovery $r$. The drug helps. Each variable has its
# own noise $u \sim N(0, 1)$:
#
# $$\begin{aligned} s &= u_s, \\ d &= s + u_d, \\ r &= d - 4s + u_r. \end{aligned}$$

# %% tags=["parameters"]
profile = "quick"
saved = "quick"

# %% tags=["remove-input"]
from benchmarks.harness.pages.graphs import diagrams
from benchmarks.harness.pages.page import Page
from benchmarks.harness.workspace import Workspace

page = Page("primer", Workspace(profile, saved))
effects = [("dose", "recovery"), ("severity", "recovery")]
cut = [("severity", "dose", "cut"), *effects]
rungs = {
    "Seeing": [("severity", "dose"), *effects],
    "Doing": cut,
    "Imagining": [*cut, ("own noise", "recovery", "marked")],
}
places = {"dose": (0, 0), "severity": (0.7, 1), "recovery": (2, 0), "own noise": (2, 1)}
page.figure(
    diagrams(rungs, places=places, filled=["dose"]),
    """The three questions about the dose. Seeing keeps every arrow. Doing cuts the dotted one,
    since we choose the dose. Imagining also keeps one patient's own noise.""",
    answers="Figs. 1–3",
)

# %% [markdown]
# ## Its energy
#
# Read each equation as a *prediction*, and its noise as the prediction's *error*. Half the sum of
# the squared errors is the energy:
#
# $$F = \tfrac12 \big[\, s^2 + (d - s)^2 + (r - d + 4s)^2 \,\big].$$
#
# Up to a constant, $F$ is $-\log p(s, d, r)$, so a low energy is a likely patient. Predictive
# coding *clamps* the values that it knows and lets the others *relax* downhill. Each variable needs
# only its own error and its children's.

# %% tags=["show-input"]
import pc_engine as pce

edges = [("severity", "dose", 1.0), ("dose", "recovery", 1.0), ("severity", "recovery", -4.0)]
graph = pce.PCGraph(["severity", "dose", "recovery"], edges)
settle = {"steps": 4000, "rate": 0.05}

# %% [markdown]
# **Seeing.** Clamp $d = 1$. The error $d - s$ pulls severity up, until $s^2 + (1 - s)^2$ is least,
# at $s = \tfrac12$. Then $r = 1 - 2 = -1$: patients on the drug do *worse*, because they are ill.
#
# **Doing.** Clamp $d = 1$ and drop its error, since we set it and severity did not. Nothing pulls
# on $s$, so $s = 0$ and $r = 1$. That one dropped term is the first paper's main idea.

# %% tags=["show-input"]
seeing = graph.relax(given={"dose": 1}, **settle)
doing = graph.relax(do={"dose": 1}, **settle)

# %% [markdown]
# **Imagining.** A patient had $s = 1$, $d = 0$ and $r = -2$. Their errors are their own noise:
# $u_r = -2 - (0 - 4) = 2$. Keep that noise, set $d = 1$, and predict: $r = 1 - 4 + 2 = -1$.

# %% tags=["show-input"]
facts = {"severity": 1.0, "dose": 0.0, "recovery": -2.0}
for name, predicted in graph(facts).items():  # Each node's constant takes up its error.
    graph.bias(name).add_(facts[name] - predicted.item())
imagining = graph.relax(do={"dose": 1}, **settle)

# %% tags=["remove-input"]
import pandas as pd

answers = {"seeing": seeing, "doing": doing, "imagining": imagining}
table = pd.DataFrame(answers).map(lambda value: round(value.item(), 3) + 0).T
page.table(
    table.rename_axis("question"),
    "Where the graph settles for each question. These are the values that we worked out by hand.",
    answers="Figs. 1–3",
)

# %% [markdown]
# ## What follows
#
# The same energy does three jobs. Lowered over *values* it answers [queries](queries.ipynb).
# Lowered over *weights* it learns the equations. Lowered over *edges* it
# [looks for the graph](discovery.ipynb), which takes further assumptions.
#
# The second paper starts from the other end. Its network predicts each variable from all the
# others, and [injecting](injection_synthetic.ipynb) a graph masks the inputs that are not causes.
#
# The minimum is only the likeliest case. To get whole distributions from a table,
# [`CausalModel`](tutorial.ipynb) draws from $p \propto e^{-F}$.
