"""Gaze rays and open intentions, as markers for RViz."""

from functools import partial

import numpy as np
from geometry_msgs.msg import Point, Vector3
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from hri_active_inference.control.topics import MARKERS
from hri_active_inference.gaze import GazeAxes
from hri_active_inference.gaze.stream import TRUE_RAYS
from hri_active_inference.geometry import axes
from hri_active_inference.geometry.frames import is_fixed
from hri_active_inference.messages import decode_gaze, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.robot import MarkerParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony.own_axes import OwnAxes
from hri_active_inference.values import Action, Agent, Intention, Pose

_PERIOD_S = 0.1
_LIFETIME_NS = to_ns(0.3)  # a marker that is not drawn again fades, so nothing old stays in view
_LINGER_NS = to_ns(1.0)
_MAX_SHOWN = 100
_BLUE, _ORANGE = (0.16, 0.44, 0.86), (0.9, 0.45, 0.1)
_GREY, _RED = (0.6, 0.6, 0.6), (0.85, 0.15, 0.15)
_GAZE_COLOURS = {Agent.SELF: _BLUE, Agent.PARTNER: _ORANGE}
_ACTION_COLOURS = {Action.TOUCH: _BLUE, Action.WITHDRAW: _RED}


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
        self.add_timer(_PERIOD_S, self._draw)

    def clock_jumped(self, *, backward: bool) -> None:
        self._intentions.clear()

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
        samples = dict(self._gaze)
        self._gaze.clear()
        if self._markers.get_subscription_count():
            markers = [m for agent, sample in samples.items() for m in self._ray(agent, sample)]
            markers += [m for shown in self._intentions.values() for m in _ball_and_label(*shown)]
            if markers:
                self._markers.publish(MarkerArray(markers=markers))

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
        ray = _marker(f"{agent.value} gaze", 0, Marker.ARROW, Pose(frame), _GAZE_COLOURS[agent])
        ray.points = [Point(x=x, y=y, z=z) for x, y, z in (start.tolist(), end.tolist())]
        ray.scale = Vector3(x=0.008, y=0.025, z=0.05)  # the shaft's width, the head's, its length
        return [ray]


def _ball_and_label(number: int, intention: Intention) -> list[Marker]:
    frame, (x, y, z) = intention.pose.frame_id, intention.pose.position
    colour = _ACTION_COLOURS.get(intention.action, _GREY)
    ball = _marker("intentions", number, Marker.SPHERE, Pose(frame, (x, y, z)), colour)
    ball.scale = Vector3(x=0.07, y=0.07, z=0.07)
    label = _marker(
        "reasons", number, Marker.TEXT_VIEW_FACING, Pose(frame, (x, y, z + 0.1)), colour
    )
    label.text = f"{intention.object_id}\n{intention.action.name}\n{intention.reason}"
    label.scale.z = 0.03
    return [ball, label]


def _marker(group: str, number: int, kind: int, pose: Pose, rgb: tuple[float, ...]) -> Marker:
    return Marker(
        header=wire.header(0, pose.frame_id),  # stamp 0: wherever the frame is now
        ns=group,
        id=number,
        type=kind,
        pose=wire.pose(pose),
        color=ColorRGBA(r=rgb[0], g=rgb[1], b=rgb[2], a=0.9),
        lifetime=wire.duration(_LIFETIME_NS),
    )


def main() -> int:
    return run(MarkersNode)


if __name__ == "__main__":
    raise SystemExit(main())
