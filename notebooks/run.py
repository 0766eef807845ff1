# %% [markdown]
# # About this run

# %% tags=["parameters"]
profile = "quick"
saved = "quick"

# %% tags=["remove-input"]
import pandas as pd
import yaml

from benchmarks.harness.pages.text import say, show_table
from benchmarks.harness.running import saved_results
from benchmarks.harness.workspace import PUBLISHED, Workspace

results = saved_results(Workspace(profile, saved))
flag = "" if profile == "quick" else " --rerun"
say(f"""
    This book shows {"the recorded" if saved == PUBLISHED else "a"} run of the `{profile}` profile.
    `python -m benchmarks repro --profile {profile}{flag}` repeats it.
""")

# %% [markdown]
# ## Experiments
#
# A *row* is one method on one setting and seed. *Trial time* adds up the processor time of every
# trial. Seeds count from 0. For `speed` they are rounds, and its time is their planned length.

# %% tags=["remove-input"]
rows = {
    name: {
        "seeds": result.trials[result.trials.part != "tuning"].seed.nunique(),
        "rows": len(result.trials),
        "ended well": result.trials.status.eq("ok").sum(),
        "trial time": f"{result.trials.seconds.sum():,.0f} s",
    }
    for name, result in results.items()
}
show_table(pd.DataFrame(rows).T.rename_axis("experiment"))

# %% [markdown]
# ## Commits, hardware and versions
#
# Each trial keeps its own. An *edited* commit had changes that were not committed.

# %% tags=["remove-input"]
batches = [(name, batch) for name, result in results.items() for batch in result.batches]
rows = [
    {
        "experiment": name,
        "trials": batch.count,
        "date": batch.origin.date,
        "commit": batch.origin.commit,
        "hardware": str(batch.origin.hardware),
    }
    for name, batch in batches
]
show_table(pd.DataFrame(rows))
versions = pd.DataFrame([batch.origin.versions for _, batch in batches])
used = {name: ", ".join(own.dropna().unique()) for name, own in versions.items()}
show_table(pd.Series(used, name="versions").rename_axis("library").to_frame())

# %% [markdown]
# ## Settings

# %% tags=["remove-input"]
for name, result in results.items():
    settings = yaml.safe_dump(result.settings, sort_keys=False, default_flow_style=None)
    say(f"````{{dropdown}} {name}\n```yaml\n{settings}```\n````")
