"""What a user says about a source that is not recognised. It is saved as YAML.

A name is a table's column, or the path of a field in a JSON record or a message. A vector is
three names, or one: with `*` for x, y and z, or of something that holds all three.
"""

from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from hri_active_inference.errors import HriError
from hri_active_inference.geometry.axes import AXES, Axes
from hri_active_inference.parameters.yaml_reader import read_yaml
from hri_active_inference.values import Agent

from .screens import Screen, ScreenOrigin

MAX_MAP_BYTES = 100_000
UNFILLED = "FILL_IN"  # in a draft, what only its user knows
NS_PER_UNIT = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1, "100ns": 100}
METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_CHOICES = ("version", "axes", "time_unit", "angle_unit", "length_unit", "screen_origin", "by")
_WAYS = ("direction", "angles", "pixels", "normalised", "orientation", "face", "frame", "joints")

TimeUnit = Literal["s", "ms", "us", "ns", "100ns", "iso"]
Names = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda v: [n.strip() for n in v.split(",")] if isinstance(v, str) else v),
]
Conditions = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class _Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @field_validator("*", mode="before")
    @classmethod
    def _tidy(cls, value: Any, info: ValidationInfo) -> Any:
        if value == UNFILLED:
            raise ValueError(f"replace {UNFILLED}")
        if isinstance(value, str) and info.field_name in _CHOICES:
            return int(value) if value.isdecimal() else value.lower()
        return value


class Timed(_Section):
    topic: str = ""  # in a bag
    time: str = ""  # in a bag `header.stamp` by default; `bag_time` is when it was recorded
    time_unit: TimeUnit | None = None  # a ROS time needs none
    offset_s: float = Field(0.0, gt=-4e9, lt=4e9)  # added to every stamp


