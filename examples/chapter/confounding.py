# %% [markdown]
# # Confounding
#
# ## The claim
#
# One variable causes both the treatment and the outcome. Does adjusting for it remove the bias?

# %% tags=["parameters"]
# A size that is None is that of params.yaml, or of a larger profile.
rows = None  # The sizes of the samples, such as [100, 1000].
seeds = None  # The samples of each size.
methods = None  # Of ["Adjusted", "Raw"].

profile = "quick"  # Whose recipes to run: quick, full or paper.
folder = ""  # Where to keep the results.
saved = ""  # A folder in results/ to draw from, in place of a run.

# %%
from benchmarks.chapters.confounding import figures
from benchmarks.chapters.confounding.recipes import Settings

from benchmarks.harness.pages.graphs import diagrams
from benchmarks.harness.pages.page import Page
from benchmarks.harness.pages.text import listing
from benchmarks.harness.workspace import Workspace

workspace = Workspace(profile, saved, folder)
page = Page("confounding", workspace, rows=rows, seeds=seeds, methods=methods)

# %% [markdown]
# ## The set-up

# %%
edges = [("cause", "treatment"), ("cause", "outcome"), ("treatment", "outcome", "marked")]
page.figure(diagrams({"": edges}), "We estimate the slope of the blue arrow.")

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
most = max(Settings.of(page.results).rows)
errors = page.results.select(setting=f"{most} rows").groupby("method").error.mean().dropna()
slopes = listing(f"the {name.lower()} slope is off by {x:.3f}" for name, x in errors.items())
page.answer(f"**With {most:,} rows, {slopes or 'no trial ended well'}.**")
page.verdicts()

# %% [markdown]
# ## The evidence

# %%
page.figure(figures.errors(page.results), "Dots are means, and bars span the seeds.")
