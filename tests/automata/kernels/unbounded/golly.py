"""Running a pattern file in bgolly, and reading what it writes with an independent reader."""

import gzip
import re
import subprocess
from pathlib import Path

import numpy as np

from samebits.automata.runtime.unbounded_state import OpenState, list_cells
from tests.support import program

ALGORITHMS = ("QuickLife", "Generations", "Larger than Life", "JvN", "RuleLoader", "HashLife")


def shared():
    return Path(program("bgolly")).resolve().parents[1] / "share" / "golly"


def run(path, generations, out):
    """The text that it writes, under the first algorithm that takes the file."""
    data = path.read_bytes()
    data = gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
    is_tree, start = data.startswith(b"[M2]"), re.search(rb"(?m)^(?:#CXRLE.*Gen=|#G )(\d+)", data)
    end = generations + int(start[1] if start else 0)
    for algorithm in ALGORITHMS[::-1] if is_tree else ALGORITHMS:
        command = [program("bgolly"), "-q", "-q", "-a", algorithm, "-m", str(end), "-o", out]
        command += ["-s", f"{shared() / 'Rules'}/", path]
        out.unlink(missing_ok=True)
        if subprocess.run(command, capture_output=True).returncode == 0 and out.exists():
            return out.read_text("latin-1")
    return None


def cells_in(text):
    """Sorted rows of y, x and state, from the corner of the cells."""
    body = "".join(line for line in text.splitlines() if line[0] not in "#x")
    rows, x, y = [np.zeros((0, 3), int)], 0, 0
    runs = []
    for count, letter in re.findall(r"(\d*)([bo.$]|[p-y]?[A-X])", body):
        count = int(count or 1)
        if letter not in "b.$":
            runs.append(
                (
                    y,
                    x,
                    count,
                    1
                    if letter == "o"
                    else ord(letter[-1]) - 64 + 24 * (len(letter) - 1) * (ord(letter[0]) - 111),
                )
            )
        x, y = (0, y + count) if letter == "$" else (x + count, y)
    if runs:
        y, x, counts, states = np.array(runs).T
        along = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        rows.append(
            np.stack(
                [np.repeat(y, counts), np.repeat(x, counts) + along, np.repeat(states, counts)], 1
            )
        )
    return cornered(np.concatenate(rows))


def cornered(rows):
    return rows - (*rows[:, :2].min(0), 0) if len(rows) else rows


def cells_of(world):
    state = world._simulation.state
    if isinstance(state, OpenState):
        return list_cells(state.tree_statistics[0])[:, [0, 1, 3]]
    y, x = np.nonzero(world.cells)
    return cornered(np.stack([y, x, world.cells[y, x]], 1))
