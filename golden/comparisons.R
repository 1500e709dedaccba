# Marginal means and their differences against emmeans, tables of terms against car, sandwich
# errors of robust fits against sandwich, and the studentized range.
source("golden/harness.R")
suppressMessages({library(MASS); library(nlme); library(car); library(emmeans); library(sandwich)})
emm_options(msg.interaction = FALSE, msg.nesting = FALSE)

# The file that docs/paper.md reads and credits. Diets and rats get names, so that they are factors.
rats <- transform(as.data.frame(BodyWeight), Rat = paste0("r", Rat), Diet = LETTERS[Diet])
write.csv(rats[c("Rat", "Diet", "Time", "weight")], "docs/rats.csv", row.names = FALSE, quote = FALSE)

# `r` holds the further arguments in R, and `options` the same in purereg. `drop` unbalances the data.
model <- function(data, formula, fitter = "lm", options = NULL, r = NULL, drop = NULL) {
  d <- dataset(data)
  if (!is.null(drop)) d <- d[-drop, ]
  # Unless the rows come in the order of the groups' levels, emmeans gets gls's degrees of freedom wrong.
  if (fitter == "gls" && !is.null(d$Subject)) d <- d[order(d$Subject), ]
  assign("d", d, globalenv()) # emmeans looks the data up again
  fit <- eval(str2lang(sprintf("%s(%s)", fitter, paste(c(formula, "data = d", r), collapse = ", "))), globalenv())
  list(fit = fit, d = d, given = list(data = data, formula = formula, fitter = fitter, options = options, drop = drop))
}

columns <- function(table) {
  table <- as.data.frame(summary(table))
  pick <- function(pattern) table[[grep(pattern, names(table))[1]]]
  list(estimate = table[[match("SE", names(table)) - 1]], std_error = table$SE, df = table$df,
       t_value = table$t.ratio, p_value = table$p.value, lower = pick("^lower"), upper = pick("^upper"))
}

groups <- function(name, m, term, by = NULL, at = NULL, slope = NULL, adjust = "tukey", level = 0.95, scale = "model") {
  assign("d", m$d, globalenv())
  more <- list(at = at, data = if (is.null(m$fit$na.action)) m$d else m$d[-m$fit$na.action, ])
  if (m$given$fitter == "rlm") more$df <- nrow(m$d) - length(coef(m$fit)) # emmeans takes it as infinite
  if (m$given$fitter == "gls") more$mode <- if (identical(m$given$options$inference, "nlme")) "df.error" else "satterthwaite"
  if (identical(more$mode, "df.error")) more$df <- nrow(m$d) - length(coef(m$fit))
  # emtrends takes a forward difference, so it needs a small step to be right on a curve.
  grid <- if (is.null(slope)) do.call(emmeans, c(list(m$fit, term, by = by), more))
          else do.call(emtrends, c(list(m$fit, term, by = by, var = slope, delta.var = 1e-6), more))
  type <- if (scale == "response") "response" else "link"
  logged <- grepl("^log[0-9]*\\(", m$given$formula)
  differences <- pairs(if (scale == "response" && !logged) regrid(grid) else grid, adjust = adjust)
  given <- c(m$given, list(term = term, asked = list(by = by, at = at, slope = slope, level = level, scale = scale), adjust = adjust))
  golden(paste0("means/", name), columns(summary(grid, infer = TRUE, level = level, type = type)), given)
  golden(paste0("pairs/", name), columns(summary(differences, infer = TRUE, level = level, type = type)), given)
}

type2 <- function(name, m) {
  assign("d", m$d, globalenv())
  table <- suppressMessages(Anova(m$fit, type = 2))
  values <- switch(m$given$fitter,
    lm = list(labels = rownames(table), df = table$Df, sum_sq = ifelse(table$Df == 0, 0, table$`Sum Sq`),
              f_value = table$`F value`, p_value = table$`Pr(>F)`),
    rlm = list(labels = rownames(table), df = table$Df, f_value = table$F, p_value = table$`Pr(>F)`),
    gls = list(labels = c(rownames(table), "Residuals"), f_value = c(table$Chisq / table$Df, NA)))
  golden(paste0("type2/", name), values, m$given)
}

both <- function(name, m, ...) { type2(name, m); groups(name, m, ...) }

