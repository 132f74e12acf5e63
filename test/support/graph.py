"""Real nodes as separate processes, in a private ROS domain on loopback."""

import time

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from diagnostic_msgs.msg import DiagnosticArray

from hri_active_inference.messages import codec, encode
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.tools.private_graph import PrivateGraph


class Graph(PrivateGraph):
    """A `PrivateGraph` with what tests need besides. The `graph` fixture gives one."""

    def __enter__(self):
        self._diagnostics = {}  # the newest of each node, by its name and pid
        super().__enter__()
        self.subscribe("/diagnostics", self._on_diagnostics, DiagnosticArray)
        return self

    def _on_diagnostics(self, message):
        for status in message.status:
            values = {entry.key: entry.value for entry in status.values}
            self._diagnostics[status.name, values.get("pid")] = values | {"message": status.message}

    def diagnostic(self, node, key):
        """A value from the node's newest diagnostics, or its `message`. Waits for the first."""
        sender = node.name, str(node.process.pid)
        self.wait(lambda: sender in self._diagnostics, f"the diagnostics of {node.name}")
        return self._diagnostics[sender].get(key)

    def wait_active(self, *nodes):
        """Also until the diagnostics say so, as a node's own values come only with those."""
        super().wait_active(*nodes)
        started = [node for node in nodes if not isinstance(node, str)]
        self.wait(
            lambda: all(self.diagnostic(node, "state") == "active" for node in started),
            "the diagnostics of active nodes",
        )

    def now_ns(self):
        return self.node.get_clock().now().nanoseconds

    def collect(self, topic, kind=None, qos=None, convert=None):
        """A list that fills as the graph is spun: with messages, or with `convert(message)`."""
        heard = []
        self.subscribe(topic, lambda m: heard.append(convert(m) if convert else m), kind, qos)
        return heard

    def values(self, topic):
        """Like `collect`, as core values."""
        heard = []
        self.subscribe_values(topic, heard.append)
        return heard

    def sender(self, topic):
        """A function that publishes a core value, once somebody listens."""
        publisher = self.publisher(topic)
        codec.warm_up(wire.topic(topic).value)

        def send(value):
            self.wait(publisher.get_subscription_count, f"a subscriber to {topic}")
            publisher.publish(encode(value))

        return send

    def wait_problem(self, node, cause, count=1):
        self.wait(
            lambda: int(self.diagnostic(node, f"count {cause}") or 0) >= count,
            f"{node.name} to report {cause}",
        )

    def spin_for(self, seconds):
        """For showing that something does not happen."""
        end = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() >= end, "time to pass")
