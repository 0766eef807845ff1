"""The built books, as a browser shows them."""

import re
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest

from benchmarks.harness.lists import terms
from benchmarks.harness.workspace import ROOT, Workspace

CONTENTS = Workspace("quick").contents
PAGES = ["index", *CONTENTS["front"], *CONTENTS["chapters"], *CONTENTS["back"]]
LOOK = Path(__file__).with_name("look.js")
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
BOOKS = ["quick", "published"]
RAW_FORMULA = r"\\[a-zA-Z]{2,}|\\[(\[]|\$\S*[_^]\S*\$|\$\$"
EMPTY_NUMBER = r"\b(nan|NaN|inf|None)\b|\{\w+:[^}]*\}"
PATTERNS = {"raw formula": RAW_FORMULA, "empty number": EMPTY_NUMBER, "vague": "[Aa]s published"}
ABBREVIATION = r"\b[a-z]?[A-Z]{2,}(?![a-z])"


def built(book, name):
    if not (folder := ROOT / "results" / book / "book").exists():
        pytest.skip("The book is not built. `make test` builds it.")
    return folder / f"{name}.html"


def opened(browser, url, size, found=None):
    """Return a page once book.js has laid it out. What it fails to load is added to `found`."""
    page, found = browser.new_page(viewport=size), [] if found is None else found

    def refuse(route):
        found.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(re.compile("^(?!file:|data:)"), refuse)
    page.on("requestfailed", lambda request: found.append(f"missing file: {request.url}"))
    page.goto(url)
    page.wait_for_selector("html[data-ready]", state="attached")
    return page


def logged(page):
    errors = [message.text for message in page.console_messages() if message.type == "error"]
    thrown = [f"page error: {error}" for error in page.page_errors()]
    return [f"console error: {text}" for text in errors] + thrown


def faults(browser, path):
    page = opened(browser, path.as_uri(), DESKTOP, found := [])
    page.add_script_tag(path=LOOK)
    seen = page.evaluate("onDesktop()")
    page.set_viewport_size(PHONE)
    seen["faults"] |= page.evaluate("onPhone()")
    found += logged(page)
    page.close()
    for link in {urlparse(link) for link in seen["links"] if link.startswith("file:")}:
        target = ROOT / unquote(link.path)
        anchor = f'id="{unquote(link.fragment)}"'
        if not target.is_file() or (link.fragment and anchor not in target.read_text("utf-8")):
            found.append(f"broken link: {target.name}#{link.fragment}")
    for kind, pattern in PATTERNS.items():
        text = seen["prose"] + seen["labels"] * (pattern != RAW_FORMULA)  # Those were typeset.
        found += [f"{kind}: {m[0]}" for m in re.finditer(f".{{0,30}}({pattern})", text)]
    used, explained = (set(re.findall(ABBREVIATION, seen[key])) for key in ("heads", "explained"))
    found += [f"unexplained: {word}" for word in sorted(used - explained)]
    return found + [f"{kind}: {text}" for kind, texts in seen["faults"].items() for text in texts]


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize("book", BOOKS)
def test_a_page_has_no_fault(browser, book, name):
    assert faults(browser, built(book, name)) == []


def test_each_fault_is_seen(browser, tmp_path):
    (tmp_path / "page.html").write_text(
        r"""<html data-ready><article>\(x_i\) is off by nan, as published. <a href="#nowhere">a</a>
        <p class="stderr">b</p> <img src="http://127.0.0.1:9/a.png"> <p style="width: 500px">c</p>
        <div style="width: 9px; overflow: auto"><table><tr><th>XYZ</th></tr></table></div>
        <figure class="plot"><img src="absent.png" width="5" style="--legible: 600px"></figure>
        <section id="the-set-up"></section> <section id="details"><section>d</section></section>
        <button class="sidebar-toggle">g</button> <script>console.error("h"); absent()</script>
        <div class="math" style="font-size: 6px">e</div></article></html>"""
    )
    assert {fault.split(":")[0] for fault in faults(browser, tmp_path / "page.html")} == {
        *("outside request", "missing file", "broken link", "raw formula", "empty number", "vague"),
        *("unexplained", "error output", "wide table", "bare figure", "no caption", "open detail"),
        *("no picture", "wide page", "no sign of scrolling", "small labels"),
        *("equation cut or tiny", "row labels lost", "dead button", "console error", "page error"),
    }


def test_each_of_the_papers_figures_leads_to_one_of_ours(browser):
    page = opened(browser, built("published", "figures").as_uri(), DESKTOP)
    for row in page.locator("article tbody tr").all():
        theirs, links = row.locator("td").first.inner_text(), row.locator("a").all()
        assert links, f"Nothing answers {theirs}."
        for name, anchor in (link.get_attribute("href").split(".html#") for link in links):
            target = built("published", name).read_text("utf-8")
            assert theirs in re.search(f'<figure [^>]*id="{anchor}"[^>]*>', target)[0]
    page.close()


def test_each_of_our_answers_to_a_figure_has_a_link(browser):
    page = opened(browser, built("published", "figures").as_uri(), DESKTOP)
    links = page.locator("article td a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    page.close()
    answer = r'<figure (?=[^>]*data-answers="[^"]*(?:Fig|Table))[^>]*\bid="(.*?)"'
    assert set(links) == {
        f"{name}.html#{anchor}"
        for name in PAGES
        for anchor in re.findall(answer, built("published", name).read_text("utf-8"))
    }


def test_a_link_opens_its_fold_and_a_tap_enlarges_a_figure(browser):
    page = opened(browser, built("published", "expert").as_uri() + "#our-table-2", PHONE)
    assert page.locator("#details #our-table-2").is_visible()
    page.locator("figure.plot img").first.click(position={"x": 50, "y": 20})
    assert page.locator("dialog.enlarged img").bounding_box()["width"] > 1000
    page.get_by_role("button", name="Close", exact=True).click()
    page.locator("dialog.enlarged").wait_for(state="detached")
    page.close()


def test_the_glossary_has_the_terms_that_a_newcomer_meets():
    wanted = {"PC graph", "SHD", "FDR", "TPR", "FPR", "F1", "iPC", "CFQP", "ω", "d_h"}
    wanted |= {"FLOP", "BOSS"}
    assert wanted <= terms(Workspace("quick")).keys()
