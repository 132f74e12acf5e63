"""One arm: which joints it has, where its hand can go, and the room that it takes."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pinocchio as pin
from scipy.linalg.lapack import dposv

from hri_active_inference.values import Vectors

from .gripper import Gripper, gripper_joints, measure_gripper
from .model import RobotModel
from .obstacles import Boxes, boxes
from .shapes import moved
from .urdf import UrdfError

_TORSO = re.compile("torso|waist|trunk|spine|lift_joint$", re.I)
_LEAST_JOINTS = 6
_LIMIT_MARGIN = 0.03  # rad; controllers refuse or brake at the limits themselves
_TURN_M = 0.25  # the distance that a radian of the hand's turn weighs as much as
_ARM_CELL_M, _HAND_CELL_M = 0.05, 0.025
_SHOULDER_JOINTS = 3  # their bodies lie against the torso, and the joints' limits keep them apart


class Limb:
    """An arm on a torso that stands at `posture`. An arm position has one number for each joint.

    `tool` is a pose in the hand, with z pointing outwards.
    """

    def __init__(
        self, model: RobotModel, joints: list[int], tool: Vectors, gripper: Gripper | None
    ) -> None:
        self.model, self.joints, self.tool, self.gripper = model, joints, tool, gripper
        self.name = "arm"
        self.posture = model.configuration()
        self.lower = model.lower[joints] + _LIMIT_MARGIN
        self.upper = model.upper[joints] - _LIMIT_MARGIN
        self.speed = model.speed[joints]
        self.bodies = model.below(joints[0])
        self._columns = np.array(joints)
        self._ease = self.speed / self.speed.max()  # slow joints are moved less
        self._hand_shapes: dict[float, Vectors] = {}

    @property
    def joint_names(self) -> tuple[str, ...]:
        return tuple(self.model.joints[joint] for joint in self.joints)

    def poses(self, path: Vectors) -> Vectors:
        """(n, joints, 4, 4): its bodies at each of n arm positions. The last is the hand."""
        whole = np.tile(self.posture, (len(path), 1))
        whole[:, self._columns] = path
        model, data, placed = self.model.pin, self.model.data, self._placed
        found = []
        for q in whole:
            pin.forwardKinematics(model, data, q)
            found += [body.homogeneous for body in placed]
        return np.array(found).reshape(len(path), -1, 4, 4)

    def tool_pose(self, position: Vectors) -> Vectors:
        return np.asarray(self.poses(position[None])[0, -1] @ self.tool)

    def solve(self, tool_pose: Vectors, seed: Vectors, steps: int = 20) -> Vectors | None:
        """The arm position near `seed` that puts the tool there, by damped least squares."""
        model, data, hand = self.model.pin, self.model.data, self.joints[-1] + 1
        goal = pin.SE3(tool_pose @ self._tool_inverse)
        q, position = self.posture.copy(), np.clip(seed, self.lower, self.upper)
        weights, last = np.array([1, 1, 1, _TURN_M, _TURN_M, _TURN_M]), np.inf
        for step in range(steps):
            q[self._columns] = position
            pin.forwardKinematics(model, data, q)
            missing = self._placed[-1].actInv(goal)
            error = np.concatenate([missing.translation, pin.log3(missing.rotation)]) * weights
            square = float(error @ error)
            if square < 0.0005**2:
                return np.asarray(position)
            if step > 3 and square > 0.9 * last:  # out of reach, or held by a limit
                return None
            last = square
            jacobian = pin.computeJointJacobian(model, data, q, hand)[:, self._columns]
            jacobian *= weights[:, None]
            pull = error @ jacobian
            is_held = ((position <= self.lower) & (pull < 0)) | (
                (position >= self.upper) & (pull > 0)
            )
            eased = jacobian * (self._ease * ~is_held)
            normal = eased @ jacobian.T
            normal.flat[::7] += 0.05 * square + 1e-5
            change = dposv(normal, error)[1] @ eased
            position = np.minimum(np.maximum(position + change, self.lower), self.upper)
        return None

    @cached_property
    def _placed(self) -> list[pin.SE3]:
        """Views into Pinocchio's data, which each forward pass updates."""
        return [self.model.data.oMi[joint + 1] for joint in self.joints]

    @cached_property
    def _tool_inverse(self) -> Vectors:
        return np.asarray(np.linalg.inv(self.tool))

    @cached_property
    def wrist_reach_m(self) -> float:
        """The tool's origin is never farther than this from the shoulder."""
        points = self.poses(self.posture[self.joints][None])[0, :, :3, 3]
        links = np.linalg.norm(np.diff(points, axis=0), axis=1).sum()
        slides = [self.model.axis(joint)[1] for joint in self.joints]
        return float(
            links + (self.upper - self.lower)[slides].sum() + np.linalg.norm(self.tool[:3, 3])
        )

    @property
    def tip_m(self) -> float:
        """How far the fingertips reach beyond `tool`."""
        return float(self.gripper.tips_m.max()) if self.gripper else 0.0

    @property
    def tip(self) -> Vectors:
        """The point between the fingertips, in the hand."""
        return np.asarray(self.tool[:3, 3] + self.tool[:3, 2] * self.tip_m)

    @property
    def shoulder(self) -> Vectors:
        return np.asarray(self.model.poses(self.posture, self.joints[:1])[0, :3, 3])

    def spheres(self, gap_m: float) -> tuple[np.ndarray, Vectors]:
        """The number in `joints` of each sphere's body, and (n, 4) centres and radii."""
        numbers, spheres = self._arm_spheres
        hand = self.hand_spheres(gap_m)
        return np.append(numbers, [len(self.joints) - 1] * len(hand)), np.vstack([spheres, hand])

    def hand_spheres(self, gap_m: float) -> Vectors:
        """Those of the hand and its fingers, opened to about this gap."""
        gap_m = round(gap_m, 2) if self.gripper else 0.0
        if gap_m not in self._hand_shapes:
            q, hand = self.model.configuration(), self.joints[-1]
            if self.gripper:
                q[self.gripper.joint] = self.gripper.position_for(gap_m)
            poses = self.model.poses(self.model.with_mimics(q))
            in_hand = np.linalg.inv(poses[hand]) @ poses
            self._hand_shapes[gap_m] = np.vstack(
                [np.empty((0, 4))]
                + [
                    np.column_stack([moved(in_hand[body], spheres[:, :3]), spheres[:, 3]])
                    for body, spheres in self._finger_spheres
                ]
            )
        return self._hand_shapes[gap_m]

    @cached_property
    def _finger_spheres(self) -> list[tuple[int, Vectors]]:
        hand = self.model.below(self.joints[-1])
        return [(s.body, s.spheres(_HAND_CELL_M)) for s in self.model.shapes if s.body in hand]

    @cached_property
    def _arm_spheres(self) -> tuple[np.ndarray, Vectors]:
        shapes = [shape for shape in self.model.shapes if shape.body in self.joints[1:-1]]
        parts = [shape.spheres(_ARM_CELL_M) for shape in shapes]
        numbers = np.repeat([self.joints.index(s.body) for s in shapes], [len(p) for p in parts])
        return numbers.astype(np.int64), np.vstack([np.empty((0, 4)), *parts])

    def is_past_shoulder(self, numbers: np.ndarray) -> np.ndarray:
        return np.asarray(numbers >= _SHOULDER_JOINTS)

    def boxes(self, poses: Vectors, margin_m: float) -> Boxes:
        """The room that it takes at each of these `poses`, for another arm to avoid."""
        numbers, centres, halves = self._body_boxes
        return boxes(poses[:, numbers] @ centres, halves, margin_m)

    @cached_property
    def _body_boxes(self) -> tuple[list[int], Vectors, Vectors]:
        numbers, spheres = self.spheres(1.0)
        bodies = [int(n) for n in np.unique(numbers[self.is_past_shoulder(numbers)])]
        centres, halves = np.tile(np.eye(4), (len(bodies), 1, 1)), np.empty((len(bodies), 3))
        for row, number in enumerate(bodies):
            own = spheres[numbers == number]
            low, high = (own[:, :3] - own[:, 3:]).min(axis=0), (own[:, :3] + own[:, 3:]).max(axis=0)
            centres[row, :3, 3], halves[row] = (low + high) / 2, (high - low) / 2
        return bodies, centres, halves


