"""The plain, stamped values that the layers pass to each other."""

from .agent import Agent
from .arrays import Stamps, Vectors
from .trials import (
    Action,
    Input,
    Intention,
    ObjectEvent,
    Outcome,
    Output,
    Pose,
    Reach,
    ReachState,
    Settings,
    Touch,
)

__all__ = [
    "Action",
    "Agent",
    "Input",
    "Intention",
    "ObjectEvent",
    "Outcome",
    "Output",
    "Pose",
    "Reach",
    "ReachState",
    "Settings",
    "Stamps",
    "Touch",
    "Vectors",
]
