"""Whether the partner follows the robot's bids for attention.

A bid is a look at an object that the robot drew at random. The time for which the partner then
looks at it is ranked among their times at the objects that were not drawn. Whatever a partner does
who ignores the robot, that rank averages 0.5, and nothing that the robot does can raise it.
"""

from collections import defaultdict, deque
from math import exp, nan

from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Glance, Look

from .window import Status

# Shares of the time for an answer: at its start the head is still turning, so a look is no answer;
# and a bid after which the partner was seen for less says nothing.
_TOO_EARLY_SHARE, _LEAST_SEEN_SHARE = 0.4, 0.125
_CHANCE_BIDS = 0.5  # the mean starts from so many bids at chance, so one bid is not the whole story
_FORGOTTEN = 3  # time constants after the last bid


class Responses:
    """Takes the partner's looks and the bids in stamp order, and is asked in that order too."""

    def __init__(self, parameters: SynchronyParameters) -> None:
        self._answer_ns = to_ns(parameters.response_s)
        self._memory_ns = to_ns(parameters.response_evidence_s)
        self._timeout_ns = to_ns(parameters.look_timeout_s)
        self._look: Look | None = None
        self._counted_ns = 0
        self._open: deque[_Bid] = deque()
        self._ranks = self._weight = 0.0
        self._judged_ns: int | None = None

    def look(self, look: Look) -> None:
        self._advance(look.stamp_ns)
        self._look = look

    def bid(self, glance: Glance) -> None:
        self._advance(glance.stamp_ns)
        if glance.alternatives:
            self._open.append(_Bid(glance, self._answer_ns))

    def at(self, stamp_ns: int) -> tuple[Status, float]:
        """The mean rank of the recent bids, from 0 to 1; NaN unless the status is OK."""
        self._advance(stamp_ns)
        if self._look is None:
            return Status.MISSING, nan
        if stamp_ns - known_until_ns(self._look, stamp_ns) >= self._timeout_ns:
            return Status.STALE, nan
        if self._judged_ns is None or stamp_ns - self._judged_ns > _FORGOTTEN * self._memory_ns:
            return Status.WARMING_UP, nan
        fade = self._fade(stamp_ns)
        ranks, weight = fade * self._ranks, fade * self._weight
        return Status.OK, (ranks + 0.5 * _CHANCE_BIDS) / (weight + _CHANCE_BIDS)

    def _advance(self, stamp_ns: int) -> None:
        if self._look:
            for bid in self._open:
                end_ns = known_until_ns(self._look, min(stamp_ns, bid.due_ns))
                bid.count(self._look, max(0, end_ns - max(self._counted_ns, bid.from_ns)))
        self._counted_ns = max(self._counted_ns, stamp_ns) if self._open else stamp_ns
        while self._open and self._open[0].due_ns <= stamp_ns:
            bid = self._open.popleft()
            if bid.seen_ns >= _LEAST_SEEN_SHARE * self._answer_ns:
                fade = self._fade(bid.due_ns)
                self._ranks = fade * self._ranks + bid.rank()
                self._weight = fade * self._weight + 1
                self._judged_ns = bid.due_ns

    def _fade(self, stamp_ns: int) -> float:
        if self._judged_ns is None:
            return 0.0
        return exp(-max(0, stamp_ns - self._judged_ns) / self._memory_ns)


def known_until_ns(look: Look, latest_ns: int) -> int:
    """When a look lapsed, if that was before `latest_ns`."""
    return min(latest_ns, look.stamp_ns + look.valid_for_ns) if look.valid_for_ns else latest_ns


class _Bid:
    def __init__(self, glance: Glance, answer_ns: int) -> None:
        self.from_ns = glance.stamp_ns + round(_TOO_EARLY_SHARE * answer_ns)
        self.due_ns, self.seen_ns = glance.stamp_ns + answer_ns, 0
        self._glance = glance
        self._dwell_ns: defaultdict[str, int] = defaultdict(int)

    def count(self, look: Look, duration_ns: int) -> None:
        self.seen_ns += duration_ns
        self._dwell_ns[look.instance_id if self._glance.instance_id else look.object_id] += (
            duration_ns
        )

    def rank(self) -> float:
        drawn = self._dwell_ns[self._glance.instance_id or self._glance.object_id]
        others = [self._dwell_ns[name] for name in self._glance.alternatives]
        return sum((drawn > other) + 0.5 * (drawn == other) for other in others) / len(others)
