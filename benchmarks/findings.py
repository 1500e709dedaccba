"""Does `diagnose` cry wolf, does it name a planted fault, and does following it do harm?

    python benchmarks/findings.py [--draws 200] [--only TEXT]

alarms   at most 8% of sound models may get any finding
faults   at 100 rows, each fault must be named at least 85% of the time
harm     the first remedy must not leave the slope of x materially worse than no remedy does: its
         95% interval covering less, by 3 points and by more than chance, or its error 10% larger

The exit status says whether the targets were met.
"""

import argparse
import sys
import warnings
from collections import Counter
from collections.abc import Callable

import numpy as np

import purereg as pr
from purereg.fits.fit import Fit

Data = dict[str, np.ndarray]
Random = np.random.Generator
Sample = tuple[str, Data]  # a formula and its table. The mean rises by 1 with each predictor.


def numbered(X: np.ndarray) -> Data:
    return {f"z{j}": column for j, column in enumerate(X.T)}


def sample(rng: Random, x: np.ndarray, errors: np.ndarray | None = None, others: int = 0) -> Sample:
    data = {"x": x, **numbered(rng.normal(0, 3, (len(x), others)))}
    y = 20 + sum(data.values()) + (rng.normal(size=len(x)) if errors is None else errors)
    return f"y ~ {' + '.join(data)}", data | {"y": y}


def line(rng: Random, n: int, others: int = 0) -> Sample:
    return sample(rng, rng.uniform(1, 10, n), others=others)


def with_idle_columns(rng: Random, n: int) -> Sample:
    formula, data = line(rng, n)
    idle = {
        "sex": rng.choice(["f", "m"], n),
        "site": rng.choice(list("abcde"), n),
        "subject": rng.permutation(n) // 4,
        "age": rng.integers(20, 60, n),
        "day": rng.permutation(n),
        "id": np.arange(n),
        "noise": rng.normal(size=n),
    }
    return formula, data | idle


def rating(rng: Random, n: int, centre: float) -> Sample:
    """From 1 to 5. x is in units that give the population's least-squares line a slope of 1."""

    def draw(x: np.ndarray, rng: Random) -> np.ndarray:
        return np.clip(np.round(centre + 0.4 * x + rng.normal(size=len(x))), 1, 5)

    many = np.linspace(-1.7, 1.7, 20_000)
    slope = many @ draw(many, np.random.default_rng(0)) / (many @ many)
    x = rng.uniform(-1.7, 1.7, n)
    return "y ~ x", {"x": slope * x, "y": draw(x, rng)}


def sorted_by(rng: Random, n: int, *keys: str) -> Sample:
    formula, data = sample(rng, rng.integers(1, 11, n) * 1.0, 3 * rng.normal(size=n))
    data["site"] = rng.choice(list("abc"), n)
    order = np.lexsort([data[key] for key in reversed(keys)])
    return formula, {name: column[order] for name, column in data.items()} | {"id": np.arange(n)}


def correlated(rng: Random, n: int) -> Sample:
    X = rng.normal(size=(n, 5)) + rng.normal(size=(n, 1))
    return "y ~ .", {"x": X[:, 0], **numbered(X[:, 1:]), "y": X.sum(axis=1) + rng.normal(size=n)}


SOUND: dict[str, Callable[[Random, int], Sample]] = {
    "1 uniform": line,
    "1 evenly spaced": lambda rng, n: sample(rng, np.linspace(1, 10, n)),
    "1 lognormal": lambda rng, n: sample(rng, rng.lognormal(1, 1, n)),
    "5 correlated": correlated,
    "8 predictors": lambda rng, n: line(rng, n, others=7),
    "quadratic": lambda rng, n: ("y ~ x + I(x^2)", line(rng, n)[1]),
    "slope * factor": lambda rng, n: ("y ~ x * g", line(rng, n)[1] | {"g": np.resize([*"abc"], n)}),
    "idle columns": with_idle_columns,
    "rating": lambda rng, n: rating(rng, n, centre=3),
    "rating at a floor": lambda rng, n: rating(rng, n, centre=1),
    "sorted by y": lambda rng, n: sorted_by(rng, n, "y"),
    "sorted by x, y": lambda rng, n: sorted_by(rng, n, "x", "y"),
    "sorted by site, y": lambda rng, n: sorted_by(rng, n, "site", "y"),
}


