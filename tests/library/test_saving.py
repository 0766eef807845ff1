import json
import pickle
from contextlib import suppress
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pc_engine as pce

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


@pytest.mark.parametrize("options", [{}, {"recipe": "paper", "epochs": 2}])
@pytest.mark.parametrize("names", [[0, 1], ['a"b', "=é"], [("x", 1), ("x", 2)]])
def test_a_model_comes_back_whole(tmp_path, options, names):
    values = np.random.default_rng(0).exponential(size=(200, 2)).cumsum(axis=1)
    table = pd.DataFrame(values, columns=pd.Index(names))
    model = pce.CausalModel(nx.DiGraph([names]), seed=3, **options).fit(table)
    model.save(tmp_path / "model")
    again = pce.load(tmp_path / "model")
    assert_frame_equal(again.sample(50), model.sample(50), check_exact=True)
    assert again.effect(*names) == model.effect(*names)
    assert_frame_equal(again.fit(table).sample(5), model.fit(table).sample(5))


def test_a_failed_save_leaves_the_old_file(old, tmp_path, monkeypatch):
    def fill_the_disk(file, **_):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    (path := tmp_path / "model.pce").write_text("before")
    monkeypatch.setattr(np, "savez_compressed", fill_the_disk)
    with pytest.raises(pce.InputError, match="No space left"):
        old.save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["before"]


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
    np.savez(tmp_path / "later.npz", description=np.frombuffer(b'{"format": 3}', np.uint8))
    with pytest.raises(pce.InputError, match=r"format 3\. Upgrade"):
        pce.load(tmp_path / "later.npz")


def test_a_model_without_its_rows_holds_none_and_says_what_it_cannot_do(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)).cumsum(axis=1))
    table.iloc[:9, 0] = np.nan
    model = pce.CausalModel(nx.DiGraph([(0, 1)])).fit(table, cluster=np.arange(300) // 3)
    model.save(path := tmp_path / "model", rows=False)
    with np.load(path) as stored:
        assert [name for name in stored if stored[name].size] == ["description"]
    again = pce.load(path)
    assert_frame_equal(again.explain(table.tail(), 1), model.explain(table.tail(), 1))
    for ask in (lambda: again.effect(0, 1), again.check, lambda: again.noise_):
        with pytest.raises(pce.InputError, match="saved without its rows"):
            ask()


def test_weights_clusters_interventions_kinds_and_notes_are_saved(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"z": rng.integers(4, size=400), "t": rng.normal(size=400)})
    table = table.assign(y=table.z + table.t + rng.normal(size=400))
    table.loc[0, "y"] = 9999
    model = pce.CausalModel(nx.DiGraph(["zt", "zy", "ty"]), kinds={"z": "category"})
    design = {"weights": rng.random(400), "cluster": np.arange(400) // 4}
    model.fit(table, **design, interventions={"y": np.arange(400) > 350}).save(tmp_path / "model")
    again = pce.load(tmp_path / "model")
    assert repr(again.effect("t", "y")) == repr(model.effect("t", "y"))
    assert again.fit(table).check().mechanisms.kind.z == "categorical"


def test_any_flipped_byte_is_bad_input_or_harmless(old, tmp_path):
    content, expected = (SAVED / "format-1.pce").read_bytes(), old.sample(3, seed=0)
    for place in [*range(60), *range(len(content) - 200, len(content))]:
        damaged = bytearray(content)
        damaged[place] ^= 0x41
        (path := tmp_path / "model").write_bytes(damaged)
        with suppress(pce.InputError):
            assert_frame_equal(pce.load(path).sample(3, seed=0), expected)
