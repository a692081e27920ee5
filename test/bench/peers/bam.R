# Prints the seconds that mgcv's discrete bam takes for five curves of 30 knots, with the rows in memory.
# Usage: Rscript bam.R CSV
rows <- as.data.frame(data.table::fread(commandArgs(trailingOnly = TRUE)[1]))
rows$time <- as.numeric(rows$day)
curves <- sprintf("s(time, by = %s, bs = 'ps', k = 34, m = c(2, 1))", c("NA", "x1", "x2", "x3", "x4"))
formula <- reformulate(curves, "y")
invisible(loadNamespace("mgcv"))
cat(system.time(mgcv::bam(formula, data = rows, discrete = TRUE, nthreads = parallel::detectCores()))[[3]])
