"""Settings of a robot that is known from its URDF, and of its simulation."""

from typing import Literal

from pydantic import model_validator

from .base import Parameters, setting
from .robot import ArmParameters, WorkspaceParameters


class UrdfParameters(Parameters):
    """The robot's URDF"""

    urdf: str = setting(
        "",
        "A file, a `package://` path, `upper_body`, `talos` or `tiago_pro`. Empty reads the "
        "`robot_description` topic.",
    )
    package_dirs: list[str] = setting(
        [], "Folders that hold the packages of its meshes, if their workspace is not sourced."
    )


class TableTopParameters(Parameters):
    """The table under the arms"""

    table_min: list[float] = setting(
        [], "Lowest x, y and z of the table's top board in `arm_frame`. It must be set.", unit="m"
    )
    table_max: list[float] = setting([], "Highest x, y and z of that board.", unit="m")
    own_area: list[float] = setting(
        [],
        "Where the robot puts its objects: least x, least y, greatest x and greatest y of each of "
        "one or more rectangles on the table, outside the workspace.",
        unit="m",
    )


class PlannerParameters(WorkspaceParameters, TableTopParameters, ArmParameters):
    """Controller: arms from the URDF"""

    arm_task: Literal["pick", "touch", "hand_over"] = setting(
        "pick", "`pick` puts the object into `own_area`, and `hand_over` holds it out."
    )
    hand_over_point: list[float] = setting([], "Where `hand_over` holds an object.", unit="m")
    hand_over_s: float = setting(
        8.0, "An object that nobody takes for this long is put back.", unit="s", gt=0, le=600
    )
    speed_share: float = setting(
        0.3, "Each joint's top speed, as a share of its limit in the URDF.", ge=0.01, le=1
    )
    joint_acceleration: float = setting(
        2.0, "Each joint's top acceleration. URDFs give none.", unit="rad/s²", ge=0.1, le=50
    )
    gripper_speed: float = setting(0.25, "The gripper's top speed.", unit="m/s", ge=0.01, le=2)
    clearance_m: float = setting(
        0.01, "How far the arms stay from the table and from objects.", unit="m", ge=0, le=0.2
    )
    gripper_joints: list[str] = setting(
        [], "The joint that each gripper's motor drives. Empty finds them by their names."
    )
    fingertip_links: list[str] = setting(
        [], "For `touch` without a gripper: a link at each arm's tip, whose z points outwards."
    )
    gripper_actions: list[str] = setting(
        [],
        "The GripperCommand action of each arm, left first. Empty is "
        "`gripper_left_controller/gripper_cmd`, and likewise on the right.",
    )
    gripper_effort: float = setting(
        0.0, "Sent as `max_effort`. 0 leaves it to the gripper's controller.", ge=0, le=1000
    )

    @model_validator(mode="after")
    def _check_point(self) -> "PlannerParameters":
        if self.arm_task == "hand_over" and len(self.hand_over_point) != 3:
            raise ValueError("for hand_over, set hand_over_point to [x, y, z]")
        return self


class HumanoidSimulationParameters(Parameters):
    """Simulated humanoid"""

    simulated_posture: list[str] = setting(
        [], "Where joints stand that nothing drives, each as `name=position`, such as a torso's."
    )
    simulated_gaze_from: Literal["head_camera", "glasses"] = setting(
        "head_camera",
        "`head_camera`: the person's gaze is known only while the robot sees their face. "
        "`glasses`: always.",
    )
    simulated_pace: float = setting(
        1.0,
        "With `use_sim_time` it publishes /clock, at up to this many times real time.",
        gt=0,
        le=100,
    )
    simulated_waits_for: list[str] = setting(
        [], "Nodes that /clock waits for, so that results hold on a machine that is busy."
    )
    simulated_seed: int = setting(0, "Sets the layings, the person and the sensors' noise.", ge=0)
    layings: int = setting(3, "How often the table is laid and cleared.", ge=1, le=1000)
    laid_objects: int = setting(
        8, "How many objects are laid. Every second one is the robot's.", ge=1, le=12
    )
    laying_timeout_s: float = setting(
        90.0, "A laying ends after this long, whatever still lies there.", unit="s", gt=0, le=3600
    )


class PlayParameters(Parameters):
    """Play node"""

    play_port: int = setting(0, "The page's port on 127.0.0.1. 0 takes a free one.", ge=0, le=65535)
    play_report: str = setting(
        "", "The report that the page shows as the node ends. `hri-aif play` sets it."
    )
