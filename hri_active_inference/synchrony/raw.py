"""The paper's measures: DTW distance and cross-correlation of the two velocity traces."""

from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from hri_active_inference.dtw.kernels import Floats, one_pair
from hri_active_inference.gaze.resample import RATE_HZ
from hri_active_inference.jit import kernel
from hri_active_inference.values import Vectors

# Per second. Averaging equal samples leaves rounding errors far below this.
_STILL = 1e-9


@kernel
def raw_measures(a: Vectors, b: Vectors, share: Vectors, min_share: float, radius: int) -> Vectors:
    """Rows of distance, zero-lag correlation, peak correlation and lag (s), a column a window.

    a and b are velocities, (windows, steps, 3). The correlation is Pearson's, pooled over the
    axes; at a lag it keeps the whole window's norm. The lag is positive when a leads.
    """
    windows, steps, _ = a.shape
    results = np.full((4, windows), np.nan)
    xs, ys = np.empty(3 * steps, np.float32), np.empty(3 * steps, np.float32)
    for window in range(windows):
        if share[window] < min_share:
            continue
        if not (_standardise(a[window], xs) and _standardise(b[window], ys)):
            continue
        results[0, window] = sqrt(one_pair(a[window], b[window], 1.0, radius, xs))
        peak, peak_lag, reach = -np.inf, 0, min(radius, steps - 1)
        for lag in range(-reach, reach + 1):
            early, late = xs[3 * max(0, -lag) :], ys[3 * max(0, lag) :]
            total = np.float32(0)
            for i in range(3 * (steps - abs(lag))):
                total += early[i] * late[i]
            correlation = min(1.0, max(-1.0, float(total)))
            if lag == 0:
                results[1, window] = correlation
            if correlation > peak:
                peak, peak_lag = correlation, lag
        results[2, window], results[3, window] = peak, peak_lag / RATE_HZ
    return results


@kernel
def _standardise(velocity: Vectors, unit: Floats) -> bool:
    """Write a trace to `unit`: flat, centred and of norm 1. False if it does not vary."""
    steps, energy = len(velocity), 0.0
    for c in range(3):
        mean = 0.0
        for i in range(steps):
            mean += velocity[i, c]
        mean /= steps
        for i in range(steps):
            unit[3 * i + c] = velocity[i, c] - mean
            energy += (velocity[i, c] - mean) ** 2
    factor = 1 / sqrt(energy)
    for i in range(3 * steps):
        unit[i] *= factor
    return energy > steps * _STILL**2


def min_max(distances: ArrayLike) -> Vectors:
    """The paper's index: 1 at the least of these distances, and 0 at the greatest.

    It needs the whole data set, so it is not causal. NaN stays NaN, and so does everything if the
    distances do not differ.
    """
    values = np.asarray(distances, np.float64)
    known = values[np.isfinite(values)]
    if not known.size or known.min() == known.max():
        return np.full(values.shape, np.nan)
    scaled: Vectors = (known.max() - values) / (known.max() - known.min())
    return np.where(np.isfinite(values), scaled, np.nan)
