import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import pc_engine as pce

QUICK = {"hidden": (12,), "epochs": 30, "learning_rate": 0.01, "random_state": 0}
TRUTH = nx.DiGraph([("age", "dose"), ("dose", "recovery"), ("recovery", "mood")])
TRUTH.add_node("noise")


def trial(rows=400, seed=0):
    u = np.random.default_rng(seed).normal(size=(5, rows))
    table = pd.DataFrame({"age": u[0], "dose": u[0] + u[1], "noise": u[2]})
    recovery = (2 * table.dose + u[3]).rename("recovery")
    return table.assign(mood=recovery + u[4]), recovery


# As with scikit-learn's own stochastic fits. `test_castle_weights.py` tests it within a margin.
NOT_EXACT = {"check_sample_weight_equivalence_on_dense_data": "Rows are drawn by their weight."}


@parametrize_with_checks(
    [pce.CastleRegressor(), pce.CastleClassifier()], expected_failed_checks=lambda _: NOT_EXACT
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_an_injected_dag_is_obeyed_and_gives_the_true_mechanism():
    net = pce.CastleRegressor(TRUTH, **QUICK).fit(*trial(2000))
    assert (net.graph_.edges, set(net.graph_)) == (TRUTH.edges, set(TRUTH))
    assert net.adjacency_.gt(0).sum(axis=None) == 3
    X, _ = trial(seed=1)
    assert np.abs(net.predict(X) - 2 * X.dose).mean() < 0.15


@settings(max_examples=15)
@given(
    seed=st.integers(0, 999), threshold=st.sampled_from([None, 0, 0.2]), classes=st.integers(1, 3)
)
def test_the_graph_is_a_dag_that_obeys_knowledge_and_binds_predictions(seed, threshold, classes):
    X, y = trial(80, seed)
    a, b, c, d, e = np.random.default_rng(seed).permutation(list(TRUTH)).tolist()
    known = pce.Knowledge(require=[(a, b)], forbid=[(c, d)], no_effects=[e])
    kind = pce.CastleRegressor if classes == 1 else pce.CastleClassifier
    y = y if classes == 1 else pd.qcut(y, classes, labels=False)
    net = kind(known, threshold=threshold, **QUICK | {"epochs": 3}).fit(X, y)
    graph, predict = net.graph_, getattr(net, "predict_proba", net.predict)
    assert nx.is_directed_acyclic_graph(graph) and list(graph) == [*X, "recovery"]
    assert graph.has_edge(a, b) and not graph.has_edge(c, d) and not graph.out_degree(e)
    others = [name for name in X if not graph.has_edge(name, "recovery")]
    assert (predict(X.assign(**dict.fromkeys(others, 1e30))) == predict(X)).all()


def test_validation_drops_an_unrelated_column_and_keeps_the_cause():
    X, y = trial(2000)
    net = pce.CastleRegressor(pce.Knowledge(no_effects=["mood"]), random_state=0).fit(X, y)
    assert net.graph_.has_edge("dose", "recovery") and not net.graph_.has_edge("noise", "recovery")
    assert net.threshold_ > 0


def test_an_expert_is_a_function_or_an_edited_file(tmp_path):
    X, y = trial()
    first = pce.CastleRegressor(**QUICK).fit(X, y)
    assert first.graph_.has_edge("mood", "recovery")
    pce.Knowledge.from_graph(first.graph_).save(path := tmp_path / "graph.yaml")
    path.write_text(path.read_text().replace("- [mood, recovery]\n", ""))

    def drop(graph):
        graph.remove_edge("mood", "recovery")
        return graph

    by_file, by_call = (pce.CastleRegressor(expert=e, **QUICK).fit(X, y) for e in (path, drop))
    assert by_file.graph_.edges == by_call.graph_.edges == drop(first.graph_).edges
    assert (by_file.predict(X.assign(mood=0)) == by_call.predict(X)).all()
    with pytest.raises(pce.InputError, match="cycle"):
        pce.CastleRegressor(expert=lambda graph: nx.compose(graph, graph.reverse())).fit(X, y)


def many_weak_causes(rows=1500):
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(rows, 8))
    X = pd.DataFrame(causes).add_prefix("x")
    return X, pd.Series(causes.sum(axis=1) + 0.3 * rng.normal(size=rows), name="price")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("threshold", [None, 0.01])
def test_the_target_keeps_what_predicts_it_even_if_equation_3_turns_those_edges(threshold):
    X, y = many_weak_causes()
    options = QUICK | {"threshold": threshold, "supervision": 0.3}
    net = pce.CastleRegressor(**options).fit(X, y)
    assert net.graph_.in_degree("price") == 8 and net.score(X, y) > 0.95


def test_a_cut_that_the_user_did_not_ask_for_says_what_it_costs():
    X, y = trial(2000)
    with pytest.warns(UserWarning, match="The graph cuts 'recovery' off from") as caught:
        net = pce.CastleRegressor(threshold=99, **QUICK).fit(X, 10 * y)
    note = str(caught[0].message)
    before, after = map(float, re.search(r"error .* from (\S+) to (\S+)\. ", note).groups())
    # With dose and mood the error is half of the noise's variance. With nothing it is y's own.
    assert (before, after) == pytest.approx((50, 100 * y.var()), rel=0.25)
    assert note in net.notes_ and "'dose'" in note
    with pytest.warns(UserWarning, match="raises its log loss"):
        pce.CastleClassifier(threshold=99, **QUICK).fit(X, y > 0)


