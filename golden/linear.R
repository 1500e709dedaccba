# lm and what follows from it: inference, influence, anova, sandwich errors and Box-Cox.
source("golden/harness.R")
suppressMessages({library(MASS); library(sandwich); library(lmtest)})

fit_lm <- function(formula, data, weights = NULL) {
  eval(bquote(lm(.(as.formula(formula)), .(data), weights = .(if (!is.null(weights)) str2lang(weights)))))
}

model <- function(name, data, formula, weights = NULL) {
  d <- dataset(data)
  fit <- fit_lm(formula, d, weights)
  s <- summary(fit)
  rows <- match(names(resid(fit)), rownames(d))
  w <- if (is.null(weights)) rep(1, length(rows)) else weights(fit)
  new <- d[rows[1:3], ]
  table <- anova(fit)
  dropped <- drop1(fit, test = "F")
  values <- list(
    names = names(coef(fit)), coef = coef(fit), std_error = coef(s)[, 2], t_value = coef(s)[, 3],
    p_value = coef(s)[, 4], vcov = vcov(fit), rows = rows - 1, labels = names(resid(fit)),
    fitted = fitted(fit), residuals = resid(fit), df_residual = fit$df.residual, sigma = s$sigma,
    r_squared = s$r.squared, adj_r_squared = s$adj.r.squared,
    f_statistic = if (is.null(s$fstatistic)) NaN else s$fstatistic[1],
    log_lik = c(logLik(fit)), aic = AIC(fit), bic = BIC(fit),
    press = sum(w * (resid(fit) / (1 - hatvalues(fit)))^2)
  )
  given <- list(data = data, formula = formula, weights = weights)
  golden(paste0("lm/", name), values, given)
  golden(paste0("intervals/", name), list(
    confint = confint(fit, level = 0.9), confidence = predict(fit, new, interval = "confidence"),
    prediction = predict(fit, new, interval = "prediction", weights = w[1:3])), given)
  golden(paste0("anova/", name), list(
    labels = rownames(table), df = table$Df, sum_sq = table$`Sum Sq`, mean_sq = table$`Mean Sq`,
    f_value = table$`F value`, p_value = table$`Pr(>F)`), given)
  golden(paste0("drop1/", name), list(
    labels = rownames(dropped), df = dropped$Df, sum_sq = dropped$`Sum of Sq`, rss = dropped$RSS,
    aic = dropped$AIC, f_value = as.numeric(dropped$`F value`), p_value = as.numeric(dropped$`Pr(>F)`)), given)
  golden(paste0("influence/", name), list(
    leverage = hatvalues(fit), standardized = rstandard(fit), studentized = rstudent(fit),
    cooks_distance = cooks.distance(fit), dffits = dffits(fit), covratio = covratio(fit),
    dfbetas = dfbetas(fit)), given)
}

gala5 <- "Species ~ Area + Elevation + Nearest + Scruz + Adjacent"
model("gala", "gala", "Species ~ Area")
model("gala_five", "gala", gala5)
model("gala_logs", "gala", "log(Species) ~ log(Area) + sqrt(Elevation)")
model("gala_mean", "gala", "Species ~ 1")
model("galton", "galton", "offspring ~ parent")
model("galton_weighted", "galton", "offspring ~ parent", "1/n")
model("globwarm_incomplete", "globwarm", "nhtemp ~ wusa + jasper")
model("airquality_incomplete", "airquality", "log(Ozone) ~ Solar.R + Wind * Temp")
model("airquality_weighted", "airquality", "Ozone ~ Wind + factor(Month)", "1/Solar.R")
model("attitude", "attitude", "rating ~ . - advance")
model("cars_polynomial", "cars", "dist ~ poly(speed, 3)")
model("cars_origin", "cars", "dist ~ 0 + speed + I(speed^2)", "1/speed^2")
model("duncan", "Duncan", "prestige ~ type * income + education")
model("prestige_incomplete", "Prestige", "prestige ~ log2(income) + education + type")
model("hills", "hills", "time ~ dist + climb", "1/dist^2")
model("iris", "iris", "Sepal.Length ~ Species + scale(Petal.Width)")
model("longley", "longley", "Employed ~ .")
model("mtcars_pairs", "mtcars", "mpg ~ (wt + hp + am)^2")
model("mtcars_logical", "mtcars", "I(100/mpg) ~ I(hp > 120) + ordered(cyl) + wt")
model("plants_cells", "PlantGrowth", "weight ~ 0 + group")
model("plants_baseline", "PlantGrowth", 'weight ~ relevel(group, ref = "trt1")')
model("savings", "LifeCycleSavings", "sr ~ pop15 + pop75 + dpi + ddpi")
model("stackloss", "stackloss", "stack.loss ~ .")
model("swiss", "swiss", "Fertility ~ Education + I(Catholic/100) + Infant.Mortality")
model("teeth", "ToothGrowth", "len ~ supp * factor(dose)")
model("trees_offset", "trees", "log(Volume) ~ log(Girth) + offset(log(Height))")
model("warpbreaks", "warpbreaks", "sqrt(breaks) ~ wool * tension")
model("whiteside_nested", "whiteside", "Gas ~ Insul / Temp - 1")

