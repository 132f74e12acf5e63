"""Detections, hands and gaze in; object events, touches, claims and looks out."""

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import isfinite, nan
from typing import Any, ClassVar

from geometry_msgs.msg import PointStamped
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool

from hri_active_inference import inference, scene
from hri_active_inference.control.kinematics.traits import Traits
from hri_active_inference.control.topics import BUTTON, DETECTIONS, HAND, OTHER_HAND
from hri_active_inference.control.workspace import Workspace
from hri_active_inference.errors import HriError
from hri_active_inference.messages import decode_gaze, encode, nanoseconds, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.locator import Locator
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.config import Entry
from hri_active_inference.parameters.robot import WorkspaceParameters
from hri_active_inference.parameters.table import SceneFrameParameters, TableParameters
from hri_active_inference.session import limits
from hri_active_inference.stamps import to_seconds
from hri_active_inference.synchrony.own_axes import may_be_true_rays
from hri_active_inference.values import (
    Agent,
    Hands,
    Intention,
    ObjectEvent,
    Outcome,
    Pose,
    Reach,
    SceneObjects,
    Settings,
    Touch,
    TouchSensing,
)

from .detections import DetectionReader
from .robot_traits import follow_traits

_TICK_S = 0.025
_OBJECTS_S = 0.1
_DISCOVERY_S = 3.0
_HALVES = re.compile(r"(^|/)(object_events|touches)/?$")


def for_the_whole(entries: Sequence[Entry]) -> list[Entry]:
    """What a config gives to either half, it gives to the scene node."""
    return [
        entry._replace(section=entry.section and _HALVES.sub(r"\1scene", entry.section))
        for entry in entries
    ]


class SceneNodeSettings(TableParameters, SceneFrameParameters, WorkspaceParameters):
    pass


