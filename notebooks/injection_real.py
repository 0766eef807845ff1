# %% [markdown]
# # Injection on real data

# %% tags=["parameters"]
profile = "quick"
recorded = False

# %%
import networkx as nx
import pandas as pd
import seaborn as sns

from benchmarks.chapters.injection_real.claims import by_fold
from benchmarks.claims.published import published
from benchmarks.datasets.registry import SOURCES
from benchmarks.chapters.injection_real.experiment import CASTLE, INJECTED, PARTIAL, REFINED
from benchmarks.harness.running import run
from benchmarks.harness.pages import figures as draw
from benchmarks.chapters.injection_real.tables import measure_of, score_text, scored
from benchmarks.harness.pages.text import say, show_table
from benchmarks.harness.pages.verdicts import notice, show_verdicts
from benchmarks.harness.results import select
from benchmarks.harness.workspace import FAIR, OURS, PUBLISHED, Workspace

workspace = Workspace(profile, recorded)
results = run("injection_real", workspace)
settings, trials = results.run["settings"], results.trials
largest = trials[trials.rows == trials.groupby("setting").rows.transform("max")]
tables = [name for name in settings["tables"] if name in set(trials.setting)]

# %% tags=["remove-input"]
own = select(largest, setting=tables[0])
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
paper = published("injection")
paper["text"] = [f"{row.mean:.2f} ± {row.sd:.2f}" for row in paper.itertuples()]
for name in tables:
    own, rows = select(trials, setting=name), {}
    for (size, protocol), cell in own.groupby(["rows", "part"]):
        theirs = select(paper, setting=name, train_rows={8000: 10000}.get(size, size))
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
fair = select(largest, part=FAIR)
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
curves = scored(results.figures["curves"])
figure, axes = draw.panels(2, len(tables), 2.4)
for row, protocol in zip(axes, (PUBLISHED, FAIR), strict=True):
    for panel, name in zip(row, tables, strict=True):
        curve = select(curves, part=protocol, setting=name)
        curve = curve.assign(tau=curve.groupby("share").threshold.transform("mean"))
        castle = scored(select(largest, part=protocol, setting=name, method=CASTLE))
        sns.lineplot(
            curve, x="tau", y="score", marker="o", errorbar=("pi", 100), label=INJECTED, ax=panel
        )
        panel.axhline(castle.score.mean(), color=draw.GREY, linestyle="dashed", label=CASTLE)
        panel.set(title=f"{name}\n{protocol}", xlabel="τ", ylabel=measure_of(castle))
draw.shared_legend(figure)
shares = ", ".join(f"{share:.0%}" for share in reversed(settings["shares"]))
draw.show_figure(
    figure,
    f"Figure 7, at the largest N. From the left, the points keep {shares} of the edges of Eq. 2, "
    "and stand at the folds' mean τ. A band runs from the best fold to the worst.",
    curves,
)

# %% [markdown]
# ## Adult's graph
#
# The rules: nothing causes age, sex, race or native country. Income causes nothing, and capital
# gain and loss cause only income. Occupation and hours do not cause education, the census weight,
# relationship or marital status.

# %%
edges = results.figures["adult"]
if len(edges):
    allowed = nx.from_pandas_edgelist(select(edges, method=PARTIAL), create_using=nx.DiGraph)
    figure, axes = draw.panels(1, 1, 4.2)
    sns.heatmap(
        nx.to_pandas_adjacency(allowed, sorted(allowed)), cmap=["white", draw.BLUE], cbar=False,
        linewidths=0.5, linecolor="0.85", square=True, ax=axes[0, 0],
    )  # fmt: skip
    axes[0, 0].set(xlabel="effect", ylabel="cause")
    draw.show_figure(
        figure,
        f"The {allowed.number_of_edges()} edges that the rules allow.",
        select(edges, method=PARTIAL),
    )
    for protocol in (PUBLISHED, FAIR):
        figure, axes = draw.panels(1, 2, 4.2)
        for panel, arm in zip(axes.flat, (INJECTED, REFINED), strict=True):
            own = select(edges, part=protocol, method=arm)
            graph = nx.from_pandas_edgelist(own, create_using=nx.DiGraph)
            draw.draw_within(panel, allowed, graph, "income")
            panel.set_title(f"{arm}, {protocol}: {len(own)} edges")
        caption = "The first fold's graph, before and after the rules. Dashed edges break a rule."
        draw.show_figure(
            figure, f"{caption} Blue ones run into income.", select(edges, part=protocol)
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
