"""The claim that queries work on a graph that was found."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...harness import margins
from ...harness.results import Results, select
from ...harness.sources import Field, Setting, compare
from ...harness.verdicts import Claim, Judgement, part, proportion, twice, with_only
from .. import PAPER
from ..discovery.claims import against_table
from ..discovery.stated import SEARCH
from ..queries.stated import FITTING, MODELS, QUERYING, fitting_options
from .experiment import ON_FOUND, ON_TRUE, judged
from .recipes import Settings

# Salvatori et al. (2024), Table 4. Each `_mean` has its `_sd`.
TABLE_4 = pd.read_csv(Path(__file__).with_name("published.csv"))
# Its means and deviations of SHD fit only runs with no wrong edge or one: 9 of 35 had one.
REPORTED_WRONG = TABLE_4.shd_mean.mean()
SHARE_MARGIN = 0.1
# A tenth of a deviation, as in the chapter `queries`.
MARGINS = {"do_mmd": 1.0, "cf_mae": 10.0}
MEASURES = list(MARGINS)
PATTERN = {
    "four graphs have Table 4's F1 of 1": ["butterfly", "chain", "collider", "fork"],
    "M-bias is nearly always found": ["m-bias"],
    "confounder and mediator are partly found": ["confounder", "mediator"],
}
OF_SECTION_3 = MODELS | {
    "linear": Field(
        "equations", note="App. H does not say, but Table 4 scores each weight", default="linear"
    ),
    "weights": replace(
        MODELS["weights"],
        note="App. H takes the models of §3, whose weights are not given. Table 4 finds them "
        "above its threshold. Ours there are as small as 0.05, so here we take App. G.1's",
        default="±[0.5, 2]",
    ),
    "noise": replace(MODELS["noise"], default="a mean in [2, 8], and a deviation in [0.5, 1.5]"),
}
AS_IN_DISCOVERY = {
    key: replace(SEARCH[key], note="App. H keeps the settings of its search for random graphs")
    for key in ("steps", "batch_size", "summed", "start")
}
JOINING = {
    "cycle": Field("a found cycle, in the fit", default="loses its weakest edge"),
    "control": Field(
        "the answers on the true graph",
        note="App. H compares with the results of §3, which it calls accurate",
        default="our best reading's",
    ),
}


def reported(results: Results) -> pd.DataFrame:
    """Return the rows of Table 4 for the graphs that ran. They hold only for the paper's rows."""
    settings = Settings.of(results)
    return TABLE_4[TABLE_4.graph.isin(settings.graphs) & (settings.rows == FITTING["rows"].text)]


def recipe(results: Results, reading: str) -> list[Setting]:
    settings = Settings.of(results)
    search = compare(settings.search(reading).options(), OF_SECTION_3 | SEARCH | AS_IN_DISCOVERY)
    queries = compare(fitting_options(settings, reading), FITTING | QUERYING | JOINING)
    return search + [each for each in queries if each.name != FITTING["hidden"].name]


def searches_and_answers(results: Results, reading: str) -> pd.DataFrame:
    return with_only(judged(results, reading), "shd", "f1", *MEASURES)


def spoilt(runs: pd.DataFrame) -> pd.Series:
    """Return 1 for each run whose found graph answers worse than the true one, or else 0."""
    found, true = (
        select(runs, method=name).set_index(["setting", "seed"])[MEASURES]
        for name in (ON_FOUND, ON_TRUE)
    )
    gaps = found - true
    worse = gaps.gt(pd.Series(MARGINS)).any(axis=1)
    return worse.astype(float).where(gaps.notna().all(axis=1))


def end_to_end(results: Results) -> Judgement:
    """In each of Table 4's three groups of graphs, F1 is as high as the paper's. A run's answers
    are spoilt if its interventions or counterfactuals are worse than the true graph's by a tenth of
    a standard deviation. The paper says that the answers stay the same, but itself finds a wrong
    graph in 26% of its runs. So the share of spoilt runs may be 10 points above that.
    """
    runs, cells = results.select(method=PAPER), []
    for text, graphs in PATTERN.items():
        own = runs[runs.setting.isin(graphs)]
        cells += part(text, against_table(own, TABLE_4.set_index("graph"), "f1", ", ".join(graphs)))
    share, most = proportion(spoilt(results.trials)), REPORTED_WRONG + SHARE_MARGIN
    cells += part(
        "the answers are as good as the paper's graphs allow",
        margins.pictured("all graphs", "share of runs with spoilt answers", share, at_most=most),
    )
    measured = f"{runs.shd.eq(0).mean():.0%} of graphs found exactly; F1 {runs.f1.mean():.2f}"
    return Judgement(cells, measured)


END_TO_END = Claim(
    "pc-end-to-end",
    "Table 4",
    "Most small graphs are found from observations, and then mostly answer as the true ones do",
    f"{1 - REPORTED_WRONG:.0%} of graphs found exactly; F1 {TABLE_4.f1_mean.mean():.2f}",
    end_to_end,
    PAPER,
)
CLAIMS = (twice(END_TO_END, searches_and_answers, recipe),)
