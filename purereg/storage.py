"""How do we open a fit that release 0.1.0 pickled?

Its pickles (format 1) name classes that have since moved or gone. We read each such object as a
bare record of its fields, turn a fit's record into today's plain data (fits/storing.py), and open
that. Nothing is estimated again. Where 0.1.0 worked a figure out on demand by a rule that has
changed, that rule is here, so that the fit keeps its numbers.
"""

import math
import os
import pickle
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from purereg import data
from purereg.arrays import Bools, Floats
from purereg.errors import PureregError, quiet
from purereg.fits.fit import Fit
from purereg.fits.lts_scale import asymptotic_scale
from purereg.fits.solve_frame import resistant_solution, response
from purereg.fits.storing import SOLUTION, open_fit
from purereg.formula import Frame, frame_from_plain
from purereg.solvers.linear.centring import Basis, CentredCoef
from purereg.solvers.robust.wild_rows import resistant_least_squares

FITTERS = {"LinearFit": "lm", "GlsFit": "gls", "RobustFit": "rlm", "TrimmedFit": "lts"}
TUPLES = {"Node", "Formula", "Part"}
RECORDS = {
    *("Frame", "Design", "Solution", "Plane", "Basis", "AR1", "Timeline", "Peak"),
    *("Estimator", "Huber", "Bisquare", "Hampel", "Searcher"),
}
CONTAINERS = {"Table", "Factor", "Logical", "RowLabels"}  # these still have the same fields


@quiet
def upgrade(path: str | os.PathLike[str]) -> Any:
    """Today's fit, from a file that release 0.1.0 pickled. Pickle the result to keep it.

    The file may also hold fits inside lists, dicts or objects of your own, and is left as it is. A
    gls fit comes back with inference="nlme", which is what it had. Like `pickle.load`, this runs
    whatever the file says, so give it only files that you trust.
    """
    with Path(path).expanduser().open("rb") as file:
        try:
            return FirstFormat(file).load()
        except (pickle.UnpicklingError, EOFError) as error:
            raise PureregError(f"{file.name} is not a whole pickle: {error}") from None


class FirstFormat(pickle.Unpickler):
    """An unpickler that has a stand-in for each class of release 0.1.0."""

    def find_class(self, module: str, name: str) -> Any:
        if not module.startswith("purereg."):
            return super().find_class(module, name)
        if name in CONTAINERS:
            return getattr(data, name)
        if name in TUPLES:
            return OldTuple
        if name in RECORDS or name in FITTERS:
            return type(name, (OldFit if name in FITTERS else SimpleNamespace,), {})
        raise PureregError(f"the file holds a {name}; only fits and tables can be upgraded")


class OldTuple(tuple[Any, ...]):
    """A named tuple, without its names."""

    def __new__(cls, *fields: Any) -> "OldTuple":
        return super().__new__(cls, fields)


class OldFit:
    """It becomes today's fit as soon as its fields are read, wherever in the file it sits."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        fit = upgrade_fit(FITTERS[type(self).__name__], SimpleNamespace(**state))
        vars(self).update(vars(fit))
        self.__class__ = type(fit)  # type: ignore[assignment]


def upgrade_fit(fitter: str, old: Any) -> Fit:
    """Write the old fields in format 2, and open that."""
    # 0.1.0 kept only the whitened residuals there. A robust fit's `solution` is replaced below.
    both = {"whitened_residuals": old.solution.residuals, "residuals": old.residuals}
    plain: dict[str, Any] = {
        "format": 2,
        "fitter": fitter,
        "frame": plain_frame(old.frame),
        "solution": vars(old.solution) | both,
        "solution_coef": vars(old.solution.plane),
        "basis": vars(old.solution.basis),
        "coef": vars(old.plane),
        "residuals": old.residuals,
        "exact_fit": old.exact_fit,
        "own": {},
    }
    if fitter == "lm":
        return open_fit(plain)
    if fitter == "gls":
        fit: Any = open_fit(plain | {"own": gls_fields(old)})
        if old.timeline.unit and fit.errors.correlation.timeline.unit != old.timeline.unit:
            # Today these dates would count in another unit, so give the counts that were used.
            plain["frame"]["extras"]["time"] = counted_times(old.timeline)
            fit = open_fit(plain | {"own": gls_fields(old)})
        return fit

    frame = frame_from_plain(plain["frame"])
    own = rlm_fields(old) if fitter == "rlm" else lts_fields(old, frame)
    solution, own["shrinkage"] = resistant_least_squares(frame.X, response(frame), frame.weights)
    # 0.1.0 did not record whether it had shrunk a wild row for this, or by how much.
    plain["solution"] = {name: getattr(solution, name) for name in SOLUTION}
    plain["solution_coef"], plain["basis"] = vars(solution.centred_coef), vars(solution.basis)
    return open_fit(plain | {"own": own})


def plain_frame(old: Any) -> dict[str, Any]:
    """A frame's fields. It kept no raw columns."""
    design, labels = old.design, old.row_labels
    _, _, _, variables, *_ = design._expanded
    return vars(old) | {
        "design": {
            "formula": design.formula,
            "columns": [
                value for kind, _, _, _, _, value, *_ in variables.values() if kind == "name"
            ],
            "names": design.names,
            "parts": design._parts,
            "levels": design._levels,
            "memory": design._memory,
        },
        "row_labels": None if labels.are_numbers else labels.values,
        "extras": {k: v if isinstance(v, np.ndarray) else vars(v) for k, v in old.extras.items()},
        "raw": {},
    }


