import gzip

import networkx as nx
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
PEOPLE = "id,v\n" + "".join(f"p{i},{i}\n" for i in range(20))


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
    "UTF-16 with no mark": CLEAN.encode("utf-16-le"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "title": "Costs, by town\nExported today\n\n" + CLEAN,
    "padded title": "Costs;;;\n;;;\n" + GERMAN,
    "separator line": "sep=;\n" + GERMAN,
    "empty rows": CLEAN.replace("\n45", "\n\n,,,\n45") + "\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "total": CLEAN + "Total,,21255.125,\nSource: our own survey\n",
    "units": f"{HEAD}\nyears,,EUR,\n{ROWS}",
    "dashes for units": f"{HEAD}\n-,,-,\n{ROWS}",
    "statistics": CLEAN + "Mean (all),,4251,\nStd. Dev.,,8820,\nMin,,-0.25,\n\nNote: a, b\n",
    "star": TABLE.to_csv(index=False, sep="\t", na_rep="*"),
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
        ("a\tb\n12.500 €\t2\n950 €\t3\n", "line 2, 'a' is 12.500 €.*--decimal"),
        ("a\tb\n12.500\t2\n950\t3\n", "line 2, 'a' is 12.500,.*--decimal"),
        ("a,b\n12.500 €,0.5\n950 €,3\n", "line 2, 'a' is 12.500 €.*--decimal"),
        ("a;b\n$12,500;0,5\n$950;3\n", "line 2, 'a' is .12,500.*--decimal"),
        ("a,b\n12%,2\n15,3\n", "12% in line 2, and 15 in line 3.*--percent"),
        ("a,b\n$12,2\n15 €,3\n", "two units: .12 in line 2, and 15 € in line 3.*--drop"),
        ('a,b\n1,"\n2,x\n3,"\n4,y\n', "line 2 joins it to the lines up to 4.*--quote"),
        ('a,b\n1,"x\n2,y\n', "line 2 joins it to the lines up to 3.*--quote"),
        (PEOPLE + "Mean,20\nSkewness,0\n", "From line 22 on.*--footer"),
        (PEOPLE + "SD,6\nTotal,190\n", "From line 22 on.*--footer"),
        (PEOPLE + "Min,0\nMax,19\n", "From line 22 on.*--footer"),
        (",x\nr0,oops\nr1,1\nr2,2\nr3,3\n", "Lines 1 and 2 both look like headers"),
        ("age,2019,2020\n1,2,3\n4,5,6\n", "Line 1 may or may not be the header"),
        ("Towns, by size\n\ntown,size\nOslo,big\nBodø,small\n", "Line 1 may or may not"),
        ("x\n1,5\n2,5\n3,5\n", "only one column.*--separator"),
        ("arm\ncontrol\ngroup 1\ngroup 2\ngroup 1\n", "one column of labels.*--separator"),
        ("home country\nNew Zealand\nCosta Rica\nChad\n", "one column of labels.*--separator"),
        ("a b c\n1 2 3\n4 5 6\n7 8\n", "Line 4 does not have 3 cells"),
        ('a,b\n1,"x\ny"\n2,z\n3,z,z\n', "Line 5 has more cells"),
        ("a,a\n1,2\n3,4\n", "More than one column is called 'a'"),
        (HEAD, "0 rows"),
        ("", "empty"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "not text"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(read, content, message):
    with pytest.raises(pce.InputError, match=f"data.csv: .*{message}"):
        read(content)


def test_one_column_of_labels_with_spaces_keeps_every_row(read):
    labels = ["Chad", "Costa Rica", "New Zealand", "Sri Lanka", "Costa Rica", "Peru"]
    assert read("\n".join(["country", *labels])).to_dict("list") == {"country": labels}


def test_an_argument_settles_it(read):
    assert read("a;b\n1,234;2\n5,678;3\n", decimal=",").a[0] == 1.234
    assert read("a;b\n1,234;2\n5,678;3\n", decimal=".").a[0] == 1234
    assert read("a,b\nkg,cm\n1,2\n3,4\n5,6\n7,8\n", header=1).b.tolist() == [2, 4, 6, 8]
    assert read("a\tb\n12.500 €\t2\n950 €\t3\n", decimal=",").a.tolist() == [12500, 950]
    assert read("a,b\n12%,2\n15,3\n", percent="all").a.tolist() == [0.12, 0.15]
    assert read("a,b\n12%,2\n15,3\n", percent="marked").a.tolist() == [0.12, 15]
    assert read('a,b\n1,"\n2,x\n3,"\n', quote="none").b.tolist() == ['"', "x", '"']
    assert read('a,b\n1,"x\n2,y"\n3,z\n', quote='"').b.tolist() == ["x\n2,y", "z"]
    assert read("'a','b'\n'x, y',2\n'z',3\n", quote="'").a.tolist() == ["x, y", "z"]
    assert read("x\n1,5\n2,5\n", separator="\t").x.tolist() == [1.5, 2.5]
    assert len(read(PEOPLE + "Mean,20\nSkewness,0\n", footer=2)) == 20
    assert len(read(PEOPLE + "Total,190\n", footer=0)) == 21


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["$12,500", "$950"], [12500, 950]),
        (["-£1,200", "(£5)", "5-"], [-1200, -5, -5]),
        (["1'234.5", "1 234"], [1234.5, 1234]),
        (["1.234.567", "1.200"], [1234567, 1200]),
        (["12%", "0"], [0.12, 0]),
        (["1", "2", "*"], [1, 2, None]),
        (["*"], [None]),
        (["yes", "no", "*"], ["yes", "no", None]),
        (["*", "**"], ["*", "**"]),
        (["*", ""], ["*", None]),
        (["none"], ["none"]),
        (["007", "07", "7", "NA"], ["007", "07", "7", None]),
        (["9007199254740993", ""], ["9007199254740993", None]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["1" * 20 + "2", "1" * 21], ["1" * 20 + "2", "1" * 21]),
        (["5'10", "12€50"], ["5'10", "12€50"]),
        (["Gaë Nödö-Geçföfé"], ["Gaë Nödö-Geçföfé"]),
    ],
)
def test_cells_mean_what_they_say(read, cells, values):
    table = read("i\tv\n" + "".join(f"{i}\t{cell}\n" for i, cell in enumerate(cells * 400)))
    assert [None if pd.isna(x) else x for x in table.v.tolist()] == values * 400


