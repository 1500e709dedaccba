# The d, p and q functions: ordinary values, and every mixture of zeros, infinities and NaN.
source("golden/harness.R")

# Each function at every point with every row of parameters; the point varies fastest.
tabulate_family <- function(folder, family, x, p, parameters) {
  at <- function(prefix, points, ...) {
    f <- get(paste0(prefix, family))
    unlist(lapply(parameters, function(row) {
      suppressWarnings(do.call(f, c(list(points), as.list(row), list(...))))
    }))
  }
  golden(paste0("distributions/", folder, "/", family),
         list(density = at("d", x),
              p_lower = at("p", x), p_upper = at("p", x, lower.tail = FALSE),
              q_lower = at("q", p), q_upper = at("q", p, lower.tail = FALSE)),
         given = list(x = x, p = p, parameters = do.call(rbind, parameters)))
}

p <- c(1e-9, 0.001, 0.025, 0.3, 0.6, 0.95, 0.9999)
line <- c(-30, -4.2, -1, -0.01, 0.7, 2.1, 9)
positive <- c(1e-6, 0.2, 0.95, 1.1, 3.84, 25, 400)
tabulate_family("ordinary", "norm", line, p, list(c(0, 1), c(-3, 2.5)))
tabulate_family("ordinary", "cauchy", line, p, list(c(0, 1), c(-3, 2.5)))
tabulate_family("ordinary", "t", line, p, list(1, 2, 4.5, 28, 1000, Inf))
tabulate_family("ordinary", "chisq", positive, p, list(0.5, 1, 2, 9, 380))
tabulate_family("ordinary", "f", positive, p,
                list(c(4, 28), c(5, 24), c(14, 2), c(300, 450), c(3, Inf), c(Inf, 7)))
tabulate_family("ordinary", "beta", c(1e-6, 0.05, 0.4, 0.5, 0.77, 0.999), p,
                list(c(0.5, 0.5), c(1, 1), c(2, 5), c(40, 1.5), c(150, 210)))

x <- c(-Inf, -1, 0, 0.5, 1, Inf, NaN)
p <- c(-0.1, 0, 0.3, 0.5, 1, 1.1, NaN)
pairs <- function(first, second) asplit(unname(as.matrix(expand.grid(first, second))), 1)
sizes <- c(-1, 0, 1, 2, 3, Inf, NaN)
for (family in c("norm", "cauchy")) {
  tabulate_family("edges", family, x, p, pairs(c(-Inf, 0, Inf, NaN), c(-1, 0, 2, Inf, NaN)))
}
for (family in c("t", "chisq")) tabulate_family("edges", family, x, p, as.list(sizes))
for (family in c("f", "beta")) tabulate_family("edges", family, x, p, pairs(sizes, sizes))
