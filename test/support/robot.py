"""The controller and the simulated arm on a bench, on a clock that the test moves."""

from dataclasses import replace
from math import dist, nan

import numpy as np

from hri_active_inference.control.arm import Arm, Now
from hri_active_inference.control.controller import Controller
from hri_active_inference.control.drives import TrajectoryDrive
from hri_active_inference.control.poses import load_poses
from hri_active_inference.control.routes import TaughtRoutes
from hri_active_inference.control.simulated_arm import SimulatedArm
from hri_active_inference.control.workspace import Workspace
from hri_active_inference.parameters import load_config
from hri_active_inference.parameters.robot import (
    ArmParameters,
    ControllerParameters,
    WorkspaceParameters,
)
from hri_active_inference.resources import CONFIG_DIR
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Action, Intention, Pose, Reach, Touch

CONFIG = load_config(CONFIG_DIR / "simulated_arm.yaml")
POSES = load_poses("simulated")
PLACES = {name: Pose("base_link", place.position) for name, place in POSES.places.items()}
WORKSPACE = Workspace(WorkspaceParameters.pick(CONFIG))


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


class Rig:
    """`beating`, `measured` and `following` can be switched off, as faults."""

    STEP_S = 0.02

    def __init__(self, **parameters):
        self.config = CONFIG | parameters
        self.now = Now(to_ns(1000), 0)
        self.body = SimulatedArm(POSES.joints, POSES.home)
        self.commands, self.reports, self.warnings = [], [], []
        self.beating = self.measured = self.following = True
        self.top_speed = 0.0
        self.restart()
        self.controller.enable(self.now)
        self.run(self.STEP_S)

    def restart(self):
        parameters = ArmParameters.pick(self.config)
        drive = TrajectoryDrive(self.command, parameters.trajectory_horizon_s)
        self.controller = Controller(
            Arm(TaughtRoutes(POSES, WORKSPACE, parameters), drive, parameters),
            ControllerParameters.pick(self.config),
            report=self.report,
            warn=lambda cause, text: self.warnings.append(cause),
        )

    def command(self, points):
        self.commands.append(points)
        if self.following:
            self.body.follow(points)

    def report(self, value):
        self.reports.append(value)

    def step(self, *, ticking=True):
        self.now = Now(*(clock + to_ns(self.STEP_S) for clock in self.now))
        self.body.advance(self.STEP_S)
        self.top_speed = max(self.top_speed, self.speed)
        if not ticking:
            return
        if self.beating:
            self.controller.on_heartbeat(self.now)
        if self.measured:
            self.controller.arm.measure(self.body.state.position, self.now)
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
    def from_home(self):
        return dist(self.body.state.position, POSES.home)

    @property
    def is_home(self):
        return self.from_home < 0.02 and self.speed == 0

    @property
    def speed(self):
        return float(np.linalg.norm(self.body.state.velocity))
