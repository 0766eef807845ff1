"""The claims of Russo and Toni (2022). Figures that it only plots are from its notebooks."""

from collections.abc import Callable
from functools import partial, update_wrapper

from ..harness.results import Results
from ..harness.workspace import FAIR, PUBLISHED
from ..chapters.injection_real import claims as real
from ..chapters.injection_synthetic import claims as synthetic
from ..harness.verdicts import Claim, Judgement


def _claim(
    name: str, where: str, text: str, published: str, rule: Callable[[Results, str], Judgement]
) -> Claim:
    """A rule's module is named after its experiment."""
    as_published, fair = (
        update_wrapper(partial(rule, protocol=protocol), rule)  # type: ignore[call-arg]
        for protocol in (PUBLISHED, FAIR)
    )
    experiment = rule.__module__.rpartition(".")[2]
    return Claim(name, experiment, where, text, published, as_published, "Injected", fair)


CLAIMS = (
    _claim(
        "inj-adheres",
        "Alg. 1",
        "After injection each output depends on its parents alone",
        "by construction",
        synthetic.adheres,
    ),
    _claim(
        "inj-acyclic",
        "Eqs. 2, 3",
        "Keeping the stronger of each pair of opposite edges gives a DAG",
        "stated only",
        synthetic.acyclic,
    ),
    _claim(
        "inj-recovery",
        "Fig. 1",
        "Recall levels off near 60%, and CASTLE+ is under 40% with few rows",
        "recall ends at 0.56 and 0.57",
        synthetic.recovery,
    ),
    _claim(
        "inj-low-data",
        "Fig. 1",
        "With few rows, knowing 20% of the edges gains more than 1.5 times",
        "0.15 → 0.26 at s = 50, 0.34 → 0.49 at 100",
        synthetic.low_data,
    ),
    _claim(
        "inj-mse",
        "Fig. 1",
        "The target's MSE levels off at s = 200, and hardly differs between the arms",
        "differ by at most 0.14",
        synthetic.mse,
    ),
    _claim(
        "inj-noise",
        "Fig. 1",
        "20% extra noise columns change neither recall nor MSE",
        "figures only",
        synthetic.noise,
    ),
    _claim(
        "inj-size",
        "Figs. 5, 6",
        "Recall falls on larger graphs, less so with injection; the large network finds more",
        "falls by 0.37 with degree",
        synthetic.size,
    ),
    _claim(
        "inj-share",
        "Fig. 6",
        "10% known edges pay off more than in proportion, and 50% less",
        "figures only",
        synthetic.share,
    ),
    _claim(
        "inj-real",
        "Table 1",
        "With three quarters fewer edges, Injected is better on real data, or hardly worse",
        "better in 15 of 21 cells",
        real.real,
    ),
    _claim(
        "inj-partial",
        "Table 1",
        "Three rules of common sense halve Adult's edges at the same AUC",
        "116 edges; AUC moves by +0.003",
        real.partial,
    ),
    _claim(
        "inj-refined",
        "Table 1",
        "Adult's refined graph is far better than CASTLE",
        "30 edges, AUC 0.86 against 0.76",
        real.refined,
    ),
    _claim(
        "inj-threshold",
        "Fig. 7",
        "The score holds while τ removes most edges, except on California",
        "figures only",
        real.threshold,
    ),
)
