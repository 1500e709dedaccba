# Design matrices for formulas written out below, and for several hundred random ones.
# Writes golden/data/mixed.csv and golden/values/formulas/.
source("golden/harness.R")
set.seed(2024)

n <- 72
pick <- function(levels) sample(rep_len(levels, n))
mixed <- data.frame(
  y = round(rnorm(n, 10), 2), x = round(rnorm(n, 1), 2), z = round(runif(n, -2, 3), 2),
  w = round(rexp(n) + 0.1, 2), k = pick(c(1, 2, 5, 10)), f = pick(c("a", "b", "c")),
  g = pick(c("u", "v")), h = pick(c("b", "A", "a", "B")), l = pick(c(TRUE, FALSE)),
  `a b` = round(rnorm(n), 2), m = round(rnorm(n), 2), e = pick(c("p", "q", "r")),
  day = as.Date("2020-01-01") + sample(900, n), check.names = FALSE
)
mixed$m[c(3, 17, 40)] <- NA
mixed$e[c(3, 17, 55)] <- c("gone", "gone", NA) # a level that m's gaps leave empty
write.csv(mixed, "golden/data/mixed.csv", row.names = FALSE)
mixed <- transform(dataset("mixed"), day = as.Date(day), check.names = FALSE)
new <- mixed[c(5, 1, 9, 30), ]

# A matrix is stored as one fixed combination of its rows, which any wrong cell would change.
mix <- function(X) drop(crossprod(as.matrix(X), 2 + sin(seq_len(NROW(X)))))
frame_of <- function(text) model.frame(as.formula(text), mixed, drop.unused.levels = TRUE)

describe <- function(text) {
  frame <- frame_of(text)
  model <- terms(frame)
  X <- model.matrix(model, frame)
  offset <- if (is.null(model.offset(frame))) 0 else model.offset(frame)
  list(names = colnames(X), terms = labels(model), assign = paste(attr(X, "assign"), collapse = " "),
       sums = c(nrow(X), mix(model.response(frame)), mix(offset), mix(X)))
}

predicted <- function(text) {
  frame <- frame_of(text)
  model <- delete.response(terms(frame))
  mix(model.matrix(model, model.frame(model, new, xlev = .getXlevels(model, frame))))
}

store <- function(name, formulas, compute) {
  golden(paste0("formulas/", name), list(cases = lapply(formulas, compute)), list(formulas = formulas))
}

store("written", compute = describe, c(paste("y ~", c(
  "1", "x*f", "x:z + w", "z:x + x + z", "f:x + x", "f:x", "x %in% f", "f*g", "f:g", "f/x", "f/g",
  "f + x %in% f", "x/z", "(f+g)/x", "x*f - x", "0+f+g", "0+x+g+f", "0+x:f+g", "0+x+x:f",
  "(x+z+w)^2", "(x+z+f)^9", "x:x", "x+x", "-x+x", "x-w", "x-1", "1+x+0", "x-1+1", "0+x+1", "x-0",
  "x-(z-1)", "-1+x", "(x-1):z", "(1+x)*z", ".", ". - f", "z:x + .", "l", "0+l", "x:l", "h", "e",
  "e + m", "day", "`x` + `a b`:f", "I(x>1.5)", "(x > 0):z", "!l", "k %% 2", "x + offset(z)",
  "offset(z) + f + offset(log(w))", "poly(x,2)", "poly(x,1)", "poly(x,2,raw=TRUE)",
  "poly(x, degree = 5) + m", "poly(m, 2, raw = T)", "poly(x, z, degree = 3)", "poly(day, 2L)",
  "poly(x, z, w, degree = 2, raw = TRUE)", "scale(m)", "scale(x, scale = FALSE)",
  "scale(x, FALSE)", "scale(x, center = 2, scale = 4)", "scale(poly(x, 2, raw = TRUE))",
  "factor(k)", "as.factor(k)", "factor(k/4)", "factor(x > 0)", "ordered(f)", "0 + ordered(f)",
  "ordered(round(z))", "as.ordered(k):x", "factor(h, ordered = TRUE)", "relevel(f, ref='b')",
  "relevel(factor(k), 3)", 'factor(f, levels = c("c", "a", "b"))', "factor(k, c(10, 5, 2, 1, 0))",
  'factor(k, labels = c("lo", "lo", "mid", "hi"))', 'ordered(f, levels = c("b", "c", "a"))',
  "factor(round(z), levels = 3:-2)", "as.numeric(h)", "as.numeric(l)", "as.integer(z)",
  'I(ordered(k) >= "5")', "I(x**2)", "I(x*z)", "I(x / z)", "I(x+1)", "I(-x)", "I(1e3*x)",
  "I(x*100000)", "I(x*.50)", "I(x*1e-4)", "I(-w^-2)", "I(2^-x*z)", "I(w^2^.5)", "I(x-z-w)",
  "I((x))", "I(z %% 2) + I(z %/% -2)", "log(w, base=10) + log(w, 3) + log(b = 2, w)",
  "log2(w) + log10(w) + log1p(w) + exp(x) + expm1(x) + sqrt(w) + abs(z)",
  "sin(2*pi*x) + cos(x) + tan(x) + atan(x) + tanh(x) + asin(z/3) + acos(z/3)",
  "floor(z) + ceiling(z) + trunc(z) + sign(z) + pmax(x, 0) + pmin(x, z, m)",
  "I((x - mean(x))/sd(x)) + I(x/var(x)) + I(w/sum(w))", "I(m - mean(m, na.rm = TRUE))",
  "I((z - min(z))/(max(z) - min(z))) + I(x > median(x))", "ifelse(m > 0, x, 0)",
  'ifelse(x > 1, "high", "Low")', "ifelse(l, x > 1, FALSE)", "is.na(m) + is.na(e)", 'I(f == "a")',
  'I(e != "p")', "I(m > 0 & x > 1)", "I(m > 0 | !l)", "I(!x > 1 & z < 1 | z > 2)",
  "I(e %in% c('p', 'q'))", "I(k %in% c(1, 5))", "I(k %in% 2:5)", "I(x * (factor(k) == 2))"
)), "log(y^2) ~ .", "y/w ~ . - f - h", "l ~ x", "I(y > 10) ~ f", "scale(y) ~ x", "y - m ~ e"))

