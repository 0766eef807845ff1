"""GML. It has no mixed graphs, so an edge that is no arrow is two arcs, as in `to_networkx`."""

import re

import networkx as nx

from ...errors import InputError
from ..graph import CausalGraph
from .common import from_parsed

SUFFIXES = (".gml",)
# A key and its value follow, with no = between them as there is in DOT.
SIGNATURE = re.compile(r"^[ \t]*graph\s*\[\s*\w+(\s+[^\s=]|\[)", re.M)


def read(text: str) -> CausalGraph:
    try:
        parsed = nx.parse_gml(text, label=None)
    except (nx.NetworkXError, TypeError, AttributeError) as error:
        raise InputError(f"It is not valid GML: {error}") from None
    # In GML the label names a node, whatever its identifier. igraph writes `name`.
    return from_parsed(parsed, labels_first=True)


def write(graph: CausalGraph) -> str:
    named = graph.renamed({node: str(node) for node in graph.nodes})
    return "\n".join(nx.generate_gml(named.to_networkx())) + "\n"
