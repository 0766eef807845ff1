# %% [markdown]
# # What survives

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
import pandas as pd

from benchmarks.chapters import FAIR, PUBLISHED
from benchmarks.chapters.injection_real.claims import by_fold
from benchmarks.chapters.injection_real.experiment import CASTLE, INJECTED
from benchmarks.chapters.injection_real.tables import interval_text, score_text
from benchmarks.chapters.injection_survival import figures
from benchmarks.chapters.injection_survival.experiment import INTERVENED, UNCHANGED
from benchmarks.chapters.injection_survival.figures import gain
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import say, show_table, spread
from benchmarks.harness.pages.verdicts import notice
from benchmarks.harness.results import Results, select
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
results = run("injection_survival", workspace)
table_1 = Results.load(workspace.output / "injection_real")
ladder, shift = results.select(part="ladder"), results.select(part="shift")
gains = figures.gains(table_1)

# %% tags=["remove-input"]
clear = gains.assign(better=gains.low > 0, worse=gains.high < 0).groupby("protocol")
better, worse, cells = clear.better.sum(), clear.worse.sum(), clear.size()
errors = shift.groupby(["setting", "method"], sort=False).mse.mean()
whole, *_ = shift.method.unique()
say(f"""
    **Does injecting a network's own graph help it predict? Under the fair protocol it is clearly
    better in {better[FAIR]} of {cells[FAIR]} cells of Table 1, and clearly worse in {worse[FAIR]}**
    (as published: {better[PUBLISHED]} and {worse[PUBLISHED]}).

    **Does injecting the true graph protect it when other variables change?** Its MSE goes from
    {errors[UNCHANGED, whole]:.2f} to {errors[INTERVENED, whole]:.2f} when the target's non-parents
    are intervened on. Gradient boosting's goes from {errors[UNCHANGED, "Boosting"]:.2f} to
    {errors[INTERVENED, "Boosting"]:.2f}.
""")
notice(results, workspace)

# %% [markdown]
# ## Both protocols
#
# Injected's gain over CASTLE in each cell of [Table 1](injection_real.ipynb), paired by fold. On
# synthetic data, the [verdicts](injection_synthetic.ipynb) and figures set the two side by side.

# %%
show_figure(
    figures.both_protocols(table_1),
    "Above 0, injection helps. Bars are 95% intervals over the outer folds.",
)

# %% [markdown]
# ## Where Adult's gain comes from
#
# The paper's largest gain is on Adult: an AUC of 0.76 becomes 0.86. Each row below removes one more
# flaw of its protocol, and keeps the earlier removals.
#
# 1. *Test stopping*: the network that Injected starts from stops early on the test rows.
# 2. *More training*: Injected sees a quarter more rows, and trains twice.
# 3. *Test threshold*: τ was chosen on test scores.
# 4. *Duplicates*: balancing draws rows twice, and the copies fall on both sides of a split.
# 5. *Unscaled columns*: the census weight runs into the millions, and drowns every other column.
#
# The sixth flaw, a recall that credits the given edges, concerns synthetic data alone.

# %%
if len(ladder):
    rungs = dict(list(ladder.groupby("setting", sort=False)))
    rows = {
        rung: {arm: score_text(select(own, method=arm)) for arm in (CASTLE, INJECTED)}
        | {"gain (95% interval)": interval_text(gain(own))}
        | {"edges": f"{by_fold(select(own, method=INJECTED), 'edges').mean():.0f}"}
        for rung, own in rungs.items()
    }
    show_table(pd.DataFrame(rows).T.rename_axis(f"AUC at N = {ladder.rows.max():,.0f}"))
    steps = pd.Series({rung: gain(own).mean() for rung, own in rungs.items()}).diff().dropna()
    first = rungs[PUBLISHED].groupby("method").auc.mean()
    say(f"""
        As published we get {first[CASTLE]:.2f} and {first[INJECTED]:.2f}, against the paper's 0.76
        and 0.86. The gain is largest at the row *{steps.cumsum().idxmax()}*. It falls most, by
        {-steps.min():.2f}, at the row *{steps.idxmin()}*. On unscaled columns a mask can help just
        by cutting the census weight. An AUC of 0.5 is a graph that left income no parent.
    """)
    show_figure(figures.ladder(results), "Adult. A bar runs from the best fold to the worst.")
else:
    say("There is no answer without the data.")

# %% [markdown]
# ## What injection is for
#
# A model that reads only the target's parents should not care what happens to anything else. The
# paper argues so, and does not test it. We draw [synthetic data](injection_synthetic.ipynb) with
# the released link, keep the graphs whose target has a child, and train on them as they are. At
# test time the target and its parents stay as they were. Every other column is *shifted* by some
# standard deviations, or *intervened* on: set to independent noise.
#
# The first three models are the library's `CastleRegressor`, given the whole true graph, half of
# its edges, or none. With none, it injects the graph that it finds.

# %%
show_figure(figures.shifts(results), "Boxes hold half of the graphs, and whiskers all.")
by_seed = shift.pivot(index="seed", columns=["setting", "method"], values="mse")
table = shift.groupby(["method", "setting"], sort=False).mse.agg(spread).unstack(sort=False)
table[f"{INTERVENED}, less Boosting's"] = {
    method: interval_text(by_seed[INTERVENED, method] - by_seed[INTERVENED, "Boosting"], 2)
    for method in table.index.drop("Boosting")
}
show_table(table)

# %% [markdown]
# A child is a good predictor of its parent until something else moves it. The whole graph gives
# that accuracy up, and its error cannot change, because those columns are masked. Partial knowledge
# protects only against the children that it names: validation rows, which are not shifted, favour
# keeping the others.
#
# ## Deviations from the paper
#
# This chapter is our addition. Its ladder has the folds and the limits of
# [Table 1's run](injection_real.ipynb), and what a flaw seems to cost depends on the order in which
# the flaws are removed.
