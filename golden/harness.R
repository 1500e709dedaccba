# Shared by the scripts in this folder, which run from the project's root.

# purereg sorts factor levels as R does in an English locale.
if (capabilities("ICU")) icuSetCollate(locale = "en_US")
stopifnot(identical(sort(c("B", "a", "A", "b")), c("a", "A", "b", "B")))

# Store what R computed as golden/values/<name>.json.
# `values` must all be compared by a test; `given` holds the inputs, such as a formula.
golden <- function(name, values, given = NULL) {
  packages <- sort(names(sessionInfo()$otherPkgs))
  versions <- lapply(setNames(nm = packages), function(p) as.character(packageVersion(p)))
  plain <- function(x) if (is.list(x)) lapply(x, plain) else unname(unclass(x))
  path <- file.path("golden", "values", paste0(name, ".json"))
  dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
  stored <- list(versions = c(R = as.character(getRversion()), versions),
                 given = plain(given), values = plain(values))
  jsonlite::write_json(stored, path, digits = I(17), auto_unbox = TRUE, na = "string", null = "null")
}

# Read a data set from the CSV file that purereg reads too.
dataset <- function(name) {
  paths <- file.path(c("purereg/data/sets", "golden/data"), paste0(name, ".csv"))
  path <- paths[file.exists(paths)][1]
  labelled <- startsWith(readLines(path, n = 1), '"",')
  read.csv(path, row.names = if (labelled) 1, check.names = FALSE, stringsAsFactors = TRUE)
}
