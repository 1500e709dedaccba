"""What should the user try next?

Each remedy changes one thing about the fit and keeps the rest. A change of scale is the exception:
it can mend several faults at once, so it comes first wherever transformations.py finds one.

>>> import purereg as pr
>>> pr.diagnose(pr.lm("Species ~ Area", pr.load("gala"))).findings[0].remedy
"pr.lm('log(Species) ~ log(Area)', data)"
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from purereg.advice.calls import Call, ar1_source
from purereg.advice.collinearity import columns_in
from purereg.advice.evidence import Check, Errors, Predictor
from purereg.advice.transformations import Scales, curing_scales, is_tame, raised
from purereg.advice.unusual import Unusual
from purereg.diagnostics.correlation import has_estimated_phi, time_column
from purereg.diagnostics.screening import can_search
from purereg.formula.nodes import quote_name
from purereg.formula.parser import parse
from purereg.models.gls_fit import GlsFit
from purereg.models.timeline import AR1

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
        if self.scales and (kind not in ("outlier", "influence") or self.scales_tame):
            return self.rescaled(self.scales)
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

    @cached_property
    def scales(self) -> Scales | None:
        """Other scales that cure the faults, with or without the outliers."""
        found = self.found - {"autocorrelation"}
        for errors in dict.fromkeys([self.whole, self.clean]):
            if found and (scales := curing_scales(errors, self.predictors, found)):
                return scales
        return None

    @cached_property
    def scales_tame(self) -> bool:
        """Whether the outliers are ordinary rows on those scales."""
        return self.scales is not None and is_tame(self.scales.errors(self.whole))

    def rescaled(self, scales: Scales) -> Remedy:
        call = replace(self.call, response=raised(self.call.response, scales.power))
        if not scales.logged:
            return "transform the response (Box-Cox)", str(call)
        logs = {p.term: f"log({p.term})" for p in scales.logged}
        terms = [logs.get(term, term) for term in self.clean.fit.frame.design.terms]
        advice = "take logs of what is skewed"
        if scales.power not in (0, 1):
            advice += ", and transform the response (Box-Cox)"
        swaps = " ".join(f"- {term} + {log}" for term, log in logs.items())
        return advice, str(self.shorter(call, terms, swaps))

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
                return "no fitter here mends this; see which lags remain", "pr.pacf(fit)"
        given = fit.correlation if isinstance(fit, GlsFit) and fit.correlation else AR1()
        kept = call.options if isinstance(fit, GlsFit) else {}
        call = call.by("gls", **{**kept, "correlation": ar1_source(replace(given, phi=None))})
        if self.unusual.t.any() and (self.unusual.deletion is None or has_estimated_phi(fit)):
            call = call.with_weights("pr.outlier_weights(fit)")
        proviso = "" if given.time else ", if the rows are in time order"
        return f"model the correlation{proviso}", str(call)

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
        exact = size * gap / peak

        def strength(period: float) -> float:
            return float(abs(np.exp(2j * np.pi * time / period) @ self.clean.e))

        for digits in range(1, 9):  # prefer a round period, such as 1 year
            period = float(f"{exact:.{digits}g}")
            if strength(period) > 0.98 * strength(exact):
                break
        angle = f"2*pi*{quote_name(name)}/{period:.8g}"
        share = 2 * strength(period) ** 2 / len(time) / self.clean.df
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
            return self.without_column(parse(term).value, siblings.index(name))
        gone = [t for t in design.terms if columns_in(term) <= columns_in(t)]
        kept = [t for t in design.terms if t not in gone]
        return self.shorter(call, kept, "- " + " - ".join(gone))

    def without_column(self, matrix: str, j: int) -> Call:
        """No formula can leave out one column of a matrix, so the data has to."""
        fit = self.clean.fit
        design = fit.frame.design
        texts = [design.response, *design.terms, *design.offsets]
        columns = set().union(*map(columns_in, texts)) - {"pi"}
        if isinstance(fit, GlsFit) and fit.correlation:
            columns |= {c for c in (fit.correlation.time, fit.correlation.group) if c}
        source = {column: f"data[{column!r}]" for column in sorted(columns)}
        source[matrix] = f"[[*row[:{j}], *row[{j + 1}:]] for row in {source[matrix]}]"
        data = ", ".join(f"{column!r}: {value}" for column, value in source.items())
        call = replace(self.call, terms=self.spelled(design.terms), data=f"{{{data}}}")
        return call.with_weights("pr.prior_weights(fit)") if "weights" in call.options else call

    def shorter(self, call: Call, terms: Sequence[str], change: str) -> Call:
        """The call with these terms spelled out, or with the change that leads to them."""
        spelled_out = replace(call, terms=self.spelled(terms))
        return min(spelled_out, call.with_terms(change), key=lambda c: len(c.terms))

    def spelled(self, terms: Sequence[str]) -> str:
        design = self.clean.fit.frame.design
        origin = [] if design.intercept else ["0"]
        return " + ".join([*origin, *terms, *design.offsets]) or "1"
