"""Gaze to and from serialised messages, many at a time.

Gaze is nearly all of the traffic, and a Python object for each sample would cost more than
everything done with it. Past its frame's name a `Gaze` has a fixed CDR layout, so a run of
messages is one NumPy record array.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeAxes, GazeStream
from hri_active_inference.gaze.stream import CHANNELS
from hri_active_inference.stamps import NS_PER_S

_LITTLE_ENDIAN = 1
_FRAME_AT = 16  # after the encapsulation header, the stamp and the string's length
_CHUNK = 8192
_AXES = {axes.value: axes for axes in GazeAxes}


@lru_cache(maxsize=64)
def _layout(frame_bytes: int, order: str, size: int | None = None) -> np.dtype[Any]:
    # Alignment counts from the end of the 4-byte encapsulation header.
    vectors_at = 4 + -(-(_FRAME_AT - 4 + frame_bytes) // 8) * 8
    flags_at = vectors_at + 24 * len(CHANNELS)
    fields = {
        "encoding": ("u1", 1),
        "sec": (f"{order}i4", 4),
        "nanosec": (f"{order}u4", 8),
        "frame_bytes": (f"{order}u4", 12),
        "frame": (f"S{frame_bytes}", _FRAME_AT),
        "vectors": (f"({len(CHANNELS)},3){order}f8", vectors_at),
        "measured": (f"({len(CHANNELS)},)u1", flags_at),
    }
    # Version 1 ends before `axes`, even with the up to three bytes that CDR pads a message with.
    axes_at = flags_at + 8
    size = axes_at + 4 if size is None else size
    if size > axes_at:
        fields["axes"] = (f"{order}u4", axes_at)
    formats, offsets = zip(*fields.values(), strict=True)
    spec: Any = {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size}
    layout: np.dtype[Any] = np.dtype(spec)
    return layout


def encode_gaze(stream: GazeStream) -> Iterator[bytes]:
    """One serialised `Gaze` for each sample. rclpy publishes these, and rosbags writes them."""
    for run in stream.runs():
        yield from _encode_run(run)


def _encode_run(stream: GazeStream) -> Iterator[bytes]:
    frame = stream.frame_id.encode() + b"\0"
    layout = _layout(len(frame), "<")
    for start in range(0, len(stream), _CHUNK):
        part = stream[start : start + _CHUNK]
        records = np.zeros(len(part), layout)
        records["encoding"], records["frame_bytes"] = _LITTLE_ENDIAN, len(frame)
        records["frame"], records["axes"] = frame, stream.axes
        records["sec"], records["nanosec"] = np.divmod(part.stamp_ns, NS_PER_S)
        for name, values in part.channels().items():
            measured = part.valid if name == "direction" else np.isfinite(values).all(axis=1)
            index = CHANNELS.index(name)
            np.copyto(records["vectors"][:, index], values, where=measured.reshape(-1, 1))
            records["measured"][:, index] = measured
        yield from records.view(f"V{layout.itemsize}").tolist()


def decode_gaze(messages: Sequence[bytes]) -> GazeStream:
    """Serialised `Gaze` messages as one stream, in the order given."""
    runs = groupby(messages, lambda raw: (len(raw), raw[1:2], raw[12:_FRAME_AT]))
    return GazeStream.concatenate([part for _, run in runs for part in _decode_run(list(run))])


def _decode_run(messages: list[bytes]) -> list[GazeStream]:
    """Messages of one layout, as a stream for each stretch that is in one frame."""
    first = messages[0]
    little = first[1:2] == bytes([_LITTLE_ENDIAN])
    frame_bytes = int.from_bytes(first[12:_FRAME_AT], "little" if little else "big")
    try:
        layout = _layout(frame_bytes, "<" if little else ">", len(first))
        records = np.frombuffer(b"".join(messages), layout)
    except (ValueError, TypeError):
        raise HriError("a Gaze message is cut short or damaged") from None
    frames, count = records["frame"], len(records)
    axes = records["axes"] if "axes" in (layout.names or ()) else np.full(count, GazeAxes.OWN.value)
    if all(column.tobytes() == column[:1].tobytes() * count for column in (frames, axes)):
        return [_stream(records, int(axes[0]))]
    changes = (frames[1:] != frames[:-1]) | (axes[1:] != axes[:-1])
    edges = [0, *(changes.nonzero()[0] + 1).tolist(), len(records)]
    return [_stream(records[start:stop], int(axes[start])) for start, stop in pairwise(edges)]


def _stream(records: NDArray[np.void], axes: int) -> GazeStream:
    measured = records["measured"] != 0
    vectors, present = records["vectors"], measured.any(axis=0).tolist()
    channels: dict[str, Any] = {
        name: np.where(measured[:, index, None], vectors[:, index], np.nan)
        for index, name in enumerate(CHANNELS)
        if present[index] or name == "direction"
    }
    stamps = records["sec"].astype(np.int64) * NS_PER_S + records["nanosec"]
    frame_id = records["frame"][0].decode(errors="replace")
    known = _AXES.get(axes, GazeAxes.UNSPECIFIED)
    return GazeStream(stamps, frame_id=frame_id, axes=known, **channels)
