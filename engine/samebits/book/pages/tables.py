"""The text of a recorded table's cells."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from samebits.base.errors import error_context
from samebits.book.pages.held_digits import check_digits, limit_digits
from samebits.book.pages.variables import INFINITIES
from samebits.book.pages.words import Words
from samebits.scenes.content.number_formats import format_value
from samebits.scenes.content.precision import Precision
from samebits.scenes.content.recorded import Cell, Columns

MAX_ROWS = 200
MAX_COLUMNS = 100
"""With `MAX_ROWS`, how much of a table a page shows. Its CSV has it all."""
_MAX_DECIMALS = 6


class Column(NamedTuple):
    """One column as a page shows it. A missing cell is None."""

    name: str
    is_numeric: bool
    cells: list[str | None]


def describe_limits(table: Columns, word: Words) -> str:
    """Return sentences on how much of a table is shown, or "" if it is all there."""
    if not (rows := len(next(iter(table.values()), ()))):
        return word("It has no rows.")
    sizes = {
        "The first {shown} of {count} rows are shown.": (MAX_ROWS, rows),
        "The first {shown} of {count} columns are shown.": (MAX_COLUMNS, len(table)),
    }
    cuts = ((text, most, count) for text, (most, count) in sizes.items() if count > most)
    return " ".join(word(text, shown=most, count=f"{count:,}") for text, most, count in cuts)


def format_table(
    table: Columns, formats: Mapping[str, str], title: str = "", precision: Precision | None = None
) -> list[Column]:
    """Format as much of a table as a page shows. Columns that `formats` lacks get a default.

    No cell gets more digits than `precision` holds of the table that was recorded as `title`.
    """
    columns = []
    for name in list(table)[:MAX_COLUMNS]:
        with error_context(f"formats.{name}"):
            share = precision.share(f"{title}.{name}") if precision else 0
            cells = table[name][:MAX_ROWS]
            columns.append(_format_column(name, cells, formats.get(name, ""), share))
    return columns


def _format_column(name: str, cells: list[Cell], chosen: str, share: float) -> Column:
    """In a column that has both, the format is for the numbers, and the texts stay as they are."""
    numbers = [c for c in cells if isinstance(c, int | float) and not isinstance(c, bool)]
    is_numeric = bool(numbers) or all(cell is None or cell in INFINITIES for cell in cells)
    spec = chosen or (_default_format(numbers) if is_numeric else "")
    if is_numeric:
        format_value(0, spec)  # which refuses a bad format, even if no cell would use it

    def format_cell(cell: Cell) -> str | None:
        if cell is None:
            return None
        if not isinstance(cell, str | bool):
            text = format_value(cell, spec)
            if chosen:
                check_digits(text, cell, share)
            return limit_digits(text, cell, share)
        text = str(cell).lower() if isinstance(cell, bool) else cell
        return INFINITIES.get(text, text) if is_numeric else format_value(text, spec)

    return Column(name, is_numeric, list(map(format_cell, cells)))


def _default_format(numbers: list[int | float]) -> str:
    """Return one format for a column, so that its numbers have the same decimals.

    Short decimals are shown whole. Otherwise the largest number gets at least four digits, and the
    smallest two. A column of years has no thousands separator, as it has fewer than five digits.
    """
    largest = max(map(abs, numbers), default=0)
    grouping = "," if largest >= 10_000 else ""
    if all(isinstance(number, int) for number in numbers):
        return f"{grouping}d"
    if largest >= 1e12:
        return ".3e"
    sizes = [Decimal(f"{abs(n):.12g}") for n in numbers if n]
    decimals = max((-int(size.as_tuple().exponent) for size in sizes), default=0)
    if decimals > _MAX_DECIMALS:
        first, last = max(sizes).adjusted(), min(sizes).adjusted()
        if first < -3 or last < -_MAX_DECIMALS:
            return ".2e"
        decimals = min(max(3 - first, 1 - last), _MAX_DECIMALS)
    return f"{grouping}.{max(decimals, 0)}f"
