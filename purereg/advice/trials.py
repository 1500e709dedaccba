"""Which remedy is best? Fit each, and rank them all on one scale.

The scale is BIC = -2 log L + k log n, where L is the highest likelihood of the user's response.
A model of z = g(y) gives y the density f(z) |g'(y)|, and its power counts among the k parameters.
So a transformation can be compared with a variance function, a correlation or another term.

A robust fit has no likelihood, so it is scored by a model of the errors for which it is right:
Student's t, or normal errors among which a few gross ones have a parameter each.

Schwarz (1978), Ann. Statist. 6, 461. Box and Cox (1964), J. R. Statist. Soc. B 26, 211.

>>> import purereg as pr
>>> gala = pr.load("gala")
>>> print(next(Trials(Case.of(pr.lm("Species ~ Area", gala)), gala).ranked())[0].call)
pr.lm('log(Species) ~ log(Area)', data)
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.advice.calls import Call
from purereg.advice.candidates import Candidate, candidates
from purereg.advice.case import Case
from purereg.arrays import Ints
from purereg.data import Factor
from purereg.distributions import dt
from purereg.errors import PureregError
from purereg.fits import criteria
from purereg.fits.fit import Fit
from purereg.numerics.scaling import norm
from purereg.progress import with_progress

# Tuned on the working part of benchmarks/advice.py, and on benchmarks/findings.py.
NEAR_TIE = 2  # in BIC, for each unit of a candidate's cost: in a near tie, the simpler wins
COST_OF_OUTLIER = 20  # times the share of rows that are outliers: gross errors should be few
SHARE_OF_GAIN = 0.25  # what a new term must keep of its gain when the outliers are set aside

Trial = tuple[Candidate, Fit, float]  # with the fall in BIC


@dataclass(frozen=True, eq=False)
class Trials:
    """A case, and the table on which to try its remedies."""

    case: Case
    data: Any

    def ranked(self) -> Iterator[Trial]:
        """The candidates that help, best first."""
        proposed = with_progress(list(candidates(self.case)), "diagnose")
        tried = list(filter(None, map(self.attempt, proposed)))
        tried.sort(key=lambda trial: NEAR_TIE * trial[0].cost - trial[2])
        return filter(self.helps, tried)

    def attempt(self, candidate: Candidate) -> Trial | None:
        """None if the fitter refuses, or finds its likelihood by passing through some rows."""
        if self.case.outliers.codes and candidate.errors != "gross":
            return None  # nothing else can be judged until those rows are gone
        with suppress(PureregError):
            fit = self.fitted(candidate.call)
            collapsed = fit.exact_fit and candidate.errors == "t"
            if candidate.mends == ("variance",):
                collapsed = pinned_rows(fit) > pinned_rows(self.base)
            if not collapsed and len(fit.aliased) <= len(self.base.aliased):
                gain = self.gain(candidate, fit, with_outliers=self.case.fit.is_least_squares)
                return None if math.isnan(gain) else (candidate, fit, gain)
        return None

    def helps(self, trial: Trial) -> bool:
        """Whether a trial gains, and for the reason that it claims."""
        (candidate, fit, gain), outliers = trial, self.case.outliers
        if candidate.errors == "gross":
            return gain > 0 or outliers.masked or bool(outliers.codes)
        if candidate.mends == ("collinearity",):
            return gain > -NEAR_TIE
        if candidate.mends == ("nonlinearity",) and not outliers.in_line:
            # A square can turn back to catch a few remote rows. A true one helps the others too.
            with suppress(PureregError):
                if self.gain(candidate, fit, with_outliers=False) < SHARE_OF_GAIN * gain:
                    return False
        return gain > NEAR_TIE * candidate.cost

    def gain(self, candidate: Candidate, fit: Fit, with_outliers: bool) -> float:
        """The fall in BIC, on the rows that both fits have."""
        base = self.base
        if candidate.errors == "t":
            return bic(base) - t_bic(fit)
        if candidate.errors == "gross":
            rest = on_rows(base, base.rows[~self.case.outliers.flagged])
            return bic(base) - gross_bic(rest, base.nobs) - coincidence(self.case)
        kept = np.isin(base.rows, fit.rows) & (with_outliers | ~self.case.outliers.flagged)
        gain = bic(on_rows(base, base.rows[kept])) - bic(on_rows(fit, base.rows[kept]))
        if candidate.jacobian is not None:
            gain += 2 * candidate.jacobian[kept].sum() - math.log(kept.sum())
        return float(gain)

    @cached_property
    def base(self) -> Fit:
        """The user's model, by maximum likelihood."""
        return self.fitted(self.case.plain)

    def fitted(self, call: Call) -> Fit:
        """REML likelihoods of different means cannot be compared, so gls is run by ML."""
        call = call.having(method="ML") if call.fitter == "gls" else call
        return call.run(self.data, self.case.fit)


def on_rows(fit: Fit, rows: Ints) -> Fit:
    """The same model on some of the table's rows."""
    return fit if len(rows) == fit.nobs else fit.refit(fit.frame.take(fit.rows.searchsorted(rows)))


def pinned_rows(fit: Fit) -> int:
    """How many rows have a leverage near 1. A variance function can give one a variance near 0."""
    Q = fit.orthonormal_rows()
    return int(np.count_nonzero(np.vecdot(Q, Q) > 0.99))


def bic(fit: Fit) -> float:
    """BIC for normal errors, from the whitener alone, which a user's own estimator has too."""
    log_lik = criteria.normal_log_lik(np.log(norm(fit.whiten(fit.residuals))), fit.nobs)
    return float(criteria.bic(log_lik - fit.whitener.log_det / 2, fit.n_parameters, fit.nobs))


def gross_bic(rest: Fit, n: int) -> float:
    """BIC for n rows, when each that this fit lacks has a mean of its own, and so no error."""
    m, k = rest.nobs, n - rest.nobs
    penalty = rest.n_parameters * math.log(m)
    deviance = (bic(rest) - penalty) * n / m + n * math.log(m / n)  # the same RSS, over n rows
    return float(deviance + penalty + k * (math.log(n) + COST_OF_OUTLIER * k / n))


def coincidence(case: Case) -> float:
    """What outliers pay for being just these rows, if their being one noisy group explains that."""
    flagged, variance = case.outliers.flagged, case.found.get("variance")
    columns = case.columns.groups | {x.column: x.values for x in case.columns.predictors}
    suspects = map(columns.get, variance.suspects if variance else ())
    gathered = any(isinstance(g, Factor) and len(set(g.codes[flagged])) == 1 for g in suspects)
    return 2 * math.log(math.comb(len(flagged), int(flagged.sum()))) if gathered else 0.0


def t_bic(fit: Fit) -> float:
    """BIC for a fit's residuals as t errors, of the likeliest scale and degrees of freedom."""
    squares, log_lik = fit.normalized_residuals**2, -math.inf
    for df in (1, 2, 4, 8):
        variance: Any = 1.0
        for _ in range(10):  # EM: weight each square by the precision that it suggests for its row
            variance = np.mean((df + 1) * squares / (df + squares / variance))
        peak = np.log(dt(0, df) / np.sqrt(variance) / fit.error_scale)
        log_lik = max(log_lik, np.sum(peak - (df + 1) / 2 * np.log1p(squares / variance / df)))
    return float(-2 * log_lik + fit.whitener.log_det + (fit.rank + 2) * math.log(fit.nobs))
