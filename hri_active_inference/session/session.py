"""The rules between stamped inputs and a model, the same live and offline."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from math import isfinite, nan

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
    Claim,
    Input,
    Intention,
    Look,
    Notice,
    NoticeKind,
    ObjectChange,
    ObjectEvent,
    Outcome,
    Output,
    Reach,
    Settings,
    Touch,
    TouchSensing,
    TrustUpdate,
)

from . import limits
from .early import EarlyInputs
from .lessons import ModelInputs, Teacher, belief_name
from .partner import Partner
from .senses import Senses
from .transcript import LATE_STEPS, Step, Transcript
from .trial import Trial
from .trials import Trials
from .windows import WindowSource

LATE_TAKE = "late_take"  # the reason of an outcome that replaces its trial's earlier one
# Topics whose lost messages leave it open who touched, or when a trial closed.
_OUTCOME_TOPICS = ("touches", "reaches", "touch_sensing", "looks", "claims", "object_changes")


class Session:
    """Decides each event once, and learns from each trial what really happened.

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
        self._refuse, self._transcript = refuse, transcript
        self._trials = Trials(refuse)
        self._senses = Senses(windows, SessionParameters.pick(settings.parameters))
        self._unrecorded_until_ns = -1
        self.model = model or inference.model_from(ModelParameters.pick(settings.parameters))
        self.settings = settings
        self._begin(settings.stamp_ns)
        self._apply(settings)

    @property
    def open_events(self) -> int:
        return len(self._trials.open)

    def synchrony_at(self, stamp_ns: int) -> float:
        """The value that an event with this stamp would be decided with; NaN if unknown."""
        window, _ = self._senses.windows.fresh(stamp_ns)
        return _synchrony(window)

    def silent_sensors(self, now_ns: int) -> list[str]:
        """Those whose heartbeat has stopped, if nothing else senses touches."""
        return self._senses.touch_sensors.silent(now_ns)

    def open_takes(self) -> list[Trial]:
        return self._trials.takes()

    def model_to_save(self) -> inference.Model:
        """As it will be once the open trials that the partner has touched are closed."""
        if not (takes := self.open_takes()):
            return self.model
        teacher = Teacher(deepcopy(self.model), may_correct=False)
        for trial in takes:
            teacher.teach(trial.fill_in_inputs())
        return teacher.model

    def submit(self, value: Input, now_ns: int) -> list[Output]:
        """Take one input that arrived at `now_ns`. Offline, that is its own stamp."""
        outputs = self._close_due(min(now_ns, value.stamp_ns))
        match value:
            case ObjectEvent():
                outputs += self._on_event(value, now_ns)
                outputs += self._unlearn_pause(value.stamp_ns, now_ns)
            case Touch():
                outputs += self._trials.on_touch(value, now_ns)
                outputs += self._correct(value, now_ns)
                outputs += self._unlearn_pause(value.stamp_ns, now_ns)
            case Claim() | ObjectChange():
                outputs += self._trials.on_claim_or_change(value, now_ns)
            case Reach() if trial := self._trials.open.get(value.event_id):
                trial.note_reach(value, to_ns(self.parameters.max_reach_s))
            case Look() if value.who is Agent.PARTNER:
                self._senses.partner.note_look(value)
            case TouchSensing():
                self._senses.touch_sensors.note(value)
                self._senses.partner.note_hands(value)
            case TrustUpdate():
                self._on_trust(value)
            case Settings():
                outputs += self._apply(value)
            case Notice():
                outputs += self._on_notice(value)
        return outputs

    def advance(self, now_ns: int) -> list[Output]:
        """Let time pass: close the trials that are due, and withdraw reaches that went blind."""
        outputs = self._close_due(now_ns)
        live = [trial for trial in self._trials.open.values() if trial.is_live]
        if live and (reason := self._senses.why_blind(now_ns)):
            for trial in live:
                outputs += trial.withdraw(now_ns, reason)
        return outputs

    def interrupt(self, now_ns: int, reason: str = "interrupted") -> list[Output]:
        """Withdraw every live intention, and close every trial without trusting its silence."""
        outputs: list[Output] = []
        for trial in list(self._trials.open.values()):
            outputs += trial.withdraw(now_ns, "interrupted")
            trial.unknown_reason = reason
            outputs.append(self._close(trial, now_ns))
        return outputs

    def rewind(self, now_ns: int) -> list[Output]:
        """Start again after the clock went back, as when a bag loops. Beliefs are kept."""
        outputs = self.interrupt(now_ns)
        self._begin(0)
        self._senses.touch_sensors.rewind()
        self._forget_what_was_heard()
        return outputs

    def _forget_what_was_heard(self) -> None:
        self._senses.partner = Partner()
        self._trials.early = EarlyInputs(self._refuse)

    def _begin(self, stamp_ns: int) -> None:
        self._trials.forget_closed()
        self._teacher = Teacher(self.model)
        self._senses.partner.forget_what_was_seen()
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
            self._senses.touch_sensors.forget_run(self.settings.run_id)
            self._forget_what_was_heard()
        self.model.parameters = model_parameters
        self.settings, self.parameters = settings, parameters
        self._allowance_ns = to_ns(parameters.touch_allowance_s)
        self._senses.configure(parameters)
        return outputs

    def _on_notice(self, notice: Notice) -> list[Output]:
        if notice.kind in (NoticeKind.ENDED, NoticeKind.INTERRUPTED):
            reason = "not_recorded" if notice.source == RECORDER else "interrupted"
            return self.interrupt(notice.stamp_ns, reason)
        if notice.kind is NoticeKind.LOST and notice.topic in _OUTCOME_TOPICS:
            self._unrecorded_until_ns = max(self._unrecorded_until_ns, notice.until_ns or 0)
            for trial in self._trials.open.values():
                trial.mark_unknown("not_recorded")
        return []

    def _on_trust(self, update: TrustUpdate) -> None:
        counts = update.foretold, update.not_foretold
        if not all(isfinite(count) and 0 <= count <= limits.MAX_TRUST_COUNT for count in counts):
            self._refuse("bad_trust", f"trust in gaze is ignored: {counts} are not counts")
        elif update.partner_id == self.settings.partner_id:
            self.model.gaze_trust = counts

    def _transcribe(self, step: Step, number: int) -> None:
        if self._transcript is not None:
            self._transcript.steps.append((step, number))

    # Opening a trial

    def _on_event(self, event: ObjectEvent, now_ns: int) -> list[Output]:
        if refusal := self._refusal(event):
            name = event.event_id[: limits.MAX_ID_LENGTH]
            self._refuse(refusal[0], f"event {name!r} is ignored: {refusal[1]}")
            return []
        mistimed, why = limits.timing_fault(event, now_ns)
        if mistimed:
            self._refuse(mistimed, why)
        window, window_is_late = self._senses.windows.fresh(event.stamp_ns)
        inputs, was_overtaken = self._model_inputs(event, window, mistimed)
        intention = self._decide(event, now_ns, window, inputs, window_is_late or was_overtaken)
        trial = Trial(
            event=event,
            intention=intention,
            # A clock far ahead must not hold a trial open until then.
            end_ns=now_ns if mistimed == "clock_apart" else event.stamp_ns + event.duration_ns,
            inputs=inputs,
            number=len(self._transcript.trials) if self._transcript else 0,
            rank=event.rank,
            last_rank=event.last_rank,
            unknown_reason=mistimed,
        )
        if self._transcript is not None:
            self._transcript.trials.append(inputs)
        self._transcribe(Step.DECIDE, trial.number)
        if event.stamp_ns <= self._unrecorded_until_ns:
            trial.mark_unknown("not_recorded")
        return [intention, *self._trials.add(trial, now_ns)]

    def _refusal(self, event: ObjectEvent) -> tuple[str, str] | None:
        if fault := limits.event_fault(event):
            return "bad_event", fault
        if event.event_id in self._trials.closed or event.event_id in self._trials.open:
            return "duplicate_event", "its id was used before"
        if event.stamp_ns < self._begun_ns:
            # An earlier run of the node may have decided it, and an arm may have acted on that.
            return "event_before_start", (
                f"it is stamped {to_seconds(self._begun_ns - event.stamp_ns):.3f} s before these "
                "beliefs came into use; if that goes on, check the clocks and use_sim_time"
            )
        if len(self._trials.open) >= limits.MAX_OPEN_EVENTS:
            return "too_many_events", f"{limits.MAX_OPEN_EVENTS} events are already open"
        known = self.model.objects()
        is_full = len(known) >= inference.MAX_OBJECTS
        if is_full and belief_name(event.object_id, event.rank) not in known:
            return "too_many_objects", f"{len(known)} objects are known; use class ids, not tracks"
        return None

    def _model_inputs(
        self, event: ObjectEvent, window: Window | None, mistimed: str
    ) -> tuple[ModelInputs, bool]:
        """Also whether they rest on an input that offline would have come after the event."""
        name = belief_name(event.object_id, event.rank)
        taken_ns = [
            trial.touches[Agent.PARTNER].stamp_ns
            for trial in self.open_takes()
            if trial.taken_as == name or trial.shows(event)
        ]
        veto, was_overtaken = self._trials.early.veto(event)
        if taken_ns and not veto and self.model.parameters.guard:
            was_overtaken = min(taken_ns) >= event.stamp_ns
        needs_gaze = self.parameters.role == "robot"  # a shadow's TOUCH moves no arm
        evidence = Evidence(
            synchrony=_synchrony(window),
            prior=event.prior,
            features=event.features,
            event_id=event.event_id,
            veto=mistimed or veto or self._senses.why_blind(event.stamp_ns, needs_gaze=needs_gaze),
            just_taken=bool(taken_ns),
        )
        return ModelInputs(name, evidence), was_overtaken

    def _decide(
        self,
        event: ObjectEvent,
        now_ns: int,
        window: Window | None,
        inputs: ModelInputs,
        late: bool,
    ) -> Intention:
        decision = self.model.decide(inputs.object_id, inputs.at_onset)
        # Offline, exactly the trials that closed by the event's stamp would have been learned.
        other_trials = self._last_closed_ns > event.stamp_ns or bool(self._due(event.stamp_ns))
        wait_s = decision.wait_s + (self._senses.wait_for_look_s(event) if decision.action else 0)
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
            synchrony=_synchrony(window),
            window_end_ns=window.end_ns if window else None,
            late=late or other_trials or inputs.at_onset.veto == "expired",
            times_taken=decision.times_taken,
            start_after_ns=event.stamp_ns + min(to_ns(wait_s), event.duration_ns // 2),
            valid_until_ns=event.stamp_ns + event.duration_ns,
            settings_revision=self.settings.revision,
        )

    # Closing it

    def _closes_ns(self, trial: Trial) -> int:
        return trial.end_ns + self._allowance_ns

    def _due(self, now_ns: int) -> list[Trial]:
        ended_ns = now_ns - self._allowance_ns
        return [trial for trial in self._trials.open.values() if trial.end_ns <= ended_ns]

    def _close_due(self, now_ns: int) -> list[Output]:
        self._trials.early.expire(now_ns)
        due = sorted(self._due(now_ns), key=self._closes_ns)
        return [self._close(trial, self._closes_ns(trial)) for trial in due]

    def _close(self, trial: Trial, closed_ns: int) -> Outcome:
        event = trial.event
        self._trials.close(trial)
        self._last_closed_ns = max(self._last_closed_ns, closed_ns)
        window, late = self._senses.windows.fresh(closed_ns)
        trial.why_not_learned = self._senses.why_not_learn(trial, window, closed_ns)
        inputs = trial.fill_in_inputs()
        inputs.at_close = Evidence(_synchrony(window), event.prior, event.features)
        inputs.first_touch_only = self.parameters.first_touch_only
        name = inputs.left_as
        if not trial.why_not_learned:
            name = self._teacher.teach(inputs)
            self._transcribe(Step.LEARN, trial.number)
        return self._outcome(trial, name, closed_ns, late=late)

    def _correct(self, touch: Touch, now_ns: int) -> list[Outcome]:
        """A take teaches, however long after its trial it comes."""
        trial = self._trials.closed.get(touch.event_id)
        if trial is None or touch.who in trial.touches:
            return []
        teaches = touch.who is Agent.PARTNER or not trial.why_not_learned
        if touch.who is None or not teaches or not self.parameters.late_takes:
            self._refuse("late_touch", f"a touch came after event {touch.event_id!r} had closed")
            return []
        trial.note_touch(touch.who, touch)
        trial.inputs.late += (touch.who,)
        trial.why_not_learned = ""
        name = self._teacher.teach(trial.fill_in_inputs(), touch.who)
        self._transcribe(LATE_STEPS[touch.who], trial.number)
        stamp_ns = max(min(touch.stamp_ns, now_ns), self._closes_ns(trial))
        self._last_closed_ns = max(self._last_closed_ns, stamp_ns)
        return [replace(self._outcome(trial, name, stamp_ns), reason=LATE_TAKE)]

    def _unlearn_pause(self, stamp_ns: int, now_ns: int) -> list[Intention]:
        withdrawn = []
        for trial in self._trials.passed_over():
            if self._teacher.unlearn(trial.fill_in_inputs()):
                self._transcribe(Step.UNLEARN, trial.number)
                self._last_closed_ns = max(self._last_closed_ns, stamp_ns + 1)
                if trial.event.event_id in self._trials.open:
                    withdrawn += trial.withdraw(now_ns, "not_finished")
        return withdrawn

    def _outcome(self, trial: Trial, belief: str, stamp_ns: int, *, late: bool = False) -> Outcome:
        inputs = trial.inputs
        return Outcome(
            stamp_ns=stamp_ns,
            event_id=trial.event.event_id,
            object_id=trial.event.object_id,
            partner_id=self.settings.partner_id,
            self_touched=inputs.self_touched,
            partner_touched=inputs.partner_touched,
            self_rt_s=trial.reaction_time_s(Agent.SELF),
            partner_rt_s=trial.reaction_time_s(Agent.PARTNER),
            agreement=inputs.self_touched != inputs.partner_touched,
            learned=not trial.why_not_learned,
            reason=trial.why_not_learned or ("touched" if trial.touches else "both_left"),
            beliefs=self.model.beliefs(belief),
            settings_revision=self.settings.revision,
            late=late,
        )


def _synchrony(window: Window | None) -> float:
    return window.value if window else nan
