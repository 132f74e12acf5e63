"""What a session refuses. The limits lie far above real use, and keep its memory bounded."""

from math import isfinite

from hri_active_inference.stamps import LAST_STAMP_NS, NS_PER_S, to_seconds
from hri_active_inference.values import ObjectEvent

MAX_OPEN_EVENTS = 1_000
MAX_REMEMBERED_EVENTS = 10_000
MAX_WAITING_TOUCHES = 1_000
MAX_REMEMBERED_CHANGES = 4_096  # of the partner's looks, and of their hands' state
MAX_SENSORS = 100
MAX_RANK = 1_000
MAX_TRUST_COUNT = 1e9
MAX_ID_LENGTH = 256
MAX_FEATURES = 32
MAX_SHOWING_NS = 3600 * NS_PER_S
MAX_CLOCK_LEAD_NS = NS_PER_S
MAX_WAIT_NS = 10 * NS_PER_S  # of a touch for its event


def event_fault(event: ObjectEvent) -> str | None:
    """Why no decision can be made about this event, if there is a reason."""
    if not event.event_id or not event.object_id:
        return "it needs both an event_id and an object_id"
    ids = event.event_id, event.object_id, event.instance_id, *event.features
    if max(map(len, ids)) > MAX_ID_LENGTH:
        return f"ids and features may be at most {MAX_ID_LENGTH} characters long"
    if len(event.features) > MAX_FEATURES:
        return f"it may have at most {MAX_FEATURES} features"
    if max(event.rank, event.last_rank) > MAX_RANK:
        return f"its ranks may be at most {MAX_RANK}"
    if not 0 < event.duration_ns <= MAX_SHOWING_NS:
        return (
            f"its duration is {to_seconds(event.duration_ns):g} s, and must be above 0 and at "
            f"most {to_seconds(MAX_SHOWING_NS):g} s"
        )
    if event.stamp_ns + event.duration_ns > LAST_STAMP_NS:
        return "it ends after the last time that a message can hold"
    if event.prior is not None and not 0 <= event.prior <= 1:
        return f"its prior is {event.prior}, and must be in [0, 1]"
    if not all(map(isfinite, event.pose.position + event.pose.orientation)):
        return "its pose is not finite"
    return None


def timing_fault(event: ObjectEvent, now_ns: int) -> tuple[str, str]:
    """Why it is too late or too early to act on this event, as a word and a sentence; or empty."""
    age_s = to_seconds(now_ns - event.stamp_ns)
    if now_ns >= event.stamp_ns + event.duration_ns:
        fault, when = "expired", f"came {age_s:.3f} s after its stamp, when its time was up"
    elif event.stamp_ns > now_ns + MAX_CLOCK_LEAD_NS:
        fault, when = "clock_apart", f"is stamped {-age_s:.3f} s ahead of this node's clock"
    else:
        return "", ""
    return fault, f"event {event.event_id!r} {when}; check the clocks and use_sim_time"
