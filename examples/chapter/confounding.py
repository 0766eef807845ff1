# %% [markdown]
# # Confounding
#
# ## The claim
#
# One variable causes both the treatment and the outcome. Does adjusting for it remove the bias?

# %% tags=["parameters"]
profile = "quick"
saved = ""

# %%
from benchmarks.chapters.confounding import figures

from benchmarks.harness.pages.graphs import diagrams
from benchmarks.harness.pages.page import Page
from benchmarks.harness.workspace import Workspace

page = Page("confounding", Workspace(profile, saved))

# %% [markdown]
# ## The set-up

# %%
edges = [("cause", "treatment"), ("cause", "outcome"), ("treatment", "outcome", "marked")]
page.figure(diagrams({"": edges}), "We estimate the slope of the blue arrow.")

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
error = page.results.select(method="Adjusted", setting="10000 rows").error.mean()
page.answer(f"**With 10,000 rows, the adjusted slope is off by {error:.3f}.**")
page.verdicts()

# %% [markdown]
# ## The evidence

# %%
page.figure(figures.errors(page.results), "Dots are means, and bars span the seeds.")
