import contextlib
import csv
import io
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import purereg as pr
from purereg.data import Source

CLEAN = "site,mass,n\nBog,1234.5,3\nFen,-0.25,4\nMoor,7,5\n"


def read(text, **options):
    return pr.read_csv(io.StringIO(text), **options)


def column(cells, sep=",", **options):
    """The cells as a model would see them, in a file that has a second column."""
    text = f"i{sep}x\n" + "".join(f'{i}{sep}"{cell}"\n' for i, cell in enumerate(cells))
    return Source(read(text, **options)).column("x")


def assert_clean(table):
    assert {name: table[name].tolist() for name in table} == {
        "site": ["Bog", "Fen", "Moor"],
        "mass": [1234.5, -0.25, 7],
        "n": [3, 4, 5],
    }


def test_a_file_reads_as_in_r(golden):
    r = golden("data/file")
    table = read(r.given["text"])
    source = Source(table)
    assert table.labels.tolist() == r["labels"]
    assert_array_equal(table["y"], r["y"])
    assert_array_equal(source.column("wet").values, r["wet"])
    assert_array_equal((table["day"] - np.datetime64(0, "D")) / np.timedelta64(1, "D"), r["day"])
    assert list(source.column("g").levels) == r["g_levels"]
    assert ["n" + level for level in source.factor("n").levels] == r["n_levels"]


EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    "text",
    [
        *(CLEAN.replace(",", sep) for sep in ("\t", ";", "|", " , ", "   ")),
        *(CLEAN.replace("\n", end) for end in ("\r", "\r\n", ",\n", "\n\n", "\n,,\n", "\n \t\n")),
        *(start + CLEAN for start in ("\ufeff", "\n\n", "sep=,\n", "Survey\n", "Survey,,\n,,\n")),
        *(start + CLEAN for start in ("# a, b, c\n", "Year:,2024\nBy:,me\n", ",Values,\n", "# ")),
        *(CLEAN.replace("1234.5", x) for x in ('"1,234.5"', "1 234.5", "1.2345E3", "１２３４．５")),
        *(EUROPEAN.replace("1234", x) for x in ("1234", "1.234", "1\u202f234")),
        "Survey, May\n" + EUROPEAN,
        "sep=;\n" + EUROPEAN,
        EUROPEAN.replace(";", "\t"),
        CLEAN.replace("-", "−"),
        CLEAN.replace("Bog", ' "Bog" '),
        CLEAN.replace("n\n", "n,\n", 1),
        CLEAN.replace("5\n", "5,\n"),
        "," + CLEAN.replace("\n", "\n,"),
        CLEAN.rstrip(),
    ],
)
def test_other_ways_to_save_one_table(text):
    assert_clean(read(text))


@pytest.mark.parametrize(
    "end",
    [
        "\nSource: Smith, 2020\n",
        "# the end\n",
        "\nSource: Smith, Jones, 2020\n",
        "\n(c) 2020\n1. Provisional\n",
        "\nPreliminary,,\n",
        "Total,1241.25,12\n",
        "Total,1241.25,12\nMean,413.75,4\n* dry mass\n",
    ],
)
def test_what_is_below_the_table_is_left_out_aloud(end):
    with pytest.warns(pr.PureregWarning, match=r"left out .* line \d"):
        assert_clean(read(CLEAN + end))


def test_a_group_may_be_called_average():
    assert len(read(CLEAN + "Average,1,1\n")) == 4


