"""Graphviz's DOT. An edge means what is drawn: one arrowhead, none, or two."""

import re
from collections.abc import Hashable, Iterable, Mapping
from numbers import Real

from ...errors import InputError
from ..graph import CausalGraph, Edge, Kind, flag, is_latent
from .common import MAX_EDGES, check_size, drawn_mark, marked_edge, names_of, remarks

SUFFIXES = (".dot", ".gv")
SIGNATURE = re.compile(
    r'^[ \t]*(?:strict\s+)?(?:di)?graph\b\s*(?:"[^"\n]*"|[\w.]*)\s*\{', re.I | re.M
)

# Only found graphs were ever written with this line and no attribute `found`.
NODE_STYLE = 'node [shape=box, style=rounded, fontname="Helvetica", fontsize=11, height=0.3];'
EDGE_STYLES = {
    Kind.DIRECTED: [],
    Kind.UNDIRECTED: ["dir=none", "style=dashed"],
    Kind.BIDIRECTED: ["dir=both", "style=dashed"],
}
GUESS_STYLE = ["style=dashed", "arrowhead=empty"]
KEY = "Solid arrow: a known direction.\\lDashed arrow: a guess.\\lNo arrowhead: no direction.\\l"
NODE_KEYS = ("name", "label", "latent", "observed")
EDGE_KEYS = ("dir", "arrowtail", "arrowhead", "style", "known", "why")
WORD = re.compile(r'"(?:\\.|[^"\\])*"|[\w.]+|\{', re.S)


def read(text: str) -> CausalGraph:
    from pygraphviz import AGraph, DotError

    _check_expansion(text)
    # The text is decoded already, and Graphviz would forget a name that starts with %.
    text = re.sub(r'\bcharset\s*=\s*"?[\w-]+"?', 'charset="utf-8"', text).replace('"%', '"&#37;')
    try:
        parsed = AGraph(string=text)
    except DotError:
        raise InputError("It is not valid DOT. Graphviz's `dot` command shows where.") from None
    check_size(parsed.number_of_nodes(), parsed.number_of_edges())
    nodes = {_plain(node): _attributes(node.attr, NODE_KEYS) for node in parsed.nodes()}
    names = names_of(nodes)
    edges = [
        _edge(names[_plain(edge[0])], names[_plain(edge[1])], own, parsed.is_directed())
        for edge in parsed.edges()
        if "invis" not in (own := _attributes(edge.attr, EDGE_KEYS)).get("style", "")
    ]
    latent = [names[node] for node, own in nodes.items() if is_latent(own)]
    found = flag(_attributes(parsed.graph_attr, ["found"]), "found", default=NODE_STYLE in text)
    return CausalGraph.of(names.values(), edges, latent, found)


def write(graph: CausalGraph) -> str:
    lines = [NODE_STYLE, f"found={str(bool(graph.found)).lower()};"]
    if graph.found and not all(map(graph.is_known, graph.edges)):
        lines.append(f'graph [label="{KEY}", labeljust=l, fontname="Helvetica", fontsize=9];')
    for node in graph.nodes:
        hidden = ', latent=true, style="rounded,dashed"' if node in graph.latent else ""
        lines.append(f"{quoted(node)} [label={quoted(node)}{hidden}];")
    for edge in graph.edges:
        guessed = edge.kind is Kind.DIRECTED and not graph.is_known(edge)
        marks = [*(GUESS_STYLE if guessed else EDGE_STYLES[edge.kind])]
        marks += [f"{name}={quoted(text)}" for name, text in remarks(graph, edge).items()]
        if isinstance(stability := edge.attributes.get("stability"), Real):
            marks += [f'label=" {stability:.2f}"', "fontsize=9", 'fontname="Helvetica"']
        style = f" [{', '.join(marks)}]" if marks else ""
        lines.append(f"{quoted(edge.source)} -> {quoted(edge.target)}{style};")
    return "digraph {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def quoted(name: Hashable) -> str:
    text = str(name).replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"')
    return f'"{text}"'


def _plain(text: str) -> str:
    """Undo the escapes that Graphviz keeps until it draws."""
    return str(text).replace("\\\\", "\\").replace("&#37;", "%").replace("&amp;", "&")


def _attributes(parsed: Mapping[str, str], keys: Iterable[str]) -> dict[str, str]:
    """Ask for each key, since a listing leaves out defaults. A label of \\N is the node's name."""
    return {key: _plain(x) for key in keys if (x := parsed.get(key)) and x != "\\N"}


def _edge(left: str, right: str, own: dict[str, str], directed: bool) -> Edge:
    direction = own.get("dir", "forward" if directed else "none").lower()
    tail = own.get("arrowtail", "normal") if direction in ("back", "both") else "none"
    head = own.get("arrowhead", "normal") if direction in ("forward", "both") else "none"
    attributes = {name: own.get(name, "") for name in ("known", "why")}
    return marked_edge(left, drawn_mark(tail, head), right, attributes)


def _check_expansion(text: str) -> None:
    """`{a b} -> {c d}` is four edges, and Graphviz makes them all before they can be counted."""
    words = WORD.findall(text)
    groups, names = words.count("{") - 1, len(set(words))
    # Two groups of distinct names have the most edges if they share the names equally.
    if re.search(r"\}\s*-[->]|-[->]\s*(\{|subgraph)", text, re.I) and (
        groups * (names / 2) ** 2 > 100 * MAX_EDGES
    ):
        raise InputError("Its groups in braces may stand for too many edges. Write the edges out.")
