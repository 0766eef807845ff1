"""Typed settings: what is refused, what the records hold, and pages at other sizes."""

import re
import warnings
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks import methods
from benchmarks.chapters.discovery.recipes import QUICK as DISCOVERY
from benchmarks.harness import running
from benchmarks.harness.check import better_side
from benchmarks.harness.claims import claims_of, standings
from benchmarks.harness.experiment import experiment_of
from benchmarks.harness.files import read_json
from benchmarks.harness.pages import text
from benchmarks.harness.record import Record
from benchmarks.harness.running import Run
from benchmarks.harness.workspace import PROFILES, Workspace, read_yaml
from benchmarks.recipes.discovery import GradientSearch

QUICK, FULL = Workspace("quick"), Workspace("full")
SIZES = {c: read_yaml(Path(__file__).with_name("sizes") / f"{c}.yaml") for c in QUICK.chapters}


def with_parameters(workspace, parameters):
    (path := workspace.root / "params.yaml").unlink()
    path.write_text(parameters)
    return workspace


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ("discovery: {rowz: 5}", "discovery: `rowz` is an unknown key. Choose from graphs,"),
        ("discovery: {limit: 5}", "`limit` is an unknown key"),
        ("discovery: {rows: 0}", "`rows`: Input should be greater than 0, not 0"),
        ("discovery: {rows: true}", "`rows`: Input should be a valid integer, not True"),
        ("discovery: {rows: 99}", "PC graph needs 10 `rows` for each of the 10 `nodes`"),
        ("discovery: {graphs: [er2]}", "`graphs`: .* not 'er2'"),
        ("discovery: {nodes: [10, 10]}", "`nodes`: .* none repeated"),
        ("discovery: {methods: [Notears]}", "`methods` has no 'Notears'. Choose from PC graph,"),
        ("discovry: {rows: 5}", "`discovry` in params.yaml is neither"),
        ("quick: {discovery: {rows: 5}}", "`quick` in params.yaml is neither"),
        ("added: {discover: {A: {adapter: empty}}}", "No chapter takes the `discover`"),
        ("added: {discovery: {A: {adapter: nothing}}}", "no adapter benchmarks/methods/nothing.py"),
        ("added: {discovery: {A: {adapter: ges, option: {}}}}", "`recipes.A.option` is an unknown"),
        (
            "added: {discovery: {A: {adapter: ges, options: {l1: 1}}}}",
            "ges: `l1` is an unknown key",
        ),
        ("added: {discovery: {A: {adapter: ges, grid: {penalty: [x]}}}}", "`penalty`: .* not 'x'"),
        ("added: {discovery: {GES: {adapter: ges}}}", "already has GES"),
    ],
)
def test_a_wrong_parameter_is_refused_by_name(scratch, parameters, message):
    with pytest.raises(ValueError, match=message):
        with_parameters(scratch, parameters).settings("discovery")


def test_an_option_that_a_users_adapter_lacks_is_refused(scratch, monkeypatch):
    examples = str(Workspace.root / "examples" / "added")
    monkeypatch.setattr(methods, "__path__", [*methods.__path__, examples])
    entry = "added: {discovery: {A: {adapter: strong_pairs, options: {%s: 1, columns: ranks}}}}"
    assert "A" in with_parameters(scratch, entry % "threshold").settings("discovery").recipes
    with pytest.raises(ValueError, match=r"`treshold` is an unknown key\. `discover` takes table,"):
        with_parameters(scratch, entry % "treshold").settings("discovery")


def test_a_misspelt_field_of_a_recipe_is_an_error():
    with pytest.raises(TypeError, match="stepz"):
        replace(GradientSearch(steps=1), stepz=2)


def test_only_what_differs_from_the_profile_counts_as_changed():
    settings = QUICK.settings("discovery", nodes=30, rows=DISCOVERY.rows)
    assert settings.changed == {"nodes": [30]} and DISCOVERY.changed == {}


@pytest.mark.parametrize("chapter", QUICK.chapters)
def test_each_profile_is_valid_and_its_record_has_its_settings(chapter):
    for workspace in map(Workspace, PROFILES):
        settings = workspace.settings(chapter)
        if (record := Record.load(workspace.reference / chapter)).entries:
            assert type(settings).of(record.results()) == settings


def test_a_record_with_an_earlier_form_of_settings_opens_and_a_run_brings_it_up_to_date(
    scratch, needs_data
):
    old = Record.load(Path(__file__).with_name("saved") / "record-1" / "sachs")
    settings = QUICK.settings("sachs")
    with pytest.raises(ValueError, match="--minutes 0"):
        type(settings).of(old.results())
    needs_data("sachs")
    replanned, _ = planned("sachs", scratch, old)
    assert type(settings).of(replanned.record.results()) == settings
    assert replanned.record.entries == old.entries


