"""Names for the array types that pass between layers."""

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Ints32 = NDArray[np.int32]
Words32 = NDArray[np.uint32]
Words = NDArray[np.uint64]
Floats = NDArray[np.float64]
