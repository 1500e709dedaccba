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

# It stops by the rule of `Stopwatch.is_enough` in peers.py.
least_time <- function(code, budget, once, cpu) {
  run <- compiler::cmpfun(eval(str2lang(paste("function()", code)), scope))
  processor <- function() sum(proc.time()[-3])
  times <- used <- c()
  repeat {
    before <- processor()
    start <- as.numeric(Sys.time())
    scope$result <- run()
    times <- c(times, as.numeric(Sys.time()) - start)
    used <- c(used, processor() - before)
    # R counts processor time in whole milliseconds, and so may be one short.
    least <- min(times, if (cpu && min(used) > 0.001) min(used) + 0.001)
    if (length(times) * least > if (length(times) == 1) once else budget) return(least)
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
