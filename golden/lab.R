# A course's worked examples, drawn from one random stream with the sampler of R before 3.6.
source("golden/harness.R")
library(MASS)
suppressWarnings(set.seed(514, sample.kind = "Rounding"))

x <- runif(40, 0, 10)
noise <- rnorm(40)
invisible(list(rnorm(40), rcauchy(40), sample(81, 40)))
u <- round(rnorm(10, 1:10, 0.2), 1)
v <- rnorm(10, u)

straight <- lm(1 + x / 2 + noise ~ x)
low <- fitted(straight) <= median(fitted(straight))
for (shape in c("straight", "curved")) {
  e <- resid(if (shape == "straight") straight else lm(exp(0.1 + 0.3 * x + noise) ~ x))
  test <- var.test(e[low], e[!low])
  golden(paste0("lab/", shape), list(statistic = test$statistic, df = test$parameter, p_value = test$p.value, conf_int = c(test$conf.int)))
}
golden("lab/unusual", list(leverage = hatvalues(lm(c(v, 17) ~ c(u, 17))), studentized = rstudent(lm(c(v, 12) ~ c(u, 5.5)))))

gala <- dataset("gala")
fit <- ltsreg(Species ~ Area, gala)
draws <- replicate(1000, coef(ltsreg(fitted(fit) + sample(resid(fit), replace = TRUE) ~ Area, gala)))
golden("lab/bootstrap", list(quantiles = apply(draws, 1, quantile, c(0.025, 0.5, 0.975))))
