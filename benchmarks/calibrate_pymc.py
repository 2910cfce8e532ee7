"""The model with Peritus's default priors in PyMC, non-centred, sampled by nutpie in one chain.

It leaves out the limits on δ and τ for unknown truths, which would only slow a gradient sampler.
Arguments: trials.csv, "known" or "unknown", warm-up, draws, and the CSV to write. Prints CPU seconds,
without the time to compile.
"""

import sys
import time

import numpy as np
import nutpie
import pandas as pd
import pymc as pm

source, truths, warmup, draws, target = sys.argv[1:]
trials = pd.read_csv(source)
unit, item = trials["unit"].to_numpy(), trials["item"].to_numpy()
group = trials.groupby("unit")["group"].first().to_numpy()
truth = trials.groupby("item")["truth"].first().to_numpy()

with pm.Model() as model:
    shape = (group.max() + 1, 3)
    centre = pm.Normal("centre", [1, 0, 3.5], [1, 1, 2])
    centre += pm.LogNormal("centre_sd", np.log([0.3, 0.5, 0.7]), 0.5) * pm.Normal("centre_z", shape=shape)
    spread = pm.Normal("spread", np.log([0.2, 0.4, 0.5]), 0.75)
    spread += pm.LogNormal("spread_sd", np.log([0.4] * 3), 0.5) * pm.Normal("spread_z", shape=shape)
    z = pm.Normal("z", shape=(len(group), 3))
    examiners = pm.Deterministic("examiners", centre[group] + (0.1 + pm.math.exp(spread))[group] * z)
    if truths == "known":
        odds = pm.math.constant(np.log(truth / (1 - truth)))
    else:
        crowd = trials.groupby("item")["response"].mean().to_numpy()
        odds = pm.Logistic("odds", shape=len(truth), initval=2 * np.log(crowd / (1 - crowd)))
    mu = pm.math.sigmoid(examiners[unit, 0] * odds[item] + examiners[unit, 1])
    scale = (pm.math.exp(examiners[:, 2] / 2) / np.sqrt(2))[unit]
    mass = (pm.math.erf(mu * scale) + pm.math.erf((1 - mu) * scale)) / scale
    pm.Potential("fit", (-(((trials["response"].to_numpy() - mu) * scale) ** 2) - pm.math.log(mass)).sum())

compiled = nutpie.compile_pymc_model(model)
began = time.process_time()
trace = nutpie.sample(
    compiled, draws=int(draws), tune=int(warmup), chains=1, cores=1, seed=1, progress_bar=False
)
seconds = time.process_time() - began
watched = ["examiners"] if truths == "known" else ["examiners", "odds"]
columns = np.hstack([trace.posterior[name].to_numpy().reshape(int(draws), -1) for name in watched])
pd.DataFrame(columns).to_csv(target, index=False)
print(seconds)
