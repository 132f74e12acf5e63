"""A node's typed status, which is for programs as `/diagnostics` is for people."""

import os
import socket
import time

from lifecycle_msgs.msg import State
from rclpy.node import Node

from hri_active_inference.msg import NodeStatus

from . import wire

STATUS = "status"  # below a node's own name


class StatusPublisher:
    def __init__(self, node: Node) -> None:
        self._node, self._made_s = node, time.monotonic()
        self._publisher = node.create_publisher(NodeStatus, f"~/{STATUS}", wire.NEWEST)

    @property
    def uptime_s(self) -> float:
        return time.monotonic() - self._made_s

    def subscribers(self) -> dict[str, int]:
        """How many the node sees on each of its outputs."""
        every_nodes = ("/diagnostics", "/parameter_events", self._publisher.topic_name)
        return {
            publisher.topic_name: publisher.get_subscription_count()
            for publisher in self._node.publishers
            if publisher.topic_name not in every_nodes
        }

    def publish(self, state: str, *, ready: bool, url: str) -> None:
        subscribers = self.subscribers()
        status = NodeStatus(
            host=socket.gethostname(),
            pid=os.getpid(),
            uptime_s=self.uptime_s,
            state=getattr(State, f"PRIMARY_STATE_{state.upper()}"),
            ready=bool(ready),
            url=url,
            topics=list(subscribers),
            subscribers=list(subscribers.values()),
        )
        self._publisher.publish(status)
