"""Which approaches are the partner's takes, and which are near misses."""

from hri_active_inference.parameters.table import TableParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, ReachState, Touch

from .approaches import Approach, Approaches
from .instances import Instance, Instances
from .offers import Offers
from .showings import Showing, Showings


class Takes:
    """A detected object is taken when it moves or goes, and any other when it is touched."""

    def __init__(
        self,
        parameters: TableParameters,
        approaches: Approaches,
        instances: Instances,
        showings: Showings,
        offers: Offers,
    ) -> None:
        self._parameters, self._approaches = parameters, approaches.by_target
        self._instances, self._showings, self._offers = instances, showings, offers
        self._let_go_ns = to_ns(parameters.let_go_s)

    def on_hand(self, stamp_ns: int, now_ns: int) -> list[Touch | ObjectEvent]:
        """The touches of objects whose takes need no confirming."""
        outputs: list[Touch | ObjectEvent] = []
        for name, approach in self._approaches.items():
            instance = self._instances.by_id.get(name)
            arrived_ns = approach.arrived_ns if approach.is_on else None
            if arrived_ns is None or (instance and self._parameters.confirm_takes):
                continue
            shown = [s for s in self._showings.of(name) if s.event.stamp_ns <= stamp_ns <= s.end_ns]
            for showing in shown:
                if not (showing.is_touched or self._is_letting_go(showing, arrived_ns, stamp_ns)):
                    showing.is_touched = True
                    outputs.append(Touch(stamp_ns, showing.event.event_id, Agent.PARTNER))
            if instance and not shown and arrived_ns == stamp_ns:
                outputs += self._take(instance, now_ns)
        return outputs

    def on_button(self, now_ns: int) -> list[Touch]:
        """A press does not say which object, so with several open it is unclear."""
        shown = self._showings.open_at(now_ns)
        if len(shown) != 1:
            return [touch for showing in shown for touch in showing.doubt(now_ns)]
        was_touched, shown[0].is_touched = shown[0].is_touched, True
        return [] if was_touched else [Touch(now_ns, shown[0].event.event_id, Agent.PARTNER)]

    def on_left(self, instance: Instance, now_ns: int) -> list[Touch | ObjectEvent]:
        """An object has left its place, which is a take if the partner's hand went for it."""
        approach = self._approaches.get(instance.instance_id)
        if approach is None or not approach.is_aimed or instance.taken_by:
            return []
        has_arrived = approach.arrived_ns is not None
        latest = self._offers.latest.get(instance.instance_id)
        if not has_arrived and latest and latest.reach is ReachState.STARTED:
            return []  # either of them may have moved it
        is_told = has_arrived and not self._parameters.confirm_takes
        outputs = [] if is_told else self._take(instance, now_ns)
        instance.taken_by = Agent.PARTNER
        return outputs

    def near_misses(self, now_ns: int) -> list[Touch]:
        """End the approaches that came to nothing, and cast doubt on their open events."""
        touches = []
        for name, approach in list(self._approaches.items()):
            if approach.has_left(now_ns) and not self._awaits_detector(name, approach):
                del self._approaches[name]
                for showing in self._showings.of(name):
                    if not self._is_letting_go(showing, approach.began_ns, approach.near_ns):
                        touches += showing.doubt(now_ns)
        return touches

    def _is_letting_go(self, showing: Showing, came_ns: int, stamp_ns: int) -> bool:
        """Whether a hand that came at `came_ns` may just have put the object down."""
        onset_ns = showing.event.stamp_ns
        return came_ns < onset_ns and stamp_ns < onset_ns + self._let_go_ns

    def _awaits_detector(self, name: str, approach: Approach) -> bool:
        """Whether the object has yet to be seen in its place since the hand left it."""
        instance = self._instances.by_id.get(name)
        if instance is None or instance.taken_by or not (instance.is_lying and approach.is_aimed):
            return False
        return not (self._instances.is_in_place(instance) and approach.has_left(instance.seen_ns))

    def _take(self, instance: Instance, now_ns: int) -> list[Touch | ObjectEvent]:
        """A take names the object's latest event, however old. If none fits, it gets its own."""
        latest, offers = self._offers.latest.get(instance.instance_id), self._parameters.offers
        can_offer = offers == "lying" or (offers == "appearances" and latest is None)
        if (
            latest
            and not (latest.is_touched or latest.reach is ReachState.COMPLETED)
            and (not can_offer or latest.event.last_rank == self._offers.ranks(instance)[1])
        ):
            latest.is_touched = True
            return [Touch(now_ns, latest.event.event_id, Agent.PARTNER)]
        if not can_offer:
            return []
        showing = self._offers.show(instance, now_ns)
        showing.is_touched = showing.is_changed = True
        # The touch comes first, so that the robot never decides to reach.
        return [Touch(now_ns - 1, showing.event.event_id, Agent.PARTNER), showing.event]
