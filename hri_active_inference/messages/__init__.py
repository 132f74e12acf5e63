"""The package's topics, and core values to and from their serialised messages."""

from . import topics
from .codec import decode, decode_pose, encode, nanoseconds, version_of
from .gaze_cdr import decode_gaze, encode_gaze

__all__ = [
    "decode",
    "decode_gaze",
    "decode_pose",
    "encode",
    "encode_gaze",
    "nanoseconds",
    "topics",
    "version_of",
]
