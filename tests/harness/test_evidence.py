"""From a verdict to its evidence, in the built books."""

import re

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from benchmarks.harness.claims import claims_of
from benchmarks.harness.registration import registrations
from benchmarks.harness.results import Results, read_table
from benchmarks.harness.verdicts import grade
from benchmarks.harness.workspace import Workspace

from .test_book import BOOKS, PHONE, built, opened

CHAPTERS = {claim.id: name for name in Workspace("full").chapters for claim in claims_of(name)}
CLAIMS = {claim.id: claim for name in set(CHAPTERS.values()) for claim in claims_of(name)}


def served(book, name):
    return read_table(built(book, name).with_suffix(".csv"))


def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("book", BOOKS)
def test_each_verdict_is_recomputed_from_its_served_files(book):
    table = served(book, "claims").fillna("").set_index("id")
    assert list(table.index) == list(CHAPTERS)
    for name, row in table.iterrows():
        digests = ["", *(own.digest for own in registrations(CHAPTERS[name], "full"))]
        assert (row.registration, row.departures) == (digests[-1], "")
        # The rule gets no settings and no other table, so the file must hold all that it reads.
        found = CLAIMS[name].rule(Results(served(book, name)))
        shorter = bool(re.search(r"(^|; )(epochs|width) \(", row.changes))
        outcomes = [part.outcome for part in found.parts(shorter)]
        assert (grade(outcomes, bool(row.changes)), found.measured) == (row.verdict, row.measured)
        assert re.findall(r": (holds|fails|open)", row.parts) == outcomes
        if fair := CLAIMS[name].fair:
            found = fair.rule(Results(served(book, fair.id)))
            assert grade((part.outcome for part in found.parts()), True) == row.fair_verdict


def test_plain_means_of_the_served_runs_give_the_verdicts_figures():
    measured = served("published", "claims").set_index("id").measured
    shd = served("published", "pc-discovery-baselines").groupby("method").shd.mean()
    gap = shd["PC graph"] - shd["NOTEARS"]
    assert f"{gap:.1f} more wrong edges than NOTEARS" in measured["pc-discovery-baselines"]
    runs = served("published", "inj-threshold").query("setting == 'california'")
    errors = runs.groupby("method").mse.mean()
    assert f"{errors['Injected'] / errors['CASTLE'] - 1:+.0%} on Cal" in measured["inj-threshold"]


@pytest.mark.parametrize("book", BOOKS)
def test_wherever_a_verdict_stands_it_links_to_its_recipe_rule_and_runs(book):
    pages = {name: parsed(built(book, name)) for name in {"index", "claims", *CHAPTERS.values()}}
    for name, chapter in CHAPTERS.items():
        for page in ("index", "claims", chapter):
            links = pages[page].select_one(f'.evidence:has(a[href="{name}.csv"])').select("a")
            recipe, rule, _ = (link["href"] for link in links)
            assert recipe == f"{chapter}.html#{name}-recipe"
        sources = pages[chapter].select(f"#{name}-recipe td:nth-child(4)")
        assert sources and {cell.text for cell in sources} <= {"stated", "code", "open", "changed"}
        file, line = rule.split("#")
        code = parsed(built(book, "index").parent / file).find(id=line)
        assert code.text.startswith(f"def {CLAIMS[name].rule.__name__}(")


@pytest.mark.parametrize("book", BOOKS)
def test_the_front_page_says_what_holds_in_a_phones_first_screen(browser, book):
    page, table = opened(browser, built(book, "index").as_uri(), PHONE), served(book, "claims")
    box, text = page.locator(".overview").bounding_box(), page.locator(".overview").inner_text()
    assert box["y"] + box["height"] <= PHONE["height"]
    assert all(
        f"{count} {verdict}" in text for verdict, count in table.verdict.value_counts().items()
    )
    assert all(words in text for words in ("What held", "changes.", "What failed", "after seeing"))
    rows = page.locator(".row-of").all_text_contents()
    for row, claim in zip(rows, table.itertuples(), strict=True):
        assert row[2:].startswith(claim.verdict + claim.claim)
        assert pd.isna(claim.changes) or claim.changes.split("; ")[-1] in row
    page.close()


def test_one_quantity_has_one_number():
    def answer(chapter):
        return " ".join(parsed(built("published", chapter)).select_one(".answer").text.split())

    measured = served("published", "claims").set_index("id").measured
    assert measured["pc-coloured"].removeprefix("a ") in answer("coloured")
    gain = re.search(r"their protocol, a change of (\S+\d)", answer("injection_real"))[1]
    assert f"their protocol, injection gains {gain}" in answer("injection_survival")
    before, after = re.findall(r"(\d+)%", measured["inj-low-data"])
    assert f"from 0.{before} to 0.{after}" in answer("injection_synthetic")
