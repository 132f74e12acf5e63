"""The study runner's `Link`, over ROS."""

import time
from collections.abc import Callable
from typing import Any

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rclpy.duration import Duration
from rclpy.serialization import deserialize_message
from std_msgs.msg import String
from std_srvs.srv import Trigger

from hri_active_inference.experiment.link import Published, Reply
from hri_active_inference.experiment.status import TaskStatus
from hri_active_inference.experiment.topics import ROBOT_VIEW, TASK_STATUS, VIEWS
from hri_active_inference.messages import encode, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.srv import ApplySettings, FilePath
from hri_active_inference.values import Agent, Settings

_VIEW_TOPICS = (topics.OBJECT_EVENTS, topics.TOUCHES, topics.NOTICES, *topics.GAZE.values())
_SERVICES = {
    "recorder/start": FilePath,
    "recorder/finish": Trigger,
    "recorder/abort": Trigger,
    "bot/get_state": GetState,
    **{f"{view}synchrony/change_state": ChangeState for view in VIEWS},
    **{f"{view}inference/get_state": GetState for view in VIEWS},
    **{f"{view}inference/reset_beliefs": Trigger for view in VIEWS},
    **{f"{view}inference/apply_settings": ApplySettings for view in VIEWS},
}


class RosLink:
    """Make it in `configure`. Without a study it only publishes object events and the status."""

    def __init__(self, node: ManagedNode, *, has_study: bool) -> None:
        self._node, self._status = node, TaskStatus()
        self._statuses = node.publisher(TASK_STATUS, String, wire.NEWEST)
        outputs, services = [topics.OBJECT_EVENTS], {}
        if has_study:
            outputs, services = [view + t for view in VIEWS for t in _VIEW_TOPICS], _SERVICES
            outputs.remove(ROBOT_VIEW + topics.GAZE[Agent.SELF])  # the robot's own
            # The robot's stays silent. So the seats' touches do not pass for a sensor of the
            # robot's, and cannot hide that its own has failed.
            outputs += [view + topics.SENSING for view in VIEWS]
            outputs.append(topics.ANSWERS)
        self._publishers = {topic: node.publisher(topic) for topic in outputs}
        self._clients = {name: node.create_client(kind, name) for name, kind in services.items()}
        node.on_undo(lambda: list(map(node.destroy_client, self._clients.values())))

    def publish(self, topic: str, value: Published) -> None:
        self._publishers[topic].publish(value if isinstance(value, bytes) else encode(value))

    def announce(self, status: TaskStatus) -> None:
        if (status.session, status.upcoming) != (self._status.session, self._status.upcoming):
            self._node.get_logger().info(status.summary())
        self._status = status
        self._statuses.publish(String(data=status.model_dump_json()))

    def report_failure(self, text: str) -> None:
        self._node.health.problem("session_failed", text, error=True, always_log=True)

    def warn(self, text: str) -> None:
        self._node.health.problem("session_warning", text, always_log=True)

    def request(
        self, service: str, argument: str | Settings = ""
    ) -> Callable[[], Reply | None] | None:
        client = self._clients[service]
        if not client.service_is_ready():
            return None
        request = client.srv_type.Request()
        if client.srv_type is FilePath:
            request.path = argument
        elif client.srv_type is ChangeState:
            request.transition = Transition(label=argument)
        elif client.srv_type is ApplySettings:
            request.settings = deserialize_message(encode(argument), type(request.settings))
        future = client.call_async(request)
        return lambda: _reply(future.result()) if future.done() else None

    def is_published(self, topic: str) -> bool:
        return bool(self._node.count_publishers(self.full_name(topic)))

    def is_delivered(self, topic: str) -> bool:
        return bool(self._publishers[topic].wait_for_all_acked(Duration(nanoseconds=0)))

    def full_name(self, name: str, *, service: bool = False) -> str:
        resolve = self._node.resolve_service_name if service else self._node.resolve_topic_name
        return str(resolve(name))

    def steady_s(self) -> float:
        return time.monotonic()


def _reply(response: Any) -> Reply:
    if isinstance(response, GetState.Response):
        return Reply(response.current_state.label == "active", response.current_state.label)
    return Reply(response.success, getattr(response, "message", "see that node's log"))
