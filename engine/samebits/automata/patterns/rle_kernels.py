"""Decoding and encoding the runs of an RLE pattern.

A run is an optional count and a letter. `$` ends a row. With two states, `b` is 0 and `o` is 1.
With more, `.` is 0, `A` to `X` are 1 to 24, and a prefix from `p` to `y` adds 24, 48, and so on.
"""

import numpy as np

from samebits.base.arrays import Bytes, Cells, Ints
from samebits.base.jit import inline, kernel

_TOO_FAR = 1 << 40
"""Counts and coordinates stop here, so that none overflows."""
_STATES_PER_PREFIX = 24
_ZERO, _A, _X, _P, _B, _O, _DOT, _END_ROW = b"0AXpbo.$"
_NO_CELLS, _NO_ROWS = np.empty((0, 0), np.uint8), np.empty((0, 3), np.int64)
Measures = tuple[int, int, int, int, int, int]
"""Left, top, right and bottom of the non-zero cells, their highest state, and their count."""


@kernel
def _read(runs: Bytes, cells: Cells, left: int, top: int, rows: Ints) -> Measures:
    """Decode and measure runs. Paint those that fit into `cells`, and list the non-zero cells in
    `rows`. Either array may be empty, to skip that."""
    x = y = count = right = bottom = highest = live = i = 0
    first_x = first_y = _TOO_FAR
    while i < runs.size:
        letter = int(runs[i])
        i += 1
        if _ZERO <= letter <= _ZERO + 9:
            count = min(10 * count + letter - _ZERO, _TOO_FAR)
            continue
        length, count, state = max(count, 1), 0, 0
        if letter == _END_ROW:
            x, y = 0, min(y + length, _TOO_FAR)
            continue
        if _A <= letter <= _X:
            state = letter - _A + 1
        elif letter >= _P and i < runs.size and _A <= runs[i] <= _X:
            state = _STATES_PER_PREFIX * (letter - _P + 1) + int(runs[i]) - _A + 1
            i += 1
        elif letter >= _O:
            state = 1
        if state:
            first_x, first_y, highest = min(first_x, x), min(first_y, y), max(highest, state)
            right, bottom = max(right, x + length), y + 1
            fits = top + y < cells.shape[0] and left + x + length <= cells.shape[1]
            for k in range(length if fits else 0):
                cells[top + y, left + x + k] = state
            for k in range(length if rows.size else 0):
                rows[live + k, 0], rows[live + k, 1], rows[live + k, 2] = x + k, y, state
            live = min(live + length, _TOO_FAR)
        x = min(x + length, _TOO_FAR)
    return first_x, first_y, right, bottom, highest, live


def measure(runs: str) -> Measures:
    """The bounding box, highest state and count of the non-zero cells, without storing them."""
    return _read(np.frombuffer(runs.encode(), np.uint8), _NO_CELLS, 0, 0, _NO_ROWS)


def decode_cell_list(runs: str, count: int) -> Ints:
    """Rows of x, y and state for the non-zero cells, whose `count` comes from `measure`."""
    rows = np.empty((count, 3), np.int64)
    _read(np.frombuffer(runs.encode(), np.uint8), _NO_CELLS, 0, 0, rows)
    return rows


def paint(runs: str, cells: Cells, left: int, top: int) -> Measures:
    """Write the non-zero cells into `cells`, of shape (height, width), and measure them.

    The pattern's corner goes at (left, top). Runs that pass the right or the bottom are left out.
    """
    return _read(np.frombuffer(runs.encode(), np.uint8), cells, left, top, _NO_ROWS)


@inline
def _put(out: Bytes, at: int, count: int, prefix: int, letter: int) -> int:
    """Write a count (unless it is 1), a prefix (unless it is 0) and a letter. Gives the new end."""
    scale = 1 if count > 1 else 0
    while 0 < 10 * scale <= count:
        scale *= 10
    while scale:
        out[at] = _ZERO + count // scale % 10
        at, scale = at + 1, scale // 10
    if prefix:
        out[at] = _P + prefix - 1
        at += 1
    out[at] = letter
    return at + 1


@inline
def _put_run(out: Bytes, at: int, count: int, state: int, two_states: bool) -> int:
    """Write a run of `count` cells, if there are any. Gives the new end."""
    prefix, offset = divmod(max(state - 1, 0), _STATES_PER_PREFIX)
    letter = (_O if state else _B) if two_states else _A + offset if state else _DOT
    return _put(out, at, count, prefix, letter) if count else at


@inline
def _cell_at(rows: Ints, i: int) -> tuple[int, int, int]:
    """The y, x and state in a row of y, x, tile and state."""
    return rows[i, 0], rows[i, 1], rows[i, 3]


@kernel
def _write_cell_list(rows: Ints, two_states: bool, out: Bytes) -> int:
    """Write the runs into `out`, and give their length."""
    at = x = y = i = 0
    while i < len(rows):
        (row, column, state), count = _cell_at(rows, i), 0
        while i < len(rows) and _cell_at(rows, i) == (row, column + count, state):
            i, count = i + 1, count + 1
        if row > y:
            at, x, y = _put(out, at, row - y, 0, _END_ROW), 0, row
        at = _put_run(out, _put_run(out, at, column - x, 0, two_states), count, state, two_states)
        x = column + count
    return at


def encode_cell_list(rows: Ints, states: int) -> str:
    """Encode the non-zero cells as runs, from sorted rows of y, x, tile and state.

    At worst a cell needs a count and a `$`, a count and a blank, and two letters for its state.
    """
    out = np.empty(len(rows) * (2 * len(str(rows.max(initial=0))) + 4), np.uint8)
    return out[: _write_cell_list(rows, states == 2, out)].tobytes().decode()


@kernel
def _write(cells: Bytes, two_states: bool, out: Bytes) -> int:
    at = last_row = 0
    for y in range(cells.shape[0]):
        row, x = cells[y], 0
        while x < row.size:
            state, start = int(row[x]), x
            while x < row.size and row[x] == state:
                x += 1
            if state == 0 and x == row.size:
                break
            if y > last_row:
                at, last_row = _put(out, at, y - last_row, 0, _END_ROW), y
            at = _put_run(out, at, x - start, state, two_states)
    return at


def encode(cells: Bytes, states: int) -> str:
    """Encode cells of shape (height, width) as runs."""
    out = np.empty(2 * cells.size + len(cells), np.uint8)
    return out[: _write(np.array(cells), states == 2, out)].tobytes().decode()
