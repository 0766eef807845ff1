# %% [markdown]
# # Tutorial: from a table to an answer
#
# A clinic asks whether its drug helps. It has run no experiment, and has only its records. This
# page takes those records to an answer, and to the doubts that belong with it.
#
# Copy the code in order into a notebook. It needs only `pc_engine`, and the libraries that are
# installed with it. A notebook shows the last line of each block; in a script, put `print` around
# it.
#
# ## The table
#
# We simulate the clinic, so that we can check each answer. **The truth is that each unit of dose
# adds 3 points to recovery.** Doctors give more of the drug to patients whose illness is more
# severe.

# %% tags=["show-input"]
import warnings
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import pc_engine as pce

rng = np.random.default_rng(0)
n = 1500
age = rng.integers(20, 81, n)
severity = 2 + 0.05 * age + rng.normal(0, 1, n)
dose = 0.5 * severity + rng.normal(0, 0.7, n)
dose = dose.clip(0).round(1)
recovery = 80 + 3 * dose - 6 * severity + rng.normal(0, 4, n)
nausea = rng.logistic(dose - 3) > 0

records = {
    "age": age,
    "severity": severity.round(1),
    "dose": dose,
    "recovery": recovery.round(1),
    "nausea": np.where(nausea, "yes", "no"),
}
folder = Path("results/tutorial")
folder.mkdir(parents=True, exist_ok=True)
pd.DataFrame(records).to_csv(folder / "clinic.csv", index=False)

# %% [markdown]
# With data of your own, you start here. `read_table` takes CSV, Excel, Parquet and Stata files.

# %% tags=["show-input"]
table = pce.read_table(folder / "clinic.csv")
table.head(3)

# %% [markdown]
# At first sight the drug does harm: the patients with higher doses recover less. But they were also
# more ill to begin with.

# %% tags=["show-input"]
groups = pd.qcut(table.dose, 3, labels=["low", "middle", "high"])
seen = table.groupby(groups)[["severity", "recovery"]].mean()
seen.round(1)

# %% [markdown]
# ## The graph
#
# To separate the drug from the illness, we must say what causes what. A *causal graph* has an arrow
# from each column to those that it changes directly. An arrow that you leave out is a claim too: it
# says that there is no direct effect.

# %% tags=["show-input"]
graph = nx.DiGraph(
    [
        ("age", "severity"),
        ("severity", "dose"),
        ("severity", "recovery"),
        ("dose", "recovery"),
        ("dose", "nausea"),
    ]
)
picture = nx.nx_agraph.to_agraph(graph)
picture.layout("dot")
picture

# %% [markdown]
# Severity causes both dose and recovery. Such a common cause is a *confounder*, and it is why the
# first comparison misled us.
#
# ## The model
#
# `fit` learns how each column follows from its direct causes, and `check` shows what it chose. A
# column's *kind* is the sort of value that it takes, and its *mechanism* is the form of the
# function that predicts it. `held_out_r2` is the share of its variance that its causes explain, in
# rows that the mechanism was not fitted to. What they leave unexplained is the column's *noise*.

# %% tags=["show-input"]
model = pce.CausalModel(graph).fit(table)
checks = model.check()
checks.mechanisms.drop(index="age", columns="noise").round(2)

# %% [markdown]
# `check` also tests the arrows that we left out. For example, our graph claims that age tells
# nothing more about dose once severity is known.

# %% tags=["show-input"]
{"claims tested": checks.tested, "denied": len(checks.denied)}

# %% [markdown]
# The data deny none of these claims. That does not prove the graph right, since other graphs make
# the same claims.
#
# ## The effect, and its doubts
#
# Now we can ask the clinic's question. How would mean recovery change if every patient had a dose
# of 3 instead of 2? The true answer is 3 points.

# %% tags=["show-input"]
effect = model.effect("dose", "recovery", control=2, treated=3)
effect

# %% [markdown]
# The drug helps. *Adjustment* for severity means that patients were compared with others who were
# as ill. The interval covers chance in the rows, and nothing else: it takes the graph on trust.
#
# The main danger is a confounder that nobody measured. No table can rule one out, but we can ask
# how strong it would have to be. There are two usual measures. The *robustness value* is the share
# that it would have to explain of the variation that severity leaves. The *E-value* is a risk
# ratio: how many times as likely it would have to make both a high dose and a good recovery.

