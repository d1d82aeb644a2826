"""The density of random soups in Life, after one generation and after many."""

import matplotlib.pyplot as plt
import numpy as np

import samebits

SIDE, SOUPS, GENERATIONS = 64, 16, 100
rng = np.random.default_rng(1)


def step(cells):
    """One generation of a stack of soups, each on a torus."""
    columns = cells + np.roll(cells, 1, 1) + np.roll(cells, -1, 1)
    block = columns + np.roll(columns, 1, 2) + np.roll(columns, -1, 2)
    return ((block == 3) | ((block == 4) & (cells == 1))).astype(np.uint8)


def density(cells):
    """The mean density of the soups, and its standard error."""
    each = cells.mean(axis=(1, 2))
    return each.mean(), each.std(ddof=1) / np.sqrt(SOUPS)


def expected(p):
    return 28 * p**3 * (1 - p) ** 5 * (3 - p)


draws = rng.random((SOUPS, SIDE, SIDE))
starts, first, late = np.arange(1, 10) / 10, {}, {}
for p in starts:
    cells = step((draws < p).astype(np.uint8))
    first[p] = density(cells)
    for _ in range(GENERATIONS - 1):
        cells = step(cells)
    late[p] = density(cells)

plt.rcParams["font.size"] = 8
figure, axes = plt.subplots(figsize=(8.6 / 2.54, 2.3), layout="constrained")
p = np.linspace(0, 1, 101)
axes.plot(p, expected(p), color="#14284b", linewidth=1, label="Equation (2)")
for found, t, marker, colour in (first, 1, "o", "#0072b2"), (late, GENERATIONS, "s", "#d55e00"):
    means, errors = np.transpose(list(found.values()))
    axes.errorbar(starts, means, errors, fmt=marker, ms=3, color=colour, label=f"$t = {t}$")
axes.set(xlabel="Initial density $p$", ylabel=r"Density $\rho$", xlim=(0, 1))
axes.spines[["top", "right"]].set_visible(False)
axes.legend(frameon=False)

samebits.record(side=SIDE, soups=SOUPS, generations=GENERATIONS, exact=expected(0.5))
samebits.record(first=first[0.5][0], first_err=first[0.5][1])
samebits.record(late=late[0.5][0], late_err=late[0.5][1])
