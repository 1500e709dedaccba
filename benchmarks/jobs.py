"""The jobs to time, written as a user would type them.

In Python `d` is the data, and in R `d` is the same data as a data frame. A job's answer is an
expression in `result`, by which the runner checks that both programs did the same thing.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

import purereg as pr

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Call:
    code: str
    answer: str = "result"
    peer: str = "R"
    setup: str = "0"  # not timed


@dataclass(frozen=True)
class Job:
    name: str
    data: Callable[[], Columns]
    ours: Call
    peers: list[Call]
    target: float = 1.0  # the fastest peer's time over ours
    rtol: float = 1e-6
    lower_wins: bool = False  # the answer is an objective


def regression(n: int, p: int, errors: str = "normal") -> Columns:
    rng = np.random.default_rng(0)
    X, e = rng.normal(size=(p, n)), rng.standard_t(3, n) if errors == "t" else rng.normal(size=n)
    if errors == "ar":
        e = np.convolve(e, 0.6 ** np.arange(80))[:n]
    if errors == "outliers":
        e[::5] += 10
    return {"y": 1 + X.sum(axis=0) + e} | {f"x{j + 1}": X[j] for j in range(p)}


def bundled(name: str, **columns: str) -> Columns:
    table = pr.load(name)
    table = table[~np.isnan(table[columns["y"]].astype(float))]
    return {new: table[old].astype(float) for new, old in columns.items()}


gala = partial(bundled, "gala", y="Species", x1="Area")
globwarm = partial(bundled, "globwarm", y="nhtemp", x1="wusa", t="year")
DESIGN = "X = np.column_stack([np.ones(len(d['y'])), *list(d.values())[1:]])"
SPELLED = "f <- reformulate(names(d)[-1], 'y')"


def statsmodels(code: str, answer: str = "result") -> Call:
    return Call(code, answer, "statsmodels", f"import statsmodels.api as sm; {DESIGN}")


def targets() -> Iterator[Job]:
    """The jobs that have a target above 1."""
    ours = Call("pr.lm('y ~ .', d).std_error")
    peers = [
        Call("summary(lm(f, d))", "coef(result)[, 2]", "R lm", SPELLED),
        Call("fixest::se(fixest::feols(f, d))", "result", "R fixest", SPELLED),
        statsmodels("sm.OLS(d['y'], X).fit().bse"),
    ]
    by_formula = Call(
        "smf.ols('y ~ x1', frame).fit().bse",
        "result",
        "statsmodels",
        "import pandas, statsmodels.formula.api as smf; frame = pandas.DataFrame(d)",
    )
    yield Job(
        "lm, 30 × 1, from a formula",
        gala,
        Call("pr.lm('y ~ x1', d).std_error"),
        [*peers[:2], by_formula],
        1.5,
    )
    for size, n, p, target in (
        ("10⁴ × 10", 10**4, 10, 2),
        ("10⁶ × 10", 10**6, 10, 4),
        ("10⁵ × 100", 10**5, 100, 2),
    ):
        yield Job(f"lm, {size}", partial(regression, n, p), ours, peers, target)
        matrix = Call(
            "pr.lm('y ~ X', m).std_error", setup=f"{DESIGN}; m = dict(y=d['y'], X=X[:, 1:].copy())"
        )
        yield Job(f"lm, {size}, matrix column", partial(regression, n, p), matrix, peers, target)

    yield Job(
        "lm and influence, 10⁶ × 10",
        partial(regression, 10**6, 10),
        Call(
            "(i := pr.influence(pr.lm('y ~ .', d))).studentized, i.cooks_distance", "result[1][:9]"
        ),
        [
            Call(
                "{m <- lm(f, d); i <- lm.influence(m, FALSE);"
                " list(rstudent(m, i), cooks.distance(m, i))}",
                "result[[2]][1:9]",
                "R lm",
                SPELLED,
            )
        ],
        4,
    )
    yield from gls_targets()
    yield from robust_targets()
    yield Job(
        "pf, 10⁶ values",
        lambda: {"y": np.random.default_rng(0).f(5, 20, 10**6)},
        Call("pr.distributions.pf(d['y'], 5, 20)", "result[:9]"),
        [
            Call("pf(d$y, 5, 20)", "result[1:9]"),
            Call("fdtr(5, 20, d['y'])", "result[:9]", "scipy", "from scipy.special import fdtr"),
        ],
        2,
    )


def gls_targets() -> Iterator[Job]:
    yield Job(
        "gls with intervals, globwarm",
        globwarm,
        Call("pr.gls('y ~ x1', d, correlation=pr.AR1('t')).intervals()", "result.coef.T"),
        [
            Call(
                "intervals(gls(y ~ x1, d, corAR1(form = ~t)))",
                "result$coef[, -2]",
                "R nlme",
                "library(nlme)",
            )
        ],
        3,
    )
    yield Job(
        "gls, 2,000 × 3",
        partial(regression, 2000, 3, "ar"),
        Call("pr.gls('y ~ .', d, correlation=pr.AR1()).std_error"),
        [
            Call(
                "summary(gls(y ~ x1 + x2 + x3, d, corAR1()))",
                "coef(result)[, 2]",
                "R nlme",
                "library(nlme)",
            )
        ],
        200,
        1e-4,
    )
    yield Job(
        "gls by ML, 10⁵ × 3",
        partial(regression, 10**5, 3, "ar"),
        Call("(g := pr.gls('y ~ .', d, correlation=pr.AR1(), method='ML')).std_error", "g.log_lik"),
        [Call("arima(d$y, c(1, 0, 0), xreg = d[-1], method = 'ML')", "result$loglik", "R arima")],
        20,
    )


def robust_targets() -> Iterator[Job]:
    for size, data, target in (
        ("30 × 1", gala, 1.5),
        ("10⁵ × 10", partial(regression, 10**5, 10, "t"), 3),
    ):
        mass = Call("summary(MASS::rlm(f, d))", "coef(result)[, 2]", "R MASS", SPELLED)
        other = statsmodels("sm.RLM(d['y'], X).fit().bse")
        yield Job(
            f"rlm, {size}", data, Call("pr.rlm('y ~ .', d).std_error"), [mass, other], target, 2e-3
        )
    for size, n, target in (("10³", 10**3, 2), ("10⁴", 10**4, 3), ("10⁵", 10**5, 10)):
        ours = Call("pr.lts('y ~ .', d)", "result.objective")
        yield Job(
            f"lts, {size} × 5",
            partial(regression, n, 5, "outliers"),
            ours,
            [LTS_REG],
            target,
            1e-3,
            True,
        )
    loop = Call(
        "replicate(1000, coef(MASS::ltsreg(fitted(m) + sample(resid(m), replace = TRUE) ~ x1, d)))",
        "median(result[2, ])",
        "R MASS",
        "m <- MASS::ltsreg(y ~ x1, d)",
    )
    for method, target in (("mass", 5), ("fast", 2)):
        ours = Call(
            "pr.bootstrap(m)",
            "np.median(result.samples[:, 1])",
            setup=f"m = pr.lts('y ~ x1', d, method='{method}')",
        )
        yield Job(f"1,000 lts draws on gala, {method}", gala, ours, [loop], target, 0.01)


LTS_REG = Call(
    "robustbase::ltsReg(f, d, mcd = FALSE)",
    "sum(sort((d$y - model.matrix(f, d) %*% result$raw.coefficients)^2)[1:result$quan])",
    "R robustbase",
    SPELLED,
)
