"""What is wrong now, and whose fault it is. Times are steady seconds."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hri_active_inference.values import Agent

from .traces import GazeTrace, Trace

_NODE_STALE_S = 3.0
_MAX_NODES = 100
_SIDES = {Agent.SELF: "{robot}", Agent.PARTNER: "{person}"}
_GAZE_FAULTS = {
    "missing": "has never been heard",
    "stale": "has stopped",
    "lost": "is lost by its tracker",
    "frozen": "is frozen: it repeats one value",
}


class Fault(NamedTuple):
    level: str  # "warn" or "error"
    whose: str
    text: str


class NodeHealth(NamedTuple):
    level: str  # "ok", "warn", "error" or "stale"
    message: str
    figures: Mapping[str, str]


class Nodes:
    """What each node last said of itself."""

    def __init__(self) -> None:
        self._heard: dict[str, tuple[float, NodeHealth]] = {}

    def note(self, name: str, health: NodeHealth, now_s: float) -> None:
        self._heard.pop(name, None)
        self._heard[name] = now_s, health
        if len(self._heard) > _MAX_NODES:
            del self._heard[next(iter(self._heard))]

    def now(self, now_s: float) -> dict[str, NodeHealth]:
        return {
            name: NodeHealth("stale", f"silent for {now_s - heard_s:.0f} s", {})
            if now_s - heard_s > _NODE_STALE_S
            else health
            for name, (heard_s, health) in sorted(self._heard.items())
        }


def of_nodes(nodes: Mapping[str, NodeHealth]) -> Iterator[Fault]:
    for name, health in nodes.items():
        if health.level != "ok":
            yield Fault("warn" if health.level == "warn" else "error", name, health.message)


def of_heartbeat(node: str, trace: Trace, so: str, now_s: float) -> Iterator[Fault]:
    """A node that died before the monitor started has left no diagnostics."""
    if (state := trace.state(now_s)) != "live":
        yield Fault(
            "error", node, f"{'is not running' if state == 'missing' else 'has stopped'}, {so}"
        )


def of_gaze(traces: Mapping[Agent, GazeTrace], now_s: float) -> Iterator[Fault]:
    for agent, trace in traces.items():
        if fault := _GAZE_FAULTS.get(trace.state(now_s)):
            yield Fault("warn", f"the {_SIDES[agent]}'s gaze", fault)
