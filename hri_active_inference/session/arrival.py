"""The order in which a session takes its inputs, and what it does about a useless stamp."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.values import Claim, Input, Look, ObjectChange, ObjectEvent, Reach, Touch

_OTHER_CLOCK_NS = 3600 * NS_PER_S
_NEWS = (Touch, Reach, Claim, ObjectChange, Look)
_KIND_ORDER = {kind: order for order, kind in enumerate(get_args(Input))}


def stamp_order(value: Input) -> tuple[int, int]:
    """The sort key that puts inputs in the one order that every run uses."""
    return value.stamp_ns, _KIND_ORDER[type(value)]


def in_safe_order(arrived: Sequence[Input]) -> list[Input]:
    """In stamp order, except that an event follows what would withdraw its TOUCH at once."""
    if len(arrived) < 2:
        return list(arrived)
    news_ns = {
        value.event_id: value.stamp_ns
        for value in arrived
        if isinstance(value, Touch | ObjectChange) or (isinstance(value, Claim) and value.claimed)
    }

    def order(value: Input) -> tuple[int, int]:
        if isinstance(value, ObjectEvent):
            latest_ns = max(news_ns.get(value.event_id, -1), news_ns.get("", -1))
            if latest_ns >= value.stamp_ns:
                return latest_ns, len(_KIND_ORDER)
        return stamp_order(value)

    return sorted(arrived, key=order)


def stamped(value: Input, arrival_ns: int) -> Input:
    """News with no stamp, or one from another clock, counts from its arrival."""
    if not isinstance(value, _NEWS):
        return value
    if value.stamp_ns and abs(value.stamp_ns - arrival_ns) < _OTHER_CLOCK_NS:
        return value
    if isinstance(value, Touch):
        return replace(value, stamp_ns=arrival_ns, timed=False)
    return replace(value, stamp_ns=arrival_ns)


def as_sent(value: Input) -> Input:
    """What to publish or write, so that its reader finds the touch untimed too."""
    return replace(value, stamp_ns=0) if isinstance(value, Touch) and not value.timed else value
