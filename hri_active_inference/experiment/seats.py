"""Hands each seat's gaze and touches to the nodes, as self's or the partner's."""

from collections import deque
from dataclasses import replace
from math import inf

from hri_active_inference.errors import HriError
from hri_active_inference.messages import decode_gaze, topics
from hri_active_inference.values import Agent, Touch

from .link import Link
from .protocol import SessionPlan
from .topics import MIRROR_VIEW, OWN_VIEW, ROBOT_VIEW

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
        self._has_robot = False
        self._passed: deque[Touch] = deque(maxlen=_RECENT_SAMPLES)  # to the robot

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
        self._has_robot = plan is not None and partner_view(plan) == ROBOT_VIEW

    def on_gaze(self, seat: int, message: bytes) -> None:
        self._recent[seat].append(message)
        self._heard_s[seat] = self._link.steady_s()
        for view, agent in self._roles.get(seat, ()):
            self._link.publish(view + topics.GAZE[agent], message)

    def on_touch(self, seat: int, touch: Touch) -> None:
        for view, agent in self._roles.get(seat, ()):
            self._link.publish(view + topics.TOUCHES, replace(touch, who=agent))
            if view == ROBOT_VIEW:
                self._passed.append(replace(touch, who=agent))

    def on_robot_gaze(self, message: bytes) -> None:
        if self._has_robot:
            self._link.publish(OWN_VIEW + topics.GAZE[Agent.PARTNER], message)

    def on_robot_touch(self, touch: Touch) -> None:
        """Its own, or one of the participant's that its sensors saw."""
        if self._has_robot and touch not in self._passed:
            seen = replace(touch, who=touch.who and touch.who.other)
            self._link.publish(OWN_VIEW + topics.TOUCHES, seen)


def partner_view(plan: SessionPlan) -> str | None:
    """The view in which the partner is self, if anything infers for them."""
    if plan.rules.partner == "agent" and plan.rules.body == "robot":
        return ROBOT_VIEW
    return MIRROR_VIEW if plan.rules.partner in ("human", "agent") else None


def _roles(plan: SessionPlan) -> dict[int, list[tuple[str, Agent]]]:
    other = partner_view(plan)
    return {
        seat: [(OWN_VIEW, agent), *([(other, agent.other)] if other else [])]
        for seat, agent in zip(plan.by_seat(), Agent, strict=False)
    }
