import gzip
import re
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from causallearn.utils.TXT2GeneralGraph import txt2generalgraph
from hypothesis import given
from hypothesis import strategies as st

import pc_engine as pce
from pc_engine.graphs.conversions import causal_learn_graph, svg
from pc_engine.graphs.files import read_graph, write_graph
from pc_engine.graphs.graph import CausalGraph, Edge, Kind

SAVED = Path(__file__).parent / "saved"
SUFFIXES = [".csv", ".dagitty", ".dot", ".gml", ".graphml", ".txt"]
HOSTILE = ["<script>", "=SUM(A1)", "'=x", 'a"b', "two words", "total", "007", "größe", "NA", "a,b"]
HOSTILE += [
    "end\\",
    "\\N",
    '\\"',
    "a;b",
    "(kg)",
    "[x]",
    "&amp;",
    "%20",
    "a -> b",
    "<->",
    "node",
    "node_",
    "graph",
    "7",
]
HOSTILE += ["source", "dag {", "graph [", "Graph Nodes:", "#x", "年齢", "dd", 'charset="x"', "%1"]
MIXED = CausalGraph.of("abcd", [Edge("a", "b"), Edge("b", "c", Kind.UNDIRECTED)])


def meaning(graph):
    edges = {
        (e.ends if e.kind is Kind.DIRECTED else frozenset(e.ends), e.kind, graph.is_known(e))
        for e in graph.edges
    }
    return set(graph.nodes), edges, graph.latent, graph.found


def written(graph):
    """Return the edges as a set of texts, such as `a->b`."""
    ends = [e.ends if e.kind is Kind.DIRECTED else sorted(e.ends) for e in graph.edges]
    return {edge.kind.join(pair) for edge, pair in zip(graph.edges, ends, strict=True)}


