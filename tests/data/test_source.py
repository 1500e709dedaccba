import datetime as dt
import pickle
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import purereg as pr
from purereg.data import Logical, Source, to_column

DAY = dt.date(2024, 3, 1)
NOON = dt.datetime(2024, 3, 1, 13, tzinfo=dt.timezone(dt.timedelta(hours=1)))
MASK = [False, True, False]


@pytest.mark.parametrize(
    "values",
    [
        [1, None, 3],
        (1.0, np.nan, 3),
        [np.int8(1), pd.NA, Decimal(3)],
        [1, np.ma.masked, 3],
        np.ma.array([1, 2, 3], mask=MASK),
        pd.Series([1, None, 3], dtype="Int64"),
        pd.Series([1, None, 3], dtype="Float32"),
        pd.Series([1, None, 3], dtype="int64[pyarrow]"),
        pd.Series([1, np.nan, 3], dtype="Sparse[float]"),
        pl.Series([1, None, 3], dtype=pl.UInt8),
        pl.Series([Decimal(1), None, Decimal(3)]),
        pa.chunked_array([[1], [None, 3]]),
        pa.array([Decimal(1), None, Decimal(3)]),
    ],
)
def test_numbers(values):
    assert_array_equal(to_column(values, "x"), [1.0, np.nan, 3.0], strict=True)


@pytest.mark.parametrize(
    "values",
    [
        [True, None, False],
        [np.True_, np.nan, False],
        np.ma.array([True, True, False], mask=MASK),
        pd.Series([True, None, False], dtype="boolean"),
        pl.Series([True, None, False]),
        pa.array([True, None, False]),
    ],
)
def test_logicals(values):
    column = to_column(values, "x")
    assert isinstance(column, Logical)
    assert_array_equal(column.values, [1, np.nan, 0])


@pytest.mark.parametrize(
    "values",
    [
        ["b", np.nan, "a"],
        np.ma.array(["b", "c", "a"], mask=MASK),
        np.ma.array([b"b", b"c", b"a"], mask=MASK),
        np.array(["b", None, "a"], dtype=np.dtypes.StringDType(na_object=None)),
        pd.Series(["b", None, "a"]),
        pd.Series(["b", None, "a"], dtype="string"),
        pl.Series(["b", None, "a"]),
        pl.Series(["b", None, "a"], dtype=pl.Categorical),
        pa.chunked_array([["b"], [None, "a"]]),
    ],
)
def test_text(values):
    column = to_column(values, "g")
    assert (column.levels, column.codes.tolist()) == (("a", "b"), [1, -1, 0])


@pytest.mark.parametrize(
    ("values", "ordered"),
    [
        (pd.Series(pd.Categorical(["b", None, "a"], ["b", "a"], ordered=True)), True),
        (pl.Series(["b", None, "a"], dtype=pl.Enum(["b", "a"])), False),
        (pa.DictionaryArray.from_arrays([0, None, 1], ["b", "a"], ordered=True), True),
        (pa.DictionaryArray.from_arrays([0, 1, 2], ["b", None, "a"]), False),
        (pa.chunked_array([pa.array(c).dictionary_encode() for c in (["b", None], ["a"])]), False),
    ],
)
def test_declared_order_is_kept(values, ordered):
    for column in (to_column(values, "g"), Source(pr.Table({"g": values})[:]).column("g")):
        assert (column.levels, column.codes.tolist()) == (("b", "a"), [0, -1, 1])
        assert column.ordered is ordered


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([DAY, None], "2024-03-01"),
        ([NOON, pd.NaT], "2024-03-01T12"),
        ([pd.Timestamp(NOON), None], "2024-03-01T12"),
        (np.ma.array(np.array([DAY, DAY], "M8[D]"), mask=MASK[:2]), "2024-03-01"),
        (pd.Series([NOON, None]), "2024-03-01T12"),
        (pd.Series(["2024-03", None], dtype="period[M]"), "2024-03-01"),
        (pl.Series([DAY, None]), "2024-03-01"),
        (pl.Series([NOON, None]), "2024-03-01T12"),
        (pa.array([DAY, None]), "2024-03-01"),
        (pa.array([NOON, None]), "2024-03-01T12"),
    ],
)
def test_dates(values, expected):
    assert_array_equal(to_column(values, "t"), np.array([expected, "NaT"], dtype="M8[us]"))


