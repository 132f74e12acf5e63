"""All that the monitor shows but the 3D scene. Times are steady seconds, unless they are stamps."""

from collections.abc import Iterator, Mapping
from math import isnan, nan
from typing import Any

from hri_active_inference.synchrony import Status, Window
from hri_active_inference.synchrony.own_axes import OwnAxes
from hri_active_inference.values import Agent, Settings, TouchSensing

from . import faults
from .faults import Fault, NodeHealth, Nodes
from .ledger import Ledger, News
from .traces import STALE_S, GazeTrace, Trace
from .words import NO_SYNCHRONY, two_places

_DISCOVERY_S = 3.0  # in which other nodes may not have been found yet
_SENSING_LAG_NS = 1_000_000_000  # the monitor hears a heartbeat later than the inference node


class Board:
    def __init__(self, now_s: float = 0.0) -> None:
        self._made_s, self._own_axes = now_s, OwnAxes()
        self.gaze = {agent: GazeTrace(agent, self._own_axes) for agent in Agent}
        self.ledger, self.nodes = Ledger(), Nodes()
        self.has_ended = False
        self.has_head = False  # whose turns are known, so that synchrony needs no gaze of self's
        self._gamma, self._synchrony = Trace(), Trace()
        self._window: Window | None = None
        self._gamma_now = nan
        self._settings: dict[str, str] = {}
        self._has_heard_sensing = False

    def on_window(self, window: Window, now_s: float) -> None:
        self._window = window
        self._synchrony.add(now_s, window.value if window.status is Status.OK else nan)
        if window.status is not Status.OK and not isnan(window.held):
            self.ledger.held_windows.append(window.end_ns)

    def on_gamma(self, gamma: float, now_s: float) -> None:
        self._gamma_now = gamma
        self._gamma.add(now_s, gamma)

    def note(self, news: News) -> None:
        self.ledger.note(news)
        self._has_heard_sensing |= isinstance(news, TouchSensing)
        if isinstance(news, Settings):
            shown = ("model", "arrangement", "index")
            self._settings |= {k: str(v) for k, v in news.parameters.items() if k in shown}
            if isinstance(hop_s := news.parameters.get("hop_s"), int | float):
                self._synchrony.stale_s = STALE_S + hop_s
            if news.source == "inference":
                self._settings["partner"] = news.partner_id

    def view(self, now_s: float, now_ns: int = 0) -> dict[str, Any]:
        """A copy that is ready for JSON. `now_ns` is on the nodes' clock."""
        settings, nodes = dict(self._settings), self.nodes.now(now_s)
        if (facing := self._own_axes.facing) is not None:
            settings["arrangement"] = "facing" if facing else "side_by_side"
        is_starting = now_s - self._made_s < _DISCOVERY_S
        found = [] if is_starting else self._faults(nodes, now_s, now_ns)
        return self.ledger.view(now_ns, is_deciding=self._gamma.state(now_s) != "stale") | {
            "status": "ended" if self.has_ended else "starting" if is_starting else "running",
            "settings": settings,
            "gaze": {agent.value: trace.view(now_s) for agent, trace in self.gaze.items()},
            "synchrony": self._synchrony.view(now_s) | self._about_synchrony(now_s),
            "gamma": self._gamma.view(now_s) | self._about_gamma(now_s),
            "faults": [fault._asdict() for fault in sorted(found, key=lambda f: f.level)],
            "nodes": [{"name": name, **health._asdict()} for name, health in nodes.items()],
        }

    def _live_window(self, now_s: float) -> Window | None:
        return self._window if self._synchrony.state(now_s) == "live" else None

    def _about_synchrony(self, now_s: float) -> dict[str, str]:
        if (window := self._live_window(now_s)) is None:
            return {"value": "unknown", "note": "its node is not heard"}
        if window.status is not Status.OK:
            why = self.ledger.words.reason(NO_SYNCHRONY, window.status.name.lower())
            return {"value": "unknown", "note": why}
        has_chance = self._settings.get("index") == "calibrated"
        return {"value": two_places(window.value), "note": "chance is 0.50" if has_chance else ""}

    def _about_gamma(self, now_s: float) -> dict[str, object]:
        if self._gamma.state(now_s) != "live":
            return {"value": "unknown", "note": "inference is not heard", "is_fallback": False}
        window = self._live_window(now_s)
        is_measured = window is not None and window.status is Status.OK
        note = "follows synchrony" if is_measured else "fallback: synchrony is unknown"
        if window and not is_measured and not isnan(window.held):
            note = "fallback: the last synchrony, fading"
        return {"value": two_places(self._gamma_now), "note": note, "is_fallback": not is_measured}

    def _faults(self, nodes: Mapping[str, NodeHealth], now_s: float, now_ns: int) -> list[Fault]:
        silent = [
            *faults.of_heartbeat("inference", self._gamma, "so nothing is decided", now_s),
            *faults.of_heartbeat("synchrony", self._synchrony, "so γ is a fallback", now_s),
        ]
        told = {fault.whose for fault in silent}
        others = {n: h for n, h in nodes.items() if not (n in told and h.level == "stale")}
        sensors = [
            fault._replace(whose=self.ledger.words.say(fault.whose))
            for fault in self._sensor_faults(now_s, now_ns)
        ]
        return [*silent, *sensors, *faults.of_nodes(others)]

    def _sensor_faults(self, now_s: float, now_ns: int) -> Iterator[Fault]:
        window = self._live_window(now_s)
        if window is None or window.status is not Status.OK:
            is_turned_away = window and (window.turned_away_ns or 0) > window.start_ns
            excused = {
                Agent.SELF: self.has_head,
                Agent.PARTNER: is_turned_away and self.gaze[Agent.PARTNER].state(now_s) == "lost",
            }
            yield from faults.of_gaze({a: self.gaze[a] for a in Agent if not excused[a]}, now_s)
        sensors = self.ledger.trials.sensors
        if self._has_heard_sensing and not sensors.are_sensed(now_ns - _SENSING_LAG_NS):
            yield Fault("error", "the {person}'s touches", "are not sensed, so nothing is learned")
