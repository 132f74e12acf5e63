"""What the calibrated index compares: the shape of a window's movement, without its size."""

from math import isnan, sqrt

import numpy as np

from hri_active_inference.dtw.kernels import Floats
from hri_active_inference.jit import kernel
from hri_active_inference.values import Stamps, Vectors

from .fading import FadingMean, Flags
from .traces import Statuses, Traces
from .window import Status

DIMENSIONS = 6
# A Gaussian of 0.1 s. Two people's saccades to one target are about that far apart.
_REACH = 15
_SMOOTHING = np.exp(-0.5 * (np.arange(-_REACH, _REACH + 1) / 5) ** 2)
_CENTRE_MEMORY_S = 10.0


class Shapes:
    """Describes one track by its velocity, and by its offset from where it has lately been."""

    def __init__(self) -> None:
        self._centre = FadingMean(3, _CENTRE_MEMORY_S)

    def of(self, ends: Stamps, keep: Flags, traces: Traces) -> Floats:
        """(windows, steps, `DIMENSIONS`); zero in gaps, and NaN for a window that is not OK."""
        means, turns = _mean_positions(traces.positions, traces.status), traces.turns
        if turns is None:
            centres = self._centre.means(ends, keep, means)
        else:  # each window has axes of its own, so the centre is kept in those of the samples
            centres = self._centre.means(ends, keep, _turned(means, turns, True))
            centres = _turned(centres, turns, False)
        return _shapes(traces.positions, traces.velocities, centres)


@kernel
def _turned(vectors: Vectors, turns: Vectors, back: bool) -> Vectors:
    turned = np.zeros(vectors.shape)
    for window in range(len(vectors)):
        for i in range(3):
            for j in range(3):
                entry = turns[window, j, i] if back else turns[window, i, j]
                turned[window, i] += entry * vectors[window, j]
    return turned


@kernel
def _mean_positions(positions: Vectors, status: Statuses) -> Vectors:
    means = np.full((len(positions), 3), np.nan)
    for window in range(len(positions)):
        if status[window] == Status.OK.value:
            for c in range(3):
                count = total = 0.0
                for i in range(positions.shape[1]):
                    if not isnan(positions[window, i, c]):
                        count, total = count + 1, total + positions[window, i, c]
                means[window, c] = total / count
    return means


@kernel
def _shapes(positions: Vectors, velocities: Vectors, centres: Vectors) -> Floats:
    windows, steps, _ = velocities.shape
    shapes = np.full((windows, steps, DIMENSIONS), np.nan, np.float32)
    padded, parts = np.zeros(steps + 2 * _REACH), np.empty((DIMENSIONS, steps))
    sizes = np.empty(steps)
    for window in range(windows):
        if isnan(centres[window, 0]):
            continue
        for c in range(3):
            for i in range(steps):
                padded[_REACH + i] = velocities[window, i, c]
                offset = positions[window, i + 1, c] - centres[window, c]
                parts[c, i], parts[3 + c, i] = 0.0, 0.0 if isnan(offset) else offset
            for tap in range(len(_SMOOTHING)):
                for i in range(steps):
                    parts[c, i] += _SMOOTHING[tap] * padded[tap + i]
        # Take the root of each vector's length, so that one large movement does not decide alone;
        # then give the velocity and the offset unit RMS each.
        for first in (0, 3):
            x, y, z, energy = parts[first], parts[first + 1], parts[first + 2], 1e-30
            for i in range(steps):
                sizes[i] = sqrt(x[i] ** 2 + y[i] ** 2 + z[i] ** 2)
                energy += sizes[i]
            for i in range(steps):
                sizes[i] = sqrt(steps / (energy * (sizes[i] + 1e-30)))
            for c in range(first, first + 3):
                for i in range(steps):
                    shapes[window, i, c] = parts[c, i] * sizes[i]
    return shapes
