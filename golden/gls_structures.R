# nlme's gls with every variance function and correlation, and emmeans's degrees of freedom.
source("golden/harness.R")
library(nlme)
library(emmeans)

# A structure as purereg spells it.
S <- function(name, ...) list(name = name, arguments = list(...))

# nlme's own search settles four or five digits, so we polish its answer on its own likelihood.
# Its Hessian can be several per cent out, so we take that again too, by numDeriv.
fit_gls <- function(d, formula, correlation, weights, method) {
  control <- glsControl(msMaxIter = 1000, natural = FALSE)
  run <- function(correlation, weights) {
    do.call(gls, list(as.formula(formula), d, correlation, weights, method = method, control = control))
  }
  start <- rows <- run(correlation, weights)$modelStruct
  frame <- model.frame(as.formula(formula), d)
  X <- model.matrix(as.formula(formula), frame)
  dims <- list(N = nrow(X), p = ncol(X), REML = as.integer(method == "REML"))
  attr(rows, "conLin") <- list(Xy = cbind(X, model.response(frame)), dims = dims, logLik = 0, sigma = 0, fixedSigma = FALSE)
  coef(start) <- optim(coef(rows), function(theta) -logLik(rows, theta), method = "BFGS",
                       control = list(fnscale = nrow(d), reltol = 1e-15, ndeps = rep(1e-5, length(coef(rows))), maxit = 500))$par
  fit <- run(start$corStruct, start$varStruct)
  N <- dims$N - dims$REML * dims$p
  hessian <- numDeriv::hessian(function(move) {
    nlme:::glsApVar.fullGlsLogLik(attr(fit$apVar, "Pars") + move, rows, attr(rows, "conLin"), dims, N)
  }, 0 * attr(fit$apVar, "Pars"), method.args = list(eps = 1e-3))
  fit$apVar[] <- solve(-hessian)
  fit
}

# Satterthwaite's df for each coefficient, as emmeans works them out for any combination.
coefficient_df <- function(fit, d) {
  # After ML, nlme inflates Cov(b) by n / (n - p), and emmeans does not inflate its gradient.
  if (fit$method == "ML") fit$varBeta <- fit$varBeta * (1 - fit$dims$p / fit$dims$N)
  grid <- ref_grid(fit, data = d, mode = "satterthwaite")
  stopifnot(attr(grid@dffun, "mesg") == "satterthwaite")
  apply(diag(length(coef(fit))), 1, function(k) grid@dffun(k, grid@dfargs))
}

# A variance in `mu` follows the fitted values: we take nlme's turns, until they have settled.
model <- function(name, data, formula, ours, correlation = NULL, weights = NULL, method = "REML",
                  df = TRUE, wald = TRUE) {
  d <- dataset(data)
  used <- c(all.vars(as.formula(formula)), unlist(lapply(ours, function(s) s$arguments)))
  d <- d[complete.cases(d[intersect(names(d), used)]), ]
  if (!is.null(correlation) && !is.null(groups <- getGroupsFormula(correlation))) {
    d <- d[do.call(order, d[all.vars(groups)]), ] # emmeans is wrong unless the groups are sorted
  }
  d$mu <- fitted(lm(formula, d))
  follows <- !is.null(weights) && "mu" %in% all.vars(attr(weights, "formula"))
  for (turn in seq_len(if (follows) 25 else 1)) {
    fit <- fit_gls(d, formula, correlation, weights, method)
    d$mu <- fitted(fit)
  }
  values <- list(
    log_lik = c(logLik(fit)), aic = AIC(fit), bic = BIC(fit), coef = coef(fit),
    std_error = sqrt(diag(vcov(fit))), sigma = fit$sigma,
    estimate = unlist(lapply(fit$modelStruct, coef, unconstrained = FALSE))
  )
  if (df) values$df <- coefficient_df(fit, d)
  if (wald) {
    ends <- intervals(fit)
    values$wald_width <- c(rbind(ends$corStruct, ends$varStruct, ends$sigma) %*% c(-1, 0, 1))
  }
  golden(paste0("gls_structures/", name), values,
         list(data = data, formula = formula, method = method, structures = ours))
}

