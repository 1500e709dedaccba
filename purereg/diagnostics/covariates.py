"""What may residuals be set against? One answer serves the tests and the plots.

A fault shows against the right variable, and that need not be in the model. So `against` may be

    "Area"          any column of the table that was fitted
    "log(Area)"     any expression in those columns, or a term or a coefficient of the model
    "site:plot"     the combinations of some factors
    "fitted"        the fitted values
    a vector        with a value for each row of the table, or for each row used

>>> import purereg as pr
>>> fit = pr.lm("y ~ log(x)", {"y": [1, None, 4, 8], "x": [1, 2, 3, 4], "g": list("abca")})
>>> covariate(fit, "x").values, covariate(fit, "g").values.levels
(array([1., 3., 4.]), ('a', 'c'))
"""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.data import Column, Factor, Logical, RowLabels, Source, as_factor, to_column
from purereg.data.containers import check_row_order
from purereg.data.factors import nest
from purereg.errors import PureregError, quiet
from purereg.fits.fit import Fit
from purereg.formula import Frame
from purereg.formula.expressions import evaluate_variable
from purereg.formula.nodes import Node
from purereg.formula.parser import parse
from purereg.formula.scope import Scope, check_size
from purereg.formula.values import by_row, drop_unused, missing, take, to_factor

FITTED, UNNAMED = "the fitted values", "the values given"


def covariate(
    fit: Fit, against: Any, option: str = "against", *, groups: bool = False
) -> "Covariate":
    """What the user gave as `option`, in the rows used. With `groups`, numbers are labels too."""
    if isinstance(against, str) and against == "fitted" and against not in fit.frame.inputs:
        return Covariate(FITTED, fit.fitted, fit.rows, fit.frame.row_labels)
    return in_frame(fit.frame, against, option, groups=groups)


