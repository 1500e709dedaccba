"""What if the errors are unequal, or correlated, in a way that must itself be estimated?

Least squares is then still unbiased, but its standard errors are wrong, often far too small.
Generalised least squares whitens the rows first. With σ²V the errors' covariance,

    b minimises eᵀV⁻¹e,    Cov(b) = σ² (XᵀV⁻¹X)⁻¹.

The structures in covariance/ say what V may be, and solvers/reml.py estimates it.

Pinheiro and Bates (2000), Mixed-Effects Models in S and S-PLUS, chapter 5.

>>> import purereg as pr
>>> fit = pr.gls("nhtemp ~ wusa", pr.load("globwarm"), correlation=pr.AR1(time="year"))
>>> round(fit.phi, 7)
0.7460783
"""

from collections.abc import Sequence
from typing import Any

from purereg.covariance.structure import CorrelationStructure, VarianceStructure
from purereg.data import Source
from purereg.errors import PureregError, check_choice, quiet
from purereg.fits.error_columns import read_columns
from purereg.fits.fit import issue_warnings
from purereg.formula import model_frame
from purereg.models.gls_fit import GlsFit


@quiet
def gls(
    formula: str,
    data: Any,
    *,
    correlation: CorrelationStructure | None = None,
    variance: VarianceStructure | Sequence[VarianceStructure] | None = None,
    weights: Any = None,
    method: str = "REML",
    inference: str = "small-sample",
) -> GlsFit:
    """Fit a linear model together with a model of its errors, as `nlme::gls` does.

    formula, data, weights   as for `lm`
    correlation   `AR1`, `ARMA`, `CompSymm` or `Spatial`; None for independent errors
    variance      `VarIdent`, `VarPower`, `VarExp` or `VarConstPower`, or a list of them to multiply
    method        "REML", which estimates the errors' parameters with less bias, or "ML", which is
                  needed to compare the likelihoods of models with different predictors
    inference     "small-sample" allows for those parameters being estimates, by Satterthwaite's
                  degrees of freedom and profile-likelihood intervals. "nlme" gives nlme's
                  p-values and Wald intervals.
    """
    check_choice("method", method, ("REML", "ML"))
    check_choice("inference", inference, ("small-sample", "nlme"))
    variances = tuple(variance) if isinstance(variance, list | tuple) else (variance,)
    variances = () if variance is None else variances
    if not isinstance(correlation, CorrelationStructure | None):
        raise PureregError(
            "correlation must be None, pr.AR1(...), pr.ARMA(...), pr.CompSymm(...) or "
            f"pr.Spatial(...), not {correlation!r}"
        )
    if not all(isinstance(each, VarianceStructure) for each in variances):
        raise PureregError(
            "variance must be None, pr.VarIdent(...), pr.VarPower(...), pr.VarExp(...), "
            f"pr.VarConstPower(...) or a list of them, not {variance!r:.80}; "
            "known variances go in weights="
        )
    if isinstance(weights, VarianceStructure):  # as nlme has it
        raise PureregError(
            f"weights are known numbers; to estimate them, write variance=pr.{weights}"
        )
    source = Source(data)
    extras = read_columns([correlation, *variances] if correlation else variances, source)
    frame = model_frame(formula, source, weights=weights, extras=extras)
    fit = GlsFit.of(frame, correlation, variances, method=method, inference=inference)
    issue_warnings(fit)
    return fit
