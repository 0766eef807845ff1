# %% [markdown]
# # About this run

# %% tags=["parameters"]
profile = "quick"
recorded = False

# %% tags=["remove-input"]
import pandas as pd
import yaml

from benchmarks.harness import record as records
from benchmarks.harness.pages.text import say, show_table
from benchmarks.harness.workspace import Workspace

results = records.available(Workspace(profile, recorded).results)
say(f"""
    This book shows {"the recorded" if recorded else "a"} run of the `{profile}` profile.
    `python -m benchmarks repro --profile {profile}` repeats it.
""")

# %% [markdown]
# ## Experiments
#
# *Trial time* adds up the processor time of every trial. *Wall time* is how long the experiment's
# last run took, which is short if its trials were already stored. Seeds count from 0. For `speed`
# they are rounds, and its trial time is their planned length.

# %% tags=["remove-input"]
rows = {
    name: {
        "date": result.run["date"],
        "commit": result.run["commit"],
        "seeds": result.trials[result.trials.part != "tuning"].seed.nunique(),
        "trials": len(result.trials),
        "ended well": result.trials.status.eq("ok").sum(),
        "trial time": f"{result.trials.seconds.sum():,.0f} s",
        "wall time": f"{result.run['seconds']:,.0f} s",
    }
    for name, result in results.items()
}
show_table(pd.DataFrame(rows).T.rename_axis("experiment"))

# %% [markdown]
# ## Hardware and versions

# %% tags=["remove-input"]
machines = pd.DataFrame(
    {name: r.run["hardware"] | r.run["versions"] for name, r in results.items()}
)
rows = {}
for what, values in machines.astype(str).iterrows():
    usual = values.mode()[0]
    others = [f"{value} in {name}" for name, value in values[values != usual].items()]
    rows[what] = {"usually": usual, "otherwise": "; ".join(others)}
show_table(pd.DataFrame(rows).T.rename_axis("what"))

# %% [markdown]
# ## Settings

# %% tags=["remove-input"]
for name, result in results.items():
    settings = yaml.safe_dump(result.run["settings"], sort_keys=False, default_flow_style=None)
    say(f"````{{dropdown}} {name}\n```yaml\n{settings}```\n````")
