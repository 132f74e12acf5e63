"""What the robot has decided with the present partner, and whose it takes each object to be."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hri_active_inference import inference
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.parameters.session import SessionParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import (
    Intention,
    ObjectEvent,
    Outcome,
    Reach,
    Settings,
    Touch,
    TouchSensing,
)

from .trial_log import TrialLog
from .words import Words, two_places

MAX_OBJECTS_SHOWN = 200
_RECENT_TRIALS = 10
_LEANS = 0.05  # how far from a half a probability must be to name an owner
_CONVENTIONS = {"ours": "self", "theirs": "partner", "turns": "turns"}
_BELIEFS = {
    "p_leave": "the {person} takes it if left, overall",
    "q_leave": "if left, lately",
    "p_touch": "if reached for, overall",
    "q_touch": "if reached for, lately",
    "p_partner": "the {person} takes it",
    "ours": "the {robot}'s",
    "theirs": "the {person}'s",
    "turns": "by turns",
    "unsettled": "not settled",
}

News = Settings | ObjectEvent | Intention | Reach | Touch | TouchSensing | Outcome


def whose(beliefs: Mapping[str, float]) -> str:
    """`self`, `partner`, `turns` or `unsettled`, from the numbers of any model."""
    if "ours" in beliefs:
        held = (side for name, side in _CONVENTIONS.items() if beliefs[name] > 0.5 + _LEANS)
        return next(held, "unsettled")
    # `dual_layer` leaves an object when the mean of its fast layers is above a half.
    fast = (beliefs.get("q_leave", 0.5) + beliefs.get("q_touch", 0.5)) / 2
    lean = beliefs.get("p_partner", fast) - 0.5
    return "unsettled" if abs(lean) <= _LEANS else "partner" if lean > 0 else "self"


@dataclass
class _Object:
    beliefs: Mapping[str, float] = field(default_factory=dict)
    takers: dict[str, str] = field(default_factory=dict)  # by event, in the trials that taught


class Ledger:
    def __init__(self) -> None:
        self.trials = TrialLog()
        self.words = Words()
        self.settings: Settings | None = None  # the inference node's newest
        self._objects: dict[str, _Object] = {}  # the one that changed longest ago first
        self._beliefs_revision = 0
        self.held_windows: deque[int] = deque(maxlen=100)  # the ends of those with a held value

    def note(self, news: News) -> None:
        match news:
            case Settings(source="inference"):
                self._on_settings(news)
            case ObjectEvent():
                self.trials.on_event(news)
            case Intention() if news.settings_revision >= self._beliefs_revision:
                self.trials.on_intention(news, is_held=news.window_end_ns in self.held_windows)
            case Reach():
                self.trials.on_reach(news)
            case Touch():
                self.trials.on_touch(news)
            case TouchSensing():
                self.trials.sensors.note(news)
            case Outcome():
                self._on_outcome(news)

    def whose_instance(self, instance_id: str, object_id: str) -> str:
        offers = (e for e in self.trials.entries if e.trial.event.instance_id == instance_id)
        name = next((entry.belief for entry in offers), object_id)
        return whose(self._objects[name].beliefs) if name in self._objects else "unsettled"

    def view(self, now_ns: int, *, is_deciding: bool = True) -> dict[str, Any]:
        taught = [e for e in self.trials.entries if e.outcome and e.outcome.learned]
        recent = [entry.taker for entry in taught[:_RECENT_TRIALS]]
        shown = list(self._objects.items())[-MAX_OBJECTS_SHOWN:]
        return {
            "sides": self.words.sides,
            "trials": self.trials.view(self.words, now_ns, is_deciding=is_deciding),
            "trial_count": self.trials.count,
            "agreement": [recent.count("self") + recent.count("partner"), len(recent)],
            "objects": [self._row(*named) for named in sorted(shown, key=lambda named: named[0])],
            "object_count": len(self._objects),
        }

    def _row(self, name: str, known: _Object) -> dict[str, Any]:
        numbers = [
            f"{self.words.reason(_BELIEFS, belief)} {two_places(value)}"
            for belief, value in sorted(known.beliefs.items(), key=lambda b: "_touch" in b[0])
        ]
        takers = list(known.takers.values())
        return {"name": name, "whose": whose(known.beliefs), "takers": takers, "numbers": numbers}

    def _on_outcome(self, outcome: Outcome) -> None:
        entry = self.trials.on_outcome(outcome)
        is_theirs = not self.settings or outcome.partner_id == self.settings.partner_id
        if not is_theirs or outcome.settings_revision < self._beliefs_revision:
            return  # it was overtaken by other beliefs on its way
        name = entry.belief if entry else outcome.object_id
        known = self._objects[name] = self._objects.pop(name, _Object())
        known.beliefs = outcome.beliefs
        if entry and outcome.learned:
            known.takers[outcome.event_id] = entry.taker
            known.takers = dict(list(known.takers.items())[-_RECENT_TRIALS:])
        if len(self._objects) > inference.MAX_OBJECTS:
            del self._objects[next(iter(self._objects))]

    def _on_settings(self, settings: Settings) -> None:
        before, self.settings = self.settings, settings
        session = SessionParameters.pick(settings.parameters)
        self.words, self.trials.max_reach_ns = Words(session.role), to_ns(session.max_reach_s)
        is_same_run = before is not None and before.run_id == settings.run_id
        if before and not is_same_run:
            self.trials.orphan_before(settings.stamp_ns)
            self.trials.sensors.forget_run(before.run_id)
        if not settings.beliefs:
            return
        # A node repeats its settings, with the present beliefs, for each new subscriber.
        is_repeat = before is not None and is_same_run and before.revision == settings.revision
        if not is_repeat:
            self._objects, self._beliefs_revision = {}, settings.revision if before else 0
            is_new_stranger = is_same_run and not settings.partner_id
            if before and (before.partner_id != settings.partner_id or is_new_stranger):
                self.trials.forget_before(settings.stamp_ns)
        parameters = ModelParameters.pick(settings.parameters)
        _, model = inference.parse_beliefs(settings.beliefs, parameters)
        for name in model.objects():
            self._objects.setdefault(name, _Object()).beliefs = model.beliefs(name)
