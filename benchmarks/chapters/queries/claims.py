"""The claims about causal queries. The paper publishes no numbers for them."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from ...harness import margins
from ...harness.claims import BETTER, WORSE
from ...harness.results import SOURCE, Results, select
from ...harness.verdicts import Cell, Claim, Interval, Judgement, interval, part, twice, with_only
from ...metrics.convergence import ERRORS, keeps_falling
from ...metrics.pooling import pooled
from ...tasks.queries import NAMES
from .. import PAPER
from . import stated
from .experiment import RELAXATION, TRUTH, judged, on_papers_graphs
from .recipes import DEFAULT, SEVEN, VARIANTS, Settings

# An error of a tenth of a column's deviation. Scores are multiplied by 100, so that is 10 for a
# distance and 1 for a squared one. The paper's "MSE" is never above the MAE, and shrinks with the
# number of descendants, which would favour long paths.
MARGINS = {"obs_mmd": 1.0, "do_mmd": 1.0, "do_meane": 1.0, "do_stde": 1.0, "cf_mae": 10.0}
NOISE_MARGIN = 10.0
NOISE = {
    "noise_mae": "absolute error of the noise",
    "noise_mse": "distance from the true noise",
    "noise_sse": "deviation of that distance",
}
# The paper's "less than two minutes".
MOST_SECONDS = 120
ROUNDING = 1e-5
COSTS = {"calls": "function calls", "seconds": "processor time"}
# The cells come before the page explains the paper's own names for these scores.
WORDS = NAMES | {
    "do_meane": "squared error of interventional means",
    "do_stde": "squared error of interventional deviations",
    "cf_mae": "absolute error of counterfactuals",
}
RUNGS = {
    "associations are accurate": ["obs_mmd"],
    "interventions are accurate": ["do_mmd", "do_meane", "do_stde"],
    "counterfactuals are accurate": ["cf_mae"],
}


def seven_models(results: Results, reading: str, link: str) -> pd.DataFrame:
    trials = select(judged(results, reading), link=link)
    return with_only(trials[trials.setting.isin(SEVEN)], "link", *MARGINS)


def other_models(results: Results, reading: str) -> pd.DataFrame:
    trials = judged(results, reading)
    return with_only(trials[trials.setting.isin(VARIANTS)], "link", *MARGINS)


def fits(results: Results, reading: str, columns: list[str]) -> pd.DataFrame:
    trials = select(judged(results, reading), method=PAPER)
    return with_only(trials[trials.setting.isin(SEVEN)], "link", *columns)


def _above_the_truth(runs: pd.DataFrame, measures: list[str]) -> list[Cell]:
    ours, floor = (
        select(runs, method=name).set_index(["setting", "link", "seed"])[measures]
        for name in (PAPER, TRUTH)
    )
    return [
        margins.pictured(
            ", ".join(model), f"{WORDS[n]} above the true SCM's", interval(gap), at_most=MARGINS[n]
        )
        for model, gaps in (ours - floor).groupby(["setting", "link"])
        for n, gap in gaps.items()
    ]


def _counterfactual_errors(runs: pd.DataFrame) -> str:
    errors = pd.Series(cell.value.mean for cell in _above_the_truth(runs, ["cf_mae"]))
    return f"counterfactuals off by {errors.min():.1f} to {errors.max():.1f}% of a deviation"


def accurate(results: Results) -> Judgement:
    """On each graph, each score exceeds the true model's own by at most a tenth of a standard
    deviation: 10 for a distance, and 1 for a squared distance.
    """
    runs = results.trials
    cells = [c for text, own in RUNGS.items() for c in part(text, *_above_the_truth(runs, own))]
    return Judgement(cells, _counterfactual_errors(runs))


def robust(results: Results) -> Judgement:
    """The margins of the seven graphs hold on longer chains, and under other noise."""
    runs = results.trials
    noise = runs.setting.str.endswith("noise")
    cells = [
        *part("accurate on longer paths", *_above_the_truth(runs[~noise], list(MARGINS))),
        *part("accurate under other noise", *_above_the_truth(runs[noise], list(MARGINS))),
    ]
    return Judgement(cells, _counterfactual_errors(runs))


def abduction(results: Results) -> Judgement:
    """Averaged over the seven graphs, the inferred noise is within a tenth of a standard deviation
    of the true noise, on the linear models and on the non-linear ones.
    """
    cells = [
        margins.pictured(str(link), name, pooled(own[score], own.setting), at_most=NOISE_MARGIN)
        for link, own in results.trials.groupby("link")
        for score, name in NOISE.items()
    ]
    errors = results.trials.groupby("link").noise_mae.mean()
    measured = f"noise off by {errors.min():.1f} to {errors.max():.1f}% of a deviation"
    return Judgement(part("the noise is recovered", *cells), measured)


def convergence(results: Results) -> Judgement:
    """On each linear model, as in the paper's figures, the noise's error falls by a further tenth
    after the energy has made 99% of its fall. Every model, linear or not, fits in 120 seconds of
    processor time. That is stricter than the paper, since we time five seeds that are fitted
    together, with their checks in training.
    """
    falls = keeps_falling(results.select(link="linear"))
    left = pd.Series(cell.value.mean for cell in falls).mean()
    longest = results.trials.fit_seconds.max(skipna=False)
    seconds = Interval(longest, longest, longest)
    cells = part("the error keeps falling", *falls) + part(
        "a fit takes under two minutes",
        margins.bound("the slowest model", "seconds to fit", seconds, MOST_SECONDS),
    )
    # A small run's times would make its figure differ from the record's.
    quickly = "; every fit takes under two minutes" if longest < MOST_SECONDS else ""
    return Judgement(cells, f"the error falls by a further {1 - left:.0%}{quickly}")


def comparisons(results: Results) -> pd.DataFrame:
    trial = results.select(method=RELAXATION, setting="intervention").iloc[0]
    costs = [f"{way}_{cost}" for cost in COSTS for way in ("intervene", "cut_and_condition")]
    asked, labels = Settings.of(results).proposition, ["nodes", "seed"]
    planned = pd.DataFrame(product(asked.nodes, range(*asked.seeds)), columns=labels)
    graphs = planned.merge(results.tables.get("intervention", planned), "left", labels)
    graphs = graphs.reindex(columns=[*labels, "difference", *costs])
    return graphs.assign(**trial[["method", "status", *SOURCE]])


def intervention(results: Results) -> Judgement:
    """On every graph the two answers are equal, up to rounding. At each size, zeroing the error
    takes fewer function calls, and less time, than building the cut graph and conditioning on it.
    """
    runs = results.trials
    saved = {n: 1 - runs[f"intervene_{n}"] / runs[f"cut_and_condition_{n}"] for n in COSTS}
    same = margins.identity("all graphs", "largest difference", runs.difference, ROUNDING)
    savings = [
        margins.gain(f"{nodes} nodes", f"share of {name} saved", interval(own))
        for cost, name in COSTS.items()
        for nodes, own in saved[cost].groupby(runs.nodes)
    ]
    worst = runs.difference.max()
    answers = "the same answers" if worst <= ROUNDING else f"answers up to {worst:.1g} apart"
    return Judgement(
        part("the same answer", same) + part("less work", *savings),
        f"{answers}, with {1 - saved['calls'].mean():.0%} of the function calls",
    )


PROPOSITION = Claim(
    "pc-intervention",
    "Prop. 3.1",
    "Zeroing a node's error gives the same answer as cutting its incoming edges, for less work",
    "a proof, with no measure of the work",
    intervention,
    RELAXATION,
    comparisons,
    stated.of_proposition,
)
LINEAR = Claim(
    "pc-scm-linear",
    "§3.2, Apps. C, D",
    "Predictive coding answers what-if questions accurately on seven linear causal models",
    "curves, with no numbers",
    accurate,
    PAPER,
)
NON_LINEAR = Claim(
    "pc-scm-nonlinear",
    "§3.2, Table 1",
    "Predictive coding answers what-if questions accurately on seven non-linear causal models",
    "a statement, with no numbers",
    accurate,
    PAPER,
)
ABDUCTION = Claim(
    "pc-scm-abduction",
    "App. C",
    "From one observed row, predictive coding recovers the hidden noise that made it",
    "curves, with no numbers",
    abduction,
    PAPER,
)
ROBUST = Claim(
    "pc-scm-robust",
    "§3.2, App. D",
    "What-if answers stay accurate on longer causal paths, and under other noise",
    "a statement, with no numbers",
    robust,
    PAPER,
)
CONVERGENCE = Claim(
    "pc-scm-convergence",
    "Figs. 14–19, App. C",
    "A linear model's error keeps falling after its energy has flattened, and any model fits fast",
    "curves; a fit takes under two minutes",
    convergence,
    PAPER,
)
CLAIMS = (
    PROPOSITION,
    twice(LINEAR, partial(seven_models, link="linear"), stated.of_queries),
    twice(NON_LINEAR, partial(seven_models, link="non-linear"), stated.of_queries),
    twice(ABDUCTION, partial(fits, columns=[*NOISE]), stated.of_abduction),
    twice(ROBUST, other_models, stated.of_queries),
    twice(CONVERGENCE, partial(fits, columns=[*ERRORS, "fit_seconds"]), stated.of_abduction),
)


def beside_dowhy(results: Results) -> pd.DataFrame:
    """Return each method's counterfactual MAE (geometric mean) and fit time on the paper's SCMs."""
    scms = on_papers_graphs(results).groupby(["method", "part", "setting"], sort=False)
    errors = scms.cf_mae.mean(skipna=False).clip(lower=1e-12) / 100
    seconds = scms.fit_seconds.mean() / scms.size()  # A trial's time is that of all its seeds.
    return pd.DataFrame(
        {
            "error": np.exp(np.log(errors).groupby("method", sort=False).mean(skipna=False)),
            "seconds": seconds.groupby("method").mean(),
        }
    )


def findings(results: Results) -> dict[str, str]:
    errors = beside_dowhy(results).error
    if results.changed or "DoWhy" not in errors:
        return {}
    return {
        BETTER if errors[DEFAULT] < errors["DoWhy"] else WORSE: "On the first paper's 14 small "
        f"causal models, our library's counterfactuals are off by {errors[DEFAULT]:.1%} of a "
        f"standard deviation, and DoWhy's are off by {errors['DoWhy']:.1%}."
    }
