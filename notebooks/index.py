# %% [markdown]
# # What holds
#
# "Predictive Coding beyond Correlations" (Salvatori et al. 2024) says that a network of local
# prediction errors can answer interventional and counterfactual questions, and find a causal graph.
# "Causal Discovery and Injection for Feed-Forward Neural Networks" (Russo and Toni 2022) says that
# a network does better when it obeys a causal graph. This book reruns their experiments, and judges
# each claim by [a fixed rule](verdicts.md).

# %% tags=["parameters"]
profile = "quick"
recorded = False

# %% tags=["remove-input"]
from benchmarks import records
from benchmarks.claims.catalogue import claims_table
from benchmarks.files import write_table
from benchmarks.pages.text import say
from benchmarks.pages.verdicts import show_claims
from benchmarks.workspace import Workspace

workspace, full = Workspace(profile, recorded), Workspace("full", recorded=True)
results = records.available(workspace.results)
claims = claims_table(results)
write_table(workspace.output / "claims.csv", claims)
record = None if recorded else records.claims(full)


# %% tags=["remove-input"]
def tally(verdicts: list[str]) -> str:
    return ", ".join(
        f"{verdicts.count(verdict)} {verdict}" for verdict in sorted(set(verdicts), reverse=True)
    )


if record is not None:
    say(f"**In the recorded `full` run: {tally(list(record.verdict))}.**")
here = (
    f"In {'the recorded' if recorded else 'this'} `{profile}` run: {tally(list(claims.verdict))}."
)
if claims.reduced.all():
    say(f"{here} It is smaller than the paper's protocol, so it cannot refute a claim.")
else:
    say(f"**{here}**")
say(
    "The second paper's claims are counted as it ran them. A fair protocol's verdict is under each."
)
show_claims(claims, record, workspace)
for name, result in results.items():
    if result.missing:
        say(f"**The data of [`{name}`]({name}.ipynb) were not there.** {result.missing}")
for name in records.outdated(full):
    say(f"**The record of `{name}` is out of date:** its `quick` figures have changed since.")

# %% [markdown]
# The verdicts on queries rest on a [generous reading](queries.ipynb) of the paper, and those on
# discovery on a benchmark that [gives the causal order away](discovery.ipynb). The chapter on
# [real data](sachs.ipynb) shows what is left without that help, and the
# [leaderboard](leaderboard.ipynb) what does better. The experiments on images and on injection ran
# at a reduced size, at which a failure is only inconclusive.
