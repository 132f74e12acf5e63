"""The one trial loop: open, decide, close, learn. It takes stamped values and reads no clock."""

from .arrival import stamp_order
from .session import LATE_TAKE, Session
from .windows import WindowSource

__all__ = ["LATE_TAKE", "Session", "WindowSource", "stamp_order"]
