"""The chapter judges no claim of a paper. These are our own findings."""

from ...harness.claims import BETTER, WORSE
from ...harness.results import Results, select
from .experiment import CAUSE
from .summary import TOO_FEW
from .trial import ASKED, TRUSTED, UNASKED


def findings(results: Results) -> dict[str, str]:
    trials = results.trials.dropna(subset="covered")
    covered, found = trials.groupby("method").covered.mean(), {}
    if covered[UNASKED] > covered[TRUSTED]:
        found[BETTER] = (
            f"On a found graph, our range for an effect holds the truth in {covered[UNASKED]:.0%} "
            f"of simulated cases. Trusting the guessed arrows gives {covered[TRUSTED]:.0%}."
        )
    if (settled := select(trials, part=CAUSE, method=ASKED).covered.mean()) < TOO_FEW:
        found[WORSE] = (
            "On messy simulated tables, once an expert has settled the graph, our 95% interval "
            f"holds a real effect in only {settled:.0%} of cases."
        )
    return found
