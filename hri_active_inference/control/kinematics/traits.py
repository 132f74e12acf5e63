"""What the scene needs to know of the robot, from the controller's settings and the URDF."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from hri_active_inference.parameters.humanoid import PlannerParameters, UrdfParameters

from . import require_humanoid_extra
from .urdf import Urdf

if TYPE_CHECKING:
    from .limb import Limb


class Hand(NamedTuple):
    frame: str
    point: tuple[float, ...] = (0.0, 0.0, 0.0)  # between its fingers, in that frame


@dataclass(frozen=True)
class Traits:
    arm_count: int = 1  # of those that can reach at once
    carries: bool = False
    hands: tuple[Hand, ...] = ()
    shoulders: tuple[tuple[float, float, float], ...] = ()  # in `arm_frame`


def plans_from_urdf(settings: Mapping[str, Any]) -> bool:
    """Taught poses win over a URDF, which the head may need as well."""
    given = PlannerParameters.pick(settings)
    is_described = bool(given.table_max or UrdfParameters.pick(settings).urdf)
    is_taught = bool(given.poses_file or given.poses_files)
    return given.arm_interface == "trajectory" and is_described and not is_taught


def robot_traits(settings: Mapping[str, Any], urdf: Urdf | None = None) -> Traits:
    """`settings` are the controller's. `urdf` is of use only if it `plans_from_urdf`."""
    given = PlannerParameters.pick(settings)
    carries = given.arm_task != "touch"
    if given.arm_interface == "servo":
        return Traits(hands=(Hand(given.hand_frame),))
    if given.arm_interface == "action":
        # A skill may only touch, and would then be sent to the same object for ever.
        return Traits(carries=carries and "arm_task" in settings)
    if not plans_from_urdf(settings):
        return Traits(max(len(given.poses_files), 1) if given.arms_together else 1)
    if urdf is None:
        return Traits(carries=carries)
    require_humanoid_extra()
    from .limb import find_limbs
    from .model import RobotModel

    model = RobotModel(urdf, given.arm_frame)
    limbs = find_limbs(model, given.gripper_joints, given.fingertip_links)
    shoulders = tuple(tuple(limb.shoulder.tolist()) for limb in limbs)
    return Traits(len(limbs), carries, tuple(map(_hand, limbs)), shoulders)


def _hand(limb: "Limb") -> Hand:
    """A body has the frame of the link that its joint carries."""
    child = limb.model.urdf.child_links[limb.joint_names[-1]]
    return Hand(child, tuple(limb.tip.tolist()))
