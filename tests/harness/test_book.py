"""The built books, as a browser shows them."""

import re
import shutil
from urllib.parse import unquote, urlparse

import pytest
import yaml
from playwright.sync_api import sync_playwright

from benchmarks.harness.workspace import ROOT

CONTENTS = yaml.safe_load((ROOT / "book" / "_toc.yml").read_text())
PAGES = [CONTENTS["root"], *(c["file"] for part in CONTENTS["parts"] for c in part["chapters"])]
BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
LOOK = """async () => {
  document.querySelectorAll(".cell_output details").forEach(fold => { fold.open = true; });
  await window.MathJax?.startup?.promise;
  const all = query => [...document.querySelectorAll(query)];
  const prose = document.querySelector("article").cloneNode(true);
  prose.querySelectorAll("pre, code, mjx-container, svg, dl.py").forEach(part => part.remove());
  return {
    prose: prose.textContent.replace(/\\s+/g, " "),
    links: all("a[href]").map(link => link.href),
    errors: all(".stderr, .traceback, mjx-merror").map(part => part.textContent),
    wide: all(".results, .pst-scrollable-table-container")
      .filter(table => table.scrollWidth > table.clientWidth + 1)
      .map(table => table.textContent.replace(/\\s+/g, " ").slice(0, 90)),
    bare: all("figure.plot").filter(figure => !figure.querySelector("figcaption a[href$='.csv']")
      || !figure.querySelector("img").naturalWidth).length,
  };
}"""
RAW_FORMULA = r"\\[a-zA-Z]{2,}|\\[(\[]|\$\S*[_^]\S*\$|\$\$"
EMPTY_NUMBER = r"\b(nan|NaN|inf|None)\b|\{\w+:[^}]*\}"


@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        pytest.skip("It needs Chromium or Chrome on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


def faults(browser, path):
    page, found = browser.new_page(viewport={"width": 1280, "height": 800}), []

    def refuse(route):
        found.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(re.compile("^(?!file:|data:)"), refuse)
    page.on("requestfailed", lambda request: found.append(f"missing file: {request.url}"))
    page.goto(path.as_uri())
    seen = page.evaluate(LOOK)
    page.close()
    for link in {urlparse(link) for link in seen["links"] if link.startswith("file:")}:
        target = ROOT / unquote(link.path)
        anchor = f'id="{unquote(link.fragment)}"'
        if not target.is_file() or (link.fragment and anchor not in target.read_text("utf-8")):
            found.append(f"broken link: {target.name}#{link.fragment}")
    for kind, pattern in {"raw formula": RAW_FORMULA, "empty number": EMPTY_NUMBER}.items():
        found += [f"{kind}: {m[0]}" for m in re.finditer(f".{{0,30}}({pattern})", seen["prose"])]
    found += [f"error output: {text}" for text in seen["errors"]]
    found += [f"wide table: {text}" for text in seen["wide"]]
    return found + ["bare figure: no picture or no table"] * seen["bare"]


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize("book", ["quick", "published"])
def test_a_page_has_no_fault(browser, book, name):
    if not (folder := ROOT / "results" / book / "book").exists():
        pytest.skip("The book is not built. `make test` builds it.")
    assert faults(browser, folder / f"{name}.html") == []


def test_each_fault_is_seen(browser, tmp_path):
    (tmp_path / "page.html").write_text(
        r"""<article>\(x_i\) is off by nan. <a href="#nowhere">a</a> <p class="stderr">b</p>
        <div class="results" style="width: 9px">wide</div> <img src="http://127.0.0.1:9/a.png">
        <figure class="plot"><img src="absent.png"></figure></article>"""
    )
    assert {fault.split(":")[0] for fault in faults(browser, tmp_path / "page.html")} == {
        *("outside request", "missing file", "broken link", "raw formula", "empty number"),
        *("error output", "wide table", "bare figure"),
    }
