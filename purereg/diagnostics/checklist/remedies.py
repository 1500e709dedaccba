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
from purereg.diagnostics.checklist.evidence import Check, Errors, Predictor
from purereg.diagnostics.checklist.shape import check_normality
from purereg.diagnostics.checklist.spread import check_variance
from purereg.diagnostics.checklist.unusual import Unusual
from purereg.diagnostics.correlation import has_estimated_phi, time_column
from purereg.diagnostics.screening import can_search
from purereg.formula.nodes import quote_name
from purereg.formula.parser import parse
from purereg.models.gls_fit import GlsFit
from purereg.models.timeline import AR1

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
    whole: Errors  # on all the rows, unless the fit is robust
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
        if "correlation" in self.call.options:  # rlm would lose it
            if unusual.t.any():
                refit = self.call.with_weights("pr.outlier_weights(fit)")
                return "check those rows, and compare a fit without them", str(refit)
            return "take intervals that do not assume normal errors", "pr.bootstrap(fit)"
        remote = unusual.masked.any() or "influence" in self.found
        if remote and (can_search(len(fit.rows), fit.rank) or 0 < fit.rank < 5):
            return "check those rows; this fit resists them", str(
                self.call.by("rlm", method="'MM'")
            )
        return "let large errors count for less", str(self.call.by("rlm"))

    def for_correlation(self) -> Remedy:
        fit, call = self.clean.fit, self.call
        if has_estimated_phi(fit):
            if cycle := self.cycle():
                return "fit the cycle that AR(1) leaves", str(call.with_terms(cycle))
            if not self.unusual.t.any():
                return (
                    "AR(1) is not enough; see at which lags a predictor is missing",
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
        if time.dtype.kind != "f" or np.ptp(time) > 10 * len(time) * fit.time_step:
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
        """A power of the response after which spread, shape and mean all pass, if there is one."""
        frame, errors = self.clean.fit.frame, self.whole
        wanted = self.found & {"variance", "normality", "outlier"} and frame.design.intercept
        if not wanted or frame.y.min() <= 0 or frame.offset is not None:
            return None
        rss = {
            power: np.square(errors.unexplained(self.response(power))).sum()
            for power in (1, *POWERS)
        }
        power = min(rss, key=rss.__getitem__)
        if not len(errors.e) * np.log(rss[1] / rss[power]) > 8:  # a chi-square on 1 df
            return None
        trial = errors.with_response(self.response(power))
        if not trial.e.any():
            return power
        checks = check_variance(trial, self.predictors), check_normality(trial)
        return (
            None
            if any(c.found for c in (*checks, check_bend(trial, self.predictors)[0]))
            else power
        )

    @cached_property
    def power_tames(self) -> bool:
        """Whether that power also leaves no row far from the fit, or steering it."""
        trial = self.whole.with_response(self.response(self.power or 0))
        r, complement = trial.standardized, trial.complement[trial.free]
        cook = r * r * (1 - complement) / complement / trial.Q.shape[1]
        return bool(np.abs(r).max() < np.sqrt(2 * np.log(len(r))) + 0.5 and cook.max() < 1)

    def response(self, power: float) -> Floats:
        """Box and Cox's transformation, scaled so that sums of squares can be compared."""
        logs = np.log(self.clean.fit.frame.y)
        logs -= logs[self.whole.rows].mean()
        return np.expm1(power * logs) / power if power else logs


def raised(response: str, power: float) -> str:
    bare = parse(response).kind in ("name", "call") or power in (-0.5, 0, 0.5)
    return POWERS[power].format(response if bare else f"({response})")
