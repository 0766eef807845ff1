import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import pc_engine as pce
from pc_engine.scm import mechanisms
from pc_engine.scm.columns import Column
from pc_engine.scm.equations import counterfactual
from pc_engine.scm.solvers.predictive_coding.network import Network

GRAPH = nx.DiGraph([("age", "dose"), ("age", "recovery"), ("dose", "recovery")])


def trial(rows=3000, seed=0, dose=None):
    u = np.random.default_rng(seed).normal(size=(3, rows))
    age = 50 + 10 * u[0]
    dose = 0.1 * age + 0.5 * u[1] if dose is None else np.full(rows, float(dose))
    return pd.DataFrame({"age": age, "dose": dose, "recovery": 3 * dose - 0.4 * age + 2 * u[2]})


@pytest.fixture(scope="module")
def model():
    return pce.CausalModel(GRAPH, mechanism="linear").fit(trial())


def test_the_fit_is_least_squares(model):
    table = trial()
    design = np.column_stack([table.age, table.dose, np.ones(len(table))])
    slopes, *_ = np.linalg.lstsq(design, table.recovery)
    noise = model.abduce(table).recovery
    np.testing.assert_allclose(noise - noise.mean(), table.recovery - design @ slopes, atol=0.03)
    np.testing.assert_allclose(model.noise_.sd, [10, 0.5, 2], rtol=0.04)
    np.testing.assert_allclose(model.energy(table), 1 / 2, rtol=0.01)


@pytest.mark.parametrize("dose", [None, 6])
def test_samples_follow_the_true_scm(model, dose):
    ours = model.sample(50_000, do={"dose": dose} if dose else None, seed=1)
    truth = trial(50_000, 2, dose)
    np.testing.assert_allclose(
        ours.mean(), truth.mean(), atol=0.55
    )  # 3 standard errors of the fit.
    np.testing.assert_allclose(ours.cov(), truth.cov(), rtol=0.1, atol=0.1)


def test_counterfactuals_follow_the_true_scm(model):
    ours = model.counterfactual(trial(100, 3), do={"dose": 4})
    assert_frame_equal(ours, trial(100, 3, dose=4), atol=0.4)


@pytest.mark.parametrize(
    ("recipe", "epochs"), [("default", None), ("annealed", None), ("paper", 40)]
)
def test_an_mlp_learns_a_curve(recipe, epochs):
    x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    table = pd.DataFrame({"x": x, "y": x**2 + 0.3 * noise})
    model = pce.CausalModel(nx.DiGraph(["xy"]), mechanism="mlp", recipe=recipe, epochs=epochs)
    model.fit(table)
    assert (model.counterfactual(table, {"x": 1}).y - (1 + 0.3 * noise)).abs().mean() < 0.08


