"""Inputs that trip causal tools, through the library and through the command."""

import io
import re
import subprocess
import sys
import warnings
from html import unescape

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import pc_engine as pce
from pc_engine.command.main import main


def table(rows=300):
    a, b, noise, other = np.random.default_rng(0).normal(size=(4, rows))
    return pd.DataFrame({"a": a, "b": 2 * b, "y": a + 2 * b + 0.5 * noise, "lone": 7 * other})


def into_y(frame):
    graph = nx.empty_graph(frame.columns, nx.DiGraph)
    graph.add_edges_from((name, "y") for name in frame.columns.drop(["y", "lone"]))
    return graph


@pytest.fixture(params=["discover", "model", "discover command", "fit command"])
def said(request, tmp_path, capsys):
    """Give a table to one entry point, and return whether it worked and what it said."""

    def said(frame):
        if "command" in request.param:
            frame.to_csv(path := tmp_path / "data.csv", index=False)
            out = tmp_path / "out.csv"
            with warnings.catch_warnings(action="always"):
                status = main([request.param.split()[0], str(path), "--out", str(out)])
            assert out.exists() == (status == 0) and status in (0, 2)
            return status == 0, capsys.readouterr().err
        with warnings.catch_warnings(record=True, action="always") as notes:
            try:
                if request.param == "discover":
                    pce.discover(frame)
                else:
                    pce.CausalModel(into_y(frame)).fit(frame)
            except pce.InputError as error:
                return False, str(error)
        return True, " ".join(str(note.message) for note in notes)

    return said


def with_cell(value):
    frame = table().astype({"b": type(value) if isinstance(value, float) else object})
    frame.loc[5, "b"] = value
    return frame


TEXT = [f"note number {i}" for i in range(300)]
DAYS = [f"0{1 + i % 5}/02/2024" for i in range(300)]
CASES = {
    "a copy": (table().eval("c = a"), None, "'a', 'c' is a copy|'c' .* repeats .* 'a'"),
    "a sum": (
        table().eval("c = a + b + lone * 1e-9"),
        None,
        "'a', 'b', 'c' is a copy|'c' .* repeats .* 'a', 'b'",
    ),
    "a constant": (table().assign(site=3), True, "Constant.*'site'"),
    "an empty cell": (with_cell(np.nan), True, r"1 empty cell\(s\) in 'b' were drawn"),
    "an infinite value": (with_cell(np.inf), False, "'b' is infinite in row 5"),
    "a stray word": (with_cell("twelve"), False, "'b' is not numeric: row 5"),
    "an empty column": (table().assign(b=np.nan), False, "'b' is empty"),
    "no rows": (table().head(0), False, "0 rows"),
    "an identifier": (table().assign(patient_id=range(300)), True, "'patient_id'"),
    "free text": (table().assign(note=TEXT), True, "'note'"),
    "dates that read in two ways": (table().assign(day=DAYS), True, "dates.*'day'|'day'.*dates"),
    "fewer rows than columns": (table(3), False, r"At least \d+ rows"),
}


@pytest.mark.parametrize("case", CASES)
def test_it_is_named(said, case):
    frame, works, message = CASES[case]
    worked, text = said(frame)
    assert re.search(message, text) and works in (None, worked)


def test_categories_are_answered_in_their_own_labels():
    frame = table().assign(y=lambda t: np.where(t.y > 0, "yes", "no"))
    model = pce.CausalModel(pce.discover(frame)).fit(frame)
    assert set(model.sample(100).y) == {"yes", "no"}


def test_other_units_give_the_same_class_and_the_same_effect():
    frame = table()
    found, scaled = pce.discover(frame), pce.discover(frame * [100, 1, 1, 1])
    assert found.edges.iloc[:, :3].equals(scaled.edges.iloc[:, :3])
    one = pce.CausalModel(found).fit(frame).effect("a", "y")
    other = pce.CausalModel(scaled).fit(frame * [100, 1, 1, 1]).effect("a", "y")
    assert one.value == pytest.approx(other.value)


