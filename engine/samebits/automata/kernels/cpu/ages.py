"""Ages: for how many generations in a row a cell has ended in its present state, if not 0."""

from collections.abc import Iterator

import numpy as np

from samebits.automata.kernels.programs import MAX_AGE
from samebits.automata.kernels.simd.vectors import WIDTH, load, repeat, store
from samebits.base.arrays import Bytes, Cells
from samebits.base.jit import inline, kernel


@inline
def age_line(before: Cells, after: Cells, ages: Bytes) -> None:
    """Bring ages on by one generation."""
    for i in range(ages.size):
        age = older(ages[i], 1) if after[i] == before[i] else np.uint8(1)
        ages[i] = age if after[i] else np.uint8(0)


@kernel
def age_cells(before: Cells, after: Cells, ages: Bytes) -> None:
    """Bring ages on by one generation, and `before` up to date."""
    age_line(before, after, ages)
    for i in range(ages.size):
        before[i] = after[i]


@inline
def older(age: np.uint8, generations: int) -> np.uint8:
    return np.uint8(min(age, np.uint8(MAX_AGE - generations)) + np.uint8(generations))


@kernel
def age_unchanged(cells: Cells, ages: Bytes, generations: int) -> None:
    """Bring on the ages of cells that have not changed. Those may date from long before."""
    for i in range(ages.size):
        ages[i] = older(ages[i], generations) if cells[i] else np.uint8(0)


@inline
def note_runs(before: Bytes, after: Bytes, notes: Bytes, at: int, left: int) -> None:
    """Record two generations of a plane of flags, with an even number `left` to go.

    A flag says that a cell of two states is alive, or that one of more is unchanged. At the end,
    the even planes of `notes` spell in binary how many generations were left when each flag was
    last clear, which gives the age. Bit b of `left` holds still for 2^b generations, so
    plane 2b needs writing only that often, from whether a flag was set in all of them. Plane
    2b - 1 keeps that answer for the next bit. A generation thus touches a bit and a half on
    average, where a counter would touch eight.
    """
    bits = (notes.shape[0] + 1) // 2
    last = 1
    while last < bits and not left >> last & 1:
        last += 1
    every = repeat(-1)
    for i in range(0, after.size, WIDTH):
        earlier, lived = load(before, i), load(after, i)
        store(notes[0], at + i, (load(notes[0], at + i) | (earlier ^ every)) & lived)
        lived = lived & earlier
        for b in range(1, last):
            store(notes[2 * b], at + i, load(notes[2 * b], at + i) & lived)
            lived = lived & load(notes[2 * b - 1], at + i)
        if last < bits:
            store(notes[2 * last], at + i, load(notes[2 * last], at + i) | (lived ^ every))
            store(notes[2 * last - 1], at + i, lived)


def in_turns(cells: Cells, ages: Bytes | None, generations: int) -> Iterator[int]:
    """Counts of generations for the caller to run on `cells`, between which `ages` are kept."""
    aged = 0 if ages is None else min(generations, MAX_AGE)
    if generations > aged:
        yield generations - aged
    if ages is not None:
        before = cells.copy()
        for _ in range(aged):
            yield 1
            age_cells(before, cells, ages)
