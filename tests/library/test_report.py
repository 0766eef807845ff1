"""What the report says, against tables whose truth is known."""

import io
import re
import runpy
import shlex
import sys
from dataclasses import replace
from datetime import date
from hashlib import sha256
from html import unescape
from importlib import metadata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.special import expit

import pc_engine as pce
from pc_engine.command.main import main
from pc_engine.command.report import charts, diagrams, findings
from pc_engine.command.report.findings import Request, investigate
from pc_engine.command.report.plain import Plain
from pc_engine.command.report.rounding import rounded
from pc_engine.command.report.words import Units, percent
from pc_engine.scm.columns import Column

ROOT = Path(__file__).parents[2]
ROWS, ASKED = 2000, "--treatment t --outcome y"
CONFOUNDED = "z>t z>y t>y"
SIZES = st.builds(
    lambda digits, power: digits * 10.0**power, st.floats(1, 9.99), st.integers(-9, 14)
)


def study(effect=2.0, rows=ROWS):
    """z confounds t and y."""
    rng = np.random.default_rng(0)
    z = rng.normal(size=rows)
    t = (rng.random(rows) < expit(z)) * 1
    return pd.DataFrame({"z": z, "t": t, "y": effect * t + 3 * z + rng.normal(size=rows)})


def doses(strength=1.0):
    """The instrument i moves the dose t, which adds 2 to y through m. u confounds t and y."""
    i, u, a, b, c = np.random.default_rng(0).normal(size=(5, ROWS))
    t = strength * i + u + a
    return pd.DataFrame({"i": i, "u": u, "t": t, "m": (m := t + b), "y": 2 * m + 3 * u + c})


