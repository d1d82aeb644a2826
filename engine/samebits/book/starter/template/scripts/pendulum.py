"""Find the acceleration of gravity from made-up timings of a pendulum."""

import matplotlib.pyplot as plt
import numpy as np

import samebits

length, period = np.loadtxt("data/pendulum.csv", delimiter=",", skiprows=1, unpack=True)
slope = (length * period**2).sum() / (length**2).sum()
samebits.record(g=round(4 * np.pi**2 / slope, 2))

figure, axes = plt.subplots(figsize=(5, 3.2), layout="constrained")
axes.plot(length, period**2, "o", label="measured")
axes.plot(length, slope * length, label="fitted")
axes.set(xlabel="length (m)", ylabel="period squared (s²)")
axes.legend()
plt.show()
