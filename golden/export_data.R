# Write the bundled data sets. purereg/data/sets/README.md credits their sources.

export <- function(name, data, row.names = FALSE) {
  write.csv(data, file.path("purereg/data/sets", paste0(name, ".csv")), row.names = row.names)
}

export("gala", faraway::gala, row.names = TRUE)
export("globwarm", faraway::globwarm, row.names = TRUE) # R names these rows by their year
export("oatvar", transform(faraway::oatvar, variety = paste0("V", variety))) # text, so a factor

children <- split(HistData::Galton$child, HistData::Galton$parent)
export("galton", data.frame(parent = as.numeric(names(children)),
                            offspring = round(sapply(children, mean), 1),
                            n = lengths(children)))
