"""The probability that a hand is going for each object.

    P(k) = which(k) · whether(k),    which = softmax(score(k) + log gaze_prior(k))

One small network gives `score` and `whether` from the cues of the hand's motion towards object k.
It sees one object at a time, and only distances and angles from the vertical, so neither the number
of objects nor the frame matters. Gaze moves probability between objects, and starts no reach.
"""

from math import exp, inf, log
from typing import Any

import numpy as np

from hri_active_inference.jit import inlined, kernel
from hri_active_inference.values import Vectors

from .boxes import Point, Records, from_box_axes, in_box_frame, minus, nearest_point, norm, plus
from .motion import point_of
from .trust import gaze_prior

CUES = 15
ARM_LENGTH_M = 1.2  # an object further from the hand is not being reached for


@inlined
def _along_and_across(vector: Point, x: float, y: float) -> tuple[float, float]:
    """A vector's level parts, along and across the unit direction (x, y)."""
    return vector[0] * x + vector[1] * y, abs(vector[1] * x - vector[0] * y)


@inlined
def _misdirection(along: float, across: float, noise: float) -> float:
    """Grows sharply with the angle off the way to the object; 0 for motion within the noise."""
    square = along**2 + across**2
    cosine = along / (square**0.5 + 1e-9)
    return float(square / (square + noise**2) * log(1 + 60 * (1 - cosine)) / 2)


@inlined
def _squashed(value: float, scale: float) -> float:
    return 2 * value / (abs(value) + scale)


@kernel
def write_cues(cues: Vectors, hand: Any, box: Any) -> None:
    """The cues of one `MOTION` record for one box, each of about unit size."""
    position, velocity = point_of(hand.position), point_of(hand.velocity)
    local = in_box_frame(box, position)
    nearest = nearest_point(box, local)
    # People aim between an object's middle and its nearest side.
    way = from_box_axes(box, plus(plus((0.0, 0.0, 0.0), 0.3, nearest), -1.0, local))
    level_m = (way[0] ** 2 + way[1] ** 2) ** 0.5 + 1e-9
    x, y, radius_m = way[0] / level_m, way[1] / level_m, (box.hx + box.hy + box.hz) / 3
    trail = minus(position, point_of(hand.trail))
    change = minus(velocity, point_of(hand.earlier_velocity))
    noise, speed = 0.03 + 2 * hand.speed_noise, norm(velocity)
    along, across = _along_and_across(velocity, x, y)
    came_along, came_across = _along_and_across(trail, x, y)

    cues[0] = log(norm(minus(local, nearest)) + 0.02) + 1.5
    cues[1] = _squashed(level_m, 0.3) - 1
    cues[2] = _squashed(-way[2], 0.2)
    cues[3] = 3 * radius_m / (radius_m + level_m) - 1
    cues[4] = 2 * speed**2 / (speed**2 + 4 * noise**2) - 1
    cues[5] = _squashed(along, 0.3 + noise)
    cues[6] = _squashed(across, 0.1 + noise)
    cues[7] = _squashed(velocity[2], 0.3 + noise)
    cues[8] = _misdirection(along, across, noise)
    cues[9] = _squashed(came_along, 0.08)
    cues[10] = _squashed(came_across, 0.03)
    cues[11] = _squashed(trail[2], 0.05)
    cues[12] = _misdirection(came_along, came_across, 0.15 * noise)
    cues[13] = _squashed(_along_and_across(change, x, y)[0], 0.2 + noise)
    cues[14] = _squashed(change[2], 0.2 + noise)


@kernel
def _network(cues: Vectors, weights: Vectors) -> tuple[float, float]:
    """The score, and the log-odds of a reach. `weights.py` explains the rows."""
    score = reaching = 0.0
    for unit in range(len(weights)):
        total = weights[unit, CUES]
        for index in range(CUES):
            total += weights[unit, index] * cues[index]
        active = max(total, 0.0)
        score += weights[unit, CUES + 1] * active
        reaching += weights[unit, CUES + 2] * active
    return score, reaching


@kernel
def anticipate(
    boxes: Records, contacts: Records, sights: Records, hand: Any, trust: float, weights: Vectors
) -> float:
    """Set one hand's probability for each object. Returns their sum."""
    cues = np.empty(CUES)
    objects, all_cues, best = 0, 0.0, -inf
    for k in range(len(boxes)):
        contact: Any = contacts[k]
        contact.probability, contact.score = 0.0, -inf
        if contact.distance_m <= ARM_LENGTH_M:
            write_cues(cues, hand, boxes[k])
            contact.score, reaching = _network(cues, weights)
            contact.probability = 1 / (1 + exp(-reaching))
            objects, all_cues = objects + 1, all_cues + sights[k]["cue"]
            best = max(best, contact.score)
    if objects == 0:
        return 0.0
    total = reaching = 0.0
    for k in range(len(boxes)):
        contact = contacts[k]
        which = exp(contact.score - best) * gaze_prior(trust, sights[k]["cue"], all_cues, objects)
        contact.probability *= which
        total += which
    for k in range(len(boxes)):
        contact = contacts[k]
        contact.probability /= total
        reaching += contact.probability
    return reaching
