"""The client's end of an action, as the core's `ActionPort`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.task import Future

from hri_active_inference.control.goals import Goal, GoalState
from hri_active_inference.nodes.common.base import ManagedNode

from .cancelling import Canceller

_ENDINGS = {
    GoalStatus.STATUS_SUCCEEDED: GoalState.SUCCEEDED,
    GoalStatus.STATUS_CANCELED: GoalState.CANCELED,
}


@dataclass(frozen=True)
class ActionCodec:
    """An action's type, and the way from the core's request to its goal and back."""

    kind: Any
    goal: Callable[[Any], Any]
    result: Callable[[Any], object]
    feedback: Callable[[Any], object] | None = None


class ActionLink:
    """Make one in `configure`. Each of `checks` names a problem, or returns an empty text."""

    def __init__(
        self, node: ManagedNode, name: str, codec: ActionCodec, *checks: Callable[[str], str]
    ) -> None:
        self.name = node.resolve_topic_name(name)  # ROS itself remaps no action
        self._codec, self._checks = codec, checks
        self._client = ActionClient(node, codec.kind, self.name)
        self._canceller = Canceller(node, self.name)
        self._goal: Goal | None = None
        self._is_unwanted = False
        self.before_send: Callable[[], object] = lambda: None
        node.on_undo(self._client.destroy)
        node.on_undo(self._canceller.close)

    def problem(self) -> str:
        if not (self._client.server_is_ready() and self._canceller.is_connected):
            return f"nothing serves the action {self.name}"
        return next(filter(None, (check(self.name) for check in self._checks)), "")

    def send(self, request: Any) -> Goal:
        self.before_send()
        goal = self._goal = Goal()
        self._is_unwanted = False
        convert = self._codec.feedback

        def on_feedback(message: Any) -> None:
            if convert:
                goal.feedback = convert(message.feedback)

        sent = self._client.send_goal_async(self._codec.goal(request), on_feedback)
        sent.add_done_callback(lambda answer: self._on_answer(goal, answer))
        return goal

    def cancel(self) -> None:
        self._is_unwanted = True
        self._canceller.cancel_all()

    @property
    def is_cancelled(self) -> bool:
        is_on_its_way = self._goal is not None and self._goal.state is GoalState.SENT
        return self._canceller.is_answered and not is_on_its_way

    def _on_answer(self, goal: Goal, answer: Future) -> None:
        handle = answer.result()
        if not handle.accepted:
            goal.state = GoalState.REJECTED
            return
        goal.state = GoalState.ACTIVE
        if self._is_unwanted:  # the request to cancel may have overtaken the goal
            self._canceller.cancel_all(afresh=True)
        handle.get_result_async().add_done_callback(lambda result: self._on_result(goal, result))

    def _on_result(self, goal: Goal, answer: Future) -> None:
        response = answer.result()
        goal.result = self._codec.result(response.result)
        goal.state = _ENDINGS.get(response.status, GoalState.ABORTED)
