"""The published book under a reader's fingers: its drawers, enlarged figures and search."""

import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from .test_book import DESKTOP, LOOK, PHONE, built, logged, opened

# Whether the button is whole on the screen, at its usual size, and under nothing.
CAN_CLOSE = """() => {
  const button = document.querySelector("dialog.enlarged button"), view = visualViewport;
  const { left, right, top, bottom, height } = button.getBoundingClientRect();
  return left >= view.offsetLeft && right <= view.offsetLeft + view.width
    && top >= view.offsetTop && bottom <= view.offsetTop + view.height && height * view.scale < 50
    && document.elementFromPoint((left + right) / 2, (top + bottom) / 2) === button;
}"""
SOURCE = r"from benchmarks|page\.\w+\(|Show the code|\\[a-z]{2}|\\[(\[]|</?\w+>|base64"


@pytest.fixture(scope="module")
def address():
    """Excerpts are fetched, so a search needs a server."""
    handler = partial(SimpleHTTPRequestHandler, directory=built("published", "index").parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def phone(browser, address):
    """Open a page on a touch screen, in the dark theme. It must log no error."""
    page = browser.new_page(viewport=PHONE, is_mobile=True, has_touch=True, color_scheme="dark")
    page.route(lambda url: not url.startswith(f"{address}/"), lambda route: route.abort())
    page.set_default_timeout(10_000)

    def visit(path):
        page.goto(f"{address}/{path}")
        page.wait_for_selector("html[data-ready]", state="attached")
        return page

    yield visit
    errors = logged(page)
    page.close()
    assert errors == []


def test_a_pinned_cell_has_all_the_labels_of_its_row(phone):
    page = phone("sachs.html#our-table-1")
    page.add_script_tag(path=LOOK)
    assert not page.locator("#our-table-1 table").evaluate("table => losesLabels(table)")
    cell = page.locator("#our-table-1 tbody tr").nth(1).locator("td:visible").first
    outer = cell.evaluate("cell => getComputedStyle(cell, '::before').content")
    assert outer == '"observational · raw"'  # On a desktop these two cells are blank.


def test_the_front_pages_contents_lead_to_a_section_and_get_out_of_the_way(phone):
    page = phone("index.html")
    page.locator(".secondary-toggle").tap()
    link = page.locator("dialog[open] a:visible").last
    section = link.get_attribute("href")
    link.tap()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator(section)).to_be_in_viewport()
    page.set_viewport_size(DESKTOP)
    expect(page.locator(".bd-sidebar-secondary")).to_be_hidden()
    expect(page.locator(".secondary-toggle")).to_be_hidden()


def test_an_enlarged_figure_can_always_be_closed(phone):
    page = phone("queries.html")
    page.set_viewport_size({"width": 390, "height": 300})  # So that it scrolls both ways.
    page.locator("figure.plot img").first.tap(position={"x": 50, "y": 20})
    dialog = page.locator("dialog.enlarged")
    button, picture = (dialog.locator(tag).bounding_box() for tag in ("button", "img"))
    assert button["y"] + button["height"] <= picture["y"]
    dialog.evaluate("dialog => dialog.scrollTo(9999, 9999)")
    assert page.evaluate(CAN_CLOSE)
    pinch = {"x": 100, "y": 200, "scaleFactor": 3, "relativeSpeed": 2000}
    page.context.new_cdp_session(page).send("Input.synthesizePinchGesture", pinch)
    assert page.evaluate("visualViewport.scale") > 2
    page.wait_for_function(CAN_CLOSE)


def test_a_copy_button_is_no_figure(phone):
    page = phone("tutorial.html")
    page.locator(".cell_output .copybtn svg").first.evaluate(
        "icon => icon.dispatchEvent(new Event('click'))"
    )
    assert page.locator("dialog.enlarged").count() == 0


def search(phone, query):
    """Return the pages that a query finds, and their excerpts."""
    page = phone(f"search.html?q={query}")
    expect(page.locator("#search-results h2")).to_have_text("Search Results")
    # An entry of the Python reference has a description in place of an excerpt.
    expect(page.locator("ul.search > li:not(:has(> p, > span))")).to_have_count(0)
    links = page.locator("ul.search a").evaluate_all("all => all.map(a => a.pathname)")
    return {link[1:-5] for link in links}, page.locator("ul.search p").all_inner_texts()


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("SHD", {"discovery", "glossary"}),
        ("Sachs", {"sachs", "real_tables"}),
        ("CausalModel", {"interface", "tutorial"}),
    ],
)
def test_a_search_quotes_prose(phone, query, wanted):
    pages, excerpts = search(phone, query)
    assert wanted <= pages
    assert excerpts and [text for text in excerpts if re.search(SOURCE, text)] == []


@pytest.mark.parametrize(
    ("query", "wanted"), [("groupby", {"tutorial"}), ("operatorname", set()), ("x27", set())]
)
def test_a_search_finds_only_what_is_shown(phone, query, wanted):
    assert search(phone, query)[0] == wanted


def test_no_excerpt_of_a_page_with_equations_can_hold_source(phone):
    markup = built("published", "architecture").read_text("utf-8")
    text = phone("search.html").evaluate("markup => Search.htmlToText(markup, '')", markup)
    assert "The set-up" in text and re.findall(SOURCE, text) == []


def test_a_search_from_a_file_lists_pages_and_logs_no_error(browser):
    page = opened(browser, built("published", "search").as_uri() + "?q=SHD", DESKTOP, found := [])
    expect(page.locator("#search-results h2")).to_have_text("Search Results")
    assert page.locator("ul.search a").count() and found + logged(page) == []
    page.close()
