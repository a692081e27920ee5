# Prints the worst bulk ESS over the population's means and sds, and the CPU seconds after the
# warm-up, of one chain. The CSV holds the user (from 1), the outcome and the covariates.
#   Rscript mixture.R bayesm CSV SEGMENTS WARMUP DRAWS
#   Rscript mixture.R stan   CSV PROGRAM  WARMUP DRAWS
arguments <- commandArgs(TRUE)
rows <- read.csv(arguments[2])
x <- as.matrix(rows[-(1:2)])
warmup <- as.integer(arguments[4])
count <- as.integer(arguments[5])
set.seed(1)

# bayesm's defaults are the prior that attrib names after it. Not converting is a choice with x = 0.
by_bayesm <- function(segments, thin = 5) {
    choices <- lapply(unname(split(seq_len(nrow(x)), rows[[1]])), function(own)
        list(y = ifelse(rows[[2]][own] == 1, 1, 2), X = kronecker(x[own, , drop = FALSE], c(1, 0))))
    run <- function(iterations) {
        spent <- system.time(capture.output(fit <- bayesm::rhierMnlRwMixture(
            list(p = 2, lgtdata = choices), list(ncomp = segments), list(R = iterations, keep = thin, nprint = 0))))
        list(mix = fit$nmix, seconds = spent[["user.self"]])
    }
    setup <- run(thin)$seconds
    fit <- run(warmup + count)
    draws <- sapply(warmup / thin + seq_len(count / thin), function(draw) {
        sizes <- fit$mix$probdraw[draw, ]
        means <- sapply(fit$mix$compdraw[[draw]], function(part) part$mu)
        variances <- sapply(fit$mix$compdraw[[draw]], function(part) colSums(solve(part$rooti)^2))
        c(means %*% sizes, sqrt((variances + means^2) %*% sizes - (means %*% sizes)^2))
    })
    list(draws = t(draws), seconds = (fit$seconds - setup) * count / (warmup + count))
}

by_stan <- function(program) {
    list_of <- function(values) paste0("[", paste(values, collapse = ","), "]")
    input <- tempfile(fileext = ".json")
    output <- tempfile(fileext = ".csv")
    writeLines(sprintf('{"n_rows": %d, "n_users": %d, "width": %d, "user": %s, "y": %s, "x": %s}', nrow(x),
                       max(rows[[1]]), ncol(x), list_of(rows[[1]]), list_of(rows[[2]]), list_of(apply(x, 2, list_of))), input)
    spent <- system.time(system2(program, stdout = FALSE, stderr = FALSE, sprintf(
        "sample num_warmup=%d num_samples=%d save_warmup=1 init=0.1 random seed=1 data file=%s output file=%s",
        warmup, count, input, output)))
    chain <- read.csv(output, comment.char = "#")
    kept <- chain[-seq_len(warmup), ]
    list(draws = kept[grep("^(means|sds)", names(kept))],
         seconds = spent[["user.child"]] * sum(kept$n_leapfrog__) / sum(chain$n_leapfrog__))
}

result <- if (arguments[1] == "bayesm") by_bayesm(as.integer(arguments[3])) else by_stan(arguments[3])
cat(min(suppressWarnings(apply(result$draws, 2, posterior::ess_bulk))), result$seconds, "\n")
