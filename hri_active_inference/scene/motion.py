"""A hand's motion, from noisy points at any rate.

A constant-velocity Kalman filter measures the tracker's noise as it goes, so it answers quickly
to a clean tracker and steadily to a noisy one.
"""

from math import exp, sqrt
from typing import Any

import numpy as np

from hri_active_inference.jit import inlined, kernel

from .boxes import Point, dot, minus, norm, plus

NEVER_NS = -(2**62)
_ACCELERATION_DENSITY = 0.1  # m²/s³
_FIRST_NOISE_M, _LEAST_NOISE_M, _MOST_NOISE_M = 0.004, 0.001, 0.03
_NOISE_MEMORY_S = 1.5
_CLEAR_DEVIATIONS = 5.0
_TRAIL_S = 0.35
_EARLIER_VELOCITY_S = 0.1
_FASTEST_M_S, _JUMP_M = 5.0, 0.15  # anything quicker is a glitch, or the tracker swapping hands

_VECTORS = ("position", "velocity", "earlier_velocity", "trail", "last_point", "last_slope")
MOTION = np.dtype(
    [
        ("seen_ns", np.int64),
        ("samples", np.int64),  # since the hand was last found
        *((name, np.float64, 3) for name in _VECTORS),
        *((name, np.float64) for name in ("var_p", "cov_pv", "var_v", "last_step_s")),
        ("noise_var", np.float64),  # of one coordinate of a point
        ("noise_samples", np.int64),
        ("speed_noise", np.float64),  # about the speed that a resting hand seems to have
    ],
    align=True,
)


@inlined
def point_of(array: Any) -> Point:
    return array[0], array[1], array[2]


@inlined
def store(array: Any, point: Point) -> None:
    array[0], array[1], array[2] = point


@inlined
def fade(array: Any, towards: Point, share: float) -> None:
    store(array, plus(point_of(array), share, minus(towards, point_of(array))))


@kernel
def track(hand: Any, stamp_ns: int, point: Point, gap_s: float) -> bool:
    """Add a later, finite point to a `MOTION` record. True if the hand had been lost."""
    step_s = (stamp_ns - hand.seen_ns) * 1e-9
    was_lost: bool = step_s > gap_s
    moved = minus(point, point_of(hand.last_point))
    if was_lost or norm(moved) > _JUMP_M + _FASTEST_M_S * step_s:
        _restart(hand, point)
        was_lost = True
    else:
        _measure_noise(hand, plus((0.0, 0.0, 0.0), 1 / step_s, moved), step_s)
        _filter(hand, point, step_s)
    hand.seen_ns = stamp_ns
    hand.samples += 1
    store(hand.last_point, point)
    return was_lost


@inlined
def has_moved(hand: Any) -> bool:
    """Whether the hand has lately gone further than the tracker's noise explains."""
    travel = minus(point_of(hand.position), point_of(hand.trail))
    return bool(dot(travel, travel) > _CLEAR_DEVIATIONS**2 * hand.noise_var)


@kernel
def _restart(hand: Any, point: Point) -> None:
    if hand.noise_samples == 0:
        hand.noise_var = _FIRST_NOISE_M**2
    store(hand.position, point)
    store(hand.trail, point)
    store(hand.velocity, (0.0, 0.0, 0.0))
    store(hand.earlier_velocity, (0.0, 0.0, 0.0))
    hand.var_p, hand.cov_pv, hand.var_v = hand.noise_var, 0.0, 0.01
    hand.samples = 0


@kernel
def _measure_noise(hand: Any, slope: Point, step_s: float) -> None:
    """From how far each point lies off the line through the two before it."""
    is_slow = norm(point_of(hand.velocity)) < 0.1 + 3 * hand.speed_noise
    if hand.samples >= 2 and (is_slow or step_s < 0.02):  # else the hand's own turns would count
        bend, ratio = minus(slope, point_of(hand.last_slope)), step_s / hand.last_step_s
        variance = dot(bend, bend) * step_s**2 / 3 / (1 + (1 + ratio) ** 2 + ratio**2)
        hand.noise_samples += 1
        share = max(1 / (hand.noise_samples + 1), step_s / _NOISE_MEMORY_S)
        variance = hand.noise_var + share * (min(variance, 5 * hand.noise_var) - hand.noise_var)
        hand.noise_var = min(max(variance, _LEAST_NOISE_M**2), _MOST_NOISE_M**2)
    store(hand.last_slope, slope)
    hand.last_step_s = step_s


@kernel
def _filter(hand: Any, point: Point, step_s: float) -> None:
    gained = _ACCELERATION_DENSITY * step_s
    var_p = hand.var_p + step_s * (2 * hand.cov_pv + step_s * (hand.var_v + gained / 3))
    cov_pv = hand.cov_pv + step_s * (hand.var_v + gained / 2)
    gain_p, gain_v = var_p / (var_p + hand.noise_var), cov_pv / (var_p + hand.noise_var)
    hand.var_p, hand.cov_pv = (1 - gain_p) * var_p, (1 - gain_p) * cov_pv
    hand.var_v += gained - gain_v * cov_pv
    hand.speed_noise = gain_v * sqrt(hand.noise_var)

    before, velocity_before = point_of(hand.position), point_of(hand.velocity)
    expected = plus(before, step_s, velocity_before)
    surprise = minus(point, expected)
    position, velocity = plus(expected, gain_p, surprise), plus(velocity_before, gain_v, surprise)
    store(hand.position, position)
    store(hand.velocity, velocity)
    # Fading towards the middle of the step gives the same lag at every rate.
    fade(hand.trail, _middle(before, position), 1 - exp(-step_s / _TRAIL_S))
    share = 1 - exp(-step_s / _EARLIER_VELOCITY_S)
    fade(hand.earlier_velocity, _middle(velocity_before, velocity), share)


@inlined
def _middle(a: Point, b: Point) -> Point:
    return plus(a, 0.5, minus(b, a))
