# Seconds of CPU for one pROC call on one examiner's 24 ratings.
suppressMessages(library(pROC))
set.seed(1)
calls <- 3000
truth <- rep(0:1, each = 12)
ratings <- matrix(sample(12, 24 * calls, replace = TRUE), 24)
spent <- system.time(
  for (i in seq_len(calls)) roc(truth, ratings[, i], levels = 0:1, direction = "<", quiet = TRUE)$auc
)
cat((spent[["user.self"]] + spent[["sys.self"]]) / calls)
