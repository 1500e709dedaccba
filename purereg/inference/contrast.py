"""Is one coefficient larger than another? Write the comparison down, and test it.

A contrast is arithmetic in the coefficients' names that is linear in them, so it comes to
c·β + constant. We read the text by recursive descent, with the vector (c, constant) as the value of
each part. A name may hold brackets, blanks and minus signs, so at each place we look first for the
longest name that fits, and only then for an operator.

>>> import purereg as pr
>>> Reader("((Intercept) + gA-B)/2 = 3", ["(Intercept)", "gA", "gA-B"]).equation()
array([ 0.5,  0. ,  0.5, -3. ])
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.data import Table, nearest_name
from purereg.errors import PureregError, quiet
from purereg.fits.fit import Fit
from purereg.formula.limits import MAX_DEPTH
from purereg.formula.nodes import underlined
from purereg.inference.checks import explain_unknown, wald_fit

NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
MORE_NAME = re.compile(r"[\w.:]")  # after x, these mean that the name is a longer one


@quiet
def contrast(fit: Fit, combinations: Any, *, level: float = 0.95) -> Table:
    """Estimate and test linear combinations of the coefficients, with the columns of `coef_table`.

    combinations   text in the coefficients' names, such as "sprayB - sprayC", "(a + b)/2 - c" or
                   "x = 1"; a vector with a number for each coefficient; a list of either, or a
                   matrix; or a mapping from labels to either

    Each row stands alone: nothing is adjusted for their number.

    >>> import purereg as pr
    >>> fit = pr.lm("log(Species) ~ log(Area)", pr.load("gala"))
    >>> contrast(fit, "log(Area) = 1/4")["t_value"].round(2)
    array([3.33])
    """
    fit = wald_fit(fit, "contrast")
    if isinstance(combinations, Mapping):
        given, labels = list(combinations.values()), list(map(str, combinations))
    else:
        given = list(combinations) if np.iterable(combinations) else []
        if isinstance(combinations, str) or not any(map(np.iterable, given)):
            given = [combinations]
        labels = [each if isinstance(each, str) else str(i) for i, each in enumerate(given, 1)]
    names = fit.names
    rows = np.array([read_row(each, names) for each in given]).reshape(-1, len(names) + 1)
    found = fit.combine(rows[:, :-1])
    found = replace(found, estimate=found.estimate + rows[:, -1])
    return found.table(labels, level, explain_unknown(fit, found, labels) or None)


def read_row(given: Any, names: Sequence[str]) -> Floats:
    """The vector (c, constant) of one combination."""
    if isinstance(given, str):
        return Reader(given, names).equation()
    try:
        row = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        row = np.empty(0)
    if row.shape != (len(names),) or not np.isfinite(row).all():
        raise PureregError(
            f"a contrast is text such as 'b - a', or {len(names)} finite numbers: "
            "one for each coefficient"
        )
    return np.append(row, 0)


class Reader:
    """Reads one contrast. Each method takes the next part of the text, and gives its vector."""

    def __init__(self, text: str, names: Sequence[str]) -> None:
        self.text, self.names = text, names
        self.place = self.depth = 0

    def equation(self) -> Floats:
        """The whole text: a sum, or two that are tested for being equal."""
        value = self.sum()
        if self.take("==", "="):
            value = value - self.sum()
        if self.place < len(self.text):
            raise self.error("expected +, -, * or / here")
        self.place = 0
        if not (value[:-1].any() and np.isfinite(value).all()):
            raise self.error("this is no finite combination of the coefficients", len(self.text))
        return value

    def sum(self) -> Floats:
        value = self.product()
        while sign := self.take("+", "-"):
            value = value + self.product() if sign == "+" else value - self.product()
        return value

    def product(self) -> Floats:
        value = self.factor()
        while operator := self.take("*", "/"):
            start, other = self.place, self.factor()
            if operator == "*" and other[:-1].any():
                value, other = other, value
            if other[:-1].any():
                cause = "a contrast is linear: multiply or divide a coefficient only by a number"
                raise underlined(cause, self.text, start, self.place)
            value = value * other[-1] if operator == "*" else value / other[-1]
        return value

    def factor(self) -> Floats:
        """A name, a number or a sum in brackets, after any signs."""
        sign = 1
        while operator := self.take("+", "-"):
            sign = -sign if operator == "-" else sign
        value = np.zeros(len(self.names) + 1)
        if (j := self.name()) is not None:
            value[j] = 1
        elif number := NUMBER.match(self.text, self.place):
            value[-1], self.place = float(number[0]), number.end()
        elif self.take("("):
            self.depth += 1
            if self.depth > MAX_DEPTH:
                raise self.error(f"brackets may be only {MAX_DEPTH} deep")
            value = self.sum()
            if not self.take(")"):
                raise self.error("expected ')' here")
            self.depth -= 1
        else:
            raise self.unknown_name()
        return sign * value

    def name(self) -> int | None:
        """The coefficient with the longest name that starts here, bare or in backticks."""
        rest, longest, found = self.text[self.place :], 0, None
        for j, name in enumerate(self.names):
            for spelling in (name, name.replace(", ", ","), f"`{name}`"):
                end = len(spelling)
                if end > longest and rest.startswith(spelling) and not MORE_NAME.match(rest, end):
                    longest, found = end, j
        self.place += longest
        return found

    def take(self, *operators: str) -> str:
        """Pass any blanks, and then one of the operators if it is there."""
        self.place = len(self.text) - len(self.text[self.place :].lstrip())
        found = next((o for o in operators if self.text.startswith(o, self.place)), "")
        self.place += len(found)
        return found

    def unknown_name(self) -> PureregError:
        word = re.split(r"\s[-+*/=]|[-+*/=]\s", self.text[self.place :])[0].strip()
        if not word:
            return self.error("expected a coefficient or a number here")
        # A level's name lacks its factor's in front.
        nearest = next((name for name in self.names if name.endswith(word)), None)
        nearest = nearest or nearest_name(word, tuple(self.names))
        hint = "" if nearest is None else f"; the nearest name is {nearest!r}"
        first = "A factor's first level has none, and counts as 0; pairs compares all the levels"
        return self.error(f"there is no coefficient {word!r}{hint}. {first}", len(word))

    def error(self, cause: str, length: int = 1) -> PureregError:
        return underlined(cause, self.text, self.place, self.place + length)
