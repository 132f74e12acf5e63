"""Whether the partner's touches would be noticed, as a heartbeat."""

from math import isfinite

from hri_active_inference.parameters.robot import TouchParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Hands, TouchSensing

from .boxes import Point
from .motion import NEVER_NS

_VALID_SHARE = 0.6  # of `hand_timeout_s`, for which a heartbeat holds
_BEATS_WHILE_VALID, _SLOWEST_BEAT_NS = 5, to_ns(0.2)
_BUSY_NS = to_ns(0.3)  # a hand pauses as it grasps and as it lets go


class Sensing:
    """Every hand that has ever been reported must be seen: a lost one may touch anything."""

    def __init__(self, parameters: TouchParameters, source: str) -> None:
        self._parameters, self._source = parameters, source
        self._timeout_ns = to_ns(parameters.hand_timeout_s)
        self._valid_ns = round(_VALID_SHARE * self._timeout_ns)
        self._period_ns = min(self._valid_ns // _BEATS_WHILE_VALID, _SLOWEST_BEAT_NS)
        self._hands: dict[int, tuple[int, Point | None]] = {}  # when each was last seen, and where
        self._busy_ns = NEVER_NS
        self._said: TouchSensing | None = None
        self.has_button = False

    def expect(self, hand: int) -> None:
        self._hands.setdefault(hand, (NEVER_NS, None))

    def add_hand(self, stamp_ns: int, point: Point, hand: int) -> None:
        self.expect(hand)
        _, last = self._hands[hand]
        if all(map(isfinite, point)):
            if point != last:  # a frozen tracker repeats itself exactly
                self._hands[hand] = stamp_ns, point
        elif self._parameters.unseen_hand == "away":
            self._hands[hand] = stamp_ns, None

    def note_busy(self, stamp_ns: int) -> None:
        self._busy_ns = max(self._busy_ns, stamp_ns)

    def points(self, now_ns: int) -> list[Point]:
        return [
            point
            for seen_ns, point in self._hands.values()
            if point and now_ns - seen_ns <= self._timeout_ns
        ]

    def is_sensed(self, now_ns: int) -> bool:
        if self._parameters.touch_source == "button":
            return self.has_button
        return now_ns - self.all_seen_ns <= self._timeout_ns

    @property
    def all_seen_ns(self) -> int:
        """The latest time since which every hand has been seen."""
        return min((seen_ns for seen_ns, _ in self._hands.values()), default=NEVER_NS)

    def beat(self, now_ns: int, *, sensed: bool) -> list[TouchSensing]:
        """The heartbeat, if it is due or has changed."""
        hands = Hands.UNTRACKED
        if sensed and self._parameters.touch_source == "hand":
            hands = Hands.BUSY if now_ns - self._busy_ns <= _BUSY_NS else Hands.FREE
        said = self._said
        is_same = said is not None and (said.sensed, said.hands) == (sensed, hands)
        if said and is_same and now_ns - said.stamp_ns < self._period_ns:
            return []
        self._said = TouchSensing(now_ns, self._source, sensed, self._valid_ns, hands)
        return [self._said]
