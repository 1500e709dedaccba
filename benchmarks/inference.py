"""Do tests of terms and of error models keep their level, and do sandwich intervals cover?

    python benchmarks/inference.py [--samples 1000] [sandwich] [terms] [boundaries]

Errors are normal and every null hypothesis is true. The real designs are those of the golden tests.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from reliability import covers, heading, percent, row, run

import purereg as pr

DATA = Path(__file__).parent.parent / "golden" / "data"


def real(name: str) -> dict[str, Any]:
    return pr.read_csv(DATA / f"{name}.csv").to_dict()


def uneven_designs() -> Iterator[tuple[str, str, dict[str, Any], Any]]:
    """A name, the predictors, their data, and the errors' SD."""
    cars, motors, jobs, looms = map(real, ("cars", "mtcars", "Prestige", "warpbreaks"))
    gala, small = pr.load("gala").to_dict(), np.arange(25) < 5
    yield "stackloss, equal", "Air.Flow + Water.Temp + Acid.Conc.", real("stackloss"), np.ones(21)
    yield "cars, speed^1.5", "speed", cars, cars["speed"] ** 1.5
    yield "mtcars, hp", "wt + hp + qsec + am", motors, motors["hp"]
    yield "Prestige, income", "income + education", jobs, jobs["income"]
    yield "gala, Elevation^0.7", "Area + Elevation", gala, gala["Elevation"] ** 0.7
    yield "warpbreaks, 3 at low tension", "wool * tension", looms, 1 + 2 * (looms["tension"] == "L")
    yield "groups of 5 and 20, 4 in the 5", "small", {"small": small}, 1 + 3 * small


def sandwich(samples: int) -> None:
    """Coverage of the worst coefficient: by the fit's own interval, and by coef_test's."""
    heading("Design and SD, lm, its HC3, M, its HC3, MM, its HC3")
    for name, terms, data, sd in uneven_designs():
        rng, hits = np.random.default_rng(2), []
        for _ in range(samples):
            given = f"y ~ {terms}", data | {"y": sd * rng.normal(size=len(sd))}
            fits = pr.lm(*given), pr.rlm(*given), pr.rlm(*given, method="MM")
            tables = [table for fit in fits for table in (fit.coef_table(), pr.coef_test(fit))]
            hits.append([covers(np.column_stack([t["lower"], t["upper"]])) for t in tables])
        row([name, *map(percent, np.mean(hits, axis=0).min(axis=1))])


def grouped_designs() -> Iterator[tuple[str, str, dict[str, Any], dict[str, Any]]]:
    """A name, the predictors (the last term is tested), their data, and the model of the errors."""
    for sizes in ([5, 10, 20], [5] * 4, [6] * 10):
        g = pr.factor(np.repeat(np.arange(len(sizes)), sizes))
        data = {"g": g, "sd": np.linspace(3, 1, len(sizes))[g.codes]}
        yield f"VarIdent: groups of {sizes}", "g", data, {"variance": pr.VarIdent("g")}
    chicks = real("ChickWeight")
    few = {name: column[chicks["Chick"] % 4 == 0] for name, column in chicks.items()}
    errors = {"correlation": pr.CompSymm("Chick")}
    yield "CompSymm: diets of 12 chicks", "Time + factor(Diet)", few, errors
    errors = {"correlation": pr.AR1()}
    yield "AR1: a cubic trend in 40 rows", "poly(t, 3)", {"t": np.arange(40.0)}, errors


def terms(samples: int) -> None:
    """How often a gls F test rejects at 5% and at 1%, beside the same F on n - p."""
    heading("Errors and design, Ours at 5%, at 1%, nlme's at 5%, at 1%")
    for name, predictors, data, errors in grouped_designs():
        rng, n, found = np.random.default_rng(0), len(next(iter(data.values()))), []
        for _ in range(samples):
            y = rng.normal(size=n) * data.get("sd", 1)
            if "Chick" in data:
                y += rng.normal(size=51)[data["Chick"].astype(int)]
            for i in range(n) if "t" in data else ():
                y[i] = 0.6 * y[i - 1] + 0.8 * y[i] if i else y[i]
            fit = pr.gls(f"y ~ {predictors}", data | {"y": y}, **errors)
            test = pr.drop1(fit)[-1]
            plain = 1 - pr.distributions.pf(test["f_value"], test["df"], fit.df_residual)
            found.append([test["p_value"], plain])
        row(
            [
                name,
                *(percent(p < level) for p in np.swapaxes(found, 0, 1) for level in (0.05, 0.01)),
            ]
        )


def boundaries(samples: int) -> None:
    """How often a likelihood-ratio test rejects at 5%, where the null is at the edge."""
    heading("Test on 60 rows, Ours, Chi-square, Half of it")
    rng = np.random.default_rng(0)
    data = {"t": rng.exponential(size=60).cumsum(), "u": rng.random(60), "v": rng.random(60)}
    distance = np.hypot(*(np.subtract.outer(data[x], data[x]) for x in "uv"))
    white, field = np.eye(60), np.linalg.cholesky(np.exp(-distance / 0.2))
    space, nugget = pr.Spatial("u", "v"), pr.Spatial("u", "v", nugget=True)
    power, constant = pr.VarPower("t"), pr.VarConstPower("t")
    for name, root, option, small, large in (
        ("continuous AR1 against independence", white, "correlation", None, pr.AR1("t")),
        ("Spatial against independence", white, "correlation", None, space),
        ("a nugget against none", field, "correlation", space, nugget),
        ("VarConstPower against VarPower", np.diag(data["t"]), "variance", power, constant),
    ):
        found = []
        for _ in range(samples):
            data["y"] = root @ rng.normal(size=60)
            table = pr.anova(*(pr.gls("y ~ 1", data, **{option: e}) for e in (small, large)))
            plain = 1 - pr.distributions.pchisq(table["lr_statistic"][1], 1)
            found.append([table["p_value"][1], plain, plain / 2])
        row([name, *(percent(p < 0.05) for p in np.transpose(found))])


if __name__ == "__main__":
    run([sandwich, terms, boundaries], __doc__)
