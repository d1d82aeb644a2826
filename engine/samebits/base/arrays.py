"""Type aliases for the numpy arrays that pass between packages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Cells = NDArray[np.unsignedinteger[Any]]
"""The states of cells: bytes, or 32 bits for sandpiles and Lenia."""
Integers = NDArray[np.integer[Any]]
"""Integers of any width, where `Ints` are int64."""
UInts16 = NDArray[np.uint16]
Ints = NDArray[np.int64]
Ints32 = NDArray[np.int32]
UInts32 = NDArray[np.uint32]
UInts64 = NDArray[np.uint64]
Floats = NDArray[np.float64]
