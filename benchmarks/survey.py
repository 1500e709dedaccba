"""Every public function beside its counterpart in R, at three sizes."""

# One job to a line reads best, however long.
# ruff: noqa: E501

import re
from collections.abc import Iterator
from dataclasses import dataclass

from jobs import LTS, LTS_REG, Job, beside_nlme
from peers import Call
from samples import field_data

SIZES = {"small": (20, 200), "medium": (2_000, 6_000), "large": (60_000, 120_000)}


@dataclass(frozen=True)
class Pair:
    """Our call and R's, and the answer of each. Both may use the names in PREPARED."""

    ours: str
    theirs: str
    our_answer: str = "0"
    their_answer: str = "0"
    sizes: int = 3  # how many of SIZES; fewer where R would take many seconds
    rtol: float = 1e-6
    lower_wins: bool = False


def survey() -> Iterator[Job]:
    pairs = FITS | dict(error_models()) | SOLVERS | INFERENCE | dict(bootstraps())
    pairs |= (
        DIAGNOSTICS | dict(diagnoses()) | TABLES | dict(plots()) | dict(commands()) | DISTRIBUTIONS
    )
    for name, pair in pairs.items():
        ours = Call(pair.ours, pair.our_answer, setup(pair.ours, 0))
        theirs = Call(pair.theirs, pair.their_answer, f"library(nlme); {setup(pair.theirs, 1)}")
        for rows, shapes in zip(list(SIZES.values())[: pair.sizes], (2, 1, 1), strict=False):
            yield Job(name, field_data, rows, (2, 5), ours, [theirs], 1, shapes, ("arrays",), pair.rtol, pair.lower_wins)  # fmt: skip


# What a job may take as given, in Python and in R. Each rests only on those above it.
PREPARED = {
    "ff": ("f + ' + g + x1:g'", "update(f, . ~ . + g + x1:g)"),
    "m": ("pr.lm(f, d)", "lm(f, d)"),
    "big": ("pr.lm(ff, d)", "lm(ff, d)"),
    "mixed": ("pr.gls(f + ' + g', d, correlation=pr.CompSymm('site'))", "eval(bquote(gls(.(update(f, . ~ . + g)), d, corCompSymm(form = ~1 | site))))"),
    "huber": ("pr.rlm(ff, d)", "MASS::rlm(ff, d, maxit = 99)"),
    "x": ("d['y']", "d$y"),
    "X": ("np.column_stack([np.ones(len(d['y']))] + [d[k] for k in d if k[0] == 'x'])", "model.matrix(f, d)"),
    "pp": ("np.linspace(0.001, 0.999, len(d['y']))", "seq(0.001, 0.999, length.out = nrow(d))"),
    "rows": ("m.row_table()", "data.frame(fitted(m), resid(m), rstandard(m), rstudent(m), hatvalues(m), cooks.distance(m))"),
    "plots": ("pr.plots", "0"),
    "pandas_frame": ("__import__('pandas').DataFrame(d)", "d"),
    "polars_frame": ("__import__('polars').DataFrame(d)", "d"),
}  # fmt: skip


def setup(code: str, side: int) -> str:
    statements = ["0"]
    for name, values in reversed(PREPARED.items()):
        if re.search(rf"(?<![\w$.'-]){name}\b(?! :?=)", " ".join([code, *statements])):
            statements.insert(0, f"{name} = {values[side]}")
    return "; ".join(statements)


FIRST = "result[:9]", "result[1:9]"
P = "result.p_value", "result$p.value"
STATISTIC = "result.statistic", "result$statistic"
COLUMN_OF_P = "result", "coef(result)[, 4]"

FITS = {
    "lm": Pair("pr.lm(f, d).p_value", "summary(lm(f, d))", *COLUMN_OF_P),
    "lm, weights": Pair("pr.lm(f, d, weights='w').p_value", "summary(lm(f, d, weights = w))", *COLUMN_OF_P),
    "lm, factor and interaction": Pair("pr.lm(ff, d).p_value", "summary(lm(ff, d))", *COLUMN_OF_P),
    "lm, the same from pandas": Pair("pr.lm(ff, pandas_frame).p_value", "summary(lm(ff, d))", *COLUMN_OF_P),
    "lm, the same from polars": Pair("pr.lm(ff, polars_frame).p_value", "summary(lm(ff, d))", *COLUMN_OF_P),
    "lm, poly and log": Pair("pr.lm('y ~ poly(x2, 3) + log(x1)', d).p_value", "summary(lm(y ~ poly(x2, 3) + log(x1), d))", *COLUMN_OF_P),
    "lm, printed summary": Pair("pr.lm(ff, d).summary()", "capture.output(summary(lm(ff, d)))"),
    "rlm": Pair("(r := pr.rlm(ff, d)).p_value", "summary(MASS::rlm(ff, d, maxit = 99))", "r.std_error", "coef(result)[, 2]", rtol=0.01),
    "rlm, MM": Pair("(r := pr.rlm(f, d, method='MM')).p_value", "summary(robustbase::lmrob(f, d))", "r.fitted", "d$y - result$residuals", rtol=0.1),
    "lts": Pair(LTS.code, LTS_REG.code, LTS.answer, LTS_REG.answer, rtol=5e-3, lower_wins=True),
    "lts, mass": Pair("pr.lts(f, d, method='mass', seed=1)", "{set.seed(1); MASS::ltsreg(f, d)}", "result.coef", "coef(result)", 2),
}  # fmt: skip

