"""Which rows are outliers, and do they steer the fit?

Deleting each row in turn finds a lone outlier, and a trimmed fit finds those that hide each other
(screening.py). Neither is needed for a code such as -999, which stands out in its own column.

>>> import purereg as pr
>>> fit = pr.lm("y ~ 1", {"y": [1.0, -1, 2, 0, -2, 1, 0, 3, 1, 0, 40, 41, 42]})
>>> Outliers.of(Columns(fit)).flagged.nonzero()
(array([10, 11, 12]),)
"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from purereg.advice.checks import LEVEL, Check, judged
from purereg.advice.columns import Columns, has_at_most
from purereg.arrays import Bools, Floats
from purereg.diagnostics.influence import influence
from purereg.diagnostics.screening import confirmed_outliers, least_squares_without, masked_outliers
from purereg.distributions import qt
from purereg.fits.combinations import two_sided_p
from purereg.fits.fit import Fit
from purereg.fits.influence import Influence
from purereg.numerics.scaling import norm, spaced
from purereg.printing import listing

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
        fit, y = columns.fit, columns.fit.frame.y
        deletion = influence(fit) if fit.is_least_squares else None
        t = deletion.studentized if deletion else confirmed_outliers(fit)
        if deletion:
            t = np.where(abs(t) > -qt(LEVEL / 2 / len(y), max(len(y) - fit.rank - 1, 1)), t, 0)
        # A trimmed fit can pass through a value that many rows share, and reject all the rest.
        has_floor = np.unique(spaced(y), return_counts=True)[1].max() > max(len(spaced(y)) / 4, 2)
        unsearched = fit.high_breakdown or fit.exact_fit or fit.whitener.correlated or has_floor
        hidden = t if unsearched else masked_outliers(fit)
        if masked := bool(hidden[t == 0].any()):  # deletion blames good rows when bad ones pull
            t = hidden
        if fit.whitener.correlated:  # an outlier also spoils the t of its neighbours in time
            size = np.pad(abs(t)[fit.time_order], 1)
            t[fit.time_order[size[1:-1] < np.maximum(size[:-2], size[2:])]] = 0
        numbers = {p.name: p.values for p in columns.numbers if p.label == p.name}
        numbers[fit.frame.design.response] = y
        codes = {name: code for name, x in numbers.items() if (code := missing_code(x))}
        coded = [numbers[name] == code for name, code in codes.items()]
        return cls(fit, deletion, t, masked, codes, np.any(coded or [t != 0], axis=0))

    @cached_property
    def clean(self) -> Fit:
        """Least squares on the other rows."""
        return least_squares_without(self.fit, self.flagged)

    @cached_property
    def in_line(self) -> bool:
        """Whether the outliers rank where the other rows predict, as the ends of a curve would."""
        y, predicted = self.fit.frame.y, self.clean.centred_coef.at(self.fit.frame.X)
        ranks = [np.sort(v).searchsorted(v[self.flagged]) for v in (y, predicted)]
        return bool(abs(ranks[0] - ranks[1]).max(initial=0) < len(y) / 6)

    def check_outliers(self, is_rating: bool) -> Check:
        fit, size = self.fit, abs(self.t)
        if self.codes:
            found = ", ".join(f"{name} = {code:.15g}" for name, code in self.codes.items())
            evidence = f"{found} in {self.flagged.sum()} rows, far from all other values"
            return Check("outlier", "finding", f"{evidence}: likely a code for missing")
        if not size.any() and self.deletion:
            size = np.nan_to_num(abs(self.deletion.studentized))
            text = f"outlier_test: largest |t| = {size.max():.2f} ({name_rows(fit, size, 1)})"
            p = float(two_sided_p(size.max(), fit.nobs - fit.rank - 1))
            return judged("outlier", [(p, 0, text, "")], fit.nobs)[0]
        if not size.any():
            return Check("outlier", "ok", "no row is further from the fit than chance allows")
        test = "outlier_test" if self.deletion and not self.masked else "predicted from the rest"
        least = size[size > 0].min()
        least = "the rest fit exactly" if least > 1e10 else f"least |t| = {least:.3g}"
        evidence = f"{test}{', as they hide each other' * self.masked}: {name_rows(fit, size)}"
        check = Check("outlier", "finding", f"{evidence}; {least}")
        if is_rating:
            return check.noted("but these are ordinary values of a response that has few")
        if not self.deletion and not self.check_influence().found:
            return check.noted("the fit already discounts such rows")
        return check if norm(size) > np.sqrt(fit.nobs / 1000) else check.noted("too few to matter")

    def check_influence(self) -> Check:
        fit, deletion, check = self.fit, self.deletion, partial(Check, "influence")
        pull = np.float64(0)  # the distance of the fitted values from those of `clean`
        if self.masked or (self.flagged.any() and not deletion and not fit.high_breakdown):
            pull += norm(self.clean.whiten(fit.fitted[~self.flagged] - self.clean.fitted))
        if not deletion:  # a robust fit should lie within half an SD of the rows that it follows
            if pull > self.clean.error_scale * np.sqrt(fit.nobs) / 2:
                return check("finding", "the outliers still drag this fit")
            return check("ok", "no outlier steers the fit")
        if (together := (pull / fit.error_scale) ** 2 / fit.rank) >= LARGE_COOK:
            return check("finding", f"the outliers together: Cook's D = {together:.3g}")
        h, D = deletion.leverage, np.nan_to_num(deletion.cooks_distance)
        ok = check("ok", f"largest Cook's D = {D.max():.3g} ({name_rows(fit, D, 1)})")
        if D.max() >= LARGE_COOK:
            # A remote row earns a large D with an ordinary error. So add up the rows' chances of
            # reaching as large a DFFITS = t √(h / (1 - h)).
            needed = abs(deletion.dffits[D.argmax()]) * np.sqrt(1 / h[~deletion.leverage_one] - 1)
            if two_sided_p(np.sort(needed)[:1000], fit.nobs - fit.rank - 1).sum() < LEVEL:
                return check("finding", ok.evidence)
            return ok.noted(f"at leverage {h[D.argmax()]:.2f}, an ordinary error can do that")
        if deletion.leverage_one.any():
            return ok.noted(f"leverage 1, so unchecked: {name_rows(fit, deletion.leverage_one)}")
        remote = h * (deletion.high_leverage & (h > 0.2))  # in a large sample, many pass 2p/n
        return ok.noted(f"high leverage: {name_rows(fit, remote)}") if remote.any() else ok


def missing_code(x: Floats) -> float | None:
    """An end of x that repeats, and lies further from the other values than a measurement would.

    The top dose of an experiment can do that too, so among few values it must look like a code.
    """
    for end in (x.min(), x.max()):
        if 2 <= (count := np.count_nonzero(x == end)) <= len(x) - 5:
            rest = x[x != end]
            gap, spread = abs(rest - end).min(), np.ptp(np.quantile(spaced(rest), [0.25, 0.75]))
            is_far = gap > (spread / 2 if end < 0 <= rest.min() else max(np.ptp(rest), 3 * spread))
            is_nines = abs(end) >= 99 and set(f"{abs(end):.15g}") <= set("9.")
            if is_far and (is_nines or (count >= 3 and not has_at_most(9, rest))):
                return float(end)
    return None


def name_rows(fit: Fit, size: Floats | Bools, most: int = 10) -> str:
    """The rows whose size is not zero, by label and largest first."""
    chosen = np.flatnonzero(size) if most > 1 else np.array([size.argmax()])
    first = chosen[np.argsort(-size[chosen].astype(float), kind="stable")[:most]]
    labels = fit.frame.row_labels.take(fit.rows[first]).tolist()
    return f"row{'s' * (len(chosen) > 1)} {listing(labels, len(chosen), most)}"
