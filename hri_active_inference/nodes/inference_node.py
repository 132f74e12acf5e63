"""Object events, touches and synchrony in; intentions, outcomes and γ out."""

import os
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from math import nan
from pathlib import Path
from typing import Any

from rclpy.serialization import serialize_message
from std_srvs.srv import Trigger

from hri_active_inference import inference
from hri_active_inference.errors import HriError
from hri_active_inference.messages import decode, encode, topics
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.parameters.nodes import BeliefParameters, DeliveryParameters
from hri_active_inference.parameters.session import SessionParameters
from hri_active_inference.session import Session
from hri_active_inference.session.belief_store import BeliefStore
from hri_active_inference.session.sequencer import Sequencer
from hri_active_inference.session.window_log import WindowLog
from hri_active_inference.srv import ApplySettings, FilePath, SwitchPartner
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.synchrony import Window
from hri_active_inference.values import Input, Intention, ObjectEvent, Outcome, Output, Settings

from .common import wire
from .common.base import ManagedNode
from .common.run import run

_TICK_S = 0.02
_HEARTBEAT_S = 0.04
_UPKEEP_S = 0.5
_MAX_HELD_OUTCOMES = 10_000


class InferenceNodeSettings(
    ModelParameters, SessionParameters, BeliefParameters, DeliveryParameters
):
    pass