@pytest.fixture
def read(tmp_path):
    def read(text, name="graph", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_graph(tmp_path / name)

    return read


@st.composite
def graphs(draw):
    plain = st.text(min_size=1).filter(lambda name: name.isprintable() and name == name.strip())
    names = draw(st.lists(st.sampled_from(HOSTILE) | plain, min_size=1, max_size=6, unique=True))
    found, edges = draw(st.booleans()), []
    for i, j in zip(*np.triu_indices(len(names), 1), strict=True):
        for kind in draw(st.sampled_from([(), ("->",), ("--",), ("<->",), ("->", "<->")])):
            why = {"why": draw(st.sampled_from(["knowledge", "collider"]))} if found else {}
            edges.append(Edge(names[i], names[j], Kind(kind), why))
    return CausalGraph.of(names, edges, draw(st.sets(st.sampled_from(names))), found)


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(graph=graphs())
def test_any_graph_comes_back(tmp_path_factory, suffix, graph):
    write_graph(path := tmp_path_factory.getbasetemp() / f"graph{suffix}", graph)
    assert meaning(read_graph(path)) == meaning(graph)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_hostile_name_comes_back_as_a_graph_and_as_knowledge(tmp_path, suffix):
    graph = CausalGraph.of(["alone"], map(Edge, HOSTILE, HOSTILE[1:]))
    write_graph(path := tmp_path / f"graph{suffix}", graph)
    assert meaning(read_graph(path)) == meaning(graph)
    assert set(pce.Knowledge.read(path).require) == set(graph.pairs(Kind.DIRECTED))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_text_shows_the_format_however_it_is_saved(tmp_path, read, suffix, encoding):
    write_graph(path := tmp_path / f"graph{suffix}", MIXED)
    text = "\n" + path.read_text().replace("\n", "\r\n\r\n")
    assert meaning(read(text, "graph.txt", encoding)) == meaning(MIXED)


@pytest.mark.parametrize("suffix", [".csv", ".dot", ".graphml"])
def test_what_the_first_release_exported_opens_whole(suffix):
    graph = read_graph(SAVED / f"edges-1{suffix}")
    assert written(graph) == {
        'größe & co->a"b\\',
        '=SUM(A1)->a"b\\',
        'a"b\\->total',
        "007--<script>",
    }
    assert len(graph.nodes) == 7 and "lone one" in graph.nodes and graph.found
    known = [edge.target for edge in graph.edges if graph.is_known(edge)]
    assert known == ([] if suffix == ".dot" else ["total"])  # Its DOT did not say why.


def test_numbered_columns_as_the_first_release_wrote_them(read):
    graph = read("source,target,directed,weight,why\n0,1.0,True,1,collider\n1,2.0,False,1,\n3,,,,")
    assert graph.nodes == tuple("0123") and written(graph) == {"0->1", "1--2"}


def test_a_knowledge_file_of_format_1_opens_whole_and_is_saved_as_format_2(tmp_path):
    known = pce.Knowledge.read(SAVED / "knowledge-1.yaml")
    assert known == pce.Knowledge(
        tiers=[["größe & co", "=SUM(A1)"], ['a"b\\']],
        forbid=[("007", "no")],
        require=[('a"b\\', "total")],
        no_causes=["lone one"],
        no_effects=["total"],
        complete=True,
    )
    known.save(tmp_path / "again.yaml")
    expected = (SAVED / "knowledge-1.yaml").read_bytes().replace(b"format: 1", b"format: 2")
    assert (tmp_path / "again.yaml").read_bytes() == expected


GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{}</graphml>'


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ('dag {\nbb="0,0,1,1"\na [exposure,pos="-0.2,1"]\na -> b [pos="1,2"]\n}', "a->b"),
        ('dag { graph [bb="0,0,1,1"] a -> b }', "a->b"),
        ("digraph {\ngraph [\nrankdir = LR]\na -> b }", "a->b"),
        ("source,target,why\na,b,seen in a trial", "a->b"),
        ("dag{a->b<-c;c<->d}", "a->b c->b c<->d"),
        ("pdag G { {a b} -> {c -- d} }", "a->c a->d b->c b->d c--d"),
        ("digraph { a -> {b c}; c -> d [dir=back] }", "a->b a->c d->c"),
        ("/* x */\nstrict digraph G {\ngraph [rankdir=LR]\na -> b [dir=none] }", "a--b"),
        ("digraph { edge [dir=none]; a -> b; b -> c [dir=both] }", "a--b b<->c"),
        ("digraph { a -> b [dir=both arrowtail=none]; b -> c [arrowhead=none] }", "a->b b--c"),
        ("digraph { a -> b; b -> c [style=invis] }", "a->b"),
        ("digraph { 0 [label=a]; 1 [label=b]; 0 -> 1 }", "a->b"),
        ('digraph { charset="latin1"; é [label="Age"]; é -> b }', "é->b"),
        ("graph { a -- b }", "a--b"),
        (
            'graph[directed 1 node[id "a" label "a"] node[id "b"] edge[source "a" target "b"]]',
            "a->b",
        ),
        (
            'graph [ node [ id 0 name "a" ] node [ id 1 name "b" ] edge [ source 0 target 1 ] ]',
            "a--b",
        ),
        (
            "Graph Nodes:\na,b,c\n\nGraph Edges:\n1. a <-- b dd nl\n2. b --- c [b --- c]:1.0;",
            "b->a b--c",
        ),
        (
            "Graph Nodes:\na x;b y\n\nGraph Edges:\n1. a x <-> b y\n\nGraph Attributes:\nBIC: 1",
            "a_x<->b_y",
        ),
        (
            GRAPHML.format(
                '<graph edgedefault="undirected"><edge source="a" target="b"/>'
                '<edge source="b" target="c" directed="true"/></graph>'
            ),
            "a--b b->c",
        ),
        (
            '<graphml><key id="k" for="node" attr.name="name" attr.type="string"/>'
            '<graph edgedefault="directed"><node id="n0"><data key="k">a</data></node>'
            '<node id="n1"><data key="k">b</data></node>'
            '<edge source="n0" target="n1" directed="false"/></graph></graphml>',
            "a--b",
        ),
        (
            GRAPHML.format(
                '<key id="label" for="node"/><key id="t" for="edge" attr.type="bigdecimal"/>'
                '<key id="latent" for="node" attr.type="boolean"><default/></key>'
                '<graph edgedefault="directed"><node id="0"><data key="label">a</data></node>'
                '<node id="1"><data key="label">b</data></node>'
                '<edge source="0" target="1"><data key="t">1.5</data></edge></graph>'
            ),
            "a->b",
        ),
        (
            "Graph Nodes:\na;pl;c\n\nGraph Edges:\n1. a --> pl [a --> pl]:0.9;[no edge]:0.1;\n"
            "2. a ... c [no edge]:0.8;[a --> c pd pl]:0.2;\n3. c ... pl",
            "a->pl",
        ),
        ("Graph Nodes:\na b\nc\n\nGraph Edges: \n1. a --> b\n2. b --- c", "a->b b--c"),
        ("Graph Nodes:\na,b,\nc\n\nGraph Edges:\n1. a --> b\n2. b --- c", "a->b b--c"),
        ("Graph Nodes:\ra;b\r\rGraph Edges:\r1. a --> b\r", "a->b"),
        ("source,target\nz,total\nt,total\nTotal,mean\n", "z->total t->total Total->mean"),
        ("Edges from our trial to date\n\n;;\n TARGET ; Source\n\nb; a \n;\n", "a->b"),
        ("cause\teffect\n1\t007\nNA\t1\n", "1->007 NA->1"),
        ("source   target\n  a      b\n", "a->b"),
        (',from,to\n0,"a,1",b\n', "a,1->b"),
        ("Source|Target|Type\na|b|Undirected\nb|c|Directed\nc|d|<->\n", "a--b b->c c<->d"),
        ("source,target,directed\na,b,FALSE\nb,a,no\nb,c\n", "a--b b->c"),
    ],
)
def test_graphs_as_other_tools_and_people_write_them(read, text, edges):
    graph = read(text)
    assert written(graph) == {edge.replace("_", " ") for edge in edges.split()} and not graph.found