@quiet
def in_frame(
    frame: Frame, against: Any, option: str = "against", *, groups: bool = False
) -> "Covariate":
    """The same for anything but the fitted values, which needs no fit."""
    column: Any
    if isinstance(against, str):
        name, column = against, named(frame, against, option, groups)
    else:
        name = getattr(against, "name", None) or UNNAMED
        name, column = str(name), vector(frame, against, option)

    is_dates = isinstance(column, np.ndarray) and column.dtype.kind == "M"
    if isinstance(column, Logical) or (groups and not isinstance(column, Factor)):
        column = as_factor(np.asarray(column), name)
    elif is_dates:
        column = (column - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    values = drop_unused(column) if isinstance(column, Factor) else column
    found = Covariate(name, values, frame.rows, frame.row_labels, is_dates and not groups)
    if not isinstance(values, Factor) and (infinite := by_row(np.isinf(values))).any():
        raise PureregError(f"{name} is infinite in {found.describe(infinite.argmax())}")
    return found


def covariates(fit: Fit, against: Any) -> list["Covariate"]:
    """One covariate, or a list of them. Text that has a value for every row is one vector."""
    several = isinstance(against, list | tuple) and (
        len(against) not in (fit.nobs, table_rows(fit.frame))
        and all(isinstance(item, str) or np.ndim(item) for item in against)
    )
    items = against if several else [against]
    found = [covariate(fit, item) for item in items]
    for text in items:
        if isinstance(text, str) and "+" in text and is_sum_of_columns(text, fit.frame):
            raise PureregError(
                f"against={text!r} could mean several variables or their sum; give a list of "
                f"them, or write I({text})"
            )
    return found


def is_sum_of_columns(text: str, frame: Frame) -> bool:
    table = frame.table
    if text in (*frame.inputs, *frame.design.names, *(table.names if table else ())):
        return False
    node = parse(text)
    return node.kind == "chain" and "+" in node.labels and all(any(a.names()) for a in node.args)


def vector(frame: Frame, values: Any, option: str) -> Column:
    """Values for the rows used, from those or from values for all of the table's."""
    column, n, used = to_column(values, option), table_rows(frame), len(frame.rows)
    if len(column) not in (n, used):
        fewer = f", of which {used} were used" * (used < n)
        raise PureregError(f"{option} has {len(column)} values, but the data has {n} rows{fewer}")
    if hasattr(values, "iloc"):  # pandas would match rows by label, and R by position
        labels = frame.row_labels.subset(frame.rows if len(column) == used else np.arange(n))
        check_row_order(values, option, values.set_axis(labels.values))
    return column if len(column) == used else take(column, frame.rows)


def named(frame: Frame, text: str, option: str, groups: bool) -> Column:
    """What the fit itself holds comes first, since its table may have changed or be gone."""
    design = frame.design
    if text in frame.inputs:
        return frame.inputs[text].values
    if text in design.names:
        return frame.X[:, design.names.index(text)]
    if (table := frame.table) is not None:
        return take(evaluated(table, text, groups), frame.rows)
    try:
        held = {name: column.values for name, column in frame.inputs.items()}
        return evaluated(Source(held), text, groups)
    except PureregError:
        raise PureregError(
            f"{option}={text!r} is not in the model, and {frame.why_no_table}; give a vector"
        ) from None


def evaluated(table: Source, text: str, groups: bool) -> Column:
    """A column or an expression, in every row of a table."""
    if text in table.names:
        return table.factor(text) if groups else table.column(text)
    node, scope = parse(text), Scope(table, {})

    def value(part: Node) -> Column:
        is_label = groups and part.kind == "name"
        return scope.lookup_factor(part) if is_label else evaluate_variable(part, scope)

    if node.kind != "chain" or not set(node.labels) <= {":", "/"}:
        return value(node)
    parts = [value(part) for part in node.args if any(part.names())]
    factors = [to_factor(part, node) for part in parts if not isinstance(part, np.ndarray)]
    if len(factors) == len(node.args):
        return reduce(lambda outer, inner: nest(outer, inner, node.value), factors)
    return value(node) if "/" in node.labels else interaction(node, scope)


def interaction(node: Node, scope: Scope) -> Floats:
    """The columns of a term such as x:g: every product of one column from each of its parts."""
    n = scope.source.n_rows
    columns = np.ones((n, 1))
    for part in node.args:
        value = evaluate_variable(part, scope)
        value = to_factor(value, part) if isinstance(value, Logical) else value
        width = len(value.levels) if isinstance(value, Factor) else np.size(value) // n
        check_size(n, columns.shape[1] * width, part, node.text)
        if isinstance(value, Factor):
            value = np.where(value.codes[:, None] < 0, np.nan, value.codes[:, None] == range(width))
        columns = (columns[:, :, None] * np.reshape(value, (n, 1, width))).reshape(n, -1)
    return columns


def table_rows(frame: Frame) -> int:
    return len(frame.rows) + frame.n_missing + frame.n_zero_weight


@dataclass(frozen=True, eq=False)
class Covariate:
    """A variable in the rows of a fit: a factor, or numbers with one column or several.

    rows       those rows' positions in the table, whose `labels` name them
    is_dates   whether the numbers count days since 1970
    """

    name: str
    values: Floats | Factor
    rows: Ints
    labels: RowLabels
    is_dates: bool = False

    @property
    def n_levels(self) -> int:
        """The number of levels; 0 unless it is a factor."""
        return len(self.values.levels) if isinstance(self.values, Factor) else 0

    def among(self, fit: Fit) -> "Covariate":
        """The same in the rows of a fit that may have fewer."""
        if fit.nobs == len(self.rows):
            return self
        kept = np.flatnonzero(np.isin(self.rows, fit.rows))
        return replace(self, values=take(self.values, kept), rows=fit.rows)

    def complete(self, fit: Fit) -> "Covariate":
        """As `among`, for a test, which cannot do without any of the values."""
        found = self.among(fit)
        if (absent := missing(found.values)).any():
            raise PureregError(
                f"{self.name} is missing in {found.describe(absent.argmax())}, which the fit uses; "
                "fit the rows that have it"
            )
        return found

    def numbers(self) -> Floats:
        """The values, which must be one column of numbers or dates."""
        if isinstance(self.values, Factor) or self.values.size != len(self.values):
            kind = "a factor" if isinstance(self.values, Factor) else "several columns"
            raise PureregError(f"{self.name} is {kind}, where one column of numbers is needed")
        return self.values.ravel()

    def factor(self) -> Factor:
        """The rows grouped by their values."""
        return as_factor(self.values, self.name)

    def as_data(self, numbers: Floats) -> Any:
        """Other values of this variable, as a table would hold them."""
        return (numbers * 86_400e6).round().astype("M8[us]") if self.is_dates else numbers

    def describe(self, i: int | np.intp) -> str:
        """The i-th of the rows, as a message names it."""
        return self.labels.describe(int(self.rows[i]))
