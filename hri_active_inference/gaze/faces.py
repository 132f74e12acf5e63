"""Which of the faces that a camera sees is the partner."""

import math
from collections.abc import Mapping

from hri_active_inference.values import Vectors

_MAX_BYSTANDERS = 1000
_SEAT_PICTURES = 500  # the partner's usual place is their mean over about so many
SAME_HEAD_M = 0.12  # two ids this close are one face, as when an id outlives its last picture


class PartnerFace:
    """The partner is the named face, or else the first that is seen alone.

    Ids lapse whenever a face is lost. A new id takes over only if it is the one face within
    `same_place_m` of where the partner last was, and was never seen beside the partner.
    """

    def __init__(self, face_id: str = "", *, same_place_m: float = 0.4) -> None:
        self.face_id = face_id
        self.problem = ""  # why the last choice found nobody
        self._same_place_m = same_place_m
        self._place: Vectors | None = None
        self._seat: Vectors | None = None
        self.pictures = 0  # in which the partner was found
        self._bystanders: dict[str, None] = {}  # oldest first

    def choose(self, positions: Mapping[str, Vectors]) -> str | None:
        """The partner among the faces now seen, given their positions in a fixed frame."""
        candidates = self._candidates(positions)
        if len(candidates) != 1:
            self.problem = self._why_nobody(sorted(positions))
            return None
        self.face_id, self.problem = candidates[0], ""
        self._place = positions[self.face_id]
        self.pictures += 1
        seat = self._place if self._seat is None else self._seat
        self._seat = seat + (self._place - seat) / min(self.pictures, _SEAT_PICTURES)
        for face, position in positions.items():
            if math.dist(position, self._place) > SAME_HEAD_M:
                self._bystanders[face] = None
        while len(self._bystanders) > _MAX_BYSTANDERS:
            del self._bystanders[next(iter(self._bystanders))]
        return self.face_id

    def vacate(self) -> None:
        """The partner has left. Anyone may now take over where they usually were."""
        self._place = self._seat
        self._bystanders.clear()

    @property
    def bystanders(self) -> list[str]:
        """The faces that were seen beside the partner."""
        return list(self._bystanders)

    def _candidates(self, positions: Mapping[str, Vectors]) -> list[str]:
        if self.face_id in positions:
            return [self.face_id]
        if self._place is None:
            return [] if self.face_id else list(positions)
        return [
            face
            for face, position in positions.items()
            if face not in self._bystanders
            if math.dist(position, self._place) <= self._same_place_m
        ]

    def _why_nobody(self, faces: list[str]) -> str:
        if not faces:
            return "no face is seen"
        if not self.face_id:
            return f"several faces are seen ({', '.join(faces)}); name the partner's"
        return f"the partner's face ({self.face_id}) is not among those seen ({', '.join(faces)})"
