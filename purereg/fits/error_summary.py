"""What a fit with a model of its errors prints, and what it warns of."""

from collections.abc import Mapping

import numpy as np

from purereg.covariance.error_model import ErrorModel
from purereg.covariance.parameters import Linear
from purereg.fits import summary
from purereg.fits.combinations import two_sided_p
from purereg.fits.wald import WaldFit
from purereg.numerics.scaling import scale_rows
from purereg.printing import Text, grid, listing, number, p_value, paragraph
from purereg.solvers.likelihood.optimum import Optimum

WHY_THEY_DIFFER = (
    "The df (Satterthwaite's) allow for estimating the errors' parameters; nlme takes them as "
    "known, and uses {}."
)


def page(
    fit: WaldFit, title: str, criteria: Mapping[str, float], errors: ErrorModel, optimum: Optimum
) -> Text:
    """The summary, laid out like nlme's."""
    heading = summary.heading(title, fit)
    heading += grid({name: [" " + number(value, 7)] for name, value in criteria.items()})
    standardized = scale_rows(fit.residuals, fit.whitener.weights) / fit.error_scale
    return summary.page(
        fit,
        heading,
        structures(errors, optimum),
        coefficients(fit),
        summary.quartiles("Standardized residuals:", standardized),
        [summary.residual_error_line(fit), *summary.rows_left_out(fit)],
    )


def structures(errors: ErrorModel, optimum: Optimum) -> list[str]:
    """Each structure, and its parameters."""
    lines = [] if errors.correlation else ["Correlation structure: independent errors"]
    values = iter(errors.values(optimum.theta).values())
    for part in errors.parts:
        kind = "Correlation structure" if part is errors.correlation else "Variance function"
        lines += paragraph(f"{kind}: {part.description}", "  ")
        remark = part.remark(errors.theta_of(part, optimum.theta))
        for parameter in part.parameters:
            name = parameter.name[0].upper() + parameter.name[1:]
            fixed = "" if parameter.fixed is None else " (fixed)"
            lines.append(f"{name}: {number(next(values), 7)}{remark}{fixed}")
    return lines


def coefficients(fit: WaldFit) -> list[str]:
    """The coefficients' table, with our degrees of freedom and nlme's p-values if they differ."""
    lines = summary.tests(fit)
    if fit.covariance_gradients is None or not fit.names:
        return lines
    theirs = two_sided_p(fit.t_value, fit.df_residual)
    columns = {
        "df": [f"{df:.1f}" for df in fit.coefficients.df],
        "nlme's p": [*map(p_value, theirs)],
    }
    table = slice(1, len(fit.names) + 2)
    width = max(map(len, lines[table]))
    lines[table] = [f"{a:{width}} {b}" for a, b in zip(lines[table], grid(columns), strict=True)]
    return lines + paragraph(WHY_THEY_DIFFER.format(fit.df_residual))


def warnings(errors: ErrorModel, optimum: Optimum) -> list[str]:
    """What deserves a look in the estimate of the errors' parameters."""
    messages = []
    for j in np.flatnonzero(optimum.at_lower ^ optimum.at_upper):
        parameter, upper = errors.free[j], int(optimum.at_upper[j])
        end = parameter.link.interval(np.array([-np.inf, np.inf]))[upper]
        where = " at infinity" if end == np.inf else f" at {end:.4g}"
        where = "" if isinstance(parameter.link, Linear) else where
        messages.append(
            f"{errors.free_names[j]} is on its boundary{where}, or nearly so: "
            + parameter.meanings[upper]
        )
    if unknown := [
        errors.free_names[j] for j in np.flatnonzero(optimum.at_lower & optimum.at_upper)
    ]:
        messages.append(
            f"the data cannot determine {listing(unknown)}: both ends of the range are as likely "
            "as the estimate; try a simpler model of the errors"
        )
    if optimum.rival is not None:
        values = [f"{name} = {number(x)}" for name, x in errors.values(optimum.rival).items()]
        messages.append(
            f"the likelihood has another peak, only {number(optimum.rival_drop, 2)} lower, at "
            f"{listing(values)}"
        )
    if not optimum.converged:
        messages.append("the search for the errors' parameters did not converge")
    for part in errors.parts:
        messages += part.warnings(errors.theta_of(part, optimum.theta))
    if errors.level(optimum.theta) != errors.usable_level(optimum.theta):
        messages.append(
            "the variance function would overflow, because its covariate is far from 0; so sigma "
            "is the standard deviation in the middle of the covariate's range"
        )
    return messages