@pytest.mark.parametrize(
    "text",
    [
        "dag { u [unobserved] u -> a }",
        'digraph { u [observed="no"]; u -> a }',
        "Graph Nodes:\n(u);a\n\nGraph Edges:\n1. u --> a",
        "source,target,latent\nu,a\nu,,yes",
    ],
)
def test_latent_nodes_as_other_tools_mark_them(read, text):
    assert read(text).latent == {"u"}


@pytest.mark.parametrize("creator", ["Gephi", '"Gephi"'])
def test_gephi_quotes_no_identifier(read, creator):
    def section(name, *lines):
        return "\n".join([name, "[", *lines, "]"])

    place = section("graphics", "x -1.5E-4", "y NaN", 'fill "#999999"')
    nodes = [section("node", f"id {name}", place) for name in ("blood pressure", "größe", "n-1")]
    nodes.append(section("node", "id 7", 'label "R&D"', 'Größe(cm) "3"'))
    edges = [
        section("edge", "id 3f2a-9c", f"source {a}", f"target {b}", "value 1.0", f"directed {way}")
        for a, b, way in [("größe", "blood pressure", 1), ("n-1", 7, 0), ("n-1", 7, 0)]
    ]
    text = section("graph", f"Creator {creator}", "directed 1", *nodes, *edges)
    for end in "\n", "\r\n":
        assert written(read(text.replace("\n", end))) == {"größe->blood pressure", "R&D--n-1"}


def from_yed(graphics):
    nodes = 'node [ id 0 label "a" ] node [ id 1 LabelGraphics [ text "b" ] ]'
    edge = f'edge [ source 0 target 1 graphics [ fill "#000000" {graphics} ] ]'
    return f'Creator "yFiles"\ngraph\n[\nhierarchic 1\ndirected 1\n{nodes}\n{edge}\n]'


@pytest.mark.parametrize(
    ("graphics", "edge"),
    [
        ('targetArrow "standard"', "a->b"),
        ('sourceArrow "standard"', "b->a"),
        ('sourceArrow "delta" targetArrow "none"', "b->a"),
        ('sourceArrow "standard" targetArrow "standard"', "a<->b"),
        ('arrow "last"', "a->b"),
        ('arrow "first"', "b->a"),
        ('arrow "both"', "a<->b"),
        ("", "a--b"),
    ],
)
def test_an_edge_from_yed_means_what_is_drawn(read, graphics, edge):
    assert written(read(from_yed(graphics))) == {edge}


def test_a_circle_from_yed_is_refused(read):
    with pytest.raises(pce.InputError, match="circle in 'a' o-> 'b'"):
        read(from_yed('sourceArrow "transparent_circle" targetArrow "standard"'))


def test_dagitty_gets_its_keywords_only_as_labels(tmp_path):
    graph = CausalGraph.of([], [Edge("node", "graph"), Edge("node_", "graph")], ["node"])
    write_graph(path := tmp_path / "g.dagitty", graph)
    assert path.read_text().splitlines()[1:-1] == [
        '"node__" [latent,label="node"]',
        '"graph_" [label="graph"]',
        '"node_"',
        '"node__" -> "graph_"',
        '"node_" -> "graph_"',
    ]


def test_causal_learn_reads_a_graph_with_a_latent_node(tmp_path):
    graph = CausalGraph.of("uab", [Edge("u", "a"), Edge("u", "b")], ["u"])
    write_graph(path := tmp_path / "g.txt", graph)
    for theirs in txt2generalgraph(path), (converted := causal_learn_graph(graph)):
        assert theirs.get_node_names() == ["u", "a", "b"]
        assert list(map(str, theirs.get_graph_edges())) == ["u --> a", "u --> b"]
    assert converted.get_node("u").get_node_type().name == "LATENT"
    write_graph(path := tmp_path / "g.tetrad", graph)
    assert path.read_text().splitlines()[1] == "(u);a;b"


