# Design matrices of cut, interaction and C, on the table that formulas.R writes.
source("golden/harness.R")
mixed <- dataset("mixed")

formulas <- paste("y ~", c(
  "cut(x, 3)", "cut(x, 4, dig.lab = 1)", "cut(1000 * w, 3)", "cut(m, 3)", "cut(k, 3, right = FALSE)",
  "cut(x, c(-Inf, 0, 1.5, Inf))", "cut(k, c(10, 2, 0, 5))", "cut(k, c(1, 2, 5))",
  "cut(k, c(1, 2, 10), include.lowest = TRUE)", "cut(k, c(1, 5, 10), right = FALSE)",
  "cut(k, c(1, 5, 10), right = FALSE, include.lowest = TRUE)", "cut(k, c(0, 1.9999, 2.0001, 1e5))",
  "cut(z, seq(-2, 3, 1.25))", "cut(z, -2:3)", "cut(x, quantile(x), include.lowest = TRUE)",
  "cut(m, quantile(m, seq(0, 1, 0.2), na.rm = TRUE))", "I(x > quantile(x, 0.9))",
  'cut(x, 3, labels = c("low", "mid", "high"))', "cut(x, 3, labels = FALSE)",
  "cut(x, 3, ordered_result = TRUE)", "cut(z, 2) * f",
  "interaction(f, g)", "interaction(g, k, l)", 'interaction(f, g, sep = "_")', "0 + interaction(h, g)",
  "interaction(e, g, drop = TRUE)", "x:interaction(f, g)", "interaction(cut(x, 2), g)",
  "C(f, contr.sum)", "C(h, contr.helmert)", "C(h, sum) * C(g, helmert)", 'C(f, "contr.sum") * x',
  "C(factor(k), contr.poly)", "C(ordered(k), treatment)", "C(f, contr = contr.sum):x", "C(f)",
  "0 + C(f, contr.sum) + C(h, contr.sum)", "C(interaction(f, g), contr.helmert)", "f / C(g, sum)"
))

golden("formulas/groups", given = list(formulas = formulas), list(cases = lapply(formulas, function(text) {
  frame <- model.frame(as.formula(text), mixed, drop.unused.levels = TRUE)
  X <- model.matrix(terms(frame), frame)
  # One fixed combination of the rows, which any wrong cell would change.
  list(names = colnames(X), sums = c(nrow(X), crossprod(X, 2 + sin(seq_len(nrow(X))))))
})))
