"""One straight move, as the commands of joint_trajectory_controller or of MoveIt Servo."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import dist, inf
from typing import NamedTuple, Protocol

import numpy as np

from hri_active_inference.values import Vectors

STOP_S = 0.15  # how long the arm is given to come to rest
_SHORTEST_LEG_S = 0.3  # bounds the acceleration of a short move


class Point(NamedTuple):
    """As in a `JointTrajectoryPoint`."""

    time_s: float
    position: Vectors
    velocity: Vectors


def between(first: Point, second: Point, time_s: float) -> Point:
    """The cubic that has both points' positions and velocities."""
    span_s = second.time_s - first.time_s
    u = (time_s - first.time_s) / span_s
    step, v0, v1 = second.position - first.position, first.velocity, second.velocity
    square, cube = 3 * step - (2 * v0 + v1) * span_s, (v0 + v1) * span_s - 2 * step
    position = first.position + u * (v0 * span_s + u * (square + u * cube))
    return Point(time_s, position, v0 + u * (2 * square + 3 * u * cube) / span_s)


def at_rest(time_s: float, position: Vectors) -> Point:
    return Point(time_s, position, np.zeros_like(position))


@dataclass(frozen=True, eq=False)
class Leg:
    """A straight move from rest to rest."""

    start: Point
    end: Point

    @staticmethod
    def plan(start: Vectors, end: Vectors, top_speed: float) -> "Leg":
        duration_s = 1.5 * dist(start, end) / top_speed  # a cubic peaks at 1.5 times its mean
        return Leg(at_rest(0.0, start), at_rest(max(duration_s, _SHORTEST_LEG_S), end))

    def at(self, time_s: float) -> Point:
        return between(self.start, self.end, min(max(time_s, 0.0), self.end.time_s))


class Lease(NamedTuple):
    """Times on a leg: when the next command is due, and when the arm slows for want of one."""

    renew_s: float
    lapse_s: float


class Drive(Protocol):
    advice: str  # what to check when the arm does not follow

    def follow(self, leg: Leg, time_s: float) -> Lease:
        """Command the leg from this time on."""

    def stop(self, position: Vectors) -> None:
        """Command the arm to rest here."""


class TrajectoryDrive:
    """Sends a leg piece by piece, each ending at rest.

    joint_trajectory_controller finishes whatever it was sent, even if the sender has died.
    """

    advice = "check that its controller is active, has the same joints, and is not slowed down"

    def __init__(self, send: Callable[[Sequence[Point]], object], horizon_s: float) -> None:
        self._send, self._horizon_s = send, horizon_s

    def follow(self, leg: Leg, time_s: float) -> Lease:
        left_s = leg.end.time_s - time_s
        if left_s <= self._horizon_s:
            self._send([leg.end._replace(time_s=left_s)])
            return Lease(inf, inf)
        going_s, braking_s = 0.6 * self._horizon_s, 0.4 * self._horizon_s
        ahead = leg.at(time_s + going_s)._replace(time_s=going_s)
        halt = at_rest(self._horizon_s, ahead.position + ahead.velocity * braking_s / 2)
        self._send([ahead, halt])
        return Lease(time_s + going_s / 3, time_s + going_s)

    def stop(self, position: Vectors) -> None:
        self._send([at_rest(STOP_S, position)])  # an empty trajectory is refused, and stops nothing


class ServoDrive:
    """Streams the point where the hand should be now. Servo halts when the stream does."""

    advice = "check that Servo is not paused, and that switch_command_type was called with POSE"
    _STALE_S = 0.1  # Servo's default incoming_command_timeout

    def __init__(self, send: Callable[[Vectors], object]) -> None:
        self._send = send

    def follow(self, leg: Leg, time_s: float) -> Lease:
        self._send(leg.at(time_s).position)
        return Lease(time_s, time_s + self._STALE_S)

    def stop(self, position: Vectors) -> None:
        self._send(position)
