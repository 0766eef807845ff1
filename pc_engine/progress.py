"""One line on stderr that says what a long call is doing, in a terminal or a notebook."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Thread
from typing import Any, TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

# In seconds: when the line appears, and how often it is redrawn.
DELAY, TICK = 1.5, 0.25
PLAIN = "{desc} [{elapsed}]"
COUNTING = "{desc}: {n_fmt} of {total_fmt} {unit} |{bar:20}| [{elapsed}]"

_LINE: ContextVar[tqdm | None] = ContextVar("line", default=None)


@contextmanager
def showing(what: str) -> Iterator[None]:
    """Show `what` and the time so far, and wipe it at the end. The outermost call has the line."""
    if _LINE.get() is not None or not _is_watched():
        yield
        return
    columns, rows = shutil.get_terminal_size()  # tqdm shows nothing if a terminal tells no size.
    layout: dict[str, Any] = {
        "desc": what,
        "bar_format": PLAIN,
        "ncols": columns - 1,
        "nrows": rows,
    }
    line = tqdm(**layout, delay=DELAY, leave=False, miniters=0, mininterval=0)
    done, token = Event(), _LINE.set(line)

    def tick() -> None:  # From a thread, so that the clock runs through a long step too.
        while not done.wait(TICK):
            line.update(0)

    (clock := Thread(target=tick, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        clock.join()
        line.close()
        _LINE.reset(token)


def counted(items: Iterable[Item], unit: str, total: int) -> Iterator[Item]:
    """Yield the `items`, and count them on the line unless an outer loop does."""
    if (line := _LINE.get()) is None or line.total or total < 2:
        yield from items
        return
    line.n, line.total, line.unit, line.bar_format = 0, total, unit, COUNTING
    try:
        for item in items:
            yield item
            line.n += 1
    finally:
        line.bar_format, line.total = PLAIN, None


def _is_watched() -> bool:
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    in_terminal = getattr(sys.stderr, "isatty", bool)()  # It may be None, or only have `write`.
    return (in_notebook or in_terminal) and not os.environ.get("TQDM_DISABLE")
