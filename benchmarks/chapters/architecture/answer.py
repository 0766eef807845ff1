"""The page's answer, from whichever methods and data sets ran."""

import pandas as pd

from ...harness.pages.text import listing
from ...harness.results import select
from ...tasks.images import CHANCE_ERROR
from .. import OURS
from . import ACYCLIC, MNIST, NEGATIVES, TWO_IMAGES
from .claims import FIGURE_5D
from .scoring import DATA_SETS
from .stated import EPOCHS

PICTURED = DATA_SETS | {TWO_IMAGES: "paired digits"}


def in_words(runs: pd.DataFrame) -> str:
    """Speak of digits if they ran, and else of the first data set that did."""
    if runs.empty:
        return "**None of the main runs ended well.**"
    runs = runs[runs.last_error.notna()]
    data = MNIST if MNIST in set(runs.setting) else runs.setting.iloc[0]
    shown, name = select(runs, setting=data), PICTURED[data]
    first = [_lengths(runs)]
    if len(acyclic := select(shown, method=ACYCLIC)):
        theirs = select(FIGURE_5D, method=ACYCLIC.lower(), dataset=data).test_error_percent_mean
        paper = f", where the paper reports {theirs.iloc[0]:.1f}%" if len(theirs) else ""
        first.append(
            f"On {name} the acyclic prior ends with {acyclic.last_error.mean():.1f}% of the test "
            f"images wrong{paper}."
        )
        if data in DATA_SETS and acyclic.edges.notna().any():
            first.append(
                f"It keeps {acyclic.edges.mean():.0f} edges, where a graph with no cycle can have "
                "15 and the paper's best has 2."
            )
    if len(negatives := select(shown, method=NEGATIVES)):
        diverged = select(runs, method=NEGATIVES).diverged
        first.append(
            f"Negative samples end with {negatives.last_error.mean():.1f}% of the "
            f"{negatives.scored_on.iloc[0]} {name} wrong, and {diverged.sum()} of their "
            f"{len(diverged)} runs diverge."
        )
    if not shown.method.isin([ACYCLIC, NEGATIVES, OURS]).any():
        first += [
            f"The recipe *{method}* ends with {error:.1f}% of the test {name} wrong."
            for method, error in shown.groupby("method").last_error.mean().items()
        ]
    paragraphs = [" ".join(filter(None, first))]
    if len(ours := select(shown, method=OURS)):
        paragraphs.append(
            f"Our own recipe gets {ours.last_error.mean():.1f}% of the test {name} wrong before "
            f"fine-tuning, and {ours.fine_tuned_error.mean():.1f}% after."
        )
    if shown[shown.method.ne(NEGATIVES)].diverged.any():
        paragraphs.append(f"A run that diverged counts as {CHANCE_ERROR:g}% wrong.")
    return "\n\n".join(filter(None, paragraphs))


def _lengths(runs: pd.DataFrame) -> str:
    """Say so if the priors' runs are too short to settle the paper's errors."""
    priors = runs[runs.method.isin([ACYCLIC, NEGATIVES])]
    epochs = priors.groupby("method").epochs.max().dropna()
    if epochs.empty or epochs.max() >= EPOCHS:
        return ""
    which = "the two priors" if len(epochs) > 1 else f"*{epochs.index[0]}*"
    lengths = listing(dict.fromkeys(f"{length:.3g}" for length in epochs))
    return (
        f"**Our runs of {which} last {lengths} {'epoch' if lengths == '1' else 'epochs'}, where "
        f"the paper's figure has {EPOCHS}, so they settle none of its errors.**"
    )
