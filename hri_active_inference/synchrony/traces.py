"""One partner's movement in each of a run of windows, and whether it can be compared."""

from dataclasses import dataclass
from math import isnan, radians

import numpy as np
from numpy.typing import NDArray

from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.log import NEVER, SampleLog, count_until
from hri_active_inference.gaze.resample import differentiate, resample
from hri_active_inference.jit import kernel
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, Stamps, Vectors

from .own_axes import Layout, turns_of
from .window import Status

Statuses = NDArray[np.int64]

SIGNAL_CHANNELS = {"direction": "direction", "pupil": "pupil_position"}
_MIRROR = np.array([1.0, -1.0, 1.0])


@dataclass(slots=True)
class Traces:
    """Arrays with one entry a window."""

    positions: Vectors
    velocities: Vectors
    valid_share: Vectors
    status: Statuses
    seen_ns: Stamps
    turns: Vectors | None  # (windows, 3, 3): what carried the samples into these axes, if anything


class Track:
    """One channel of one partner, in their own axes but with self's left and right."""

    def __init__(self, agent: Agent, channel: str, parameters: SynchronyParameters) -> None:
        self.log = SampleLog(is_direction=channel.endswith("direction"))
        self._agent, self._channel = agent, channel
        self._mirrored = agent is Agent.PARTNER and parameters.arrangement == "facing"
        self._timeout_ns = to_ns(parameters.gaze_timeout_s)
        self._min_share = parameters.min_valid_share
        # Only a rank makes much of little: the size of a movement does not count in it.
        is_ranked = channel.endswith("direction") and parameters.index == "calibrated"
        self._still = radians(parameters.still_deg) if is_ranked else 0.0
        self._layout: Layout | None = None
        self._turns: Vectors | None = None

    def add(self, samples: GazeStream) -> int:
        """Returns how many samples the rate limit refused."""
        values = samples.channel(self._channel)
        return self.log.add(samples.stamp_ns, values * _MIRROR if self._mirrored else values)

    def traces(self, ends: Stamps, steps: int, layouts: list[Layout]) -> Traces:
        """The windows of `steps` grid steps that end at these rising stamps.

        `layouts` has one entry a window, or none if no gaze needs turning. A window is turned as
        a whole, so a change of forward is never taken for a movement.
        """
        samples = self.log.settle(int(ends[-1]))
        positions = resample(*samples, ends, steps, self._timeout_ns)
        # Live, one layout serves many windows in a row.
        if len(layouts) != 1 or layouts[0] is not self._layout:
            self._layout = layouts[0] if len(layouts) == 1 else None
            self._turns = self._turns_for(layouts) if layouts else None
        if (turns := self._turns) is not None:
            turn(positions, turns)
        velocities, share = differentiate(positions)
        limits = self._min_share, self._timeout_ns, self._still
        status, seen = _judge(*samples, ends, positions, share, *limits)
        return Traces(positions, velocities, share, status, seen, turns)

    def _turns_for(self, layouts: list[Layout]) -> Vectors | None:
        """From the axes of the log, which is mirrored as the setting says, into those compared."""
        turns = None if self._channel == "pupil_position" else turns_of(self._agent, layouts)
        if self._agent is Agent.SELF:
            return turns
        mirrored = [layout.is_facing(self._mirrored) for layout in layouts]
        if turns is None:
            if (not self._mirrored) not in mirrored:
                return None
            turns = np.tile(np.eye(3), (len(layouts), 1, 1))
        if self._mirrored:
            turns[:, :, 1] *= -1
        turns[mirrored, 1] *= -1
        return turns


@kernel
def turn(vectors: Vectors, turns: Vectors) -> None:
    """Multiply each window's vectors, (windows, n, 3), by its matrix, in place."""
    for window in range(len(vectors)):
        m = turns[window]
        a, b, c, d, e, f = m[0, 0], m[0, 1], m[0, 2], m[1, 0], m[1, 1], m[1, 2]
        g, h, k = m[2, 0], m[2, 1], m[2, 2]
        for i in range(vectors.shape[1]):
            x, y, z = vectors[window, i, 0], vectors[window, i, 1], vectors[window, i, 2]
            vectors[window, i, 0] = a * x + b * y + c * z
            vectors[window, i, 1] = d * x + e * y + f * z
            vectors[window, i, 2] = g * x + h * y + k * z


@kernel
def _judge(
    stamps: Stamps,
    values: Vectors,
    changed: Stamps,
    ends: Stamps,
    positions: Vectors,
    share: Vectors,
    min_share: float,
    timeout_ns: int,
    still: float,
) -> tuple[Statuses, Stamps]:
    """Each window's status, and when the stream last changed."""
    status, seen = np.empty(len(ends), np.int64), np.empty(len(ends), np.int64)
    for window in range(len(ends)):
        row, recent_ns = count_until(stamps, ends[window]) - 1, ends[window] - timeout_ns
        seen[window] = changed[row] if row >= 0 else NEVER
        if row < 0:
            verdict = Status.MISSING
        elif stamps[row] < recent_ns:
            verdict = Status.STALE
        elif max(changed[row], stamps[0]) < stamps[row] - timeout_ns and not isnan(values[row, 0]):
            verdict = Status.FROZEN
        elif changed[row] < recent_ns or share[window] < min_share:
            verdict = Status.TOO_FEW_VALID
        elif _variance(positions[window]) < still**2:  # only the noise of a sensor at rest
            verdict = Status.FROZEN
        else:
            verdict = Status.OK
        status[window] = verdict.value
    return status, seen


@kernel
def _variance(vectors: Vectors) -> float:
    """The mean squared distance from their mean, of the vectors that are known."""
    x = y = z = squares = count = 0.0
    for i in range(len(vectors)):
        if not isnan(vectors[i, 0]):
            x, y, z = x + vectors[i, 0], y + vectors[i, 1], z + vectors[i, 2]
            squares += vectors[i, 0] ** 2 + vectors[i, 1] ** 2 + vectors[i, 2] ** 2
            count += 1
    return max(0.0, squares / count - (x * x + y * y + z * z) / count**2)
