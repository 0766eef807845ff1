# %% [markdown] tags=["book-only"]
# # Your own data
#
# This page takes a table from a file to a what-if answer. It is also the report: one command runs
# the same notebook on your file, and writes it as a page that needs nothing else.
#
# ```sh
# pc-engine report examples/trial.csv --knowledge examples/knowledge.yaml \
#     --treatment dose --outcome recovery --control 0 --treated 2 --out report.html
# ```
#
# The example is simulated, so we know the answer: each unit of dose adds 3 to recovery. Patients
# who are worse off get more of the drug, so in the raw table dose seems to do harm.

# %% tags=["parameters"]
data = "examples/trial.csv"
knowledge = "examples/knowledge.yaml"
question = {"treatment": "dose", "outcome": "recovery", "control": 0, "treated": 2}
subgroup = {}
through = []
graph = None
settings = {}
design = {}
reading = {}
bootstrap = 20
seed = 0

# %% tags=["remove-cell"]
import warnings

from IPython.display import display

from pc_engine.command import sections as show
from pc_engine.command.design import to_search

warnings.simplefilter("ignore")
warnings.filterwarnings("always", category=UserWarning)
said = set()


def say_once(note: object, *_: object) -> None:
    if str(note) not in said:
        said.add(str(note))
        display(show.paragraph(note, caution=True))


warnings.showwarning = say_once
subgroup = {name: tuple(x) if isinstance(x, list) else x for name, x in subgroup.items()}

# %% [markdown]
# ## The data as read

# %% tags=["show-input"]
import pc_engine as pce

table = pce.read_table(data, **reading)

# %% tags=["remove-input"]
from pc_engine.errors import check_names

named = [question[end] for end in ("treatment", "outcome") if question]
check_names([*named, *subgroup, *through], table.columns, "column")  # Before the slow steps.
print(
    f"Read {len(table):,} rows and {table.shape[1]} columns"
    + "\nSearching for the graph" * (not graph)
)
display(show.columns(table), show.rows(table.head()))

# %% [markdown]
# ## The graph
#
# An arrow says that one column is a direct cause of another. In a graph that a search found, *why*
# says what directs it. Unless that is your knowledge or an intervention, the direction is a guess,
# and on real tables often a wrong one. *Weight* is the slope of a straight line. Distrust an edge
# whose *stability* is well below 1.

# %% [markdown] tags=["book-only"]
# Data alone leave some directions open and get others wrong, so say what you know. The example's
# file says only what came first:
#
# ```yaml
# tiers:
#   - [age, sex, smoker]
#   - [severity]
#   - [dose]
#   - [recovery, nausea]
#   - [visits]
# ```

# %% tags=["show-input"]
search = to_search(table, design)  # Without any column of weights or clusters.
found = graph or pce.discover(**search, knowledge=knowledge, bootstrap=bootstrap, seed=seed)

# %% tags=["remove-input"]
display(show.own_graph(graph) if graph else show.graph(found))
for note in () if graph else found.notes:
    say_once(note)
print("Fitting the model")

# %% [markdown]
# ## The effect

# %% tags=["show-input"]
model = pce.CausalModel(found, seed=seed, **settings).fit(table, **design)
with warnings.catch_warnings(action="ignore"):  # They are in effect.notes too.
    effect = model.effect(**question, given=subgroup) if question else None
    parts = model.mediation(**question, given=subgroup, through=through) if through else None

# %% tags=["remove-input"]
if effect:
    display(show.effect(effect))
else:
    display(show.paragraph("No effect was asked for. Add --treatment and --outcome to get one."))
if parts:
    display(show.mediation(parts))

# %% [markdown] tags=["book-only"]
# ### Other questions
#
# `given=` looks, and `do=` acts. Patients who *got* a high dose recover badly, and patients who
# *are given* one recover well:

# %% tags=["book-only", "show-input"]
import pandas as pd

means = {
    "dose": [1, 3],
    "recovery if seen": [model.sample(4000, given={"dose": d}).recovery.mean() for d in (1, 3)],
    "recovery if set": [model.sample(4000, do={"dose": d}).recovery.mean() for d in (1, 3)],
}
show.rows(pd.DataFrame(means))

# %% [markdown] tags=["book-only"]
# A counterfactual keeps each patient's own noise. These are the first rows, had they had no drug.
# A row does not determine the noise of a category or a count, so `nausea` and `visits` are draws.

# %% tags=["book-only", "show-input"]
show.rows(model.counterfactual(table.head(), do={"dose": 0}))

# %% [markdown]
# ## The checks
#
# Each variable's mechanism was chosen on rows that it was not fitted to. The checks can show that
# the model is wrong, but never that it is right.

# %% tags=["show-input"]
checks = model.check()

# %% tags=["remove-input"]
show.checks(checks)

# %% [markdown]
# ## What this assumes
#
# - **Nothing outside the graph causes two of its columns.** No check can confirm that. If it is
#   false, an effect may have any size or sign. Draw such a cause, and name it with `--hidden`.
# - **The graph is right.** The interval covers chance in the rows, not a wrong or missing edge.
# - **Rows are independent cases**, unless `--cluster` names their groups, and no variable causes
#   itself through others.
# - **In samples and counterfactuals, a number is a function of its causes plus noise** that does
#   not depend on them. An effect by adjustment does not need that.
# - **A cell is not empty because of its own value.** Empty cells were drawn from their rows.
# - **In a counterfactual a row keeps its luck.** A count keeps its rank, and a category changes
#   only to a label that has become more likely against the observed one.
