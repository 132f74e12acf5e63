"""The gaze files that are recognised by their header. Each is a mapping, as a user would write."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from hri_active_inference.gaze.stream import CHANNELS

from .mapping import GazeFields, TimeUnit


@dataclass(frozen=True)
class TrialColumns:
    """A file that is one trial, in which a hand's column names what it touches."""

    target: str
    self_contact: str
    partner_contact: str
    labels: dict[str, str]


@dataclass(frozen=True)
class Layout:
    name: str
    gaze: GazeFields
    telltale: tuple[str, ...] = ()  # further columns, where those of the gaze are too common
    partner: GazeFields | None = None
    trial: TrialColumns | None = None
    optional: tuple[str, ...] = ()  # columns of conditions, which an export may leave out
    constant: tuple[str, ...] = ()  # columns that name the face or the recording, if it has them
    axes_are_known: bool = True  # False: a user's own, in which odd gaze shows a mistake
    finer_time_unit: TimeUnit | None = None  # the export's other setting, which the rate shows
    least_rate_hz: float = 0.9  # below this, the time's unit is wrong or rows are no samples
    start_ns: int | None = None  # the time of the first sample, if not that of its stamp
    names_frames: bool = False  # columns `frame_id` and `axes` may give those of `Gaze.msg`


def timed_gaze(time: str, time_unit: str, axes: str | None = None, **fields: Any) -> GazeFields:
    return GazeFields.model_validate({"time": time, "time_unit": time_unit, "axes": axes, **fields})


def _sranipal_eye(side: str) -> dict[str, str]:
    return {
        "direction": f"gaze_direct_{side}.*",
        "origin": f"gaze_origin_{side}.*(mm)",
        "valid": f"eye_valid_{side}&3",  # the bits of the origin and the direction
    }


def _channels(prefix: str = "") -> dict[str, Any]:
    return {"length_unit": "m", **{channel: (f"{prefix}{channel}_*",) for channel in CHANNELS}}


def sent_by_this_package(stream: str, axes: str) -> Layout:
    """A stream of `hri-aif stream` or of the LSL bridge, in an XDF file."""
    gaze = timed_gaze(f"{stream}.time", "s", axes, **_channels(f"{stream}."))
    return Layout(f"LSL stream {stream}", gaze)


def in_ros_channels(name: str, time: str, time_unit: str) -> Layout:
    """The fields of `Gaze.msg` as columns, as `hri-aif export` writes them."""
    gaze = timed_gaze(time, time_unit, "ros", as_is=True, **_channels())
    return Layout(name, gaze, names_frames=True)


def _pupil_core(name: str, time: str) -> Layout:
    return Layout(
        name,
        timed_gaze(
            time,
            "s",
            "optical",
            direction="gaze_point_3d_*",
            always_ahead=True,  # the eyes' rays cross behind the head when they diverge
            valid="confidence>=0.6",
        ),
    )


def _varjo_base(time: str) -> Layout:
    gaze = timed_gaze(time, "ns", "unity", direction="gaze_forward_*", valid="status==2")
    return Layout("Varjo Base", gaze, telltale=("raw_timestamp",))


def _aria(left: str, right: str = "") -> Layout:
    """Its central pupil frame has x to the left and y up."""
    gaze = timed_gaze(
        "tracking_timestamp_us",
        "us",
        "sranipal",
        angles=left,
        angle_unit="rad",
        projected_angles=True,
        **{"valid": "left_eye_valid", "second_eye": {"angles": right, "valid": "right_eye_valid"}}
        if right
        else {},
    )
    return Layout("Project Aria", gaze, optional=("left_eye_valid", "right_eye_valid"))


