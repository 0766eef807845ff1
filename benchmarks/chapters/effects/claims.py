"""The chapter judges no claim of a paper. These are our own findings."""

from ...harness.claims import BETTER, WORSE
from ...harness.results import Results
from .. import OURS
from .recipes import IHDP, TUNNEL

DATA = {
    IHDP: "On IHDP our average effect is off by {ours:.2f}",
    TUNNEL: "Far outside the light tunnel's data we are off by {ours:.2f} standard deviations",
}
# Errors that differ by less than this factor are a tie, which is no finding either way.
TIE = 1.25


def findings(results: Results) -> dict[str, str]:
    found = dict[str, str]()
    for part, sentence in DATA.items():
        errors = results.select(part=part).groupby("method").effect_error.mean().dropna()
        if OURS not in errors or len(errors) < 2:
            continue
        ours, best = errors[OURS], errors.drop(OURS).min()
        if max(ours, best) > TIE * min(ours, best):
            heading = BETTER if ours < best else WORSE
            said = f"{sentence.format(ours=ours)}, and the best rival by {best:.2f}."
            found[heading] = f"{found.get(heading, '')} {said}".strip()
    return found