def test_tetrads_nodes_may_have_a_line_each(read):
    graph = read("Graph Nodes:\nblood sugar\nage\nGraph Edges:\n1. age --> blood sugar")
    assert written(graph) == {"age->blood sugar"}


def test_a_suffix_settles_what_the_text_leaves_open(read):
    assert written(read("graph { a <- b }", "g.dagitty")) == written(read("b -> a", "g.dagitty"))
    assert written(read("dag { a <- b }", "g.dot")) == {"b->a"}


def test_a_table_of_edges_may_be_packed_or_a_workbook(tmp_path):
    edges = pd.DataFrame({"source": ["007", "a"], "target": ["a", "total"]})
    edges.to_excel(tmp_path / "edges.xlsx", startrow=2)
    edges.to_csv(tmp_path / "edges.csv.gz")
    for name in ("edges.xlsx", "edges.csv.gz"):
        assert written(read_graph(tmp_path / name)) == {"007->a", "a->total"}


def test_other_readers_take_no_undirected_edge_for_an_arrow(tmp_path):
    for suffix in (".graphml", ".gml", ".txt"):
        write_graph(tmp_path / f"g{suffix}", MIXED)
    for graph in (nx.read_graphml(tmp_path / "g.graphml"), nx.read_gml(tmp_path / "g.gml")):
        assert set(graph.edges) == {("a", "b"), ("b", "c"), ("c", "b")} and len(graph) == 4
    edges = ElementTree.parse(tmp_path / "g.graphml").iterfind(".//{*}edge")
    assert [edge.get("directed") for edge in edges] == [None, "0", "0"]
    assert txt2generalgraph(tmp_path / "g.txt") == causal_learn_graph(MIXED)


def many(prefix, count):
    return " ".join(f"{prefix}{i}" for i in range(count))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a graph in dagitty, DOT"),
        ("x,y\n1,2", "columns `source` and `target`"),
        ("source,target\n", "no nodes"),
        ("source,target\na,b\na,b,c", "line 3, there are more than 2 cells"),
        ('source,target\na,"b\nc,d\ne,f\n', "quote mark"),
        ("source,target,directed\na,b,maybe", "line 2, `directed` must be"),
        ("source,target,directed\na,b,true\nb,a,false", "Both an arrow and an undirected"),
        ("source,target,directed\n,b,true", "line 2, an edge lacks one end"),
        ("source,target\na,b\nb,a", "cycle 'a' → 'b' → 'a'.*`directed`"),
        ("dag { a -> b -> c -> a }", "cycle 'a' → 'b' → 'c' → 'a'"),
        ("dag { a -> a }", "'a' to itself"),
        ("dag {\na -> b\nb => c }", "Line 3 has '>'"),
        ("dag { a -> b", "closing brace"),
        ("dag { a } b -> c", "the end of the file"),
        ("pag { a -> b }", "may hide a common cause"),
        ("dag { a @-> b }", "circle"),
        ("dag { s [selected] a -> s }", "selected by 's'"),
        ("digraph { a -> }", "not valid DOT"),
        ("digraph { a -> b [dir=both arrowtail=odot] }", "circle in 'a' o-> 'b'"),
        ("digraph { 0 [label=a] 1 [label=a] }", "More than one node"),
        ("graph [ node [ id 0 ", "not valid GML"),
        ("graph [ node 5 ]", "not valid GML"),
        ("Graph Nodes:\na;b\n\nGraph Edges:\n1. a o-o b", "circle"),
        ("Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> b dd pl", "Line 5 .*`pl`.*hidden"),
        ("Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> b pd nl", "Line 5 .*`pd`"),
        ("Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> b [a --> b]:1.0;[edge]:1.0 dd pl", "`pl`"),
        ("Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> b [a --> b dd pl]:1.0;", "`pl`"),
        ("graph [ node [ id 0 ] edge [ source 0 target 1 ] ]", "No node with the id '1'"),
        ("graph [ node [ id 0 ] node [ id 0 ] ]", "More than one node has the id 0"),
        ("graph [ node [ id 0 ] edge [ source 0 ] ]", "no `target`"),
        ('graph [ node [ id 0 label "a ] ]', "'label' is no key with a value"),
        ("graph [ node [ id 0 isGroup 1 ] ]", "Ungroup"),
        ("Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> b\n" * 2, "Line 6 starts a second graph"),
        ("cause,effect\nage,dose\n,recovery\n", "line 3.*Write its `cause`"),
        ("Graph Nodes:\na;[b]\n\nGraph Edges:\n", "selected by 'b'"),
        ("Graph Nodes:\na;b\n\nGraph Edges:\n1. a b", "Line 5"),
        ("Graph Nodes:\na;b\n1. a --> b", "`Graph Edges:` must come"),
        ("Graph Nodes:\ndose;b\n\nGraph Edges:\n1. dos --> b", "Did you mean 'dose'"),
        ("<graphml><graph>", "not valid GraphML"),
        ("<graphml><graph/><graph/></graphml>", "one graph"),
        ('<!DOCTYPE g [<!ENTITY a "aaaa">]><graphml>&a;</graphml>', "entities"),
        pytest.param("dag " + "{" * 5000, "nested too deeply", id="deep"),
        pytest.param(f"dag {{ {many('a', 5001)} }}", "at most 5,000 nodes", id="nodes"),
        pytest.param(
            f"dag {{ {{{many('a', 400)}}} -> {{{many('b', 400)}}} }}", "at most", id="edges"
        ),
        pytest.param(
            f"digraph {{ {{{many('a', 2500)}}} -> {{{many('b', 2500)}}} }}", "too many", id="groups"
        ),
    ],
)
def test_a_bad_file_is_named(read, text, message):
    with pytest.raises(pce.InputError, match=f"graph: .*{message}"):
        read(text)