@pytest.fixture
def command(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table().to_csv("data.csv", index=False)

    def command(line, status=0, **files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        with warnings.catch_warnings(action="always"):
            assert main(line.split()) == status
        out, err = capsys.readouterr()
        return err if status else (pd.read_csv(io.StringIO(out)) if "fit" not in line else out, err)

    return command


def test_knowledge_is_kept_or_its_fault_is_shown(command):
    line = "discover data.csv --knowledge known"
    edges, _ = command(line, known="require: [lone -> a]")
    assert ["lone", "a"] in edges[["source", "target"]].to_numpy().tolist()
    assert "'a' → 'b' → 'a'" in command(line, 2, known="require: [a -> b, b -> a]")
    assert "Did you mean 'lone'" in command(line, 2, known="no_causes: [loan]")


def test_a_graphs_faults_are_shown(command):
    line = "fit data.csv --graph graph --out model"
    assert "cycle 'a' → 'y' → 'a'" in command(line, 2, graph="source,target\na,y\ny,a")
    assert "Did you mean 'lone'" in command(line, 2, graph="Source;Target\nloan;y")


def test_every_misspelt_name_is_listed(command):
    both = "No {0} 'loan'. Did you mean 'lone'? No {0} 'Y'. Did you mean 'y'?"
    columns, variables = both.format("column"), both.format("variable")
    assert columns in command("discover data.csv --columns a loan --drop Y", 2)
    assert columns in command("discover data.csv --knowledge k", 2, k="no_causes: [loan, Y, loan]")
    assert columns in command("fit data.csv --graph g --out model", 2, g="source,target\nloan,Y")
    command("fit data.csv --out model")
    assert variables in command("query model --treatment loan --outcome Y", 2)
    assert variables in command("query model --do loan=1 --given Y=1", 2)
    assert "No column 'qq', 'zz'. Choose from" in command("discover data.csv --drop qq zz", 2)


def test_the_commands_choose_columns(command):
    table().eval("copy = a").assign(set="").to_csv("data.csv", index=False)
    edges, _ = command("discover data.csv --columns a,y --interventions set")
    assert {*edges.source, *edges.target} == {"a", "y"}
    command("fit data.csv --drop copy,set --drop lone --out model")
    assert list(command("query model --rows 3")[0]) == ["a", "b", "y"]
    line = "query model --do a=0 --counterfactual data.csv --columns y b a"
    assert list(command(line)[0]) == ["y", "b", "a"]


def test_a_low_threshold_still_gives_a_dag():
    with pytest.warns(UserWarning, match="Cut to keep the graph acyclic"):
        found = pce.discover(table(), method="gradient", threshold=0, steps=50)
    assert nx.is_directed_acyclic_graph(found.dag)


def test_training_that_diverges_names_the_rate():
    with pytest.raises(pce.InputError, match=r"diverged\. Lower"):
        pce.CausalModel(into_y(table()), recipe="paper").fit(table() * 1e30)


def test_an_isolated_node_is_kept_and_has_exactly_no_effect_only_in_ones_own_graph(command):
    assert main(["discover", "data.csv", "--out", "edges.csv"]) == 0
    command("fit data.csv --graph edges.csv --out model")
    assert list(command("query model --rows 3")[0]) == list(table())
    answer, notes = command("query model --treatment lone --outcome y")
    assert answer.low[0] < 0 < answer.high[0] and not answer.settled[0]
    assert notes.startswith("Note: Not settled")

    pd.read_csv("edges.csv")[["source", "target"]].to_csv("own.csv", index=False)
    command("fit data.csv --graph own.csv --out model")
    answer, notes = command("query model --treatment lone --outcome y")
    assert (answer[["value", "low", "high"]] == 0).all(axis=None) and "no directed path" in notes


def test_a_do_far_outside_the_data_is_answered_with_a_warning(command):
    command("fit data.csv --out model")
    answer, notes = command("query model --treatment a --outcome y --control 0 --treated 100")
    assert answer.low[0] < 100 < answer.high[0] and "far outside" in notes
    answer, notes = command("query model --do a=100 --counterfactual data.csv")
    assert answer.y.mean() == pytest.approx(100, rel=0.1) and "far outside" in notes


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("discover nowhere.csv", "nowhere.csv: No such file"),
        ("discover data.csv --out data.csv", "is an input"),
        ("discover data.csv --out no/edges.csv", "folder that exists"),
        ("query data.csv", "not a saved model"),
        ("query model --treatment a", "both --treatment and --outcome"),
        ("report data.csv --treatment A --outcome y --out page.html", "Did you mean 'a'"),
        ("report data.csv --treatment a --outcome y --drop b,a --out page.html", "needs 'a'"),
        ("query model --drop a", "columns of --counterfactual"),
        ("init .", "not empty"),
    ],
)
def test_the_command_explains_and_exits_with_2(command, line, message):
    assert message in command(line, 2)


def test_names_stay_text_and_a_report_needs_nothing_else(command, tmp_path):
    names = ["<script>alert(1)</script>", "=SUM(A1)", 'a"b', "{{x}}$1$"]
    table().set_axis(names, axis=1).to_csv("data.csv", index=False)
    assert main(["discover", "data.csv", "--out", "edges.csv"]) == 0
    assert "'=SUM(A1)" in pd.read_csv("edges.csv").source.tolist()
    command("fit data.csv --graph edges.csv --out model")
    assert command("query model --do =SUM(A1)=2 --rows 3")[0]["'=SUM(A1)"].tolist() == [2] * 3

    question = ["--treatment", names[0], "--outcome", names[2], "--control", "0", "--treated", "1"]
    table().set_axis(names, axis=1).assign(**{"left, out": 1}).to_csv("data.csv", index=False)
    question += ["--drop", "left, out"]
    assert main(["report", "data.csv", *question, "--bootstrap", "2", "--out", "page.html"]) == 0
    page = (tmp_path / "page.html").read_text()
    assert not re.search(r"<script|<link|src=|@import", page)
    assert "left, out" not in page
    assert "<svg" in page and all(name in unescape(page) for name in names)
    assert float(re.search(r"by (\S+) on average", page)[1]) == pytest.approx(1, abs=0.25)


def test_discover_does_not_load_torch(command):
    line = [sys.executable, "-X", "importtime", "-m", "pc_engine", "discover", "data.csv"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("source,target,directed")
    assert re.search(r"\| +numba$", done.stderr, re.M) and not re.search(r"\btorch\b", done.stderr)


def test_rows_keep_their_identifiers_in_a_counterfactual_and_an_explanation(command):
    frame = table().assign(id=[f"p{i}" for i in range(300)], size=["S", "M", "L"] * 100)
    frame.loc[7, "y"] += 4
    frame.to_csv("data.csv", index=False)
    graph = "source,target\na,y\nb,y\nsize,y"
    command("fit data.csv --graph g --kinds size=S,M,L --out model", g=graph)
    answer = command("query model --do a=0 --counterfactual data.csv --keep id y")[0]
    assert list(answer) == ["id", "y_observed", "a", "b", "y", "size"]
    assert answer.id.tolist() == frame.id.tolist() and (answer.a == 0).all()
    shares = command("query model --explain data.csv --outcome y --keep id")[0].set_index("id")
    assert shares.loc["p7"].idxmax() == "y"
    assert "No column 'ID'" in command("query model --explain data.csv --outcome y --keep ID", 2)
