import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import purereg as pr


def test_bundled_sets_are_those_of_r(golden):
    r = golden("data/bundled")
    for name in ("gala", "globwarm", "galton"):
        table = pr.load(name)
        assert [np.nansum(table[column]) for column in table] == pytest.approx(r[name], rel=1e-12)
    assert pr.load("gala").labels.tolist() == r["islands"]
    with pytest.raises(pr.PureregError, match="'gala', 'globwarm', 'galton'"):
        pr.load("peas")


def test_oatvar_is_a_complete_block_design():
    oats = pr.load("oatvar")
    assert len(set(zip(oats["block"], oats["variety"], strict=True))) == len(oats) == 5 * 8


@pytest.mark.parametrize("rows", [[False, True, False, True], slice(1, None, 2), [1, -1]])
def test_chosen_rows_keep_their_labels(rows):
    chosen = pr.Table({"x": [5, 6, 7, 8]})[rows]
    assert (chosen["x"].tolist(), chosen.labels.tolist()) == ([6, 8], ["2", "4"])
    assert chosen[1].labels.tolist() == ["4"]


def test_columns_by_name(gala):
    assert gala[["Area", "Species"]].columns == ("Area", "Species")
    assert "Area" in gala
    assert len(gala[[]]) == 0
    assert pr.Table(gala.to_dict(), labels=gala.labels)[:2].labels[1] == "Bartolome"


@pytest.mark.parametrize("key", ["area", [True], 30, 1.5, (0, 1), None, [[0]], slice("a", "b")])
def test_bad_keys(gala, key):
    with pytest.raises(pr.PureregError):
        gala[key]


def test_lengths_must_agree():
    with pytest.raises(pr.PureregError, match="`y` has 1 rows, but `x` has 2"):
        pr.Table({"x": [1, 2], "y": [1]})
    with pytest.raises(pr.PureregError, match="1 labels for 2 rows"):
        pr.Table({"x": [1, 2]}, labels=["a"])


def test_printing():
    columns = {"df": [1, 28], "sum_sq": [145470.2, 0.25], "p_value": [2.7e-21, 0.25]}
    columns |= {"g": ["a\nb", None], "X": np.eye(2), "f": [1.23456789, None]}
    table = pr.Table(columns, labels=["Area", "Residuals"], title="Anova")
    assert repr(pickle.loads(pickle.dumps(table))).splitlines() == [
        "Anova",
        "          df    sum_sq   p_value    g X.1 X.2      f",
        "Area       1 145470.20 2.700e-21 a\\nb   1   0 1.2346",
        "Residuals 28      0.25    0.2500 <NA>   0   1     NA",
    ]


def test_large_and_empty_tables_print_briefly():
    lines = repr(pr.Table({"X": np.ones((1000, 100))})).splitlines()
    assert max(map(len, lines)) <= 80
    assert lines[-1] == "[1000 rows, 100 columns; the first 30 columns are shown]"
    assert repr(pr.Table({})) == "[0 rows, 0 columns]"
    assert repr(pr.Table({"x": []})) == " x\n[0 rows, 1 column]"


def test_html_is_escaped():
    page = pr.Table({"<i>": ["<i>"]}, labels=["<i>"], title="<i>")._repr_html_()
    assert "<i>" not in page
    assert page.count("&lt;i&gt;") == 4


MIXED = pr.Table(
    {
        "x": [0.1 + 0.2, np.nan, -np.inf],
        "word": [None, "a, b", 'say "c"'],
        "wet": [None, True, False],
        "g": pr.factor(["b", None, "a"], levels=["b", "a"]),
        "t": np.array(["2024-01-01T10:00", "NaT", "2024-01-02"], "M8[s]"),
    },
    labels=["p", "q", "r"],
)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_to_dict_feeds_each_data_frame_library(make):
    frame = make(MIXED.to_dict(labels="term"))
    columns = pa.table(frame).to_pydict()
    assert list(columns) == ["term", *MIXED]
    assert columns["term"] == ["p", "q", "r"]
    for name in ("word", "wet", "g", "t"):
        assert columns[name] == MIXED[name].tolist()
    with pytest.raises(pr.PureregError, match=r'pass table\.to_dict\(labels="term"\)'):
        make(MIXED)


def test_to_dict_keeps_declared_levels_and_no_name_is_used_twice():
    assert MIXED.to_dict()["g"].levels == ("b", "a")
    with pytest.raises(pr.PureregError, match="already a column `x`"):
        MIXED.to_dict(labels="x")


def test_a_csv_file_is_read_back(tmp_path):
    assert MIXED.to_csv(tmp_path / "t.csv") is None
    assert (tmp_path / "t.csv").read_text() == MIXED.to_csv()
    back = pr.read_csv(tmp_path / "t.csv")
    assert back.labels.tolist() == ["p", "q", "r"]
    for name in MIXED:
        np.testing.assert_array_equal(back[name], MIXED[name])
    assert pr.Table({"X": np.eye(2, dtype=int)}).to_csv() == "X.1,X.2\n1,0\n0,1\n"
    with pytest.raises(pr.PureregError, match="cannot write"):
        MIXED.to_csv(tmp_path / "no" / "t.csv")


def test_text_stays_text_in_a_spreadsheet_and_in_markdown():
    table = pr.Table({"=n": ["+a", "-1.5", "\t@b"], "x": [-1, 2, 3]}, labels=["=1+1", "<i>|", "*"])
    assert table.to_csv(labels="term").splitlines() == [
        "term,'=n,x",
        "'=1+1,'+a,-1",
        "<i>|,-1.5,2",
        "*,'\t@b,3",
    ]
    assert table[:2].to_markdown().splitlines() == [
        r"|         | =n   |   x |",
        r"| :------ | :--- | --: |",
        r"| =1+1    | +a   |  -1 |",
        r"| \<i\>\| | -1.5 |   2 |",
    ]


def test_a_row_by_its_label(gala):
    assert gala[["Species", "Area"]].row("Isabela") == {"Species": 347, "Area": 4669.32}
    assert pr.Table({"x": [5, 6]}).row(2) == {"x": 6}
    with pytest.raises(pr.PureregError, match="did you mean `Isabela`"):
        gala.row("isabella")
    with pytest.raises(pr.PureregError, match="2 rows are labelled `Baltra`"):
        gala[[0, 0]].row("Baltra")
