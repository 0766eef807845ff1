# %% [markdown]
# # Real tables

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%

import pandas as pd

from benchmarks.chapters import OURS
from benchmarks.chapters.real_tables import figures
from benchmarks.chapters.real_tables.experiment import PAIRS, SACHS, SIMULATED, TIERS, totals
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import say, show_table
from benchmarks.harness.pages.verdicts import notice
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
results = run("real_tables", workspace)
tiers, pairs, simulated = (totals(results, part) for part in (TIERS, PAIRS, SIMULATED))
wrong_edges = results.select(part=SACHS).set_index("method").shd

# %% tags=["remove-input"]
if not results.missing:
    on_tiers, on_pairs = tiers.loc[OURS], pairs.loc[OURS]
    say(f"""
        **On real tables, do not take an arrow of `pce.discover` on trust.** In five tables with an
        expert's tiers, {on_tiers.backwards:.0f} of its {on_tiers.directed:.0f} arrows between tiers
        run against them. It does better with just two columns: it directs
        {on_pairs.directed / on_pairs.tables:.0%} of the Tübingen pairs, and
        {1 - on_pairs.share:.0%} of those rightly. On Sachs's experiments it gets
        {wrong_edges[OURS]:.0f} edges wrong, and the empty graph {wrong_edges["Empty graph"]:.0f}.
    """)
notice(results, workspace)

# %% [markdown]
# ## How the test was made
#
# The [leaderboard](leaderboard.ipynb) is mostly simulated, and a simulation breaks only the
# assumptions that its author thought of. So we developed the method on simulated tables, froze it,
# and then ran it on three kinds of real data. We set these aims first:
#
# | Data | Aim |
# |---|---|
# | Five tables with tiers | At least 20 arrows between tiers, and at most 15% of them backwards |
# | The Tübingen pairs | At least a fifth directed, and 80% of those rightly |
# | Sachs, with its interventions | Fewer wrong edges than the empty graph |
#
# No rule or setting was changed after that run. Two faults that other tables showed were mended,
# which moved none of these figures. But the test is not wholly blind:
#
# - **Two prototypes were tried on the Tübingen pairs first.** A test of independent residuals
#   directed a third of them, 62 to 69% rightly. A comparison of regression errors (Blöbaum et al.
#   2018) was right in 87% of its surest three tenths. That is why the method has that comparison,
#   and why its threshold directs about that share of simulated pairs. So our figure on these pairs
#   is optimistic.
# - An earlier method had been run on all three, and its failures there prompted this one. We also
#   knew that Sachs's experiments come in batches, and simulated such batches.
#
# No method is given the tiers or the true graph. Each rival has the options that won on the
# leaderboard's messy tables, which for most means that it reads ranks. *No assumptions* is our
# search with `assumptions=[]`: the linear-Gaussian equivalence class, on the table's own scale.
#
# ## Tables with tiers
#
# An expert has put each table's columns in tiers, from earliest to latest. The tiers are a
# judgement, and no experiment. An arrow from a later tier to an earlier one is *backwards*.

# %%
if TIERS in set(results.trials.part):
    table = tiers[["judged", "directed", "backwards"]].astype(int)
    table = table.rename(columns={"judged": "edges between tiers"})
    show_table(table.assign(share=tiers.share.map("{:.0%}".format)))
    show_figure(figures.arrows_by_table(results), "Each table's edges between tiers.")
    show_table(figures.backward_arrows(results), folded="Our arrows that run backwards")

# %% [markdown]
# **We missed this aim.** The method leaves most of these edges undirected, but those that it
# directs are about as often wrong as a coin's, like the rivals'. The likely cause is that these
# tables are small and dense, and have hidden common causes, such as an abalone's size. The search
# then finds colliders that are not there. Its tests of fit cannot see a hidden cause.
#
# In the `full` run, only the plain linear-Gaussian class, *No assumptions*, meets the aim. We did
# not make it the default after seeing that, since five tables would then have chosen the method. It
# directs many edges backwards on Sachs, below, and on the leaderboard's messy tables.
#
# ## Pairs of columns
#
# In each Tübingen pair one column is known to cause the other. Pairs are weighted as their makers
# advise, so that near-copies count once. A pair that gets no edge counts as undirected.

# %%
table = pd.concat({"Tübingen": pairs, "simulated": simulated}, names=["pairs", "method"])
shares = {"directed": table.directed / table.tables, "rightly": 1 - table.share}
show_table(pd.DataFrame(shares).map("{:.0%}".format))

# %% [markdown]
# The simulated pairs are a warning. The comparison of regression errors in effect takes the column
# that is spread more evenly over its range for the cause. Among real pairs that is a good rule of
# thumb. In our simulation a cause is as likely to be skewed as an effect, and there the rule is
# little better than a coin. So `why` names it, and a note says what it is.
#
# ## Experiments on cells
#
# These are the pooled cells of [Real data](sachs.ipynb). Only our two methods are told which
# protein each reagent was meant to set. An undirected edge counts as right either way.

# %%
if len(wrong_edges):
    table = results.select(part=SACHS).set_index("method")
    table = table[["shd", "edges", "forwards", "backwards"]].astype("Int64")
    show_table(table.rename(columns={"shd": "wrong edges"}))
    show_figure(figures.sachs_graph(results), "Our graph against the biologists' consensus.")

# %% [markdown]
# Our method finds that the reagents moved more than their targets. So it searches within each batch
# of cells, keeps only the edges that hold in batches left out, and lets the experiments direct
# nothing. It beats the empty graph by being sparse and undirected, and it misses most of the
# consensus.
#
# ## Deviations from the paper
#
# The whole chapter is our addition.

# %% tags=["remove-input"]
say(f"Data: {'; '.join(SOURCES[name].credit for name in ('tiered', 'tuebingen', 'sachs'))}.")
