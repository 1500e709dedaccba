"""What is the design matrix of a formula, for this data and for any other?

A Design is everything needed to answer again: the terms, how each factor is coded, and
what the expressions remember. It holds none of the rows.

>>> from purereg.formula import model_frame
>>> data = {"y": [1, 2, 4, 8], "x": [1, 2, 3, 4], "f": ["a", "b", "a", "b"]}
>>> design = model_frame("y ~ x * f", data).design
>>> design.names
('(Intercept)', 'x', 'fb', 'x:fb')
>>> design.matrix({"x": [5], "f": ["b"]})
(array([[1., 5., 1., 5.]]), None)
"""

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats, Ints
from purereg.data import Factor, Logical, Source
from purereg.errors import PureregError, quiet
from purereg.formula.coding import (
    Part,
    Shape,
    column_names,
    fill,
    needs_contrasts,
    part,
    shape_of,
    width,
)
from purereg.formula.expressions import evaluate_variable
from purereg.formula.limits import MAX_DEGREE, REMEMBERED
from purereg.formula.nodes import Node
from purereg.formula.scope import Scope, check_size
from purereg.formula.terms import Formula
from purereg.formula.values import by_row, missing, surely_finite, to_factor, to_numbers


@dataclass(frozen=True, eq=False)
class Design:
    """The columns that a formula stands for.

    formula         the text, as given
    response        the left-hand side, as R spells it
    names           R's names for the columns
    intercept       whether the first column is the intercept
    terms           R's labels for the terms; each can be pasted into a formula
    term_variables  the variables of each term
    numeric_terms   the terms that are one numeric variable of one column
    assign          for each column: 0 for the intercept, k for terms[k - 1]
    offsets         the text of each offset(...)
    expanded        the parsed response, variables and offsets
    """

    formula: str
    names: tuple[str, ...]
    expanded: Formula = field(repr=False)
    _parts: Sequence[Sequence[Part]] = field(repr=False)
    _levels: Mapping[str, tuple[str, ...]] = field(repr=False)
    _memory: Mapping[Hashable, Any] = field(repr=False)

    @quiet
    def matrix(self, new: Any) -> tuple[Floats, Floats | None]:
        """The design matrix and the offset (or None) for new data, coded as in the fit.

        A row with a missing value is NaN. Inf, a new level, a column of another type and
        a column that is absent are errors.
        """
        scope = Scope(new if isinstance(new, Source) else Source(new), self._memory)
        values = evaluate_variables(self.expanded, scope)
        offset = evaluate_offset(self.expanded, scope)
        n = scope.source.n_rows
        check_size(n, len(self.names), self.expanded.response, "this many rows")
        incomplete = np.zeros(n, dtype=bool)
        for name, value in values.items():
            node = self.expanded.variables[name]
            if isinstance(value, Factor):
                values[name] = scope.with_levels(value, node, self._levels[name], False)
            if not surely_finite(value):
                scope.refuse_infinite(value, node)
                incomplete |= missing(value)
        if offset is not None:
            scope.refuse_infinite(offset, offset_node(self.expanded))
            incomplete |= np.isnan(offset)
        X = self._build(values, np.arange(n), scope, ~incomplete)
        X[incomplete] = np.nan
        return X, None if offset is None else np.where(incomplete, np.nan, offset)

    def _build(
        self,
        values: Mapping[str, Floats | Factor],
        rows: Ints,
        scope: Scope,
        complete: Bools | bool = True,
    ) -> Floats:
        """The matrix, from the variables' values in these rows of the data."""
        X = np.empty((len(rows), len(self.names)), order="F")
        X[:, : self.intercept] = 1
        fill(X[:, self.intercept :], self._parts, values, rows)
        for k, term in enumerate(self.expanded.terms):
            if len(term) > 1 and len(set(term) - self._levels.keys()) > 1:  # numbers multiplied
                product = X[:, self.columns_of(k)]
                if not surely_finite(product):
                    for i in np.flatnonzero(by_row(~np.isfinite(product)) & complete)[:1]:
                        row = scope.source.labels.describe(int(rows[i]))
                        raise PureregError(f"the product {self.terms[k]} overflows in {row}")
        return X

    @property
    def response(self) -> str:
        return self.expanded.response.text

    @property
    def intercept(self) -> bool:
        return self.expanded.intercept

    def levels(self, variable: str) -> tuple[str, ...]:
        """A variable's levels; none if it is numeric."""
        return self._levels.get(variable, ())

    @property
    def offsets(self) -> tuple[str, ...]:
        return tuple(node.text for node in self.expanded.offsets)

    @cached_property
    def terms(self) -> tuple[str, ...]:
        # R's label for (x > 0):z is x > 0:z, which would be read back as something else.
        spelled = {
            name: name if node.kind in ("name", "call") else f"({name})"
            for name, node in self.expanded.variables.items()
        }
        return tuple(":".join(spelled[name] for name in term) for term in self.expanded.terms)

    @cached_property
    def term_variables(self) -> tuple[frozenset[str], ...]:
        return tuple(map(frozenset, self.expanded.terms))

    @cached_property
    def numeric_terms(self) -> tuple[str, ...]:
        return tuple(
            label
            for label, parts in zip(self.terms, self._parts, strict=True)
            if len(parts) == 1 == width(parts) and parts[0].variable not in self._levels
        )

    def holds(self, name: str) -> bool:
        """Whether X holds a column of the table as it came: numbers, in a term of their own."""
        if name not in self.expanded.alone or ("unit", name) in self._memory:
            return False
        return self.expanded.terms[self.expanded.alone[name]][0] not in self._levels

    def columns_of(self, term: int) -> int | slice:
        """The column of X that belongs to terms[term], or the columns."""
        start, end = self.assign.searchsorted([term + 1, term + 2]).tolist()
        return start if end == start + 1 else slice(start, end)

    @cached_property
    def assign(self) -> Ints:
        widths = [int(self.intercept), *map(width, self._parts)]
        return np.repeat(np.arange(len(widths)), widths)


