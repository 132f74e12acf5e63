"""Real nodes as separate processes, in a private ROS domain on loopback."""

import re
import time

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import State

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
        """Also until a test can read the nodes' own diagnostics, and publish to their inputs."""
        super().wait_active(*nodes)
        started = [node for node in nodes if not isinstance(node, str)]
        self.wait(lambda: all(map(self._is_reachable, started)), "the nodes' inputs to be found")

    def wait_heard(self, node, *topics, by=1):
        super().wait_heard(node, *topics, by=by)
        if self.status(node).state == State.PRIMARY_STATE_ACTIVE:
            self.wait_active(node)

    def _is_reachable(self, node):
        def is_found(topic):
            found = self.node.get_subscriptions_info_by_topic(topic)
            return node.name in {f"{s.node_namespace.rstrip('/')}/{s.node_name}" for s in found}

        if self.diagnostic(node, "state") != "active":
            return False
        keys = self._diagnostics[node.name, str(node.process.pid)]
        return all(is_found(key.split()[0]) for key in keys if re.fullmatch(r"/\S+ rate_hz", key))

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
