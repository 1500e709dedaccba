"""How would the user type this fit again, with one thing changed?

A call is kept as data, so that the one object is both run and printed. Every piece of the user's
text is printed by `repr`, so no column name can break out of its string.

>>> import purereg as pr
>>> print(Call.of(pr.rlm("Species ~ Area", pr.load("gala"), method="MM")).adding("Nearest"))
pr.rlm('Species ~ Area + Nearest', data, method='MM')
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from purereg.advice.weights import prior_weights
from purereg.arrays import Floats
from purereg.covariance.structure import Structure
from purereg.fits.fit import Fit
from purereg.formula.parser import parse
from purereg.models.gls import gls
from purereg.models.lm import lm
from purereg.models.lts import lts
from purereg.models.rlm import rlm

FITTERS: dict[str, Callable[..., Fit]] = {"lm": lm, "gls": gls, "rlm": rlm, "lts": lts}


@dataclass(frozen=True)
class Weights:
    """Weights that a function of weights.py will compute from the user's fit."""

    function: Callable[..., Floats]
    options: dict[str, str]

    def __repr__(self) -> str:
        return f"pr.{self.function.__name__}(fit{keywords(self.options)})"


@dataclass(frozen=True)
class Call:
    """A fitter, the two sides of its formula, and its keyword options."""

    fitter: str
    response: str
    terms: str
    options: dict[str, Any]

    @classmethod
    def of(cls, fit: Fit) -> "Call":
        options = dict(fit.options)
        if fit.frame.weights is not None:
            options["weights"] = fit.frame.weights_text or Weights(prior_weights, {})
        design, terms = fit.frame.design, parse(fit.formula).args[1].text
        if f"({terms})" in design.terms:  # in y ~ x > 0, a further term would join the comparison
            terms = f"({terms})"
        return cls(fit.fitter, design.response, terms, options)

    @property
    def formula(self) -> str:
        return f"{self.response} ~ {self.terms}"

    def __str__(self) -> str:
        return self.source(" ")

    def source(self, gap: str) -> str:
        """The Python, with `gap` before each option: a space, or a new line."""
        if self.fitter not in FITTERS:  # a user's own estimator, which only its fits can repeat
            return f"fit.refit({self.by('lm').source(gap)}.frame)"
        return f"pr.{self.fitter}({self.formula!r}, data{keywords(self.options, gap)})"

    def run(self, data: Any, fit: Fit) -> Fit:
        """What that Python returns, given the same `data` and `fit`."""
        if self.fitter not in FITTERS:
            return fit.refit(self.by("lm").run(data, fit).frame)
        options, weights = dict(self.options), self.options.get("weights")
        if isinstance(weights, Weights):
            options["weights"] = weights.function(fit, **weights.options)
        return FITTERS[self.fitter](self.formula, data, **options)

    def adding(self, term: str) -> "Call":
        return replace(self, terms=f"{self.terms} + {term}")

    def having(self, **options: Any) -> "Call":
        """The call with more options, and by the nearest fitter that takes them."""
        if self.fitter != "gls" and options.keys() & {"correlation", "variance"}:
            return self.by("gls", **options)
        if self.fitter == "lts" and "weights" in options:
            return self.by("rlm", method="MM", **options)
        return replace(self, options=self.options | options)

    def by(self, fitter: str, **options: Any) -> "Call":
        """The same formula and weights, for another fitter."""
        weights = {name: value for name, value in self.options.items() if name == "weights"}
        return replace(self, fitter=fitter, options=weights | options)


def keywords(options: dict[str, Any], gap: str = " ") -> str:
    return "".join(f",{gap}{name}={spelled(value)}" for name, value in options.items())


def spelled(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spelled, value))}]"
    return f"pr.{value!r}" if isinstance(value, Structure) else repr(value)
