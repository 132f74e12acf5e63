"""The partner's hands near objects: what they claim, and what may turn out to be a take."""

from dataclasses import dataclass

import numpy as np

from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Claim

from .follower import Snapshot
from .motion import NEVER_NS
from .showings import Showing, Showings

_LEFT_NS = to_ns(0.2)  # a hand at the edge of the near band makes one claim, and one approach
_WORTH_TELLING = 0.25  # a change of probability


@dataclass(slots=True)
class Approach:
    """A hand's stay near one object."""

    began_ns: int  # NEVER_NS if the hand was there as the object appeared
    near_ns: int  # when it was last near
    arrived_ns: int | None = None  # on the object, or NEVER_NS likewise
    is_on: bool = False
    is_aimed: bool = False  # it went for this object, or was on it

    def has_left(self, now_ns: int) -> bool:
        return now_ns - self.near_ns > _LEFT_NS


class Approaches:
    def __init__(self) -> None:
        self.by_target: dict[str, Approach] = {}
        self.claimed: set[str] = set()
        self.probability: dict[str, float] = {}  # of those for which it is worth telling
        self._known: tuple[str, ...] = ()
        self._telling: set[str] = set()  # whose events may need a new claim

    def note_laid(self, name: str) -> None:
        """A hand that is now on this object has put it down, and is not taking it."""
        self.by_target.pop(name, None)
        self._known = tuple(each for each in self._known if each != name)

    def update(self, stamp_ns: int, seen: Snapshot) -> None:
        names = seen.object_ids
        were_on = {name for name, approach in self.by_target.items() if approach.is_on}
        for name in were_on:
            self.by_target[name].is_on = False
        for index in seen.near.nonzero()[0].tolist():
            name = names[index]
            approach = self.by_target.get(name)
            if approach is None:
                began_ns = stamp_ns if name in self._known else NEVER_NS
                approach = self.by_target[name] = Approach(began_ns, stamp_ns)
            approach.near_ns, approach.is_on = max(approach.near_ns, stamp_ns), name in seen.on
            approach.is_aimed |= bool(seen.claimed[index])
            if approach.is_on and name not in were_on:
                approach.arrived_ns = stamp_ns if name in self._known else NEVER_NS
        self._known = names
        self._telling |= self.claimed | self.probability.keys()
        # A hand near an object claims it, even if it is nearer to another.
        self.claimed = {names[index] for index in seen.claimed.nonzero()[0].tolist()} | {
            name for name, approach in self.by_target.items() if not approach.has_left(stamp_ns)
        }
        likely = np.flatnonzero(seen.claim >= _WORTH_TELLING / 10).tolist()
        self.probability = {names[index]: float(seen.claim[index]) for index in likely}

    def claims(self, now_ns: int, showings: Showings) -> list[Claim]:
        """A claim for each open event whose object's has changed."""
        names, self._telling = self._telling | self.claimed | self.probability.keys(), set()
        return [
            claim
            for name in sorted(names)
            for showing in showings.of(name)
            for claim in self.claim(now_ns, showing)
        ]

    def claim(self, now_ns: int, showing: Showing) -> list[Claim]:
        claimed = showing.target in self.claimed
        probability = self.probability.get(showing.target, 0.0)
        is_same = abs(probability - showing.probability) < _WORTH_TELLING
        if now_ns > showing.end_ns or (claimed == showing.claimed and is_same):
            return []
        showing.claimed, showing.probability = claimed, probability
        return [Claim(now_ns, showing.event.event_id, probability, claimed)]
