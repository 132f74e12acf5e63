"""Hands each seat's gaze and touches to the nodes, as self's or the partner's."""

import time
from collections import deque
from dataclasses import replace
from functools import partial
from math import inf

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.protocol import SessionPlan
from hri_active_inference.messages import decode_gaze, encode, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.values import Agent, Touch

from .study_wire import MIRROR

_SEATS = (1, 2)
_SILENCE_S = 2.0
_RECENT_SAMPLES = 500


class Seats:
    """Between sessions nothing passes, and in a session only what comes from its own people."""

    def __init__(self, node: ManagedNode) -> None:
        self._node = node
        self._roles: dict[int, list[tuple[str, Agent]]] = {}  # by seat: in which view, as whom
        self._recent = {seat: deque[bytes](maxlen=_RECENT_SAMPLES) for seat in _SEATS}
        self._heard_s = dict.fromkeys(_SEATS, -inf)
        self._outputs = {
            view + topic: node.publisher(view + topic)
            for view in ("", f"{MIRROR}/")
            for topic in (*topics.GAZE.values(), topics.TOUCHES)
        }
        gaze_type = wire.topic_class(topics.GAZE[Agent.SELF])
        for seat in _SEATS:
            on_gaze, on_touch = partial(self._on_gaze, seat), partial(self._on_touch, seat)
            node.subscribe(f"seat{seat}/gaze", on_gaze, gaze_type, wire.SENSOR, raw=True)
            node.subscribe_values(f"seat{seat}/touches", on_touch)

    def check(self, plan: SessionPlan) -> None:
        """Refuse a session whose people could not be seen to look or to touch."""
        for seat in _roles(plan):
            gaze, touches = (
                self._node.resolve_topic_name(f"seat{seat}/{name}") for name in ("gaze", "touches")
            )
            if time.monotonic() - self._heard_s[seat] > _SILENCE_S:
                raise HriError(f"no gaze is coming on {gaze}; start that seat's tracker")
            if not decode_gaze(list(self._recent[seat])).valid.any():
                raise HriError(f"the gaze on {gaze} is not valid; fit and calibrate that tracker")
            if not self._node.count_publishers(touches):
                raise HriError(f"nothing publishes {touches}; start the scene")

    def route(self, plan: SessionPlan | None) -> None:
        self._roles = _roles(plan) if plan else {}

    def _on_gaze(self, seat: int, raw: bytes) -> None:
        self._recent[seat].append(raw)
        self._heard_s[seat] = time.monotonic()
        for view, agent in self._roles.get(seat, ()):
            self._outputs[view + topics.GAZE[agent]].publish(raw)

    def _on_touch(self, seat: int, touch: Touch) -> None:
        for view, agent in self._roles.get(seat, ()):
            self._outputs[view + topics.TOUCHES].publish(encode(replace(touch, who=agent)))


def _roles(plan: SessionPlan) -> dict[int, list[tuple[str, Agent]]]:
    if plan.condition != "human":
        return {plan.seat: [("", Agent.SELF)]}
    seats = {Agent.SELF: plan.seat, Agent.PARTNER: plan.seen_by_partner().seat}
    return {seat: [("", agent), (f"{MIRROR}/", agent.other)] for agent, seat in seats.items()}
