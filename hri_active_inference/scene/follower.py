"""Touches, looks and claims, sample by sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hri_active_inference.parameters.scene import FollowParameters
from hri_active_inference.values import Vectors

from . import instances
from .boxes import MAX_BOXES, Box, Point, SceneError, as_point, pack
from .looks import EndedLook, expire
from .state import CONTACT, HANDS, NOTHING, SIGHT, first_state
from .steps import read_hands, read_out, step_gaze, step_hand
from .trust import GazeTrust
from .weights import WEIGHTS


class Look(NamedTuple):
    start_ns: int
    end_ns: int  # its latest sample
    object_id: str


@dataclass(frozen=True, slots=True, eq=False)
class Snapshot:
    """What holds at one moment. Each array has an entry for each of `object_ids`."""

    object_ids: tuple[str, ...]
    claim: Vectors
    """The probability that the partner is going for the object; NaN if unknown."""
    claimed: NDArray[np.bool_]
    touching: NDArray[np.bool_]
    """A hand is on the object, whether or not it was seen to arrive."""
    near: NDArray[np.bool_]
    """A hand is on the object, or so near that it may be."""
    hands_seen: int
    """While it is 0, the three flags are False and say nothing."""
    gaze_seen: bool
    look: Look | None
    """The look that is going on."""
    on: tuple[str, ...]
    """The objects that a hand is on, and clearly nearer to than to any other."""
    is_busy: bool
    """A hand is reaching, on an object, or otherwise on the move."""


class Follower:
    """Follows one partner's hands and gaze among boxes that come, go and move.

    It reads no clock. Each hand and the gaze have their own stamps; a sample that is no later than
    the last valid one of its stream is ignored.
    """

    def __init__(
        self,
        parameters: FollowParameters,
        trust: GazeTrust | None = None,
        max_boxes: int = MAX_BOXES,
    ) -> None:
        self._assumed_size_m, self._max_boxes = parameters.assumed_size_m, max_boxes
        self._places: dict[str, int] = {}
        self._object_ids: tuple[str, ...] = ()
        self._state = first_state(pack([], self._assumed_size_m), parameters)
        self.trust = trust or GazeTrust()

    @property
    def trust(self) -> GazeTrust:
        """What has been learned of this partner. Set it when the partner changes."""
        return GazeTrust(*self._state.trust[0].item())

    @trust.setter
    def trust(self, trust: GazeTrust) -> None:
        self._state.trust[0] = trust.foretold, trust.not_foretold

    def set_boxes(self, boxes: Sequence[Box]) -> Look | None:
        """Replace the scene. Returns the look that ends because its object has gone.

        An object keeps its state by its id. A new one is unknown until a hand's next sample.
        """
        self._state = self._state._replace(boxes=pack(boxes, self._assumed_size_m, self._max_boxes))
        object_ids = tuple(box.object_id for box in boxes)
        return None if object_ids == self._object_ids else self._reorder(object_ids)

    def move_box(self, object_id: str, centre: Point) -> None:
        """Move one box, if the scene has it. This is quicker than replacing them all."""
        if (index := self._places.get(object_id)) is not None:
            box = self._state.boxes[index]
            box["x"], box["y"], box["z"] = centre

    def add_hand(self, stamp_ns: int, point: ArrayLike, hand: int = 0) -> str | None:
        """Add a point of hand 0 or 1, NaN if invalid. Returns the object that it just touched."""
        if hand not in range(HANDS):
            raise SceneError(f"hand must be 0 or 1, not {hand!r}")
        touched = step_hand(*self._state, WEIGHTS, stamp_ns, hand, as_point("a hand", point))
        return None if touched == NOTHING else self._object_ids[touched]

    def add_gaze(self, stamp_ns: int, origin: ArrayLike, direction: ArrayLike) -> Look | None:
        """Add a ray, NaN if invalid. Returns the look that is now known to have ended."""
        state = self._state
        ray = as_point("a gaze origin", origin), as_point("a gaze direction", direction)
        return self._look(
            step_gaze(state.boxes, state.sights, state.gaze, state.settings, stamp_ns, *ray)
        )

    def end_lost_look(self, now_ns: int) -> Look | None:
        """End and return the look if the tracker has been silent for longer than a blink."""
        state = self._state
        return self._look(expire(state.sights, state.gaze[0], now_ns, state.settings[0]))

    def snapshot(self, now_ns: int) -> Snapshot:
        """What the samples so far say of `now_ns`. Asking changes nothing."""
        state, count = self._state, len(self._object_ids)
        claim, flags = np.empty(count), np.zeros((3, count), np.bool_)
        arrays = state.boxes, state.contacts, state.sights, state.motions, state.gaze
        hands, has_gaze = read_out(*arrays, state.settings, now_ns, claim, flags)
        *on, is_busy = read_hands(state.motions, state.reaches, state.settings, now_ns)
        names = tuple(self._object_ids[index] for index in on if index != NOTHING)
        look = self.open_look() if has_gaze else None
        return Snapshot(
            self._object_ids,
            claim,
            flags[0],
            flags[1],
            flags[2],
            hands,
            has_gaze,
            look,
            names,
            bool(is_busy),
        )

    def open_look(self) -> Look | None:
        """The look that was going on at the latest ray."""
        gaze = self._state.gaze[0]
        return self._look((gaze["looked_at"], gaze["start_ns"], gaze["end_ns"]))

    def _look(self, look: EndedLook) -> Look | None:
        index, start_ns, end_ns = look
        if index == NOTHING:
            return None
        return Look(int(start_ns), int(end_ns), self._object_ids[index])

    def _reorder(self, object_ids: tuple[str, ...]) -> Look | None:
        state, look = self._state, self.open_look()
        places = {name: index for index, name in enumerate(object_ids)}
        moved_to = np.array([places.get(name, NOTHING) for name in self._object_ids], np.int64)
        kept = moved_to != NOTHING
        contacts, sights = np.zeros((HANDS, len(places)), CONTACT), np.zeros(len(places), SIGHT)
        contacts[:, moved_to[kept]] = state.contacts[:, kept]
        sights[moved_to[kept]] = state.sights[kept]
        for field in ("looked_at", "candidate"):
            if (index := state.gaze[field][0]) != NOTHING:
                state.gaze[field] = moved_to[index]
        for hand, index in enumerate(state.reaches["on"].tolist()):
            if index != NOTHING:
                state.reaches["on"][hand] = moved_to[index]
        self._state = state._replace(contacts=contacts, sights=sights)
        self._object_ids, self._places = object_ids, places
        return look if look and look.object_id not in places else None


def warm_up() -> None:
    """Compile or load the kernels, so that the first live sample does not wait for that."""
    follower = Follower(FollowParameters())
    follower.add_gaze(0, (0, 0, 0), (1, 0, 0))
    follower.add_hand(0, (0, 0, 0))
    follower.end_lost_look(0)
    follower.snapshot(0)
    instances.warm_up()