def random_model(seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(5)
    edges = np.triu(rng.random((5, 5)) < 0.5, 1)[np.ix_(order, order)]
    dag = nx.DiGraph(edges)
    table = pd.DataFrame(rng.normal(size=(40, 5)) * 10.0 ** rng.integers(-3, 6, 5))
    return dag, table, pce.CausalModel(dag, epochs=2 if seed % 2 else None, seed=seed).fit(table)


@given(seed=st.integers(0, 999), node=st.integers(0, 4))
def test_a_counterfactual_with_no_change_returns_the_facts(seed, node):
    _, table, model = random_model(seed)
    assert_frame_equal(model.counterfactual(table, {}), table, check_exact=True)
    assert ((model.counterfactual(table, {node: table[node]}) - table) / table.std()).abs().max(
        axis=None
    ) < 1e-5


@given(seed=st.integers(0, 999), node=st.integers(0, 4))
def test_descendants_move_and_nothing_else_does(seed, node):
    dag, table, model = random_model(seed)
    do = {node: table[node].mean()}
    for before, after in [
        (table, model.counterfactual(table, do)),
        (model.sample(40, seed=0), model.sample(40, do=do, seed=0)),
    ]:
        assert set(table.columns[(before != after).any()]) == {node} | nx.descendants(dag, node)


@pytest.mark.parametrize("hidden", [(), (16, 16)])
def test_abduction_and_prediction_equal_plain_relaxation(hidden):
    parents = [[], [0], [0, 1]]
    network = Network(parents, hidden, [0])
    facts, value = torch.randn(2, 8, 3, generator=torch.Generator().manual_seed(0))
    rows, x, u = facts.double().numpy(), network.observed, network.exogenous
    columns = [Column.plain(j, j, rows[:, j], standardise=False) for j in range(3)]
    model = [
        network.equation(0, c, [columns[j] for j in parents[c.position]], rows) for c in columns
    ]

    relaxed = network.graph.relax({x: facts}, flat=u, steps=600)
    noise = torch.cat([relaxed[n] for n in u], 1)
    np.testing.assert_allclose(np.transpose([e.noise(rows) for e in model]), noise, atol=1e-4)
    relaxed = network.graph.relax({u: noise}, {x[1]: value[:, 0]}, steps=600)
    answer = counterfactual(model, rows, {1: value[:, 0].numpy()}, np.random.default_rng(0))
    np.testing.assert_allclose(answer, torch.cat([relaxed[n] for n in x], 1), atol=1e-4)


def test_the_default_fit_is_where_the_cores_local_updates_lead():
    x, noise = np.random.default_rng(0).normal(size=(2, 400))
    table = pd.DataFrame({"x": x, "y": np.tanh(2 * x) + 0.2 * noise})
    fit = pce.CausalModel(nx.DiGraph(["xy"]), mechanism="spline").fit(table)._fit
    mechanism = fit.equations[1].mechanism
    features = mechanism.features(fit.rows)
    graph = pce.PCGraph({"features": features.shape[1], "y": 1}, [("features", "y")], bias=False)
    optimizer = torch.optim.SGD(graph.parameters(), 0.3, momentum=0.95)
    for _ in range(1500):
        graph.learn(optimizer, given={"y": table.y.to_numpy(copy=True)}, do={"features": features})
    assert mechanism.form == "spline"
    np.testing.assert_allclose(graph.weight("features", "y"), mechanism.weights, atol=1e-3)


def test_chunks_do_not_change_the_answer(model, monkeypatch):
    facts = trial(50)
    whole = model.counterfactual(facts, {"dose": facts.dose.to_numpy()[::-1]})
    monkeypatch.setattr(mechanisms, "CHUNK", 7)
    assert_frame_equal(model.counterfactual(facts, {"dose": facts.dose.to_numpy()[::-1]}), whole)


@pytest.mark.parametrize("mechanism", ["linear", "mlp"])
def test_a_stack_gives_each_model_the_fit_it_would_have_alone(mechanism):
    tables, epochs = [trial(300, seed) for seed in range(3)], []
    models = [pce.CausalModel(GRAPH, mechanism=mechanism, epochs=5, seed=s) for s in range(3)]
    pce.CausalModel.fit_together(models, tables, callback=epochs.append)
    assert epochs == [1, 2, 3, 4, 5]
    for seed, (model, table) in enumerate(zip(models, tables, strict=True)):
        alone = pce.CausalModel(GRAPH, mechanism=mechanism, epochs=5, seed=seed).fit(table)
        assert_frame_equal(model.sample(20), alone.sample(20), atol=1e-3)


def test_units_do_not_matter(model):
    rescaled = pce.CausalModel(GRAPH, mechanism="linear").fit(trial() * [1e6, 1, 1e-6])
    assert_frame_equal(
        rescaled.sample(20, seed=0) / [1e6, 1, 1e-6], model.sample(20, seed=0), atol=1e-3
    )


def test_a_fit_leaves_the_table_and_torchs_random_state_alone():
    table, state = trial(50).assign(note="text"), torch.get_rng_state()
    model = pce.CausalModel(GRAPH, epochs=1).fit(table)
    assert_frame_equal(table, trial(50).assign(note="text"))
    assert torch.get_rng_state().equal(state)
    assert not model.sample(5).equals(model.sample(5))


def test_constant_and_isolated_columns_are_kept():
    graph = nx.DiGraph([("site", "dose")])
    graph.add_node("age")
    sample = pce.CausalModel(graph, epochs=2).fit(trial(50).assign(site=0.1)).sample(5)
    assert list(sample) == ["age", "dose", "site"]
    np.testing.assert_allclose(sample.site, 0.1)


def test_training_leaves_out_rows_with_empty_cells_and_counts_them():
    table = trial(50)
    table.loc[3, "dose"] = np.nan
    with pytest.warns(UserWarning, match="1 empty cell.*'dose': left out 1 of 50 rows"):
        model = pce.CausalModel(GRAPH, epochs=1).fit(table)
    assert model.sample(5).notna().all(axis=None)


def test_a_do_far_outside_the_data_is_answered_with_a_warning(model):
    with pytest.warns(UserWarning, match="far outside the data"):
        assert model.sample(5, do={"dose": 100}).recovery.min() > 200


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: pce.CausalModel(nx.DiGraph(["ab", "ba"])), "cycle 'a' → 'b' → 'a'"),
        (lambda m: pce.CausalModel([("x", "y")]), "a networkx graph"),
        (lambda m: pce.CausalModel(GRAPH, recipe="papers"), "Did you mean 'paper'"),
        (lambda m: pce.CausalModel(GRAPH).sample(1), "not fitted"),
        (lambda m: pce.CausalModel(nx.DiGraph([("age", "doze")])).fit(trial()), "mean 'dose'"),
        (lambda m: pce.CausalModel(GRAPH).fit(trial(3)), "At least 4 rows"),
        (lambda m: pce.CausalModel(GRAPH, recipe="paper").fit(trial() * 1e30), "diverged"),
        (lambda m: m.sample(5, do={"Dose": 1}), "Did you mean 'dose'"),
        (lambda m: m.sample(5, do={"dose": "high"}), "finite number"),
        (lambda m: m.sample(5, do={"dose": None}), "finite number"),
        (lambda m: m.sample(5, do={"dose": [4, 5]}), "each of 5 rows"),
        (lambda m: m.sample(0), "rows must be"),
        (lambda m: m.counterfactual(trial(3), {"dose": trial(3).dose[::-1]}), "another index"),
        (
            lambda m: m.fit_together([pce.CausalModel(GRAPH, epochs=1)] * 2, [trial(9), trial(8)]),
            "same",
        ),
    ],
)
def test_bad_input_is_named(model, call, message):
    with pytest.raises(pce.InputError, match=message):
        call(model)