ERROR_MODELS = {
    "AR1, many groups, gaps": ("correlation=pr.AR1('t', 'site')", "corAR1(0.4, form = ~t | site)"),
    "AR1, many groups, continuous time": ("correlation=pr.AR1('u', 'site')", "corCAR1(0.4, form = ~u | site)"),
    "ARMA, many groups, gaps": ("correlation=pr.ARMA(1, 1, 't', 'site')", "corARMA(c(0.4, 0.1), form = ~t | site, p = 1, q = 1)"),
    "CompSymm": ("correlation=pr.CompSymm('site')", "corCompSymm(form = ~1 | site)"),
    "Spatial, many groups, nugget": ("correlation=pr.Spatial('east', 'north', nugget=True, group='site')", "corExp(form = ~east + north | site, nugget = TRUE)"),
    "VarIdent": ("variance=pr.VarIdent('g')", "weights = varIdent(form = ~1 | g)"),
    "VarPower, by group": ("variance=pr.VarPower('x1', 'g')", "weights = varPower(form = ~x1 | g)"),
    "VarPower, fitted values": ("variance=pr.VarPower()", "weights = varPower()"),
    "VarExp": ("variance=pr.VarExp('x1')", "weights = varExp(form = ~x1)"),
    "VarConstPower": ("variance=pr.VarConstPower('x1')", "weights = varConstPower(form = ~x1)"),
    "AR1, VarIdent and VarPower": ("correlation=pr.AR1('t', 'site'), variance=[pr.VarIdent('g'), pr.VarPower('x1')]", "corAR1(0.4, form = ~t | site), varComb(varIdent(form = ~1 | g), varPower(form = ~x1))"),
}  # fmt: skip


def error_models() -> Iterator[tuple[str, Pair]]:
    """With default inference, which R gets from emmeans."""
    for name, errors in ERROR_MODELS.items():
        _, (_, ours, theirs) = beside_nlme(*errors)
        yield f"gls {name}", Pair(ours.code, theirs.code, ours.answer, theirs.answer, 2, 1e-4, True)
    yield "gls, intervals of the parameters", Pair("pr.gls(f, d, correlation=pr.AR1('t', 'site')).intervals()", "intervals(gls(f, d, corAR1(0.4, form = ~t | site)))", sizes=2)  # fmt: skip


SOLVERS = {
    "solvers.qr": Pair("pr.solvers.qr(X).R", "qr.R(qr(X))", "abs(np.diag(result))", "abs(diag(result))"),
    "solvers.least_squares": Pair("(s := pr.solvers.least_squares(X, x)).coef, s.residuals", "lm.fit(X, x)", "result[0]", "coef(result)"),
    "solvers.incomplete_beta": Pair("pr.solvers.incomplete_beta(pp, 2.5, 14)", "pbeta(pp, 2.5, 14)", *FIRST),
    "solvers.reml": Pair("pr.solvers.reml(X, x, pr.AR1(d['t'], d['site']))", "gls(f, d, corAR1(0.4, form = ~t | site), control = list(apVar = FALSE))", "-result.log_lik", "-result$logLik", 2, lower_wins=True),
    "solvers.irls": Pair("pr.solvers.irls(X, x)", "MASS::rlm(X, x, maxit = 99)", "result.scale", "result$s", rtol=0.01),
    "solvers.fast_lts": Pair("pr.solvers.fast_lts(X, x)", "robustbase::ltsReg(X[, -1], x, mcd = FALSE)"),
}  # fmt: skip

