"""The robot as the scene node knows it: from its own settings, and else from the controller's."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from std_msgs.msg import String

from hri_active_inference.control.kinematics.traits import (
    Hand,
    Traits,
    plans_from_urdf,
    robot_traits,
)
from hri_active_inference.control.kinematics.urdf import Urdf
from hri_active_inference.control.topics import ROBOT_DESCRIPTION
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.parameters.config import Entry, values_for
from hri_active_inference.parameters.humanoid import UrdfParameters


def follow_traits(
    node: ManagedNode, entries: Sequence[Entry], take: Callable[[Traits], None]
) -> None:
    """Call it from `start`. `take` is called at once, and again if a URDF comes on its topic."""
    controller = values_for(node.resolve_topic_name("controller"), entries)
    chosen, described = node.ros_parameters.chosen(), UrdfParameters.pick(controller)
    own: dict[str, Any] = {
        trait: chosen[name]
        for name, trait in (("arm_count", "arm_count"), ("robot_carries", "carries"))
        if name in chosen
    }
    if "robot_hand_frames" in chosen:
        own["hands"] = tuple(Hand(frame) for frame in chosen["robot_hand_frames"] if frame)

    def derive(urdf: Urdf | None) -> None:
        take(replace(robot_traits(controller, urdf), **own))

    derive(None)
    if not plans_from_urdf(controller) or {"arm_count", "hands"} <= own.keys():
        return
    if described.urdf:
        derive(Urdf.load(described.urdf, described.package_dirs))
    else:
        node.subscribe(
            ROBOT_DESCRIPTION,
            lambda message: derive(Urdf(message.data, described.package_dirs)),
            String,
            wire.NEWEST,
        )
