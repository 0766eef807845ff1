import json
import pickle
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pc_engine as pce
from pc_engine.command.main import main

SAVED = Path(__file__).parent / "saved"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def old():
    return pce.load(SAVED / "format-1.pce")


def test_a_file_of_format_1_gives_the_answers_that_it_gave_when_it_was_saved(old):
    answers = json.loads((SAVED / "format-1.json").read_text())
    facts = pd.DataFrame(answers["facts"])
    found = old.counterfactual(facts, {"x": 1})[["curve", "bend"]]
    assert_frame_equal(found, pd.DataFrame(answers["counterfactual"]))
    # Its energies were in deviations of each number, and are now in those of the number's noise.
    units = {
        e.column.name: (e.kind.sd / e.column.scale) ** 2 if e.kind.name == "continuous" else 1
        for e in old._fit.equations
    }
    energies = old.energy(facts) * pd.Series(units)
    assert energies.to_dict() == pytest.approx(answers["energy"], rel=1e-3)
    assert old.check().mechanisms.iloc[:, :3].to_dict("index") == answers["mechanisms"]
    effect = old.effect("x", "curve", control=0, treated=1)
    assert effect.value == pytest.approx(answers["effect"])
    assert effect.open_edges == (("x", "curve"),)


def test_files_of_format_2_give_the_answers_that_they_gave_when_they_were_saved(tmp_path):
    answers = json.loads((SAVED / "format-2.json").read_text())
    facts = pd.DataFrame(answers["facts"])
    whole, bare = (pce.load(SAVED / f"format-2{end}.pce") for end in ("", "-no-rows"))
    whole.save(tmp_path / "model", rows=True)
    again = pce.load(tmp_path / "model")
    for model in (whole, bare, again):
        found = model.counterfactual(facts, {"t": 1 - facts.t}).y
        assert found.tolist() == pytest.approx(answers["counterfactual"])
        assert_frame_equal(model.sample(3, seed=0), pd.DataFrame(answers["sample"]))
    for model in (whole, again):
        effect = model.effect("t", "y")
        # An effect is estimated afresh from the stored rows, by today's estimator.
        value, low, high = answers["effect"]
        assert effect.value == pytest.approx(value, abs=(high - low) / 10)
        assert effect.high - effect.low == pytest.approx(high - low, rel=0.6)
        assert set(answers["notes"]) <= set(effect.notes)


def test_an_old_model_is_not_passed_off_as_one_that_holds_no_cell(old, tmp_path):
    with pytest.raises(pce.InputError, match="hold cells of the table"):
        old.save(tmp_path / "model")
    with pytest.raises(pce.InputError, match="nothing by which to know its table"):
        pce.load(SAVED / "format-2-no-rows.pce", pd.DataFrame({"z": [1]}))


@pytest.mark.parametrize("options", [{}, {"recipe": "paper", "epochs": 2}])
@pytest.mark.parametrize("names", [[0, 1], ['a"b', "=é"], [("x", 1), ("x", 2)]])
def test_a_model_comes_back_whole(tmp_path, options, names):
    values = np.random.default_rng(0).exponential(size=(200, 2)).cumsum(axis=1)
    table = pd.DataFrame(values, columns=pd.Index(names))
    model = pce.CausalModel(nx.DiGraph([names]), seed=3, **options).fit(table)
    model.save(tmp_path / "model")
    again = pce.load(tmp_path / "model", table)
    assert_frame_equal(again.sample(50), model.sample(50), check_exact=True)
    assert again.effect(*names) == model.effect(*names)
    assert_frame_equal(again.fit(table).sample(5), model.fit(table).sample(5))


class Trap:
    def __reduce__(self):
        return pytest.fail, ("The file was unpickled.",)


def test_other_files_are_refused_and_never_unpickled(tmp_path):
    (tmp_path / "pickle").write_bytes(pickle.dumps(Trap()))
    (tmp_path / "cut").write_bytes((SAVED / "format-1.pce").read_bytes()[:2000])
    np.savez(tmp_path / "objects.npz", description=np.array([Trap()]))
    for path in tmp_path.iterdir():
        with pytest.raises(pce.InputError, match=f"{path.name}: It is not a saved model"):
            pce.load(path)
    np.savez(tmp_path / "later.npz", description=np.frombuffer(b'{"format": 4}', np.uint8))
    with pytest.raises(pce.InputError, match=r"format 4\. Upgrade"):
        pce.load(tmp_path / "later.npz")


