"""Whether the rows that lack a treatment or an outcome can be left out."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from ..scm.columns import Column
from ..scm.fitting import Fit
from .encoding import Encoding

# The level of the test, and the most rows that it reads.
LEVEL, ROWS = 0.01, 20_000


def is_selective(fit: Fit, ends: Sequence[Column], covariates: Sequence[Column]) -> bool:
    """Test whether lacking one of the `ends` depends on more than covariates and treatment.

    If it depends on the outcome, or on a cause or an effect of it that is not adjusted for, the
    complete rows are a biased sample. It is an F test in a linear probability model.
    """
    some = slice(None, None, -(-len(fit.rows) // ROWS))
    lacking = np.isnan(fit.rows[some, [end.position for end in ends]]).any(axis=1) * 1.0
    if not lacking.any():
        return False
    state, fits = fit.completed()[some], []
    for columns in [ends[0], *covariates], fit.schema.columns:
        x = Encoding.of([column for column in columns if not column.many], state)(state).x
        x = x - x.mean(axis=0)
        slopes, _, rank, _ = np.linalg.lstsq(x, lacking - lacking.mean())
        fits.append((np.square(lacking - lacking.mean() - x @ slopes).sum(), len(x) - 1 - rank))
    (before, more), (after, fewer) = fits
    if not 0 < fewer < more:
        return False
    return bool(
        (before - after) * fewer > stats.f.isf(LEVEL, more - fewer, fewer) * after * (more - fewer)
    )
