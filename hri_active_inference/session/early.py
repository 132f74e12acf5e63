"""Inputs that overtake their event, as topics are not ordered among themselves."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from hri_active_inference.values import Agent, Claim, ObjectChange, ObjectEvent, Touch

from . import limits
from .trial import CHANGE_REASONS, Trial

AboutEvent = Touch | Claim | ObjectChange


@dataclass(slots=True)
class _UnnamedTouch:
    touch: Touch
    trials: list[Trial]  # that it has been put down to


class EarlyInputs:
    def __init__(self, refuse: Callable[[str, str], None]) -> None:
        self._refuse = refuse
        self._named: deque[AboutEvent] = deque(maxlen=limits.MAX_WAITING_TOUCHES)
        self._unnamed: deque[_UnnamedTouch] = deque(maxlen=limits.MAX_WAITING_TOUCHES)

    def keep(self, value: AboutEvent) -> None:
        if len(self._named) == limits.MAX_WAITING_TOUCHES:
            self._refuse("too_many_touches", "too many touches and claims wait for their events")
        self._named.append(value)

    def keep_unnamed(self, touch: Touch, trials: list[Trial]) -> None:
        """It may be about an event that is stamped earlier, and has yet to arrive."""
        self._unnamed.append(_UnnamedTouch(touch, trials))

    def expire(self, now_ns: int) -> None:
        oldest_ns = now_ns - limits.MAX_WAIT_NS
        while self._named and self._named[0].stamp_ns < oldest_ns:
            if isinstance(value := self._named.popleft(), Touch):
                name = value.event_id[: limits.MAX_ID_LENGTH]
                self._refuse("orphan_touch", f"a touch names event {name!r}, which never came")
        while self._unnamed and self._unnamed[0].touch.stamp_ns < oldest_ns:
            if not self._unnamed.popleft().trials:
                self._refuse("orphan_touch", "a touch names no event, and none was open")

    def veto(self, event: ObjectEvent) -> tuple[str, bool]:
        """Why they forbid a reach, if they do; and whether offline they would come later."""
        if not (self._named or self._unnamed):
            return "", False
        named, unnamed = self._about(event)
        touches = [value for value in named if isinstance(value, Touch)]
        touches += [entry.touch for entry in unnamed if not entry.trials]
        if touches:
            by_self = all(touch.who is Agent.SELF for touch in touches)
            is_later = min(touch.stamp_ns for touch in touches) >= event.stamp_ns
            return "taken" if by_self else "partner_first", is_later
        if any(entry.touch.who is not Agent.SELF for entry in unnamed):
            return "unclear_touch", True
        if changes := [value for value in named if isinstance(value, ObjectChange)]:
            return CHANGE_REASONS[changes[0].kind], changes[0].stamp_ns >= event.stamp_ns
        claims = [value for value in named if isinstance(value, Claim)]
        by_onset = [claim for claim in claims if claim.stamp_ns <= event.stamp_ns]
        if by_onset and by_onset[-1].claimed:
            return "claimed", False
        is_claimed = any(claim.claimed for claim in claims[len(by_onset) :])
        return "claimed" if is_claimed else "", is_claimed

    def hand_to(self, trial: Trial) -> None:
        named, unnamed = self._about(trial.event)
        for value in named:
            self._named.remove(value)
            if isinstance(value, Touch):
                trial.note_touch(value.who, value)
            elif isinstance(value, ObjectChange):
                trial.note_change(value)
        if trial.intention.reason == "claimed":
            trial.was_claimed = True
        for entry in unnamed:
            for other in entry.trials:
                other.doubt_touch(entry.touch)
            trial.note_touch(None if entry.trials else entry.touch.who, entry.touch)
            entry.trials.append(trial)

    def _about(self, event: ObjectEvent) -> tuple[list[AboutEvent], list[_UnnamedTouch]]:
        return (
            [value for value in self._named if value.event_id == event.event_id],
            [entry for entry in self._unnamed if entry.touch.stamp_ns >= event.stamp_ns],
        )
