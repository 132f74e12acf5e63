"""The present partner's trials, put together from the topics that tell of them."""

from collections import deque
from dataclasses import dataclass
from math import isnan
from typing import Any

from hri_active_inference.inference import Evidence
from hri_active_inference.session.lessons import ModelInputs, belief_name
from hri_active_inference.session.sensing import TouchSensors
from hri_active_inference.session.session import LATE_TAKE
from hri_active_inference.session.trial import Trial
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import (
    Action,
    Agent,
    Intention,
    ObjectEvent,
    Outcome,
    Reach,
    ReachState,
    Touch,
)

from .words import DECISIONS, NOT_LEARNED, Words, two_places

MAX_TRIALS = 100
_OVERDUE_NS = to_ns(5.0)
# The session gives these only if it would have noticed a touch, and the next ones either way.
_SENSED = ("both_left", "partner_busy", "too_soon", "not_seen")
_MAYBE_SENSED = ("claimed", "reach_not_made", "partner_absent")
_TAKERS = ("unknown", "self", "partner", "both")


@dataclass
class Entry:
    trial: Trial
    is_held: bool  # its γ came from an earlier window
    withdrawn: str = ""
    reach: Reach | None = None
    outcome: Outcome | None = None
    was_sensed: bool = False
    is_orphaned: bool = False  # the run of the node that decided it has ended

    @property
    def taker(self) -> str:
        """Who is known to have touched. Silence is `nobody` only if a touch would be noticed."""
        own, partner = (agent in self.trial.touches for agent in Agent)
        if outcome := self.outcome:
            own, partner = outcome.self_touched, outcome.partner_touched
            is_sure = outcome.reason in _SENSED + (_MAYBE_SENSED if self.was_sensed else ())
            if is_sure and not (own or partner):
                return "nobody"
        return _TAKERS[own + 2 * partner]

    @property
    def belief(self) -> str:
        """The name of the belief that its outcome carries."""
        if self.outcome and self.outcome.partner_touched:
            return self.trial.taken_as
        return belief_name(self.trial.event.object_id, self.trial.rank)


class TrialLog:
    def __init__(self) -> None:
        self.entries: deque[Entry] = deque(maxlen=MAX_TRIALS)  # newest first
        self.count = 0
        self.sensors = TouchSensors()
        self.max_reach_ns = 0
        self._events: deque[ObjectEvent] = deque(maxlen=MAX_TRIALS)

    def on_event(self, event: ObjectEvent) -> None:
        self._events.appendleft(event)

    def on_intention(self, intention: Intention, *, is_held: bool = False) -> None:
        if intention.action is Action.WITHDRAW:
            if entry := self._find(intention.event_id):
                entry.withdrawn = intention.reason
            return
        event = next(
            (event for event in self._events if event.event_id == intention.event_id),
            ObjectEvent(intention.stamp_ns, intention.event_id, intention.object_id, 0),
        )
        self.count += 1
        end_ns, inputs = intention.valid_until_ns, ModelInputs(event.object_id, Evidence())
        trial = Trial(event, intention, end_ns, inputs, self.count, event.rank, event.last_rank)
        self.entries.appendleft(Entry(trial, is_held))

    def on_reach(self, reach: Reach) -> None:
        if entry := self._find(reach.event_id):
            entry.reach = reach

    def on_touch(self, touch: Touch) -> None:
        if (entry := self._find(touch.event_id)) is None or touch.who in entry.trial.touches:
            return
        taken = entry.trial
        taken.note_touch(touch.who, touch)
        if touch.who:
            for other in self.entries:
                is_alike = other.trial.event.object_id == taken.event.object_id
                if is_alike and not (other.outcome or other.trial.shows(taken.event)):
                    other.trial.note_take_of(taken)

    def on_outcome(self, outcome: Outcome) -> Entry | None:
        """A second outcome of a trial replaces the first."""
        if entry := self._find(outcome.event_id):
            entry.outcome = outcome
            entry.was_sensed = self.sensors.covered(entry.trial.event.stamp_ns, outcome.stamp_ns)
        return entry

    def orphan_before(self, stamp_ns: int) -> None:
        for entry in self.entries:
            entry.is_orphaned |= entry.trial.intention.stamp_ns < stamp_ns

    def forget_before(self, stamp_ns: int) -> None:
        kept = [entry for entry in self.entries if entry.trial.intention.stamp_ns > stamp_ns]
        self.entries, self.count = deque(kept, maxlen=MAX_TRIALS), len(kept)
        for number, entry in enumerate(reversed(kept), 1):
            entry.trial.number = number

    def view(self, words: Words, now_ns: int, *, is_deciding: bool) -> list[dict[str, Any]]:
        rows = []
        for entry in self.entries:
            lost = ""
            if entry.is_orphaned or not is_deciding:
                lost = "inference stopped before the trial closed"
            elif now_ns > entry.trial.end_ns + self.max_reach_ns + _OVERDUE_NS:
                lost = "the monitor did not hear how it closed"
            rows.append(_row(entry, words, "" if entry.outcome else lost))
        return rows

    def _find(self, event_id: str) -> Entry | None:
        return next((e for e in self.entries if e.trial.event.event_id == event_id), None)


def _row(entry: Entry, words: Words, lost: str) -> dict[str, Any]:
    trial, intention = entry.trial, entry.trial.intention
    is_open = not (entry.outcome or lost)
    return {
        "number": trial.event.labels.get("trial") or str(trial.number),
        "event": intention.event_id,
        "instance": trial.event.instance_id,
        "time_s": to_seconds(intention.stamp_ns),
        "object": belief_name(intention.object_id, trial.event.rank),
        "action": "withdraw" if entry.withdrawn else intention.action.name.lower(),
        "decision": words.decision(intention),
        "taker": "open" if is_open and entry.taker == "unknown" else entry.taker,
        "is_open": is_open,
        "notes": _notes(entry, words, lost),
        "p_touch": two_places(intention.p_touch),
        "synchrony": two_places(intention.synchrony) + (" (held)" if entry.is_held else ""),
        "gamma": two_places(intention.gamma)
        + (" (fallback)" if entry.is_held or isnan(intention.synchrony) else ""),
    }


def _notes(entry: Entry, words: Words, lost: str) -> list[str]:
    notes, reach, outcome = [], entry.reach, entry.outcome
    if entry.withdrawn:
        notes.append(f"Stopped: {words.reason(DECISIONS, entry.withdrawn)}.")
    if reach and reach.state is ReachState.FAILED:
        notes.append(f"The reach failed: {reach.detail or 'no cause was given'}.")
    elif reach and reach.state is ReachState.ABORTED and not entry.withdrawn:
        notes.append(f"The reach was called off: {reach.detail or 'no cause was given'}.")
    elif reach and reach.state is ReachState.STARTED and not (outcome or entry.withdrawn):
        notes.append("The reach had begun." if lost else "Reaching.")
    if lost:
        notes.append(f"No outcome: {lost}.")
    elif outcome and outcome.reason == LATE_TAKE:
        notes.append("It was taken after the trial had closed, which still teaches.")
    elif outcome and not outcome.learned:
        notes.append(f"Nothing learned: {words.reason(NOT_LEARNED, outcome.reason)}.")
    if entry.trial.intention.late:
        notes.append("An input came late.")
    return notes
