"""The controller and simulated arms on a bench, on a clock that the test moves."""

from dataclasses import replace
from math import dist, hypot, nan

import numpy as np

from hri_active_inference.control.arm import Arm
from hri_active_inference.control.arms import Arms
from hri_active_inference.control.clock import Now
from hri_active_inference.control.controller import Controller
from hri_active_inference.control.drives import TrajectoryDrive
from hri_active_inference.control.gripper import Gripper
from hri_active_inference.control.joints import Joints
from hri_active_inference.control.keep_away import KeepAway
from hri_active_inference.control.paths import unwrapped
from hri_active_inference.control.poses import load_poses
from hri_active_inference.control.routes import TaughtRoutes
from hri_active_inference.control.simulated_arm import LaggingJoints, SimulatedTrajectoryController
from hri_active_inference.control.simulated_gripper import SimulatedGripperController
from hri_active_inference.control.workspace import Workspace
from hri_active_inference.parameters import load_config
from hri_active_inference.parameters.robot import (
    ArmParameters,
    ControllerParameters,
    KeepAwayParameters,
    WorkspaceParameters,
)
from hri_active_inference.resources import CONFIG_DIR
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Action, Intention, Pose, Reach, Touch

CONFIG = load_config(CONFIG_DIR / "simulated_arm.yaml")
POSES = load_poses("simulated")
PLACES = {name: Pose("base_link", place.position) for name, place in POSES.places.items()}
WORKSPACE = Workspace(WorkspaceParameters.pick(CONFIG))
CANCEL = "cancel"  # among the commands


def intention(now_ns, event_id="e1", pose=PLACES["far_left"], duration_s=4.0, **fields):
    """A TOUCH that is given way for as briefly as can be."""
    usual = Intention(
        stamp_ns=now_ns,
        event_id=event_id,
        object_id="cup",
        pose=pose,
        action=Action.TOUCH,
        model_action=Action.TOUCH,
        reason="free_energy",
        p_touch=0.8,
        p_partner=0.1,
        free_energy=(0.5, -0.5),
        gamma=1.0,
        synchrony=nan,
        window_end_ns=None,
        late=False,
        times_taken=100,
        start_after_ns=now_ns,
        valid_until_ns=now_ns + to_ns(duration_s),
        settings_revision=1,
    )
    return replace(usual, **fields)


class Port:
    """An action whose server is a simulated controller. It can lose requests to cancel."""

    name = "/action"

    def __init__(self, server, log=None):
        self.server, self._log = server, log or (lambda command: None)
        self.cancels_to_lose, self.is_cancelled = 0, False

    def problem(self):
        return "" if getattr(self.server, "is_active", True) else "the controller is not active"

    def send(self, request):
        self._log(request)
        return self.server.send(request)

    def cancel(self):
        self._log(CANCEL)
        self.is_cancelled = not self.cancels_to_lose
        self.cancels_to_lose = max(self.cancels_to_lose - 1, 0)
        if self.is_cancelled:
            self.server.cancel()


class Body:
    """An arm and its controller. The fingers stop at `held_width` while that is set."""

    def __init__(self, description, home, log, continuous=(), lag_s=0.0):
        self.description, self.home = description, home
        self.controller = SimulatedTrajectoryController(description.joints, home, continuous)
        self.plant = LaggingJoints(home, lag_s)
        self.port = Port(self.controller, log)
        self.wraps = np.array([joint in continuous for joint in description.joints])
        self.fingers, self.held_width = 0.0, None
        self.gripper = SimulatedGripperController(0.0, goal_tolerance=0.002, stall_timeout_s=0.2)
        self.hears_topic = True

    @property
    def reading(self):
        position = self.plant.position
        return np.where(self.wraps, (position + np.pi) % (2 * np.pi) - np.pi, position)

    def hear(self, trajectory):
        if self.hears_topic:
            self.controller.follow(trajectory)

    def advance(self, seconds):
        command, position = self.controller.update(seconds), self.plant.position
        if self.wraps.any():  # such a drive takes the short way
            command = np.where(self.wraps, unwrapped(command, position), command)
        self.plant.advance(command, seconds)
        self.controller.measure(self.reading, self.plant.velocity)
        if self.description.gripper:
            wanted = max(self.gripper.command.position, min(self.held_width or 0, self.fingers))
            moved = float(np.clip(wanted - self.fingers, -0.2 * seconds, 0.2 * seconds))
            self.fingers += moved
            self.gripper.update(seconds, self.fingers, moved / seconds)


