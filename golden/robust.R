# M-estimates (MASS), MM-estimates and trimmed squares (robustbase, MASS), and R's bootstrap loops.
source("golden/harness.R")
suppressMessages({library(MASS); library(robustbase)})

m_estimate <- function(name, data, formula, psi = "huber", weights = NULL, tuning = NULL, tol = 1e-4) {
  d <- dataset(data)
  constants <- if (!is.null(tuning)) setNames(as.list(tuning), list(huber = "k", bisquare = "c", hampel = c("a", "b", "c"))[[psi]])
  arguments <- c(list(as.formula(formula), d, psi = get(paste0("psi.", psi)), maxit = 500, acc = tol), constants)
  if (!is.null(weights)) arguments$weights <- eval(str2lang(weights), d)
  fit <- do.call(rlm, arguments)
  table <- coef(summary(fit))
  golden(paste0("rlm/", name), list(
    coef = coef(fit), std_error = table[, 2], t_value = table[, 3], vcov = vcov(fit), scale = fit$s,
    robust_weights = fit$w, residuals = resid(fit), iterations = length(fit$conv)),
    list(data = data, formula = formula, psi = psi, weights = weights, tuning = tuning, tol = tol))
}

gala5 <- "Species ~ Area + Elevation + Nearest + Scruz + Adjacent"
m_estimate("gala", "gala", "Species ~ Area")
m_estimate("gala_converged", "gala", "Species ~ Area", tol = 1e-10)
m_estimate("gala_five", "gala", gala5)
m_estimate("stackloss", "stackloss", "stack.loss ~ .")
m_estimate("stackloss_bisquare", "stackloss", "stack.loss ~ .", "bisquare")
m_estimate("stackloss_hampel", "stackloss", "stack.loss ~ .", "hampel", tuning = c(1, 2, 4))
m_estimate("phones", "phones", "calls ~ year")
m_estimate("hills_weighted", "hills", "time ~ dist + climb", weights = "1/dist^2")
m_estimate("hills_hampel", "hills", "time ~ dist + climb", "hampel")
m_estimate("duncan_factor", "Duncan", "prestige ~ income + education + type", "bisquare", tuning = 3.5)
m_estimate("airquality_incomplete", "airquality", "Ozone ~ Wind + Temp", tuning = 2)
m_estimate("cars_origin", "cars", "dist ~ 0 + speed")
m_estimate("nile_location", "Nile", "value ~ 1")

classics <- list(
  gala = c("gala", "Species ~ Area"), gala_five = c("gala", gala5), aircraft = c("aircraft", "Y ~ ."),
  cloud = c("cloud", "CloudPoint ~ ."), coleman = c("coleman", "Y ~ ."), delivery = c("delivery", "delTime ~ ."),
  education = c("education", "Y ~ X1 + X2 + X3"), hbk = c("hbk", "Y ~ ."), heart = c("heart", "clength ~ ."),
  pension = c("pension", "Reserves ~ ."), phosphor = c("phosphor", "plant ~ ."), salinity = c("salinity", "Y ~ ."),
  stars = c("starsCYG", "log.light ~ log.Te"), telef = c("telef", "Calls ~ Year"), wood = c("wood", "y ~ ."),
  stackloss = c("stackloss", "stack.loss ~ ."), hills_origin = c("hills", "time ~ 0 + dist + climb"),
  duncan_factor = c("Duncan", "prestige ~ income + education + type"), swiss = c("swiss", "Fertility ~ ."),
  savings = c("LifeCycleSavings", "sr ~ .")
)

for (name in names(classics)) {
  given <- list(data = classics[[name]][1], formula = classics[[name]][2])
  formula <- as.formula(given$formula)
  d <- dataset(given$data)
  X <- model.matrix(formula, d)
  y <- model.response(model.frame(formula, d))
  trimmed <- function(b, h) sum(sort((y - X %*% b)^2)[1:h])

  set.seed(1)
  mm <- lmrob(formula, d, control = lmrob.control(k.max = 2000, max.it = 500))
  golden(paste0("mm/", name), list(coef = coef(mm), scale = mm$scale), given)

  objectives <- function(alpha) {
    set.seed(1)
    fast <- ltsReg(formula, d, alpha = alpha, mcd = FALSE)
    mass <- lqs(formula, d, method = "lts", quantile = fast$quan)
    c(h = fast$quan, robustbase = trimmed(fast$raw.coefficients, fast$quan), mass = trimmed(coef(mass), fast$quan))
  }
  golden(paste0("lts/", name), as.list(as.data.frame(rbind(objectives(0.5), objectives(0.75)))), given)

  set.seed(7)
  mass <- ltsreg(formula, d)
  golden(paste0("ltsreg/", name), list(coef = coef(mass), objective = mass$crit, scale = mass$scale[1]), given)
}

gala <- dataset("gala")
resample <- function(name, fitter, formula, draws, kind) {
  set.seed(3)
  fit <- fitter(formula, gala)
  samples <- t(replicate(draws, {
    rows <- sample(nrow(gala), replace = TRUE)
    d <- if (kind == "case") gala[rows, ] else transform(gala, Species = fitted(fit) + resid(fit)[rows])
    coef(fitter(formula, d))
  }))
  golden(paste0("bootstrap/", name), list(samples = samples))
}
converged_rlm <- function(formula, d) rlm(formula, d, maxit = 2000, acc = 1e-12)
resample("lm_residual", lm, Species ~ Area, 20, "residual")
resample("lm_case", lm, Species ~ Area, 20, "case")
resample("rlm_residual", converged_rlm, Species ~ Area, 20, "residual")
resample("rlm_case", converged_rlm, Species ~ Area, 20, "case")
resample("ltsreg_random_starts", ltsreg, as.formula(gala5), 5, "residual")
