# Variograms of residuals, from nlme.
source("golden/harness.R")
suppressMessages(library(nlme))

# By default nlme leaves the pairs at the least distance out of its first bin. So we give it the
# same breaks, but with the first one lowered.
store <- function(name, fit, ..., bins = 20) {
  distances <- Variogram(fit, ..., collapse = "none")$dist
  v <- if (length(unique(distances)) <= bins) Variogram(fit, ...) else
    Variogram(fit, ..., breaks = c(0, quantile(distances, (1:bins) / bins)))
  golden(paste0("diagnostics/variogram/", name),
         list(distance = v$dist, semivariance = v$variog, pairs = v$n.pairs))
}
wheat <- dataset("Wheat2")
plain <- gls(yield ~ variety - 1, wheat)
store("wheat", plain, form = ~ latitude + longitude)
store("wheat_near", plain, form = ~ latitude + longitude, maxDist = 32, bins = 5)
spatial <- gls(yield ~ variety - 1, wheat, corExp(8, form = ~ latitude + longitude, fixed = TRUE))
store("wheat_spatial", spatial)
store("wheat_normalized", spatial, resType = "normalized")

rats <- dataset("BodyWeight")
rats$Diet <- factor(rats$Diet)
rats$Rat <- factor(rats$Rat)
store("rats", gls(weight ~ Time * Diet, rats), form = ~ Time | Rat)
modelled <- gls(weight ~ Time * Diet, rats, corCAR1(0.9, form = ~ Time | Rat, fixed = TRUE),
                varPower(form = ~ Time, fixed = 0.2))
store("rats_modelled", modelled, form = ~ Time | Rat)
