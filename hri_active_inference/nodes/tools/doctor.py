"""Listens to a live set-up, and says what is wrong. It publishes nothing that a node acts on."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.context import Context
from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from rclpy.qos import QoSCompatibility, qos_check_compatible
from rclpy.signals import SignalHandlerOptions
from rosgraph_msgs.msg import Clock

from hri_active_inference.devices.checkup import Finding, check_gaze
from hri_active_inference.errors import HriError
from hri_active_inference.gaze.stream import HEAD_FRAME, GazeAxes
from hri_active_inference.messages import codec, decode, decode_gaze, nanoseconds, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.run import make_executor
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.values import Agent, Glance, Look, Settings

from .robot_doctor import RobotDoctor
from .robot_listener import RobotListener

_DISCOVERY_S = 4.0  # a node whose first answer is lost announces itself again within 3 s
_ANSWER_S = 8.0  # for the settings of nodes that have been found, on a busy computer
_SETTLING_S = 0.5  # for what queued up while a URDF was read
_MAX_SAMPLES = 1_000_000
_START_LIVE = "run `hri-aif run live`"
# What is missing without each topic's publisher, and where one comes from.
_OTHER_TOPICS = {
    topics.SYNCHRONY: ("nothing measures synchrony", _START_LIVE),
    topics.INTENTIONS: ("nothing decides", _START_LIVE),
    topics.OBJECT_EVENTS: ("no trial will open", "start the task or the object detector"),
    topics.TOUCHES: ("the model will learn nothing", "start what senses touches"),
}


def examine(namespace: str, seconds: float, config: Mapping[str, Any]) -> list[Finding]:
    """`config` stands in for the settings of nodes that are not running."""
    context = Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    executor = make_executor(context)
    try:
        node = _make_node(namespace, context)
        executor.add_node(node)
        doctor = _Doctor(node, config)

        def listen(duration_s: float, done: Callable[[], object]) -> None:
            end_s = time.monotonic() + duration_s
            while time.monotonic() < end_s and not done():
                executor.spin_once(timeout_sec=0.02)

        listener = RobotListener(node, config, doctor.now_ns)
        listen(_DISCOVERY_S, lambda: listener.discover() and doctor.has_found_all())
        listen(_ANSWER_S, lambda: listener.discover() and not doctor.awaits_settings())
        if robot := RobotDoctor(listener) if RobotDoctor.is_needed(listener) else None:
            robot.listen()
            listen(_SETTLING_S, lambda: False)
        for heard in doctor.gaze.values():
            heard.clear()  # these waited for discovery, and would seem late
        listen(seconds, lambda: False)
        end_ns = doctor.now_ns()
        findings = list(doctor.findings(end_ns))
        if robot:
            findings += robot.findings(end_ns, doctor.frames, doctor.glances)
        node.destroy_node()
        return findings
    finally:
        executor.shutdown()
        context.try_shutdown()


def _make_node(namespace: str, context: Context) -> Node:
    try:
        return Node(
            f"doctor_{os.getpid()}",
            namespace="/" + namespace.strip("/"),
            context=context,
            enable_rosout=False,
            start_parameter_services=False,
        )
    except NameValidationException:
        raise HriError(f"'{namespace}' is not a ROS namespace") from None


class _Doctor:
    def __init__(self, node: Node, config: Mapping[str, Any]) -> None:
        self._node, self._settings, self._has_been_told = node, config, False
        for kind in (Settings, Glance, Look):  # in a callback, this would make all gaze seem late
            codec.warm_up(kind)
        self.gaze: dict[str, list[tuple[int, bytes]]] = {name: [] for name in topics.GAZE.values()}
        self.glances: list[Glance] = []
        self.frames: dict[str, str] = {}  # those of true rays, with their topics
        self._lookers: set[Agent | None] = set()
        self._simulated_ns: int | None = None
        self._statuses: dict[str, DiagnosticStatus] = {}
        for topic, heard in self.gaze.items():
            on_gaze = partial(self._on_gaze, heard)
            node.create_subscription(wire.topic_class(topic), topic, on_gaze, wire.SENSOR, raw=True)
        for topic, on_value in ((topics.GLANCES, self._on_glance), (topics.LOOKS, self._on_look)):
            node.create_subscription(
                wire.topic_class(topic), topic, on_value, wire.SENSOR, raw=True
            )
        settings = wire.topic_class(topics.SETTINGS)
        node.create_subscription(
            settings, topics.SETTINGS, self._on_settings, wire.LATCHED, raw=True
        )
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_statuses, wire.SENSOR)
        node.create_subscription(Clock, "/clock", self._on_clock, wire.SENSOR)

    def has_found_all(self) -> bool:
        return all(self.gaze.values()) and not self._unpublished()

    def awaits_settings(self) -> bool:
        topic = self._node.resolve_topic_name(topics.SETTINGS)
        senders = {sender.node_name for sender in self._node.get_publishers_info_by_topic(topic)}
        return "synchrony" in senders and not self._has_been_told

    def _unpublished(self) -> list[str]:
        resolved = {name: self._node.resolve_topic_name(name) for name in _OTHER_TOPICS}
        return [name for name, topic in resolved.items() if not self._node.count_publishers(topic)]

    def now_ns(self) -> int:
        return time.time_ns() if self._simulated_ns is None else self._simulated_ns

    def _on_gaze(self, heard: list[tuple[int, bytes]], message: bytes) -> None:
        if len(heard) < _MAX_SAMPLES:
            heard.append((self.now_ns(), message))

    def _on_glance(self, message: bytes) -> None:
        if len(self.glances) < _MAX_SAMPLES:
            self.glances.append(decode(Glance, message))

    def _on_look(self, message: bytes) -> None:
        self._lookers.add(decode(Look, message).who)

    def _on_clock(self, message: Clock) -> None:
        if self._simulated_ns is None:
            for heard in self.gaze.values():
                heard.clear()  # they were timed by the other clock
        self._simulated_ns = nanoseconds(message.clock)

    def _on_settings(self, message: bytes) -> None:
        if (settings := decode(Settings, message)).source == "synchrony":
            self._settings, self._has_been_told = settings.parameters, True

    def _on_statuses(self, message: DiagnosticArray) -> None:
        inside = self._node.get_namespace().rstrip("/") + "/"
        for status in message.status:
            if status.hardware_id == "hri_active_inference" and status.name.startswith(inside):
                self._statuses[status.name] = status

    def findings(self, end_ns: int) -> Iterator[Finding]:
        in_head = {}
        has_head = self._node.count_publishers(self._node.resolve_topic_name(topics.GLANCES))
        parameters = SynchronyParameters.pick(self._settings)
        for agent, name in topics.GAZE.items():
            heard, topic = self.gaze[name], self._node.resolve_topic_name(name)
            if has_head and agent is Agent.SELF:  # γ then rests on its bids, and not on its ray
                continue
            if not heard and self._lookers >= {*Agent}:
                yield Finding("ok", topic, "it is silent, and looks stand in for it")
                continue
            yield from self._check_gaze_publishers(name, topic, heard=bool(heard))
            if heard:
                arrivals, messages = zip(*heard, strict=True)
                samples = decode_gaze(messages)
                yield from check_gaze(
                    topic, samples, np.array(arrivals), end_ns, parameters, self.glances
                )
                if samples.axes in (GazeAxes.FRAME, GazeAxes.OPTICAL_FRAME) and samples.valid.any():
                    self.frames[samples.frame_id] = topic
                if samples.frame_id:
                    in_head[topic] = samples.frame_id == HEAD_FRAME
        if len(set(in_head.values())) > 1:
            yield Finding(
                "warning",
                max(in_head, key=in_head.__getitem__),
                "it gives the eye in the head, and the other stream seems to give head and eye",
                "use sources of one kind, as a look made with the head shows in only one",
            )
        for name in self._unpublished():
            topic, (effect, remedy) = self._node.resolve_topic_name(name), _OTHER_TOPICS[name]
            yield Finding("warning", topic, f"missing: {effect}", remedy)
        yield from self._check_qos()
        for name, status in sorted(self._statuses.items()):
            if status.level != DiagnosticStatus.OK:
                failed = status.level == DiagnosticStatus.ERROR
                yield Finding("fault" if failed else "warning", name, status.message)

    def _check_gaze_publishers(self, name: str, topic: str, *, heard: bool) -> Iterator[Finding]:
        publishers, kind = (
            self._node.get_publishers_info_by_topic(topic),
            topics.TOPICS[name].msgtype,
        )
        if wrong := [p.topic_type for p in publishers if p.topic_type != kind]:
            remedy = "turn a vector or pose into Gaze with gaze_topic.launch.py"
            yield Finding("fault", topic, f"its type is {wrong[0]}, not {kind}", remedy)
        elif len(publishers) > 1:
            text = f"{' and '.join(sorted(map(_name, publishers)))} all publish it"
            yield Finding("fault", topic, text, "stop all but one, or set gaze_of on the other")
        elif not publishers and not heard:
            yield Finding("fault", topic, "missing: nothing publishes it", self._where_else(kind))
        elif not heard:
            remedy = "activate that node, check its device, and the firewall between the computers"
            yield Finding("fault", topic, f"{_name(publishers[0])} sends nothing on it", remedy)

    def _where_else(self, kind: str) -> str:
        ours = set(map(self._node.resolve_topic_name, self.gaze))
        others = [
            topic
            for topic, kinds in self._node.get_topic_names_and_types()
            if kind in kinds and topic not in ours and self._node.count_publishers(topic)
        ]
        if others:
            return f"there is gaze on {', '.join(sorted(others))}; remap it, or give --namespace"
        domain = os.environ.get("ROS_DOMAIN_ID", "0")
        return f"start its source (docs/trackers.md), in this ROS domain ({domain})"

    def _check_qos(self) -> Iterator[Finding]:
        node = self._node
        for topic, _ in sorted(node.get_topic_names_and_types()):
            pairs = product(
                node.get_publishers_info_by_topic(topic),
                node.get_subscriptions_info_by_topic(topic),
            )
            for sender, receiver in pairs:
                verdict, reason = qos_check_compatible(sender.qos_profile, receiver.qos_profile)
                if verdict == QoSCompatibility.ERROR and receiver.node_name != node.get_name():
                    yield Finding(
                        "fault" if self._is_ours(topic, sender, receiver) else "warning",
                        topic,
                        f"QoS mismatch: {_name(receiver)} hears nothing from {_name(sender)} "
                        f"({reason.replace('ERROR: ', '').strip('; ')})",
                        "change the publisher's QoS to what the subscriber asks for",
                    )

    def _is_ours(self, topic: str, *ends: Any) -> bool:
        known = map(self._node.resolve_topic_name, topics.TOPICS)
        return topic in known or any(_name(end) in self._statuses for end in ends)


def _name(endpoint: Any) -> str:
    return f"{endpoint.node_namespace.rstrip('/')}/{endpoint.node_name}"
