"""The planner that a controller's settings ask for."""

import time
from typing import Any
from xml.etree import ElementTree

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import Trigger

from hri_active_inference.control import topics
from hri_active_inference.control.kinematics import require_humanoid_extra
from hri_active_inference.control.kinematics.traits import plans_from_urdf
from hri_active_inference.control.kinematics.urdf import Urdf
from hri_active_inference.control.plan import Planner
from hri_active_inference.control.poses import load_poses
from hri_active_inference.control.routes import TaughtRoutes
from hri_active_inference.control.workspace import Workspace
from hri_active_inference.errors import HriError, ParameterError
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.parameters.humanoid import PlannerParameters, UrdfParameters
from hri_active_inference.parameters.robot import ArmParameters, WorkspaceParameters

_DESCRIPTION_S = 30.0


def make_planner(node: ManagedNode) -> Planner:
    """Call it from `configure`."""
    return _urdf_planner(node) if plans_from_urdf(dict(node.settings)) else _taught_routes(node)


def remapped_controller(node: ManagedNode) -> str:
    """The joint_trajectory_controller that the trajectory topic belongs to."""
    return str(node.resolve_topic_name(topics.TRAJECTORY).rpartition("/")[0])


def _urdf_planner(node: ManagedNode) -> Planner:
    require_humanoid_extra()
    from hri_active_inference.control.kinematics.planner import UrdfPlanner
    from hri_active_inference.control.kinematics.robot import Robot

    planner = UrdfPlanner(Robot(_read_urdf(node), PlannerParameters.pick(node.settings)))

    def on_joints(message: Any) -> None:
        is_first = not planner.is_prepared
        planner.measure(dict(zip(message.name, message.position, strict=False)))
        if is_first and not planner.unmeasured():
            planner.prepare()  # now, rather than in the first reach

    def empty(request: Any) -> str:
        planner.empty_own_area()
        return "the own area is taken to be empty"

    node.subscribe(topics.JOINT_STATES, on_joints, JointState, qos_profile_sensor_data)
    node.serve(f"~/{topics.EMPTY_OWN_AREA}", Trigger, empty)
    return planner


def _read_urdf(node: ManagedNode) -> Urdf:
    """The arms' joints decide what the node subscribes to, so it waits for the description."""
    given = UrdfParameters.pick(node.settings)
    if given.urdf:
        return Urdf.load(given.urdf, given.package_dirs)
    heard: list[Any] = []
    subscription = node.subscribe(topics.ROBOT_DESCRIPTION, heard.append, String, wire.NEWEST)
    deadline_s = time.monotonic() + _DESCRIPTION_S
    while not heard and time.monotonic() < deadline_s:
        time.sleep(0.05)
        wire.drain(subscription)
    name = subscription.topic_name
    node.unsubscribe(subscription)
    if not heard:
        raise HriError(f"no URDF came on {name}; start robot_state_publisher first, or set urdf")
    return Urdf(heard[0].data, given.package_dirs)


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
