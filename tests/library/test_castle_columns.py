"""Names, labels, empty cells and codes for "missing"."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

import pc_engine as pce

BOTH = pce.Knowledge(require=[("a", "y"), ("b", "y"), ("y", "echo")])


def regressor(knowledge=None, **options):
    return pce.CastleRegressor(knowledge, random_state=0, **options)


def twins(rows=1500, seed=0):
    """y = a + b, where E[a | b] = 0.8 b. `echo` is an effect of y."""
    a, own, noise = np.random.default_rng(seed).normal(size=(3, rows))
    X = pd.DataFrame({"a": a, "b": 0.8 * a + 0.6 * own})
    y = (X.a + X.b + 0.3 * noise).rename("y")
    return X.assign(echo=y + np.roll(noise, 1)), y


def by_label(labels, rows=1500):
    rng = np.random.default_rng(0)
    label = rng.integers(labels, size=rows)
    return label, 2 * rng.normal(size=labels)[label] + 0.3 * rng.normal(size=rows)


@pytest.mark.parametrize(
    ("columns", "name", "target"),
    [
        (["x", "y", "z"], None, "y_"),
        (["y", "y_", "z"], "y", "y__"),
        ([0, 1, 2], 0, "0_"),
        (["a", 1, 2.5], None, "y"),
        ([("a", 1), ("a", 2), ("b", 1)], ("c", 1), ("c", 1)),
        (['a"b', "", "größe -> %"], "=SUM(A1)", "=SUM(A1)"),
    ],
)
def test_names_change_no_prediction(columns, name, target):
    X, y = twins(200)
    named = X.set_axis(pd.Index(columns), axis=1)
    net = regressor(epochs=5).fit(named, y.rename(name))
    assert list(net.graph_) == list(net.adjacency_) == [*columns, target]
    assert (net.predict(named) == regressor(epochs=5).fit(X, y).predict(X)).all()
    assert net.to_svg().count('class="node"') == 4
    with pytest.raises(pce.InputError, match="order"):
        net.predict(named.iloc[:, ::-1])


def test_names_that_are_one_as_text_are_refused():
    X, y = twins(200)
    with pytest.raises(pce.InputError, match="same name as text"):
        regressor().fit(X.set_axis([1, "1", 2], axis=1), y)


def test_an_empty_parent_is_filled_from_the_other_parents_and_from_nothing_else():
    net, (X, _) = regressor(BOTH).fit(*twins()), twins(300, seed=1)
    with pytest.warns(UserWarning, match="300 empty cell.* in 'a'"):
        filled = net.predict(X := X.assign(a=np.nan))
        assert (net.predict(X.assign(echo=1e9)) == filled).all()
        assert (net.predict(X.assign(echo=np.nan)) == filled).all()
        assert net.predict(X[:1]) == pytest.approx(filled[0], abs=1e-5)
    assert np.abs(filled - 1.8 * X.b).mean() < 0.12


def test_empty_training_cells_do_not_bias_the_mechanism():
    X, y = twins()
    X.loc[::3, "a"] = np.nan
    with pytest.warns(UserWarning, match="500 empty cell"):
        net = regressor(BOTH).fit(X, y)
    X, _ = twins(300, seed=1)
    assert np.abs(net.predict(X) - X.a - X.b).mean() < 0.12


def test_a_new_label_counts_as_an_empty_cell():
    label, y = by_label(3)
    X = pd.DataFrame({"ward": np.array(list("abc"))[label]})
    net = regressor().fit(X, y)
    with pytest.warns(UserWarning, match=r"2 empty cell.* and 1 cell.* new label \('d'\)"):
        found = net.predict(pd.DataFrame({"ward": ["d", None, " "]}))
    assert found[0] == found[1] == found[2]
    assert abs(found[0] - y.mean()) < 0.3 * y.std()


@pytest.mark.parametrize("name", ["state", "store_id"])
def test_many_labels_predict_however_they_are_written(name):
    label, y = by_label(80)
    X = pd.DataFrame({name: label if name == "store_id" else [f"s{i}" for i in label]})
    net = regressor().fit(X[:1200], y[:1200])
    assert net.score(X[1200:], y[1200:]) > 0.9
    with pytest.warns(UserWarning, match="^1 empty cell"):  # It turns whole numbers into floats.
        assert r2_score(y[1:], net.predict(X.mask(X.index.to_series() == 0))[1:]) > 0.9


def test_too_many_labels_are_refused():
    X = pd.DataFrame({"town": [f"t{i // 2}" for i in range(2002)]})
    with pytest.raises(pce.InputError, match=r"1,001 labels.*TargetEncoder"):
        regressor().fit(X, np.arange(2002.0))


def test_a_code_for_missing_is_refused_until_it_is_declared():
    X, y = twins(400)
    coded, empty = (X.assign(a=X.a.mask(X.index < 12, cell)) for cell in (-9999, np.nan))
    with pytest.raises(pce.InputError, match=r"missing=\{'a': \[-9999\]\}.*missing=\{'a': \[\]\}"):
        regressor().fit(coded, y)
    with pytest.warns(UserWarning, match="12 empty cell"):
        expected = regressor(BOTH).fit(empty, y).predict(empty)
        for missing in ({"a": [-9999]}, [-9999]):
            assert (regressor(BOTH, missing=missing).fit(coded, y).predict(coded) == expected).all()
    assert not regressor(BOTH, missing=[]).fit(coded, y).notes_


def test_a_code_that_training_never_saw_is_refused_only_in_a_parent():
    X, y = twins(400)
    net = regressor(BOTH).fit(X, y)
    with pytest.raises(pce.InputError, match="9999 in 'a'"):
        net.predict(X[:1].assign(a=9999))
    assert net.predict(X[:1].assign(echo=9999)) == net.predict(X[:1])
    assert net.predict(X[:1].assign(a=6)) > net.predict(X[:1])


def test_a_code_in_the_target_is_refused():
    X, y = twins(400)
    with pytest.raises(pce.InputError, match=r"9999 in 'y'\. If they are, leave those rows out"):
        regressor().fit(X, y.mask(y.index < 5, 9999))
    with pytest.raises(pce.InputError, match="`missing` gives for it in row 0, and 4 more"):
        pce.CastleClassifier(missing=["?"]).fit(X, ["?"] * 5 + ["a"] * 200 + ["b"] * 195)


@pytest.mark.parametrize(("missing", "message"), [(999, "as a list"), ({"ech": [9]}, "'echo'")])
def test_a_bad_declaration_is_named(missing, message):
    with pytest.raises(pce.InputError, match=message):
        regressor(missing=missing).fit(*twins(50))


def test_a_fitted_estimator_holds_no_cell():
    X, y = twins(200)
    stored = pickle.dumps(regressor(epochs=2).fit(X, y))
    assert not any(cell.tobytes() in stored for cell in X.join(y).to_numpy().ravel())
