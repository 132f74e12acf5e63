"""Which arm positions take an object, and the rest position from which most objects are near."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from hri_active_inference.errors import ParameterError
from hri_active_inference.values import Vectors

from .grasps import UP, Grasp, Upright, grasps, placed, pointing, touches, turned
from .limb import Limb
from .mover import Mover

_TILT_COST = 0.8  # a radian of tilt is as bad as this much turning of the hand
_REST_TRIES, _REST_FINALISTS = 120, 10
_UNREACHED_S = 4.0


def ways_to(
    limb: Limb, thing: Upright, seed: Vectors, *, grips: bool
) -> Iterator[tuple[Grasp, Vectors]]:
    """Each grasp or touch that the arm can make, with its position; the least turn first."""
    if grips and limb.gripper:
        ways = grasps(thing, limb.gripper, limb.shoulder)
    else:
        ways = touches(thing, limb.gripper.tip_m(0) if limb.gripper else 0, limb.shoulder)
    now, shoulder = limb.tool_pose(seed)[:3, :3], limb.shoulder

    def turn(way: Grasp) -> float:
        cosine = ((now * way.tool[:3, :3]).sum() - 1) / 2
        return float(np.arccos(min(max(cosine, -1), 1)) + _TILT_COST * way.tilt)

    for way in sorted(ways, key=turn):
        is_near = np.linalg.norm(way.tool[:3, 3] - shoulder) <= limb.wrist_reach_m
        if is_near and (position := limb.solve(way.tool, seed)) is not None:
            yield way, position


def travel_s(limb: Limb, start: Vectors, end: Vectors) -> float:
    """A rough time, for comparing ways."""
    return float((np.abs(end - start) / limb.speed).max())


def find_rest(mover: Mover, tip: Vectors, area: Vectors, *, grips: bool) -> Vectors:
    """The clear position with the fingertips at `tip` that is quickest to reach `area` from.

    `area` is two opposite corners of a rectangle on the table.
    """
    limb, random = mover.limb, np.random.default_rng(0)
    outwards = (tip - limb.shoulder) * (1, 1, 0)
    outwards /= max(float(np.linalg.norm(outwards)), 1e-6)
    low, high = np.maximum(limb.lower, -np.pi), np.minimum(limb.upper, np.pi)
    found = []
    for _ in range(_REST_TRIES):
        tilt = random.uniform(0, 0.7)
        ahead = outwards * np.sin(tilt) - UP * np.cos(tilt)
        closing = np.cross(ahead, random.normal(size=3))
        pose = pointing(ahead, closing / np.linalg.norm(closing), tip - ahead * limb.tip_m)
        seed = low + (high - low) * random.beta(3, 3, len(low))
        position = limb.solve(pose, seed, steps=40)
        if position is not None and mover.is_clear(position):
            found.append(position)
    if not found:
        raise ParameterError(
            f"{limb.name} finds no clear rest pose above ({tip[0]:.2f}, {tip[1]:.2f}); check "
            "table_min, table_max and own_area, and that the torso is at its working height"
        )
    found.sort(
        key=lambda position: float((((2 * position - low - high) / (high - low)) ** 4).sum())
    )
    return min(found[:_REST_FINALISTS], key=lambda rest: _total_s(mover, rest, area, grips))


def _total_s(mover: Mover, rest: Vectors, area: Vectors, grips: bool) -> float:
    limb, total_s = mover.limb, 0.0
    size = np.array([0.04, 0.04, 0.09])
    if limb.gripper:
        size[:2] = min(0.04, limb.gripper.gaps_m[-1] / 2)
    for number, shares in enumerate(product((0.15, 0.85), (0.1, 0.5, 0.9))):
        centre = area[0] + (area[1] - area[0]) * (*shares, 0) + UP * size[2] / 2
        probe = Upright(placed(turned(0.6 * number), centre), size)
        clear = (q for _, q in ways_to(limb, probe, rest, grips=grips) if mover.is_clear(q))
        position = next(clear, None)
        total_s += _UNREACHED_S if position is None else travel_s(limb, rest, position)
    return total_s
