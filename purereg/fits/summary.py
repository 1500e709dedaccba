"""The sections from which each kind of fit builds its summary. Each is a list of lines."""

from collections.abc import Sequence

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.fits.fit import Fit
from purereg.fits.wald import WaldFit
from purereg.numerics.scaling import scale_rows
from purereg.printing import Text, aligned, counted, grid, listing, number, p_value, paragraph

STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
STAR_LEGEND = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"


def page(fit: Fit, *sections: Sequence[str]) -> Text:
    """The sections with blank lines between them, and then the fit's warnings."""
    notes = [line for message in fit.warnings() for line in paragraph(f"Note: {message}.", "  ")]
    return Text("\n\n".join("\n".join(lines) for lines in (*sections, notes) if lines))


def heading(title: str, fit: Fit) -> list[str]:
    """The title, the formula and any weights."""
    lines = [title, f"Formula: {fit.frame.design.formula}"]
    if fit.frame.weights is not None:
        lines.append(f"Weights: {fit.frame.weights_text or 'given as a vector'}")
    return lines


def residuals(fit: Fit) -> list[str]:
    title = "Residuals:" if fit.frame.weights is None else "Weighted Residuals:"
    return quartiles(title, scale_rows(fit.residuals, fit.frame.weights))


def quartiles(title: str, values: Floats) -> list[str]:
    """The least value, the quartiles and the greatest."""
    five = np.quantile(values, [0, 0.25, 0.5, 0.75, 1])
    # A median that happens to be near zero must not set the decimals of all five.
    cells = aligned(five, least=(five[3] - five[1]) / 2)
    names = ("Min", "1Q", "Median", "3Q", "Max")
    return [title, *grid({name: [cell] for name, cell in zip(names, cells, strict=True)})]


def estimates(fit: Fit) -> list[str]:
    """The table of a fit that has no standard errors."""
    return coefficient_table(fit, {"Estimate": aligned(fit.coef, 5)})


def tests(fit: WaldFit) -> list[str]:
    """The table of estimates, standard errors, t and p."""
    p = len(fit.coef)
    both = aligned([*fit.coef, *fit.std_error])
    stars = [next((s for limit, s in STARS if value < limit), "") for value in fit.p_value]
    columns = {
        "Estimate": both[:p],
        "Std. Error": both[p:],
        "t value": [f"{t:.3f}" if abs(t) < 1e7 else number(t) for t in fit.t_value],
        "Pr(>|t|)": [p_value(value) for value in fit.p_value],
        "": [star.ljust(3) for star in stars],
    }
    return coefficient_table(fit, columns) + (["---", STAR_LEGEND] if any(stars) else [])


def coefficient_table(fit: Fit, columns: dict[str, list[str]]) -> list[str]:
    if not fit.names:
        return ["No coefficients"]
    dropped = len(fit.aliased)
    remark = f" ({dropped} not defined because of singularities)" if dropped else ""
    return [f"Coefficients:{remark}", *grid(columns, fit.names)]


def residual_error_line(fit: WaldFit) -> str:
    scale = number(fit.error_scale)
    return f"Residual standard error: {scale} on {fit.df_residual} degrees of freedom"


def rows_left_out(fit: Fit) -> list[str]:
    reasons = {"missingness": fit.frame.n_missing, "zero weight": fit.frame.n_zero_weight}
    return [
        f"  ({counted(count, 'observation')} deleted due to {reason})"
        for reason, count in reasons.items()
        if count
    ]


def named_rows(title: str, fit: Fit, chosen: Ints, values: Floats) -> list[str]:
    """A line that names the first few chosen rows, each with its value."""
    labels = fit.frame.row_labels.take(fit.rows[chosen[:6]])
    named = [
        f"{label} ({number(x, 3)})" for label, x in zip(labels, values[chosen[:6]], strict=True)
    ]
    return paragraph(f"{title}: {listing(named, len(chosen)) or 'none'}", "  ")
