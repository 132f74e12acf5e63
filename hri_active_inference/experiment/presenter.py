"""One session's trials in real time. It reads no clock, and is told the time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from hri_active_inference.parameters.experiment import TimingParameters
from hri_active_inference.stamps import to_ns, to_seconds

from .protocol import LEAD_OUT_NS, PlannedTrial

Phase = Literal["lead_in", "waiting", "showing", "feedback", "break", "paused", "lead_out", "over"]


class Presenter:
    """A pause lets an object on show run its time, and a wait that it cuts short starts afresh."""

    phase: Phase

    def __init__(
        self, trials: Sequence[PlannedTrial], timing: TimingParameters, now_ns: int
    ) -> None:
        self.trials, self._timing = trials, timing
        self.shown = 0
        self.pausing = False
        self._enter("lead_in", now_ns, timing.lead_in_s)

    @property
    def upcoming(self) -> PlannedTrial:
        return self.trials[self.shown]

    def advance(self, now_ns: int) -> PlannedTrial | None:
        """The trial whose object appears now, if any, with the wait that it really had."""
        if self.phase == "waiting" and self.pausing:
            self._enter("paused", now_ns, 0)
        elif self.phase == "waiting" and now_ns >= self.until_ns:
            return self.show(now_ns)
        elif now_ns >= self.until_ns:
            self._go_on(now_ns)
        return None

    def show(self, onset_ns: int) -> PlannedTrial:
        """End the wait at the moment at which the next object appeared."""
        waited_s = round(to_seconds(onset_ns - self._since_ns), 3)
        self._enter("showing", onset_ns, self._timing.showing_s)
        self.shown += 1
        return replace(self.trials[self.shown - 1], waiting_s=waited_s)

    def _go_on(self, now_ns: int) -> None:
        if self.phase in ("lead_out", "over"):
            self._enter("over", now_ns, 0)
        elif self.phase == "showing" and self._timing.feedback_s:
            self._enter("feedback", now_ns, self._timing.feedback_s)
        elif self.phase in ("showing", "feedback") and self.trials[self.shown - 1].rest_s:
            self._enter("break", now_ns, self.trials[self.shown - 1].rest_s)
        elif self.shown == len(self.trials):
            self._enter("lead_out", now_ns, to_seconds(LEAD_OUT_NS))
        elif self.pausing:
            self._enter("paused", now_ns, 0)
        else:
            self._enter("waiting", now_ns, self.upcoming.waiting_s)

    def _enter(self, phase: Phase, now_ns: int, length_s: float) -> None:
        self.phase, self._since_ns, self.until_ns = phase, now_ns, now_ns + to_ns(length_s)