def text(html):
    return " ".join(unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", "", html)).split())


class Page(str):
    def html(self, section):
        return re.search(rf'(?s)<section id="{section}".*?</section>', self)[0]

    def __call__(self, section):
        return text(self.html(section))

    @property
    def doubts(self):
        found = re.search(r'(?s)<div id="doubts">.*?</div>', self)
        return [text(item) for item in re.findall(r"(?s)<li>.*?</li>", found[0] if found else "")]

    @property
    def commands(self):
        return [shlex.split(text(own)) for own in re.findall(r"(?s)<pre>.*?</pre>", self)]

    def drawn(self, section):
        """The boxes of its picture, and the number of lines."""
        svg = self.html(section).split("</label>")[0]
        return set(map(text, re.findall(r'(?s)<g class="node .*?</g>', svg))), svg.count('"edge ')

    @property
    def headline(self):
        return text(re.search(r"(?s)<h1>.*?</h1>", self)[0])


def number(pattern, words):
    return float(re.search(pattern.replace("#", r"([\d.]+\d|\d)"), words)[1])


@pytest.fixture
def report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def report(table, flags=ASKED, graph=CONFOUNDED, status=0):
        if table is not None:
            table.to_csv("data.csv", index=False)
        words = flags.split() if isinstance(flags, str) else flags
        if graph:
            Path("mine.csv").write_text(
                "\n".join(["source,target", *graph.replace(">", ",").split()])
            )
            words = [*words, "--graph", "mine.csv"]
        line = ["report", "data.csv", "--mechanism", "linear", "--bootstrap", "0", *words]
        assert main([*line, "--out", "page.html"]) == status
        return Page(Path("page.html").read_text("utf-8")) if Path("page.html").exists() else None

    return report


def test_the_answer_comes_first_with_its_grounds_and_its_sources(report, capsys):
    page = report(study())
    order = "answer grounds effect overlap part graph checks data assumptions provenance"
    assert re.findall(r'<section id="(\w+)"', page) == order.split()
    size = number("^Setting t to 1 instead of 0 raises y by # on average.$", page.headline)
    assert size == pytest.approx(2, abs=0.15) and page.headline in capsys.readouterr().err
    assert (
        number("is a rise of # to", page("answer")) < 2 < number("of [.\\d]+ to #", page("answer"))
    )
    model = pce.CausalModel("mine.csv", mechanism="linear").fit(study())
    strength = model.effect("t", "y").sensitivity().robustness_value
    assert "adjusts for z" in page("grounds") and f"explain {strength:.0%}" in page("grounds")
    plain = study().groupby("t").y.mean().diff().iloc[1]
    assert number("as they stand: a rise of #", page("effect")) == pytest.approx(plain, abs=0.05)
    named = "data.csv", "mine.csv", metadata.version("pc-engine"), date.today().isoformat()
    assert all(part in text(page[: page.index("<main>")]) for part in named)
    assert sha256(Path("data.csv").read_bytes()).hexdigest() in page("provenance")


@pytest.mark.parametrize(
    ("flags", "pattern", "truth"),
    [
        ("", "raises the chance that y is yes by # percentage points", 30),
        ("--label no", "lowers the chance that y is no by # percentage points", 30),
        ("--control 1", "0 instead of 1 lowers the chance that y is yes by # percentage", 30),
        ("--scale ratio", "multiplies the chance that y is yes by # on", 2.5),
        ("--scale odds", "multiplies the odds that y is yes by # on", 4),
        (
            "--given z=0..",
            "by # percentage points on average, among rows where z is at least 0",
            30,
        ),
        ("--given z=-1..1", "by # percentage points on average, among rows where z is -1 to 1", 30),
    ],
)
def test_a_chance_is_given_in_its_own_units(report, flags, pattern, truth):
    table = study(rows=6000)
    table["y"] = np.where(np.random.default_rng(1).random(6000) < 0.2 + 0.3 * table.t, "yes", "no")
    assert number(pattern, report(table, f"{ASKED} {flags}").headline) == pytest.approx(truth, 0.15)


def test_a_date_changes_by_days(report):
    days = pd.Timestamp("2024-03-01") + pd.to_timedelta((10 * study().y).round(), "D")
    page = report(study().assign(y=days))
    assert number("raises y by # days", page.headline) == pytest.approx(20, abs=1.5)
    assert "mean of y" not in page("answer")


def test_an_interval_that_holds_no_effect_gives_no_number_in_the_headline(report):
    page = report(study(effect=0))
    assert page.headline.startswith("The data do not show whether") and " by " not in page.headline
    assert "no proof" in page("answer") and "robustness" not in page("grounds")


def test_a_zero_from_the_graph_says_so_and_that_the_data_deny_it(report):
    page = report(study(), graph="z>t z>y")
    assert "does not change y" in page.headline and "not measured in the data" in page("answer")
    assert "contradict the graph near this effect: they link y with t" in page("answer")
    assert "Any way in which t can change y" in page("grounds") and 'id="effect"' not in page


def test_an_unsettled_effect_leads_with_its_questions_and_draws_guesses_as_guesses(report):
    page = report(study(), graph=None)
    assert page.headline == "The effect of t on y is not settled."
    asked = "Can y change t? Say yes only if t cannot also change y. If yes: no change."
    assert asked in page("answer") and "It supposes that y cannot change t" in page("answer")
    assert "If y can change t, and not the reverse: no change" in page("effect")
    assert "If y cannot change t" in page("effect") and "robustness" not in page("grounds")
    edges = re.findall(r'(?s)<g class="edge .*?</g>', page.html("part").split("</label>")[0])
    assert len(edges) == 3 and all("stroke-dasharray" in edge for edge in edges)

    Path("known.yaml").write_text("tiers: [[z], [t], [y]]")
    page = report(None, f"{ASKED} --knowledge known.yaml", graph=None)
    assert number("raises y by #", page.headline) == pytest.approx(2, abs=0.15)
    assert "stroke-dasharray" not in page.html("part") and "known.yaml" in page("grounds")
    assert "In order: z; then t; then y." in page("graph")


def test_a_name_stays_text_in_a_question(report):
    page = report(study().rename(columns={"z": "<b>"}), graph=None)
    assert "Can t change <b>?" in page("answer")


def test_an_undirected_edge_of_ones_own_is_a_question_about_that_graph(report):
    Path("mine.dot").write_text("digraph { z -> t [dir=none]; z -> y; t -> y }")
    top = report(study(), f"{ASKED} --graph mine.dot", graph=None)("answer")
    assert number("If no: a rise of #", top) == pytest.approx(2, abs=0.15)
    assert "Chance in the rows widens that" in top and "direct that edge" in top


def test_every_doubt_stands_beside_the_headline(report, capsys):
    table = study().assign(z=lambda own: (50 + 10 * own.z).round())
    table.loc[:49, "z"], table.loc[50:59, "y"] = -99, np.nan
    Path("data.csv").write_text(table.to_csv(index=False) + "Source: our survey\n")
    assert main(["report", "data.csv", *ASKED.split(), "--out", "page.html"]) == 2
    assert "-99 in 'z'" in capsys.readouterr().err and not Path("page.html").exists()
    top, printed = report(None, f"{ASKED} --missing z=-99")("answer"), capsys.readouterr().err
    for doubt in "t or y", "have an empty cell in z":
        assert doubt in top and doubt in printed
    assert "In reading the file: Skipped" in top


@pytest.mark.parametrize(
    ("graph", "grounds"),
    [
        ("i>t u>t u>y t>y", "Any way for i to change y other than through t."),
        ("u>t u>y t>m m>y", "Any way for t to change y other than through m."),
    ],
)
def test_with_a_hidden_cause_it_says_what_that_method_rests_on(report, graph, grounds):
    page = report(doses(), f"{ASKED} --hidden u --control 0 --treated 1", graph)
    assert number("raises y by #", page.headline) == pytest.approx(2, abs=0.25)
    assert grounds in page("grounds") and "<rect" in page.html("overlap")
    assert re.search(r'(?s)class="node hidden">(?:(?!</g>).)*>u</text>', page.html("part"))


def test_a_useless_instrument_gives_no_number(report):
    page = report(doses(strength=0), f"{ASKED} --hidden u", "i>t u>t u>y t>y")
    assert (
        "any size" in page("answer") and "<circle" not in page.html("effect").split("contrast")[0]
    )
    assert not re.search(r"\b(inf|nan|None)\b", text(page))


def test_a_refusal_is_a_page_too_and_still_exits_with_2(report, capsys):
    page = report(study(), f"{ASKED} --hidden z", status=2)
    assert page.headline == "These data cannot tell the effect of t on y."
    assert "Measure z" in page("answer") and "Measure 'z'" in capsys.readouterr().err
    assert "node hidden" in page.html("part") and 'id="effect"' not in page


def test_an_effect_in_parts(report):
    table = doses().assign(y=lambda own: own.y - own.t)
    flags, graph = f"{ASKED} --control 0 --treated 1 --through", "u>t u>y t>m m>y t>y"
    parts = report(table, f"{flags} m", graph)("parts")
    assert number(r"through m \(indirect\): a rise of #", parts) == pytest.approx(2, abs=0.15)
    assert number(r"\(direct\): a fall of #", parts) == pytest.approx(1, abs=0.15)
    page = report(table, f"{flags} u", graph, status=2)
    assert "raises y" in page.headline and "could not be split" in page("answer")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (f"{ASKED} --control placebo", "'placebo'"),
        (f"{ASKED} --scale percent", "No scale 'percent'"),
        (f"{ASKED} --given Z=1", "Did you mean 'z'"),
        ("--kinds z=colour", "No kind 'colour'"),
        ("--mechanism forest", "No mechanism 'forest'"),
        ("--show-rows 101", "at most 100"),
        ("--show-rows -1", "0 or more"),
    ],
)
def test_a_slip_is_refused_before_the_search_and_leaves_the_old_page(
    report, capsys, flags, message
):
    Path("page.html").write_text("old")
    assert report(study(rows=100), flags, graph=None, status=2) == "old"
    assert message in (said := capsys.readouterr().err) and "Searching" not in said


