from itertools import combinations, compress, permutations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pc_engine as pce
from pc_engine.graphs.knowledge import ruled_out_paths

COLUMNS = ["age", "sex", "dose", "recovery"]
KNOWN = pce.Knowledge(
    tiers=[["age", "sex"], ["dose"]], forbid=[("sex", "age")], require=[("dose", "recovery")]
)
YAML = "tiers:\n  - [age, sex]\n  - dose\nforbid:\n  - [sex, age]\nrequire:\n  - dose -> recovery\n"
TETRAD = (
    "/knowledge\naddtemporal\n\n1 age sex\n2 dose\n\nforbiddirect\nsex age\n\n"
    "requiredirect\ndose recovery\n"
)


def allowed_edges(knowledge, columns):
    allowed = knowledge.constraints(columns).allowed
    return {f"{columns[i]}{columns[j]}" for i, j in np.argwhere(allowed)}


@pytest.mark.parametrize(
    ("arguments", "edges"),
    [
        ({}, "ab ac ba bc ca cb"),
        ({"tiers": [["a"], ["b"]]}, "ab ac bc ca cb"),
        ({"no_causes": ["a"], "no_effects": ["b"]}, "ab ac cb"),
        ({"forbid": [("a", "b")]}, "ac ba bc ca cb"),
        ({"require": [("a", "b"), ("b", "c")]}, "ab ac bc"),
        ({"require": [("a", "b")], "complete": True}, "ab"),
    ],
)
def test_what_is_allowed(arguments, edges):
    assert allowed_edges(pce.Knowledge(**arguments), "abc") == set(edges.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"require": [("a", "b"), ("b", "c"), ("c", "a")]}, "'a' → 'b' → 'c' → 'a'"),
        ({"require": [("a", "b")], "forbid": [("a", "b")]}, "forbidden too"),
        ({"require": [("a", "b")], "no_causes": ["b"]}, "'b' has no causes"),
        ({"require": [("a", "b")], "no_effects": ["a"]}, "'a' has no effects"),
        ({"require": [("c", "b"), ("b", "a")], "tiers": ["a", "c"]}, "'c' → 'b' → 'a'.*tier 2"),
        ({"tiers": [["a"], ["a"]]}, "tiers 1 and 2"),
        ({"forbid": ("ab", "cd")}, "as a pair"),
        ({"tiers": "abc"}, "must be a list"),
        ({"no_causes": ["Dose"]}, "Did you mean 'dose'"),
    ],
)
def test_a_clash_or_a_wrong_name_is_shown(arguments, message):
    with pytest.raises(pce.InputError, match=message):
        pce.Knowledge(**arguments).constraints(["a", "b", "c", "dose"])


def test_a_misspelt_lone_node_of_a_graph_is_named():
    with pytest.raises(pce.InputError, match="Did you mean 'age'"):
        pce.Knowledge.from_graph(nx.empty_graph(["aeg"], nx.DiGraph)).constraints(COLUMNS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        YAML,
        "# The trial\n\n" + YAML.replace("\n", "\r\n\r\n").replace("tiers", "Tiers"),
        YAML.replace("  ", "\t").replace("->", "→") + "no causes:\n",
        "The trial's knowledge\n\n" + YAML,
        TETRAD,
        "The trial\n" + TETRAD.replace("\n", "\r\n").replace("addtemporal", "AddTemporal"),
        TETRAD.replace(" ", "\t").replace("1\tage\tsex\n2\tdose", "5 dose\n// first\n0 age, sex"),
    ],
)
def test_files_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "k.txt").write_bytes(text.encode(encoding))
    assert pce.Knowledge.read(tmp_path / "k.txt") == KNOWN


