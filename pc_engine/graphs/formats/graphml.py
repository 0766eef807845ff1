"""GraphML. The standard lets one graph mix arrows and undirected edges, and networkx does not."""

import re
from xml.etree import ElementTree

import networkx as nx

from ...errors import InputError
from ..graph import CausalGraph, flag
from .common import add_marked, drawn_mark, from_parsed

SUFFIXES = (".graphml",)
SIGNATURE = re.compile(r"<graphml[\s>]")

NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
# The key under which each edge's mark passes through networkx's reader.
MARK = "pc-engine mark"
TYPES = ("boolean", "int", "long", "float", "double")


def read(text: str) -> CausalGraph:
    # Only these declarations can make a small file large, or make the parser open another.
    if "<!ENTITY" in text or "<!ATTLIST" in text:
        raise InputError("It declares XML entities or defaults, which are not read. Remove them.")
    try:
        root = ElementTree.fromstring(text.lstrip())
        _complete_keys(root)
        parsed = nx.parse_graphml(_as_directed(root), force_multigraph=True)
    except InputError:
        raise
    except (ElementTree.ParseError, nx.NetworkXError, KeyError, ValueError) as error:
        raise InputError(f"It is not valid GraphML: {error}") from None
    for node in parsed:
        parsed.add_node(node, **parsed.graph["node_default"] | parsed.nodes[node])
    graph = nx.create_empty_copy(parsed)
    for source, target, given in parsed.edges(data=True):
        own = parsed.graph["edge_default"] | given
        add_marked(graph, source, own.pop(MARK), target, own)
    return from_parsed(graph)


def write(graph: CausalGraph) -> str:
    """An undirected edge is written both ways, which is how networkx holds one among arrows.

    Each has the standard's `directed` too. That is spelt 0, since networkx refuses "false".
    """
    lines = nx.generate_graphml(graph.to_networkx(), prettyprint=False, named_key_ids=True)
    root = ElementTree.fromstring("\n".join(lines))
    for edge in root.iterfind(".//{*}edge"):
        edge.attrib.pop("id", None)
        if not flag({"directed": edge.findtext("{*}data[@key='directed']")}, "directed"):
            edge.set("directed", "0")
    ElementTree.indent(root)
    return _text(root) + "\n"


def _complete_keys(root: ElementTree.Element) -> None:
    """A key needs no name, type or default in the standard, and Gephi has types of its own."""
    for key in root.iterfind("{*}key"):
        key.attrib.setdefault("attr.name", key.get("id", ""))
        if key.get("attr.type") not in TYPES:
            key.set("attr.type", "string")
        key[:] = [child for child in key if (child.text or "").strip()]


def _as_directed(root: ElementTree.Element) -> str:
    """Return the document with every edge directed, and what it really is under the key `MARK`."""
    if len(graphs := root.findall(".//{*}graph")) != 1:
        raise InputError(f"It must hold one graph, with no groups inside, not {len(graphs)}.")
    (graph,) = graphs
    default = graph.get("edgedefault", "directed") == "directed"
    graph.set("edgedefault", "directed")
    key = {"id": MARK, "for": "edge", "attr.name": MARK, "attr.type": "string"}
    ElementTree.SubElement(root, "key", key)
    for edge in graph.iterfind("{*}edge"):
        mark = "->" if flag(edge.attrib, "directed", default) else "--"
        if (drawn := edge.find(".//{*}Arrows")) is not None:  # yEd only draws the direction.
            mark = drawn_mark(drawn.get("source", "none"), drawn.get("target", "none"))
        for name in ("directed", "id"):
            edge.attrib.pop(name, None)
        ElementTree.SubElement(edge, "data", key=MARK).text = mark
    return _text(root)


def _text(root: ElementTree.Element) -> str:
    """Write GraphML's own elements without a prefix, which some readers would not follow."""
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{NAMESPACE}}}")
    root.set("xmlns", NAMESPACE)
    return ElementTree.tostring(root, encoding="unicode")