# Pinheiro and Bates, chapter 5.
teeth <- "distance ~ Sex * I(age - 11)"
model("orthodont_ident", "Orthodont", teeth, list(S("VarIdent", group = "age")), weights = varIdent(form = ~ 1 | age))
model("orthodont_symmetry", "Orthodont", teeth, list(S("CompSymm", group = "Subject")), corCompSymm(form = ~ 1 | Subject))
model("orthodont_both", "Orthodont", teeth, list(S("CompSymm", group = "Subject"), S("VarIdent", group = "Sex")),
      corCompSymm(form = ~ 1 | Subject), varIdent(form = ~ 1 | Sex))
model("orthodont_both_ml", "Orthodont", teeth, list(S("CompSymm", group = "Subject"), S("VarIdent", group = "age")),
      corCompSymm(form = ~ 1 | Subject), varIdent(form = ~ 1 | age), "ML")
dialysis <- "rate ~ (pressure + I(pressure^2) + I(pressure^3) + I(pressure^4)) * QB"
model("dialyzer_power", "Dialyzer", dialysis, list(S("VarPower", of = "pressure")), weights = varPower(form = ~pressure))
model("dialyzer_power_by", "Dialyzer", dialysis, list(S("VarPower", of = "pressure", group = "QB")), weights = varPower(form = ~ pressure | QB))
model("dialyzer_power_ar1", "Dialyzer", dialysis, list(S("AR1", group = "Subject"), S("VarPower", of = "pressure")),
      corAR1(form = ~ 1 | Subject), varPower(form = ~pressure))
cycle <- "follicles ~ sin(2 * pi * Time) + cos(2 * pi * Time)"
model("ovary_ar1", "Ovary", cycle, list(S("AR1", group = "Mare")), corAR1(form = ~ 1 | Mare))
model("ovary_ma2", "Ovary", cycle, list(S("ARMA", p = 0, q = 2, group = "Mare")), corARMA(form = ~ 1 | Mare, q = 2), wald = FALSE)
model("ovary_arma", "Ovary", cycle, list(S("ARMA", p = 1, q = 1, group = "Mare")), corARMA(form = ~ 1 | Mare, p = 1, q = 1))
model("rats_fitted", "BodyWeight", "weight ~ Time * factor(Diet)", list(S("VarPower")), weights = varPower(form = ~mu))
model("rats_exponential", "BodyWeight", "weight ~ Time * factor(Diet)", list(S("Spatial", coordinates = "Time", group = "Rat")),
      corExp(100, form = ~ Time | Rat))
model("wheat_gaussian", "Wheat2", "yield ~ variety - 1", list(S("Spatial", coordinates = c("latitude", "longitude"), kind = "gaussian", nugget = TRUE)),
      corGaus(c(12, 0.2), form = ~ latitude + longitude, nugget = TRUE), df = FALSE)
model("wheat_exponential", "Wheat2", "yield ~ latitude + longitude", list(S("Spatial", coordinates = c("latitude", "longitude"))),
      corExp(3, form = ~ latitude + longitude))

# Variance functions.
model("cars_power", "cars", "dist ~ speed", list(S("VarPower", of = "speed")), weights = varPower(form = ~speed))
model("cars_fitted", "cars", "dist ~ speed", list(S("VarPower")), weights = varPower(form = ~ abs(mu)))
model("cars_exp_ml", "cars", "dist ~ speed", list(S("VarExp", of = "speed")), weights = varExp(form = ~speed), method = "ML")
model("trees_exp_fitted", "trees", "Volume ~ Girth + Height", list(S("VarExp")), weights = varExp(form = ~mu))
model("chicks_const_power", "ChickWeight", "weight ~ Time + I(Time^2)", list(S("VarConstPower", of = "Time")), weights = varConstPower(power = 1, form = ~Time))
model("chicks_product", "ChickWeight", "weight ~ Time * factor(Diet)", list(S("VarExp", of = "sqrt(Time)"), S("VarIdent", group = "Diet")),
      weights = varComb(varExp(form = ~ sqrt(Time)), varIdent(form = ~ 1 | Diet)), df = FALSE)
model("soybean_exp_by", "Soybean", "weight ~ Time + I(Time^2)", list(S("VarExp", of = "Time", group = "Variety")), weights = varExp(form = ~ Time | Variety))
model("plants_ident", "PlantGrowth", "weight ~ group", list(S("VarIdent", group = "group")), weights = varIdent(form = ~ 1 | group))
model("looms_cells", "warpbreaks", "breaks ~ wool + tension", list(S("VarIdent", group = "wool:tension")), weights = varIdent(form = ~ 1 | wool * tension))
model("iris_fixed_ratio", "iris", "Sepal.Length ~ Petal.Length", list(S("VarIdent", group = "Species", ratio = list(virginica = 1.5))),
      weights = varIdent(form = ~ 1 | Species, fixed = c(virginica = 1.5)), df = FALSE, wald = FALSE)
