# Fits one ordinal model with clmm, and prints its processor seconds and log likelihood.
suppressMessages(library(ordinal))
arguments <- commandArgs(trailingOnly = TRUE)
trials <- read.csv(arguments[1], colClasses = c(examiner = "factor", item = "factor"))
trials$y <- ordered(trials$y)
formula <- as.formula(paste("y ~", arguments[2], "+ (1 + s | examiner) + (1 | item)"))
used <- system.time(model <- clmm(formula, trials, link = "probit"))
cat(used[["user.self"]] + used[["sys.self"]], format(logLik(model)[1], nsmall = 4))
