"""A big sweep in parts, each of which can be a job of its own."""

import msgspec

from samebits import files
from samebits.book.book import Book, Source
from samebits.errors import InputError
from samebits.kernels.cpu.team import cores
from samebits.models.sweep_runs import Row, rows_of


def run_part(book: Book, source: Source, part: int) -> None:
    assert source.scene.sweep is not None
    runs = range(part, source.scene.sweep.runs, len(source.part_paths))
    try:
        found: list[Row] | str = rows_of(source.scene, source.library, runs, 1)
    except InputError as error:
        found = str(error)
    files.write(book.root / source.part_paths[part], msgspec.json.encode(found))


def gathered(book: Book, source: Source) -> list[Row]:
    """All the runs. Those that no part has are run now."""
    assert source.scene.sweep is not None
    rows: dict[int, Row] = {}
    for path in source.part_paths:
        try:
            found = msgspec.json.decode((book.root / path).read_bytes(), type=list[Row] | str)
        except (FileNotFoundError, msgspec.MsgspecError):
            continue
        if isinstance(found, str):
            raise InputError(found)
        rows.update((row.run, row) for row in found)
    if missing := [run for run in range(source.scene.sweep.runs) if run not in rows]:
        rows.update((r.run, r) for r in rows_of(source.scene, source.library, missing, cores()))
    return [rows[run] for run in range(source.scene.sweep.runs)]
