# %% [markdown]
# # Injection on real data
#
# ## The claim
#
# Let a network learn a graph of a real table, cut about three quarters of its edges, and train it
# again. Russo and Toni say that it then predicts as well as before or better, and far better on
# census data. They also say that rules of common sense can be imposed on it at no cost.

# %% tags=["parameters"]
# A size that is None is that of params.yaml, or of a larger profile.
datasets = None  # Some of ["adult", "heloc", "boston", "california"].
rows = None  # The paper's N, such as [100, 500].
seeds = None  # The runs at each N.
epochs = None  # The most epochs of each training of the paper's network.
methods = None  # Such as ["CASTLE", "Boosting"]. CASTLE stands for all the paper's arms.

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
import pandas as pd

from benchmarks.chapters import FAIR, PUBLISHED
from benchmarks.chapters.injection_real import figures, tables
from benchmarks.chapters.injection_real.experiment import DRAWS
from benchmarks.chapters.injection_real.recipes import CASTLE, Settings
from benchmarks.chapters.injection_real.scores import TITLES, gain, measure_of
from benchmarks.chapters.injection_real.trial import INJECTED, REFINED
from benchmarks.chapters.protocols import CHOICES
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import listing, say
from benchmarks.harness.results import select
from benchmarks.harness.workspace import Workspace

page = Page(
    "injection_real",
    Workspace(profile, saved, folder),
    datasets=datasets,
    rows=rows,
    seeds=seeds,
    epochs=epochs,
    methods=methods,
)
results = page.results
settings, trials = Settings.of(results), results.trials
names = [*trials.setting.unique()]
trained = len(results.select(method=CASTLE, status="ok")) > 0

# %% [markdown]
# ## The set-up
#
# *CASTLE* is the [network of the last chapter](injection_synthetic.ipynb) with every edge allowed.
# *Injected* keeps the stronger edge of each opposite pair if it passes a threshold *τ*, masks all
# the others, and trains on. Two more arms use the census table, Adult. *Partial* masks only the
# edges that three rules of common sense forbid, and *Refined* applies those rules to Injected's
# graph.

# %%
page.figure(figures.set_up(), "Each shaded box is a trained network whose predictions are scored.")

# %% [markdown]
# Here are CASTLE and Injected with the library alone, on simulated rows. The target is the last
# column. It is the sum of the first two and of noise, so the best possible MSE is about 0.25.

# %% tags=["show-input"]
import numpy as np

import pc_engine as pce

table = np.random.default_rng(0).normal(size=(1000, 6))
table[:, -1] = table[:, 0] + table[:, 1] + 0.5 * table[:, -1]
train, validation, test = np.split(table, [600, 750])
castle = pce.CastleNetwork([1] * 6, seeds=[0], hidden=[16, 16])
castle.fit(train, validation, supervision=10)
graph = castle.edges(castle.adjacency()[0], threshold=0.3)
injected = castle.inject(graph).fit(train, validation, supervision=10)

scores = [(n.allowed.sum(), n.errors(test, target_only=True).mean()) for n in (castle, injected)]
pd.DataFrame(scores, ["CASTLE", "Injected"], ["edges", "MSE"]).round(2)

# %%
DATA = {
    "adult": ("whether a person earns over $50,000", "48,842", 14),
    "heloc": ("whether a borrower falls behind", "10,459", 23),
    "boston": ("a district's house price", "506", 13),
    "california": ("a district's house price", "20,640", 8),
}
page.table(
    pd.DataFrame(DATA, ["what is predicted", "rows", "features"])
    .T.rename(index=TITLES)
    .rename_axis("table"),
    """The four tables. The paper lists 7,844 rows for HELOC and 16,512 for California, which are
    shares of these, and it counts Boston's target among its features.""",
    answers="Table 2",
    columns={"table": "HELOC stands for home equity line of credit."},
)

