"""Cancels every goal of an action, whoever sent it and whatever its type."""

import time
from math import inf

from action_msgs.srv import CancelGoal
from rclpy.node import Node
from rclpy.task import Future

_REPEAT_S = 0.05


class Canceller:
    def __init__(self, node: Node, action: str) -> None:
        self._node = node
        self._client = node.create_client(CancelGoal, f"{action}/_action/cancel_goal")
        self._answer: Future | None = None
        self._asked_s = -inf

    @property
    def is_connected(self) -> bool:
        return bool(self._client.service_is_ready())

    def cancel_all(self) -> None:
        if self._answer is not None and not self._answer.done():
            self._client.remove_pending_request(self._answer)
        # A request with no goal id and no stamp means all of them.
        self._answer = self._client.call_async(CancelGoal.Request())
        self._asked_s = time.monotonic()

    def insist(self) -> None:
        """Ask again, now and then, until the last request has been answered."""
        is_open = self._answer is not None and not self._answer.done()
        if is_open and time.monotonic() - self._asked_s > _REPEAT_S:
            self.cancel_all()

    def close(self) -> None:
        self._node.destroy_client(self._client)
