# %% [markdown]
# # What holds
#
# We reran two papers that make neural networks causal: by predictive coding, and by injecting a
# graph.

# %% tags=["parameters"]
profile = "quick"
saved = "quick"

# %% tags=["remove-input"]
from benchmarks.harness.claims import standings
from benchmarks.harness.pages import overview
from benchmarks.harness.pages.text import html, say
from benchmarks.harness.recording import outdated
from benchmarks.harness.running import recorded, saved_results
from benchmarks.harness.standings import (
    AFTER_THE_FACT,
    by_paper,
    effort,
    in_words,
    own_findings,
    title,
)
from benchmarks.harness.workspace import PUBLISHED, Workspace

workspace = Workspace(profile, saved)
record = recorded("full", workspace)
claims = standings(record)
html(overview.summary(claims, in_words(claims, workspace) | {"How sure": AFTER_THE_FACT}))

# %% [markdown]
# ## The claims
#
# Each is judged by [a rule in code](verdicts.md). [Every claim](claims.ipynb) sets our figures
# beside the papers'.

# %% tags=["remove-input"]
if (profile, saved) != ("full", PUBLISHED):
    say(f"These verdicts are from our recorded full run. The chapters show this `{profile}` run.")
html(overview.listed(by_paper(claims, workspace)))

# %% [markdown]
# ## Our own methods
#
# The library that runs these experiments has methods of its own. They stand beside the papers'
# under their own names, and earn the papers no verdict.

# %% tags=["remove-input"]
for heading, sentences in own_findings(record).items():
    items = (f"- {text} [{title(n, workspace)}]({n}.ipynb)\n" for n, text in sentences.items())
    say(f"**{heading}**\n\n{''.join(items)}")

# %% [markdown]
# ## How to rerun it
#
# In a checkout of the code, with Python 3.11:
#
# - `make published` draws the whole book from our record, with no training.
# - `make book` runs every experiment at a small size, in under ten minutes.
# - `make book PROFILE=full RERUN=1` runs the recorded trials again, and says how far each moved.
#
# Each claim also gives a command that reruns one of its trials. [About this run](run.ipynb) lists
# the commits, hardware and settings.

# %% tags=["remove-input"]
say(effort(record))
for name, result in saved_results(workspace).items():
    if result.missing:
        say(f"**The data of [`{name}`]({name}.ipynb) were not there.** {result.missing}")
    if result.pending:
        say(f"**[`{name}`]({name}.ipynb) has trials that have not run yet.**")
for name in outdated(Workspace("full")):
    say(f"**The record of `{name}` is out of date:** its `quick` figures have changed since.")

# %% [markdown]
# If the subject is new to you, start with [the primer](primer.ipynb) and keep
# [the glossary](glossary.md) at hand. If you have a table of your own, go to
# [the tutorial](tutorial.ipynb). [The bibliography](bibliography.md) cites both papers in full.
