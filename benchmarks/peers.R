# R's side of the benchmarks: answer one JSON request on each line of standard input.
requests <- file("stdin", "r")
scope <- new.env()

read_columns <- function(path, rows, names) {
  columns <- file(path, "rb")
  on.exit(close(columns))
  as.data.frame(lapply(setNames(nm = names), function(name) readBin(columns, "double", rows)))
}

measure <- function(code, budget) {
  run <- eval(str2lang(paste("function()", code)), scope)
  seconds <- function() {
    start <- Sys.time()
    scope$result <- run()
    as.numeric(Sys.time() - start, units = "secs")
  }
  before <- sum(gc(reset = TRUE)[, 2])
  times <- seconds()
  peak <- sum(gc()[, 6]) - before
  while (sum(times) < budget || length(times) < 3) times <- c(times, seconds())
  list(seconds = min(times), megabytes = peak)
}

while (length(line <- readLines(requests, n = 1))) {
  request <- jsonlite::fromJSON(line)
  reply <- tryCatch(suppressMessages(suppressWarnings({
    if (!is.null(request$path)) scope$d <- read_columns(request$path, request$rows, request$names)
    if (!is.null(request$time)) measure(request$time, request$budget)
    else list(value = eval(parse(text = request$run), scope))
  })), error = function(e) list(error = conditionMessage(e)))
  cat(jsonlite::toJSON(reply, digits = I(17), na = "null"), "\n", sep = "")
  flush(stdout())
}
