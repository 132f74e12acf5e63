"""Settings of the live gaze sources."""

import re
from typing import Literal

from pydantic import model_validator

from .base import Parameters, setting

_JOINT = re.compile(r".+:-?[xyz]")


class SourceParameters(Parameters):
    """Every gaze source"""

    source_timeout_s: float = setting(
        0.3,
        "A source that is silent for this long publishes invalid gaze.",
        unit="s",
        ge=0.05,
        le=5,
    )


class WhoseGazeParameters(Parameters):
    """Headset, camera, ROS4HRI and topic sources"""

    gaze_of: Literal["partner", "self"] = setting("partner", "Whose gaze the source publishes.")


class HeadsetParameters(Parameters):
    """Headset"""

    eye_tracker: Literal["sranipal", "openvr"] = setting(
        "sranipal", "`sranipal` for a VIVE Pro Eye; `openvr` for a headset that feeds SteamVR gaze."
    )
    sranipal_library: str = setting(
        "SRanipal.dll", "Path of the SRanipal SDK's library, with its sibling DLLs beside it."
    )
    pupil_eye: Literal["left", "right"] = setting(
        "left", "The eye whose SRanipal gaze origin is published as the pupil position."
    )
    head_pose: bool = setting(True, "Add head direction from SteamVR to SRanipal's gaze.")


class LslParameters(Parameters):
    """LSL bridge. A stream is given by its name, its source id or `name@host`; empty is none."""

    lsl_self_stream: str = setting("", "The stream of self's gaze.")
    lsl_partner_stream: str = setting("", "The stream of the partner's gaze.")
    lsl_trial_streams: list[str] = setting([], "The streams of object events and touches.")
    lsl_seat_stream: str = setting(
        "",
        "The stream of a scene that plays a study's seat. It goes to `seat/input`, and `seat/view` "
        "is offered in return.",
    )
    lsl_direction_channels: list[str] = setting(
        ["direction_x", "direction_y", "direction_z"],
        "The channels of the gaze direction: three labels, or numbers from 0 as text.",
        min_length=3,
        max_length=3,
    )
    lsl_axes: Literal["declared", "ros", "unity", "sranipal", "openvr", "optical"] = setting(
        "declared", "The axes of a gaze stream that does not declare its own."
    )
    lsl_valid_channel: str = setting("", "A channel of validity or confidence, if there is one.")
    lsl_valid_from: float = setting(0.6, "The least value of that channel in a valid sample.")
    lsl_send: list[Literal["events", "intentions", "gamma", "self_gaze", "partner_gaze"]] = setting(
        [], "What to offer to every computer on the local network."
    )
    lsl_send_name: str = setting(
        "hri_aif", "Streams that are sent are named `<this>_<what>`.", pattern=r"^[\w.-]{1,64}$"
    )
    lsl_send_axes: Literal["ros", "unity"] = setting("ros", "The axes of what is sent.")
    lsl_events_topic: str = setting(
        "object_events", "The topic whose events are sent.", min_length=1
    )

    @model_validator(mode="after")
    def _streams_differ(self) -> "LslParameters":
        if self.lsl_self_stream and self.lsl_self_stream == self.lsl_partner_stream:
            raise ValueError(
                "lsl_self_stream and lsl_partner_stream are the same; tell two trackers of one "
                "make apart by source id or as name@host"
            )
        return self


class FixedFrameParameters(Parameters):
    """Sources that use TF"""

    gaze_fixed_frame: str = setting(
        "",
        "A frame that does not move with the robot's head. Empty is the first of odom, world, map, "
        "base_footprint and base_link that lies above the sensor.",
    )
    still_sensor: bool = setting(False, "The sensor never moves, so its own frame is a fixed one.")


class RobotGazeParameters(Parameters):
    """The robot's own gaze"""

    robot_gaze_frame: str = setting(
        "",
        "The TF frame that looks where the robot does: along x, or z if its name has `optical`.",
    )
    robot_gaze_joints: list[str] = setting(
        [],
        "Instead of TF: the joints from the body to the eye, in order, each as `name:axis`. The "
        "axis is that of a positive turn: z looks left, y looks down, and -y looks up.",
        max_length=32,
    )

    @model_validator(mode="after")
    def _joints_have_axes(self) -> "RobotGazeParameters":
        for joint in self.robot_gaze_joints:
            if not _JOINT.fullmatch(joint):
                raise ValueError(f"robot_gaze_joints needs name:axis, such as pan:z, not '{joint}'")
        if len({j.rpartition(":")[0] for j in self.robot_gaze_joints}) < len(
            self.robot_gaze_joints
        ):
            raise ValueError("robot_gaze_joints names a joint twice")
        return self


class CameraParameters(Parameters):
    """Gaze camera"""

    face_models: str = setting("", "Folder of the face models. Empty is where they are fetched to.")
    camera_fov_deg: float = setting(
        0.0,
        "Horizontal field of view, for a camera with no calibrated `camera_info`; 0 if it has one.",
        unit="°",
        ge=0,
        le=170,
    )


class IdentityParameters(Parameters):
    """Camera and ROS4HRI sources"""

    stranger_after_s: float = setting(
        5.0,
        "A new face in the partner's place, after none for this long, is a stranger.",
        unit="s",
        ge=1,
        le=1e6,
    )


class FaceParameters(Parameters):
    """ROS4HRI source"""

    face_id: str = setting("", "The partner's face. Empty is the first that is seen alone.")
    follow_persons: bool = setting(
        True, "Switch to the beliefs about whichever person ROS4HRI recognises in that face."
    )


class GazeTopicParameters(Parameters):
    """Topic source"""

    gaze_message: Literal["vector", "pose"] = setting(
        "vector", "`Vector3Stamped` along the gaze, or `PoseStamped` that faces along it."
    )
    gaze_seen_from: Literal["outside", "head"] = setting(
        "outside",
        "`outside`: head and eye together, carried into a fixed frame. `head`: the eye in the "
        "head, as a worn tracker gives it.",
    )
    gaze_axes: Literal["by_frame", "ros", "unity", "sranipal", "openvr", "optical"] = setting(
        "by_frame",
        "The driver's axes. `by_frame` is `optical` if the frame's name says so, or `ros`.",
    )
    gaze_stamp: Literal["header", "arrival"] = setting(
        "header", "`arrival` is for a driver that leaves its stamps empty."
    )
