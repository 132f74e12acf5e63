"""One node to a name. Two would both act on every input, and ROS allows that."""

import hashlib
import socket
import sys
import time

from hri_active_inference.errors import HriError
from hri_active_inference.msg import NodeStatus

from . import wire
from .base import ManagedNode
from .status import STATUS

_ANSWER_S = 1.0  # how long a namesake that DDS lists has to show that it is alive


class NameClaim:
    """On one machine a lock decides. Across machines, the node that has run longer stays.

    DDS's list of nodes cannot decide, as it keeps a killed node for many seconds.
    """

    def __init__(self, node: ManagedNode) -> None:
        self._node, self._name = node, node.get_fully_qualified_name()
        self._holder = ""  # where the node that has the name runs, if it is not this one
        if sys.platform == "linux":
            self._lock()
        self._statuses = node.create_subscription(
            NodeStatus, f"~/{STATUS}", self._on_status, wire.LATCHED
        )

    def check(self) -> None:
        if self._holder:
            raise HriError(
                f"{self._name} is already running {self._holder}, so this one stops; "
                "end that one, or give this one another name or namespace"
            )

    def confirm(self) -> None:
        """Like `check`, but first hear out any namesake that DDS has found by now."""
        deadline_s = time.monotonic() + _ANSWER_S
        while self._node.count_publishers(self._statuses.topic_name) > 1:
            wire.drain(self._statuses)
            if self._holder or time.monotonic() > deadline_s:
                break
            time.sleep(0.01)
        self.check()

    def _lock(self) -> None:
        # An abstract socket is no file, and the kernel frees it however its process ends.
        key = f"{self._node.context.get_domain_id()} {self._name}"
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.bind(f"\0hri-aif-{hashlib.sha256(key.encode()).hexdigest()}")
        except OSError:
            self._holder = "on this machine"

    def _on_status(self, status: NodeStatus) -> None:
        # A node's own status, or any that was under way for a while, can only seem younger.
        if status.uptime_s > self._node.status.uptime_s:
            self._holder = f"on {status.host} (process {status.pid})"
