"""Trials that a seat did not show as it should have."""

from collections.abc import Iterable

from hri_active_inference.values import Notice, NoticeKind, ObjectEvent

from .topics import SEATS

SPOILED = "spoiled"  # the label, whose value is the reason
_SOURCES = {f"seat{seat}": seat for seat in SEATS}


def lost_reason(seat: int) -> str:
    return f"seat {seat} was lost while the object was shown"


def lost_seats(notices: Iterable[Notice]) -> list[Notice]:
    return [n for n in notices if n.kind is NoticeKind.INTERRUPTED and n.source in _SOURCES]


def spoiled_labels(event: ObjectEvent, losses: Iterable[Notice]) -> dict[str, str]:
    """An event is published at its onset, so a seat that is lost later can only add a notice."""
    for notice in losses:
        if 0 < notice.stamp_ns - event.stamp_ns < event.duration_ns:
            return {SPOILED: lost_reason(_SOURCES[notice.source])}
    return {}
