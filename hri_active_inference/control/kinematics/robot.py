"""A robot at its table: its arms, what stands in their way, and where they rest."""

from collections.abc import Mapping

import numpy as np

from hri_active_inference.control.plan import ArmDescription, GripperDescription
from hri_active_inference.control.workspace import Workspace
from hri_active_inference.errors import ParameterError
from hri_active_inference.parameters.humanoid import PlannerParameters
from hri_active_inference.values import Vectors

from .grasps import placed
from .limb import Limb, find_limbs
from .model import RobotModel
from .mover import Mover, Surroundings
from .obstacles import NO_BOXES, Boxes, boxes
from .own_area import OwnArea
from .reaching import find_rest
from .urdf import Urdf

_REST_HEIGHT_M = 0.16  # of the fingertips above the table
_MOVED = 0.02  # rad or m of a torso joint


class Robot:
    def __init__(self, urdf: Urdf, parameters: PlannerParameters) -> None:
        self.parameters, self.workspace = parameters, Workspace(parameters)
        self.model = RobotModel(urdf, parameters.arm_frame)
        self.limbs = find_limbs(self.model, parameters.gripper_joints, parameters.fingertip_links)
        self.grips = parameters.arm_task != "touch"
        if self.grips and parameters.fingertip_links:
            raise ParameterError("fingertip_links can only touch; set arm_task to touch")
        low, high = np.array(parameters.table_min), np.array(parameters.table_max)
        if low.shape != (3,) or high.shape != (3,) or (low >= high).any():
            raise ParameterError(
                "set table_min and table_max to the lowest and the highest [x, y, z] of the "
                f"table's top board in '{self.model.frame}'"
            )
        self.table_z = float(high[2])
        self._table = boxes(
            placed(np.eye(3), (low + high) / 2), (high - low) / 2, parameters.clearance_m
        )
        is_used = parameters.own_area or parameters.arm_task == "pick"
        self.own_area = OwnArea(parameters, self.workspace) if is_used else None
        self.arms = [self._describe(number, limb) for number, limb in enumerate(self.limbs)]
        before_arms = {
            joint for limb in self.limbs for joint in self.model.chain(limb.joints[0])[:-1]
        }
        self.torso = sorted(before_arms)
        self.posture = self.model.configuration()
        moving = {body for limb in self.limbs for body in limb.bodies}
        self._body = [shape for shape in self.model.shapes if shape.body not in moving]
        self._rests: dict[str, Vectors] = {}
        self._rested_torso = self.posture[self.torso]

    def stand(self, positions: Mapping[str, float]) -> None:
        """Take the positions of the joints that are no arm's, such as the torso's."""
        self.posture = self.model.configuration(positions)
        for limb in self.limbs:
            limb.posture = self.posture
        if np.abs(self.posture[self.torso] - self._rested_torso).max(initial=0) > _MOVED:
            self._rests, self._rested_torso = {}, self.posture[self.torso]

    def surroundings(self, things: Boxes = NO_BOXES) -> Surroundings:
        if not self._body:
            return Surroundings(NO_BOXES, self._table, things)
        poses = self.model.poses(self.posture, [shape.body for shape in self._body])
        centres, halves = zip(*(shape.box for shape in self._body), strict=True)
        return Surroundings(boxes(poses @ np.array(centres), halves), self._table, things)

    def rest(self, limb: Limb) -> Vectors:
        """Above its part of the own area, or else above its near corner of the workspace."""
        if limb.name not in self._rests:
            area = np.array([self.workspace.low, self.workspace.high])
            area[:, 2] = self.table_z
            if len(self.limbs) == 2:
                middle = np.mean([other.shoulder[1] for other in self.limbs])
                area[self.limbs.index(limb), 1] = np.clip(middle, *area[:, 1])
            outer = area[int(limb is self.limbs[0]), 1]
            spots = self.own_area.centres if self.own_area else np.array([[area[0, 0], outer]])
            x, y = spots[np.linalg.norm(spots - limb.shoulder[:2], axis=1).argmin()]
            if len(self.limbs) == 2 and np.sign(y - middle) != np.sign(outer - middle):
                x, y = area[0, 0], outer  # the area is on the other arm's side
            mover = Mover(limb, self.surroundings(), self.parameters, [0.07])
            tip = np.array([x, y, self.table_z + _REST_HEIGHT_M])
            self._rests[limb.name] = find_rest(mover, tip, area, grips=self.grips)
        return self._rests[limb.name]

    def _describe(self, number: int, limb: Limb) -> ArmDescription:
        given = self.parameters
        for name in ("arm_controllers", "gripper_actions"):
            if len(getattr(given, name)) not in (0, len(self.limbs)):
                raise ParameterError(f"{name} must name {len(self.limbs)}, the left one first")
        gripper = None
        if limb.gripper:
            usual = f"{limb.name.replace('arm', 'gripper')}_controller/gripper_cmd"
            gripper = GripperDescription(
                given.gripper_actions[number] if given.gripper_actions else usual,
                open=float(limb.gripper.positions[-1]),
                closed=limb.gripper.position_for(0.0),
                max_effort=given.gripper_effort,
                joint=self.model.joints[limb.gripper.joint],
            )
        usual = f"{limb.name}_controller"
        controller = given.arm_controllers[number] if given.arm_controllers else usual
        return ArmDescription(
            limb.name, limb.joint_names, controller, given.joint_tolerance, gripper
        )
