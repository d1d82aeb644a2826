"""Between the runs of an RLE pattern and cells."""

import numpy as np

from samebits.base.arrays import Bytes, Cells, Ints
from samebits.base.jit import inline, kernel

_TOO_FAR = 1 << 40
_ZERO, _A, _X, _P, _B, _O, _DOT, _ROW = b"0AXpbo.$"
_NO_CELLS, _NO_ROWS = np.empty((0, 0), np.uint8), np.empty((0, 3), np.int64)
Measures = tuple[int, int, int, int, int, int]
"""Left, top, right and bottom of the non-zero cells, their highest state, and their count."""


@kernel
def _read(runs: Bytes, cells: Cells, left: int, top: int, rows: Ints) -> Measures:
    """Paint into `cells` the runs that fit there, and list all in `rows` unless that is empty."""
    x = y = count = right = bottom = highest = live = i = 0
    first_x = first_y = _TOO_FAR
    while i < runs.size:
        letter = int(runs[i])
        i += 1
        if _ZERO <= letter <= _ZERO + 9:
            count = min(10 * count + letter - _ZERO, _TOO_FAR)
            continue
        length, count, state = max(count, 1), 0, 0
        if letter == _ROW:
            x, y = 0, min(y + length, _TOO_FAR)
            continue
        if _A <= letter <= _X:
            state = letter - _A + 1
        elif letter >= _P and i < runs.size and _A <= runs[i] <= _X:
            state = 24 * (letter - _P + 1) + int(runs[i]) - _A + 1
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
    return _read(np.frombuffer(runs.encode(), np.uint8), _NO_CELLS, 0, 0, _NO_ROWS)


def listed(runs: str, count: int) -> Ints:
    """Rows of x, y and state for the non-zero cells, which the caller has counted."""
    _read(
        np.frombuffer(runs.encode(), np.uint8),
        _NO_CELLS,
        0,
        0,
        rows := np.empty((count, 3), np.int64),
    )
    return rows


def paint(runs: str, cells: Cells, left: int, top: int) -> Measures:
    """Write the non-zero cells. Runs past the right or the bottom are left out."""
    return _read(np.frombuffer(runs.encode(), np.uint8), cells, left, top, _NO_ROWS)


@inline
def _put(out: Bytes, at: int, count: int, prefix: int, letter: int) -> int:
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
    letter = (_O if state else _B) if two_states else _A + (state - 1) % 24 if state else _DOT
    return _put(out, at, count, max(state - 1, 0) // 24, letter) if count else at


@kernel
def _write_listed(rows: Ints, two_states: bool, out: Bytes) -> int:
    at = x = y = i = 0
    while i < len(rows):
        row, column, state, count = rows[i, 0], rows[i, 1], rows[i, 3], 0
        while i < len(rows) and (rows[i, 0], rows[i, 1], rows[i, 3]) == (
            row,
            column + count,
            state,
        ):
            i, count = i + 1, count + 1
        if row > y:
            at, x, y = _put(out, at, row - y, 0, _ROW), 0, row
        at = _put_run(out, _put_run(out, at, column - x, 0, two_states), count, state, two_states)
        x = column + count
    return at


def encode_listed(rows: Ints, states: int) -> str:
    """The runs of sorted rows of y, x, tile and state."""
    out = np.empty(len(rows) * (2 * len(str(rows.max(initial=0))) + 4), np.uint8)
    return out[: _write_listed(rows, states == 2, out)].tobytes().decode()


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
                at, last_row = _put(out, at, y - last_row, 0, _ROW), y
            at = _put_run(out, at, x - start, state, two_states)
    return at


def encode(cells: Bytes, states: int) -> str:
    """The runs of a rectangle of cells."""
    out = np.empty(2 * cells.size + len(cells), np.uint8)
    return out[: _write(np.array(cells), states == 2, out)].tobytes().decode()
