"""The claims about learning a classifier's architecture."""

from pathlib import Path

import pandas as pd

from ...harness.claims import BETTER
from ...harness.results import Results, select
from ...harness.trials import PENDING
from ...harness.verdicts import Cell, Claim, Judgement, against_published, interval
from .. import OURS
from .experiment import ACYCLIC, L1_ALONE, NEGATIVES
from .shapes import COMPLETE, EMPTY, TWO_LAYERS

# Salvatori et al. (2024), Figure 5d.
FIGURE_5D = pd.read_csv(Path(__file__).with_name("published.csv"))
PUBLISHED_RUNS = 3


def _trials(results: Results, method: str, setting: str = "mnist") -> pd.DataFrame:
    return results.select(part="main", method=method, setting=setting)


def degenerate(results: Results) -> Judgement:
    """With the L1 prior alone on MNIST, the energy of the last batches is at most 0.01 a row (a
    label that nothing predicts costs 0.45), and at most 20% of the test images are right.
    """
    trials = _trials(results, L1_ALONE)
    right = 100 - trials.error
    cells = [
        Cell("mnist", "energy", interval(trials.energy), 0.01),
        Cell("mnist", "test accuracy, %", interval(right), 20),
    ]
    return Judgement(cells, f"energy {trials.energy.mean():.1g}, accuracy {right.mean():.0f}%")


def _as_published(results: Results, method: str) -> Judgement:
    cells, words = [], []
    for row in select(FIGURE_5D, method=method.lower()).itertuples():
        errors = _trials(results, method, row.dataset).error_before_pruning
        theirs = row.test_error_percent_mean, row.test_error_percent_sd, PUBLISHED_RUNS
        gap = against_published(errors, *theirs)
        cells.append(Cell(row.dataset, "our test error − published", gap, 0.5))
        words.append(f"{errors.mean():.1f}%" if errors.notna().any() else "diverged")
    return Judgement(cells, f"test error {' / '.join(words)}")


def acyclic_prior(results: Results) -> Judgement:
    """On both data sets, test error is at most 0.5 points above the published mean (Welch)."""
    return _as_published(results, ACYCLIC)


def negative_samples(results: Results) -> Judgement:
    """On both data sets, test error is at most 0.5 points above the published mean (Welch)."""
    return _as_published(results, NEGATIVES)


def sparsity_sweep(results: Results) -> Judgement:
    """Over the values of ω, negative samples give no shape but complete, two layers or empty, and
    the acyclicity prior gives at least three shapes. Each seed is one sweep.
    """
    negatives, acyclic = (results.select(part="sweep", method=m) for m in (NEGATIVES, ACYCLIC))
    other = ~negatives["shape"].isin([COMPLETE, TWO_LAYERS, EMPTY])
    share = other.astype(float).where(negatives.status == "ok").groupby(negatives.seed)
    whole = acyclic.status.ne(PENDING).groupby(acyclic.seed).all()
    count = acyclic.groupby("seed")["shape"].nunique().where(whole)
    cells = [
        Cell(NEGATIVES, "share of other shapes", interval(share.mean(skipna=False)), 0),
        Cell(ACYCLIC, "3 − number of shapes", interval(3 - count), 0),
    ]
    shapes = [", ".join(sorted(t["shape"].dropna().unique())) for t in (negatives, acyclic)]
    return Judgement(cells, "negative samples: {}; acyclicity: {}".format(*shapes))


def two_mnist(results: Results) -> Judgement:
    """With the acyclicity prior: by a fifth of the training every edge out of the irrelevant image
    is under the threshold; then the direct edge is stronger than every way through one hidden
    cluster; and at the end one such way is the stronger.
    """
    seeds = _trials(results, ACYCLIC, "2-mnist").seed
    routes = select(results.tables["routes"], method=ACYCLIC, setting="2-mnist")
    early = routes[routes.epoch >= routes.epoch.max() / 5.01].groupby("seed").first().reindex(seeds)
    late = routes.groupby("seed").last().reindex(seeds)
    threshold = results.settings["threshold"]
    cells = [
        Cell("early", "strongest irrelevant edge", interval(early.from_other), threshold),
        Cell("early", "hierarchy − direct", interval(early.hierarchy - early.direct), 0),
        Cell("at the end", "direct − hierarchy", interval(late.direct - late.hierarchy), 0),
    ]
    return Judgement(
        cells,
        f"irrelevant edges end at {late.from_other.mean():.2f}, the direct edge at "
        f"{late.direct.mean():.2f}, the hierarchy at {late.hierarchy.mean():.2f}",
    )


def fine_tune(results: Results) -> Judgement:
    """After the acyclicity prior's graph is pruned and trained on, MNIST's error is under 2%."""
    errors = _trials(results, ACYCLIC).error
    cell = Cell("mnist", "test error, %", interval(errors), 2)
    return Judgement([cell], f"test error {errors.mean():.1f}%")


CLAIMS = (
    Claim(
        "pc-degenerate",
        "App. G.2",
        "With the L1 prior alone the label learns to predict itself",
        "energy near 0, accuracy at chance",
        degenerate,
        L1_ALONE,
    ),
    Claim(
        "pc-acyclic-prior",
        "Fig. 5d",
        "The acyclicity prior turns a fully connected graph into a good classifier",
        "test error 3.2% / 14.1%",
        acyclic_prior,
        ACYCLIC,
    ),
    Claim(
        "pc-negative-samples",
        "Fig. 5d",
        "So do negative samples",
        "test error 3.5% / 14.0%",
        negative_samples,
        NEGATIVES,
    ),
    Claim(
        "pc-sparsity-sweep",
        "App. G.2",
        "As ω varies, negative samples give three shapes and the acyclicity prior many",
        "stated only",
        sparsity_sweep,
        ACYCLIC,
    ),
    Claim(
        "pc-two-mnist",
        "Fig. 5b",
        "An irrelevant image is pruned at once; the direct edge leads, then a hierarchy wins",
        "figures only",
        two_mnist,
        ACYCLIC,
    ),
    Claim(
        "pc-fine-tune",
        "§4.1",
        "Fine-tuning the learned structure matches back-propagation on MNIST",
        "test error under 2%",
        fine_tune,
        ACYCLIC,
    ),
)


def findings(results: Results) -> dict[str, str]:
    errors = results.select(part="main", method=OURS).groupby("setting").error.mean()
    return {
        BETTER: f"From a fully connected start our recipe reaches {errors['mnist']:.1f}% error on "
        f"MNIST and {errors['fashion-mnist']:.1f}% on Fashion-MNIST."
    }
