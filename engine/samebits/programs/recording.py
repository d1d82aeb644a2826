"""What a script passes to `samebits.record`, sorted into numbers, texts, tables and arrays."""

import io
import math
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from types import NoneType
from typing import Any

import numpy as np

from samebits.base.errors import InputError, error_context
from samebits.scenes.content.recorded import Cell, Columns
from samebits.scenes.content.sketching import Part, Published
from samebits.scenes.key_types import Measures

MAX_CELLS = 1_000_000
MAX_ARRAY_BYTES = 1 << 28
MAX_TEXT = 100_000
_MAX_CELLS_TO_SHOW_AN_ARRAY = 10_000
_NUMERIC_KINDS = "biuf"


class Recording:
    """All that one run of a script has recorded. A name that is given again is replaced."""

    def __init__(self) -> None:
        self.measures: Measures = {}
        self.texts: dict[str, str] = {}
        self.tables: dict[str, Columns] = {}
        self.arrays: dict[str, np.ndarray[Any, Any]] = {}
        self._parts: dict[str, list[Part]] = {}

    def add(self, name: str, value: Any) -> None:
        """Keep a copy of a value. A small array of one or two dimensions is a table too."""
        if not re.fullmatch(r"\w[\w-]{0,99}", name):
            raise InputError(f"record: name it with letters, digits, '_' and '-', not {name!r}")
        for kept in (self.measures, self.texts, self.tables, self.arrays):
            kept.pop(name, None)
        with error_context(f"record({name}=...)"):
            if (columns := _columns_of(value)) is not None:
                self._add_table(name, columns)
            elif isinstance(value, list | tuple | range) or np.ndim(value):
                self._add_array(name, value)
            elif isinstance(value, str):
                self.texts[name] = _as_text(value)
                self._parts[name] = [(f"the text {name}", self.texts[name])]
            else:
                number = self.measures[name] = _as_measure(value)
                self._parts[name] = [(f"the number {name}", _pinned_number(name, number, value))]

    def _add_array(self, name: str, value: Any) -> None:
        """Keep numbers as an array. Rows with text or masked values can only be a table."""
        is_mixed = np.ma.is_masked(value) or _has_text(value)
        try:
            rows = np.ma.array(value, object).tolist() if is_mixed else value
            array = np.array(rows, object if is_mixed else None)
        except ValueError:
            raise InputError("its rows differ in length") from None
        is_numeric = array.dtype.kind in _NUMERIC_KINDS + "c"
        if array.nbytes > MAX_ARRAY_BYTES:
            raise InputError(f"an array has at most {MAX_ARRAY_BYTES >> 20} MiB")
        if not is_numeric and array.ndim > 2:
            raise InputError(f"an array of {array.ndim} dimensions must hold plain numbers")
        is_small = array.size <= _MAX_CELLS_TO_SHOW_AN_ARRAY and array.dtype.kind != "c"
        if is_table := array.ndim <= 2 and (is_small or not is_numeric):
            columns = {name: array} if array.ndim == 1 else dict(enumerate(array.T))
            self._add_table(name, columns)
        if is_numeric:
            pinned = Published(array, name) if is_table and array.dtype.kind == "f" else array
            self.arrays[name] = array
            self._parts[name] = [(f"the {'table' if is_table else 'array'} {name}", pinned)]

    def array_files(self) -> dict[str, bytes]:
        """Each array as the bytes of an .npy file."""
        files = {name: io.BytesIO() for name in self.arrays}
        for name, file in files.items():
            np.save(file, self.arrays[name])
        return {name: file.getvalue() for name, file in files.items()}

    def _add_table(self, name: str, columns: Mapping[Any, Any]) -> None:
        table = self.tables[name] = _as_table(columns)
        self._parts[name] = [(f"the table {name}, columns", repr(list(table)))]
        for (column, cells), given in zip(table.items(), columns.values(), strict=True):
            self._parts[name] += _column_parts(name, column, cells, given)

    def parts(self) -> Iterator[Part]:
        """Yield everything, for the pin."""
        for name in sorted(self._parts):
            yield from self._parts[name]


def _pinned_number(name: str, number: float, given: Any) -> Any:
    """A number as its pin takes it. A float keeps its type, which tells its precision."""
    if type(number) is float:
        dtype = np.asarray(given).dtype
        return Published(np.array(float(given), dtype if dtype.kind == "f" else float), name)
    return str(number) if np.array(number).dtype == object else np.array(number)


