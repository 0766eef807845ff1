# %% [markdown]
# # Confounding
#
# One variable causes both the treatment and the outcome. Does adjusting for it remove the bias?

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
from benchmarks.chapters.confounding import figures

from benchmarks.harness.pages.figures import show_figure
from benchmarks.harness.pages.verdicts import notice, show_verdicts
from benchmarks.harness.running import run
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved)
results = run("confounding", workspace)
notice(results, workspace)
show_verdicts("confounding", results, workspace)
show_figure(figures.errors(results), "Means, with bars from the best seed to the worst.")
