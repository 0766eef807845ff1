"""Whole numbers that are labels."""

import re
from collections.abc import Hashable, Sequence

import numpy as np
from scipy import stats

from .disclosure import FEW_LABELS
from .splines import natural_spline

# Such as "site_id", "storeID", "zip" or "product code".
CODE_NAME = re.compile(r"(?i:(^|[\W_])(id|code|zip|zipcode|postcode|fips)$)|[a-z](I[Dd]|Code)$")
# Names of the units that a study measures more than once, or samples whole.
UNIT_NAME = re.compile(
    r"(?i:(^|[\W_])(id|cluster|psu)$|^(patient|subject|participant|respondent|household|village)"
    r"[\W_]?(no|nr|num|number|code|name)?$)|[a-z]I[Dd]$"
)
# Names of columns that tell people apart. With few labels, a "student" or a "phone" is a type.
PERSON = (
    "(patient|subject|participant|respondent|person|household|customer|client|employee|user"
    "|student|pupil|member|child)"
)
PERSON_NAME = re.compile(
    rf"(?i)^({PERSON}[\W_]?(id|no|nr|num|number|name)|(first|last|full|sur)[\W_]?name)$"
)
PERSON_OR_TYPE = re.compile(rf"(?i)^({PERSON}([\W_]?code)?|id|name)$|phone|e-?mail")
# Fewer units are groups to adjust for, and fewer codes fit a curve with a knot at each.
FEWEST_UNITS = 10
# No household has more members than this.
LARGEST_SIZE = 30
# Codes are numbered nearly without gaps: they fill at least this share of their range.
DENSE = 0.75
# Their quartiles are half their range apart if all are equally common, and at least this share.
EVEN = 1 / 3
# A curve through the codes has at most this many knots.
KNOTS = 8
# Codes have no order if such a curve misses this share of the variance between them, at this level.
ROUGH, LEVEL = 0.3, 1e-4


def is_named_as_codes(name: Hashable, labels: int) -> bool:
    """A "household" with few values is more likely its size."""
    size = str(name).lower() == "household" and labels <= LARGEST_SIZE
    return not size and bool(UNIT_NAME.search(str(name)) or CODE_NAME.search(str(name)))


def names_people(name: Hashable, labels: int) -> bool:
    many = labels > FEW_LABELS
    return bool(PERSON_NAME.search(str(name)) or (many and PERSON_OR_TYPE.search(str(name))))


def is_numbered(values: np.ndarray) -> bool:
    """Whether whole numbers run from 0 or 1 without a gap, although many of them are rare.

    Chance would leave gaps in a quantity with so many rare values: about n₁² / 2n₂, if nₖ of them
    occur k times (Chao 1984).
    """
    distinct, sizes = np.unique(values, return_counts=True)
    gaps = (sizes == 1).sum() ** 2 / (2 * (sizes == 2).sum() + 2)
    whole_run = distinct[0] in (0, 1) and np.ptp(distinct) == len(distinct) - 1
    return bool(whole_run and gaps > -np.log(LEVEL))


def could_be_a_numbering(values: np.ndarray) -> bool:
    """Whether whole numbers start as codes do, at 0, 1 or 101, and spread evenly over their range.

    `unordered_in` is not enough: a quantity passes it too if rows come in groups that share it.
    """
    distinct = np.unique(values)
    low, span = distinct[0], np.ptp(distinct)
    first, third = np.quantile(values, [0.25, 0.75])
    even = third - first >= EVEN * span
    return bool(low >= 0 and low % 100 <= 1 and len(distinct) >= DENSE * span and even)


def ranked(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Return the columns' centred ranks side by side. An empty cell has the middle one."""
    ranks = stats.rankdata(np.transpose(columns), axis=0, nan_policy="omit")
    return np.nan_to_num(ranks - np.nanmean(ranks, axis=0))


def unordered_in(codes: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Return which columns of `ranks` differ between the `codes` as no smooth curve in them does.

    It is the lack-of-fit F test. Among few codes, the column must also turn round three times.
    """
    ranks = ranks[present := ~np.isnan(codes)]
    distinct, places, sizes = np.unique(codes[present], return_inverse=True, return_counts=True)
    spare = len(places) - len(distinct)
    if len(distinct) < 4 or spare < len(distinct):
        return np.zeros(ranks.shape[1], bool)
    means = np.add.reduceat(ranks[places.argsort()], sizes.cumsum() - sizes) / sizes[:, None]
    pure = np.square(ranks - means[places]).sum(axis=0) / spare + 1e-9
    if len(distinct) < FEWEST_UNITS:
        errors = np.sqrt(np.outer(1 / sizes[1:] + 1 / sizes[:-1], pure))
        steps = np.diff(means, axis=0) / errors
        signs = (np.sign(own[np.abs(own) > stats.norm.isf(LEVEL)]) for own in steps.T)
        return np.array([np.count_nonzero(np.diff(own)) > 2 for own in signs])
    knots = np.quantile(distinct, np.linspace(0, 1, min(KNOTS, len(distinct) // 2)))
    curve = np.column_stack([distinct**0, distinct - knots[0], natural_spline(distinct, knots)])
    root = np.sqrt(sizes)[:, None]
    fitted = curve @ np.linalg.lstsq(curve * root, means * root)[0]
    freedom = len(distinct) - len(knots)
    missed = sizes @ np.square(means - fitted) / freedom
    between = sizes @ np.square(means - ranks.mean(axis=0)) / (len(distinct) - 1)
    return (missed - pure > ROUGH * (between - pure)) & (
        missed > pure * stats.f.isf(LEVEL, freedom, spare)
    )
