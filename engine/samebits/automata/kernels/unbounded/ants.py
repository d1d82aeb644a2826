"""Ants on the open plane: windows about them alone, for as long as they keep clear of the rims."""

import numpy as np

from samebits.automata.kernels.neighbourhoods import reach_of
from samebits.automata.kernels.programs import Program
from samebits.automata.kernels.unbounded import building, merging, partition
from samebits.automata.kernels.unbounded.building import Batch
from samebits.automata.kernels.unbounded.partition import Piece
from samebits.automata.kernels.unbounded.store import Tree
from samebits.automata.kernels.unbounded.windows import Stepped, Window, Windows
from samebits.automata.rules.form_states import Ants
from samebits.base.arrays import Ints

_MARGIN, _FEWEST_STEPS, _MOST_TURNS = 128, 32, 2000


def walk(windows: Windows, program: Program, cells: Tree, ages: Tree | None, most: int) -> Stepped:
    ants, side, plane, done = program.state, cells.coding.side, windows.plane, 0
    assert isinstance(ants, Ants)
    reach, groups = reach_of(program.form, plane), []
    places = np.stack([ants.x - plane.shifts(ants.y), ants.y], 1)
    for coarse in partition.apart(places // side, _MARGIN * reach // side) if len(places) else ():
        box = coarse.fine(side)
        groups.append((windows.open(Piece(box, box), cells, ages), partition.inside(places, box)))
    for _ in range(_MOST_TURNS):
        steps = min([most - done, *(_room(window, places[own]) // reach for window, own in groups)])
        if done == most or steps < min(_FEWEST_STEPS, most - done):
            break
        for window, own in groups:
            group = Ants(ants.rows[own])
            places[own] = _wander(window, program, group, places[own], steps)
            ants.rows[own] = group.rows
        done += steps
    ants.x[:], ants.y[:] = places[:, 0] + plane.shifts(places[:, 1]), places[:, 1]
    results = [window.results() for window, _ in groups]
    if ages is not None:
        ages = _replaced(merging.aged(cells, cells, ages, done), [own[1] for own in results])
    return _replaced(cells, [own[0] for own in results]), ages, done


def _room(window: Window, places: Ints) -> int:
    box = window.piece.read
    return int(min((places - box[:2]).min(), (box[2:] - places - 1).min()))


def _wander(window: Window, program: Program, ants: Ants, places: Ints, steps: int) -> Ints:
    """Step ants that are at `places` on the lattice, and give their new places there."""
    corner, width = window.piece.read[:2], window.cells.shape[2]
    u, v = (places - corner).T
    ants.x[:], ants.y[:] = (u + window.shifts[v]) % width, v
    window.run(program._replace(state=ants), steps)
    return np.asarray(np.stack([(ants.x - window.shifts[ants.y]) % width, ants.y], 1) + corner)


def _replaced(tree: Tree, batches: list[Batch]) -> Tree:
    whole = ((x, y, np.full_like(leaves, 0xFF)) for x, y, leaves in batches)
    emptied = merging.erased(tree, building.from_leaves(tree.store, tree.coding, whole))
    return merging.over(emptied, building.from_leaves(tree.store, tree.coding, batches))
