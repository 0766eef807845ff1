"""What the pages are made with, and the story that each chapter's notebook tells."""

import re
from dataclasses import replace

import matplotlib.pyplot as plt
import nbformat
import networkx as nx
import pandas as pd
import pytest
import seaborn as sns
from bs4 import BeautifulSoup

from benchmarks.chapters.discovery import claims as discovery
from benchmarks.chapters.leaderboard.figures import beside_ours
from benchmarks.harness.finishing import finish
from benchmarks.harness.pages import figures as draw
from benchmarks.harness.pages import graphs, text, verdicts
from benchmarks.harness.pages.audit import audit
from benchmarks.harness.pages.page import Page
from benchmarks.harness.record import Record
from benchmarks.harness.standings import agreements, recorded_standings
from benchmarks.harness.verdicts import Cell, Claim, Judgement, interval
from benchmarks.harness.workspace import Workspace

QUICK, FULL = Workspace("quick"), Workspace("full")
TRIALS = pd.DataFrame(
    {"method": list("aaaabbbb"), "x": [1, 1, 2, 2] * 2, "y": [1.0, 99, 3, 5, 10, 30, 7, 8]}
)
RANGES = draw.ranges(TRIALS, ["method", "x"], "y")
COLOURS = draw.palette("ab")


@pytest.fixture
def panel():
    figure, axes = plt.subplots()
    yield axes
    plt.close(figure)


@pytest.fixture
def shown(monkeypatch):
    """The markup of each output."""
    outputs = []
    monkeypatch.setattr(text, "display", lambda output: outputs.append(output.data))
    return outputs


@pytest.mark.parametrize("chapter", QUICK.chapters)
def test_a_chapter_tells_its_story_in_order(chapter):
    cells = nbformat.read(QUICK.notebook(chapter), 4).cells
    source = "\n".join(cell.source for cell in cells)
    first, *others = re.findall(r"^## (.+)", source, re.MULTILINE)
    assert first in ("The claim", "The claims", "The question")
    assert others == ["The set-up", "The answer", "The evidence", "Details"]
    assert "page.answer(" in source.split("## The answer")[1].split("## The evidence")[0]
    assert "plt.show" not in source


@pytest.mark.parametrize(
    "chapter", [name for name, part in QUICK.contents["chapters"].items() if part != "The engine"]
)
def test_a_papers_chapter_shows_its_method_with_the_library_alone(chapter):
    cells = nbformat.read(QUICK.notebook(chapter), 4).cells
    code = "\n".join(cell.source for cell in cells if "show-input" in cell.metadata.get("tags", ()))
    assert "pce." in code and "benchmarks" not in code
    exec(code, {})  # As a reader would, who copies only that.


@pytest.mark.parametrize("table", [RANGES, draw.quartiles(TRIALS, ["method", "x"], "y")])
def test_dots_and_curves_draw_their_table(panel, table):
    draw.curves(panel, table, "x", COLOURS)
    audit(panel.figure, table)
    panel.clear()
    draw.dots(panel, table, "x", table.x, COLOURS)
    audit(panel.figure, table)


@pytest.mark.parametrize(
    "fault",
    [
        lambda ax: sns.lineplot(TRIALS, x="x", y="y", hue="method", errorbar=None, ax=ax),
        lambda ax: ax.plot([1], [20], label="a"),
        lambda ax: ax.plot([2], [50], label="a"),
        lambda ax: ax.scatter([1], [50.01]),
        lambda ax: ax.bar(["a"], [5000]),
        lambda ax: ax.vlines([1], [1], [98]),
        lambda ax: ax.fill_between([1, 2], [1, 3], [99, 6]),
        lambda ax: ax.pcolormesh([[50, 51]]),
        lambda ax: ax.set_title("No points"),
    ],
    ids=["log mean", "method", "place", "digit", "bar", "end", "band", "heat", "other data"],
)
def test_a_figure_that_is_not_its_table_is_refused(panel, fault):
    panel.set_yscale("log")  # seaborn then averages the logarithms.
    fault(panel)
    with pytest.raises(ValueError, match="its table"):
        audit(panel.figure, RANGES)


