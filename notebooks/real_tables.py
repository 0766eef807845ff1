# %% [markdown]
# # Real tables
#
# ## The question
#
# The [leaderboard](leaderboard.ipynb) is mostly simulated, and a simulation breaks only the
# assumptions that its author thought of. When our search draws an arrow between two columns of a
# real table, how often does it point the right way? Neither paper has this experiment, so the
# chapter gives no verdict.

# %% tags=["parameters"]
# A size that is None is that of params.yaml, or of a larger profile.
datasets = None  # Some of ["tiers", "pairs", "simulated pairs", "Sachs"].
every = None  # One in every so many of the Tübingen pairs is run.
seeds = None  # The number of simulated pairs.
rows = None  # Their rows, in turn, such as [150, 1000].
methods = None  # Such as ["pc-engine", "CAM"].

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
import pandas as pd

from benchmarks.chapters import OURS
from benchmarks.chapters.real_tables import figures
from benchmarks.chapters.real_tables.experiment import reads, totals
from benchmarks.chapters.real_tables.recipes import PAIRS, SACHS, SIMULATED, TIERS, Settings
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import listing, say
from benchmarks.harness.workspace import Workspace

page = Page(
    "real_tables",
    Workspace(profile, saved, folder),
    datasets=datasets,
    every=every,
    seeds=seeds,
    rows=rows,
    methods=methods,
)
results = page.results
settings, finished = Settings.of(results), results.select(status="ok")
tiers, pairs, simulated = (totals(results, part) for part in (TIERS, PAIRS, SIMULATED))
wrong_edges = results.select(part=SACHS, status="ok").set_index("method").shd
drawn = set(results.tables["edges"].part) if "edges" in results.tables else set()  # By our search.

# %% [markdown]
# ## The set-up
#
# Real data come with no true graph, but some come with an order that people know. No method is told
# that order, so each arrow that it draws is a guess.

# %%
page.figure(
    figures.set_up(),
    """The three tests, in sketches. A dashed arrow is a method's guess, and it is backwards if it
    runs against the known order.""",
)

# %% [markdown]
# We developed our search on simulated tables, froze it, and set three aims before we ran it:
#
# - **Five tables with tiers.** An expert has sorted each table's columns into tiers, from earliest
#   to latest. We wanted at least 20 arrows between tiers, with at most 15% of them backwards.
# - **The Tübingen pairs.** In each pair one column is known to cause the other. We wanted to direct
#   at least a fifth of them, and 80% of those rightly.
# - **Sachs's experiments on cells.** Biologists agree on a graph of these proteins. We wanted fewer
#   wrong edges than a graph with no edges has.
#
# *No assumptions*, in the tables, is our search held to straight lines and Gaussian noise.
#
# ## The answer

# %% tags=["remove-input"]
on_tiers, on_pairs, on_sachs = [], [], []
if OURS in tiers.index:
    own = tiers.loc[OURS]
    tables = "the five tables" if own.tables == 5 else f"{own.tables:.0f} of the five tables"
    on_tiers.append(
        f"**On real tables, do not take an arrow of `pce.discover` on trust.** In {tables}, "
        f"{own.backwards:.0f} of its {own.directed:.0f} arrows between tiers run backwards."
    )
if OURS in pairs.index:
    own = pairs.loc[OURS]
    if on_tiers and own.share < tiers.share[OURS]:
        on_pairs.append("It does better with just two columns.")
    rightly = f", and {1 - own.share:.0%} of those rightly, though its rule was first tried on them"
    on_pairs.append(
        f"{'It' if on_tiers else 'Our search'} directs {own.directed / own.tables:.0%} of the "
        f"Tübingen pairs{rightly if own.directed else ''}."
    )
if OURS in simulated.index:
    own, its = simulated.loc[OURS], "its" if on_tiers or on_pairs else "our search's"
    right = f"{1 - own.share:.0%} of {its} arrows are right"
    on_pairs.append(f"On simulated pairs {right if own.directed else 'our search draws no arrow'}.")
if OURS in wrong_edges:
    empty = wrong_edges.get("Empty graph")
    on_sachs.append(
        f"On Sachs's experiments {'it' if on_tiers or on_pairs else 'our search'} gets "
        f"{wrong_edges[OURS]:.0f} edges wrong"
        + ("." if empty is None else f", where the empty graph gets {empty:.0f} wrong.")
    )

if results.missing:
    page.answer("**There is no answer without the real data.**")
elif paragraphs := [" ".join(own) for own in (on_tiers, on_pairs, on_sachs) if own]:
    page.answer("\n\n".join(paragraphs))
elif len(finished):
    names = listing(finished.method.unique())
    page.answer(f"**This run has no result of our search.** Those of {names} are below.")
else:
    page.answer("**No trial ended well.**")

# %% [markdown]
# ## The evidence
#
# ### Tables with tiers
#
# The tiers are an expert's judgement, and not the result of an experiment.

