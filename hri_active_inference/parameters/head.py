"""Settings of the robot's head."""

from typing import Literal

from pydantic import model_validator

from .base import Parameters, setting
from .robot import WorkspaceParameters


class BidParameters(Parameters):
    """Bids for attention, in the head and in synchrony"""

    response_s: float = setting(
        2.0, "How long the partner has to follow a bid of the robot's.", unit="s", ge=0.5, le=10
    )


class NeckParameters(Parameters):
    """Head: how it is turned"""

    head_interface: Literal["joints", "look_at"] = setting(
        "joints",
        "`joints`: send goals for pan and tilt. `look_at`: publish a point for the robot's own "
        "gaze manager.",
    )
    head_controller: str = setting(
        "head_controller", "The trajectory controller of the head's joints.", min_length=1
    )
    head_joints: list[str] = setting(
        [], "The pan joint and the tilt joint. Empty finds them in the URDF.", max_length=2
    )
    head_camera: str = setting(
        "",
        "The link or frame of the head's camera, or of its eyes. Empty finds it in the URDF; "
        "`look_at` needs it.",
    )

    @model_validator(mode="after")
    def _look_at_has_a_frame(self) -> "NeckParameters":
        if self.head_interface == "look_at" and not self.head_camera:
            raise ValueError("head_interface 'look_at' needs the head's TF frame in head_camera")
        return self


class HeadParameters(BidParameters, WorkspaceParameters):
    """Head: where it looks"""

    head_camera_sees: list[Literal["partner", "table"]] = setting(
        ["partner", "table"],
        "What only a camera in the head sees. The head keeps coming back to these.",
    )
    head_fov_deg: list[float] = setting(
        [60.0, 45.0], "That camera's field of view: its width and its height.", unit="°"
    )
    head_speed: float = setting(
        2.0,
        "The head turns no faster than this, nor than its URDF allows.",
        unit="rad/s",
        gt=0.1,
        le=10,
    )
    head_follows: bool = setting(True, "Look at what the partner looks at.")
    bid_every_s: float = setting(
        5.0,
        "Usual time between bids for the partner's attention. With 0 there are none, and a head "
        "that follows then leaves synchrony unknown.",
        unit="s",
        ge=0,
        le=600,
    )
    table_fresh_s: float = setting(
        4.0,
        "An object that its camera has not seen for this long is looked for.",
        unit="s",
        ge=1,
        le=600,
    )
    table_dwell_s: float = setting(
        0.8,
        "How long the head rests on the table. The scene needs `appear_s` and two more frames of "
        "the detector to find a new object.",
        unit="s",
        ge=0.1,
        le=3,
    )
    face_place: list[float] = setting(
        [],
        "Where in `arm_frame` to expect the partner's face until it is seen. Empty is 1.2 m "
        "straight ahead of the head.",
        unit="m",
    )

    @model_validator(mode="after")
    def _lists_fit(self) -> "HeadParameters":
        if len(self.head_fov_deg) != 2 or not all(15 <= a <= 170 for a in self.head_fov_deg):
            raise ValueError("head_fov_deg is a width and a height, each from 15 to 170")
        if len(self.face_place) not in (0, 3):
            raise ValueError("face_place is x, y and z, or empty")
        return self
