"""Tables as CSV."""

import csv
import io
import json
from collections.abc import Iterable
from typing import Any

from samebits.scenes.content.recorded import Columns


def as_csv(table: Iterable[Iterable[Any]]) -> bytes:
    """Rows as CSV in UTF-8."""
    csv.writer(text := io.StringIO()).writerows(map(_cell, row) for row in table)
    return text.getvalue().encode()


def columns_as_csv(columns: Columns) -> bytes:
    """A recorded table as CSV, with its columns' names in the first row."""
    return as_csv([columns, *zip(*columns.values(), strict=True)])


def _cell(value: Any) -> Any:
    """Return a value for CSV. Text that a spreadsheet would take for a formula is escaped."""
    if value is None or type(value) in (int, float) or value == "-inf":
        return value
    text = value if isinstance(value, str) else json.dumps(value, default=str)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
