# The tests of a fit's errors, from stats, lmtest and car.
source("golden/harness.R")
suppressMessages({ library(lmtest); library(car); library(nlme) })

test <- function(t) c(t$statistic, t$parameter, t$p.value)
ncv <- function(fit) with(ncvTest(fit), c(ChiSquare, Df, p))
levene <- function(...) with(leveneTest(...), c(`F value`[1], Df, `Pr(>F)`[1]))
# At its default of 15 iterations, dwtest's exact p-value can be far off.
# Near 100 rows no number of them gives six digits, so there we take Imhof's integral instead.
dw <- function(fit, ...) {
  result <- test(dwtest(fit, ..., iterations = 100))
  if (nobs(fit) %in% 80:99) {
    mu <- svd(diff(qr.Q(fit$qr, complete = TRUE)[, -(1:fit$rank)]))$d^2 - result[1]
    f <- Vectorize(function(u) sin(sum(atan(mu * u)) / 2) / u / prod(1 + (mu * u)^2)^0.25)
    result[2] <- 0.5 - integrate(f, 0, Inf, rel.tol = 1e-12)$value / pi
  }
  result
}
# Box.test's p-value is 1 - pchisq, which is 0 in the far tail.
ljung_box <- function(x, lag = 1) {
  q <- Box.test(x, lag, "Ljung-Box")$statistic
  c(q, lag, pchisq(q, lag, lower.tail = FALSE))
}
# var.test takes an upper tail as 1 - p, so ask for it as the lower tail of the swapped samples.
var_test <- function(x, y) {
  t <- var.test(x, y)
  c(t$statistic, t$parameter, if (t$statistic > 1) var.test(y, x)$p.value else t$p.value, t$conf.int)
}

# What depends only on the normalized residuals e and the fitted values.
on_residuals <- function(e, fitted) {
  high <- round(fitted, 9) > median(round(fitted, 9))
  list(var_test = var_test(e[!high], e[high]),
       levene_test = levene(e, factor(high)),
       shapiro_test = test(shapiro.test(e)),
       acf = drop(acf(e, plot = FALSE)$acf),
       pacf = drop(pacf(e, plot = FALSE)$acf))
}
gvif <- function(fit) if (length(labels(terms(fit))) > 1) list(vif = as.matrix(vif(fit))[, 1])

models <- list(
  gala = "Species ~ Area",
  gala = "Species ~ Area + Elevation + Nearest + Scruz + Adjacent",
  globwarm = "nhtemp ~ wusa + jasper",
  cars = "dist ~ speed",
  mtcars = "mpg ~ wt + hp + factor(cyl)",
  Prestige = "prestige ~ education + log(income) + type",
  airquality = "Ozone ~ Solar.R + Wind * Temp",
  longley = "Employed ~ GNP + Unemployed + Population + Year",
  swiss = "Fertility ~ .",
  trees = "log(Volume) ~ poly(Girth, 2) + Height",
  warpbreaks = "breaks ~ wool + tension",
  iris = "Sepal.Length ~ Petal.Length * Species")
for (i in seq_along(models)) {
  data <- dataset(names(models)[i])
  fit <- lm(as.formula(models[[i]]), data)
  golden(paste0("diagnostics/lm/", i, "_", names(models)[i]),
         c(on_residuals(resid(fit), fitted(fit)), suppressMessages(gvif(fit)),
           list(bp_test = test(bptest(fit)), ncv_test = ncv(fit), dw_test = dw(fit),
                reset_test = test(resettest(formula(fit), data = data)),
                ljung_box_test = ljung_box(resid(fit)))),
         given = list(data = names(models)[i], formula = models[[i]]))
}

# lmtest ignores or refuses weights and correlation, so it is given the whitened rows.
whitened <- function(L, X, y, fitted) {
  plain <- lm(L %*% y ~ 0 + I(L %*% X))
  e <- drop(resid(plain))
  bp <- length(e) * summary(lm(e^2 ~ X))$r.squared
  wider <- anova(plain, lm(L %*% y ~ 0 + I(L %*% cbind(X, fitted^2, fitted^3))))
  c(on_residuals(e, fitted),
    list(bp_test = c(bp, ncol(X) - 1, pchisq(bp, ncol(X) - 1, lower.tail = FALSE)),
         dw_test = dw(plain),
         reset_test = with(wider, c(F[2], Df[2], Res.Df[2], `Pr(>F)`[2]))))
}

trees <- dataset("trees")
fit <- lm(Volume ~ Girth + Height, trees, weights = 1 / Girth^2)
golden("diagnostics/weighted",
       c(whitened(diag(1 / trees$Girth), model.matrix(fit), trees$Volume, fitted(fit)),
         gvif(fit), list(ncv_test = ncv(fit))))

warm <- na.omit(dataset("globwarm"))
fit <- gls(nhtemp ~ wusa + jasper, warm, corAR1(0.7, ~year, fixed = TRUE))
L <- solve(t(chol(0.7^abs(outer(warm$year, warm$year, "-")))))
golden("diagnostics/gls",
       c(whitened(L, model.matrix(~ wusa + jasper, warm), warm$nhtemp, c(fitted(fit))), gvif(fit),
         list(ljung_box_test = ljung_box(resid(fit, "normalized")))))

fit <- lm(mpg ~ wt, dataset("mtcars"))
golden("diagnostics/options", with(dataset("warpbreaks"), list(
  dw_less = dw(fit, alternative = "less"), dw_two_sided = dw(fit, alternative = "two.sided"),
  ljung_box = ljung_box(breaks, 7),
  levene_median = levene(breaks, tension), levene_mean = levene(breaks, tension, center = mean))))

# Each range of n has its own formulas.
x <- dataset("cars")$dist
sizes <- c(3, 4, 5, 6, 10, 11, 12, 50)
line <- function(x) unname(coef(lm(quantile(x, c(1, 3) / 4) ~ qnorm(c(1, 3) / 4))))
golden("diagnostics/samples", given = list(sizes = sizes), list(
  shapiro = t(sapply(sizes, function(n) test(shapiro.test(x[1:n])))),
  qq = unlist(lapply(sizes, function(n) qqnorm(x[1:n], plot.it = FALSE)$x)),
  line = t(sapply(sizes, function(n) line(x[1:n]))),
  half_normal = qnorm((50 + rank(x, ties.method = "first")) / 101)))
