"""Two partners' gaze and looks in, one window of synchrony out for each hop."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import inf, nan
from typing import Any

import numpy as np
from rclpy.serialization import serialize_message

from hri_active_inference import synchrony
from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.messages import decode, decode_gaze, encode, topics
from hri_active_inference.parameters.nodes import DeliveryParameters
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.session.arrival import stamped
from hri_active_inference.srv import ApplySettings
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import Agent, Settings, new_run_id

from .common import wire
from .common.base import ManagedNode
from .common.run import run

_POLL_S = 0.01
_MAX_LEAD_NS = to_ns(2.0)
_MAX_QUEUED = 20_000  # samples of one stream between two windows


@dataclass
class _Queue:
    queued: list[Any] = field(default_factory=list)
    received: int = 0
    dropped: int = 0

    def put(self, message: Any) -> None:
        self.received += 1
        if len(self.queued) < _MAX_QUEUED:
            self.queued.append(message)
        else:
            self.dropped += 1


class _Looks(_Queue):
    def take(self, now_ns: int, until_ns: float) -> list[Any]:
        values, self.queued = [stamped(value, now_ns) for value in self.queued], []
        timely = [value for value in values if value.stamp_ns <= until_ns]
        self.dropped += len(values) - len(timely)
        return timely


@dataclass
class _Inbox(_Queue):
    """One stream's messages, kept serialised until a window needs them."""

    newest_ns: int | None = None
    recent: int = 0  # these two count from the last diagnostics on
    recent_valid: int = 0

    def take(self, until_ns: float) -> GazeStream:
        messages, self.queued = self.queued, []
        try:
            samples = decode_gaze(messages)
        except HriError:
            self.dropped += len(messages)
            return decode_gaze([])
        self.recent += len(samples)
        self.recent_valid += int(np.count_nonzero(samples.valid))
        self.newest_ns = int(samples.stamp_ns.max())
        if self.newest_ns > until_ns:
            samples = samples[samples.stamp_ns <= until_ns]
            self.dropped += len(messages) - len(samples)
        return samples


class SynchronyNodeSettings(SynchronyParameters, DeliveryParameters):
    pass


