"""Pictures of a graph: the part that matters to an effect, and the whole in its separate pieces."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import NamedTuple

import networkx as nx
from markupsafe import Markup

from ...graphs.conversions import drawn
from ...graphs.formats.dot import quoted
from ...graphs.graph import CausalGraph, Edge, Kind

# The roles of a node, and the styles of an edge, are classes of the style sheet.
TREATMENT, OUTCOME, ADJUSTED, THROUGH = "treatment", "outcome", "adjusted", "through"
ASKED, HIDDEN, PLAIN = "asked", "hidden", "plain"
KNOWN, GUESSED, UNDIRECTED = "known", "guessed", "open"
CONFOUNDED, UNSTABLE = "confounded", "unstable"
MARKS = {
    KNOWN: "",
    GUESSED: "style=dashed, arrowhead=empty",
    UNDIRECTED: "style=dashed, dir=none",
    CONFOUNDED: "style=dotted, dir=both, constraint=false",
    ASKED: "style=dashed, dir=none, constraint=false",
}
# Up to the first count of edges a layout is quick enough to try twice. Beyond the second it may
# take minutes, and no one could follow a line in it.
QUICK_EDGES, MOST_EDGES = 150, 500
# The part that matters has the columns in the question, and up to this many others.
MOST_OTHERS = 8
# An edge is unstable if fewer than this share of the resamples gave it again.
STABLE = 0.5
# A box has lines of this many characters, and at most this many of them.
LINE, MOST_LINES = 24, 10
# The room for a picture, in points: on a phone, and on a printed page.
PHONE, PAGE = (260, 500), (500, 650)


class Picture(NamedTuple):
    """An SVG, with its own `width` in CSS pixels, at which its labels are as large as the text."""

    svg: Markup
    width: int


@dataclass(frozen=True)
class Diagram:
    """The `pictures` of a graph, and the roles and styles that their `key` must explain.

    It is `thinned` if the edges among the covariates are left out.
    """

    pictures: list[Picture]
    key: set[str]
    thinned: bool = False


def part(
    graph: CausalGraph,
    roles: Mapping[Hashable, str],
    questions: Collection[tuple[Hashable, Hashable]],
) -> Diagram:
    """Draw the nodes with `roles`, and the paths between them. Like nodes share one box."""
    kept = _that_matter(graph, roles)
    adjusted = {node for node, role in roles.items() if role == ADJUSTED}
    edges = list(graph.among(kept).edges)
    # Adjusting closes every path along an edge between two covariates, so a tangle of them can go.
    if thinned := sum(adjusted.issuperset(edge.ends) for edge in edges) > MOST_OTHERS:
        edges = [edge for edge in edges if not adjusted.issuperset(edge.ends)]
    lines = {(*edge.ends, _style(graph, edge, questions)) for edge in edges}
    joined = {frozenset(edge.ends) for edge in edges}
    lines |= {(*pair, (ASKED,)) for pair in questions if frozenset(pair) not in joined}
    alike = defaultdict(list)
    for node in (node for node in graph.nodes if node in kept):
        own = {(b, style, "out") for a, b, style in lines if a == node}
        own |= {(a, style, "in") for a, b, style in lines if b == node}
        alike[_role(graph, roles, node), frozenset(own)].append(node)
    boxes = {nodes[0]: (nodes, role) for (role, _), nodes in alike.items()}
    return replace(_diagram([(boxes, lines)], PHONE), thinned=thinned)


def whole(graph: CausalGraph, roles: Mapping[Hashable, str]) -> Diagram | None:
    """Draw each connected piece by itself, so that a small one does not shrink with a large one."""
    if not 0 < len(graph.edges) <= MOST_EDGES:
        return None
    pieces = nx.connected_components(nx.Graph([edge.ends for edge in graph.edges]))
    lines = {(*edge.ends, _style(graph, edge, ())) for edge in graph.edges}
    drawings = [
        ({n: ([n], _role(graph, roles, n)) for n in graph.nodes if n in piece}, lines)
        for piece in sorted(pieces, key=lambda piece: (piece.isdisjoint(roles), -len(piece)))
    ]
    return _diagram(drawings, PAGE)


def _that_matter(graph: CausalGraph, roles: Mapping[Hashable, str]) -> set[Hashable]:
    """Add the nearest nodes that carry the effect, or lie on a path from a common cause."""
    treatment, outcome = (next(n for n in roles if roles[n] == end) for end in (TREATMENT, OUTCOME))
    dag = graph.oriented().dag
    possible = nx.compose(dag, nx.DiGraph(graph.pairs(Kind.UNDIRECTED)).reverse())
    around = nx.ancestors(nx.restricted_view(possible, [treatment], []), outcome)
    before = nx.ancestors(nx.restricted_view(possible, [outcome], []), treatment)
    starts = {*roles, *(before & around)}
    others = starts.union(*(nx.descendants(possible, node) for node in starts)) & (before | around)
    steps = nx.multi_source_dijkstra_path_length(nx.Graph(dag), {treatment, outcome}, weight=None)
    ranked = [node for node in graph.nodes if node in others and node not in roles]
    ranked.sort(key=lambda node: (node not in graph.latent, steps[node]))
    return {*roles, *ranked[:MOST_OTHERS]}


def _role(graph: CausalGraph, roles: Mapping[Hashable, str], node: Hashable) -> str:
    return HIDDEN if node in graph.latent else roles.get(node, PLAIN)


def _style(
    graph: CausalGraph, edge: Edge, questions: Collection[tuple[Hashable, Hashable]]
) -> tuple[str, ...]:
    """Return how it is drawn, and then any further classes."""
    arrow = KNOWN if graph.is_known(edge) else GUESSED
    style = {Kind.UNDIRECTED: UNDIRECTED, Kind.BIDIRECTED: CONFOUNDED}.get(edge.kind, arrow)
    stability = edge.attributes.get("stability")
    unstable = isinstance(stability, Real) and float(stability) < STABLE
    asked = edge.ends in questions or edge.ends[::-1] in questions
    return style, *[ASKED] * asked, *[UNSTABLE] * unstable


Boxes = Mapping[Hashable, tuple[list[Hashable], str]]
Lines = Collection[tuple[Hashable, Hashable, tuple[str, ...]]]


def _diagram(drawings: Sequence[tuple[Boxes, Lines]], room: tuple[int, int]) -> Diagram:
    pictures, key = [], set[str]()
    for boxes, lines in drawings:
        # Graphviz sees users' names only as labels. A fixed order gives a fixed layout.
        places = {node: place for place, node in enumerate(boxes)}
        own = sorted((places[a], places[b], x) for a, b, x in lines if a in boxes and b in boxes)
        source = [
            f'{places[node]} [label={_label(names)}, class="{role}"];'
            for node, (names, role) in boxes.items()
        ]
        source += [f'{a} -> {b} [class="{" ".join(x)}", {MARKS[x[0]]}];' for a, b, x in own]
        directions = ["TB", "LR"] if len(own) <= QUICK_EDGES else ["LR"]
        pictures.append(_picture("\n".join(source), directions, room))
        key |= {f"node {role}" for _, role in boxes.values()}
        key |= {f"edge {style}" for *_, styles in own for style in styles}
    return Diagram(pictures, key)


def _label(names: list[Hashable]) -> str:
    shown = names if len(names) <= 2 * MOST_LINES else names[: 2 * MOST_LINES]
    text = ", ".join(map(str, shown)) + f" and {len(names) - len(shown)} more" * (shown != names)
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    lines = textwrap.wrap(text, LINE, max_lines=MOST_LINES, placeholder=" …")
    return quoted("\n".join(lines))


def _picture(source: str, directions: list[str], room: tuple[int, int]) -> Picture:
    """Lay it out in the first of the `directions` that fits the `room`, or that shrinks least."""
    layouts = []
    for direction in directions:
        svg = drawn(
            f"digraph {{ graph [rankdir={direction}, bgcolor=transparent, nodesep=0.18, "
            "ranksep=0.35, nslimit=3, mclimit=0.5]; edge [arrowsize=0.8]; node [shape=box, "
            f'style=rounded, fontname="Helvetica", fontsize=11, height=0.3];\n{source}\n}}'
        )
        width, height = map(int, re.findall(r'="(\d+)pt"', svg[: svg.index(">")]))
        layouts.append((max(width / room[0], height / room[1]), width, svg))
        if layouts[-1][0] <= 1:
            break
    _, width, svg = min(layouts)
    # Titles would show as tooltips, and identifiers would repeat in the page's other pictures.
    svg = re.sub(r'<title>.*?</title>|<!--.*?-->|(?<=<g) id="\w+"', "", svg)
    return Picture(Markup(svg), round(width * 4 / 3))
