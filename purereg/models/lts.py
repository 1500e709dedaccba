"""What if many rows are wrong, and badly? Fit the half that agrees best, and ignore the rest.

Least trimmed squares minimises the sum Q of the h smallest squared residuals. With h just over
n/2, almost half the rows can be anywhere at all, in y or in X. The price is efficiency, so its
best use is to find the bad rows. The search (fast_lts.py, exchange.py) chooses the subset, and
the answer is the QR fit to it.

Rousseeuw (1984), J. Amer. Statist. Assoc. 79, 871.

>>> import purereg as pr
>>> pr.lts("Species ~ Area", pr.load("gala")).coef.round(6)
array([8.394131, 1.616468])
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats, Ints, frozen_property
from purereg.distributions.r_random import RRandom
from purereg.errors import PureregError, check_choice, check_count, quiet
from purereg.fits import summary
from purereg.fits.fit import Fit, issue_warnings
from purereg.fits.resistant import (
    History,
    Posed,
    bad_leverage,
    closest,
    exact_residuals,
    pose,
    resistant_basis,
)
from purereg.fits.solving import resistant_solution, response
from purereg.formula import Frame, model_frame
from purereg.models.lts_scale import Reweighted, reweight, trimmed_scale
from purereg.models.mass_lts import is_random, mass_search, mass_subsets
from purereg.numerics.scaling import norm
from purereg.printing import Text, counted, number
from purereg.solvers.fast_lts import STARTS, check_searchable, search, search_cells, trimming
from purereg.solvers.least_squares import Solution
from purereg.solvers.linear.centring import Basis
from purereg.solvers.robust.elemental import independent_rows
from purereg.solvers.robust.exchange import polish
from purereg.solvers.robust.reweighting import Problem

POLISHED_ROWS = 3000  # with more rows, exchanging one of them gains next to nothing


@quiet
def lts(
    formula: str, data: Any, *, h: int | None = None, method: str = "fast", seed: int | RRandom = 0
) -> "TrimmedFit":
    """Fit a linear model by least trimmed squares.

    formula, data   as for `lm`
    h        how many rows to fit; by default n // 2 + (p + 1) // 2, which resists the most
    method   "fast" is FAST-LTS, the raw fit of `robustbase::ltsReg`. "mass" is the weaker search
             of `MASS::ltsreg`, with the starts that R draws after `set.seed(seed)`.
    seed     for the random starts: a whole number or an `RRandom`

    There is no formula for its standard errors: use `bootstrap`, or `rlm(method="MM")`.
    """
    check_choice("method", method, ("fast", "mass"))
    fit = fit_trimmed(model_frame(formula, data), h=h, method=method, seed=seed)
    issue_warnings(fit)
    return fit


@quiet
def fit_trimmed(
    frame: Frame, *, h: int | None = None, method: str = "fast", seed: int | RRandom = 0
) -> "TrimmedFit":
    """The estimate for the rows and columns that a formula has made."""
    solution = resistant_solution(frame)
    n, p = len(frame.rows), len(solution.kept)
    check_searchable(p, "lts")
    searcher = Searcher.of(method, choose_h(h, n, p), n, p, frame.design.intercept, seed)
    posed = pose(frame, resistant_basis(frame, solution))

    trail = np.array(searcher.run(posed.problem))[:, 0]
    if np.isnan(trail[-1]).any():
        singular = "every set of rows that method='mass' tried is singular; use 'fast'"
        raise PureregError(singular if method == "mass" else "the data span over 1e150 in size")
    subset, part = settle(frame, posed, trail[-1], searcher.h)
    refitted = method == "fast" or part.exact or searcher.h == n  # MASS keeps its start
    plane = part.centred_coef if refitted else posed.centred_coef(trail[-1])
    if part.exact:
        residuals = exact_residuals(frame, plane, subset)
    else:
        residuals = plane.residuals(frame.X, response(frame))

    moved = np.append(True, np.diff(trail, axis=0).any(axis=1))  # it stood still while others ran
    return TrimmedFit(
        frame, solution, plane, residuals, part.exact, searcher, posed.basis, subset, trail[moved]
    )


def choose_h(h: int | None, n: int, p: int) -> int:
    """The number of rows to fit: the user's, checked, or the one that resists the most."""
    needed = p + 2 if h is None else p + 1
    if n < needed:
        raise PureregError(f"lts needs more rows than {n} for {counted(p, 'coefficient')}")
    if h is None:
        return n // 2 + (p + 1) // 2
    check_count("h", h)
    if not p < h <= n:
        raise PureregError(
            f"h must be above the {p} coefficients and at most the {n} rows, not {h}"
        )
    return int(h)


