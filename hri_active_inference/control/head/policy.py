"""Chooses each turn of the head. It reads no clock, and knows no joints.

The head rests on the partner's face, and leaves it for one short glance at a time. A glance goes
to an object that the robot is about to take for the first time, to an object as a bid for the
partner's attention, to the part of the table that its camera has not seen lately, or to what the
partner looks at.
"""

from dataclasses import dataclass, replace
from math import inf, radians

import numpy as np

from hri_active_inference.parameters.head import HeadParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import (
    FACE,
    Action,
    Agent,
    Glance,
    Intention,
    Look,
    Purpose,
    SceneObject,
    SceneObjects,
    Vectors,
)

from .table_watch import TableWatch, centre
from .view import View

_DWELL_NS = {Purpose.TARGET: to_ns(0.5), Purpose.BID: to_ns(0.3), Purpose.FOLLOW: to_ns(0.4)}
_REST_NS = to_ns(1.0)  # on the face, between two glances
_URGENT_REST_NS = to_ns(0.4)  # enough for a camera to find the face again
_LONGEST_BID_SHARE = 0.85  # of the time for an answer; back any later, a camera would see none
_FOLLOW_AFTER_NS = to_ns(0.3)
_FACE_LOST_NS = to_ns(1.5)  # of looking straight at where it should be
_SHORTEST_TURN_S = 0.2
PEAK_OVER_MEAN_SPEED = 1.5  # of a cubic from rest to rest
_RECENTRE = radians(5)
_CLAIMED = 0.5
_AHEAD_TO_FACE, _AHEAD_TO_TABLE = (1.2, 0.0, 0.0), (0.55, 0.0, -0.55)
_SEARCH_M = ((0, 0, 0), (0, 0, -0.45), (0, 0.6, 0), (0, 0, 0), (0, -0.6, 0), (0, 0, 0.45))


@dataclass(frozen=True, eq=False)
class Turn:
    point: Vectors
    duration_ns: int
    glance: Glance
    dwell_ns: int = 0

    @property
    def arrives_ns(self) -> int:
        return self.glance.stamp_ns + self.duration_ns


