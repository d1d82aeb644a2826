"""Fit the powers by which susceptibility and magnetisation depend on the lattice's side."""

import matplotlib.pyplot as plt
import numpy as np

import samebits

sweep = samebits.result("ising/runs")
runs, means = sweep["runs"], sweep["means"]
figure, panels = plt.subplots(1, 2, figsize=(7, 3), layout="constrained")
fits = {}
for axes, name in zip(panels, ("susceptibility", "magnetisation"), strict=True):
    (slope, intercept), covariance = np.polyfit(
        np.log(runs["size"]), np.log(runs[name]), 1, cov=True
    )
    fits[name] = slope, np.sqrt(covariance[0, 0])
    axes.loglog(means["size"], np.exp(intercept) * means["size"] ** slope, color="0.6")
    axes.loglog(means["size"], means[name], "o")
    axes.set(xlabel="Side of the lattice", ylabel=name.capitalize())
    axes.set_xticks(means["size"], means["size"])
    axes.set_xticks([], minor=True)

gamma, gamma_err = fits["susceptibility"]
slope, beta_err = fits["magnetisation"]
sizes = {name: means[name] for name in ("size", "susceptibility", "magnetisation", "energy")}
samebits.record(gamma=gamma, gamma_err=gamma_err, beta=-slope, beta_err=beta_err, sizes=sizes)
plt.show()
