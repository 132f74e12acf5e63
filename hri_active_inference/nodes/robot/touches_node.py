"""A tracked hand or a button in; the partner's touches out."""

import time
from collections.abc import Mapping
from typing import Any

from geometry_msgs.msg import PointStamped
from std_msgs.msg import Bool

from hri_active_inference.control.topics import BUTTON, HAND
from hri_active_inference.control.touches import TouchWatcher
from hri_active_inference.messages import encode, nanoseconds, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.robot import TouchParameters, WorkspaceParameters
from hri_active_inference.parameters.session import SessionParameters
from hri_active_inference.values import ObjectEvent, Pose, Reach, Touch

from .locator import Locator

_TICK_S = 0.05
_DISCOVERY_S = 3.0


class TouchesNodeSettings(TouchParameters, WorkspaceParameters, SessionParameters):
    pass


class TouchesNode(ManagedNode):
    NAME = "touches"
    settings: TouchesNodeSettings

    def configure(self) -> None:
        self._touches = self.publisher(topics.TOUCHES)
        self._uses_hand = self.settings.touch_source == "hand"

    def start(self) -> None:
        self._patient_until_s = time.monotonic() + _DISCOVERY_S
        self._locate = Locator(self)
        self._begin()
        self._events = self.subscribe_values(topics.OBJECT_EVENTS, self._on_event)
        self.subscribe_values(topics.REACHES, self._on_reach, expect="nothing")
        if self._uses_hand:
            self._source = self.subscribe(
                HAND, self._on_hand, PointStamped, wire.SENSOR, expect="messages"
            )
        else:
            self._source = self.subscribe(BUTTON, self._on_button, Bool, wire.SENSOR)
        self.add_timer(_TICK_S, self._tick)

    def stop(self) -> None:
        self._publish(self._watcher.tick(self.now_ns(), blind=True))

    def clock_jumped(self, *, backward: bool) -> None:
        if backward:
            self._locate.forget()
            self._begin()

    def is_ready(self) -> bool:
        return not self._is_blind()

    def diagnostics(self) -> Mapping[str, object]:
        is_blind = self._is_blind()
        if is_blind and time.monotonic() > self._patient_until_s:
            text = f"{self._source.topic_name} is silent, lost or frozen: no reach is made"
            self.health.problem("blind", text)
        return {"watching": not is_blind, "open_events": self._watcher.open_events}

    def _begin(self) -> None:
        self._watcher = TouchWatcher(self.settings, self.settings.max_reach_s, self._locate)

    def _is_blind(self) -> bool:
        if self._uses_hand:
            now_ns = self.now_ns()
            return not self._watcher.sees_hand(now_ns)
        return not self.count_publishers(self._source.topic_name)

    def _on_event(self, event: ObjectEvent) -> None:
        now_ns = self.now_ns()  # first, as a jump replaces the watcher
        self._publish(self._watcher.on_event(event, now_ns))

    def _on_reach(self, reach: Reach) -> None:
        wire.drain(self._events)
        now_ns = self.now_ns()
        self._publish(self._watcher.on_reach(reach, now_ns))

    def _on_hand(self, message: Any) -> None:
        now_ns, point = self.now_ns(), message.point
        stamp_ns = nanoseconds(message.header.stamp) or now_ns
        hand = Pose(message.header.frame_id, (point.x, point.y, point.z))
        if not self._watcher.open_events:
            self._locate.get_ready(hand.frame_id, self.settings.arm_frame)
        self._publish(self._watcher.on_hand(hand, stamp_ns, now_ns))

    def _on_button(self, message: Any) -> None:
        if message.data:
            wire.drain(self._events)
            now_ns = self.now_ns()
            self._publish(self._watcher.on_button(now_ns))

    def _tick(self) -> None:
        if self._watcher.open_events:
            wire.drain(self._source)
            is_blind = self._is_blind()
            self._publish(self._watcher.tick(self.now_ns(), blind=is_blind))

    def _publish(self, touches: list[Touch]) -> None:
        for touch in touches:
            self._touches.publish(encode(touch))
            if touch.who is None:
                text = f"cannot tell whether the partner touched in event {touch.event_id!r}"
                self.health.problem("unclear_touch", text)


def main() -> int:
    return run(TouchesNode)


if __name__ == "__main__":
    raise SystemExit(main())
