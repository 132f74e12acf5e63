"""Hands each seat's gaze and touches to the nodes, as self's or the partner's."""

from collections import deque
from dataclasses import replace
from math import inf

from hri_active_inference.errors import HriError
from hri_active_inference.messages import decode_gaze, topics
from hri_active_inference.values import Agent, Touch

from .link import Link
from .protocol import SessionPlan
from .topics import MIRROR_VIEW, OWN_VIEW

SEAT_GAZE = {seat: f"seat{seat}/gaze" for seat in (1, 2)}
SEAT_TOUCHES = {seat: f"seat{seat}/touches" for seat in SEAT_GAZE}
_SILENCE_S = 2.0
_RECENT_SAMPLES = 500


class Seats:
    """Between sessions nothing passes, and in a session only what comes from its own people."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._roles: dict[int, list[tuple[str, Agent]]] = {}  # by seat: in which view, as whom
        self._recent = {seat: deque[bytes](maxlen=_RECENT_SAMPLES) for seat in SEAT_GAZE}
        self._heard_s = dict.fromkeys(SEAT_GAZE, -inf)

    def check(self, plan: SessionPlan) -> None:
        """Refuse a session whose people could not be seen to look or to touch."""
        for seat in _roles(plan):
            gaze, touches = map(self._link.full_name, (SEAT_GAZE[seat], SEAT_TOUCHES[seat]))
            if self._link.steady_s() - self._heard_s[seat] > _SILENCE_S:
                raise HriError(f"no gaze is coming on {gaze}; start that seat's tracker")
            if not decode_gaze(list(self._recent[seat])).valid.any():
                raise HriError(f"the gaze on {gaze} is not valid; fit and calibrate that tracker")
            if not self._link.is_published(SEAT_TOUCHES[seat]):
                raise HriError(f"nothing publishes {touches}; start the scene")

    def route(self, plan: SessionPlan | None) -> None:
        self._roles = _roles(plan) if plan else {}

    def on_gaze(self, seat: int, message: bytes) -> None:
        self._recent[seat].append(message)
        self._heard_s[seat] = self._link.steady_s()
        for view, agent in self._roles.get(seat, ()):
            self._link.publish(view + topics.GAZE[agent], message)

    def on_touch(self, seat: int, touch: Touch) -> None:
        for view, agent in self._roles.get(seat, ()):
            self._link.publish(view + topics.TOUCHES, replace(touch, who=agent))


def _roles(plan: SessionPlan) -> dict[int, list[tuple[str, Agent]]]:
    if plan.condition != "human":
        return {plan.seat: [(OWN_VIEW, Agent.SELF)]}
    seats = {Agent.SELF: plan.seat, Agent.PARTNER: plan.seen_by_partner().seat}
    return {seat: [(OWN_VIEW, agent), (MIRROR_VIEW, agent.other)] for agent, seat in seats.items()}