nested <- function(name, data, formulas, weights = NULL) {
  table <- do.call(anova, lapply(formulas, fit_lm, dataset(data), weights))
  golden(paste0("nested/", name), list(
    res_df = table$Res.Df, rss = table$RSS, df = table$Df, sum_sq = table$`Sum of Sq`,
    f_value = table$F, p_value = table$`Pr(>F)`), list(data = data, formulas = formulas, weights = weights))
}
nested("gala", "gala", c("Species ~ 1", "Species ~ Area", gala5))
nested("gala_reversed", "gala", c(gala5, "Species ~ I(Area + Adjacent)"))
nested("cars_weighted", "cars", c("dist ~ speed", "dist ~ poly(speed, 3)"), "1/speed")
nested("trees_offset", "trees", c("log(Volume) ~ offset(2 * log(Girth))", "log(Volume) ~ log(Girth) + Height"))

aliased <- lm(mpg ~ wt + hp + I(wt + hp) + qsec, dataset("mtcars"))
golden("aliased", list(coef = coef(aliased), vcov = vcov(aliased), aic = AIC(aliased),
  anova_terms = rownames(anova(aliased)), drop1_df = drop1(aliased)$Df, cooks_distance = cooks.distance(aliased)))

for (case in list(list("gala", gala5, NULL), list("hills", "time ~ dist + climb", "1/dist"))) {
  for (type in c("HC0", "HC1", "HC2", "HC3")) {
    fit <- fit_lm(case[[2]], dataset(case[[1]]), case[[3]])
    table <- coeftest(fit, vcovHC(fit, type))
    golden(paste0("sandwich/", case[[1]], "_", type),
      list(estimate = table[, 1], std_error = table[, 2], t_value = table[, 3], p_value = table[, 4]),
      list(data = case[[1]], formula = case[[2]], weights = case[[3]], vcov = type))
  }
}

power <- function(data, formula) {
  fit <- lm(as.formula(formula), dataset(data), y = TRUE)
  at <- function(lambda) boxcox(fit, lambda = lambda, plotit = FALSE)$y
  peak <- optimize(at, c(-2, 2), maximum = TRUE, tol = 1e-9)
  above <- function(lambda) at(lambda) - peak$objective + qchisq(0.95, 1) / 2
  ends <- c(uniroot(above, c(-2, peak$maximum), tol = 1e-12)$root, uniroot(above, c(peak$maximum, 2), tol = 1e-12)$root)
  golden(paste0("boxcox/", data), list(best = peak$maximum, interval = ends, log_lik = at(-20:20 / 10)),
         list(data = data, formula = formula))
}
power("gala", gala5)
power("trees", "Volume ~ Girth + Height")
power("cars", "dist ~ speed")

for (case in list(c("gala", "Species ~ Area"), c("hills", "time ~ dist + climb"))) {
  fit <- fit_lm(case[2], dataset(case[1]))
  n <- nobs(fit)
  p <- car::outlierTest(fit, cutoff = Inf, n.max = Inf, order = FALSE)$bonf.p
  golden(paste0("outliers/", case[1]),
    list(p_bonferroni = pmin(p, 1), critical = qt(0.025 / n, fit$df.residual - 1, lower.tail = FALSE)),
    list(data = case[1], formula = case[2]))
}