class InferenceNode(ManagedNode):
    NAME = "inference"
    settings: InferenceNodeSettings

    def configure(self) -> None:
        home = Path(os.environ.get("ROS_HOME") or Path.home() / ".ros")
        usual = home / "hri_active_inference" / self.get_namespace().strip("/")
        folder = Path(self.settings.beliefs_dir or usual).expanduser()
        self._store = BeliefStore(folder, self.settings.partner_id)
        self._partner_id = self._store.first_partner()
        self._model = self._store.load(self._partner_id, self._model_parameters())
        if self._partner_id == self.settings.partner_id:
            self._store.drop_note()
        self._revision = 0
        self._held: deque[Outcome] = deque(maxlen=_MAX_HELD_OUTCOMES)
        self._intentions = self.publisher(topics.INTENTIONS)
        self._outcomes = self.publisher(topics.OUTCOMES)
        self._gamma = self.publisher(topics.GAMMA)
        self._settings_topic = self.publisher(topics.SETTINGS)
        self.add_timer(_UPKEEP_S, self._store.keep_note_fresh)
        self.on_undo(self._store.drop_note)

    def start(self) -> None:
        self._windows = WindowLog()
        self._sequencer = Sequencer() if self.settings.lossless else None
        self._latency_s, self._event_count, self._listeners = nan, 0, 0
        self._has_learned = False  # since beliefs were last published
        self._session = Session(
            self._next_settings(self._partner_id, self._model),
            windows=self._windows,
            touches_reported=self._touches_reported,
            refuse=self.health.problem,
        )
        self._announce(self._session.settings)
        self._touches = self.subscribe_values(topics.TOUCHES, self._on_input)
        self._reaches = self.subscribe_values(topics.REACHES, self._on_input, expect="nothing")
        self._synchrony = self.subscribe_values(
            topics.SYNCHRONY, self._on_window, expect="messages"
        )
        self._events = self.subscribe_values(topics.OBJECT_EVENTS, self._on_event)
        self.add_timer(_TICK_S, self._tick)
        self.add_timer(_HEARTBEAT_S, self._heartbeat)
        self.add_timer(_UPKEEP_S, self._upkeep)
        self.serve("~/reset_beliefs", Trigger, self._reset)
        self.serve("~/save_beliefs", FilePath, self._save)
        self.serve("~/load_beliefs", FilePath, self._load)
        self.serve("~/switch_partner", SwitchPartner, self._switch)
        if self._sequencer is not None:
            self.serve("~/apply_settings", ApplySettings, self._apply_recorded)

    def stop(self) -> None:
        self._emit(self._session.interrupt(self.now_ns()))
        self._model = self._session.model

    def on_parameters(self) -> None:
        self._submit(self._next_settings(self._partner_id, None), self.now_ns())

    def clock_jumped(self, *, backward: bool) -> None:
        leave = self._session.rewind if backward else self._session.interrupt
        self._emit(leave(self.now_ns()))

    def diagnostics(self) -> Mapping[str, object]:
        return {
            "partner_id": self._session.settings.partner_id,
            "events": self._event_count,
            "latency_s": self._latency_s,
            "open_events": self._session.open_events,
            "objects": len(self._session.model.objects()),
        }

    # Trials

    def _on_window(self, window: Window) -> None:
        # A value outside [0, 1] comes from another publisher, and is as good as none.
        self._windows.add(window if 0 <= window.value <= 1 else replace(window, value=nan))

    def _on_event(self, event: ObjectEvent) -> None:
        wire.drain(self._touches)  # the partner may have been first
        self._on_input(event)
        self._event_count += 1
        self._latency_s = to_seconds(self.now_ns() - event.stamp_ns)

    def _on_input(self, value: Input) -> None:
        if self._sequencer is None:
            self._submit(value, self.now_ns())
        else:
            self._sequencer.add(value)

    def _submit(self, value: Input, now_ns: int) -> None:
        self._emit(self._session.submit(value, now_ns))
        if isinstance(value, Settings):
            self._announce(value)

    def _tick(self) -> None:
        now_ns = self.now_ns()
        if self._sequencer is not None:
            now_ns = self._catch_up(self._sequencer, now_ns)
        if self._session.is_closing(now_ns):
            for subscription in (self._touches, self._reaches, self._synchrony):
                wire.drain(subscription)
        self._emit(self._session.advance(now_ns) + self._session.watch_gaze(now_ns))

    def _catch_up(self, sequencer: Sequencer, now_ns: int) -> int:
        """Run a replay's inputs for as far as its windows have come, and say how far that is."""
        newest = self._windows.newest
        if newest is None:
            return 0
        for subscription in (self._events, self._touches, self._reaches):
            wire.drain(subscription)
        delivery_ns = to_ns(self._session.parameters.window_delivery_s)
        until_ns = min(now_ns, newest.closed_ns + newest.hop_ns + delivery_ns - 1)
        for value in sequencer.release(until_ns):
            self._submit(value, value.stamp_ns)
        return until_ns

    def _emit(self, outputs: list[Output]) -> None:
        closed = False
        for output in outputs:
            if isinstance(output, Intention):
                self._intentions.publish(encode(output))
                if output.late:
                    self.health.problem("late", "an event or its synchrony window came late")
            else:
                self._held.append(output)
                closed = True
        if closed:
            self._release_outcomes()

    def _release_outcomes(self) -> None:
        """Save first: an outcome that anyone has heard of must survive a crash."""
        if any(outcome.learned for outcome in self._held):
            self._has_learned = True
            try:
                self._store.save(self._partner_id, self._session.model)
            except HriError as error:
                text = f"{error}; {len(self._held)} outcomes are held back until it can be saved"
                self.health.problem("beliefs_not_saved", text, error=True)
                return
        while self._held:
            self._outcomes.publish(encode(self._held.popleft()))

    def _heartbeat(self) -> None:
        value = self._session.synchrony_at(self.now_ns())
        self._gamma.publish(encode(float(self._session.model.gamma(value))))

    def _upkeep(self) -> None:
        self._release_outcomes()
        listeners = self._settings_topic.get_subscription_count()
        if listeners > self._listeners and self._has_learned and self._sequencer is None:
            # A recorder that joins now needs the beliefs of now, not those latched at the start.
            beliefs = inference.dump_beliefs(self._session.model, self._partner_id)
            self._announce(replace(self._session.settings, stamp_ns=self.now_ns(), beliefs=beliefs))
        self._listeners = listeners

    def _touches_reported(self) -> bool:
        """A controller reports only its own touches, so its silence says nothing of the partner."""

        def publishers(subscription: Any) -> list[tuple[str, str]]:
            found = self.get_publishers_info_by_topic(subscription.topic_name)
            return [(info.node_namespace, info.node_name) for info in found]

        if self._sequencer is not None:  # a replay speaks for everyone
            return bool(publishers(self._touches))
        return bool(set(publishers(self._touches)) - set(publishers(self._reaches)))

    # Beliefs

    def _model_parameters(self) -> ModelParameters:
        agent_name = self.settings.agent_name or self.get_namespace().strip("/")
        return ModelParameters.pick(dict(self.settings) | {"agent_name": agent_name})

    def _next_settings(self, partner_id: str, model: inference.Model | None) -> Settings:
        self._revision += 1
        parameters = SessionParameters.pick(self.settings).model_dump()
        parameters |= self._model_parameters().model_dump()
        beliefs = inference.dump_beliefs(model, partner_id) if model else ""
        return Settings(self.now_ns(), "inference", self._revision, partner_id, parameters, beliefs)

    def _announce(self, settings: Settings) -> None:
        self._settings_topic.publish(encode(settings))
        self._has_learned &= not settings.beliefs

    def _take_up(self, partner_id: str, model: inference.Model) -> None:
        self._emit(self._session.interrupt(self.now_ns()))
        if self._held:
            raise HriError(f"the beliefs about '{self._partner_id}' have yet to be saved")
        self._store.save(partner_id, model)
        if partner_id != self._partner_id:
            self._store.note_partner(partner_id)
        self._partner_id = partner_id
        self._submit(self._next_settings(partner_id, model), self.now_ns())

    def _reset(self, request: Any) -> str:
        self._take_up(self._partner_id, inference.model_from(self._model_parameters()))
        return "beliefs are blank"

    def _switch(self, request: Any) -> str:
        partner_id = BeliefParameters(partner_id=request.partner_id).partner_id
        if partner_id and partner_id == self._partner_id:
            return f"the partner already is '{partner_id}'"
        self._take_up(partner_id, self._store.load(partner_id, self._model_parameters()))
        return f"{len(self._session.model.objects())} objects are known with '{partner_id}'"

    def _save(self, request: Any) -> str:
        path = Path(request.path).expanduser()
        if path.exists():  # overwrite nothing but an earlier copy of the same beliefs
            self._read_own(path)
        inference.save_beliefs(path, self._session.model, self._partner_id)
        return f"saved to {path.resolve()}"

    def _load(self, request: Any) -> str:
        path = Path(request.path).expanduser()
        self._take_up(self._partner_id, self._read_own(path))
        return f"loaded {path.resolve()}"

    def _read_own(self, path: Path) -> inference.Model:
        owner, model = inference.load_beliefs(path, self._model_parameters())
        if owner and owner != self._partner_id:
            raise HriError(
                f"{path}: holds the beliefs about '{owner}'; switch to that partner first"
            )
        return model

    def _apply_recorded(self, request: Any) -> str:
        assert self._sequencer is not None
        self._sequencer.add(decode(Settings, serialize_message(request.settings)))
        return "queued"


def main() -> int:
    return run(InferenceNode)


if __name__ == "__main__":
    raise SystemExit(main())
