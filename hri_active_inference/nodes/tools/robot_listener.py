"""What `doctor` hears of a robot: its nodes' settings, TF, joints, controllers and sensors."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.node import Node
from rclpy.parameter import parameter_value_to_python
from rclpy.qos import QoSProfile

from hri_active_inference.control import topics
from hri_active_inference.geometry.frames import FrameTree
from hri_active_inference.messages import topics as own_topics
from hri_active_inference.nodes.common import wire

NODES = ("scene", "controller", "head")
DETECTIONS, POINTS = "vision_msgs/msg/Detection3DArray", "geometry_msgs/msg/PointStamped"
JOINTS, TEXT = "sensor_msgs/msg/JointState", "std_msgs/msg/String"
_STATE = "control_msgs/msg/JointTrajectoryControllerState"
_STATUS = "/_action/status"
_USUAL_TOPICS = {
    DETECTIONS: [topics.DETECTIONS],
    POINTS: [topics.HAND, topics.OTHER_HAND],
    JOINTS: [topics.JOINT_STATES],
    TEXT: [topics.ROBOT_DESCRIPTION],
}
_MOST_MESSAGES = 20_000  # of one topic

Heard = deque[tuple[int, Any]]  # messages, each with the time of its arrival


class RobotListener:
    """Running nodes are asked for their topics, and for the settings that `config` lacks."""

    def __init__(self, node: Node, config: Mapping[str, Any], now_ns: Callable[[], int]) -> None:
        self._node, self._now_ns = node, now_ns
        self.settings, self._given = dict(config), set(config)
        self.tree = FrameTree(history_s=2.0, hold_s=0.5)
        self.heard: defaultdict[str, Heard] = defaultdict(partial(deque, maxlen=_MOST_MESSAGES))
        self.running: list[str] = []
        self._unanswered: set[str] = set()
        self._followed: set[str] = set()

    def discover(self) -> bool:
        """Ask the nodes that have been found. Returns whether all of them have answered."""
        node = self._node
        for name, namespace in node.get_node_names_and_namespaces():
            if name in NODES and namespace == node.get_namespace() and name not in self.running:
                self.running.append(name)
                self._unanswered.add(name)
                self._ask(name, "list_parameters", ListParameters, {}, self._on_names)
        return not self._unanswered

    def listen(self, actions: list[str]) -> None:
        transforms = wire.message_class("tf2_msgs/msg/TFMessage")
        subscribe = self._node.create_subscription
        subscribe(transforms, "/tf", lambda m: self.tree.add_message(m), wire.SENSOR)
        subscribe(
            transforms, "/tf_static", lambda m: self.tree.add_message(m, static=True), wire.LATCHED
        )
        for kind in _USUAL_TOPICS:
            for topic in self.topics_of(kind):
                self._follow(topic, kind, wire.NEWEST if kind == TEXT else wire.SENSOR)
        objects = own_topics.TOPICS[own_topics.OBJECTS]
        self._follow(self.resolved(objects.name), objects.msgtype, wire.SENSOR)
        for state in filter(None, map(state_topic, actions)):
            self._follow(state, _STATE, wire.SENSOR, raw=True)  # its fields differ by release

    def resolved(self, topic: str) -> str:
        return str(self._node.resolve_topic_name(topic))

    def topics_of(self, kind: str) -> list[str]:
        """Those of a type that the nodes take, however they are remapped; or the usual ones."""
        taken = [topic for topic, kinds in self._subscriptions() if kind in kinds]
        return list(dict.fromkeys(taken or map(self.resolved, _USUAL_TOPICS[kind])))

    def actions(self) -> list[str]:
        """Those that the running nodes send goals to."""
        taken = (topic for topic, _ in self._subscriptions())
        return sorted({topic.removesuffix(_STATUS) for topic in taken if topic.endswith(_STATUS)})

    def follows(self, topic: str) -> bool:
        return topic in self._followed

    def is_served(self, action: str) -> bool:
        return bool(self._node.count_publishers(action + _STATUS))

    def _subscriptions(self) -> list[tuple[str, list[str]]]:
        node = self._node
        alive = {
            name
            for name, space in node.get_node_names_and_namespaces()
            if space == node.get_namespace()
        }
        return [
            entry
            for name in self.running
            if name in alive
            for entry in node.get_subscriber_names_and_types_by_node(name, node.get_namespace())
        ]

    def _follow(self, topic: str, kind: str, qos: QoSProfile, *, raw: bool = False) -> None:
        def keep(message: Any) -> None:
            self.heard[topic].append((self._now_ns(), message))

        if topic not in self._followed:
            self._followed.add(topic)
            self._node.create_subscription(wire.message_class(kind), topic, keep, qos, raw=raw)

    def _ask(
        self, name: str, service: str, kind: Any, request: dict[str, Any], then: Callable[..., None]
    ) -> None:
        client = self._node.create_client(kind, f"{name}/{service}")

        def send_once_found() -> None:
            if client.service_is_ready() and not timer.is_canceled():
                timer.cancel()
                answer = client.call_async(kind.Request(**request))
                answer.add_done_callback(lambda done: then(name, done.result()))

        timer = self._node.create_timer(0.02, send_once_found)

    def _on_names(self, name: str, answer: Any) -> None:
        names = list(answer.result.names)
        self._ask(
            name, "get_parameters", GetParameters, {"names": names}, partial(self._on_values, names)
        )

    def _on_values(self, names: list[str], name: str, answer: Any) -> None:
        values = map(parameter_value_to_python, answer.values)
        # A node that leaves a setting empty has no use for it, and another node may have set it.
        told = zip(names, values, strict=False)
        self.settings |= {n: v for n, v in told if v not in (None, "", []) and n not in self._given}
        self._unanswered.discard(name)


def state_topic(action: str) -> str:
    """Where an active joint_trajectory_controller publishes; empty for another action."""
    controller, _, name = action.rpartition("/")
    return f"{controller}/{topics.CONTROLLER_STATE}" if name == topics.FOLLOW_TRAJECTORY else ""