def test_columns_that_the_user_left_out_are_among_the_grounds(report):
    grounds = report(study().assign(secret=1), f"{ASKED} --drop secret", "t>y")("grounds")
    assert "It leaves out z. At your request, only some" in grounds and "secret" not in grounds


def test_no_row_is_shown_unless_asked(report):
    table = study(rows=300).assign(
        name=[f"Person{i}x" for i in range(300)],
        account=np.random.default_rng(0).integers(10**8, 10**9, 300) | 1,
        case_id=np.arange(300) + 770_001,
        patient=[f"Repeat{i % 30}x" for i in range(300)],
        ward=["Secret"] + ["east", "west"] * 149 + ["east"],
    )
    table.loc[0, "z"] = 3.98765
    private = r"Person\d|Repeat\d|Secret|770,?\d{3}|3\.98|\d{3},\d{3},\d\d[13579]"
    for page in report(table, "", None), report(table, graph=f"{CONFOUNDED} ward>y patient>y"):
        assert not re.search(private, text(page)) and "east (50%)" in page("data")
    shown = report(table, "--show-rows 2")("data")
    assert "Person1x" in shown and "3.98765" in shown and "Person2x" not in shown


def test_without_a_question_it_shows_the_graph_and_how_to_ask(report):
    page = report(study(), "--bootstrap 3", graph=None)
    assert page.headline == "No effect was asked for." and "--treatment" in page("answer")
    assert "A search found 3 edges" in page("answer") and "share of 3 resamples" in page("graph")


