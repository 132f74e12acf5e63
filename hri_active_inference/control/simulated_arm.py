"""An arm that takes and refuses trajectories as joint_trajectory_controller does.

The rules are those of Jazzy's controller with default parameters and position commands.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from hri_active_inference.errors import HriError
from hri_active_inference.messages import nanoseconds
from hri_active_inference.stamps import to_seconds

from .drives import Point, at_rest, between

_RESTING_SPEED = float(np.finfo(np.float32).eps)


class SimulatedArm:
    """It follows exactly: it has no mass, and meets no obstacle."""

    def __init__(self, joints: Sequence[str], position: Sequence[float]) -> None:
        self.joints = list(joints)
        self.state = at_rest(0.0, np.array(position, np.float64))
        self._points: list[Point] = []
        self._is_cubic = True

    def accept(self, trajectory: Any, now_ns: int) -> None:
        """Take a `JointTrajectory`. One that is refused leaves the present one running."""
        self._check(trajectory, now_ns)
        stamp_ns = nanoseconds(trajectory.header.stamp)
        delay_ns = stamp_ns - now_ns if stamp_ns else 0
        order = [list(trajectory.joint_names).index(joint) for joint in self.joints]
        points = [
            Point(
                to_seconds(delay_ns + nanoseconds(point.time_from_start)),
                np.array(point.positions)[order],
                np.array(point.velocities or [0.0] * len(order))[order],
            )
            for point in trajectory.points
        ]
        self.follow(points, cubic=all(point.velocities for point in trajectory.points))

    def follow(self, points: Sequence[Point], *, cubic: bool = True) -> None:
        """Replace the trajectory with one that starts from the present state."""
        self.state = self.state._replace(time_s=0.0)
        self._points, self._is_cubic = list(points), cubic

    def advance(self, seconds: float) -> None:
        time_s = self.state.time_s + seconds
        while self._points and self._points[0].time_s <= time_s:
            self.state = self._points.pop(0)
        if not self._points:
            self.state = at_rest(time_s, self.state.position)
            return
        here, there = self.state, self._points[0]
        if not self._is_cubic:
            velocity = (there.position - here.position) / (there.time_s - here.time_s)
            here, there = here._replace(velocity=velocity), there._replace(velocity=velocity)
        self.state = between(here, there, time_s)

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
