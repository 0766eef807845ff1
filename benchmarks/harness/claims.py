"""Every claim that the book checks, and the table of their verdicts."""

from collections.abc import Mapping

import pandas as pd

from .results import Results
from ..claims import injection, predictive_coding
from .verdicts import FAILS, HOLDS, INCONCLUSIVE, NOT_RUN, Claim, Judgement

CLAIMS = (*predictive_coding.CLAIMS, *injection.CLAIMS)


def judge(claim: Claim, results: Results, fair: bool = False) -> tuple[str, Judgement]:
    if results.missing:
        return NOT_RUN, Judgement([], "no data")
    if not results.select(method=claim.method).status.eq("ok").any():
        return INCONCLUSIVE, Judgement([], "no trial of the method ended well")
    judgement = (claim.fair_rule if fair and claim.fair_rule else claim.rule)(results)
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
        if claim.fair_rule:
            verdict, judgement = judge(claim, results[claim.experiment], fair=True)
            rows[-1] |= {"fair_verdict": verdict, "fair_measured": judgement.measured}
    return pd.DataFrame(rows)
