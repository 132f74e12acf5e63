"""One partner's movement in each of a run of windows, and whether it can be compared."""

from dataclasses import dataclass
from math import isnan

import numpy as np
from numpy.typing import NDArray

from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.log import NEVER, SampleLog, count_until
from hri_active_inference.gaze.resample import differentiate, resample
from hri_active_inference.jit import kernel
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, Stamps, Vectors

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


class Track:
    """One channel of one partner, in self's left and right."""

    def __init__(self, agent: Agent, channel: str, parameters: SynchronyParameters) -> None:
        self.log = SampleLog(is_direction=channel.endswith("direction"))
        self._channel = channel
        self._mirrored = agent is Agent.PARTNER and parameters.arrangement == "facing"
        self._timeout_ns = to_ns(parameters.gaze_timeout_s)
        self._min_share = parameters.min_valid_share

    def add(self, samples: GazeStream) -> int:
        """Returns how many samples the rate limit refused."""
        values = samples.channel(self._channel)
        return self.log.add(samples.stamp_ns, values * _MIRROR if self._mirrored else values)

    def traces(self, ends: Stamps, steps: int) -> Traces:
        """The windows of `steps` grid steps that end at these rising stamps."""
        samples = self.log.settle(int(ends[-1]))
        positions = resample(*samples, ends, steps, self._timeout_ns)
        velocities, share = differentiate(positions)
        status, seen = _judge(*samples, ends, share, self._min_share, self._timeout_ns)
        return Traces(positions, velocities, share, status, seen)


@kernel
def _judge(
    stamps: Stamps,
    values: Vectors,
    changed: Stamps,
    ends: Stamps,
    share: Vectors,
    min_share: float,
    timeout_ns: int,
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
        else:
            verdict = Status.OK
        status[window] = verdict.value
    return status, seen