def _column_parts(
    table: str, column: str, cells: list[Cell], given: Iterable[Any]
) -> Iterator[Part]:
    """Yield a column's floats, which may have noise, apart from the cells that must be exact.

    The floats are those that were given, since their type tells their precision.
    """
    place = f"the table {table}, column {column}"
    if all(type(cell) is int and abs(cell) < 2**63 for cell in cells):
        yield place, np.array(cells, np.int64)
    elif float not in map(type, cells):
        yield place, repr(cells)
    else:
        floats = [v if type(c) is float else np.nan for c, v in zip(cells, given, strict=True)]
        is_float32 = all(type(v) is np.float32 or math.isnan(v) for v in floats)
        values = np.array(list(map(float, floats)), np.float32 if is_float32 else float)
        yield place, Published(values, f"{table}.{column}")
        if others := [(i, c) for i, c in enumerate(cells) if type(c) not in (float, NoneType)]:
            yield f"{place}, other cells", repr(others)


def _has_text(value: Any) -> bool:
    """Whether a list holds text, to which numpy would convert the numbers beside it."""
    return isinstance(value, str) or (
        isinstance(value, list | tuple) and any(map(_has_text, value))
    )


def _columns_of(value: Any) -> Mapping[Any, Any] | None:
    """The columns of a value that is a table, or else None. pandas and polars are not imported."""
    library = type(value).__module__.partition(".")[0]
    if library in ("pandas", "polars") and hasattr(value, "to_frame"):
        value = value.to_frame()
    if hasattr(value, "reset_index") and hasattr(value, "columns"):
        index = value.index
        is_counter = not any(index.names) and set(index) == set(range(len(index)))
        frame = value if is_counter else value.reset_index()
        names = [
            " ".join(map(str, n)).strip() if isinstance(n, tuple) else n for n in frame.columns
        ]
        if len(set(names)) < len(names):
            raise InputError("two of its columns have the same name")
        return {name: frame.iloc[:, i].array for i, name in enumerate(names)}
    if library == "polars" and hasattr(value, "columns"):
        return {
            each.name: each.to_numpy() if str(each.dtype) == "Float32" else each.to_list()
            for each in value.get_columns()
        }
    if isinstance(value, np.ndarray) and value.dtype.names:
        return {name: np.atleast_1d(value[name]) for name in value.dtype.names}
    if isinstance(value, Mapping):
        return _columns_of_mapping(value)
    rows = value if isinstance(value, list | tuple) else ()
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in rows]
    if rows and all(isinstance(row, Mapping) for row in rows):
        names = list(dict.fromkeys(name for row in rows for name in row))
        return {name: [row.get(name) for row in rows] for name in names}
    return None


def _columns_of_mapping(mapping: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """A dict holds columns, or else rows or single values by their names."""
    values = list(mapping.values())
    if values and all(isinstance(value, Mapping) for value in values):
        return {"name": list(mapping), **(_columns_of(values) or {})}
    if any(isinstance(value, list | tuple | range) or np.ndim(value) for value in values):
        return mapping
    return {"name": list(mapping), "value": values}


def _as_table(columns: Mapping[Any, Any]) -> Columns:
    if not all(hasattr(c, "__len__") and not isinstance(c, str) for c in columns.values()):
        raise InputError("give a list for each column, or a single value for each name")
    if len(lengths := {len(column) for column in columns.values()}) > 1:
        raise InputError(f"its columns differ in length, from {min(lengths)} to {max(lengths)}")
    if sum(map(len, columns.values())) > MAX_CELLS:
        raise InputError(f"a table has at most {MAX_CELLS:,} cells. Record more as an array")
    return {str(name): list(map(_as_cell, column)) for name, column in columns.items()}


def _as_cell(value: Any) -> Cell:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, np.timedelta64) or not isinstance(value, numbers.Real | Decimal):
        if isinstance(value, list | tuple | set | frozenset | dict | np.ndarray):
            raise InputError(f"a cell holds a number or text, not a {type(value).__name__}")
        is_missing = value is None or type(value).__name__ in ("NAType", "NaTType")
        return None if is_missing else _as_text(str(value))
    if isinstance(value, numbers.Integral):
        return int(value)
    number = float(str(value) if isinstance(value, np.floating) else value)  # float32's 0.1 is 0.1
    return number if math.isfinite(number) else None if math.isnan(number) else str(number)


def _as_text(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise InputError(f"a text has at most {MAX_TEXT:,} characters")
    if re.search("[\ud800-\udfff]", text):
        raise InputError(f"{text[:40]!r} is not valid Unicode")
    return str(text)


def _as_measure(value: Any) -> int | float:
    value = np.asarray(value)[()] if hasattr(value, "__array__") else value
    if not isinstance(value, numbers.Real | Decimal | np.bool_):
        raise InputError(f"give a number, text, a table or an array, not a {type(value).__name__}")
    if not isinstance(cell := _as_cell(value), int | float):
        raise InputError(f"a number must be finite, and this is {value}")
    return cell + 0
