"""Settings of the whole table: what is offered, and what counts as a take."""

from collections.abc import Callable
from math import isfinite
from typing import Literal, TypeVar

from pydantic import model_validator

from .base import Parameters, setting
from .robot import DetectionParameters, TouchParameters
from .scene import FollowParameters
from .session import SessionParameters
from .simulation import LabelParameters

Value = TypeVar("Value")


class TableParameters(
    LabelParameters, FollowParameters, DetectionParameters, TouchParameters, SessionParameters
):
    """Offers and takes"""

    offers: Literal["lying", "appearances", "none"] = setting(
        "lying",
        "Which detected objects become events. `lying`: all that lie there, as arms come free, "
        "and again while they stay. `appearances`: each once, when it is put down. `none`: "
        "another node publishes the events.",
    )
    arm_count: int = setting(
        1,
        "How many objects the robot can reach for at once. Unless it is set, it follows from the "
        "controller's settings.",
        ge=1,
        le=16,
    )
    arm_return_s: float = setting(
        0.0,
        "The least time from a touch until that arm is free again. If it is longer, the arm is "
        "taken to need as long as it took to get there, or about twice that if it carries.",
        unit="s",
        ge=0,
        le=600,
    )
    robot_carries: bool = setting(
        False,
        "The robot carries its objects away, so whatever lies in such a place afterwards is "
        "offered. If false, what it has touched is not offered until somebody moves it. "
        "Unless it is set, it follows from `arm_task`.",
    )
    offer_again_s: float = setting(
        1.0,
        "The pause before an object that still lies there is offered again. It doubles with each "
        "failed reach, up to a minute.",
        unit="s",
        ge=0,
        le=3600,
    )
    offer_unseen_s: float = setting(
        6.0,
        "After the camera has turned away from an object, it is still offered for this long, "
        "provided that the partner's hands are tracked and neither has come near it.",
        unit="s",
        ge=0,
        le=600,
    )
    confirm_takes: bool = setting(
        True,
        "A detected object is taken only once it moves or goes. Set it false where people touch "
        "objects and leave them in place.",
    )
    class_priors: list[str] = setting(
        [], "The probability, before any trial, that a class is the robot's, as in `[cup=0.9]`."
    )
    class_features: list[str] = setting(
        [], "Traits that carry over between classes, as in `[cup=kitchen small, saw=garage]`."
    )
    class_sizes: list[str] = setting(
        [],
        "One edge or three, for objects that come with no size, as in "
        "`[cube=0.2, book=0.2 0.15 0.03]`.",
        unit="m",
    )

    def priors(self) -> dict[str, float]:
        return _by_class("class_priors", self.class_priors, _prior, "a number from 0 to 1")

    def features(self) -> dict[str, tuple[str, ...]]:
        return _by_class("class_features", self.class_features, _features, "1 to 32 words")

    def sizes(self) -> dict[str, tuple[float, float, float]]:
        return _by_class("class_sizes", self.class_sizes, _size, "one or three lengths above 0")

    @model_validator(mode="after")
    def _check_classes(self) -> "TableParameters":
        self.priors(), self.features(), self.sizes()
        return self


class SceneFrameParameters(Parameters):
    """Scene node"""

    detector_frame: str = setting(
        "",
        "The TF frame of the detector's camera. Empty is the frame of its detections, unless "
        "that is `arm_frame` or a fixed frame such as `map`.",
    )
    detector_width_deg: float = setting(
        50.0,
        "How wide the detector surely sees. Too little is safer than too much.",
        unit="°",
        gt=0,
        lt=180,
    )
    detector_height_deg: float = setting(35.0, "How high it surely sees.", unit="°", gt=0, lt=180)
    robot_hand_frames: list[str] = setting(
        [],
        "The TF frames of the robot's hands. Unless it is set, they are found in the URDF, or are "
        "Servo's `hand_frame`. Without any, a moving arm may be hiding any object, so one that is "
        "removed during a reach is missed only afterwards.",
    )


def _by_class(
    name: str, entries: list[str], read: Callable[[list[str]], Value], wanted: str
) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for entry in filter(None, entries):
        object_id, _, text = (part.strip() for part in entry.rpartition("="))
        if object_id in values:
            raise ValueError(f"{name} names {object_id!r} twice")
        try:
            if not object_id:
                raise ValueError
            values[object_id] = read(text.replace(",", " ").split())
        except ValueError:
            raise ValueError(f"{name} has {entry!r}; write a class, '=', and {wanted}") from None
    return values


def _prior(words: list[str]) -> float:
    (prior,) = map(float, words)
    if not 0 <= prior <= 1:
        raise ValueError
    return prior


def _features(words: list[str]) -> tuple[str, ...]:
    if not 1 <= len(words) <= 32:
        raise ValueError
    return tuple(words)


def _size(words: list[str]) -> tuple[float, float, float]:
    x, y, z = map(float, words * 3 if len(words) == 1 else words)
    if not all(isfinite(edge) and edge > 0 for edge in (x, y, z)):
        raise ValueError
    return x, y, z