# %% [markdown]
# A run sets a fifth of the table aside for the test, and takes *N* of the other rows. A fifth of
# those validates, and the rest train. We make every comparison twice.
#
# - **Our rerun of their protocol** follows the authors' code. Injected gets a *head start*: it
#   begins from a network that saw all N rows and stopped on the test rows, and then it trains
#   again. τ is the authors' own, which they chose on test scores. The columns are not scaled. The N
#   rows are the first of the file. Adult's classes are balanced by drawing rows with replacement,
#   so copies of a row can fall on both sides of a split.
# - **The *fair protocol*** starts all arms from one network, and trains each of them again.
#   Validation rows choose τ. The columns are standardised, the N rows are drawn at random, and no
#   row is drawn twice.

# %% tags=["remove-input"]
sizes = (
    f"{TITLES[name]} at N = {listing(f'{n:,}' for n in sorted(own.rows.unique()))}"
    for name, own in trials[trials.part.isin([PUBLISHED, FAIR])].groupby("setting", sort=False)
)
if names:
    say(f"This run has {'; '.join(sizes)}. It compares {listing(tables.compared(results))}.")

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
cells, answer = tables.agreement(results), "**This run has no score.**"
for name in results.select(status="ok").setting.unique()[:1]:
    size = results.select(setting=name, part=FAIR).rows.max()
    rerun, fair = (tables.mean_scores(results, protocol, name) for protocol in (PUBLISHED, FAIR))
    where, theirs = f"On {TITLES[name]} at N = {size:,}", tables.reported(name, size)["mean"]
    if CASTLE in rerun and CASTLE in fair:
        paper = boosting = ""
        if len(theirs):
            paper = f" The paper reports {theirs[CASTLE]:.2f} and {theirs[INJECTED]:.2f}."
        if "Boosting" in fair:
            boosting = f", and gradient boosting scores {fair['Boosting']:.3f}"
        answer = (
            f"**{where}, injection moves the {measure_of(name)} from {rerun[CASTLE]:.3f} to "
            f"{rerun[INJECTED]:.3f} in our rerun of their protocol, a change of "
            f"{rerun[INJECTED] - rerun[CASTLE]:+.3f}.{paper} Under the fair protocol it moves from "
            f"{fair[CASTLE]:.3f} to {fair[INJECTED]:.3f}**{boosting}."
        )
    else:
        each = listing(f"{fair[m]:.3f} for {m}" for m in tables.compared(results) if m in fair)
        answer = f"**{where}, the fair protocol's {measure_of(name)} is {each or 'not known'}.**"
if len(cells):
    answer += (
        f"\n\nIn our rerun, {cells.close.sum()} of {len(cells)} means lie within the paper's own "
        "standard deviation of its Table 1. [What survives](injection_survival.ipynb) takes the "
        "gain apart."
    )
page.answer(answer)
page.verdicts()

# %% [markdown]
# ## The evidence
#
# Where a verdict gives a percentage, it is the change in the mean MSE as a share of the other
# arm's, averaged over N.
#
# ### Each table

# %%
COLUMNS = {
    "edges": "The mean number of edges that Injected keeps.",
    "no parent": "The share of runs in which Injected's graph leaves the target without a parent, "
    "so that it predicts one number for every row.",
    "runs": "The number of runs behind each mean.",
}
if not trained:
    say("This run has no score of the paper's network, only those under *Other predictors*.")
for name in names if trained else []:
    page.table(
        tables.table_1(results, name),
        f"""{TITLES[name]}: the mean {measure_of(name)} on the test rows, ± its standard deviation.
        {"Higher" if measure_of(name) == "AUC" else "Lower"} is better.""",
        answers="Table 1",
        columns=COLUMNS,
        folded="" if name == names[0] else TITLES[name],
    )

# %% tags=["remove-input"]
adult = select(cells, setting="adult", rows=20000).set_index("method")
explained = len(adult) > 0 and not results.changed  # What follows is said of the standard runs.
if explained:
    gaps = (adult.ours - adult.theirs)[[CASTLE, INJECTED, REFINED]]
    say(f"""
        On Adult at N = 20,000, our mean AUC less the paper's is {gaps[CASTLE]:+.3f} for CASTLE,
        {gaps[INJECTED]:+.3f} for Injected and {gaps[REFINED]:+.3f} for Refined. CASTLE still reads
        the census weight, a column that runs to over a million, so its score hangs on details of
        training. The paper itself gives it 0.76 in Table 1 and 0.747 in Fig. 7, and the table of
        learning rates below shows how far it can move.

        Where our Injected falls short of the paper's at a smaller N, read the column *no parent*.
        The authors' τ was chosen for their own splits and first weights, and on ours it can cut
        the target off from most of its parents, or from all.
    """)
