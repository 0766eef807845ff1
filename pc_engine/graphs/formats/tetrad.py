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
EDGE = re.compile(rf"(?:(\d+)\.\s+)?(.+?)\s({'|'.join(map(re.escape, MARKS))})\s+(.+)")
# These may follow an edge, and after them a bootstrap's shares in square brackets.
PROPERTIES = ("dd", "nl", "pd", "pl")
WRITTEN = {Kind.DIRECTED: "-->", Kind.UNDIRECTED: "---", Kind.BIDIRECTED: "<->"}
# Tetrad has no quote marks, so these are written as in a URL, and an attribute says so.
RESERVED = re.compile(r"[\s,;%()\[\]]")


def read(text: str) -> CausalGraph:
    sections: dict[str, list[tuple[int, str]]] = defaultdict(list)
    section = ""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if heading := HEADING.fullmatch(line):
            section = (heading[1] or "").lower()
        elif line:
            sections[section].append((number, line))
    options = dict(line.partition(": ")[::2] for _, line in sections["attributes"])
    listing = ";".join(line for _, line in sections["nodes"])
    words = [word.strip() for word in listing.split(";" if ";" in listing else ",") if word.strip()]
    if wrong := [word for word in words if EDGE.fullmatch(word)]:
        raise InputError(f"The line `Graph Edges:` must come before {wrong[0]!r}.")
    refuse_selection([word[1:-1] for word in words if word[0] + word[-1] == "[]"])
    latent = [word[1:-1] for word in words if word[0] + word[-1] == "()"]
    written = [word[1:-1] if word[0] + word[-1] == "()" else word for word in words]
    decoded = unquote if flag(options, "escaped") else str
    names = {word: decoded(word) for word in written}

    lines = []
    for number, line in sections["edges"]:
        if not (match := EDGE.fullmatch(line)):
            raise InputError(f"Line {number}, {line!r}, is not an edge such as `1. a --> b`.")
        count, left, mark, rest = match.groups()
        right = rest if rest in names else _without_remarks(rest)
        own = {name: options.get(f"{name} {count}", "") for name in ("known", "why")}
        lines.append((left.strip(), mark, right, own))
    check_names([end for left, _, right, _ in lines for end in (left, right)], names, "node")
    edges = [marked_edge(names[left], mark, names[right], own) for left, mark, right, own in lines]
    return CausalGraph.of(names.values(), edges, map(names.get, latent), flag(options, "found"))


def write(graph: CausalGraph) -> str:
    names = {node: RESERVED.sub(lambda m: quote(m[0]), str(node)) for node in graph.nodes}
    nodes = [f"({name})" if node in graph.latent else name for node, name in names.items()]
    edges, options = [], ["found: true"] if graph.found else []
    if any(name != str(node) for node, name in names.items()):
        options.append("escaped: true")
    for count, edge in enumerate(graph.edges, 1):
        edges.append(f"{count}. {names[edge.source]} {WRITTEN[edge.kind]} {names[edge.target]}")
        options += [f"{name} {count}: {text}" for name, text in remarks(graph, edge).items()]
    ending = ["", "Graph Attributes:", *options] if options else []
    return "\n".join(["Graph Nodes:", ";".join(nodes), "", "Graph Edges:", *edges, *ending, ""])


def _without_remarks(text: str) -> str:
    words = text.partition(" [")[0].split()
    while len(words) > 1 and words[-1] in PROPERTIES:
        words.pop()
    return " ".join(words)
