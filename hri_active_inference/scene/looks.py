"""Which object a gaze ray lies on, and the looks that follow from that."""

from math import exp, inf, radians
from typing import Any

from hri_active_inference.jit import kernel

from .boxes import (
    Point,
    Records,
    dot,
    in_box_frame,
    minus,
    nearest_point,
    norm,
    plus,
    ray_entry,
    surface_distance,
    to_box_axes,
)
from .motion import fade, point_of
from .state import NOTHING

_CUE_S = 0.15
_STEADY_S = 0.04
_SACCADE_ERRORS = 3.0  # a step of this many gaze errors is followed at once
_WIDEST_MISS_ERRORS = 2.0
_HIDDEN_WEIGHT = 0.2  # not 0: with the tracker's error, the true ray may pass the nearer object
_SWITCH_RATIO = 1.3  # how much better another object must fit to take the gaze over

EndedLook = tuple[int, int, int]  # box, start_ns, end_ns


@kernel
def see(
    boxes: Records,
    sights: Records,
    gaze: Any,
    stamp_ns: int,
    origin: Point,
    direction: Point,
    settings: Any,
) -> EndedLook:
    """Add a later, valid unit ray. Returns the look that is now known to have ended, if any."""
    ended = expire(sights, gaze, stamp_ns, settings)
    step_s = (stamp_ns - gaze.seen_ns) * 1e-9
    gaze.seen_ns = stamp_ns
    error = radians(settings.gaze_error_deg)
    is_saccade = norm(minus(direction, point_of(gaze.direction))) > _SACCADE_ERRORS * error
    fade(gaze.direction, direction, 1.0 if is_saccade else 1 - exp(-step_s / _STEADY_S))
    steady = plus((0.0, 0.0, 0.0), 1 / norm(point_of(gaze.direction)), point_of(gaze.direction))

    best, total, on_objects = _weigh(boxes, sights, origin, steady, error)
    share = 1 - exp(-min(step_s, _CUE_S) / _CUE_S)
    for k in range(len(boxes)):
        sight: Any = sights[k]
        present = on_objects * sight.weight / total if sight.weight > 0 else 0.0
        sight.cue += share * (present - sight.cue)
        if sight.cue < 1e-9:  # denormal numbers are slow
            sight.cue = 0.0

    for held in (gaze.looked_at, gaze.candidate):
        if held != NOTHING and _SWITCH_RATIO * sights[held]["weight"] > sights[best]["weight"]:
            best = held
            break
    changed = _advance(gaze, best, stamp_ns, settings)
    return changed if ended[0] == NOTHING else ended


@kernel
def expire(sights: Records, gaze: Any, now_ns: int, settings: Any) -> EndedLook:
    """End the look, and forget the cues, if gaze has been lost for longer than a blink."""
    if (now_ns - gaze.seen_ns) * 1e-9 <= settings.blink_s:
        return NOTHING, 0, 0
    ended = gaze.looked_at, gaze.start_ns, gaze.end_ns
    gaze.looked_at = gaze.candidate = NOTHING
    for k in range(len(sights)):
        sights[k]["cue"] = 0.0
    return ended


@kernel
def _weigh(
    boxes: Records, sights: Records, origin: Point, direction: Point, error: float
) -> tuple[int, float, float]:
    """Set how well each box fits the ray.

    Returns the best box, the sum of the weights, and the probability that the ray is on any box.
    """
    first_hit_m, on_objects = inf, 0.0
    for k in range(len(boxes)):
        box: Any = boxes[k]
        sight: Any = sights[k]
        sight.weight = 0.0
        to_centre = minus((box.x, box.y, box.z), origin)
        depth_m, radius_m = dot(to_centre, direction), norm((box.hx, box.hy, box.hz))
        off_centre_m = norm(plus(to_centre, -max(depth_m, 0.0), direction))
        if off_centre_m > radius_m + _WIDEST_MISS_ERRORS * error * (abs(depth_m) + radius_m):
            continue
        eye, ray = in_box_frame(box, origin), to_box_axes(box, direction)
        if surface_distance(box, eye) <= 0:  # the looker's own face
            continue
        sight.depth_m, miss = ray_entry(box, eye, ray), 0.0
        first_hit_m = min(first_hit_m, sight.depth_m)
        if sight.depth_m == inf:
            sight.depth_m, miss = _passing(box, eye, ray, depth_m)
        if miss <= _WIDEST_MISS_ERRORS * error:
            fit = exp(-0.5 * (miss / error) ** 2)
            on_objects = max(on_objects, fit)
            # Among objects that the error cannot tell apart, people look at the middle of one.
            spread = (radius_m / 2) ** 2 + (error * depth_m) ** 2
            sight.weight = fit * (0.2 + exp(-0.5 * off_centre_m**2 / spread))
    best, most, total = NOTHING, 0.0, 0.0
    for k in range(len(boxes)):
        sight = sights[k]
        if sight.depth_m > first_hit_m:
            sight.weight *= _HIDDEN_WEIGHT
        total += sight.weight
        if sight.weight > most:
            best, most = k, sight.weight
    return best, total, on_objects


@kernel
def _passing(box: Any, eye: Point, ray: Point, depth_m: float) -> tuple[float, float]:
    """Where along it, and by what angle, a ray in the box's frame misses the box."""
    for _ in range(3):  # from the ray to the box and back, closing in on the narrowest gap
        corner = nearest_point(box, plus(eye, depth_m, ray))
        depth_m = max(dot(minus(corner, eye), ray), 1e-6)
    return depth_m, surface_distance(box, plus(eye, depth_m, ray)) / depth_m


@kernel
def _advance(gaze: Any, target: int, stamp_ns: int, settings: Any) -> EndedLook:
    ended = NOTHING, 0, 0
    if target != gaze.candidate:
        gaze.candidate, gaze.candidate_ns = target, stamp_ns
    if target != gaze.looked_at:
        has_stayed = (stamp_ns - gaze.candidate_ns) * 1e-9 >= settings.min_look_s
        if has_stayed or (stamp_ns - gaze.end_ns) * 1e-9 > settings.blink_s + settings.min_look_s:
            ended = gaze.looked_at, gaze.start_ns, gaze.end_ns
            gaze.looked_at, gaze.start_ns = target if has_stayed else NOTHING, gaze.candidate_ns
    if target == gaze.looked_at:
        gaze.end_ns = stamp_ns
    return ended
