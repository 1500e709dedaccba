"""Which rows are outliers, and does any of them steer the fit?

Two searches look for outliers: deleting each row in turn (influence.py), and starting from a
trimmed fit, which groups cannot fool (screening.py).

A large Cook's distance is no fault in itself: a remote row earns one with an ordinary error. So
we ask how often the model would give any row as large a DFFITS = t √(h / (1 - h)), which is at
most the sum of the rows' chances of reaching it.

Rousseeuw and van Zomeren (1990), J. Amer. Statist. Assoc. 85, 633.

>>> import purereg as pr
>>> from purereg.diagnostics.screening import whitened_rows
>>> fit = pr.lm("y ~ 1", {"y": [1.0, -1, 2, 0, -2, 1, 0, 3, 1, 0, 40, 41, 42]})
>>> Unusual.of(fit, *whitened_rows(fit)).masked.nonzero()
(array([10, 11, 12]),)
"""

from dataclasses import dataclass

import numpy as np

from purereg.advice.evidence import Check, Errors, with_p
from purereg.arrays import Bools, Floats
from purereg.diagnostics.influence import Influence, influence
from purereg.diagnostics.residuals import NO_ROOM
from purereg.diagnostics.screening import (
    ALPHA,
    SEARCHED_COLUMNS,
    can_search,
    disowned_by,
    hidden_group,
)
from purereg.distributions import qt
from purereg.fits.combinations import two_sided_p
from purereg.fits.fit import Fit
from purereg.models.gls_fit import GlsFit
from purereg.models.lm import LinearFit
from purereg.models.lts import TrimmedFit
from purereg.models.rlm import RobustFit
from purereg.numerics.scaling import norm
from purereg.printing import listing

NEGLIGIBLE_SHARE = 0.001  # of the residual sum of squares
LARGE_COOK = 0.5


@dataclass(frozen=True, eq=False)
class Unusual:
    """A fit's outliers."""

    fit: Fit
    deletion: Influence | None  # None for a robust fit
    t: Floats  # for an outlier, its miss in standard errors; for other rows, 0
    masked: Bools  # the outliers that only a trimmed fit shows
    aside: Bools  # the whitened rows that outliers have spoiled
    searched: bool

    @classmethod
    def of(cls, fit: Fit, Z: Floats, y: Floats) -> "Unusual":
        n, p = Z.shape
        deletion, t = None, np.zeros(n)
        if not isinstance(fit, LinearFit | GlsFit):
            t = disowned_by(fit, Z, y)
        elif n - p > 1:
            deletion = influence(fit)
            critical = qt(ALPHA / 2 / n, n - p - 1, lower_tail=False)
            t = np.where(np.abs(deletion.studentized) > critical, deletion.studentized, 0)
        resists, masked = has_high_breakdown(fit), np.zeros(n, dtype=bool)
        if can_search(n, p) and not resists and not fit.exact_fit:
            group = hidden_group(Z, y)
            if group.any():  # it overrules deletion, which blames good rows when bad ones pull
                masked, t = (group != 0) & (t == 0), group
        aside = t != 0
        if deletion and isinstance(fit, GlsFit) and fit.correlation:
            t, aside = unsmeared(deletion, t)
        return cls(fit, deletion, t, masked & (t != 0), aside, resists or can_search(n, p))

    def check_outliers(self, clean: Errors) -> Check:
        fit, size = self.fit, np.abs(self.t)
        if not size.any():
            return self.no_outliers()
        least, most = spell_t(size[size > 0].min()), spell_t(size.max())
        span = most if least == most else f"{least} to {most}"
        check = Check("outlier", "finding", f"{name_rows(fit, size)}: |t| = {span}")
        if self.deletion is None and not self.drags_robust_fit(clean):
            return check.amended("the fit already discounts such rows", "note")
        if self.masked.any():
            check = check.amended(f"{self.masked.sum()} masked, seen only from a trimmed fit")
        share = np.minimum(size, 1e6) @ np.minimum(size, 1e6) / len(size)
        return check if share >= NEGLIGIBLE_SHARE else check.amended("too few to matter", "note")

    def no_outliers(self) -> Check:
        if self.deletion is None:
            return Check("outlier", "ok", "no row is further from the fit than chance allows")
        size = np.nan_to_num(np.abs(self.deletion.studentized))
        p = two_sided_p(size.max(keepdims=True), self.deletion.fit.df_residual - 1)[0] * len(size)
        worst = f"largest |t| = {size.max():.2f} ({name_rows(self.fit, size == size.max(), 1)})"
        check = Check("outlier", "ok", with_p(worst, p))
        if self.searched or not self.fit.rank:
            return check
        if self.fit.rank > SEARCHED_COLUMNS:
            return check.amended("too many coefficients to search for masked ones")
        return check.amended("too few rows to search for masked ones")

    def drags_robust_fit(self, clean: Errors) -> bool:
        """Whether outliers have pulled an M-estimate away from the other rows."""
        fit = self.fit
        if not isinstance(fit, RobustFit) or has_high_breakdown(fit) or fit.exact_fit:
            return False
        e = fit.normalized_residuals[clean.rows]
        shift = clean.Q @ (e @ clean.Q)
        overlooked = (fit.robust_weights[self.t != 0] > 0.5).any()
        return bool(norm(shift) > (0.3 if overlooked else 1.0) * norm(e - shift))

    def check_influence(self, clean: Errors) -> Check:
        if self.deletion and self.masked.any():
            shift = self.fit.normalized_residuals[clean.rows] @ clean.Q
            if (D := shift @ shift / len(shift)) >= LARGE_COOK:
                return Check("influence", "finding", f"the outliers together: Cook's D = {D:.3g}")
        if self.deletion is None:
            if self.drags_robust_fit(clean):
                return Check("influence", "finding", "the outliers still drag this M-estimate")
            leverage = np.zeros(len(self.t))
            leverage[clean.rows] = 1 - clean.complement
            check = Check("influence", "ok", "no outlier steers the fit")
        else:
            leverage, check = self.deletion.leverage, cook_check(self.deletion)
        if check.status != "ok":
            return check
        if (alone := leverage > 1 - NO_ROOM).any():
            return check.amended(f"leverage 1, so unchecked: {name_rows(self.fit, alone)}", "note")
        # Many rows pass 2p/n in a large sample, but below 0.2 none of them can do much.
        remote = leverage * (leverage > max(0.2, 2.0001 * self.fit.rank / len(leverage)))
        high = f"high leverage, up to {leverage.max():.2f}: {name_rows(self.fit, remote)}"
        return check.amended(high, "note") if remote.any() else check


