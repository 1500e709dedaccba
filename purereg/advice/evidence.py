"""What does each check get to look at, and what does it hand back?

Once its rows are whitened, any fit is a plain regression with an orthonormal basis Q and
residuals e. That makes "what if?" cheap to ask. To try another column, or another response,
project it off Q; nothing has to be refitted.

>>> import purereg as pr
>>> [predictor.name for predictor in predictors(pr.lm("Species ~ log(Area)", pr.load("gala")))]
['log(Area)']
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from purereg.arrays import Bools, Floats, Ints
from purereg.diagnostics.residuals import NO_ROOM, standardise
from purereg.fits.fit import Fit
from purereg.numerics.scaling import spaced
from purereg.printing import p_value
from purereg.solvers.least_squares import least_squares

LEAST_DF = 4  # with fewer, residuals have no pattern or shape to speak of


@dataclass(frozen=True)
class Check:
    """One line of a diagnosis. `status` is "ok", "note", "finding" or "not run"."""

    kind: str
    status: str
    evidence: str
    subject: str = ""  # what a remedy has to act on, such as a predictor
    secondary: bool = False  # it may be only a symptom of the outliers

    @property
    def found(self) -> bool:
        return self.status == "finding"

    def amended(self, remark: str, status: str | None = None) -> "Check":
        return replace(self, status=status or self.status, evidence=f"{self.evidence}; {remark}")

    def following(self, remark: str) -> "Check":
        return replace(self.amended(remark), secondary=True)


def with_p(text: str, p: float) -> str:
    """A statistic and its p-value, which may have been multiplied past 1 for many tries."""
    shown = p_value(min(p, 1.0), 2)
    return f"{text}, p {shown}" if shown.startswith("<") else f"{text}, p = {shown}"


def persistence(r: float, q: Floats) -> float:
    """How many times larger Var qᵀe is, when neighbouring errors have the correlation r."""
    if not r > 1.5 / math.sqrt(len(q)):  # chance alone gives that much
        return 1.0
    alike = max(0.0, r * float(q[1:] @ q[:-1] / (q @ q)))
    return (1 + alike) / (1 - alike)


@dataclass(frozen=True, eq=False)
class Errors:
    """Least squares on some of a fit's whitened rows, in time order."""

    fit: Fit
    rows: Ints  # positions within the fit
    Q: Floats
    e: Floats  # with σ = 1; zeros if the fit is exact

    @classmethod
    def of(cls, fit: Fit, Z: Floats, y: Floats, kept: Bools) -> "Errors":
        rows = fit.time_order[kept[fit.time_order]]
        Z = Z.T.take(rows, axis=1).T
        part = least_squares(Z, y[rows], intercept=False)
        return cls(fit, rows, part.basis.coordinates(Z), part.residuals).rescaled()

    @property
    def df(self) -> int:
        return len(self.rows) - self.Q.shape[1]

    @cached_property
    def among(self) -> Bools | None:
        """Which of the fit's rows these are; None if they are all."""
        n = len(self.fit.rows)
        return None if len(self.rows) == n else np.bincount(self.rows, minlength=n) > 0

    @cached_property
    def complement(self) -> Floats:
        """1 - leverage."""
        return 1 - np.einsum("ij,ij->i", self.Q, self.Q)

    @cached_property
    def free(self) -> Bools:
        """The rows whose residual is not forced to zero by a leverage of 1."""
        return self.complement > NO_ROOM

    @cached_property
    def standardized(self) -> Floats:
        """The residuals of the free rows, with equal variances."""
        return self.e[self.free] / np.sqrt(self.complement[self.free])

    def unexplained(self, column: Floats) -> Floats:
        """What the model cannot fit of a column; zeros if that is only rounding error."""
        whitened = self.fit.whiten(column)[self.rows]
        rest = whitened - self.Q @ (whitened @ self.Q)
        return rest if rest @ rest > 1e-18 * (whitened @ whitened) else np.zeros(len(rest))

    def with_column(self, column: Floats) -> "Errors":
        """The errors of the model with one more column."""
        q = self.unexplained(column)
        if not q.any():
            return self
        q /= math.sqrt(q @ q)
        Q = np.vstack([self.Q.T, q]).T
        return replace(self, Q=Q, e=self.e - (q @ self.e) * q).rescaled()

    def with_response(self, y: Floats) -> "Errors":
        """The errors of the same model for another response."""
        return replace(self, e=self.unexplained(y)).rescaled()

    def rescaled(self) -> "Errors":
        sigma = math.sqrt(self.e @ self.e / max(self.df, 1))
        return replace(self, e=self.e / sigma if sigma > 0 else np.zeros(len(self.e)))


@dataclass(frozen=True, eq=False)
class Predictor:
    """One numeric column of the design, or all the columns of one factor."""

    name: str
    term: str  # the term that it belongs to, as a formula spells it
    columns: Floats
    is_factor: bool  # a number that takes only two values counts as one
    among: Bools | None  # the rows that set its centre and scale, which an outlier must not do

    @cached_property
    def standardised(self) -> Floats:
        return standardise(self.columns[:, 0], self.among)


def predictors(fit: Fit, among: Bools | None = None) -> list[Predictor]:
    """The model's main effects. A matrix gives one for each of its columns."""
    design, found = fit.frame.design, []
    for k, term in enumerate(design.terms):
        start, end = np.searchsorted(design.assign, [k + 1, k + 2])
        columns = fit.frame.X[:, start:end]
        is_interaction = len(design.term_variables[k]) > 1
        if is_interaction or k + 1 not in design.assign[fit.solution.kept]:
            continue
        if all(takes_few_values(column, end - start + 1) for column in columns.T[:2]):
            found.append(Predictor(term, term, columns, True, among))
            continue
        names = design.names[start : start + 1 if term.startswith("poly(") else end]
        for j, name in enumerate(names):
            found.append(Predictor(name, term, columns[:, j, None], False, among))
    return found


def takes_few_values(column: Floats, most: int) -> bool:
    return all(len(np.unique(values)) <= most for values in (spaced(column), column))


def trend(y: Floats, columns: Floats) -> Floats:
    """The part of y that a constant and these columns can fit."""
    return y - least_squares(with_ones(columns), y, intercept=True).residuals


def with_ones(columns: Floats) -> Floats:
    return np.vstack([np.ones(len(columns)), columns.T]).T