def _tobii_pro_lab() -> Iterator[Layout]:
    """Its names may end in their units. Without them, time is in ms or µs, as the user chose."""
    ways: list[dict[str, Any]] = [
        {"axes": "sranipal", "direction": "Gaze point 3D * [HUCS mm]"},
        {"axes": "sranipal", "direction": "Gaze point 3D *"},
        {"pixels": "Gaze point X [DACS px], Gaze point Y [DACS px]"},
        {"pixels": "Gaze point X, Gaze point Y"},
    ]
    samples = ("Sensor==Eye Tracker", "Validity left!=", "Event==")
    for way, (end, unit) in product(ways, ((" [ms]", "ms"), (" [μs]", "us"), ("", "ms"))):
        yield Layout(
            f"Tobii Pro Lab, {'glasses' if 'axes' in way else 'screen'}",
            timed_gaze(f"Recording timestamp{end}", unit, where=samples, **way),
            optional=("Sensor", "Validity left", "Event"),
            constant=("Recording name", "Participant name"),
            finer_time_unit=None if end else "us",
        )


EYELINK = Layout(
    "EyeLink ASC",
    timed_gaze(
        "eyelink_time", "ms", pixels="left_x, left_y", second_eye={"pixels": "right_x, right_y"}
    ),
)


LAYOUTS = (
    Layout(
        "SRanipal log with each eye",
        timed_gaze(
            "time(100ns)",
            "100ns",
            "sranipal",
            **_sranipal_eye("L"),
            second_eye=_sranipal_eye("R"),
            pupil_position="gaze_origin_L.*(mm)",
            length_unit="mm",
            head_unity_euler="helmet_rot_*",
        ),
    ),
    Layout(
        "SRanipal log of the firefly task",
        timed_gaze("TrialTime", "s", "sranipal", direction="Gaze*"),
        telltale=("FFX", "ConvergeDist"),
    ),
    Layout(
        "ZEISS VR eye-tracking log",
        timed_gaze(
            "Timestamp",
            "s",
            "unity",
            direction="combined_eye_gaze.*",
            origin="combined_eye_origin.*",
            pupil_position="left_eye_origin.*",
            length_unit="m",
            head_orientation="Main Camera_rotation.*",
        ),
        telltale=("gaze_distance",),
    ),
    Layout(
        "SRanipal over LSL (StreamEye)",
        timed_gaze(
            "StreamEye.time",
            "s",
            "sranipal",
            direction="StreamEye.4, StreamEye.5, StreamEye.6",
            origin="StreamEye.1, StreamEye.2, StreamEye.3",
            length_unit="mm",
        ),
        telltale=("StreamEye.8",),
    ),
    _pupil_core("Pupil Core export", "gaze_timestamp"),
    _pupil_core("older Pupil Player export", "timestamp"),
    _pupil_core("older Pupil Player export", "world_timestamp"),
    Layout(
        "Pupil Cloud export",
        timed_gaze(
            "timestamp [ns]",
            "ns",
            "optical",
            angles="azimuth [deg], elevation [deg]",
            valid=("worn", "blink id=="),
        ),
    ),
    Layout(
        "Tobii Pro Glasses 3",
        timed_gaze(
            "timestamp",
            "s",
            "sranipal",
            direction="data.gaze3d",
            pupil_position="data.eyeleft.gazeorigin",
            length_unit="mm",
        ),
    ),
    Layout(
        "Tobii Pro Glasses 2",
        timed_gaze("ts", "us", "sranipal", direction="gp3", valid="s==0", where="gp3.0!="),
    ),
    *_tobii_pro_lab(),
    Layout(
        "Tobii Studio 3",
        timed_gaze(
            "RecordingTimestamp",
            "ms",
            pixels="GazePointX (ADCSpx), GazePointY (ADCSpx)",
            where="ValidityLeft!=",
        ),
        optional=("ValidityLeft",),
        constant=("RecordingName", "ParticipantName"),
    ),
    Layout(
        "Tobii Studio 2",
        # From 2 on, the tracker does not know which eye it sees, or sees none.
        timed_gaze(
            "Timestamp",
            "ms",
            pixels="GazePointXLeft, GazePointYLeft",
            valid="ValidityLeft<2",
            second_eye={"pixels": "GazePointXRight, GazePointYRight", "valid": "ValidityRight<2"},
            where="ValidityLeft!=",
        ),
    ),
    *(
        Layout(
            "Gazepoint",
            timed_gaze(time, "s", normalised="BPOGX, BPOGY", valid="BPOGV"),
            least_rate_hz=20,  # its table of fixations has the same columns
        )
        for time in ("TIME(*)", "TIME")
    ),
    _aria("left_yaw_rads_cpf, left_pitch_rads_cpf", "right_yaw_rads_cpf, right_pitch_rads_cpf"),
    _aria("left_yaw_rads_cpf, pitch_rads_cpf", "right_yaw_rads_cpf, pitch_rads_cpf"),
    _aria("yaw_rads_cpf, pitch_rads_cpf"),
    Layout(
        "OpenFace",
        timed_gaze(
            "timestamp",
            "s",
            "optical",
            direction="gaze_0_*",
            valid="success",
            second_eye={"direction": "gaze_1_*", "valid": "success"},
            faces_camera=True,
        ),
        constant=("face_id",),
    ),
    Layout(
        "Pico log from Unity",
        timed_gaze(
            "Timeline",
            "s",
            "unity",
            direction="Combine Eye Gaze Vector.*",
            head_unity_euler="Head Rotation.*",
        ),
    ),
    Layout(
        "Pico Neo 2 Eye over LSL",
        timed_gaze(
            "Unity.TobiiGaze.time",
            "s",
            "unity",
            direction="Unity.TobiiGaze.GazeRayDirection*",
            valid="Unity.TobiiGaze.GazeRayIsValid",
            turn=True,
        ),
    ),
    _varjo_base("relative_to_unix_epoch_timestamp"),
    _varjo_base("raw_timestamp"),
    Layout(
        "Varjo log in Unix time",
        timed_gaze(
            "CaptureTime",
            "ms",
            "unity",
            direction="CombinedGazeForward",
            head_orientation="HeadsetRotation",
        ),
        telltale=("HeadsetPos", "CalcXEccentricity"),
    ),
    Layout(
        "Varjo's Unity example",
        timed_gaze(
            "CaptureTime",
            "ns",
            "unity",
            direction="CombinedGazeForward",
            valid="GazeStatus",
            head_orientation="HMDRotation",
        ),
        telltale=("Frame", "LogTime"),
    ),
    Layout(
        "two-person box task",
        # The combined gaze is in the room, and the partner's only in the head: so use each eye.
        timed_gaze(
            "UnityTime",
            "s",
            "unity",
            direction="LeftGazeDirection*",
            origin="LeftGazeOrigin*",
            valid="GazeValid==1",
            second_eye={
                "direction": "RightGazeDirection*",
                "origin": "RightGazeOrigin*",
                "valid": "GazeValid==1",
            },
            pupil_position="LeftGazeOrigin*",
            hand_position="HandPos*",
            length_unit="m",
            head_unity_euler="HeadEuler*",
        ),
        partner=timed_gaze(
            "UnityTime",
            "s",
            "unity",
            direction="PartnerLeftEyeGazeVectorX, PartnerLeftEyeGazeVectorY, PartnerLeftEyeGazeZ",
            second_eye={"direction": "PartnerRightEyeGazeVector*"},
            hand_position="PartnerHandPos*",
            length_unit="m",
            head_unity_euler="PartnerHeadEuler*",
        ),
        trial=TrialColumns(
            "TargetName",
            "HandContactObj",
            "PartnerHandContactName",
            labels={"trial": "TrialID", "role_a": "RoleA"},
        ),
    ),
    in_ros_channels("this package's table", "stamp_ns", "ns"),
    in_ros_channels("this package's table", "t", "s"),
    Layout("t,x,y,z", timed_gaze("t", "s", "ros", direction="x, y, z"), axes_are_known=False),
)
