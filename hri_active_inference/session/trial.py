"""One trial of an object, from its decision until it closes."""

from dataclasses import dataclass, field, replace
from math import nan

from hri_active_inference.stamps import to_seconds
from hri_active_inference.values import (
    Action,
    Agent,
    ChangeKind,
    Intention,
    ObjectChange,
    ObjectEvent,
    Reach,
    ReachState,
    Touch,
)

from .lessons import ModelInputs, belief_name

CHANGE_REASONS = {
    ChangeKind.UNKNOWN: "object_moved",
    ChangeKind.MOVED: "object_moved",
    ChangeKind.GONE: "object_gone",
}


@dataclass(slots=True)
class Trial:
    event: ObjectEvent
    intention: Intention
    end_ns: int  # the end of the trial, or of a reach that outlasts it
    inputs: ModelInputs
    number: int  # in the session's transcript
    rank: int  # the event's, less those alike that the partner has taken since
    last_rank: int
    laid_ns: int = 0  # the first offer of its instance
    unknown_reason: str = ""  # why "the partner did not touch" cannot be trusted, if it cannot
    withdrawn: bool = False
    reach_ended: bool = False
    was_claimed: bool = False
    was_touched_elsewhere: bool = False  # under another event of the same object
    change: ObjectChange | None = None  # the first
    touches: dict[Agent, Touch] = field(default_factory=dict)  # each side's first
    why_not_learned: str = ""

    @property
    def is_live(self) -> bool:
        """Whether an arm may be acting, or about to act, on this trial's TOUCH."""
        return (
            self.intention.action is Action.TOUCH
            and not self.withdrawn
            and Agent.SELF not in self.touches
        )

    @property
    def taken_as(self) -> str:
        """Whichever of several alike the partner takes, it is one fewer for self."""
        return belief_name(self.event.object_id, max(self.rank, self.last_rank))

    @property
    def change_reason(self) -> str:
        """Why the object was not there to be had, if it was not. Self's own grasp moves it too."""
        own = self.touches.get(Agent.SELF)
        if self.change is None or (own and own.stamp_ns <= self.change.stamp_ns):
            return ""
        return CHANGE_REASONS[self.change.kind]

    def shows(self, event: ObjectEvent) -> bool:
        """Whether another event may be of the very same object."""
        if self.event.instance_id and event.instance_id:
            return self.event.instance_id == event.instance_id
        return self.event.object_id == event.object_id

    def note_touch(self, who: Agent | None, touch: Touch) -> None:
        if who is None:
            self.mark_unknown("unclear_touch")
        elif who not in self.touches or touch.stamp_ns < self.touches[who].stamp_ns:
            self.touches[who] = touch

    def doubt_touch(self, touch: Touch) -> None:
        """Another event has turned up that the touch may have been about."""
        self.touches = {who: known for who, known in self.touches.items() if known is not touch}
        self.mark_unknown("unclear_touch")

    def note_change(self, change: ObjectChange) -> None:
        self.change = self.change or change

    def note_take_of(self, other: "Trial") -> None:
        """The partner has taken another object of the same class, so this one moves up."""
        if self.rank and other.rank and Agent.PARTNER not in self.touches:
            self.rank -= self.rank > other.rank
            self.last_rank = max(self.rank, self.last_rank - 1)

    def mark_unknown(self, reason: str) -> None:
        self.unknown_reason = self.unknown_reason or reason

    def withdraw(self, now_ns: int, reason: str) -> list[Intention]:
        """A WITHDRAW, if there is a TOUCH to withdraw."""
        if not self.is_live:
            return []
        self.withdrawn = True
        return [replace(self.intention, stamp_ns=now_ns, action=Action.WITHDRAW, reason=reason)]

    def note_reach(self, reach: Reach, max_reach_ns: int) -> None:
        if self.reach_ended or reach.state is ReachState.UNKNOWN:
            return
        deadline_ns = self.event.stamp_ns + self.event.duration_ns
        if reach.state is not ReachState.STARTED:
            self.reach_ended = True
            self.end_ns = max(deadline_ns, min(self.end_ns, reach.stamp_ns))
        elif reach.stamp_ns <= deadline_ns:
            self.end_ns = max(deadline_ns, reach.stamp_ns + max_reach_ns)

    def reaction_time_s(self, who: Agent) -> float:
        if who not in self.touches or not self.touches[who].timed:
            return nan
        return to_seconds(self.touches[who].stamp_ns - self.event.stamp_ns)

    def fill_in_inputs(self) -> ModelInputs:
        """With the touches and ranks as they are known now."""
        inputs, event = self.inputs, self.event
        inputs.self_touched = Agent.SELF in self.touches
        inputs.partner_touched = Agent.PARTNER in self.touches
        inputs.left_as, inputs.taken_as = belief_name(event.object_id, self.rank), self.taken_as
        inputs.occasion = event.instance_id or event.event_id
        inputs.corrects = inputs.partner_touched if event.instance_id else bool(inputs.late)
        return inputs
