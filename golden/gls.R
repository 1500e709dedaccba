# nlme's gls on real series and panels.
source("golden/harness.R")
library(nlme)

fit_gls <- function(data, formula, time = NULL, group = NULL, method = "REML", phi = NULL,
                    variance = NULL, continuous = FALSE, independent = FALSE) {
  d <- dataset(data)
  d <- na.omit(d[intersect(names(d), c(all.vars(as.formula(formula)), time, group, variance))])
  form <- as.formula(paste("~", if (is.null(time)) 1 else time, if (!is.null(group)) paste("|", group)))
  structure <- if (continuous) corCAR1 else corAR1
  weights <- if (!is.null(variance)) varFixed(as.formula(paste("~", variance)))
  run <- function(correlation) do.call(gls, list(as.formula(formula), d, correlation, weights, method = method))
  if (independent) return(run(NULL))
  at <- function(phi) run(structure(phi, form, fixed = TRUE))
  if (!is.null(phi)) return(at(phi))
  # From its default start, nlme settles only about five digits of phi, or sticks at 0.
  peak <- optimize(function(phi) logLik(at(phi)), c(if (continuous) 0 else -0.9, 0.9999), maximum = TRUE, tol = 1e-12)
  run(structure(peak$maximum, form))
}

model <- function(name, ...) {
  given <- list(...)
  fit <- fit_gls(...)
  table <- summary(fit)$tTable
  ends <- intervals(fit)
  values <- list(
    coef = coef(fit), std_error = table[, 2], t_value = table[, 3], sigma = fit$sigma,
    log_lik = c(logLik(fit)), aic = AIC(fit), bic = BIC(fit), df_residual = fit$dims$N - fit$dims$p,
    coef_interval = ends$coef[, c(1, 3)], sigma_interval = ends$sigma[c(1, 3)]
  )
  if (!isTRUE(given$independent) && is.null(given$phi)) {
    values$phi <- ends$corStruct[2]
    # nlme's interval depends on the unit of time, so it is ours only where the step is 1.
    if (!isTRUE(given$continuous) && name != "orthodont_even_gaps") values$phi_width <- diff(ends$corStruct[c(1, 3)])
  }
  if (!is.null(given$phi)) values$normalized_residuals <- c(resid(fit, type = "normalized"))
  golden(paste0("gls/", name), values, given)
}

model("globwarm", data = "globwarm", formula = "nhtemp ~ wusa", time = "year")
model("globwarm_ml", data = "globwarm", formula = "nhtemp ~ wusa + jasper", time = "year", method = "ML")
model("globwarm_fixed", data = "globwarm", formula = "nhtemp ~ wusa", time = "year", phi = 0.5)
model("globwarm_fixed_negative", data = "globwarm", formula = "nhtemp ~ wusa", time = "year", phi = -0.3, method = "ML")
model("globwarm_independent", data = "globwarm", formula = "nhtemp ~ wusa", independent = TRUE)
model("huron", data = "LakeHuron", formula = "value ~ I(time - 1920)", time = "time")
model("nile", data = "Nile", formula = "value ~ I(time > 1898)", time = "time", method = "ML")
model("hormone", data = "lh", formula = "value ~ 1")
model("longley_negative", data = "longley", formula = "Employed ~ scale(GNP) + scale(Unemployed) + scale(Armed.Forces) + scale(Year)", method = "ML")
model("beaver", data = "beaver1", formula = "temp ~ activ")
model("ozone_gaps", data = "airquality", formula = "log(Ozone) ~ Wind + Temp", time = "Day", group = "Month")
model("ovary_panel", data = "Ovary", formula = "follicles ~ sin(2 * pi * Time) + cos(2 * pi * Time)", group = "Mare")
model("ovary_continuous", data = "Ovary", formula = "follicles ~ sin(2 * pi * Time)", time = "Time", group = "Mare", continuous = TRUE)
model("orthodont_even_gaps", data = "Orthodont", formula = "distance ~ age * Sex", time = "age", group = "Subject")
model("rats_weighted", data = "BodyWeight", formula = "weight ~ Time + factor(Diet)", time = "Time", group = "Rat", variance = "Diet")
model("rats_fixed", data = "BodyWeight", formula = "weight ~ Time", time = "Time", group = "Rat", variance = "Diet", phi = 0.9)
model("cars_weighted", data = "cars", formula = "dist ~ speed", variance = "speed")

ratio <- function(name, small, large) {
  a <- do.call(fit_gls, small)
  b <- do.call(fit_gls, large)
  table <- anova(a, b)
  golden(paste0("gls_anova/", name), list(df = table$df, aic = table$AIC, bic = table$BIC, log_lik = table$logLik,
    lr_statistic = table$L.Ratio, p_value = table$`p-value`), list(small = small, large = large))
}
warm <- list(data = "globwarm", formula = "nhtemp ~ wusa", time = "year")
ratio("independence", c(warm, independent = TRUE), warm)
ratio("fixed_phi", c(warm, phi = 0.6), warm)
ratio("predictors", c(warm, method = "ML"), modifyList(warm, list(formula = "nhtemp ~ wusa + urals", method = "ML")))

terms <- anova(fit_gls("globwarm", "nhtemp ~ wusa + urals", "year", phi = 0.7))
golden("gls_terms", list(f_value = c(terms$`F-value`[-1], NA)))

phis <- c(-0.5, 0.1, 0.9)
golden("gls_profile", list(log_lik = sapply(phis, function(phi) logLik(do.call(fit_gls, c(warm, phi = phi))))),
       list(phi_step = phis))
