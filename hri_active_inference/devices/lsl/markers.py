"""Events, touches and intentions as LSL markers: one JSON object in a stream's one text channel.

A marker's time is its LSL stamp. The shapes suit Unity's `JsonUtility`, which knows no null and no
dictionary: an unknown number is left out, and labels are a list.
"""

import json
from math import isfinite
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from hri_active_inference.errors import HriError
from hri_active_inference.geometry import axes
from hri_active_inference.stamps import LAST_STAMP_NS, to_ns, to_seconds
from hri_active_inference.values import Agent, Intention, ObjectEvent, Pose, Touch

MAX_MARKER_BYTES = 65_536


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _Label(_Strict):
    key: str
    value: str


class _Event(_Strict):
    type: Literal["event"]
    event_id: str
    object_id: str
    duration_s: float = Field(gt=0, le=1e6)
    frame_id: str = ""
    axes: Literal["ros", "unity"] = "ros"
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    orientation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    prior: float = -1.0  # negative: none
    features: tuple[str, ...] = ()
    labels: tuple[_Label, ...] = ()


class _Touch(_Strict):
    type: Literal["touch"]
    event_id: str = ""
    who: Agent


_MARKER: TypeAdapter[_Event | _Touch] = TypeAdapter(
    Annotated[_Event | _Touch, Field(discriminator="type")]
)


def _check_marker(text: bytes, stamp_ns: int) -> None:
    if len(text) > MAX_MARKER_BYTES:
        raise HriError(f"an LSL marker may hold at most {MAX_MARKER_BYTES:,} bytes")
    if not 0 < stamp_ns <= LAST_STAMP_NS:
        raise HriError("an LSL marker is not stamped with its sender's `local_clock()`")


def with_time(text: bytes, key: str, stamp_ns: int) -> str:
    """A seat's message, with a stamp as one more field."""
    _check_marker(text, stamp_ns)
    try:
        return json.dumps(json.loads(text) | {key: to_seconds(stamp_ns)})
    except (ValueError, TypeError, RecursionError):
        raise HriError(f"the seat's message {text[:120]!r} is not a JSON object") from None


def parse_marker(text: bytes, stamp_ns: int) -> ObjectEvent | Touch:
    _check_marker(text, stamp_ns)
    try:
        marker = _MARKER.validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = ": ".join([*map(str, problem["loc"][1:]), problem["msg"][:200]])
        raise HriError(f"the LSL marker {text[:120]!r} is no event or touch: {cause}") from None
    if isinstance(marker, _Touch):
        return Touch(stamp_ns, marker.event_id, marker.who)
    position = axes.to_ros(marker.position, marker.axes).tolist()
    orientation = axes.quaternions_to_ros(marker.orientation, marker.axes).tolist()
    return ObjectEvent(
        stamp_ns=stamp_ns,
        event_id=marker.event_id,
        object_id=marker.object_id,
        duration_ns=to_ns(marker.duration_s),
        pose=Pose(marker.frame_id, tuple(position), tuple(orientation)),
        prior=marker.prior if marker.prior >= 0 else None,
        features=marker.features,
        labels={label.key: label.value for label in marker.labels},
    )


def dump_marker(value: ObjectEvent | Intention, convention: axes.Axes) -> str:
    fields: dict[str, Any] = {"event_id": value.event_id, "object_id": value.object_id}
    fields |= _pose(value.pose, convention)
    if isinstance(value, ObjectEvent):
        fields |= {
            "type": "event",
            "duration_s": to_seconds(value.duration_ns),
            "prior": value.prior,
            "features": value.features,
            "labels": [{"key": key, "value": text} for key, text in value.labels.items()],
        }
    else:
        fields |= {
            "type": "intention",
            "action": value.action.name.lower(),
            "reason": value.reason,
            "p_touch": value.p_touch,
            "gamma": value.gamma,
            "synchrony": value.synchrony,
            "start_after_s": to_seconds(value.start_after_ns - value.stamp_ns),
            "valid_until_s": to_seconds(value.valid_until_ns - value.stamp_ns),
        }
    return json.dumps({name: field for name, field in fields.items() if _known(field)})


def _pose(pose: Pose, convention: axes.Axes) -> dict[str, Any]:
    if not pose.frame_id or not all(map(isfinite, pose.position + pose.orientation)):
        return {}
    from_ros = axes.quaternions_to_ros(np.eye(4), convention)  # transposed, and so inverted
    return {
        "frame_id": pose.frame_id,
        "axes": convention,
        "position": axes.from_ros(pose.position, convention).tolist(),
        "orientation": (from_ros @ pose.orientation).tolist(),
    }


def _known(field: object) -> bool:
    return isfinite(field) if isinstance(field, float) else field is not None
