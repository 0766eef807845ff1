"""The law: nothing that leaves by default holds a value that belongs to one person."""

import json
import re
from contextlib import redirect_stdout
from io import StringIO

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats

import pc_engine as pce
from pc_engine.command.main import main
from pc_engine.data.disclosure import END_STEP, inner_ends, outer_ends

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = 400
QUESTION = "--treatment", "drug", "--outcome", "outcome"
# Every cell of these is its row's own.
AMOUNTS = ["age", "income", "debt", "outcome"]
NUMBERS = [7654321.5, 5550142873, 731.4159, 86421.75]
TEXTS = ["Quist", "Zebulon", "1902-03-17", "2011-11-29", "secret"]
CAUSES = ["age", "income", "debt", "born", "job", "dose", "prize", "phone", "patient_name", "drug"]
EARNING = nx.DiGraph([("age", "y"), ("income", "y"), ("savings", "y")])


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 80, ROWS)
    born = pd.Timestamp("1950-01-01") + pd.to_timedelta(rng.permutation(9000)[:ROWS], "D")
    table = pd.DataFrame(
        {
            "age": age,
            "income": 900 * age + rng.normal(0, 5000, ROWS),
            "debt": rng.lognormal(8, 1, ROWS) * (rng.random(ROWS) < 0.5),
            "born": born.strftime("%Y-%m-%d"),
            "job": rng.choice(["nurse", "clerk", "cook"], ROWS),
            "dose": rng.choice([5, 10, 20.0], ROWS),
            "prize": 0.0,
            "phone": rng.integers(10**6, 10**7, ROWS),
            "patient_name": [f"Quist {k}" for k in rng.integers(10, size=ROWS)],
            "comment": [f"secret {k}" for k in range(ROWS)],
            "drug": rng.integers(2, size=ROWS),
        }
    )
    table["outcome"] = 9 * np.sin(age / 8) + table.income / 3000 + 4 * table.drug
    table["outcome"] += rng.normal(size=ROWS) + (table.dose == 10) * 3
    table.loc[5, "income"], table.loc[6, "phone"] = NUMBERS[:2]
    table.loc[7, "dose"], table.loc[8, "prize"] = NUMBERS[2:]
    table.loc[9, "job"], table.loc[[10, 11], "born"] = TEXTS[1], TEXTS[2:4]
    table.loc[[20, 21], "age"] = np.nan
    return table


class Study:
    """The table's file and a model of it, in a folder."""

    def __init__(self, table, folder):
        self.table, self.folder, self.data = table, folder, folder / "people.csv"
        table.to_csv(self.data, index=False)
        graph = nx.DiGraph((cause, "outcome") for cause in CAUSES)
        graph.add_node("comment")
        self.found = pce.discover(table)
        self.model = pce.CausalModel(graph, mechanism="spline").fit(table)
        self.command("fit", self.data, "--out", folder / "fitted.pce")

    def command(self, *words):
        with redirect_stdout(printed := StringIO()):
            assert main(list(map(str, words))) == 0
        return printed.getvalue()

    def written(self, *words, suffix=".html"):
        self.command(*words, "--out", path := self.folder / f"written{suffix}")
        return path.read_text(encoding="utf-8")

    def graph_file(self, suffix):
        self.found.save(path := self.folder / f"graph{suffix}")
        return path.read_text(encoding="utf-8")

    def model_file(self, model, **options):
        model.save(path := self.folder / "model.pce", **options)
        return unpacked(path)

    def reopened(self, *table):
        self.model.save(path := self.folder / "reopened.pce")
        return pce.load(path, *table)

    def of_amounts(self, **options):
        graph = nx.DiGraph([("age", "outcome"), ("income", "outcome"), ("dose", "outcome")])
        return pce.CausalModel(graph, **options).fit(self.table)

    def query(self, *words):
        return self.command("query", self.folder / "fitted.pce", *words)


