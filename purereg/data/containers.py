"""How does one column get out of a list, pandas, polars or pyarrow, with none imported?

Each library is recognised by the module of the column's type, and asked for a numpy array
through its own methods. What comes out is a Factor if the column declared its levels, and
otherwise an array of numbers (NaN if missing), dates (NaT), or text or logicals (None).

>>> unwrap([1, None, 3], "x")
array([ 1., nan,  3.])
"""

import datetime
import math
import numbers
from collections.abc import Hashable, Iterable, Mapping, Set
from functools import lru_cache
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from purereg.data.factors import Factor, as_factor, is_missing, spell, with_levels
from purereg.data.spelling import ticked
from purereg.errors import PureregError

_ROWS = (list, tuple, np.ndarray)
EXACT_INTEGERS = 2**53  # past this, two identifiers could round to the same float


def unwrap(values: Any, name: str) -> NDArray[Any] | Factor:
    """A column as a plain array, perhaps a view of the caller's, or as a Factor."""
    if type(values) is not np.ndarray:
        values = _LIBRARIES.get(library(values), _from_python)(values)
        if isinstance(values, Factor):
            return values
    if values.ndim == 0:
        raise PureregError(
            f"{ticked(name)} must hold one value for each row, as a list or an array does"
        )
    if values.dtype.kind == "O":
        return _from_objects(values, name)
    return _decoded(values)


def one_cell_a_row(values: Any, name: str) -> NDArray[Any]:
    """Labels or levels as an array. Tuples, as in a pandas MultiIndex, stay whole."""
    if library(values) == "pandas" and values.ndim == 1 and values.dtype == object:
        return np.asarray(values.to_numpy())
    return np.asarray(unwrap(values, name))


def library(container: Any) -> str:
    """The package that defines a container's type, or the type that it extends."""
    return _library_of(cast(Hashable, type(container)))


@lru_cache
def _library_of(kind: Any) -> str:
    packages = (base.__module__.partition(".")[0] for base in kind.__mro__)
    return next((package for package in packages if package in _LIBRARIES), "")


def pandas_floats(frame: Any) -> dict[Any, NDArray[Any]]:
    """The float columns of a small frame of numbers, got at once: each Series takes as long."""
    if math.prod(frame.shape) > 20_000:
        return {}
    types = frame.dtypes.tolist()
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "if" for dtype in types):
        return {}
    columns = zip(frame.columns.tolist(), types, frame.to_numpy().T, strict=True)
    return {key: values for key, dtype, values in columns if dtype == np.float64}


def headings(matrix: Any) -> tuple[str, ...]:
    """The names of a data frame's columns; none for any other container."""
    if type(matrix) is np.ndarray:
        return ()
    # Ask the type, because a pandas object also shows its contents as attributes.
    names = (name for name in ("column_names", "columns") if hasattr(type(matrix), name))
    return next((tuple(map(str, getattr(matrix, name))) for name in names), ())


def check_row_order(values: Any, name: str, other: Any) -> None:
    """Refuse a pandas column that has the rows of `other` in another order.

    pandas would match them by label and R by position, so either guess may be wrong.
    """
    if library(values) == library(other) == "pandas":
        ours, theirs = getattr(values, "index", None), getattr(other, "index", None)
        if ours is None or theirs is None or len(ours) != len(theirs) or ours.equals(theirs):
            return
        if set(ours) == set(theirs):
            raise PureregError(
                f"the index of {ticked(name)} has the data's rows in another order; use "
                ".reindex() to match them by label, or .to_numpy() to match them by position"
            )


def _from_python(values: Any) -> NDArray[Any] | Factor:
    if isinstance(values, Factor):
        return values
    if isinstance(values, np.ma.MaskedArray):
        return _blank(_decoded(values.data), np.ma.getmaskarray(values))
    if hasattr(values, "__array__"):
        return np.asarray(values)
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        return np.array(None)
    # Left to itself, numpy would turn ["a", nan] into two words.
    return np.fromiter(values, dtype=object)


def _from_pandas(values: Any) -> NDArray[Any] | Factor:
    if values.ndim == 2 or isinstance(values.dtype, np.dtype):
        return np.asarray(values.values)  # the quickest public route to a view
    array = getattr(values, "array", values)
    if hasattr(array.dtype, "pyarrow_dtype"):
        return _from_pyarrow(array.__arrow_array__())
    if array.dtype.name == "category":
        return _declared(array.codes, array.categories, array.ordered)
    if array.dtype.name.startswith("period"):
        return np.asarray(array.to_timestamp())
    if hasattr(array.dtype, "tz"):
        return np.asarray(array.tz_convert(None))
    if hasattr(array.dtype, "numpy_dtype") and array.dtype.kind in "biuf":
        return _blank(array.to_numpy(array.dtype.numpy_dtype, na_value=0), array.isna())
    return np.asarray(array, dtype=object)


def _from_polars(values: Any) -> NDArray[Any] | Factor:
    dtype = getattr(values, "dtype", None)  # a whole frame has none, and is a matrix
    kind = type(dtype).__name__
    if kind == "Enum":
        codes = values.to_physical().cast(int).fill_null(-1)
        return _declared(codes.to_numpy(), values.dtype.categories, False)
    if kind == "Categorical":  # it declares no order, so it sorts as text does
        return as_factor(values.cast(str).to_numpy())
    if kind == "Decimal":
        return values.cast(float).to_numpy()
    if kind in ("Int128", "UInt128", "Struct"):  # numpy has no such types
        return _from_python(values.to_list())
    if kind.startswith(("Int", "UInt")) and values.null_count():
        return _blank(values.fill_null(0).to_numpy(), values.is_null().to_numpy())
    if kind == "Array" and values.null_count():  # a null row may still hold its old values
        return _from_python(values.to_list())
    return values.to_numpy()


