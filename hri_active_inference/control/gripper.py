"""Opens and closes a gripper through its action, and tells whether it holds something."""

from typing import NamedTuple

from hri_active_inference.errors import HriError
from hri_active_inference.stamps import to_seconds

from .clock import Now
from .goals import ActionPort, Goal
from .plan import Grip, GripKind, GripperDescription

# As shares of the way from open to closed.
_EMPTY = 0.03  # fingers that stall this near where they began or were sent hold nothing
_OPEN_ENOUGH = 0.2


class GripCommand(NamedTuple):
    position: float
    max_effort: float


class GripResult(NamedTuple):
    position: float
    stalled: bool
    reached_goal: bool


class Gripper:
    """Its goals are never cancelled: the controller would stop squeezing, and drop the object."""

    def __init__(
        self, description: GripperDescription, action: ActionPort, timeout_s: float
    ) -> None:
        self._description, self._action, self._timeout_s = description, action, timeout_s
        self._travel = abs(description.open - description.closed)
        self.opening = description.open  # where it was last opened to
        self.position: float | None = None  # as last measured
        self._goal: Goal | None = None
        self._kind, self._target, self._sent_ns = GripKind.OPEN, description.open, 0

    def problem(self) -> str:
        return self._action.problem()

    def begin(self, grip: Grip, now: Now) -> None:
        is_grasp, description = grip.kind is GripKind.GRASP, self._description
        usual = description.closed if is_grasp else description.open
        self._kind, self._target = grip.kind, usual if grip.position is None else grip.position
        if not is_grasp:
            self.opening = self._target
        self._goal = self._action.send(GripCommand(self._target, description.max_effort))
        self._sent_ns = now.ros_ns

    def forget(self) -> None:
        """Wait for the last command no longer."""
        self._goal = None

    def is_done(self, now: Now) -> bool:
        """It raises, once, if the last command has failed."""
        goal = self._goal
        if goal and goal.is_open and to_seconds(now.ros_ns - self._sent_ns) <= self._timeout_s:
            return False
        self._goal = None
        if goal:
            self._judge(goal)
        return True

    @property
    def has_dropped(self) -> bool:
        """After a grasp, the fingers have closed after all."""
        return self.position is not None and self._is_near(self.position, self._target, _EMPTY)

    def _judge(self, goal: Goal) -> None:
        """By the result alone, since a stall counts as a failure unless `allow_stalling` is set."""
        result: GripResult | None = goal.result
        if goal.is_open:
            raise HriError(f"{self._action.name} was not done after {self._timeout_s:g} s")
        if result is None or not (result.stalled or result.reached_goal):
            raise HriError(f"the goal of {self._action.name} was {goal.state.value}")
        if self._kind is not GripKind.GRASP:
            if not result.reached_goal and not self._is_near(
                result.position, self._target, _OPEN_ENOUGH
            ):
                raise HriError("the gripper did not open")
        elif result.reached_goal or self._is_near(result.position, self._target, _EMPTY):
            raise HriError("the grasp missed: the gripper closed on nothing")
        elif self._is_near(result.position, self.opening, _EMPTY):
            raise HriError("the grasp missed: the gripper did not close")

    def _is_near(self, position: float, other: float, share: float) -> bool:
        return abs(position - other) <= share * self._travel
