"""Cancels the arms' goals when their controller falls silent, as a goal outlives its client."""

import os
import signal
import sys
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rclpy.exceptions import NameValidationException

from hri_active_inference.control import topics
from hri_active_inference.errors import HriError
from hri_active_inference.messages import nanoseconds
from hri_active_inference.msg import Guard
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters import Parameters

from .cancelling import Canceller

# The variable by which a controller tells a watchdog to end when its input does.
IS_CHILD = "HRI_AIF_WATCHDOG_IS_CHILD"
_TICK_S = 0.02
_LAST_WORDS_S = (0.05, 0.1)  # before each repeat of the last request to cancel, and the end


@dataclass(frozen=True)
class _Watch:
    actions: list[str]
    deadline_ns: int  # steady


class WatchdogNode(ManagedNode):
    NAME = "watchdog"
    settings: Parameters

    def configure(self) -> None:
        self._answers = self.publisher(topics.GUARDED, Guard, wire.RELIABLE)

    def start(self) -> None:
        self._watches: dict[str, _Watch] = {}  # by controller, while it is armed
        self._cancellers: dict[str, Canceller] = {}
        self._cancelling: dict[str, list[str]] = {}  # the actions of each silent controller
        self._heartbeats = self.subscribe(
            topics.HEARTBEATS, self._on_heartbeat, Guard, wire.RELIABLE, expect="nothing"
        )
        self.add_timer(_TICK_S, self._tick)

    def stop(self) -> None:
        wire.drain(self._heartbeats)
        for controller in list(self._watches):
            self._cancel(controller)
        for pause_s in _LAST_WORDS_S if self._cancelling else ():
            self._insist()
            time.sleep(pause_s)
        for canceller in self._cancellers.values():
            canceller.close()

    def diagnostics(self) -> Mapping[str, object]:
        return {"guarding": ", ".join(sorted(self._watches)) or "nothing"}

    def _on_heartbeat(self, beat: Any) -> None:
        self._watches.pop(beat.controller, None)
        self._cancelling.pop(beat.controller, None)
        actions = list(beat.actions)
        beat.actions = [action for action in actions if self._canceller(action).is_connected]
        if beat.armed:
            deadline_ns = time.monotonic_ns() + nanoseconds(beat.timeout)
            self._watches[beat.controller] = _Watch(actions, deadline_ns)
        self._answers.publish(beat)

    def _canceller(self, action: str) -> Canceller:
        if action not in self._cancellers:
            try:
                self._cancellers[action] = Canceller(self, action)
            except NameValidationException:
                raise HriError(f"a heartbeat names '{action}', which is no action's name") from None
        return self._cancellers[action]

    def _silent(self) -> list[str]:
        now_ns = time.monotonic_ns()
        return [name for name, watch in self._watches.items() if now_ns > watch.deadline_ns]

    def _tick(self) -> None:
        if self._silent():
            wire.drain(self._heartbeats)
        for controller in self._silent():
            self._cancel(controller)
            text = f"{controller} has fallen silent, so its arms' goals were cancelled"
            self.health.problem("controller_silent", text, error=True, always_log=True)
        self._insist()

    def _insist(self) -> None:
        for actions in self._cancelling.values():
            for canceller in (self._cancellers[action] for action in actions):
                if canceller.is_connected and not canceller.is_answered:
                    canceller.cancel_all()

    def _cancel(self, controller: str) -> None:
        self._cancelling[controller] = self._watches.pop(controller).actions
        for action in self._cancelling[controller]:
            self._cancellers[action].cancel_all(afresh=True)


def _end_with_input() -> None:
    """The system closes the pipe however the controller ends, long before a heartbeat is missed."""
    os.read(sys.stdin.fileno(), 1)
    signal.raise_signal(signal.SIGTERM)


def main() -> int:
    if os.environ.get(IS_CHILD):
        threading.Thread(target=_end_with_input, daemon=True).start()
    return run(WatchdogNode)


if __name__ == "__main__":
    raise SystemExit(main())