def unpacked(path):
    """Return all that a model's file holds, with each knot and cut in its column's own units."""
    with np.load(path) as stored:
        description = json.loads(stored["description"].tobytes())
        arrays = [stored[name].tolist() for name in stored if name != "description"]
    inner = numbers_in(json.dumps([description["equations"], description["ties"]]))
    columns = description["schema"]["columns"]
    restored = [(c["centre"] + c["scale"] * inner).tolist() for c in columns if not c["labels"]]
    dated = [c[end] for c in columns if c["dates"] for end in ("low", "high")]
    dated += [end for c in columns if c["dates"] for end in c["inner"]]
    return json.dumps([description, arrays, restored]) + str(pd.to_datetime(dated, unit="D"))


def numbers_in(text):
    return np.array(re.findall(r"-?\d+\.?\d*(?:e[-+]?\d{1,2})?", text), float)


def leaks(text, table):
    """Return the planted values in `text`, and the cells that it gives to 11 digits."""
    found = [planted for planted in TEXTS if planted in text]
    numbers = np.unique(np.r_[numbers_in(text), numbers_in(text.replace(",", "")), np.inf])
    cells = table[AMOUNTS].to_numpy().ravel()
    for values, tolerance in ((np.array(NUMBERS), 1e-7), (cells[np.abs(cells) > 0], 1e-11)):
        margin = tolerance * np.abs(values)
        found += values[numbers[numbers.searchsorted(values - margin)] <= values + margin].tolist()
    return found


OUTPUTS = {
    "model": lambda s: s.model_file(s.model),
    "model of a found graph": lambda s: unpacked(s.folder / "fitted.pce"),
    "model that has its table again": lambda s: s.model_file(s.reopened(s.table)),
    "model of trees": lambda s: s.model_file(s.of_amounts(mechanism="trees")),
    "model of polynomials": lambda s: s.model_file(s.of_amounts(mechanism="polynomial")),
    "model of declared kinds": lambda s: s.model_file(
        s.of_amounts(kinds={"income": "bounded", "dose": "ordinal"})
    ),
    "trained model": lambda s: s.model_file(s.of_amounts(epochs=2)),
    "sample": lambda s: s.model.sample(5000).to_csv(),
    "sample under do": lambda s: s.model.sample(3000, do={"drug": 1}).to_csv(),
    "sample given": lambda s: s.model.sample(500, given={"age": 50}).to_csv(),
    "sample of a saved model": lambda s: s.reopened().sample(5000).to_csv(),
    "sample of the command": lambda s: s.query("--rows", 5000),
    "effect": lambda s: repr(s.model.effect("drug", "outcome")),
    "effect of the command": lambda s: s.query(*QUESTION),
    "default contrast": lambda s: s.query("--treatment", "income", "--outcome", "outcome"),
    "report": lambda s: s.written("report", s.data, "--bootstrap", 0, *QUESTION),
    "checks": lambda s: repr(s.model.check()) + s.model.noise_.to_csv(),
    "graph in a notebook": lambda s: repr(s.found) + s.found._repr_html_(),
    "graph of the command": lambda s: s.written("discover", s.data, suffix=".gml"),
    **{
        f"graph{suffix}": lambda s, suffix=suffix: s.graph_file(suffix)
        for suffix in (".csv", ".dagitty", ".dot", ".gml", ".graphml", ".txt", ".svg")
    },
}


@pytest.fixture(scope="module")
def study(people, tmp_path_factory):
    return Study(people, tmp_path_factory.mktemp("study"))


@pytest.mark.parametrize("output", OUTPUTS)
def test_no_output_holds_a_value_of_one_person(study, output):
    assert len(text := OUTPUTS[output](study)) > 20
    assert leaks(text, study.table) == []


def test_the_search_finds_every_value_where_it_is(study):
    everything = len(TEXTS) + len(NUMBERS) + (study.table[AMOUNTS].abs() > 0).to_numpy().sum()
    assert len(leaks(study.data.read_text(), study.table)) == everything
    assert len(leaks(study.model_file(study.model, rows=True), study.table)) > 3 * ROWS


def test_notes_name_the_row_and_the_column_of_a_wild_cell(study):
    note = "of 'income' lie far from all the others (row 6, counting from 1)"
    assert note in " ".join(study.found.notes)
    assert note in " ".join(study.model.effect("drug", "outcome").notes)


