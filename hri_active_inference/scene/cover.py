"""Why the detector may miss an object that still lies there."""

from math import dist, hypot, isfinite

import numpy as np

from hri_active_inference.stamps import to_ns

from .boxes import Point
from .instances import Instance
from .motion import NEVER_NS
from .showings import Showings
from .view import Arm, View, behind_arms

_ROBOT_HANDS_NS = to_ns(0.5)  # how long their last known places hold
_SETTING_OFF_NS = to_ns(0.5)  # an arm hides nothing new this soon after it starts
_GRASP_M = 0.15
_SAME_PLACE_M = 0.05
_ARM_M = 0.5


class Cover:
    def __init__(self, showings: Showings) -> None:
        self._showings = showings
        self._robot_hands: list[Point] = []
        self._robot_hands_ns = NEVER_NS

    def set_robot_hands(self, stamp_ns: int, points: list[Point]) -> None:
        if points and all(isfinite(x) for point in points for x in point):
            self._robot_hands, self._robot_hands_ns = points, stamp_ns

    def robot_hands(self, now_ns: int) -> list[Point]:
        return self._robot_hands if now_ns - self._robot_hands_ns <= _ROBOT_HANDS_NS else []

    def note_seen(self, instance: Instance, now_ns: int) -> None:
        """Without this, a hand at rest could seem to hide an empty place for ever."""
        instance.seen_past.extend(self.robot_hands(now_ns))

    def is_in_robots_grasp(self, place: Point, now_ns: int) -> bool:
        return any(dist(hand, place) <= _GRASP_M for hand in self.robot_hands(now_ns))

    def are_hidden(
        self,
        missed: list[Instance],
        now_ns: int,
        view: View | None,
        partner_hands: list[Point],
        partner_eyes: Point | None,
    ) -> list[bool]:
        robot_hands = self.robot_hands(now_ns)
        if not robot_hands and self._is_robot_moving(now_ns):
            return [True] * len(missed)  # its arm may be anywhere
        arms: list[Arm] = [(hand, _shoulder(hand, partner_eyes)) for hand in partner_hands]
        places = np.array([instance.place for instance in missed])
        radii_m = np.array([max(instance.size) / 2 for instance in missed])
        hidden: list[bool] = behind_arms(places, radii_m, view, arms).tolist()
        for hand in robot_hands:
            behind = behind_arms(places, radii_m, view, [(hand, (0.0, 0.0, hand[2]))])
            for index in np.flatnonzero(behind).tolist():
                clear = missed[index].seen_past
                hidden[index] |= all(dist(hand, other) > _SAME_PLACE_M for other in clear)
        if view:
            # What was seen from here can be seen from here, whatever the field of view is set to.
            for index in np.flatnonzero(~view.covers(places)).tolist():
                hidden[index] = hidden[index] or not view.is_same(missed[index].seen_from)
        return hidden

    def _is_robot_moving(self, now_ns: int) -> bool:
        return any(
            each.started_ns is not None
            and each.started_ns + _SETTING_OFF_NS < now_ns < each.arm_back_ns
            for each in self._showings
        )


def _shoulder(hand: Point, eyes: Point | None) -> Point:
    """Below the partner's eyes, or else on the far side of their hand from the robot."""
    if eyes:
        return eyes[0], eyes[1], max(eyes[2] - 0.25, hand[2])
    scale = 1 + _ARM_M / (hypot(*hand[:2]) + 1e-9)
    return scale * hand[0], scale * hand[1], hand[2] + _ARM_M / 2
