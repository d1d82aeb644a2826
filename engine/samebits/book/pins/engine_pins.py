"""The engine's pins: tables of text, each row an id and what it hashed to."""

from collections.abc import Mapping
from pathlib import Path

from samebits.base import files
from samebits.base.errors import InputError, located
from samebits.base.installation import SHIPPED

Rows = Mapping[str, tuple[str, ...]]
"""By ids such as geometry:hex."""

_COLUMNS = {
    "geometry": "tiling, hash of the coordinates' bits, hash of both neighbour lists",
    "dynamics": "run, state hash",
    "semantics": "rule family, its version, hash of the cells that its examples reach",
    "presets": "preset, state hash after 48 generations",
    "weights": "tiling, hash of the weights of Lenia's examples; or of their tables of growth",
    "tools": "a distribution, a function or another tool of models, hash of what it gives",
}

FOLDER = SHIPPED / "pins"


def paths() -> list[Path]:
    """The tables that exist."""
    return [path for table in _COLUMNS if (path := FOLDER / f"{table}.txt").exists()]


def read() -> Rows:
    rows = {}
    for path in paths():
        with located(path):
            text = files.read(path).decode("utf-8-sig", errors="replace")
            lines = [
                words for line in text.splitlines() if (words := line.partition("#")[0].split())
            ]
            if lines[:1] != [["format", "1"]]:
                raise InputError("this is not a table of pins in format 1")
            for name, *values in lines[1:]:
                if f"{path.stem}:{name}" in rows or not values:
                    raise InputError(f"the row {name[:80]!r} is there twice, or has no hash")
                rows[f"{path.stem}:{name}"] = tuple(values)
    return rows


def write(rows: Rows) -> None:
    for table, columns in _COLUMNS.items():
        lines = ["format 1", f"# {columns}"]
        for name, values in sorted(rows.items()):
            if name.startswith(f"{table}:"):
                lines.append(" ".join([name.partition(":")[2], *values]))
        files.write(FOLDER / f"{table}.txt", "\n".join([*lines, ""]).encode())


def differences(pinned: Rows, now: Rows) -> dict[str, str]:
    """For each row that differs, how."""
    found = {}
    for name in dict.fromkeys([*now, *pinned]):
        if name not in pinned:
            found[name] = "has no pin"
        elif name not in now:
            found[name] = "is pinned, but the engine no longer has it"
        elif pinned[name] != now[name]:
            found[name] = f"is pinned as {' '.join(pinned[name])}, and is now {' '.join(now[name])}"
    return found
