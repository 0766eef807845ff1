# %% [markdown]
# # Every claim
#
# Each claim links to its rule, its cells, the command that reruns it, and what would settle it.
# The second paper's claims are counted as it ran them. A fair protocol's verdict is under each.

# %% tags=["parameters"]
profile = "quick"
saved = "quick"

# %% tags=["remove-input"]
from benchmarks.harness.claims import claims_table, tally
from benchmarks.harness.files import write_table
from benchmarks.harness.pages.text import say
from benchmarks.harness.pages.verdicts import show_claims
from benchmarks.harness.running import recorded, saved_results
from benchmarks.harness.workspace import PUBLISHED, Workspace

workspace = Workspace(profile, saved)
claims = claims_table(saved_results(workspace))
write_table(workspace.output / "claims.csv", claims)
record = None if saved == PUBLISHED else claims_table(recorded("full", workspace))

if record is not None:
    say(f"**The recorded `full` run.** {tally(record)}")
small = " It is smaller than the papers' protocols." if claims.reduced.all() else ""
say(f"**{'The recorded' if record is None else 'This'} `{profile}` run.** {tally(claims)}{small}")
show_claims(claims, record, workspace)
