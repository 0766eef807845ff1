"""The text of a graph in Tetrad and causal-learn: `Graph Nodes:`, then `Graph Edges:`."""

import re
from collections import defaultdict
from urllib.parse import quote, unquote

from ...errors import InputError, check_names
from ..graph import CausalGraph, Kind, flag
from .common import MARKS, marked_edge, refuse_selection, remarks

SUFFIXES = (".txt", ".tetrad")
SIGNATURE = re.compile(r"^[ \t]*Graph Nodes:", re.I | re.M)

HEADING = re.compile(
    r"graph (nodes|edges|attributes):|graph node attributes:|\w[\w ]* triples\b.*:", re.I
)
# A bootstrap lists a pair with this mark if its resamples, on balance, found no edge.
NULL = "..."
EDGE = re.compile(rf"(?:(\d+)\.\s+)?(.+?)\s({'|'.join(map(re.escape, (*MARKS, NULL)))})\s+(.+)")
# These follow an arrow of a partial ancestral graph, or of a bootstrap's share in square brackets.
PROPERTIES = ("dd", "nl", "pd", "pl")
SHARE = re.compile(r"\[[^\s\]]+ [-<o]-[->o] [^\s\]]+")  # Its start: a node may be called pl.
DOUBTS = {"pl": "something hidden may cause both", "pd": "the cause may not be direct"}
WRITTEN = {Kind.DIRECTED: "-->", Kind.UNDIRECTED: "---", Kind.BIDIRECTED: "<->"}
# Tetrad has no quote marks, so these are written as in a URL, and an attribute says so.
RESERVED = re.compile(r"[\s,;%()\[\]]")


def read(text: str) -> CausalGraph:
    sections: dict[str, list[tuple[int, str]]] = defaultdict(list)
    section = ""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if heading := HEADING.fullmatch(line):
            if (section := (heading[1] or "").lower()) == "nodes" and sections[section]:
                raise InputError(f"Line {number} starts a second graph. A file must hold one.")
        elif line:
            sections[section].append((number, line))
    options = dict(line.partition(": ")[::2] for _, line in sections["attributes"])
    words = _listed(*([line for _, line in sections[name]] for name in ("nodes", "edges")))
    refuse_selection([word[1:-1] for word in words if word[0] + word[-1] == "[]"])
    latent = [word[1:-1] for word in words if word[0] + word[-1] == "()"]
    written = [word[1:-1] if word[0] + word[-1] == "()" else word for word in words]
    decoded = unquote if flag(options, "escaped") else str
    names = {word: decoded(word) for word in written}
    latent += filter(None, options.get("latent", "").split(";"))
    check_names(latent, names, "node")

    lines = []
    for number, line in sections["edges"]:
        if not (match := EDGE.fullmatch(line)):
            raise InputError(f"Line {number}, {line!r}, is not an edge such as `1. a --> b`.")
        count, left, mark, rest = match.groups()
        right = rest if rest in names else _without_remarks(rest)
        if mark == NULL:
            continue
        _refuse_doubts(number, rest.removeprefix(right))
        own = {name: options.get(f"{name} {count}", "") for name in ("known", "why")}
        lines.append((left.strip(), mark, right, own))
    check_names([end for left, _, right, _ in lines for end in (left, right)], names, "node")
    edges = [marked_edge(names[left], mark, names[right], own) for left, mark, right, own in lines]
    return CausalGraph.of(names.values(), edges, map(names.get, latent), flag(options, "found"))


def write(graph: CausalGraph, brackets: bool = False) -> str:
    """With `brackets` a latent node is (u), which Tetrad reads and causal-learn cannot."""
    names = {node: RESERVED.sub(lambda m: quote(m[0]), str(node)) for node in graph.nodes}
    edges, options = [], ["found: true"] if graph.found else []
    if any(name != str(node) for node, name in names.items()):
        options.append("escaped: true")
    if graph.latent and not brackets:
        options.append("latent: " + ";".join(names[node] for node in names if node in graph.latent))
    for count, edge in enumerate(graph.edges, 1):
        edges.append(f"{count}. {names[edge.source]} {WRITTEN[edge.kind]} {names[edge.target]}")
        options += [f"{name} {count}: {text}" for name, text in remarks(graph, edge).items()]
    ending = ["", "Graph Attributes:", *options] if options else []
    nodes = ";".join(
        f"({x})" if brackets and node in graph.latent else x for node, x in names.items()
    )
    return "\n".join(["Graph Nodes:", nodes, "", "Graph Edges:", *edges, *ending, ""])


def _listed(lines: list[str], edges: list[str]) -> list[str]:
    """Tetrad puts `;` between nodes. Earlier releases put commas, and the earliest spaces."""
    if wrong := [line for line in lines if EDGE.fullmatch(line)]:
        raise InputError(f"The line `Graph Edges:` must come before {wrong[0]!r}.")
    listing, used = "\n".join(lines), "\n".join(edges)
    spaces = "" if any(" " in line and line in used for line in lines) else " "
    separator = next((mark for mark in ";," if mark in listing), spaces)
    return [word for part in re.split(f"[\n{separator}]", listing) if (word := part.strip())]


def _refuse_doubts(number: int, ending: str) -> None:
    words = re.findall(r"\w+", SHARE.sub(" ", ending))
    for doubt, meaning in DOUBTS.items():
        if doubt in words:
            raise InputError(
                f"Line {number} marks its edge `{doubt}`: {meaning}. So this is a partial "
                "ancestral graph. Add a `<->` edge for each hidden cause that you cannot rule "
                "out, and take the marks `pl` and `pd` off."
            )


def _without_remarks(text: str) -> str:
    words = text.partition(" [")[0].split()
    while len(words) > 1 and words[-1] in PROPERTIES:
        words.pop()
    return " ".join(words)
