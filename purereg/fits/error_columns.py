"""How does a model of the errors get its columns from the user's table?

They are read beside the formula's, so that a row that lacks any of them is left out of the fit, and
kept in the frame's `extras`. A refit then needs only the frame. The correlation's group is always
`extras["group"]`, and its time `extras["time"]`.

>>> from purereg.covariance import AR1
>>> list(read_columns([AR1("t")], Source({"t": ["2024-01", "2024-02"]})))
['time']
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.covariance.error_model import ErrorModel
from purereg.covariance.rows import Groups, Rows
from purereg.covariance.structure import CorrelationStructure, Structure
from purereg.data import Column, Factor, RowLabels, Source
from purereg.data.calendar import count_dates, parse_dates, unpack_dates
from purereg.errors import PureregError
from purereg.fits.fit import Fit
from purereg.formula import Frame, evaluate_numbers


def read_columns(structures: Sequence[Structure], source: Source) -> dict[str, Column | str]:
    """The full-length columns that the structures name. Numbers stay expressions, for the frame."""
    columns: dict[str, Column | str] = {}
    for structure in structures:
        for option, name in structure.columns:
            if not isinstance(name, str):
                raise PureregError(f"{option} must be a column's name, not a {type(name).__name__}")
            if option == "time":
                columns["time"] = read_time(name, source)
            elif option == "group":
                key = "group" if isinstance(structure, CorrelationStructure) else group_key(name)
                columns[key] = source.factor(name)
            else:
                columns[numbers_key(name)] = name
        if getattr(structure, "time", "") is None and isinstance(g := columns.get("group"), Factor):
            # Sorted by group, the rows of each series get consecutive times. They are numbered
            # before any is left out: R numbers those that are left, and so closes the gaps.
            columns["time"] = np.argsort(np.argsort(g.codes, kind="stable")).astype(float)
    return columns


def read_time(name: str, source: Source) -> Column:
    """A column of numbers or dates."""
    time = source.column(name)
    if isinstance(time, Factor):
        time = parse_dates(time, name)
    if not isinstance(time, np.ndarray) or time.ndim != 1:
        raise PureregError(f"the time column '{name}' must hold numbers or dates")
    if time.dtype.kind == "f" and np.isinf(time).any():
        label = source.labels.take(np.flatnonzero(np.isinf(time))[:1])[0]
        raise PureregError(f"the time column '{name}' is infinite in row {label}")
    return time


def group_key(name: str) -> str:
    """The key in `extras` of a variance function's group."""
    return f"the group {name}"


def numbers_key(name: str) -> str:
    """The key of a covariate or a coordinate."""
    return f"the value of {name}"


@dataclass(frozen=True, eq=False)
class TableRows(Rows):
    """Rows whose columns are found by name."""

    columns: Mapping[str, Any] = field(default_factory=dict)
    numbers_in_data: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.intp))
    labels: RowLabels = field(default_factory=RowLabels)

    @classmethod
    def of_frame(cls, frame: Frame, fitted: Floats | None) -> "TableRows":
        """The rows of a fit."""
        response = frame.design.response
        return cls(len(frame.rows), fitted, response, frame.extras, frame.rows, frame.row_labels)

    def numbers(self, column: str) -> Floats:
        return self.columns[numbers_key(column)]

    def times(self, column: str | None, series: Groups) -> tuple[Floats, str | None]:
        time: Any = self.columns["time"] if "time" in self.columns else self.numbers_in_data * 1.0
        if column is not None and time.dtype.kind == "f":
            time = unpack_dates(time)
        return count_dates(time, series.codes) if time.dtype.kind == "M" else (time, None)

    def groups(self, column: str | None) -> Groups:
        return super().groups(None) if column is None else present(self.columns[group_key(column)])

    def blocks(self, column: str | None) -> Groups:
        return super().groups(None) if column is None else present(self.columns["group"])

    def label(self, row: int) -> str:
        return str(self.labels.take(self.numbers_in_data[[row]])[0])


def present(factor: Factor) -> Groups:
    """A factor's groups, but for those that have no rows."""
    has_rows = np.bincount(factor.codes, minlength=len(factor.levels)) > 0
    if has_rows.all():
        return Groups(factor.codes, factor.levels)
    levels = tuple(level for level, kept in zip(factor.levels, has_rows, strict=True) if kept)
    return Groups((has_rows.cumsum() - 1)[factor.codes], levels)


def new_rows_weights(fit: Fit, errors: ErrorModel, theta: Floats, source: Source) -> Floats:
    """The variance functions' weights for new data; NaN where a row lacks what they need."""
    if not errors.variances:
        return np.ones(source.n_rows)
    X, offset = fit.frame.design.matrix(source)
    fitted = fit.centred_coef.at(X) + (0 if offset is None else offset)
    columns: dict[str, Any] = read_columns(errors.asked, source)
    complete = np.ones(len(X), dtype=bool)
    for key, column in columns.items():
        if isinstance(column, str):
            columns[key] = evaluate_numbers(column, source, design=fit.frame.design)
        complete &= column.codes >= 0 if isinstance(column, Factor) else ~np.isnan(columns[key])

    rows, weights = np.flatnonzero(complete), np.full(len(X), np.nan)
    kept = {key: column.take(rows) for key, column in columns.items()}
    new = TableRows(len(rows), fitted[rows], "", kept, rows, source.labels)
    weights[rows] = errors.weights_of(new, theta)
    return weights
