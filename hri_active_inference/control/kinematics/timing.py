"""Times a path through joint positions, within the limits, with its corners rounded."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from ruckig import InputParameter, Ruckig, Trajectory

from hri_active_inference.values import Vectors

STEP_S = 0.025
_RAMP_S = 0.08  # in which acceleration builds up, which sets the jerk


@dataclass(frozen=True, eq=False)
class Timed:
    time_s: Vectors
    position: Vectors
    velocity: Vectors
    corners: list[int]  # for each inner waypoint, the sample by which the stretch to it has ended

    def slowed(self, factor: float) -> "Timed":
        return Timed(self.time_s * factor, self.position, self.velocity / factor, self.corners)


class Stretch(NamedTuple):
    step: Vectors  # of each joint
    bow: Vectors
    least_s: float  # how long it would take at top speed throughout, apart from the joints' limits


def timed(
    start: Vectors, stretches: Sequence[Stretch], speed: Vectors, acceleration: float, blend: float
) -> Timed:
    """Go along the stretches, one after another.

    A stretch is a parabola, whose middle lies off the straight line by its bow. Ruckig times each
    from rest to rest. Each starts before the last has ended, by `blend` times the shorter of the
    two, and their motions add up. Ruckig's own intermediate waypoints are not used: its community
    version would send them to a cloud service.
    """
    profiles = [_profile(stretch, speed, acceleration) for stretch in stretches]
    starts_s = [0.0]
    for first, second in pairwise(profiles):
        overlap_s = blend * min(first.duration, second.duration)
        starts_s.append(starts_s[-1] + first.duration - overlap_s)
    end_s = starts_s[-1] + profiles[-1].duration
    time_s = np.linspace(0, end_s, max(int(np.ceil(end_s / STEP_S)), 2) + 1)
    position, velocity, change = np.zeros((3, len(time_s), len(start)))
    position += start
    ends = []
    for (step, bow, _), profile, start_s in zip(stretches, profiles, starts_s, strict=True):
        begin, end = np.searchsorted(time_s, [start_s, start_s + profile.duration - 1e-9])
        states = [profile.at_time(t - start_s) for t in time_s[begin:end].tolist()]
        share, rate, rise = np.array(states).reshape(-1, 3).T[:, :, None]
        tangent = step + 4 * (1 - 2 * share) * bow
        position[begin:end] += share * (step + 4 * (1 - share) * bow)
        velocity[begin:end] += rate * tangent
        change[begin:end] += rise * tangent - 8 * rate**2 * bow
        position[end:] += step
        ends.append(int(end))
    excess = max(
        1.0,
        float((np.abs(velocity) / speed).max()),
        float(np.sqrt(np.abs(change).max() / acceleration)),
    )
    return Timed(time_s, position, velocity, ends[:-1]).slowed(excess)


def _profile(stretch: Stretch, speed: Vectors, acceleration: float) -> Trajectory:
    """The share of the step that is done, from 0 to 1."""
    lengths = np.maximum(np.abs(stretch.step), 1e-4)
    given, trajectory = InputParameter(1), Trajectory(1)
    given.current_position, given.target_position = [0.0], [1.0]
    given.max_velocity = [1 / max(float((lengths / speed).max()), stretch.least_s)]
    given.max_acceleration = [acceleration / float(lengths.max())]
    given.max_jerk = [given.max_acceleration[0] / _RAMP_S]
    Ruckig(1).calculate(given, trajectory)
    return trajectory