@pytest.mark.parametrize(
    "values",
    [
        [[1, 2], [3, None]],
        np.ma.array([[1, 2], [3, 4]], mask=[[0, 0], [0, 1]]),
        pd.DataFrame({"a": [1, 3], "b": pd.array([2, None], dtype="Int64")}),
        pl.Series([[1, 2], [3, None]], dtype=pl.Array(pl.Int64, 2)),
        pl.DataFrame({"a": [1, 3], "b": [2, None]}),
        pa.array([[1, 2], [3, None]], pa.list_(pa.int64(), 2)),
    ],
)
def test_matrices(values):
    assert_array_equal(to_column(values, "X"), [[1.0, 2], [3, np.nan]], strict=True)


def structured(columns):
    return np.rec.fromarrays(list(columns.values()), names=list(columns))


TABLES = [dict, pr.Table, structured, pd.DataFrame, pl.DataFrame, pa.table]


@pytest.mark.parametrize("make", TABLES)
def test_a_stray_cell_blocks_only_its_own_column(make):
    source = Source(make({"depth": ["1.5", "12.3x", "2"], "y": [1.0, 2, 3]}))
    assert (source.names, source.n_rows) == (("depth", "y"), 3)
    assert source.column("y").tolist() == [1, 2, 3]
    with pytest.raises(pr.PureregError, match=r"`depth`.*row 2.*'12\.3x'.*factor\(depth\)"):
        source.column("depth")
    assert source.factor("depth").levels == ("1.5", "12.3x", "2")
    with pytest.raises(pr.PureregError, match="did you mean `depth`"):
        source.column("Depth")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1, "2", 3], "row 2 has the text '2'"),
        (["1", "2.5"], "row 2 has the text '2.5'"),
        (["n.d."] * 9 + [1, 2], "row 1 has the text 'n.d.'"),
        ([0, 1] * 9 + ["?", "x", "-"], "row 19"),
        (["$1.50", "$2.00", "$7.25"], "row 1"),
        ([1j], "complex"),
        ([[1], [1, 2]], "list in row 1"),
        ([{}, {}], "dict in row 1"),
        ([["a", "b"]], "only numbers"),
        (np.zeros(2, "m8[D]"), "durations"),
        (np.zeros((2, 2, 2)), "shape"),
        ([10**400], "too large"),
        (5, "one value for each row"),
        ("abc", "one value for each row"),
    ],
)
def test_unusable_columns(values, message):
    with pytest.raises(pr.PureregError, match="`x`") as error:
        to_column(values, "x")
    assert message in str(error.value)


@pytest.mark.parametrize(
    "levels", [("01", "02"), ("10", "9", "a", "A", "b", "B"), ("1st", "2nd"), ("1A", "2A")]
)
def test_groups_may_look_a_little_like_numbers(levels):
    assert to_column(levels * 3, "g").levels == levels


@pytest.mark.parametrize("make", [list, pl.Series, pa.array, lambda v: pd.array(v, dtype="Int64")])
def test_long_identifiers_stay_apart(make):
    source = Source({"id": make([2**60, 2**60 + 1, None])})
    assert source.factor("id").codes.tolist() == [0, 1, -1]
    assert_array_equal(source.column("id"), [2.0**60, 2.0**60, np.nan])


def test_a_mapping_is_as_long_as_the_columns_used():
    source = Source({"meta": [0], "x": [1, 2], "y": [1, 2, 3]})
    assert source.n_rows == 1
    source.column("x")
    assert source.n_rows == 2
    with pytest.raises(pr.PureregError, match="`y` has 3 rows, but `x` has 2"):
        source.column("y")


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        (None, ["0", "1"]),
        (pd.RangeIndex(10, 0, -5), ["10", "5"]),
        (["p", "q"], ["p", "q"]),
        (pd.to_datetime(["2024-01-01", "2024-01-02"]), ["2024-01-01", "2024-01-02"]),
        (pd.MultiIndex.from_tuples([("a", 1), ("b", 2)]), ["a.1", "b.2"]),
        (pd.CategoricalIndex(["q", "p"]), ["q", "p"]),
        (pd.MultiIndex.from_tuples([("a", 1), ("b", 2)]).to_flat_index(), ["a.1", "b.2"]),
        (pd.interval_range(0, 2), ["(0, 1]", "(1, 2]"]),
        (pd.to_timedelta([0, 90], unit="min"), ["0:00:00", "1:30:00"]),
        (pd.period_range("2024-01", periods=2, freq="M"), ["2024-01-01", "2024-02-01"]),
        (pd.Index([1j, None], dtype=object), ["1j", "NA"]),
    ],
)
def test_a_pandas_index_labels_the_rows(index, expected):
    labels = Source(pd.DataFrame({"x": [1, 2]}, index=index)).labels
    assert pickle.loads(pickle.dumps(labels)).take(np.arange(2)).tolist() == expected


