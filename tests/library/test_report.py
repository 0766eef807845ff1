"""What the report says, against tables whose truth is known."""

import re
import runpy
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
from pc_engine.command.report.words import Units, percent

ROOT = Path(__file__).parents[2]
ROWS, ASKED = 2000, "--treatment t --outcome y"
CONFOUNDED = "z>t z>y t>y"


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
    assert "Can y change t? If yes: no change." in page("answer")
    assert "If y cannot change t" in page("effect") and "robustness" not in page("grounds")
    edges = re.findall(r'(?s)<g class="edge .*?</g>', page.html("part").split('class="key"')[0])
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
    top, printed = report(None)("answer"), capsys.readouterr().err
    with pytest.warns(UserWarning):
        effect = pce.CausalModel("mine.csv", mechanism="linear").fit(table).effect("t", "y")
    assert len(effect.notes) >= 2 and all(note in top and note in printed for note in effect.notes)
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
    assert "Measure 'z'" in page("answer") and "Measure 'z'" in capsys.readouterr().err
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
    assert np.abs(groups.values - expit(-table.z)).mean() < 0.03
    assert (groups.members[1] == (table.t == 0)).all() and text(groups.titles[1]) == "t is 0"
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
    assert "little in common" in report(table, f"{ASKED} --given t=1")("answer")
    assert "little in common" not in report(study(), f"{ASKED} --given t=1")("answer")


def test_the_part_that_matters_leaves_out_the_rest_and_joins_like_columns(report):
    noise = np.random.default_rng(1).normal(size=(ROWS, 4))
    table = study().join(pd.DataFrame(noise, columns=["w", "far", "away", "later"]))
    page = report(table, graph=f"{CONFOUNDED} w>t w>y far>away y>later")
    labels = {
        part: set(re.findall(r">([^<]*)</text>", page.html(part))) for part in ("part", "graph")
    }
    assert labels == {"part": {"z, w", "t", "y"}, "graph": set(table)}


def test_the_readmes_picture_is_of_todays_answer(tmp_path):
    arguments = runpy.run_path(str(ROOT / "examples" / "report_picture.py"))["ARGUMENTS"]
    out = tmp_path / "page.html"
    assert main([*arguments, "--bootstrap", "0", "--out", str(out)]) == 0
    headline = Page(out.read_text("utf-8")).headline
    assert number("raises recovery by #", headline) == pytest.approx(6, abs=0.4)
    assert Image.open(ROOT / "docs" / "report.png").info["Headline"] == headline


SIZES = st.builds(
    lambda digits, power: digits * 10.0**power, st.floats(1, 9.99), st.integers(-9, 14)
)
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
