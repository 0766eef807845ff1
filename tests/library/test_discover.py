import subprocess
import sys
import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.linalg
import torch
from hypothesis import given
from hypothesis import strategies as st

import pc_engine as pce
from pc_engine.graphs.acyclic import break_cycles


def chain(rows=1000):
    u = np.random.default_rng(0).normal(size=(4, rows))
    b = 1.5 * u[0] + u[1]
    return pd.DataFrame({"c": 5 - b + u[2], "a": u[0], "alone": u[3], "b": b})


def quickly(table, **options):
    return pce.discover(table, method="gradient", **{"steps": 20} | options)


def test_it_finds_a_chain_and_hands_it_to_a_causal_model():
    found = pce.discover(table := chain(10_000), method="gradient")
    assert list(found.dag) == list(table)
    assert found.edges[["source", "target"]].to_numpy().tolist() == [["a", "b"], ["b", "c"]]
    np.testing.assert_allclose(found.edges.weight, [1.5, -1], atol=0.15)
    assert "2 edges" in repr(found) and "other units" in repr(found)
    model = pce.CausalModel(found, mechanism="linear").fit(table)
    assert model.sample(5000, do={"a": 2}).c.mean() == pytest.approx(2, abs=0.2)


def test_it_is_adamw_on_the_papers_objective():
    x = (chain() - chain().mean()).to_numpy()
    a = torch.zeros(4, 4, dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.AdamW([a], 5e-3, weight_decay=1e-4)
    for _ in range(50):
        w = a.detach().numpy()
        gradient = (
            x.T @ (x @ w - x) / len(x) + 5e-6 * np.sign(w) + 400 * scipy.linalg.expm(w * w).T * w
        )
        a.grad = torch.tensor(gradient * (1 - np.eye(4)))
        optimizer.step()
    np.testing.assert_allclose(
        quickly(chain(), steps=50, batch_size=1000).weights, a.detach(), atol=1e-8
    )


@given(seed=st.integers(0, 999), columns=st.integers(1, 7))
def test_it_always_returns_a_dag_and_names_what_it_cut(seed, columns):
    rng = np.random.default_rng(seed)
    data = rng.normal(size=(80, columns)) @ rng.normal(size=(columns, columns))
    with warnings.catch_warnings(action="ignore"):
        found = quickly(data, threshold=0, acyclicity=0)
    assert nx.is_directed_acyclic_graph(found.dag)
    assert list(found.dag) == list(range(columns))
    assert len(found.edges) + found.notes[0].count("→") == columns * (columns - 1)


def test_the_weakest_edge_of_a_cycle_goes():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("a", "b", -2), ("b", "c", 0.5), ("c", "a", 1), ("c", "d", 0.1)])
    assert break_cycles(graph) == [("b", "c")]
    assert set(graph.edges) == {("a", "b"), ("c", "a"), ("c", "d")}


def test_the_seed_fixes_the_result():
    first, again, other = (quickly(chain(), seed=seed).weights for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)


def test_a_constant_column_is_left_isolated():
    with pytest.warns(UserWarning, match="Constant.*'site'"):
        found = quickly(chain().assign(site=3), steps=500)
    assert found.dag.degree["site"] == 0 < len(found.edges)


def test_one_empty_cell_costs_one_row():
    table = chain().astype("Float64")
    table.loc[7, "a"] = pd.NA
    with pytest.warns(UserWarning, match="1 empty cell"):
        assert quickly(table).weights.equals(quickly(chain().drop(7)).weights)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (chain().eval("copy = 100 * a"), "'a', 'copy' is a copy"),
        (chain().eval("total = a + c"), "'c', 'a', 'total' is a copy or a weighted sum"),
        (chain().assign(a=lambda t: t.a.mask(t.index == 4, np.inf)), "'a' is infinite in row 4"),
        (chain().assign(blank=np.nan), "'blank' is empty"),
        (chain().assign(smoker="yes"), "'smoker' is not numeric: row 0 holds 'yes'"),
        (chain().assign(day=pd.Timestamp("2020-01-01")), "'day' is not numeric"),
        (chain().set_axis(list("aabc"), axis=1), "More than one column is called 'a'"),
        (chain().head(0), "0 rows"),
        (chain(3), "At least 40 complete rows"),
        (np.ones((2, 301)), "at most 300 columns"),
        ("table.csv", "DataFrame"),
    ],
)
def test_a_bad_table_is_named(table, message):
    with pytest.raises(pce.InputError, match=message):
        quickly(table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "gradients"}, "Did you mean 'gradient'"),
        ({"steps": 5}, "name the method"),
        ({"method": "gradient", "treshold": 1}, "Did you mean 'threshold'"),
        ({"method": "gradient", "l1": -1}, "l1 must be"),
        ({"method": "gradient", "learning_rate": 100}, "learning rate"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(pce.InputError, match=message):
        pce.discover(chain(), **options)


def test_names_load_lazily():
    code = "import sys, pc_engine as p; p.discover, p.InputError; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert all(getattr(pce, name).__name__ == name for name in pce.__all__)
