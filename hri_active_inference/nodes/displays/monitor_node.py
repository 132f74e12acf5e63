"""Listens to the other nodes, and serves the live page. It publishes nothing to them."""

import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from math import inf
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from hri_active_inference.messages import decode_gaze, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.run import run
from hri_active_inference.nodes.common.trial_news import follow_trials
from hri_active_inference.parameters.robot import MonitorParameters
from hri_active_inference.values import Agent
from hri_active_inference.web.board import Board
from hri_active_inference.web.faults import NodeHealth
from hri_active_inference.web.server import Site, serving
from hri_active_inference.web.table_view import TableView

from .table_watch import TableWatch, TableWatchSettings

_PERIOD_S = 0.08
_MAX_QUEUED = 2000
_WATCHED_S = 2.0  # a page that has not asked for this long is closed, or hidden
_LEVELS = {DiagnosticStatus.OK: "ok", DiagnosticStatus.WARN: "warn"}


class MonitorNodeSettings(MonitorParameters, TableWatchSettings):
    pass


class MonitorNode(ManagedNode):
    NAME = "monitor"
    settings: MonitorNodeSettings

    def start(self) -> None:
        self._board = board = Board(time.monotonic())
        self._lock, self._was_told_of_end = threading.Lock(), threading.Event()
        self._table, self._scene = TableWatch(self, self.settings), TableView()
        self._asked_s = self._asked_for_scene_s = -inf
        views = {"scene": self._scene_view, "robot": self._robot_view}
        # It can only be read, so it needs no token.
        site = Site("monitor/index.html", self._view, self._mesh, token="", views=views)
        server = ExitStack()
        self.url = server.enter_context(serving([site], self.settings.monitor_port, "monitor_port"))
        self.on_undo(server.close)
        self.get_logger().info(f"the monitor is at {self.url}")

        self._queued = {agent: deque[bytes](maxlen=_MAX_QUEUED) for agent in Agent}
        for agent, queue in self._queued.items():
            self.subscribe(
                topics.GAZE[agent], queue.append, qos=wire.SENSOR, raw=True, expect="nothing"
            )
        self.add_timer(_PERIOD_S, self._tick)
        # Best effort, so that no publisher ever waits for this node.
        for topic, take in ((topics.SYNCHRONY, board.on_window), (topics.GAMMA, board.on_gamma)):
            self.subscribe_values(topic, partial(self._locked, take), wire.SENSOR, expect="nothing")
        follow_trials(self, partial(self._locked, lambda news, _: board.note(news)))
        on_status = partial(self._locked, self._on_diagnostics)
        self.subscribe("/diagnostics", on_status, DiagnosticArray, wire.SENSOR, expect="nothing")

    def stop(self) -> None:
        """Let an open page learn that this is an end, and no crash."""
        self._board.has_ended = True
        if time.monotonic() - self._asked_s < _WATCHED_S:
            self._was_told_of_end.wait(_WATCHED_S)

    def clock_jumped(self, *, backward: bool) -> None:
        if backward:
            self._table.locate.forget()
            with self._lock:
                self._board.ledger.trials.sensors.rewind()

    def diagnostics(self) -> Mapping[str, object]:
        return {"url": self.url}

    def _locked(self, take: Callable[[Any, float], None], value: Any) -> None:
        with self._lock:
            take(value, time.monotonic())

    def _tick(self) -> None:
        self.now_ns()  # notices a jump of the clock
        for agent, queue in self._queued.items():
            if messages := list(queue):
                queue.clear()
                samples = decode_gaze(messages)
                self._locked(self._board.gaze[agent].add_samples, samples)
                self._table.on_gaze(agent, samples)
        self._board.has_head = self._table.glance is not None
        is_watched = time.monotonic() - self._asked_for_scene_s < _WATCHED_S
        self._scene = self._table.view() if is_watched else TableView()

    def _on_diagnostics(self, message: Any, now_s: float) -> None:
        prefix = self.get_namespace().rstrip("/") + "/"
        for status in message.status:
            is_ours = status.hardware_id == "hri_active_inference"
            is_other = status.name != self.get_fully_qualified_name()
            if is_ours and is_other and status.name.startswith(prefix):
                figures = {entry.key.removeprefix(prefix): entry.value for entry in status.values}
                health = NodeHealth(_LEVELS.get(status.level, "error"), status.message, figures)
                self._board.nodes.note(status.name.removeprefix(prefix), health, now_s)

    # For the server's thread

    def _view(self) -> object:
        self._asked_s = time.monotonic()
        with self._lock:
            view = self._board.view(self._asked_s, self.ros_ns())
        if view["status"] == "ended":
            self._was_told_of_end.set()
        return view

    def _scene_view(self) -> object:
        self._asked_for_scene_s = time.monotonic()
        with self._lock:
            return self._scene.view(self._board.ledger) | {"note": self._table.problem}

    def _robot_view(self) -> object:
        return drawing.view() if (drawing := self._table.drawing) else None

    def _mesh(self, name: str) -> Path | None:
        return drawing.mesh(name) if (drawing := self._table.drawing) else None


def main() -> int:
    return run(MonitorNode)


if __name__ == "__main__":
    raise SystemExit(main())