def test_title_and_labels():
    table = read("Survey of 2024\n\n" + CLEAN, labels="site")
    assert (table.title, table.columns) == ("Survey of 2024", ("mass", "n"))
    assert table.labels.tolist() == ["Bog", "Fen", "Moor"]
    assert read('"","x"\n"007",1\n').labels.tolist() == ["007"]
    assert read(",ok\n1,TRUE\n2,FALSE\n").labels.tolist() == ["1", "2"]
    assert read("a,,c\n1,2,3\n").columns == ("a", "V2", "c")
    assert read("land,2019,2020\nFR,1,2\n").columns == ("land", "2019", "2020")
    assert read("0,1\n5,6\n", skip=0).columns == ("0", "1")
    assert read("x\n1.5\n2\n")["x"].tolist() == [1.5, 2]
    assert len(read("x,y\n")) == 0


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "empty"),
        ("a,b\n1,2\n3\n4,5\n", {}, "line 3 has 1 cell but"),
        ("a,b\n1,2\n3\n", {}, "line 3 has 1 cell but"),
        ("a,b\n1,2,3\n4,5,6\n", {}, "line 2 has 3 cells"),
        ('a,b\n1,"x\ny"\n' + "1,2\n" * 600 + "1,2,3\n", {}, "line 604 has 3 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', {}, "quotes from line 3"),
        ("1.5,2\n3,4\n", {}, "line 1 has 2 cells of data, and no header"),
        ("a,b\n1,R\udcedo\n", {}, "encoding="),
        ("a,b\n1,\0\n", {}, "line 2 has a NUL"),
        ("a,b\n1," + "x" * 200_000, {}, "field limit"),
        (CLEAN, {"labels": "Site"}, "did you mean `site`"),
        (CLEAN, {"sep": "::"}, "sep must"),
        (CLEAN, {"decimal": ";"}, "decimal must"),
        (CLEAN, {"dates": "%d"}, "dates must"),
        (CLEAN, {"missing": None}, "missing must"),
        (CLEAN, {"skip": 9}, "line 10"),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_refused_files(text, options, message):
    with pytest.raises(pr.PureregError, match=message):
        read(text, **options)


def test_paths_and_encodings(tmp_path):
    path = tmp_path / "río.csv"
    with pytest.raises(pr.PureregError, match=r"cannot read .*río\.csv"):
        pr.read_csv(path)
    for encoding in ("cp1252", "utf-16"):
        path.write_text("g,x\nRío,1\n", encoding=encoding)
        with pytest.raises(pr.PureregError, match=r"encoding= \(--encoding\)"):
            pr.read_csv(path)
        assert pr.read_csv(str(path), encoding=encoding)["g"].tolist() == ["Río"]
    with pytest.raises(pr.PureregError, match="no encoding 'utf-9'"):
        pr.read_csv(path, encoding="utf-9")
    with pytest.raises(pr.PureregError, match="a path or an open file"):
        pr.read_csv(["x", "1"])


def test_missing_values():
    assert np.isnan(column(["", "NA", "NA", "", ""])).all()
    assert np.isnan(column(["1", "n/a", "#N/A", "nan", " na "])).tolist() == [False] + [True] * 4
    assert_array_equal(column(["1", "-", "-999.0"], missing=["-", -999]), [1, np.nan, np.nan])
    assert column(["NA", "FR"], missing=()).levels == ("FR", "NA")


def test_logicals_and_groups():
    assert column(["true", "FALSE", "True"]).values.tolist() == [1, 0, 1]
    assert column(["T", "F"]).values.tolist() == [1, 0]
    assert column(["F", "F"]).levels == ("F",)
    assert column(["2024_01", "2024_02"]).levels == ("2024_01", "2024_02")
    assert column(["1;2", "3;4"]).levels == ("1;2", "3;4")
    assert column(["2010-11", "2011-12"]).levels == ("2010-11", "2011-12")
    assert column(["R\u00edo", "Ri\u0301o"]).levels == ("Río",)
    with pytest.warns(pr.PureregWarning, match=r"both 'Bog' and 'bog' \(line 4\)"):
        column(["Bog", "Bog", "bog"])


def test_long_identifiers_stay_apart():
    table = read(f"a,b\n{2**60},{10**25}\n{2**60 + 1},{10**25 + 1}\n")
    assert table["a"].tolist() == [2**60, 2**60 + 1]
    assert table["b"].tolist() == [10**25, 10**25 + 1]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1.234", "2"], {}, [1.234, 2]),
        (["1,234", "2"], {"sep": ";"}, [1.234, 2]),
        (["1,234", "2"], {"decimal": "."}, [1234, 2]),
        (["1.234", "2"], {"sep": ";", "decimal": ","}, [1234, 2]),
        (["1,234", "1,234,567"], {}, [1234, 1234567]),
        (["1,234", "0,5"], {}, [1.234, 0.5]),
        (["12,34,567", "Inf"], {}, [1234567, np.inf]),
    ],
)
def test_decimal_marks(cells, options, expected):
    assert column(cells, **options).tolist() == expected


def test_one_column_settles_the_mark_of_another():
    assert read("a;b\n1.234;0,5\n")["a"].tolist() == [1234]
    assert read('a,b\n"1,234",0.5\n')["a"].tolist() == [1234]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        *(
            (cells, {}, ["2024-02-01", "2024-02-13"])
            for cells in [
                ("2024-02-01", "2024/2/13"),
                ("01/02/2024", "13.02.2024"),
                ("2/1/2024", "2/13/2024"),
                ("2/1/24", "2/13/24"),
                ("1 Feb 2024", "February 13th, 2024"),
                ("01-FEB-24", "13feb2024"),
            ]
        ),
        (["01/02/24", ""], {"dates": "dmy"}, ["2024-02-01", "NaT"]),
        (["01/2024", "2/2024"], {}, ["2024-01-01", "2024-02-01"]),
        (["2024M01", "2024/02"], {}, ["2024-01-01", "2024-02-01"]),
        (["Jan-24", "Feb-24"], {}, ["2024-01-01", "2024-02-01"]),
        (["Jan-99", "Jan-00"], {}, ["1999-01-01", "2000-01-01"]),
        (["Jan-23", "Jan-24"], {"dates": "dmy"}, ["2023-01-01", "2024-01-01"]),
        (["2024-02", "Mar 2024"], {}, ["2024-02-01", "2024-03-01"]),
        (["1/31/58", "1/31/90", "1/31/20"], {}, ["1958-01-31", "1990-01-31", "2020-01-31"]),
        (["2/13/2024 12:05 AM", "2/13/2024 1:05 pm"], {}, ["2024-02-13T00:05", "2024-02-13T13:05"]),
        (["2024-02-01T01:00:00.25+05:30"], {}, ["2024-01-31T19:30:00.25"]),
        (["2024-02-01 23:00-02", "2024-02-01T01:00Z"], {}, ["2024-02-02T01", "2024-02-01T01"]),
    ],
)
def test_dates(cells, options, expected):
    assert_array_equal(column(cells, **options), np.array(expected, dtype="M8[us]"))


