"""What the controller asks of whatever moves: its own arms, or the skill of another program."""

from collections.abc import Sequence
from enum import Enum
from typing import Protocol

from hri_active_inference.values import Intention, SceneObject

from .clock import Now


class Phase(Enum):
    IDLE = "idle"
    REACHING = "reaching"
    WAITING = "waiting for a hand to leave"
    CARRYING = "carrying"
    STOPPING = "stopping"
    RETRACTING = "retracting"
    PAUSED = "paused"  # with an object to put down, or in a tight place


class Contact(Enum):
    """What it would mean to feel something now."""

    TOUCH = "touch"
    COLLISION = "collision"
    NOTHING = "nothing"  # as while grasping, where the gripper tells


class Limb(Protocol):
    name: str

    @property
    def phase(self) -> Phase: ...

    @property
    def contact(self) -> Contact: ...

    @property
    def grasps(self) -> bool:
        """It knows best when it has the object, and takes no one else's word for it."""

    @property
    def is_holding(self) -> bool: ...

    def problem(self, now: Now) -> str:
        """Why it cannot move now; empty if it can."""

    def step(self, now: Now) -> bool:
        """Keep going; true once for each reach, at its touch. On a fault it stops and raises."""

    def call_off(self, now: Now) -> None:
        """Stop at once. Then put back what it holds, and return to rest."""

    def pause(self, now: Now) -> bool:
        """Stop at once, and stay until `resume` or a new reach. False if it was not going."""

    def resume(self) -> None: ...

    def reset(self) -> None:
        """The operator has enabled the controller, and so answers for an empty gripper."""


class Limbs(Protocol):
    objects: Sequence[SceneObject]  # on the table now

    @property
    def all(self) -> Sequence[Limb]: ...

    def check(self, intention: Intention) -> None:
        """Refuse what can never be reached."""

    def start(self, intention: Intention, now: Now) -> Limb | None:
        """Set off. None if it has to wait; a refusal moves nothing."""


def is_moving(limb: Limb) -> bool:
    return limb.phase not in (Phase.IDLE, Phase.PAUSED)
