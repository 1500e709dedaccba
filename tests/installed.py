"""Does an installed purereg give R's numbers with nothing but numpy beside it?

`.ci/package` runs this in bare virtual environments, and `tests/pyodide/run.mjs` in Pyodide,
where array indices have 32 bits. It needs no pytest.
"""

import contextlib
import importlib.resources
import io
import pickle
import platform
import warnings

import numpy as np
from numpy.testing import assert_allclose

import purereg as pr
from purereg.command import main

from golden_files import DIRECT, GOLDEN, ITERATED, OPTIMISED, Golden, cases, dataset


def refit(fitter, given, *options, **more):
    chosen = {name: given[name] for name in options if given.get(name) is not None}
    return fitter(given["formula"], dataset(given["data"]), **chosen, **more)


def each(folder):
    assert cases(folder), folder
    return map(Golden, cases(folder))


def check_installation():
    assert not pr.__file__.startswith(str(GOLDEN.parent)), "this is the checkout, not a copy"
    assert (importlib.resources.files("purereg") / "py.typed").is_file()
    assert [len(pr.load(name)) for name in ("gala", "globwarm", "galton")] == [30, 1001, 11]


def check_lm():
    for stored in each("lm"):
        stored.check(refit(pr.lm, stored.given, "weights"))


def check_gls():
    for stored in each("gls"):
        given = stored.given
        errors = pr.AR1(given.get("time"), given.get("group"), given.get("phi"))
        weights = f"1/{given['variance']}" if "variance" in given else None
        correlation = None if given.get("independent") else errors
        fit = refit(pr.gls, given, "method", correlation=correlation, weights=weights)
        stored.check(fit, ["log_lik"])
        stored.check(fit, ["coef", "std_error", "sigma"], rtol=OPTIMISED)


def check_rlm():
    for stored in each("rlm"):
        stored.check(refit(pr.rlm, stored.given, "psi", "weights", "tuning", "tol"), rtol=ITERATED)
    for stored in each("mm"):
        fit = refit(pr.rlm, stored.given, method="MM")
        assert (np.abs(fit.coef - stored["coef"]) < 0.1 * fit.std_error).all(), stored.name


def check_lts():
    for stored in each("lts"):
        fit = refit(pr.lts, stored.given, h=int(stored["h"][0]))
        assert fit.objective <= stored["robustbase"][0] * (1 + DIRECT), stored.name
    for stored in each("ltsreg"):
        stored.check(refit(pr.lts, stored.given, method="mass", seed=7))


def check_many_rows():
    """Here n² is past 32 bits, and so are the times."""
    rng, n = np.random.default_rng(0), 70_000
    x, noise = rng.normal(size=(2, n))
    data = {"x": x, "y": 1 + 2 * x + noise, "t": 2**32 + 45 * np.arange(n, dtype=np.int64)}
    fits = [fitter("y ~ x", data) for fitter in (pr.lm, pr.rlm, pr.lts)]
    fits += [pr.rlm("y ~ x", data, method="MM"), pr.gls("y ~ x", data, correlation=pr.AR1("t"))]
    for fit in fits:
        assert_allclose(fit.coef, [1, 2], atol=0.06)
    assert fits[-1].time_step == 45
    assert pr.diagnose(fits[0]).findings == []
    assert 0.001 < pr.dw_test(fits[0]).p_value < 0.999
    assert 0.001 < pr.ljung_box_test(fits[0], lag=5).p_value < 0.999


def check_bootstrap():
    gala = pr.load("gala")
    for kind in ("residual", "case"):
        draws = pr.bootstrap(pr.lm("Species ~ Area", gala), draws=20, kind=kind, seed=pr.RRandom(3))
        Golden(f"bootstrap/lm_{kind}").check(draws, rtol=ITERATED)
    trimmed = pr.lts("Species ~ Area", gala)
    lower, upper = pr.bootstrap(trimmed, draws=100).interval().T
    assert ((lower < trimmed.coef) & (trimmed.coef < upper)).all()


def check_diagnose():
    fit = pickle.loads(pickle.dumps(pr.lm("nhtemp ~ wusa", pr.load("globwarm"))))
    assert pr.diagnose(fit).findings[0].kind == "autocorrelation"


def check_read_csv():
    table = pr.read_csv(io.StringIO("day;mass\n31.01.2050;1.204,5\n01.02.2050;n/a\n"))
    assert table["day"].astype(str).tolist() == ["2050-01-31", "2050-02-01"]
    assert_allclose(table["mass"], [1204.5, np.nan])


def check_r_random():
    for stored in each("r_random"):
        r = pr.RRandom(**stored.given)
        drawn = {"uniform": r.runif(5), "permutation": r.sample(10), "normal": r.rnorm(9)}
        stored.check(drawn, drawn)


def check_command_line():
    for method, mark in {"lm": 0.08196, "gls": "Phi", "rlm": 0.071703, "lts": 1.6165}.items():
        with contextlib.redirect_stdout(io.StringIO()) as output:
            assert main(["Species ~ Area", "gala", "--method", method]) == 0
        assert str(mark) in output.getvalue(), method


if __name__ == "__main__":
    warnings.simplefilter("error")
    bits = np.iinfo(np.intp).bits
    print(f"Python {platform.python_version()}, numpy {np.__version__}, {bits}-bit indices")
    for name, check in list(globals().items()):
        if name.startswith("check_"):
            check()
            print("ok", name.removeprefix("check_"))
