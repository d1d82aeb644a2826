"""Stepping a tree in dense windows, each on the runner that a bounded grid would have."""

import dataclasses
import math
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from samebits.automata.kernels.cpu.backend import Cpu
from samebits.automata.kernels.neighbourhoods import reach_of
from samebits.automata.kernels.programs import Program
from samebits.automata.kernels.unbounded import building, partition
from samebits.automata.kernels.unbounded.building import Batch
from samebits.automata.kernels.unbounded.partition import Piece
from samebits.automata.kernels.unbounded.store import Tree
from samebits.automata.kernels.unbounded.tree_statistics import Box, Census, census_of
from samebits.automata.tilings.grid import Grid
from samebits.base.arrays import Bytes, Cells
from samebits.base.errors import InputError

MAX_CELLS = 1 << 30
MAX_LEAVES = 1 << 24
_CALL_CELLS = 1 << 16
"""A window costs about as much as so many more cells."""
_LEAST_MARGIN, MOST_MARGIN = 32, 512
_MOST_TURNS, _SMALL_CELLS = 64, 1 << 22
"""Of a window that stays open. A larger one has repaid its opening at once."""
_COMPILING_SECONDS = 0.01
"""A runner that takes longer is compiling. Laying out a window is a part of stepping."""
Stepped = tuple[Tree, Tree | None, int]
"""Cells, ages, and how many steps were taken."""


class Window:
    """A box of the lattice as a torus. What comes round is from a margin, and is 0 or unused."""

    def __init__(self, grid: Grid, cpu: Cpu, piece: Piece, cells: Tree, ages: Tree | None) -> None:
        self.cpu, self.piece, self._coding = cpu, piece, cells.coding
        self._width, self.shifts = grid.width, grid.shifts(np.arange(grid.height))
        self.cells, self.ages = self._read(cells), None if ages is None else self._read(ages)

    def _turned(self, cells: Cells, sign: int) -> Cells:
        """The lattice leans, and a grid's rows do not."""
        if not self.shifts.any():
            return cells
        turns = sliding_window_view(np.concatenate([cells, cells], 2), self._width, 2)
        rows, starts = np.arange(len(cells)), -sign * self.shifts % self._width
        return np.ascontiguousarray(turns[rows, :, starts])

    def _read(self, tree: Tree) -> Cells:
        if not tree:
            return np.zeros((len(self.shifts), tree.coding.tiles, self._width), tree.coding.kind)
        left, top, _, _ = read = self.piece.read
        cells = census_of(tree).read(Box(left, top, left + self._width, top + len(self.shifts)))
        cells[read.height :], cells[..., read.width :] = 0, 0
        return self._turned(cells, 1)

    def run(self, program: Program, steps: int) -> float:
        """Gives the seconds that its runner took to get ready."""
        ages: Bytes | None = None if self.ages is None else self.ages.view(np.uint8).ravel()
        before = self.cpu.setup_seconds
        self.cpu.run([program], self.cells.ravel(), ages, steps)
        return self.cpu.setup_seconds - before

    def rim(self, depth: int) -> Cells:
        """Every bit set in the cells that lie within some depth of the outside."""
        mask, read = np.full_like(self.cells, np.iinfo(self.cells.dtype).max), self.piece.read
        mask[depth : read.height - depth, :, depth : read.width - depth] = 0
        return self._turned(mask, 1)

    def results(self) -> list[Batch]:
        """The leaves of its cells, and of its ages."""
        (left, top, _, _), write = self.piece.read, self.piece.write
        part = np.s_[
            write.top - top : write.bottom - top, :, write.left - left : write.right - left
        ]
        pairs = (self._coding, self.cells), (self._coding.ages, self.ages)
        return [
            building.dense_batch(coding, self._turned(own, -1)[part], write.left, write.top)
            for coding, own in pairs
            if own is not None
        ]


