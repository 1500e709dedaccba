"""The jobs that have a speed target, written as a user would type them.

Both sides do the same work: where R's `summary` goes on to p-values, so do we.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import samples
from peers import Call
from samples import INTERFACES, Sample

Range = tuple[int, int]


@dataclass(frozen=True)
class Job:
    name: str
    sample: Sample
    rows: Range
    columns: Range
    ours: Call
    peers: list[Call]
    target: float = 1.0  # the fastest peer's time over ours
    shapes: int = 3  # how many are drawn; fewer where a peer takes seconds
    interfaces: tuple[str, ...] = tuple(INTERFACES)
    rtol: float = 1e-6
    lower_wins: bool = False  # the answer is an objective


def targets() -> Iterator[Job]:
    yield from lm_targets()
    yield from gls_targets()
    yield from robust_targets()
    yield from other_targets()


def with_p_values(fit: str) -> Call:
    return Call(f"(m := {fit}).p_value", "m.std_error")


def summary(fit: str, peer: str) -> Call:
    return Call(f"summary({fit})", "coef(result)[, 2]", peer=peer)


def statsmodels(model: str) -> Call:
    """On a design matrix that is ready made, which spares it the formula."""
    design = "X = np.column_stack([np.ones(len(d['y'])), *list(d.values())[1:]])"
    code = f"(m := sm.{model}(d['y'], X).fit()).pvalues"
    return Call(code, "m.bse", f"import statsmodels.api as sm; {design}", "statsmodels")


def lm_targets() -> Iterator[Job]:
    ours, lm = with_p_values("pr.lm(f, d)"), summary("lm(f, d)", "R lm")
    fixest = Call("fixest::coeftable(fixest::feols(f, d))", "result[, 2]", peer="R fixest")
    from_formula = Call(
        "(m := smf.ols(f, d).fit()).pvalues",
        "m.bse",
        "import pandas, statsmodels.formula.api as smf; d = pandas.DataFrame(d)",
        "statsmodels",
    )
    yield Job(
        "lm, small", samples.normal, (20, 200), (1, 5), ours, [lm, fixest, from_formula], 1.5, 9
    )
    peers = [lm, fixest, statsmodels("OLS")]
    for name, rows, columns, target, shapes in (
        ("lm, medium", (6_000, 16_000), (7, 13), 2, 7),
        ("lm, long", (700_000, 1_300_000), (7, 13), 4, 3),
        ("lm, wide", (70_000, 130_000), (70, 130), 2, 3),
    ):
        yield Job(name, samples.normal, rows, columns, ours, peers, target, shapes)
    peers = [lm, statsmodels("OLS")]  # fixest takes several times as long on so many columns
    yield Job("lm, very wide", samples.normal, (7_000, 12_000), (700, 1_200), ours, peers, 2, 2)

    ours = Call("(i := pr.influence(pr.lm(f, d))).studentized, i.cooks_distance", "result[1][:9]")
    theirs = Call(
        "{m <- lm(f, d); i <- lm.influence(m, FALSE); list(rstudent(m, i), cooks.distance(m, i))}",
        "result[[2]][1:9]",
        peer="R lm.influence",
    )
    yield Job("lm and influence", samples.normal, (700_000, 1_300_000), (7, 13), ours, [theirs], 4)


# nlme's fit, then each coefficient's p-value on the degrees of freedom that emmeans finds for it.
# emmeans is asked for nothing else, and refits by evaluating the call again.
EMMEANS = (
    "{{m <- {fit}; grid <- emmeans::ref_grid(m, data = d, mode = 'satterthwaite');"
    " df <- apply(diag(length(coef(m))), 1, grid@dffun, grid@dfargs);"
    " 2 * pt(-abs(coef(m) / sqrt(diag(vcov(m)))), df); m}}"
)


def beside_nlme(ours: str, theirs: str, formula: str = "f") -> Iterator[tuple[str, Call, Call]]:
    """Each kind of inference for one model of the errors: its name, our call and R's."""
    fit, nlme = f"pr.gls({formula}, d, {ours}", f"gls({formula}, d, {theirs})"
    for kind, option, code, peer in (
        ("nlme's inference", ", inference='nlme'", f"summary({nlme})", "R nlme"),
        ("default", "", EMMEANS.format(fit=nlme), "R nlme, emmeans"),
    ):
        yield (
            kind,
            Call(f"(m := {fit}{option})).p_value", "-m.log_lik"),
            Call(code, "-result$logLik", "library(nlme)", peer),
        )


