# %% [markdown]
# # Asking an expert

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
import pandas as pd
from scipy.stats import binomtest

from benchmarks.chapters.expert import figures
from benchmarks.chapters.expert.experiment import CAUSE
from benchmarks.chapters.expert.trial import ASKED, TRUE, TRUSTED, UNASKED
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import say, show_table
from benchmarks.harness.pages.verdicts import notice
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
results = run("expert", workspace)
trials, settings = results.trials.dropna(subset="covered"), results.settings

# %% tags=["remove-input"]
covered, asked = trials.groupby("method").covered.mean(), trials[trials.method == ASKED]
causes = trials[trials.part == CAUSE].groupby("method").covered.mean()
say(f"""
    **With no knowledge, an effect's interval or range holds the truth in {covered[UNASKED]:.0%} of
    {len(asked)} simulated cases. Trusting the found arrows gives {covered[TRUSTED]:.0%}.** The
    median number of questions that settles it is {asked.questions.median():g}, and the most is
    {asked.questions.max():g}. The settled 95% interval holds the truth in {covered[ASKED]:.0%}.
    Where there is an effect, it does so in {causes[ASKED]:.0%}, and the same estimator on the true
    graph in {causes[TRUE]:.0%}.
""")
notice(results, workspace)

# %% [markdown]
# ## The data and the method
#
# An effect depends on which of the treatment's neighbours come before it, and a search can often
# only guess that. So `effect.range` spans the answers that its guesses allow, and
# `effect.questions` asks an expert, as in "Can dose change severity?". That puts Russo and Toni's
# loop of discovery and injection to work on one effect. The paper has no such experiment, so this
# chapter gives no verdict.
#
# The tables are simulated as for the [leaderboard](leaderboard.ipynb), with curved effects, skew,
# changing spread, floors, rounding and outliers. In each we draw two pairs of columns at random. In
# one the treatment is *a cause* of the outcome. In the other it is *no cause*, though it follows
# the outcome or shares a cause with it. The treatment moves from its lower quartile to its upper
# one, and the truth is the simulator's own answer to that change.
#
# | Analysis | What it is |
# |---|---|
# | Arrows trusted | The found graph, passed as if it were the user's own |
# | No questions | The found graph, with its guesses doubted: what a user gets at first |
# | Questions answered | Each first question is answered from the true graph, until it is settled |
# | True graph | The same estimator, given the true graph. Its misses are not due to the search |

# %% tags=["remove-input"]
counts = " and ".join(f"{count} on {graph} graphs" for graph, count in settings["tables"].items())
say(f"""
    The tables have {settings["rows"]:,} rows, and there are {counts}. An ER2-10 graph has 10
    columns, and twice as many edges. The method was developed on other seeds of the same simulator.
""")

# %% [markdown]
# ## Results
#
# A wide range covers the truth easily, so read the two together. Widths and errors are medians, in
# standard deviations of the outcome. An exact zero has no width. The brackets hold a 95% interval
# for the share, which treats the cases as independent.


# %%
def scores(own: pd.DataFrame) -> pd.Series:
    low, high = binomtest(int(own.covered.sum()), len(own)).proportion_ci(method="wilson")
    counts = own.questions
    return pd.Series(
        {
            "holds the truth": f"{own.covered.mean():.0%} ({low:.0%} to {high:.0%})",
            "width": f"{own.width.median():.2f}",
            "error of the value": f"{own.error.median():.2f}",
            "settled": f"{own.settled.mean():.0%}",
            "questions": f"{counts.median():g}, at most {counts.max():g}" if counts.any() else None,
        }
    )


named = trials.rename(columns={"part": "treatment", "setting": "graph", "method": "analysis"})
show_table(named.groupby(["treatment", "analysis"], sort=False).apply(scores))
groups = named.groupby(["graph", "treatment", "analysis"], sort=False)
by_graph = groups.apply(scores)[["holds the truth", "width", "questions"]]
show_table(by_graph.sort_index(level=[0, 1], sort_remaining=False), "For each graph")
show_figure(
    figures.answers(results),
    "Each line is one effect's interval or range, and its dot is the value. The axis cuts off the "
    "widest.",
)

# %% [markdown]
# ## What this does not show
#
# - The expert here is never wrong, and always knows. A wrong answer settles the effect wrongly.
# - Questions mend the graph, not the estimate. Where the row *True graph* falls short of 95%, the
#   interval is too narrow for such tables, and no answer will widen it.
# - Nothing hidden causes two columns. No question can reveal such a cause.
# - The tables are small and simulated. With more columns a treatment has more neighbours to ask
#   about.