def settle(frame: Frame, posed: Posed, position: Floats, h: int) -> tuple[Bools, Solution]:
    """The h rows closest to a position, and least squares on them."""
    size = np.abs(posed.problem.residuals(position[None, None])[0, 0])
    subset = closest(size, h)
    part = resistant_solution(frame, subset)
    residuals = part.centred_coef.residuals(frame.X, response(frame))
    if not part.exact and np.abs(residuals[subset]).max() > 2 * part.residual_norm:
        # A row so large that it had to be shrunk was on the plane only to within its rounding.
        subset = closest(size := np.abs(residuals), h)
        part = resistant_solution(frame, subset)
    if len(part.kept) < len(position):
        # Among tied rows we have missed a level. Take the closest p independent rows first.
        place = size.argsort().argsort() + 1.0  # 1 for the closest row
        # Proposing that row p times makes each but the first give way to the closest useful one.
        nearest = np.full((1, len(position)), size.argmin())
        first = independent_rows(posed.problem.Z[None], nearest, lambda: 1 / place[None])[0]
        place[first] = 0
        subset = closest(place, h)
        part = resistant_solution(frame, subset)
    return subset, part


@dataclass(frozen=True, eq=False)
class Searcher:
    """The search that the user chose, so that the bootstrap can do the same again."""

    h: int
    intercept: bool
    seed: int
    subsets: Ints | None  # the starts of method="mass"

    @classmethod
    def of(
        cls, method: str, h: int, n: int, p: int, intercept: bool, seed: int | RRandom
    ) -> "Searcher":
        """Check the seed, and turn it into what the method needs."""
        if not isinstance(seed, RRandom):
            check_count("seed", seed, least=-(2**31) if method == "mass" else 0)
        if method == "mass":
            return cls(
                h, intercept, 0 if isinstance(seed, RRandom) else seed, mass_subsets(n, p, seed)
            )
        if isinstance(seed, RRandom):
            seed = int(seed.runif(1)[0] * 2**32)
        return cls(h, intercept, seed, None)

    def run(self, problem: Problem) -> list[Floats]:
        """The positions (batch, p) through which the winning candidate passed."""
        n, p = problem.Z.shape[-2:]
        if self.h == n:
            return [problem.least_squares()]
        if self.subsets is not None:
            return [mass_search(problem, self.h, self.subsets, self.intercept)]
        # Small data sets have the most distinct local minima, and there more starts cost little.
        starts = max(STARTS, min(3 * n * p, 300_000 // n))
        field = search(problem, trimming(self.h, n), np.random.default_rng(self.seed), starts)
        if n <= POLISHED_ROWS:
            finalists = max(3, min(n // 8, 10, 2000 // n))  # fewer as each grows dearer
            field = polish(problem, self.h, field.best(finalists))
        return [positions[:, 0] for positions in field.best(1).trail]


@dataclass(frozen=True, eq=False, repr=False)
class TrimmedFit(Fit):
    """The result of `lts`. Print it for its summary. Per-row results line up with `rows`.

    residuals   response minus fitted value, for the trimmed rows too
    subset      true for the h rows that were fitted; `is_outlier` tells which others are bad
    exact_fit   whether those h rows lie on the plane; the scale is then 0

    `frame`, `solution`, `centred_coef`, `searcher`, `basis` and `trail` are its working parts.
    """

    fitter = "lts"
    is_least_squares = False

    searcher: Searcher
    basis: Basis
    subset: Bools
    trail: Floats  # the positions of `history`

    @property
    def h(self) -> int:
        """The number of rows fitted."""
        return self.searcher.h

    @property
    def objective(self) -> float:
        """The sum of the h least squared residuals."""
        length = norm(self.residuals[self.subset])
        return length * length

    @cached_property
    def scale(self) -> float:
        """The standard deviation of normal errors that would give this objective."""
        return trimmed_scale(self.residuals, self.subset, self.rank)

    @frozen_property
    def robust_weights(self) -> Floats:
        """1 for the h rows that were fitted, and 0 for the others."""
        return self.subset.astype(float)

    @frozen_property
    def is_outlier(self) -> Bools:
        """The rows that lie too far from the fit to be chance."""
        return self.reweighted.is_outlier

    @property
    @quiet
    def history(self) -> History:
        """The winning candidate's coefficients and objective, over its steps on all the rows."""
        posed = pose(self.frame, self.basis)
        criterion = trimming(self.h, len(self.rows))
        objective = np.array(
            [criterion(posed.problem.residuals(b[None, None]))[0][0, 0] for b in self.trail]
        )
        coef = self.blank_aliased(posed.coef(self.trail))
        return History(self.names, coef, objective * posed.unit * posed.unit, "objective")

    def summary(self) -> Text:
        method = "FAST-LTS" if self.searcher.subsets is None else "the search of MASS::ltsreg"
        outliers = np.flatnonzero(self.is_outlier)
        outliers = outliers[np.argsort(-np.abs(self.residuals[outliers]), kind="stable")]
        lines = [
            f"Sum of the {self.h} least of {len(self.rows)} squared residuals: "
            f"{number(self.objective, 6)}",
            *summary.rows_left_out(self),
            f"Scale estimate: {number(self.scale)}",
            *summary.named_rows("Outlying rows, with residuals", self, outliers, self.residuals),
        ]
        heading = summary.heading(f"Least trimmed squares, by {method}", self)
        return summary.page(self, heading, summary.residuals(self), summary.estimates(self), lines)

    def warnings(self) -> list[str]:
        n, p = len(self.rows), self.rank
        few = f"{n} rows are too few for a trimmed fit of {p} coefficients to tell good from bad"
        return super().warnings() + ([few] if n <= 2 * p else [])

    # The rest is for the code that works with fits.

    @property
    def options(self) -> dict[str, Any]:
        options = {
            "h": None if self.h == self.nobs // 2 + (self.rank + 1) // 2 else self.h,
            "method": None if self.searcher.subsets is None else "mass",
            "seed": self.searcher.seed or None,
        }
        return {option: value for option, value in options.items() if value is not None}

    def refit(self, frame: Frame) -> "TrimmedFit":
        options = self.options
        if "h" in options:  # the same share of the rows
            options["h"] = -(-self.h * len(frame.rows) // self.nobs)
        return fit_trimmed(frame, **options)

    @property
    def high_breakdown(self) -> bool:
        return True

    @cached_property
    def reweighted(self) -> Reweighted:
        """Least squares on the rows that are not outliers."""
        return reweight(self.frame, self.residuals, self.subset, self.scale, self.rank)

    @property
    def error_scale(self) -> float:
        return self.scale

    @property
    def bad_leverage(self) -> Bools:
        return bad_leverage(self.frame, self.is_outlier)

    @property
    def working_basis(self) -> Basis:
        return self.basis

    @property
    def draws_r_starts(self) -> bool:
        """Whether R would take random numbers for each fit of this kind."""
        return self.searcher.subsets is not None and is_random(len(self.rows), self.rank)

    def refit_with_starts_from(self, rng: RRandom, problem: Problem) -> tuple[Floats, Floats]:
        """`refit`, with new starts from R's stream, as each call of `ltsreg` would take."""
        subsets = mass_subsets(len(self.rows), self.rank, rng)
        return replace(self, searcher=replace(self.searcher, subsets=subsets)).refit_batch(problem)

    def refit_cells(self, *, own_X: bool) -> int:
        return super().refit_cells(own_X=own_X) + search_cells(len(self.rows), self.rank, own_X)

    def refit_batch(self, problem: Problem) -> tuple[Floats, Floats]:
        positions = self.searcher.run(problem)[-1]
        positions[np.isnan(problem.least_squares())] = np.nan  # the draw has lost a level
        return positions, np.array(np.nan)  # there are no standard errors
