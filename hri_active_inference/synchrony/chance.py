"""Whether the partner's present window lies closer to self's than their earlier windows do."""

from math import exp, isnan, sqrt

import numpy as np

from hri_active_inference.dtw.kernels import SINGLE, Floats, aligned, many_pairs
from hri_active_inference.dtw.simd import WIDTH
from hri_active_inference.gaze.log import NEVER
from hri_active_inference.jit import kernel
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.values import Stamps, Vectors

from .fading import Flags
from .shapes import DIMENSIONS, Shapes
from .traces import Traces

LANES = 64  # the partner's present window, then the last 63 that were kept
_FEWEST_EARLIER = 10
OLDEST_NS = 120 * NS_PER_S  # after a longer pause it may well be another person
# Near ties count in part, so that a rounding error cannot move the rank by a whole step.
_TIE_SHARE_OF_SPREAD, _LEAST_TIE = 0.2, 1e-3


class ChanceRank:
    """Ranks one channel. Earlier windows count once they end `apart_ns` before the present one."""

    def __init__(self, steps: int, radius: int, apart_ns: int) -> None:
        self._radius, self._apart_ns = radius, apart_ns
        self._own, self._other = Shapes(), Shapes()
        room = aligned(LANES * steps * DIMENSIONS, 0.0, SINGLE)
        self._kept = room.reshape(LANES // WIDTH, steps, DIMENSIONS, WIDTH)
        self._kept_ends = np.full(LANES, NEVER, np.int64)

    def ranks(self, ends: Stamps, keep: Flags, own: Traces, other: Traces) -> Vectors:
        """The share of the earlier windows that lie farther than the present one, or NaN."""
        return _ranks(
            ends,
            keep,
            self._own.of(ends, keep, own),
            self._other.of(ends, keep, other),
            self._kept,
            self._kept_ends,
            self._radius,
            self._apart_ns,
        )


@kernel
def _ranks(
    ends: Stamps,
    keep: Flags,
    own: Floats,
    other: Floats,
    kept: Floats,
    kept_ends: Stamps,
    radius: int,
    apart_ns: int,
) -> Vectors:
    ranks, distances = np.full(len(ends), np.nan), np.empty(LANES)
    for window in range(len(ends)):
        if isnan(other[window, 0, 0]):
            continue
        if keep[window]:
            oldest = 1
            for lane in range(2, LANES):
                oldest = lane if kept_ends[lane] < kept_ends[oldest] else oldest
            _put(other[window], kept, oldest)
            kept_ends[oldest] = ends[window]
        if isnan(own[window, 0, 0]):
            continue
        _put(other[window], kept, 0)
        count, earliest_ns, latest_ns = 0, ends[window] - OLDEST_NS, ends[window] - apart_ns
        for pack in range(len(kept)):
            squared = many_pairs(own[window], kept[pack], radius)
            for place in range(WIDTH):
                lane = pack * WIDTH + place
                if not lane or earliest_ns <= kept_ends[lane] <= latest_ns:
                    distances[count] = sqrt(squared[place])
                    count += 1
        if count > _FEWEST_EARLIER:
            ranks[window] = _share_farther(distances[1:count], distances[0])
    return ranks


@kernel
def _put(shape: Floats, kept: Floats, lane: int) -> None:
    pack, place = kept[lane // WIDTH], lane % WIDTH
    for i in range(len(shape)):
        for c in range(DIMENSIONS):
            pack[i, c, place] = shape[i, c]


@kernel
def _share_farther(earlier: Vectors, present: float) -> float:
    mean = variance = share = 0.0
    for distance in earlier:
        mean += distance / len(earlier)
    for distance in earlier:
        variance += (distance - mean) ** 2 / len(earlier)
    tie = max(_TIE_SHARE_OF_SPREAD * sqrt(variance), _LEAST_TIE)
    for distance in earlier:
        share += 1 / (1 + exp((present - distance) / tie))
    return share / len(earlier)
