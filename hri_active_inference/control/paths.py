"""Timing along a `Move`: where on it an arm is, and the trajectory from there to its end."""

from dataclasses import replace
from functools import cached_property
from math import ceil, dist, pi
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from hri_active_inference.values import Vectors

from .plan import Move

_SHORTEST_S = 0.3  # bounds the acceleration of a short move
_RAMP_S = 0.25  # a change of pace takes this long
_POINT_S, _MOST_POINTS = 0.05, 200  # of a trajectory
_SAMPLE_S, _MOST_SAMPLES = 0.005, 2000  # on which an arm is located


class Trajectory(NamedTuple):
    """As a `JointTrajectory`: it leads from wherever the arm is to its first point, and on."""

    time_s: Vectors
    position: Vectors
    velocity: Vectors | None


def unwrapped(angles: Vectors, near: Vectors) -> Vectors:
    """The same angles, each within half a turn of `near`."""
    return np.asarray(angles + 2 * pi * np.round((near - angles) / (2 * pi)))


def straight(start: Vectors, end: Vectors, top_speed: float) -> Move:
    duration_s = 1.5 * dist(start, end) / top_speed  # a cubic peaks at 1.5 times its mean
    ends = np.array([start, end], np.float64)
    return Move(np.array([0.0, max(duration_s, _SHORTEST_S)]), ends, np.zeros_like(ends))


def backwards(move: Move) -> Move:
    return replace(
        move,
        time_s=move.time_s[-1] - move.time_s[::-1],
        position=move.position[::-1],
        velocity=-move.velocity[::-1],
        hand=None if move.hand is None else move.hand[::-1],
        touches=False,
    )


class Path:
    """A move, with times on it counted as at full speed. It may not cross itself."""

    def __init__(self, move: Move) -> None:
        self.move, self.duration_s = move, float(move.time_s[-1])
        self._spline = CubicHermiteSpline(move.time_s, move.position, move.velocity)
        self._times_s = _spread(self.duration_s, _SAMPLE_S, _MOST_SAMPLES)
        self._positions = self._spline(self._times_s)
        self.top_speed = _top_speed(self._spline(self._times_s, 1))

    def locate(self, position: Vectors) -> tuple[float, float]:
        """The time of the nearest point, and the distance to it."""
        squares = np.square(self._positions - position).sum(axis=1)
        nearest = squares.argmin()
        return float(self._times_s[nearest]), float(np.sqrt(squares[nearest]))

    def hand_between(self, begin_s: float, end_s: float) -> Vectors:
        """(n, k, 3), with at least one sample."""
        first, last = np.searchsorted(self._times_s, [min(begin_s, self.duration_s), end_s])
        return self._hand[first : max(last, first) + 1]

    def trajectory(
        self, position: Vectors, begin_s: float, paces: tuple[float, float]
    ) -> Trajectory:
        """From `position`, which is near the point at `begin_s`, to the end.

        The pace, as a share of full speed, changes evenly from the first to the second. The arm's
        offset from the path fades on the way, and never makes it faster than the move.
        """
        before, after = paces
        ramp_s = np.linspace(0, _RAMP_S, 26)
        covered_s = ramp_s * (before + (after - before) * ramp_s / (2 * _RAMP_S))
        left_s = self.duration_s - begin_s
        total_s = np.interp(left_s, covered_s, ramp_s) + max(left_s - covered_s[-1], 0) / after
        total_s = max(float(total_s), 2 * _POINT_S)
        times_s = _spread(total_s, _POINT_S, _MOST_POINTS)
        ramped_s = np.minimum(times_s, _RAMP_S)
        pace = before + (after - before) * ramped_s / _RAMP_S
        along_s = begin_s + ramped_s * (before + pace) / 2 + (times_s - ramped_s) * after
        along_s[-1] = self.duration_s
        along_s = np.minimum(along_s, self.duration_s)

        offset, share = position - self._spline(begin_s), times_s[:, None] / total_s
        positions = self._spline(along_s) + offset * (1 - share**2 * (3 - 2 * share))
        velocities = self._spline(along_s, 1) * pace[:, None]
        velocities -= offset * 6 * share * (1 - share) / total_s
        velocities[-1] = 0
        stretch = max(_top_speed(velocities) / (max(paces) * self.top_speed), 1.0)
        return Trajectory(times_s[1:] * stretch, positions[1:], velocities[1:] / stretch)

    @cached_property
    def _hand(self) -> Vectors:
        """Between two samples the hand covers the same share of its way as the joints do."""
        move = self.move
        assert move.hand is not None
        first = np.searchsorted(move.time_s[1:-1], self._times_s, side="right")
        whole = np.linalg.norm(np.diff(move.position, axis=0), axis=1)[first]
        part = np.linalg.norm(self._positions - move.position[first], axis=1)
        share = np.minimum(part / np.maximum(whole, 1e-12), 1)[:, None, None]
        return np.asarray(move.hand[first] + share * (move.hand[first + 1] - move.hand[first]))


def _spread(duration_s: float, step_s: float, most: int) -> Vectors:
    return np.linspace(0, duration_s, min(ceil(duration_s / step_s), most) + 1)


def _top_speed(velocities: Vectors) -> float:
    return max(float(np.linalg.norm(velocities, axis=1).max()), 1e-6)
