"""Which object becomes an event, and when.

One object is offered for each free arm. The robot's LEAVE frees that arm at once for the next
offer, so every object has its turn, and no TOUCH waits in a queue until its time runs out.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from math import dist, hypot

from hri_active_inference.parameters.table import TableParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Action, Agent, ObjectEvent, Pose, ReachState

from .boxes import Point
from .instances import Instance, Instances
from .showings import MAX_SHOWINGS, Showing, Showings

_DECISION_NS = to_ns(1.0)  # an offer that has no answer by then no longer holds an arm
_LEAST_BACKOFF_NS, _MOST_BACKOFF_NS = to_ns(0.5), to_ns(60.0)
_EITHER_ARM_M = 0.1  # an arm that is this much further from an object may still take it


class Offers:
    def __init__(
        self, parameters: TableParameters, frame_id: str, instances: Instances, showings: Showings
    ) -> None:
        self._parameters, self._frame_id = parameters, frame_id
        self._instances, self._showings = instances, showings
        self._priors, self._features = parameters.priors(), parameters.features()
        self._offer_ns = to_ns(parameters.offer_s)
        self._allowance_ns = to_ns(parameters.touch_allowance_s)
        self._pause_ns = to_ns(parameters.offer_again_s)
        self.latest: dict[str, Showing] = {}  # by instance, as are the failures
        self._failures: Counter[str] = Counter()
        # For each class of which several were laid, how many of them the robot has taken.
        self._ranks_taken: dict[str, int] = {}
        self._count, self.arm_count = 0, parameters.arm_count
        self.shoulders: Sequence[Point] = ()  # one for each arm, or none

    def offer(self, now_ns: int, is_available: Callable[[Instance], bool]) -> list[ObjectEvent]:
        """The events that are due."""
        due = [
            instance
            for instance in self._instances.by_id.values()
            if self._is_due(instance, now_ns) and not instance.taken_by and is_available(instance)
        ]
        room, engaged = MAX_SHOWINGS - len(self._showings), []
        if due and self._parameters.offers == "lying":
            engaged = [each.arm for each in self._showings if self._holds_arm(each, now_ns)]
            room = min(room, self.arm_count - len(engaged))
        if not due or room <= 0:
            return []
        due.sort(key=self._turn)
        if not self.shoulders or self._parameters.offers != "lying":
            return [self.show(instance, now_ns).event for instance in due[:room]]
        free = [arm for arm in range(self.arm_count) if arm not in engaged]
        return self._offer_by_side(due, free, room, now_ns)

    def _offer_by_side(
        self, due: list[Instance], free: list[int], room: int, now_ns: int
    ) -> list[ObjectEvent]:
        """Two objects for one arm would leave the other idle, and one TOUCH to run out of time."""
        arms = {instance: self._arms_for(instance) for instance in due}
        events: list[ObjectEvent] = []
        for arm in free:
            near = [instance for instance in arms if arm in arms[instance]]
            if near and len(events) < room:
                # What no other arm can take goes first.
                instance = min(near, key=lambda each: (len(arms[each]), arms[each][0] != arm))
                del arms[instance]
                showing = self.show(instance, now_ns)
                showing.arm = arm
                events.append(showing.event)
        return events

    def _arms_for(self, instance: Instance) -> list[int]:
        """The nearest first."""
        away = sorted(
            (dist(shoulder[:2], instance.place[:2]), arm)
            for arm, shoulder in enumerate(self.shoulders)
        )
        return [arm for away_m, arm in away if away_m <= away[0][0] + _EITHER_ARM_M]

    def show(self, instance: Instance, now_ns: int) -> Showing:
        self._count += 1
        rank, last_rank = self.ranks(instance)
        event = ObjectEvent(
            stamp_ns=now_ns,
            event_id=f"{now_ns}-{self._count}",
            object_id=instance.object_id,
            duration_ns=self._offer_ns,
            pose=Pose(self._frame_id, instance.position, instance.orientation),
            prior=self._priors.get(instance.object_id),
            features=self._features.get(instance.object_id, ()),
            labels=self._parameters.labels(),
            instance_id=instance.instance_id if self._parameters.offers == "lying" else "",
            rank=rank,
            last_rank=last_rank,
        )
        showing = self._showings.add(event, instance.instance_id)
        self.latest[instance.instance_id] = showing
        return showing

    def ranks(self, instance: Instance) -> tuple[int, int]:
        """Its rank among its like, nearest first, and the last one's. Both are 0 if it came alone.

        The robot's takes use up ranks from the front, and the partner's from the back.
        """
        taken = self._ranks_taken.get(instance.object_id)
        if taken is None:
            return 0, 0
        others = [each for each in self._alike(instance) if each is not instance]
        own = _nearness(instance)
        return taken + 1 + sum(_nearness(each) < own for each in others), taken + 1 + len(others)

    def note_laid(self, instance: Instance) -> None:
        """A new object begins a new laying of its class."""
        if self._parameters.offers == "lying" and len(self._alike(instance)) > 1:
            self._ranks_taken[instance.object_id] = 0
        else:
            self._ranks_taken.pop(instance.object_id, None)

    def note_robot_take(self, instance: Instance) -> None:
        if instance.taken_by is not Agent.SELF and instance.object_id in self._ranks_taken:
            self._ranks_taken[instance.object_id] += 1
        instance.taken_by = Agent.SELF

    def note_failure(self, instance: Instance) -> None:
        self._failures[instance.instance_id] += 1

    def note_moved(self, instance: Instance) -> None:
        self._failures.pop(instance.instance_id, None)

    def forget(self, instance: Instance) -> None:
        self.latest.pop(instance.instance_id, None)
        self._failures.pop(instance.instance_id, None)
        if not self._alike(instance):
            self._ranks_taken.pop(instance.object_id, None)

    def _alike(self, instance: Instance) -> list[Instance]:
        return [
            each
            for each in self._instances.by_id.values()
            if each.object_id == instance.object_id
            and each.has_lain
            and not (each.taken_by or each.is_missing)
        ]

    def _is_due(self, instance: Instance, now_ns: int) -> bool:
        latest = self.latest.get(instance.instance_id)
        if self._parameters.offers == "appearances":
            return latest is None and not instance.was_there_first
        if latest is None:
            return True
        if latest.is_changed and latest.reach is not ReachState.STARTED:
            return True
        pause_ns = self._pause_ns
        if failures := self._failures.get(instance.instance_id):
            backoff_ns = max(pause_ns, _LEAST_BACKOFF_NS) << min(failures, 8)
            pause_ns = max(pause_ns, min(backoff_ns, _MOST_BACKOFF_NS))
        if latest.yielded_ns and latest.reach is ReachState.ABORTED and not latest.is_touched:
            return now_ns > latest.yielded_ns + pause_ns
        return now_ns > latest.end_ns + self._allowance_ns + pause_ns

    def _turn(self, instance: Instance) -> tuple[int, tuple[float, str]]:
        latest = self.latest.get(instance.instance_id)
        return latest.event.stamp_ns if latest else -1, _nearness(instance)

    def _holds_arm(self, showing: Showing, now_ns: int) -> bool:
        if showing.reach is ReachState.STARTED:
            return now_ns < showing.arm_back_ns
        if showing.reach is not ReachState.UNKNOWN:
            # The next reach gives way first, which it can do while the arm comes back.
            return now_ns < showing.arm_back_ns - self._offer_ns // 2
        if showing.action is None:
            return not showing.is_touched and now_ns < showing.event.stamp_ns + _DECISION_NS
        return showing.action is Action.TOUCH and now_ns <= showing.end_ns


def _nearness(instance: Instance) -> tuple[float, str]:
    """The robot stands at the frame's origin."""
    return hypot(*instance.place[:2]), instance.instance_id
