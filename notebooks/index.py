# %% [markdown]
# # What holds
#
# Two papers say that neural networks can be causal: "Predictive Coding beyond Correlations"
# (Salvatori et al. 2024) and "Causal Discovery and Injection for Feed-Forward Neural Networks"
# (Russo and Toni 2022). This book reruns their experiments, and judges
# [each claim](claims.ipynb) by [a fixed rule](verdicts.md).

# %% tags=["parameters"]
profile = "quick"
saved = "quick"

# %% tags=["remove-input"]
from benchmarks.harness.claims import claims_table, findings, tally
from benchmarks.harness.pages.text import say
from benchmarks.harness.recording import outdated
from benchmarks.harness.running import recorded, saved_results
from benchmarks.harness.workspace import PUBLISHED, Workspace

workspace = Workspace(profile, saved)
record = recorded("full", workspace)
say(f"""
    **{tally(claims_table(record))}** The experiments on images and on injection ran at a reduced
    size, at which a failure is only inconclusive.
""")
cards = [
    f":::{{grid-item-card}} {heading}\n:class-card: findings\n\n"
    + "".join(f"- {text} [→]({chapter}.ipynb)\n" for chapter, text in sentences.items())
    + ":::\n"
    for heading, sentences in findings(record).items()
]
say(f"::::{{grid}} 1 1 2 2\n:gutter: 2\n:margin: 0\n:padding: 0\n\n{''.join(cards)}::::")

# %% tags=["remove-input"]
if (profile, saved) == ("full", PUBLISHED):
    say("Every page shows our recorded `full` run.")
else:
    say(f"Those findings are from our recorded `full` run. The chapters show this `{profile}` run.")
for name, result in saved_results(workspace).items():
    if result.missing:
        say(f"**The data of [`{name}`]({name}.ipynb) were not there.** {result.missing}")
    if result.pending:
        say(f"**[`{name}`]({name}.ipynb) has trials that have not run yet.**")
for name in outdated(Workspace("full")):
    say(f"**The record of `{name}` is out of date:** its `quick` figures have changed since.")

# %% [markdown]
# New to this? Start with [the primer](primer.ipynb). With a table of your own, go to
# [Your own data](tutorial.ipynb).
