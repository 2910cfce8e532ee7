"""The ability model in NumPyro, in one chain and in single precision.

Arguments: trials.csv, warm-up, draws, and the .npy file to write. Prints CPU seconds, without compiling.
"""

import sys
import time

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer import NUTS, init_to_value

from benchmarks.ability_peer_model import Trials, log_density, reported

source, warmup, count, target = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4]
trials = Trials(source)


def model():
    flat = dist.ImproperUniform(dist.constraints.real, (), (2,))
    item_mean, log_gap = numpyro.sample("item_mean", flat), numpyro.sample("log_gap", flat)
    sds = numpyro.sample("sds", dist.HalfNormal(jnp.array([1.5, 1.0, 0.5])))
    item_sd = numpyro.sample("item_sd", dist.HalfNormal(jnp.full(2, 3.0)))
    z = numpyro.sample("z", dist.Normal().expand((trials.units, 3)))
    items = numpyro.sample("items", dist.Normal(item_mean[trials.item_truth], item_sd[trials.item_truth]))
    numpyro.factor("fit", log_density(jnp, jax.nn.softplus, trials, item_mean, log_gap, sds, z, items))


start = {
    "item_mean": jnp.zeros(2),
    "log_gap": jnp.ones(2),
    "sds": jnp.full(3, 0.3),
    "item_sd": jnp.full(2, 2.0),
}
kernel = NUTS(model, init_strategy=init_to_value(values=start))
state = kernel.init(jax.random.PRNGKey(1), warmup, None, (), {})
step = jax.jit(lambda state: kernel.sample(state, (), {}))
jax.block_until_ready(step(step(state)))
began, kept = time.process_time(), []
for _ in range(warmup + count):
    state = jax.block_until_ready(step(state))
    kept.append(state.z)
seconds = time.process_time() - began
draws = {name: np.array([each[name] for each in kept[warmup:]], dtype=float) for name in state.z}
draws |= {name: np.exp(draws[name]) for name in ("sds", "item_sd")}
np.save(target, reported(trials, draws))
print(seconds)
