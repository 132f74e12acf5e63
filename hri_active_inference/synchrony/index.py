"""The two indices. Each remembers only what it saw at the windows marked `keep`."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from hri_active_inference.jit import kernel
from hri_active_inference.values import Stamps, Vectors

from .chance import ChanceRank
from .fading import FadingMean, Flags
from .traces import Traces

Pair = tuple[Traces, Traces]

_FEWEST_DISTANCES = 10


class Calibrated:
    """The rank against chance, averaged over the channels and the last few seconds.

    A mean of ranks is 0.5 at chance however they are weighted, so neither step needs calibrating.
    """

    def __init__(self, channels: Sequence[tuple[ChanceRank, float]], evidence_s: float) -> None:
        self._channels = [channel for channel, _ in channels]
        self._weights = np.array([weight for _, weight in channels], np.float64)
        self._evidence = FadingMean(1, evidence_s)

    def values(self, ends: Stamps, keep: Flags, pairs: Sequence[Pair], _: Vectors) -> Vectors:
        ranks = [
            channel.ranks(ends, keep, *pair)
            for channel, pair in zip(self._channels, pairs, strict=True)
        ]
        return self._evidence.means(ends, keep, _blend(np.array(ranks), self._weights)).ravel()


class RunningMinMax:
    """The paper's index, scaled by the range of the distances so far."""

    def __init__(self) -> None:
        self._range = np.array([np.inf, -np.inf, 0])  # least, greatest, how many

    def values(self, _: Stamps, keep: Flags, __: Sequence[Pair], distances: Vectors) -> Vectors:
        return _scale(distances, keep, self._range)


@kernel
def _blend(ranks: Vectors, weights: Vectors) -> Vectors:
    """The weighted mean of the channels that are known, if the first, which is gaze, is."""
    blend = np.full((ranks.shape[1], 1), np.nan)
    for window in range(len(blend)):
        total = weight = 0.0
        for channel in range(len(weights)):
            if not isnan(ranks[channel, window]):
                total += weights[channel] * ranks[channel, window]
                weight += weights[channel]
        if not isnan(ranks[0, window]):
            blend[window, 0] = total / weight
    return blend


@kernel
def _scale(distances: Vectors, keep: Flags, seen: Vectors) -> Vectors:
    values = np.full(len(distances), np.nan)
    for window in range(len(values)):
        distance = distances[window]
        if isnan(distance):
            continue
        least, greatest = min(seen[0], distance), max(seen[1], distance)
        if seen[2] >= _FEWEST_DISTANCES and least < greatest:
            values[window] = (greatest - distance) / (greatest - least)
        if keep[window]:
            seen[0], seen[1], seen[2] = least, greatest, seen[2] + 1
    return values