@pytest.mark.parametrize(
    ("content", "rows", "note"),
    [
        ("A title\n\n" + PEOPLE, 20, r"line 2 \(empty\); line 1 \(above the header\)"),
        (PEOPLE + "Mean,9.5\nSD,5.9\n", 20, "Skipped lines 22-23"),
        (PEOPLE + "Total,190\n" + PEOPLE[5:], 40, r"Skipped line 22 \(a total"),
        (PEOPLE + "p20\np21,21\n", 22, "Too few cells.*line 22"),
        (PEOPLE + '"p\n20",20\n', 21, "rest of a quoted cell: line 23"),
        ("land,2019,2020\n" + "a,1,2\nb,3,4\n" * 5, 10, "Line 1 has numbers"),
        ("a,b\n1,-\n-,2\n3,4\n", 3, "'-' was read as an empty cell in 'a', 'b'"),
    ],
)
def test_what_is_skipped_or_doubtful_is_named(read, content, rows, note):
    with pytest.warns(UserWarning, match=note):
        assert len(read(content)) == rows


@pytest.mark.filterwarnings("error")
def test_rows_that_only_look_special_are_kept(read):
    for mark in ".", "*", "-", "none":
        with pytest.warns(UserWarning, match="empty cell"):
            assert read(f",x,g\n0,{mark},a\n1,1.5,b\n2,2.5,a\n").x.isna().tolist() == [1, 0, 0]
    assert len(read(PEOPLE + "SD,6\n")) == 21
    assert len(read("grade,v\n" + "good,1\naverage,2\n" * 4)) == 8
    assert read("a    b    c\n1    2    3\n4    5    6\n7         9\n").c.tolist() == [3, 6, 9]


def test_codes_stay_apart_in_a_model(read):
    rows = (f"{('007', '07', '7')[i % 3]},{i % 3 * 10 + i % 7 / 7}\n" for i in range(90))
    model = pce.CausalModel(nx.DiGraph([("code", "y")])).fit(read("code,y\n" + "".join(rows)))
    assert model.effect("code", "y", control="007", treated="7").value == pytest.approx(20, abs=0.2)


def test_stata_labels_make_a_category_only_if_all_values_have_one(tmp_path):
    table = pd.DataFrame({"age": [99, 30, 41], "sex": [1, 2, 1]})
    labels = {"age": {99: "refused"}, "sex": {1: "female", 2: "male"}}
    table.to_stata(tmp_path / "data.dta", write_index=False, value_labels=labels)
    with pytest.warns(UserWarning, match="'age'.*99 = refused"):
        found = pce.read_table(tmp_path / "data.dta")
    assert (found.age + 1).tolist() == [100, 31, 42]
    assert found.sex.tolist() == ["female", "male", "female"]


def test_a_workbooks_numbers_say_nothing_about_its_text(tmp_path):
    table = pd.DataFrame({"x": [1.234, 2.0], "cost": ["12.500 €", "950 €"], "code": ["07", "7"]})
    table.to_excel(path := tmp_path / "data.xlsx", index=False)
    with pytest.raises(pce.InputError, match=r"'cost' is 12\.500"):
        pce.read_table(path)
    expected = {"x": [1.234, 2], "cost": [12500, 950], "code": ["07", "7"]}
    assert pce.read_table(path, decimal=",").to_dict("list") == expected


def test_columns_are_chosen_before_their_faults_count(read):
    text = "a;b, c;d;twice;twice;odd\n1.234;0,5;x;1;1;5%\n2.000;1,5;y;2;2;5\n"
    assert read(text, columns=["d,a"]).to_dict("list") == {"d": ["x", "y"], "a": [1234, 2000]}
    assert list(read(text, drop=["b, c", "twice, odd"])) == ["a", "d"]
    assert list(read(TABLE.to_parquet(), "data.parquet", drop="town")) == ["age", "cost", "ill"]
    with pytest.raises(pce.InputError, match=r"'A'\. Did you mean 'a'.*'od'\. Did you mean 'odd'"):
        read(text, columns=["A"], drop=["od"])
    with pytest.raises(pce.InputError, match="No column is left"):
        read(text, columns=["a"], drop=["a"])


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
