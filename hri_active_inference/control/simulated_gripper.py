"""A stand-in for ros2_control's gripper action controller, with its defaults."""

from .goals import Goal, GoalState
from .gripper import GripCommand, GripResult


class SimulatedGripperController:
    """Call `update` each control period. A goal's result is a `GripResult`."""

    def __init__(
        self,
        position: float,
        *,
        goal_tolerance: float = 0.01,
        stall_velocity: float = 0.001,
        stall_timeout_s: float = 1.0,
        allow_stalling: bool = False,
    ) -> None:
        self._tolerance, self._allow_stalling = goal_tolerance, allow_stalling
        self._stall_velocity, self._stall_timeout_s = stall_velocity, stall_timeout_s
        self.command = GripCommand(position, 0.0)
        self._position, self._still_s = position, 0.0
        self._goal: Goal | None = None

    def send(self, command: GripCommand) -> Goal:
        self._end_goal(GoalState.CANCELED, GripResult(0.0, False, False))
        self.command, self._still_s, self._goal = command, 0.0, Goal(GoalState.ACTIVE)
        return self._goal

    def cancel(self, goal: Goal | None = None) -> None:
        """That goal, or any. The fingers stay where they are, and so stop squeezing."""
        if self._goal and goal in (None, self._goal):
            self._end_goal(GoalState.CANCELED, GripResult(0.0, False, False))
            self.command = GripCommand(self._position, 0.0)

    def update(self, period_s: float, position: float, velocity: float) -> GripCommand:
        """Take the measured state, and return what to command. That outlasts its goal."""
        self._position = position
        self._still_s = 0.0 if abs(velocity) > self._stall_velocity else self._still_s + period_s
        if abs(self.command.position - position) < self._tolerance:
            self._end_goal(GoalState.SUCCEEDED, GripResult(position, False, True))
        elif self._still_s > self._stall_timeout_s:
            state = GoalState.SUCCEEDED if self._allow_stalling else GoalState.ABORTED
            self._end_goal(state, GripResult(position, True, False))
        return self.command

    def _end_goal(self, state: GoalState, result: GripResult) -> None:
        if self._goal:
            self._goal.state, self._goal.result, self._goal = state, result, None
