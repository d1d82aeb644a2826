"""Prints the seconds of CAX's quickest step of Lenia on a torus, and saves its first step.

The arguments are a folder that has start.npy, the radius, the steps and the count of cores.
"""

import os
import sys
import time

import jax
import jax.numpy as jnp
import numpy as np
from cax.cs import lenia

folder, (radius, steps, cores) = sys.argv[1], map(int, sys.argv[2:])
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])  # JAX has no threads yet
state, one, times = jnp.load(f"{folder}/start.npy")[..., None], jnp.ones(1), []
rule = lenia.LeniaRuleParams(
    channel_source=jnp.zeros(1, int),
    channel_target=jnp.zeros(1, int),
    weight=one,
    kernel_params=lenia.LeniaKernelParams(r=one, beta=jnp.ones((1, 1))),
    growth_params=lenia.LeniaGrowthParams(mean=0.15 * one, std=0.015 * one),
)
world = lenia.Lenia(
    spatial_dims=state.shape[:2],
    channel_size=1,
    R=radius,
    T=10,
    kernel_fn=lenia.polynomial_kernel_fn,
    rule_params=rule,
)
np.save(f"{folder}/first.npy", world(state)[..., 0])
for _ in range(4):
    began = time.perf_counter()
    jax.block_until_ready(world(state, num_steps=steps))
    times.append(time.perf_counter() - began)
print(min(times) / steps)
