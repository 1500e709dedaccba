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
>>> X = np.empty((3, 2))
>>> fill(X, [part("x", np.ones(3), False), part("f", f, True)], {"x": np.arange(3.0), "f": f})
>>> X
array([[0., 0.],
       [1., 0.],
       [0., 2.]])
"""

from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple

import numpy as np

from purereg.arrays import Floats
from purereg.data import Factor
from purereg.formula.bases import orthogonal_polynomials

BLOCK = 2**15  # cells handled at a time, so that what is read and written stays in the cache


class Part(NamedTuple):
    """One variable's share of a term."""

    variable: str
    suffixes: Sequence[str]  # what each of its columns adds to the variable's name
    scores: Floats | None = None  # an ordered factor's contrasts, (columns, levels)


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


def part(variable: str, value: Floats | Factor, contrasts: bool) -> Part:
    """A variable's columns, with R's names for them."""
    if not isinstance(value, Factor):
        width = 1 if value.ndim == 1 else value.shape[1]
        return Part(variable, ("",) if width == 1 else [str(j + 1) for j in range(width)])
    if not (contrasts and value.ordered):
        return Part(variable, value.levels[contrasts:])
    k = len(value.levels)
    suffixes = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, k))][: k - 1]
    return Part(variable, suffixes, orthogonal_polynomials(np.arange(float(k)), k - 1)[0].T)


def column_names(parts: Sequence[Part]) -> list[str]:
    """The names of a term's columns. The first variable runs fastest."""
    names = [parts[0].variable + suffix for suffix in parts[0].suffixes]
    for variable, suffixes, _ in parts[1:]:
        names = [f"{name}:{variable}{suffix}" for suffix in suffixes for name in names]
    return names


def fill(out: Floats, parts: Sequence[Part], values: Mapping[str, Floats | Factor]) -> None:
    """Write a term's columns into their place in the design matrix, a block of rows at a time."""
    n, width = out.shape
    step = max(BLOCK // width, 512)
    for start in range(0, n, step):
        rows = slice(start, start + step)
        block = _columns(parts[0], values[parts[0].variable], rows)
        for other in parts[1:]:
            block = _columns(other, values[other.variable], rows)[:, None] * block
            block = block.reshape(-1, block.shape[-1])
        out[rows] = block.T


def _columns(part: Part, value: Floats | Factor, rows: slice) -> np.ndarray[Any, Any]:
    """One variable's columns in some rows, as (columns, rows)."""
    if not isinstance(value, Factor):
        return value[None, rows] if value.ndim == 1 else value[rows].T
    if part.scores is not None:
        return part.scores.take(value.codes[rows], axis=1)
    k = len(value.levels)
    return np.arange(k - len(part.suffixes), k)[:, None] == value.codes[rows]
