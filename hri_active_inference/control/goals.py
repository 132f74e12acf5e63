"""A ROS action as the core sees it, at either end."""

from dataclasses import dataclass
from enum import Enum
from typing import Any, Protocol

from hri_active_inference.errors import HriError


class CannotMoveError(HriError):
    """A fault after which the arm stays where it stops, as going back would be no safer."""


class GoalState(Enum):
    SENT = "sent"
    ACTIVE = "active"
    REJECTED = "rejected"
    SUCCEEDED = "succeeded"
    CANCELED = "cancelled"
    ABORTED = "aborted"


@dataclass(eq=False)
class Goal:
    """It is filled in as the server answers."""

    state: GoalState = GoalState.SENT
    feedback: Any = None  # the newest
    result: Any = None

    @property
    def is_open(self) -> bool:
        return self.state in (GoalState.SENT, GoalState.ACTIVE)


class ActionPort(Protocol):
    name: str

    def problem(self) -> str:
        """Why no goal can be sent now; empty if one can."""

    def send(self, request: Any) -> Goal:
        """It takes the place of the goal before."""

    def cancel(self) -> None:
        """Ask once to cancel every goal."""

    @property
    def is_cancelled(self) -> bool:
        """The server has answered a request to cancel that it got after the last goal."""
