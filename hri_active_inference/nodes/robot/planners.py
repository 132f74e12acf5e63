"""The planner that a controller's settings ask for."""

from typing import Any
from xml.etree import ElementTree

from std_msgs.msg import String

from hri_active_inference.control import topics
from hri_active_inference.control.plan import Planner
from hri_active_inference.control.poses import load_poses
from hri_active_inference.control.routes import TaughtRoutes
from hri_active_inference.control.workspace import Workspace
from hri_active_inference.errors import HriError, ParameterError
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.parameters.robot import ArmParameters, WorkspaceParameters


def make_planner(node: ManagedNode) -> Planner:
    """Call it from `configure`."""
    return _taught_routes(node)


def remapped_controller(node: ManagedNode) -> str:
    """The joint_trajectory_controller that the trajectory topic belongs to."""
    return str(node.resolve_topic_name(topics.TRAJECTORY).rpartition("/")[0])


def _taught_routes(node: ManagedNode) -> TaughtRoutes:
    parameters = ArmParameters.pick(node.settings)
    controllers = parameters.arm_controllers or [remapped_controller(node)]
    files = parameters.poses_files or [parameters.poses_file]
    if len(files) != len(set(controllers)):
        raise ParameterError("set poses_files and arm_controllers, each with one entry an arm")
    poses = {name: load_poses(file) for name, file in zip(controllers, files, strict=False)}
    routes = TaughtRoutes(poses, Workspace(WorkspaceParameters.pick(node.settings)), parameters)

    def on_description(message: Any) -> None:
        try:
            joints = ElementTree.fromstring(message.data).findall("joint")
        except ElementTree.ParseError as error:
            raise HriError(f"{topics.ROBOT_DESCRIPTION} holds no URDF: {error}") from None
        routes.is_continuous = {j.get("name", ""): j.get("type") == "continuous" for j in joints}

    node.subscribe(topics.ROBOT_DESCRIPTION, on_description, String, wire.NEWEST, expect="nothing")
    return routes
