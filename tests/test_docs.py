import re
import runpy
import warnings
from hashlib import sha256

import pytest
from PIL import Image

import pc_engine as pce
from benchmarks.harness.claims import claims_table, findings, tally
from benchmarks.harness.running import recorded
from benchmarks.harness.workspace import ROOT, Workspace

RECORD = recorded("full", Workspace("full"))
CLAIMS = claims_table(RECORD)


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
def test_the_examples_run(page, effect, monkeypatch):
    monkeypatch.chdir(ROOT)
    scope, text = {}, (ROOT / f"{page}.md").read_text("utf-8")
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, scope)
    found = scope["model"].effect("dose", "recovery", control=0, treated=1)
    assert found.value == pytest.approx(effect, abs=0.25)


def test_the_graphs_examples_run_without_a_warning(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scope, text = {}, (ROOT / "docs" / "pcgraph.md").read_text("utf-8")
    with warnings.catch_warnings(action="error", category=UserWarning):
        for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
            exec(code, scope)
    assert (scope["predicted"].flatten() - scope["y"]).square().mean() < 0.1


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


def test_the_readme_has_the_recorded_findings():
    readme = " ".join((ROOT / "README.md").read_text("utf-8").split())
    assert tally(CLAIMS) in readme
    for heading, sentences in findings(RECORD).items():
        assert f"**{heading}.** {' '.join(sentences.values())}" in readme


def test_the_readmes_picture_is_of_the_recorded_results():
    if not (tables := ROOT / "results" / "published" / "book" / "data").exists():
        pytest.skip("The book is not built. `make test` builds it.")
    picture = re.search(r"!\[.*?\]\((.+?)\)", (ROOT / "README.md").read_text("utf-8"))[1]
    drawn = {sha256(table.read_bytes()).hexdigest() for table in tables.iterdir()}
    assert Image.open(ROOT / picture).info["Table"] in drawn, "Save it again from the book."


def test_the_results_page_has_the_recorded_verdicts():
    page = (ROOT / "docs" / "results.md").read_text("utf-8")
    assert len(CLAIMS) == 32 and "not run" not in set(CLAIMS.verdict)
    for claim in CLAIMS.itertuples():
        assert f"| `{claim.id}` | {claim.verdict} | {claim.published} | {claim.measured} |" in page
        if claim.id.startswith("inj-"):
            assert f"{claim.measured} | {claim.fair_verdict} | {claim.fair_measured} |" in page