# %% tags=["show-input"]
effect.sensitivity()

# %% [markdown]
# Whether so strong a cause could have gone unrecorded is a question for someone who knows the
# clinic.
#
# Other doubts come with the answer itself. Here we ask about a dose that nobody had, and the answer
# says that no such patients stand behind it. Each doubt is also a Python warning. We silence those,
# only so that this page does not show them twice. Leave that line out of your own work.

# %% tags=["show-input"]
warnings.simplefilter("ignore", UserWarning)
too_far = model.effect("dose", "recovery", control=2, treated=10)
too_far

# %% [markdown]
# For an outcome with labels, the effect is a change in the chance of one label. `given` picks a
# subgroup, here the patients aged 60 to 80.

# %% tags=["show-input"]
old = {"age": (60, 80)}
side_effect = model.effect("dose", "nausea", control=2, treated=3, given=old)
side_effect

# %% [markdown]
# ## One patient at a time
#
# An effect is an average. A *counterfactual* asks what would have happened to one patient under
# another dose. It keeps that patient's own noise, and works out again what the dose changes.

# %% tags=["show-input"]
patients = table.head(3)
untreated = model.counterfactual(patients, do={"dose": 0})
pd.DataFrame(
    {
        "dose": patients.dose,
        "recovery": patients.recovery,
        "with no drug": untreated.recovery,
        "the truth": patients.recovery - 3 * patients.dose,
    }
).round(1)

# %% [markdown]
# Only a simulation has that last column. A counterfactual also assumes more than an effect does:
# that a patient's noise would have been the same under the other dose.
#
# ## When you have no graph
#
# `discover` searches the table for a graph. Here we tell it nothing. Its result lists each *edge*,
# which is a link between two columns. `weight` is the slope of a straight line along the edge. If
# the edge is `directed`, `why` gives the reason, and `known` says whether that is more than a
# guess.

# %% tags=["show-input"]
found = pce.discover(table)
found

# %% [markdown]
# It has joined the right pairs of columns, but it cannot tell which end of an edge is the cause,
# and its closing note says so. Where it does guess a direction, it is often wrong on real tables.
# So an effect on a found graph says how much the answer depends on the directions.

# %% tags=["show-input"]
unsure = pce.CausalModel(found).fit(table)
guess = unsure.effect("dose", "recovery", control=2, treated=3)
guess

# %% [markdown]
# The effect is *not settled*: these data agree both with a drug that helps and with one that harms.
# The search cannot choose between them, but anyone at the clinic could answer the two questions.
#
# ## Saying what you know
#
# Often it is enough to say what came first. *Tiers* list the columns in order of time, and no arrow
# may run back into an earlier tier.

# %% tags=["show-input"]
tiers = [["age"], ["severity"], ["dose"], ["recovery", "nausea"]]
knowledge = pce.Knowledge(tiers=tiers)
guided = pce.discover(table, knowledge=knowledge)
guided

# %% [markdown]
# This is the graph that we drew, and each arrow is now `known`. The effect is settled again.

# %% tags=["show-input"]
informed = pce.CausalModel(guided).fit(table)
answer = informed.effect("dose", "recovery", control=2, treated=3)
answer

# %% [markdown]
# Settled does not mean true. The answer still assumes that the tiers are right, and that nothing
# outside the table causes two of its columns.
#
# ## The command and its report
#
# The command `pc-engine` does the same work without Python. It reads the knowledge from a text
# file, which you can write by hand or save from here.

# %% tags=["show-input"]
knowledge.save(folder / "knowledge.yaml")

# %% [markdown]
# Then, in a terminal:
#
# ```sh
# cd results/tutorial
# pc-engine report clinic.csv --knowledge knowledge.yaml \
#     --treatment dose --outcome recovery \
#     --control 2 --treated 3 --out report.html
# ```
#
# The report is one web page that you can send to whoever must decide. It begins with the answer,
# how sure it is and what would overturn it. If you have drawn a graph of your own, pass its file as
# `--graph`. If you do not know where to begin, `pc-engine ask` puts the questions to you one at a
# time, and writes the knowledge file from your answers.
#
# [The Python reference](interface.md) describes each argument, and [the command's page](command.md)
# each flag. [A later chapter](effects.ipynb) compares such answers with those of real experiments.
