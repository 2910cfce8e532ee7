# The six models of Martire et al. (2018) in BayesFactor, at its default of 10,000 draws.
suppressMessages(library(BayesFactor))
trials <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
trials <- trials[!is.na(trials$est), ]
trials$error <- abs(trials$est - trials$true)
trials$Participant <- factor(trials$Participant)
fixed <- c("", "HandwritingExpert +", "US +", "HandwritingExpert + US +",
           "HandwritingExpert + US + HandwritingExpert:US +", "Condition +")
set.seed(1)
clock <- system.time(logs <- sapply(fixed, function(terms) {
  model <- as.formula(paste("error ~", terms, "Participant + Feature"))
  lmBF(model, trials, whichRandom = c("Participant", "Feature"), progress = FALSE)@bayesFactor$bf
}))
cat(clock[["elapsed"]], clock[["user.self"]] + clock[["sys.self"]], exp(logs[-1] - logs[1]), "\n")
