"""Which rows are outliers, and do they steer the fit?

Deleting each row in turn finds a lone outlier, and a trimmed fit finds those that hide each other
(screening.py). Neither is needed for a code such as -999, which stands out in its own column.

>>> import purereg as pr
>>> fit = pr.lm("y ~ 1", {"y": [1.0, -1, 2, 0, -2, 1, 0, 3, 1, 0, 40, 41, 42]})
>>> Outliers.of(Columns(fit)).flagged.nonzero()
(array([10, 11, 12]),)
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.advice.checks import LEVEL, Check, Result, judged
from purereg.advice.columns import Columns
from purereg.arrays import Bools, Floats
from purereg.data.roles import has_common_value, missing_code
from purereg.diagnostics import screening
from purereg.diagnostics.influence import influence
from purereg.distributions import qt
from purereg.fits.combinations import two_sided_p
from purereg.fits.fit import Fit
from purereg.fits.influence import Influence
from purereg.numerics.scaling import norm
from purereg.printing import listing, number

LARGE_COOK = 0.5


@dataclass(frozen=True, eq=False)
class Outliers:
    """A fit's outliers."""

    fit: Fit
    deletion: Influence | None  # None for a robust fit
    t: Floats  # for an outlier, its distance from the fit in standard errors; for other rows, 0
    masked: bool  # whether only a trimmed fit shows some of them
    codes: dict[str, float]  # for each column that seems to have one, its code for missing
    flagged: Bools  # the outliers; or the rows with such a code, which spoil every t

    @classmethod
    def of(cls, columns: Columns) -> "Outliers":
        fit, y, masked = columns.fit, columns.fit.frame.y, False
        deletion = influence(fit) if fit.is_least_squares else None
        if deletion:
            critical = qt(LEVEL / 2 / fit.nobs, max(fit.nobs - fit.rank - 1, 1), lower_tail=False)
            t: Any = abs(np.where(abs(deletion.studentized) > critical, deletion.studentized, 0))
        else:
            t = abs(screening.confirmed_outliers(fit))
        if fit.whitener.correlated:  # an outlier also spoils the t of its neighbours in time
            padded = np.pad(t[fit.time_order], 1)
            t[fit.time_order[padded[1:-1] < np.maximum(padded[:-2], padded[2:])]] = 0
        # A trimmed fit could pass through a value that many rows share, and reject all the rest.
        elif not (fit.high_breakdown or fit.exact_fit or has_common_value(y)):
            hidden = abs(screening.masked_outliers(fit))
            masked = bool(hidden[t == 0].any())
            t = hidden if masked else t  # deletion blames good rows when bad ones pull the fit
        numbers = {x.name: x.values for x in columns.numbers if x.label == x.name}
        numbers[fit.frame.design.response] = y
        codes = {name: code for name, x in numbers.items() if (code := missing_code(x))}
        coded = [numbers[name] == code for name, code in codes.items()]
        return cls(fit, deletion, t, masked, codes, np.any(coded, axis=0) if codes else t > 0)

    @cached_property
    def clean(self) -> Fit:
        """Least squares on the other rows."""
        return screening.least_squares_without(self.fit, self.flagged)

    @cached_property
    def in_line(self) -> bool:
        """Whether the outliers rank where the other rows predict, as the ends of a curve would."""
        y, predicted = self.fit.frame.y, self.clean.centred_coef.at(self.fit.frame.X)
        ranks = [np.sort(v).searchsorted(v[self.flagged]) for v in (y, predicted)]
        return bool(abs(ranks[0] - ranks[1]).max(initial=0) < len(y) / 6)

    def check_outliers(self) -> Check:
        fit, t = self.fit, self.t
        if self.codes:
            found = ", ".join(f"{name} = {code:.15g}" for name, code in self.codes.items())
            evidence = f"{found} in {self.flagged.sum()} rows, far from all other values"
            return Check("outlier", "finding", f"{evidence}: likely a code for missing")
        matters = float(t @ t) >= fit.nobs / 1000  # their share of the residual sum of squares
        if self.deletion and not self.masked:
            size = np.nan_to_num(abs(self.deletion.studentized), posinf=np.inf)
            worst = size.max()
            p = float(two_sided_p(worst, fit.nobs - fit.rank - 1))
            text = f"outlier_test: |t| = {number(worst)} in {name_rows(fit, size == worst)}"
            result = Result(p, worst, text, f"beyond chance: {name_rows(fit, t)}", matters)
            return judged("outlier", [result], fit.nobs)
        if not t.any():
            return Check("outlier", "ok", "no row is further from the fit than chance allows")
        misses = f"{name_rows(fit, t)} by over {int(min(t[t > 0].min(), 99))} standard errors"
        hidden = "; they hide each other" if self.masked else ""
        check = Check("outlier", "finding", f"a fit to the other rows misses {misses}{hidden}")
        if not self.deletion and self.check_influence().status == "ok":
            return check.noted("this fit already discounts them")
        return check if matters else check.noted("too few to matter")

    def check_influence(self) -> Check:
        fit, deletion = self.fit, self.deletion
        pull = np.float64(0)  # the distance of the fitted values from those of `clean`
        if self.masked or not (deletion or fit.high_breakdown):
            pull += norm(self.clean.whiten(fit.fitted[~self.flagged] - self.clean.fitted))
        if not deletion:  # a robust fit should lie within half an SD of the rows that it follows
            if self.flagged.any() and pull > self.clean.error_scale * np.sqrt(fit.nobs) / 2:
                return Check("influence", "finding", "the outliers still drag this fit")
            return Check("influence", "ok", "no outlier steers the fit")
        together = (pull / fit.error_scale) ** 2 / fit.rank
        if together >= LARGE_COOK:
            evidence = f"deleting the outliers all at once gives a Cook's D of {together:.3g}"
            return Check("influence", "finding", evidence)
        h, D = deletion.leverage, np.nan_to_num(deletion.cooks_distance)
        evidence = f"largest Cook's D = {D.max():.3g}, in {name_rows(fit, D.max() == D)}"
        check = Check("influence", "ok", evidence)
        if D.max() >= LARGE_COOK:
            # A remote row earns a large D with an ordinary error. So add up the rows' chances of
            # reaching as large a DFFITS = t √(h / (1 - h)).
            needed = abs(deletion.dffits[D.argmax()]) * np.sqrt(1 / h[~deletion.leverage_one] - 1)
            if two_sided_p(np.sort(needed)[:1000], fit.nobs - fit.rank - 1).sum() < LEVEL:
                return Check("influence", "finding", evidence)
            return check.noted(f"at leverage {h[D.argmax()]:.2f}, an ordinary error can do that")
        remote = h * (deletion.high_leverage & (h > 0.2))  # in a large sample, many pass 2p/n
        leverage = f"high leverage, up to {h.max():.2f}, in {name_rows(fit, remote)}"
        return check.noted(leverage) if remote.any() else check


def name_rows(fit: Fit, size: Floats | Bools) -> str:
    """The rows whose size is not zero, by label and largest first."""
    chosen = np.flatnonzero(size)
    first = chosen[np.argsort(-size[chosen].astype(float), kind="stable")[:10]]
    labels = fit.frame.row_labels.take(fit.rows[first]).tolist()
    return f"{'row' if len(chosen) == 1 else 'rows'} {listing(labels, len(chosen), 10)}"
