"""Object events, touches and synchrony in; intentions, outcomes and γ out."""

import os
from collections import Counter
from collections.abc import Mapping
from math import nan
from pathlib import Path
from typing import Any

from rclpy.serialization import serialize_message
from std_srvs.srv import Trigger

from hri_active_inference.messages import decode, encode, topics
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.parameters.nodes import BeliefParameters
from hri_active_inference.parameters.session import SessionParameters
from hri_active_inference.session.belief_store import BeliefStore
from hri_active_inference.session.live import LiveSession
from hri_active_inference.srv import ApplySettings, FilePath, GetProgress, SwitchPartner
from hri_active_inference.stamps import to_seconds
from hri_active_inference.synchrony import Window
from hri_active_inference.values import Input, ObjectEvent, Settings, TouchSensing

from .common import wire
from .common.base import ManagedNode
from .common.intention_list import IntentionList
from .common.run import run
from .common.touch_publishers import has_plain_touch_publisher

_TICK_S = 0.02
_HEARTBEAT_S = 0.04
_GRAPH_S = 0.1
_UPKEEP_S = 0.5
_INPUTS = [topic for topic in topics.named("input") if topic != topics.SETTINGS]
_EXPECTED = (topics.OBJECT_EVENTS, topics.TOUCHES)
_OUTPUTS = [*topics.named("output"), topics.GAMMA, topics.SETTINGS, topics.SENSING, topics.NOTICES]


class InferenceNodeSettings(ModelParameters, SessionParameters, BeliefParameters):
    pass


class InferenceNode(ManagedNode):
    NAME = "inference"
    settings: InferenceNodeSettings

    def __init__(self, *given: Any, **options: Any) -> None:
        super().__init__(*given, **options)
        self.create_service(GetProgress, "~/get_progress", self._on_progress)
        self._intentions = IntentionList(self)

    def configure(self) -> None:
        home = Path(os.environ.get("ROS_HOME") or Path.home() / ".ros")
        usual = home / "hri_active_inference" / self.get_namespace().strip("/")
        self._outputs = {topics.TOPICS[name].value: self.publisher(name) for name in _OUTPUTS}
        self._live = LiveSession(
            BeliefStore(Path(self.settings.beliefs_dir or usual).expanduser()),
            self.settings.partner_id,
            self._named_settings(),
            now_ns=self.now_ns,
            publish=self._publish,
            report=self.health.problem,
        )
        self.on_undo(self._live.close)

    def start(self) -> None:
        live = self._live
        live.start(self._named_settings())
        self.get_logger().info(live.about_partner())
        self._arrived: list[Input] = []
        self._is_collecting = self._had_event = False
        self._latency_s, self._event_count, self._input_count = nan, 0, 0
        self._listeners: Counter[type] = Counter()
        self._inputs = [
            self.subscribe_values(
                name, self._on_input, expect="publisher" if name in _EXPECTED else "nothing"
            )
            for name in _INPUTS
        ]
        self._inputs += [
            self.subscribe_values(topics.SYNCHRONY, self._on_window, expect="messages")
        ]
        self.add_timer(_TICK_S, self._tick)
        self.add_timer(_HEARTBEAT_S, self._heartbeat)
        self.add_timer(_GRAPH_S, self._watch_graph)
        self.add_timer(_UPKEEP_S, live.release_outcomes)
        self.serve("~/reset_beliefs", Trigger, lambda _: live.reset_beliefs())
        self.serve("~/save_beliefs", FilePath, lambda r: live.save_copy(Path(r.path).expanduser()))
        self.serve("~/load_beliefs", FilePath, lambda r: live.load_copy(Path(r.path).expanduser()))
        self.serve("~/switch_partner", SwitchPartner, self._switch_partner)
        self.serve("~/apply_settings", ApplySettings, self._apply_settings)

    def stop(self) -> None:
        self._take_inputs()
        self._live.stop()

    def on_parameters(self) -> None:
        self._take_inputs()
        self._live.set_parameters(self._named_settings())

    def clock_jumped(self, *, backward: bool) -> None:
        self._live.clock_jumped(backward=backward)

    def diagnostics(self) -> Mapping[str, object]:
        session = self._live.session
        return {
            "partner_id": session.settings.partner_id,
            "events": self._event_count,
            "latency_s": self._latency_s,
            "open_events": session.open_events,
            "objects": len(session.model.objects()),
        }

    def _named_settings(self) -> InferenceNodeSettings:
        name = self.settings.agent_name or self.get_namespace().strip("/")
        return self.settings.model_copy(update={"agent_name": name})

    def _publish(self, value: object) -> None:
        self._outputs[type(value)].publish(encode(value))
        self._intentions.note(value)

    def _on_window(self, window: Window) -> None:
        self._input_count += 1
        self._live.windows.add(window)

    def _on_input(self, value: Input) -> None:
        if self._live.is_echo(value):
            return
        self._input_count += 1
        self._arrived.append(value)
        if not self._is_collecting:
            self._take_inputs()

    def _take_inputs(self) -> None:
        """Topics are not ordered among themselves, so collect them all before acting on any."""
        self._is_collecting = True
        try:
            for subscription in self._inputs:
                wire.drain(subscription)
        finally:
            self._is_collecting = False
        arrived, self._arrived = self._arrived, []
        self._live.take(arrived)
        if events := [value for value in arrived if isinstance(value, ObjectEvent)]:
            self._event_count += len(events)
            self._latency_s = to_seconds(self.now_ns() - events[-1].stamp_ns)
            self._had_event = True
            self._live.note_touch_publisher(has_plain_touch_publisher(self))

    def _tick(self) -> int:
        now_ns = self.now_ns()
        if self._live.session.open_events:
            self._take_inputs()
        self._live.advance(now_ns)
        return now_ns

    def _heartbeat(self) -> None:
        session = self._live.session
        self._publish(float(session.model.gamma(session.synchrony_at(self.now_ns()))))

    def _watch_graph(self) -> None:
        self._tick()
        is_there = has_plain_touch_publisher(self)
        is_new = any([self._has_new_listener(Settings), self._has_new_listener(TouchSensing)])
        self._live.note_touch_publisher(is_there, repeat=is_new or self._had_event)
        self._had_event = False
        if is_new:
            self._live.repeat_settings()

    def _has_new_listener(self, kind: type) -> bool:
        """A recording that begins now needs what was said before."""
        before = self._listeners[kind]
        self._listeners[kind] = self._outputs[kind].get_subscription_count()
        return self._listeners[kind] > before

    def _switch_partner(self, request: Any) -> str:
        done = self._live.switch_partner(BeliefParameters(partner_id=request.partner_id).partner_id)
        self.get_logger().info(done)
        return done

    def _apply_settings(self, request: Any) -> str:
        self._live.apply_recorded(decode(Settings, serialize_message(request.settings)))
        return "applied"

    def _on_progress(self, request: Any, response: Any) -> Any:
        if self.state == "active":
            self._take_inputs()
            response.now, response.inputs = wire.time(self._tick()), self._input_count
        return response


def main() -> int:
    return run(InferenceNode)


if __name__ == "__main__":
    raise SystemExit(main())
