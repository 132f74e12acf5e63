"""One session's trials in real time. It reads no clock, and is told the time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from hri_active_inference.parameters.experiment import ProtocolParameters
from hri_active_inference.stamps import to_ns, to_seconds

from .protocol import LEAD_OUT_NS, PlannedTrial

Phase = Literal["lead_in", "waiting", "showing", "paused", "lead_out", "over"]


class Presenter:
    """A pause lets an object on show run its time, and a wait that it cuts short starts afresh."""

    def __init__(
        self, trials: Sequence[PlannedTrial], protocol: ProtocolParameters, now_ns: int
    ) -> None:
        self.trials = trials
        self.shown = 0
        self.pausing = False
        self._showing_ns = to_ns(protocol.showing_s)
        self._enter("lead_in", now_ns, to_ns(protocol.lead_in_s))

    def advance(self, now_ns: int) -> PlannedTrial | None:
        """The trial whose object appears now, if any, with the wait that it really had."""
        is_up = now_ns >= self._until_ns
        if self.phase == "waiting" and self.pausing:
            self._enter("paused", now_ns, 0)
        elif self.phase == "waiting" and is_up:
            waited_s = round(to_seconds(now_ns - self._since_ns), 3)
            self._enter("showing", now_ns, self._showing_ns)
            self.shown += 1
            return replace(self.trials[self.shown - 1], waiting_s=waited_s)
        elif self.phase in ("lead_out", "over") and is_up:
            self._enter("over", now_ns, 0)
        elif is_up and self.shown == len(self.trials):
            self._enter("lead_out", now_ns, LEAD_OUT_NS)
        elif is_up and self.pausing:
            self._enter("paused", now_ns, 0)
        elif is_up:
            self._enter("waiting", now_ns, to_ns(self.trials[self.shown].waiting_s))
        return None

    def _enter(self, phase: Phase, now_ns: int, length_ns: int) -> None:
        self.phase, self._since_ns, self._until_ns = phase, now_ns, now_ns + length_ns
