# %% [markdown]
# # What holds
#
# Two papers say that neural networks can be causal: "Predictive Coding beyond Correlations"
# (Salvatori et al. 2024) and "Causal Discovery and Injection for Feed-Forward Neural Networks"
# (Russo and Toni 2022). This book reruns their experiments, and judges
# [each claim](claims.ipynb) by [a fixed rule](verdicts.md).

# %% tags=["parameters"]
profile = "quick"
recorded = False

# %% tags=["remove-input"]
from benchmarks.harness import record as records
from benchmarks.harness.findings import headlines, tally
from benchmarks.harness.pages.text import say
from benchmarks.harness.workspace import Workspace

workspace, full = Workspace(profile, recorded), Workspace("full", recorded=True)
say(f"""
    **{tally(records.claims(full))}** The experiments on images and on injection ran at a reduced
    size, at which a failure is only inconclusive.
""")
cards = [
    f":::{{grid-item-card}} {heading}\n:class-card: findings\n\n"
    + "".join(f"- {text} [→]({chapter}.ipynb)\n" for chapter, text in findings.items())
    + ":::\n"
    for heading, findings in headlines(records.available(full.reference)).items()
]
say(f"::::{{grid}} 1 1 2 2\n:gutter: 2\n:margin: 0\n:padding: 0\n\n{''.join(cards)}::::")

# %% tags=["remove-input"]
if recorded:
    say("Every page shows our recorded `full` run.")
else:
    say(f"Those findings are from our recorded `full` run. The chapters show this `{profile}` run.")
for name, result in records.available(workspace.results).items():
    if result.missing:
        say(f"**The data of [`{name}`]({name}.ipynb) were not there.** {result.missing}")
for name in records.outdated(full):
    say(f"**The record of `{name}` is out of date:** its `quick` figures have changed since.")

# %% [markdown]
# New to this? Start with [the primer](primer.ipynb). With a table of your own, go to
# [Your own data](tutorial.ipynb).
