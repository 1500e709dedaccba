# Write each data set of advice_labels.csv, from the R package that publishes it, into a folder.
#
#     Rscript benchmarks/advice_data.R benchmarks/advice_labels.csv FOLDER

arguments <- commandArgs(trailingOnly = TRUE)
sets <- read.csv(arguments[1])
for (i in seq_len(nrow(sets))) {
  found <- new.env()
  data(list = sets$data[i], package = sets$package[i], envir = found)
  file <- file.path(arguments[2], paste0(sets$package[i], ".", sets$data[i], ".csv"))
  write.csv(as.data.frame(found[[sets$data[i]]]), file, row.names = FALSE)
}
