"""A player as the partner in real time: when they touch, and where their hand is."""

from dataclasses import dataclass
from random import Random

from hri_active_inference.experiment.protocol import HAND_REST_M
from hri_active_inference.session.limits import MAX_OPEN_EVENTS
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, Pose, Touch

from .players import Player

_HOLD_NS = to_ns(0.25)
_TREMOR_M = 0.0005  # an exactly repeated point would read as a frozen tracker


@dataclass(slots=True)
class _OpenEvent:
    event: ObjectEvent
    contact_ns: int | None  # None: they leave it
    back_ns: int  # when the hand turns back
    taker: Agent | None = None

    def extension(self, now_ns: int, reach_ns: int) -> float:
        """From 0, at rest, to 1, at the object."""
        if self.contact_ns is None:
            return 0.0
        out = min(1.0, 1 - (self.contact_ns - min(now_ns, self.back_ns)) / reach_ns)
        return max(0.0, out - max(0, now_ns - self.back_ns) / reach_ns)


class LivePartner:
    def __init__(self, player: Player, reach_s: float, table: Pose) -> None:
        """`table` is the middle of the objects, until one appears in another frame."""
        self._player, self._reach_ns = player, max(1, to_ns(reach_s))
        self._open: dict[str, _OpenEvent] = {}
        self._moving: list[_OpenEvent] = []
        self._table, self._tremor = table, Random(0)

    def show(self, event: ObjectEvent) -> None:
        if event.event_id in self._open or len(self._open) >= MAX_OPEN_EVENTS:
            return
        contact_ns = self._player.choose(event, Agent.PARTNER).contact_ns(event)
        showing = _OpenEvent(event, contact_ns, (contact_ns or 0) + _HOLD_NS)
        self._open[event.event_id] = showing
        if event.pose.frame_id:
            self._moving.append(showing)
            if event.pose.frame_id != self._table.frame_id:
                self._table = event.pose

    def note(self, touch: Touch, now_ns: int) -> None:
        """Someone has touched an object. If it was not this player, it is gone."""
        for event_id, showing in self._open.items():
            if touch.event_id in (event_id, "") and showing.taker is None:
                showing.taker = touch.who or Agent.SELF
                if showing.taker is Agent.SELF:
                    showing.back_ns = min(showing.back_ns, now_ns)

    def advance(self, now_ns: int) -> list[Touch]:
        """The contacts that are made now."""
        touches = []
        for event_id, showing in list(self._open.items()):
            event, contact_ns = showing.event, showing.contact_ns
            if now_ns >= event.stamp_ns + event.duration_ns:
                self._player.learn(event, Agent.PARTNER, self._open.pop(event_id).taker)
            elif showing.taker is None and contact_ns is not None and now_ns >= contact_ns:
                showing.taker = Agent.PARTNER
                touches.append(Touch(now_ns, event_id, Agent.PARTNER))
        self._moving = [s for s in self._moving if now_ns < s.back_ns + self._reach_ns]
        return touches

    def hand(self, now_ns: int) -> Pose:
        x, y, z = map(sum, zip(self._table.position, HAND_REST_M, strict=True))
        rest = goal = (x, y, z)
        share = 0.0
        for showing in self._moving:
            if (extension := showing.extension(now_ns, self._reach_ns)) > share:
                share, goal = extension, showing.event.pose.position
        share = share**3 * (10 - 15 * share + 6 * share**2)  # minimum jerk
        x, y, z = (
            self._tremor.gauss(start + share * (end - start), _TREMOR_M)
            for start, end in zip(rest, goal, strict=True)
        )
        return Pose(self._table.frame_id, (x, y, z))
