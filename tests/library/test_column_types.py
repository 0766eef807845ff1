"""Quoted labels, open-ended counts, durations, Stata's labels, and other libraries' frames."""

import csv

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import pc_engine as pce
from pc_engine.data.spreadsheets import to_csv

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GRAPH = nx.DiGraph([("z", "t"), ("z", "y"), ("t", "y")])
DAY = pd.Timedelta(days=1)


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "data.csv").write_text(text, encoding="utf-8")
        return pce.read_table(tmp_path / "data.csv")

    return read


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column]


def study(rows=600):
    """The effect of t on y is 2."""
    z, u, v = np.random.default_rng(0).normal(size=(3, rows))
    t = (z + u > 0).astype(int)
    return pd.DataFrame({"z": z, "t": t, "y": 20 + 2 * t + 3 * z + v / 2})


@pytest.mark.parametrize("separator", ",;\t ")
def test_na_in_quote_marks_is_a_label_as_r_writes_it(read, separator):
    lines = ['"NA","land","v"', *['"a","NA",1.5', '"Nan",NA,NA', '"b","ZA",2.5'] * 3]
    table = read("\n".join(lines).replace(",", separator))
    assert cells(table["NA"]) == ["a", "Nan", "b"] * 3
    assert cells(table.land) == ["NA", None, "ZA"] * 3
    assert cells(table.v) == [1.5, None, 2.5] * 3