def _from_pyarrow(values: Any) -> NDArray[Any] | Factor:
    kind = str(getattr(values, "type", None))  # a whole table has none, and is a matrix
    if kind.startswith("dictionary"):
        return _from_dictionaries(getattr(values, "chunks", [values]), values.type.ordered)
    if kind.startswith(("int", "uint")) and values.null_count:
        return _blank(np.asarray(values.fill_null(0)), np.asarray(values.is_null()))
    return np.asarray(values)


def _from_dictionaries(chunks: list[Any], ordered: bool) -> Factor:
    """A pyarrow column of groups, each chunk of which has a dictionary of its own."""
    names: list[str] = []
    pieces = [np.empty(0, np.intp)]
    for chunk in chunks:
        codes = np.asarray(chunk.indices.cast("int64").fill_null(-1))
        piece = _declared(codes, chunk.dictionary, ordered)
        pieces.append(np.where(piece.codes < 0, -1, piece.codes + len(names)))
        names += piece.levels
    whole = with_levels(np.concatenate(pieces), names, bool(ordered))
    # pyarrow itself gives dictionaries with a null no common order, so they sort as text does.
    no_order = len(chunks) > 1 and not ordered and any(c.dictionary.null_count for c in chunks)
    return as_factor(np.asarray(whole)) if no_order else whole


_LIBRARIES = {"pandas": _from_pandas, "polars": _from_polars, "pyarrow": _from_pyarrow}


def _decoded(values: NDArray[Any]) -> NDArray[Any]:
    is_bytes = values.dtype.kind == "S"
    return np.strings.decode(values, "utf-8", "backslashreplace") if is_bytes else values


def _declared(codes: NDArray[Any], categories: Any, ordered: bool) -> Factor:
    """A categorical column, with its levels in the order that it declared."""
    levels = one_cell_a_row(categories, "levels")
    known = np.array([not is_missing(level) for level in levels], dtype=bool)
    places = np.append(np.where(known, np.cumsum(known) - 1, -1), -1)
    return with_levels(places[codes], spell(levels[known]), bool(ordered))


def _blank(values: NDArray[Any], missing: NDArray[np.bool_]) -> NDArray[Any]:
    """The values with the missing ones marked, in a type that can mark them."""
    if not missing.any():
        return values
    kind = values.dtype.kind
    if kind in "Mm":
        return np.where(missing, np.array("NaT", values.dtype), values)
    if kind == "f" or (kind in "iu" and np.abs(values).max() < EXACT_INTEGERS):
        return np.where(missing, np.nan, values)
    return np.where(missing, np.array(None), values)


def _from_objects(values: NDArray[Any], name: str) -> NDArray[Any]:
    """Python objects as an array of the one kind that they all are, if there is one."""
    cells = values.ravel().tolist()
    kinds = set(map(type, cells))
    if kinds <= {str, type(None)} and str in kinds:
        return values
    if kinds <= {float, type(None)}:
        return values.astype(float)
    if kinds.intersection(_ROWS) and values.ndim == 1:
        return _from_rows(cells, name)

    missing: NDArray[np.bool_] = np.zeros(len(cells), dtype=bool)
    if not kinds <= {int, bool}:
        missing = np.fromiter(map(is_missing, cells), bool, len(cells))
        kinds = set(map(type, values.ravel()[~missing]))
    missing = missing.reshape(values.shape)
    values = np.where(missing, np.array(None), values)

    def all_are(*bases: type) -> bool:
        return all(issubclass(kind, bases) for kind in kinds)

    if kinds and all_are(bool, np.bool_):
        return values if missing.any() else values.astype(bool)
    if kinds and all_are(datetime.date, np.datetime64):
        return _from_dates(values)
    if all_are(numbers.Number, np.bool_) and not kinds & {complex, np.complex128, np.timedelta64}:
        try:
            floats = values.astype(float)
        except OverflowError:
            raise PureregError(f"{ticked(name)} holds a number too large to compute with") from None
        if not kinds or not all_are(numbers.Integral):
            return floats
        if (np.abs(floats) >= EXACT_INTEGERS).any():
            return values
        return floats if missing.any() else floats.astype(np.int64)
    return values


def _from_rows(rows: list[Any], name: str) -> NDArray[Any]:
    """A matrix from its rows; a row that is None is missing in every column."""
    widths = {len(row) if isinstance(row, _ROWS) else None for row in rows if row is not None}
    width = widths.pop()
    if widths or width is None:
        return np.fromiter(rows, dtype=object)  # no matrix: an error if a model uses it
    filled = [[None] * width if row is None else row for row in rows]
    cells = np.fromiter((cell for row in filled for cell in row), dtype=object)
    return _from_objects(cells, name).reshape(len(rows), width)


def _from_dates(values: NDArray[Any]) -> NDArray[Any]:
    """Dates and times, those with a time zone as the instant in UTC."""
    naive = [
        (cell - cell.utcoffset()).replace(tzinfo=None) if getattr(cell, "tzinfo", None) else cell
        for cell in values.flat
    ]
    return np.array(naive, dtype="datetime64").reshape(values.shape)
