"""Every public function and each way in, beside its R counterpart, at three sizes."""

# One job to a line reads best, however long.
# ruff: noqa: E501

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from jobs import LTS_REG, Call, Columns, Job

SIZES = {"30": 30, "10⁴": 10**4, "10⁶": 10**6}


def field_data(n: int) -> Columns:
    """Skewed and offset predictors, a factor g, weights, sites of 10 rows and uneven times."""
    rng = np.random.default_rng(1)
    a, b, c = rng.lognormal(size=n), rng.uniform(1990, 2020, n), rng.poisson(20, n) * 1.0
    g, e = np.arange(n) % min(8, n // 10), np.convolve(rng.standard_t(8, n), [1, 0.5, 0.2])[:n]
    return {
        "y": 40 + a + (b - 2000) / 5 - c / 4 + g / 3 + e, "a": a, "b": b, "c": c, "g": g,
        "w": rng.uniform(0.5, 2, n), "site": np.arange(n) // 10,
        "t": rng.integers(1, 4, n).cumsum(), "u": rng.uniform(0.1, 2, n).cumsum(),
    }  # fmt: skip


F, G = "'y ~ a + b + c'", "'y ~ a * g + b + c'"
PYTHON = (
    "d = d | {'g': np.array(list('abcdefgh'))[d['g'].astype(int)]}; x = d['y']; "
    f"m = pr.lm({F}, d); big = pr.lm({G}, d); p = np.linspace(0.001, 0.999, len(x))"
)
R = (
    f"if (is.numeric(d$g)) d$g <- letters[d$g + 1]; f <- as.formula({F}); g <- as.formula({G}); x <- d$y; "
    "m <- lm(f, d); big <- lm(g, d); p <- seq(0.001, 0.999, length.out = nrow(d)); library(nlme)"
)
SE, FIRST, P = (
    "coef(result)[, 2]",
    ("result[:9]", "result[1:9]"),
    ("result.p_value", "result$p.value"),
)
STATISTIC = ("result.statistic", "result$statistic")
NONE = ("0", "0")
# What diagnose does, as R would do it. Like ours, the search for masked outliers takes a subsample.
CHECKS = (
    "list(lmtest::bptest(m), shapiro.test(head(resid(m), 5000)), lmtest::dwtest(m), lmtest::resettest(m), car::outlierTest(m), "
    "cooks.distance(m), car::vif(m), robustbase::ltsReg(formula(m), head(d, 1500), mcd = FALSE))"
)

# Name: our call, R's call, and their answers.
EVERY_SIZE = {
    "lm": (f"pr.lm({F}, d).p_value", "summary(lm(f, d))", "result", "coef(result)[, 4]"),
    "lm, weights": (f"pr.lm({F}, d, weights='w').std_error", "summary(lm(f, d, weights = w))", "result", SE),
    "lm, factor and interaction": (f"pr.lm({G}, d).std_error", "summary(lm(g, d))", "result", SE),
    "lm, poly and log": ("pr.lm('y ~ poly(b, 3) + log(a)', d).std_error", "summary(lm(y ~ poly(b, 3) + log(a), d))", "result", SE),
    "lm, pandas": (f"pr.lm({G}, pandas_frame).std_error", "summary(lm(g, d))", "result", SE),
    "lm, polars": (f"pr.lm({G}, polars_frame).std_error", "summary(lm(g, d))", "result", SE),
    "read_csv": ("pr.read_csv(path)", "read.csv(path)", "result['y'][:9]", "result$y[1:9]"),
    "command line, with diagnosis": (
        f"subprocess.run([sys.executable, '-m', 'purereg', {G}, path], capture_output=True, check=True)",
        f"system2('Rscript', c('-e', shQuote(sprintf('d <- read.csv(\"%s\"); m <- lm({G[1:-1]}, d); summary(m); {CHECKS}', path))), stdout = FALSE, stderr = FALSE)", *NONE),
    "lm and printed summary": (f"pr.lm({G}, d).summary()", "capture.output(summary(lm(g, d)))", *NONE),
    "confint": ("big.confint()", "confint(big)", "result.T", "result"),
    "predict": ("big.predict(d)", "predict(big, d)", *FIRST),
    "predict_interval": ("big.predict_interval(d, kind='prediction')", "predict(big, d, interval = 'prediction')", "result['lower'][:9]", "result[1:9, 2]"),
    "anova": ("pr.anova(big)", "anova(big)", "result['sum_sq']", "result[[2]]"),
    "anova, nested": ("pr.anova(m, big)", "anova(m, big)", "result['f_value'][1]", "result$F[2]"),
    "drop1": ("pr.drop1(big)", "drop1(big, test = 'F')", "result['rss']", "result$RSS"),
    "coef_test": ("pr.coef_test(big)", "lmtest::coeftest(big, sandwich::vcovHC)", "result['std_error']", "result[, 2]"),
    "boxcox": ("pr.boxcox(m)", "MASS::boxcox(f, data = d, plotit = FALSE, interp = FALSE)", "result.log_lik[result.lambdas == 1]", "result$y[31]"),
    "dfbetas": ("pr.influence(big).dfbetas", "dfbetas(big)", "result[0]", "result[1, ]"),
    "outlier_test": ("pr.outlier_test(big).p_bonferroni", "car::outlierTest(big)", *NONE),
    "var_test": ("pr.var_test(x, d['a'])", "var.test(x, d$a)", *STATISTIC),
    "levene_test": ("pr.levene_test(x, d['g'])", "car::leveneTest(x, d$g)", "result.statistic", "result[1, 2]"),
    "bp_test": ("pr.bp_test(big)", "lmtest::bptest(big)", *P),
    "ncv_test": ("pr.ncv_test(big)", "car::ncvTest(big)", "result.p_value", "result$p"),
    "dw_test": ("pr.dw_test(m)", "lmtest::dwtest(m)", *STATISTIC),
    "reset_test": ("pr.reset_test(m)", "lmtest::resettest(m)", *STATISTIC),
    "shapiro_test (to 5,000 rows)": ("pr.shapiro_test(x[:5000])", "shapiro.test(head(x, 5000))", *STATISTIC),
    "ljung_box_test": ("pr.ljung_box_test(x, lag=10)", "Box.test(x, 10, 'Ljung')", *STATISTIC),
    "acf": ("pr.acf(x)", "acf(x, plot = FALSE)", "result.values", "result$acf"),
    "pacf": ("pr.pacf(x)", "pacf(x, plot = FALSE)", "result.values", "result$acf"),
    "qq_normal": ("pr.qq_normal(x)", "qqnorm(x, plot.it = FALSE)", "result.theoretical[:9]", "result$x[1:9]"),
    "vif": ("pr.vif(m)", "car::vif(m)", "result['vif']", "result"),
    "diagnose": ("str(pr.diagnose(m))", CHECKS, *NONE),
    "rlm": (f"pr.rlm({G}, d).std_error", "summary(MASS::rlm(g, d, maxit = 99))", "result", SE),
    "qnorm": ("pr.distributions.qnorm(p)", "qnorm(p)", *FIRST),
    "qt": ("pr.distributions.qt(p, 7)", "qt(p, 7)", *FIRST),
    "qf": ("pr.distributions.qf(p, 3, 40)", "qf(p, 3, 40)", *FIRST),
    "pchisq": ("pr.distributions.pchisq(x, 35)", "pchisq(x, 35)", *FIRST),
}  # fmt: skip

LOG_LIK = ("result.log_lik", "logLik(result)")
WRITE_CSV = (
    "cells = zip(*(d[k] if k == 'g' else d[k].round(3).astype(str) for k in 'yabcg')); "
    "Path(path).write_text('\\n'.join(map(','.join, ['yabcg', *cells])) + '\\n')"
)
SETUP = {
    "lm, pandas": "import pandas; pandas_frame = pandas.DataFrame(d)",
    "lm, polars": "import polars; polars_frame = polars.DataFrame(d)",
    "read_csv": WRITE_CSV,
    "command line, with diagnosis": WRITE_CSV,
}


def job(
    name: str, size: str, n: int, ours: str, theirs: str, *answers: str, rtol: float = 1e-6
) -> Job:
    our_setup = f"{PYTHON}; {SETUP.get(name, '0')}"
    peer = Call(theirs, answers[1], "R", R)
    return Job(
        f"{name}, {size}",
        partial(field_data, n),
        Call(ours, answers[0], setup=our_setup),
        [peer],
        rtol=rtol,
    )


def survey() -> Iterator[Job]:
    for size, n in SIZES.items():
        for name, calls in EVERY_SIZE.items():
            yield job(name, size, n, *calls)
        yield from searches(size, n)
    yield job(
        "qt, one value",
        "30",
        30,
        "pr.distributions.qt(0.975, 12)",
        "qt(0.975, 12)",
        "result",
        "result",
    )
    yield job(
        "qf, one value",
        "30",
        30,
        "pr.distributions.qf(0.95, 3, 12)",
        "qf(0.95, 3, 12)",
        "result",
        "result",
    )


def searches(size: str, n: int) -> Iterator[Job]:
    """The iterative fitters and the bootstrap. R needs minutes for these at 10⁶ rows."""
    if n > 10**5:
        size, n = "10⁵", 10**5
    for name, time, structure in (("gaps", "t", "corAR1"), ("continuous time", "u", "corCAR1")):
        ours = f"pr.gls({F}, d, correlation=pr.AR1('{time}', 'site'))"
        theirs = f"gls(f, d, {structure}(0.4, form = ~ {time} | site))"
        yield job(f"gls, groups of 10, {name}", size, n, ours, theirs, *LOG_LIK)
    mm = (
        f"(r := pr.rlm({F}, d, method='MM')).std_error",
        "robustbase::lmrob(f, d)",
        "r.coef",
        "coef(result)",
    )
    yield job("rlm, MM", size, n, *mm, rtol=0.01)
    h = (n + 5) // 2
    lts = job(
        "lts",
        size,
        n,
        f"pr.lts({F}, d, h={h})",
        LTS_REG.code,
        "result.objective",
        LTS_REG.answer,
        rtol=1e-3,
    )
    yield replace(lts, lower_wins=True)
    if n > 10**4:
        return
    yield job(
        "lts, mass",
        size,
        n,
        f"pr.lts({F}, d, method='mass', seed=1)",
        "{set.seed(1); MASS::ltsreg(f, d)}",
        "result.coef",
        "coef(result)",
    )

    fitters = {
        "lm": (f"pr.lm({F}, d)", "lm(f, d)"),
        "gls": (
            f"pr.gls({F}, d, correlation=pr.AR1('t', 'site'))",
            "gls(f, d, corAR1(0.4, form = ~ t | site))",
        ),
        "rlm": (f"pr.rlm({F}, d)", "MASS::rlm(f, d)"),
        "MM": (f"pr.rlm({F}, d, method='MM')", "robustbase::lmrob(f, d)"),
        "lts": (f"pr.lts({F}, d)", "robustbase::ltsReg(f, d, mcd = FALSE)"),
    }
    draws = 100 if n == 30 else 10
    redraw = {
        "residual": "d$y <- fitted(m) + sample(resid(m), replace = TRUE)",
        "case": "d <- d[sample(nrow(d), replace = TRUE), ]",
    }
    for name, (ours, theirs) in fitters.items():
        for kind in ("residual",) if name == "gls" else redraw:
            loop = f"replicate({draws}, {{{redraw[kind]}; try(coef({theirs}), silent = TRUE)}})"
            yield job(
                f"{draws} {kind} draws of {name}",
                size,
                n,
                f"pr.bootstrap({ours}, draws={draws}, kind='{kind}')",
                loop,
                *NONE,
            )
