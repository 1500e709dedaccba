# What R's own plots draw: lowess, the panels of plot.lm, and car's and faraway's plots.
source("golden/harness.R")
suppressMessages({library(MASS); library(nlme); library(car)})
pdf(NULL)

smooth <- function(name, x, y) {
  golden(paste0("lowess/", name), list(smooth = lowess(x, y)$y), list(x = x, y = y))
}
set.seed(1)
with(dataset("cars"), smooth("cars", speed, dist))
with(dataset("gala"), smooth("gala", Area, Species))
with(dataset("ToothGrowth"), smooth("three_values", dose, len))
smooth("two_points", c(1, 2), c(5, 3))
smooth("four_points", c(1, 2, 4, 8), c(5, 3, 9, 1))
smooth("one_value", rep(2, 9), round(rt(9, 2), 2))
smooth("mostly_tied", c(rep(0, 40), 1:8), round(rt(48, 2), 2))
smooth("window_of_outliers", rep(1:3, c(30, 2, 20)), c(round(rnorm(30), 2), 90, -70, 1:20 / 9))
smooth("exact_but_one", 1:60, replace(2 * (1:60), 30, 500))
smooth("even_grid", 0:200 / 10, round(sin(0:200 / 30) + rt(201, 2) / 5, 2))
smooth("heavy_tails", round(rcauchy(300), 2), round(rcauchy(300), 2))
smooth("many_ties", round(rnorm(400), 1), round(rexp(400), 2))

# A smooth is stored at each row's own x.
at_rows <- function(x, y) lowess(x, y)$y[rank(x, ties.method = "first")]

panels <- function(name, formula, data, weights = NULL) {
  rows <- dataset(data)
  rows$.w <- if (!is.null(weights)) eval(str2lang(weights), rows)
  m <- if (is.null(weights)) lm(formula, rows) else lm(formula, rows, weights = .w)
  fitted <- drop(model.matrix(m) %*% coef(m))  # fitted(m) breaks ties by rounding error
  e <- weighted.residuals(m)
  r <- rstandard(m)
  n <- length(r)
  line <- quantile(r, c(0.25, 0.75))
  slope <- diff(line) / diff(qnorm(c(0.25, 0.75)))
  limit <- function(p) mean(line) + slope * qnorm(qbeta(p, 1:n, n:1))
  golden(paste0("plots/panels/", name), list(
    fitted = fitted, residuals = e, residual_smooth = at_rows(fitted, e),
    standardized = r, positions = sort(qqnorm(r, plot.it = FALSE)$x),
    quartile_line = c(mean(line), slope), lower = limit(0.025), upper = limit(0.975),
    scale_smooth = at_rows(fitted, sqrt(abs(r))), leverage = hatvalues(m),
    cooks_distance = sort(cooks.distance(m)), half_normal = qnorm((n + 1:n) / (2 * n + 1)),
    acf = drop(acf(e, plot = FALSE)$acf), pacf = drop(pacf(e, plot = FALSE)$acf),
    largest_residuals = names(sort(-abs(e)))[1:3],
    most_influential = names(sort(-cooks.distance(m)))[1:3]
  ), list(formula = formula, data = data, weights = weights))
}
gala5 <- "Species ~ Area + Elevation + Nearest + Scruz + Adjacent"
panels("gala", "Species ~ Area", "gala")
panels("gala5", gala5, "gala")
panels("galton", "offspring ~ parent", "galton", "n")
panels("cars", "dist ~ speed + I(speed^2)", "cars")
panels("mtcars", "mpg ~ 0 + wt + hp", "mtcars", "1/disp")
panels("warpbreaks", "breaks ~ wool + tension", "warpbreaks")
panels("Duncan", "prestige ~ income + education + type", "Duncan")
panels("airquality", "Ozone ~ Solar.R + Wind", "airquality")

terms_of <- function(name, formula, data, column, term, weights = NULL) {
  rows <- dataset(data)
  rows$.w <- if (!is.null(weights)) eval(str2lang(weights), rows)
  m <- if (is.null(weights)) lm(formula, rows) else lm(formula, rows, weights = .w)
  root <- if (is.null(weights)) 1 else sqrt(rows$.w)
  golden(paste0("plots/terms/", name), list(
    added = root * avPlot(m, column, id = FALSE), partial = residuals(m, "partial")[, term]
  ), list(formula = formula, data = data, weights = weights, column = column, term = term))
}
terms_of("gala5", gala5, "gala", "Elevation", "Area")
terms_of("Duncan", "prestige ~ income + education + type", "Duncan", "typewc", "type")
terms_of("mtcars", "mpg ~ poly(hp, 2) + wt", "mtcars", "wt", "poly(hp, 2)", "1/disp")
terms_of("trees", "Volume ~ 0 + Girth + Height", "trees", "Girth", "Height")

gala <- dataset("gala")
huber <- rlm(Species ~ Area, gala)
ends <- data.frame(Area = range(gala$Area))
profile <- boxcox(lm(gala5, gala, y = TRUE), lambda = -2:2, plotit = FALSE)
warm <- na.omit(dataset("globwarm"))
phi <- c(0.3, 0.6, 0.9)
at_phi <- function(p) logLik(gls(nhtemp ~ wusa, warm, corAR1(p, ~year, fixed = TRUE)))
fixed <- gls(nhtemp ~ wusa, warm, corAR1(0.75, ~year, fixed = TRUE))
golden("plots/remedies", list(
  robust_weights = huber$w, scaled = residuals(huber) / huber$s,
  line_ends = rbind(predict(lm(Species ~ Area, gala), ends), predict(huber, ends)),
  boxcox = profile$y, phi_profile = sapply(phi, at_phi),
  normalized = as.vector(residuals(fixed, "normalized")),
  cauchy = qcauchy(c(0.5, 0.25, 0.75, 0.1, 0.9, 0.025, 0.975), 0, 0.8)
), list(formula = gala5, phi = phi))