def bend(rng: Random, x: np.ndarray) -> Data:
    """A parabola whose departure from a line has 0.6 of the errors' SD."""
    curve = pr.lm("square ~ x", {"square": x * x, "x": x}).residuals
    return {"e": 0.6 * curve / curve.std() + rng.normal(size=len(x))}


def autoregression(rng: Random, x: np.ndarray) -> Data:
    return {"e": np.convolve(rng.normal(size=len(x) + 50), 0.6 ** np.arange(51), mode="valid")}


def outlier(rng: Random, x: np.ndarray) -> Data:
    errors = rng.normal(size=len(x))
    errors[rng.integers(len(x))] = rng.choice([-7, 7])
    return {"e": errors}


def noisy_group(rng: Random, x: np.ndarray) -> Data:
    """A tenth of the rows have four times the SD of the rest."""
    lab = np.array([*"abbbcccddd"])[rng.permutation(len(x)) % 10]
    return {"e": rng.normal(size=len(x)) * np.where(lab == "a", 4, 1), "lab": lab}


def treated_group(rng: Random, x: np.ndarray) -> Data:
    """The same, but x marks those rows, so that the slope is their difference from the rest."""
    x[:] = rng.permutation(len(x)) % 10 == 0
    return {"e": rng.normal(size=len(x)) * np.where(x, 4, 1)}


def subjects(rng: Random, x: np.ndarray) -> Data:
    """Five rows each, in no order, with as much variance between subjects as within."""
    subject = rng.permutation(len(x)) // 5
    return {"e": rng.normal(size=len(x)) + rng.normal(size=len(x))[subject], "subject": subject}


# Each fault is the kind that should be named, and given x, the errors e and any other columns.
FAULTS: dict[str, tuple[str, Callable[[Random, np.ndarray], Data]]] = {
    "fan": ("variance", lambda rng, x: {"e": 0.5 * x * rng.normal(size=len(x))}),
    "t2 errors": ("normality", lambda rng, x: {"e": rng.standard_t(2, len(x))}),
    "phi = 0.6": ("autocorrelation", autoregression),
    "bend": ("nonlinearity", bend),
    "7 SD outlier": ("outlier", outlier),
    "noisy group": ("variance", noisy_group),
    "noisy treated group": ("variance", treated_group),
    "shuffled subjects": ("grouping", subjects),
}

# Each setting is x, and the number of other predictors.
SETTINGS: dict[str, tuple[Callable[[Random, int], np.ndarray], int]] = {
    "x in (0, 10)": (lambda rng, n: rng.uniform(0, 10, n), 0),
    "x in (1, 5)": (lambda rng, n: rng.uniform(1, 5, n), 0),
    "x sorted": (lambda rng, n: np.linspace(1, 10, n), 0),
    "x lognormal": (lambda rng, n: rng.lognormal(1, 0.6, n), 0),
    "5 others": (lambda rng, n: rng.uniform(1, 10, n), 5),
}


def faulty(fault: str, setting: str) -> Callable[[Random, int], Sample]:
    def draw(rng: Random, n: int) -> Sample:
        x = SETTINGS[setting][0](rng, n)
        columns = FAULTS[fault][1](rng, x)
        formula, data = sample(rng, x, columns.pop("e"), SETTINGS[setting][1])
        return formula, data | columns

    return draw


def slope(fit: Fit, original: Fit, data: Data) -> tuple[float, float]:
    """What a fit says of the original's slope of x, and half the width of its 95% interval.

    That slope is a fixed contrast of the rows' means. Apply it to this fit's means, on the scale
    of the response, so that a curve or a transformation is judged on the same question.
    """
    contrast = original.vcov[1] @ original.model_matrix.T / original.sigma**2
    means, derivative = fit.on_scale("response").undo_with_slope(fit.predict(data))
    combination = fit.combine((contrast * derivative @ fit.frame.design.matrix(data)[0])[None])
    return contrast @ means, np.ptp(combination.interval(0.95)) / 2


