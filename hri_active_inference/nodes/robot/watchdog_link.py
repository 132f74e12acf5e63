"""The controller's end of the watchdog: it starts one, and sends it heartbeats."""

import os
import subprocess
import sys
import time
from math import inf
from typing import Any

from hri_active_inference.control import topics
from hri_active_inference.msg import Guard
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.run import STARTED_FILE
from hri_active_inference.parameters.robot import ArmParameters
from hri_active_inference.stamps import to_ns

from . import watchdog_node
from .action_link import ActionLink

_BEAT_S, _IDLE_BEAT_S = 0.04, 0.2
_SILENCE = 0.6  # of `trajectory_horizon_s`; the rest is for the arm to stop in
_UNANSWERED_S = 2.0
_RESTART_S = 3.0
_ENDING_S = 5.0


class WatchdogLink:
    """Make one in `configure`, and `listen` in `start`."""

    def __init__(self, node: ManagedNode) -> None:
        parameters = ArmParameters.pick(node.settings)
        self._node, self._is_own = node, parameters.start_watchdog
        self._timeout_s = _SILENCE * parameters.trajectory_horizon_s
        self._unanswered_s = max(_UNANSWERED_S, self._timeout_s)
        # The controller may have been stopped if it has done nothing for this long.
        self.patience_s = self._timeout_s - _BEAT_S
        prefix = "~/" if self._is_own else ""
        self._beats = node.publisher(prefix + topics.HEARTBEATS, Guard, wire.RELIABLE)
        self._answers = node.resolve_topic_name(prefix + topics.GUARDED)
        self._actions: list[str] = []
        self._guarded: list[str] = []
        self._is_armed = False
        self._sent_s = self._started_s = -inf
        self._unanswered_since_s = inf
        self._process: subprocess.Popen[bytes] | None = None
        if self._is_own:
            self._start()
            node.on_undo(self._end)

    def listen(self) -> None:
        self._node.subscribe(self._answers, self._on_answer, Guard, wire.RELIABLE, expect="nothing")

    def guard(self, action: ActionLink) -> None:
        """Each goal arms the watchdog before it is sent, and not while it is being planned."""
        self._actions.append(action.name)
        action.before_send = lambda: self._send(armed=True)

    def problem(self, action: str) -> str:
        if self._sent_s - self._unanswered_since_s > self._unanswered_s:
            return f"no watchdog answers on {self._answers}"
        return "" if action in self._guarded else f"no watchdog guards {action} yet"

    def beat(self, *, armed: bool) -> None:
        """Call from the loop that moves the arms, so that its hanging shows too."""
        now_s = time.monotonic()
        if armed == self._is_armed and now_s - self._sent_s < (_BEAT_S if armed else _IDLE_BEAT_S):
            return
        self._unanswered_since_s = min(self._unanswered_since_s, now_s)
        self._sent_s = now_s
        self._send(armed=armed)
        has_ended = self._process is not None and self._process.poll() is not None
        if has_ended and now_s - self._started_s > _RESTART_S:
            self._node.health.problem("watchdog_ended", "the watchdog has ended, and is restarted")
            self._end()
            self._start()

    def _send(self, *, armed: bool) -> None:
        self._is_armed = armed
        name, timeout = self._node.get_fully_qualified_name(), wire.duration(to_ns(self._timeout_s))
        self._beats.publish(
            Guard(controller=name, actions=self._actions, armed=armed, timeout=timeout)
        )

    def _on_answer(self, answer: Any) -> None:
        if answer.controller == self._node.get_fully_qualified_name():
            self._guarded, self._unanswered_since_s = list(answer.actions), inf

    def _start(self) -> None:
        remap = {
            "__ns": self._node.get_namespace(),
            "__node": f"{self._node.get_name()}_watchdog",
            topics.HEARTBEATS: self._beats.topic_name,
            topics.GUARDED: self._answers,
        }
        command = [sys.executable, "-m", watchdog_node.__name__, "--ros-args"]
        command += [part for rule in remap.items() for part in ("-r", ":=".join(rule))]
        environment = {name: value for name, value in os.environ.items() if name != STARTED_FILE}
        environment["ROS_DOMAIN_ID"] = str(self._node.context.get_domain_id())
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            env=environment | {watchdog_node.IS_CHILD: "1"},
            start_new_session=True,  # a signal to the controller's whole group must spare it
        )
        self._started_s = time.monotonic()

    def _end(self) -> None:
        assert self._process is not None
        try:
            self._process.communicate(timeout=_ENDING_S)  # which closes its input
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
