"""Tables as courses and agencies publish them, and what in them would spoil a fit unnoticed."""

import io
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import purereg as pr
from purereg.data import Source

ROWS = "1 2.1\n2 3.9\n3 6.2\n4 7.8\n"


def read(text, **options):
    return pr.read_csv(io.StringIO(text), **options)


def assert_x_and_y(table):
    assert (table["x"].tolist(), table["y"].tolist()) == ([1, 2, 3, 4], [2.1, 3.9, 6.2, 7.8])


@pytest.mark.parametrize(
    "top",
    [
        "x y\n",
        "x\ty \n",
        "# x y\n",
        "#x y\n",
        "# Means, dry air\n#\n# by year\n# x   y\n#\n",
        "x y\n# so far\n",
        "Annual means\nx y\n",
        "A survey of putts\ndistance (feet), tries\nx y\n",
        "Index (C)\n---------\n\nx y\n=== ===\n",
        "Station: 12\nheight 25\nabove the sea\nx y\n",
        "# a line of the licence, long\n" * 150 + "# x y\n",
    ],
    ids=lambda top: repr(top[:30]),
)
@pytest.mark.filterwarnings("ignore:left out 1 line of notes")
def test_what_may_stand_above_a_table_aligned_with_blanks(top):
    table = read(top + ROWS)
    assert table.columns == ("x", "y")
    assert_x_and_y(table)


@pytest.mark.parametrize(
    "text",
    [
        'x\ty\tname\n1   2.1\t"a b"\n2   3.9\t"c"\n3   6.2 \t"d, e"\n4   7.8\t"f"\n',
        "x\ty\n1\t2.1\n2\t3.9\n3\t6.2\n4 7.8\n",
        "x n y\n1 1,200 2.1\n2 1,350 3.9\n3 1,410 6.2\n4 1,580 7.8\n",
        "plot id\tx\ty\nPlot 1\t1\t2.1\nPlot 2\t2\t3.9\nPlot 3\t3\t6.2\nPlot 4\t4\t7.8\n",
        'x,"weight\n(kg)",y\n1,5,2.1\n2,6,3.9\n3,4,6.2\n4,7,7.8\n',
        "| x | y |\n|--:|--:|\n| 1 | 2.1 |\n| 2 | 3.9 |\n| 3 | 6.2 |\n| 4 | 7.8 |\n",
        "Survey, May\nx,y\n" + ROWS.replace(" ", ","),
        "#,x,y\n#a,1,2.1\n#b,2,3.9\n#c,3,6.2\n#d,4,7.8\n",
    ],
)
def test_cells_that_hold_another_separator(text):
    assert_x_and_y(read(text))


@pytest.mark.parametrize("sep", [" ", "\t", ";", ","])
@pytest.mark.parametrize("labels", ["abcd", "1234"])
def test_row_names_without_a_heading(sep, labels):
    rows = (f"{label} {row}" for label, row in zip(labels, ROWS.splitlines(), strict=True))
    table = read("\n".join(["x y", *rows]).replace(" ", sep))
    assert table.labels.tolist() == list(labels)
    assert_x_and_y(table)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("north,208,1259\nsouth,55,313\neast,133,716\n", "line 1 .* no header"),
        ("north,oak,wet,208\nsouth,ash,dry,55\n", "line 1 .* no header"),
        ("2024-01-01,north,NA\n2024-01-02,south,5\n2024-01-03,east,7\n", "line 1 .* no header"),
        ("site,mass\nBog,1,5\nFen,2,25\nMoor,3,5\n", "line 2 has 3 cells"),
        ("Annual means\n1959 315.9 0.1\n1960 316.9 0.1\n1961 317.6 0.1\n", "line 2 has 3 cells"),
        ("x,y\n1,2\n3,4\nSite B\nx,y\n5,6\n7,8\n9,1\n", "line 4 has 1 cell"),
        ("a,b;c\nu,v;w\nx,y;z\n", "as regular with ';' .* ','; pass read_csv sep="),
    ],
)
def test_no_row_is_lost_and_no_column_shifts_on_a_guess(text, message):
    with pytest.raises(pr.PureregError, match=message):
        read(text)


def test_a_stray_cell_in_the_first_row_does_not_make_it_the_header():
    table = read('"bag" "n"\n"1" "1 and 2" 34\n"2" "3" 5\n"3" "4" 7\n"4" "5" 1\n')
    assert table["n"].tolist() == [34, 5, 7, 1]


