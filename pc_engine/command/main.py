"""Run a command. Results go to stdout or `--out`; progress, warnings and errors go to stderr."""

import io
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from ..errors import InputError
from .arguments import parser

# What `kill` and a closed terminal send.
STOPS = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP")]


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    from . import actions  # After parsing, so that --help is instant.

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # As with --out, whatever the locale.
    try:
        with _tidy_when_stopped(), warnings.catch_warnings():
            tell_once = cache(actions.tell)
            warnings.showwarning = lambda note, *_: tell_once(f"Note: {note}")
            actions.check_out(options)
            getattr(actions, options.command)(options)
    except InputError as error:
        print(f"pc-engine: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        sys.stderr.close()
    return 0


@contextmanager
def _tidy_when_stopped() -> Iterator[None]:
    """Exit by an exception, as on Ctrl-C, so that a file that is half written is removed."""
    fatal = [stop for stop in STOPS if signal.getsignal(stop) == signal.SIG_DFL]  # Not by nohup.
    for stop in fatal:
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for stop in fatal:
            signal.signal(stop, signal.SIG_DFL)