EMMEANS = "summary(emmeans::{}, infer = TRUE)"
ESTIMATES = "result['std_error']", "result$SE"
INFERENCE = {
    "confint": Pair("big.confint()", "confint(big)", "result.T", "result"),
    "predict": Pair("big.predict(d)", "predict(big, d)", *FIRST),
    "predict_interval": Pair("big.predict_interval(d, kind='prediction')", "predict(big, d, interval = 'prediction')", "result['lower'][:9]", "result[1:9, 2]"),
    "anova": Pair("pr.anova(big)", "anova(big)", "result['sum_sq']", "result[[2]]"),
    "anova, type 2": Pair("pr.anova(big, type=2)", "car::Anova(big)", "result['sum_sq']", "result[[1]]"),
    "anova, nested": Pair("pr.anova(m, big)", "anova(m, big)", "result['f_value'][1]", "result$F[2]"),
    "anova, rlm": Pair("pr.anova(huber, type=2)", "car::Anova(huber)"),
    "drop1": Pair("pr.drop1(big)", "drop1(big, test = 'F')", "result['rss']", "result$RSS"),
    "coef_test": Pair("pr.coef_test(big)", "lmtest::coeftest(big, sandwich::vcovHC)", "result['std_error']", "result[, 2]"),
    "contrast": Pair("pr.contrast(m, 'x1 - x2')", "car::linearHypothesis(m, 'x1 = x2')", "result['p_value']", "result[2, 6]"),
    "means": Pair("pr.means(big, 'g')", EMMEANS.format("emmeans(big, 'g')"), *ESTIMATES),
    "means, slopes": Pair("pr.means(big, 'g', slope='x1')", EMMEANS.format("emtrends(big, 'g', 'x1')"), *ESTIMATES),
    "pairs": Pair("pr.pairs(big, 'g')", EMMEANS.format("contrast(emmeans::emmeans(big, 'g'), 'pairwise')"), *ESTIMATES),
    "pairs, gls": Pair("pr.pairs(mixed, 'g')", EMMEANS.format("contrast(emmeans::emmeans(mixed, 'g', data = d), 'pairwise')"), *ESTIMATES, 2, 1e-3),
    "boxcox": Pair("pr.boxcox(m)", "MASS::boxcox(f, data = d, plotit = FALSE, interp = FALSE)", "result.log_lik[result.lambdas == 1]", "result$y[31]"),
}  # fmt: skip


def bootstraps() -> Iterator[tuple[str, Pair]]:
    fitters = {
        "lm": ("pr.lm(f, d)", "lm(f, d)"),
        "gls": ("pr.gls(f, d, correlation=pr.AR1('t', 'site'))", "gls(f, d, corAR1(0.4, form = ~t | site))"),
        "rlm": ("pr.rlm(f, d)", "MASS::rlm(f, d)"),
        "MM": ("pr.rlm(f, d, method='MM')", "robustbase::lmrob(f, d)"),
        "lts": ("pr.lts(f, d)", "robustbase::ltsReg(f, d, mcd = FALSE)"),
    }  # fmt: skip
    redraws = {
        "residual": "d$y <- fitted(m) + sample(resid(m), replace = TRUE)",
        "case": "d <- d[sample(nrow(d), replace = TRUE), ]",
    }
    for name, (ours, theirs) in fitters.items():
        for kind in ["residual"] if name == "gls" else redraws:
            loop = f"replicate(if (nrow(d) > 200) 5 else 40, {{{redraws[kind]}; try(coef({theirs}), silent = TRUE)}})"
            draws = f"pr.bootstrap({ours}, draws=5 if len(x) > 200 else 40, kind='{kind}')"
            yield f"bootstrap of {name}, {kind}", Pair(draws, loop, sizes=2)


DIAGNOSTICS = {
    "dfbetas": Pair("pr.influence(big).dfbetas", "dfbetas(big)", "result[0]", "result[1, ]"),
    "outlier_test": Pair("pr.outlier_test(big).p_bonferroni", "car::outlierTest(big)"),
    "var_test": Pair("pr.var_test(x, d['x1'])", "var.test(x, d$x1)", *STATISTIC),
    "levene_test": Pair("pr.levene_test(x, d['g'])", "car::leveneTest(x, d$g)", "result.statistic", "result[1, 2]"),
    "bp_test": Pair("pr.bp_test(big)", "lmtest::bptest(big)", *P),
    "ncv_test": Pair("pr.ncv_test(big)", "car::ncvTest(big)", "result.p_value", "result$p"),
    "dw_test": Pair("pr.dw_test(m)", "lmtest::dwtest(m)", *STATISTIC),
    "reset_test": Pair("pr.reset_test(m)", "lmtest::resettest(m)", *STATISTIC, rtol=1e-4),
    "shapiro_test": Pair("pr.shapiro_test(x[:5000])", "shapiro.test(head(x, 5000))", *STATISTIC, 2),
    "ljung_box_test": Pair("pr.ljung_box_test(x, lag=10)", "Box.test(x, 10, 'Ljung')", *STATISTIC),
    "acf": Pair("pr.acf(x)", "acf(x, plot = FALSE)", "result.values", "result$acf"),
    "pacf": Pair("pr.pacf(x)", "pacf(x, plot = FALSE)", "result.values", "result$acf"),
    "qq_normal": Pair("pr.qq_normal(x)", "qqnorm(x, plot.it = FALSE)", "result.theoretical[:9]", "result$x[1:9]"),
    "vif": Pair("pr.vif(m)", "car::vif(m)", "result['vif']", "result"),
}  # fmt: skip

