"""Samples to positions and velocities at 50 Hz, with gaps left as gaps."""

from math import isnan

import numpy as np

from hri_active_inference.jit import kernel
from hri_active_inference.values import Stamps, Vectors

from .log import count_until

RATE_HZ = 50
STEP_NS = 1_000_000_000 // RATE_HZ
# Valid samples farther apart than this have a gap between them. A 10 Hz camera may drop a frame.
_LONGEST_STEP_NS = 250_000_000
# With invalid samples between them, it takes only this: a shorter loss is noise, not a blink.
_LONGEST_DROPOUT_NS = 50_000_000
# The eyelid drags the estimate for this long on either side of a blink.
_BLINK_MARGIN_NS = 50_000_000
# Samples this close are averaged, so that a bunch of them is one point and not a jump.
_BUNCH_NS = STEP_NS // 2
# How long before a window's start a sample can still matter.
LOOKBACK_NS = _LONGEST_STEP_NS + _BLINK_MARGIN_NS


@kernel
def resample(
    stamps: Stamps, values: Vectors, changed: Stamps, ends: Stamps, steps: int, timeout_ns: int
) -> Vectors:
    """Positions, (windows, steps + 1, 3), the last of each at its window's end; NaN in gaps.

    The samples are those of `SampleLog.settle`. A window uses none stamped after its end, and none
    that has repeated one value for longer than `timeout_ns`.
    """
    positions = np.full((len(ends), steps + 1, 3), np.nan)
    for window in range(len(ends)):
        start_ns = ends[window] - steps * STEP_NS
        oldest, stop = (
            count_until(stamps, start_ns - LOOKBACK_NS),
            count_until(stamps, ends[window]),
        )
        first = last = -1  # the usable samples that begin and end the present stretch
        for row in range(oldest, stop + 1):
            if row < stop and (isnan(values[row, 0]) or changed[row] < stamps[row] - timeout_ns):
                continue
            longest = _LONGEST_STEP_NS if row == last + 1 else _LONGEST_DROPOUT_NS
            if first >= 0 and (row == stop or stamps[row] - stamps[last] > longest):
                from_ns, to_ns = stamps[first], stamps[last]
                if first > oldest and isnan(values[first - 1, 0]):
                    from_ns = stamps[first - 1] + _BLINK_MARGIN_NS
                if last + 1 < stop and isnan(values[last + 1, 0]):
                    to_ns = stamps[last + 1] - _BLINK_MARGIN_NS
                rows = max(first, count_until(stamps, from_ns - 1))
                until = min(last + 1, count_until(stamps, to_ns))
                _interpolate(stamps, values, rows, until, start_ns, positions[window])
                first = -1
            first, last = row if first < 0 else first, row
    return positions


@kernel
def _interpolate(
    stamps: Stamps, values: Vectors, row: int, stop: int, start_ns: int, positions: Vectors
) -> None:
    """Fill the grid points that lie within one stretch of samples."""
    point = -1
    t0 = x0 = y0 = z0 = 0.0
    while row < stop:
        bunch_end_ns = stamps[row] + _BUNCH_NS
        count = t = x = y = z = 0.0
        while row < stop and stamps[row] < bunch_end_ns:
            if not isnan(values[row, 0]):
                count, t = count + 1, t + (stamps[row] - start_ns)
                x, y, z = x + values[row, 0], y + values[row, 1], z + values[row, 2]
            row += 1
        if not count:
            continue
        weight = 1 / count
        t, x, y, z = t * weight, x * weight, y * weight, z * weight
        if point < 0:
            point = max(0, int(np.ceil(t / STEP_NS)))
        else:
            while point < len(positions) and point * STEP_NS <= t:
                share = (point * STEP_NS - t0) / (t - t0)
                positions[point, 0] = x0 + share * (x - x0)
                positions[point, 1] = y0 + share * (y - y0)
                positions[point, 2] = z0 + share * (z - z0)
                point += 1
        t0, x0, y0, z0 = t, x, y, z


@kernel
def differentiate(positions: Vectors) -> tuple[Vectors, Vectors]:
    """Velocities per second, (windows, steps, 3), zero in gaps; and each window's valid share."""
    windows, steps = len(positions), positions.shape[1] - 1
    velocities, shares = np.zeros((windows, steps, 3)), np.zeros(windows)
    for window in range(windows):
        valid = 0
        for i in range(steps):
            if not isnan(positions[window, i, 0] + positions[window, i + 1, 0]):
                valid += 1
                for c in range(3):
                    change = positions[window, i + 1, c] - positions[window, i, c]
                    velocities[window, i, c] = change * RATE_HZ
        shares[window] = valid / steps
    return velocities, shares