def steps_at_once(census: Census, reach: int) -> int:
    """A wider margin means fewer windows and larger ones."""
    room = math.isqrt(census.leaf_count) * census.coding.side // 8
    return 1 << max(min(max(room, _LEAST_MARGIN), MOST_MARGIN) // reach, 1).bit_length() - 1


def _rounded_up(length: int) -> int:
    """To one of few lengths, so that runners are used again."""
    step = 1 << max(length.bit_length() - 5, 5)
    return -(-length // step) * step


class Windows:
    """The windows of one automaton. `setup_seconds` is what their runners took to get ready."""

    def __init__(self, plane: Grid, threads: int) -> None:
        self.plane, self._threads, self.setup_seconds = plane, threads, 0.0
        self._cpu = lru_cache(maxsize=8)(self._new_cpu)
        self._known: dict[object, list[Batch]] = {}
        """What the last pieces came to. One that has settled is not stepped again."""

    def _new_cpu(self, width: int, height: int) -> tuple[Grid, Cpu]:
        boundary = "dead" if self.plane.boundary.startswith("P") else "wrap"
        grid = dataclasses.replace(self.plane, width=width, height=height, boundary=boundary)
        return grid, Cpu(grid, self._threads)

    def cost(self, program: Program, kind: str) -> float:
        """Roughly the seconds for a unit cell in a step. It loads the machine code too."""
        grid, cpu = self._cpu(512, 8)
        fresh = program._replace(state=program.form.initial_state())
        cost = cpu.cost([fresh], np.zeros(grid.count, kind)) / (512 * 8) / 1e9
        return cost / min(self._threads, 4)

    def open(self, piece: Piece, cells: Tree, ages: Tree | None) -> Window:
        plane, read = self.plane, piece.read
        width, height = _rounded_up(read.width), _rounded_up(read.height)
        if plane.boundary != "open":
            width, height = plane.width or width, plane.height or height
        if width * height * cells.coding.tiles > MAX_CELLS:
            raise InputError(f"this rule would have to step over {MAX_CELLS:,} cells at once")
        building.check_reach(*read)
        return Window(*self._cpu(width, height), piece, cells, ages)

    def _pieces(self, cells: Tree, reach: int, most: int) -> tuple[list[Piece], int]:
        census, side, plane = census_of(cells), cells.coding.side, self.plane
        assert census.bounds is not None
        building.check_reach(*census.bounds)
        if census.leaf_count > MAX_LEAVES:
            raise InputError(f"without HashLife, cells may lie in at most {MAX_LEAVES:,} blocks")
        whole = census.bounds.coarse(side)
        points = census.placed(whole)[1] + whole[:2]
        steps = min(steps_at_once(census, reach), most)
        margin, least = -(-steps * reach // side), _CALL_CELLS // cells.coding.ages.size + 1
        if plane.boundary != "open":  # a strip is never cut across its width
            points[:, int(plane.height > 0)] = 0
        found = partition.cut(points, partition.around(points, margin), margin, least)
        return [Piece(*(self._in_strip(box.fine(side)) for box in piece)) for piece in found], steps

    def _in_strip(self, box: Box) -> Box:
        plane = self.plane
        if plane.boundary == "open":
            return box
        return (
            box._replace(top=0, bottom=plane.height)
            if plane.height
            else box._replace(left=0, right=plane.width)
        )

    def _step(self, window: Window, program: Program, steps: int) -> int:
        ready = window.run(program, steps)
        self.setup_seconds += ready * (ready > _COMPILING_SECONDS)
        return steps

    def _stay(self, window: Window, program: Program, turn: int, most: int) -> int:
        """Few worlds grow as fast as they could. So go on in a window that holds a whole one, while
        that changes and keeps clear of the rim. Gives the steps taken."""
        done, most = 0, min(most, _MOST_TURNS * turn)
        rim = window.rim(turn * reach_of(program.form, self.plane))
        while done < most and not (window.cells & rim).any():
            before = window.cells.copy()
            done += self._step(window, program, min(turn, most - done))
            if np.array_equal(before, window.cells):
                break
        return done

    def run(self, program: Program, cells: Tree, ages: Tree | None, most: int) -> Stepped:
        """Take some of the steps. Without ages, a world that has settled takes nearly all."""
        reach = reach_of(program.form, self.plane)
        found, steps = self._pieces(cells, reach, most)
        phase, known, batches = program.state.phase, dict[object, list[Batch]](), []
        whole = len(found) == 1 and found[0].read == found[0].write
        stays = whole and steps < most and self.plane.boundary == "open"
        key = None
        for piece in found:
            if ages is None and len(found) > 1:
                leaves = census_of(cells).leaves_in(piece.read.coarse(cells.coding.side))
                key = piece, steps, phase, leaves.tobytes()
            if key is None or key not in self._known:
                window = self.open(piece, cells, ages)
                piece_program = program._replace(state=program.state.copy())
                self._step(window, piece_program, steps)
                if stays and window.cells.size <= _SMALL_CELLS:
                    steps += self._stay(window, piece_program, -(-steps // 2), most - steps)
                self._known[key] = window.results()
            batches.append(self._known[key])
            known[key] = self._known[key]
        program.state.advance(steps)
        in_phase = program.state.phase == phase
        self._known = known if in_phase and key else {}
        store = cells.store
        new = building.from_leaves(store, cells.coding, (own[0] for own in batches))
        if ages is not None:
            return new, building.from_leaves(store, ages.coding, (own[1] for own in batches)), steps
        settled = new.equals(cells) and in_phase
        return new, None, most - most % steps if settled else steps
