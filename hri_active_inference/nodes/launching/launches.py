"""What each launch file, and `hri-aif run` of the same name, starts."""

from collections.abc import Mapping
from pathlib import Path

from hri_active_inference.control import topics
from hri_active_inference.errors import HriError
from hri_active_inference.experiment.topics import MIRROR, SEAT_GAZE, SEAT_INPUT, SEAT_VIEW, SEATS

from .description import Argument, Arguments, Launch, NodeDescription

_PARTNER_ID = Argument("", "Whose beliefs to go on from, and save.")
_OPTIONAL_ROBOT_NODES = ("controller", "monitor", "markers")
# The scene node's halves, and what switches each off in it.
_SCENE_HALVES = {"object_events": {"offers": "none"}, "touches": {"touch_source": "none"}}
_STUDY_SETTINGS = {
    "design": "A design file. Empty is the paper's study.",
    "rehearsal": "true to seat simulated people.",
    "seat_gaze": "`pointer` to run with no eye trackers.",
    "seat_host": "This machine's name or address, to offer the seats to other machines.",
    "seat_certificate": "The TLS certificate for seat_host.",
    "seat_key": "Its private key.",
}
_RESTING: dict[str, object] = {"expect_inputs": False}  # between sessions, all is silent
_SEAT_BRIDGES = {
    "stream": "The LSL stream of this seat's gaze, such as that of `hri-aif stream`.",
    "unity": "The `senderName` of a Unity scene that plays this seat.",
}
_GAZE_OF = "`partner` or `self`."
_STILL_SENSOR = "true for a sensor on a desk or a tripod."


def _live(given: Arguments) -> list[NodeDescription]:
    partner = {"partner_id": given["partner_id"]} if given["partner_id"] else {}
    return [given.node("synchrony"), given.node("inference", parameters=partner)]


def _robot(given: Arguments) -> list[NodeDescription]:
    wiring = {
        topics.TRAJECTORY: given["trajectory_topic"],
        topics.SERVO_POSE: given["servo_topic"],
        topics.JOINT_STATES: given["joint_states_topic"],
    }
    names, base_config = [name for name in _OPTIONAL_ROBOT_NODES if given.flag(name)], ""
    own: dict[str, dict[str, object]] = {}
    if given.flag("head"):
        if given.flag("simulated_arm"):
            raise HriError("head:=true would move a real head; leave it out with simulated_arm")
        names.append("head")
    if given.flag("simulated_arm"):
        # On topics of its own, so that nothing meant for it can reach a real arm.
        wiring = {topic: f"simulated_arm/{topic}" for topic in wiring}
        own["controller"] = {
            "arm_controllers": [wiring[topics.TRAJECTORY].rpartition("/")[0]],
            "skill_action": "simulated_arm/take_object",
        }
        names, base_config = [*names, "simulated_arm"], "simulated_arm"
    return [
        *_live(given),
        *(
            given.node(name, base_config=base_config, parameters=own.get(name), remappings=wiring)
            for name in names
        ),
        *_scene(given, base_config),
    ]


def _scene(given: Arguments, base_config: str) -> list[NodeDescription]:
    halves = [name for name in _SCENE_HALVES if given.flag(name)]
    if not (halves and given.flag("scene")):
        return [given.node(name, base_config=base_config) for name in halves]
    left_out = [_SCENE_HALVES[name] for name in _SCENE_HALVES if name not in halves]
    return [given.node("scene", base_config=base_config, parameters=next(iter(left_out), {}))]


def _study(given: Arguments) -> list[NodeDescription]:
    files = {name: str(Path(given[name]).expanduser()) for name in ("roster", "study_dir")}
    chosen = {name: given[name] for name in _STUDY_SETTINGS if given[name]}
    # With no partner id, no beliefs are loaded or saved.
    shadow = {"role": "shadow", "partner_id": ""} | _RESTING
    if given["seat_gaze"] == "pointer":  # someone who plays by keyboard is there all the same
        shadow["presence"] = "assumed"
    return [
        *(node for seat in SEATS for node in _seat_bridge(given, seat)),
        given.node("task", parameters=files | chosen, required=True),
        given.node("recorder", parameters={"bag": ""}, respawn_delay_s=2.0),
        given.node("bot", parameters=_RESTING),
        *(given.node("synchrony", namespace=view, parameters=_RESTING) for view in ("", MIRROR)),
        *(given.node("inference", namespace=view, parameters=shadow) for view in ("", MIRROR)),
    ]


def _seat_bridge(given: Arguments, seat: int) -> list[NodeDescription]:
    stream, unity = (given[f"seat{seat}_{name}"] for name in _SEAT_BRIDGES)
    if not (stream or unity):
        return []
    parameters = {
        "lsl_partner_stream": stream or f"{unity}_gaze",
        "lsl_seat_stream": unity and f"{unity}_seat",
        "lsl_send_name": f"hri_aif_{unity}",
    }
    wiring = {"partner/gaze": SEAT_GAZE, "seat/input": SEAT_INPUT, "seat/view": SEAT_VIEW}
    remappings = {topic: by_seat[seat] for topic, by_seat in wiring.items()}
    return [given.node("lsl", name=f"seat{seat}_lsl", parameters=parameters, remappings=remappings)]


