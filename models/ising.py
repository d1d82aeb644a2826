"""The Ising model on a square torus, sampled by the cluster algorithm of Swendsen and Wang."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from samebits.models import Streams, maths

CRITICAL = 2.269185314213022  # 2 / ln(1 + sqrt 2), from Kramers and Wannier
UPDATES_IN_A_STEP, STEPS_TO_SETTLE = 20, 5


@njit
def root_of(parents: NDArray[np.int64], site: int) -> int:
    while parents[site] != site:
        parents[site] = parents[parents[site]]
        site = parents[site]
    return site


@njit
def flip_clusters(spins: NDArray[np.int8], draws: NDArray[np.float64], bond: float) -> None:
    """Join equal neighbours with the chance `bond`, and give each cluster a new spin at random."""
    size = len(spins)
    parents = np.arange(size * size)
    for y in range(size):
        for x in range(size):
            for way, (v, u) in enumerate(((y, (x + 1) % size), ((y + 1) % size, x))):
                if spins[y, x] == spins[v, u] and draws[way, y, x] < bond:
                    parents[root_of(parents, y * size + x)] = root_of(parents, v * size + u)
    for site in range(size * size):
        root = root_of(parents, site)
        spins[site // size, site % size] = 1 if draws[2, root // size, root % size] < 0.5 else -1


class Ising:
    """Its measures are means for each spin, over all updates after the first few steps."""

    version = 1

    def __init__(self, streams: Streams, size: int = 32, temperature: float = CRITICAL) -> None:
        self.draws, self.temperature = streams["clusters"], temperature
        self.bond = 1 - float(maths.exp(-2 / temperature))
        self.spins = np.ones((size, size), np.int8)
        self.steps = self.samples = self.absolute = self.squares = self.bonds = 0

    def step(self) -> None:
        self.steps, spins = self.steps + 1, self.spins
        for _ in range(UPDATES_IN_A_STEP):
            flip_clusters(spins, self.draws.uniform(size=(3, *spins.shape)), self.bond)
            if self.steps > STEPS_TO_SETTLE:
                total, neighbours = int(spins.sum()), np.roll(spins, 1, 0) + np.roll(spins, 1, 1)
                self.samples += 1
                self.absolute += abs(total)
                self.squares += total * total
                self.bonds += int((spins * neighbours).sum())

    def state(self) -> tuple[NDArray[np.int8], int, int, int]:
        return self.spins, self.absolute, self.squares, self.bonds

    def measures(self) -> dict[str, float]:
        count = max(self.samples, 1) * self.spins.size
        return {
            "magnetisation": self.absolute / count,
            "susceptibility": self.squares / count / self.temperature,
            "energy": -self.bonds / count,
        }

    def picture(self) -> NDArray[np.uint8]:
        return (self.spins > 0).astype(np.uint8)