class SceneNode(ManagedNode):
    NAME = "scene"
    FIXED: ClassVar[Mapping[str, str]] = {}  # the settings that make a node only half of this one
    settings: SceneNodeSettings

    def __init__(self, given: Sequence[Entry] = (), **options: Any) -> None:
        self._entries = given
        super().__init__(given if self.FIXED else for_the_whole(given), **options)

    def configure(self) -> None:
        settings = self._in_force = self.settings.model_copy(update=self.FIXED)
        self._is_whole = not self.FIXED
        self._detects = settings.offers != "none" or bool(self._is_whole and settings.workspace_min)
        self._workspace = Workspace(settings) if self._detects else None
        wanted = {
            topics.OBJECT_EVENTS: settings.offers != "none",
            topics.OBJECT_CHANGES: self._detects,
            topics.OBJECTS: self._detects or self._is_whole,
            topics.TOUCHES: settings.touch_source != "none",
            topics.SENSING: settings.touch_source != "none",
            topics.CLAIMS: settings.touch_source == "hand",
            topics.LOOKS: self._is_whole,
            topics.GAZE_TRUST: self._is_whole,
        }
        self._outputs = {
            topics.TOPICS[name].value: self.publisher(name) for name in wanted if wanted[name]
        }
        scene.warm_up()

    def start(self) -> None:
        self._patient_until_s = time.monotonic() + _DISCOVERY_S
        self._locate, self._age_s = Locator(self), nan
        self._partner: tuple[str, scene.GazeTrust | None] = "", None
        self._gaze: dict[Agent, list[bytes]] = {who: [] for who in Agent}
        self._points: dict[int, tuple[float, ...]] = {}  # the latest of each hand, as it came
        self._robot = Traits()
        self._begin()
        if self._detects:
            follow_traits(self, self._entries, self._on_robot)
        self._events = self.subscribe_values(topics.OBJECT_EVENTS, self._on_event)
        for name in (topics.INTENTIONS, topics.REACHES, topics.OUTCOMES):
            self.subscribe_values(name, self._on_news, expect="nothing")
        self._sensors = self._subscribe_to_touch_source()
        if self._workspace:
            self._subscribe_to_detections(self._workspace)
        if self._is_whole:
            self.subscribe_values(topics.SETTINGS, self._on_settings, expect="nothing")
            for who, kept in self._gaze.items():
                self.subscribe(
                    topics.GAZE[who], kept.append, qos=wire.SENSOR, raw=True, expect="nothing"
                )
        self.add_timer(_TICK_S, self._tick)
        self.add_timer(_OBJECTS_S, self._publish_objects)

    def stop(self) -> None:
        self._publish(self._table_now().stop(self._now_ns))

    def clock_jumped(self, *, backward: bool) -> None:
        if backward:
            self._locate.forget()
            self._partner = self._partner[0], self._table.trust
            self._begin()

    def is_ready(self) -> bool:
        return not self._is_blind()

    def diagnostics(self) -> Mapping[str, object]:
        is_blind, table = self._is_blind(), self._table
        if is_blind and time.monotonic() > self._patient_until_s:
            names = " or ".join(sensor.topic_name for sensor in self._sensors)
            text = f"{names} is silent, lost or frozen: no reach is made"
            self.health.problem("blind", text, error=True)
        sees_table = table.is_watching or self._in_force.offers == "none"
        values = {"watching": sees_table and not is_blind, "open_events": table.open_events}
        if self._detects:
            return values | {
                "on_table": table.object_count,
                "latency_s": self._age_s,
                "arm_count": self._robot.arm_count,
                "robot_carries": self._robot.carries,
                "robot_hand_frames": ", ".join(hand.frame for hand in self._robot.hands) or None,
            }
        return values

    def _subscribe_to_touch_source(self) -> list[Any]:
        if self._in_force.touch_source == "none":
            return []
        if self._in_force.touch_source == "button":
            return [self.subscribe(BUTTON, self._on_button, Bool, wire.SENSOR)]
        first, second = partial(self._on_hand, 0), partial(self._on_hand, 1)
        return [
            self.subscribe(HAND, first, PointStamped, wire.SENSOR, expect="messages"),
            self.subscribe(OTHER_HAND, second, PointStamped, wire.SENSOR, expect="nothing"),
        ]

    def _subscribe_to_detections(self, workspace: Workspace) -> None:
        from vision_msgs.msg import Detection3DArray  # `touches` runs without it

        self._reader = DetectionReader(self.settings, self.settings, workspace, self._locate)
        self.subscribe(
            DETECTIONS,
            self._on_frame,
            Detection3DArray,
            qos_profile_sensor_data,
            expect="nothing" if self._in_force.offers == "none" else "messages",
        )

    def _begin(self) -> None:
        # With no detector the frame is the hand's, and then that of the events.
        frame = self._workspace.frame if self._workspace else ""
        self._table = scene.Table(self._in_force, frame, self.get_fully_qualified_name())
        self._table.set_partner(*self._partner)
        self._on_robot(self._robot)

    def _on_robot(self, robot: Traits) -> None:
        self._robot = robot
        self._table.set_robot(robot.arm_count, robot.shoulders, carries=robot.carries)

    def _table_now(self) -> scene.Table:
        self._now_ns = self.now_ns()  # first, as a jump replaces the table
        self._table.set_time(self._now_ns)
        return self._table

    def _is_blind(self) -> bool:
        return self._in_force.touch_source != "none" and not self._table_now().senses_touches

    def _on_settings(self, settings: Settings) -> None:
        if settings.beliefs:
            counts = inference.gaze_trust_in(settings.beliefs)
            self._partner = settings.partner_id, counts and scene.GazeTrust(*counts)
            self._table.set_partner(*self._partner)

    def _on_event(self, event: ObjectEvent) -> None:
        table = self._table_now()
        if limits.event_fault(event) or event.stamp_ns > self._now_ns + limits.MAX_CLOCK_LEAD_NS:
            return  # the session will not act on it either
        pose, may_follow = event.pose, not (self._detects or table.open_events)
        if pose.frame_id and may_follow and self._leads_to(pose.frame_id):
            table.frame_id = pose.frame_id
        if pose.frame_id:
            pose = self._locate(pose, table.frame_id, self._now_ns) or Pose()
        self._publish(table.add_event(replace(event, pose=pose)))

    def _leads_to(self, frame: str) -> bool:
        present = self._table.frame_id
        return not present or self._locate.link(present, frame, self._now_ns) is not None

    def _on_news(self, news: Intention | Reach | Outcome) -> None:
        wire.drain(self._events)
        self._publish(self._table_now().note(news))

    def _on_frame(self, message: Any) -> None:
        table, now_ns = self._table_now(), self._now_ns
        stamp_ns = nanoseconds(message.header.stamp) or now_ns
        self._age_s = to_seconds(now_ns - stamp_ns)
        if stamp_ns > now_ns + limits.MAX_CLOCK_LEAD_NS:
            raise HriError(f"detections are stamped {-self._age_s:.2f} s ahead; check the clocks")
        hands = [
            link.point(hand.point)
            for hand in self._robot.hands
            if (link := self._locate.link(hand.frame, table.frame_id, stamp_ns))
        ]
        if len(hands) == len(self._robot.hands):
            table.set_robot_hands(now_ns, hands)
        if frame := self._reader.read(message, stamp_ns):
            self._publish(table.add_detections(stamp_ns, *frame))

    def _on_hand(self, hand: int, message: Any) -> None:
        table, now_ns = self._table_now(), self._now_ns
        stamp_ns = nanoseconds(message.header.stamp) or now_ns
        if abs(age_s := to_seconds(now_ns - stamp_ns)) > self.settings.hand_timeout_s:
            raise HriError(f"a hand point was {age_s:.2f} s old; check the clocks and use_sim_time")
        frame, point = message.header.frame_id, (message.point.x, message.point.y, message.point.z)
        is_frozen, self._points[hand] = point == self._points.get(hand), point
        if all(map(isfinite, point)):
            if not frame:
                raise HriError("a hand point names no frame")
            if not table.frame_id:
                table.frame_id = frame
                self._locate.get_ready(frame, self.settings.arm_frame)
            # A frozen point would seem to move with its frame.
            if is_frozen or not (link := self._locate.link(frame, table.frame_id, stamp_ns)):
                table.expect_hand(hand)
                return
            point = link.point(point).tolist()
        self._publish(table.add_hand(stamp_ns, point, hand))

    def _on_button(self, message: Any) -> None:
        if message.data:
            wire.drain(self._events)
            self._publish(self._table_now().add_button(self._now_ns))

    def _take_gaze(self, who: Agent) -> None:
        messages, table = self._gaze[who][:], self._table_now()
        self._gaze[who].clear()
        for rays in decode_gaze(messages).runs():
            if not (may_be_true_rays(rays) and table.frame_id):
                continue
            samples = zip(
                rays.stamp_ns.tolist(), rays.channel("origin"), rays.direction, strict=True
            )
            for stamp_ns, origin, direction in samples:
                is_fresh = abs(self._now_ns - stamp_ns) <= limits.MAX_CLOCK_LEAD_NS
                if not is_fresh or not isfinite(origin[0]):
                    continue
                if link := self._locate.link(rays.frame_id, table.frame_id, stamp_ns):
                    ray = link.point(origin), link.vector(direction)
                    self._publish(table.add_gaze(stamp_ns, who, *ray))

    def _tick(self) -> None:
        for sensor in self._sensors:
            wire.drain(sensor)
        if self._in_force.touch_source == "button":
            self._table.set_button_connected(self.count_publishers(self._sensors[0].topic_name) > 0)
        self._publish(self._table_now().tick(self._now_ns))
        for who, messages in self._gaze.items():
            if messages:
                self._take_gaze(who)

    def _publish_objects(self) -> None:
        publisher = self._outputs.get(SceneObjects)
        if publisher and publisher.get_subscription_count() and self._table_now().frame_id:
            publisher.publish(encode(self._table.objects()))

    def _publish(self, values: Iterable[scene.TableOutput]) -> None:
        for value in values:
            if isinstance(value, TouchSensing) and not self._is_whole:
                # Its events keep their own pace, which may never leave the hands idle.
                value = replace(value, hands=Hands.UNTRACKED)
            if publisher := self._outputs.get(type(value)):
                publisher.publish(encode(value))
            if isinstance(value, Touch) and value.who is None:
                text = f"cannot tell whether the partner touched in event {value.event_id!r}"
                self.health.problem("unclear_touch", text)


def main() -> int:
    return run(SceneNode)


if __name__ == "__main__":
    raise SystemExit(main())
