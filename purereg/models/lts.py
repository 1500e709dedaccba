"""What if many rows are wrong, and badly? Fit the half that agrees best, and ignore the rest.

Least trimmed squares minimises the sum Q of the h smallest squared residuals. With h just over
n/2, almost half the rows can be anywhere at all, in y or in X, provided that the search
(solvers/fast_lts.py) finds the minimum. The price is efficiency, so its best use is to find the
bad rows.

Rousseeuw (1984), J. Amer. Statist. Assoc. 79, 871.

>>> import purereg as pr
>>> pr.lts("Species ~ Area", pr.load("gala")).coef.round(6)
array([8.394131, 1.616468])
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats, Ints, frozen_property, read_only
from purereg.distributions.r_random import RRandom
from purereg.errors import check_choice, check_count, quiet
from purereg.fits import summary
from purereg.fits.fit import Fit, issue_warnings
from purereg.fits.lts_scale import Reweighted, asymptotic_scale, reweight, trimmed_scale
from purereg.fits.robust import ResistantFit
from purereg.fits.solve_frame import response, rows_by_label
from purereg.formula import Frame, model_frame
from purereg.printing import Text, number
from purereg.solvers.fast_lts import choose_h, fast_lts, search
from purereg.solvers.robust.batch import Batch
from purereg.solvers.robust.estimates import trimmed_sum
from purereg.solvers.robust.mass_lts import is_random, mass_lts, mass_search, mass_subsets
from purereg.solvers.robust.precondition import reject_unknowable


def lts(
    formula: str, data: Any, *, h: int | None = None, method: str = "fast", seed: int | RRandom = 0
) -> "TrimmedFit":
    """Fit a linear model by least trimmed squares.

    formula, data   as for `lm`
    h        how many rows to fit; by default n // 2 + (p + 1) // 2, which resists the most
    method   "fast" is FAST-LTS, the raw fit of `robustbase::ltsReg`. "mass" is the weaker search
             of `MASS::ltsreg`, with the starts that R draws after `set.seed(seed)`.
    seed     for the random starts: a whole number or an `RRandom`

    It withstands almost half the rows being bad with up to 5 coefficients, and about 30% with 30.
    There is no formula for its standard errors: use `bootstrap`, or `rlm(method="MM")`.
    """
    check_choice("method", method, ("fast", "mass"))
    if not isinstance(seed, RRandom):
        check_count("seed", seed, least=-(2**31) if method == "mass" else 0)
    fit = fit_trimmed(model_frame(formula, data), h=h, method=method, seed=seed)
    issue_warnings(fit)
    return fit


def fit_trimmed(
    frame: Frame, *, h: int | None = None, method: str = "fast", seed: int | RRandom = 0
) -> "TrimmedFit":
    """The estimate for the rows and columns that a formula has made."""
    with rows_by_label(frame):
        if method == "mass":
            stream, seed = (seed, 0) if isinstance(seed, RRandom) else (RRandom(seed), seed)
            estimate = mass_lts(frame.X, response(frame), h, stream.runif)
        else:
            seed = int(seed.runif(1)[0] * 2**32) if isinstance(seed, RRandom) else seed
            estimate = fast_lts(frame.X, response(frame), h, seed)
    return TrimmedFit(
        **TrimmedFit.fields_of(frame, estimate),
        robust_weights=estimate.subset.astype(float),
        method=method,
        seed=int(seed),
    )


@dataclass(frozen=True, eq=False, repr=False)
class TrimmedFit(ResistantFit):
    """The result of `lts`. Print it for its summary. Per-row results line up with `rows`.

    residuals        response minus fitted value, for the trimmed rows too
    robust_weights   1 for the h rows that were fitted, and 0 for the others
    history          the winning start's coefficients and objective, over its steps on all the rows
    exact_fit        whether those h rows are fitted exactly; the scale is then 0
    """

    fitter = "lts"

    method: str
    seed: int

    @frozen_property
    def subset(self) -> Bools:
        """True for the h rows that were fitted. `is_outlier` tells which of the others are bad."""
        return self.robust_weights == 1

    @cached_property
    def h(self) -> int:
        """The number of rows fitted."""
        return int(np.count_nonzero(self.subset))

    @cached_property
    @quiet
    def objective(self) -> float:
        """The sum of the h least squared residuals."""
        return trimmed_sum(self.residuals, self.h)

    @cached_property
    def scale(self) -> float:
        """The standard deviation of normal errors that would give this objective."""
        if self.method == "mass":
            return asymptotic_scale(self.residuals, self.subset)
        return trimmed_scale(self.residuals, self.subset, self.rank)

    @frozen_property
    def is_outlier(self) -> Bools:
        """The rows that lie too far from the fit to be chance."""
        return self.reweighted.is_outlier

    def summary(self) -> Text:
        method = "FAST-LTS" if self.method == "fast" else "the search of MASS::ltsreg"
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
        usual = self.nobs >= self.rank + 2 and self.h == choose_h(None, self.nobs, self.rank)
        changed = {
            "h": None if usual else self.h,
            "method": None if self.method == "fast" else self.method,
            "seed": self.seed or None,
        }
        return {option: value for option, value in changed.items() if value is not None}

    @property
    def high_breakdown(self) -> bool:
        return True

    @property
    def error_scale(self) -> float:
        return self.scale

    @cached_property
    @quiet
    def reweighted(self) -> Reweighted:
        """Least squares on the rows that are not outliers."""
        return reweight(self.frame, self.residuals, self.subset, self.rank)

    @property
    def rejected(self) -> Bools:
        return self.is_outlier

    def stored(self) -> dict[str, Any]:
        # These two could be computed again, but a later release might do that by another rule.
        return super().stored() | {"scale": self.scale, "is_outlier": self.is_outlier}

    @classmethod
    def restored(cls, shared: dict[str, Any], own: dict[str, Any]) -> Fit:
        fields = dict(own)
        cached = {name: read_only(fields.pop(name)) for name in ("scale", "is_outlier")}
        fit = super().restored(shared, fields)
        vars(fit).update(cached)
        return fit

    def refit(self, frame: Frame) -> "TrimmedFit":
        options = self.options
        if "h" in options:  # the same share of the rows, rounded up
            options["h"] = -(-self.h * len(frame.rows) // self.nobs)
        return fit_trimmed(frame, **options)

    def refit_batch(self, batch: Batch, subsets: Ints | None = None) -> tuple[Floats, Floats]:
        """The estimates for many sets of errors. There are no standard errors, so those are NaN."""
        batch = reject_unknowable(batch)
        if self.method == "mass":
            subsets = self.mass_starts if subsets is None else subsets
            b = mass_search(batch, self.h, subsets, self.frame.design.intercept)
        else:
            b = search(batch, self.h, self.seed).coef[0]
        lost_a_level = np.isnan(batch.least_squares())
        return np.where(lost_a_level, np.nan, b), np.array(np.nan)

    @frozen_property
    def mass_starts(self) -> Ints:
        """The sets of rows that method="mass" tries."""
        return mass_subsets(self.nobs, self.rank, RRandom(self.seed).runif)

    @property
    def draws_r_starts(self) -> bool:
        """Whether R would take random numbers for each fit of this kind."""
        return self.method == "mass" and is_random(self.nobs, self.rank)

    def refit_with_starts_from(self, rng: RRandom, batch: Batch) -> tuple[Floats, Floats]:
        """`refit_batch`, with new starts from R's stream, as each call of `ltsreg` would take."""
        return self.refit_batch(batch, mass_subsets(self.nobs, self.rank, rng.runif))
