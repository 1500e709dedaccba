"""Which questions can a fit not answer? Those that need standard errors, or an aliased column."""

from collections.abc import Sequence

import numpy as np

from purereg.errors import PureregError, warn
from purereg.fits.combinations import Combinations
from purereg.fits.fit import Fit, check_fit
from purereg.fits.wald import WaldFit, has_standard_errors
from purereg.printing import listing, paragraph


def wald_fit(fit: Fit, function: str) -> WaldFit:
    """The fit, if it has a formula for its standard errors."""
    check_fit(fit, function)
    if not has_standard_errors(fit):
        raise PureregError(
            f"{function} needs standard errors, which {fit.fitter} lacks; use bootstrap, or "
            "rlm(method='MM'), which resists as much"
        )
    return fit


def explain_unknown(fit: Fit, found: Combinations, labels: Sequence[str]) -> str:
    """Warn of the combinations that cannot be estimated, and give the reason for a title."""
    unknown = np.flatnonzero(np.isnan(found.estimate))
    if not (unknown.size and fit.aliased):
        return ""
    reason = (
        f"not estimable, so NaN: {listing([labels[i] for i in unknown[:6]], unknown.size)}. The "
        f"data cannot tell {listing(fit.aliased)} from the other columns, as when a "
        "combination of levels has no rows"
    )
    warn(reason)
    return "\n".join(paragraph(f"N{reason[1:]}."))