class Cell:
    """Many draws of one design: the findings, and the slope without and with the first remedy."""

    def __init__(
        self, design: Callable[[Random, int], Sample], n: int, draws: int, name: str
    ) -> None:
        rng, slopes = np.random.default_rng([n, *name.encode()]), []
        self.kinds: Counter[str] = Counter()
        self.draws, self.alarms, self.variance_functions, self.transformations = draws, 0, 0, 0
        for _ in range(draws):
            formula, data = design(rng, n)
            mended = fit = pr.lm(formula, data)
            findings = pr.diagnose(fit).findings
            self.kinds.update(finding.kind for finding in findings)
            self.alarms += bool(findings)
            if findings and findings[0].outcome:
                mended = eval(findings[0].remedy, {"pr": pr, "data": data, "fit": fit})
                self.variance_functions += "variance" in findings[0].outcome.call.options
                self.transformations += findings[0].outcome.call.response != "y"
            slopes.append([slope(fit, fit, data), slope(mended, fit, data)])
        errors, margins = np.abs(np.array(slopes)[..., 0] - 1), np.array(slopes)[..., 1]
        self.coverage, self.error = (errors <= margins).mean(0), np.sqrt((errors**2).mean(0))

    @property
    def harmed(self) -> bool:
        chance = 2.5 * np.sqrt(0.95 * 0.05 / self.draws)
        covers_less = self.coverage[1] < min(self.coverage[0], 0.95) - max(0.03, chance)
        return bool(covers_less or self.error[1] > 1.1 * self.error[0])

    def __str__(self) -> str:
        before, after = self.coverage
        return (
            f"{before:9.1%}{after:7.1%}{self.error[1] / self.error[0]:7.2f}" + " HARM" * self.harmed
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=200, help="data sets for each cell")
    parser.add_argument("--only", default="", help="run only the designs whose name has this text")
    options = parser.parse_args()
    warnings.simplefilter("ignore", pr.PureregWarning)
    alarms, hits, cells = [], [], []
    slopes = "  coverage before, after; error ratio"

    print(f"{'Sound models, and their rows':34}{'alarms':>7}{slopes}")
    for name, n in ((name, n) for name in SOUND for n in (30, 100, 1000)):
        if options.only in f"sound {name}":
            cells.append(cell := Cell(SOUND[name], n, options.draws, name))
            alarms.append(cell.alarms / cell.draws)
            print(f"{name:20}{n:<14}{alarms[-1]:7.1%}{cell}", flush=True)

    print(f"\n{'Planted faults, at 100 rows':34}{'named':>7}{slopes}")
    for fault, setting in ((fault, setting) for fault in FAULTS for setting in SETTINGS):
        if options.only in f"fault {fault}":
            cells.append(cell := Cell(faulty(fault, setting), 100, options.draws, fault + setting))
            hits.append(cell.kinds[FAULTS[fault][0]] / cell.draws)
            remedies = (
                f"  {cell.variance_functions} variance functions, {cell.transformations} powers"
            )
            print(
                f"{fault:20}{setting:14}{hits[-1]:7.1%}{cell}{remedies * (fault == 'fan')}",
                flush=True,
            )

    if alarms:
        print(f"False alarms: mean {np.mean(alarms):.1%}, worst {max(alarms):.1%} (target 8%)")
    if hits:
        print(f"Faults named: mean {np.mean(hits):.1%}, worst {min(hits):.1%} (target 85%)")
    print(f"Designs harmed: {sum(cell.harmed for cell in cells)} of {len(cells)}")
    missed = max(alarms, default=0) > 0.08 or min(hits, default=1) < 0.85
    return int(missed or any(cell.harmed for cell in cells))


if __name__ == "__main__":
    sys.exit(main())
