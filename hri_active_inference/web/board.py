"""All that the page shows. Times are steady seconds."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import nan
from typing import Any, NamedTuple, TypeVar

from hri_active_inference import inference
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.synchrony import Status, Window
from hri_active_inference.synchrony.own_axes import OwnAxes
from hri_active_inference.values import Action, Agent, Intention, Outcome, Reach, Settings

from .traces import GazeTrace, Trace, number

MAX_ROWS = 100  # of each table; the ones that changed longest ago make room
_RECENT_SHOWINGS = 10
_NODE_STALE_S = 3.0

Row = TypeVar("Row")


class NodeHealth(NamedTuple):
    level: str  # "ok", "warn", "error" or "stale"
    message: str
    figures: Mapping[str, str]


@dataclass
class _Object:
    beliefs: Mapping[str, float]
    takers: deque[str] = field(default_factory=lambda: deque(maxlen=_RECENT_SHOWINGS))


class Board:
    def __init__(self) -> None:
        self._own_axes = OwnAxes()
        self.gaze = {agent: GazeTrace(agent, self._own_axes) for agent in Agent}
        self.gamma = Trace()
        self._synchrony, self._status = Trace(), Status.UNKNOWN
        self._trials: deque[dict[str, Any]] = deque(maxlen=MAX_ROWS)  # newest first
        self._objects: dict[str, _Object] = {}
        self._nodes: dict[str, tuple[float, NodeHealth]] = {}
        self._settings: dict[str, Any] = {}
        self._beliefs_revision = 0

    def on_window(self, window: Window, now_s: float) -> None:
        self._status = window.status
        self._synchrony.add(now_s, window.value if window.status is Status.OK else nan)

    def on_intention(self, intention: Intention, now_s: float) -> None:
        if intention.action is Action.WITHDRAW:
            self._trial(intention.event_id)["withdrawn"] = intention.reason
            return
        self._trials.appendleft(
            {
                "time_s": now_s,
                "event": intention.event_id,
                "object": intention.object_id,
                "action": intention.action.name.lower(),
                "reason": intention.reason,
                "p_touch": number(intention.p_touch),
                "gamma": number(intention.gamma),
                "late": intention.late,
            }
        )

    def on_reach(self, reach: Reach) -> None:
        self._trial(reach.event_id).update(reach=reach.state.name.lower(), detail=reach.detail)

    def on_outcome(self, outcome: Outcome) -> None:
        taker = ("nobody", "self", "partner", "both")[
            outcome.self_touched + 2 * outcome.partner_touched
        ]
        not_learned = "" if outcome.learned else outcome.reason
        self._trial(outcome.event_id).update(taker=taker, not_learned=not_learned)
        if outcome.settings_revision >= self._beliefs_revision:  # else of beliefs since put away
            known = self._objects.get(outcome.object_id) or _Object({})
            known.beliefs = outcome.beliefs
            known.takers.append(taker if outcome.learned else "unknown")
            _put(self._objects, outcome.object_id, known)

    def on_settings(self, settings: Settings) -> None:
        shown = ("model", "arrangement", "index")
        self._settings |= {k: str(v) for k, v in settings.parameters.items() if k in shown}
        if not settings.beliefs:
            return
        is_repeat = (settings.partner_id, settings.revision) == (
            self._settings.get("partner"),
            self._beliefs_revision,
        )
        before, self._objects = self._objects if is_repeat else {}, {}
        self._settings["partner"], self._beliefs_revision = settings.partner_id, settings.revision
        parameters = ModelParameters.pick(settings.parameters)
        _, model = inference.parse_beliefs(settings.beliefs, parameters)
        for name in list(model.objects())[-MAX_ROWS:]:
            self._objects[name] = before.get(name) or _Object({})
            self._objects[name].beliefs = model.beliefs(name)

    def on_health(self, name: str, health: NodeHealth, now_s: float) -> None:
        _put(self._nodes, name, (now_s, health))

    def view(self, now_s: float) -> dict[str, object]:
        """A copy that is ready for JSON."""
        settings = dict(self._settings)
        if (facing := self._own_axes.facing) is not None:
            settings["arrangement"] = "facing" if facing else "side_by_side"
        return {
            "settings": settings,
            "gaze": {agent.value: trace.view(now_s) for agent, trace in self.gaze.items()},
            "synchrony": self._synchrony.view(now_s) | {"status": self._status.name.lower()},
            "gamma": self.gamma.view(now_s),
            "trials": [trial | {"time_s": trial["time_s"] - now_s} for trial in self._trials],
            "objects": [
                {
                    "name": name,
                    "beliefs": {key: number(value) for key, value in known.beliefs.items()},
                    "takers": list(known.takers),
                }
                for name, known in sorted(self._objects.items())
            ],
            "nodes": [
                {"name": name, **_aged(health, now_s - heard_s)._asdict()}
                for name, (heard_s, health) in sorted(self._nodes.items())
            ],
        }

    def _trial(self, event_id: str) -> dict[str, Any]:
        """The newest of this id; one that is kept nowhere if its decision was not heard."""
        return next((trial for trial in self._trials if trial["event"] == event_id), {})


def _aged(health: NodeHealth, age_s: float) -> NodeHealth:
    return NodeHealth("stale", f"silent for {age_s:.0f} s", {}) if age_s > _NODE_STALE_S else health


def _put(table: dict[str, Row], name: str, row: Row) -> None:
    table.pop(name, None)
    table[name] = row
    if len(table) > MAX_ROWS:
        del table[next(iter(table))]
