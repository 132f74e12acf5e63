"""What the partner touches, looks at and is going for."""

from .boxes import MAX_BOXES, Box, SceneError
from .follower import Follower, Look, Snapshot, warm_up
from .recording import Followed, follow
from .trust import GazeTrust, learn_trust

__all__ = [
    "MAX_BOXES",
    "Box",
    "Followed",
    "Follower",
    "GazeTrust",
    "Look",
    "SceneError",
    "Snapshot",
    "follow",
    "learn_trust",
    "warm_up",
]