if explained and {"heloc", "boston"} <= set(names):
    rerun = results.select(part=PUBLISHED)
    lost = [-gain(own, INJECTED).mean for _, own in select(rerun, setting="heloc").groupby("rows")]
    boston = select(rerun, setting="boston", rows=100, method=INJECTED)
    say(f"""
        On HELOC, Injected loses {lost[0]:.3f} of AUC at the smallest N, and
        {sum(lost[1:]) / len(lost[1:]):.3f} on average over the others. On Boston its gain is
        largest at N = 100, where {boston.parents.eq(0).mean():.0%} of its graphs leave the price
        without a parent. It then wins by predicting one number for every district, since CASTLE is
        worse still.
    """)

# %% tags=["remove-input"]
if explained:
    runs = results.select(part=PUBLISHED, setting="adult", rows=20000, method=REFINED)
    cut_off, by_fives = runs.parents <= tables.FEW_PARENTS, tables.by_partition(runs)
    say(f"""
        ### Why Adult's means fall short

        **A typical run of Refined matches the paper, but some graphs cut income off from its
        causes.** The median of our {len(runs)} runs at N = 20,000 is {runs.auc.median():.3f}. In
        {cut_off.mean():.0%} of them income keeps at most {tables.FEW_PARENTS} of its 14 possible
        parents, and the others average {runs.auc[~cut_off].mean():.3f}. The rules of common sense
        only remove edges, so they cannot mend such a graph, and Injected fails in the same runs.
    """)
    page.table(
        tables.by_parents(runs),
        "Refined on Adult at N = 20,000, in our rerun of their protocol.",
        answers="Table 1",
        columns={"parents": "The number of edges into income."},
    )
    say(f"""
        The paper could easily have missed this. Its 25 runs share only five graphs, one for each
        test fold. Our runs make {len(by_fives)} such sets of five, and
        {by_fives.ge(0.85).mean():.0%} of those have a mean AUC of at least 0.85, within the paper's
        own deviation of its 0.86.

        The likely cause is the paper's Eq. 2, which keeps the stronger edge of each opposite pair.
        In the five such runs that we examined, the edges into income fade during the first
        training, so the edges out of it win. We have read the authors' code but not run it, so it
        may fail less often than our copy.
    """)

# %% [markdown]
# ### The threshold

# %%
if trained:
    page.figure(
        figures.threshold(results),
        """The mean score at each table's largest N, as τ removes edges. The rightmost point is
        CASTLE, and the next is τ = 0, which keeps one edge of each pair. The paper's curve is drawn
        where that N is its own.""",
        answers="Fig. 7",
    )

# %% [markdown]
# ### Adult's graph
#
# These are the three rules. Nothing causes age, sex, race or native country. Income causes nothing,
# and capital gain and loss cause only income. Occupation and hours do not cause education,
# relationship, marital status or the census weight, which is named `fnlwgt`.

# %%
if "adult" in results.tables:
    rules = figures.rules(results)
    page.figure(rules, f"The {len(rules.table)} edges that the rules allow.", answers="Fig. 2")
    KEY = "Blue edges run into income. Dashed ones break a rule, and Refined drops them."
    page.figure(
        figures.adults_graph(results, PUBLISHED),
        f"Injected's graph in the first run of their protocol, at the largest N. {KEY}",
        answers="Fig. 3",
    )
    page.figure(
        figures.adults_graph(results, FAIR),
        f"Injected's graph in the first run of the fair protocol. {KEY}",
        answers="Fig. 3",
        folded="The same under the fair protocol",
    )
else:
    say("This run has no graph of Adult.")