def find_limbs(
    model: RobotModel, grippers: Sequence[str] = (), fingertips: Sequence[str] = ()
) -> list[Limb]:
    """One or two arms, the left first: the joints that lead to each gripper, or to each tip link.

    A joint that both arms share, or whose name says so, is the torso's.
    """
    hands: list[tuple[int, Vectors, Gripper | None]] = [(*model.link(n), None) for n in fingertips]
    if not hands:
        motors = [model.index(name) for name in grippers] or gripper_joints(model)
        if not 1 <= len(motors) <= 2:
            found = ", ".join(model.joints[joint] for joint in motors) or "none"
            raise UrdfError(
                f"the URDF should have one or two grippers, each with one motor; found: {found}. "
                "Name the motors' joints in gripper_joints, or set fingertip_links to only touch"
            )
        hands = [(g.body, g.axes, g) for g in (measure_gripper(model, joint) for joint in motors)]
    chains = [model.chain(body) for body, _, _ in hands]
    shared = set(chains[0]) & set(chains[-1]) if len(chains) > 1 else set()
    limbs = []
    for chain, (_, tool, gripper) in zip(chains, hands, strict=True):
        own = [joint for joint in chain if joint not in shared]
        while len(own) > _LEAST_JOINTS and _TORSO.search(model.joints[own[0]]):
            own.pop(0)
        if len(own) < _LEAST_JOINTS:
            names = ", ".join(model.joints[joint] for joint in own) or "none"
            raise UrdfError(f"an arm needs {_LEAST_JOINTS} joints or more, and one has: {names}")
        limbs.append(Limb(model, own, tool, gripper))
    limbs.sort(key=lambda limb: -limb.shoulder[1])
    if len(limbs) > 2:
        raise UrdfError("name at most two fingertip_links")
    if len(limbs) == 2:
        limbs[0].name, limbs[1].name = "arm_left", "arm_right"
    return limbs