def test_the_groups_are_placed_by_their_true_chances(tmp_path):
    (table := study()).to_csv(data := tmp_path / "data.csv", index=False)
    (graph := tmp_path / "graph.csv").write_text("source,target\nz,t\nz,y\nt,y")
    question = {"treatment": "t", "outcome": "y", "control": 1}
    groups = investigate(Request(str(data), graph=str(graph), question=question), print).groups
    assert text(groups.titles[1]) == "t is 0"
    for members, t in zip(groups.members, (1, 0), strict=True):  # Their rows are in no order.
        truth = np.sort(expit(-table.z[table.t == t]))
        assert np.abs(np.sort(groups.values[members]) - truth).mean() < 0.03
    drawn = charts.of_groups(groups)
    middles = (drawn.edges[1:] + drawn.edges[:-1]) / 2
    assert drawn.shares @ middles == pytest.approx(
        expit(-table.z).groupby(-table.t).mean(), abs=0.02
    )


def test_a_dose_that_no_row_had_shows_as_an_empty_group(report):
    page = report(doses(), f"{ASKED} --control 0 --treated 50", "u>t u>y t>y")
    assert "Above: 0 rows" in page("overlap") and "One group has no rows" in page("overlap")
    assert "far outside the data" in page("answer") and "No row is near" in page("answer")


def test_groups_with_little_in_common_are_a_doubt_even_for_the_treated_alone(report):
    table = study()
    table["t"] = (table.z + 0.25 * np.random.default_rng(1).normal(size=ROWS) > 1) * 1
    said = "little in common|could hardly have had"
    assert len(re.findall(said, report(table, f"{ASKED} --given t=1")("answer"))) == 1
    assert not re.search(said, report(study(), f"{ASKED} --given t=1")("answer"))


def test_the_part_that_matters_leaves_out_the_rest_and_joins_like_columns(report):
    noise = np.random.default_rng(1).normal(size=(ROWS, 4))
    table = study().join(pd.DataFrame(noise, columns=["w", "far", "away", "later"]))
    page = report(table, graph=f"{CONFOUNDED} w>t w>y far>away y>later")
    labels = {
        part: set(re.findall(r">([^<]*)</text>", page.html(part))) for part in ("part", "graph")
    }
    assert labels == {"part": {"z, w", "t", "y"}, "graph": set(table)}


def test_on_a_dense_table_the_part_that_matters_is_three_boxes(report):
    rng, names = np.random.default_rng(1), [f"x{i}" for i in range(12)]
    table = study(rows=300).join(pd.DataFrame(rng.normal(size=(300, 14)), None, [*names, "m", "n"]))
    edges = [f"{a}>{b}" for i, a in enumerate(names) for b in [*names[i + 1 :], "t", "y"]]
    page = report(table, graph=" ".join([*edges, "t>m m>n n>y"]))
    assert page.drawn("part") == ({", ".join(names[:10]) + " and 2 more", "t", "y"}, 3)


