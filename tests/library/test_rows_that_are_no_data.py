"""Totals, rows that slipped sideways, and matrices."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pc_engine as pce
from pc_engine.command.main import main

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        (tmp_path / "data.csv").write_text(text, encoding="utf-8")
        return pce.read_table(tmp_path / "data.csv", **options)

    return read


def shops(seed=0):
    rng = np.random.default_rng(seed)
    regions = np.repeat(["North", "South", "East", "West"], rng.integers([1, 1, 3, 3], 9))
    rows = len(regions)
    table = pd.DataFrame({"region": regions, "shop": [f"s{i}" for i in range(rows)]})
    return table.assign(staff=rng.integers(1, 30, rows), sales=rng.gamma(2, 90, rows).round(2))


def total(part, region="", shop="", how="sum"):
    return pd.DataFrame([{"region": region, "shop": shop, **part[["staff", "sales"]].agg(how)}])


def with_subtotals(table, region, shop="", above=False, how="sum"):
    groups = table.groupby("region", sort=False)
    pairs = ([part, total(part, region.format(name), shop, how)] for name, part in groups)
    joined = pd.concat([part for pair in pairs for part in (pair[::-1] if above else pair)])
    return joined.round(2).astype({"staff": int})


LAYOUTS = {
    "Excel": lambda t: [with_subtotals(t, "{} Total"), total(t, "Grand Total")],
    "one word for both levels": lambda t: [with_subtotals(t, "Total"), total(t, "Total")],
    "in the second column": lambda t: [with_subtotals(t, "{}", "Subtotal")],
    "above their rows": lambda t: [total(t, "Total"), with_subtotals(t, "{}", "All", above=True)],
    "German": lambda t: [with_subtotals(t, "Summe {}"), total(t, "Gesamtergebnis")],
    "blank labels": lambda t: [with_subtotals(t, "{}")],
    "no label": lambda t: [t, total(t)],
    "any label, anywhere": lambda t: [t[:3], total(t, "World", "world"), t[3:]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_totals_are_not_rows(read, layout):
    for table in map(shops, range(8)):
        saved = pd.concat(LAYOUTS[layout](table)).round(2).astype({"staff": int})
        with pytest.warns(UserWarning, match="Skipped line"):
            assert_frame_equal(read(saved), table)
        assert len(read(saved, footer=0)) == len(saved)


@pytest.mark.parametrize("order", [["year", "sex"], ["sex", "year"]])
def test_a_table_by_sex_loses_its_totals_and_is_refused_if_they_are_rates(read, order):
    wide = pd.DataFrame(np.random.default_rng(0).integers(9, 999, (15, 2)), columns=["F", "M"])

    def long(total):
        both = wide.assign(Total=total, year=range(2000, 2015))
        return both.melt("year", var_name="sex").sort_values(order, ignore_index=True)

    table = long(wide.F + wide.M)
    assert_frame_equal(read(table), table[table.sex != "Total"].reset_index(drop=True))
    with pytest.raises(pce.InputError, match=r"do not add up.*--totals"):
        read(long((wide.F + wide.M) / 2))


@pytest.mark.parametrize("label", ["Subtotal", "{} Average"])
def test_totals_that_do_not_add_up_are_refused_until_the_user_says(read, label):
    saved = with_subtotals(table := shops(), label, how="mean")
    with pytest.raises(pce.InputError, match=r"marks a total in lines .*--totals"):
        read(saved)
    assert_frame_equal(read(saved, totals="skip"), table)
    assert len(read(saved, totals="keep")) == len(saved)


@pytest.mark.parametrize("word", ["total", "All of the time", "Total Fitness", None])
def test_a_label_that_only_sounds_like_a_total_loses_no_row(read, word):
    rng = np.random.default_rng(0)
    for rows in [30, 200] * 8:
        labels = [*rng.choice([word, "partial", "other"], rows - 2), word, word]
        table = pd.DataFrame(
            {"kind": labels, "id": range(rows), "died": rng.integers(2, size=rows)}
        )
        assert len(read(table.assign(visits=rng.poisson(1, rows)))) == rows


def test_subtotals_may_have_their_labels_far_to_the_right(read):
    def widened(table):
        return pd.concat(
            [pd.concat([table.staff] * 9, axis=1, keys=list("abcdefghi")), table], axis=1
        )

    saved = with_subtotals(table := shops(), "{} Total").reset_index(drop=True)
    assert_frame_equal(read(widened(saved)), widened(table))


def test_a_row_with_no_label_and_few_numbers_is_no_total(read):
    first = pd.DataFrame({"shop": ["s"], "staff": [4]}, columns=["region", "shop", "staff"])
    table = pd.concat([first, shops()], ignore_index=True).astype({"region": "str"})
    saved = pd.concat([table, total(table)]).round(2).astype({"staff": int})
    assert_frame_equal(read(saved), table, check_dtype=False)


def test_totals_of_more_than_the_file_lists_are_refused(read):
    areas = np.repeat(["Total", "Peru", "Chad", "Laos"], [3, 3, 3, 2])
    people = np.where(areas == "Total", 900, 50) + np.arange(11) ** 2
    table = pd.DataFrame({"year": np.arange(11) % 3, "to": "US", "way": "in", "from": areas})
    with pytest.raises(pce.InputError, match="marks a total in lines 2-4"):
        read(table.assign(people=people))
    assert len(read(table.assign(people=people), totals="skip")) == 8


def test_years_over_other_numbers_are_a_header(read):
    found = read("land,1999,2000\nPeru,745,2666\nChad,37737,80488\nLaos,212258,213766\n")
    assert list(found) == ["land", "1999", "2000"] and len(found) == 3
    assert list(read("2001,2000\n0.5,0.25\n0.1,0.75\n")) == ["2001", "2000"]
    assert read("Ada,1815,1852\nAlan,1912,1954\nEmmy,1882,1935\n").shape == (3, 3)


def test_a_slipped_label_may_be_a_word_for_no_number(read):
    lines = [f"{'fm'[i % 2]},{20 + i},{['none', 'hindu', 'sikh'][i % 3]}" for i in range(20)]
    with pytest.raises(pce.InputError, match="Line 12 has 2 cell"):
        read("\n".join(["sex,age,faith", *lines[:10], "f,none", *lines[10:]]))


def test_a_label_among_years_leaves_them_numbers(read):
    found = read("year,a,b\nTotal,6,60\n2020,1,10\n2021,2,20\n2022,3,30\n")
    assert found.to_dict("list") == {"year": [2020, 2021, 2022], "a": [1, 2, 3], "b": [10, 20, 30]}


def patients(seed):
    rng = np.random.default_rng(seed)
    table = {
        "age": rng.integers(20, 80, 60),
        "weight": rng.integers(50, 110, 60),
        "dose": rng.uniform(0, 3, 60).round(1),
        "town": rng.choice(["Oslo", "Bergen"], 60),
        "ill": rng.choice(["yes", "no"], 60),
        "income": rng.integers(20_000, 90_000, 60),
    }
    return pd.DataFrame(table)[rng.permutation(list(table))[:4]]


def test_a_row_that_lacks_a_cell_is_refused_unless_it_is_plainly_the_last(read):
    taken = 0
    for seed in range(30):
        lines = (table := patients(seed)).to_csv(index=False).splitlines()
        for place in range(4):
            short = ",".join(np.delete(lines[30].split(","), place))
            try:
                found = read("\n".join([*lines[:30], short, *lines[31:]]))
            except pce.InputError as error:
                assert "Line 31 has 3 cell(s), not 4" in str(error)
            else:
                assert place == 3 and found.iloc[29].tolist()[:3] == table.iloc[29].tolist()[:3]
                taken += 1
    assert taken > 20


def test_a_comma_in_a_name_does_not_push_a_row_into_an_empty_last_column(read):
    lines = [f"p{i},{20 + i},{'late' * (i % 2)}" for i in range(20)]
    with pytest.raises(pce.InputError, match=r"Line 22 has 4 cell\(s\), not 3"):
        read("\n".join(["name,age,note", *lines, "Smith, J,34,"]))
    assert len(read("\n".join(["name,age,note", *lines, "Smith,34,late,"]))) == 21


def test_scores_that_lack_their_last_cells(read, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (40, 3)), columns=list("abc"))
    table = table.astype("Int64").mask(np.isin(np.arange(120), [32, 62]).reshape(40, 3))
    trimmed = table.to_csv(index=False).replace(",\n", "\n")
    with pytest.raises(pce.InputError, match=r"Line 12 has 2 cell.*--ragged"):
        read(trimmed)
    assert_frame_equal(read(trimmed, ragged="end").astype("Int64"), table)
    assert not main(["discover", str(tmp_path / "data.csv"), "--ragged=end", "--totals", "keep"])
    table.loc[5, "b"] = None  # Now the file shows that an empty cell keeps its separator.
    assert_frame_equal(read(table.to_csv(index=False).replace(",\n", "\n")).astype("Int64"), table)


@pytest.mark.parametrize("size", [3, 14])
def test_a_covariance_matrix_is_no_table(read, tmp_path, size):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(99, size)).cumsum(axis=1))
    matrix = (rows := rows.add_prefix("v ")).cov().round(4)
    lower = matrix.where(np.tri(size, dtype=bool))
    triangle = ("\t".join(map(str, row.dropna())) for _, row in lower.iterrows())
    for text in (
        "\n".join(["/covariance", "99", "\t".join(rows), *triangle]),
        "99\n" + matrix.to_csv(index=False, sep="\t"),
        rows.corr().to_csv(),
        matrix.to_csv(sep=";", decimal=","),
        matrix.to_string(),
        lower.to_csv(),
        lower.T.to_csv(),
    ):
        with pytest.raises(pce.InputError, match="matrix of covariances or correlations"):
            read(text)
    matrix.to_excel(tmp_path / "data.xlsx")
    for attempt in lambda: pce.read_table(tmp_path / "data.xlsx"), lambda: pce.discover(matrix):
        with pytest.raises(pce.InputError, match="matrix of covariances"):
            attempt()
    assert_frame_equal(read(square := rows[:size].abs().round(4)), square)
