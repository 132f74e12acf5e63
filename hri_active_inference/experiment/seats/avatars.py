"""Tells each seat where its partner looks and reaches, for it to draw them."""

import numpy as np

from hri_active_inference.experiment.protocol import HAND_REST_M, SessionPlan
from hri_active_inference.gaze import GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.messages import decode_gaze
from hri_active_inference.synchrony.own_axes import OwnAxes
from hri_active_inference.values import Agent

from .messages import PartnerPose, Vector
from .routing import Seats

_AVATAR_REST_M = (0.25, 0.17, -0.18)  # from the cross; where scene/avatar.js rests a hand


def has_avatar(plan: SessionPlan) -> bool:
    return plan.rules.partner != "none" and plan.rules.body == "screen"


class Avatars:
    """Set `machine_gaze` and `machine_hand` to the bot node's newest."""

    def __init__(self, seats: Seats) -> None:
        self._seats = seats
        self._own_axes = {seat: OwnAxes() for seat in seats.screens}
        self.machine_gaze: bytes | None = None
        self.machine_hand: tuple[float, float, float] | None = None

    def send(self, plan: SessionPlan, size_m: float) -> None:
        """`size_m` is that of the newest object."""
        for seat in plan.by_seat() if has_avatar(plan) else ():
            if not (screen := self._seats.screens[seat]).is_present:
                continue
            if plan.rules.partner == "human":
                message, hand = self._seats.newest_gaze.get(3 - seat), self._hand_of(3 - seat)
            else:
                message, hand = self.machine_gaze, self._machine_hand(plan, size_m)
            gaze = decode_gaze([message] if message else [])
            gaze = self._own_axes[seat].follow(Agent.SELF, gaze)
            # A tracker's own `head_direction` is in a frame that a seat does not know.
            head = _only(gaze, "head_direction") if gaze.frame_id == f"seat{3 - seat}" else ()
            screen.send(PartnerPose(gaze=_only(gaze, "direction"), head=head, hand=hand))

    def _hand_of(self, seat: int) -> Vector:
        """As it is seen from across the table."""
        pose = self._seats.screens[seat].pose
        return (-pose.hand[0], -pose.hand[1], pose.hand[2]) if pose and pose.hand else ()

    def _machine_hand(self, plan: SessionPlan, size_m: float) -> Vector:
        """It rests where a person's does, and goes to the object's side, where none hides it."""
        if self.machine_hand is None:
            return ()
        hand = np.subtract(self.machine_hand, plan.rules.timing.scene_position)
        withdrawn = np.clip(hand[0] / HAND_REST_M[0], 0, 1)
        x, y, z = hand + withdrawn * np.subtract(_AVATAR_REST_M, HAND_REST_M)
        return x, y + (1 - withdrawn) * size_m / 2, z


def _only(gaze: GazeStream, channel: str) -> Vector:
    for x, y, z in axes.unit(gaze.channel(channel)).round(4).tolist():
        if abs(x) <= 1:  # NaN is not
            return x, y, z
    return ()
