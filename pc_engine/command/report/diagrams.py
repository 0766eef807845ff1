"""Pictures of a graph: the part that matters to an effect, and the whole in its separate pieces."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from numbers import Real
from typing import Any, NamedTuple

import networkx as nx
from markupsafe import Markup

from ...graphs.conversions import drawn
from ...graphs.formats.dot import quoted
from ...graphs.graph import CausalGraph, Edge, Kind

# The roles of a node, and the styles of an edge, are classes of the style sheet.
TREATMENT, OUTCOME, ADJUSTED, THROUGH = "treatment", "outcome", "adjusted", "through"
ASKED, HIDDEN, PLAIN = "asked", "hidden", "plain"
# A line with no direction is laid out as if the boxes came in this order.
ORDER = (HIDDEN, ADJUSTED, TREATMENT, THROUGH, PLAIN, OUTCOME)
KNOWN, GUESSED, UNDIRECTED = "known", "guessed", "open"
CONFOUNDED, UNSTABLE = "confounded", "unstable"
SUREST_FIRST = (KNOWN, GUESSED, UNDIRECTED)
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
# An edge is unstable if fewer than this share of the resamples joined its ends again.
STABLE = 0.5
# A box has lines of this many characters, and at most this many lines and names.
LINE, MOST_LINES, MOST_NAMES = 24, 10, 10
# The room for a picture, in points: on a phone, and on a printed page.
PHONE, PAGE = (260, 500), (500, 650)

Boxes = Mapping[Any, tuple[list[Hashable], str]]
Line = tuple[Hashable, Hashable, tuple[str, ...]]


class Picture(NamedTuple):
    """An SVG, with its own `width` in CSS pixels, at which its labels are as large as the text."""

    svg: Markup
    width: int


@dataclass(frozen=True)
class Diagram:
    """The `pictures` of a graph, and the roles and styles that their `key` must explain."""

    pictures: list[Picture]
    key: set[str]


def part(
    graph: CausalGraph,
    roles: Mapping[Hashable, str],
    questions: Collection[tuple[Hashable, Hashable]],
) -> Diagram:
    """Draw one box for each role, and one line for all that joins two boxes."""
    members = defaultdict(list)
    for node in graph.nodes:
        if node in roles or (node in graph.latent and len(_reached(graph, node, roles)) > 1):
            members[_role(graph, roles, node)].append(node)
    box = {node: role for role, nodes in members.items() for node in nodes}
    joins, lines = defaultdict[frozenset[str], list[Line]](list), set[Line]()
    for source, target, style in _links(graph, box):
        first, second = sorted([box[source], box[target]], key=ORDER.index)
        if first != second and style == (CONFOUNDED,):
            lines.add((first, second, style))
        elif first != second:
            joins[frozenset([first, second])].append((box[source], box[target], style))
    asked = {frozenset([box[source], box[target]]) for source, target in questions}
    for pair in asked | joins.keys():
        first, second = sorted(pair, key=ORDER.index)
        source, target, style = _merged(first, second, joins[pair])
        lines.add((source, target, (*style, ASKED) if pair in asked else style))
    return _diagram([({role: (nodes, role) for role, nodes in members.items()}, lines)], PHONE)


def whole(graph: CausalGraph, roles: Mapping[Hashable, str]) -> Diagram | None:
    """Draw each connected piece by itself, so that a small one does not shrink with a large one."""
    if not 0 < len(graph.edges) <= MOST_EDGES:
        return None
    pieces = nx.connected_components(nx.Graph([edge.ends for edge in graph.edges]))
    lines = {(*edge.ends, _style(graph, edge)) for edge in graph.edges}
    drawings = [
        ({n: ([n], _role(graph, roles, n)) for n in graph.nodes if n in piece}, lines)
        for piece in sorted(pieces, key=lambda piece: (piece.isdisjoint(roles), -len(piece)))
    ]
    return _diagram(drawings, PAGE)


def _reached(graph: CausalGraph, node: Hashable, shown: Collection[Hashable]) -> dict[Any, str]:
    """Return the first `shown` nodes that `node` may cause, each with its surest path's style."""
    if node in shown:
        return {node: KNOWN}
    arrows, styles = nx.empty_graph([node], nx.DiGraph), dict[Hashable, str]()
    steps = [step for step in _steps(graph) if step[0] not in shown]
    for style in SUREST_FIRST:
        arrows.add_edges_from(step[:2] for step in steps if step[2][0] == style)
        styles = {end: style for end in nx.descendants(arrows, node) if end in shown} | styles
    return styles


def _steps(graph: CausalGraph) -> Iterator[Line]:
    """Yield each arrow, and each undirected edge both ways."""
    for edge in graph.edges:
        if edge.kind is not Kind.BIDIRECTED:
            yield *edge.ends, _style(graph, edge)
        if edge.kind is Kind.UNDIRECTED:
            yield edge.target, edge.source, _style(graph, edge)


def _links(graph: CausalGraph, shown: Collection[Hashable]) -> Iterator[Line]:
    """Yield the edges among the `shown` nodes, and the paths that join them through the others."""
    reached = cache(lambda node: _reached(graph, node, shown))
    for source, target, (first, *marks) in _steps(graph):
        for end, rest in reached(target).items() if source in shown else ():
            yield source, end, (max(first, rest, key=SUREST_FIRST.index), *marks)
    for ends in graph.pairs(Kind.BIDIRECTED):
        yield from ((one, other, (CONFOUNDED,)) for one, other in product(*map(reached, ends)))


def _merged(one: str, other: str, links: list[Line]) -> Line:
    """The surest links give the direction, unless they disagree."""
    if not links:  # Only a question joins the two.
        return one, other, ()
    faint = (UNSTABLE,) if all(UNSTABLE in style for *_, style in links) else ()
    surest = min((style[0] for *_, style in links), key=SUREST_FIRST.index)
    ends = {link[:2] for link in links if link[2][0] == surest}
    if len(ends) > 1 or surest == UNDIRECTED:
        return one, other, (UNDIRECTED, *faint)
    return *ends.pop(), (surest, *faint)


def _role(graph: CausalGraph, roles: Mapping[Hashable, str], node: Hashable) -> str:
    return HIDDEN if node in graph.latent else roles.get(node, PLAIN)


def _style(graph: CausalGraph, edge: Edge) -> tuple[str, ...]:
    """Return how it is drawn, and then any further classes."""
    arrow = KNOWN if graph.is_known(edge) else GUESSED
    style = {Kind.UNDIRECTED: UNDIRECTED, Kind.BIDIRECTED: CONFOUNDED}.get(edge.kind, arrow)
    stability = edge.attributes.get("stability")
    unstable = isinstance(stability, Real) and float(stability) < STABLE
    return (style, UNSTABLE) if unstable else (style,)


def _diagram(drawings: Sequence[tuple[Boxes, Collection[Line]]], room: tuple[int, int]) -> Diagram:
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
    """Name as many as fit, and count the rest."""
    for count in range(min(len(names), MOST_NAMES), 0, -1):
        rest = f" and {len(names) - count} more" if names[count:] else ""
        if len(lines := _wrapped(", ".join(map(str, names[:count])) + rest)) <= MOST_LINES:
            return quoted("\n".join(lines))
    return quoted("\n".join([*lines[: MOST_LINES - 1], f"…{rest}"]))


def _wrapped(text: str) -> list[str]:
    """Break lines after a space or an underscore, so that a number in a name stays whole."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    fitting = rf".{{1,{LINE}}}(?:$|(?<=[ _])|(?= ))|.{{{LINE}}}"
    return [line.strip() for line in re.findall(fitting, text)]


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
