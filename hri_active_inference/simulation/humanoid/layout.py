"""The settings that put a robot at its table."""

from typing import Any

import numpy as np

from hri_active_inference.control.kinematics.limb import find_limbs
from hri_active_inference.control.kinematics.model import RobotModel
from hri_active_inference.control.kinematics.urdf import KNOWN_ROBOTS, OWN_ROBOT, Urdf
from hri_active_inference.parameters import load_config
from hri_active_inference.parameters.humanoid import (
    HumanoidSimulationParameters,
    PlannerParameters,
    UrdfParameters,
)
from hri_active_inference.resources import CONFIG_DIR

from .world import read_posture

_TO_BODY_M = 0.04


def robot_config(robot: str, given: dict[str, Any]) -> dict[str, Any]:
    """A known robot's packaged config. A URDF gets the own robot's table, scaled to its arms.

    `given` is what the user has set, which may be needed to read the URDF.
    """
    config = load_config(
        CONFIG_DIR / "robots" / f"{robot if robot in KNOWN_ROBOTS else OWN_ROBOT}.yaml"
    )
    if robot in KNOWN_ROBOTS:
        return config
    described, arms = UrdfParameters.pick(given), PlannerParameters.pick(given)
    model = RobotModel(Urdf.load(robot, described.package_dirs), given.get("arm_frame", ""))
    limbs = find_limbs(model, arms.gripper_joints, arms.fingertip_links)
    entries = HumanoidSimulationParameters.pick(given).simulated_posture
    posture = model.configuration(read_posture(entries, model.joints))
    for limb in limbs:
        limb.posture = posture
    own = find_limbs(RobotModel(Urdf.load(OWN_ROBOT)))[0]
    scale = min(limbs[0].wrist_reach_m / own.wrist_reach_m, 1.1)
    origin = np.mean([limb.shoulder for limb in limbs], axis=0)
    origin[2] -= scale * own.shoulder[2] + limbs[0].tip_m - own.tip_m
    # The table stands clear of whatever the robot has at that height.
    poses, moving = model.poses(posture), {body for limb in limbs for body in limb.bodies}
    for shape in (shape for shape in model.shapes if shape.body not in moving):
        x, _, z = (shape.vertices @ poses[shape.body, :3, :3].T + poses[shape.body, :3, 3]).T
        if z.min() < origin[2] + 0.1 and z.max() > origin[2] - 0.1:
            origin[0] = max(origin[0], x.max() + _TO_BODY_M - scale * config["table_min"][0])
    for name in ("table_min", "table_max", "workspace_min", "workspace_max"):
        config[name] = (origin + scale * np.array(config[name])).tolist()
    config["own_area"] = (
        (origin[:2] + scale * np.reshape(config["own_area"], (-1, 2))).ravel().tolist()
    )
    return config | {"urdf": robot, "arm_frame": model.frame}
