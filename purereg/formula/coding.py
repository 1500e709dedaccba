"""Which columns stand for a term?

The product of its variables' columns, in every combination. A number is one column. A
factor of k levels is k indicators, or only k - 1 contrasts when the term without that
factor, its *margin*, is already in the model, since the k indicators add up to it
(Chambers and Hastie 1992, "Statistical Models in S", chapter 2):

    1 + f         fb, fc                the margin of f is the intercept
    x + x:f       x, x:fb, x:fc         the margin is x
    x:f           x:fa, x:fb, x:fc      no x, so all three

>>> f = Factor(np.array([0, 1, 2]), ("a", "b", "c"))
>>> needs_contrasts([("x",), ("x", "f"), ("z", "f")], {"f"}, intercept=True)
[[False], [False, True], [False, False]]
>>> x, X = np.arange(3.0), np.empty((3, 2))
>>> term = [part("x", shape_of(x), False), part("f", shape_of(f), True)]
>>> fill(X, [term], {"x": x, "f": f}, np.arange(3))
>>> X
array([[0., 0.],
       [1., 0.],
       [0., 2.]])
"""

import math
from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.data import Factor
from purereg.formula.bases import orthogonal_polynomials
from purereg.formula.values import cache_blocks

CONTRASTS = ("treatment", "sum", "helmert", "poly")
# The levels of a factor and its contrasts; or the suffixes of numeric columns, and "".
Shape = tuple[tuple[str, ...], str]


class Part(NamedTuple):
    """One variable's share of a term."""

    variable: str
    suffixes: Sequence[str]  # what each of its columns adds to the variable's name
    scores: Floats | None = (
        None  # a factor's contrasts, (columns, levels), unless they are indicators
    )


def needs_contrasts(
    terms: Sequence[Sequence[str]], factors: Set[str], *, intercept: bool
) -> list[list[bool]]:
    """For each variable of each term, whether it is a factor whose margin is already spanned.

    An earlier term spans the margin if it is the margin times some factors. R accepts the
    margin times anything: in g:x + g:f it takes g:x to span g, and g's effect is lost.
    """
    earlier: dict[frozenset[str], list[frozenset[str]]] = {}  # the factors, by their numeric part
    if intercept:
        earlier[frozenset()] = [frozenset()]
    coded = []
    constant_wanted = not intercept
    for term in terms:
        own = frozenset(term) & factors
        spanned = earlier.setdefault(frozenset(term) - own, [])
        row = [name in own and any(map((own - {name}).issubset, spanned)) for name in term]
        if own and constant_wanted:  # without an intercept, the first factor keeps every level
            row[min(map(term.index, own))] = constant_wanted = False
        spanned.append(own)
        coded.append(row)
    return coded


def shape_of(
    value: Floats | Factor, suffixes: tuple[str, ...] | None = None, contrasts: str | None = None
) -> Shape:
    """All that the coding of a variable depends on. Its expression may have chosen either part."""
    if isinstance(value, Factor):
        return value.levels, contrasts or ("poly" if value.ordered else "treatment")
    k = 1 if value.ndim == 1 else value.shape[1]
    return suffixes or (("",) if k == 1 else tuple(map(str, range(1, k + 1)))), ""


def part(variable: str, shape: Shape, contrasts: bool) -> Part:
    """A variable's columns, with R's names for them."""
    suffixes, kind = shape
    if not contrasts or kind == "treatment":  # each level less the first
        return Part(variable, suffixes[contrasts:])
    k = len(suffixes)
    if kind == "poly":
        suffixes = (".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, k)))[: k - 1]
        return Part(variable, suffixes, orthogonal_polynomials(np.arange(float(k)), k - 1)[0].T)
    if kind == "sum":  # each level but the last, less the mean of all the levels
        scores = np.eye(k - 1, k)
        scores[:, -1] = -1
    else:  # Helmert's: each level against the mean of those before it
        scores = np.eye(k - 1, k, 1) * np.arange(k) - np.tri(k - 1, k)
    return Part(variable, [str(j) for j in range(1, k)], scores)


def column_names(parts: Sequence[Part]) -> list[str]:
    """The names of a term's columns. The first variable runs fastest."""
    names = [parts[0].variable + suffix for suffix in parts[0].suffixes]
    for variable, suffixes, _ in parts[1:]:
        names = [f"{name}:{variable}{suffix}" for suffix in suffixes for name in names]
    return names


def width(parts: Sequence[Part]) -> int:
    """The number of a term's columns."""
    return math.prod([len(p.suffixes) for p in parts])


def fill(
    X: Floats, terms: Sequence[Sequence[Part]], values: Mapping[str, Floats | Factor], rows: Ints
) -> None:
    """Write the columns of all the terms into X, from these (increasing) rows of the values."""
    for block in cache_blocks(*X.shape):
        wanted: Any = rows[block]
        if wanted[-1] - wanted[0] == len(wanted) - 1:  # none is left out, so a view will do
            wanted = slice(wanted[0], wanted[-1] + 1)
        start = 0
        for parts in terms:
            product = _columns(parts[0], values[parts[0].variable], wanted)
            for other in parts[1:]:
                product = _columns(other, values[other.variable], wanted)[:, None] * product
                product = product.reshape(-1, product.shape[-1])
            X[block, start : (start := start + len(product))] = product.T


def _columns(part: Part, value: Floats | Factor, rows: slice | Ints) -> np.ndarray[Any, Any]:
    """One variable's columns in some rows, as (columns, rows)."""
    if not isinstance(value, Factor):
        return value[rows][None] if value.ndim == 1 else value[rows].T
    if part.scores is not None:
        return part.scores.take(value.codes[rows], axis=1)
    k = len(value.levels)
    return np.arange(k - len(part.suffixes), k)[:, None] == value.codes[rows]
