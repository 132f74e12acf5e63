"""Messages to core values. rclpy's and rosbags' messages have the same attributes."""

import json
from collections.abc import Callable
from typing import Any

from hri_active_inference.errors import HriError
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.synchrony import Status, Window
from hri_active_inference.values import (
    Action,
    Intention,
    ObjectEvent,
    Outcome,
    Pose,
    Reach,
    ReachState,
    Settings,
    Touch,
)

from .encode import WHO_CODES

# A code that this release does not know reads as the enum's "not set".
_WHO = {code: who for who, code in WHO_CODES.items()}
_ACTIONS = {int(action): action for action in Action}
_STATES = {int(state): state for state in ReachState}
_STATUSES = {int(status): status for status in Status}


def decode(message: Any) -> Any:
    """The core value of one of this package's messages. Gaze goes through `decode_gaze`."""
    # rosbags names its classes package__msg__Name.
    return _DECODERS[type(message).__name__.rpartition("__")[2]](message)


def nanoseconds(time: Any) -> int:
    """A `Time` or `Duration` message as a stamp."""
    return int(time.sec * NS_PER_S + time.nanosec)


def decode_pose(frame_id: str, pose: Any) -> Pose:
    p, q = pose.position, pose.orientation
    return Pose(frame_id, (p.x, p.y, p.z), (q.x, q.y, q.z, q.w))


def _event(message: Any) -> ObjectEvent:
    return ObjectEvent(
        stamp_ns=nanoseconds(message.header.stamp),
        event_id=message.event_id,
        object_id=message.object_id,
        duration_ns=nanoseconds(message.duration),
        pose=decode_pose(message.header.frame_id, message.pose),
        prior=message.prior if message.has_prior else None,
        features=tuple(message.features),
        labels={label.key: label.value for label in message.labels},
    )


def _touch(message: Any) -> Touch:
    return Touch(nanoseconds(message.header.stamp), message.event_id, _WHO.get(message.who))


def _reach(message: Any) -> Reach:
    state = _STATES.get(message.state, ReachState.UNKNOWN)
    return Reach(nanoseconds(message.header.stamp), message.event_id, state, message.detail)


def _settings(message: Any) -> Settings:
    try:
        parameters = dict(json.loads(message.parameters))
    except (ValueError, TypeError, RecursionError):
        raise HriError("a Settings message's parameters are not a JSON object") from None
    return Settings(
        stamp_ns=nanoseconds(message.header.stamp),
        source=message.source,
        revision=message.revision,
        partner_id=message.partner_id,
        parameters=parameters,
        beliefs=message.beliefs,
    )


def _window(message: Any) -> Window:
    return Window(
        start_ns=nanoseconds(message.window_start),
        end_ns=nanoseconds(message.header.stamp),
        closed_ns=nanoseconds(message.closed),
        hop_ns=nanoseconds(message.hop),
        status=_STATUSES.get(message.status, Status.UNKNOWN),
        value=message.value,
        distance=message.distance,
        cross_correlation=message.cross_correlation,
        lag_s=message.lag_s,
        valid_share=message.valid_share,
        partner_seen_ns=nanoseconds(message.partner_seen) or None,
    )


def _intention(message: Any) -> Intention:
    return Intention(
        stamp_ns=nanoseconds(message.header.stamp),
        event_id=message.event_id,
        object_id=message.object_id,
        pose=decode_pose(message.header.frame_id, message.pose),
        action=_ACTIONS.get(message.action, Action.NONE),
        model_action=_ACTIONS.get(message.model_action, Action.NONE),
        reason=message.reason,
        p_touch=message.p_touch,
        p_partner=message.p_partner,
        free_energy=(float(message.free_energy[0]), float(message.free_energy[1])),
        gamma=message.gamma,
        synchrony=message.synchrony,
        window_end_ns=nanoseconds(message.window_end) or None,
        late=message.late,
        times_taken=message.times_taken,
        start_after_ns=nanoseconds(message.start_after),
        valid_until_ns=nanoseconds(message.valid_until),
        settings_revision=message.settings_revision,
    )


def _outcome(message: Any) -> Outcome:
    return Outcome(
        stamp_ns=nanoseconds(message.header.stamp),
        event_id=message.event_id,
        object_id=message.object_id,
        partner_id=message.partner_id,
        self_touched=message.self_touched,
        partner_touched=message.partner_touched,
        self_rt_s=message.self_rt_s,
        partner_rt_s=message.partner_rt_s,
        agreement=message.agreement,
        learned=message.learned,
        reason=message.reason,
        beliefs={belief.name: belief.value for belief in message.beliefs},
        settings_revision=message.settings_revision,
    )


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "ObjectEvent": _event,
    "Touch": _touch,
    "Reach": _reach,
    "Settings": _settings,
    "Synchrony": _window,
    "Intention": _intention,
    "Outcome": _outcome,
}