def gls_targets() -> Iterator[Job]:
    long, few = (70_000, 130_000), (1, 4)
    ar1 = "correlation=pr.AR1('t')", "corAR1(form = ~t)"
    arma = "correlation=pr.ARMA(1, 1, 't')", "corARMA(form = ~t, p = 1, q = 1)"
    ident = "variance=pr.VarIdent('g')", "weights = varIdent(form = ~1 | g)"
    blocks = "correlation=pr.CompSymm('g')", "corCompSymm(form = ~1 | g)"
    power = "variance=pr.VarPower('v')", "weights = varPower(form = ~v)"
    spatial = "correlation=pr.Spatial('east', 'north')", "corExp(form = ~east + north)"
    for name, sample, rows, errors, target, shapes in (
        ("AR1, small", samples.ar1, (100, 200), ar1, 3, 5),
        ("AR1, medium", samples.ar1, (1_600, 2_400), ar1, 200, 2),
        ("VarIdent", samples.unequal_groups, long, ident, 30, 2),
        ("CompSymm", samples.blocks, long, blocks, 20, 2),
        ("VarPower", samples.fan, long, power, 3, 3),
        ("ARMA, medium", samples.arma, (400, 600), arma, 20, 2),
        ("Spatial", samples.places, (400, 600), spatial, 5, 2),
    ):
        for kind, ours, theirs in beside_nlme(*errors):
            job = Job(f"gls {name}, {kind}", sample, rows, few, ours, [theirs], target, shapes)
            yield replace(job, lower_wins=True)

    # nlme forms an n × n matrix, so for one long series the peer is arima, which fits by ML.
    for name, sample, errors, q, target in (
        ("AR1", samples.ar1, ar1, 0, 20),
        ("ARMA", samples.arma, arma, 1, 2),
    ):
        fit = f"pr.gls(f, d, {errors[0]}, method='ML', inference='nlme')"
        arima = f"arima(d$y, c(1, 0, {q}), xreg = d[all.vars(f)[-1]], method = 'ML')"
        ours = Call(f"(m := {fit}).p_value", "-m.log_lik")
        theirs = Call(f"lmtest::coeftest(m <<- {arima})", "-m$loglik", peer="R arima")
        yield Job(
            f"gls {name}, long, ML", sample, long, few, ours, [theirs], target, lower_wins=True
        )


LTS = Call(
    "pr.lts(f, d, h=(len(d['y']) + len(m.coef) + 1) // 2)", "result.objective", "m = pr.lm(f, d)"
)
LTS_REG = Call(
    "robustbase::ltsReg(f, d, mcd = FALSE)",
    "sum(sort((d$y - model.matrix(f, d) %*% result$raw.coefficients)^2)[1:result$quan])",
    peer="R robustbase",
)


def robust_targets() -> Iterator[Job]:
    small = (20, 50), (1, 3)
    ours = with_p_values("pr.rlm(f, d)")
    # MASS's summary stops at t, so its p-values are added.
    mass = "{{s <- summary(MASS::rlm(f, d, {})); 2 * pt(-abs(coef(s)[, 3]), s$df[2]); s}}"
    huber = [
        Call(mass.format("maxit = 99"), "coef(result)[, 2]", peer="R MASS"),
        statsmodels("RLM"),
    ]
    yield Job("rlm, small", samples.heavy_tails, *small, ours, huber[:1], 1.5, 9, rtol=0.01)
    long = (70_000, 130_000), (7, 13)
    yield Job("rlm, long", samples.heavy_tails, *long, ours, huber, 3, rtol=0.01)

    ours = Call("(m := pr.rlm(f, d, method='MM')).p_value", "m.fitted")
    peers = [
        Call(mass.format("method = 'MM'"), "d$y - result$residuals", peer="R MASS"),
        Call("summary(robustbase::lmrob(f, d))", "d$y - result$residuals", peer="R robustbase"),
    ]
    yield Job("MM, small", samples.heavy_tails, *small, ours, peers, 1, 9, rtol=0.1)

    for name, rows, target, shapes in (
        ("lts, 10³", (700, 1_400), 2, 5),
        ("lts, 10⁴", (7_000, 14_000), 3, 5),
        ("lts, 10⁵", (70_000, 130_000), 10, 3),
    ):
        job = Job(name, samples.outliers, rows, (4, 6), LTS, [LTS_REG], target, shapes)
        yield replace(job, rtol=5e-3, lower_wins=True)

    loop = Call(
        "replicate(1000, {d$y <- fitted(m) + sample(resid(m), replace = TRUE);"
        " MASS::ltsreg(f, d)})",
        setup="m <- MASS::ltsreg(f, d)",
        peer="R MASS",
    )
    for method, target in (("mass", 5), ("fast", 2)):
        ours = Call("pr.bootstrap(m, draws=1000)", setup=f"m = pr.lts(f, d, method='{method}')")
        name = f"1,000 lts draws, {method}"
        yield Job(name, samples.heavy_tails, (24, 38), (1, 1), ours, [loop], target, 3, ("arrays",))


def other_targets() -> Iterator[Job]:
    # read.csv leaves dates as text, so there it does less than we do.
    ours = Call("pr.read_csv('data.csv')", "result['y'][:9]")
    theirs = [Call("read.csv('data.csv')", "result$y[1:9]", peer="R read.csv")]
    for name, sample in (("numbers", samples.rounded), ("dates", samples.dated)):
        rows = 1_000, 300_000
        yield Job(f"read_csv, {name}", sample, rows, (2, 9), ours, theirs, 1.5, 5, ("arrays",))

    ours = Call("pr.distributions.pf(d['y'], 5, 20)", "result[:9]")
    theirs = [
        Call("pf(d$y, 5, 20)", "result[1:9]", peer="R pf"),
        Call("fdtr(5, 20, d['y'])", "result[:9]", "from scipy.special import fdtr", "scipy"),
    ]
    yield Job("pf", samples.f_values, (500_000, 1_500_000), (1, 1), ours, theirs, 2, 3, ("arrays",))
