"""The commands behind the stages of `dvc.yaml` and the targets of the Makefile."""

import argparse
import math
import sys

from .harness import commands
from .harness.workspace import PROFILES, Workspace

COMMANDS = {name: getattr(commands, name) for name in commands.__all__}


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_intermixed_args(arguments)
    workspace = Workspace(options.profile)
    request = commands.Request(options.names, workspace, options.minutes, options.rerun)
    try:
        return int(COMMANDS[options.command](request) or 0)
    except (ValueError, FileNotFoundError) as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped. Finished trials are kept.", file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    def minutes(text: str) -> float:
        if not (value := float(text)) >= 0:
            raise ValueError
        return value

    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        epilog="\n".join(f"{name:10} {command.__doc__}" for name, command in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="command")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--profile", choices=PROFILES, default="quick")
    parser.add_argument(
        "--minutes", type=minutes, default=math.inf, help="repro: stop the trials after this long"
    )
    parser.add_argument(
        "--rerun", action="store_true", help="repro: run recorded trials again, and compare them"
    )
    return parser


if __name__ == "__main__":
    sys.exit(main())
