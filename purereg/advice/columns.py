"""What part could each column play: a predictor, a group, or a time?

Only the values say so, never the name. A group's values repeat. A time's values do not, at least
within a group, and they advance by steps that are mostly alike.

>>> import purereg as pr
>>> list(Columns(pr.lm("nhtemp ~ wusa", pr.load("globwarm"))).times)
['year']
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.data import Factor, Source, as_factor
from purereg.errors import PureregError
from purereg.fits.fit import Fit
from purereg.formula.nodes import quote_name
from purereg.formula.parser import parse
from purereg.formula.values import take

FEW_LEVELS = 8  # a factor with more is a sample of subjects or sites, not a set of treatments


@dataclass(frozen=True, eq=False)
class Predictor:
    """A column as the model takes it, such as log(x), and the variables made from that column."""

    name: str
    label: str  # the same, unless it is one of the columns of a matrix
    column: str
    values: Any  # numbers, or a Factor
    variables: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Columns:
    """The columns of a fit's table, in the rows that it used."""

    fit: Fit

    @cached_property
    def table(self) -> Source | None:
        return self.fit.frame.table

    @cached_property
    def predictors(self) -> list[Predictor]:
        """One for each column that the terms read; a matrix gives one for each of its own."""
        frame, design = self.fit.frame, self.fit.frame.design
        uses: dict[str, list[str]] = {}
        for text, node in design.expanded.variables.items():
            for column in {name.value for name in node.names()} & frame.inputs.keys():
                uses.setdefault(column, []).append(text)
        found: dict[str, Predictor] = {}
        for column, (first, *more) in uses.items():
            name, given = quote_name(column), frame.inputs[column]
            x: Any = given.values
            parts: Any = (
                [given.groups] if given.is_factor else np.atleast_2d(x.T.astype(float, copy=False))
            )
            if first in design.numeric_terms and not (first.startswith("I(") or given.is_factor):
                name, parts = first, [frame.X[:, design.names.index(first)]]
            for j, x in enumerate(parts):
                x = as_factor(x) if not given.is_factor and has_at_most(2, x) else x
                label = f"{name}{j + 1}" if len(parts) > 1 else name
                found[label] = Predictor(name, label, column, x, (first, *more))
        return list(found.values())

    @cached_property
    def numbers(self) -> list[Predictor]:
        return [p for p in self.predictors if not isinstance(p.values, Factor)]

    @cached_property
    def others(self) -> dict[str, Any]:
        """The columns that the formula and the weights do not use, if they can be read."""
        frame, columns = self.fit.frame, {}
        used = {*frame.inputs, *columns_in(frame.design.response)}
        if table := self.table:
            for name in (name for name in table.names if name not in used):
                with suppress(PureregError):
                    columns[name] = take(table.column(name), frame.rows)
        return {name: x for name, x in columns.items() if getattr(x, "ndim", 1) == 1}

    @cached_property
    def groups(self) -> dict[str, Factor]:
        """The other columns that sort nearly all the rows into groups."""
        found = {name: as_groups(x, self.fit.frame.y) for name, x in self.others.items()}
        return {name: groups for name, groups in found.items() if groups}

    @cached_property
    def ordered(self) -> dict[str, Any]:
        """Every column of numbers or dates in which none is missing; the others come first."""
        columns = self.others | {name: c.values for name, c in self.fit.frame.inputs.items()}
        vectors = {name: x for name, x in columns.items() if getattr(x, "ndim", 0) == 1}
        return {name: x for name, x in vectors.items() if np.all(x == x)}

    @cached_property
    def times(self) -> dict[str, Floats]:
        """The columns that could be the time of a single series."""
        return {name: t.astype(float) for name, t in self.ordered.items() if is_clock(t)}

    def times_within(self, groups: Factor) -> list[str]:
        """The columns that could be the time of a series in each group, as the visits are."""
        found = []
        for name, t in self.ordered.items():
            codes = np.unique(t, return_inverse=True)[1]
            shared = 2 * codes.max() < len(t) or is_date(t)
            if shared and len(np.unique(codes + len(t) * groups.codes.astype(float))) == len(t):
                found.append(name)
        return found

    @cached_property
    def is_rating(self) -> bool:
        """Whether the response has a few values close together, as a rating or small count has."""
        y = self.fit.frame.y
        if has_at_most(1, y) or not has_at_most(min(11, len(y) // 3), y):
            return False
        return bool(np.ptp(y) <= 10 * np.diff(np.unique(y)).min())


def columns_in(expression: str) -> set[str]:
    return {node.value for node in parse(expression).names()}


def has_at_most(count: int, x: Floats) -> bool:
    """Whether x has so few distinct values. Its first rows usually show that it has not."""
    return all(len(np.unique(part)) <= count for part in (x[:50], x))


def is_date(t: Any) -> bool:
    """Whether these are dates, or numbers that all could be years."""
    return bool(t.dtype.kind == "M" or 1500 < t.min() <= t.max() < 2200)


def is_clock(t: Any) -> bool:
    """Whether no value repeats, and they are dates, or mostly the same step apart."""
    steps = np.diff(np.sort(t)).astype(float)
    is_even = np.mean(abs(steps / np.median(steps) - 1) < 0.1) > 0.7
    return bool(steps.all() and (is_even or is_date(t)))


def as_groups(values: Any, y: Floats) -> Factor | None:
    """A column as groups, if its values repeat and are labels.

    A rounded measurement also repeats, but is common in its middle and rare at its ends. Numbers
    that name groups are whole; and few, or about equally common, or listed one after another.
    """
    x = values.codes if isinstance(values, Factor) else np.asarray(values)
    known = x >= 0 if isinstance(values, Factor) else x == x
    is_number = isinstance(values, np.ndarray) and x.dtype.kind == "f"
    if known.mean() < 0.8 or (is_number and (x[:100] % 1 > 0).any()):
        return None
    _, codes, sizes = np.unique(x[known], return_inverse=True, return_counts=True)
    in_runs = np.count_nonzero(np.diff(codes)) < len(sizes)
    are_labels = not is_number or len(sizes) <= FEW_LEVELS or sizes.var() <= sizes.mean() or in_runs
    if len(sizes) < 2 or sizes.mean() < 1.5 or not are_labels or are_bands(codes, y[known]):
        return None
    return Factor(
        np.where(known, codes[known.cumsum() - 1], -1), tuple(map(str, range(len(sizes))))
    )


def are_bands(codes: Ints, y: Floats) -> bool:
    """Whether the groups are only y cut into bands, as grades are: each ends where one begins."""
    order = np.argsort(y)
    borders, steps = np.diff(codes[order]) != 0, np.diff(y[order])
    widest = steps[~borders].max(initial=0) or np.inf
    return bool(borders.sum() == codes.max() and steps[borders].min() <= 2 * widest)
