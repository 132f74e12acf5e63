"""Cancels every goal of an action, whoever sent it and whatever its type."""

from collections import deque

from action_msgs.srv import CancelGoal
from rclpy.node import Node
from rclpy.task import Future

_MOST_UNANSWERED = 50


class Canceller:
    def __init__(self, node: Node, action: str) -> None:
        self._node = node
        self._client = node.create_client(CancelGoal, f"{action}/_action/cancel_goal")
        self._answers: deque[Future] = deque()  # to one request and its repeats

    @property
    def is_connected(self) -> bool:
        return bool(self._client.service_is_ready())

    @property
    def is_answered(self) -> bool:
        return any(answer.done() for answer in self._answers)

    def cancel_all(self, *, afresh: bool = False) -> None:
        """Until one is answered, a request repeats the one before, unless it is made `afresh`."""
        keep = 0 if afresh or self.is_answered else _MOST_UNANSWERED
        while len(self._answers) > keep:
            self._client.remove_pending_request(self._answers.popleft())
        # A request with no goal id and no stamp means all of them.
        self._answers.append(self._client.call_async(CancelGoal.Request()))

    def close(self) -> None:
        self._node.destroy_client(self._client)