def test_a_column_of_percentages_keeps_its_unit(report):
    table = doses()
    table["t"], table["y"] = ((50 + own).map("{:.2f}%".format) for own in (5 * table.t, table.y))
    page = report(table, f"{ASKED} --control 45% --treated 55% --given u=-9..", "u>t u>y t>y")
    pattern = "^Setting t to 55% instead of 45% raises y by # percentage points"
    assert number(pattern, page.headline) == pytest.approx(4, abs=0.25)
    assert number("mean of y would be #% instead", page("answer")) == pytest.approx(52, abs=0.3)
    assert re.search(r"mostly \d\d% to \d\d%", page("data"))
    assert re.match(r"Setting t to 5\d% instead of 4\d% ", report(None, graph="t>y").headline)


@pytest.mark.parametrize(
    ("sign", "value", "message"), [("%", "55", "its % sign"), ("", "55%", "have no % sign")]
)
def test_a_value_that_may_or_may_not_be_per_cent_is_refused(report, capsys, sign, value, message):
    table = doses().assign(t=lambda own: (50 + own.t).round(1).astype(str) + sign)
    report(table, f"{ASKED} --treated {value}", "t>y", status=2)
    assert message in capsys.readouterr().err


def test_defaults_read_forwards_and_are_named(report):
    table, chance = study(), np.random.default_rng(1).random(ROWS)
    table["y"] = np.where(chance < 0.2 + 0.3 * table.t, "cured", "not cured")
    table["t"] = np.where(table.t, "drug", "placebo")
    page = report(table)
    assert page.headline.startswith(
        "Setting t to drug instead of placebo raises the chance that y is cured by"
    )
    assert "chose placebo (which reads as a baseline) and drug" in page("answer")
    assert "cured is counted. --label" in page("answer")
    assert 'id="choices"' not in report(None, f"{ASKED} --control drug --label cured")


def test_only_the_doubts_that_bear_on_the_answer_lead_and_none_is_said_twice(report):
    rng, table = np.random.default_rng(1), study(rows=600)
    for column in "a", "b", "far", "away":
        table[column] = rng.integers(20, 60, 600).astype(float)
        table.loc[rng.choice(600, 9), column] = 4321
    table.loc[:99, "far"], table.loc[0, "y"], table["flat"] = np.nan, 1e4, 1
    table["village id"] = rng.integers(60, size=600).astype(str).astype(object) + "v"
    Path("known.yaml").write_text("tiers: [[z, a, b], [t], [y], [far, away]]")
    page = report(table, f"{ASKED} --knowledge known.yaml", graph=None)
    topics = "1 extreme cell of y ", "Rows with the same village id", "of a and b"
    assert [sum(topic in doubt for doubt in page.doubts) for topic in topics] == [1] * 3
    assert not re.search(r"cells of (far|away)|empty cell in|\bflat\b", " ".join(page.doubts))
    for note in "cell of y ", "cells of far ", "cells of a lie", "100 empty cells in far":
        assert text(page).count(note) == 1
    assert text(page).count("Constant") == 1
    assert not re.search(r"\(s\)|kinds=|cluster=|`|'[a-z]+'", page("answer") + page("data"))


