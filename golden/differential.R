# R's half of differential.py: fit each problem in one JSON file, and write the answers to another.
suppressMessages({library(MASS); library(nlme); library(robustbase)})
paths <- commandArgs(trailingOnly = TRUE)

answer <- function(problem) {
  d <- as.data.frame(problem$data, stringsAsFactors = TRUE)
  formula <- as.formula(problem$formula)
  environment(formula) <- environment()
  if (problem$fitter == "lm") {
    fit <- lm(formula, d, weights = w)
    return(list(coef = coef(fit), std_error = sqrt(diag(vcov(fit)))))
  }
  if (problem$fitter == "gls") {
    structure <- if (problem$continuous) corCAR1(form = ~ t | site) else corAR1(form = ~ t | site)
    fit <- gls(formula, d, structure, varFixed(~ I(1 / w)), method = problem$method)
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
