"""Which columns of a fit's table are its predictors, and which could be groups or times?

Only their values say so (data/roles.py), never their names.

>>> import purereg as pr
>>> list(Columns(pr.lm("nhtemp ~ wusa", pr.load("globwarm"))).times)
['year']
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.data import Factor, Source, as_factor, roles
from purereg.errors import PureregError
from purereg.fits.fit import Fit
from purereg.formula.inputs import Input
from purereg.formula.nodes import quote_name
from purereg.formula.parser import parse
from purereg.formula.values import take


@dataclass(frozen=True, eq=False)
class Predictor:
    """A column of the table, as the model takes it."""

    column: str  # such as "x"
    name: str  # as a formula spells it, such as "log(x)"
    label: str  # the same, but numbered if it is one of the columns of a matrix
    values: Any  # numbers, or a Factor
    variables: list[str]  # all that the formula makes of it, such as "log(x)" and "I(x^2)"


@dataclass(frozen=True, eq=False)
class Columns:
    """The columns of a fit's table, in the rows that it used."""

    fit: Fit

    @cached_property
    def table(self) -> Source | None:
        return self.fit.frame.table

    @cached_property
    def inputs(self) -> dict[str, Input]:
        with suppress(PureregError):  # a fit from an earlier release may lack them
            return self.fit.frame.inputs
        return {}

    @cached_property
    def predictors(self) -> list[Predictor]:
        """One for each column that the terms read. A number with two values counts as a factor."""
        X, design = self.fit.frame.X, self.fit.frame.design
        uses: dict[str, list[str]] = {}
        for variable, node in design.expanded.variables.items():
            for column in sorted({name.value for name in node.names()} & self.inputs.keys()):
                uses.setdefault(column, []).append(variable)
        found = {}
        for column, variables in uses.items():
            name, given, first = quote_name(column), self.inputs[column], variables[0]
            parts: Any = [given.groups] if given.is_factor else None
            if not parts and first in design.numeric_terms and not first.startswith("I("):
                name, parts = first, [X[:, design.names.index(first)]]
            parts = parts or np.atleast_2d(np.asarray(given.values).T.astype(float, copy=False))
            for j, x in enumerate(parts, 1):
                label = f"{name}{j}" if len(parts) > 1 else name
                values = as_factor(x) if given.is_factor or roles.has_at_most(2, x) else x
                found[label] = Predictor(column, name, label, values, variables)
        return list(found.values())

    @cached_property
    def numbers(self) -> list[Predictor]:
        return [p for p in self.predictors if not isinstance(p.values, Factor)]

    @cached_property
    def others(self) -> dict[str, Any]:
        """The columns that the formula and the weights do not use, if they can be read."""
        if self.table is None:
            return {}
        used, columns = {*self.inputs, *columns_in(self.fit.frame.design.response)}, {}
        for name in self.table.names:
            with suppress(PureregError):
                if name not in used and not self.table.names_rows(name):
                    columns[name] = take(self.table.column(name), self.fit.rows)
        return {name: x for name, x in columns.items() if getattr(x, "ndim", 1) == 1}

    @cached_property
    def groups(self) -> dict[str, Factor]:
        """The other columns that sort the rows into groups, and not by the response itself."""
        found = {name: roles.as_groups(x) for name, x in self.others.items()}
        y = self.fit.frame.y
        return {name: g for name, g in found.items() if g and not roles.are_bands(g, y)}

    @cached_property
    def ordered(self) -> dict[str, Any]:
        """Every column of numbers or dates in which none is missing; the others come first."""
        columns = self.others | {name: given.values for name, given in self.inputs.items()}
        return {n: x for n, x in columns.items() if getattr(x, "ndim", 0) == 1 and np.all(x == x)}

    @cached_property
    def times(self) -> dict[str, Any]:
        """The columns that could be the time of a single series."""
        return {name: t for name, t in self.ordered.items() if roles.is_clock(t)}

    def times_within(self, groups: Factor) -> list[str]:
        """The first two columns that could be the time of a series in each group."""
        return [name for name, t in self.ordered.items() if roles.is_clock_within(t, groups)][:2]


def columns_in(expression: str) -> set[str]:
    return {node.value for node in parse(expression).names()}
