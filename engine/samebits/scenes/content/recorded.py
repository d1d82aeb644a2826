"""The texts and tables that a run records, and finding one value among them by its name."""

import re
from collections.abc import Iterator

import msgspec

Cell = int | float | str | bool | None
"""A value in a table. None is a missing value or NaN, and an infinity is "inf" or "-inf"."""
Columns = dict[str, list[Cell]]
"""A table, as columns of equal length by name."""


class Recorded(msgspec.Struct, frozen=True, omit_defaults=True):
    """What pages can show of a run, beside its measures and its pictures."""

    texts: dict[str, str] = {}
    tables: dict[str, Columns] = {}

    def find(self, name: str) -> list[Cell]:
        """The values that a name stands for. There are none if the name is unknown.

        A name is that of a text, or TABLE.COLUMN for a whole column. TABLE.COLUMN.ROW is the cell
        in each row whose first cell reads ROW, and TABLE.COLUMN[3] is the cell in row 3, from 0.
        """
        if name in self.texts:
            return [self.texts[name]]
        for prefix, cells, labels in self._columns():
            if name == prefix:
                return cells
            if not name.startswith(prefix):
                continue
            if index := re.fullmatch(r"\[(-?[0-9]{1,9})\]", rest := name.removeprefix(prefix)):
                return [cells[i]] if -len(cells) <= (i := int(index[1])) < len(cells) else []
            rows = zip(labels, cells, strict=True)
            if found := [cell for label, cell in rows if rest == f".{label}"]:
                return found
        return []

    def names(self) -> list[str]:
        """The names of the texts and the columns, for a message to suggest."""
        return [*self.texts, *(name for name, _, _ in self._columns())]

    def _columns(self) -> Iterator[tuple[str, list[Cell], list[Cell]]]:
        """Yield each column's full name and cells, and the first column of its table."""
        for table, columns in self.tables.items():
            for column, cells in columns.items():
                yield f"{table}.{column}", cells, next(iter(columns.values()))