@pytest.mark.parametrize("mechanism", ["linear", "mlp"])
@pytest.mark.parametrize("recipe", ["paper", "annealed"])
def test_a_trained_model_answers_by_relaxation_and_agrees_with_the_closed_form(
    recipe, mechanism, monkeypatch
):
    model = pce.CausalModel(GRAPH, recipe=recipe, mechanism=mechanism, epochs=3).fit(trial(300))
    relax, calls = pce.PCGraph.relax, []
    monkeypatch.setattr(pce.PCGraph, "relax", lambda *a, **k: calls.append(1) or relax(*a, **k))
    fit, facts, do = model._fit, trial(20, 1), {0: np.array([45.0])}
    rows, rng = facts.to_numpy(), np.random.default_rng
    drawn, z = np.full((20, 3), 45.0), rng(0).standard_normal((20, 3))
    for e in fit.equations[1:]:
        drawn[:, e.position] = e.expected(drawn)[:, 0] + e.kind.mean + e.kind.sd * z[:, e.position]
    closed = [
        np.transpose([equation.noise(rows) for equation in fit.equations]),
        counterfactual(fit.equations, rows, do, rng(0)),
        drawn,
    ]
    relaxed = [
        model.abduce(facts),
        model.counterfactual(facts, {"age": 45}),
        model.sample(20, do={"age": 45}, seed=0),
    ]
    np.testing.assert_allclose(relaxed, closed, atol=1e-4)
    assert len(calls) == 4  # A counterfactual abduces, and then predicts.
