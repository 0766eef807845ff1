"""The claims about learning a classifier's architecture."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from ...harness import margins
from ...harness.claims import BETTER
from ...harness.results import Results, select
from ...harness.verdicts import Claim, Interval, Judgement, interval, part, proportion
from .. import OURS
from . import ACYCLIC, L1_ALONE, LONGER, NEGATIVES, SMALL_STEPS
from . import runs as chosen
from .scoring import DATA_SETS, spoilt_by
from .shapes import COMPLETE, CYCLIC, DEEP, EMPTY, TWO_LAYERS
from .stated import recipe

# Salvatori et al. (2024), Figure 5d.
FIGURE_5D = pd.read_csv(Path(__file__).with_name("published.csv"))
# A graph with a higher error than this has learned nothing about the images.
DEGENERATE_ERROR = 80
# In §4.1 the direct edge leads for the first 100 of Fig. 5b's 250 epochs.
REPORTED_LEAD = 100 / 250


def degenerate(results: Results) -> Judgement:
    """With the L1 prior alone on MNIST, a training row's energy ends under 0.01, where a label that
    nothing predicts costs 0.45. At most 20% of the test images are right. And the label does
    predict itself: the energy is at most a tenth of what it is once the edges out of the label are
    silenced.
    """
    runs, cells = results.trials, []
    share = runs.energy / runs.energy_without_loops
    for text, measure, values, most in (
        ("the energy ends near 0", "energy", runs.energy, 0.01),
        ("accuracy is at chance", "test accuracy, %", 100 - runs.last_error, 20),
        ("the label predicts itself", "energy / energy with the label silenced", share, 0.1),
    ):
        cell = margins.pictured("mnist", measure, interval(values), at_most=most)
        cells += part(text, spoilt_by(runs, cell))
    collapsed = ((runs.last_error > DEGENERATE_ERROR) & (share <= 0.1)).sum()
    return Judgement(cells, f"{collapsed} of {len(runs)} runs end at chance, in the label's loop")


def figure_5d(results: Results) -> Judgement:
    """On each data set, the error at the last epoch is as low as the paper's."""
    cells, words = [], []
    for (method, data), own in results.trials.groupby(["method", "setting"], sort=False):
        _, _, mean, deviation = select(FIGURE_5D, method=method.lower(), dataset=data).iloc[0]
        ours = margins.errors_of_seeds(own.last_error, deviation)
        cell = margins.figure(data, "error, %", ours, mean, deviation)
        cells += part(f"the error on {DATA_SETS[data]}", spoilt_by(own, cell))
        ended = f"{own.diverged.sum()} of {len(own)} runs diverge"
        found = ended if own.diverged.any() else f"{ours.mean:.1f}% {own.scored_on.iloc[0]} error"
        words.append(f"{found} on {DATA_SETS[data]}")
    return Judgement(cells, ", ".join(words))


def _flags(runs: pd.DataFrame, true: pd.Series) -> pd.Series:
    """A run that diverged supports nothing, and one whose end is unknown may go either way."""
    return (true & ~runs.diverged).where(runs.last_error.notna() | runs.diverged)


def hierarchy(results: Results) -> Judgement:
    """A graph is hierarchical if the image reaches the label only through hidden clusters, with no
    cycle on the way. Under each prior, most of the runs on accuracy end so (Wilson). In every sweep
    of ω under the acyclic prior, the graph with the lowest error has two layers.
    """
    cells, words = [], []
    for method, own in results.select(part="main").groupby("method", sort=False):
        layered = own["shape"].isin([TWO_LAYERS, DEEP]) & (own.direct < own.threshold)
        share = proportion(flags := _flags(own, layered))
        cell = margins.pictured(method, "share of hierarchical graphs", share, at_least=0.5)
        cells += part(f"a hierarchy from {PRIORS[method]}", cell)
        words.append(f"{flags.sum():.0f} of {len(own)} with {PRIORS[method]}")
    sweeps = results.select(part="sweep")
    best = sweeps.sort_values("last_error").groupby("seed").head(1).set_index("seed")
    whole = sweeps.last_error.notna().groupby(sweeps.seed).all()
    others = (best["shape"].ne(TWO_LAYERS) | best.diverged).astype(float).where(whole)
    cell = margins.always(ACYCLIC, "sweeps whose best graph has another shape", others)
    cells += part("the best graph has two layers", cell)
    return Judgement(cells, f"hierarchical graphs: {', '.join(words)}")


