"""Lab Streaming Layer in and out: gaze, events and touches in; what `lsl_send` names out."""

from collections import deque
from functools import partial
from typing import Any, TypeVar

from std_msgs.msg import String

from hri_active_inference.devices import DeviceSource, GazeSource, Supervisor, lsl
from hri_active_inference.devices.lsl.markers import parse_marker, with_time
from hri_active_inference.devices.lsl.outlets import Outlet
from hri_active_inference.errors import HriError, ParameterError
from hri_active_inference.messages import decode, decode_gaze, encode, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.devices import LslParameters, SourceParameters
from hri_active_inference.values import Agent, ObjectEvent, Touch

from .source import POLL_S, SourceNode

Kind = TypeVar("Kind", bound=Outlet)

_EVENTS_REMEMBERED = 1000


class LslNodeSettings(SourceParameters, LslParameters):
    pass


class LslNode(SourceNode):
    NAME = "lsl"
    settings: LslNodeSettings
    SILENCE = "an LSL gaze stream is connected, but sends no samples; check its tracker"

    def agents(self) -> list[Agent]:
        return [agent for agent in Agent if self._stream_of(agent)]

    def _stream_of(self, agent: Agent) -> str:
        settings = self.settings
        return settings.lsl_self_stream if agent is Agent.SELF else settings.lsl_partner_stream

    @property
    def _receives(self) -> bool:
        settings = self.settings
        return bool(self.agents() or settings.lsl_trial_streams or settings.lsl_seat_stream)

    def configure(self) -> None:
        parameters = self.settings
        if not (self._receives or parameters.lsl_send):
            raise ParameterError(
                "set lsl_partner_stream, lsl_self_stream, lsl_trial_streams or lsl_send"
            )
        super().configure()
        if parameters.lsl_trial_streams:  # a publisher of touches tells that touches are sensed
            self._events = self.publisher(topics.OBJECT_EVENTS)
            self._touches = self.publisher(topics.TOUCHES)

    def connect(self) -> None:
        self._received: deque[str] = deque(maxlen=_EVENTS_REMEMBERED)
        self._shown: deque[ObjectEvent] = deque(maxlen=_EVENTS_REMEMBERED)
        if self._receives:
            self._receive()
        self._offer()

    def source(self, agent: Agent) -> GazeSource:
        return self._gaze[agent]

    def _receive(self) -> None:
        directory, self._gaze = lsl.Directory(), {}
        for agent in self.agents():
            selector = self._stream_of(agent)
            device = partial(lsl.open_gaze, directory, selector, self.settings, self.ros_ns)
            self._gaze[agent] = self.supervise(DeviceSource(device))
        if self.settings.lsl_trial_streams:
            self.subscribe_values(topics.OBJECT_EVENTS, self._shown.append)
        for selector in dict.fromkeys(self.settings.lsl_trial_streams):
            trials = Supervisor(partial(lsl.open_trials, directory, selector, self.ros_ns))
            self.add_timer(POLL_S, partial(self._relay_trials, self.supervise(trials)))
        if selector := self.settings.lsl_seat_stream:
            seat = Supervisor(partial(lsl.open_trials, directory, selector, self.ros_ns))
            inputs = self.publisher("seat/input", String)
            self.add_timer(POLL_S, partial(self._relay_seat, self.supervise(seat), inputs))
            on_view = partial(self._send_view, self._outlet(lsl.MarkerOutlet, "view"))
            self.subscribe("seat/view", on_view, String)

    def _relay_seat(self, seat: Supervisor[list[tuple[bytes, int]]], inputs: Any) -> None:
        for batch in seat.take():
            for text, stamp_ns in batch:
                try:
                    inputs.publish(String(data=with_time(text, "time_s", stamp_ns)))
                except HriError as error:
                    self.health.problem("marker_refused", str(error))

    def _send_view(self, outlet: lsl.MarkerOutlet, message: Any) -> None:
        """With `sent_s` and the stamp, the scene can put the view's times on its own clock."""
        now_ns = self.now_ns()
        outlet.send_text(with_time(message.data.encode(), "sent_s", now_ns), now_ns)

    def _relay_trials(self, trials: Supervisor[list[tuple[bytes, int]]]) -> None:
        if not trials.connected:
            self._mark_open_trials_unclear()
        for batch in trials.take():
            for text, stamp_ns in batch:
                try:
                    value = parse_marker(text, stamp_ns)
                except HriError as error:
                    self.health.problem("marker_refused", str(error))
                    continue
                if isinstance(value, ObjectEvent):
                    self._received.append(value.event_id)
                    self._events.publish(encode(value))
                else:
                    self._touches.publish(encode(value))

    def _mark_open_trials_unclear(self) -> None:
        """A touch could now go unheard, so these trials must not teach that there was none."""
        while self._shown:
            event, now_ns = self._shown.popleft(), self.now_ns()
            end_ns = event.stamp_ns + event.duration_ns
            if now_ns < end_ns:
                stamp_ns = max(event.stamp_ns, now_ns)
                self._touches.publish(encode(Touch(stamp_ns, event.event_id, None)))

    def _offer(self) -> None:
        sent = self.settings.lsl_send
        if "events" in sent:
            on_event = partial(self._send_event, self._outlet(lsl.MarkerOutlet, "events"))
            kind = wire.topic_class(topics.OBJECT_EVENTS)
            self.subscribe(self.settings.lsl_events_topic, on_event, kind, raw=True)
        if "intentions" in sent:
            intentions = self._outlet(lsl.MarkerOutlet, "intentions")
            self.subscribe_values(topics.INTENTIONS, intentions.send)
        if "gamma" in sent:
            gamma = self._outlet(lsl.GammaOutlet, "gamma")
            self.subscribe_values(topics.GAMMA, gamma.send)
        for agent in Agent:
            if (what := f"{agent.value}_gaze") in sent:
                on_gaze = partial(self._send_gaze, self._outlet(lsl.GazeOutlet, what))
                self.subscribe(topics.GAZE[agent], on_gaze, qos=wire.SENSOR, raw=True)

    def _outlet(self, kind: type[Kind], what: str) -> Kind:
        name = f"{self.settings.lsl_send_name}_{what}"
        outlet = kind(name, self.ros_ns, self.settings.lsl_send_axes)
        self.on_undo(outlet.close)
        self.get_logger().info(f"offering {outlet.source_id} to the local network")
        return outlet

    def _send_event(self, outlet: lsl.MarkerOutlet, message: bytes) -> None:
        event = decode(ObjectEvent, message)
        if event.event_id in self._received:  # its sender would show the object again
            self._received.remove(event.event_id)
        else:
            outlet.send(event)

    def _send_gaze(self, outlet: lsl.GazeOutlet, message: bytes) -> None:
        outlet.send(decode_gaze([message]))


def main() -> int:
    return run(LslNode)


if __name__ == "__main__":
    raise SystemExit(main())
