# %% [markdown]
# # What holds
#
# Two papers say that neural networks can answer questions of cause and effect. This book reruns
# their experiments, and judges each claim by [a rule in code](verdicts.md).

# %% tags=["parameters"]
profile = "quick"
saved = "quick"

# %% tags=["remove-input"]
from html import escape

from benchmarks.harness.pages import overview
from benchmarks.harness.pages.text import fold, html, say
from benchmarks.harness.pages.verdicts import small
from benchmarks.harness.recording import outdated
from benchmarks.harness.running import recorded, saved_results
from benchmarks.harness.standings import by_paper, effort, own_findings, standings, tally, title
from benchmarks.harness.verdicts import INCONCLUSIVE, NOT_REPRODUCED, REPRODUCED
from benchmarks.harness.workspace import PUBLISHED, Workspace

workspace = Workspace(profile, saved)
record = recorded("full", workspace)
claims = standings(record)
say(f"**{tally(claims)}**")
if (profile, saved) != ("full", PUBLISHED):
    say(f"Those verdicts are from our recorded full run. The chapters show this `{profile}` run.")
html(overview.picture(by_paper(claims, workspace)))


def listed(chosen: list) -> str:
    items = (
        f'<li><a href="{each.link}">{escape(each.claim.text)}</a>{small(each.marks)}</li>'
        for each in chosen
    )
    return f'<ul class="listed">{"".join(items)}</ul>' if chosen else "<p>There is none.</p>"


# %% [markdown]
# ## What held
#
# Our rerun supports these claims.

# %% tags=["remove-input"]
html(listed([each for each in claims if each.verdict == REPRODUCED]))

# %% [markdown]
# ## What did not
#
# Our rerun contradicts these claims. Each one's chapter says what we tried, and the likely cause.

# %% tags=["remove-input"]
html(listed([each for each in claims if each.verdict == NOT_REPRODUCED]))

# %% [markdown]
# ## What is still open
#
# Our runs are too few or too small to decide these claims. Each says what would settle it.

# %% tags=["remove-input"]
html(listed([each for each in claims if each.verdict == INCONCLUSIVE]))

# %% [markdown]
# ## What it took

# %% tags=["remove-input"]
say(effort(record))
for chosen, fact in (
    ([each for each in claims if each.claim.choices], "choices that the paper does not state"),
    ([each for each in claims if each.reduced], "runs that are smaller than the paper's"),
    ([each for each in claims if each.claim.rewritten], "a rule rewritten after a first look"),
):
    if chosen:
        html(fold(f"{len(chosen)} of the {len(claims)} verdicts rest on {fact}", listed(chosen)))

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
# Each claim also gives the command for its own experiment. [About this run](run.ipynb) lists the
# commits, hardware and settings.

# %% tags=["remove-input"]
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
