# %% [markdown]
# # Injection on real data

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
import pandas as pd

from benchmarks.chapters import FAIR, OURS, PUBLISHED
from benchmarks.chapters.injection_real import figures
from benchmarks.chapters.injection_real.claims import TABLE_1, by_fold
from benchmarks.chapters.injection_real.experiment import CASTLE, INJECTED, PARTIAL, REFINED
from benchmarks.chapters.injection_real.tables import largest, measure_of, score_text, scored
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import say, show_table
from benchmarks.harness.pages.verdicts import notice, show_verdicts
from benchmarks.harness.results import select
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
results = run("injection_real", workspace)
settings, trials = results.settings, results.trials
tables = [name for name in settings["tables"] if name in set(trials.setting)]

# %% tags=["remove-input"]
own = select(largest(results), setting=tables[0])
mean = scored(own).groupby(["part", "method"]).score.mean()
say(f"""
    **On {tables[0].title()} at N = {own.rows.max():,}, injection moves the {measure_of(own)} from
    {mean[PUBLISHED, CASTLE]:.3f} to {mean[PUBLISHED, INJECTED]:.3f} as published, and from
    {mean[FAIR, CASTLE]:.3f} to {mean[FAIR, INJECTED]:.3f} under the fair protocol.** Gradient
    boosting scores {mean[FAIR, "Boosting"]:.3f}.
    [What survives](injection_survival.ipynb) takes the difference apart.
""")
notice(results, workspace)

# %% [markdown]
# ## The method
#
# *CASTLE* is the [joint network](injection_synthetic.ipynb) with every edge. *Injected* thresholds
# its matrix, masks all other edges, and trains on. On Adult, *Partial* masks the edges that three
# rules of common sense forbid, and *Refined* applies those rules to Injected's graph.
#
# Each table has five outer folds. The first $N$ training rows of each go into five inner folds, of
# which one validates.
#
# | | As published | Fair |
# |---|---|---|
# | Injected starts from | A network that saw all $N$ rows, and stopped on the test rows | CASTLE |
# | CASTLE trains | Once | Twice, like Injected |
# | τ | The authors', chosen on test scores | Chosen on the validation rows |
# | Adult is balanced | With replacement, before splitting | Without |
# | Columns | Unscaled | Standardised |
#
# Beside the fair arms stand a linear model, an MLP, gradient boosting, and *pc-engine*: the
# library's estimator with its defaults and no knowledge. They get the same $N$ rows.
#
# ## Verdicts

# %%
show_verdicts("injection_real", results, workspace)

# %% [markdown]
# ## Table 1
#
# The mean and deviation over folds. A higher AUC is better, and so is a lower MSE.

# %%
paper = TABLE_1.assign(text=[f"{row.mean:.2f} ± {row.sd:.2f}" for row in TABLE_1.itertuples()])
for name in tables:
    own, rows = select(trials, setting=name), {}
    for (size, protocol), cell in own.groupby(["rows", "part"]):
        theirs = select(paper, dataset=name, train_rows={8000: 10000}.get(size, size))
        rows[f"{size:,}", "the paper"] = dict(zip(theirs.method, theirs.text, strict=True))
        rows[f"{size:,}", protocol] = {
            m: score_text(t) for m, t in cell.groupby("method", sort=False)
        }
        kept = select(cell, method=INJECTED).edges.mean()
        rows[f"{size:,}", protocol]["edges"] = f"{kept:.0f}"
        rows[f"{size:,}", "the paper"]["edges"] = select(theirs, method=INJECTED).edges.max()
    table = pd.DataFrame(rows).T.rename_axis(["N", "protocol"])
    arms = [arm for arm in (CASTLE, INJECTED, PARTIAL, REFINED) if arm in table]
    say(f"**{name.title()}** ({measure_of(own)}; *edges* are Injected's)")
    show_table(table[[*arms, "edges"]])
    others = table.xs(FAIR, level="protocol").drop(
        columns=["edges", PARTIAL, REFINED], errors="ignore"
    )
    show_table(others, folded="The fair arms beside the other predictors")

# %% [markdown]
# Boston's column `B` is $1000\,(b - 0.63)^2$, where $b$ is the share of Black residents in a town.
# Its authors built it on the assumption that racial segregation raises house prices, and it cannot
# be turned back into $b$. scikit-learn withdrew the data over it. It is here only because the paper
# uses it: an edge out of `B` is no finding about race, and no model of these data should be used.
#
# ### The library's estimator
#
# At the largest $N$, on the same folds:

# %%
fair = select(largest(results), part=FAIR)
rows = {
    f"{name} ({measure_of(own)})": {
        m: score_text(select(own, method=m)) for m in settings["predictors"]
    }
    for name, own in fair.groupby("setting", sort=False)
}
show_table(pd.DataFrame(rows).T.rename_axis("table"))
gaps = []
for name, own in fair.groupby("setting", sort=False):
    ours, theirs = (by_fold(select(own, method=method)).mean() for method in (OURS, "MLP"))
    gap = (
        f"{ours - theirs:+.3f} AUC" if measure_of(own) == "AUC" else f"{ours / theirs - 1:+.0%} MSE"
    )
    gaps.append(f"{gap} on {name.title()}")
say(f"Against the MLP, {OURS} has {', '.join(gaps)}.")

# %% [markdown]
# ## The threshold

# %%
shares = ", ".join(f"{share:.0%}" for share in reversed(settings["shares"]))
show_figure(
    figures.threshold(results),
    f"Figure 7, at the largest N. From the left, the points keep {shares} of the edges of Eq. 2, "
    "and stand at the folds' mean τ. A band runs from the best fold to the worst.",
)

# %% [markdown]
# ## Adult's graph
#
# The rules: nothing causes age, sex, race or native country. Income causes nothing, and capital
# gain and loss cause only income. Occupation and hours do not cause education, the census weight,
# relationship or marital status.

# %%
if "adult" in results.tables:
    rules = figures.rules(results)
    show_figure(rules, f"The {len(rules.table)} edges that the rules allow.")
    for protocol in (PUBLISHED, FAIR):
        show_figure(
            figures.adults_graphs(results, protocol),
            "The first fold's graph, before and after the rules. Dashed edges break a rule. Blue "
            "ones run into income.",
        )
else:
    say("There is none without the data.")

# %% [markdown]
# ## Deviations from the paper

# %% tags=["remove-input"]
folds, caps = settings["folds"], []
for name, plan in settings["tables"].items():
    if "updates" in plan:
        more = (
            f" ({plan['largest_updates']:,} at the largest N)" if "largest_updates" in plan else ""
        )
        caps.append(f"{plan['updates']:,} on {name.title()}{more}")
say(f"""
    - {folds["outer"]} outer folds are run, with {folds["inner"]} of the five inner folds each.
      Intervals are over the outer folds. Their training rows overlap, so the intervals are somewhat
      narrow.
    - {"Each fit stops after a number of updates: " + "; ".join(caps) if caps else "No fit is cut"}.
      The paper allows 1,000 epochs, which is 500,000 updates at N = 20,000.
    - Real data use the small network, as in the authors' code; their paper says the large one.
      HELOC's largest N is 8,000, which the paper calls 10,000. Balanced Adult and California have
      fewer than 20,000 training rows, and that N takes them all.
    - Both protocols keep the authors' learning rates, and Eq. 3 with any cycles that it leaves.

    Data: {"; ".join(SOURCES[name].credit for name in tables)}. HELOC: {SOURCES["heloc"].terms}
""")
