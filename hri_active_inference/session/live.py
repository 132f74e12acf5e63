"""A session that runs live: it keeps each partner's beliefs, and publishes all that it acts on."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from hri_active_inference import inference
from hri_active_inference.errors import HriError
from hri_active_inference.parameters import Parameters
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.parameters.session import SessionParameters
from hri_active_inference.values import (
    Agent,
    Input,
    Intention,
    Notice,
    NoticeKind,
    ObjectEvent,
    Outcome,
    Output,
    Settings,
    Touch,
    TouchSensing,
    TrustUpdate,
    new_run_id,
)

from .arrival import in_safe_order, stamped
from .belief_store import BeliefStore
from .session import Session
from .windows import LIVE_WINDOWS, WindowLog

_MAX_HELD_OUTCOMES = 10_000


class Report(Protocol):
    def __call__(self, cause: str, text: str, *, error: bool = False) -> None: ...


class LiveSession:
    """Whatever it changes of its own accord goes in as an input, and out to `publish` as well.

    So a recording holds all that `evaluate` needs to do the same. Call `start` before each run,
    and `close` to let go of the partner's file.
    """

    session: Session

    def __init__(
        self,
        store: BeliefStore,
        partner_id: str,
        parameters: Parameters,
        *,
        now_ns: Callable[[], int],
        publish: Callable[[Input | Output], None],
        report: Report,
    ) -> None:
        self.partner_id, self._parameters = partner_id, parameters
        self._store, self._now_ns, self._publish, self._report = store, now_ns, publish, report
        self._held: deque[Outcome] = deque(maxlen=_MAX_HELD_OUTCOMES)
        self._is_unsaved = False
        with ExitStack() as lock:
            lock.enter_context(store.locked(partner_id))
            self._model = store.load(partner_id, ModelParameters.pick(parameters))
            self._lock = lock.pop_all()

    def close(self) -> None:
        self._lock.close()

    # A run

    def start(self, parameters: Parameters) -> None:
        self.run_id, self._revision, self._parameters = new_run_id("inference"), 0, parameters
        self.windows = WindowLog(kept=LIVE_WINDOWS)
        self._has_touch_publisher = self._has_learned = False
        settings = self._next_settings(self._model)
        self.session = Session(settings, windows=self.windows, refuse=self._report)
        self._last_ns = settings.stamp_ns
        self._unpublished: Settings | None = settings
        self._publish_start(settings.stamp_ns)

    def _publish_start(self, stamp_ns: int) -> None:
        """A simulated clock reads 0 until it is first heard, which would misdate the run."""
        if self._unpublished and stamp_ns > 0:
            self._publish(replace(self._unpublished, stamp_ns=stamp_ns))
            self._unpublished = None

    def stop(self) -> None:
        self._announce(Notice(self._now_ns(), self.run_id, NoticeKind.ENDED))
        self._model = self.session.model

    def clock_jumped(self, *, backward: bool) -> None:
        if backward:
            self._emit(self.session.rewind(self._now_ns()))
        else:  # as of before the jump, or the open trials would seem to have run their time
            self._announce(Notice(self._last_ns + 1, self.run_id, NoticeKind.INTERRUPTED))

    def take(self, arrived: Sequence[Input]) -> None:
        """Inputs that have arrived together, on any topics."""
        self._last_ns = now_ns = self._now_ns()
        for value in in_safe_order([stamped(value, now_ns) for value in arrived]):
            self._publish_start(min(now_ns, value.stamp_ns))
            self._emit(self.session.submit(value, now_ns))
        if any(map(self._must_survive_a_crash, arrived)):
            self._is_unsaved = True
            self.release_outcomes()

    def _must_survive_a_crash(self, value: Input) -> bool:
        """A take guards its object from now on, though its trial is still open."""
        if isinstance(value, Touch) and value.who is Agent.PARTNER:
            return bool(self.session.open_takes())
        if isinstance(value, ObjectEvent):
            return any(trial.event is value for trial in self.session.open_takes())
        return isinstance(value, TrustUpdate)

    def is_echo(self, value: Input) -> bool:
        """Whether this is one of its own inputs, come back over the topic."""
        return isinstance(value, (Notice, TouchSensing)) and value.source == self.run_id

    def advance(self, now_ns: int) -> None:
        self._last_ns = now_ns
        self._publish_start(now_ns)
        self._emit(self.session.advance(now_ns))
        if silent := self.session.silent_sensors(now_ns):
            text = f"{silent[0]!r} no longer reports touches; nothing is reached for or learned"
            self._report("touches_unsensed", text, error=True)

    def note_touch_publisher(self, is_there: bool, *, repeat: bool = False) -> None:
        """Speak for a publisher of touches that has no heartbeat.

        Repeat it after each event, so that every recording holds it, however late it began.
        """
        if self._now_ns() and (is_there != self._has_touch_publisher or repeat):
            self._has_touch_publisher = is_there
            self._announce(TouchSensing(self._now_ns(), self.run_id, is_there))

    def set_parameters(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self._announce(self._next_settings(None))

    def apply_recorded(self, settings: Settings) -> None:
        if self.partner_id:
            raise HriError(f"recorded settings would replace the beliefs about '{self.partner_id}'")
        self._announce(settings)

    def repeat_settings(self) -> None:
        """For a new subscriber, which needs the present beliefs and not those that were latched."""
        if self._has_learned:
            beliefs = inference.dump_beliefs(self.session.model, self.partner_id)
            self._publish(replace(self.session.settings, stamp_ns=self._now_ns(), beliefs=beliefs))
            self._has_learned = False

    def release_outcomes(self) -> None:
        """Save first: an outcome that anyone has heard of must survive a crash."""
        if self._is_unsaved or any(outcome.learned for outcome in self._held):
            self._has_learned = True
            try:
                if self.partner_id:
                    self._store.save(self.partner_id, self.session.model_to_save())
            except HriError as error:
                text = f"{error}; {len(self._held)} outcomes are held back until it can be saved"
                self._report("beliefs_not_saved", text, error=True)
                return
            self._is_unsaved = False
        while self._held:
            self._publish(self._held.popleft())

    # Beliefs. Each returns what it did, for the one who asked.

    def reset_beliefs(self) -> str:
        self._take_up(self.partner_id, inference.model_from(self._model_parameters()))
        return "beliefs are blank"

    def switch_partner(self, partner_id: str) -> str:
        if partner_id and partner_id == self.partner_id:
            return f"the partner already is '{partner_id}'"
        with ExitStack() as lock:
            lock.enter_context(self._store.locked(partner_id))
            self._take_up(partner_id, self._store.load(partner_id, self._model_parameters()))
            self._lock.close()
            self._lock = lock.pop_all()
        return self.about_partner()

    def about_partner(self) -> str:
        if not self.partner_id:
            return "the partner is a stranger, whose beliefs are not saved"
        known = len(self.session.model.objects())
        return f"the partner is '{self.partner_id}', with whom {known} objects are known"

    def save_copy(self, path: Path) -> str:
        if path.exists():  # overwrite nothing but an earlier copy of the same beliefs
            self._read_own(path)
        inference.save_beliefs(path, self.session.model, self.partner_id)
        return f"saved to {path.resolve()}"

    def load_copy(self, path: Path) -> str:
        self._take_up(self.partner_id, self._read_own(path))
        return f"loaded {path.resolve()}"

    def _read_own(self, path: Path) -> inference.Model:
        owner, model = inference.load_beliefs(path, self._model_parameters())
        if owner and owner != self.partner_id:
            raise HriError(
                f"{path}: holds the beliefs about '{owner}'; switch to that partner first"
            )
        return model

    def _take_up(self, partner_id: str, model: inference.Model) -> None:
        self._announce(Notice(self._now_ns(), self.run_id, NoticeKind.INTERRUPTED))
        if self._held or self._is_unsaved:
            raise HriError(f"the beliefs about '{self.partner_id}' have yet to be saved")
        self._store.save(partner_id, model)
        self.partner_id = partner_id
        self._announce(self._next_settings(model))

    def _model_parameters(self) -> ModelParameters:
        return ModelParameters.pick(self._parameters)

    def _next_settings(self, model: inference.Model | None) -> Settings:
        self._revision += 1
        self._has_learned &= model is None
        return Settings(
            stamp_ns=self._now_ns(),
            source="inference",
            revision=self._revision,
            partner_id=self.partner_id,
            parameters=SessionParameters.pick(self._parameters).model_dump()
            | self._model_parameters().model_dump(),
            beliefs=inference.dump_beliefs(model, self.partner_id) if model else "",
            run_id=self.run_id,
        )

    def _announce(self, value: Input) -> None:
        self._last_ns = value.stamp_ns
        self._publish_start(value.stamp_ns)
        self._emit(self.session.submit(value, self._now_ns()))
        self._publish(value)

    def _emit(self, outputs: list[Output]) -> None:
        for output in outputs:
            if isinstance(output, Intention):
                self._publish(output)
                if output.late:
                    self._report("late", "an event or its synchrony window came late")
            else:
                self._held.append(output)
        if any(isinstance(output, Outcome) for output in outputs):
            self.release_outcomes()
