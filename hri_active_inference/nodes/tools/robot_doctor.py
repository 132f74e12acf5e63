"""What is wrong with a robot's URDF, frames, controllers, head, detector and hands."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from hri_active_inference.control import topics
from hri_active_inference.control.kinematics.urdf import Urdf
from hri_active_inference.devices.checkup import Finding, check_sensor
from hri_active_inference.errors import HriError
from hri_active_inference.messages import nanoseconds
from hri_active_inference.messages import topics as own_topics
from hri_active_inference.parameters.head import NeckParameters
from hri_active_inference.parameters.humanoid import PlannerParameters, UrdfParameters
from hri_active_inference.parameters.robot import ArmParameters, WorkspaceParameters
from hri_active_inference.parameters.table import SceneFrameParameters, TableParameters
from hri_active_inference.values import Glance

from .robot_listener import DETECTIONS, JOINTS, POINTS, TEXT, RobotListener, state_topic

if TYPE_CHECKING:
    from hri_active_inference.control.kinematics.head import Head
    from hri_active_inference.control.plan import ArmDescription

_LEAST_DETECTIONS_HZ, _LEAST_HAND_HZ, _LEAST_JOINTS_HZ = 3, 15, 10
_OLDEST_DETECTION_S = 1.0
_LEAST_TURN = 0.02  # rad


class RobotDoctor:
    """Call `listen` once the listener has discovered the nodes, and `findings` a while later."""

    def __init__(self, listener: RobotListener) -> None:
        self._listener, self._settings = listener, listener.settings
        self._arms: Sequence[ArmDescription] = ()
        self._head: Head | None = None
        self._urdf: list[Finding] = []
        self._described = UrdfParameters.pick(self._settings)
        self._frame = WorkspaceParameters.pick(self._settings).arm_frame.lstrip("/")
        self._neck = NeckParameters.pick(self._settings)
        self._has_workspace = bool(self._settings.get("workspace_min"))
        self._turns_joints = "head" in listener.running and self._neck.head_interface == "joints"

    @staticmethod
    def is_needed(listener: RobotListener) -> bool:
        return bool(listener.running) or any(map(listener.settings.get, ("urdf", "workspace_min")))

    def listen(self) -> None:
        if self._described.urdf not in ("", "topic"):
            self._urdf = list(self._check_urdf())
        self._listener.listen(self._actions())

    def findings(
        self, end_ns: int, frames: Mapping[str, str], glances: Sequence[Glance]
    ) -> Iterator[Finding]:
        """`frames` are further ones that must be linked to the robot's, with what uses each."""
        self._frames, self._end_ns = dict(frames), end_ns
        if not self._urdf and (self._described.urdf or self._turns_joints):
            self._urdf = list(self._check_urdf())
        yield from self._urdf
        yield from self._check_joints()
        yield from self._check_controllers()
        yield from self._check_head(glances)
        if "scene" in self._listener.running or self._has_workspace:
            yield from self._check_detector()
            yield from self._check_hands()
        yield from self._check_frames()

    def _check_urdf(self) -> Iterator[Finding]:
        try:
            from hri_active_inference.control.kinematics.head import find_head
            from hri_active_inference.control.kinematics.model import RobotModel
            from hri_active_inference.control.kinematics.robot import Robot
        except ImportError as error:
            yield Finding("fault", "URDF", str(error), "install this package's `humanoid` extra")
            return
        try:
            urdf = self._load_urdf()
            if self._described.urdf:
                self._arms = Robot(urdf, PlannerParameters.pick(self._settings)).arms
            model, neck = RobotModel(urdf, self._frame), self._neck
            if neck.head_interface == "joints":
                self._head = find_head(model, neck.head_joints, neck.head_camera)
        except HriError as error:
            yield Finding("fault", "URDF", str(error))
            return
        parts = [f"{arm.name} with {len(arm.joints)} joints" for arm in self._arms]
        if head := self._head:
            parts.append(f"a head of {' and '.join(head.joints)} that aims {head.camera}")
        yield Finding("ok", "URDF", ", ".join(parts) or "it can be read")

    def _load_urdf(self) -> Urdf:
        name, folders = self._described.urdf, self._described.package_dirs
        if name not in ("", "topic"):
            return Urdf.load(name, folders)
        topic = self._listener.topics_of(TEXT)[0]
        if not (heard := self._listener.heard[topic]):
            raise HriError(f"none has come on {topic}; start robot_state_publisher, or set urdf")
        return Urdf(heard[-1][1].data, folders)

    def _check_joints(self) -> Iterator[Finding]:
        wanted = [joint for arm in self._arms for joint in arm.joints]
        wanted += self._head.joints if self._head else ()
        if not wanted:
            return
        topic = self._listener.topics_of(JOINTS)[0]
        given = {name for _, message in self._listener.heard[topic] for name in message.name}
        if given and (missing := [joint for joint in wanted if joint not in given]):
            remedy = "check that the URDF is this robot's, and that its drivers run"
            yield Finding("fault", topic, f"it lacks {', '.join(missing)}", remedy)
        else:
            timeout_s = ArmParameters.pick(self._settings).arm_timeout_s
            yield self._check_sensor(topic, "joint_state_broadcaster", _LEAST_JOINTS_HZ, timeout_s)

    def _actions(self) -> list[str]:
        listener = self._listener
        if "controller" in listener.running:
            return listener.actions()
        names = ArmParameters.pick(self._settings).arm_controllers
        actions = [
            f"{n}/{topics.FOLLOW_TRAJECTORY}" for n in names or [a.controller for a in self._arms]
        ]
        actions += [arm.gripper.action for arm in self._arms if arm.gripper]
        return [*map(listener.resolved, actions), *listener.actions()]

    def _check_controllers(self) -> Iterator[Finding]:
        listener = self._listener
        for action in self._actions():
            state = state_topic(action)
            if not listener.is_served(action):
                remedy = "start it, or set arm_controllers, gripper_actions or head_controller"
                yield Finding("fault", action, "missing: nothing serves this action", remedy)
            elif state and listener.follows(state) and not listener.heard[state]:
                remedy = "activate it with `ros2 control set_controller_state`"
                yield Finding("fault", action, f"not active: nothing comes on {state}", remedy)
            else:
                yield Finding("ok", action, "it is served")

    def _check_head(self, glances: Sequence[Glance]) -> Iterator[Finding]:
        if "head" not in self._listener.running:
            if self._head:
                text = "the URDF has one, and no node of this package moves it"
                yield Finding("warning", "head", text, "start the `head` node (docs/head.md)")
            return
        if self._neck.head_interface == "look_at":
            self._frames[self._neck.head_camera] = "head_camera"
        elif self._head and len({glance.purpose for glance in glances[:-1]}) > 1:
            turn = self._widest_turn(self._head.joints)
            if turn < _LEAST_TURN:
                remedy = "check its controller, its brakes, and that nothing else commands it"
                yield Finding("fault", "head", "it is told to turn, and does not move", remedy)
            else:
                yield Finding("ok", "head", f"it turned through {np.degrees(turn):.0f}°")

    def _widest_turn(self, joints: Sequence[str]) -> float:
        positions: dict[str, list[float]] = {joint: [] for joint in joints}
        for _, state in self._listener.heard[self._listener.topics_of(JOINTS)[0]]:
            for name, position in zip(state.name, state.position, strict=False):
                positions.get(name, []).append(position)
        return max((float(np.ptp(values)) for values in positions.values() if values), default=0.0)

    def _check_detector(self) -> Iterator[Finding]:
        listener = self._listener
        topic = listener.topics_of(DETECTIONS)[0]
        frames = [message for _, message in listener.heard[topic]]
        if not frames and TableParameters.pick(self._settings).offers == "none":
            return
        yield self._check_sensor(topic, "the detector", _LEAST_DETECTIONS_HZ, _OLDEST_DETECTION_S)
        for frame in frames:
            for detection in frame.detections:
                self._frames[detection.header.frame_id or frame.header.frame_id] = topic
        given = SceneFrameParameters.pick(self._settings)
        self._frames |= dict.fromkeys(filter(None, given.robot_hand_frames), "robot_hand_frames")
        self._frames |= dict.fromkeys(filter(None, [given.detector_frame]), "detector_frame")
        most = max((len(frame.detections) for frame in frames), default=0)
        scenes = listener.heard[listener.resolved(own_topics.OBJECTS)]
        if most and scenes and not any(scene.objects for _, scene in scenes):
            yield Finding(
                "warning",
                topic,
                f"it shows {most} objects, and the scene has none",
                "check workspace_min, workspace_max, min_score and object_classes",
            )

    def _check_hands(self) -> Iterator[Finding]:
        given = TableParameters.pick(self._settings)
        if given.touch_source != "hand":
            return
        hands = self._listener.topics_of(POINTS)
        tracked = [topic for topic in hands if self._listener.heard[topic]]
        for topic in tracked or hands[:1]:
            points = [message for _, message in self._listener.heard[topic]]
            finding = self._check_sensor(
                topic, "the hand tracker", _LEAST_HAND_HZ, given.hand_timeout_s
            )
            places = np.array([(m.point.x, m.point.y, m.point.z) for m in points]).reshape(-1, 3)
            is_known = np.isfinite(places).all(axis=1)
            if finding.level == "ok" and not is_known.any():
                finding = Finding("warning", topic, "no hand is seen", "hold a hand over the table")
            elif finding.level == "ok" and not np.ptp(places[is_known], axis=0).any():
                finding = Finding(
                    "fault", topic, "frozen: it repeats one point", "restart the tracker"
                )
            yield finding
            self._frames |= {
                m.header.frame_id: topic for m, ok in zip(points, is_known, strict=True) if ok
            }
        if len(tracked) == 1:
            remedy = f"publish the other on {topics.OTHER_HAND}"
            yield Finding(
                "warning", tracked[0], "only one hand is tracked, and kept away from", remedy
            )

    def _check_frames(self) -> Iterator[Finding]:
        tree = self._listener.tree
        for frame, user in self._frames.items():
            name = frame.lstrip("/")
            if not name:
                yield Finding("fault", user, "its messages name no frame", "set header.frame_id")
            elif name != self._frame and tree.lookup(self._frame, name, self._end_ns):
                yield Finding("ok", name, f"TF links it to {self._frame}")
            elif name != self._frame:
                yield Finding(
                    "fault",
                    name,
                    f"TF has no fresh link from this frame of {user} to {self._frame}",
                    "publish that link, or set arm_frame",
                )

    def _check_sensor(self, topic: str, source: str, least_hz: float, oldest_s: float) -> Finding:
        if not (heard := self._listener.heard[topic]):
            return Finding(
                "fault", topic, "missing: nothing comes on it", f"start {source}, or remap it"
            )
        times = np.array([(at_ns, nanoseconds(m.header.stamp) or at_ns) for at_ns, m in heard])
        return check_sensor(topic, times[:, 0], times[:, 1], self._end_ns, least_hz, oldest_s)
