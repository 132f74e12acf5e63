"""The demo's closed loop in one process: the nodes' own cores, with no ROS between them."""

from collections import deque
from dataclasses import replace

import numpy as np

from hri_active_inference import scene, synchrony
from hri_active_inference.control.arm import Arm
from hri_active_inference.control.arms import Arms
from hri_active_inference.control.clock import Now
from hri_active_inference.control.controller import Controller
from hri_active_inference.control.drives import TrajectoryDrive
from hri_active_inference.control.gripper import Gripper
from hri_active_inference.control.head import PEAK_OVER_MEAN_SPEED, HeadPolicy
from hri_active_inference.control.joints import Joints
from hri_active_inference.control.keep_away import KeepAway
from hri_active_inference.control.kinematics.planner import UrdfPlanner
from hri_active_inference.control.kinematics.robot import Robot
from hri_active_inference.control.kinematics.traits import robot_traits
from hri_active_inference.control.paths import Trajectory
from hri_active_inference.geometry.axes import matrix_to_quaternion
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.parameters.robot import ControllerParameters, KeepAwayParameters
from hri_active_inference.parameters.session import SessionParameters
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.parameters.table import SceneFrameParameters, TableParameters
from hri_active_inference.session import Session
from hri_active_inference.session.windows import LIVE_WINDOWS, WindowLog
from hri_active_inference.simulation.humanoid.world import World, WorldParameters
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import (
    Agent,
    Glance,
    Intention,
    Look,
    ObjectState,
    Outcome,
    Reach,
    Settings,
    Touch,
    TouchSensing,
)

_START_NS = to_ns(1000)


class _Action:
    """A simulated controller, as the port of its action."""

    is_cancelled = True

    def __init__(self, name, controller):
        self.name, self.send, self.cancel = name, controller.send, controller.cancel

    def problem(self):
        return ""