model("gala_power", "gala", "Species ~ Elevation", list(S("VarPower", of = "Elevation")), weights = varPower(form = ~Elevation))

# Blocks.
model("oats_plots", "Oats", "yield ~ Variety + nitro", list(S("CompSymm", group = "Block/Variety")), corCompSymm(form = ~ 1 | Block / Variety))
model("rails", "Rail", "travel ~ 1", list(S("CompSymm", group = "Rail")), corCompSymm(form = ~ 1 | Rail))
model("stools_ml", "ergoStool", "effort ~ Type", list(S("CompSymm", group = "Subject")), corCompSymm(form = ~ 1 | Subject), method = "ML")
model("machines", "Machines", "score ~ Machine", list(S("CompSymm", group = "Worker"), S("VarIdent", group = "Machine")),
      corCompSymm(form = ~ 1 | Worker), varIdent(form = ~ 1 | Machine))
model("ozone_months", "airquality", "log(Ozone) ~ Wind", list(S("CompSymm", group = "Month")), corCompSymm(form = ~ 1 | Month))

# Series.
model("globwarm_ar1", "globwarm", "nhtemp ~ wusa", list(S("AR1", time = "year")), corAR1(form = ~year))
model("globwarm_ar2", "globwarm", "nhtemp ~ wusa", list(S("ARMA", p = 2, q = 0, time = "year")), corARMA(form = ~year, p = 2), wald = FALSE)
model("huron_ar2_ml", "LakeHuron", "value ~ I(time - 1920)", list(S("ARMA", p = 2, q = 0, time = "time")), corARMA(form = ~time, p = 2), method = "ML", wald = FALSE)
model("huron_arma", "LakeHuron", "value ~ I(time - 1920)", list(S("ARMA", p = 1, q = 1, time = "time")), corARMA(form = ~time, p = 1, q = 1))
model("hormone_ar3", "lh", "value ~ 1", list(S("ARMA", p = 3, q = 0)), corARMA(p = 3), wald = FALSE)
model("nile_ma1", "Nile", "value ~ I(time > 1898)", list(S("ARMA", p = 0, q = 1, time = "time")), corARMA(form = ~time, q = 1))
model("ozone_gaps", "airquality", "log(Ozone) ~ Wind", list(S("ARMA", p = 2, q = 0, time = "Day", group = "Month"), S("VarExp", of = "Temp")),
      corARMA(form = ~ Day | Month, p = 2), varExp(form = ~Temp), wald = FALSE)

# Fields.
place <- c("x", "y")
model("topo_gaussian", "topo", "z ~ x + y", list(S("Spatial", coordinates = place, kind = "gaussian", nugget = TRUE)), corGaus(c(1.5, 0.1), form = ~ x + y, nugget = TRUE))
model("topo_exponential_ml", "topo", "z ~ x + y", list(S("Spatial", coordinates = place)), corExp(2, form = ~ x + y), method = "ML")
model("topo_spherical_ml", "topo", "z ~ x + y", list(S("Spatial", coordinates = place, kind = "spherical")), corSpher(4, form = ~ x + y), method = "ML", wald = FALSE)

# Welch's test is VarIdent with a mean for each of two groups.
welch <- t.test(mpg ~ am, dataset("mtcars"))
golden("gls_welch", list(df = welch$parameter, p_value = welch$p.value, interval = -rev(welch$conf.int)))

# nlme cannot fit these, but arima can by ML, if not always to the highest peak.
warm <- na.omit(dataset("globwarm")[c("nhtemp", "wusa")])
fits <- lapply(list(c(1, 0, 1), c(2, 0, 1), c(2, 0, 2)), function(order) {
  arima(warm$nhtemp, order, xreg = warm$wusa, method = "ML", optim.control = list(reltol = 1e-13, maxit = 2000))
})
coefficients <- function(fit, kind) as.list(coef(fit)[startsWith(names(coef(fit)), kind)])
golden("gls_arima", list(log_lik = sapply(fits, logLik)),
       list(phi = lapply(fits, function(f) unname(coefficients(f, "ar"))), theta = lapply(fits, function(f) unname(coefficients(f, "ma")))))
