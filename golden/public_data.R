# Export the public data sets that the golden tests fit, and list where each comes from.
sources <- list(
  datasets = c("airquality", "attitude", "cars", "ChickWeight", "iris", "LifeCycleSavings",
               "longley", "mtcars", "PlantGrowth", "stackloss", "swiss", "ToothGrowth", "trees",
               "warpbreaks", "beaver1", "LakeHuron", "Nile", "lh"),
  MASS = c("hills", "phones", "whiteside", "topo"),
  nlme = c("BodyWeight", "Orthodont", "Ovary", "Wheat2", "Dialyzer", "Machines", "Oats", "Rail",
           "ergoStool", "Soybean"),
  carData = c("Duncan", "Prestige"),
  robustbase = c("aircraft", "cloud", "coleman", "delivery", "education", "hbk", "heart",
                 "pension", "phosphor", "salinity", "starsCYG", "telef", "wood")
)

credits <- character()
for (package in names(sources)) {
  for (name in sources[[package]]) {
    data(list = if (name == "beaver1") "beavers" else name, package = package)
    x <- get(name)
    x <- if (is.ts(x)) data.frame(time = c(time(x)), value = c(x)) else as.data.frame(x)
    labelled <- anyNA(suppressWarnings(as.numeric(rownames(x))))
    write.csv(x, file.path("golden", "data", paste0(name, ".csv")), row.names = labelled)
  }
  about <- packageDescription(package)
  credits <- c(credits, sprintf("| `%s` %s | %s | %s |", package, about$Version,
                                gsub("|", "or", about$License, fixed = TRUE),
                                paste(sources[[package]], collapse = ", ")))
}

writeLines(c(
  "# Data for the golden tests", "",
  "`golden/public_data.R` exports these from R packages, and writes this page. Each set's help page",
  "in its package credits the people who collected it. Other files here are simulated by the script",
  "that uses them.", "",
  "| Package | Terms | Data sets |", "|---|---|---|", credits
), file.path("golden", "data", "README.md"))
