"""The commands, their flags and their help."""

from argparse import (
    ArgumentParser,
    ArgumentTypeError,
    BooleanOptionalAction,
    RawDescriptionHelpFormatter,
)
from importlib import metadata
from typing import Any

EXAMPLES = """examples:
  pc-engine report trial.csv --treatment dose --outcome recovery --out report.html
  pc-engine ask trial.csv --treatment dose --outcome recovery --out knowledge.yaml
  pc-engine discover trial.csv --knowledge knowledge.yaml > edges.csv
  pc-engine fit trial.csv --graph edges.csv --out trial.pce
  pc-engine fit survey.csv --graph mine.dagitty --hidden ability --cluster town --out survey.pce
  pc-engine query trial.pce --treatment dose --outcome recovery --given age=40..60
  pc-engine query trial.pce --do dose=2 --given sex=female --rows 1000
  pc-engine query trial.pce --do dose=0 --counterfactual patients.csv --keep id
  pc-engine query trial.pce --explain odd_rows.csv --outcome recovery

Bad input exits with 2."""


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="pc-engine",
        description="Find the causal graph of a table, and answer what-if questions.",
        epilog=EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action="version", version=metadata.version("pc-engine"))
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str) -> ArgumentParser:
        return commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")

    discover = command("discover", "print a table's causal graph as CSV, one edge a row")
    _add_table(discover)
    _add_missing(discover)
    _add_bootstrap(discover, 0, "0")
    discover.add_argument(
        "--interventions", metavar="COLUMN", help="the column that names what was set in each row"
    )
    discover.add_argument(
        "--out", metavar="FILE", help="a .csv, .dagitty, .dot, .gml, .graphml, .tetrad or .svg file"
    )

    ask = command("ask", "put the questions that settle an effect, and save your answers")
    _add_table(ask)
    _add_design(ask)
    _add_effect(ask)
    _add_kinds(ask)
    ask.add_argument(
        "--out",
        dest="answers",
        metavar="FILE",
        help="the YAML file to add to (default: that of --knowledge, or else knowledge.yaml)",
    )

    fit = command("fit", "fit a causal model to a table, and save it")
    _add_table(fit)
    _add_model(fit)
    fit.add_argument(
        "--rows",
        action=BooleanOptionalAction,
        default=False,
        help="put the table's rows in the file; by default, query reads DATA again for an effect",
    )
    fit.add_argument("--out", metavar="FILE", required=True, help="where to save the model")

    query = command("query", "print a saved model's effect, samples or counterfactuals as CSV")
    query.add_argument("model", metavar="MODEL", help="a file that fit wrote")
    query.add_argument(
        "--data", metavar="FILE", help="the table that it was fitted to, if that has moved"
    )
    _add_effect(query, mediation=True)
    _add_pairs(query, "--do", "set a variable; may be repeated")
    rows = query.add_mutually_exclusive_group()
    rows.add_argument("--rows", type=int, metavar="N", help="samples to draw (default: 1000)")
    rows.add_argument("--counterfactual", metavar="DATA", help="what these rows would have been")
    rows.add_argument("--explain", metavar="DATA", help="why --outcome is unusual in these rows")
    rows.add_argument("--by-row", metavar="DATA", help="the effect in each of these rows")
    _add_names(
        query, "--keep", "copy these columns of DATA, such as an identifier, into the answer"
    )
    query.add_argument("--seed", type=int, default=0, help="fixes the draws (default: 0)")
    query.add_argument("--out", metavar="FILE", help="write the CSV here")
    _add_reading(query)

    report = command("report", "write one page: an effect, its doubts, the graph and the checks")
    _add_table(report)
    _add_bootstrap(report, None, "20, or fewer with over 30 columns")
    _add_model(report)
    _add_effect(report, mediation=True)
    report.add_argument(
        "--show-rows", type=int, default=0, metavar="N", help="show DATA's first rows (default: 0)"
    )
    report.add_argument("--out", metavar="FILE", required=True, help="an .html file")

    init = command("init", "write a workspace in which `dvc repro` builds the book")
    init.add_argument("folder", metavar="DIR", help="a new or empty folder")
    return top


def _add_table(command: ArgumentParser) -> None:
    command.add_argument("data", metavar="DATA", help="the table: text, Excel, Parquet or Stata")
    command.add_argument(
        "--knowledge",
        metavar="FILE",
        help="what you know of the graph, as YAML or in Tetrad's format",
    )
    command.add_argument("--seed", type=int, default=0, help="fixes the result (default: 0)")
    _add_reading(command)


