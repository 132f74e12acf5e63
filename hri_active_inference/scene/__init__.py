"""What lies on the table, and what the partner touches, looks at and is going for."""

from .boxes import MAX_BOXES, Box, SceneError
from .follower import Follower, Look, Snapshot, warm_up
from .instances import Detection
from .recording import Followed, follow
from .table import Table, TableOutput
from .trust import GazeTrust, learn_trust
from .view import View

__all__ = [
    "MAX_BOXES",
    "Box",
    "Detection",
    "Followed",
    "Follower",
    "GazeTrust",
    "Look",
    "SceneError",
    "Snapshot",
    "Table",
    "TableOutput",
    "View",
    "follow",
    "learn_trust",
    "warm_up",
]
