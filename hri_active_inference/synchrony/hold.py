"""The last known value, fading to chance while the index is unknown."""

from math import isnan

import numpy as np

from hri_active_inference.gaze.log import NEVER
from hri_active_inference.jit import kernel
from hri_active_inference.values import Stamps, Vectors

from .fading import LATTICE_NS


class Hold:
    """held = 0.5 + (last − 0.5)·(1 − (age / hold)²), and unknown from `hold_ns` on.

    Only values on the lattice are remembered, so it does not matter which windows are asked for.
    """

    def __init__(self, hold_ns: int) -> None:
        self._hold_ns = hold_ns
        self._last_ns, self._last = np.full(1, NEVER, np.int64), np.zeros(1)

    def needs(self, after_ns: int, ends: Stamps) -> Stamps:
        """The lattice points past `after_ns` whose values these windows may have to hold."""
        return _needs(after_ns, ends, self._hold_ns) if self._hold_ns else ends[:0]

    def held(self, ends: Stamps, values: Vectors) -> Vectors:
        return _held(ends, values, self._last_ns, self._last, self._hold_ns)


@kernel
def _needs(after_ns: int, ends: Stamps, hold_ns: int) -> Stamps:
    points = []
    for end_ns in ends:
        first = max(after_ns, end_ns - hold_ns) // LATTICE_NS + 1
        for point in range(first, end_ns // LATTICE_NS + 1):
            points.append(point * LATTICE_NS)
        after_ns = end_ns
    return np.array(points, np.int64)


@kernel
def _held(ends: Stamps, values: Vectors, last_ns: Stamps, last: Vectors, hold_ns: int) -> Vectors:
    held = values.copy()
    for window in range(len(ends)):
        if not isnan(values[window]):
            if ends[window] % LATTICE_NS == 0:
                last_ns[0], last[0] = ends[window], values[window]
        elif last_ns[0] > ends[window] - hold_ns:
            age = (ends[window] - last_ns[0]) / hold_ns
            held[window] = 0.5 + (last[0] - 0.5) * (1 - age**2)
    return held