class Loop:
    """`heard` keeps all that the nodes would have published."""

    def __init__(self, config):
        self.world = world = World(WorldParameters.pick(config))
        given, body = world.parameters, world.body
        self.heard, self._news, self._frames = [], deque(), deque([None])
        self._table = scene.Table(TableParameters.pick(config), given.arm_frame)
        view = SceneFrameParameters.pick(config)
        self._view_deg = view.detector_width_deg, view.detector_height_deg
        self._robot = robot_traits(config, world.urdf)
        self._table.set_robot(
            self._robot.arm_count, self._robot.shoulders, carries=self._robot.carries
        )
        self._engine = synchrony.Engine(SynchronyParameters.pick(config))
        self._windows = WindowLog(kept=LIVE_WINDOWS)
        parameters = dict(ModelParameters.pick(config)) | dict(SessionParameters.pick(config))
        begun = Settings(_START_NS, "inference", 1, "", parameters)
        self._session = Session(begun, windows=self._window, refuse=self._warn)

        self._planner = UrdfPlanner(Robot(world.urdf, given))
        self._keep_away = KeepAway(KeepAwayParameters.pick(config))
        self._arms = Arms(self._planner, [self._arm(each) for each in self._planner.arms])
        self._controller = Controller(
            self._arms, ControllerParameters.pick(config), report=self._news.append, warn=self._warn
        )
        self._controller.enable(Now(_START_NS, _START_NS))

        self._neck = [body.head.pan, body.head.tilt]
        self._head_speed = min(given.head_speed, *body.robot.model.speed[self._neck])
        self._head = HeadPolicy(
            given.model_copy(update={"head_speed": self._head_speed}),
            body.head.pose(body.q)[:3, 3],
            np.random.default_rng(given.simulated_seed),
        )

    def run(self):
        """Returns the layings."""
        self.world.begin()
        while not self.world.is_over:
            self.step()
        return self.world.layings

    def step(self):
        readings = self.world.step()
        now_ns = _START_NS + to_ns(self.world.time_s)
        now = Now(now_ns, now_ns)
        self._sense(readings, now)
        self._measure(now)
        self._pass_on(now)
        self._news += self._session.advance(now_ns)
        self._controller.heartbeats.on_gamma(now)
        self._controller.tick(now)
        if readings.detections is not None:
            self._turn_head(now_ns)
        self._pass_on(now)
        if not self.world.referee:
            self._planner.empty_own_area()

    def _arm(self, description):
        body, given = self.world.body, self.world.parameters
        controller = body.controllers[description.controller]
        action = _Action(description.controller, controller)
        drive = TrajectoryDrive(action, controller.follow, patience_s=1.0, answer_s=1.0)
        fingers = description.gripper
        gripper = Gripper(
            fingers, _Action(fingers.action, body.grippers[fingers.action]), given.gripper_timeout_s
        )
        joints = Joints(drive, tolerance=description.tolerance, timeout_s=1.0, source="")
        return Arm(
            description.name,
            joints,
            gripper,
            self._keep_away,
            lag_s=given.arm_lag_s,
            until_contact=False,
        )

    def _sense(self, readings, now):
        table, robot, now_ns = self._table, self.world.robot, now.ros_ns
        for hand, point in enumerate(readings.hands):
            self._news += table.add_hand(now_ns, point.tolist(), hand)
            self._keep_away.see(str(hand), now_ns, point, now)
        self._engine.add(Agent.PARTNER, readings.gaze_at(now_ns, robot.model.frame))
        if np.isfinite(readings.gaze).all():
            self._news += table.add_gaze(now_ns, Agent.PARTNER, *readings.gaze)
            self._head.see_face(now_ns, readings.gaze[0])
        if readings.detections is not None:
            own = replace(readings, gaze=readings.camera[:3, (3, 0)].T)
            self._engine.add(Agent.SELF, own.gaze_at(now_ns, robot.model.frame))
            self._news += table.add_gaze(now_ns, Agent.SELF, *own.gaze)
            self._frames.append((now_ns, readings))
            if late := self._frames.popleft():
                self._detect(*late)
        self._news += table.tick(now_ns)

    def _window(self, stamp_ns):
        """Windows are closed only when one is asked for, as that is quicker in bulk."""
        for window in self._engine.close(stamp_ns):
            self._windows.add(window)
        return self._windows(stamp_ns)

    def _detect(self, stamp_ns, readings):
        table, robot, camera = self._table, self.world.robot, readings.camera
        poses = robot.model.poses(self.world.body.q, [limb.joints[-1] for limb in robot.limbs])
        hands = [pose @ (*h.point, 1) for pose, h in zip(poses, self._robot.hands, strict=True)]
        table.set_robot_hands(stamp_ns, [hand[:3] for hand in hands])
        turn = tuple(matrix_to_quaternion(camera[:3, :3]).tolist())
        view = scene.View(tuple(camera[:3, 3].tolist()), turn, self._view_deg)
        inside = [each for each in readings.detections if robot.workspace.contains(each.position)]
        self._news += table.add_detections(stamp_ns, inside, view)
        objects = table.objects()
        self._arms.objects = [each for each in objects.objects if each.state != ObjectState.GONE]
        self._head.see_objects(objects)

    def _measure(self, now):
        q, robot = self.world.body.q, self.world.robot
        self._planner.measure(dict(zip(robot.model.joints, q.tolist(), strict=True)))
        for limb, arm in zip(robot.limbs, self._arms.all, strict=True):
            arm.joints.measure(q[limb.joints], now)
            arm.gripper.position = q[limb.gripper.joint]

    def _turn_head(self, now_ns):
        if turn := self._head.step(now_ns):
            self._news.append(turn.glance)
            body = self.world.body
            wanted = body.head.look_at(body.q, turn.point)
            least_s = PEAK_OVER_MEAN_SPEED * np.abs(wanted - body.q[self._neck]).max()
            seconds = max(to_seconds(turn.duration_ns), least_s / self._head_speed)
            controller = body.controllers[self.world.parameters.head_controller]
            controller.send(Trajectory(np.array([seconds]), wanted[None], np.zeros((1, 2))))

    def _pass_on(self, now):
        controller = self._controller
        takers = {
            Intention: [lambda value: controller.on_intention(value, now), self._head.intend],
            Outcome: [lambda value: controller.on_outcome(value, now)],
            Touch: [lambda value: controller.on_touch(value, now)],
            TouchSensing: [lambda value: controller.heartbeats.on_sensing(value, now)],
            Look: [self._engine.note, self._head.see_look],
            Glance: [self._engine.note],
        }
        while self._news:
            value = self._news.popleft()
            self.heard.append(value)
            for take in takers.get(type(value), ()):
                take(value)
            if isinstance(value, Intention | Reach | Outcome):
                self._news += self._table.note(value)
            if not isinstance(value, Intention | Outcome):
                self._news += self._session.submit(value, now.ros_ns)

    def _warn(self, cause, text):
        self.heard.append(f"{self.world.time_s:.2f} {cause}: {text}")
