# %% [markdown]
# # Every claim
#
# Each claim links to its rule, its cells, the command that reruns it, and what would settle it.
# The second paper's claims are counted as it ran them. A fair protocol's verdict is under each.

# %% tags=["parameters"]
profile = "quick"
recorded = False

# %% tags=["remove-input"]
from benchmarks.harness import record as records
from benchmarks.harness.claims import claims_table
from benchmarks.harness.files import write_table
from benchmarks.harness.findings import tally
from benchmarks.harness.pages.text import say
from benchmarks.harness.pages.verdicts import show_claims
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, recorded)
claims = claims_table(records.available(workspace.results))
write_table(workspace.output / "claims.csv", claims)
record = None if recorded else records.claims(Workspace("full"))

if record is not None:
    say(f"**The recorded `full` run.** {tally(record)}")
small = " It is smaller than the papers' protocols." if claims.reduced.all() else ""
say(f"**{'The recorded' if recorded else 'This'} `{profile}` run.** {tally(claims)}{small}")
show_claims(claims, record, workspace)
