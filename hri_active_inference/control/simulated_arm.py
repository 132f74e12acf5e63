"""Stand-ins for joint_trajectory_controller, and for the arm that it commands.

The rules are those of Jazzy's controller with default parameters and position commands.
"""

from collections.abc import Collection, Sequence
from itertools import pairwise
from math import exp
from typing import Any

import numpy as np
from scipy.interpolate import CubicHermiteSpline, PPoly

from hri_active_inference.errors import HriError
from hri_active_inference.messages import nanoseconds
from hri_active_inference.stamps import to_seconds
from hri_active_inference.values import Vectors

from .drives import Tracking
from .goals import Goal, GoalState
from .paths import Trajectory, unwrapped

_RESTING_SPEED = float(np.finfo(np.float32).eps)  # of a trajectory's last point
_STOPPED_SPEED = 0.01  # the default `stopped_velocity_tolerance`


class SimulatedTrajectoryController:
    """Each control period, give what `update` returns to any plant, and then `measure` that.

    A goal goes on without its client. It succeeds when its time is up and the arm is still,
    wherever that is. Each trajectory starts from the measured state. A goal's feedback is a
    `Tracking`, its result a text.
    """

    def __init__(
        self, joints: Sequence[str], position: Sequence[float], continuous: Collection[str] = ()
    ) -> None:
        self.joints = list(joints)
        self._is_continuous = np.array([joint in continuous for joint in joints])
        self.speed_scaling = 1.0  # the operator's slider
        self.is_active = True
        self.position: Vectors = np.array(position, np.float64)  # as last measured
        self.velocity: Vectors = np.zeros_like(self.position)
        self.command: Vectors = self.position
        self._goal: Goal | None = None
        self._spline: PPoly | None = None
        self._time_s = 0.0

    def read(self, message: Any, now_ns: int) -> Trajectory:
        """Check a `JointTrajectory`, and put its joints in this controller's order."""
        self._check(message, now_ns)
        stamp_ns, points = nanoseconds(message.header.stamp), message.points
        delay_ns = stamp_ns - now_ns if stamp_ns else 0
        order = [list(message.joint_names).index(joint) for joint in self.joints]
        is_cubic = all(point.velocities for point in points)
        return Trajectory(
            np.array([to_seconds(delay_ns + nanoseconds(p.time_from_start)) for p in points]),
            np.array([point.positions for point in points])[:, order],
            np.array([point.velocities for point in points])[:, order] if is_cubic else None,
        )

    def follow(self, trajectory: Trajectory) -> None:
        """As from the topic: it replaces the trajectory, and leaves a goal open."""
        if not self.is_active:
            return
        ahead = trajectory.time_s > 0
        if not ahead.any():
            self._hold(trajectory.position[-1])
            return
        times_s, positions = np.r_[0, trajectory.time_s[ahead]], trajectory.position[ahead]
        start = np.where(self._is_continuous, unwrapped(self.position, positions[0]), self.position)
        positions = np.vstack([start, positions])
        if trajectory.velocity is None:
            slopes = np.diff(positions, axis=0) / np.diff(times_s)[:, None]
            self._spline = PPoly(np.array([slopes, positions[:-1]]), times_s)
        else:
            velocities = np.vstack([self.velocity, trajectory.velocity[ahead]])
            self._spline = CubicHermiteSpline(times_s, positions, velocities)
        self._time_s = 0.0

    def send(self, trajectory: Trajectory) -> Goal:
        if not self.is_active:
            return Goal(GoalState.REJECTED)
        self._end_goal(GoalState.ABORTED, "a new goal took its place")
        self.follow(trajectory)
        self._goal = Goal(GoalState.ACTIVE)
        return self._goal

    def cancel(self, goal: Goal | None = None) -> None:
        """That goal, or any. What came by the topic alone goes on."""
        if self._goal and goal in (None, self._goal):
            self._end_goal(GoalState.CANCELED, "")
            self._hold(self.position)

    def set_active(self, is_active: bool) -> None:
        """The last command stays, so an arm that lags still moves up to it."""
        self._end_goal(GoalState.ABORTED, "the controller was deactivated")
        self._hold(self.command)
        self.is_active = is_active

    def measure(self, position: Vectors, velocity: Vectors) -> None:
        self.position, self.velocity = position, velocity

    def update(self, period_s: float) -> Vectors:
        """The position to command for the next period."""
        if self._spline is not None:
            self._time_s = min(self._time_s + period_s * self.speed_scaling, self._spline.x[-1])
            self.command = self._spline(self._time_s)
            if self._time_s == self._spline.x[-1]:
                self._spline = None
        if self._goal:
            self._goal.feedback = Tracking(self.command, self.position)
            if self._spline is None and np.abs(self.velocity).max() <= _STOPPED_SPEED:
                self._end_goal(GoalState.SUCCEEDED, "")
        return self.command

    def _hold(self, position: Vectors) -> None:
        self._spline, self.command = None, position

    def _end_goal(self, state: GoalState, text: str) -> None:
        if self._goal:
            self._goal.state, self._goal.result, self._goal = state, text, None

    def _check(self, trajectory: Any, now_ns: int) -> None:
        points, count = trajectory.points, len(self.joints)
        if sorted(trajectory.joint_names) != sorted(self.joints):
            raise HriError(f"a trajectory must name exactly these joints: {', '.join(self.joints)}")
        if not points:
            raise HriError("an empty trajectory is refused, and does not stop the arm")
        if any(abs(speed) > _RESTING_SPEED for speed in points[-1].velocities):
            raise HriError("a trajectory must end at rest")
        times_ns = [nanoseconds(point.time_from_start) for point in points]
        stamp_ns = nanoseconds(trajectory.header.stamp)
        if stamp_ns and stamp_ns + times_ns[-1] < now_ns:
            raise HriError("a stamped trajectory has already ended; stamp 0 means now")
        if any(later <= earlier for earlier, later in pairwise(times_ns)):
            raise HriError("time_from_start must rise from each point to the next")
        for point in points:
            optional = {len(point.velocities), len(point.accelerations)}
            if len(point.positions) != count or optional - {0, count}:
                raise HriError(f"a point needs {count} positions, and as many of whatever else")
            if point.effort:
                raise HriError("a position-controlled arm takes no effort")


class LaggingJoints:
    """A plant with no mass: each joint closes in on its command, with the time constant `lag_s`."""

    def __init__(self, position: Sequence[float], lag_s: float = 0.0) -> None:
        self.lag_s = lag_s
        self.is_blocked = False
        self.position: Vectors = np.array(position, np.float64)
        self.velocity: Vectors = np.zeros_like(self.position)

    def advance(self, command: Vectors, seconds: float) -> None:
        if seconds <= 0:
            return
        left = (command - self.position) * (exp(-seconds / self.lag_s) if self.lag_s else 0)
        position = self.position if self.is_blocked else command - np.round(left, 6)
        self.position, self.velocity = position, (position - self.position) / seconds
