"""Simulated hand paths that move as recorded reaches do.

The hand goes along a slightly bowed line with a bell-shaped speed, and lifts in an arc that starts
before it moves forward. The ranges span the two people in the public box task: reaches of 0.4 to
1.1 s, arcs of 3 to 20 cm, and contact while the hand still moves.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hri_active_inference.values import Vectors


@dataclass(frozen=True, eq=False)
class HandPath:
    """One movement, in metres, in a frame whose z points up."""

    start: Vectors
    end: Vectors
    duration_s: float
    lift_m: float = 0.0  # the arc's height above the straight line
    bow_m: float = 0.0  # how far the path bows to the left
    delay: float = 0.0  # the share of the time for which the hand only lifts
    wobble_m: tuple[float, float] = (0.0, 0.0)  # a drift in x and y while it lifts

    def at(self, seconds: ArrayLike) -> Vectors:
        """(..., 3) points at times since the start. The hand rests before and after."""
        phase = np.clip(np.asarray(seconds, np.float64) / self.duration_s, 0, 1)[..., None]
        forward = _minimum_jerk(np.clip((phase - self.delay) / (1 - self.delay), 0, 1))
        way = self.end - self.start
        left = np.array([-way[1], way[0], 0]) / max(np.hypot(way[0], way[1]), 1e-9)
        rise = way[2] * _minimum_jerk(phase) + self.lift_m * np.sin(np.pi * phase**0.9) ** 1.5
        level = forward * way * (1, 1, 0) + self.bow_m * 4 * forward * (1 - forward) * left
        level += np.sin(np.pi * np.minimum(phase / 0.6, 1)) ** 2 * (*self.wobble_m, 0)
        return np.asarray(self.start + level + rise * (0, 0, 1))


def human_reach(
    start: ArrayLike, end: ArrayLike, random: np.random.Generator, clear_m: float = 0.0
) -> HandPath:
    """A movement of random style, whose arc is at least `clear_m` high."""
    first, last = np.asarray(start, np.float64), np.asarray(end, np.float64)
    length_m = float(np.linalg.norm(last - first))
    return HandPath(
        first,
        last,
        duration_s=(0.55 + 0.8 * length_m) * random.lognormal(0, 0.2),
        lift_m=max(clear_m, random.uniform(0, 1) * min(0.6 * length_m, 0.18)),
        bow_m=random.normal(0, 0.04) * length_m,
        delay=random.uniform(0, 0.15),
        wobble_m=(random.normal(0, 0.012), random.normal(0, 0.012)),
    )


def grasp_point(
    centre: ArrayLike, size: ArrayLike, start: ArrayLike, random: np.random.Generator
) -> Vectors:
    """Where a hand from `start` ends on an upright object: high up, and towards the near side."""
    middle, half = np.asarray(centre, np.float64), np.asarray(size, np.float64) / 2
    back = (np.asarray(start) - middle) * (1, 1, 0)
    shares = 0.4 * back / max(float(np.linalg.norm(back)), 1e-9) + random.normal(0, 0.25, 3)
    shares[2] = random.uniform(0.4, 1)
    return np.asarray(middle + half * np.clip(shares, -1, 1))


def _minimum_jerk(phase: Vectors) -> Vectors:
    return phase**3 * (10 - 15 * phase + 6 * phase**2)
