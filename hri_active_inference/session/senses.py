"""What the sensors say about the partner: whether a reach is safe, and whether silence teaches."""

from hri_active_inference.parameters.session import SessionParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import Window
from hri_active_inference.values import Action, Agent, Hands, ObjectEvent

from .partner import Partner
from .sensing import TouchSensors
from .trial import Trial
from .windows import DeliveredWindows, WindowSource

_FRESH_LOOK_NS = to_ns(1.0)  # a hand that follows a look has mostly set off by then


class Senses:
    def __init__(self, windows: WindowSource | None, parameters: SessionParameters) -> None:
        self._window_source = windows
        self.touch_sensors, self.partner = TouchSensors(), Partner()
        self.configure(parameters)

    def configure(self, parameters: SessionParameters) -> None:
        self._parameters = parameters
        self.windows = DeliveredWindows(self._window_source, parameters.window_delivery_s)

    def why_blind(self, stamp_ns: int, *, needs_gaze: bool = True) -> str:
        """Why the partner could be going for an object unnoticed, if they could."""
        if self.touch_sensors.have_failed(stamp_ns):
            return "touches_unsensed"
        return "gaze_lost" if needs_gaze and self._has_lost_sight(stamp_ns) else ""

    def _has_lost_sight(self, stamp_ns: int) -> bool:
        return (
            self._parameters.needs_gaze
            and self.windows.has_lost_partner(stamp_ns, self._parameters.partner_timeout_s)
            and self.partner.hands(stamp_ns, stamp_ns) is Hands.UNTRACKED
            and not self.partner.looks_are_known(stamp_ns, stamp_ns)
        )

    def wait_for_look_s(self, event: ObjectEvent) -> float:
        is_looking = self.partner.looked_at(event, event.stamp_ns - _FRESH_LOOK_NS, event.stamp_ns)
        return self._parameters.look_wait_s if is_looking else 0.0

    def why_not_learn(self, trial: Trial, window: Window | None, closed_ns: int) -> str:
        """Silence is evidence only from a partner who could have acted."""
        if Agent.PARTNER in trial.touches:
            return ""
        if reason := trial.unknown_reason or trial.change_reason:
            return reason
        if trial.was_touched_elsewhere and self._parameters.late_takes:
            return "touched_elsewhere"
        if trial.was_claimed:
            return "claimed"
        if Agent.SELF not in trial.touches:
            if self._parameters.role == "robot" and trial.intention.action is Action.TOUCH:
                return "reach_not_made"
            if self._parameters.presence == "gaze" and not self._was_present(trial, window):
                return "partner_absent"
        if not self.touch_sensors.covered(trial.event.stamp_ns, closed_ns):
            return "no_touch_source"
        return self._why_no_chance(trial)

    def _was_present(self, trial: Trial, window: Window | None) -> bool:
        span = trial.event.stamp_ns, trial.end_ns
        return (
            ((window and window.partner_seen_ns) or -1) >= trial.event.stamp_ns
            or self.partner.looks_are_known(*span)
            or self.partner.hands(*span) is not Hands.UNTRACKED
        )

    def _why_no_chance(self, trial: Trial) -> str:
        event, partner = trial.event, self.partner
        free_since_ns = min(event.stamp_ns, trial.end_ns - to_ns(self._parameters.idle_s))
        hands = partner.hands(free_since_ns, trial.end_ns)
        if hands is Hands.BUSY:
            return "partner_busy"
        if hands is Hands.FREE and trial.laid_ns > free_since_ns and not trial.touches:
            return "too_soon"
        if not partner.looks_are_known(event.stamp_ns, trial.end_ns):
            return ""
        return "" if partner.has_seen(event, trial.end_ns) else "not_seen"
