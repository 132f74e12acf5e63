"""What a planner and the controller agree on: a planner says how, and the controller moves.

A plan gives one arm a sequence of legs. The controller may slow a `Move` down, stop on it, go on
from there, or run it backwards, but never leaves its path. A plan that is called off ends so:

1. An object in the gripper is carried back along the moves since the `GRASP`, and let go there.
2. The arm backs out along the moves that are marked `retrace`.
3. It follows `Planner.to_rest` from where it then is.

Points are in metres in `arm_frame`, and joint positions in the order of `ArmDescription.joints`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Protocol

from hri_active_inference.values import SceneObject, Vectors


@dataclass(frozen=True)
class GripperDescription:
    action: str  # the name of its GripperCommand action
    open: float  # positions of its joint
    closed: float
    max_effort: float = 0.0  # 0 leaves it to the gripper's controller
    joint: str = ""  # as in `joint_states`, where an object that slips out shows


@dataclass(frozen=True)
class ArmDescription:
    name: str
    joints: tuple[str, ...]  # all of its controller's
    controller: str  # the name of its joint_trajectory_controller, such as `/arm_left_controller`
    tolerance: float  # how near a pose counts as there, as a norm over the joints
    gripper: GripperDescription | None = None


@dataclass(frozen=True, eq=False)
class Move:
    """A path from rest to rest at full speed, as samples that cubics join. Give one each 50 ms."""

    time_s: Vectors  # (n,), rising from 0
    position: Vectors  # (n, joints)
    velocity: Vectors  # (n, joints)
    # (n, k, 3): the points that keep away from people's hands, such as the fingertips and the wrist
    hand: Vectors | None = None
    hand_radius_m: float = 0.0  # how far the robot extends around each of those points
    touches: bool = False  # its end is the touch, and contact is expected on the way there
    retrace: bool = False  # it is in a tight place, which is left the way it was entered
    homeward: bool = False  # it only leads to rest, so a new plan may take its place


class GripKind(Enum):
    OPEN = "open"  # on nothing; the next move does not wait for it, but one marked `retrace` does
    GRASP = "grasp"  # the touch, if the fingers stall on something; otherwise the reach has failed
    RELEASE = "release"


@dataclass(frozen=True)
class Grip:
    kind: GripKind
    position: float | None = None  # None is fully open, or closed for a GRASP


@dataclass(frozen=True)
class Offer:
    """Hold the object out until a person's hand has come to it. If none does, it is put back."""

    point: tuple[float, float, float]
    radius_m: float
    timeout_s: float


Leg = Move | Grip | Offer


@dataclass(frozen=True, eq=False)
class Plan:
    arm: str
    legs: Sequence[Leg]  # from where the arm is; unless they end at rest, `to_rest` follows


@dataclass(frozen=True)
class Situation:
    positions: Mapping[str, Vectors]  # of each arm that is measured, by name
    free: Sequence[str] = ()  # the arms that can take a plan now; they stand still
    busy: Sequence[Plan] = ()  # what the others are doing; they may be anywhere on these, and back
    objects: Sequence[SceneObject] = field(default_factory=tuple)  # on the table, but the target


class Planner(Protocol):
    """It is called on the controller's one thread, so a stop waits for it: be done in 20 ms.

    It refuses with an `HriError`, which says why and ends the reach as FAILED.
    """

    @property
    def arms(self) -> Sequence[ArmDescription]: ...

    def check(self, target: SceneObject) -> None:
        """Refuse at once what can never be reached. The target's size is zero if unknown."""

    def plan(self, target: SceneObject, situation: Situation) -> Plan | None:
        """None if it has to wait for a busy arm. It is asked again when an arm has become free."""

    def to_rest(self, arm: str, situation: Situation) -> Sequence[Move]:
        """The moves from where the arm is to its rest pose; none if it is there."""
