"""Putting a start on a field of the open plane.

A tiling's size there only positions starts: they are centred on it, and a random one fills it.
"""

import dataclasses
import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from msgspec.structs import replace

from samebits.automata.kernels.unbounded import building, merging
from samebits.automata.kernels.unbounded.stepping import TreeContents
from samebits.automata.kernels.unbounded.store import Quadtree
from samebits.automata.kernels.unbounded.tree_statistics import Box, statistics_of
from samebits.automata.patterns import pattern_files, rle_kernels
from samebits.automata.patterns.macrocell import Macrocell
from samebits.automata.patterns.rle import Pattern
from samebits.automata.rules.form_states import Pile
from samebits.automata.runtime.starts.bounded import BoundedPlacer, Placer, ant_row, cell_values
from samebits.automata.runtime.unbounded_state import MAX_DENSE, MAX_LISTED, list_cells, read_region
from samebits.automata.scene.automaton_keys import Start
from samebits.automata.scene.coordinates import centred, check_fit, fit_rectangle, site_on_plane
from samebits.automata.scene.normalise.starts import check_state
from samebits.automata.tilings.grid import Grid
from samebits.base.arrays import Cells, Ints
from samebits.base.errors import InputError

_Pair = tuple[int, int]


@dataclasses.dataclass
class OpenPlacer(Placer):
    """Puts starts on the tree of cells in `field`."""

    plane: Grid
    field: TreeContents

    def put_cells(self, start: Start) -> None:
        """Set the cells that are listed."""
        x, y, tile = np.array([site_on_plane(entry, self.plane) for entry in start.cells or ()]).T
        values = cell_values(start.state, self.automaton, self._grid(1, 1), tile, self.stream)
        where = x - self.plane.row_shifts(y), y, tile
        self.field.cells = merging.erase(self.field.cells, self._tree(where, np.ones(1, "u1")))
        self._paste(self._tree(where, values))

    def put_random(self, start: Start) -> None:
        """Set each cell of a rectangle with the start's chance."""
        if not all(size := start.size or (self.plane.width, self.plane.height)):
            raise InputError("the plane has no end, so give it a size, or give the tiling one")
        with self._rectangle(start.at, size) as part:
            part.put_random(replace(start, at=None, size=None))

    def put_pattern(self, start: Start) -> None:
        """Set the non-zero cells of the pattern."""
        if (pattern := pattern_files.parse(start.rle or "")).nodes is not None:
            self._put_macrocell(Macrocell(pattern.nodes), start)
        elif self.automaton.rule.look != "amounts":
            self._put_runs(pattern, start)
        else:  # a creature is resampled, so on another tiling it may need a wide margin
            sides = *(pattern.size or ()), *rle_kernels.measure(pattern.runs)[2:4]
            reach = 2 * math.ceil(max(sides) * (start.scale or 1)) + 2
            with self._rectangle(*self._square_about(start, reach)) as part:
                part.put_pattern(replace(start, at=start.at and (reach, reach)))

    def put_pile(self, start: Start) -> None:
        """Stabilise the pile in a square that holds the field, doubled until no grain is lost."""
        plane, before = self.plane, self.field.cells
        x, y = start.at or centred(plane, 0, 0)
        reach = math.isqrt((start.pile or 0) // plane.shape[1]) // 2 + 4
        if box := statistics_of(before).bounds:
            lean = max(abs(plane.row_shift(row)) for row in (box.top, box.bottom))
            reach += max(x - box.left, box.right - x, y - box.top, box.bottom - y) + lean
        while True:
            with self._rectangle(*self._square_about(start, reach)) as part:
                part.automaton = dataclasses.replace(self.automaton, form_state=(trial := Pile()))
                part.put_pile(replace(start, at=None))
            if not trial.lost:
                return
            self.field.cells, reach = before, 2 * reach

    def put_ants(self, start: Start) -> None:
        """Give the automaton the ants that are listed."""
        ants, unit = [], self._grid(1, 1)
        for entry in start.ants or ():
            x, y, tile = site_on_plane(entry[:-1], self.plane)
            ants.append((x, y, *ant_row((0, 0, tile, entry[-1]), unit)[2:]))
        self._add_ants(ants)

    def _grid(self, width: int, height: int) -> Grid:
        return dataclasses.replace(self.plane, width=width, height=height, boundary="dead")

    def _paste(self, tree: Quadtree) -> None:
        self.field.cells = merging.paste_over(self.field.cells, tree)

    def _tree(self, where: tuple[Ints, Ints, Ints], states: Cells) -> Quadtree:
        """Build a tree in the field's store, with `states` at the u, v and tile in `where`."""
        return building.from_cells(self.field.cells.store, self.field.cells.encoding, where, states)

    def _dense_tree(self, cells: Cells, u: int, v: int) -> Quadtree:
        """Build a tree from cells of shape (height, tiles, width), with their corner at (u, v)."""
        store, coding = self.field.cells.store, self.field.cells.encoding
        return building.from_leaves(store, coding, [building.dense_batch(coding, cells, u, v)])

    @contextmanager
    def _rectangle(self, at: _Pair | None, size: _Pair) -> Iterator[BoundedPlacer]:
        """Cut a rectangle out of the field, lend it as a bounded grid, and paste it back."""
        (left, v), grid = fit_rectangle("it", self.plane, at, *size), self._grid(*size)
        if grid.count > MAX_DENSE:
            limit = f"on the open plane a start may span {MAX_DENSE:,} cells"
            raise InputError(f"{limit}, not {grid.count:,}")
        u = left - self.plane.row_shift(v)
        cells = np.ascontiguousarray(read_region(self.field.cells, grid, (u, v)))

        def as_tree() -> Quadtree:
            if not grid.unit.shear:
                return self._dense_tree(cells, u, v)
            y, tile, x = np.nonzero(cells)
            return self._tree((x - grid.row_shifts(y) + u, y + v, tile), cells[y, tile, x])

        if self.field.cells:
            self.field.cells = merging.erase(self.field.cells, as_tree())
        yield BoundedPlacer(self.automaton, self.stream, self.backends, grid, cells.ravel())
        self._paste(as_tree())

    def _square_about(self, start: Start, reach: int) -> tuple[_Pair, _Pair]:
        """The corner and the size of a square whose middle is the start's cell."""
        (x, y), shift = start.at or centred(self.plane, 0, 0), self.plane.row_shift
        left = x - shift(y) + shift(y - reach) + shift(reach) - reach
        return (left, y - reach), (2 * reach + 1, 2 * reach + 1)

    def _put_runs(self, pattern: Pattern, start: Start) -> None:
        """Paste an RLE pattern, by way of an array if it is dense enough and else a list of cells.

        The array may have 64 cells for each letter of the runs, and a million more. The list is
        also used if the cells pass the size that the header gives.
        """
        size = pattern.size or rle_kernels.measure(pattern.runs)[2:4]
        (left, top), coding = start.at or centred(self.plane, *size), self.field.cells.encoding
        # A header is nearly always right, and then the runs are read once.
        header = Box(left, top, left + size[0], top + size[1])
        box = header.to_blocks(coding.side).to_cells(coding.side)
        dense = box.width * box.height <= min(MAX_DENSE, 64 * len(pattern.runs) + (1 << 20))
        cells = np.zeros((box.height, box.width) if dense else (0, 0), coding.dtype)
        measures = rle_kernels.paint(pattern.runs, cells, left - box.left, top - box.top)
        first_x, first_y, right, bottom, highest, count = measures
        if not highest:
            return
        check_state(highest, self.automaton.rule)
        used = Box(left + first_x, top + first_y, left + right, top + bottom)
        check_fit("the pattern", self.plane, *used)
        building.check_coordinates(*used)
        if dense and used.right <= box.right and used.bottom <= box.bottom:
            self._paste(self._dense_tree(cells[:, None], box.left, box.top))
        elif count <= MAX_LISTED:
            x, y, states = rle_kernels.decode_cell_list(pattern.runs, count).T
            self._paste(self._tree((x + left, y + top, 0 * x), states.astype(np.uint8)))
        else:
            limit = f"a pattern of long runs or wide gaps may have {MAX_LISTED:,} cells"
            raise InputError(f"{limit}, and this has {count:,}. A macrocell file may have more")

    def _put_macrocell(self, file: Macrocell, start: Start) -> None:
        check_state(file.highest, self.automaton.rule)
        tree = file.tree(self.field.cells.store, self.field.cells.encoding)
        if (start.at or self.plane.boundary != "open") and (box := statistics_of(tree).bounds):
            left, top = fit_rectangle("the pattern", self.plane, start.at, box.width, box.height)
            y, x, tile, states = list_cells(statistics_of(tree)).T
            tree = self._tree((x + left, y + top, tile), states.astype(np.uint8))
        self._paste(tree)
