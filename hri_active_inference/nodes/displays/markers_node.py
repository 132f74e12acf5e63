"""The table, gaze, hands and open intentions, as markers for RViz."""

from functools import partial
from math import isfinite
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PointStamped, Vector3
from rclpy.qos import qos_profile_sensor_data
from visualization_msgs.msg import Marker, MarkerArray

from hri_active_inference.control.topics import HAND, MARKERS, OTHER_HAND
from hri_active_inference.gaze import GazeAxes
from hri_active_inference.gaze.stream import TRUE_RAYS
from hri_active_inference.geometry import axes
from hri_active_inference.geometry.frames import is_fixed
from hri_active_inference.messages import decode, decode_gaze, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.robot import MarkerParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony.own_axes import OwnAxes
from hri_active_inference.values import Agent, Intention, Look, Pose, SceneObjects

from . import shapes

_PERIOD_S = 0.1
_LINGER_NS = to_ns(1.0)
_MAX_SHOWN = 100


class MarkersNode(ManagedNode):
    NAME = "markers"
    settings: MarkerParameters

    def configure(self) -> None:
        self._markers = self.publisher(MARKERS, MarkerArray, wire.RELIABLE)

    def start(self) -> None:
        self._gaze: dict[Agent, bytes] = {}  # the newest sample since the last drawing
        self._intentions: dict[str, tuple[int, Intention]] = {}  # by event id, with a marker id
        self._count, self._own_axes = 0, OwnAxes()
        for agent in Agent:
            keep = partial(self._gaze.__setitem__, agent)
            self.subscribe(topics.GAZE[agent], keep, qos=qos_profile_sensor_data, raw=True)
        self.subscribe_values(topics.INTENTIONS, self._on_intention, qos=wire.SENSOR)
        self._hands: dict[int, Any] = {}  # like the gaze, as is the table
        self._table: bytes | None = None
        self._looks: dict[Agent, Look] = {}
        for number, topic in enumerate((HAND, OTHER_HAND)):
            keep_hand = partial(self._hands.__setitem__, number)
            self.subscribe(
                topic, keep_hand, PointStamped, qos_profile_sensor_data, expect="nothing"
            )
        self.subscribe(
            topics.OBJECTS, self._on_table, qos=qos_profile_sensor_data, raw=True, expect="nothing"
        )
        self.subscribe_values(topics.LOOKS, self._on_look, qos=wire.SENSOR, expect="nothing")
        self.add_timer(_PERIOD_S, self._draw)

    def clock_jumped(self, *, backward: bool) -> None:
        self._intentions.clear()
        self._looks.clear()

    def _on_table(self, message: bytes) -> None:
        self._table = message

    def _on_look(self, look: Look) -> None:
        if look.who:
            self._looks[look.who] = look

    def _on_intention(self, intention: Intention) -> None:
        if intention.pose.frame_id:
            earlier = self._intentions.get(intention.event_id)
            self._count += 1
            self._intentions[intention.event_id] = earlier[0] if earlier else self._count, intention

    def _draw(self) -> None:
        now_ns = self.now_ns()
        self._intentions = {
            name: (number, intention)
            for name, (number, intention) in list(self._intentions.items())[-_MAX_SHOWN:]
            if now_ns < max(intention.valid_until_ns, intention.stamp_ns) + _LINGER_NS
        }
        samples, hands, table, self._table = dict(self._gaze), dict(self._hands), self._table, None
        self._gaze.clear()
        self._hands.clear()
        if self._markers.get_subscription_count():
            markers = [m for agent, sample in samples.items() for m in self._ray(agent, sample)]
            markers += [
                m for shown in self._intentions.values() for m in shapes.of_intention(*shown)
            ]
            markers += [m for number, hand in hands.items() for m in _hand(number, hand)]
            if table:
                markers += shapes.of_table(decode(SceneObjects, table), self._looks_at(now_ns))
            if markers:
                self._markers.publish(MarkerArray(markers=markers))

    def _looks_at(self, now_ns: int) -> dict[Agent, Look]:
        return {
            who: look
            for who, look in self._looks.items()
            if not look.valid_for_ns or now_ns <= look.stamp_ns + look.valid_for_ns
        }

    def _ray(self, agent: Agent, message: bytes) -> list[Marker]:
        sample, setting = decode_gaze([message]), f"{agent.value}_ray_frame"
        named, frame = getattr(self.settings, setting), sample.frame_id
        is_placed = sample.axes in TRUE_RAYS and sample.origin is not None
        if named and not is_placed:
            sample, frame = self._own_axes.follow(agent, sample), named
        elif sample.axes is GazeAxes.OWN and is_fixed(frame):
            frame = ""  # it names that frame, but does not lie in it
        if not frame:
            self.health.problem(f"no_{setting}", f"{agent.value} gaze has no frame; set {setting}")
        if not frame or not sample.valid[0]:
            return []
        start = np.nan_to_num(sample.channel("origin")[0])
        end = start + self.settings.ray_length_m * axes.unit(sample.direction[0])
        ray = shapes.marker(
            f"{agent.value} gaze", 0, Marker.ARROW, Pose(frame), shapes.AGENT_COLOURS[agent]
        )
        ray.points = [Point(x=x, y=y, z=z) for x, y, z in (start.tolist(), end.tolist())]
        ray.scale = Vector3(x=0.008, y=0.025, z=0.05)  # the shaft's width, the head's, its length
        return [ray]


def _hand(number: int, message: Any) -> list[Marker]:
    pose = Pose(message.header.frame_id, (message.point.x, message.point.y, message.point.z))
    is_placed = pose.frame_id and all(map(isfinite, pose.position))
    return [shapes.of_hand(number, pose)] if is_placed else []


def main() -> int:
    return run(MarkersNode)


if __name__ == "__main__":
    raise SystemExit(main())
