# Fits each set of studies with rma.glmm. Prints a row of results for each, and then the processor seconds.
suppressMessages(library(metafor))
counts <- read.csv(commandArgs(trailingOnly = TRUE)[1])
fit <- function(set) tryCatch({
  model <- rma.glmm(measure = "PLO", xi = set$k, ni = set$n, nAGQ = 25)
  with(predict(model, transf = plogis), c(pred, ci.lb, ci.ub, pi.lb, pi.ub, sqrt(model$tau2)))
}, error = function(e) rep(NaN, 6))
sets <- split(counts, counts$set)
invisible(fit(sets[[1]]))
used <- system.time(fits <- suppressMessages(suppressWarnings(sapply(sets, fit))))
cat(format(fits, digits = 10), used[["user.self"]] + used[["sys.self"]])
