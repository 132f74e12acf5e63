"""The partner's touches, from a tracked hand or a button.

While the source is blind the partner may have touched anything. Each open event then gets a touch
by nobody in particular, which calls off its reach and keeps its trial from teaching.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import dist, isfinite

from hri_active_inference.errors import HriError
from hri_active_inference.parameters.robot import TouchParameters
from hri_active_inference.session import limits
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import Agent, ObjectEvent, Pose, Reach, ReachState, Touch

Locate = Callable[[Pose, str, int], Pose | None]
"""Where a pose lay in another frame at a stamp; None if that is unknown."""


@dataclass(slots=True)
class _WatchedEvent:
    event: ObjectEvent
    reach_until_ns: int = 0
    is_held: bool = False  # the hand has been on the object since before it appeared
    is_unclear: bool = False
    is_touched: bool = False

    @property
    def end_ns(self) -> int:
        return max(self.event.stamp_ns + self.event.duration_ns, self.reach_until_ns)


class TouchWatcher:
    """At most one touch by the partner for each event, while it is shown or reached for."""

    def __init__(self, parameters: TouchParameters, max_reach_s: float, locate: Locate) -> None:
        self._parameters, self._locate = parameters, locate
        self._max_reach_ns = to_ns(max_reach_s)
        self._timeout_ns = to_ns(parameters.hand_timeout_s)
        self._showings: dict[str, _WatchedEvent] = {}
        self._hand = Pose()
        self._seen_ns: int | None = None

    @property
    def open_events(self) -> int:
        return len(self._showings)

    def sees_hand(self, now_ns: int) -> bool:
        return self._seen_ns is not None and now_ns - self._seen_ns <= self._timeout_ns

    def on_event(self, event: ObjectEvent, now_ns: int) -> list[Touch]:
        known = self._showings.get(event.event_id)
        if limits.event_fault(event) or (known and event.stamp_ns < known.end_ns):
            return []
        if event.stamp_ns > now_ns + limits.MAX_CLOCK_LEAD_NS:
            return []  # the session will not act on it either
        if len(self._showings) >= limits.MAX_OPEN_EVENTS:
            return [Touch(now_ns, event.event_id, None)]
        showing = self._showings[event.event_id] = _WatchedEvent(event)
        if self._seen_ns is not None and self.sees_hand(now_ns):
            away_m = self._distance_m(showing, self._seen_ns)
            showing.is_held = away_m is not None and away_m <= self._parameters.touch_radius_m
        return []

    def on_reach(self, reach: Reach, now_ns: int) -> list[Touch]:
        is_under_way = reach.state is ReachState.STARTED
        if showing := self._showings.get(reach.event_id):
            showing.reach_until_ns = reach.stamp_ns + (self._max_reach_ns if is_under_way else 0)
        elif is_under_way:  # the event came before this watcher did
            return [Touch(now_ns, reach.event_id, None)]
        return []

    def on_button(self, now_ns: int) -> list[Touch]:
        """A press does not say which object, so with several open it is unclear."""
        shown = self._shown_at(now_ns)
        return (
            self._touch(shown[0], now_ns) if len(shown) == 1 else self._mark_unclear(shown, now_ns)
        )

    def on_hand(self, hand: Pose, stamp_ns: int, now_ns: int) -> list[Touch]:
        if abs(now_ns - stamp_ns) > self._timeout_ns:
            age_s = to_seconds(now_ns - stamp_ns)
            raise HriError(f"a hand point was {age_s:.2f} s old; check the clocks and use_sim_time")
        if not all(map(isfinite, hand.position)):
            if self._parameters.unseen_hand == "away":
                self._hand, self._seen_ns = Pose(), stamp_ns
            return []
        if hand != self._hand:  # a frozen tracker repeats itself exactly
            self._hand, self._seen_ns = hand, stamp_ns
        distances = [(self._distance_m(s, stamp_ns), s) for s in self._shown_at(stamp_ns)]
        touches = self._mark_unclear([s for away_m, s in distances if away_m is None], now_ns)
        located = [(away_m, s) for away_m, s in distances if away_m is not None]
        nearest_m = min((away_m for away_m, _ in located), default=0.0)
        for away_m, showing in located:
            letting_go = stamp_ns < showing.event.stamp_ns + to_ns(self._parameters.let_go_s)
            if away_m > self._parameters.touch_radius_m:
                showing.is_held = False
            elif away_m == nearest_m and not (showing.is_held and letting_go):
                touches += self._touch(showing, stamp_ns)
        return touches

    def tick(self, now_ns: int, *, blind: bool) -> list[Touch]:
        # A hand point may arrive up to the timeout after its stamp.
        kept_ns = now_ns - self._timeout_ns
        self._showings = {name: s for name, s in self._showings.items() if s.end_ns >= kept_ns}
        return self._mark_unclear(self._shown_at(now_ns), now_ns) if blind else []

    def _shown_at(self, stamp_ns: int) -> list[_WatchedEvent]:
        return [s for s in self._showings.values() if s.event.stamp_ns <= stamp_ns <= s.end_ns]

    def _distance_m(self, showing: _WatchedEvent, stamp_ns: int) -> float | None:
        pose = showing.event.pose
        if not pose.frame_id or not self._hand.frame_id:
            return None
        hand = self._locate(self._hand, pose.frame_id, stamp_ns)
        return None if hand is None else dist(hand.position, pose.position)

    @staticmethod
    def _touch(showing: _WatchedEvent, stamp_ns: int) -> list[Touch]:
        was_touched, showing.is_touched = showing.is_touched, True
        return [] if was_touched else [Touch(stamp_ns, showing.event.event_id, Agent.PARTNER)]

    @staticmethod
    def _mark_unclear(showings: list[_WatchedEvent], now_ns: int) -> list[Touch]:
        fresh = [s for s in showings if not s.is_unclear and not s.is_touched]
        for showing in fresh:
            showing.is_unclear = True
        return [Touch(now_ns, showing.event.event_id, None) for showing in fresh]