# The checks of diagnose, as R would make them. R tries no remedies, so on a faulty fit it does less.
CHECKS = (
    "list(lmtest::bptest(fit), shapiro.test(head(resid(fit), 5000)), lmtest::dwtest(fit), lmtest::resettest(fit), car::outlierTest(fit), "
    "cooks.distance(fit), car::vif(fit), robustbase::ltsReg(formula(fit), head(d, 1500), mcd = FALSE))"
)


def diagnoses() -> Iterator[tuple[str, Pair]]:
    faults = {
        "sound": "sound",
        "skewed": "needs a log",
        "spoiled": "gross errors",
        "y": "many faults",
    }
    for response, fault in faults.items():
        ours = f"str(pr.diagnose(pr.lm('{response} ~ x1 + x2', {{k: d[k] for k in ['{response}', 'x1', 'x2', 'g', 'site', 't']}})))"
        yield f"diagnose, {fault}", Pair(ours, f"{{fit <- lm({response} ~ x1 + x2, d); {CHECKS}}}")


TABLES = {
    "read_csv": Pair("pr.read_csv('data.csv')", "read.csv('data.csv')", "result['y'][:9]", "result$y[1:9]", 2),
    "coef_table": Pair("big.coef_table()", "cbind(coef(summary(big)), confint(big))", "result['lower']", "result[, 5]"),
    "row_table": Pair("m.row_table()", PREPARED["rows"][1], "result['fitted'][:9]", "result[1:9, 1]"),
    "to_csv": Pair("rows.to_csv('out.csv')", "write.csv(rows, 'out.csv')", sizes=2),
    "to_markdown": Pair("rows.to_markdown()", "capture.output(print(rows, max = 1e7))", sizes=2),
}  # fmt: skip


def plots() -> Iterator[tuple[str, Pair]]:
    """Drawn and saved, at the same size in pixels."""
    band = "o <- data.frame(lapply(d[all.vars(f)], mean), row.names = NULL)[rep(1, 100), ]; o$x1 <- seq(min(d$x1), max(d$x1), length.out = 100)"
    for name, ours, theirs in (
        ("diagnostics", "diagnostics(m)", "par(mfrow = c(2, 2)); plot(m)"),
        ("residuals by a factor", "residuals(m, against='g').figure", "boxplot(resid(m) ~ d$g)"),
        ("effects", "effects(m, 'x1').figure", f"{band}; plot(y ~ x1, d); matlines(o$x1, predict(m, o, interval = 'confidence'))"),
    ):  # fmt: skip
        save = f"(figure := plots.{ours}).savefig('out.png', dpi=800 / figure.get_figwidth()), sys.modules['matplotlib.pyplot'].close()"
        yield f"plots, {name}", Pair(save, f"{{png('out.png', 800, 600); {theirs}; dev.off()}}")


def commands() -> Iterator[tuple[str, Pair]]:
    """A new process on each side, from the CSV file to the printed result."""
    for name, arguments, script in (
        ("summary and diagnosis", ["sound ~ x1 + x2"], f"fit <- lm(sound ~ x1 + x2, d); summary(fit); {CHECKS}"),
        ("coefficients as CSV", ["y ~ x1 + x2", "--format", "csv"], "fit <- lm(y ~ x1 + x2, d); write.csv(cbind(coef(summary(fit)), confint(fit)))"),
    ):  # fmt: skip
        ours = f"subprocess.run([sys.executable, '-m', 'purereg', *{arguments}, 'data.csv'], capture_output=True, check=True)"
        theirs = f"stopifnot(!system2('Rscript', c('-e', shQuote('d <- read.csv(\"data.csv\"); {script}')), stdout = FALSE, stderr = FALSE))"
        yield f"command line, {name}", Pair(ours, theirs, sizes=2)


DISTRIBUTIONS = {
    "qnorm": Pair("pr.distributions.qnorm(pp)", "qnorm(pp)", *FIRST),
    "qt": Pair("pr.distributions.qt(pp, 7)", "qt(pp, 7)", *FIRST),
    "qf": Pair("pr.distributions.qf(pp, 3, 40)", "qf(pp, 3, 40)", *FIRST),
    "pchisq": Pair("pr.distributions.pchisq(x, 35)", "pchisq(x, 35)", *FIRST),
    "ptukey": Pair("pr.distributions.ptukey(6 * pp, 5, 20)", "ptukey(6 * pp, 5, 20)", "result[-1]", "tail(result, 1)", 2),
}  # fmt: skip
