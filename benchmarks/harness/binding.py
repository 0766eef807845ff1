"""Bind the executed notebooks with Jupyter Book."""

import base64
import re
import shutil
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path

import yaml

from . import evidence, lists
from .files import read_json, write_json
from .finishing import finish
from .workspace import Options, Workspace, read_yaml


def bind(workspace: Workspace) -> Path:
    """Build the book from the pages that there are, with warnings as errors. Return its first."""
    contents = workspace.contents
    names = ["index", *contents["front"], *contents["chapters"], *contents["back"]]
    pages = [page for page in map(workspace.page, names) if page.exists()]
    if not pages:
        raise ValueError(f"{workspace.output} has no pages. Run: python -m benchmarks repro")
    book = workspace.output / "book"
    for left_by_a_kill in workspace.output.glob("binding-*"):
        shutil.rmtree(left_by_a_kill)
    with tempfile.TemporaryDirectory(prefix="binding-", dir=workspace.output) as scratch:
        source = Path(shutil.copytree(workspace.root / "book", Path(scratch, "source")))
        for page in pages:
            write_json(source / page.name, _tagged(read_json(page)))
        (source / "glossary.md").write_text(lists.glossary(workspace), "utf-8")
        (source / "figures.md").write_text(lists.figures(pages, workspace), "utf-8")
        first = _write_contents(source, workspace)
        build = "from jupyter_book.cli.main import main; main()"
        command = [sys.executable, "-c", build, "build", str(source)]
        command += ["--warningiserror", "--keep-going", "--quiet"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)  # Warnings go to stderr.
        _finish(source / "_build" / "html", workspace)
        evidence.serve(source / "_build" / "html", workspace)
        shutil.rmtree(book, ignore_errors=True)
        (source / "_build" / "html").replace(book)
    return book / f"{first}.html"


def _tagged(notebook: Options) -> Options:
    """Fold the code away, unless a cell says otherwise, and drop parameters and progress bars."""
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            tags = set(cell["metadata"].get("tags", ()))
            if tags & {"parameters", "injected-parameters"}:
                tags.add("remove-cell")
            elif not tags & {"remove-input", "show-input"}:
                tags.add("hide-input")
            if "Page(" in "".join(cell["source"]):  # What the trials' processes printed.
                tags.add("remove-stderr")
            cell["metadata"]["tags"] = sorted(tags | {"remove-stdout"})
            cell["outputs"] = [own for own in cell["outputs"] if not _is_progress(own)]
    return notebook


def _is_progress(output: Options) -> bool:
    """The library's line of progress redraws itself, and never ends. A warning does."""
    text = "".join(output.get("text", ""))
    return output.get("name") == "stderr" and text.startswith("\r") and "\n" not in text


def _write_contents(source: Path, workspace: Workspace) -> str:
    """Write Jupyter Book's `_toc.yml`, and return its first page."""
    contents = workspace.contents
    captions = {"index": ""} | dict.fromkeys(contents["front"], "Start here")
    captions |= contents["chapters"] | dict.fromkeys(contents["back"], "Reference")
    present = [name for name in captions if any(source.glob(f"{name}.*"))]
    if len(present) < len(captions):  # A part of the book: its notebooks, and no broken links.
        present = [name for name in present if (source / f"{name}.ipynb").exists()]
        config = read_yaml(source / "_config.yml")
        config["sphinx"]["config"]["suppress_warnings"] = ["myst.xref_missing"]
        (source / "_config.yml").write_text(yaml.safe_dump(config), "utf-8")
    first, *others = present
    parts = [
        {"caption": caption, "chapters": [{"file": name} for name in names]}
        | ({"numbered": 1} if caption in contents["chapters"].values() else {})
        for caption, names in groupby(others, captions.get)
    ]
    toc = {"format": "jb-book", "root": first} | ({"parts": parts} if parts else {})
    (source / "_toc.yml").write_text(yaml.safe_dump(toc), "utf-8")
    return first


def _finish(book: Path, workspace: Workspace) -> None:
    (book / "data").mkdir()
    for offered in book.glob("_sources/*.ipynb"):  # As written: small, and with no run's folder.
        shutil.copyfile(workspace.notebook(offered.stem), offered)
    terms, reference = lists.terms(workspace), workspace.contents["back"]
    for page in book.glob("*.html"):
        text = _unpacked(page)
        page.write_text(text if page.stem in reference else finish(text, terms), "utf-8")


def _unpacked(page: Path) -> str:
    """A notebook carries each figure's table in its link. Here it becomes a file."""
    parts = re.split(r"data:text/csv;base64,([\w+/=]*)", page.read_text("utf-8"))
    for number, table in enumerate(parts[1::2], 1):
        parts[2 * number - 1] = name = f"data/{page.stem}-{number}.csv"
        (page.parent / name).write_bytes(base64.b64decode(table))
    return "".join(parts)
