# %% [markdown]
# # About this run

# %% tags=["parameters"]
profile = "quick"
saved = "quick"

# %% tags=["remove-input"]
import pandas as pd
import yaml

from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import say
from benchmarks.harness.running import saved_results
from benchmarks.harness.workspace import PUBLISHED, Workspace

page = Page("run", Workspace(profile, saved))
results = saved_results(page.workspace)
flag = "" if profile == "quick" else " --rerun"
say(f"""
    This book shows {"the recorded" if saved == PUBLISHED else "a"} run of the `{profile}` profile.
    `python -m benchmarks repro --profile {profile}{flag}` repeats it.
""")

# %% [markdown]
# ## Experiments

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
page.table(
    pd.DataFrame(rows).T.rename_axis("experiment"),
    "The size of each chapter's experiment.",
    columns={
        "seeds": "How many different seeds it uses. For speed they are rounds.",
        "rows": "Its results, each of one method on one setting and seed.",
        "trial time": "The processor time of all its trials. For speed it is their planned length.",
    },
)

# %% [markdown]
# ## Commits, hardware and versions
#
# Each trial keeps its own commit, hardware and versions.
# An *edited* commit had changes that were not committed.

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
caption = "Where each chapter's trials come from."
page.table(pd.DataFrame(rows), caption, folded="The date, commit and hardware of every trial")
versions = pd.DataFrame([batch.origin.versions for _, batch in batches])
used = {name: ", ".join(own.dropna().unique()) for name, own in versions.items()}
table = pd.Series(used, name="versions").rename_axis("library").to_frame()
page.table(table, "The versions that the trials ran with.")

# %% [markdown]
# ## Settings

# %% tags=["remove-input"]
for name, result in results.items():
    settings = yaml.safe_dump(
        result.settings, sort_keys=False, default_flow_style=None, allow_unicode=True
    )
    say(f"````{{dropdown}} {name}\n```yaml\n{settings}```\n````")