def sparsity_sweep(results: Results) -> Judgement:
    """Over the values of ω, negative samples give a complete graph, a two-layer one and an empty
    one, each at least once. At most a third of their graphs have another shape and yet classify
    (Wilson). Where a run was made again for longer, the longer one counts. One that was recorded
    without its curve may have diverged, so it is open. The acyclic prior gives at least three
    layouts without a cycle in each sweep.
    """
    acyclic = results.select(method=ACYCLIC)
    negatives, named = results.trials.drop(acyclic.index), [COMPLETE, TWO_LAYERS, EMPTY]
    other = _flags(
        negatives, ~negatives["shape"].isin(named) & ~negatives.last_error.gt(DEGENERATE_ERROR)
    )
    seen = len(set(named) & set(negatives["shape"][other.notna() & ~negatives.diverged]))
    shapes = Interval(seen, seen, seen if other.notna().all() else len(named))
    without_cycle = _flags(acyclic, ~acyclic["shape"].isin([CYCLIC, COMPLETE]))
    layouts = acyclic.layout.where(without_cycle.eq(True)).groupby(acyclic.seed).nunique()
    at_most = layouts + without_cycle.isna().groupby(acyclic.seed).sum()
    fewest = Interval(layouts.min(), layouts.min(), at_most.min())
    others = margins.pictured(NEGATIVES, "share of other shapes", proportion(other), at_most=1 / 3)
    cells = part(
        "wrong labels give only three shapes",
        margins.pictured(NEGATIVES, "of those shapes, the number seen", shapes, at_least=3),
        spoilt_by(negatives, others),
    ) + part(
        "the penalty on cycles gives many",
        margins.pictured(ACYCLIC, "layouts in the poorest sweep", fewest, at_least=3),
    )
    return Judgement(
        cells,
        f"with wrong labels, {negatives.diverged.sum()} of {other.count()} runs diverge and the "
        f"rest give {seen} of the 3 shapes; the penalty on cycles gives {fewest.mean} layouts",
    )


def two_mnist(results: Results) -> Judgement:
    """After a tenth of the training, the irrelevant image's strongest edge is at most a fifth of
    the relevant one's. From the start, the direct edge is the strongest out of the image for about
    as long as in the paper. At the end both edges of some way through one hidden cluster are
    stronger than the direct edge, and most graphs have two layers (Wilson).
    """
    runs, where = results.trials, "2-mnist"
    early, lead = interval(runs.irrelevant_early), interval(runs.direct_leads_for)
    layered = proportion(_flags(runs, runs["shape"].eq(TWO_LAYERS)))
    parts = {
        "the irrelevant image is cut off at once": [
            margins.pictured(where, "irrelevant edge / relevant edge, early", early, at_most=0.2)
        ],
        "the direct edge leads for 100 epochs": [
            margins.figure(where, "share of the training led", lead, REPORTED_LEAD, score=True)
        ],
        "one hidden layer wins in the end": [
            margins.gain(where, "hidden way − direct edge", interval(runs.hierarchy - runs.direct)),
            margins.pictured(where, "share of graphs with two layers", layered, at_least=0.5),
        ],
    }
    return Judgement(
        [spoilt_by(runs, cell) for text, own in parts.items() for cell in part(text, *own)],
        f"early on, the irrelevant image has {early.mean:.0%} of the other's strength; the direct "
        f"edge leads for {lead.mean:.0%} of the training",
    )


def fine_tune(results: Results) -> Judgement:
    """After the acyclic prior's graph is pruned and trained on, MNIST's test error is under 2%."""
    runs = results.trials
    cell = margins.bound("mnist", "test error, %", ours := interval(runs.fine_tuned_error), 2)
    return Judgement(part("under 2% error", spoilt_by(runs, cell)), f"{ours.mean:.1f}% test error")