def _add_bootstrap(command: ArgumentParser, default: int | None, in_words: str) -> None:
    text = f"resamples behind each edge's stability (default: {in_words})"
    command.add_argument("--bootstrap", type=int, default=default, metavar="N", help=text)


def _add_model(command: ArgumentParser) -> None:
    group = command.add_argument_group("the model")
    group.add_argument(
        "--graph",
        metavar="FILE",
        help="your graph: dagitty, DOT, GML, GraphML, Tetrad or CSV (default: discover one)",
    )
    _add_names(group, "--hidden", "nodes of --graph that were not measured")
    group.add_argument(
        "--mechanism",
        default="auto",
        help="each equation's form: linear, polynomial, spline, mlp or trees (default: choose)",
    )
    _add_kinds(command)
    _add_design(command)


def _add_design(command: ArgumentParser) -> None:
    group = command.add_argument_group(
        "how the rows were gathered", "A search for the graph leaves these columns out."
    )
    group.add_argument("--weights", metavar="COLUMN", help="sampling weights")
    group.add_argument("--cluster", metavar="COLUMN", help="groups whose rows are not independent")
    group.add_argument("--interventions", metavar="COLUMN", help="names what was set in each row")


def _add_names(group: Any, flag: str, text: str) -> None:
    group.add_argument(flag, action="extend", nargs="+", default=[], metavar="NAME", help=text)


def _add_missing(command: ArgumentParser) -> None:
    _add_pairs(
        command,
        "--missing",
        "a column's codes for a missing value (age=999,-9), or that it has none (age=)",
    )


def _add_kinds(command: ArgumentParser) -> None:
    _add_missing(command)
    _add_pairs(
        command,
        "--kinds",
        "a column's kind (village=category), or its labels in order (grade=low,mid,high)",
    )


def _add_reading(command: ArgumentParser) -> None:
    group = command.add_argument_group(
        "the columns of DATA",
        "Put spaces or commas between names, and quote a name that has spaces.",
    )
    for flag, text in ("--columns", "use only these"), ("--drop", "leave these out"):
        group.add_argument(flag, action="extend", nargs="+", metavar="NAME", help=text)
    group = command.add_argument_group("reading DATA, where the file leaves it open")
    group.add_argument(
        "--header",
        type=int,
        metavar="LINE",
        help="the number of the line with the names; 0 for none",
    )
    group.add_argument("--footer", type=int, metavar="N", help="closing rows to skip; 0 for none")
    group.add_argument("--totals", metavar="WHAT", help="totals among the rows: skip or keep")
    group.add_argument("--ragged", metavar="WHERE", help="where short rows lack their cells: end")
    group.add_argument("--separator", metavar="C", help="the character between cells")
    group.add_argument("--quote", metavar="C", help="the mark around cells: \", ' or none")
    group.add_argument("--decimal", metavar="C", help="the decimal mark: . or ,")
    group.add_argument(
        "--percent",
        metavar="WHICH",
        help="which numbers are per cent, if only some have %%: all or marked",
    )
    group.add_argument("--sheet", metavar="NAME", help="a workbook's sheet")


def _add_effect(command: ArgumentParser, mediation: bool = False) -> None:
    group = command.add_argument_group("an average effect")
    group.add_argument("--treatment", metavar="A", help="the column that is set")
    group.add_argument("--outcome", metavar="B", help="the column that responds")
    group.add_argument(
        "--control",
        metavar="VALUE",
        help="the treatment's baseline (default: a label such as placebo, or the lower quartile)",
    )
    group.add_argument(
        "--treated",
        metavar="VALUE",
        help="the value compared with it (default: a label, or the upper quartile)",
    )
    group.add_argument("--label", help="the outcome's label that counts (default: one such as yes)")
    group.add_argument("--scale", help="difference, ratio or odds (default: difference)")
    if mediation:
        _add_names(group, "--through", "mediators: also give the direct and indirect effects")
    _add_pairs(
        command,
        "--given",
        "a subgroup, such as sex=female; for an effect, also a range: age=40..60",
    )


def _add_pairs(command: ArgumentParser, flag: str, text: str) -> None:
    command.add_argument(
        flag, type=_pair, action="extend", nargs="+", default=[], metavar="NAME=VALUE", help=text
    )


def _pair(text: str) -> str:
    if "=" not in text:
        raise ArgumentTypeError(f"write NAME=VALUE, not {text!r}")
    return text
