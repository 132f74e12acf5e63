"""The whole table: detections, hands and gaze go in, and the session's inputs come out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import dist, nan

from numpy.typing import ArrayLike

from hri_active_inference.parameters.table import TableParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import (
    Agent,
    ChangeKind,
    Claim,
    Intention,
    Look,
    ObjectChange,
    ObjectEvent,
    ObjectState,
    Outcome,
    Pose,
    Reach,
    ReachState,
    SceneObject,
    SceneObjects,
    Touch,
    TouchSensing,
    TrustUpdate,
)

from .approaches import Approaches
from .boxes import Point, as_point
from .cover import Cover
from .hands import Sensing
from .instances import Change, Detection, Instance, Instances
from .offers import Offers
from .showings import MAX_SHOWINGS, Showing, Showings
from .takes import Takes
from .targets import Targets
from .trust import GazeTrust
from .view import View

TableOutput = ObjectEvent | Claim | Look | Touch | ObjectChange | TouchSensing | TrustUpdate

_OUTAGE_NS = to_ns(1.0)  # older frames no longer show what lies there
_LISTED_GONE_NS = to_ns(1.0)


class Table:
    """Follows the objects, offers them to the robot, and tells what the partner does about them.

    It reads no clock: its time is the latest stamp that it was given, and its outputs carry that.
    Each method returns what to publish, in order. Everything is in metres in one frame, whose z
    points up and at whose origin the robot stands.

    Args:
        frame_id: the name of that frame, for the poses that come out.
        source: the name under which it says whether touches are sensed.
    """

    def __init__(
        self, parameters: TableParameters, frame_id: str = "base_link", source: str = "scene"
    ) -> None:
        self._parameters, self.frame_id = parameters, frame_id
        self._instances, self._showings = Instances(parameters), Showings(parameters)
        self._targets, self._approaches = Targets(parameters), Approaches()
        self._sensing, self._cover = Sensing(parameters, source), Cover(self._showings)
        self._offers = Offers(parameters, frame_id, self._instances, self._showings)
        self._takes = Takes(
            parameters, self._approaches, self._instances, self._showings, self._offers
        )
        self._senses = parameters.touch_source != "none"
        self._unsensed_ns = 0  # when a hand could last have come and gone unnoticed
        self._gone: dict[str, tuple[int, SceneObject]] = {}
        self._partner_id, self._now_ns, self._has_clock = "", 0, False

    @property
    def is_watching(self) -> bool:
        """Whether the detector has shown the table for long enough, and still does."""
        frame_ns = self._instances.stamp_ns or 0
        return self._instances.is_watching and self._now_ns - frame_ns <= _OUTAGE_NS

    @property
    def senses_touches(self) -> bool:
        return self._sensing.is_sensed(self._now_ns)

    @property
    def open_events(self) -> int:
        return len(self._showings)

    @property
    def object_count(self) -> int:
        return sum(instance.has_lain for instance in self._instances.by_id.values())

    @property
    def trust(self) -> GazeTrust:
        return self._targets.follower(Agent.PARTNER).trust

    def set_time(self, now_ns: int) -> None:
        """For a caller with a clock, before each input. Stamps then no longer move the time."""
        self._now_ns, self._has_clock = max(self._now_ns, now_ns), True

    def set_partner(self, partner_id: str, trust: GazeTrust | None = None) -> None:
        self._partner_id = partner_id
        self._targets.follower(Agent.PARTNER).trust = trust or GazeTrust()

    def set_robot(self, arm_count: int, shoulders: Sequence[Point] = (), *, carries: bool) -> None:
        """In place of the settings `arm_count` and `robot_carries`.

        Given a shoulder for each arm, each is offered what lies on its own side.
        """
        self._offers.arm_count, self._showings.robot_carries = arm_count, carries
        self._offers.shoulders = shoulders if len(shoulders) == arm_count > 1 else ()

    def set_robot_hands(self, stamp_ns: int, points: Iterable[ArrayLike]) -> None:
        """Where the robot's hands are. Without this, a moving arm may be hiding any object."""
        self._cover.set_robot_hands(stamp_ns, [as_point("a hand", point) for point in points])

    def expect_hand(self, hand: int) -> None:
        """This hand is tracked, though its point is of no use. Touches are unsensed without it."""
        self._sensing.expect(hand)

    def set_button_connected(self, is_connected: bool) -> None:
        self._sensing.has_button = is_connected

    def add_detections(
        self, stamp_ns: int, detections: Sequence[Detection], view: View | None = None
    ) -> list[TableOutput]:
        """One frame of the detector, also if it is empty, less what lies outside the workspace."""
        self._advance(stamp_ns)

        def are_hidden(missed: list[Instance]) -> list[bool]:
            hands, eyes = self._sensing.points(self._now_ns), self._targets.eyes.get(Agent.PARTNER)
            return self._cover.are_hidden(missed, self._now_ns, view, hands, eyes)

        outputs: list[TableOutput] = []
        for instance, change in self._instances.add_frame(stamp_ns, detections, view, are_hidden):
            if change is Change.SETTLED:
                self._on_settled(instance)
            else:
                outputs += self._on_left(instance, change)
        for name, instance in list(self._instances.by_id.items()):
            if not instance.is_lying:
                self._targets.move(name, instance.position)
            elif instance.taken_by is Agent.SELF and self._showings.robot_carries:
                self._follow_up_take(instance)
        return outputs

    def add_hand(self, stamp_ns: int, point: ArrayLike, hand: int = 0) -> list[TableOutput]:
        """A point of the partner's hand 0 or 1; NaN if the tracker has none."""
        self._advance(stamp_ns)
        now_ns, point = self._now_ns, as_point("a hand", point)
        follower = self._targets.follower(Agent.PARTNER)
        trust = follower.trust
        has_touched = follower.add_hand(stamp_ns, point, hand) is not None
        self._sensing.add_hand(min(stamp_ns, now_ns), point, hand)
        seen = follower.snapshot(stamp_ns)
        self._approaches.update(stamp_ns, seen)
        if seen.is_busy:
            self._sensing.note_busy(now_ns)

        outputs: list[TableOutput] = [*self._approaches.claims(now_ns, self._showings)]
        outputs += self._takes.on_hand(stamp_ns, now_ns)
        for showing in self._showings.of(""):
            outputs += showing.doubt(now_ns)
        if has_touched and (learned := follower.trust) != trust:
            counts = learned.foretold, learned.not_foretold
            outputs.append(TrustUpdate(now_ns, self._partner_id, *counts))
        if self.senses_touches:  # only `tick` finds it blind, once every hand has had its turn
            outputs += self._sensing.beat(now_ns, sensed=True)
        return outputs

    def add_button(self, stamp_ns: int) -> list[TableOutput]:
        """The partner has pressed the button that stands for a touch."""
        self._advance(stamp_ns)
        return [*self._takes.on_button(self._now_ns)]

    def add_gaze(
        self, stamp_ns: int, who: Agent, origin: ArrayLike, direction: ArrayLike
    ) -> list[TableOutput]:
        """A ray from one partner's eyes, which is also where their face is; NaN if invalid."""
        self._advance(stamp_ns)
        ray = as_point("a gaze origin", origin), as_point("a gaze direction", direction)
        is_valid = self._targets.add_gaze(stamp_ns, who, *ray)
        # With no object's place known, "looks at nothing" would be a guess.
        if is_valid and (self._targets.by_id or self.is_watching) and not self._showings.of(""):
            return [*self._targets.tell_look(self._now_ns, who)]
        return []

    def note(self, news: Intention | Reach | Outcome) -> list[TableOutput]:
        """What the robot decided or did. It may free an arm, and so bring the next offer."""
        self._advance(news.stamp_ns)
        showing = self._showings.by_event.get(news.event_id)
        if showing is None:
            is_start = isinstance(news, Reach) and news.state is ReachState.STARTED
            # Its event came before this table did, so nothing watches its object.
            return [Touch(self._now_ns, news.event_id, None)] if is_start and self._senses else []
        self._showings.note(showing, news)
        if instance := self._instances.by_id.get(showing.target):
            state = news.state if isinstance(news, Reach) else None
            if state is ReachState.COMPLETED or (isinstance(news, Outcome) and news.self_touched):
                self._offers.note_robot_take(instance)
            elif state is ReachState.FAILED and not _found_no_free_arm(showing, news.stamp_ns):
                self._offers.note_failure(instance)
        return self._offer()

    def add_event(self, event: ObjectEvent) -> list[TableOutput]:
        """Watch another source's event. Its pose is in this table's frame, or it has none."""
        known = self._showings.by_event.get(event.event_id)
        is_over = event.stamp_ns + event.duration_ns < self._now_ns
        if is_over or (known and event.stamp_ns < known.end_ns):
            return []
        if len(self._showings) >= MAX_SHOWINGS:
            return [Touch(self._now_ns, event.event_id, None)] if self._senses else []
        if not event.pose.frame_id:
            showing = self._showings.add(event, "")
        elif instance := self._detected(event):
            showing = self._showings.add(event, instance.instance_id)
            self._offers.latest[instance.instance_id] = showing
        else:
            showing = self._showings.add(event, self._targets.put_event(event))
        if known:
            self._release(known.target)
        return [*self._approaches.claim(self._now_ns, showing)]

    def tick(self, now_ns: int) -> list[TableOutput]:
        """Let time pass. Call it at 20 Hz or more, after the samples that have come by then."""
        self._now_ns = max(self._now_ns, now_ns)
        now_ns = self._now_ns
        outputs: list[TableOutput] = []
        if self._senses:
            outputs += self._report_sensing(is_sensed=self.senses_touches)
            outputs += self._takes.near_misses(now_ns)
        for showing in self._showings.expire(now_ns):
            self._release(showing.target)
        if self._gone:
            self._gone = {name: gone for name, gone in self._gone.items() if gone[0] > now_ns}
        return outputs + self._offer()

    def stop(self, now_ns: int) -> list[TableOutput]:
        """The last words: from now on no touch would be noticed."""
        self._now_ns = max(self._now_ns, now_ns)
        return self._report_sensing(is_sensed=False) if self._senses else []

    def objects(self) -> SceneObjects:
        """All that is on the table now, and what went within the last second."""
        seen = self._targets.follower(Agent.PARTNER).snapshot(self._now_ns)
        claims = dict(zip(seen.object_ids, seen.claim.tolist(), strict=True))
        listed = [self._listed(name, claims[name]) for name in self._targets.by_id]
        gone = [entry for _, entry in self._gone.values()]
        return SceneObjects(self._now_ns, (*listed, *gone), self.frame_id)

    def _advance(self, stamp_ns: int) -> None:
        if not self._has_clock:
            self._now_ns = max(self._now_ns, stamp_ns)

    def _report_sensing(self, *, is_sensed: bool) -> list[TableOutput]:
        outputs: list[TableOutput] = [*self._sensing.beat(self._now_ns, sensed=is_sensed)]
        if not is_sensed:
            self._unsensed_ns = self._now_ns
            for showing in self._showings.open_at(self._now_ns):
                outputs += showing.doubt(self._now_ns)
        return outputs

    def _offer(self) -> list[TableOutput]:
        if self._parameters.offers == "none" or not self.is_watching:
            return []
        # A hand may lie on a new object, which only its next point will show.
        follows_hands = self._parameters.touch_source == "hand" and self.senses_touches
        before_ns = self._sensing.all_seen_ns if follows_hands else self._now_ns + 1
        claimed, instances = self._approaches.claimed, self._instances

        def is_available(instance: Instance) -> bool:
            if instance.instance_id in claimed or instance.laid_ns >= before_ns:
                return False
            return instances.is_in_place(instance) or (follows_hands and self._lies_on(instance))

        events = self._offers.offer(self._now_ns, is_available)
        for event in events:
            instance = instances.by_id[self._showings.by_event[event.event_id].target]
            if instances.is_in_place(instance):
                self._cover.note_seen(instance, self._now_ns)
        return [*events]

    def _lies_on(self, instance: Instance) -> bool:
        """Whether the camera has only just turned away from it, and no hand has been at it."""
        name, seen_ns = instance.instance_id, instance.seen_ns
        latest = self._offers.latest.get(name)
        return (
            self._now_ns - seen_ns < to_ns(self._parameters.offer_unseen_s)
            and seen_ns > self._unsensed_ns
            and name not in self._approaches.by_target
            and (latest is None or latest.started_ns is None or seen_ns > latest.arm_back_ns)
            and self._instances.was_left_in_place(instance)
        )

    def _on_settled(self, instance: Instance) -> None:
        is_new = instance.instance_id not in self._targets.by_id
        instance.laid_ns = self._now_ns
        instance.seen_past.clear()
        self._cover.note_seen(instance, self._now_ns)
        self._targets.put_instance(instance)
        self._approaches.note_laid(instance.instance_id)
        if is_new:
            self._offers.note_laid(instance)
        elif instance.taken_by is Agent.PARTNER:
            instance.taken_by = None

    def _on_left(self, instance: Instance, change: Change) -> list[TableOutput]:
        name, now_ns = instance.instance_id, self._now_ns
        shown = [each for each in self._showings.of(name) if now_ns <= each.end_ns]
        is_robots = any(each.reach is ReachState.STARTED for each in shown) and (
            change is Change.MOVED and self._cover.is_in_robots_grasp(instance.place, now_ns)
        )
        outputs: list[TableOutput] = []
        if not is_robots:
            if instance.taken_by is Agent.SELF and not self._is_robot_at(instance):
                instance.taken_by = None  # it was left on the table, and somebody else moves it
            outputs += self._takes.on_left(instance, now_ns)
            kind = ChangeKind.MOVED if change is Change.MOVED else ChangeKind.GONE
            for showing in shown:
                if not (
                    showing.is_changed or showing.is_touched or instance.taken_by is Agent.SELF
                ):
                    outputs.append(ObjectChange(now_ns, showing.event.event_id, kind))
                showing.is_changed = True
        if change is Change.MOVED:
            self._offers.note_moved(instance)
            self._targets.put_instance(instance)
        elif change is Change.GONE or instance.taken_by:
            self._remove(instance)
        return outputs

    def _follow_up_take(self, instance: Instance) -> None:
        """What lies where the robot carried something away is a failed grasp, or a new object."""
        if self._is_robot_at(instance):
            return
        if self._instances.is_in_place(instance):
            instance.taken_by = None
            self._offers.note_laid(instance)
        elif instance.is_hidden:  # or a hand that passed its empty place would seem to take it
            self._remove(instance)

    def _is_robot_at(self, instance: Instance) -> bool:
        """Whether the arm that took an object has only just come back, or has yet to."""
        latest = self._offers.latest.get(instance.instance_id)
        place = latest.event.pose.position if latest else instance.place
        if self._showings.robot_carries and self._cover.is_in_robots_grasp(place, self._now_ns):
            return True  # it waits there, as for a hand to leave
        back_ns = max(latest.arm_back_ns, latest.end_ns) if latest else 0
        return self._now_ns <= back_ns + to_ns(self._parameters.vanish_s)

    def _remove(self, instance: Instance) -> None:
        name = instance.instance_id
        self._instances.by_id.pop(name, None)
        gone = replace(self._listed(name, nan), pose=self._pose(instance), state=ObjectState.GONE)
        self._gone[name] = self._now_ns + _LISTED_GONE_NS, gone
        self._targets.remove(name)
        self._offers.forget(instance)

    def _release(self, target: str) -> None:
        if target not in self._instances.by_id and not self._showings.of(target):
            self._targets.remove(target)

    def _detected(self, event: ObjectEvent) -> Instance | None:
        """The detected object that another source's event is about."""
        near = [
            (away_m, name)
            for name, instance in self._instances.by_id.items()
            if instance.is_lying and instance.object_id == event.object_id
            if (away_m := dist(instance.place, event.pose.position)) <= 2 * self._parameters.still_m
        ]
        return self._instances.by_id[min(near)[1]] if near else None

    def _pose(self, instance: Instance) -> Pose:
        return Pose(self.frame_id, instance.position, instance.orientation)

    def _listed(self, name: str, claim: float) -> SceneObject:
        target, instance = self._targets.by_id[name], self._instances.by_id.get(name)
        if instance is None:
            pose, state = replace(target.pose, frame_id=self.frame_id), ObjectState.UNKNOWN
        else:
            pose, state = self._pose(instance), self._state(instance)
        return SceneObject(target.instance_id, target.object_id, pose, target.size, state, claim)

    def _state(self, instance: Instance) -> ObjectState:
        is_seen = self._now_ns - instance.seen_ns <= _OUTAGE_NS and not (
            instance.is_hidden or instance.is_missing
        )
        if is_seen and instance.is_lying:
            return ObjectState.IN_VIEW
        approach = self._approaches.by_target.get(instance.instance_id)
        if instance.taken_by or (approach and approach.is_on):
            return ObjectState.HELD
        return ObjectState.HIDDEN if instance.is_lying else ObjectState.MOVED


def _found_no_free_arm(showing: Showing, failed_ns: int) -> bool:
    event = showing.event
    return showing.started_ns is None and failed_ns > event.stamp_ns + event.duration_ns