# %%
if len(tiers):
    table = tiers[["judged", "directed", "backwards"]].astype(int)
    table = table.rename(columns={"judged": "edges between tiers"})
    page.table(
        table.assign(share=tiers.share.map("{:.0%}".format, na_action="ignore")),
        "Each method's edges between tiers, summed over the five tables.",
        columns={
            "directed": "The edges between tiers that the method gives an arrow.",
            "share": "The share of those arrows that run backwards.",
        },
    )
    page.figure(figures.arrows_by_table(results), "The same edges, for each table.")
else:
    say("This run has no result on these tables.")
if TIERS in drawn:
    page.figure(
        figures.worst_table(results),
        """Our edges between tiers in our worst table, with the earliest tier on the left. Every
        arrow is a guess. Edges within a tier are left out.""",
    )
    backwards = figures.between_tiers(results).query("kind == 'guessed backwards'")
    page.table(
        backwards.drop(columns="kind"),
        "Each of our arrows that runs from a later tier to an earlier one.",
        folded="All our arrows that run backwards",
    )

# %% tags=["remove-input"]
if OURS in tiers.index:
    say("""
        **We missed this aim.** The method leaves most of these edges undirected, but those that it
        directs are about as often wrong as a coin's, like the rivals'. The likely cause is that
        these tables are small and dense, and have hidden common causes, such as an abalone's size.
        The search then finds colliders that are not there. Its tests of fit cannot see a hidden
        cause.
    """)

# %% [markdown]
# In the `full` run, only the plain linear-Gaussian class, *No assumptions*, meets the aim. We did
# not make it the default after seeing that, since five tables would then have chosen the method. It
# directs many edges backwards on Sachs, below, and on the leaderboard's messy tables.
#
# ### Pairs of columns

# %%
table = pd.concat({"Tübingen": pairs, "simulated": simulated}, names=["pairs", "method"])
shares = {"directed": table.directed / table.tables, "rightly": 1 - table.share}
if len(table):
    page.table(
        pd.DataFrame(shares).map("{:.0%}".format, na_action="ignore"),
        "Pairs of a cause and its effect, weighted as their makers advise: near-copies count once.",
        columns={
            "directed": "The share of pairs that get an arrow. A pair with no edge gets none.",
            "rightly": "The share of those arrows that point from the cause to the effect.",
        },
    )
else:
    say("This run has no result on pairs.")

# %% tags=["remove-input"]
if len(pairs) and settings.every > 1:
    say(f"This run takes one in every {settings.every} of the Tübingen pairs.")
if len(simulated):
    sizes = listing(f"{size:,}" for size in settings.rows[: settings.seeds])
    say(f"The simulated pairs, {settings.seeds} in all, have {sizes} rows.")
if len(simulated) and not results.changed:
    say("""
        The simulated pairs are a warning. Our search compares the errors of regressing each column
        on the other, which in effect takes the column that is spread more evenly over its range for
        the cause. Among real pairs that is a good rule of thumb. In our simulation a cause is as
        likely to be skewed as an effect, and there the rule is little better than a coin. So a
        found edge's `why` names the rule, and a note says what it is.
    """)

# %% [markdown]
# ### Experiments on cells
#
# These are the pooled cells of [the chapter on Sachs's data](sachs.ipynb). Only our two methods are
# told which protein each reagent was meant to set.

# %%
if len(wrong_edges):
    table = results.select(part=SACHS).set_index("method")
    table = table[["shd", "edges", "forwards", "backwards"]].astype("Int64")
    page.table(
        table.rename(columns={"shd": "SHD"}),
        "Each method's graph against the biologists'. An undirected edge is right either way.",
        columns={
            "edges": "The pairs of proteins that the method joins.",
            "forwards": "Its arrows that the biologists have too.",
            "backwards": "Its arrows that they have the other way round.",
        },
    )
else:
    say("This run has no result on these cells.")
if SACHS in drawn:
    page.figure(figures.sachs_graph(results), "Our graph against the biologists' consensus.")
    say("""
        Our method finds that the reagents moved more than their targets. So it searches within each
        batch of cells, keeps only the edges that hold in batches left out, and lets the experiments
        direct nothing. It beats the empty graph by being sparse and undirected, and it misses most
        of the consensus.
    """)

# %% [markdown]
# ## Details
#
# ### How blind the test is
#
# No rule or setting was changed after the run. But all three sets of data had been
# [seen before](verdicts.md#every-look-at-test-data), so our figure on the Tübingen pairs is
# optimistic.
#
# ### The rivals
#
# No method is given the tiers or the true graph. Each rival has the options that won on the
# leaderboard's messy tables, which for FLOP and CAM means that they read ranks. *No assumptions* is
# our search with `assumptions=[]`: the linear-Gaussian equivalence class, on the table's own scale.
#
# ### The data

# %% tags=["remove-input"]
credit = "; ".join(source.credit for source in reads(settings).values())
say(f"Data: {credit}." if credit else "This run reads no real data.")
