"""Core values to messages. Every number becomes a plain Python one, as rclpy demands."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.synchrony import Window
from hri_active_inference.values import (
    Agent,
    Intention,
    ObjectEvent,
    Outcome,
    Pose,
    Reach,
    Settings,
    Touch,
)

WHO_CODES = {None: 0, Agent.SELF: 1, Agent.PARTNER: 2}


class Encoder:
    """Builds messages from the classes that `lookup` gives for names like `std_msgs/msg/Header`."""

    def __init__(self, lookup: Callable[[str], Any]) -> None:
        self._type = cache(lookup)

    def __call__(self, value: ObjectEvent | Touch | Reach | Settings | Intention | Outcome) -> Any:
        match value:
            case Intention():
                return self._intention(value)
            case ObjectEvent():
                return self._event(value)
            case Outcome():
                return self._outcome(value)
            case Touch():
                fields: dict[str, Any] = {"event_id": value.event_id, "who": WHO_CODES[value.who]}
            case Reach():
                fields = {
                    "event_id": value.event_id,
                    "state": int(value.state),
                    "detail": value.detail,
                }
            case Settings():
                fields = {
                    "source": value.source,
                    "revision": int(value.revision),
                    "partner_id": value.partner_id,
                    "parameters": json.dumps(dict(value.parameters)),
                    "beliefs": value.beliefs,
                }
        return self._own(type(value).__name__)(header=self.header(value.stamp_ns), **fields)

    def synchrony(self, window: Window, received: int = 0, ignored: int = 0) -> Any:
        return self._own("Synchrony")(
            header=self.header(window.end_ns),
            window_start=self.time(max(window.start_ns, 0)),
            closed=self.time(window.closed_ns),
            hop=self.duration(window.hop_ns),
            status=int(window.status),
            value=float(window.value),
            distance=float(window.distance),
            cross_correlation=float(window.cross_correlation),
            lag_s=float(window.lag_s),
            valid_share=float(window.valid_share),
            partner_seen=self.time(window.partner_seen_ns or 0),
            samples_received=int(received),
            samples_ignored=int(ignored),
        )

    def time(self, stamp_ns: int) -> Any:
        sec, nanosec = divmod(int(stamp_ns), NS_PER_S)
        return self._type("builtin_interfaces/msg/Time")(sec=sec, nanosec=nanosec)

    def duration(self, duration_ns: int) -> Any:
        sec, nanosec = divmod(int(duration_ns), NS_PER_S)
        return self._type("builtin_interfaces/msg/Duration")(sec=sec, nanosec=nanosec)

    def header(self, stamp_ns: int, frame_id: str = "") -> Any:
        return self._type("std_msgs/msg/Header")(stamp=self.time(stamp_ns), frame_id=frame_id)

    def pose(self, pose: Pose) -> Any:
        x, y, z = map(float, pose.position)
        qx, qy, qz, qw = map(float, pose.orientation)
        return self._type("geometry_msgs/msg/Pose")(
            position=self._type("geometry_msgs/msg/Point")(x=x, y=y, z=z),
            orientation=self._type("geometry_msgs/msg/Quaternion")(x=qx, y=qy, z=qz, w=qw),
        )

    def _own(self, name: str) -> Any:
        return self._type("hri_active_inference/msg/" + name)

    def _event(self, event: ObjectEvent) -> Any:
        return self._own("ObjectEvent")(
            header=self.header(event.stamp_ns, event.pose.frame_id),
            event_id=event.event_id,
            object_id=event.object_id,
            pose=self.pose(event.pose),
            duration=self.duration(event.duration_ns),
            has_prior=event.prior is not None,
            prior=float(event.prior or 0),
            features=list(event.features),
            labels=[self._own("Label")(key=key, value=text) for key, text in event.labels.items()],
        )

    def _intention(self, intention: Intention) -> Any:
        return self._own("Intention")(
            header=self.header(intention.stamp_ns, intention.pose.frame_id),
            event_id=intention.event_id,
            object_id=intention.object_id,
            pose=self.pose(intention.pose),
            action=int(intention.action),
            model_action=int(intention.model_action),
            reason=intention.reason,
            p_touch=float(intention.p_touch),
            p_partner=float(intention.p_partner),
            free_energy=np.array(intention.free_energy, np.float64),
            gamma=float(intention.gamma),
            synchrony=float(intention.synchrony),
            window_end=self.time(intention.window_end_ns or 0),
            late=bool(intention.late),
            times_taken=int(intention.times_taken),
            start_after=self.time(intention.start_after_ns),
            valid_until=self.time(intention.valid_until_ns),
            settings_revision=int(intention.settings_revision),
        )

    def _outcome(self, outcome: Outcome) -> Any:
        belief = self._own("Belief")
        return self._own("Outcome")(
            header=self.header(outcome.stamp_ns),
            event_id=outcome.event_id,
            object_id=outcome.object_id,
            partner_id=outcome.partner_id,
            self_touched=bool(outcome.self_touched),
            partner_touched=bool(outcome.partner_touched),
            self_rt_s=float(outcome.self_rt_s),
            partner_rt_s=float(outcome.partner_rt_s),
            agreement=bool(outcome.agreement),
            learned=bool(outcome.learned),
            reason=outcome.reason,
            beliefs=[belief(name=name, value=float(p)) for name, p in outcome.beliefs.items()],
            settings_revision=int(outcome.settings_revision),
        )