def gls_fields(old: Any) -> dict[str, Any]:
    """θ is on the same scale as it was. `boundary` was the end of φ's range, or NaN."""
    estimated = old.peak is not None
    end = old.peak.boundary if estimated else np.zeros(0)
    return {
        "structures": [("AR1", vars(old.correlation))] if old.correlation else [],
        "method": old.method,
        "inference": "nlme",
        "log_lik": old.log_lik,
        "followed": None,
        "peak": {
            "theta": np.full(int(estimated), old.theta),
            "at_lower": end < 1,
            "at_upper": end == 1,
        },
    }


def counted_times(timeline: Any) -> Floats:
    """Numbers with the gaps of an old timeline."""
    gaps = timeline.gaps[timeline.kind] * timeline.step
    times = np.empty(len(gaps))
    times[timeline.order] = np.where(np.isfinite(gaps), gaps, 0).cumsum()
    return times


def rlm_fields(old: Any) -> dict[str, Any]:
    psi = old.estimator.psi
    return {
        **{name: getattr(old, name) for name in ("robust_weights", "scale", "converged")},
        "history": history(old, old.path[0], old.path[1], "scale"),
        "method": old.estimator.method,
        "psi": (type(psi).__name__.lower(), tuple(vars(psi).values())),
        "tol": old.estimator.tol,
    }


def lts_fields(old: Any, frame: Frame) -> dict[str, Any]:
    """The steps were kept in a basis, for a y less its median and over its typical size."""
    y, basis = response(frame), Basis(**vars(old.basis))
    sample = y[:: 1 + len(y) // 1001]
    level = float(np.median(sample)) if frame.design.intercept else 0.0
    sizes = np.sort(np.abs(sample[sample != level] - level))
    unit = sizes[(len(sizes) - 1) // 2] if sizes.size else np.abs(y - level).max() or 1.0
    steps = [CentredCoef(basis.centre, level, basis.matrix @ b * unit) for b in old.trail]
    objective = [np.sort(b.residuals(frame.X, y) ** 2)[: old.searcher.h].sum() for b in steps]
    scale = asymptotic_scale(old.residuals, old.subset)
    return {
        "robust_weights": old.subset.astype(float),
        "history": history(
            old, np.array([b.coef for b in steps]), np.array(objective), "objective"
        ),
        "method": "fast" if old.searcher.subsets is None else "mass",
        "seed": old.searcher.seed,
        "scale": scale,
        "is_outlier": old_outliers(old, frame, scale),
    }


def old_outliers(old: Any, frame: Frame, scale: float) -> Bools:
    """The rows beyond 2.5 scales of the trimmed fit, and of a third refit without such rows."""
    residuals, sigma = old.residuals, scale
    for _ in range(0 if old.exact_fit else 3):
        inliers = old.subset | (np.abs(residuals) <= 2.5 * sigma)
        part = resistant_solution(frame, inliers)
        residuals = part.centred_coef.residuals(frame.X, response(frame))
        sigma = part.residual_norm / math.sqrt((inliers.sum() - len(old.solution.kept)) * 0.911)
    return (np.abs(old.residuals) > 2.5 * scale) & (np.abs(residuals) > 2.5 * sigma)


def history(old: Any, coef: Floats, criterion: Floats, name: str) -> dict[str, Any]:
    names = list(old.frame.design.names)
    coef = np.where(np.isin(np.arange(len(names)), old.solution.kept), coef, np.nan)
    return {"names": names, "coef": coef, "criterion": criterion, "criterion_name": name}
