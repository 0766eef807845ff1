# %% [markdown]
# # Asking an expert
#
# ## The question
#
# A search for a causal graph can often only guess which way an arrow points, and an effect can
# hang on that guess. Does our answer admit this doubt? And how many questions must an expert
# answer to remove it? This puts the second paper's loop of discovery and human knowledge to work on
# one effect. That paper has no such experiment, so this chapter gives no verdict.

# %% tags=["parameters"]
# A size that is None is that of params.yaml, or of a larger profile.
graphs = None  # Kinds of random graph, such as ["ER1", "SF2"].
nodes = None  # Their sizes, such as [6, 10].
rows = None  # The rows of each table.
seeds = None  # The tables of each kind and size.

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
import pandas as pd

from benchmarks.chapters.expert import figures
from benchmarks.chapters.expert.experiment import CAUSE
from benchmarks.chapters.expert.recipes import Settings
from benchmarks.chapters.expert.trial import ASKED, TRUE, TRUSTED, UNASKED
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import listing, say
from benchmarks.harness.verdicts import proportion
from benchmarks.harness.workspace import Workspace

page = Page(
    "expert", Workspace(profile, saved, folder), graphs=graphs, nodes=nodes, rows=rows, seeds=seeds
)
results = page.results
trials, settings = results.trials.dropna(subset="covered"), Settings.of(results)

# %% [markdown]
# ## The set-up
#
# An effect depends on which of the treatment's neighbours come before it. So `effect.range` spans
# the answers that the guessed arrows allow, and `effect.questions` asks an expert about them, as in
# "Can dose change severity?".

# %%
page.figure(
    figures.set_up(),
    """A dashed arrow is a guess. If dose changes severity, severity carries a part of the effect.
    If severity changes dose, it must be adjusted for. One answer decides between the two.""",
)

# %% [markdown]
# We simulate tables, find a graph in each, and ask for two effects. In one, the treatment is
# *a cause* of the outcome. In the other it is *no cause*, though it follows the outcome or shares a
# cause with it. Each effect is analysed in four ways:
#
# - **Arrows trusted.** The found graph is passed as if it were the user's own.
# - **No questions.** The found graph's guesses are doubted. This is what a user gets at first.
# - **Questions answered.** An expert who knows the true graph answers until the effect is settled.
# - **True graph.** The same estimator is given the true graph, so the search causes no miss.
#
# ## The answer

# %% tags=["remove-input"]
covered, asked = trials.groupby("method").covered.mean(), trials[trials.method == ASKED]
causes = trials[trials.part == CAUSE].groupby("method").covered.mean()
of_causes = "."
if len(causes):
    of_causes = (
        f", and in {causes[ASKED]:.0%} of those where the treatment is a cause. In those cases the "
        f"same estimator, given the true graph, holds it in {causes[TRUE]:.0%}."
    )
if len(trials):
    page.answer(f"""
        **With no knowledge, our interval or range holds the true effect in {covered[UNASKED]:.0%}
        of {len(asked)} simulated cases. If the found arrows are trusted, it does so in
        {covered[TRUSTED]:.0%}.** The median number of questions that settles an effect is
        {asked.questions.median():g}, and the most is {asked.questions.max():g}.

        The settled 95% interval holds the truth in {covered[ASKED]:.0%} of all cases{of_causes}
    """)
else:
    page.answer("**No trial ended well.**")

# %% [markdown]
# ## The evidence
#
# A wide range holds the truth easily, so read how often it does beside how wide it is.

# %%
if len(trials):
    page.figure(
        figures.answers(results),
        """Each line is one effect's interval or range, less the true effect, and its dot is the
        best guess. A line that crosses zero holds the truth. The axis cuts off the widest
        lines.""",
    )


# %%
def scores(own: pd.DataFrame) -> pd.Series:
    share, low, high = proportion(own.covered)
    counts = own.questions
    return pd.Series(
        {
            "holds the truth": f"{share:.0%} ({low:.0%} to {high:.0%})",
            "width": f"{own.width.median():.2f}",
            "error": f"{own.error.median():.2f}",
            "settled": f"{own.settled.mean():.0%}",
            "questions": f"{counts.median():g}, at most {counts.max():g}" if counts.any() else None,
        }
    )


COLUMNS = {
    "holds the truth": "The share of cases, with a 95% interval that treats them as independent.",
    "width": "The median width, in standard deviations of the outcome. An exact zero has none.",
    "error": "The median error of the best guess, in the same unit.",
    "settled": "The share of answers that no guessed arrow would change.",
    "questions": "The median number that the expert answered, and the most.",
}
named = trials.rename(columns={"part": "treatment", "setting": "graph", "method": "analysis"})
if len(trials):
    page.table(
        named.groupby(["treatment", "analysis"], sort=False).apply(scores),
        "How often each analysis holds the true effect, and at what width.",
        columns=COLUMNS,
    )

# %% [markdown]
# ### What this does not show
#
# - The expert here is never wrong, and always knows. A wrong answer settles the effect wrongly.
# - Questions mend the graph, not the estimate. Where the row *True graph* falls short of 95%, the
#   interval is too narrow for such tables, and no answer will widen it.
# - Nothing hidden causes two columns. No question can reveal such a cause.
# - The tables are small and simulated. With more columns a treatment has more neighbours to ask
#   about.
#
# ## Details
#
# ### The simulated tables
#
# The tables are simulated as for the [leaderboard](leaderboard.ipynb), with curved effects, skew,
# changing spread, floors, rounding and outliers. The two pairs of columns are drawn at random. The
# treatment moves from its lower quartile to its upper one, and the truth is the simulator's own
# answer to that change.

# %% tags=["remove-input"]
counts = listing(f"{count} on {graph} graphs" for graph, count in settings.tables().items())
developed = "other seeds" if settings.seeds <= 100 else "seeds from 100, which this run reaches,"
say(f"""
    The tables have {settings.rows:,} rows, and there are {counts}. The method was developed on
    {developed} of the same simulator.
""")

# %% [markdown]
# ### Each kind of graph

# %%
if len(trials):
    groups = named.groupby(["graph", "treatment", "analysis"], sort=False)
    by_graph = groups.apply(scores)[["holds the truth", "width", "questions"]]
    page.table(
        by_graph.sort_index(level=[0, 1], sort_remaining=False),
        "The same scores for each kind of graph.",
        columns=COLUMNS,
    )
