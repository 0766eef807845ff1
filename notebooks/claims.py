# %% [markdown]
# # Every claim
#
# Each verdict links to its recipe, to the code of its rule, and to the runs that it was computed
# from. <a href="claims.csv">claims.csv</a> has this whole table. The second paper's claims are
# judged twice by one rule. The verdict that we count is that of our rerun of their protocol, and
# the fair protocol's stands under it.

# %% tags=["parameters"]
profile = "quick"
saved = "quick"

# %% tags=["remove-input"]
from html import escape

from benchmarks.harness.claims import claims_table, standings
from benchmarks.harness.files import write_table
from benchmarks.harness.pages import overview
from benchmarks.harness.pages.text import html, say
from benchmarks.harness.running import saved_results
from benchmarks.harness.standings import agreements, by_paper, shown, tally
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
results = saved_results(workspace)
this = standings(results)
write_table(workspace.output / "claims.csv", claims_table(this))
claims = [each for name in workspace.chapters for each in shown(name, results.get(name), workspace)]
record = [each for each in claims if each.results is not results.get(each.chapter)]

if record:
    said = {}
    for chapter in dict.fromkeys(each.chapter for each in this):
        said |= agreements(chapter, results[chapter], workspace)
    beside = {c.claim.id: f"{c.judgement.measured}. It {said[c.claim.id]}." for c in this}
    agreeing = sum(said.get(each.claim.id, "").startswith("agrees") for each in record)
    say(f"""
        **The verdicts are those of our recorded full run. {tally(record)}** The `quick` run that
        drew this book is too small to judge by. It tests whether the code gives you what it gave
        us. For {agreeing} of the {len(record)} claims, its figure agrees with our recorded `quick`
        run.
    """)
    for paper, claims in by_paper(record, workspace).items():
        html(overview.table(claims, f"The claims of {escape(paper)}.", beside))
else:
    say(f"**The verdicts are those of this `{profile}` run. {tally(this)}**")

known = {each.claim.id for each in record}
for paper, claims in by_paper([c for c in this if c.claim.id not in known], workspace).items():
    html(overview.table(claims, f"The claims of {escape(paper)}, in this {profile} run."))
