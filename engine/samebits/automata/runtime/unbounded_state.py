"""A state on the open plane, whose fields are trees."""

import dataclasses
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from samebits.automata.kernels.programs import Contents
from samebits.automata.kernels.unbounded import merging
from samebits.automata.kernels.unbounded.stepping import TreeContents
from samebits.automata.kernels.unbounded.store import Quadtree
from samebits.automata.kernels.unbounded.tree_statistics import Box, TreeStatistics, statistics_of
from samebits.automata.rules.form_states import Ants
from samebits.automata.runtime.state import Field, State
from samebits.automata.tilings.grid import Grid
from samebits.base.arrays import Cells, Ints
from samebits.base.errors import InputError

MAX_DENSE = 1 << 28
MAX_LISTED = 1 << 24


def sparse(field: Field) -> TreeContents:
    assert isinstance(field.contents, TreeContents)
    return field.contents


def points_of(census: TreeStatistics) -> Ints:
    """Rows of v, u, tile and state, in that order, from the corner of its bounds."""
    bounds = census.bounds or Box(0, 0, 0, 0)
    if census.population > MAX_LISTED or max(bounds.width, bounds.height) >> 60:
        raise InputError(f"this lists every cell, which is for at most {MAX_LISTED:,} of them")
    batches = [np.stack([v, u, tile, states], 1) for u, v, tile, states in census.points()]
    rows = np.concatenate([np.zeros((0, 4), np.int64), *batches])
    return rows[np.lexsort(rows.T[2::-1])]


def rectangle(tree: Quadtree, grid: Grid, corner: tuple[int, int], shrink: int = 0) -> Cells:
    """The cells that a grid would have, if its first unit cell lay at a place on the lattice."""
    (u, v), shifts = corner, grid.row_shifts(np.arange(grid.height))
    most, least = int(shifts.max(initial=0)), int(shifts.min(initial=0))
    cells = statistics_of(tree).read(
        Box(u - most, v, u + grid.width - least, v + grid.height), shrink
    )
    if most == least:
        return cells
    return np.stack(
        [row[:, most - own :][:, : grid.width] for row, own in zip(cells, shifts, strict=True)]
    )


class OpenState(State):
    grid: Grid

    @property
    def censuses(self) -> list[TreeStatistics]:
        return [statistics_of(sparse(field).cells) for field in self.fields]

    @property
    def population(self) -> int:
        return sum(census.population for census in self.censuses)

    @property
    def cycle_key(self) -> list[Cells | Ints]:
        digests = np.frombuffer(b"".join(self.hashed_parts(False)), np.uint8)
        return [digests, *(np.array(key, np.int64) for key in self.cycle_keys)]

    def has_cells_of(self, other: State) -> bool:
        pairs = zip(self.fields, other.fields, strict=True)
        return all(sparse(ours).cells.equals(sparse(theirs).cells) for ours, theirs in pairs)

    def hashed_parts(self, with_ages: bool) -> Iterator[Any]:
        for field in map(sparse, self.fields):
            for tree in (field.cells, field.ages)[: 1 + with_ages]:
                power = tree.level + tree.coding.side.bit_length() - 1
                yield struct.pack("<HQ", power, statistics_of(tree).digest)

    def snapshot(self) -> list[Any]:
        return [sparse(field).cells for field in self.fields]

    def changes_since(self, before: list[Any]) -> int:
        count = 0
        for was, now in zip(before, self.snapshot(), strict=True):
            other = merging.update_ages(was, now, now.store.tree(now.coding.ages), 0)
            count += (
                statistics_of(other).population + statistics_of(merging.erase(was, now)).population
            )
        return count

    def renew_ages(self, before: list[Any]) -> None:
        for i, field in enumerate(map(sparse, self.fields)):
            was = before[i] if i < len(before) else field.cells.store.tree(field.cells.coding)
            field.ages = merging.update_ages(was, field.cells, field.ages, 0)

    def counts(self) -> list[int]:
        return self.censuses[0].counts()

    def bounds(self, with_ants: bool = False) -> Box | None:
        """Of the non-zero cells, in a scene's x and y. Where rows lean, it has room to spare if
        the cells are too many to list."""
        boxes = [own for census in self.censuses if (own := self._upright(census))]
        for ants in self.ants if with_ants else ():
            boxes += [Box(x, y, x + 1, y + 1) for x, y, *_ in ants.rows.tolist()]
        for box in boxes[1:]:
            boxes[0] = box.union(boxes[0])
        return boxes[0] if boxes else None

    def _upright(self, census: TreeStatistics) -> Box | None:
        box, shift = census.bounds, self.grid.row_shift
        if box is None or not self.grid.unit.shear:
            return box
        if census.population > MAX_LISTED >> 2 or max(map(abs, box)) >> 40:
            ends = shift(box.top), shift(box.bottom - 1)
            return box._replace(left=box.left + min(ends), right=box.right + max(ends))
        x = np.concatenate(
            [u + self.grid.row_shifts(v + box.top) for u, v, _, _ in census.points()]
        )
        return box._replace(left=box.left + int(x.min()), right=box.left + int(x.max()) + 1)

    def bounded(self) -> State:
        """The rectangle that holds its non-zero cells."""
        box = self.bounds() or Box(0, 0, 0, 0)
        if self.grid.unit.shear and box.height:  # the rectangle's rows may be shifted otherwise
            box = box._replace(left=box.left - 1, right=box.right + 1)
        if box.width * box.height * self.grid.shape[1] > MAX_DENSE:
            raise InputError(
                f"its cells span {box.width:,} by {box.height:,}, and an array has at most "
                f"{MAX_DENSE:,}. Save it as a macrocell file"
            )
        return self.seen(box)

    def seen(self, box: Box, shrink: int = 0) -> State:
        """A part as a bounded state. The box counts in blocks of 2^shrink unit cells a side."""
        grid = dataclasses.replace(self.grid, width=box.width, height=box.height, boundary="dead")
        corner, fields, automata = (box.left - self.grid.row_shift(box.top), box.top), [], []
        for field in self.fields:
            cells, ages = (rectangle(t, grid, corner, shrink).ravel() for t in sparse(field).trees)
            fields.append(
                dataclasses.replace(field, contents=Contents((cells, ages.view(np.uint8))))
            )
        for automaton in self.automata:
            if isinstance(ants := automaton.form_state, Ants):
                rows = ants.rows.tolist()
                moved = ((self.local(x, y, box, shrink), pose) for x, y, *pose in rows)
                visible = Ants([(*place, *pose) for place, pose in moved if place])
                automaton = dataclasses.replace(automaton, form_state=visible)
            automata.append(automaton)
        return State(grid, self.seed, self.generation, self.progress, fields, automata, self.added)

    def local(self, x: int, y: int, box: Box, shrink: int) -> tuple[int, int] | None:
        """Where a unit cell is in what is `seen`, if it is."""
        shift = self.grid.row_shift
        row = (y >> shrink) - box.top
        column = (x - shift(y) >> shrink) - box.left + shift(box.top) + shift(row)
        return (column, row) if 0 <= column < box.width and 0 <= row < box.height else None
