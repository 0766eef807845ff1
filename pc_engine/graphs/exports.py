"""Graphs in other programs' formats. In each, a user's text stays text."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

FORMULA = "-=+@\t\r"


def csv(table: pd.DataFrame) -> str:
    """A spreadsheet would run text that starts like a formula, so such text gets a leading '."""

    def inert(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple(FORMULA)) else cell

    texts = table.select_dtypes(exclude=["number", "bool"])
    table = table.copy(deep=False)
    table[texts.columns] = texts.astype(object).map(inert)
    return table.rename(columns=inert).to_csv(index=False, lineterminator="\n")


def dot(nodes: list[Hashable], edges: pd.DataFrame) -> str:
    """An undirected edge is dashed, and has no arrow."""

    def quoted(name: Hashable) -> str:
        text = str(name).replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"')
        return f'"{text}"'

    lines = ['node [shape=box, style=rounded, fontname="Helvetica", fontsize=11, height=0.3];']
    lines += [f"{quoted(node)} [label={quoted(node)}];" for node in nodes]
    for edge in edges.itertuples():
        marks = [] if edge.directed else ["dir=none", "style=dashed"]
        if "stability" in edges:
            marks += [f'label=" {edge.stability:.2f}"', "fontsize=9", 'fontname="Helvetica"']
        style = f" [{', '.join(marks)}]" if marks else ""
        lines.append(f"{quoted(edge.source)} -> {quoted(edge.target)}{style};")
    return "digraph {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def svg(source: str) -> str:
    from pygraphviz import AGraph

    picture = AGraph(string=source).draw(format="svg", prog="dot").decode()
    return picture[picture.index("<svg") :]


def causal_learn_graph(nodes: list[Hashable], edges: pd.DataFrame) -> Any:
    from causallearn.graph.Edge import Edge
    from causallearn.graph.Endpoint import Endpoint
    from causallearn.graph.GeneralGraph import GeneralGraph
    from causallearn.graph.GraphNode import GraphNode

    theirs = {node: GraphNode(str(node)) for node in nodes}
    graph = GeneralGraph(list(theirs.values()))
    for edge in edges.itertuples():
        head = Endpoint.ARROW if edge.directed else Endpoint.TAIL
        graph.add_edge(Edge(theirs[edge.source], theirs[edge.target], Endpoint.TAIL, head))
    return graph
