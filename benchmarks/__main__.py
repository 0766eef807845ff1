"""The commands behind the stages of `dvc.yaml` and the targets of the Makefile."""

import argparse
import sys

from .harness import commands
from .harness.workspace import PROFILES, Workspace

COMMANDS = {name: getattr(commands, name) for name in commands.__all__}


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        epilog="\n".join(f"{name:10} {command.__doc__}" for name, command in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="command")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--profile", choices=PROFILES, default="quick")
    options = parser.parse_intermixed_args(arguments)
    workspace = Workspace(options.profile, recorded=options.command == "published")
    try:
        return int(COMMANDS[options.command](options.names, workspace) or 0)
    except (ValueError, FileNotFoundError) as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
