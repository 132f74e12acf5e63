"""Where the partner has lately looked, and whether their hands had something to do."""

from collections import OrderedDict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from hri_active_inference.stamps import LAST_STAMP_NS
from hri_active_inference.values import Hands, Look, ObjectEvent, TouchSensing

from . import limits

_Value = TypeVar("_Value")


@dataclass(slots=True)
class _Span(Generic[_Value]):
    value: _Value
    start_ns: int
    end_ns: int


class _Timeline(Generic[_Value]):
    """Values that each hold until the next one, or until they run out."""

    def __init__(self) -> None:
        self._spans: deque[_Span[_Value]] = deque(maxlen=limits.MAX_REMEMBERED_CHANGES)

    def hold(self, value: _Value, stamp_ns: int, valid_for_ns: int) -> None:
        end_ns = stamp_ns + valid_for_ns if valid_for_ns else LAST_STAMP_NS
        while self._spans and self._spans[-1].start_ns > stamp_ns:  # the sender's clock went back
            self._spans.pop()
        if self._spans and (last := self._spans[-1]).end_ns >= stamp_ns:
            if last.value == value:
                last.end_ns = end_ns
                return
            last.end_ns = stamp_ns - 1
        self._spans.append(_Span(value, stamp_ns, end_ns))

    def during(self, start_ns: int, end_ns: int) -> Iterator[_Value]:
        for span in reversed(self._spans):
            if span.end_ns < start_ns:
                return
            if span.start_ns <= end_ns:
                yield span.value


class Partner:
    """Answers by stamp, so that it does not matter when a message arrived."""

    def __init__(self) -> None:
        self._looks: _Timeline[tuple[str, str]] = _Timeline()
        self._hands: dict[str, _Timeline[Hands]] = {}
        self._first_looks_ns: OrderedDict[str, int] = OrderedDict()  # by instance

    def note_look(self, look: Look) -> None:
        self._looks.hold((look.object_id, look.instance_id), look.stamp_ns, look.valid_for_ns)
        if look.instance_id:
            self._first_looks_ns.setdefault(look.instance_id, look.stamp_ns)
            if len(self._first_looks_ns) > limits.MAX_REMEMBERED_EVENTS:
                self._first_looks_ns.popitem(last=False)

    def note_hands(self, sensing: TouchSensing) -> None:
        if sensing.source not in self._hands:
            if sensing.hands is Hands.UNTRACKED:
                return
            if len(self._hands) == limits.MAX_SENSORS:
                del self._hands[next(iter(self._hands))]
            self._hands[sensing.source] = _Timeline()
        self._hands[sensing.source].hold(sensing.hands, sensing.stamp_ns, sensing.valid_for_ns)

    def forget_what_was_seen(self) -> None:
        """Someone else has sat down."""
        self._first_looks_ns.clear()

    def looks_are_known(self, start_ns: int, end_ns: int) -> bool:
        return any(self._looks.during(start_ns, end_ns))

    def looked_at(self, event: ObjectEvent, start_ns: int, end_ns: int) -> bool:
        return any(
            instance_id == event.instance_id
            if instance_id and event.instance_id
            else object_id == event.object_id
            for object_id, instance_id in self._looks.during(start_ns, end_ns)
        )

    def has_seen(self, event: ObjectEvent, end_ns: int) -> bool:
        """An object that has lain there all along need not be looked at in each of its trials."""
        first_ns = self._first_looks_ns.get(event.instance_id, LAST_STAMP_NS)
        return first_ns <= end_ns or self.looked_at(event, event.stamp_ns, end_ns)

    def hands(self, start_ns: int, end_ns: int) -> Hands:
        """BUSY if they were at any moment, FREE if they were only that, else UNTRACKED."""
        return max(
            (state for line in self._hands.values() for state in line.during(start_ns, end_ns)),
            default=Hands.UNTRACKED,
        )
