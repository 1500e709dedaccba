"""What should the user try next?

Each remedy changes one thing about the fit and keeps the rest. A power of the response is the
exception: it can mend the spread, a bend and skewness all at once, but can as easily cause them.
So we try the likeliest power first, and offer it only if those checks then pass.

Box and Cox (1964), J. R. Statist. Soc. B 26, 211.

>>> raised("a + b", 0), raised("y", 1 / 3)
('log(a + b)', 'I(y^(1/3))')
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from purereg.arrays import Floats
from purereg.diagnostics.checklist.bends import check_bend
from purereg.diagnostics.checklist.calls import Call, ar1_source
from purereg.diagnostics.checklist.collinearity import columns_in
from purereg.diagnostics.checklist.evidence import LEAST_DF, Check, Errors, Predictor
from purereg.diagnostics.checklist.shape import (
    NEGLIGIBLE_SKEWNESS,
    check_normality,
    skewness_and_kurtosis,
)
from purereg.diagnostics.checklist.spread import check_variance
from purereg.diagnostics.checklist.unusual import Unusual
from purereg.diagnostics.correlation import has_estimated_phi, time_column
from purereg.diagnostics.screening import can_search
from purereg.formula.nodes import quote_name
from purereg.formula.parser import parse
from purereg.models.gls_fit import GlsFit
from purereg.models.timeline import AR1
from purereg.numerics.scaling import norm

POWERS = {
    -1: "I(1/{})",
    -0.5: "I(1/sqrt({}))",
    0: "log({})",
    1 / 3: "I({}^(1/3))",
    0.5: "sqrt({})",
    2: "I({}^2)",
}

Remedy = tuple[str, str]  # a few words, and Python source


@dataclass(frozen=True, eq=False)
class Advisor:
    """What is known about a fit, for choosing remedies."""

    unusual: Unusual
    whole: Errors  # on all the rows
    clean: Errors  # without the outliers
    predictors: list[Predictor]
    found: set[str]  # the kinds of all the findings

    def remedy(self, check: Check) -> Remedy:
        kind, call = check.kind, self.call
        if kind == "collinearity":
            return "leave out what the other predictors repeat", str(self.without(check.subject))
        if kind == "autocorrelation":
            return self.for_correlation()
        if self.power is not None and (kind not in ("outlier", "influence") or self.power_tames):
            response = raised(call.response, self.power)
            return "transform the response (Box-Cox)", str(replace(call, response=response))
        if kind == "nonlinearity":
            return "let the mean bend", str(call.with_terms(f"+ {check.subject}"))
        if kind == "variance":
            by = f", by={check.subject!r}" if check.subject else ""
            weighted = call.with_weights(f"pr.variance_weights(fit{by})")
            return "weight the rows by their estimated precision", str(weighted)
        return self.for_outliers()

    @cached_property
    def call(self) -> Call:
        return Call.of(self.clean.fit)

    def for_outliers(self) -> Remedy:
        fit, unusual = self.clean.fit, self.unusual
        correlated = "correlation" in self.call.options and self.clean.e.any()
        if correlated or not fit.rank:  # rlm would lose the correlation, or have nothing to fit
            if unusual.t.any():
                refit = self.call.with_weights("pr.outlier_weights(fit)")
                return "check those rows, and compare a fit without them", str(refit)
            if not fit.rank:  # the bootstrap has nothing to draw
                return "look at the shape of the errors", "pr.qq_normal(fit)"
            return "take intervals that do not assume normal errors", "pr.bootstrap(fit)"
        remote = unusual.masked.any() or "influence" in self.found
        if remote and (can_search(len(fit.rows), fit.rank) or 0 < fit.rank < 5):
            resistant = self.call.by("rlm", method="'MM'")
            return "check those rows; this fit resists them", str(resistant)
        return "let large errors count for less", str(self.call.by("rlm"))

    def for_correlation(self) -> Remedy:
        fit, call = self.clean.fit, self.call
        if has_estimated_phi(fit):
            if cycle := self.cycle():
                return "fit the cycle that AR(1) leaves", str(call.with_terms(cycle))
            if not self.unusual.t.any():
                return (
                    "no fitter here mends this; see which lags remain",
                    "pr.pacf(fit)",
                )
        given = fit.correlation if isinstance(fit, GlsFit) and fit.correlation else AR1()
        kept = call.options if isinstance(fit, GlsFit) else {}
        call = call.by("gls", **{**kept, "correlation": ar1_source(replace(given, phi=None))})
        if self.unusual.t.any() and (self.unusual.deletion is None or has_estimated_phi(fit)):
            call = call.with_weights("pr.outlier_weights(fit)")
        return "model the correlation" + ", if the rows are in time order" * (not given.time), str(
            call
        )

    def cycle(self) -> str | None:
        """Terms for a wave in time, if one period holds much of what is left."""
        fit, name = self.clean.fit, time_column(self.clean.fit)
        time = fit.frame.extras.get("time")
        if not (name and isinstance(fit, GlsFit) and isinstance(time, np.ndarray)):
            return None
        if time.dtype.kind != "f" or np.ptp(time.astype(float)) > 10 * len(time) * fit.time_step:
            return None
        time = time[self.clean.rows] - time.min()
        gap = np.median(np.abs(np.diff(time)))
        grid = np.bincount(np.rint(time / gap).astype(np.intp), self.clean.e)
        size = 16 << len(grid).bit_length()  # padding interpolates between the frequencies
        peak = 1 + np.abs(np.fft.rfft(grid, size)[1:]).argmax()
        for digits in range(1, 9):  # prefer a round period, such as 1 year
            period = float(f"{size * gap / peak:.{digits}g}")
            waves = [
                abs(np.exp(2j * np.pi * time / T) @ self.clean.e)
                for T in (period, size * gap / peak)
            ]
            if waves[0] > 0.98 * waves[1]:
                break
        angle = f"2*pi*{quote_name(name)}/{period:.8g}"
        share = 2 * waves[0] ** 2 / len(time) / self.clean.df
        strong = share > max(0.1, 25 / len(time)) and period > 2.1 * gap
        return f"+ sin({angle}) + cos({angle})" if strong else None

    def without(self, name: str) -> Call:
        """The call less one predictor and all that is built on it, or less some aliased terms."""
        fit, call = self.clean.fit, self.call
        design = fit.frame.design
        term = next((p.term for p in self.predictors if p.name == name), None)
        if term is None:
            return call.with_terms(f"- {name}")
        siblings = [p.name for p in self.predictors if p.term == term]
        if len(siblings) > 1 and parse(term).kind == "name":
            # No formula can leave out one column of a matrix, so the data has to.
            texts = [design.response, *design.terms, *design.offsets]
            columns = set().union(*map(columns_in, texts)) - {"pi"}
            if isinstance(fit, GlsFit) and fit.correlation:
                columns |= {c for c in (fit.correlation.time, fit.correlation.group) if c}
            source = {column: f"data[{column!r}]" for column in sorted(columns)}
            matrix, j = parse(term).value, siblings.index(name)
            source[matrix] = f"[[*row[:{j}], *row[{j + 1}:]] for row in {source[matrix]}]"
            data = ", ".join(f"{column!r}: {value}" for column, value in source.items())
            call = replace(call, terms=self.spelled(design.terms), data=f"{{{data}}}")
            return call.with_weights("pr.prior_weights(fit)") if "weights" in call.options else call
        gone = [t for t in design.terms if columns_in(term) <= columns_in(t)]
        respelled = replace(
            call, terms=self.spelled(tuple(t for t in design.terms if t not in gone))
        )
        return min(respelled, call.with_terms("- " + " - ".join(gone)), key=lambda c: len(c.terms))

    def spelled(self, terms: tuple[str, ...]) -> str:
        design = self.clean.fit.frame.design
        return " + ".join([*["0"] * (not design.intercept), *terms, *design.offsets]) or "1"

    @cached_property
    def power(self) -> float | None:
        """A power of the response that cures the faults, with or without the outliers."""
        frame = self.clean.fit.frame
        wanted = self.found & {"variance", "normality", "outlier"} and frame.design.intercept
        if not wanted or frame.y.min() <= 0 or frame.offset is not None:
            return None
        powers = map(self.curing_power, dict.fromkeys([self.whole, self.clean]))
        return next((power for power in powers if power is not None), None)

    def curing_power(self, errors: Errors) -> float | None:
        """The likeliest power, if it is clearly better than 1 and spread, shape and mean pass."""
        rss = {k: norm(errors.unexplained(transformed(errors, k))) ** 2 for k in (1, *POWERS)}
        power = min(rss, key=rss.__getitem__)
        if errors.df < LEAST_DF or not rss[power] < rss[1] * np.exp(-8 / len(errors.e)):
            return None  # the 8 is a likelihood ratio, against chi-square on 1 df
        trial = errors.with_response(transformed(errors, power))
        if not trial.e.any():
            return power
        # A power that evens out the spread is worth having, even if heavy tails remain.
        symmetric = abs(skewness_and_kurtosis(trial.e)[0]) < NEGLIGIBLE_SKEWNESS
        faulty = (
            (check_normality(trial).found and not (symmetric and "variance" in self.found))
            or check_variance(trial, self.predictors).found
            or check_bend(trial, self.predictors)[0].found
        )
        return None if faulty else power

    @cached_property
    def power_tames(self) -> bool:
        """Whether that power also leaves no row far from the fit, or steering it."""
        trial = self.whole.with_response(transformed(self.whole, self.power or 0))
        r, complement = trial.standardized, trial.complement[trial.free]
        cook = r * r * (1 - complement) / complement / trial.Q.shape[1]
        return bool(np.abs(r).max() < np.sqrt(2 * np.log(len(r))) + 0.5 and cook.max() < 1)


def transformed(errors: Errors, power: float) -> Floats:
    """Box and Cox's transformation, scaled so that sums of squares can be compared."""
    logs = np.log(errors.fit.frame.y)
    logs -= logs[errors.rows].mean()
    return np.expm1(power * logs) / power if power else logs


def raised(response: str, power: float) -> str:
    bare = parse(response).kind in ("name", "call") or power in (-0.5, 0, 0.5)
    return POWERS[power].format(response if bare else f"({response})")
