"""The report at a desk, on a phone and on A4."""

import re

import numpy as np
import pandas as pd
import pytest

from pc_engine.command.main import main

# A4 less the page's margins is 178 mm by 265.
VIEWS = {"desktop": (1280, 800), "phone": (390, 844), "print": (672, 1001)}
HOSTILE = [
    "<script>document.title='run'</script>",
    '"><img src=x onerror=alert(1)>',
    "{{ 7*7 }} {0} {% raw %} \\N &amp; %s",
    "an_unbroken_name_" * 6,
]
LABELS = ["</svg><b id=run>", "{} & <i>"]
LOOK = """() => {
  const all = query => [...document.querySelectorAll(query)];
  const box = part => part.getBoundingClientRect();
  const width = document.documentElement.clientWidth;
  const shown = all("main *").filter(part => box(part).width);
  const ticks = all(".axis").flatMap(axis => {
    const own = [...axis.querySelectorAll("text")];
    return own.slice(1).filter((tick, i) => box(tick).left < box(own[i]).right);
  });
  const lines = part => {
    const range = new Range();
    range.selectNodeContents(part);
    return range.getClientRects().length;
  };
  return {
    "outside the page": shown.filter(part => box(part).left < 0 || box(part).right > width + 1),
    "cut off": all("td, th, li, dd").filter(part => part.scrollWidth > part.clientWidth + 1),
    "ticks collide": ticks,
    "number split": all("td").filter(td => /^[−+\\d.,%]+$/.test(td.textContent) && lines(td) > 1),
    "broken link": all("a").filter(link => !document.querySelector(link.hash)),
    "markup from the data": all("script, img, i, #run"),
  };
}"""
FONT_SIZES = """parts => parts.map(
  text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a)"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """One of 67 columns in a graph of our own, and one unsettled, with hostile names and labels."""
    folder, rng = tmp_path_factory.mktemp("reports"), np.random.default_rng(0)
    names = [f"measure_{i}" for i in range(67)]
    wide = pd.DataFrame(rng.normal(size=(200, 67)), columns=names)
    edges = [(names[j], names[i]) for i in range(1, 67) for j in {i // 3, i // 5}]
    for source, target in edges:
        wide[target] += wide[source]
    pd.DataFrame(edges, columns=["source", "target"]).to_csv(folder / "graph.csv", index=False)
    z, noise, other = rng.normal(size=(3, 400))
    t = z + rng.normal(size=400) > 0
    values = [np.where(t, *LABELS), 1e6 * (t + z + noise), z, z + other]
    hostile = pd.DataFrame(dict(zip(HOSTILE, values, strict=True)))
    cases = {
        "wide": (wide, names[3], names[9], ["--graph", str(folder / "graph.csv")]),
        "hostile": (hostile, *HOSTILE[:2], ["--bootstrap", "1", "--separator", ","]),
    }
    for name, (table, treatment, outcome, more) in cases.items():
        table.to_csv(data := folder / f"<i>{name}.csv", index=False)
        line = ["report", str(data), "--treatment", treatment, "--outcome", outcome, *more]
        line += ["--mechanism", "linear", "--show-rows", "2", "--out", str(folder / f"{name}.html")]
        assert main(line) == 0
    return {name: (folder / f"{name}.html", list(case[0])) for name, case in cases.items()}


@pytest.fixture
def show(browser):
    page, requests = browser.new_page(), []
    page.route(re.compile("^(?!file:)"), lambda route: route.abort())
    page.on("request", lambda request: requests.append(request.url))

    def show(path, view):
        page.set_viewport_size(dict(zip(("width", "height"), VIEWS[view], strict=True)))
        page.emulate_media(media="print" if view == "print" else "screen")
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert len(requests) == 1


def faults(page):
    found = page.evaluate(f"() => Object.entries(({LOOK})()).map(([k, v]) => [k, v[0]?.outerHTML])")
    return {kind: html[:120] for kind, html in found if html}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("name", ["wide", "hostile"])
def test_the_answer_is_on_the_first_screen_and_no_column_is_lost(show, reports, name, view):
    path, columns = reports[name]
    page = show(path, view)
    assert faults(page) == {}
    headline = page.locator("h1").bounding_box()
    assert headline["y"] < 150 and headline["y"] + headline["height"] < VIEWS[view][1] / 2
    assert page.locator("#data table:not(.rows) td:first-child").all_inner_texts() == columns
    assert page.locator("#data .rows th:visible bdi").all_inner_texts() == columns
    assert min(page.locator(".axis text").evaluate_all(FONT_SIZES)) >= 10
    assert min(page.locator("#part .canvas text").evaluate_all(FONT_SIZES)) >= 9


def test_names_and_labels_stay_text(show, reports):
    page = show(reports["hostile"][0], "desktop")
    assert page.title() == "Causal report on <i>hostile.csv"
    assert page.inner_text("h1") == "The effect of {} on {} is not settled.".format(*HOSTILE)
    assert all(label in page.inner_text("#overlap") for label in LABELS)
    drawn = {"".join(box.split()) for box in page.locator(".canvas .node").all_text_contents()}
    assert drawn == {"".join(name.split()) for name in HOSTILE}


@pytest.mark.parametrize("view", ["desktop", "phone"])
@pytest.mark.parametrize("way", ["Escape", "Space", "the button", "a tap"])
def test_the_whole_graph_enlarges_on_a_tap_and_closes_again(show, reports, view, way):
    page = show(reports["wide"][0], view)
    large = page.locator("#graph .large")
    page.locator("#graph .canvas").click()
    labels = large.locator("text")
    assert min(labels.evaluate_all(FONT_SIZES)) >= 14 and labels.count() == 67
    assert large.bounding_box()["width"] == VIEWS[view][0]
    corner = large.locator("svg").bounding_box()
    assert corner["x"] >= 0 and corner["y"] >= 0, "What lies left or above cannot be scrolled to."
    if way == "the button":
        large.get_by_text("Close").click()
    elif way == "a tap":
        page.mouse.click(200, 400)
    else:
        page.keyboard.press(way)
    assert not large.is_visible()


def test_a_graph_that_was_left_enlarged_prints_within_a_page(show, reports):
    page = show(reports["wide"][0], "print")
    page.locator("#large-whole").evaluate("large => large.showPopover()")
    assert faults(page) == {} and not page.locator("button:visible, .large:visible").count()
    assert page.locator("#graph .canvas svg").bounding_box()["height"] < VIEWS["print"][1]


def test_each_fault_is_seen(show, tmp_path):
    (path := tmp_path / "page.html").write_text(
        f"""<main><li style="width: 9px">{"w" * 90}</li><p style="width: 900px"><a href="#no">a</a>
        <i>b</i><svg class="axis"><text y="9">one</text><text y="9">two</text></svg>
        <table width="9"><td style="overflow-wrap: anywhere">0.123</table></main>"""
    )
    assert len(faults(show(path, "phone"))) == 6
