"""The chapter judges no claim of a paper. These are our own findings."""

from ...harness.claims import BETTER, WORSE
from ...harness.results import Results
from .. import OURS
from .experiment import totals
from .recipes import PAIRS, TIERS


def findings(results: Results) -> dict[str, str]:
    if results.missing:
        return {}
    tiers, pairs = (totals(results, part).loc[OURS] for part in (TIERS, PAIRS))
    return {
        BETTER: f"Our search directs {pairs.directed / pairs.tables:.0%} of the real pairs of "
        f"columns in the Tübingen set, and {1 - pairs.share:.0%} of those rightly. Its rule was "
        "first tried on those pairs, so that figure is optimistic.",
        WORSE: f"In five real tables, on which it was developed, our search directs only "
        f"{tiers.directed:.0f} of its {tiers.judged:.0f} edges between an expert's tiers, and "
        f"{tiers.backwards:.0f} of those backwards.",
    }