# %% [markdown]
# ### From the paper's text to its code
#
# The first row follows the paper's text, with a usual start for the weights. Each later row adopts
# one more choice from the authors' code, until we reach our rerun of their protocol.

# %%
if len(steps := tables.variants(results, CHOICES)):
    page.table(
        steps.rename_axis("step"),
        f"""CASTLE's score → Injected's, as means of {settings.count(settings.choices.seeds)} runs
        on the same test rows. What a step is worth depends on the steps before it, and the means
        are rough.""",
        answers="Table 1",
    )
else:
    say("This run does not take those steps.")

# %%
if len(rates := tables.rates(results)):
    page.table(
        rates,
        """CASTLE's mean AUC → Injected's on Adult. The paper states a learning rate of 0.001, and
        its script uses 0.0001 at these sizes. All else follows the script.""",
        answers="Table 1",
    )

# %% [markdown]
# All of the authors' runs on a real table start from the same first weights, those of their seed 0.
# We rebuilt that draw from TensorFlow's generator. The next table asks whether any draw would have
# done. Its last draw is that of the released script, which seeds the shared layers differently from
# the code that made the paper's figures.

# %%
if len(draws := tables.variants(results, DRAWS)):
    page.table(
        draws.rename_axis("first weights"),
        f"""CASTLE's score → Injected's, as means of {settings.count(settings.draws.seeds)} runs
        from each draw.""",
        answers="Table 1",
    )
else:
    say("This run does not compare the draws.")

# %% [markdown]
# ### Other predictors
#
# Here the fair arms stand beside ordinary predictors that get the same rows. *pc-engine* is the
# library's estimator, with its defaults and no knowledge. Unlike Injected, it may always keep the
# edges into the target.

# %%
if len(results.select(part=FAIR, status="ok")):
    page.table(
        tables.beside_predictors(results),
        "Scores under the fair protocol at each table's largest N, as means ± standard deviations.",
    )
    if not trained:
        page.figure(figures.predictors(results), "Dots are means, and bars span the runs.")

# %% [markdown]
# ### Where the paper's figures contradict its sentences
#
# - It says that Injected is better on Boston, and on California below 20,000 rows. Predicting the
#   mean price gives an MSE of 84 on Boston and 1.33 on California. The paper's Injected is worse
#   than that on Boston at N = 100, and on California up to N = 5,000. It wins there only because
#   CASTLE is worse still.
# - It says that all its networks have three hidden layers and a learning rate of 0.001. The code
#   for real data has two layers, and rates from 0.0001 to 0.075.
# - Its Injected scores at the smallest N were chosen among several settings. The authors'
#   notebooks show an AUC of 0.50 on Adult at N = 100, and 0.50, 0.63 and 0.68
#   on HELOC, with other settings, where Table 1 has 0.69 and 0.74.
#
# ## Details
#
# ### Our copy
#
# - The paper has 25 runs in each cell, from five splits that share five head starts. Each of our
#   runs has its own fold and head start, and every five have a new partition. Their rows overlap,
#   so our intervals are somewhat narrow.
#   Two cells of the recorded run have far more runs, which were added after [looks at the
#   results](verdicts.md#every-look-at-test-data).
# - HELOC's largest N is 8,000, which the paper calls 10,000. Balanced Adult and California have
#   fewer than 20,000 training rows, and that N takes them all.
# - In the record, the fair protocol has few runs, and lacks some N. Its verdicts are on the N that
#   it has, against the paper's figures for those. It uses the learning rate that the paper states,
#   0.001, and keeps any cycles that the threshold leaves.
#
# ### The data
#
# Boston's column `B` is $1000\,(b - 0.63)^2$, where $b$ is the share of Black residents in a town.
# Its authors built it on the assumption that racial segregation raises house prices, and it cannot
# be turned back into $b$. scikit-learn withdrew the data over it. It is here only because the paper
# uses it: an edge out of `B` is no finding about race, and no model of these data should be used.

# %% tags=["remove-input"]
credits = "; ".join(SOURCES[name].credit for name in names or settings.datasets)
say(f"The data are from {credits}. These are HELOC's terms: {SOURCES['heloc'].terms}")
