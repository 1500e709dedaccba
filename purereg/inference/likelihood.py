"""When can two fits' likelihoods be compared? When they are densities of the same numbers.

So the fits need the same rows and the same response. REML's likelihood is that of the residuals,
so with REML they need the same predictors too, in the same units. An lm fit has no parameters of V
to estimate, so it is the REML fit as well as the ML one, and only its likelihood differs:

    ML     -(n/2) (log 2π RSS/n + 1) - ½ log det V
    REML   the same with n - p for n, and less ½ log det XᵀV⁻¹X

Patterson and Thompson (1971), Biometrika 58, 545. Harville (1974), Biometrika 61, 383.

>>> import purereg as pr
>>> gala = pr.load("gala")
>>> criteria([pr.lm("Species ~ Area", gala), pr.gls("Species ~ Area", gala)])["log_lik"].round(3)
array([-176.404, -176.404])
"""

import math
from collections.abc import Sequence
from typing import TypeGuard

import numpy as np

from purereg.arrays import Floats
from purereg.fits.criteria import aic, bic, normal_log_lik
from purereg.fits.fit import Fit
from purereg.fits.solve_frame import solve_frame
from purereg.fits.wald import WaldFit
from purereg.models.gls_fit import GlsFit
from purereg.numerics.scaling import binary_scale
from purereg.solvers.least_squares import least_squares
from purereg.solvers.linear.rank import arbitrary_direction


def criteria(fits: Sequence[WaldFit]) -> dict[str, Floats]:
    """The `df`, `aic`, `bic` and `log_lik` of least-squares fits; by REML if any of them is."""
    reml = uses_reml(fits)
    sizes = np.array([fit.df_residual if reml else fit.nobs for fit in fits])
    df = np.array([fit.n_parameters for fit in fits])
    log_lik = np.array(
        [
            normal_log_lik(np.log(fit.solution.residual_norm), size)
            - (fit.whitener.log_det + (fit.solution.log_det if reml else 0)) / 2
            for fit, size in zip(fits, sizes, strict=True)
        ]
    )
    aics, bics = np.array(list(map(aic, log_lik, df))), np.array(list(map(bic, log_lik, df, sizes)))
    return {"df": df, "aic": aics, "bic": bics, "log_lik": log_lik}


def models_errors(fit: Fit) -> TypeGuard[GlsFit]:
    """Whether a fit has a model of its errors, and a choice of likelihood."""
    return hasattr(fit, "error_model")


def estimates_errors(fit: Fit) -> TypeGuard[GlsFit]:
    """Whether that model has parameters to estimate, besides σ."""
    return models_errors(fit) and fit.n_parameters > fit.rank + 1


def uses_reml(fits: Sequence[Fit]) -> bool:
    return any(models_errors(fit) and fit.method == "REML" for fit in fits)


def why_incomparable(a: Fit, b: Fit) -> str:
    """What keeps two least-squares fits' likelihoods from being compared; empty if nothing."""
    if not np.array_equal(a.rows, b.rows):
        return (
            f"the models use different rows ({a.nobs} and {b.nobs} of them); "
            "fit both to the rows that are complete for the larger"
        )
    if not np.array_equal(a.frame.y, b.frame.y):
        return "the models must have the same response"
    if models_errors(a) and models_errors(b) and a.method != b.method:
        return "a REML likelihood cannot be compared with an ML one"
    if uses_reml([a, b]) and not same_predictors(a, b):
        return (
            "REML likelihoods of models with different predictors cannot be compared; "
            "refit both with method='ML'"
        )
    return ""


def same_weights(a: Floats | None, b: Floats | None) -> bool:
    """Whether two sets of weights are equal. None is all ones."""
    return bool(np.all(np.equal(1 if a is None else a, 1 if b is None else b)))


def same_predictors(a: Fit, b: Fit) -> bool:
    """Whether the columns have the same span and volume, which REML's likelihood depends on."""
    if not (spans(a, b) and spans(b, a)):
        return False
    return np.array_equal(a.frame.X, b.frame.X) or math.isclose(
        solve_frame(a.frame).log_det, solve_frame(b.frame).log_det, abs_tol=1e-6
    )


def spans(large: Fit, small: Fit) -> bool:
    """Whether `large` can fit any mean that `small` can. One arbitrary mean stands for them all."""
    if small.rank > large.rank:
        return False
    X, place = small.frame.X, {name: j for j, name in enumerate(large.names)}
    unmatched = [
        j
        for j, name in enumerate(small.names)
        if name not in place or not np.array_equal(X[:, j], large.frame.X[:, place[name]])
    ]
    X = X[:, unmatched]
    wanted = [X @ (arbitrary_direction(len(unmatched)) / binary_scale(X))] if unmatched else []
    none = np.zeros(len(X))
    ours, theirs = (none if f.frame.offset is None else f.frame.offset for f in (small, large))
    if (ours != theirs).any():
        wanted.append(ours - theirs)
    return all(least_squares(large.frame.X, v).exact for v in wanted)