def test_tetrads_marks_and_groups(tmp_path):
    (tmp_path / "k").write_text("addtemporal\n1*- a b\n2 c\n3 d\nforbiddengroup\nb c\nd a\n")
    assert allowed_edges(pce.Knowledge.read(tmp_path / "k"), "abcd") == {"ac", "bc"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("forbidd: []", "Did you mean 'forbid'"),
        ("forbid: [a -> b]\nForbid: [b -> c]", "twice"),
        ("forbid: [a b]", "as a pair"),
        ("tiers: [[a", "neither YAML nor"),
        ("tiers: [&x [a], *x]", "Write each list out"),
        ("tiers: [[[a]]]", "no list inside"),
        ("format: 3\nnew key: 1", "Upgrade"),
        ("complete: maybe", "complete"),
        ("", "must hold keys"),
        ("/knowledge\nforbiddirect\na b c", "Line 3"),
        ("forbiddirect\na b\nrequiredirect\na b", "forbidden too"),
        ("allow: [a -> b]", "exceptions to `complete`"),
        pytest.param("addtemporal\n1* " + "a " * 1001, "at most 1,000,000 edges", id="pairs"),
        ("/knowledge\nrequiredgroup\na b", "no line of targets"),
        pytest.param("#" * 2**21, "at most", id="huge"),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "k.yaml").write_text(text)
    with pytest.raises(pce.InputError, match=rf"k\.yaml: .*{message}"):
        pce.Knowledge.read(tmp_path / "k.yaml")


def test_a_missing_file_or_folder_is_named(tmp_path):
    for call in (pce.Knowledge.read, KNOWN.save):
        with pytest.raises(pce.InputError, match="nowhere"):
            call(tmp_path / "nowhere" / "k.yaml")


odd = st.sampled_from(["no", "007", "a -> b", 'a"b', "<script>", "=SUM(A1)", "größe", "*x", "a\tb"])


@given(
    names=st.lists(
        odd | st.text(min_size=1).filter(str.isprintable), min_size=3, max_size=3, unique=True
    )
)
def test_any_name_comes_back_from_a_file(tmp_path_factory, names):
    path, (a, b, c) = tmp_path_factory.mktemp("k") / "k.yaml", names
    known = pce.Knowledge(tiers=[[a], [b]], require=[(a, b)], no_effects=[c], complete=True)
    known.save(path)
    assert pce.Knowledge.read(path) == known


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("addtemporal\n1* a b\n2 c\nrequiredirect\na b", "ab ac bc"),
        ("addtemporal\n1- a\n2 b\n3 c\nrequiredirect\na c", "ab ac bc"),
        ("addtemporal\n1 a\n2 b\n3 c\nrequiredirect\nb a", "ac ba bc"),
        ("forbiddengroup\na b\nb c\nrequiredgroup\na\nc", "ac ba cb"),
    ],
)
def test_in_tetrads_format_a_required_edge_is_an_exception(tmp_path, text, edges):
    (tmp_path / "k").write_text(text)
    assert allowed_edges(pce.Knowledge.read(tmp_path / "k"), "abc") == set(edges.split())


@pytest.mark.parametrize("text", ["forbid:\n- source -> target", "forbiddirect\nsource target"])
def test_knowledge_is_not_taken_for_a_table_of_edges(tmp_path, text):
    (tmp_path / "k").write_text(text)
    assert pce.Knowledge.read(tmp_path / "k") == pce.Knowledge(forbid=[("source", "target")])


def test_what_cannot_change_another_is_saved_forbidden_and_checked(tmp_path):
    known = pce.Knowledge(cannot_change=[("a", "b")])
    known.save(path := tmp_path / "knowledge.yaml")
    assert "format: 2" in path.read_text() and pce.Knowledge.read(path) == known
    assert known.constraints("ab").allowed.tolist() == [[False, False], [True, False]]
    with pytest.raises(pce.InputError, match="'a' → 'm' → 'b' is required, but 'a' cannot change"):
        pce.Knowledge(cannot_change=[("a", "b")], require=[("a", "m"), ("m", "b")])


def test_a_path_is_ruled_out_only_if_no_dag_that_fits_the_knowledge_has_it():
    known = pce.Knowledge(cannot_change=[("a", "d")], require=[("a", "b"), ("c", "d")])
    possible = np.zeros((4, 4), dtype=bool)
    for order in permutations("abcd"):
        for kept in product([False, True], repeat=6):
            dag = nx.empty_graph("abcd", nx.DiGraph)
            dag.add_edges_from(compress(combinations(order, 2), kept))
            if set(known.require) <= set(dag.edges) and not nx.has_path(dag, "a", "d"):
                possible |= nx.to_numpy_array(nx.transitive_closure(dag), dtype=bool)
    assert (ruled_out_paths(known, "abcd") == ~possible & ~np.eye(4, dtype=bool)).all()