def _source(
    summary: str,
    executable: str,
    config: str,
    settings: Mapping[str, str],
    **inputs: Argument,
) -> Launch:
    """One node on its packaged `config`, with an argument for each setting and input topic."""

    def nodes(given: Arguments) -> list[NodeDescription]:
        node = given.node(
            executable,
            name=given["name"],
            base_config=config,
            parameters={name: given[name] for name in settings if given[name]},
            remappings={topic: given[topic] for topic in inputs},
        )
        return [node]

    arguments = {
        "name": Argument(executable, "The node's name; a second source of one kind needs its own."),
        **{name: Argument("", meaning) for name, meaning in settings.items()},
        **inputs,
    }
    return Launch(summary, nodes, arguments)


SOURCES = {
    "camera": _source(
        "A person's gaze from a camera.",
        executable="camera_gaze",
        config="camera",
        settings={
            "gaze_of": _GAZE_OF,
            "still_sensor": _STILL_SENSOR,
            "camera_fov_deg": "Horizontal field of view, if there is no calibration.",
            "face_models": "Folder of the face models.",
        },
        image=Argument("/camera/image_rect", "Topic of the undistorted images."),
        camera_info=Argument("/camera/camera_info", "Topic of their calibration."),
    ),
    "gaze_topic": _source(
        "Gaze from another driver's Vector3Stamped or PoseStamped.",
        executable="gaze_topic",
        config="gaze_topic",
        settings={
            "gaze_message": "`vector` or `pose`.",
            "gaze_of": _GAZE_OF,
            "gaze_seen_from": "`outside`, or `head` for a worn tracker.",
            "still_sensor": _STILL_SENSOR,
        },
        driver_gaze=Argument("driver_gaze", "The driver's topic."),
    ),
    "lsl": _source(
        "The Lab Streaming Layer bridge. `config:=unity` suits the Unity sample.",
        executable="lsl",
        config="lsl",
        settings={
            "lsl_partner_stream": "The partner's gaze: a name, source id or name@host.",
            "lsl_self_stream": "Self's gaze, likewise.",
        },
    ),
    "robot_gaze": _source(
        "The robot's own gaze, from TF or joint states.",
        executable="robot_gaze",
        config="robot_gaze",
        settings={"robot_gaze_frame": "The frame that looks where the robot does."},
        joint_states=Argument("/joint_states", "Topic of the joint states."),
    ),
    "ros4hri": _source(
        "A person's gaze from a ROS4HRI face detector's frames.",
        executable="ros4hri",
        config="ros4hri",
        settings={
            "face_id": "The partner's face.",
            "gaze_of": _GAZE_OF,
            "still_sensor": _STILL_SENSOR,
        },
    ),
    "vive": _source(
        "A headset on this computer. On a VR PC with no ROS, run `hri-aif stream` instead.",
        executable="vive",
        config="vive",
        settings={
            "sranipal_library": "Path of SRanipal.dll.",
            "eye_tracker": "`sranipal` or `openvr`.",
            "gaze_of": _GAZE_OF,
        },
    ),
}

LAUNCHES = {
    "live": Launch(
        "Synchrony and inference. Gaze, object events and touches go in, and intentions come out.",
        _live,
        {"partner_id": _PARTNER_ID},
    ),
    "robot": Launch(
        "`live`, with the controller, the table's sensors and the displays. "
        "The controller starts disabled: call `controller/enable`.",
        _robot,
        {
            "partner_id": _PARTNER_ID,
            "simulated_arm": Argument("false", "true to drive the simulated arm, and no real one."),
            "trajectory_topic": Argument(
                topics.TRAJECTORY, "Where joint_trajectory_controller listens."
            ),
            "servo_topic": Argument(topics.SERVO_POSE, "Where MoveIt Servo listens."),
            "joint_states_topic": Argument(
                topics.JOINT_STATES, "Where the arm's joints are reported."
            ),
            **dict.fromkeys(
                _OPTIONAL_ROBOT_NODES, Argument("true", "false to leave this node out.")
            ),
            "head": Argument("false", "true to move the robot's head; it needs no enabling."),
            "object_events": Argument("true", "false if you publish the events yourself."),
            "touches": Argument("true", "false if you publish the partner's touches yourself."),
            "scene": Argument(
                "true", "false to run the `object_events` and `touches` nodes in place of `scene`."
            ),
        },
    ),
    "study": Launch(
        "A whole study from a roster. It prints the address of the experimenter's console.",
        _study,
        {
            "roster": Argument(None, "Table of pairs, such as config/roster.csv."),
            "study_dir": Argument(
                None, "Folder for the sessions' bags. A study goes on where its bags end."
            ),
            **{name: Argument("", meaning) for name, meaning in _STUDY_SETTINGS.items()},
            **{
                f"seat{seat}_{name}": Argument("", meaning)
                for seat in SEATS
                for name, meaning in _SEAT_BRIDGES.items()
            },
            "namespace": Argument(
                "study", "Namespace of every node and topic, away from any robot's."
            ),
        },
    ),
    **SOURCES,
}
