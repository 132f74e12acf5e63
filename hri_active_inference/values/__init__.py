"""The plain, stamped values that the layers pass to each other."""

from .agent import Agent
from .arrays import Stamps, Vectors
from .trials import (
    RECORDER,
    Action,
    Input,
    Intention,
    Notice,
    NoticeKind,
    ObjectEvent,
    Outcome,
    Output,
    Pose,
    Reach,
    ReachState,
    Settings,
    Touch,
    TouchSensing,
    new_run_id,
)

__all__ = [
    "RECORDER",
    "Action",
    "Agent",
    "Input",
    "Intention",
    "Notice",
    "NoticeKind",
    "ObjectEvent",
    "Outcome",
    "Output",
    "Pose",
    "Reach",
    "ReachState",
    "Settings",
    "Stamps",
    "Touch",
    "TouchSensing",
    "Vectors",
    "new_run_id",
]
