"""The claims of Salvatori et al. (2024) that the book checks, and the table of their verdicts."""

from collections.abc import Mapping

import pandas as pd

from ..results import Results
from ..workspace import PAPER
from . import discovery, queries
from .verdicts import FAILS, HOLDS, INCONCLUSIVE, NOT_RUN, Claim, Judgement

_TABLE_2 = discovery.published("discovery")
_OURS = _TABLE_2[_TABLE_2.method == PAPER]
_WINS = (
    _TABLE_2.pivot(index="setting", columns="method", values="shd_mean").idxmin(axis=1) == PAPER
).sum()

CLAIMS = (
    Claim(
        "pc-intervention",
        "queries",
        "Prop. 3.1",
        "Zeroing a clamped node's error equals cutting its incoming edges, and is cheaper",
        "a proof; no times",
        queries.intervention,
    ),
    Claim(
        "pc-scm-linear",
        "queries",
        "§3.2, Apps. C, D",
        "All three kinds of query are accurate on seven linear causal models",
        "figures only",
        queries.linear,
    ),
    Claim(
        "pc-scm-nonlinear",
        "queries",
        "§3.2, Table 1",
        "The same holds on seven non-linear ones",
        "figures only",
        queries.nonlinear,
    ),
    Claim(
        "pc-scm-abduction",
        "queries",
        "App. C",
        "Abduction recovers the exogenous noise",
        "figures only",
        queries.abduction,
    ),
    Claim(
        "pc-scm-robust",
        "queries",
        "§3.2, App. D",
        "Accuracy holds on longer causal paths, and under other noise",
        "stated only",
        queries.robust,
    ),
    Claim(
        "pc-scm-convergence",
        "queries",
        "Figs. 14–19",
        "The error keeps falling after the energy has flattened, and a fit is quick",
        "figures; under 120 s",
        queries.convergence,
    ),
    Claim(
        "pc-discovery",
        "discovery",
        "Table 2",
        "The PC graph finds random graphs with the published SHD and F1",
        f"mean SHD {_OURS.shd_mean.mean():.1f}, F1 {_OURS.f1_mean.mean():.2f}",
        discovery.table_2,
    ),
    Claim(
        "pc-discovery-weights",
        "discovery",
        "Figs. 22, 23",
        "The weights keep improving after the energy has flattened",
        "figures only",
        discovery.weights,
    ),
    Claim(
        "pc-discovery-baselines",
        "discovery",
        "Table 2",
        "The PC graph beats Peter-Clark, GES, ICA-LiNGAM and NOTEARS",
        f"lowest SHD in {_WINS} of {len(_OURS)} settings",
        discovery.baselines,
    ),
    Claim(
        "pc-end-to-end",
        "end_to_end",
        "Table 4",
        "Small graphs are found from observations, and answer queries as the true ones do",
        f"mean F1 {discovery.published('end_to_end').f1_mean.mean():.2f}",
        discovery.end_to_end,
    ),
)


def judge(claim: Claim, results: Results) -> tuple[str, Judgement]:
    if results.missing:
        return NOT_RUN, Judgement([], "no data")
    if not results.select(method=PAPER).status.eq("ok").any():
        return INCONCLUSIVE, Judgement([], "no trial of the method ended well")
    judgement = claim.rule(results)
    return judgement.verdict(results.run["settings"]["reduced"]), judgement


def claims_table(results: Mapping[str, Results]) -> pd.DataFrame:
    """Return `claims.csv`, for the experiments that have results."""
    rows = []
    for claim in (claim for claim in CLAIMS if claim.experiment in results):
        verdict, judgement = judge(claim, results[claim.experiment])
        rows.append(
            {
                "id": claim.id,
                "verdict": verdict,
                "published": claim.published,
                "measured": judgement.measured,
                "hold": judgement.count(HOLDS),
                "fail": judgement.count(FAILS),
                "cells": len(judgement.cells),
                "reduced": results[claim.experiment].run["settings"]["reduced"],
                "experiment": claim.experiment,
                "where": claim.where,
                "claim": claim.text,
            }
        )
    return pd.DataFrame(rows)
