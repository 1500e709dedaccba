# R's side of the benchmarks: answer one JSON request on each line of standard input.
requests <- file("stdin", "r")
scope <- globalenv() # where emmeans looks for what a model was fitted to

read_columns <- function(path, rows, names, levels) {
  file <- file(path, "rb")
  on.exit(close(file))
  d <- as.data.frame(lapply(setNames(nm = names), function(name) readBin(file, "double", rows)))
  for (name in names(levels)) d[[name]] <- levels[[name]][d[[name]] + 1]
  d
}

# The same rule as `Stopwatch.least` in peers.py.
least_time <- function(code, budget, once, cpu) {
  run <- eval(str2lang(paste("function()", code)), scope)
  processor <- function() sum(proc.time()[-3])
  times <- c()
  began <- as.numeric(Sys.time())
  repeat {
    before <- if (cpu) processor()
    start <- Sys.time()
    scope$result <- run()
    end <- as.numeric(Sys.time())
    used <- if (cpu) processor() - before else 0
    # R counts processor time in whole milliseconds, which is too coarse for a short call.
    times <- c(times, if (used > 0.015) used else end - as.numeric(start))
    if (end - began > budget && (length(times) > 1 || times > once)) return(min(times))
  }
}

reply <- function(request) {
  if (!is.null(request$data)) scope$d <- do.call(read_columns, request$data)
  else if (!is.null(request$time)) return(do.call(least_time, request$time))
  else return(eval(parse(text = request$run), scope))
  0
}

while (length(line <- readLines(requests, n = 1))) {
  sink(nullfile()) # what a job prints is no part of the reply
  answer <- tryCatch(
    list(value = suppressMessages(suppressWarnings(reply(jsonlite::fromJSON(line))))),
    error = function(e) list(error = conditionMessage(e))
  )
  sink()
  cat(jsonlite::toJSON(answer, digits = I(17), na = "null"), "\n", sep = "")
  flush(stdout())
}
