# Tests against variables of the user's choice, and within groups, from lmtest, car and nlme.
source("golden/harness.R")
suppressMessages({ library(lmtest); library(car); library(nlme) })

test <- function(t) c(t$statistic, t$parameter, t$p.value)
variance <- function(name, formula, against) {
  data <- dataset(name)
  fit <- do.call(lm, list(as.formula(formula), data))
  z <- reformulate(against)
  golden(paste0("diagnostics/against/", name),
         list(bp_test = test(bptest(fit, z, data = data)),
              ncv_test = with(ncvTest(fit, z), c(ChiSquare, Df, p))),
         list(data = name, formula = formula, against = as.list(against)))
}
variance("gala", "log(Species) ~ log(Area)", "Area")
variance("cars", "dist ~ speed", "log(speed + 1)")
variance("mtcars", "mpg ~ wt", c("hp", "factor(gear)", "I(am == 1)"))
variance("warpbreaks", "breaks ~ wool + tension", "wool:tension")
variance("iris", "Sepal.Length ~ Petal.Length", "Species")
variance("trees", "Volume ~ poly(Girth, 2) + Height", "poly(Girth, 2)")
variance("ToothGrowth", "len ~ supp * dose", "supp:dose")

# nlme's normalized residuals are right only if the rows are sorted by group.
within_groups <- function(name, formula, time, group, phi) {
  data <- dataset(name)
  data$g <- factor(data[[group]])
  data <- data[order(data$g, data[[time]]), ]
  plain <- do.call(gls, list(as.formula(formula), data))
  ar1 <- do.call(gls, list(as.formula(formula), data, corAR1(phi, form = ~ 1 | g, fixed = TRUE)))
  left <- ACF(ar1, resType = "normalized")
  golden(paste0("diagnostics/groups/", name),
         list(independent = ACF(plain, form = ~ 1 | g)$ACF, normalized = left$ACF,
              band = qnorm(0.975) / sqrt(attr(left, "n.used"))),
         list(data = name, formula = formula, time = time, group = group, phi = phi))
}
within_groups("Orthodont", "distance ~ age * Sex", "age", "Subject", 0.6)
within_groups("Ovary", "follicles ~ sin(2 * pi * Time) + cos(2 * pi * Time)", "Time", "Mare", 0.75)
within_groups("ChickWeight", "log(weight) ~ Time", "Time", "Chick", 0.9)

cars <- dataset("mtcars")
golden("diagnostics/ordered", list(dw_test = test(
  dwtest(lm(mpg ~ hp, cars), order.by = cars$wt + cars$qsec / 1000, iterations = 100))))
