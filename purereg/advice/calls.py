"""How would the user type this fit again, with one thing changed?

A call is kept as Python source, piece by piece. Every piece of the user's text goes through
`repr`, so that no column name can break out of its string.

>>> import purereg as pr
>>> call = Call.of(pr.rlm("Species ~ Area", pr.load("gala"), method="MM"))
>>> print(call.with_terms("+ I(Area^2)"))
pr.rlm('Species ~ Area + I(Area^2)', data, method='MM')
"""

from dataclasses import astuple, dataclass, replace

from purereg.fits.fit import Fit
from purereg.formula.parser import parse
from purereg.models.gls_fit import GlsFit
from purereg.models.lts import TrimmedFit, choose_h
from purereg.models.rlm import RobustFit
from purereg.models.timeline import AR1


@dataclass(frozen=True)
class Call:
    fitter: str
    response: str
    terms: str
    options: dict[str, str]  # each value is source
    data: str = "data"

    @classmethod
    def of(cls, fit: Fit) -> "Call":
        frame, options = fit.frame, method_options(fit)
        if frame.weights is not None:
            text = frame.weights_text
            options["weights"] = "pr.prior_weights(fit)" if text is None else repr(text)
        right = parse(frame.design.formula).args[1]
        # In y ~ x > 0, a further term would join the comparison.
        terms = f"({right.text})" if f"({right.text})" in frame.design.terms else right.text
        return cls(fit.fitter, frame.design.response, terms, options)

    def __str__(self) -> str:
        options = [f"{name}={value}" for name, value in self.options.items()]
        arguments = [repr(f"{self.response} ~ {self.terms}"), self.data, *options]
        return f"pr.{self.fitter}({', '.join(arguments)})"

    def with_terms(self, change: str) -> "Call":
        return replace(self, terms=f"{self.terms} {change}")

    def with_weights(self, source: str) -> "Call":
        call = self.by("rlm", method="'MM'") if self.fitter == "lts" else self  # lts takes none
        return replace(call, options={**call.options, "weights": source})

    def by(self, fitter: str, **options: str) -> "Call":
        """The same model and weights, by another method."""
        weights = {name: value for name, value in self.options.items() if name == "weights"}
        return replace(self, fitter=fitter, options={**options, **weights})


def method_options(fit: Fit) -> dict[str, str]:
    """The options that the user changed from their defaults."""
    options: dict[str, object] = {}
    if isinstance(fit, RobustFit):
        method, psi = fit.estimator.method, fit.estimator.psi
        name = type(psi).__name__.lower()
        options["method"] = method if method != "M" else None
        options["psi"] = name if method == "M" and name != "huber" else None
        options["tuning"] = astuple(psi) if psi != type(psi)() else None
    elif isinstance(fit, TrimmedFit):
        usual = choose_h(None, max(len(fit.rows), fit.rank + 2), fit.rank)
        options["h"] = fit.h if fit.h != usual else None
        options["method"] = None if fit.searcher.subsets is None else "mass"
    elif isinstance(fit, GlsFit) and fit.method != "REML":
        options["method"] = fit.method
    source = {name: repr(value) for name, value in options.items() if value is not None}
    if isinstance(fit, GlsFit) and fit.correlation:
        source = {"correlation": ar1_source(fit.correlation), **source}
    return source


def ar1_source(correlation: AR1) -> str:
    names = {"time": correlation.time, "group": correlation.group}
    given = [f"{option}={str(name)!r}" for option, name in names.items() if name is not None]
    if correlation.phi is not None:
        given.append(f"phi={float(correlation.phi)!r}")
    return f"pr.AR1({', '.join(given)})"
