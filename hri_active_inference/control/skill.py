"""Leaves the moving to another program's pick skill, which serves the action `TakeObject`."""

from collections.abc import Sequence
from typing import NamedTuple

from hri_active_inference.errors import HriError
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import Intention, SceneObject

from .arms import find_target
from .clock import Now
from .goals import ActionPort, Goal, GoalState
from .limbs import Contact, Limb, Phase
from .workspace import Workspace

_REPEAT_NS = to_ns(0.1)


class SkillRequest(NamedTuple):
    event_id: str
    target: SceneObject


class SkillResult(NamedTuple):
    success: bool
    message: str


class Skill:
    """Both the `Limbs` and their only `Limb`. Its feedback is whether the object is held."""

    name, contact, grasps = "skill", Contact.NOTHING, True

    def __init__(self, action: ActionPort, workspace: Workspace, answer_s: float) -> None:
        self._action, self._workspace, self._answer_s = action, workspace, answer_s
        self.objects: Sequence[SceneObject] = ()
        self.is_holding = False
        self._goal: Goal | None = None
        self._sent_ns = 0  # steady, as is the next
        self._cancelled_ns: int | None = None

    @property
    def all(self) -> Sequence[Limb]:
        return [self]

    @property
    def phase(self) -> Phase:
        if self._goal is None:
            return Phase.IDLE
        if self._cancelled_ns is not None:
            return Phase.STOPPING
        return Phase.CARRYING if self.is_holding else Phase.REACHING

    def problem(self, now: Now) -> str:
        return self._action.problem()

    def check(self, intention: Intention) -> None:
        self._workspace.check(intention.pose)

    def start(self, intention: Intention, now: Now) -> Limb | None:
        if self._goal:
            return None
        if problem := self.problem(now):
            raise HriError(problem)
        target = find_target(intention, self.objects)
        self._goal = self._action.send(SkillRequest(intention.event_id, target))
        self._sent_ns, self._cancelled_ns = now.steady_ns, None
        return self

    def step(self, now: Now) -> bool:
        goal = self._goal
        if goal is None:
            return False
        if not goal.is_open:
            return self._finish(goal)
        waited_s = to_seconds(now.steady_ns - self._sent_ns)
        is_unanswered = goal.state is GoalState.SENT and waited_s > self._answer_s
        if problem := self.problem(now) or (is_unanswered and f"{self._action.name} is silent"):
            self._action.cancel()
            self._goal, self.is_holding = None, False
            raise HriError(problem)
        if self._cancelled_ns is not None:
            if not self._action.is_cancelled and now.steady_ns - self._cancelled_ns >= _REPEAT_NS:
                self._cancel(now)
            return False
        has_taken = bool(goal.feedback) and not self.is_holding
        self.is_holding |= has_taken
        return has_taken

    def call_off(self, now: Now) -> None:
        self.pause(now)

    def pause(self, now: Now) -> bool:
        if self._goal is None or self._cancelled_ns is not None:
            return False
        self._cancel(now)
        return True

    def resume(self) -> None:
        """A skill that was cancelled finds its own way back."""

    def reset(self) -> None:
        """The gripper is the skill's."""

    def _cancel(self, now: Now) -> None:
        self._action.cancel()
        self._cancelled_ns = now.steady_ns

    def _finish(self, goal: Goal) -> bool:
        was_holding, self._goal, self.is_holding = self.is_holding, None, False
        result: SkillResult = goal.result or SkillResult(False, "")
        if self._cancelled_ns is not None:
            return False
        if goal.state is not GoalState.SUCCEEDED or not result.success:
            raise HriError(result.message or f"{self._action.name} ended without the object")
        return not was_holding
