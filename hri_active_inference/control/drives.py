"""A trajectory as the commands of joint_trajectory_controller, or of MoveIt Servo."""

from collections.abc import Callable
from math import dist
from typing import NamedTuple, Protocol

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from hri_active_inference.errors import HriError
from hri_active_inference.stamps import to_seconds
from hri_active_inference.values import Vectors

from .clock import Now
from .goals import ActionPort, CannotMoveError, Goal, GoalState
from .paths import Trajectory, unwrapped

HOLD_S = 0.15  # how long a trajectory that stops the arm gives it to come to rest


class Tracking(NamedTuple):
    """Where an arm should be and where it is, at one moment."""

    desired: Vectors
    actual: Vectors


class Drive(Protocol):
    """Positions are as the arm reports them."""

    patience_s: float  # left alone for longer, the arm may have been stopped

    def problem(self) -> str:
        """Why it can take no trajectory now; empty if it can."""

    def follow(self, trajectory: Trajectory, position: Vectors, now: Now) -> None: ...

    def step(self, position: Vectors, allowed: float, now: Now) -> bool:
        """Whether the trajectory has been commanded to its end.

        It raises if the arm is more than `allowed` behind.
        """

    def does_not_follow(self) -> HriError:
        """Give up on the trajectory, and say what to check."""

    def stop(self, position: Vectors) -> None: ...

    def insist(self, position: Vectors | None) -> None:
        """The stop has not worked yet. The position is None if it is not known."""

    @property
    def has_stopped(self) -> bool:
        """The stop is known to have arrived."""


class TrajectoryDrive:
    """Sends each trajectory whole, as a FollowJointTrajectory goal, so that a speed slider counts.

    The goal's result says little: by default the controller reports success when its own clock has
    run out, wherever the arm is. Its feedback is a `Tracking`.
    """

    def __init__(
        self,
        action: ActionPort,
        publish: Callable[[Trajectory], object],
        *,
        patience_s: float,
        answer_s: float,
    ) -> None:
        self._action, self._publish = action, publish
        self.patience_s, self._answer_s = patience_s, answer_s
        self._goal, self._sent_ns = Goal(), 0
        self._end: Vectors = np.empty(0)

    def problem(self) -> str:
        return self._action.problem()

    def follow(self, trajectory: Trajectory, position: Vectors, now: Now) -> None:
        self._goal, self._sent_ns = self._action.send(trajectory), now.steady_ns
        self._end = trajectory.position[-1]

    def step(self, position: Vectors, allowed: float, now: Now) -> bool:
        goal, name = self._goal, self._action.name
        if (
            goal.state is GoalState.SENT
            and to_seconds(now.steady_ns - self._sent_ns) > self._answer_s
        ):
            raise CannotMoveError(f"{name} does not answer")
        if goal.state is GoalState.REJECTED:
            raise CannotMoveError(f"{name} refused the goal; check that it has the same joints")
        if goal.state is GoalState.CANCELED:
            raise CannotMoveError(f"the goal of {name} was cancelled from elsewhere")
        if goal.state is GoalState.ABORTED:
            raise CannotMoveError(f"{name} gave up: {goal.result or 'it did not say why'}")
        if goal.state is GoalState.SUCCEEDED or goal.feedback is None:
            return not goal.is_open
        desired, actual = goal.feedback
        if dist(desired, unwrapped(actual, desired)) > allowed:
            raise self.does_not_follow()
        return dist(desired, self._end) < 1e-6

    def does_not_follow(self) -> HriError:
        return HriError("the arm is blocked or does not follow")

    def stop(self, position: Vectors) -> None:
        self._action.cancel()

    def insist(self, position: Vectors | None) -> None:
        self._action.cancel()
        if position is not None:  # by another way; an empty trajectory would stop nothing
            self._publish(Trajectory(np.array([HOLD_S]), position[None], 0 * position[None]))

    @property
    def has_stopped(self) -> bool:
        return self._action.is_cancelled


class ServoDrive:
    """Streams the point where the hand should be now. Servo halts when the stream does.

    Servo moves its own tip link to that point. If the hand is another, each command is off by the
    way between them. So until the hand has arrived once, it is first asked to stay where it is.
    """

    patience_s = 0.1  # Servo's default incoming_command_timeout
    has_stopped = True
    _PROBE_S = 0.3
    _STATUS_S = 0.2  # until then, Servo's status may be that of an earlier command

    def __init__(
        self, send: Callable[[Vectors], object], problem: Callable[[], str], tolerance: float
    ) -> None:
        self._send, self._problem, self._tolerance = send, problem, tolerance
        self.status, self.is_halted = "", False  # as Servo reports them
        self._is_trusted = self._has_failed = self._is_wrong_link = False

    def problem(self) -> str:
        if self._is_wrong_link:
            return (
                "the hand moved when asked to stay, so Servo moves another link: set servo_frame "
                "to the tip link of its IK solver, and restart the controller"
            )
        return self._problem()

    def follow(self, trajectory: Trajectory, position: Vectors, now: Now) -> None:
        assert trajectory.velocity is not None
        self._spline = CubicHermiteSpline(
            np.r_[0, trajectory.time_s],
            np.vstack([position, trajectory.position]),
            np.vstack([trajectory.velocity[0], trajectory.velocity]),
        )
        self._began_ns, self._has_failed = now.ros_ns, False
        self._probe_s = 0.0 if self._is_trusted else self._PROBE_S
        self._send(position)

    def step(self, position: Vectors, allowed: float, now: Now) -> bool:
        elapsed_s = to_seconds(now.ros_ns - self._began_ns)
        time_s, end_s = elapsed_s - self._probe_s, self._spline.x[-1]
        desired = self._spline(min(max(time_s, 0), end_s))
        behind = dist(desired, position)
        if time_s < 0 and behind > self._tolerance:
            self._is_wrong_link = self._has_failed = True
            raise CannotMoveError(self.problem())
        if behind > allowed or (self.is_halted and elapsed_s > self._STATUS_S):
            raise self.does_not_follow()
        self._send(desired)
        self._is_trusted |= bool(time_s >= end_s) and behind <= self._tolerance
        return bool(time_s >= end_s)

    def does_not_follow(self) -> HriError:
        self._has_failed = True
        advice = "check that Servo is not paused, and that switch_command_type was called with POSE"
        cause = f"Servo says: {self.status}" if self.status else advice
        return CannotMoveError(f"the arm is blocked or does not follow; {cause}")

    def stop(self, position: Vectors) -> None:
        if not self._has_failed:  # else no command can be trusted to mean what it says
            self._send(position)

    def insist(self, position: Vectors | None) -> None:
        """Silence is the surest stop."""