@pytest.mark.parametrize("chapter", QUICK.chapters)
def test_every_headline_has_a_better_side(chapter):
    names = Record.load(QUICK.reference / chapter).results().metrics
    assert [name for name in names if not better_side(name, experiment_of(chapter).row)] == []


def switches(value, path=""):
    """Yield what picks a path through the code: each option that is a word or a Boolean."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from switches(inner, f"{path}.{name}")
    elif isinstance(value, bool | str) and path != ".graph":  # That names the data.
        yield path, value


def planned(chapter, workspace, record=None):
    jobs = {}
    run = Run(
        chapter, workspace, record or Record.load(workspace.reference / chapter), jobs.setdefault
    )
    run.first_round()
    run.second_round()
    return run, jobs


@pytest.mark.parametrize("chapter", [c for c in QUICK.chapters if claims_of(c)])
def test_quick_runs_every_path_behind_a_verdict(chapter, scratch, needs_data):
    """So the metric check would see a fault in any of them."""
    claims = standings({chapter: Record.load(FULL.reference / chapter).results()})
    judged = {key for first in claims for c in (first, first.fair) if c for key in c.runs.trial}
    needs_data(chapter, "full")
    full, quick = (planned(chapter, replace(scratch, profile=p))[1] for p in ("full", "quick"))

    def paths(jobs):
        trials = [job.trial for job in jobs]
        return {(t.function, *each) for t in trials for each in [(), *switches(dict(t.arguments))]}

    behind = [job for key, job in full.items() if key in judged]
    assert len(behind) > 0.9 * len(judged)  # Another processor may round a few tables otherwise.
    assert paths(behind) - paths(quick.values()) == set()


@pytest.mark.parametrize(
    ("chapter", "sizes"),
    [pytest.param(c, s, id=f"{c}-{s}") for c in SIZES for s in SIZES[c]["recorded"]],
)
def test_a_page_draws_a_part_of_its_experiment(chapter, sizes, needs_data, monkeypatch):
    """The trials come from the record."""

    def recorded(name, workspace, **options):
        return Run(name, workspace, Record.load(QUICK.reference / name), **options)

    needs_data(chapter)
    outputs = []
    monkeypatch.setattr(running, "Run", recorded)
    monkeypatch.setattr(text, "display", lambda output: outputs.append(output.data))
    names = {}
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        for cell in read_json(QUICK.notebook(chapter))["cells"]:
            tags = cell["metadata"].get("tags", ())
            if cell["cell_type"] == "code" and "show-input" not in tags:
                exec("".join(cell["source"]), names)
                names |= sizes if "parameters" in tags else {}
    shown = re.sub(r"<.*?>", " ", "\n".join(outputs), flags=re.DOTALL)
    assert "Such a run earns no verdict" in shown
    answer = next(place for place, output in enumerate(outputs) if "{div} answer" in output)
    assert any('<figure class="plot"' in output for output in outputs[answer:])
    assert re.findall(r".{0,40}\b(?:nan|NaN|inf|None)\b", shown) == []


def test_each_chapter_takes_its_own_settings_from_an_added_entrys_only(scratch):
    entry = "added: {discovery: {Mine: {adapter: empty, only: [ER2-10, %s]}}}"
    workspace = with_parameters(scratch, entry % "raw")
    assert workspace.settings("discovery").recipes["Mine"].only == ["ER2-10"]
    assert workspace.settings("leaderboard").recipes["Mine"].only == ["raw"]
    assert "Mine" not in workspace.settings("sachs").recipes
    with pytest.raises(ValueError, match=r"`only` of Mine is \['row'\]"):
        with_parameters(scratch, entry % "row").settings("leaderboard")


def test_a_side_experiment_at_full_size_takes_the_chapters_it_needs_from_the_record(
    scratch, needs_data, in_this_process
):
    needs_data("injection_survival", "full")
    sizes = {"seeds": 1, "rows": 60, "methods": "Boosting"}
    results = running.run("injection_survival", replace(scratch, profile="full"), **sizes)
    recorded = {name: {batch.recorded for batch in own.batches} for name, own in results.items()}
    assert recorded.pop("injection_survival") == {False} and [*recorded.values()] == [{True}] * 2


def test_saved_results_must_exist_and_take_no_sizes(scratch):
    with pytest.raises(ValueError, match=r"`saved` names .*nothing"):
        running.run("sachs", replace(scratch, saved="nothing"))
    with pytest.raises(ValueError, match="`seeds` cannot be given"):
        running.run("sachs", replace(scratch, saved="quick"), seeds=2)
