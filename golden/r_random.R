# One stream per seed and sampler, through every kind of draw in turn. A draw that took one uniform
# too many or too few would spoil all that follow it.
source("golden/harness.R")

for (kind in c("Rejection", "Rounding")) for (seed in c(1, 514, -7, 2147483647)) {
  suppressWarnings(set.seed(seed, sample.kind = kind))
  golden(paste0("r_random/", tolower(kind), "_", seed), list(
    uniform = runif(5),
    permutation = sample(10),
    normal = rnorm(9),
    of_one = sample(1, 3, TRUE),
    cauchy = rcauchy(4, 2, 3),
    letters = sample(letters, 6),
    nothing = c(runif(0), rnorm(0), sample(5, 0), runif(2, 3, 3), rnorm(1, 4, 0), rcauchy(1, 5, 0)),
    varying = rnorm(4, 1:4, c(1, 0, 2, 0)),
    ranges = runif(3, c(-1, 0, 2), 2),
    around_powers = sapply(c(2, 33, 32768, 32769, 65536, 65537, 2147483647), sample, 4, TRUE),
    one_distinct = sample(100, 1),
    long_permutation = tail(sample(70000), 5),
    dense = sample(1e7, 4),
    sparse = tail(sample(1e7 + 1, 20000), 4),
    many_indices = tail(sample(30, 50000, TRUE), 5) - 1,
    many_normals = range(rnorm(30000)),
    last = runif(2)
  ), given = list(seed = seed, sample_kind = tolower(kind)))
}
