"""The chapter's claim. A rule's docstring is shown in the book."""

from benchmarks.harness.results import Results
from benchmarks.harness.verdicts import Cell, Claim, Judgement, interval


def unbiased(results: Results) -> Judgement:
    """With 10,000 rows, the adjusted slope is off by at most 0.1."""
    errors = results.select(method="Adjusted", setting="10000 rows").error
    return Judgement([Cell("10000 rows", "error", interval(errors), 0.1)], f"{errors.mean():.3f}")


CLAIMS = (
    Claim("adjustment", "Any textbook", "Adjusting removes the bias", "0", unbiased, "Adjusted"),
)
