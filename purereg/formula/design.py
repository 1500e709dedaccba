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

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats, Ints
from purereg.data import Factor, Logical, Source
from purereg.errors import PureregError, quiet
from purereg.formula.coding import Part, column_names, fill, needs_contrasts, part, width
from purereg.formula.expressions import evaluate_variable
from purereg.formula.limits import MAX_DEGREE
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
                start, end = np.searchsorted(self.assign, [k + 1, k + 2])
                if not surely_finite(X[:, start:end]):
                    for i in np.flatnonzero(by_row(~np.isfinite(X[:, start:end])) & complete)[:1]:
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

    @cached_property
    def own_columns(self) -> dict[str, int | slice]:
        """Where X holds a numeric column of the table, or a matrix, just as it came."""
        places: dict[str, int | slice] = {}
        start = int(self.intercept)
        for parts in self._parts:
            node, k = self.expanded.variables[parts[0].variable], width(parts)
            is_numeric = node.text not in self._levels and ("unit", node.value) not in self._memory
            if len(parts) == 1 and node.kind == "name" and is_numeric:
                places[node.value] = start if k == 1 else slice(start, start + k)
            start += k
        return places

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
    levels = {name: v.levels for name, v in values.items() if isinstance(v, Factor)}
    for name, found in levels.items():
        if len(found) < 2:  # R refuses text with one level, but lets a logical be aliased
            cause = f"{name} is {found[0]!r} in every row used, and a factor needs two levels"
            raise formula.variables[name].error(cause)

    names = ["(Intercept)"] * formula.intercept
    layout = []
    coded = needs_contrasts(formula.terms, levels.keys(), intercept=formula.intercept)
    for term, contrasts in zip(formula.terms, coded, strict=True):
        parts = [
            _part(formula.variables[name], values[name], contrast, scope)
            for name, contrast in zip(term, contrasts, strict=True)
        ]
        widest = max(parts, key=lambda p: len(p.suffixes)).variable
        reason = f" ({widest} has {len(levels[widest]):,} levels)" if widest in levels else ""
        check_size(n, len(names) + width(parts), formula.variables[widest], ":".join(term), reason)
        names += column_names(parts)
        layout.append(parts)

    if len(set(names)) < len(names):  # R gives both the same name, and finds only the first
        name = Counter(names).most_common(1)[0][0]
        raise PureregError(f"two coefficients would be named {name!r}; rename a column or a level")
    return Design(text, tuple(names), formula, layout, levels, scope.memory)


def _part(node: Node, value: Floats | Factor, contrasts: bool, scope: Scope) -> Part:
    kind = scope.memory.get(("contrasts", node.text))
    if isinstance(value, Factor):
        k = len(value.levels)
        if (kind == "poly" if kind else value.ordered) and k > MAX_DEGREE + 1:
            cause = f"the ordered factor {node.text} has {k:,} levels"
            raise node.error(f"{cause}; the limit is {MAX_DEGREE + 1}")
        if kind:  # its contrasts are a k by k matrix
            check_size(k, k - 1, node, node.text)
    if suffixes := scope.memory.get(("suffixes", node.text)):
        return Part(node.text, suffixes)
    return part(node.text, value, contrasts, kind)
