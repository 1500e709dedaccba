"""Pickle a fit of every kind, with its numbers, for the tests of every later release to open.

    python tests/stored/write.py FOLDER

Run it once for each format, in the release that introduces it. Never rewrite a folder.
"""

import json
import pickle
import sys
import warnings
from pathlib import Path

import numpy as np

import purereg as pr

MEMBERS = [
    "coef", "rank", "fitted", "residuals", "normalized_residuals", "rows", "exact_fit", "std_error",
    "t_value", "p_value", "vcov", "df_residual", "sigma", "r_squared", "f_p_value", "log_lik",
    "aic", "bic", "press", "phi", "phi_step", "time_step", "on_boundary", "scale",
    "robust_weights", "iterations", "converged", "h", "objective", "subset", "is_outlier",
]  # fmt: skip


def table():
    """Thirty rows with a factor, dates, groups, a gap, a missing value and two outliers."""
    k = np.arange(30)
    x = (k * 7 % 30 + 1) / 4
    y = 5 + x + k % 3 + np.sin(k / 2) + np.cos(k**2) / 2 + 9 * np.isin(k, [4, 19])
    y[11] = np.nan
    columns = {"y": y, "x": x, "twice": 2 * x, "g": np.array(list("abc"))[k % 3], "w": 1 + k % 4}
    columns |= {"t": 2 * (k + k // 20), "clock": k + np.sin(k) / 3, "X": np.c_[x, np.cos(k)]}
    columns["month"] = (np.datetime64("2020-01") + k).astype("datetime64[D]")
    columns["visit"] = columns["month"] + k % 4
    columns["wild"] = np.where(k == 7, 1e20, x)
    return pr.Table(columns, labels=[f"r{i}" for i in k])


def fits(data):
    yield "lm", pr.lm("log(y) ~ poly(x, 2) + scale(t) * g + offset(w / 9)", data, weights="1/w")
    yield "lm_aliased", pr.lm("y ~ .", data[["y", "x", "twice", "g"]])
    yield "lm_matrix", pr.lm("y ~ 0 + X + factor(w) + (t > 20)", data)
    yield "gls", pr.gls("y ~ x + g", data, correlation=pr.AR1("t"), weights="w")
    yield "gls_rows", pr.gls("y ~ x", data, correlation=pr.AR1(), method="ML")
    yield "gls_groups", pr.gls("y ~ x", data, correlation=pr.AR1(group="g"))
    yield "gls_dates", pr.gls("y ~ x", data, correlation=pr.AR1("month", phi=-0.3))
    yield "gls_visits", pr.gls("y ~ x", data, correlation=pr.AR1("visit"))
    yield "gls_continuous", pr.gls("y ~ x + g", data, correlation=pr.AR1("clock", "g"))
    yield "gls_boundary", pr.gls("I(t^2) ~ 1", data, correlation=pr.AR1())
    yield "gls_independent", pr.gls("y ~ x", data)
    yield "gls_arma", pr.gls("y ~ x", data, correlation=pr.ARMA(1, 1, "t"), variance=pr.VarExp("x"))
    blocks = {"correlation": pr.CompSymm("g"), "variance": [pr.VarIdent("g"), pr.VarPower()]}
    yield "gls_blocks", pr.gls("y ~ x + C(factor(w), contr.sum)", data, **blocks)
    spatial = {
        "correlation": pr.Spatial("x", "t", nugget=0.2),
        "variance": pr.VarConstPower("x", const=1),
    }
    yield "gls_spatial", pr.gls("y ~ cut(x, 2)", data, **spatial)
    yield "rlm", pr.rlm("y ~ x + g", data, weights="w")
    yield "rlm_hampel", pr.rlm("y ~ x", data, psi="hampel", tuning=(1, 3, 6), tol=1e-8)
    yield "rlm_mm", pr.rlm("y ~ wild + g", data, method="MM")
    yield "lts", pr.lts("y ~ x + g", data, h=22, seed=3)
    yield "lts_mass", pr.lts("y ~ x + g", data, method="mass", seed=7)


def numbers(fit, data):
    """What a user can read off the fit, as lists."""
    found = {name: getattr(fit, name) for name in MEMBERS if hasattr(fit, name)}
    new = data[[0, 5, 28]]
    found["predict"] = fit.predict(new)
    if hasattr(fit, "confint"):
        found["confint"] = fit.confint()
        found["upper"] = fit.predict_interval(new, kind="prediction", weights=2)["upper"]
    if hasattr(fit, "intervals"):
        found["intervals"] = [fit.intervals().phi, fit.intervals().sigma]
    if hasattr(fit, "history"):
        found["history"] = np.column_stack([fit.history.coef, fit.history.criterion])
    return {name: np.asarray(value, float).tolist() for name, value in found.items()}


if __name__ == "__main__":
    warnings.simplefilter("ignore", pr.PureregWarning)
    folder = Path(sys.argv[1])
    folder.mkdir()
    for name, fit in fits(table()):
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(fit, protocol=4))
        (folder / f"{name}.json").write_text(json.dumps(numbers(fit, table())) + "\n")
