# The appendix of Martire et al. (2018) in JAGS, one chain.
# Arguments: trials.csv, "known" or "unknown", warm-up, draws, and the CSV to write. Prints CPU seconds.
suppressMessages(library(rjags))
arguments <- commandArgs(trailingOnly = TRUE)
trials <- read.csv(arguments[1])
known <- arguments[2] == "known"
model <- "model {
  for (t in 1:length(y)) {
    y[t] ~ dnorm(ilogit(delta[unit[t]] * odds[item[t]] + bias[unit[t]]), tau[unit[t]]) T(0, 1)
  }
  for (k in 1:items) { x[k] ~ dunif(0, 1); odds[k] <- logit(x[k]) }
  for (i in 1:length(group)) {
    delta[i] ~ dnorm(m[group[i], 1], m[group[i], 4] + 0.0001) T(0, 1)
    criterion[i] ~ dnorm(m[group[i], 2], m[group[i], 5] + 0.0001) T(0, 1)
    tau[i] ~ dnorm(m[group[i], 3], m[group[i], 6] + 0.0001) T(0, )
    bias[i] <- logit(criterion[i])
  }
  for (g in 1:groups) {
    for (j in 1:2) { m[g, j] ~ dnorm(top[j], precision[j] + 0.0001) T(0, 1) }
    for (j in 3:6) { m[g, j] ~ dnorm(top[j], precision[j] + 0.0001) T(0, ) }
  }
  for (j in 1:2) { top[j] ~ dunif(0, 1) }
  for (j in 3:6) { top[j] ~ dgamma(0.01, 0.01) }
  for (j in 1:6) { precision[j] ~ dgamma(0.01, 0.01) }
}"
data <- list(
  y = trials$response, unit = trials$unit + 1, item = trials$item + 1, items = max(trials$item) + 1,
  group = as.vector(tapply(trials$group, trials$unit, min)) + 1, groups = max(trials$group) + 1
)
if (known) data$x <- as.vector(tapply(trials$truth, trials$item, min))
seed <- list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = 1)
chain <- jags.model(textConnection(model), data, seed, n.adapt = 0, quiet = TRUE)
seconds <- system.time({
  adapt(chain, as.integer(arguments[3]), end.adaptation = TRUE, progress.bar = "none")
  watched <- c("delta", "criterion", "tau", if (!known) "x")
  draws <- coda.samples(chain, watched, as.integer(arguments[4]), progress.bar = "none")
})
write.csv(as.matrix(draws), arguments[5], row.names = FALSE)
cat(seconds[["user.self"]] + seconds[["sys.self"]])