def test_an_arrow_must_be_in_the_table():
    figure, table = graphs.diagrams({"chain": [("a", "b"), ("b", "c", "guessed")]})
    audit(figure, table)
    with pytest.raises(ValueError, match="'b', 'c'"):
        audit(figure, table.head(1))
    plt.close(figure)


def test_each_found_edge_is_compared_once():
    truth = nx.DiGraph(["ab", "bc", "cd", "de"])
    edges = graphs.compared(truth, nx.DiGraph(["ab", "bc", "cb", "dc", "ae"]))
    assert dict(zip(edges.source + edges.target, edges.kind, strict=True)) == {
        "ab": "right",
        "bc": "undirected",
        "dc": "reversed",
        "ae": "extra",
        "de": "missing",
    }


def test_only_a_run_of_equal_labels_is_blanked():
    index = [("FLOP", "x", 1), ("FLOP", "x", 2), ("CAM", "x", 1), ("FLOP", "x", 3)]
    table = pd.DataFrame({"v": 0}, pd.MultiIndex.from_tuples(index, names=["a", "b", "c"]))
    rows = BeautifulSoup(text.table_markup(table), "html.parser").select("tbody tr")
    cells = [[cell.text for cell in row.select("td")[:2]] for row in rows]
    assert cells == [["FLOP", "x"], ["", ""], ["CAM", "x"], ["FLOP", "x"]]


def test_a_caption_is_numbered_and_names_the_papers_figure(shown):
    page, table = Page("primer", QUICK), pd.DataFrame({"n": [1]})
    page.table(table, "Less <b>.", answers="Table 2", columns={"n": "A count.", "absent": "No."})
    page.table(table, "Another.")
    first, second = (BeautifulSoup(markup, "html.parser").figcaption.text for markup in shown)
    assert first == "Our table 1. Less <b>. It answers the paper's Table 2.n: A count."
    assert second == "Our table 2. Another. The paper has no such table."
    with pytest.raises(ValueError, match=r"has no Fig\. 99"):
        page.table(table, "A caption.", answers="Fig. 99")
    with pytest.raises(ValueError, match="no caption"):
        page.table(table, " ")


def test_a_number_at_the_start_of_a_line_begins_no_list(shown):
    text.say("It is behind in\n1. That is all.\n\n1. A list")
    assert shown == ["It is behind in 1. That is all.\n\n1. A list"]


def finished(body):
    terms = {"SHD": "Wrong edges.", "ω": "A weight.", "ER": "A graph.", "PC graph": "A model."}
    page = finish(f'<article class="bd-article"><section>{body}</section></article>', terms)
    return BeautifulSoup(page, "html.parser")


@pytest.mark.parametrize(
    ("body", "explained"),
    [
        ("<p>No term, OTHER.</p><p>SHD</p><p>SHD</p>", [("SHD", "SHD")]),
        ("<p><em>SHD</em> counts.</p><p>SHD</p><pre>ER</pre>", []),
        (r"<ul><li>a</li><li>\(\omega\)</li></ul>", [("ω", r"a\(\omega\)")]),
        ('<figure data-words="ER2-10">b</figure>', [("ER", "b")]),
        ("<p>PC\ngraphs</p>", [("PC graph", "PC\ngraphs")]),
        ("<details><p>SHD</p></details><p>SHD!</p>", [("SHD", "SHD"), ("SHD", "SHD!")]),
    ],
)
def test_a_term_is_explained_just_before_its_first_use(body, explained):
    notes = finished(body).select("aside")
    assert [(note.dfn.text, note.next_sibling.text) for note in notes] == explained


