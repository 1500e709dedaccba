"""How much does the answer depend on the method? Put the fits side by side."""

import numpy as np

from purereg.data import Table
from purereg.errors import PureregError
from purereg.fits.fit import Fit, check_fit
from purereg.fits.wald import WaldFit


def compare(*fits: Fit) -> Table:
    """The estimates of several fits, one row for each coefficient that any of them has.

    Each fit gets a column named after its fitter (`lm`, `rlm`, `lm_2`, ...), and one of standard
    errors (`lm_se`) if it has them.

    >>> import purereg as pr
    >>> gala = pr.load("gala")
    >>> compare(pr.lm("Species ~ Area", gala), pr.lts("Species ~ Area", gala)).columns
    ('lm', 'lm_se', 'lts')
    """
    if not fits:
        raise PureregError("compare needs at least one fit")
    for fit in fits:
        check_fit(fit, "compare")
    names = list(dict.fromkeys(name for fit in fits for name in fit.names))
    columns = {}
    for k, fit in enumerate(fits):
        earlier = sum(other.fitter == fit.fitter for other in fits[:k])
        heading = f"{fit.fitter}_{earlier + 1}" if earlier else fit.fitter
        shown = {heading: fit.coef}
        if isinstance(fit, WaldFit):
            shown[f"{heading}_se"] = fit.std_error
        for key, values in shown.items():
            by_name = dict(zip(fit.names, values, strict=True))
            columns[key] = np.array([by_name.get(name, np.nan) for name in names])
    return Table(columns, labels=names)
