"""What one scene hands to another that has it among its `inputs`, as scene:ID."""

import io
from collections.abc import Mapping
from typing import Any

import msgspec
lazy import numpy as np

from samebits.scenes.content.recorded import Cell, Columns
from samebits.scenes.key_types import Measures

PREFIX = "scene:"
"""How an entry of `inputs` that names a scene begins."""


class Feed(msgspec.Struct, frozen=True):
    """The numbers, texts, tables and arrays of a scene's run."""

    measures: Measures
    texts: dict[str, str]
    tables: dict[str, Columns]
    arrays: dict[str, bytes]
    """The bytes of .npy files."""

    def as_mapping(self) -> dict[str, Any]:
        """All by name, as new objects. A table is a dict of numpy columns."""
        tables = {
            name: {column: _as_array(cells) for column, cells in columns.items()}
            for name, columns in self.tables.items()
        }
        arrays = {name: np.load(io.BytesIO(data)) for name, data in self.arrays.items()}
        return {**self.measures, **self.texts, **tables, **arrays}


def _as_array(cells: list[Cell]) -> Any:
    """A column as numbers if it has no other text than infinities, with NaN for what is missing."""
    kinds = {type(cell) for cell in cells if cell not in (None, "inf", "-inf")}
    if str in kinds:
        return np.array(cells, object)
    is_whole = float not in kinds and all(type(cell) in kinds for cell in cells)
    return np.array(cells) if is_whole else np.array(cells, object).astype(float)


received: Mapping[str, Feed] | None = None
"""In a worker, the feeds of the scene that it runs, by id. Elsewhere this is None."""
