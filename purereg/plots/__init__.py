"""Pictures of a fit. They draw what `purereg.diagnostics` computes, and need matplotlib.

checks      diagnostics, and its panels: residuals, qq, scale_location, residuals_leverage
rows        half_normal, leverage, robust_weights
series      acf, pacf, lag, variogram
terms       added_variable, partial_residual
means       effects
lines       scatter, fitted_lines
estimates   profile, phi_profile, boxcox, bootstrap, convergence
densities   density

Each takes `ax=`, and returns the axes, or the figure if it can have several panels. None shows
the figure or changes a setting of matplotlib's.

>>> import purereg as pr
>>> figure = diagnostics(pr.lm("Species ~ Area", pr.load("gala")))
>>> len(figure.axes)
4
"""

from purereg.plots.checks import diagnostics, qq, residuals, residuals_leverage, scale_location
from purereg.plots.densities import density
from purereg.plots.estimates import bootstrap, boxcox, convergence, phi_profile, profile
from purereg.plots.lines import fitted_lines, scatter
from purereg.plots.means import effects
from purereg.plots.rows import half_normal, leverage, robust_weights
from purereg.plots.series import acf, lag, pacf, variogram
from purereg.plots.terms import added_variable, partial_residual

__all__ = [
    "acf",
    "added_variable",
    "bootstrap",
    "boxcox",
    "convergence",
    "density",
    "diagnostics",
    "effects",
    "fitted_lines",
    "half_normal",
    "lag",
    "leverage",
    "pacf",
    "partial_residual",
    "phi_profile",
    "profile",
    "qq",
    "residuals",
    "residuals_leverage",
    "robust_weights",
    "scale_location",
    "scatter",
    "variogram",
]
