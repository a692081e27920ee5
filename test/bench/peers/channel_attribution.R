# Prints the least seconds that ChannelAttribution takes for paths that it holds in memory.
# Usage: channel_attribution.R PATHS_CSV ORDER RUNS
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(ChannelAttribution))
paths <- read.csv(arguments[1])

fit <- function() {
  markov_model(paths, "path", "conversions", "value", "non_conversions",
               order = as.integer(arguments[2]), ncore = parallel::detectCores(), verbose = FALSE, flg_pro = FALSE)
}
cat(min(replicate(as.integer(arguments[3]), system.time(capture.output(fit()))[["elapsed"]])))