both("plants", model("PlantGrowth", "weight ~ group"), "group")
looms <- model("warpbreaks", "breaks ~ wool * tension", drop = c(1, 2, 3, 12, 30, 31, 50))
both("looms_unbalanced", looms, "tension")
groups("looms_by", looms, "tension", by = "wool", adjust = "holm", level = 0.9)
groups("looms_cells", looms, c("wool", "tension"))
empty <- model("warpbreaks", "breaks ~ wool * tension", drop = c(1:9, 20))
both("looms_empty_cell", empty, c("tension", "wool"))
groups("looms_empty_margin", empty, "tension", adjust = "holm")
groups("looms_empty_by", empty, "tension", by = "wool")
groups("looms_log", model("warpbreaks", "log(breaks) ~ wool * tension"), "tension", by = "wool", scale = "response")
groups("looms_root", model("warpbreaks", "sqrt(breaks) ~ wool + tension"), "tension", scale = "response")
both("teeth", model("ToothGrowth", "len ~ supp * factor(dose)", drop = 1:4), "dose", by = "supp", adjust = "none")
groups("teeth_cells", model("ToothGrowth", "len ~ supp + factor(dose)"), c("supp", "dose"), adjust = "bonferroni")
groups("teeth_at", model("ToothGrowth", "len ~ supp * log(dose)"), "dose", by = "supp", at = list(dose = c(0.5, 1, 1.5)))
both("jobs", model("Prestige", "prestige ~ type * (log(income) + education)"), "type")
jobs <- model("Duncan", "log10(prestige) ~ type * log(income) + poly(education, 2)")
both("jobs_log10", jobs, "type", at = list(income = c(20, 60)), scale = "response")
groups("jobs_curve_slopes", jobs, "type", slope = "income")
groups("jobs_term_slopes", jobs, "type", slope = "log(income)")
both("gas_slopes", model("whiteside", "Gas ~ Insul * Temp"), "Insul", slope = "Temp")
both("cars_weighted", model("mtcars", "mpg ~ factor(cyl) * am + wt + vs", options = list(weights = "1/hp"), r = "weights = 1/hp"), "cyl")
both("cars_offset", model("mtcars", "log(mpg) ~ factor(gear) + hp + offset(-log(wt))"), "gear", by = "wt", at = list(wt = c(2, 4)))
both("cars_three_way", model("mtcars", "mpg ~ factor(vs) * factor(am) * wt + qsec"), c("vs", "am"))
groups("children_nested", model("Orthodont", "distance ~ Sex + Subject + age"), "Sex")
groups("children_each", model("Orthodont", "distance ~ Sex / Subject + age", drop = 13:96), "Sex", at = list(age = 9))
both("iris_no_intercept", model("iris", "Sepal.Length ~ 0 + Species + Petal.Width", drop = 1:20), "Species")
both("ozone", model("airquality", "log(Ozone) ~ factor(Month) + Wind * Temp + Solar.R"), "Month", scale = "response")
both("looms_huber", model("warpbreaks", "breaks ~ wool * tension", "rlm", drop = 1:3), "tension", by = "wool")
both("jobs_bisquare", model("Duncan", "prestige ~ type + income", "rlm", list(psi = "bisquare"), "psi = psi.bisquare"), "type")

# Under gls, emmeans finds Satterthwaite's degrees of freedom by numerical derivatives.
errors <- function(correlation = NULL, variance = NULL, ...) list(correlation = correlation, variance = variance, ...)
blocks <- errors(list("CompSymm", "Subject"))
children <- model("Orthodont", "distance ~ Sex * factor(age)", "gls", blocks, "corCompSymm(form = ~1 | Subject)", drop = c(2, 7, 8, 70, 99))
both("gls_children", children, "age", by = "Sex")
groups("gls_children_sex", children, "Sex", by = "age")
groups("gls_children_slopes", model("Orthodont", "distance ~ Sex * age", "gls", blocks, "corCompSymm(form = ~1 | Subject)"), "Sex", slope = "age")
both("gls_looms", model("warpbreaks", "breaks ~ wool * tension", "gls", errors(variance = list("VarIdent", "tension")),
                        "weights = varIdent(form = ~1 | tension)", drop = 1:3), "tension")