class Rig:
    """`beating` and `measured` can be switched off, as faults. `hands` are a person's, by name.

    While the controller is not `ticking`, its goals are cancelled as the watchdog would.
    """

    STEP_S = 0.02
    WATCHDOG_S = 0.3

    def __init__(self, poses=None, planner=None, continuous=(), lag_s=0.0, **parameters):
        self.config = CONFIG | parameters
        self.now = Now(to_ns(1000), 0)
        poses = poses or {"arm": POSES}
        self.planner = planner or TaughtRoutes(poses, WORKSPACE, ArmParameters.pick(self.config))
        homes = planner.homes if planner else {name: each.home for name, each in poses.items()}
        self.bodies = [
            Body(arm, homes[arm.name], self.command, continuous, lag_s) for arm in self.planner.arms
        ]
        self.body = self.bodies[0]
        self.commands, self.reports, self.warnings, self.hands = [], [], [], {}
        self.beating = self.measured = True
        self.top_speed = self._unattended_s = 0.0
        self.restart()
        self.controller.enable(self.now)
        self.run(self.STEP_S)

    def restart(self):
        self.keep_away = KeepAway(KeepAwayParameters.pick(self.config))
        self.arms = [self._arm(body) for body in self.bodies]
        self.controller = Controller(
            Arms(self.planner, self.arms),
            ControllerParameters.pick(self.config),
            report=self.report,
            warn=lambda cause, text: self.warnings.append(cause),
        )

    def _arm(self, body):
        about, parameters = body.description, ArmParameters.pick(self.config)
        drive = TrajectoryDrive(body.port, body.hear, patience_s=0.26, answer_s=0.5)
        timeout_s = parameters.arm_timeout_s
        return Arm(
            about.name,
            Joints(drive, tolerance=about.tolerance, timeout_s=timeout_s, source="the bench"),
            about.gripper and Gripper(about.gripper, Port(body.gripper), timeout_s=5.0),
            self.keep_away,
            lag_s=parameters.arm_lag_s,
            until_contact=self.config.get("completion") == "contact",
        )

    def command(self, command):
        self.commands.append(command)

    def report(self, value):
        self.reports.append(value)

    def step(self, *, ticking=True):
        self.now = Now(*(clock + to_ns(self.STEP_S) for clock in self.now))
        self._unattended_s = 0.0 if ticking else self._unattended_s + self.STEP_S
        for body in self.bodies:
            if self._unattended_s > self.WATCHDOG_S:
                body.controller.cancel()
            body.advance(self.STEP_S)
        self.top_speed = max(self.top_speed, self.speed)
        if not ticking:
            return
        if self.beating:
            self.controller.heartbeats.on_gamma(self.now)
        for name, point in self.hands.items():
            self.keep_away.see(name, self.now.ros_ns, np.array(point, float), self.now)
        for body, arm in zip(self.bodies, self.arms, strict=True):
            if self.measured:
                arm.joints.measure(body.reading, self.now)
            if arm.gripper:
                arm.gripper.position = body.fingers
        self.controller.tick(self.now)

    def run(self, seconds, **how):
        for _ in range(round(seconds / self.STEP_S)):
            self.step(**how)

    def run_until(self, done):
        for _ in range(3000):
            if done():
                return
            self.step()
        raise AssertionError(f"not within a minute: {self.reports}")

    def intend(self, *arguments, **fields):
        made = intention(self.now.ros_ns, *arguments, **fields)
        self.controller.on_intention(made, self.now)
        return made

    def withdraw(self, decision):
        self.controller.on_intention(replace(decision, action=Action.WITHDRAW), self.now)

    def set_off(self, *arguments, **fields):
        """Run until the arm is well on its way."""
        made = self.intend(*arguments, **fields)
        self.run_until(lambda: self.from_home > 0.3)
        return made

    @property
    def states(self):
        return [r.state.name if isinstance(r, Reach) else "touch" for r in self.reports]

    @property
    def touches(self):
        return [report for report in self.reports if isinstance(report, Touch)]

    @property
    def position(self):
        return self.body.plant.position

    @property
    def from_home(self):
        return dist(self.position, self.body.home)

    @property
    def is_home(self):
        return self.from_home < 0.02 and self.speed == 0

    @property
    def speed(self):
        return hypot(*self.body.plant.velocity)
