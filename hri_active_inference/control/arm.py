"""Moves an arm out and back, leg by leg, and checks its measured position against the plan."""

from enum import Enum
from math import dist
from typing import NamedTuple

import numpy as np

from hri_active_inference.errors import HriError
from hri_active_inference.parameters.robot import ArmParameters
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import Vectors

from .drives import STOP_S, Drive, Lease, Leg
from .routes import Routes

_REST_S = STOP_S + 0.05


class Now(NamedTuple):
    """Motion runs on ROS time, as a simulator's arm does. Watchdogs run on steady time."""

    ros_ns: int
    steady_ns: int


class Phase(Enum):
    IDLE = "idle"
    REACHING = "reaching"
    STOPPING = "stopping"  # and then retracting
    RETRACTING = "retracting"


class Arm:
    def __init__(self, routes: Routes, drive: Drive, parameters: ArmParameters) -> None:
        self.routes, self._drive = routes, drive
        self._timeout_ns, self._lag_s = to_ns(parameters.arm_timeout_s), parameters.arm_lag_s
        self.phase = Phase.IDLE
        self._position: Vectors = np.empty(0)
        self._measured_steady_ns: int | None = None
        self._measured_s = 0.0  # how long after `_since_ns`, or 0 if before
        self._ahead: list[Vectors] = []  # the waypoints left; the first ends the present leg
        self._leg: Leg | None = None
        self._lease = Lease(0.0, 0.0)
        self._since_ns = 0  # when the leg or the stop began
        self._leg_time_s, self._stepped_ns = 0.0, 0  # of the last step; the latter is steady

    def measure(self, position: Vectors, now: Now) -> None:
        if np.isfinite(position).all():
            self._position, self._measured_steady_ns = position, now.steady_ns
            self._measured_s = to_seconds(now.ros_ns - self._since_ns)

    def is_measured(self, now: Now) -> bool:
        then_ns = self._measured_steady_ns
        return then_ns is not None and now.steady_ns - then_ns <= self._timeout_ns

    @property
    def is_idle(self) -> bool:
        return self.phase is Phase.IDLE

    @property
    def is_approaching(self) -> bool:
        """On the last leg of a reach, where contact is expected."""
        return self.phase is Phase.REACHING and len(self._ahead) == 1

    @property
    def has_arrived(self) -> bool:
        return self.is_approaching and self._is_at(self._ahead[0])

    def reach(self, route: list[Vectors], now: Now) -> None:
        """Set off, by way of home if the arm was left elsewhere. A refusal moves nothing."""
        self._require_measured(now)
        self._set_off(Phase.REACHING, self._way_home() + route, now)

    def stop(self, now: Now, *, retract: bool) -> None:
        """An arm that is not measured stays where it stops."""
        if self._leg:
            self._brake(self._leg, now)
        self._begin(None, now)
        retract = retract and self.is_measured(now) and not self.is_idle
        self.phase = Phase.STOPPING if retract else Phase.IDLE

    def step(self, now: Now) -> None:
        """Keep the arm going. On a fault, stop it and raise; only a reach is then retracted."""
        if self.is_idle:
            return
        try:
            self._require_measured(now)
            if self._leg:
                self._follow(self._leg, now)
            elif self._measured_s >= _REST_S:
                self._set_off(Phase.RETRACTING, self._way_home(), now)
        except HriError:
            self.stop(now, retract=self.phase is Phase.REACHING)
            raise

    def _brake(self, leg: Leg, now: Now) -> None:
        """The arm has moved on since it was measured, and must not be sent back there."""
        elapsed_s = to_seconds(now.steady_ns - self._stepped_ns)  # ROS time may jump
        time_s = self._leg_time_s + elapsed_s
        if self._measured_s <= self._lease.lapse_s < time_s:
            return  # it is coming to rest by itself, and where it is now is unknown
        moved = leg.at(time_s).position - leg.at(min(self._measured_s, time_s)).position
        self._drive.stop(self._position + moved)

    def _require_measured(self, now: Now) -> None:
        if not self.is_measured(now):
            raise HriError("the arm's position is not being reported")

    def _is_at(self, waypoint: Vectors) -> bool:
        return dist(self._position, waypoint) <= self.routes.tolerance

    def _way_home(self) -> list[Vectors]:
        return [point for point in self.routes.back(self._position) if not self._is_at(point)]

    def _set_off(self, phase: Phase, waypoints: list[Vectors], now: Now) -> None:
        self.phase, self._ahead, self._leg = phase if waypoints else Phase.IDLE, waypoints, None
        if waypoints:
            leg = Leg.plan(self._position, waypoints[0], self.routes.speed)
            self._begin(leg, now)
            self._lease = self._drive.follow(leg, 0.0)

    def _begin(self, leg: Leg | None, now: Now) -> None:
        self._leg, self._since_ns, self._measured_s = leg, now.ros_ns, 0.0
        self._leg_time_s, self._stepped_ns = 0.0, now.steady_ns

    def _follow(self, leg: Leg, now: Now) -> None:
        time_s = to_seconds(now.ros_ns - self._since_ns)
        if time_s > self._lease.lapse_s:
            # This process was held up and the arm has slowed: catching up would be too fast.
            self._set_off(self.phase, self._ahead, now)
            return
        self._leg_time_s, self._stepped_ns = time_s, now.steady_ns
        if time_s >= leg.end.time_s and self._is_at(self._ahead[0]) and not self.is_approaching:
            self._set_off(self.phase, self._ahead[1:], now)
            return
        allowed = self.routes.tolerance + self.routes.speed * self._lag_s
        overdue = self._measured_s > leg.end.time_s + self._lag_s
        if overdue and self.has_arrived:
            raise HriError("the arm arrived, but felt no contact")
        if overdue or dist(self._position, leg.at(self._measured_s).position) > allowed:
            raise HriError(f"the arm is blocked or does not follow; {self._drive.advice}")
        if time_s >= self._lease.renew_s:
            self._lease = self._drive.follow(leg, time_s)
