"""Life on a million cells of 3.6.3.6, against a scipy.sparse product."""

from pathlib import Path

import numpy as np
from scipy import sparse

import samebits
from benchmarks.measuring import race, report, timed
from samebits.tilings.grid import Grid

SIZE = (577, 578)


def main(folder: Path) -> None:
    tiling = {"family": "3.6.3.6", "size": SIZE, "boundary": "wrap"}
    world = samebits.load(
        {"tiling": tiling, "automata": [{"rule": "Life", "start": {"random": 0.35}}]}
    )
    table = Grid("3.6.3.6", *SIZE, "wrap").neighbours("touch", np.arange(SIZE[1]))
    rows, slots = np.nonzero(table >= 0)
    where = rows.astype(np.int32), table[rows, slots].astype(np.int32)
    graph = sparse.csr_array((np.ones(len(rows), np.uint8), where))

    def step(cells: np.ndarray) -> np.ndarray:
        # Bytes throughout, and no lookup table: a count of 3, or of 2 on a live cell.
        return (((graph @ cells) | cells) == 3).view(np.uint8)

    cells = world.cells.copy()
    assert np.array_equal(step(step(cells)), world.step(2).cells)
    run, single, theirs = race(
        timed(lambda: world.step(1000), per=1000),
        timed(lambda: [world.step() for _ in range(50)], per=50),
        timed(lambda: [step(cells) for _ in range(20)], per=20),
    )
    report(
        "Life on a million cells of 3.6.3.6, a generation of 1,000", run, "scipy.sparse", theirs, 40
    )
    report("The same, one `step()` at a time", single, "scipy.sparse", theirs)
