"""Which columns of the table went into the predictors, and what is typical of each?

`log(Area)` is a variable of the model, and `Area` is its *input*. A marginal mean or a plot of
the fitted curve predicts on a *reference grid* of inputs: every level of a factor, and a number
at its mean (Searle, Speed and Milliken 1980, "Population marginal means in the linear model").
As in emmeans, that is the mean of `Area`, not of its log, and `k` in `factor(k)` is a factor.

>>> from purereg.formula import model_frame
>>> data = {"y": [1, 2, 4, 8], "Area": [1, 10, 100, 1], "k": [4, 6, 4, 6]}
>>> frame = model_frame("y ~ log10(Area) + factor(k)", data)
>>> frame.inputs["Area"].reference, frame.inputs["k"].levels
(array([28.]), ('4', '6'))
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from purereg.data import Column, Factor, Logical, as_factor
from purereg.formula.functions import GROUPING
from purereg.formula.nodes import Node, quote_name
from purereg.formula.parser import parse
from purereg.formula.terms import Formula
from purereg.formula.values import drop_unused


@dataclass(frozen=True, eq=False)
class Input:
    """A column of the table, in the rows that the fit used.

    values     numbers (a vector or a matrix), dates, a Logical or a Factor
    is_factor  whether the model takes it as groups: it is text or logical, or inside factor()
    """

    values: Column
    is_factor: bool

    @cached_property
    def groups(self) -> Factor:
        """The rows grouped by their value."""
        values = self.values
        return drop_unused(values if isinstance(values, Factor) else as_factor(np.asarray(values)))

    @property
    def levels(self) -> tuple[str, ...]:
        """The levels that occur; none unless it is a factor."""
        return self.groups.levels if self.is_factor else ()

    @cached_property
    def reference(self) -> NDArray[Any]:
        """Its values on a reference grid: one for each level, or else only the mean."""
        values = self.values
        if isinstance(values, Factor):
            return np.array(self.levels, dtype=object)
        if isinstance(values, Logical):
            return np.array(self.levels) == "TRUE"
        if self.is_factor:
            codes, first_rows = np.unique(self.groups.codes, return_index=True)
            return values[first_rows[codes >= 0]]
        if values.dtype.kind == "M":  # the mean of whole days is not a whole day
            times = values[~np.isnat(values)].astype("M8[us]")
            return np.mean(times.view(np.int64), keepdims=True).astype("M8[us]")
        return np.asarray(np.nanmean(np.asarray(values, float), axis=0, keepdims=True))

    @property
    def range(self) -> tuple[Any, Any]:
        """The least and the greatest value, of numbers or dates."""
        values = np.asarray(self.values)
        return np.nanmin(values, axis=0), np.nanmax(values, axis=0)


def input_names(formula: Formula, weights: str | None, memory: Mapping[Any, Any]) -> list[str]:
    """The columns that the predictors, the offsets and the weights read, in that order."""
    names = formula.names
    if weights is not None:
        node = parse(quote_name(weights) if ("kind", weights) in memory else weights)
        names = tuple(dict.fromkeys([*names, *(name.value for name in node.names())]))
    return [name for name in names if not memory.get(("built in", name))]


def grouped_names(nodes: Iterable[Node]) -> set[str]:
    """The columns that these expressions hand straight to factor() or the like."""
    names: set[str] = set()
    for node in nodes:
        names |= grouped_names(node.args)
        if node.kind == "call" and node.value in GROUPING:
            names |= {name.value for name in node.names() if name in node.args}
    return names
