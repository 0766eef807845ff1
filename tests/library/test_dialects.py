"""Tables written in many ways, by pandas and by hand, and read back."""

import csv
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pc_engine as pce
from pc_engine.data.spreadsheets import to_csv, unguarded

NAMES = ["age", "Größe", "cost, net", "a;b", 'x"y', "blood pressure", "dose (mg)", "n", "total"]
LABELS = [
    ["yes", "no"],
    ["New York", "São Paulo", "Oslo"],
    ["Smith, J", "O'Neil", '5" pipe', "a;b", "c|d"],
    ["2024-01-02 10:30", "2023-11-02 09:00"],
    ["poor", "good", "none"],
]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def random_table(rng):
    rows = pick(rng, [6, 20, 150])

    def column():
        if rng.random() < 0.4:
            return rng.choice(pick(rng, LABELS), rows)
        if rng.random() < 0.4:
            return rng.integers(-50, 5000, rows)
        values = (rng.normal(size=rows) * pick(rng, [1, 1e4])).round(pick(rng, [1, 2, 12]))
        return np.where(np.arange(rows) == rng.integers(2 * rows), np.nan, values)

    names = rng.permutation(NAMES)[: rng.integers(2, 7)].tolist()
    return pd.DataFrame({name: column() for name in names} | {names[0]: rng.permutation(rows)})


def written(table, rng):
    """Return a file's lines, and the numbers of those that are neither the header nor a row."""
    separator, decimal = pick(rng, [",.", ",,", ";,", ";.", "\t.", "\t,", "|.", " .", " ,"])
    lines = table.to_csv(
        index=False,
        sep=separator,
        decimal=decimal,
        na_rep=pick(rng, ["NA", "?", "*", "."] + [""] * 4 * (separator != " ")),
        quoting=pick(rng, [csv.QUOTE_MINIMAL] * 3 + [csv.QUOTE_ALL]),
    ).splitlines()
    if separator != " " and rng.random() < 0.2:
        lines = [line + separator for line in lines]
    marked = [(line, False) for line in lines]
    for extra in "", "# checked", lines[0]:
        if rng.random() < 0.2:
            marked.insert(rng.integers(2, len(marked)), (extra, True))
    if separator != " ":
        above = pick(rng, [[], [], ["Survey of 2024", ""], ["Survey" + separator * 2]])
        below = pick(rng, [[], [], [f"Total{separator}12"], ["", "Source: our own survey"]])
        marked = [(x, True) for x in above] + marked + [(x, True) for x in below]
    return [line for line, _ in marked], {i + 1 for i, (_, extra) in enumerate(marked) if extra}


def read(path):
    with warnings.catch_warnings(record=True, action="always") as notes:
        table = pce.read_table(path)
    skipped = " ".join(str(n.message) for n in notes if str(n.message).startswith("Skipped"))
    runs = re.findall(r"(\d+)(?:-(\d+))?", re.sub(r"\(.*?[a-z]\)(?=[;.])", "", skipped))
    return table, {line for a, b in runs for line in range(int(a), int(b or a) + 1)}


@pytest.mark.parametrize("seed", range(4))
def test_a_table_comes_back_and_every_other_line_is_named(tmp_path, seed):
    rng = np.random.default_rng(seed)
    for _ in range(25):
        lines, others = written(table := random_table(rng), rng)
        end, encoding = pick(rng, ["\n", "\r\n", "\r"]), pick(rng, ["utf-8", "utf-16", "cp1252"])
        (path := tmp_path / "data.txt").write_bytes((end.join(lines) + end).encode(encoding))
        found, skipped = read(path)
        assert_frame_equal(found, table, check_exact=True, obj="\n".join(lines[:9]))
        assert skipped == others


def test_stray_quotes_anywhere_lose_no_row(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "data.csv"
    for _ in range(60):
        cells = rng.choice(["ab", "cd", "ef"], (30, rng.integers(2, 5))).astype(object)
        for _ in range(rng.integers(1, 4)):
            cells.flat[rng.integers(cells.size)] = pick(rng, ['"', '"so', '5"', '"a" b'])
        path.write_text("\n".join(map(",".join, [list("wxyz")[: cells.shape[1]], *cells])))
        try:
            assert len(read(path)[0]) == 30
        except pce.InputError as error:
            assert "--quote" in str(error)
        assert (pce.read_table(path, quote="none").to_numpy() == cells).all()


@pytest.mark.parametrize(
    "labels",
    [
        ["+", "-"],
        ["-", "1"],
        ["+1", "-1"],
        ["=A1", "'=A1", "''@x", "'tis"],
        ["*", "+"],
        ["\ta", "b"],
    ],
)
def test_our_own_csv_reads_back(tmp_path, labels):
    table = pd.DataFrame({"=x": np.arange(12) - 5.5, "'-y": np.resize(labels, 12), "@z": range(12)})
    (path := tmp_path / "rows.csv").write_text(to_csv(table))
    assert_frame_equal(pce.read_table(path), table)


def test_no_exported_cell_starts_a_formula():
    texts = ["=1", "a\r=1", "\r=1", "a\n=1", "'=1", "plain"]
    lines = to_csv(pd.DataFrame({"-a": texts})).splitlines(keepends=True)
    cells = [cell for row in csv.reader(lines) for cell in row]
    assert not any(cell[0] in "=-\r" for cell in cells)
    assert list(map(unguarded, cells)) == ["-a", *texts]
