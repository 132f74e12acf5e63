"""The one trial loop: open, decide, close, learn. It takes stamped values and reads no clock."""

from .arrival import stamp_order
from .session import Session
from .windows import WindowSource

__all__ = ["Session", "WindowSource", "stamp_order"]
