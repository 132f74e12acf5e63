"""The events that are open, and what the robot is doing about each."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from hri_active_inference.parameters.table import TableParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import (
    Action,
    Intention,
    ObjectEvent,
    Outcome,
    Reach,
    ReachState,
    Touch,
)

MAX_SHOWINGS = 1_000
_REMEMBERED_TRIPS = 4


@dataclass(eq=False, slots=True)
class Showing:
    event: ObjectEvent
    target: str  # the id of its object's box; empty if nobody knows where that is
    end_ns: int  # of the event, or of a reach that outlasts it
    arm: int | None = None  # for which it was offered
    action: Action | None = None
    reach: ReachState = ReachState.UNKNOWN
    started_ns: int | None = None
    arm_back_ns: int = 0  # when the arm that set off for it should be free again
    yielded_ns: int | None = None  # when its reach was withdrawn for a claim
    is_touched: bool = False  # by the partner
    is_unclear: bool = False
    is_changed: bool = False
    claimed: bool = False  # as last published, as is the probability
    probability: float = 0.0

    def doubt(self, now_ns: int) -> list[Touch]:
        """A touch by nobody in particular calls off the reach, and spoils the trial."""
        if self.is_unclear or self.is_touched or now_ns > self.end_ns:
            return []
        self.is_unclear = True
        return [Touch(now_ns, self.event.event_id, None)]


class Showings:
    def __init__(self, parameters: TableParameters) -> None:
        self._max_reach_ns = to_ns(parameters.max_reach_s)
        self._return_ns = to_ns(parameters.arm_return_s)
        self._kept_ns = to_ns(parameters.hand_timeout_s)  # a hand's point may come this late
        self.robot_carries = parameters.robot_carries
        self._trips_ns: deque[int] = deque(maxlen=_REMEMBERED_TRIPS)
        self.by_event: dict[str, Showing] = {}
        self.by_target: dict[str, list[Showing]] = {}

    def __iter__(self) -> Iterator[Showing]:
        return iter(self.by_event.values())

    def __len__(self) -> int:
        return len(self.by_event)

    def of(self, target: str) -> list[Showing]:
        return self.by_target.get(target, [])

    def open_at(self, stamp_ns: int) -> list[Showing]:
        return [each for each in self if each.event.stamp_ns <= stamp_ns <= each.end_ns]

    def add(self, event: ObjectEvent, target: str) -> Showing:
        if earlier := self.by_event.get(event.event_id):
            self._remove(earlier)
        showing = Showing(event, target, event.stamp_ns + event.duration_ns)
        self.by_event[event.event_id] = showing
        self.by_target.setdefault(target, []).append(showing)
        return showing

    def note(self, showing: Showing, news: Intention | Reach | Outcome) -> None:
        if isinstance(news, Intention):
            showing.action = news.action
            if news.action is Action.WITHDRAW and news.reason == "claimed":
                showing.yielded_ns = news.stamp_ns
        elif isinstance(news, Outcome):
            showing.end_ns = min(showing.end_ns, news.stamp_ns)
            showing.is_touched |= news.partner_touched
        elif news.state is ReachState.STARTED and showing.reach is ReachState.UNKNOWN:
            showing.reach, showing.started_ns = news.state, news.stamp_ns
            showing.arm_back_ns = news.stamp_ns + self._max_reach_ns
            showing.end_ns = max(showing.end_ns, showing.arm_back_ns)
        elif news.state not in (ReachState.STARTED, ReachState.UNKNOWN):
            event, showing.reach = showing.event, news.state
            shown_until_ns = event.stamp_ns + event.duration_ns
            showing.end_ns = min(showing.end_ns, max(shown_until_ns, news.stamp_ns))
            if showing.started_ns is not None:
                back_ns = news.stamp_ns - showing.started_ns
                if news.state is ReachState.COMPLETED:
                    back_ns = self._way_back_ns(back_ns)
                showing.arm_back_ns = news.stamp_ns + back_ns

    def _way_back_ns(self, trip_ns: int) -> int:
        if self.robot_carries:
            self._trips_ns.append(trip_ns)
            trip_ns = 2 * min(self._trips_ns)  # the others may have waited for a hand
        return max(trip_ns, self._return_ns)

    def expire(self, now_ns: int) -> list[Showing]:
        before_ns = now_ns - self._kept_ns
        over = [each for each in self if each.end_ns < before_ns and each.arm_back_ns < now_ns]
        for showing in over:
            self._remove(showing)
        return over

    def _remove(self, showing: Showing) -> None:
        del self.by_event[showing.event.event_id]
        self.by_target[showing.target].remove(showing)
        if not self.by_target[showing.target]:
            del self.by_target[showing.target]