def evaluate_variables(formula: Formula, scope: Scope) -> dict[str, Floats | Factor]:
    """The variables of the terms, in every row. A logical one is a factor."""
    values: dict[str, Floats | Factor] = {}
    columns = 0
    for name, node in formula.variables.items():
        value = evaluate_variable(node, scope)
        values[name] = value = to_factor(value, node) if isinstance(value, Logical) else value
        k = 1 if isinstance(value, Factor) or value.ndim == 1 else value.shape[1]
        if k == 0:
            raise node.error(f"{name} is a matrix with no columns")
        columns += k
        # Each variable still to come is at least a column, so we can stop before computing it.
        check_size(len(value), columns + len(formula.variables) - len(values), node, name)
    return values


def evaluate_offset(formula: Formula, scope: Scope) -> Floats | None:
    """The sum of the offsets, in a new array."""
    total: Any = None
    for node in formula.offsets:
        if node.labels not in (("",), ("object",)):
            raise node.error("offset() takes one argument")
        x = to_numbers(evaluate_variable(node.args[0], scope), node.args[0])
        # Inf - Inf must stay an error, and not pass for a missing value.
        total = x.copy() if total is None else np.where(np.isinf(x), x, total + x)
    return total


def offset_node(formula: Formula) -> Node:
    """The offsets as one node, to be named in a message."""
    text = " + ".join(node.text for node in formula.offsets)
    return formula.offsets[0]._replace(text=text, end=formula.offsets[-1].end)


def lay_out(
    text: str, formula: Formula, values: Mapping[str, Floats | Factor], n: int, scope: Scope
) -> Design:
    """Code and name the columns, given the variables in the n rows that the fit will use."""
    chosen = scope.memory.get  # by poly() and C()
    shapes = [
        shape_of(value, chosen(("suffixes", name)), chosen(("contrasts", name)))
        for name, value in values.items()
    ]
    names, parts, levels = _layout(formula, tuple(shapes), n)
    return Design(text, names, formula, parts, levels, scope.memory)


@lru_cache(maxsize=REMEMBERED)
def _layout(
    formula: Formula, variables: tuple[Shape, ...], n: int
) -> tuple[tuple[str, ...], list[list[Part]], dict[str, tuple[str, ...]]]:
    """The names of the columns, the parts of each term, and the levels of each factor."""
    shapes = dict(zip(formula.variables, variables, strict=True))
    levels = {name: found for name, (found, contrasts) in shapes.items() if contrasts}
    for name in levels:
        _check_levels(formula.variables[name], shapes[name])

    names = ["(Intercept)"] * formula.intercept
    layout = []
    coded = needs_contrasts(formula.terms, levels.keys(), intercept=formula.intercept)
    for term, contrasts in zip(formula.terms, coded, strict=True):
        sizes = {name: len(shapes[name][0]) - c for name, c in zip(term, contrasts, strict=True)}
        widest = max(sizes, key=sizes.__getitem__)
        reason = f" ({widest} has {len(levels[widest]):,} levels)" if widest in levels else ""
        columns = len(names) + math.prod(sizes.values())
        check_size(n, columns, formula.variables[widest], ":".join(term), reason)
        layout.append(
            [part(name, shapes[name], c) for name, c in zip(term, contrasts, strict=True)]
        )
        names += column_names(layout[-1])

    if len(set(names)) < len(names):  # R gives both the same name, and finds only the first
        name = Counter(names).most_common(1)[0][0]
        raise PureregError(f"two coefficients would be named {name!r}; rename a column or a level")
    return tuple(names), layout, levels


def _check_levels(node: Node, shape: Shape) -> None:
    levels, contrasts = shape
    if len(levels) < 2:  # R refuses text with one level, but lets a logical be aliased
        cause = f"{node.text} is {levels[0]!r} in every row used, and a factor needs two levels"
        raise node.error(cause)
    if contrasts == "poly" and len(levels) > MAX_DEGREE + 1:
        cause = f"the ordered factor {node.text} has {len(levels):,} levels"
        raise node.error(f"{cause}; the limit is {MAX_DEGREE + 1}")
