"""The plain, stamped values that the layers pass to each other."""

from .agent import Agent
from .answer import Answer
from .arrays import Stamps, Vectors
from .pose import Pose
from .scene import (
    FACE,
    ChangeKind,
    Claim,
    Look,
    ObjectChange,
    ObjectState,
    SceneObject,
    SceneObjects,
    TrustUpdate,
)
from .trials import (
    RECORDER,
    Action,
    Hands,
    Input,
    Intention,
    Notice,
    NoticeKind,
    ObjectEvent,
    Outcome,
    Output,
    Reach,
    ReachState,
    Settings,
    Touch,
    TouchSensing,
    new_run_id,
)

__all__ = [
    "FACE",
    "RECORDER",
    "Action",
    "Agent",
    "Answer",
    "ChangeKind",
    "Claim",
    "Hands",
    "Input",
    "Intention",
    "Look",
    "Notice",
    "NoticeKind",
    "ObjectChange",
    "ObjectEvent",
    "ObjectState",
    "Outcome",
    "Output",
    "Pose",
    "Reach",
    "ReachState",
    "SceneObject",
    "SceneObjects",
    "Settings",
    "Stamps",
    "Touch",
    "TouchSensing",
    "TrustUpdate",
    "Vectors",
    "new_run_id",
]
