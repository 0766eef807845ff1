"""Run a command. Results go to stdout or `--out`; progress, warnings and errors go to stderr."""

import io
import signal
import sys
import warnings
from collections.abc import Sequence
from functools import cache

from ..errors import InputError
from .arguments import parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    from . import actions  # After parsing, so that --help is instant.

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # As with --out, whatever the locale.
    try:
        with warnings.catch_warnings():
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
