"""Execute the notebooks with papermill."""

import os
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import nbformat
import papermill
import zmq
from joblib import cpu_count
from jupyter_client import KernelManager
from nbformat import NotebookNode

from .files import replacing
from .results import Results
from .trials import PENDING
from .workspace import PUBLISHED, Workspace


def other_pages(workspace: Workspace) -> list[str]:
    """Return the notebooks in the contents that are no chapters."""
    names = ["index", *workspace.contents["front"], *workspace.contents["back"]]
    return [name for name in names if workspace.notebook(name).exists()]


def execute_all(pages: list[str], workspace: Workspace) -> None:
    """Pages that only show saved results go side by side.

    They share kernels, since most of a short page's time is its imports. A guide, which takes no
    results, gets a kernel to itself, as a reader's copy would.
    """
    notebooks = {name: nbformat.read(workspace.notebook(name), 4) for name in pages}
    guides = [name for name in pages if not _declares(notebooks[name], "saved")]
    others = deque(name for name in pages if name not in guides)

    def work(waiting: deque[str]) -> None:
        if not waiting:
            return
        with _kernel(workspace) as kernel:
            while page := _next(waiting):
                _execute(page, notebooks[page], workspace, kernel)

    count = cpu_count() if workspace.saved else 1
    with ThreadPoolExecutor(count) as threads:
        list(threads.map(work, [*(deque([name]) for name in guides), *[others] * count]))


def _next(waiting: deque[str]) -> str:
    with suppress(IndexError):
        return waiting.popleft()
    return ""


def _declares(notebook: NotebookNode, parameter: str) -> bool:
    tagged = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    return any(f"{parameter} =" in cell.source for cell in tagged)


@contextmanager
def _kernel(workspace: Workspace) -> Iterator[KernelManager]:
    encryption = "auto" if zmq.has("curve") else "disabled"  # Without Curve, `auto` raises.
    kernel = KernelManager(
        kernel_name="python3",
        transport_encryption=encryption,
        client_class="jupyter_client.asynchronous.AsyncKernelClient",
    )
    # Or a kernel reports its own shutdown, and its page shows what C libraries print.
    quiet = ["--log-level=CRITICAL", "--IPKernelApp.capture_fd_output=False"]
    # Pages that go side by side would spin on each other's threads.
    env = os.environ | ({"OMP_NUM_THREADS": "1"} if workspace.saved else {})
    arguments = [*quiet, "--HistoryManager.enabled=False"]
    kernel.start_kernel(cwd=workspace.root, env=env, extra_arguments=arguments)
    try:
        yield kernel
    finally:
        kernel.shutdown_kernel(now=True)


def _execute(
    page: str, notebook: NotebookNode, workspace: Workspace, kernel: KernelManager
) -> None:
    try:
        notebook = _executed(notebook, workspace, kernel)
    except papermill.PapermillExecutionError as error:
        if not _is_cut_short(page, workspace):
            raise
        print(f"The page of {page} has no results yet. ({error.ename}: {error.evalue})")
        # The text stays, since other pages link to its headings.
        title, *text = (cell for cell in notebook.cells if cell.cell_type == "markdown")
        note = "**The results cannot be shown until more of this chapter's trials have run.**"
        notebook = nbformat.v4.new_notebook(
            cells=[title, nbformat.v4.new_markdown_cell(note), *text]
        )
    with replacing(workspace.page(page)) as scratch:
        nbformat.write(notebook, scratch)


def _executed(notebook: NotebookNode, workspace: Workspace, kernel: KernelManager) -> NotebookNode:
    parameters = {
        "profile": workspace.profile,
        "saved": workspace.saved,
        "folder": workspace.folder,
    }
    # The reset also removes `__spec__`, without which a page could start no workers.
    cells = [nbformat.v4.new_code_cell("%reset -f\n__spec__ = None"), *notebook.cells]
    done = papermill.execute_notebook(
        NotebookNode(notebook, cells=cells),
        None,
        parameters={name: x for name, x in parameters.items() if _declares(notebook, name)},
        kernel_name="python3",
        language="python",
        progress_bar=False,
        stdout_file=sys.stdout,
        km=kernel,
    )
    del done.cells[0]
    return done


def _is_cut_short(page: str, workspace: Workspace) -> bool:
    """Whether a run ran out of time before some method had any result in some setting.

    A figure may need that, and it must not cost the book. A published page has no such excuse.
    """
    if workspace.saved in ("", PUBLISHED) or page not in workspace.chapters:
        return False
    chapters = (Results.load(workspace.output / name).trials for name in workspace.chosen([page]))
    return any(
        own.status.eq(PENDING).groupby([own.part, own.method, own.setting.fillna("")]).all().any()
        for own in chapters
    )
