"""Every chapter's claims, and the table of their verdicts."""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

import pandas as pd

from .results import Results
from .trials import PENDING
from .verdicts import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NOT_RUN,
    Claim,
    Judgement,
)

BETTER, WORSE = "Where we do better", "Where we do not"


def claims_of(chapter: str) -> tuple[Claim, ...]:
    return getattr(_module(chapter), "CLAIMS", ())


def _module(chapter: str) -> ModuleType | None:
    name = f"benchmarks.chapters.{chapter}.claims"
    return import_module(name) if find_spec(name) else None


def judge(claim: Claim, results: Results, fair: bool = False) -> tuple[str, Judgement]:
    if results.missing:
        return NOT_RUN, Judgement([], "no data")
    if not results.select(method=claim.method).status.eq("ok").any():
        return INCONCLUSIVE, Judgement([], "no trial of the method ended well")
    judgement = (claim.fair_rule if fair and claim.fair_rule else claim.rule)(results)
    return judgement.verdict(results.settings["reduced"]), judgement


def claims_table(chapters: Mapping[str, Results]) -> pd.DataFrame:
    """Return `claims.csv`, for the chapters that have results."""
    rows = []
    for chapter, results in chapters.items():
        for claim in claims_of(chapter):
            verdict, judgement = judge(claim, results)
            rows.append(
                {
                    "id": claim.id,
                    "verdict": verdict,
                    "published": claim.published,
                    "measured": judgement.measured,
                    "hold": judgement.count(HOLDS),
                    "fail": judgement.count(FAILS),
                    "cells": len(judgement.cells),
                    "reduced": judgement.is_reduced(results.settings["reduced"]),
                    "experiment": chapter,
                    "where": claim.where,
                    "claim": claim.text,
                    "choices": claim.choices,
                }
            )
            if claim.fair_rule:
                verdict, judgement = judge(claim, results, fair=True)
                rows[-1] |= {"fair_verdict": verdict, "fair_measured": judgement.measured}
    return pd.DataFrame(rows)


def findings(chapters: Mapping[str, Results]) -> dict[str, dict[str, str]]:
    """Return the front page's sentences, by heading and chapter, from each chapter's `findings`.

    They wait for all of a chapter's trials, or for those with the labels in its `FINDINGS_USE`.
    """
    found: dict[str, dict[str, str]] = {BETTER: {}, WORSE: {}}
    for chapter, results in chapters.items():
        module = _module(chapter)
        if own := getattr(module, "findings", None):
            if results.select(**getattr(module, "FINDINGS_USE", {})).status.eq(PENDING).any():
                continue
            for heading, sentence in own(results).items():
                found[heading][chapter] = sentence
    return found
