"""The ability model in PyMC, sampled by nutpie in one chain.

Arguments: trials.csv, warm-up, draws, and the .npy file to write. Prints CPU seconds, without compiling.
"""

import sys
import time

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt

from benchmarks.ability_peer_model import Trials, log_density, reported

source, warmup, count, target = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4]
trials = Trials(source)

with pm.Model() as model:
    item_mean, log_gap = pm.Flat("item_mean", shape=2), pm.Flat("log_gap", shape=2, initval=np.ones(2))
    sds = pm.HalfNormal("sds", np.array([1.5, 1.0, 0.5]))
    item_sd = pm.HalfNormal("item_sd", 3.0, shape=2)
    z = pm.Normal("z", shape=(trials.units, 3))
    items = pm.Normal("items", item_mean[trials.item_truth], item_sd[trials.item_truth])
    pm.Potential("fit", log_density(pt, pt.softplus, trials, item_mean, log_gap, sds, z, items))

compiled = nutpie.compile_pymc_model(model)
began = time.process_time()
trace = nutpie.sample(compiled, draws=count, tune=warmup, chains=1, cores=1, seed=1, progress_bar=False)
seconds = time.process_time() - began
np.save(
    target, reported(trials, {each.name: trace.posterior[each.name].to_numpy()[0] for each in model.free_RVs})
)
print(seconds)
