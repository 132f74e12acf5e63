"""Nodes as child processes, on loopback and in a ROS domain that nothing else uses.

Demos, replays and tests run here, so that they cannot move a real arm.
"""

import os
import random
import signal
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import rclpy
from lifecycle_msgs.msg import State
from rclpy.client import Client
from rclpy.context import Context
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from rclpy.subscription import Subscription

from hri_active_inference.errors import HriError
from hri_active_inference.messages import codec, decode
from hri_active_inference.msg import NodeStatus
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.run import make_executor
from hri_active_inference.nodes.common.status import STATUS

from .processes import NodeProcess, NodeProcesses

PATIENCE_S = 120.0  # a first start compiles kernels, perhaps on a slow and busy machine
_DOMAINS = range(20, 101)  # higher ones use ports that Linux hands out to others
# Each of these can lead DDS off this machine.
_ROUTES = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "CYCLONEDDS_URI",
)


@contextmanager
def private_environment(home: Path) -> Iterator[None]:
    """Point this process's environment, and so its children's, at a free domain on loopback."""
    changes: dict[str, str | None] = dict.fromkeys(_ROUTES)
    changes |= {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_HOME": str(home)}
    if os.environ.get("ROS_DISTRO") == "humble":
        changes["ROS_LOCALHOST_ONLY"] = "1"
    with _free_domain() as domain:
        changes["ROS_DOMAIN_ID"] = str(domain)
        before = {name: os.environ.get(name) for name in changes}
        try:
            _set_environment(changes)
            yield
        finally:
            _set_environment(before)


def _set_environment(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


@contextmanager
def _free_domain() -> Iterator[int]:
    for domain in random.SystemRandom().sample(_DOMAINS, len(_DOMAINS)):
        if str(domain) == os.environ.get("ROS_DOMAIN_ID"):
            continue
        port = 7400 + 250 * domain  # the domain's first port, by the RTPS standard
        with socket.socket() as claim:
            try:
                claim.bind(("127.0.0.1", port))  # TCP: keeps other private graphs out
                for participant in range(8):  # UDP: taken if a DDS participant is there
                    with socket.socket(type=socket.SOCK_DGRAM) as probe:
                        probe.bind(("127.0.0.1", port + 10 + 2 * participant))
            except OSError:
                continue
            yield domain
            return
    raise HriError("every ROS domain on this machine is in use")


class PrivateGraph:
    """Starts nodes, and talks to them through a node of its own. Use it in a `with`."""

    def __enter__(self) -> "PrivateGraph":
        with ExitStack() as stack:
            self._processes = stack.enter_context(NodeProcesses(isolated=True))
            self.home, self.running = self._processes.folder, self._processes.running
            stack.enter_context(private_environment(self.home))
            context = Context()
            rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
            stack.callback(context.try_shutdown)
            self.node = rclpy.create_node("driver", context=context, start_parameter_services=False)
            stack.callback(self.node.destroy_node)
            self._executor = make_executor(context)
            stack.callback(self._executor.shutdown)
            self._executor.add_node(self.node)
            stack.callback(self._processes.stop_all)  # while the domain is still claimed
            self._statuses: dict[str, NodeStatus] = {}  # the newest of each node, by name
            self._exit = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._exit.close()

    def start(
        self,
        executable: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        namespace: str = "",
        name: str = "",
        remap: Mapping[str, str] | None = None,
    ) -> NodeProcess:
        """Start `<executable>_node.py` without waiting for it."""
        started = self._processes.start(
            executable, parameters, namespace=namespace, name=name, remap=remap
        )
        self.forget_status(started)
        return started

    def status(self, node: NodeProcess | str) -> NodeStatus:
        """A node's newest status; blank until it sends one. A name serves for any node."""
        if (name := _name(node)) not in self._statuses:
            self._statuses[name] = NodeStatus()
            on_status = partial(self._on_status, name)
            self.subscribe(f"{name}/{STATUS}", on_status, NodeStatus, wire.NEWEST)
        return self._statuses[name]

    def forget_status(self, node: NodeProcess | str) -> None:
        """Make the next wait on this node rest on a new status."""
        self.status(node)  # subscribes
        self._statuses[_name(node)] = NodeStatus()

    def wait_active(self, *nodes: NodeProcess | str) -> None:
        self.wait(
            lambda: all(self.status(node).state == State.PRIMARY_STATE_ACTIVE for node in nodes),
            f"{', '.join(map(_name, nodes))} to start",
        )

    def wait_ready(self, *nodes: NodeProcess | str) -> None:
        self.wait(
            lambda: all(self.status(node).ready for node in nodes),
            f"{', '.join(map(_name, nodes))} to be ready",
        )

    def wait_heard(self, node: NodeProcess | str, *topics: str, by: int = 1) -> None:
        """Until the node itself sees subscribers: what it publishes before that is lost."""

        def is_heard() -> bool:
            status = self.status(node)
            seen = dict(zip(status.topics, status.subscribers, strict=True))
            return all(seen.get(f"/{topic.lstrip('/')}", 0) >= by for topic in topics)

        self.wait(is_heard, f"{_name(node)} to see subscribers to {', '.join(topics)}")

    def stop(self, node: NodeProcess, how: int = signal.SIGINT) -> int:
        """End a node, and return its exit code."""
        return self._processes.stop(node, how)

    def publisher(self, topic: str, kind: Any = None, qos: QoSProfile | None = None) -> Publisher:
        """`kind` and `qos` default to those of the package's topic, in any namespace."""
        return self.node.create_publisher(
            kind or wire.topic_class(topic), topic, qos or wire.topic_qos(topic)
        )

    def subscribe(
        self,
        topic: str,
        callback: Callable[[Any], object],
        kind: Any = None,
        qos: QoSProfile | None = None,
        *,
        raw: bool = False,
    ) -> Subscription:
        return self.node.create_subscription(
            kind or wire.topic_class(topic), topic, callback, qos or wire.topic_qos(topic), raw=raw
        )

    def subscribe_values(self, topic: str, callback: Callable[[Any], object]) -> Subscription:
        """Subscribe to one of the package's topics, for its core values."""
        kind = wire.topic(topic).value
        codec.warm_up(kind)  # or the first message would hold up all that follow
        return self.subscribe(topic, lambda raw: callback(decode(kind, raw)), raw=True)

    def client(self, service: str, kind: Any) -> Client:
        """The graph's one client of a service. Made early, it is connected when it is needed."""
        known = (client for client in self.node.clients if client.srv_name == service)
        return next(known, None) or self.node.create_client(kind, service)

    def call(self, service: str, kind: Any, **request: Any) -> Any:
        """Call a service, and return its response."""
        client = self.client(service, kind)
        self.wait(client.service_is_ready, f"the service {service}")
        future = client.call_async(kind.Request(**request))
        self.wait(future.done, f"an answer from {service}")
        return future.result()

    def spin_once(self, timeout_s: float) -> None:
        self._executor.spin_once(timeout_sec=timeout_s)

    def wait(self, done: Callable[[], object], what: str, timeout_s: float = PATIENCE_S) -> None:
        """Take messages until `done()`. A node that ends meanwhile is an error."""
        deadline_s = time.monotonic() + timeout_s
        while not done():
            for node in self._processes.ended():
                raise HriError(f"{node.name} ended while waiting for {what}:\n{node.log}")
            if time.monotonic() > deadline_s:
                logs = "".join(node.log[-2000:] for node in self.running)
                raise HriError(f"waited {timeout_s:g} s in vain for {what}\n{logs}".strip())
            self.spin_once(0.01)

    def _on_status(self, name: str, status: NodeStatus) -> None:
        pids = [node.process.pid for node in self.running if node.name == name]
        # The last status of a node that was killed may come after its successor has started.
        if not pids or status.pid in pids:
            self._statuses[name] = status


def _name(node: NodeProcess | str) -> str:
    return f"/{node.lstrip('/')}" if isinstance(node, str) else node.name
