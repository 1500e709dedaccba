"""How can a pickled fit outlive the code that wrote it?

A pickle names the class of each object in it, and breaks when one is moved or renamed. So a fit is
pickled as plain data (dicts, text, numbers and arrays) with a format number, and the pickle names
one function, `purereg.open_fit`. Whoever changes what is stored raises FORMAT, and converts the
older data here; the files in tests/stored/ hold us to that.

>>> import pickle, purereg as pr
>>> pickle.loads(pickle.dumps(pr.lm("y ~ 1", {"y": [1, 2, 6]}))).coef.round(9)
array([3.])
"""

from typing import TYPE_CHECKING, Any

from purereg.errors import PureregError
from purereg.formula import frame_from_plain, frame_to_plain
from purereg.solvers.least_squares import Solution
from purereg.solvers.linear.centring import Basis, CentredCoef

if TYPE_CHECKING:
    from purereg.fits.fit import Fit

FORMAT = 2  # format 1 held the classes themselves; `upgrade` reads it
KINDS: dict[str, type["Fit"]] = {}  # by the fitter's name; each kind of fit enters itself
SOLUTION = (
    "kept",
    "aliases",
    "effects",
    "residuals",
    "whitened_residuals",
    "residual_norm",
    "exact",
)


def to_plain(fit: "Fit") -> dict[str, Any]:
    """All that a fit holds, but for the table that it was fitted to."""
    solution = fit.solution
    return {
        "format": FORMAT,
        "fitter": fit.fitter,
        "frame": frame_to_plain(fit.frame),
        "solution": {name: getattr(solution, name) for name in SOLUTION},
        "solution_coef": dict(vars(solution.centred_coef)),
        "basis": dict(vars(solution.basis)),
        "coef": dict(vars(fit.centred_coef)),
        "residuals": fit.residuals,
        "exact_fit": fit.exact_fit,
        "own": fit.stored(),
    }


def open_fit(plain: dict[str, Any]) -> "Fit":
    """The fit that a pickle holds. `pickle.load` calls this; you need not."""
    if plain["format"] > FORMAT:
        raise PureregError(f"this fit is in format {plain['format']}, from a later purereg")
    if plain["fitter"] not in KINDS:
        raise PureregError(f"to open this fit, first import the code of {plain['fitter']!r}")
    coef, basis = CentredCoef(**plain["solution_coef"]), Basis(**plain["basis"])
    shared = {
        "frame": frame_from_plain(plain["frame"]),
        "solution": Solution(coef, basis, *(plain["solution"][name] for name in SOLUTION)),
        "centred_coef": CentredCoef(**plain["coef"]),
        "residuals": plain["residuals"],
        "exact_fit": plain["exact_fit"],
    }
    return KINDS[plain["fitter"]].restored(shared, plain["own"])


open_fit.__module__ = "purereg"  # the one name in a pickle, so it must not depend on this file's
