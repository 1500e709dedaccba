# R's half of differential.py: fit each problem in one JSON file, and write the answers to another.
suppressMessages({library(MASS); library(nlme); library(robustbase)})
paths <- commandArgs(trailingOnly = TRUE)

correlation <- function(model) switch(model$correlation,
  none = NULL,
  AR1 = if (model$continuous) corCAR1(form = ~ t | site) else corAR1(form = ~ t | site),
  ARMA = corARMA(form = ~ t | site, p = model$p, q = model$q),
  CompSymm = corCompSymm(form = ~ 1 | site),
  Spatial = corSpatial(form = ~ east + north | site, type = model$kind, nugget = model$nugget))

variance <- function(model) {
  known <- varFixed(~ I(1 / w))
  switch(model$variance,
    none = known,
    VarIdent = varComb(known, varIdent(form = ~ 1 | arm)),
    VarPower = varComb(known, varPower(form = ~ v)),
    VarExp = varComb(known, varExp(form = ~ v)),
    VarConstPower = varComb(known, varConstPower(form = ~ v)))
}

answer <- function(problem) {
  d <- as.data.frame(problem$data, stringsAsFactors = TRUE)
  formula <- as.formula(problem$formula)
  environment(formula) <- environment()
  if (problem$fitter == "lm") {
    fit <- lm(formula, d, weights = w)
    return(list(coef = coef(fit), std_error = sqrt(diag(vcov(fit)))))
  }
  if (length(problem$model)) {
    fit <- gls(formula, d, correlation(problem$model), variance(problem$model), method = problem$method)
    return(list(coef = coef(fit), log_lik = c(logLik(fit))))
  }
  if (problem$fitter == "rlm") {
    fit <- rlm(formula, d, weights = w, psi = get(paste0("psi.", problem$psi)), maxit = 2000)
    return(list(coef = coef(fit), std_error = coef(summary(fit))[, 2]))
  }
  fit <- ltsReg(formula, d, alpha = problem$alpha, mcd = FALSE)
  fits <- cbind(fit$raw.coefficients, if (nrow(d) < 2000) coef(lqs(formula, d, quantile = fit$quan)))
  squares <- (d$y - model.matrix(formula, d) %*% fits)^2
  list(h = fit$quan, objective = min(apply(squares, 2, function(s) sum(sort(s)[1:fit$quan]))))
}

set.seed(1)
answers <- lapply(jsonlite::fromJSON(paths[1], simplifyDataFrame = FALSE), function(problem) {
  tryCatch(lapply(suppressWarnings(answer(problem)), unname), error = function(e) list(error = conditionMessage(e)))
})
jsonlite::write_json(answers, paths[2], digits = I(17), auto_unbox = TRUE, na = "null")
