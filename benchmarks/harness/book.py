"""Execute the notebooks with papermill, and bind them with Jupyter Book."""

import base64
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import papermill
import yaml
import zmq
from joblib import cpu_count
from traitlets.config import Config

from .files import replacing
from .results import Results
from .workspace import Workspace, read_yaml


def other_pages(workspace: Workspace) -> list[str]:
    """Return the notebooks in the contents that are no chapters."""
    names = ["index", *workspace.contents["front"], *workspace.contents["back"]]
    return [name for name in names if (workspace.root / "notebooks" / f"{name}.py").exists()]


def execute_all(pages: list[str], workspace: Workspace) -> None:
    """Pages that only show saved results go side by side."""
    with ThreadPoolExecutor(cpu_count() if workspace.saved else 1) as threads:
        list(threads.map(partial(execute, workspace=workspace), pages))


def execute(page: str, workspace: Workspace) -> None:
    notebook = jupytext.read(workspace.root / "notebooks" / f"{page}.py")
    try:
        notebook = _executed(notebook, workspace)
    except papermill.PapermillExecutionError as error:
        if page not in workspace.chapters or not (reason := _unfinished(page, workspace)):
            raise
        print(f"The page of {page} cannot be drawn: {reason} ({error.ename}: {error.evalue})")
        title = notebook.cells[0].source.splitlines()[0]
        note = nbformat.v4.new_markdown_cell(f"{title}\n\nThis page cannot be drawn: {reason}")
        notebook = nbformat.v4.new_notebook(cells=[note])
    for cell in notebook.cells:
        if cell.cell_type == "code":
            tags = set(cell.metadata.tags)
            if tags & {"parameters", "injected-parameters"}:
                tags.add("remove-cell")
            elif not tags & {"remove-input", "show-input"}:
                tags.add("hide-input")
            cell.metadata.tags = sorted(tags | {"remove-stdout"})  # Progress bars.
    with replacing(workspace.page(page)) as scratch:
        nbformat.write(notebook, scratch)


def _executed(notebook: Any, workspace: Workspace) -> Any:
    declared = "".join(
        c.source for c in notebook.cells if "parameters" in c.metadata.get("tags", ())
    )
    parameters = {"profile": workspace.profile, "saved": workspace.saved}
    encryption = "auto" if zmq.has("curve") else "disabled"  # Without Curve, `auto` raises.
    return papermill.execute_notebook(
        notebook,
        None,
        parameters={name: value for name, value in parameters.items() if f"{name} =" in declared},
        kernel_name="python3",
        language="python",
        cwd=workspace.root,
        progress_bar=False,
        stdout_file=sys.stdout,
        # Or a kernel reports its own shutdown, and its page shows what C libraries print.
        extra_arguments=["--log-level=CRITICAL", "--IPKernelApp.capture_fd_output=False"],
        config=Config({"KernelManager": {"transport_encryption": encryption}}),
    )


def _unfinished(chapter: str, workspace: Workspace) -> str:
    """A run that was short of time may lack what a figure needs. That must not cost the book."""
    folders = [workspace.output / name for name in workspace.chosen([chapter])]
    waiting = any(Results.load(folder).pending for folder in folders if workspace.saved)
    return "some of its trials have not run yet." if waiting else ""


def bind(workspace: Workspace) -> Path:
    """Build the book from the pages that there are, with warnings as errors. Return its first."""
    pages = list((workspace.output / "pages").glob("[!.]*.ipynb"))
    if not pages:
        raise ValueError(f"{workspace.output} has no pages. Run: python -m benchmarks repro")
    book = workspace.output / "book"
    for left_by_a_kill in workspace.output.glob("binding-*"):
        shutil.rmtree(left_by_a_kill)
    with tempfile.TemporaryDirectory(prefix="binding-", dir=workspace.output) as scratch:
        source = Path(shutil.copytree(workspace.root / "book", Path(scratch, "source")))
        for page in pages:
            shutil.copy(page, source)
        first = _write_contents(source, workspace)
        build = "from jupyter_book.cli.main import main; main()"
        command = [sys.executable, "-c", build, "build", str(source)]
        command += ["--warningiserror", "--keep-going", "--quiet"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)  # Warnings go to stderr.
        _unpack_tables(source / "_build" / "html")
        shutil.rmtree(book, ignore_errors=True)
        (source / "_build" / "html").replace(book)
    return book / f"{first}.html"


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


def _unpack_tables(book: Path) -> None:
    """A notebook carries each figure's table in its link. Here it becomes a file."""
    (book / "data").mkdir()
    for page in book.glob("*.html"):
        parts = re.split(r"data:text/csv;base64,([\w+/=]*)", page.read_text("utf-8"))
        for number, table in enumerate(parts[1::2], 1):
            parts[2 * number - 1] = name = f"data/{page.stem}-{number}.csv"
            (book / name).write_bytes(base64.b64decode(table))
        page.write_text("".join(parts), "utf-8")