@pytest.mark.parametrize("quoting", [csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
def test_a_writer_may_put_its_empty_cells_in_quote_marks(read, quoting):
    table = pd.DataFrame({"land": ["ZA", None, "BW"] * 3, "v": [1.5, 2.5, None] * 3})
    assert_frame_equal(read(table.to_csv(index=False, na_rep="NA", quoting=quoting)), table)


def test_where_all_is_quoted_na_is_a_label_only_among_codes(read):
    text = '"land","ill","v"\n' + '"ZA","no","1"\n"NA","yes","2"\n' * 3
    assert cells(read(text).land) == ["ZA", "NA"] * 3
    table = read(text.replace("no", "NA"))
    assert cells(table.land) == ["ZA", None] * 3 and cells(table.ill) == [None, "yes"] * 3


def test_our_own_csv_keeps_namibia(read):
    table = pd.DataFrame({"land": ["NA", None, "ZA"] * 3, "v": [1.5, 2.5, None] * 3})
    assert_frame_equal(read(to_csv(table)), table)


@pytest.mark.parametrize(
    "order",
    [
        [*map(str, range(10)), "10+"],
        ["<1", "1", "2", "10", ">10"],
        ["0", "<5", "5", "6", "12"],
        ["0", "1-2", "3 to 9", "10 or more"],
        ["≤2", "3", "Over 3"],
    ],
)
def test_counts_with_an_open_end_are_ordered_labels(read, order):
    labels = [*order[::-1], *[order[2]] * 200]
    table = read("i,v\n" + "".join(f"{i},{label}\n" for i, label in enumerate([*labels, "NA"])))
    assert table.v.cat.ordered and table.v.cat.categories.tolist() == order
    assert cells(table.v) == [*labels, None]


@pytest.mark.parametrize("labels", [["1", "5+", "7"], ["18-24", "65+"], ["none", "1", "2+"]])
def test_labels_that_overlap_or_are_no_counts_get_no_order(read, labels):
    table = read("i,v\n" + "".join(f"{i},{label}\n" for i, label in enumerate(labels * 4)))
    assert table.v.dtype == "str" and cells(table.v) == labels * 4


def test_a_frames_counts_with_an_open_end_keep_their_order_in_a_model():
    rng = np.random.default_rng(0)
    visits = np.minimum(rng.poisson(5, 1500), 10)
    table = pd.DataFrame({"visits": np.where(visits < 10, visits.astype(str), "10+")})
    table["y"] = visits / 2 + rng.normal(size=1500) / 2
    assert pce.discover(table).dag.number_of_edges() == 1
    model = pce.CausalModel(nx.DiGraph([("visits", "y")])).fit(table)
    assert model.effect("visits", "y", control=2, treated="10+").value == pytest.approx(4, abs=0.3)
    model = pce.CausalModel(nx.DiGraph([("y", "visits")]), kinds={"visits": "ordinal"}).fit(table)
    assert model.sample(50, do={"y": 7}).visits.mode()[0] == "10+"


def test_a_duration_counts_days_and_is_answered_as_a_duration(tmp_path):
    table = (days := study()).assign(y=(days.y * DAY).dt.round("s"))
    model = pce.CausalModel(GRAPH).fit(table)
    assert model.effect("t", "y").value == pytest.approx(2, abs=0.2)
    assert_series_equal(model.counterfactual(table, do={}).y, table.y, check_dtype=False)
    model.save(tmp_path / "model.pce")
    sampled = pce.load(tmp_path / "model.pce").sample(2000, do={"t": 1}).y
    assert sampled.mean() / DAY == pytest.approx(22, abs=0.5)


def test_a_duration_is_a_cause_like_any_other():
    table = (days := study()).assign(z=(days.z + 9) * DAY)
    assert set(pce.discover(table).dag.edges) == set(pce.discover(days).dag.edges)
    model = pce.CausalModel(GRAPH).fit(table)
    assert model.effect("t", "y").value == pytest.approx(2, abs=0.2)
    for later in 9.5, 9.5 * DAY, "228 hours":
        assert model.sample(500, do={"z": later, "t": 0}).y.mean() == pytest.approx(21.5, abs=0.2)


def test_durations_come_back_from_a_file(read):
    stay = pd.to_timedelta([*np.arange(-2, 18) * 30, None], unit="h")
    table = pd.DataFrame(
        {"stay": stay, "whole": stay.floor("D"), "arm": ["7 days", "9 days", "7 days"] * 7}
    )
    assert_frame_equal(read(table.to_csv(index=False)), table, check_dtype=False)
    assert cells(read('i,v\n1,"1 day, 2:00:00"\n2,"-1 day, 23:00:00"\n').v) == [
        DAY * 26 / 24,
        -DAY / 24,
    ]


def test_stata_codes_may_share_a_label(tmp_path):
    table = pd.DataFrame({"work": [1, 2, 3, None], "side": [1, 2, 3, 1], "mood": [1, 2, 3, 4]})
    labels = {
        "work": {1: "paid", 2: "other", 3: "other"},
        "side": {1: "extreme", 2: "centre", 3: "extreme"},
        "mood": {1: "low", 2: ".", 3: ".", 4: "high"},
    }
    table.to_stata(tmp_path / "data.dta", write_index=False, value_labels=labels)
    with pytest.warns(UserWarning, match="'work' that share a label were merged: 'other'"):
        found = pce.read_table(tmp_path / "data.dta")
    assert cells(found.work) == ["paid", "other", "other", None] and found.work.cat.ordered
    assert cells(found.side) == ["extreme", "centre", "extreme", "extreme"]
    assert not found.side.cat.ordered and cells(found.mood) == [1, 2, 3, 4]


class Frame:
    """A table of another library, as polars' is."""

    def __init__(self, table):
        self.__arrow_c_stream__ = pa.table(table).__arrow_c_stream__


def test_any_frame_that_arrow_can_take_is_a_table():
    table, marks = study(), pd.DataFrame({"t": np.arange(600) < 200})
    theirs = pce.CausalModel(GRAPH).fit(Frame(table), interventions=Frame(marks))
    ours = pce.CausalModel(GRAPH).fit(table, interventions=marks)
    assert theirs.effect("t", "y").value == ours.effect("t", "y").value
    theirs = pce.discover(Frame(table), interventions=Frame(marks))
    assert set(theirs.dag.edges) == set(pce.discover(table, interventions=marks).dag.edges)
    net = pce.CastleRegressor(epochs=1).fit(Frame(table[["z", "t"]]), table.y)
    assert list(net.graph_) == ["z", "t", "y"]
    with pytest.raises(pce.InputError, match="not Series"):
        pce.discover(study().y)


def test_a_nearly_empty_column_is_left_out():
    table = study().assign(note=pd.Series(["late", "moved", "ill"]), lab=pd.Series([1.5, 2, 7]))
    with pytest.warns(UserWarning, match="'note', 'lab'. It is nearly empty"):
        found = pce.discover(table)
    assert set(found.dag.edges) == set(pce.discover(study()).dag.edges)
    with pytest.warns(UserWarning, match="Left out 'lab'. It is nearly empty"):
        model = pce.CausalModel(nx.DiGraph([*GRAPH.edges, ("lab", "t"), ("lab", "y")])).fit(table)
    with pytest.raises(pce.InputError, match="'lab'"):
        model.effect("t", "y")


def test_a_search_leaves_out_a_mostly_empty_column_that_is_too_short_for_it():
    table = study(60).assign(lab=pd.Series(np.arange(9.0)))
    with pytest.warns(UserWarning, match="'lab'. It is nearly empty"):
        assert pce.discover(table).dag.degree["lab"] == 0
