# Prints the seconds of one fit by cv.glmnet or betareg, on rows in memory.
# Usage: regression.R glmnet|betareg TERMS VISITS_CSV
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(arguments[1], character.only = TRUE))
visits <- read.csv(arguments[3], stringsAsFactors = TRUE)

if (arguments[1] == "glmnet") {
  design <- sparse.model.matrix(reformulate(arguments[2]), visits)[, -1]
  timing <- system.time(cv.glmnet(design, visits$bought, family = "binomial"))
} else {
  timing <- system.time(betareg(as.formula(paste("rate ~", arguments[2])), visits))
}
cat(timing[["elapsed"]])