@pytest.mark.filterwarnings("error")
def test_a_cut_that_the_user_asked_for_raises_no_warning():
    X, y = trial(2000)
    known = pce.Knowledge(forbid=[("mood", "recovery")])
    assert not pce.CastleRegressor(known, **QUICK).fit(X, y).notes_
    (note,) = (n for n in pce.CastleRegressor(expert=known, **QUICK).fit(X, y).notes_ if "off" in n)
    assert note.startswith("The expert cuts 'recovery' off from 'mood'")


def test_it_works_in_a_pipeline_and_a_grid_search():
    X, y = trial()
    steps = StandardScaler().set_output(transform="pandas"), pce.CastleClassifier(TRUTH, **QUICK)
    search = GridSearchCV(make_pipeline(*steps), {"castleclassifier__epochs": [1, 30]}, cv=2)
    search.fit(X, pd.cut(y, [-99, -1, 1, 99], labels=["low", "middle", "high"]))
    assert search.best_score_ > 0.7 and search.best_estimator_[-1].graph_.edges == TRUTH.edges
    assert set(search.predict(X)) == {"low", "middle", "high"}


def test_units_change_nothing_and_the_table_is_left_alone():
    X, y = trial()
    before, plain = X.copy(), pce.CastleRegressor(**QUICK).fit(X, y)
    scaled = pce.CastleRegressor(**QUICK).fit(X * [1, 1024, 1, 1], 8 * y)
    np.testing.assert_allclose(scaled.predict(X * [1, 1024, 1, 1]), 8 * plain.predict(X))
    pd.testing.assert_frame_equal(X, before)


def test_a_real_tables_columns():
    X, y = trial()
    X["ward"] = np.resize(["north", "east", "west"], len(X))
    X["smokes"] = np.where(X.noise > 0, "yes", "no")
    X["patient_id"], X["when"] = range(len(X)), pd.date_range("2020", periods=len(X))
    X["note"], X["site"], X["twice"] = [f"seen {i}" for i in range(len(X))], 1, 2 * X.age
    X.loc[3, "dose"] = X.loc[4, "ward"] = None
    with pytest.warns(UserWarning):
        net = pce.CastleRegressor(random_state=0).fit(X, y := y + 9 * X.ward.eq("east").to_numpy())
    notes = " ".join(net.notes_)
    for part in ("'patient_id'", "'note'", "'site'", "2 empty cell", "'age', 'twice'"):
        assert part in notes
    assert not any(net.graph_.degree(name) for name in ("patient_id", "note", "site"))
    assert net.adjacency_.at["when", "recovery"] < net.adjacency_.at["dose", "recovery"]
    assert net.graph_.has_edge("ward", "recovery") and net.score(X[5:], y[5:]) > 0.9


def test_a_notebook_draws_the_graph_and_names_stay_text():
    X, y = trial()
    net = pce.CastleRegressor(pce.Knowledge(require=[("dose", "recovery")]), **QUICK)
    assert "<svg" not in net._repr_html_()
    with pytest.warns(UserWarning, match="Constant"):
        net.fit(X.assign(**{"<script>alert(1)": 1}), y)
    assert net.to_svg().count('class="edge"') == net.graph_.number_of_edges()
    for page in (net._repr_html_(), net._repr_mimebundle_()["text/html"]):
        assert net.to_svg() in page and "Constant" in page and "<script>alert" not in page


def test_a_refused_fit_does_not_leave_half_of_the_last_one():
    X, y = trial()
    net = pce.CastleRegressor(**QUICK).fit(X, y)
    with pytest.raises(pce.InputError):
        net.fit(X.assign(age=np.inf), y + 100)
    with pytest.raises(NotFittedError):
        net.predict(X)


def with_cell(table, value):
    table = table.astype(object if isinstance(value, str) else float)
    table.iloc[7] = value
    return table


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda X, y: (with_cell(X, np.inf), y), {}, "'age' is infinite in row 7"),
        (lambda X, y: (with_cell(X, "n/a"), y), {}, "'age' is not numeric: row 7"),
        (lambda X, y: (X, with_cell(y, np.nan)), {}, "'recovery' is NaN or infinity in row 7"),
        (lambda X, y: (X.assign(age=np.nan), y), {}, "'age' is empty"),
        (lambda X, y: (X[:0], y[:0]), {}, "0 rows"),
        (lambda X, y: (X[:4], y[:4]), {}, "At least 5 rows"),
        (lambda X, y: (X, y[1:]), {}, "400 rows, but"),
        (lambda X, y: (X, y.rename("dose")), {"knowledge": TRUTH}, "both the target and"),
        (lambda X, y: (X, y.gt(0).map({True: "yes", False: "no"})), {}, "CastleClassifier"),
        (lambda X, y: (np.zeros((400, 201)), y), {}, "at most 200"),
        (lambda X, y: (X.assign(age=1), y), {"knowledge": TRUTH}, "'age' is constant"),
        (lambda X, y: (X, y.rename("Recovery")), {"knowledge": TRUTH}, "mean 'Recovery'"),
        (lambda X, y: (X, y), {"learning_rate": 1e9}, "Lower learning_rate"),
        (lambda X, y: (X, y), {"validation_fraction": 1}, "between 0 and 1"),
    ],
)
def test_bad_input_is_named(spoil, options, message):
    with pytest.raises(pce.InputError, match=message):
        pce.CastleRegressor(**QUICK | options).fit(*spoil(*trial()))


def test_a_date_predicts_by_its_weekday():
    days = pd.DataFrame({"day": pd.date_range("2020", periods=700)})
    y = 5.0 * (days.day.dt.day_of_week >= 5) + np.random.default_rng(0).normal(size=700)
    net = pce.CastleRegressor(random_state=0).fit(days[:560], y[:560].rename("sales"))
    assert net.score(days[560:], y[560:]) > 0.7