class HeadPolicy:
    """Tell it what is known, with points in the frame of `eye`, and call `step` often."""

    def __init__(
        self, parameters: HeadParameters, eye: Vectors, random: np.random.Generator
    ) -> None:
        self._parameters, self._random = parameters, random
        self._answer_ns = to_ns(parameters.response_s)
        self._longest_bid_ns = round(_LONGEST_BID_SHARE * self._answer_ns)
        self.misses_answers = False  # bids hide the partner for too long to be judged
        self._dwell_ns = _DWELL_NS | {Purpose.TABLE: to_ns(parameters.table_dwell_s)}
        self.view = View(eye, parameters.head_fov_deg)
        self._face_place = np.array(parameters.face_place or eye + _AHEAD_TO_FACE)
        self._table = _table_watch(parameters, eye)
        self._face, self._face_seen_ns, self._searches = self._face_place, -inf, 0
        self._look: Look | None = None
        self._look_began_ns, self._has_followed = 0, False
        self._looks_name_instances = True
        self._targets: dict[str, Intention] = {}  # by event, those yet to be looked at
        self._turn: Turn | None = None
        self._rested_ns = self._next_bid_ns = self._answered_ns = 0

    @property
    def purpose(self) -> Purpose:
        return self._turn.glance.purpose if self._turn else Purpose.UNKNOWN

    def move_eye(self, eye: Vectors) -> None:
        self.view = replace(self.view, eye=eye)

    def see_objects(self, scene: SceneObjects) -> None:
        self._table.see_objects(scene)

    def see_face(self, stamp_ns: int, place: Vectors | None) -> None:
        """The partner's gaze is valid. `place` is None if its source does not say where from."""
        self._face_seen_ns, self._searches = stamp_ns, 0
        if place is not None:
            self._face = self._face_place = place

    def see_look(self, look: Look) -> None:
        if look.who is not Agent.PARTNER:
            return
        if not self._look or _name(look) != _name(self._look):
            self._look_began_ns, self._has_followed = look.stamp_ns, False
        if look.object_id not in ("", FACE):
            self._looks_name_instances = bool(look.instance_id)
        self._look = look

    def intend(self, intention: Intention) -> None:
        is_first_take = intention.action is Action.TOUCH and not intention.times_taken
        if is_first_take and intention.pose.frame_id and np.isfinite(intention.pose.position).all():
            self._targets[intention.event_id] = intention
        else:
            self._targets.pop(intention.event_id, None)

    def step(self, now_ns: int) -> Turn | None:
        """The turn to begin now, if any."""
        self._targets = {e: i for e, i in self._targets.items() if now_ns < i.valid_until_ns}
        turn = self._turn
        if turn and now_ns < turn.arrives_ns:
            return None
        if turn is None or turn.glance.purpose is not Purpose.FACE:
            if turn and now_ns < turn.arrives_ns + turn.dwell_ns:
                return None
            if turn:
                self._table.note_picture(self.view, turn.point, now_ns)
            back = self._turn_to(self._face, Glance(now_ns, Purpose.FACE, FACE))
            self._rested_ns = back.arrives_ns
            return back
        self._table.note_picture(self.view, turn.point, now_ns)
        return self._glance(now_ns) or self._keep_on_face(turn, now_ns)

    def _glance(self, now_ns: int) -> Turn | None:
        rest_ns = now_ns - self._rested_ns
        if rest_ns >= _URGENT_REST_NS and (turn := self._to_target(now_ns)):
            return turn
        if rest_ns < _REST_NS or now_ns < self._answered_ns:
            return None
        # A bid shows much of the table too, so one that is due goes first.
        is_bid_due = now_ns >= self._next_bid_ns
        first, second = (self._bid, self._to_table) if is_bid_due else (self._to_table, self._bid)
        return first(now_ns) or second(now_ns) or self._follow(now_ns)

    def _to_target(self, now_ns: int) -> Turn | None:
        if not self._targets:
            return None
        intention = self._targets.pop(next(iter(self._targets)))
        glance = Glance(now_ns, Purpose.TARGET, intention.object_id)
        return self._turn_to(np.array(intention.pose.position), glance)

    def _to_table(self, now_ns: int) -> Turn | None:
        if "table" not in self._parameters.head_camera_sees:
            return None
        aim = self._table.overdue_aim(self.view, now_ns)
        return None if aim is None else self._turn_to(aim, Glance(now_ns, Purpose.TABLE))

    def _bid(self, now_ns: int) -> Turn | None:
        look, every_ns = self._partners_look(now_ns), to_ns(self._parameters.bid_every_s)
        # A partner who looks at the robot is sure to see the bid, so it may come early.
        early_ns = every_ns // 2 if look and look.object_id == FACE else 0
        if not every_ns or not look or now_ns < self._next_bid_ns - early_ns:
            return None
        free = [
            thing
            for thing in self._table.surely_lying(now_ns)
            if not _is_at(look, thing) and not thing.claim >= _CLAIMED
        ]
        if not self._looks_name_instances:  # then an answer can only be told by the class
            free = [*{thing.object_id: replace(thing, instance_id="") for thing in free}.values()]
        beside_face = [thing for thing in free if not self._hides_partner(centre(thing))]
        in_time = [thing for thing in free if self._sees_answer(centre(thing))]
        candidates = beside_face if len(beside_face) > 2 else in_time if len(in_time) > 1 else free
        if len(candidates) < 2:
            return None
        # The draw must be fair: that alone puts a partner who ignores it at chance.
        drawn = candidates.pop(self._random.integers(len(candidates)))
        self.misses_answers = len(in_time) < 2
        others = tuple(thing.instance_id or thing.object_id for thing in candidates)
        self._next_bid_ns = now_ns + round(every_ns * self._random.uniform(0.8, 1.2))
        self._answered_ns = now_ns + self._answer_ns
        glance = Glance(now_ns, Purpose.BID, drawn.object_id, drawn.instance_id, others)
        return self._turn_to(centre(drawn), glance)

    def _follow(self, now_ns: int) -> Turn | None:
        look = self._partners_look(now_ns)
        has_lasted = now_ns - self._look_began_ns >= _FOLLOW_AFTER_NS
        if not (self._parameters.head_follows and look and has_lasted) or self._has_followed:
            return None
        thing = next((thing for thing in self._table.objects.values() if _is_at(look, thing)), None)
        if thing is None:
            return None
        self._has_followed = True
        glance = Glance(now_ns, Purpose.FOLLOW, thing.object_id, thing.instance_id)
        return self._turn_to(centre(thing), glance)

    def _keep_on_face(self, turn: Turn, now_ns: int) -> Turn | None:
        is_lost = now_ns - max(self._face_seen_ns, turn.arrives_ns) > _FACE_LOST_NS
        if is_lost and "partner" in self._parameters.head_camera_sees:
            self._searches += 1
            self._face = self._face_place + _SEARCH_M[self._searches % len(_SEARCH_M)]
        if self.view.angle(turn.point, self._face) < _RECENTRE:
            return None
        return self._turn_to(self._face, Glance(now_ns, Purpose.FACE, FACE))

    def _turn_to(self, point: Vectors, glance: Glance) -> Turn:
        turn_ns = self._turn_ns(self._turn.point if self._turn else self._table.middle, point)
        dwell_ns = self._dwell_ns.get(glance.purpose, 0)
        if glance.purpose is not Purpose.FACE and self._hides_partner(point):
            travel_ns = turn_ns + self._turn_ns(point, self._face)
            if glance.purpose is Purpose.BID:
                dwell_ns = min(dwell_ns, max(0, self._longest_bid_ns - travel_ns))
            glance = replace(glance, hides_partner_ns=travel_ns + dwell_ns)
        self._turn = Turn(point, turn_ns, glance, dwell_ns)
        return self._turn

    def _sees_answer(self, aim: Vectors) -> bool:
        travel_ns = 2 * self._turn_ns(self._face, aim)
        return travel_ns <= self._longest_bid_ns or not self._hides_partner(aim)

    def _turn_ns(self, start: Vectors, end: Vectors) -> int:
        mean_speed = self._parameters.head_speed / PEAK_OVER_MEAN_SPEED
        return to_ns(max(_SHORTEST_TURN_S, self.view.angle(start, end) / mean_speed))

    def _hides_partner(self, aim: Vectors) -> bool:
        is_only_sensor = "partner" in self._parameters.head_camera_sees
        return is_only_sensor and not self.view.sees(aim, self._face)

    def _partners_look(self, now_ns: int) -> Look | None:
        look = self._look
        has_lapsed = look and look.valid_for_ns and now_ns >= look.stamp_ns + look.valid_for_ns
        return None if has_lapsed else look


def _name(look: Look) -> tuple[str, str]:
    return look.object_id, look.instance_id


def _is_at(look: Look, thing: SceneObject) -> bool:
    return look.object_id == thing.object_id and look.instance_id in ("", thing.instance_id)


def _table_watch(parameters: HeadParameters, eye: Vectors) -> TableWatch:
    low, high = np.array(parameters.workspace_min), np.array(parameters.workspace_max)
    is_known = low.shape == high.shape == (3,)
    spots = [eye + _AHEAD_TO_TABLE]
    if is_known:  # each corner, low down: an arm avoids only the objects that have been seen
        spots = [low + (high - low) * (x, y, 0.25) for x in (0, 1) for y in (0, 1)]
    return TableWatch(spots, to_ns(parameters.table_fresh_s), is_guess=not is_known)
