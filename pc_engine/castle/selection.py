"""Choose among candidate graphs by their losses on validation rows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .training import weighted

if TYPE_CHECKING:
    from .network import CastleNetwork


def choose(
    candidates: Sequence["CastleNetwork"],
    rows: np.ndarray,
    weights: np.ndarray | None,
    choose_on: Sequence[str],
    slack: float,
) -> np.ndarray:
    """Return the index of each member's choice, (K,), as `CastleNetwork.refine` describes it."""

    def losses(candidate: "CastleNetwork", on: str) -> np.ndarray:
        errors = candidate.errors(rows, target_only=on == "target")
        return weighted(errors if on == "target" else errors.sum(axis=2), weights)

    criteria = [np.stack([losses(candidate, on) for candidate in candidates]) for on in choose_on]
    members = range(len(candidates[0]))
    return np.array([first_as_good([c[:, k] for c in criteria], slack) for k in members])


def first_as_good(criteria: Sequence[np.ndarray], slack: float) -> int:
    """Return the first candidate that is as good as the best by each criterion in turn.

    This is the one-standard-error rule (Hastie et al. 2009, §7.10), on paired differences.

    Arguments:
        criteria: Losses, each (candidates, rows). Only those that pass one go on to the next.
        slack: A further allowance, as a share of the best mean loss.
    """
    passed = np.arange(len(criteria[0]))
    for all_losses in criteria:
        losses = all_losses[passed]
        means = losses.mean(axis=1)
        gaps = losses - losses[means.argmin()]
        standard_error = gaps.std(axis=1) / np.sqrt(gaps.shape[1])
        passed = passed[gaps.mean(axis=1) <= standard_error + slack * means.min()]
    return int(passed[0])
