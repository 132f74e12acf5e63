"""A session's open and recent trials, and which of them a touch, claim or change is about."""

from collections import OrderedDict
from collections.abc import Callable
from itertools import takewhile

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
        self._latest: OrderedDict[str, Trial] = OrderedDict()  # by instance
        self._new_takes: list[Trial] = []

    def forget_closed(self) -> None:
        self.closed.clear()
        self._latest.clear()

    def takes(self) -> list[Trial]:
        """The open trials in which the partner has touched."""
        return [t for t in self.open.values() if t.touches and Agent.PARTNER in t.touches]

    def add(self, trial: Trial, now_ns: int) -> list[Intention]:
        self.open[trial.event.event_id] = trial
        if instance_id := trial.event.instance_id:
            earlier = self._latest.pop(instance_id, None)
            trial.laid_ns = earlier.laid_ns if earlier else trial.event.stamp_ns
            self._latest[instance_id] = trial
            if len(self._latest) > limits.MAX_REMEMBERED_EVENTS:
                self._latest.popitem(last=False)
        self.early.hand_to(trial)
        touch = trial.touches.get(Agent.PARTNER)
        return self._spread(trial, touch, now_ns, is_new=True) if touch else []

    def passed_over(self) -> list[Trial]:
        """The latest trial of each untaken object that lay beside those just taken.

        The partner had not finished, so they had not left these either.
        """
        taken, self._new_takes = self._new_takes, []
        if not taken:
            return []
        since_ns = min(trial.laid_ns for trial in taken)
        beside = takewhile(lambda trial: trial.end_ns > since_ns, reversed(self._latest.values()))
        return [trial for trial in beside if not trial.touches]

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
        if touch.who and is_new and touched.event.instance_id:
            self._new_takes.append(touched)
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
