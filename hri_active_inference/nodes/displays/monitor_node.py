"""Listens to the other nodes, and serves the live page. It publishes nothing to them."""

import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.qos import QoSProfile

from hri_active_inference.messages import decode_gaze, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.robot import MonitorParameters
from hri_active_inference.values import Agent
from hri_active_inference.web.board import Board, NodeHealth
from hri_active_inference.web.server import Site, serving

_GAZE_PERIOD_S = 0.1
_MAX_QUEUED = 2000
_LEVELS = {DiagnosticStatus.OK: "ok", DiagnosticStatus.WARN: "warn"}


class MonitorNode(ManagedNode):
    NAME = "monitor"
    settings: MonitorParameters

    def start(self) -> None:
        self._board = board = Board()
        self._lock = threading.Lock()
        server = ExitStack()
        site = Site("index.html", self._view, token="")  # it can only be read
        self.url = server.enter_context(serving([site], self.settings.monitor_port, "monitor_port"))
        self.on_undo(server.close)
        self.get_logger().info(f"the monitor is at {self.url}")

        self._queued = {agent: deque[bytes](maxlen=_MAX_QUEUED) for agent in Agent}
        for agent, queue in self._queued.items():
            self.subscribe(
                topics.GAZE[agent], queue.append, qos=wire.SENSOR, raw=True, expect="nothing"
            )
        self.add_timer(_GAZE_PERIOD_S, self._take_gaze)
        # Best effort, so that no publisher ever waits for this node.
        self._watch(topics.SYNCHRONY, board.on_window)
        self._watch(topics.GAMMA, lambda gamma, now_s: board.gamma.add(now_s, gamma))
        self._watch(topics.INTENTIONS, board.on_intention)
        self._watch(topics.REACHES, lambda reach, _: board.on_reach(reach))
        self._watch(topics.OUTCOMES, lambda outcome, _: board.on_outcome(outcome))
        self._watch(topics.SETTINGS, lambda entry, _: board.on_settings(entry), qos=wire.LATCHED)
        on_status = partial(self._locked, self._on_diagnostics)
        self.subscribe("/diagnostics", on_status, DiagnosticArray, wire.SENSOR, expect="nothing")

    def diagnostics(self) -> Mapping[str, object]:
        return {"url": self.url}

    def _watch(
        self, topic: str, take: Callable[[Any, float], None], qos: QoSProfile = wire.SENSOR
    ) -> None:
        self.subscribe_values(topic, partial(self._locked, take), qos, expect="nothing")

    def _locked(self, take: Callable[[Any, float], None], value: Any) -> None:
        with self._lock:
            take(value, time.monotonic())

    def _take_gaze(self) -> None:
        for agent, queue in self._queued.items():
            if messages := list(queue):
                queue.clear()
                with self._lock:
                    self._board.gaze[agent].add_samples(decode_gaze(messages), time.monotonic())

    def _on_diagnostics(self, message: Any, now_s: float) -> None:
        prefix = self.get_namespace().rstrip("/") + "/"
        for status in message.status:
            is_ours = status.hardware_id == "hri_active_inference"
            is_other = status.name != self.get_fully_qualified_name()
            if is_ours and is_other and status.name.startswith(prefix):
                figures = {entry.key.removeprefix(prefix): entry.value for entry in status.values}
                health = NodeHealth(_LEVELS.get(status.level, "error"), status.message, figures)
                self._board.on_health(status.name.removeprefix(prefix), health, now_s)

    def _view(self) -> object:
        with self._lock:
            return self._board.view(time.monotonic())


def main() -> int:
    return run(MonitorNode)


if __name__ == "__main__":
    raise SystemExit(main())
