"""One showing of an object, from its decision until it closes."""

from dataclasses import dataclass, field, replace
from math import nan

from hri_active_inference.stamps import to_seconds
from hri_active_inference.values import (
    Action,
    Agent,
    Intention,
    ObjectEvent,
    Reach,
    ReachState,
    Touch,
)

from .transcript import ModelInputs


@dataclass(slots=True)
class Trial:
    event: ObjectEvent
    intention: Intention
    end_ns: int  # the end of the showing, or of a reach that outlasts it
    watched: bool  # the partner's gaze was present at the decision
    inputs: ModelInputs
    number: int  # in the session's transcript
    unknown_reason: str = ""  # why "the partner did not touch" cannot be trusted, if it cannot
    withdrawn: bool = False
    reach_ended: bool = False
    touches: dict[Agent, Touch] = field(default_factory=dict)  # each side's first

    @property
    def is_live(self) -> bool:
        """Whether an arm may be acting, or about to act, on this trial's TOUCH."""
        return (
            self.intention.action is Action.TOUCH
            and not self.withdrawn
            and Agent.SELF not in self.touches
        )

    def note_touch(self, who: Agent | None, touch: Touch) -> None:
        if who is None:
            self.mark_unknown("unclear_touch")
        elif who not in self.touches or touch.stamp_ns < self.touches[who].stamp_ns:
            self.touches[who] = touch

    def mark_unknown(self, reason: str) -> None:
        self.unknown_reason = self.unknown_reason or reason

    def withdraw(self, now_ns: int, reason: str) -> Intention:
        self.withdrawn = True
        return replace(self.intention, stamp_ns=now_ns, action=Action.WITHDRAW, reason=reason)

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
