"""Touches, looks and claims of a whole recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hri_active_inference.jit import kernel
from hri_active_inference.parameters.scene import FollowParameters
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.values import Stamps, Vectors

from .boxes import Box, SceneError, pack
from .motion import point_of
from .state import HANDS, NOTHING, State, first_state
from .steps import read_out, step_gaze, step_hand
from .trust import GazeTrust
from .weights import WEIGHTS

_LATEST_S = 4e9  # stamps, and their differences from "never", are 64-bit nanoseconds


@dataclass(frozen=True, eq=False)
class Followed:
    """The arrays are (samples, boxes), and are named as in `Snapshot`. Times are in seconds."""

    claim: Vectors
    claimed: NDArray[np.bool_]
    touching: NDArray[np.bool_]
    near: NDArray[np.bool_]
    touches: list[tuple[float, str]]
    looks: list[tuple[float, float, str]]
    trust: GazeTrust
    """What had been learned of the partner by the end."""


def follow(
    t: ArrayLike,
    boxes: Sequence[Box],
    hand: ArrayLike | None = None,
    gaze_origin: ArrayLike | None = None,
    gaze_direction: ArrayLike | None = None,
    trust: GazeTrust | None = None,
    **params: Any,
) -> Followed:
    """What a `Follower` would have said at each sample, given its gaze and then its hands.

    `t` is seconds. `hand` is (n, 3), or (n, 2, 3) for both hands. The gaze arrays are (n, 3), and
    one origin may stand for all. NaN marks what is invalid. `params` are `FollowParameters`.
    """
    parameters = FollowParameters(**params)
    seconds = _seconds(t)
    count, stamps_ns = len(seconds), np.rint(seconds * NS_PER_S).astype(np.int64)
    state = first_state(pack(boxes, parameters.assumed_size_m), parameters)
    if trust:
        state.trust[0] = trust.foretold, trust.not_foretold
    hands, rays = _hands(hand, count), _rays(gaze_origin, gaze_direction, count)

    claim, flags = np.empty((count, len(boxes))), np.zeros((count, 3, len(boxes)), np.bool_)
    touched, ended = np.full((count, HANDS), NOTHING), np.full((count + 1, 3), NOTHING)
    _run(state, WEIGHTS, stamps_ns, hands, rays, claim, flags, touched, ended)
    ended[-1] = state.gaze[["looked_at", "start_ns", "end_ns"]][0].item()

    def seconds_at(stamp_ns: int) -> float:
        return float(seconds[np.searchsorted(stamps_ns, stamp_ns)])

    return Followed(
        claim=claim,
        claimed=flags[:, 0],
        touching=flags[:, 1],
        near=flags[:, 2],
        touches=[
            (float(seconds[sample]), boxes[touched[sample, which]].object_id)
            for sample, which in np.argwhere(touched != NOTHING)
        ],
        looks=[
            (seconds_at(start_ns), seconds_at(end_ns), boxes[index].object_id)
            for index, start_ns, end_ns in ended[ended[:, 0] != NOTHING]
        ],
        trust=GazeTrust(*state.trust[0].item()),
    )


@kernel
def _run(
    state: State,
    weights: Vectors,
    stamps_ns: Stamps,
    hands: Vectors,
    rays: Vectors,
    claim: Vectors,
    flags: NDArray[np.bool_],
    touched: NDArray[np.int64],
    ended: NDArray[np.int64],
) -> None:
    boxes, contacts, sights, motions, reaches, gaze, trust, settings = state
    arrays = boxes, contacts, sights, motions, reaches, gaze, trust, settings  # a plain tuple
    for i, stamp_ns in enumerate(stamps_ns):
        if len(rays):
            origin, direction = point_of(rays[i, 0]), point_of(rays[i, 1])
            look = step_gaze(boxes, sights, gaze, settings, stamp_ns, origin, direction)
            ended[i, 0], ended[i, 1], ended[i, 2] = look
        for hand in range(hands.shape[1]):
            touched[i, hand] = step_hand(*arrays, weights, stamp_ns, hand, point_of(hands[i, hand]))
        read_out(boxes, contacts, sights, motions, gaze, settings, stamp_ns, claim[i], flags[i])


def _numbers(name: str, values: ArrayLike) -> Vectors:
    try:
        return np.array(values, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise SceneError(f"{name} must be an array of numbers: {error}") from None


def _seconds(t: ArrayLike) -> Vectors:
    seconds = _numbers("t", t)
    if seconds.ndim != 1 or not (np.abs(seconds) < _LATEST_S).all():
        raise SceneError(f"t must be (n,) finite times in seconds, below {_LATEST_S:g}")
    for index in np.flatnonzero(np.diff(seconds) < 0):
        raise SceneError(
            f"t goes back from {seconds[index]} s to {seconds[index + 1]} s; sort the samples"
        )
    return seconds


def _hands(hand: ArrayLike | None, count: int) -> Vectors:
    if hand is None:
        return np.empty((count, 0, 3))
    points = _numbers("hand", hand)
    if points.shape not in ((count, 3), (count, 1, 3), (count, HANDS, 3)):
        raise SceneError(f"hand must be ({count}, 3) or ({count}, 2, 3), not {points.shape}")
    return points[:, None].copy() if points.ndim == 2 else points


def _rays(origin: ArrayLike | None, direction: ArrayLike | None, count: int) -> Vectors:
    if origin is None and direction is None:
        return np.empty((0, 2, 3))
    if origin is None or direction is None:
        raise SceneError("give both gaze_origin and gaze_direction, or neither")
    origins, directions = _numbers("gaze_origin", origin), _numbers("gaze_direction", direction)
    if directions.shape != (count, 3) or origins.shape not in ((count, 3), (3,)):
        raise SceneError(
            f"gaze_origin and gaze_direction must be ({count}, 3); "
            f"they are {origins.shape} and {directions.shape}"
        )
    rays = np.empty((count, 2, 3))
    rays[:, 0], rays[:, 1] = origins, directions
    return rays
