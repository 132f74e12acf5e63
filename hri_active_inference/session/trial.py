"""One showing of an object, from its decision until it closes."""

from dataclasses import dataclass, field
from math import nan

from hri_active_inference.stamps import to_seconds
from hri_active_inference.values import Action, Agent, Intention, ObjectEvent, Reach, ReachState


@dataclass(slots=True)
class Trial:
    event: ObjectEvent
    intention: Intention
    end_ns: int  # the end of the showing, or of a reach that outlasts it
    watched: bool  # the partner's gaze was present at the decision
    doubt: str = ""  # why "the partner did not touch" cannot be trusted, if it cannot
    withdrawn: bool = False
    reach_ended: bool = False
    touched_ns: dict[Agent, int] = field(default_factory=dict)

    @property
    def is_live(self) -> bool:
        """Whether an arm may be acting, or about to act, on this trial's TOUCH."""
        return (
            self.intention.action is Action.TOUCH
            and not self.withdrawn
            and Agent.SELF not in self.touched_ns
        )

    def note_touch(self, who: Agent, stamp_ns: int) -> None:
        self.touched_ns[who] = min(stamp_ns, self.touched_ns.get(who, stamp_ns))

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
        if who not in self.touched_ns:
            return nan
        return to_seconds(self.touched_ns[who] - self.event.stamp_ns)