@pytest.mark.parametrize(
    "text",
    [
        "g x\na missing\nb 2\nc 4\nd 7\n",
        "g x\nname kg\nb 2\nc 4\nd 7\n",
        "g,,x\na,,missing\nb,,2\nc,,4\nd,,7\n",
        "g,x\n\nname,kg\n\nb,2\n\nc,4\n\nd,7\n",
    ],
)
def test_words_below_the_header_do_not_make_it_a_title(text):
    with pytest.raises(pr.PureregError, match="`x` holds numbers, but row 1"):
        Source(read(text)).column("x")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("land,1990,2000\nA,1995,5\nB,12,2001\n", ("land", "1990", "2000")),
        ("land,2019,2020\nA,1950,1980\nB,1890,1900\n", ("land", "2019", "2020")),
        ("Table 2. Yields, 2020\n\n% cover,y\n3.1,5\n0.3,1\n", ("% cover", "y")),
        ("Table 2. Yields, 2020\n\nn,x,2019\n1,4,5\n2,7,8\n3,1,1\n", ("n", "x", "2019")),
        ("Survey;\nx;y\n1;\n2;\n3;\n4;7\n", ("x", "y")),
        (",0,1\n0,4.5,5\n1,7,8\n", ("0", "1")),
        ("id,1,2\n1,4,5\n2,7,8\n3,1,1\n", ("id", "1", "2")),
    ],
)
def test_the_header_is_told_from_titles_and_rows(text, names):
    assert read(text).columns == names


def test_a_tab_does_not_hide_the_space_before_a_quote():
    table = read('7.5 \t2.25 "ash tree" \tTrue\n4.5\t9.25 \t"p|q" True\n', header=False)
    assert table["V3"].tolist() == ["ash tree", "p|q"]


def test_a_file_with_no_header():
    table = read("# measured in May\nBog,,2.1\nFen,,3.9\n", header=False)
    assert (table.columns, table.labels.tolist()) == (("V1", "V2", "V3"), ["1", "2"])
    assert read("1 2\n3 4\n5 6\n", header=False, skip=1)["V1"].tolist() == [3, 5]
    with pytest.raises(pr.PureregError, match="line 1 has 2 cells"):
        read("1,2\n3,4,5\n6,7,8\n9,1,2\n", header=False)
    with pytest.raises(pr.PureregError, match="header must be True or False"):
        read(ROWS, header=0)


def test_no_column_keeps_a_name_that_two_had():
    table = read("y,note,note\n1,a,b\n2,c,d\n")
    assert table.columns == ("y", "note.1", "note.2")
    with pytest.raises(pr.PureregError, match=r"no column `note`; did you mean `note\.\d`"):
        pr.lm("y ~ note", table)


def test_a_comment_among_the_rows_is_left_out_aloud():
    with pytest.warns(pr.PureregWarning, match="1 line of notes, from line 4: '# 9 9'"):
        assert_x_and_y(read("x y\n" + ROWS.replace("3 6.2", "# 9 9\n3 6.2")))


def test_a_last_row_with_only_a_name_is_a_row():
    table = read("name\tlight\tsoil\nAbies alba\t3\t5\nPoa annua\t7\t4\nViola alba\t\t\n")
    assert table["name"].tolist() == ["Abies alba", "Poa annua", "Viola alba"]


def test_signs_and_colons_do_not_make_a_row_a_rule_or_a_note():
    assert read("a,b,y\n+,-,1\n--,++,\n-,+,3\n")["a"].tolist() == ["+", "--", "-"]
    assert read("g,y\nnone,1\nsham,2\ndose: high,9\n")["y"].tolist() == [1, 2, 9]


def test_among_words_only_na_itself_is_missing():
    text = "ion,x\nNa,1\nNan,Na\nNA,nan\nK,2\n"
    assert read(text)["ion"].tolist() == ["Na", "Nan", None, "K"]
    assert read("ion,x\nNa,1\nNa,2\n")["ion"].tolist() == ["Na", "Na"]
    assert np.isnan(read(text)["x"]).tolist() == [False, True, True, False]
    assert read(text, missing=["Nan", "NA"])["ion"].tolist() == ["Na", None, None, "K"]


@pytest.mark.parametrize(
    "text",
    [
        "g,x,y\na,1,2.1\nb,2,3.9\nc,3,6.2\nd,4,7.8\nInsgesamt,10,20\n",
        "g,x,y\nWorld,10,20\na,1,2.1\nb,2,3.9\nc,3,6.2\nd,4,7.8\n",
        "x,y,n,rate\n1,2.1,5,.1\n2,3.9,6,.4\n3,6.2,1,.2\n4,7.8,2,.3\nΣ,20,14,.3\n",
        "g,x,y\na,1,2.1\nb,2,3.9\nc,3,6.2\nd,4,7.8\nEU,10,20\nMean,2.5,5\n",
        "g,x,y\na,1,2.1\nb,2,3.9\nc,3,6.2\nd,4,7.8\nTotal (all sites),10,5.3\n",
    ],
)
def test_totals_are_known_by_their_sums(text):
    with pytest.warns(pr.PureregWarning, match=r"left out the totals or means in line [26]"):
        assert_x_and_y(read(text))


@pytest.mark.parametrize(
    "values",
    [
        [1, 2, 3],
        [1, 2, 3, 6],
        [1, 2, 3, 4, 5, 15],
        [2, -3, 3, 1, -1, 2, 4],
        2 ** np.arange(12),
        2.0 ** -np.arange(50),
        [2, -1, 1, -2, 1, 1],
    ],
)
def test_a_row_that_is_a_sum_by_chance_stays(values):
    assert len(read(pr.Table({"x": values, "y": np.ones(len(values))}).to_csv())) == len(values)


