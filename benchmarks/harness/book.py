"""Execute the notebooks with papermill, and bind them with Jupyter Book."""

import base64
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import jupytext
import nbformat
import papermill
from joblib import cpu_count
from traitlets.config import Config

from .files import replacing
from .workspace import EXPERIMENTS, Workspace


def execute_all(pages: list[str], workspace: Workspace) -> None:
    """Pages that run no trial go side by side."""
    alone = not workspace.recorded and any(page in EXPERIMENTS for page in pages)
    with ThreadPoolExecutor(1 if alone else cpu_count()) as threads:
        list(threads.map(partial(execute, workspace=workspace), pages))


def execute(page: str, workspace: Workspace) -> None:
    notebook = papermill.execute_notebook(
        jupytext.read(workspace.root / "notebooks" / f"{page}.py"),
        None,
        parameters={"profile": workspace.profile, "recorded": workspace.recorded},
        kernel_name="python3",
        language="python",
        cwd=workspace.root,
        progress_bar=False,
        stdout_file=sys.stdout,
        # Or a kernel reports its own shutdown, and its page shows what C libraries print.
        extra_arguments=["--log-level=CRITICAL", "--IPKernelApp.capture_fd_output=False"],
        config=Config({"KernelManager": {"transport_encryption": "auto"}}),
    )
    for cell in notebook.cells:
        if cell.cell_type == "code":
            tags = set(cell.metadata.tags)
            if tags & {"parameters", "injected-parameters"}:
                tags.add("remove-cell")
            elif not tags & {"remove-input", "show-input"}:
                tags.add("hide-input")
            cell.metadata.tags = sorted(tags | {"remove-stdout"})  # Progress bars.
    with replacing(workspace.output / "pages" / f"{page}.ipynb") as scratch:
        nbformat.write(notebook, scratch)


def bind(workspace: Workspace) -> Path:
    """Build the book from the executed pages, with warnings as errors. Return its front page."""
    book = workspace.output / "book"
    for left_by_a_kill in workspace.output.glob("binding-*"):
        shutil.rmtree(left_by_a_kill)
    with tempfile.TemporaryDirectory(prefix="binding-", dir=workspace.output) as scratch:
        source = Path(shutil.copytree(workspace.root / "book", Path(scratch, "source")))
        for page in (workspace.output / "pages").glob("[!.]*.ipynb"):
            shutil.copy(page, source)
        build = "from jupyter_book.cli.main import main; main()"
        command = [sys.executable, "-c", build, "build", str(source)]
        command += ["--warningiserror", "--keep-going", "--quiet"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)  # Warnings go to stderr.
        _unpack_tables(source / "_build" / "html")
        shutil.rmtree(book, ignore_errors=True)
        (source / "_build" / "html").replace(book)
    return book / "index.html"


def _unpack_tables(book: Path) -> None:
    """A notebook carries each figure's table in its link. Here it becomes a file."""
    (book / "data").mkdir()
    for page in book.glob("*.html"):
        parts = re.split(r"data:text/csv;base64,([\w+/=]*)", page.read_text("utf-8"))
        for number, table in enumerate(parts[1::2], 1):
            parts[2 * number - 1] = name = f"data/{page.stem}-{number}.csv"
            (book / name).write_bytes(base64.b64decode(table))
        page.write_text("".join(parts), "utf-8")
