"""Hands each seat's gaze and touches to the nodes, as self's or the partner's."""

from collections import deque
from dataclasses import replace
from functools import partial

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.link import Link
from hri_active_inference.experiment.protocol import SessionPlan
from hri_active_inference.experiment.topics import (
    MIRROR_VIEW,
    OWN_VIEW,
    ROBOT_VIEW,
    SEAT_GAZE,
    SEAT_TOUCHES,
    SEATS,
)
from hri_active_inference.gaze import GazeAxes
from hri_active_inference.gaze.stream import UNKNOWN, rays
from hri_active_inference.geometry import axes
from hri_active_inference.messages import encode_gaze, topics
from hri_active_inference.parameters.experiment import SeatParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, Touch

from .gaze_watch import GazeWatch
from .head_join import HeadJoin
from .messages import SeatPose
from .screen import SeatScreen

_SILENCE_S = 2.0
_NO_EYES_S = 6.0
_TOUCHES_REMEMBERED = 100


class Seats:
    """Between sessions nothing passes, and in a session only what comes from its own people."""

    def __init__(self, link: Link, settings: SeatParameters) -> None:
        self._link, self._settings = link, settings
        self.has_trackers = settings.seat_gaze == "tracker"
        self.screens = {seat: SeatScreen(link.steady_s, settings.seat_timeout_s) for seat in SEATS}
        self.watches = {seat: GazeWatch() for seat in SEATS}
        self.newest_gaze: dict[int, bytes] = {}  # as it was passed on
        self._joins = {seat: HeadJoin(f"seat{seat}") for seat in SEATS}
        self._roles: dict[int, list[tuple[str, Agent]]] = {}  # by seat: in which view, as whom
        self._has_robot = False
        self._passed: deque[Touch] = deque(maxlen=_TOUCHES_REMEMBERED)  # to the robot
        self._now_ns = 0
        for seat, screen in self.screens.items():
            screen.on_pose = partial(self._on_pose, seat)

    def tick(self, now_ns: int) -> None:
        self._now_ns = now_ns
        for seat, join in self._joins.items():
            for message in join.release(now_ns):
                self._pass_gaze(seat, message)

    def check(self, plan: SessionPlan) -> None:
        """Refuse a session whose people could not be seen to look or to touch."""
        now_s = self._link.steady_s()
        for seat in plan.by_seat():
            gaze, touches = map(self._link.full_name, (SEAT_GAZE[seat], SEAT_TOUCHES[seat]))
            screen, watch = self.screens[seat], self.watches[seat]
            watch.update(now_s)
            if not screen.is_present and (screen.problem or not self.has_trackers):
                raise HriError(f"seat {seat}: {screen.problem or 'open its page, in view'}")
            if self.has_trackers and now_s - watch.heard_s > _SILENCE_S:
                raise HriError(f"no gaze is coming on {gaze}; start that seat's tracker")
            if self.has_trackers and now_s - watch.valid_s > _NO_EYES_S:
                raise HriError(f"the gaze on {gaze} is not valid; fit and calibrate that tracker")
            if not screen.is_present and not self._link.is_published(SEAT_TOUCHES[seat]):
                raise HriError(
                    f"nothing publishes {touches}; open seat {seat}'s page, or start the scene"
                )

    def gaze_loss(self, seat: int) -> str:
        if not self.has_trackers:
            return ""
        return self.watches[seat].loss(self._link.steady_s(), self._settings.gaze_lost_s)

    def gaze_warning(self, seat: int) -> str:
        if loss := self.gaze_loss(seat):
            return f"seat {seat} has no gaze: {loss}"
        if self.has_trackers and (offset := self.watches[seat].offset_deg()):
            rounded = 10 * round(offset / 10)  # so that the warning holds still
            return f"seat {seat}'s gaze keeps about {rounded}° off centre; calibrate its tracker"
        return ""

    def route(self, plan: SessionPlan | None) -> None:
        self._roles = _roles(plan) if plan else {}
        for seat, screen in self.screens.items():
            if not screen.is_present:  # a scene with no page may follow a headset
                self._joins[seat].forget_poses()
        self._has_robot = plan is not None and partner_view(plan) == ROBOT_VIEW

    def on_gaze(self, seat: int, message: bytes) -> None:
        """From the seat's tracker."""
        if not self.has_trackers:
            return
        self.watches[seat].add(message, self._link.steady_s())
        if self._joins[seat].is_needed:
            self._joins[seat].hold(message, self._now_ns)
        else:
            self._pass_gaze(seat, message)

    def on_touch(self, seat: int, touch: Touch) -> None:
        for view, agent in self._roles.get(seat, ()):
            self._link.publish(view + topics.TOUCHES, replace(touch, who=agent))
            if view == ROBOT_VIEW:
                self._passed.append(replace(touch, who=agent))

    def on_robot_gaze(self, message: bytes) -> None:
        if self._has_robot:
            self._link.publish(OWN_VIEW + topics.GAZE[Agent.PARTNER], message)

    def on_robot_touch(self, touch: Touch) -> None:
        """Its own, or one of the participant's that its sensors saw."""
        if self._has_robot and touch not in self._passed:
            seen = replace(touch, who=touch.who and touch.who.other)
            self._link.publish(OWN_VIEW + topics.TOUCHES, seen)

    def _on_pose(self, seat: int, pose: SeatPose) -> None:
        if self.has_trackers:
            self._joins[seat].add_pose(pose)
            return
        ray = rays([to_ns(pose.time_s)], axes.unit(pose.pointer or UNKNOWN), f"seat{seat}_pointer")
        (message,) = encode_gaze(replace(ray, axes=GazeAxes.OWN))
        self.watches[seat].add(message, self._link.steady_s())
        self._pass_gaze(seat, message)

    def _pass_gaze(self, seat: int, message: bytes) -> None:
        self.newest_gaze[seat] = message
        for view, agent in self._roles.get(seat, ()):
            self._link.publish(view + topics.GAZE[agent], message)


def partner_view(plan: SessionPlan) -> str | None:
    """The view in which the partner is self, if anything infers for them."""
    if plan.rules.partner == "agent" and plan.rules.body == "robot":
        return ROBOT_VIEW
    return MIRROR_VIEW if plan.rules.partner in ("human", "agent") else None


def _roles(plan: SessionPlan) -> dict[int, list[tuple[str, Agent]]]:
    other = partner_view(plan)
    return {
        seat: [(OWN_VIEW, agent), *([(other, agent.other)] if other else [])]
        for seat, agent in zip(plan.by_seat(), Agent, strict=False)
    }
