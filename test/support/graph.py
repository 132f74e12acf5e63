"""Real nodes as separate processes, in a private ROS domain on loopback."""

import time

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from hri_active_inference.messages import encode
from hri_active_inference.nodes.tools.private_graph import PrivateGraph


class Graph(PrivateGraph):
    """A `PrivateGraph` with what tests need besides. The `graph` fixture gives one."""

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

        def send(value):
            self.wait(publisher.get_subscription_count, f"a subscriber to {topic}")
            publisher.publish(encode(value))

        return send

    def wait_problem(self, node, cause, count=1):
        self.wait(
            lambda: int(self.figure(node, f"count {cause}") or 0) >= count,
            f"{node.name} to report {cause}",
        )

    def spin_for(self, seconds):
        """For showing that something does not happen."""
        end = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() >= end, "time to pass")