def test_a_series_is_one_doubt_and_none_once_its_groups_are_named(report):
    rng = np.random.default_rng(1)
    z, t, y = np.repeat(rng.normal(size=(3, 40)), 20, axis=1) + rng.normal(size=(3, 800)) / 2
    table = pd.DataFrame({"z": z, "t": z + t, "y": z + t + y, "month": np.arange(800) // 20})
    for flags, count in ("--drop month", 1), ("--cluster month", 0):
        page = report(table, f"{ASKED} {flags}", graph=None)
        assert sum("time series" in doubt for doubt in page.doubts) == count
        assert "time series" not in page("data")


def test_a_copy_of_the_outcome_is_one_doubt(report):
    page = report(study(rows=300).assign(again=lambda own: 2 * own.y), graph=None)
    assert sum("again" in doubt for doubt in page.doubts) == 1 and "again" in page("checks")


@pytest.mark.parametrize(
    ("note", "words"),
    [
        ("1 row(s) lack 'a (s)' or 'pass'.", "1 row lacks a (s) or pass."),
        ("21 cell(s) of 'pass' hold 9.", "21 cells of pass hold 9."),
        ("1 wild cell(s) of 'pass' hold 9.", "1 extreme cell of pass holds 9."),
        ("If so, pass kinds={'a (s)': 'category'}.", "If so, add --kinds 'a (s)=category'."),
        ("So fit with cluster='-x'.", "So add --cluster=-x."),
        ("Give `header` (--header), not '<b>'.", "Give --header, not '<b>'."),
    ],
)
def test_a_note_is_put_in_the_commands_words_and_names_stay_as_they_are(note, words):
    assert text(Plain(["a (s)", "pass", "-x"])(note)) == words


def test_the_commands_on_the_page_run_as_printed(report, monkeypatch):
    table = study(rows=400).assign(secret=1, w=1.0).rename(columns={"z": "it's $z"})
    table["-s"] = np.resize(["low", "high"], 400)
    flags = [*ASKED.split(), "--drop", "secret", "--weights", "w", "--given", "it's $z=-3..3"]
    page = report(table, [*flags, "--kinds=-s=low,high"], graph=None)
    ask, again, same = page.commands
    assert "secret" not in page and {ask[0], again[0], same[0]} == {"pc-engine"}
    Path("page.html").unlink()
    assert main(same[1:]) == 0 and Path("page.html").read_text("utf-8") == page
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\n" * 3))
    assert main(ask[1:]) == 0 and main(again[1:]) == 0
    headline = Page(Path("page.html").read_text("utf-8")).headline
    assert number("raises y by #", headline) == pytest.approx(2, abs=0.4)


def test_it_writes_no_html_under_another_formats_name(tmp_path, capsys):
    assert main(["report", "data.csv", "--out", str(out := tmp_path / "page.pdf")]) == 2
    assert "print it" in capsys.readouterr().err and not out.exists()


def test_a_correlation_keeps_its_sign_if_it_has_one(report):
    z, a, b, c = np.random.default_rng(0).normal(size=(4, ROWS))
    table = pd.DataFrame({"z": z, "down": a - z, "cup": b + z**2})
    table["ill"] = np.where(z + c > 0, "yes", "no")
    Path("mine.dot").write_text("digraph { z; down; cup; ill }")
    checks = report(table, "--graph mine.dot", graph=None)("checks")
    assert number("(?:z and down|down and z) nothing −#", checks) == pytest.approx(0.71, abs=0.03)
    assert re.search(r"(z and cup|cup and z) nothing 0\.\d+ \(no sign\)", checks)
    assert re.search(r"(z and ill being yes|ill being yes and z) nothing \+0\.5", checks)


def test_a_link_that_always_comes_back_is_stable_whatever_its_direction(report):
    """Both links of a → c ← b are strong, but many resamples do not show the collider."""
    a, b, c = np.random.default_rng(4).normal(size=(3, 300))
    table = pd.DataFrame({"a": a, "b": b + 0.12 * a, "c": a + b + 0.12 * a + 2 * c})
    arrows = pce.discover(table, bootstrap=20).edges.query("target == 'c'")
    assert list(arrows.stability) == [1, 1] and (arrows.same_direction <= diagrams.STABLE).all()
    page = report(table, "--bootstrap 20", graph=None)
    assert "Same direction" in page("graph") and "unstable" not in page.html("graph")


@pytest.mark.parametrize("visits", [1, 6])
@pytest.mark.parametrize("treatment", ["income", "born"])
def test_no_number_or_date_on_the_page_is_one_persons(report, treatment, visits):
    rng = np.random.default_rng(0)
    days = rng.choice(20_000, 150, replace=False)
    born = pd.Timestamp("1940-01-01") + pd.to_timedelta(days, "D")
    people = pd.DataFrame({"born": born.where(born.day != 1, born + pd.Timedelta(days=1))})
    people["income"] = 10 * rng.choice(np.arange(300, 990), 150, replace=False) + 3
    people["badge"] = 10 * rng.choice(np.arange(100, 990), 150, replace=False) + 7
    table = people.loc[people.index.repeat(visits)]
    table = table.assign(y=table.income / 1000 + rng.normal(size=len(table)))
    page = report(table, f"--treatment {treatment} --outcome y", "born>y income>y badge>y")
    cells = set(people.astype(str).to_numpy().ravel())
    words = set(re.findall(r"\d[\d-]*", text(page).replace(",", "")))
    assert not cells & words and page("data").count("mostly") == 4


@given(SIZES, st.integers(0, 99), st.booleans())
def test_rounded_quartiles_stay_near_and_apart(size, seed, whole):
    cells = size * np.random.default_rng(seed).lognormal(size=40)
    cells = cells.round() if whole else cells
    ends = np.quantile(cells, [0.25, 0.75], method="nearest")
    column, spread = Column.plain("x", 0, cells, standardise=True), np.ptp(ends)
    low, high = (rounded(column, cells, end, spread) for end in ends)
    assert np.abs([low, high] - ends).max() <= 0.5001 * spread and (low < high) == (spread > 0)


def test_the_readmes_picture_is_of_todays_answer(tmp_path):
    arguments = runpy.run_path(str(ROOT / "examples" / "report_picture.py"))["ARGUMENTS"]
    out = tmp_path / "page.html"
    assert main([*arguments, "--bootstrap", "0", "--out", str(out)]) == 0
    headline = Page(out.read_text("utf-8")).headline
    assert number("raises recovery by #", headline) == pytest.approx(6, abs=0.4)
    assert Image.open(ROOT / "docs" / "report.png").info["Headline"] == headline


NOTHING = pce.Effect(0, 0, 0, (0, 0), (), 0, 1, None, ())


@given(SIZES, st.floats(0.001, 3), st.sampled_from([-1, 1]))
def test_rounding_keeps_an_intervals_side_and_nearly_its_ends(size, share, sign):
    low, high = sorted(sign * size * (1 + side * share) for side in (-1, 1))
    units = Units.of(replace(NOTHING, value=sign * size, low=low, high=high))
    for end in low, high:
        shown = float(units.number(end).replace("−", "-").replace(",", ""))
        assert np.sign(shown) == np.sign(end)
        assert shown == pytest.approx(end, abs=0.1 * (high - low), rel=0.005)


@given(SIZES, st.floats(-1, 1), st.floats(-1, 1))
def test_an_axis_holds_its_values_in_few_steps(size, one, other):
    values = [size * round(one, 6), size * round(other, 6)]
    axis = charts.Axis.around(values, str)
    assert axis.low - 1e-9 * size <= min(values) <= max(values) <= axis.high + 1e-9 * size
    assert 2 <= len(axis.labels) <= 6


def test_sizes_near_nothing_or_certainty_are_not_rounded_to_it():
    assert [percent(share) for share in (0.0004, 0.28, 0.9996)] == ["0.04%", "28%", "99.96%"]
    ratio = Units.of(replace(NOTHING, scale="ratio", value=1.5, low=1.002, high=2.2))
    assert ratio.span(1.002, 2.2) == "a factor of 1.002 to 2.20"
    assert ratio.number(1.0000002) == "1.0000002"


def test_a_graph_too_large_to_draw_is_listed_and_a_wide_table_gets_fewer_resamples(
    report, monkeypatch, capsys
):
    monkeypatch.setattr(diagrams, "MOST_EDGES", 2)
    monkeypatch.setattr(findings, "RESAMPLE_BUDGET", 18)
    study(rows=100).to_csv("data.csv", index=False)
    assert main(["report", "data.csv", "--out", "page.html"]) == 0
    page = Page(Path("page.html").read_text("utf-8"))
    assert "only listed" in page("graph") and page.html("graph").count("<bdi>") == 6
    assert "in 6 resamples" in capsys.readouterr().err and "share of 6 resamples" in page("graph")
