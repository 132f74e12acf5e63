"""One sample's work. `Follower` calls these kernels one at a time, and `follow` in a loop."""

from math import exp, isfinite, nan
from typing import Any

from hri_active_inference.jit import kernel
from hri_active_inference.values import Vectors

from .boxes import Point, Records, norm, plus
from .claims import anticipate
from .looks import EndedLook, expire, see
from .motion import has_moved, point_of, track
from .state import HANDS, NOTHING
from .touches import begin_touch, measure
from .trust import counted, trust_of

# In recorded free play, about a quarter of the looks at a toy lead to taking it.
_TAKEN_AFTER_LOOK = 0.25
_SET_OFF, _AT_REST = 0.6, 0.3  # the probabilities of any reach between which one begins and ends
_STEADY_S = 0.03  # a reach's first centimetres can point anywhere for a moment
_BUSY_M_S = 0.2
_FARTHEST_M = 1e9


@kernel
def step_gaze(
    boxes: Records,
    sights: Records,
    gaze: Records,
    settings: Records,
    stamp_ns: int,
    origin: Point,
    direction: Point,
) -> EndedLook:
    if stamp_ns <= gaze[0]["seen_ns"]:
        return NOTHING, 0, 0
    length = norm(direction)
    if not (norm(origin) < _FARTHEST_M and isfinite(length) and length > 1e-9):
        return expire(sights, gaze[0], stamp_ns, settings[0])
    unit = plus((0.0, 0.0, 0.0), 1 / length, direction)
    return see(boxes, sights, gaze[0], stamp_ns, origin, unit, settings[0])


@kernel
def step_hand(
    boxes: Records,
    all_contacts: Records,
    sights: Records,
    motions: Records,
    reaches: Records,
    gaze: Records,
    trust: Records,
    all_settings: Records,
    weights: Vectors,
    stamp_ns: int,
    hand: int,
    point: Point,
) -> int:
    """Takes the fields of a `State` first. Returns the box just touched, or NOTHING."""
    motion: Any = motions[hand]
    settings: Any = all_settings[0]
    counts: Any = trust[0]
    if stamp_ns <= motion.seen_ns or not norm(point) < _FARTHEST_M:
        return NOTHING
    contacts = all_contacts[hand]
    step_s = (stamp_ns - motion.seen_ns) * 1e-9
    was_lost = track(motion, stamp_ns, point, settings.hand_gap_s)
    touched = measure(boxes, contacts, point, was_lost, settings)
    has_gaze = (stamp_ns - gaze[0]["seen_ns"]) * 1e-9 <= settings.blink_s
    trusted = trust_of(counts.foretold, counts.not_foretold) if has_gaze else 0.0
    reaching = anticipate(boxes, contacts, sights, motion, trusted, weights)
    margin_m, nearest = settings.touch_margin_m, touched
    if touched != NOTHING and not begin_touch(boxes[touched], contacts[touched], motion, margin_m):
        touched = NOTHING
    _claim(contacts, motion, step_s, was_lost, settings.claim_threshold)

    reach: Any = reaches[hand]
    reach.on = nearest if nearest != NOTHING and contacts[nearest]["touching"] else NOTHING
    if was_lost or reaching < _AT_REST:
        reach.is_under_way = reach.has_cue = False
    elif reaching > _SET_OFF and not reach.is_under_way:
        reach.is_under_way, reach.has_cue = True, has_gaze
        for k in range(len(boxes)):
            contacts[k]["cue_at_start"] = sights[k]["cue"]
    if touched != NOTHING and reach.has_cue:
        reach.has_cue = False
        _learn(boxes, contacts, touched, counts)
    return touched


@kernel
def _claim(contacts: Records, motion: Any, step_s: float, was_lost: bool, threshold: float) -> None:
    share = 1.0 if was_lost else 1 - exp(-step_s / _STEADY_S)
    is_moving = has_moved(motion)
    for k in range(len(contacts)):
        contact: Any = contacts[k]
        contact.claim += share * (contact.probability - contact.claim)
        if contact.touching:
            contact.claim = 1.0
        elif contact.claim < 1e-30:  # denormal numbers are slow
            contact.claim = 0.0
        stays = contact.claimed and not was_lost and contact.claim > threshold / 2
        contact.claimed = stays or contact.touching or (is_moving and contact.claim > threshold)


@kernel
def _learn(boxes: Records, contacts: Records, touched: int, counts: Any) -> None:
    objects, all_cues = 0, 0.0
    for k in range(len(boxes)):
        if boxes[k]["takeable"]:
            objects, all_cues = objects + 1, all_cues + contacts[k]["cue_at_start"]
    counts.foretold, counts.not_foretold = counted(
        counts.foretold, counts.not_foretold, contacts[touched]["cue_at_start"], all_cues, objects
    )


@kernel
def read_hands(
    motions: Records, reaches: Records, settings: Records, now_ns: int
) -> tuple[int, int, bool]:
    """The box that each hand is on, or NOTHING, and whether either hand is busy."""
    first, second, is_busy = NOTHING, NOTHING, False
    for hand in range(HANDS):
        motion: Any = motions[hand]
        reach: Any = reaches[hand]
        if (now_ns - motion.seen_ns) * 1e-9 <= settings[0]["hand_gap_s"]:
            first, second = (reach.on, second) if hand == 0 else (first, reach.on)
            is_quick = norm(point_of(motion.velocity)) > _BUSY_M_S + 3 * motion.speed_noise
            is_busy |= reach.on != NOTHING or (
                has_moved(motion) and (is_quick or reach.is_under_way)
            )
    return first, second, is_busy


@kernel
def read_out(
    boxes: Records,
    contacts: Records,
    sights: Records,
    motions: Records,
    gaze: Records,
    settings: Records,
    now_ns: int,
    claim: Vectors,
    flags: Any,
) -> tuple[int, bool]:
    """Fill `claim` (k,) and the zeroed `flags` (3, k): claimed, touching and near.

    Returns how many hands are seen, and whether gaze is. It changes no state.
    """
    has_gaze = (now_ns - gaze[0]["seen_ns"]) * 1e-9 <= settings[0]["blink_s"]
    hands, claim[:] = 0, nan
    for hand in range(HANDS):
        if (now_ns - motions[hand]["seen_ns"]) * 1e-9 > settings[0]["hand_gap_s"]:
            continue
        for k in range(len(boxes)):
            contact: Any = contacts[hand, k]
            if contact.is_known and not contact.claim <= claim[k]:  # true against NaN too
                claim[k] = contact.claim
            flags[0, k] |= contact.claimed
            flags[1, k] |= contact.touching
            flags[2, k] |= contact.near or contact.touching
        hands += 1
    if hands == 0 and has_gaze:
        for k in range(len(boxes)):
            claim[k] = _TAKEN_AFTER_LOOK * sights[k]["cue"] * boxes[k]["takeable"]
    return hands, has_gaze
