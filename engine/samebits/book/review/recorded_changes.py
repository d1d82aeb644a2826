"""How the numbers, texts and tables of two renders differ."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from samebits.book.cache.render_files import Render
from samebits.scenes.content.recorded import Cell, Columns

_MOST_ROWS = 30
_MOST_COLUMNS = 30
_LONGEST_TEXT = 300


class Pair(NamedTuple):
    """A value as it was and as it is, with all its digits. None means that there is none."""

    old: str | None
    new: str | None


class TableChange(NamedTuple):
    """The first of the rows that differ in a table."""

    name: str
    note: str
    columns: list[str]
    rows: dict[int, list[Pair]]
    """By the row's number, from 0."""


def _as_text(value: Cell) -> str:
    text = "(missing)" if value is None else str(value)
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"


def changed_values(old: Render | None, new: Render | None) -> dict[str, Pair]:
    """Return the numbers and texts that differ, by name. Without one render, that is all."""

    def values(render: Render | None) -> Mapping[str, Cell]:
        return {**render.measures, **render.recorded.texts} if render else {}

    was, now = values(old), values(new)
    return {
        name: Pair(*(_as_text(side[name]) if name in side else None for side in (was, now)))
        for name in {**now, **was}
        if repr(was.get(name)) != repr(now.get(name))
    }


def changed_tables(old: Render | None, new: Render | None) -> list[TableChange]:
    """Return the tables that differ. Without one render, that is all."""
    was, now = (render.recorded.tables if render else {} for render in (old, new))
    changes = []
    for name in now | was:
        before, after = was.get(name, {}), now.get(name, {})
        if repr(before) != repr(after):
            changes.append(_compare_tables(name, before, after, bool(old and new)))
    return changes


def _compare_tables(name: str, old: Columns, new: Columns, has_both: bool) -> TableChange:
    """Rows are paired by their numbers. Of many columns, those that differ are shown."""
    counts = [len(next(iter(table.values()), ())) for table in (old, new)]

    def cells(column: str, row: int) -> list[list[Cell]]:
        return [table.get(column, [])[row : row + 1] for table in (old, new)]

    def pair(column: str, row: int) -> Pair:
        return Pair(*(_as_text(cell[0]) if cell else None for cell in cells(column, row)))

    columns = list(new | old)
    moved = [column for column in columns if repr(old.get(column)) != repr(new.get(column))]
    if len(columns) > _MOST_COLUMNS:
        columns = list(dict.fromkeys([columns[0], *moved]))[:_MOST_COLUMNS]
    rows = [
        i for i in range(max(counts)) if any(len(set(map(repr, cells(c, i)))) > 1 for c in moved)
    ]
    notes = [f"{len(rows):,} of {max(counts):,} rows differ" if old and new else ""]
    if has_both and not (old and new):
        notes.append("it is new" if new else "it is gone")
    if old and new and counts[0] != counts[1]:
        notes.append(f"it had {counts[0]:,} rows and has {counts[1]:,}")
    if old and new and list(old) != list(new):
        notes.append(_as_text(f"its columns were {', '.join(old)}"))
    if len(rows) > _MOST_ROWS or not set(moved) <= set(columns):
        notes.append("only the first are shown")
    shown = {row: [pair(column, row) for column in columns] for row in islice(rows, _MOST_ROWS)}
    return TableChange(name, "; ".join(filter(None, notes)), columns, shown)
