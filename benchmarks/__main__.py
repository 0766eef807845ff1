"""The commands behind the stages of `dvc.yaml` and the targets of the Makefile."""

import argparse
import math
import sys

from .harness import commands
from .harness.workspace import PROFILES, Workspace

COMMANDS = {name: getattr(commands, name) for name in commands.__all__}
# `fetch` takes these names for the data of a chapter.
GROUPS = {
    "images": "classification",
    "tables": "injection_real",
    "networks": "leaderboard",
    "studies": "effects",
}
# `repro` takes these stages too. Each is now a command.
STAGES = {"library": "library", "generate": "generate", "fetch": "fetch", "guides": "front"}


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_intermixed_args(arguments)
    try:
        for command, names in _calls(options.command, options.names):
            names = [GROUPS.get(name, name) for name in names] if command == "fetch" else names
            workspace = Workspace(options.profile)
            request = commands.Request(names, workspace, options.minutes, options.rerun)
            if status := int(COMMANDS[command](request) or 0):
                return status
    except (ValueError, FileNotFoundError) as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped. Finished trials are kept.", file=sys.stderr)
        return 130
    return 0


def _calls(command: str, names: list[str]) -> list[tuple[str, list[str]]]:
    """Turn the names of DVC's stages, such as `experiment@sachs`, into commands and chapters."""
    if command != "repro":
        return [(command, names)]
    if not names or {"claims", "book"} & set(names):
        return [(command, [])]
    parts = [name.removeprefix("experiment@").split("@") for name in names]
    chapters = [first for first, *_ in parts if first not in STAGES]
    stages = [(STAGES[first], rest) for first, *rest in parts if first in STAGES]
    return stages + [(command, chapters)] * bool(chapters)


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