both("gls_rats", model("BodyWeight", "log(weight) ~ factor(Diet) * Time", "gls", errors(list("CompSymm", "Rat"), list("VarExp", "Time"), inference = "nlme"),
                       "corCompSymm(form = ~1 | Rat), varExp(form = ~Time)"), "Diet", at = list(Time = 64), scale = "response")
groups("gls_beaver", model("beaver1", "temp ~ activ", "gls", errors(list("AR1")), "corAR1()"), "activ")

ratios <- function(name, ...) {
  models <- list(...)
  a <- models[[1]]$fit; b <- models[[2]]$fit
  table <- suppressWarnings(anova(a, b))
  golden(paste0("likelihood_ratios/", name), list(df = table$df, aic = table$AIC, bic = table$BIC, log_lik = table$logLik,
    lr_statistic = table$L.Ratio, p_value = table$`p-value`), list(models = lapply(models, `[[`, "given")))
}
growth <- function(...) model("Orthodont", "distance ~ Sex * age", ...)
blocked <- growth("gls", blocks, "corCompSymm(form = ~1 | Subject)")
ratios("reml_and_lm", blocked, growth())
ratios("weighted_lm", model("cars", "dist ~ speed", "gls", errors(variance = list("VarPower", "speed")), "weights = varPower(form = ~speed)"),
       model("cars", "dist ~ speed", options = list(weights = "1/speed"), r = "weights = 1/speed"))
ratios("ml_and_smaller_lm", growth("gls", c(blocks, method = "ML"), "corCompSymm(form = ~1 | Subject), method = 'ML'"),
       model("Orthodont", "distance ~ age"))
ratios("variances", blocked, growth("gls", errors(list("CompSymm", "Subject"), list("VarIdent", "Sex")),
                                   "corCompSymm(form = ~1 | Subject), varIdent(form = ~1 | Sex)"))

# Box-Cox with the errors' parameters estimated again at each power.
power <- function(name, m) {
  response <- all.vars(as.formula(m$given$formula))[1]
  logs <- log(m$d[[response]]) - mean(log(m$d[[response]]))
  height <- function(lambda) {
    d <- replace(m$d, response, list(expm1(lambda * logs) / lambda))
    c(logLik(update(m$fit, data = d, control = glsControl(msTol = 1e-12, apVar = FALSE))))
  }
  peak <- optimize(height, c(-3, 3.1), maximum = TRUE, tol = 1e-8)
  end <- function(far) uniroot(function(x) height(x) - peak$objective + qchisq(0.95, 1) / 2, sort(c(peak$maximum, far)), tol = 1e-9)$root
  golden(paste0("gls_boxcox/", name), list(best = peak$maximum, interval = c(end(-3), end(3))), m$given)
}
power("blocks", blocked)
power("variances", model("cars", "dist ~ speed", "gls", errors(variance = list("VarPower", "speed"), method = "ML"),
                         "weights = varPower(form = ~speed), method = 'ML'"))

# sandwich takes the size of psi' and drops its sign, so it is right only where psi never falls.
for (case in list(list("stackloss", "stack.loss ~ .", "huber"), list("Duncan", "prestige ~ type + income", "huber"),
                  list("hills", "time ~ dist + climb", "huber"))) {
  m <- model(case[[1]], case[[2]], "rlm", list(psi = case[[3]]), sprintf("psi = psi.%s, maxit = 200", case[[3]]))
  golden(paste0("robust_sandwich/", case[[1]]), list(std_error = sqrt(diag(sandwich(m$fit)))), m$given)
}

m <- model("Duncan", "prestige ~ type + income + I(income^2) + type:education")
texts <- c("typeprof - typewc", "(Intercept) + 0.5 * typewc + 40 * income", "2 * income = 1", "typewc:education - typebc:education")
tests <- lapply(texts, function(text) linearHypothesis(m$fit, text))
golden("contrasts", list(estimate = sapply(tests, attr, "value"), std_error = sqrt(sapply(tests, attr, "vcov")),
                         p_value = sapply(tests, function(test) test$`Pr(>F)`[2])), c(m$given, list(texts = texts)))

# R's own ptukey has an absolute error of about 1e-8, and more below 5 degrees of freedom.
cases <- expand.grid(q = c(0.5, 2, 3.5, 5), nmeans = c(2, 3, 8, 20), df = c(6, 12.5, 60, Inf))
golden("studentized_range", list(probability = with(cases, ptukey(q, nmeans, df))), cases)
