import re
import runpy
import warnings
from xml.etree import ElementTree

import pytest

import pc_engine as pce
from benchmarks.harness.documents import COMMAND, documents
from benchmarks.harness.running import recorded
from benchmarks.harness.standings import SIGNS
from benchmarks.harness.workspace import ROOT, Workspace


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("page", "effect"),
    [
        ("README", 3),
        ("docs/own-data", 3),
        ("docs/models", 3),
        ("docs/library", 2),
        ("docs/discovery", 2),
        ("docs/questions", 3),
        ("docs/injection", 2),
    ],
)
def test_the_examples_run(page, effect, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    scope, text = {}, (ROOT / f"{page}.md").read_text("utf-8")
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, scope)
    found = scope["model"].effect("dose", "recovery", control=0, treated=1)
    assert found.low < effect < found.high and found.value == pytest.approx(effect, abs=0.4)


def test_the_graphs_examples_run_without_a_warning(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scope, text = {}, (ROOT / "docs" / "pcgraph.md").read_text("utf-8")
    with warnings.catch_warnings(action="error", category=UserWarning):
        for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
            exec(code, scope)
    assert (scope["predicted"].flatten() - scope["y"]).square().mean() < 0.1
    assert ["".join(edge) for edge in scope["found"].edges] == ["ab", "ac", "bd", "cd", "de"]
    assert scope["found"].relax(do={"b": 1.0})["e"].item() == pytest.approx(0.7, abs=0.1)
    assert min(scope["acyclic"], scope["contrasted"]) > max(0.8, scope["sparse"])
    truth = scope["worlds"][1, 1400:]
    colour_blind = truth.var(dim=1, correction=0).mean()
    assert (scope["painted"] - truth).square().mean() < 0.6 * colour_blind


@pytest.mark.parametrize(("page", "made"), [("models", "trial.pce"), ("questions", "report.html")])
def test_the_commands_run(page, made, run_commands, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    run_commands((ROOT / "docs" / f"{page}.md").read_text("utf-8"), tmp_path)
    assert (tmp_path / made).exists()


def test_the_knowledge_file_reads(tmp_path):
    page = (ROOT / "docs" / "discovery.md").read_text("utf-8")
    (tmp_path / "known.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    assert pce.Knowledge.read(tmp_path / "known.yaml").cannot_change == (("dose", "age"),)


def test_the_example_table_is_what_its_script_makes(capsys):
    runpy.run_path(str(ROOT / "examples" / "simulate.py"))
    assert capsys.readouterr().out == (ROOT / "examples" / "trial.csv").read_text()


def test_the_documents_are_those_of_the_record():
    workspace = Workspace("full")
    texts = documents(recorded("full", workspace), workspace)
    assert {path.name for path in texts} == {"README.md", "results.md", "claims.svg"}
    for path, text in texts.items():
        assert path.read_text("utf-8") == text, f"Run `{COMMAND}`."
        assert not re.search(r"\b(nan|None|inf|as published)\b", text)


def test_the_readme_shows_the_claims_and_the_report():
    pictures = re.findall(r"!\[.+?\]\((.+?)\)", (ROOT / "README.md").read_text("utf-8"))
    assert sorted(pictures) == ["docs/claims.svg", "docs/report.png"]
    assert all((ROOT / picture).is_file() for picture in pictures)
    words = [text.text for text in ElementTree.parse(ROOT / "docs" / "claims.svg").iter()]
    verdicts = [word for word in words if word and word[0] in SIGNS.values()]
    assert len(verdicts) == 35
