"""What a node says about itself on `/diagnostics` and in its log."""

import os
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf, isnan
from typing import Literal

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from . import wire

Expect = Literal["messages", "publisher", "nothing"]

_REPEAT_LOG_S = 5.0
_PROBLEM_LASTS_S = 3.0
_SILENCE_S = 2.0
_CLOCK_PATIENCE_S = 5.0


@dataclass(eq=False)
class InputHealth:
    topic: str  # resolved, as the user must spell it
    expect: Expect
    count: int = 0  # since the last report
    heard_s: float = field(default_factory=time.monotonic)


class Health:
    """Counts a node's input and problems, on steady time so that `/clock` may stop."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self.inputs: list[InputHealth] = []
        self._counts: Counter[str] = Counter()
        self._logged_s: dict[str, float] = {}
        self._recent: dict[str, tuple[float, bool, str]] = {}
        self._made_s = self._reported_s = time.monotonic()
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)

    def problem(
        self, cause: str, text: str, *, error: bool = False, always_log: bool = False
    ) -> None:
        """Count a problem under `cause`, a word from a fixed set, and log it now and then."""
        now_s = time.monotonic()
        self._counts[cause] += 1
        self._recent[cause] = now_s, error, text
        if always_log or now_s - self._logged_s.get(cause, -inf) >= _REPEAT_LOG_S:
            self._logged_s[cause] = now_s
            if error:
                self._node.get_logger().error(text)
            else:
                self._node.get_logger().warning(text)

    def publish(self, state: str, reported: Mapping[str, object], ros_ns: int) -> None:
        if not ros_ns and time.monotonic() - self._made_s > _CLOCK_PATIENCE_S:
            self.problem("no_clock", "use_sim_time is set, but nothing publishes /clock")
        status = self._status(state, {**reported, "clock": "running" if ros_ns else "waiting"})
        self._publisher.publish(DiagnosticArray(header=wire.header(ros_ns), status=[status]))

    def _status(self, state: str, reported: Mapping[str, object]) -> DiagnosticStatus:
        now_s = time.monotonic()
        values = {"state": state, "pid": os.getpid(), **reported}
        for entry in self.inputs:
            values[f"{entry.topic} rate_hz"] = entry.count / (now_s - self._reported_s)
            self._check(entry, now_s)
        self._reported_s = now_s
        values |= {f"count {cause}": count for cause, count in self._counts.items()}
        recent = [entry for entry in self._recent.values() if now_s - entry[0] < _PROBLEM_LASTS_S]
        level = DiagnosticStatus.WARN if recent or state != "active" else DiagnosticStatus.OK
        return DiagnosticStatus(
            level=DiagnosticStatus.ERROR if any(error for _, error, _ in recent) else level,
            name=self._node.get_fully_qualified_name(),
            hardware_id="hri_active_inference",
            message="; ".join(text for _, _, text in recent) or state,
            values=[KeyValue(key=key, value=_text(value)) for key, value in values.items()],
        )

    def _check(self, entry: InputHealth, now_s: float) -> None:
        if entry.count:
            entry.count, entry.heard_s = 0, now_s
        silent_s = now_s - entry.heard_s
        if entry.expect == "nothing" or silent_s < _SILENCE_S:
            return
        if not self._node.count_publishers(entry.topic):
            text = f"nothing publishes {entry.topic}; start its source, or remap the topic"
            self.problem(f"silent {entry.topic}", text)
        elif entry.expect == "messages":
            text = f"no message on {entry.topic} for {silent_s:.0f} s"
            self.problem(f"silent {entry.topic}", text)


def _text(value: object) -> str:
    if value is None or (isinstance(value, float) and isnan(value)):
        return "unknown"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
