"""Extrapolate the energy for each spin to an infinite lattice."""

import matplotlib.pyplot as plt
import numpy as np

import samebits

sweep = samebits.result("ising/runs")
runs, means = sweep["runs"], sweep["means"]
# The scatter of a run's mean falls roughly as the side grows, so large lattices weigh more.
line, covariance = np.polyfit(1 / runs["size"], runs["energy"], 1, w=runs["size"], cov=True)
samebits.record(limit=line[1], limit_err=np.sqrt(covariance[1, 1]))

plt.figure(figsize=(7, 3), layout="constrained")
plt.axhline(-np.sqrt(2), color="0.3", linestyle="--", label=r"Exact, $-\sqrt{2}$")
plt.plot([0, 0.13], np.polyval(line, [0, 0.13]), color="0.6", label="Fit")
plt.plot(1 / means["size"], means["energy"], "o", label="Simulation")
plt.xlim(0, 0.13)
plt.xlabel("1 / side of the lattice")
plt.ylabel("Energy for each spin")
plt.legend(loc="lower left")
plt.show()
