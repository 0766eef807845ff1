import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import pc_engine as pce
from pc_engine.data.reading import limits

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TABLE = pd.DataFrame(
    {
        "age": [31, 45, 52, 60, 28, 39],
        "town": ["São Paulo", "Oslo", "Oslo", "Zürich", "Oslo", "Zürich"],
        "cost": [1234.5, -0.25, np.nan, 17.0, 3.125, 20000.75],
        "ill": [True, False, False, True, True, False],
    }
)
CLEAN = TABLE.to_csv(index=False)
GERMAN = TABLE.to_csv(index=False, sep=";", decimal=",")
HEAD, ROWS = CLEAN.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return pce.read_table(tmp_path / name, **options)

    return read


SAME = {
    "clean": CLEAN,
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "bars": TABLE.to_csv(index=False, sep="|"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "decimal commas": GERMAN,
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "thousands": GERMAN.replace("1234,5", "1.234,50 €").replace("20000", "20.000"),
    "accounts": CLEAN.replace("-0.25", "($0.25)").replace("1234.5", '"$1,234.50"'),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "title": "Costs, by town\nExported today\n\n" + CLEAN,
    "padded title": "Costs;;;\n;;;\n" + GERMAN,
    "separator line": "sep=;\n" + GERMAN,
    "empty rows": CLEAN.replace("\n45", "\n\n,,,\n45") + "\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "total": CLEAN + "Total,,21255.125,\nSource: our own survey\n",
    "units": f"{HEAD}\nyears,,EUR,\n{ROWS}",
    "header twice": CLEAN.replace("\n60", f"\n{HEAD}\n60"),
    "question mark": TABLE.to_csv(index=False, na_rep="?"),
    "NA": TABLE.to_csv(index=False, na_rep="NA"),
    "letter case": CLEAN.replace("28,Oslo", "28,OSLO").replace("True", "TRUE"),
    "aligned": TABLE.to_string(index=False, col_space=12),
    "aligned with a hole": TABLE.to_string(index=False, col_space=12, na_rep=""),
}


@pytest.mark.parametrize("way", SAME)
def test_every_way_of_saving_gives_the_same_table(read, way):
    assert_frame_equal(read(SAME[way]), TABLE)


def test_other_kinds_of_file(read, tmp_path):
    assert_frame_equal(read(gzip.compress(CLEAN.encode()), "data.csv.gz"), TABLE)
    assert_frame_equal(read(TABLE.to_parquet(), "data.PARQUET"), TABLE)
    TABLE.to_stata(tmp_path / "data.dta", write_index=False, version=118)
    assert_frame_equal(pce.read_table(tmp_path / "data.dta").astype(TABLE.dtypes), TABLE)
    with pd.ExcelWriter(path := tmp_path / "data.xlsx") as book:
        pd.DataFrame(["Read me"]).to_excel(book, sheet_name="notes")
        TABLE.to_excel(book, sheet_name="one", index=False, startrow=2, startcol=1)
        book.sheets["one"]["B1"] = "A title"
    assert_frame_equal(pce.read_table(path), TABLE)
    with pd.ExcelWriter(path, mode="a") as book:
        TABLE[::-1].to_excel(book, sheet_name="two", index=False)
    with pytest.raises(pce.InputError, match="sheets 'one', 'two'"):
        pce.read_table(path)
    assert pce.read_table(path, sheet="two").age[0] == 39


def test_a_file_with_no_header_keeps_its_first_row(read):
    with pytest.warns(UserWarning, match="looks like data"):
        assert_frame_equal(read(ROWS), TABLE.set_axis(["X1", "X2", "X3", "X4"], axis=1))
    assert list(read("0,1,2\n1.5,2,3\n4,5,6\n")) == ["0", "1", "2"]
    assert list(read("2019,2020\n1.5,2\n4,5\n", header=1)) == ["2019", "2020"]
    assert read("1 2.5\n3 4\n 5   6\n").X2.tolist() == [2.5, 4, 6]


def test_labels_that_look_like_something_else_stay_labels(read):
    table = read("gene,drug\nAA,none\nAa,aspirin\naa,none\nAa,NA\n")
    assert table.gene.tolist() == ["AA", "Aa", "aa", "Aa"]
    assert table.drug.fillna("").tolist() == ["none", "aspirin", "none", ""]


@given(
    values=st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=4, max_size=4),
    style=st.sampled_from([",.", ";,", "\t,", "\t.", " .", "|."]),
)
def test_numbers_come_back_exactly(tmp_path_factory, values, style):
    table = pd.DataFrame({"a": [0.5, *values[:2]], "b": [0.5, *values[2:]]})
    path = tmp_path_factory.getbasetemp() / "numbers.txt"
    table.to_csv(path, index=False, sep=style[0], decimal=style[1])
    assert_frame_equal(pce.read_table(path), table, check_exact=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a;b\n1,234;2\n5,678;3\n", "line 2, 'a' is 1,234.*`decimal`"),
        ("a;b\n1.234;2\n5.678;3\n", "line 2, 'a' is 1.234.*`decimal`"),
        ("a;b\n1,5;2\n2.5;3\n", "two decimal marks: 2.5 in line 3, and 1,5 in line 2"),
        (CLEAN.replace("45,Oslo", "45,Oslo,Norway"), "Line 3 has more cells"),
        ("a,b\nkg,cm\n1,2\n3,4\n5,6\n7,8\n", "Lines 1 and 2 both look like headers"),
        ("a,a\n1,2\n3,4\n", "More than one column is called 'a'"),
        (HEAD, "0 rows"),
        ("", "empty"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "not text"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(read, content, message):
    with pytest.raises(pce.InputError, match=f"data.csv: .*{message}"):
        read(content)


def test_an_argument_settles_it(read):
    assert read("a;b\n1,234;2\n5,678;3\n", decimal=",").a[0] == 1.234
    assert read("a;b\n1,234;2\n5,678;3\n", decimal=".").a[0] == 1234
    assert read("a,b\nkg,cm\n1,2\n3,4\n5,6\n7,8\n", header=1).b.tolist() == [2, 4, 6, 8]


def test_a_stray_word_is_kept_for_the_model_to_name(read):
    table = read("a;b\n" + "".join(f"{i},5;{i % 7}\n" for i in range(30)) + "<0,1;3\n")
    with pytest.raises(pce.InputError, match="'a' is not numeric: row 30 holds '<0,1'"):
        pce.discover(table)


def test_limits_and_missing_files(read, monkeypatch, tmp_path):
    with pytest.raises(pce.InputError, match=r"nowhere\.csv: No such file"):
        pce.read_table(tmp_path / "nowhere.csv")
    with pytest.raises(pce.InputError, match="cannot be read"):
        read(CLEAN, "data.xlsx")
    with pytest.raises(pce.InputError, match="at most 2,000,000 rows"):
        read("a,b\n" + "1,2\n" * 2_000_001)
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with pytest.raises(pce.InputError, match="once unpacked"):
        read(gzip.compress(b"1,2\n" * 1000), "data.csv.gz")
