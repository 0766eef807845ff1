"""The report: the tutorial's notebook, run on a user's table, as one page that needs nothing."""

import logging
import sys
from html import escape
from pathlib import Path
from typing import Any

from ..errors import InputError
from .workspace import HOME

PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Causal report on {title}</title>
<style>
:root {{ color-scheme: light dark; font: 16px/1.55 system-ui, sans-serif; }}
body {{ max-width: 56rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }}
h2 {{ margin-top: 2.2rem; border-bottom: 1px solid #8885; }}
.results {{ overflow-x: auto; overflow-wrap: normal; margin: 1rem 0; }}
table {{ border-collapse: collapse; font-size: 0.9rem; }}
th, td {{ padding: 0.25em 0.8em; text-align: left; border-bottom: 1px solid #8884; }}
figure {{ margin: 1rem 0; }}
figcaption {{ font-size: 0.9rem; opacity: 0.8; }}
svg {{ max-width: 100%; height: auto; }}
.caution {{ border-left: 4px solid #d98e04; padding-left: 0.8rem; }}
</style></head><body><h1>Causal report on {title}</h1>
{body}
</body></html>
"""


def render(parameters: dict[str, Any]) -> str:
    try:
        import jupytext
        import papermill
        import zmq
        from markdown_it import MarkdownIt
        from traitlets.config import Config
    except ImportError as error:
        raise InputError(
            f"A report needs {error.name}. Install pc-engine with its `report` extra."
        ) from None

    notebook = jupytext.read(HOME / "notebooks" / "tutorial.py")
    notebook.cells = [c for c in notebook.cells if "book-only" not in c.metadata.get("tags", ())]
    logging.getLogger("papermill").setLevel(logging.ERROR)
    encryption = "auto" if zmq.has("curve") else "disabled"  # Jupyter refuses "auto" without it.
    try:
        notebook = papermill.execute_notebook(
            notebook,
            None,
            parameters=parameters,
            kernel_name="python3",
            language="python",
            progress_bar=False,
            stdout_file=sys.stderr,
            extra_arguments=["--log-level=CRITICAL"],  # Or the kernel reports its own shutdown.
            config=Config({"KernelManager": {"transport_encryption": encryption}}),
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == InputError.__name__:
            raise InputError(error.evalue) from None
        raise
    parts = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            parts.append(MarkdownIt().render(cell.source))
        parts += [output.get("data", {}).get("text/html", "") for output in cell.get("outputs", ())]
    return PAGE.format(title=escape(Path(parameters["data"]).name), body="\n".join(parts))
