"""The rules between stamped inputs and a model, the same live and offline."""

from collections import OrderedDict, deque
from collections.abc import Callable
from math import nan

from hri_active_inference import inference
from hri_active_inference.inference import Evidence
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.parameters.session import SessionParameters
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.synchrony import Window
from hri_active_inference.values import (
    RECORDER,
    Action,
    Agent,
    Input,
    Intention,
    Notice,
    NoticeKind,
    ObjectEvent,
    Outcome,
    Output,
    Reach,
    Settings,
    Touch,
    TouchSensing,
)

from . import limits
from .sensing import TouchSensors
from .transcript import ModelInputs, Step, Transcript
from .trial import Trial
from .windows import DeliveredWindows, WindowSource

# Topics whose lost messages leave it open who touched, or when a trial closed.
_OUTCOME_TOPICS = ("touches", "reaches", "touch_sensing")


class Session:
    """Decides each event once, and learns once from each trial, from what really happened.

    Args:
        settings: parameters and starting beliefs; events stamped earlier are refused.
        windows: the synchrony, or None where there is no gaze at all.
        refuse: told the cause, as one word, and a sentence for each input that is ignored.
        model: one to go on with, in place of a new one.
        transcript: is told all that the model is.
    """

    def __init__(
        self,
        settings: Settings,
        *,
        windows: WindowSource | None,
        refuse: Callable[[str, str], None],
        model: inference.Model | None = None,
        transcript: Transcript | None = None,
    ) -> None:
        self._window_source, self._refuse, self._transcript = windows, refuse, transcript
        self._open: dict[str, Trial] = {}
        self._seen: OrderedDict[str, None] = OrderedDict()
        self._waiting: deque[Touch] = deque(maxlen=limits.MAX_WAITING_TOUCHES)
        self._sensors = TouchSensors()
        self._unrecorded_until_ns = -1
        self.model = model or inference.model_from(ModelParameters.pick(settings.parameters))
        self.settings = settings
        self._begin(settings.stamp_ns)
        self._apply(settings)

    @property
    def open_events(self) -> int:
        return len(self._open)

    def synchrony_at(self, stamp_ns: int) -> float:
        """The value that an event with this stamp would be decided with; NaN if unknown."""
        window, _ = self._windows.fresh(stamp_ns)
        return window.value if window else nan

    def submit(self, value: Input, now_ns: int) -> list[Output]:
        """Take one input that arrived at `now_ns`. Offline, that is its own stamp."""
        outputs = self._close_due(min(now_ns, value.stamp_ns))
        match value:
            case ObjectEvent():
                outputs += self._on_event(value, now_ns)
            case Touch():
                outputs += self._on_touch(value, now_ns)
            case Reach() if value.event_id in self._open:
                self._open[value.event_id].note_reach(value, to_ns(self.parameters.max_reach_s))
            case Settings():
                outputs += self._apply(value)
            case TouchSensing():
                self._sensors.note(value)
            case Notice():
                outputs += self._on_notice(value)
        return outputs

    def advance(self, now_ns: int) -> list[Output]:
        """Let time pass: close the trials that are due, and withdraw reaches that went blind."""
        outputs = self._close_due(now_ns)
        live = [trial for trial in self._open.values() if trial.is_live]
        if live and self._sensors.have_failed(now_ns):
            return outputs + [trial.withdraw(now_ns, "touches_unsensed") for trial in live]
        watched = [trial for trial in live if trial.watched]
        if watched and not self._partner_in_view(self._windows.newest(now_ns), now_ns):
            outputs += [trial.withdraw(now_ns, "gaze_lost") for trial in watched]
        return outputs

    def interrupt(self, now_ns: int, reason: str = "interrupted") -> list[Output]:
        """Withdraw every live intention, and close every trial without trusting its silence."""
        outputs: list[Output] = []
        for trial in list(self._open.values()):
            if trial.is_live:
                outputs.append(trial.withdraw(now_ns, "interrupted"))
            trial.unknown_reason = reason
            outputs.append(self._close(trial, now_ns))
        return outputs

    def rewind(self, now_ns: int) -> list[Output]:
        """Start again after the clock went back, as when a bag loops. Beliefs are kept."""
        outputs = self.interrupt(now_ns)
        self._begin(0)
        self._sensors.rewind()
        return outputs

    def _close_due(self, now_ns: int) -> list[Output]:
        while self._waiting and self._waiting[0].stamp_ns < now_ns - limits.MAX_WAIT_NS:
            name = self._waiting.popleft().event_id[: limits.MAX_ID_LENGTH]
            self._refuse("orphan_touch", f"a touch names event {name!r}, which never came")
        due = [trial for trial in self._open.values() if self._closes_ns(trial) <= now_ns]
        due.sort(key=self._closes_ns)
        return [self._close(trial, self._closes_ns(trial)) for trial in due]

    def _on_notice(self, notice: Notice) -> list[Output]:
        if notice.kind in (NoticeKind.ENDED, NoticeKind.INTERRUPTED):
            reason = "not_recorded" if notice.source == RECORDER else "interrupted"
            return self.interrupt(notice.stamp_ns, reason)
        if notice.kind is NoticeKind.LOST and notice.topic in _OUTCOME_TOPICS:
            self._unrecorded_until_ns = max(self._unrecorded_until_ns, notice.until_ns or 0)
            for trial in self._open.values():
                trial.mark_unknown("not_recorded")
        return []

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
            self._transcribe(Step.FORGET, 0)
        if settings.run_id != self.settings.run_id:
            self._sensors.forget_run(self.settings.run_id)
        self.model.parameters = model_parameters
        self.settings, self.parameters = settings, parameters
        self._allowance_ns = to_ns(parameters.touch_allowance_s)
        self._windows = DeliveredWindows(self._window_source, parameters.window_delivery_s)
        return outputs

    def _closes_ns(self, trial: Trial) -> int:
        return trial.end_ns + self._allowance_ns

    def _partner_in_view(self, window: Window | None, now_ns: int) -> bool:
        return self._windows.shows_partner(window, now_ns, self.parameters.partner_timeout_s)

    def _transcribe(self, step: Step, number: int) -> None:
        if self._transcript is not None:
            self._transcript.steps.append((step, number))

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
        mistimed = self._timing_fault(event, now_ns)
        window, late = self._windows.fresh(event.stamp_ns)
        evidence, known_ns = self._evidence(event, window, early, mistimed)
        # Offline, a touch from the event's stamp on would have come after the decision.
        intention = self._decide(
            event, now_ns, window, evidence, late or known_ns >= event.stamp_ns
        )
        trial = self._open[event.event_id] = Trial(
            event=event,
            intention=intention,
            # A clock far ahead must not hold a trial open until then.
            end_ns=now_ns if mistimed == "clock_apart" else event.stamp_ns + event.duration_ns,
            watched=self._partner_in_view(window, now_ns),
            inputs=ModelInputs(event.object_id, evidence),
            number=len(self._transcript.trials) if self._transcript else 0,
            unknown_reason=mistimed,
        )
        if self._transcript is not None:
            self._transcript.trials.append(trial.inputs)
        self._transcribe(Step.DECIDE, trial.number)
        if event.stamp_ns <= self._unrecorded_until_ns:
            trial.mark_unknown("not_recorded")
        for touch in early:
            self._waiting.remove(touch)
            trial.note_touch(touch.who, touch)
        return [intention]

    def _timing_fault(self, event: ObjectEvent, now_ns: int) -> str:
        age_s = to_seconds(now_ns - event.stamp_ns)
        if now_ns >= event.stamp_ns + event.duration_ns:
            fault, when = "expired", f"came {age_s:.3f} s after its stamp, when its time was up"
        elif event.stamp_ns > now_ns + limits.MAX_CLOCK_LEAD_NS:
            fault, when = "clock_apart", f"is stamped {-age_s:.3f} s ahead of this node's clock"
        else:
            return ""
        self._refuse(fault, f"event {event.event_id!r} {when}; check the clocks and use_sim_time")
        return fault

    def _evidence(
        self, event: ObjectEvent, window: Window | None, early: list[Touch], veto: str
    ) -> tuple[Evidence, int]:
        """What the model is told, and the stamp of the first touch that forbids a reach, or -1."""
        taken = [
            trial.touches[Agent.PARTNER]
            for trial in self._open.values()
            if trial.event.object_id == event.object_id and Agent.PARTNER in trial.touches
        ]
        if early and not veto:
            veto = "partner_first" if any(t.who is not Agent.SELF for t in early) else "taken"
        if not veto and self._sensors.have_failed(event.stamp_ns):
            veto = "touches_unsensed"
        evidence = Evidence(
            synchrony=window.value if window else nan,
            prior=event.prior,
            features=event.features,
            event_id=event.event_id,
            veto=veto,
            just_taken=bool(taken),
        )
        forbidding = early or (taken if self.model.parameters.guard else ())
        return evidence, min((touch.stamp_ns for touch in forbidding), default=-1)

    def _decide(
        self, event: ObjectEvent, now_ns: int, window: Window | None, evidence: Evidence, late: bool
    ) -> Intention:
        decision = self.model.decide(event.object_id, evidence)
        # Offline, exactly the trials that closed by the event's stamp would have been learned.
        other_trials = self._last_closed_ns > event.stamp_ns or any(
            self._closes_ns(trial) <= event.stamp_ns for trial in self._open.values()
        )
        return Intention(
            stamp_ns=now_ns,
            event_id=event.event_id,
            object_id=event.object_id,
            pose=event.pose,
            action=Action.TOUCH if decision.action else Action.LEAVE,
            model_action=Action.TOUCH if decision.model_action else Action.LEAVE,
            reason=decision.reason,
            p_touch=decision.p_touch,
            p_partner=decision.p_partner,
            free_energy=decision.free_energy,
            gamma=decision.gamma,
            synchrony=window.value if window else nan,
            window_end_ns=window.end_ns if window else None,
            late=late or other_trials or evidence.veto == "expired",
            times_taken=decision.times_taken,
            start_after_ns=event.stamp_ns + min(to_ns(decision.wait_s), event.duration_ns // 2),
            valid_until_ns=event.stamp_ns + event.duration_ns,
            settings_revision=self.settings.revision,
        )

    def _on_touch(self, touch: Touch, now_ns: int) -> list[Output]:
        if not touch.timed:
            self._refuse(
                "untimed_touch",
                "a touch has no stamp, or one from another clock; it counts from its arrival, "
                "and its reaction time is unknown",
            )
        trials = self._trials_touched(touch)
        who = touch.who if len(trials) == 1 else None
        outputs: list[Output] = []
        for trial in trials:
            if trial.is_live and touch.who is not Agent.SELF:
                reason = "partner_first" if who else "unclear_touch"
                outputs.append(trial.withdraw(now_ns, reason))
            trial.note_touch(who, touch)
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

    def _why_not_learn(self, trial: Trial, window: Window | None, closed_ns: int) -> str:
        """Silence is not evidence: what keeps this trial from teaching, if anything does."""
        if Agent.PARTNER in trial.touches:
            return ""
        if trial.unknown_reason:
            return trial.unknown_reason
        if Agent.SELF not in trial.touches:
            if self.parameters.role == "robot" and trial.intention.action is Action.TOUCH:
                return "reach_not_made"
            seen_ns = window.partner_seen_ns if window else None
            if self.parameters.presence == "gaze" and (seen_ns or -1) < trial.event.stamp_ns:
                return "partner_absent"
        return "" if self._sensors.covered(trial.event.stamp_ns, closed_ns) else "no_touch_source"

    def _close(self, trial: Trial, closed_ns: int) -> Outcome:
        event = trial.event
        del self._open[event.event_id]
        self._last_closed_ns = max(self._last_closed_ns, closed_ns)
        window, late = self._windows.fresh(closed_ns)
        why_not = self._why_not_learn(trial, window, closed_ns)
        inputs = trial.inputs
        inputs.at_close = Evidence(window.value if window else nan, event.prior, event.features)
        inputs.self_touched = self_touched = Agent.SELF in trial.touches
        inputs.partner_touched = partner_touched = Agent.PARTNER in trial.touches
        inputs.first_touch_only = self.parameters.first_touch_only
        if not why_not:
            inputs.teach(self.model)
            self._transcribe(Step.LEARN, trial.number)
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
            reason=why_not or ("touched" if trial.touches else "both_left"),
            beliefs=self.model.beliefs(event.object_id),
            settings_revision=self.settings.revision,
            late=late,
        )
