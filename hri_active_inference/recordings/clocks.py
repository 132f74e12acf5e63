"""Putting the parts of a recording in order, and on one clock."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hri_active_inference.gaze import GazeStream
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.values import Agent, Look, Stamps

from .recording import Recording

MAX_DISORDER_NS = NS_PER_S
MAX_GAP_NS = 24 * 3600 * NS_PER_S
_STRAY_GAP_NS, _MOST_STRAYS_TOGETHER = 600 * NS_PER_S, 3

Span = tuple[int, int]


def in_stamp_order(stream: GazeStream) -> GazeStream:
    stamps = stream.stamp_ns
    return stream if (stamps[1:] >= stamps[:-1]).all() else stream[stamps.argsort(kind="stable")]


def restart(stamps: Stamps) -> int | None:
    """Where a clock starts over, if it does. A few late samples are no restart."""
    behind = np.flatnonzero(stamps < np.maximum.accumulate(stamps) - MAX_DISORDER_NS)
    return int(behind[0]) if len(behind) >= max(1, min(10, len(stamps) // 2)) else None


def strays(stamps: Stamps) -> NDArray[np.bool_]:
    """Lone stamps far from all others: a clock's glitch, which would stretch the recording."""
    order = stamps.argsort(kind="stable")
    ends = np.flatnonzero(np.diff(stamps[order]) > _STRAY_GAP_NS) + 1
    sizes = np.diff([0, *ends, len(stamps)])
    found = np.zeros(len(stamps), bool)
    found[order] = np.repeat(sizes <= _MOST_STRAYS_TOGETHER, sizes)
    return found if 10 * found.sum() <= len(stamps) else np.zeros_like(found)


def stream_span_ns(stream: GazeStream) -> Span:
    return int(stream.stamp_ns.min()), int(stream.stamp_ns.max())


def span_ns(recording: Recording) -> Span | None:
    """The first and last stamp of its gaze, looks, events and touches."""
    values: Sequence[Any] = [*recording.events, *(recording.touches or ()), *recording.of(Look)]
    stamps = [value.stamp_ns for value in values]
    for stream in filter(len, recording.gaze.values()):
        stamps += stream_span_ns(stream)
    return (min(stamps), max(stamps)) if stamps else None


def side_span_ns(recording: Recording, agent: Agent) -> Span | None:
    """Of one partner's gaze or, if there is none, of their looks."""
    if agent in recording.gaze:
        return stream_span_ns(recording.gaze[agent])
    looks = recording.looks_of(agent)
    return (looks[0].stamp_ns, looks[-1].stamp_ns + looks[-1].valid_for_ns) if looks else None


def partner_shifted(recording: Recording, offset_ns: int) -> Recording:
    """With the partner's gaze and looks moved, and without what was made of them live."""

    def shift(value: Any) -> Any:
        return replace(value, stamp_ns=value.stamp_ns + offset_ns)

    if not offset_ns:
        return recording
    gaze = {a: shift(s) if a is Agent.PARTNER else s for a, s in recording.gaze.items()}
    looks = [*recording.looks_of(Agent.SELF), *map(shift, recording.looks_of(Agent.PARTNER))]
    return replace(recording.with_looks(looks), gaze=gaze, windows=(), outputs=())


def shifted(recording: Recording, offset_ns: int) -> Recording:
    def shift(value: Any) -> Any:
        return replace(value, stamp_ns=value.stamp_ns + offset_ns)

    if not offset_ns:
        return recording
    return replace(
        recording,
        gaze={agent: shift(stream) for agent, stream in recording.gaze.items()},
        events=list(map(shift, recording.events)),
        touches=recording.touches and list(map(shift, recording.touches)),
        other_inputs=list(map(shift, recording.other_inputs)),
        answers=list(map(shift, recording.answers)),
        windows=(),
        outputs=(),
    )


def offset_to_positive_ns(recording: Recording) -> int:
    """The fewest whole seconds to add so that every stamp is after 0, which means no clock."""
    first_ns, _ = span_ns(recording) or (1, 1)
    return 0 if first_ns > 0 else (-first_ns // NS_PER_S + 1) * NS_PER_S