def _claim(
    about: tuple[str, str, str, str],
    rule: Callable[[Results], Judgement],
    groups: list[tuple[str, str, str]],
    *measures: str,
) -> Claim:
    """`groups` name the runs by part, method and data set. `measures` are what the rule reads."""
    runs = partial(chosen.runs, groups=groups, measures=measures)
    return Claim(
        *about,
        rule,
        groups[0][1],
        runs,
        partial(recipe, runs=groups, fine_tuned="fine_tuned_error" in measures),
        lambda results: chosen.hours_at_size(runs(results)),
    )


PRIORS = {ACYCLIC: "the penalty on cycles", NEGATIVES: "wrong labels"}
ON_ACCURACY = {prior: [("main", prior, data) for data in DATA_SETS] for prior in PRIORS}
SWEEPS = [("sweep", method, "mnist") for method in (ACYCLIC, NEGATIVES, LONGER)]
CLAIMS = (
    _claim(
        (
            "pc-degenerate",
            "App. G.2",
            "If edges are only pushed towards zero, the label learns to predict itself",
            "an energy near 0, and accuracy at chance",
        ),
        degenerate,
        [("main", L1_ALONE, "mnist")],
        "energy",
        "energy_without_loops",
    ),
    _claim(
        (
            "pc-acyclic-prior",
            "Fig. 5d",
            "With a penalty on cycles, a fully connected start ends as a good classifier",
            "3.2% error on digits, 14.1% on clothes",
        ),
        figure_5d,
        ON_ACCURACY[ACYCLIC],
    ),
    _claim(
        (
            "pc-negative-samples",
            "Fig. 5d",
            "With some wrong labels in training, it also ends as a good classifier",
            "3.5% error on digits, 14.0% on clothes",
        ),
        figure_5d,
        ON_ACCURACY[NEGATIVES],
    ),
    _claim(
        (
            "pc-hierarchy",
            "§4.1, App. G.2",
            "Either way the complete graph becomes a hierarchy, and the best has two layers",
            "pictures, with no numbers",
        ),
        hierarchy,
        [*ON_ACCURACY[ACYCLIC], *ON_ACCURACY[NEGATIVES], SWEEPS[0]],
        *("l1", "threshold", "shape", "direct", "edges"),
    ),
    _claim(
        (
            "pc-sparsity-sweep",
            "App. G.2",
            "As edges are pushed harder, wrong labels give three shapes, the cycle penalty many",
            "a complete, two-layer or empty graph; and many",
        ),
        sparsity_sweep,
        SWEEPS,
        *("l1", "shape", "layout"),
    ),
    _claim(
        (
            "pc-two-mnist",
            "§4.1, Fig. 5b",
            "An irrelevant image is cut off at once, a direct edge leads, and a hidden layer wins",
            "a picture, in which the direct edge leads for 40% of the training",
        ),
        two_mnist,
        [("main", SMALL_STEPS, "2-mnist")],
        *("irrelevant_early", "direct_leads_for", "direct", "hierarchy", "shape"),
    ),
    _claim(
        (
            "pc-fine-tune",
            "§4.1",
            "Training the learned graph further makes it as accurate on digits as a usual network",
            "under 2% error",
        ),
        fine_tune,
        [("main", ACYCLIC, "mnist")],
        "fine_tuned_error",
    ),
)


FINDINGS_USE = {"part": "main", "method": OURS}


def findings(results: Results) -> dict[str, str]:
    ours = results.select(part="main", method=OURS).groupby("setting")
    before, after = ours.error_before_pruning.mean(), ours.error.mean()
    return {
        BETTER: f"From a fully connected start, our own recipe gets {before['mnist']:.1f}% of "
        f"MNIST's test digits wrong before fine-tuning, and {after['mnist']:.1f}% after it. On "
        f"Fashion-MNIST it ends at {after['fashion-mnist']:.1f}%."
    }