@pytest.mark.parametrize("seed", range(40))
def test_the_ends_of_a_column_lie_on_both_sides_of_its_last_cells(seed):
    rng = np.random.default_rng(seed)
    values = rng.lognormal(0, rng.uniform(0.1, 3), rng.integers(3, 300)) * rng.choice([-1, 1e5])
    values = np.repeat(values, rng.choice([1, 6]) if len(values) > 50 else 1)  # Visits of a person.
    for column in (values, (values * 100).round()):
        low, high = outer_ends(column)
        first, last = inner_ends(column, (low, high))
        assert low <= column.min() <= first <= last <= column.max() <= high
        assert max(first - low, high - last) <= 2 * END_STEP * column.std(ddof=1) + 1
        assert ((column < first) | (column > last)).sum() <= 4 * 2 * len(column) / len(set(values))
    ends = outer_ends(values)
    assert not np.isin([*ends, *inner_ends(values, ends)], values).any()


def test_an_alias_is_announced_and_stands_for_its_label(study):
    with pytest.warns(UserWarning, match="In 'job'.* 'patient_name', each label"):
        sample = study.model.sample(3000, seed=0)
    assert set(sample.job) == {"nurse", "clerk", "cook", "unnamed 1"}
    assert sample.patient_name.nunique() == 10
    assert_frame_equal(study.reopened().sample(3000, seed=0), sample)
    row = study.table.loc[[9]]
    aliased = row.assign(job="unnamed 1", patient_name="unnamed 1")
    row = row.assign(patient_name="Quist 0")
    for model in (study.model, study.reopened()):
        assert_frame_equal(model.abduce(aliased), study.model.abduce(row))
    with pytest.raises(pce.InputError, match="give the model its table"):
        study.reopened().abduce(row)
    assert set(study.model.sample(3, do={"job": "Zebulon"}).job) == {"Zebulon"}


def test_a_model_that_has_learnt_each_persons_number_does_not_give_it_out(tmp_path):
    rng = np.random.default_rng(0)
    patient = np.arange(300) // 5
    table = pd.DataFrame({"patient_id": patient, "height": rng.normal(170, 9, 60)[patient]})
    model = pce.CausalModel(nx.DiGraph([("patient_id", "height")])).fit(table)
    for output in (lambda: model.sample(5), lambda: model.save(tmp_path / "model")):
        with pytest.raises(pce.InputError, match="one value for each 'patient_id'"):
            output()


@pytest.fixture(scope="module")
def earners():
    """Income is skewed and peaks in middle age. Savings are mostly 0, and follow it."""

    def drawn(rows, seed):
        rng = np.random.default_rng(seed)
        age = rng.uniform(20, 80, rows)
        income = np.exp(10 - ((age - 50) / 25) ** 2 + 0.4 * rng.normal(size=rows))
        savings = income * rng.exponential(size=rows) * (rng.random(rows) < 0.3)
        y = age + np.log(income) + rng.normal(size=rows)
        return pd.DataFrame({"age": age, "income": income, "savings": savings, "y": y})

    return pce.CausalModel(EARNING).fit(table := drawn(3000, 0)), table, drawn(50_000, 1)


def test_samples_follow_the_population_and_repeat_no_one(earners):
    model, table, population = earners
    sample = model.sample(50_000, seed=0)
    for name in ("age", "income", "savings"):
        assert not sample[name].isin(table[name][table[name] > 0]).any()
        assert stats.ks_2samp(sample[name], population[name]).statistic < 0.03
        assert sample[name].mean() == pytest.approx(
            table[name].mean(), abs=0.02 * table[name].std()
        )
    by_age = [t.income.groupby(t.age // 10).median().loc[2:7] for t in (sample, population)]
    np.testing.assert_allclose(*by_age, rtol=0.1)
    np.testing.assert_allclose(sample.corr("spearman"), population.corr("spearman"), atol=0.06)


def test_samples_do_not_depend_on_units(earners):
    model, table, _ = earners
    other = pce.CausalModel(EARNING).fit(table.assign(income=table.income / 37))
    sample = other.sample(200, seed=0)
    expected = model.sample(200, seed=0)
    assert_frame_equal(sample.assign(income=sample.income * 37), expected, rtol=1e-4)
