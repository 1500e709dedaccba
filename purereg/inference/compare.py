"""How much does the answer depend on the method? Put the fits side by side."""

import itertools
from collections.abc import Sequence

import numpy as np

from purereg.data import Table
from purereg.errors import PureregError, quiet
from purereg.fits.fit import Fit, check_fit
from purereg.fits.wald import has_standard_errors
from purereg.inference.likelihood import criteria, same_weights, uses_reml, why_incomparable


@quiet
def compare(*fits: Fit, names: Sequence[str] | None = None) -> Table:
    """The estimates of several fits, one row for each coefficient that any of them has.

    Each fit gets a column, and one of standard errors (`lm_se`) if it has them. They are called by
    `names`, or else after the fitters (`lm`, `rlm`, `lm_2`, ...). The title gives each fit's number
    of rows, and the AIC of the lm and gls fits if their likelihoods can all be compared.

    >>> import purereg as pr
    >>> gala = pr.load("gala")
    >>> compare(pr.lm("Species ~ Area", gala), pr.lts("Species ~ Area", gala)).columns
    ('lm', 'lm_se', 'lts')
    """
    if not fits:
        raise PureregError("compare needs at least one fit")
    for fit in fits:
        check_fit(fit, "compare")
    headings = fitters_names(fits) if names is None else checked(names, len(fits))
    labels = list(dict.fromkeys(name for fit in fits for name in fit.names))
    columns = {}
    for heading, fit in zip(headings, fits, strict=True):
        shown = {heading: fit.coef}
        if has_standard_errors(fit):
            shown[f"{heading}_se"] = fit.std_error
        for key, values in shown.items():
            if key in columns:
                raise PureregError(f"names would give two columns called {key!r}")
            by_name = dict(zip(fit.names, values, strict=True))
            columns[key] = np.array([by_name.get(label, np.nan) for label in labels])
    notes = zip(headings, fits, aic_notes(fits), strict=True)
    title = "\n".join(f"{heading}: n = {fit.nobs}{aic}" for heading, fit, aic in notes)
    return Table(columns, labels=labels, title=title)


def fitters_names(fits: Sequence[Fit]) -> list[str]:
    """Each fit's fitter, numbered from its second use."""
    fitters = [fit.fitter for fit in fits]
    uses = [fitters[: k + 1].count(fitter) for k, fitter in enumerate(fitters)]
    return [fitter + f"_{use}" * (use > 1) for fitter, use in zip(fitters, uses, strict=True)]


def checked(names: Sequence[str], count: int) -> list[str]:
    if isinstance(names, str) or not np.iterable(names) or len(names := list(names)) != count:
        raise PureregError(f"names must be a list with one name for each of the {count} fits")
    return list(map(str, names))


def aic_notes(fits: Sequence[Fit]) -> list[str]:
    """For each fit, its AIC as a clause. It is empty unless there is another to compare it with."""
    rivals = [fit for fit in fits if fit.is_least_squares and has_standard_errors(fit)]
    # Given weights may have been estimated from the residuals, at a price that AIC cannot count.
    if len(rivals) < 2 or any(
        why_incomparable(a, b) or not same_weights(a.frame.weights, b.frame.weights)
        for a, b in itertools.combinations(rivals, 2)
    ):
        return [""] * len(fits)
    method = " by REML" if uses_reml(rivals) else ""
    aic: dict[Fit, float] = dict(zip(rivals, criteria(rivals)["aic"], strict=True))
    return [f", AIC = {aic[fit]:.1f}{method}" if fit in aic else "" for fit in fits]
