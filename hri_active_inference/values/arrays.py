"""The array types that every layer shares."""

import numpy as np
from numpy.typing import NDArray

Stamps = NDArray[np.int64]
Vectors = NDArray[np.float64]