def test_only_the_details_are_folded():
    part = "<section><h3>{0}</h3><p>{0} text</p></section>".format
    page = finished(f'{part("Evidence")}<section id="details">{part("Method")}</section>')
    assert [(fold.summary.text, fold.p.text) for fold in page.select("details")] == [
        ("Method", "Method text")
    ]


def boxes(shown):
    return {box["id"]: box for box in (BeautifulSoup(x, "html.parser").div for x in shown)}


def test_a_verdict_shows_its_parts_changes_size_and_a_short_check(shown):
    results = Record.load(FULL.reference / "architecture").results()
    verdicts.show_verdicts("architecture", results, FULL)
    box = boxes(shown)["pc-negative-samples"]
    assert [part.text for part in box.select(".parts li")] == [
        "the error on digits (open; smaller runs suggest that it holds)",
        "the error on clothes (open; smaller runs suggest that it fails)",
    ]
    for words in (
        "edges into the image (removed, not kept)",
        "epochs (6, not 250)",
        "To settle it",
    ):
        assert words in box.text
    rows = {row.td.text: row.text.split("\n")[2:5] for row in box.select(".recipe tbody tr")}
    assert rows["type of the products"] == ["float32", "–", "open"]
    key, minutes = re.search(
        r"trial (\w+) --profile full .* about (\d+) minutes", box.text
    ).groups()
    (seconds,) = results.select(part="main", method="Negative samples", trial=key).seconds
    assert int(minutes) == round(seconds / 60)


def test_a_claim_about_an_added_method_has_this_runs_verdict(shown, monkeypatch):
    def rule(results):
        shd = results.select(method="Mine", part="raw").shd
        return Judgement([Cell("raw", "SHD", interval(shd), 1000)], f"{len(shd)} graphs")

    results = Record.load(QUICK.reference / "discovery").results()
    mine = results.select(method="GES").assign(method="Mine")
    results = replace(results, trials=pd.concat([results.trials, mine], ignore_index=True))
    claim = Claim("mine", "§1", "It works", "1", rule, "Mine")
    monkeypatch.setattr(discovery, "CLAIMS", (*discovery.CLAIMS, claim))
    verdicts.show_verdicts("discovery", results, QUICK)
    added, theirs = (boxes(shown)[name].text for name in ("mine", "pc-discovery"))
    assert f"Our rerun: {len(mine) // 2} graphs" in added and "suggest that it holds" in added
    assert "(recorded)" in theirs and "(recorded)" not in added


def test_a_small_run_shows_the_recorded_verdict_and_whether_it_agrees(shown):
    results = Record.load(QUICK.reference / "end_to_end").results()
    verdicts.show_verdicts("end_to_end", results, QUICK)
    judged = recorded_standings("end_to_end", "full", QUICK)["pc-end-to-end"]
    (box,) = (BeautifulSoup(markup, "html.parser") for markup in shown)
    assert judged.verdict in box.select_one(".verdict").text
    assert f"(recorded): {judged.judgement.measured}" in box.text
    assert "This small run: " in box.text
    assert agreements("end_to_end", results, QUICK)["pc-end-to-end"].startswith("agrees with")

    worse = results.trials.assign(f1=results.trials.f1 / 2, shd=results.trials.shd + 3)
    said = agreements("end_to_end", replace(results, trials=worse), QUICK)["pc-end-to-end"]
    assert said.startswith("differs from")
    said = agreements("end_to_end", replace(results, missing="No data."), QUICK)["pc-end-to-end"]
    assert said.startswith("cannot be compared")


def test_the_leaderboard_compares_means_over_the_same_graphs():
    trials = pd.DataFrame(
        {"method": ["pc-engine"] * 3 + ["Slow"], "seed": [0, 1, 2, 0], "shd": [1, 10, 10, 4]}
    )
    slow = beside_ours(trials.assign(graph="g", seconds=1)).loc["Slow"]
    assert (slow.graphs, slow.shd, slow.our_shd, slow.less_ours) == (1, 4, 1, 3)
