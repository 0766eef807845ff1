"""The commands behind the stages of `dvc.yaml` and the targets of the Makefile."""

import argparse
import sys

from .workspace import EXPERIMENTS, PROFILES, Workspace

COMMANDS = {
    "generate": "make the synthetic data of the named experiments",
    "fetch": "copy or download the named real data sets, and check them",
    "page": "execute the named notebooks",
    "book": "bind the executed notebooks into the book",
    "published": "draw the book from the profile's recorded results, with no training",
    "check": "compare the profile's results with its record; exit 1 on a worse or missing figure",
    "accept": "make the results the record, for the named experiments or for all",
}


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        epilog="\n".join(f"{name:10} {text}" for name, text in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--profile", choices=PROFILES, default="quick")
    options = parser.parse_intermixed_args(arguments)
    workspace = Workspace(options.profile, recorded=options.command == "published")
    try:
        return dispatch(options.command, options.names, workspace)
    except (ValueError, FileNotFoundError) as error:
        print(error, file=sys.stderr)
        return 2


def dispatch(command: str, names: list[str], workspace: Workspace) -> int:
    # Each command imports only what it needs: DVC starts a process for every stage.
    if command == "generate":
        from .experiments.running import generate

        for name in names:
            generate(name, workspace)
    elif command == "fetch":
        from .datasets.fetching import fetch
        from .datasets.registry import GROUPS

        for name in names:
            folders = {n: workspace.data / name / n for n in GROUPS.get(name, ())}
            for source, folder in (folders or {name: workspace.data / name}).items():
                print(fetch(source, folder) or f"{source}: checked")
    elif command in ("check", "accept"):
        from .records import accept, check

        if command == "check":
            return 0 if check(workspace) else 1
        accept(workspace, names or EXPERIMENTS)
    else:
        from .book import bind, execute

        for name in (*EXPERIMENTS, "index", "run") if command == "published" else names:
            execute(name, workspace)
        if command != "page":
            print(bind(workspace))
    return 0


if __name__ == "__main__":
    sys.exit(main())