variables <- c(
  rep(c("x", "z", "f", "g"), 4), "w", "h", "h", "l", "l", "m", "e", "`a b`", "day", "factor(k)",
  "ordered(h)", "log(w)", "I(x^2)", "I(z>0)", "poly(x,2)", "scale(z)", "relevel(f,'c')"
)

random_terms <- function(depth) {
  if (depth == 0 || runif(1) < 0.15) return(sample(variables, 1))
  operator <- sample(c("+", ":", "*", "/", "-", "%in%", "^"), 1, prob = c(6, 3, 3, 1, 1, 1, 1))
  if (operator == "^") return(sprintf("(%s + %s)^%d", random_terms(depth - 1), random_terms(0), sample(2:3, 1)))
  text <- paste(random_terms(depth - 1), operator, random_terms(depth - 1))
  # purereg refuses to cross an empty side, such as (x - x), where R drops the other side.
  if (!length(labels(terms(as.formula(paste("~", text)))))) return(random_terms(depth))
  if (runif(1) < 0.5) paste0("(", text, ")") else text
}

random_formula <- function() {
  paste0(sample(c("y", "log(y)"), 1), " ~ ", sample(c("", "0 + ", ". + "), 1, prob = c(30, 6, 1)),
         random_terms(sample(3, 1)), sample(c("", " - 1", " + offset(w)"), 1, prob = c(12, 1, 1)))
}

# purereg ignores a variable that is in no term, where R drops the rows in which it is missing.
usable <- function(text) {
  frame <- frame_of(text)
  roles <- attr(terms(frame), "factors")
  length(roles) > 0 && !any(c("m", "e") %in% rownames(roles)[rowSums(roles) == 0]) &&
    ncol(model.matrix(terms(frame), frame)) <= 24
}

# Whether R gives a factor contrasts although no earlier term is its margin times factors.
margin_unspanned <- function(text) {
  frame <- frame_of(text)
  roles <- attr(terms(frame), "factors")
  grouping <- vapply(frame, function(v) is.factor(v) || is.logical(v), TRUE)
  for (j in seq_len(ncol(roles))) for (i in which(grouping & roles[, j] == 1)) {
    margin <- replace(roles[, j] > 0, i, FALSE)
    spans <- function(k) all(roles[margin, k] > 0) && all(grouping[roles[, k] > 0 & !margin])
    if (any(margin) && !any(vapply(seq_len(j - 1), spans, TRUE))) return(TRUE)
  }
  FALSE
}

# The fit with an indicator for every level in every term, which no coding may change.
spanned <- function(text) {
  frame <- frame_of(text)
  grouping <- names(Filter(function(v) is.factor(v) || is.logical(v), frame))
  frame[grouping] <- lapply(frame[grouping], factor)
  X <- model.matrix(terms(frame), frame, lapply(frame[grouping], contrasts, contrasts = FALSE))
  fit <- lm.fit(X, model.response(frame))
  c(fit$rank, sum(fit$residuals^2))
}

formulas <- Filter(usable, unique(replicate(650, random_formula())))
departs <- vapply(formulas, margin_unspanned, TRUE)
store("random", formulas[!departs], describe)
store("predicted", head(formulas[!departs], 100), predicted)
store("spanned", c("y ~ g:x + g:f", "y ~ x:z + x:f", formulas[departs]), spanned)