def unsmeared(deletion: Influence, t: Floats) -> tuple[Floats, Bools]:
    """With correlated errors, the t of each true outlier, and the whitened rows to set aside.

    A bad observation spoils the next whitened row too, and smears both neighbours' t.
    """
    order, t, aside = deletion.fit.time_order, t.copy(), t != 0
    # A row with a coefficient of its own cannot miss: it took the blame for the next one.
    blamed = aside & (deletion.leverage > 1 - NO_ROOM)
    for k in np.flatnonzero(blamed[order[:-1]]):
        row, following = order[k : k + 2]
        t[following] = t[following] or -t[row]
        t[row], aside[row], aside[following] = 0, False, True
    size = np.pad(np.nan_to_num(np.abs(deletion.studentized) * aside)[order], 1)
    outdone = size[1:-1] < np.maximum(size[:-2], size[2:])  # by a neighbour in time
    t[order[outdone]] = 0
    follows_outlier = t[order[:-1]] != 0
    aside[order[1:][follows_outlier]] = True
    return t, aside


def cook_check(deletion: Influence) -> Check:
    fit, D = deletion.fit, np.nan_to_num(deletion.cooks_distance)
    if D.max() < LARGE_COOK:
        worst = name_rows(fit, D.max() == D, 1)
        return Check("influence", "ok", f"largest Cook's D = {D.max():.2g} ({worst})")
    large = D >= LARGE_COOK
    pull = np.nan_to_num(np.abs(deletion.dffits) * large).max()
    needed = np.sort(pull * np.sqrt(deletion.deletions.complement / deletion.leverage))
    p = two_sided_p(needed[needed > 0][:1000], fit.df_residual - 1).sum()
    rows, leverage = name_rows(fit, D * large), deletion.leverage[D.argmax()]
    relation = "=" if large.sum() == 1 else "up to"
    evidence = f"{rows}: Cook's D {relation} {D.max():.3g}, at leverage {leverage:.2f}"
    if p < ALPHA:
        return Check("influence", "finding", evidence)
    return Check("influence", "note", f"{evidence}; an ordinary error can do that")


def has_high_breakdown(fit: Fit) -> bool:
    if isinstance(fit, RobustFit):
        return fit.estimator.method == "MM"
    return isinstance(fit, TrimmedFit)


def spell_t(size: float) -> str:
    """A |t| so large that rounding error decides it is shown as infinite."""
    return f"{size:.3g}" if size < 1e10 else "Inf"


def name_rows(fit: Fit, size: Floats | Bools, most: int = 12) -> str:
    """The rows whose size is not zero, by label and largest first, as many as fit on a line."""
    chosen = np.flatnonzero(size)
    first = chosen[np.argsort(-size[chosen].astype(float), kind="stable")[:most]]
    labels = fit.frame.row_labels.take(fit.rows[first]).tolist()
    fitting = max(1, int((np.cumsum([len(label) + 2 for label in labels]) <= 56).sum()))
    if most == 1 or len(chosen) == 1:
        return f"row {labels[0]}"
    return f"rows {listing(labels, len(chosen), fitting)}"