def test_a_file_that_is_missing_damaged_or_too_large_is_named(tmp_path):
    (tmp_path / "large.gz").write_bytes(gzip.compress(b" " * (2**24 + 1), 1))
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"source,target")[:-9])
    (tmp_path / "bad.xlsx").write_text("source,target")
    cases = {
        "large.gz": "at most 16 MB",
        "cut.gz": "damaged",
        "bad.xlsx": "workbook",
        "no": "No such",
    }
    for name, message in cases.items():
        with pytest.raises(pce.InputError, match=f"{name}: .*{message}"):
            pce.CausalModel(tmp_path / name)


def one_known_and_one_guessed():
    edges = [("a", "b", "knowledge"), ("b", "c", "collider")]
    return CausalGraph.of(
        "abc", [Edge(*e[:2], attributes={"why": e[2]}) for e in edges], found=True
    )


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_file_says_which_arrows_are_known_and_an_edit_of_that_counts(tmp_path, read, suffix):
    write_graph(path := tmp_path / f"graph{suffix}", one_known_and_one_guessed())
    known = {
        ".csv": r"(?<=,)\w+$",
        ".gml": r"(?<=known )\d",
        ".graphml": r'(?<=key="known">)\w+',
        ".txt": r"(?<=known \d: )\w+",
    }.get(suffix, r'(?<=known=")\w+')
    other = {"true": "false", "false": "true", "1": "0", "0": "1"}
    text = re.sub(known, lambda m: other.get(m[0].lower(), m[0]), path.read_text(), flags=re.M)
    edited = read(text, path.name)
    assert [edge.ends for edge in edited.edges if edited.is_known(edge)] == [("b", "c")]


def test_a_table_of_ones_own_can_mark_a_guess(read):
    graph = read("source,target,known\na,b,yes\nb,c,no\n")
    assert meaning(graph) == meaning(one_known_and_one_guessed())
    with pytest.raises(pce.InputError, match="line 2, `known` must be true or false"):
        read("source,target,known\na,b,perhaps\n")


def test_a_picture_dashes_a_guess_and_has_a_key():
    picture = ElementTree.fromstring(svg(one_known_and_one_guessed()))
    edges = {g.findtext("{*}title"): g for g in picture.iterfind(".//{*}g[@class='edge']")}
    assert "stroke-dasharray" not in edges["a->b"].find("{*}path").attrib
    assert "stroke-dasharray" in edges["b->c"].find("{*}path").attrib
    assert edges["b->c"].find("{*}polygon").get("fill") == "none"
    assert "a guess" in "".join(picture.itertext()) and "guess" not in svg(MIXED)


def test_a_result_and_its_conversions_say_which_arrows_are_known():
    a, b, u, v = np.random.default_rng(0).normal(size=(4, 500))
    table = pd.DataFrame({"a": a, "b": b, "c": a + b + u, "d": a + b + u + v})
    found = pce.discover(table, knowledge=pce.Knowledge(no_causes=["a"]))
    known = {("a", "c"): True, ("b", "c"): False, ("c", "d"): False}
    assert found.edges.set_index(["source", "target"]).known.to_dict() == known
    assert nx.get_edge_attributes(found.to_networkx(), "known") == known
    assert found.to_causal_learn().attributes["known"] == [("a", "c")]