def test_a_model_without_its_rows_holds_none_and_says_what_it_cannot_do(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)).cumsum(axis=1))
    table.iloc[:9, 0] = np.nan
    model = pce.CausalModel(nx.DiGraph([(0, 1)])).fit(table, cluster=np.arange(300) // 3)
    model.save(path := tmp_path / "model")
    with np.load(path) as stored:
        assert [name for name in stored if stored[name].size] == ["description"]
    again = pce.load(path)
    assert_frame_equal(again.explain(table.tail(), 1), model.explain(table.tail(), 1))
    for ask in (lambda: again.effect(0, 1), again.check, lambda: again.noise_):
        with pytest.raises(pce.InputError, match="saved without its rows"):
            ask()


@pytest.fixture(scope="module")
def survey():
    """A table with a wild cell, empty ones and a rare label, and what `fit` takes beside it."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"z": rng.integers(4, size=400), "t": rng.normal(size=400)})
    table = table.assign(y=table.z + table.t + rng.normal(size=400))
    table.loc[0, "y"], table.loc[1, "z"], table.loc[2:6, "t"] = 9876, 7, np.nan
    design = {"weights": rng.random(400), "cluster": np.arange(400) // 4}
    design["interventions"] = {"y": np.arange(400) > 350}
    model = pce.CausalModel(nx.DiGraph(["zt", "zy", "ty"]), kinds={"z": "category"})
    return model.fit(table, **design), table, design


@pytest.mark.parametrize("rows", [True, False])
def test_weights_clusters_interventions_kinds_and_notes_come_back(survey, tmp_path, rows):
    model, table, design = survey
    model.save(path := tmp_path / "model", rows=rows)
    again = pce.load(path) if rows else pce.load(path, table, **design)
    assert again.effect("t", "y") == model.effect("t", "y")
    assert_frame_equal(again.noise_, model.noise_)
    assert_frame_equal(again.fill(table.head(9)), model.fill(table.head(9)))
    assert again.fit(table).check().mechanisms.kind.z == "categorical"


def test_a_design_that_was_no_column_is_asked_for_and_checked(survey, tmp_path):
    model, table, design = survey
    model.save(path := tmp_path / "model")
    with pytest.raises(pce.InputError, match="fitted with 'weights'"):
        pce.load(path, table, **design | {"weights": None})
    for other in (
        {"weights": design["weights"][::-1]},
        {"cluster": np.arange(400) // 5},
        {"interventions": {"t": design["interventions"]["y"]}},
    ):
        with pytest.raises(pce.InputError, match="not fitted with these"):
            pce.load(path, table, **design | other)
    with pytest.raises(pce.InputError, match="Pass the table too"):
        pce.load(path, **design)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t.head(399), "399 rows, not 400"),
        (lambda t: t[::-1], "order of the rows"),
        (lambda t: t.assign(y=t.y + 0.001 * (t.index == 30)), "a cell differs"),
        (lambda t: t.fillna(0), "a cell differs"),
        (lambda t: t.assign(z=t.z.replace(3, 5)), "other labels"),
        (lambda t: t.drop(columns="t"), "No column 't'"),
    ],
)
@pytest.mark.parametrize("rows", [True, False])
def test_another_table_is_refused(survey, tmp_path, change, cause, rows):
    model, table, design = survey
    model.save(path := tmp_path / "model", rows=rows)
    with pytest.raises(pce.InputError, match=f"not the table .*{cause}"):
        pce.load(path, change(table), **design)


def test_the_table_is_known_again_after_a_spreadsheet_has_saved_it(survey, tmp_path):
    model, table, design = survey
    model.save(path := tmp_path / "model")
    table.assign(more=1).iloc[:, ::-1].to_csv(tmp_path / "t.csv", index=False, float_format="%.15g")
    again = pce.load(path, pce.read_table(tmp_path / "t.csv"), **design)
    assert again.effect("t", "y").value == pytest.approx(model.effect("t", "y").value)


def test_query_finds_the_table_or_says_how_to_name_it(survey, tmp_path, monkeypatch, capsys):
    def run(line, status=0):
        assert main(line.split()) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    monkeypatch.chdir(tmp_path)
    table = survey[1].assign(w=survey[2]["weights"])
    table.to_csv("data.csv", index=False, sep=";", decimal=",")
    Path("g.dot").write_text("digraph {z -> t -> y; z -> y}")
    fit = "fit data.csv --decimal , --graph g.dot --kinds z=category --weights w"
    run(f"{fit} --out bare")
    run(f"{fit} --rows --out whole")
    effect, rare = "--treatment t --outcome y", "--do z=7 --rows 3"
    expected = run(f"query whole {effect}")
    assert "the model's table" in run("query bare --out data.csv", 2)
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert run(f"query ../bare {effect}") == expected
    assert run(f"query ../bare {rare}") == run(f"query ../whole {rare}")
    table.assign(y=-table.y).to_csv("../data.csv", index=False, sep=";", decimal=",")
    assert "data.csv: This is not the table" in run(f"query ../bare {effect}", 2)
    Path("../data.csv").unlink()
    assert "--data" in run(f"query ../bare {effect}", 2)
    assert "its table, in `load` or with --data" in run(f"query ../bare {rare}", 2)
    assert run("query ../bare --rows 3") == run("query ../whole --rows 3")
    table.to_parquet("moved.parquet")
    assert run(f"query ../bare {effect} --data moved.parquet") == expected


@pytest.mark.parametrize("version", [1, 2, 3])
def test_any_flipped_bit_is_bad_input_or_harmless(survey, tmp_path, version):
    def held(path):
        fit = pce.load(path)._fit
        return fit.rows, fit.draws, fit.weights, fit.clusters, fit.intervened, fit.notes

    survey[0].save(tmp_path / "format-3.pce", rows=True)
    whole = (tmp_path if version == 3 else SAVED) / f"format-{version}.pce"
    content, expected, refused = whole.read_bytes(), held(whole), 0
    # The archive's directory, which no checksum covers, comes last.
    for place, bit in product([*range(60), *range(-400, 0)], (1, 64)):
        damaged = bytearray(content)
        damaged[place] ^= bit
        (path := tmp_path / "model").write_bytes(damaged)
        try:
            np.testing.assert_equal(held(path), expected)
        except pce.InputError:
            refused += 1
    assert refused > 100