class Eye(_Section):
    direction: Names = ()
    angles: Names = ()  # azimuth, elevation
    pixels: Names = ()  # x and y on the `screen`
    normalised: Names = ()  # the same, as shares of its width and height
    origin: Names = ()
    valid: Conditions = ()  # all must hold: NAME, NAME>=0.6, NAME==31, NAME&2, NAME== (empty)

    @field_validator("angles", "pixels", "normalised")
    @classmethod
    def _is_a_pair(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if len(names) not in (0, 2):
            raise ValueError("give two names: the one across, and the one up and down")
        return names


class GazeFields(Timed, Eye):
    """One partner's gaze, from columns or a bag's TF. With neither, it adjusts a known layout."""

    axes: Axes | None = None
    where: Conditions = ()  # only these rows are samples
    angle_unit: Literal["deg", "rad"] | None = None  # degrees, unless they are too small for that
    projected_angles: bool = False  # each is that of the ray's shadow on a plane through forward
    screen: str = ""  # 1920x1080,0.53x0.30,0.65
    screen_origin: ScreenOrigin = "top-left"
    faces_camera: bool = False  # the axes are those of a camera that looks at the person
    turn: bool = False  # the axes are the room's: ahead is where the gaze mostly points
    as_is: bool = False  # nothing is turned, and no gaze is refused as odd
    short_rows: bool = False  # a row with too few cells lacks its last ones
    orientation: Names = ()  # a quaternion that turns the forward axis along the gaze
    always_ahead: bool = False  # a direction that points backwards stands for its opposite
    second_eye: Eye | None = None  # averaged with the first
    pupil_position: Names = ()
    hand_position: Names = ()
    length_unit: Literal["m", "cm", "mm"] | None = None
    head_direction: Names = ()
    head_orientation: Names = ()  # a quaternion
    head_unity_euler: Names = ()  # degrees
    face: str = ""  # a ROS4HRI face's id
    frame: str = ""  # a TF frame that looks along x, or along z if it is optical
    joints: Names = ()  # of a `JointState` topic, as in `robot_gaze_joints`
    fixed_frame: str = ""  # the TF frame to express the gaze in

    @property
    def by_field(self) -> bool:
        return bool(self.direction or self.angles or self.orientation or self.on_screen)

    @property
    def on_screen(self) -> bool:
        return bool(self.pixels or self.normalised)

    @field_validator("screen")
    @classmethod
    def _is_a_screen(cls, text: str) -> str:
        if text:
            Screen.parse(text)
        return text

    @model_validator(mode="after")
    def _is_complete(self) -> "GazeFields":
        if sum(bool(getattr(self, way)) for way in _WAYS) > 1:
            raise ValueError(f"give only one of {', '.join(_WAYS[:-1])} and {_WAYS[-1]}")
        if self.by_field and not (self.axes or self.fixed_frame or self.on_screen):
            raise ValueError(f"axes are never guessed; give `axes`: {', '.join(AXES)}")
        if self.fixed_frame and self.axes and not self.frame:
            raise ValueError("with `fixed_frame`, TF gives the axes; leave `axes` out")
        if (self.origin or self.pupil_position or self.hand_position) and not self.length_unit:
            raise ValueError("units are never guessed; give `length_unit`: m, cm or mm")
        return self


class EventFields(Timed):
    object_id: str = ""
    event_id: str = ""  # by default events are numbered
    duration: str = ""  # a ROS duration, or seconds
    duration_s: float | None = Field(None, gt=0, lt=1e9)  # the same for every event
    prior: str = ""
    position: Names = ()  # metres, in the message's frame
    labels: dict[str, str] = {}
    when: Conditions = ()  # only these messages are events


class TouchFields(Timed):
    by: Agent | None = None  # all of this topic's touches are theirs
    who: str = ""  # or a field says whose
    self_is: str = "self"
    partner_is: str = "partner"
    event_id: str = ""
    object_id: str = ""  # with neither id, a touch belongs to the one open trial
    when: Conditions = ()


class SourceMap(_Section):
    """Sections that are left out are recognised as usual."""

    version: Literal[1] = 1
    gaze: GazeFields | None = None  # any gaze file
    own: GazeFields | None = Field(None, alias="self")
    partner: GazeFields | None = None
    events: EventFields | None = None
    touches: Annotated[
        tuple[TouchFields, ...], BeforeValidator(lambda v: [v] if isinstance(v, dict) else v)
    ] = ()
    topics: dict[str, str] = {}  # as `--topic`

    @field_validator("gaze")
    @classmethod
    def _is_for_files(cls, gaze: GazeFields | None) -> GazeFields | None:
        if gaze and (gaze.topic or gaze.face or gaze.frame):
            raise ValueError("in a bag, say whose gaze it is: name the section self or partner")
        return gaze

    def gaze_of(self, agent: Agent) -> GazeFields | None:
        return self.own if agent is Agent.SELF else self.partner

    @staticmethod
    def of(document: Any) -> "SourceMap":
        """Check plain data, as YAML gives it."""
        try:
            return SourceMap.model_validate(document)
        except ValidationError as error:
            raise HriError("; ".join(map(_describe, error.errors()[:5]))) from None

    @staticmethod
    def load(path: Path) -> "SourceMap":
        document = read_yaml(path, max_bytes=MAX_MAP_BYTES)
        try:
            if not isinstance(document, dict):
                raise HriError("expected sections such as `gaze:`, `self:` or `events:`")
            return SourceMap.of(document)
        except HriError as error:
            raise HriError(f"{path}: {' '.join(str(error).split())}") from None

    def text(self) -> str:
        sections = self.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        document = {"version": self.version, **sections}
        return yaml.safe_dump(document, sort_keys=False, allow_unicode=True)


def _describe(problem: Any) -> str:
    place = ".".join(map(str, problem["loc"]))
    if place == "version":
        return "this release reads mappings of version 1 only"
    if problem["type"] == "extra_forbidden":
        return f"unknown entry '{place}'; docs/files.md lists them all"
    return f"{place}: {problem['msg'].removeprefix('Value error, ')}"
