"""What passes between a seat's page or scene and the task. docs/seats.md explains each field.

Nothing that goes out names a category but the reader's own, a condition or a kind of partner.
The shapes suit Unity's `JsonUtility`, which knows no null.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

MOST_ANSWER_LENGTH = 2_000
Coordinate = Annotated[float, Field(ge=-100, le=100)]
Vector = tuple[Coordinate, Coordinate, Coordinate] | tuple[()]
Quaternion = tuple[Coordinate, Coordinate, Coordinate, Coordinate] | tuple[()]
StudyTime = Annotated[float, Field(gt=0, lt=2**31)]


class _Message(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class View(_Message):
    type: Literal["view"] = "view"
    key: int = 0  # new with each thing to respond to
    screen: Literal["message", "instructions", "check", "cross", "trial", "question"] = "message"
    text: str = ""
    category: str = ""
    has_partner: bool = False
    until_s: float = 0.0
    # check
    direction: Vector = ()
    # trial
    object_id: str = ""  # never sent to a page, which gets `look` in its place
    handle: str = ""
    left_m: float = 0.0
    onset_s: float = 0.0
    duration_s: float = 0.0
    # question
    options: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()
    optional: bool = False


class PartnerPose(_Message):
    type: Literal["partner"] = "partner"
    gaze: Vector = ()
    head: Vector = ()
    hand: Vector = ()


class SeatPose(_Message):
    """Sent with each frame, so its silence means that nothing is being shown."""

    type: Literal["pose"]
    time_s: StudyTime
    device: Literal["screen", "headset", "scene", "simulated"] = "scene"
    round_trip_s: float = Field(0.0, ge=0)
    pointer: Vector = ()
    head: Quaternion = ()
    eyes: Vector = ()
    hand: Vector = ()


class Shown(_Message):
    type: Literal["shown"]
    key: int
    time_s: StudyTime
    direction: Vector = ()


class Touched(_Message):
    type: Literal["touched"]
    key: int
    after_s: float = Field(ge=0)


class Hidden(_Message):
    type: Literal["hidden"]
    key: int


class Reply(_Message):
    type: Literal["reply"]
    key: int
    text: str = Field("", max_length=MOST_ANSWER_LENGTH)


class Problem(_Message):
    type: Literal["problem"]
    text: str = Field(max_length=1000)


FromSeat = SeatPose | Shown | Touched | Hidden | Reply | Problem
FROM_SEAT: TypeAdapter[FromSeat] = TypeAdapter(Annotated[FromSeat, Field(discriminator="type")])
