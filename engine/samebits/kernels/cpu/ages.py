"""Ages: for how many generations in a row a cell has ended in its present state, if not 0."""

import numpy as np

from samebits.arrays import Bytes
from samebits.jit import inline, kernel
from samebits.kernels.cpu.vector import WIDTH, load, repeat, store

MAX_AGE = 255


@inline
def age_line(before: Bytes, after: Bytes, ages: Bytes) -> None:
    """Bring ages on by one generation."""
    for i in range(ages.size):
        age = older(ages[i], 1) if after[i] == before[i] else np.uint8(1)
        ages[i] = age if after[i] else np.uint8(0)


@kernel
def age_cells(before: Bytes, after: Bytes, ages: Bytes) -> None:
    """Bring ages on by one generation, and `before` up to date."""
    age_line(before, after, ages)
    for i in range(ages.size):
        before[i] = after[i]


@inline
def older(age: np.uint8, generations: int) -> np.uint8:
    return np.uint8(min(age, np.uint8(MAX_AGE - generations)) + np.uint8(generations))


@kernel
def age_unchanged(ages: Bytes, generations: int) -> None:
    """Bring on the ages of cells that have not changed."""
    for i in range(ages.size):
        ages[i] = older(ages[i], generations) if ages[i] else np.uint8(0)


@inline
def note_deaths(alive: Bytes, notes: Bytes, at: int, left: int) -> None:
    """Record which packed cells are dead with `left` generations to go.

    At the end, the even planes of `notes` spell in binary how many generations were left when
    each cell was last dead, which is its age. Bit b of `left` holds still for 2^b generations, so
    plane 2b needs writing only that often, from whether a cell lived through all of them. Plane
    2b + 1 keeps that answer for the next bit. A generation thus touches two bits on average,
    where a counter would touch eight.
    """
    bits, size = notes.shape[0] // 2, alive.size
    last = 0
    while last < bits and not left >> last & 1:
        last += 1
    for i in range(0, size, WIDTH):
        lived = load(alive, i)
        for b in range(last):
            store(notes[2 * b], at + i, load(notes[2 * b], at + i) & lived)
            lived = lived & load(notes[2 * b + 1], at + i)
        if last < bits:
            store(notes[2 * last], at + i, load(notes[2 * last], at + i) | (lived ^ repeat(-1)))
            store(notes[2 * last + 1], at + i, lived)
