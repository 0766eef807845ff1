"""A graph as a picture, and as causal-learn holds one."""

from typing import Any

from .formats import dot
from .graph import CausalGraph, Kind


def svg(graph: CausalGraph) -> str:
    return drawn(dot.write(graph))


def drawn(source: str) -> str:
    """Return the SVG element that Graphviz draws from DOT."""
    from pygraphviz import AGraph

    picture = AGraph(string=source).draw(format="svg", prog="dot").decode()
    return picture[picture.index("<svg") :]


def causal_learn_graph(graph: CausalGraph) -> Any:
    """Its edges hold no attributes, so the graph's attribute `known` lists the known arrows."""
    from causallearn.graph.Edge import Edge
    from causallearn.graph.Endpoint import Endpoint
    from causallearn.graph.GeneralGraph import GeneralGraph
    from causallearn.graph.GraphNode import GraphNode
    from causallearn.graph.NodeType import NodeType

    nodes = {node: GraphNode(str(node)) for node in graph.nodes}
    for node in graph.latent:
        nodes[node].set_node_type(NodeType.LATENT)
    converted = GeneralGraph(list(nodes.values()))
    for edge in graph.edges:
        tail = Endpoint.ARROW if edge.kind is Kind.BIDIRECTED else Endpoint.TAIL
        head = Endpoint.TAIL if edge.kind is Kind.UNDIRECTED else Endpoint.ARROW
        converted.add_edge(Edge(nodes[edge.source], nodes[edge.target], tail, head))
    known = filter(graph.is_known, graph.edges)
    converted.attributes["known"] = [(str(edge.source), str(edge.target)) for edge in known]
    return converted