def test_labels_are_a_snapshot():
    index = np.array([7, 8])
    labels = Source(pd.DataFrame({"x": [1, 2]}, index=pd.Index(index, copy=False))).labels
    index[0] = 0
    assert labels.take(np.array([0])).tolist() == ["7"]


def test_what_is_not_one_table():
    for data, message in [("a.csv", "read_csv"), (np.eye(2), "X"), (pl.LazyFrame(), "collect")]:
        with pytest.raises(pr.PureregError, match=message):
            Source(data)
    with pytest.raises(pr.PureregError, match="more than one column"):
        Source(pd.DataFrame([[1, 2]], columns=["x", "x"])).column("x")


def test_whole_numbers_beside_floats_in_a_frame_stay_exact():
    source = Source(pd.DataFrame({"x": [0.5, 1.5], "id": [2**60, 2**60 + 1]}))
    assert (source.column("x").tolist(), len(source.factor("id").levels)) == ([0.5, 1.5], 2)


def test_a_pandas_column_may_share_its_name_with_a_method():
    frame = pd.DataFrame({"collect": [1], "column_names": [2], "dtype": [3], 7: [4]})
    assert [Source(frame).column(name)[0] for name in Source(frame).names] == [1, 2, 3, 4]


def test_polars_needs_neither_pyarrow_nor_pandas():
    script = """
import sys, datetime, decimal
sys.modules["pyarrow"] = sys.modules["pandas"] = None
from purereg.data import Source
assert "polars" not in sys.modules
import polars as pl
frame = pl.DataFrame({"s": ["a", None], "b": [True, None], "i": [1, None],
                      "d": [datetime.date.today(), None], "x": [decimal.Decimal(1), None]})
frame = frame.with_columns(e=pl.col("s").cast(pl.Enum(["a"])), c=pl.col("s").cast(pl.Categorical))
source = Source(frame)
assert all(source.factor(name).codes.tolist() == [0, -1] for name in source.names)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_pandas_columns_in_different_orders_are_not_paired_by_position():
    frame = pd.DataFrame({"y": [1.0, 3, 2, 5], "x": [4.0, 1, 2, 3], "w": [1.0, 2, 3, 4]})
    shuffled = frame.sort_values("x")
    with pytest.raises(pr.PureregError, match="`weights` has the data's rows in another order"):
        pr.lm("y ~ x", shuffled, weights=frame["w"])
    with pytest.raises(pr.PureregError, match="`x` has the data's rows in another order"):
        pr.lm("y ~ x", {"y": frame["y"], "x": shuffled["x"]})
    with pytest.raises(pr.PureregError, match="another order"):
        pr.lm("y ~ w + x", {"y": frame["y"].array, "w": frame["w"], "x": shuffled["x"]})
    right = pr.lm("y ~ x", frame, weights="w").coef
    for weights in (shuffled["w"], shuffled["w"].set_axis(list("abcd"))):
        assert pr.lm("y ~ x", shuffled, weights=weights).coef == pytest.approx(right)


@pytest.mark.parametrize(
    "fail",
    [
        lambda name: pr.Table({name: [1]})["x"],
        lambda name: pr.Table({"x": [1]})[name],
        lambda name: pr.Table({"x": [1], name: [1, 2]}),
        lambda name: to_column([1.5, "2x", 2.5], name),
        lambda name: pr.factor([name], levels=["x"]),
        lambda name: pr.read_csv(name),
        lambda name: pr.lm("y ~ 1", pr.Table({"y": [1]}, labels=[name]), weights=[-1]),
    ],
)
def test_a_line_break_in_a_name_is_shown_and_does_not_break_the_message(fail):
    with pytest.raises(pr.PureregError, match=r"depth\\n\(m\)") as error:
        fail("depth\n(m)")
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("unit", ["kg", "g", " years", " mg/L", "cm2", "°C", ".5 mg", "%"])
def test_numbers_with_units_are_never_silently_groups(unit):
    with pytest.raises(pr.PureregError, match="holds numbers"):
        to_column([f"{k}{unit}" for k in range(30)], "x")
    with pytest.warns(pr.PureregWarning, match=r"taken as 2 groups.*factor\(x\)"):
        assert len(to_column([f"5{unit}", f"10{unit}"] * 9, "x").levels) == 2


def test_keys_that_spell_the_same_name_are_refused():
    with pytest.raises(pr.PureregError, match="more than one column is named `1`"):
        pr.Table({1: [1], "1": [2]})


@pytest.mark.parametrize("stored", ["caf\u00e9", "cafe\u0301"])
@pytest.mark.parametrize("typed", ["caf\u00e9", "cafe\u0301", "`cafe\u0301`"])
def test_an_accent_matches_however_it_is_written(stored, typed):
    data = {stored: [1, 2, 4], "x": [1, 2, 3]}
    assert pr.lm(f"{typed} ~ .", data, weights=typed).names == ["(Intercept)", "x"]


@pytest.mark.parametrize("form", ["+{}%", "${}M", "₹{}", "USD {}", "{} EUR", "R$ {}", "{}k"])
def test_amounts_are_never_silently_groups(form):
    with pytest.raises(pr.PureregError, match="`x` holds numbers"):
        to_column([form.format(k) for k in range(1, 30)] * 3, "x")
    with pytest.warns(pr.PureregWarning, match="taken as 2 groups"):
        to_column([form.format(5), form.format(10)] * 9, "x")


@pytest.mark.parametrize("form", ["2020-01-{:02}", "{}/1/2020", "Jan {}, 2020"])
def test_dates_kept_as_text_are_never_silently_groups(form):
    data = {"y": np.sin(np.arange(48)), "day": [form.format(i % 12 + 1) for i in range(48)]}
    with pytest.raises(pr.PureregError, match=r"`day` holds dates as text.*factor\(day\)"):
        pr.lm("y ~ day", data)
    assert pr.lm("y ~ factor(day)", data).rank == 12
    with pytest.warns(pr.PureregWarning, match="taken as 3 groups"):
        pr.lm("y ~ day", data | {"day": data["day"][:3] * 16})


def test_long_codes_kept_as_floats_stay_apart():
    levels = Source({"id": 1e15 + np.arange(3)}).factor("id").levels
    assert levels == ("1e+15", "1000000000000001", "1000000000000002")


@pytest.mark.parametrize(
    "values",
    [
        [np.timedelta64(1, "D"), np.timedelta64(36, "h")],
        [dt.timedelta(1), None],
        pl.Series([{"a": 1, "b": 2}, {"a": 3, "b": 4}]),
        pa.array([{"a": 1, "b": 2}, {"a": 3, "b": 4}]),
    ],
)
def test_durations_and_structs_are_refused(values):
    with pytest.raises(pr.PureregError, match=r"`x` has a (timedelta|dict)"):
        to_column(values, "x")


def test_a_null_row_of_a_polars_array_is_missing():
    frame = pl.DataFrame({"X": pl.Series([[1, 2], [3, 4]], dtype=pl.Array(pl.Float64, 2))})
    frame = frame.select(pl.when(pl.Series([True, False])).then(pl.col("X")))
    assert_array_equal(Source(frame).column("X"), [[1, 2], [np.nan, np.nan]])


def test_wide_integers_and_joined_categoricals():
    wide = pl.Series([2**70, 2**70 + 1, None], dtype=pl.Int128)
    assert Source({"id": wide}).factor("id").codes.tolist() == [0, 1, -1]
    parts = [["b", "a"], ["b", None, "c"]]
    for joined in (
        pa.chunked_array(parts).dictionary_encode(null_encoding="encode"),
        pl.concat([pl.Series(part, dtype=pl.Categorical) for part in parts], rechunk=False),
        pd.concat([pd.Series(part, dtype="category") for part in parts]),
    ):
        assert to_column(joined, "g").codes.tolist() == [1, 0, 1, -1, 2]


@pytest.mark.parametrize("name", ["site/plot", "site:plot", "`site` / plot"])
def test_groups_within_groups(name):
    groups = Source({"site": [2, 1, 1, None, 2], "plot": list("pqppp")}).factor(name)
    mark = "/" if "/" in name else ":"
    assert groups.levels == tuple(map(mark.join, ["1p", "1q", "2p"]))
    assert groups.codes.tolist() == [2, 1, 0, -1, 2]


def test_a_column_may_have_a_slash_in_its_name():
    source = Source({"mg/L": [1, 2], "mg": [1, 1], "L": [1, 1], "g": ["a", "a"]})
    assert source.factor("mg/L").levels == ("1", "2")
    assert source.factor("mg/L:g").levels == ("1:a", "2:a")
    with pytest.raises(pr.PureregError, match="no column `plot`"):
        source.factor("g/plot")


def test_many_rows_of_text_in_runs():
    values = np.repeat(["b", "a", "b", "C"], [900, 1, 200, 3])
    assert np.asarray(to_column(values, "g")).tolist() == values.tolist()


def test_a_long_column_of_identifiers_is_known_from_a_sample():
    k = np.arange(60_000)
    columns = {"id": k, "runs": k // 2, "spread": k % 30_000}
    source = Source({name: values.astype(str) for name, values in columns.items()} | {"k": k})
    assert list(filter(source.names_rows, source.names)) == ["id"]
