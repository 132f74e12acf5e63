"""The rules between stamped inputs and a model, the same live and offline."""

from collections import OrderedDict, deque
from collections.abc import Callable
from dataclasses import replace
from math import nan

from hri_active_inference import inference
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.parameters.session import SessionParameters
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.synchrony import Window
from hri_active_inference.values import (
    Action,
    Agent,
    Input,
    Intention,
    ObjectEvent,
    Outcome,
    Output,
    Reach,
    Settings,
    Touch,
)

from . import limits
from .trial import Trial

WindowSource = Callable[[int], Window | None]
"""The newest window that had closed by a stamp, as far as it is known."""

_MAX_OVERDUE_NS = to_ns(0.2)  # an older window than the due one stands in for no longer than this
_KIND_ORDER = {Settings: 0, ObjectEvent: 1, Reach: 2, Touch: 3}


def stamp_order(value: Input) -> tuple[int, int]:
    """The sort key that puts recorded inputs in the one order that every run uses."""
    return value.stamp_ns, _KIND_ORDER[type(value)]


class Session:
    """Decides each event once, and learns once from each trial, from what really happened.

    Args:
        settings: parameters and starting beliefs; events stamped earlier are refused.
        windows: the synchrony, or None where there is no gaze at all.
        touches_reported: whether anything would have reported a partner's touch.
        refuse: told the cause, as one word, and a sentence for each input that is ignored.
    """

    def __init__(
        self,
        settings: Settings,
        *,
        windows: WindowSource | None,
        touches_reported: Callable[[], bool],
        refuse: Callable[[str, str], None],
    ) -> None:
        self._windows = windows
        self._touches_reported = touches_reported
        self._refuse = refuse
        self._open: dict[str, Trial] = {}
        self._seen: OrderedDict[str, None] = OrderedDict()
        self._waiting: deque[Touch] = deque(maxlen=limits.MAX_WAITING_TOUCHES)
        self.model = inference.model_from(ModelParameters.pick(settings.parameters))
        self._begin(settings.stamp_ns)
        self._apply(settings)

    @property
    def open_events(self) -> int:
        return len(self._open)

    def synchrony_at(self, stamp_ns: int) -> float:
        """The value that an event with this stamp would be decided with; NaN if unknown."""
        window, _ = self._fresh_window_at(stamp_ns)
        return window.value if window else nan

    def is_closing(self, now_ns: int) -> bool:
        """Whether `advance` would close a trial."""
        return any(self._closes_ns(trial) <= now_ns for trial in self._open.values())

    def submit(self, value: Input, now_ns: int) -> list[Output]:
        """Take one input that arrived at `now_ns`. Offline, that is its own stamp."""
        outputs = self.advance(min(now_ns, value.stamp_ns))
        match value:
            case ObjectEvent():
                outputs += self._on_event(value, now_ns)
            case Touch():
                outputs += self._on_touch(value, now_ns)
            case Reach() if value.event_id in self._open:
                self._open[value.event_id].note_reach(value, to_ns(self.parameters.max_reach_s))
            case Settings():
                outputs += self._apply(value)
        return outputs

    def advance(self, now_ns: int) -> list[Output]:
        """Close, in order, every trial whose allowance has run out."""
        while self._waiting and self._waiting[0].stamp_ns < now_ns - limits.MAX_WAIT_NS:
            name = self._waiting.popleft().event_id[: limits.MAX_ID_LENGTH]
            self._refuse("orphan_touch", f"a touch names event {name!r}, which never came")
        due = [trial for trial in self._open.values() if self._closes_ns(trial) <= now_ns]
        due.sort(key=self._closes_ns)
        return [self._close(trial, self._closes_ns(trial)) for trial in due]

    def watch_gaze(self, now_ns: int) -> list[Output]:
        """Withdraw reaches that were decided with a partner in view who has since been lost."""
        watched = [trial for trial in self._open.values() if trial.watched and trial.is_live]
        if not watched or self._partner_in_view(self._window_at(now_ns)[0], now_ns):
            return []
        return [self._withdraw(trial, now_ns, "gaze_lost") for trial in watched]

    def interrupt(self, now_ns: int) -> list[Output]:
        """Withdraw every live intention, and close every trial without trusting its silence."""
        outputs: list[Output] = []
        for trial in list(self._open.values()):
            if trial.is_live:
                outputs.append(self._withdraw(trial, now_ns, "interrupted"))
            trial.doubt = "interrupted"
            outputs.append(self._close(trial, now_ns))
        return outputs

    def rewind(self, now_ns: int) -> list[Output]:
        """Start again after the clock went back, as when a bag loops. Beliefs are kept."""
        outputs = self.interrupt(now_ns)
        self._begin(0)
        return outputs

    def _begin(self, stamp_ns: int) -> None:
        self._seen.clear()
        self._waiting.clear()
        self._begun_ns = stamp_ns
        self._last_closed_ns = 0

    def _apply(self, settings: Settings) -> list[Output]:
        model_parameters = ModelParameters.pick(settings.parameters)
        parameters = SessionParameters.pick(settings.parameters)
        outputs: list[Output] = []
        if settings.beliefs:
            _, model = inference.parse_beliefs(settings.beliefs, model_parameters)
            outputs = self.interrupt(settings.stamp_ns)
            self.model = model
            self._begin(settings.stamp_ns)
        self.model.parameters = model_parameters
        self.settings, self.parameters = settings, parameters
        self._allowance_ns = to_ns(parameters.touch_allowance_s)
        self._delivery_ns = to_ns(parameters.window_delivery_s)
        return outputs

    def _closes_ns(self, trial: Trial) -> int:
        return trial.end_ns + self._allowance_ns

    def _window_at(self, stamp_ns: int) -> tuple[Window | None, int]:
        """The newest window in hand by a stamp, and for how long a newer one has been due."""
        closed_by_ns = stamp_ns - self._delivery_ns
        window = self._windows(closed_by_ns) if self._windows else None
        return window, closed_by_ns - window.closed_ns - window.hop_ns if window else 0

    def _fresh_window_at(self, stamp_ns: int) -> tuple[Window | None, bool]:
        """A window recent enough to speak for a stamp, and whether the due one is missing."""
        window, overdue_ns = self._window_at(stamp_ns)
        is_late = self._windows is not None and overdue_ns >= 0
        return window if overdue_ns <= _MAX_OVERDUE_NS else None, is_late

    def _partner_in_view(self, window: Window | None, now_ns: int) -> bool:
        if window is None or window.partner_seen_ns is None:
            return False
        usual_age_ns = window.closed_ns - window.end_ns + window.hop_ns + self._delivery_ns
        unseen_ns = now_ns - usual_age_ns - window.partner_seen_ns
        return unseen_ns <= to_ns(self.parameters.partner_timeout_s)

    def _refusal(self, event: ObjectEvent) -> tuple[str, str] | None:
        if fault := limits.event_fault(event):
            return "bad_event", fault
        if event.event_id in self._seen or event.event_id in self._open:
            return "duplicate_event", "its id was used before"
        if event.stamp_ns < self._begun_ns:
            # An earlier run of the node may have decided it, and an arm may have acted on that.
            return "event_before_start", (
                f"it is stamped {to_seconds(self._begun_ns - event.stamp_ns):.3f} s before these "
                "beliefs came into use; if that goes on, check the clocks and use_sim_time"
            )
        if len(self._open) >= limits.MAX_OPEN_EVENTS:
            return "too_many_events", f"{limits.MAX_OPEN_EVENTS} events are already open"
        known = self.model.objects()
        if len(known) >= inference.MAX_OBJECTS and event.object_id not in known:
            return "too_many_objects", f"{len(known)} objects are known; use class ids, not tracks"
        return None

    def _on_event(self, event: ObjectEvent, now_ns: int) -> list[Output]:
        if refusal := self._refusal(event):
            name = event.event_id[: limits.MAX_ID_LENGTH]
            self._refuse(refusal[0], f"event {name!r} is ignored: {refusal[1]}")
            return []
        self._seen[event.event_id] = None
        if len(self._seen) > limits.MAX_REMEMBERED_EVENTS:
            self._seen.popitem(last=False)

        early = [touch for touch in self._waiting if touch.event_id == event.event_id]
        doubt = self._timing_doubt(event, now_ns)
        window, late = self._fresh_window_at(event.stamp_ns)
        veto, known_ns = self._veto(event, early)
        # Offline, a touch from the event's stamp on would have come after the decision.
        veto, late = doubt or veto, late or known_ns >= event.stamp_ns
        intention = self._decide(event, now_ns, window, late=late, veto=veto)
        # A clock far ahead must not hold a trial open until then.
        end_ns = now_ns if doubt == "clock_apart" else event.stamp_ns + event.duration_ns
        trial = Trial(event, intention, end_ns, self._partner_in_view(window, now_ns), doubt)
        self._open[event.event_id] = trial
        for touch in early:
            self._waiting.remove(touch)
            self._note_touch(trial, touch, touch.who)
        return [intention]

    def _timing_doubt(self, event: ObjectEvent, now_ns: int) -> str:
        age_s = to_seconds(now_ns - event.stamp_ns)
        if now_ns >= event.stamp_ns + event.duration_ns:
            doubt, when = "expired", f"came {age_s:.3f} s after its stamp, when its time was up"
        elif event.stamp_ns > now_ns + limits.MAX_CLOCK_LEAD_NS:
            doubt, when = "clock_apart", f"is stamped {-age_s:.3f} s ahead of this node's clock"
        else:
            return ""
        self._refuse(doubt, f"event {event.event_id!r} {when}; check the clocks and use_sim_time")
        return doubt

    def _veto(self, event: ObjectEvent, early: list[Touch]) -> tuple[str, int]:
        """What forbids a reach though the model has yet to learn of it, and since when."""
        if early:
            reason = "partner_first" if any(t.who is not Agent.SELF for t in early) else "taken"
            return reason, min(touch.stamp_ns for touch in early)
        taken_ns = [
            trial.touched_ns[Agent.PARTNER]
            for trial in self._open.values()
            if trial.event.object_id == event.object_id and Agent.PARTNER in trial.touched_ns
        ]
        return ("guard", min(taken_ns)) if taken_ns and self.model.parameters.guard else ("", -1)

    def _decide(
        self, event: ObjectEvent, now_ns: int, window: Window | None, *, late: bool, veto: str
    ) -> Intention:
        synchrony = window.value if window else nan
        decision = self.model.decide(
            event.object_id,
            synchrony,
            event.prior,
            features=event.features,
            event_id=event.event_id,
        )
        # Offline, exactly the trials that closed by the event's stamp would have been learned.
        other_trials = self._last_closed_ns > event.stamp_ns or any(
            self._closes_ns(trial) <= event.stamp_ns for trial in self._open.values()
        )
        return Intention(
            stamp_ns=now_ns,
            event_id=event.event_id,
            object_id=event.object_id,
            pose=event.pose,
            action=Action.TOUCH if decision.action and not veto else Action.LEAVE,
            model_action=Action.TOUCH if decision.model_action else Action.LEAVE,
            reason=veto or decision.reason,
            p_touch=decision.p_touch,
            p_partner=decision.p_partner,
            free_energy=decision.free_energy,
            gamma=decision.gamma,
            synchrony=synchrony,
            window_end_ns=window.end_ns if window else None,
            late=late or other_trials or veto == "expired",
            times_taken=decision.times_taken,
            start_after_ns=event.stamp_ns + min(to_ns(decision.wait_s), event.duration_ns // 2),
            valid_until_ns=event.stamp_ns + event.duration_ns,
            settings_revision=self.settings.revision,
        )

    def _on_touch(self, touch: Touch, now_ns: int) -> list[Output]:
        trials = self._trials_touched(touch)
        who = touch.who if len(trials) == 1 else None
        outputs: list[Output] = []
        for trial in trials:
            if trial.is_live and touch.who is not Agent.SELF:
                reason = "partner_first" if who else "unclear_touch"
                outputs.append(self._withdraw(trial, now_ns, reason))
            self._note_touch(trial, touch, who)
        if trials and who is None:
            self._refuse("unclear_touch", "a touch does not say who, or which of the open events")
        return outputs

    def _trials_touched(self, touch: Touch) -> list[Trial]:
        if touch.event_id in self._open:
            return [self._open[touch.event_id]]
        if touch.event_id in self._seen:
            self._refuse("late_touch", f"a touch came after event {touch.event_id!r} had closed")
        elif touch.event_id:
            if len(self._waiting) == limits.MAX_WAITING_TOUCHES:
                self._refuse("too_many_touches", "too many touches wait for their events")
            self._waiting.append(touch)  # topics are not ordered: its event may be next
        elif self._open:
            return list(self._open.values())
        else:
            self._refuse("orphan_touch", "a touch names no event, and none is open")
        return []

    @staticmethod
    def _note_touch(trial: Trial, touch: Touch, who: Agent | None) -> None:
        if who:
            trial.note_touch(who, touch.stamp_ns)
        else:
            trial.doubt = trial.doubt or "unclear_touch"

    @staticmethod
    def _withdraw(trial: Trial, now_ns: int, reason: str) -> Intention:
        trial.withdrawn = True
        return replace(trial.intention, stamp_ns=now_ns, action=Action.WITHDRAW, reason=reason)

    def _why_not_learn(self, trial: Trial, window: Window | None) -> str:
        """Silence is not evidence: what keeps this trial from teaching, if anything does."""
        if Agent.PARTNER in trial.touched_ns:
            return ""
        if trial.doubt:
            return trial.doubt
        if Agent.SELF not in trial.touched_ns:
            if self.parameters.role == "robot" and trial.intention.action is Action.TOUCH:
                return "reach_not_made"
            seen_ns = window.partner_seen_ns if window else None
            if self.parameters.presence == "gaze" and (seen_ns or -1) < trial.event.stamp_ns:
                return "partner_absent"
        return "" if self._touches_reported() else "no_touch_source"

    def _close(self, trial: Trial, closed_ns: int) -> Outcome:
        event = trial.event
        del self._open[event.event_id]
        self._last_closed_ns = max(self._last_closed_ns, closed_ns)
        self_touched = Agent.SELF in trial.touched_ns
        partner_touched = Agent.PARTNER in trial.touched_ns
        window, _ = self._fresh_window_at(closed_ns)
        why_not = self._why_not_learn(trial, window)
        if not why_not:
            pre_empted = self.parameters.first_touch_only and self_touched and not partner_touched
            self.model.observe(
                event.object_id,
                self_touched,
                None if pre_empted else partner_touched,
                synchrony=window.value if window else nan,
                prior=event.prior,
                features=event.features,
            )
        return Outcome(
            stamp_ns=closed_ns,
            event_id=event.event_id,
            object_id=event.object_id,
            partner_id=self.settings.partner_id,
            self_touched=self_touched,
            partner_touched=partner_touched,
            self_rt_s=trial.reaction_time_s(Agent.SELF),
            partner_rt_s=trial.reaction_time_s(Agent.PARTNER),
            agreement=self_touched != partner_touched,
            learned=not why_not,
            reason=why_not or ("touched" if trial.touched_ns else "both_left"),
            beliefs=self.model.beliefs(event.object_id),
            settings_revision=self.settings.revision,
        )
