"""What looks, and the turns of the robot's head, add to the windows that rays give."""

from heapq import heappop, heappush
from itertools import count
from math import isnan

import numpy as np
from numpy.typing import NDArray

from hri_active_inference.gaze.log import NEVER
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, Glance, Look, Purpose

from .chance import OLDEST_NS
from .joint_attention_engine import JointAttentionEngine
from .responses import Responses, known_until_ns
from .window import Status

_LONGEST_TURN_AWAY_NS = to_ns(5.0)  # whatever a head says, the partner is then missed


class Attention:
    """Like the engine that it serves, it depends on stamps alone, and time must not go back."""

    def __init__(self, parameters: SynchronyParameters) -> None:
        self._joint, self._responses = JointAttentionEngine(parameters), Responses(parameters)
        self._weight = parameters.joint_weight if parameters.index == "calibrated" else 0.0
        self._delay_ns = to_ns(parameters.look_delay_s)
        self._look_timeout_ns = to_ns(parameters.look_timeout_s)
        self._gaze_timeout_ns = to_ns(parameters.gaze_timeout_s)
        self._pending: list[tuple[int, int, Look | Glance]] = []
        self._arrivals = count()
        self._partners_look: Look | None = None
        self._turn_away: Glance | None = None
        self._followed_ns: int | None = None
        self._measured_ns = NEVER

    def add(self, value: Look | Glance) -> bool:
        """Returns whether it is in time. A late one counts from the next window on."""
        if isinstance(value, Look):
            self._joint.add(value)
        heappush(self._pending, (value.stamp_ns, next(self._arrivals), value))
        return value.stamp_ns > self._measured_ns

    def join(self, rows: NDArray[np.void]) -> None:
        """Change rows of the engine, in place."""
        ends = rows["end_ns"]
        joint = self._joint.measure(ends - self._delay_ns)
        rows["joint_attention"], rows["joint_lead"] = joint.value, joint.lead
        for row, status in zip(rows, joint.status.tolist(), strict=True):
            self._advance(int(row["end_ns"]) - self._delay_ns)
            self._note_presence(row)
            if self._is_following():
                row["status"], row["value"] = self._responses.at(self._measured_ns)
                row["response"] = row["value"]
            elif self._weight:
                self._blend(row, status)

    def _advance(self, stamp_ns: int) -> None:
        self._measured_ns = stamp_ns
        while self._pending and self._pending[0][0] <= stamp_ns:
            value = heappop(self._pending)[2]
            if isinstance(value, Glance):
                self._note_glance(value)
            elif value.who is Agent.PARTNER:
                self._partners_look = value
                self._responses.look(value)

    def _note_glance(self, glance: Glance) -> None:
        if glance.purpose in (Purpose.FOLLOW, Purpose.BID):
            self._followed_ns = glance.stamp_ns
        if glance.purpose is Purpose.BID:
            self._responses.bid(glance)
        if glance.hides_partner_ns > 0:
            self._turn_away = glance

    def _is_following(self) -> bool:
        """Whether self's gaze is steered by the partner's, as far back as chance is taken from.

        The two then move together whatever the partner does, and only bids tell anything.
        """
        return self._followed_ns is not None and self._measured_ns - self._followed_ns <= OLDEST_NS

    def _blend(self, row: np.void, joint_status: int) -> None:
        rays, joint = float(row["value"]), float(row["joint_attention"])
        if not isnan(joint):
            mean = joint if isnan(rays) else (rays + self._weight * joint) / (1 + self._weight)
            row["status"], row["value"] = Status.OK, mean
        elif row["status"] == Status.MISSING:
            row["status"] = joint_status

    def _note_presence(self, row: np.void) -> None:
        end_ns, look, turn = int(row["end_ns"]), self._partners_look, self._turn_away
        if look and row["partner_seen_ns"] == NEVER:
            # A look with no limit may be the last word of a publisher that has died.
            limit_ns = end_ns if look.valid_for_ns else look.stamp_ns + self._look_timeout_ns
            row["partner_seen_ns"] = known_until_ns(look, min(end_ns, limit_ns))
        if turn and row["partner_seen_ns"] >= turn.stamp_ns - self._gaze_timeout_ns:
            away_ns = min(turn.hides_partner_ns, _LONGEST_TURN_AWAY_NS)
            row["turned_away_ns"] = min(end_ns, turn.stamp_ns + away_ns)