@pytest.mark.parametrize(
    ("cells", "sep", "message"),
    [
        (["1.5", "12.3x", "2"], ",", r"row 2 \(line 3\) has '12.3x'"),
        (["1,5", "2,5", "3.5"], ";", r"line 4\) has '3.5'.*decimal="),
        (["7", "1,234"], ",", r"ambiguous numbers.*line 3\) has '1,234'.*decimal="),
        (["7", "1.234"], ";", r"ambiguous numbers.*line 3\) has '1.234'.*decimal="),
        (["12%", "15%", "9%"], ",", r"line 2\) has '12%'"),
        (["12kg", "15kg", "9kg"], ",", r"line 2\) has '12kg'"),
        (["Jan-23", "Jan-24"], ",", r"ambiguous dates.*'Jan-23'.*dates="),
        (["12 kg", "15 kg", "9 kg"], ",", r"line 2\) has '12 kg'"),
        (["01/01/2024", "01/02/2024"], ",", r"ambiguous dates.*line 3\) has '01/02/2024'.*dates="),
        (["13/01/2024", "14/01/2024", "01/15/2024"], ",", r"line 4\) has '01/15/2024'"),
        (["2023-02-28", "2023-02-29"], ",", r"line 3\) has '2023-02-29'"),
        (["2023-02-27", "2023-02-28", "soon"], ",", r"line 4\) has 'soon'"),
    ],
)
def test_doubtful_cells_are_refused_when_used(cells, sep, message):
    with pytest.raises(pr.PureregError, match=f"column `x` .*{message}"):
        column(cells, sep)


def test_a_column_is_read_afresh_without_its_stray_row():
    table = read("x,y\n1.5,1\n12.3x,2\n2,3\n")
    assert Source(table).factor("x").levels == ("1.5", "12.3x", "2")
    assert "12.3x" in repr(table)
    assert table[table["x"] != "12.3x"]["x"].tolist() == [1.5, 2]


@given(
    st.lists(
        st.tuples(st.floats(), st.dates(), st.text('ab,;"\n ').map("g{}g".format)), min_size=1
    ),
    st.sampled_from(",;\t"),
)
def test_what_the_csv_module_writes_is_read_back(rows, sep):
    file = io.StringIO()
    csv.writer(file, delimiter=sep).writerows([("x", "day", "text"), *rows])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*two groups")
        table = read(file.getvalue(), decimal=".")
    x, day, text = zip(*rows, strict=True)
    assert_array_equal(table["x"], x)
    assert (table["day"].tolist(), table["text"].tolist()) == (list(day), list(text))


PIECES = [*',;\t\n\n\n" -.#:é²', "1", "25", "a", "NA", "Total", "1/2/2024", "2024-01", "9" * 20]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_a_table_or_our_error(text):
    with warnings.catch_warnings(), contextlib.suppress(pr.PureregError):
        warnings.simplefilter("ignore", pr.PureregWarning)
        table = read(text)
        assert repr(table)
        assert all(len(Source(table).column(name)) == len(table) for name in table)


def test_remarks_in_a_last_column_without_a_name_do_not_block_the_file():
    table = read("x,y,,\n1,2,,\n3,4,,checked twice\n5,6\n")
    assert {name: table[name].tolist() for name in table} == {
        "x": [1, 3, 5],
        "y": [2, 4, 6],
        "V4": [None, "checked twice", None],
    }
    with pytest.raises(pr.PureregError, match="line 3 has 4 cells"):
        read("x,y,\n1,2,\n3,4,5,\n")


@pytest.mark.parametrize("sep", [" ", "\t", ","])
def test_a_file_from_write_table_has_row_names(sep):
    table = read('"x"_"g"\n"a"_1_"u v"\n"b"_NA_"w"\n"c"_5_"w"\n'.replace("_", sep))
    assert table.labels.tolist() == ["a", "b", "c"]
    assert table["g"].tolist() == ["u v", "w", "w"]
    assert_array_equal(table["x"], [1, np.nan, 5])


def test_a_path_may_start_at_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "clean.csv").write_text(CLEAN)
    assert_clean(pr.read_csv("~/clean.csv"))
