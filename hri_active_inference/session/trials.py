"""A session's open and recent trials, and which of them a touch, claim or change is about."""

from collections import OrderedDict
from collections.abc import Callable

from hri_active_inference.values import Agent, Claim, Intention, ObjectChange, Touch

from . import limits
from .early import EarlyInputs
from .trial import CHANGE_REASONS, Trial


class Trials:
    """Each method that takes an input returns the withdrawals that follow from it."""

    def __init__(self, refuse: Callable[[str, str], None]) -> None:
        self._refuse = refuse
        self.open: dict[str, Trial] = {}
        self.closed: OrderedDict[str, Trial] = OrderedDict()
        self.early = EarlyInputs(refuse)

    def takes(self) -> list[Trial]:
        """The open trials in which the partner has touched."""
        return [trial for trial in self.open.values() if Agent.PARTNER in trial.touches]

    def add(self, trial: Trial, now_ns: int) -> list[Intention]:
        self.open[trial.event.event_id] = trial
        self.early.hand_to(trial)
        touch = trial.touches.get(Agent.PARTNER)
        return self._spread(trial, touch, now_ns, is_new=True) if touch else []

    def close(self, trial: Trial) -> None:
        self.closed[trial.event.event_id] = self.open.pop(trial.event.event_id)
        if len(self.closed) > limits.MAX_REMEMBERED_EVENTS:
            self.closed.popitem(last=False)

    def on_claim_or_change(self, value: Claim | ObjectChange, now_ns: int) -> list[Intention]:
        trial = self.open.get(value.event_id)
        if trial is None:
            if value.event_id not in self.closed:
                self.early.keep(value)
            return []
        if isinstance(value, ObjectChange):
            if value.stamp_ns <= trial.end_ns:
                trial.note_change(value)
            return trial.withdraw(now_ns, CHANGE_REASONS[value.kind])
        if not value.claimed:
            return []
        trial.was_claimed |= value.stamp_ns <= trial.end_ns
        return trial.withdraw(now_ns, "claimed")

    def on_touch(self, touch: Touch, now_ns: int) -> list[Intention]:
        """A touch for a closed trial stops other reaches, and is left for the caller to note."""
        if not touch.timed:
            self._refuse(
                "untimed_touch",
                "a touch has no stamp, or one from another clock; it counts from its arrival, "
                "and its reaction time is unknown",
            )
        if closed := self.closed.get(touch.event_id):
            return self._spread(closed, touch, now_ns, is_new=touch.who not in closed.touches)
        if not touch.event_id:
            trials = list(self.open.values())
            self.early.keep_unnamed(touch, trials)
        elif touch.event_id in self.open:
            trials = [self.open[touch.event_id]]
        else:
            self.early.keep(touch)
            return []
        who = touch.who if len(trials) == 1 else None
        if trials and who is None:
            self._refuse("unclear_touch", "a touch does not say who, or which of the open events")
        withdrawn = []
        for trial in trials:
            if touch.who is not Agent.SELF:
                withdrawn += trial.withdraw(now_ns, "partner_first" if who else "unclear_touch")
            if touch.event_id:
                withdrawn += self._spread(trial, touch, now_ns, is_new=who not in trial.touches)
            trial.note_touch(who, touch)
        return withdrawn

    def _spread(
        self, touched: Trial, touch: Touch, now_ns: int, *, is_new: bool
    ) -> list[Intention]:
        """Other open events may be of the object that was touched, or of others like it."""
        withdrawn: list[Intention] = []
        if touch.who is Agent.SELF:
            return withdrawn
        for trial in self.open.values():
            if trial is touched:
                continue
            if trial.shows(touched.event):
                if touch.stamp_ns < trial.end_ns:
                    trial.was_touched_elsewhere = True
                    reason = "partner_first" if touch.who else "unclear_touch"
                    withdrawn += trial.withdraw(now_ns, reason)
            elif touch.who and is_new and trial.event.object_id == touched.event.object_id:
                trial.note_take_of(touched)
        return withdrawn
