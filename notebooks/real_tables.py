# %% [markdown]
# # Real tables

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%

from benchmarks.chapters import OURS
from benchmarks.chapters.real_tables import figures
from benchmarks.chapters.real_tables.experiment import PAIRS, SACHS, SIMULATED, TIERS, totals
from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.text import say, show_table
from benchmarks.harness.pages.verdicts import notice
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
results = run("real_tables", workspace)
