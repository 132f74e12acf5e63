"""Trials: open, decide, close, learn. It takes stamped values and reads no clock."""

from .session import Session, WindowSource, stamp_order

__all__ = ["Session", "WindowSource", "stamp_order"]
