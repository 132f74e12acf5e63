"""Which object a hand touches, and which it may have touched."""

from math import inf
from typing import Any

from hri_active_inference.jit import kernel

from .boxes import Point, Records, in_box_frame, norm, plus, surface_distance
from .motion import point_of
from .state import NOTHING

_CLEARLY_NEARER_M = 0.01
_RELEASE_M = 0.025  # beyond the margin, so that a trembling hand touches once
_SLOW_M_S = 0.15
_AIMED = 0.6  # the probability of going for an object above which a quick hand is not just passing


@kernel
def measure(boxes: Records, contacts: Records, point: Point, was_lost: bool, settings: Any) -> int:
    """Update one hand's distances. Returns the box that it is on, or NOTHING if that is unclear.

    A hand that is on an object when either of them appears is touching, but makes no touch:
    nobody saw it arrive.
    """
    nearest, nearest_m, second_m = NOTHING, inf, inf
    for k in range(len(boxes)):
        box: Any = boxes[k]
        contact: Any = contacts[k]
        local = in_box_frame(box, point)
        away_m = contact.distance_m = surface_distance(box, local) if box.takeable else inf
        contact.near = away_m <= settings.near_margin_m * (1 if box.sized else 2)
        if box.takeable and not box.sized:
            away_m = norm(local) - settings.touch_radius_m + settings.touch_margin_m
        if was_lost or not contact.is_known:
            contact.touching, contact.is_known = away_m <= settings.touch_margin_m, True
        elif away_m > settings.touch_margin_m + _RELEASE_M:
            contact.touching = False
        if away_m < nearest_m:
            nearest, nearest_m, second_m = k, away_m, nearest_m
        else:
            second_m = min(second_m, away_m)
    is_clear = nearest_m <= settings.touch_margin_m and second_m - nearest_m >= _CLEARLY_NEARER_M
    return nearest if is_clear else NOTHING


@kernel
def begin_touch(box: Any, contact: Any, hand: Any, margin_m: float) -> bool:
    """Whether a hand on an object makes a new touch. One that sweeps past it makes none."""
    if contact.touching:
        return False
    velocity = point_of(hand.velocity)
    if norm(velocity) > _SLOW_M_S + 2 * hand.speed_noise:
        ahead = plus(point_of(hand.last_point), margin_m / norm(velocity), velocity)
        skims = surface_distance(box, in_box_frame(box, ahead)) > 0.6 * margin_m
        if skims or contact.probability < _AIMED:
            return False
    contact.touching = True
    return True
