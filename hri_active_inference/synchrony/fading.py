"""A mean over the recent past that does not depend on which windows were asked for."""

from math import exp, isnan

import numpy as np
from numpy.typing import NDArray

from hri_active_inference.jit import kernel
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.values import Stamps, Vectors

# Whatever is remembered is taken at multiples of this stamp, which `keep` flags mark.
LATTICE_NS = NS_PER_S // 2

Flags = NDArray[np.bool_]


class FadingMean:
    """Weighs each kept row by exp(−age / memory), and the present row by the time it adds."""

    def __init__(self, columns: int, memory_s: float) -> None:
        self._memory_ns = float(memory_s * NS_PER_S)
        self._sums = np.zeros(columns + 1)  # the last is the sum of the weights
        self._kept_ns = np.zeros(1, np.int64)

    def means(self, ends: Stamps, keep: Flags, rows: Vectors) -> Vectors:
        """The mean as of each row. A row of NaN gives NaN, and is not remembered."""
        return _means(ends, keep, rows, self._sums, self._kept_ns, self._memory_ns)


@kernel
def _means(
    ends: Stamps, keep: Flags, rows: Vectors, sums: Vectors, kept_ns: Stamps, memory_ns: float
) -> Vectors:
    means = np.full(rows.shape, np.nan)
    for window in range(len(ends)):
        if isnan(rows[window, 0]):
            continue
        fade, weight = 0.0, 1.0
        if sums[-1]:
            age_ns = ends[window] - kept_ns[0]
            fade, weight = exp(-age_ns / memory_ns), min(1.0, age_ns / LATTICE_NS)
        weights = fade * sums[-1] + weight
        for c in range(rows.shape[1]):
            total = fade * sums[c] + weight * rows[window, c]
            means[window, c] = total / weights
            if keep[window]:
                sums[c] = total
        if keep[window]:
            sums[-1], kept_ns[0] = weights, ends[window]
    return means