def test_a_group_called_average_keeps_its_rows_at_the_mean():
    assert len(read("g,y\nAverage,5\nGood,7\nPoor,3\nAverage,5\n")) == 4


@pytest.mark.parametrize("code", ["-99", "-999", "-9999", "-99.99", "-999.0"])
def test_a_code_for_missing_is_refused_when_used(code):
    text = f"x,y\n1,2\n{code},4\n3,5\n{code},8\n700,9\n"
    table = read(text)
    assert table["x"].tolist() == [1, float(code), 3, float(code), 700]
    with pytest.raises(pr.PureregError, match=rf"`x` has {float(code):g}, .*line 3.* missing=\["):
        pr.lm("y ~ x", table)
    assert pr.lm("y ~ 1", table).nobs == 5
    assert pr.lm("y ~ x", table[table["x"] > 0]).nobs == 3
    assert pr.lm("y ~ x", read(text, missing=["NA", code])).nobs == 3


def test_two_codes_do_not_hide_each_other():
    with pytest.raises(pr.PureregError, match=r"3 rows.*'-9999', '-999'\]"):
        Source(read("x\n-999\n-999\n-9999\n40\n15\n")).column("x")


def test_a_value_among_others_like_it_is_no_code():
    assert Source(read("x\n-99\n-80\n-99\n40\n")).column("x").tolist() == [-99, -80, -99, 40]


def test_rows_of_every_sort_in_a_long_file():
    rows = [f'{i},"g{i % 3}",2024-01-{i % 28 + 1:02}' for i in range(3500)]
    rows[999], rows[2500] = '999,"two\nlines",2024-01-20', "\n,,\n2500,g1,"
    table = read("\n".join(["x,g,day", *rows]))
    assert table["x"].tolist() == list(range(3500))
    assert table["g"][[0, 999, 2500, 3499]].tolist() == ["g0", "two\nlines", "g1", "g1"]
    assert np.flatnonzero(np.isnat(table["day"])).tolist() == [2500]


CELLS = [
    st.integers(-90, 10**6),
    st.floats(-90, 1e9, allow_subnormal=False),
    st.floats(0, 100).map(lambda x: round(x, 2)) | st.just(np.nan),
    st.sampled_from(["oak", "Na", "ash tree", "Bog, north", 'a "b"', "u;v", "p|q", "Río", None]),
    st.dates(),
    st.booleans(),
]
TITLES = ["Survey", "Trial 3 of the survey of 2024", "# made by hand, in May", "", "=====", "#"]
NOTES = ["", "# the end", "Source: the farm", "------"]


@st.composite
def files(draw):
    """A table with a column of numbers, the text of a file that holds it, and the options."""
    n, kinds = (
        draw(st.integers(2, 8)),
        draw(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4)),
    )
    kinds.insert(draw(st.integers(0, len(kinds))), st.integers(1, 999).map(lambda k: k + 0.25))
    columns = [draw(st.lists(kind, min_size=n, max_size=n)) for kind in kinds]
    sep = draw(st.sampled_from([",", ";", "\t", "|", ", ", " "]))
    blanks = st.sampled_from([" ", "   ", "\t", " \t"]) if sep == " " else st.just(sep)
    mark = draw(st.sampled_from(".,")) if sep == ";" else "."
    quote_all = draw(st.booleans())

    def spell(cell):
        if cell is None or cell != cell:
            return "NA"
        if not isinstance(cell, str):
            return str(cell).replace(".", mark)
        return '"' + cell.replace('"', '""') + '"' if quote_all or {*cell} & {*sep, '"'} else cell

    def line(cells):
        joined = "".join(cell + draw(blanks) for cell in cells[:-1]) + cells[-1]
        return joined + draw(st.sampled_from(["", " "]))

    rows = [list(map(spell, row)) for row in zip(*columns, strict=True)]
    style = draw(st.sampled_from(["plain", "commented", "ruled", "row names", "none"]))
    names = [f"{'V' if style == 'none' else 'col'}{j + 1}" for j in range(len(columns))]
    if style == "row names":
        rows = [[spell(f"r{i}"), *row] for i, row in enumerate(rows)]
    head = {
        "commented": ["# " + line(names)],
        "ruled": [line(names), "-" * 9],
        "none": [],
    }.get(style, [line(list(map(spell, names)))])
    title, notes = (draw(st.lists(st.sampled_from(s), max_size=3)) for s in (TITLES, NOTES))
    end = draw(st.sampled_from(["\n", "\r\n"]))
    text = end.join([*title, *head, *map(line, rows), *notes])
    return dict(zip(names, columns, strict=True)), text, {"header": style != "none"}


@settings(max_examples=150)
@given(files())
def test_a_table_written_in_any_layout_is_read_back(file):
    columns, text, options = file
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "left out .* of notes")
        table = read(text, **options)
    assert table.columns == tuple(columns)
    for name, cells in columns.items():
        if any(isinstance(cell, float) for cell in cells) or set(cells) == {None}:
            assert_array_equal(table[name], [np.nan if cell is None else cell for cell in cells])
        else:
            assert table[name].tolist() == cells