class SynchronyNode(ManagedNode):
    NAME = "synchrony"
    settings: SynchronyNodeSettings

    def configure(self) -> None:
        synchrony.warm_up(self.settings)
        self._windows = self.publisher(topics.SYNCHRONY)
        self._breakdowns = self.publisher(topics.BREAKDOWNS)
        self._settings_topic = self.publisher(topics.SETTINGS)

    def start(self) -> None:
        self._synchrony, self._since_ns = SynchronyParameters.pick(self.settings), 0
        self._is_announced = False
        self._announce(self.now_ns())
        self._inboxes = {agent: _Inbox() for agent in Agent}
        self._ignored = self._ignored_before = self._ignored_reported = 0
        self._looks = _Looks()
        self._begin()
        qos = wire.RELIABLE if self.settings.lossless else wire.SENSOR
        self._inputs = [
            self.subscribe(topics.GAZE[agent], inbox.put, qos=qos, raw=True, expect="messages")
            for agent, inbox in self._inboxes.items()
        ]
        if not self.settings.lossless:  # a player may send more at once than DDS keeps
            for subscription in self._inputs:
                self.poll_only(subscription)
        self._inputs += [
            self.subscribe_values(topic, self._looks.put, expect="nothing")
            for topic in (topics.LOOKS, topics.GLANCES)
        ]
        self.add_timer(_POLL_S, self._tick)
        self.serve("~/apply_settings", ApplySettings, self._apply_settings)

    def clock_jumped(self, *, backward: bool) -> None:
        if backward:
            self._restart(0)

    def _announce(self, now_ns: int) -> None:
        """A simulated clock reads 0 until it is first heard, which would misdate the run."""
        if now_ns and not self._is_announced:
            self._is_announced = True
            parameters, run_id = self._synchrony.model_dump(), new_run_id("synchrony")
            settings = Settings(now_ns, "synchrony", 1, "", parameters, run_id=run_id)
            self._settings_topic.publish(encode(settings))

    def _apply_settings(self, request: Any) -> str:
        """Go on as a node would have that was started at the settings' stamp."""
        settings = decode(Settings, serialize_message(request.settings))
        self._synchrony = SynchronyParameters.pick(settings.parameters)
        self._restart(settings.stamp_ns)
        self._settings_topic.publish(encode(settings))
        return "applied"

    def _restart(self, since_ns: int) -> None:
        self._ignored_before += self._engine.ignored
        self._since_ns = since_ns
        self._begin()

    def _begin(self) -> None:
        self._engine = synchrony.Engine(self._synchrony)
        self._detector = synchrony.BreakdownDetector(self._synchrony)
        self._newest: synchrony.Window | None = None
        self._latency_s = nan

    def _tick(self) -> None:
        now_ns = self.now_ns()
        if now_ns == 0 or (self._newest and now_ns < self._engine.next_close_ns):
            return
        self._announce(now_ns)
        for subscription in self._inputs:
            wire.drain(subscription)
        until_ns = inf if self.settings.lossless else now_ns + _MAX_LEAD_NS
        for agent, inbox in self._inboxes.items():
            if inbox.queued:
                samples = inbox.take(until_ns)
                if self._since_ns:
                    samples = samples[samples.stamp_ns >= self._since_ns]
                self._engine.add(agent, samples)
        for value in self._looks.take(now_ns, until_ns):
            if value.stamp_ns >= self._since_ns:
                self._engine.note(value)
        queues = [*self._inboxes.values(), self._looks]
        received, dropped = sum(q.received for q in queues), sum(q.dropped for q in queues)
        self._ignored = self._ignored_before + self._engine.ignored + dropped
        for window in self._engine.close(now_ns):
            # A simulated clock may start at zero.
            if window.end_ns > 0 and window.closed_ns >= self._since_ns:
                self._publish(window, received)
                self._latency_s = to_seconds(now_ns - window.closed_ns)

    def _publish(self, window: synchrony.Window, received: int) -> None:
        self._newest = window
        start_ns = max(window.start_ns, 0)  # a simulated clock may start at zero
        counted = replace(
            window, start_ns=start_ns, samples_received=received, samples_ignored=self._ignored
        )
        self._windows.publish(encode(counted))
        broken = self._detector.update(window)
        if broken is not None:
            change = synchrony.SynchronyBreakdown(window.end_ns, broken, window.value)
            self._breakdowns.publish(encode(change))

    def diagnostics(self) -> Mapping[str, object]:
        now_ns = self.now_ns()
        for subscription in self._inputs:  # no window closes while the clock stands
            wire.drain(subscription)
        reported: dict[str, object] = {
            "status": self._newest and self._newest.status.name.lower(),
            "latency_s": self._latency_s,
            "samples_ignored": self._ignored,
        }
        for agent, inbox in self._inboxes.items():
            invalid_share = 1 - inbox.recent_valid / inbox.recent if inbox.recent else nan
            age_s = nan if inbox.newest_ns is None else to_seconds(now_ns - inbox.newest_ns)
            reported |= {
                f"{agent.value} invalid_share": invalid_share,
                f"{agent.value} age_s": age_s,
            }
            inbox.recent = inbox.recent_valid = 0
        if self._ignored > self._ignored_reported:
            self.health.problem(
                "samples_ignored",
                f"{self._ignored - self._ignored_reported} gaze samples or looks came too late, "
                "too early or too fast; run `hri-aif doctor`, or raise gaze_allowance_s or "
                "look_delay_s",
            )
            self._ignored_reported = self._ignored
        return reported


def main() -> int:
    return run(SynchronyNode)


if __name__ == "__main__":
    raise SystemExit(main())
