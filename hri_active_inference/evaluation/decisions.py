"""A recording through a session: the decisions that the live nodes would make."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import nan
from typing import Any

import pandas as pd

from hri_active_inference import inference, synchrony
from hri_active_inference.errors import HriError
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.parameters.session import SessionParameters
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.recordings import Recording
from hri_active_inference.session import Session, WindowSource, stamp_order
from hri_active_inference.stamps import to_seconds
from hri_active_inference.values import (
    Action,
    Input,
    Intention,
    ObjectEvent,
    Outcome,
    Output,
    Settings,
)

Config = Mapping[str, Any]
_END_OF_TIME_NS = 2**63
_UNWATCHED = ("no_touch_source", "unclear_touch", "interrupted")  # a touch may have gone unseen


@dataclass(frozen=True, slots=True)
class TrialRecord:
    event: ObjectEvent
    intention: Intention
    outcome: Outcome

    def row(self) -> dict[str, Any]:
        """A line of `decisions.csv`, less its `agent`. Actions are 1 (touch) and 0 (leave)."""
        intention, outcome = self.intention, self.outcome
        window_end_ns = intention.window_end_ns
        untouched = nan if outcome.reason in _UNWATCHED else 0
        return {
            "event_id": self.event.event_id,
            "object_id": self.event.object_id,
            "onset_s": to_seconds(self.event.stamp_ns),
            "window_end_s": nan if window_end_ns is None else to_seconds(window_end_ns),
            "synchrony": intention.synchrony,
            "gamma": intention.gamma,
            "action": int(intention.action is Action.TOUCH),
            "model_action": int(intention.model_action is Action.TOUCH),
            "reason": intention.reason,
            "p_touch": intention.p_touch,
            "p_partner": intention.p_partner,
            "g_leave": intention.free_energy[0],
            "g_touch": intention.free_energy[1],
            "wait_s": to_seconds(intention.start_after_ns - self.event.stamp_ns),
            "self_touched": 1 if outcome.self_touched else untouched,
            "partner_touched": 1 if outcome.partner_touched else untouched,
            "self_rt_s": outcome.self_rt_s,
            "partner_rt_s": outcome.partner_rt_s,
            "learned": int(outcome.learned),
            "outcome_reason": outcome.reason,
        }


def as_written(decisions: pd.DataFrame) -> pd.DataFrame:
    """With touches as 0, 1 or empty: one NaN would make the others 0.0 and 1.0."""
    touches = decisions.columns.intersection(["self_touched", "partner_touched"])
    return decisions.astype(dict.fromkeys(touches, "Int64"))


@dataclass(frozen=True)
class Decisions:
    trials: list[TrialRecord]  # in the order in which they were decided
    notes: list[str]  # the inputs that were ignored, by cause, for the user


def synchrony_parameters(recording: Recording, config: Config) -> SynchronyParameters:
    """The user's settings, over those that the recording was made with, over the defaults."""
    recorded = [entry.parameters for entry in recording.settings if entry.source == "synchrony"]
    return SynchronyParameters.pick({**(recorded[-1] if recorded else {}), **config})


def inference_settings(recording: Recording, config: Config) -> list[Settings]:
    """The settings to start with, at stamp 0, and each later change; layered likewise."""
    defaults = {"role": "shadow", "presence": "gaze" if recording.gaze else "assumed"}
    first_event_ns = recording.events[0].stamp_ns if recording.events else _END_OF_TIME_NS
    recorded = [entry for entry in recording.settings if entry.source == "inference"]
    changes = [
        replace(recorded[0], stamp_ns=0) if recorded else Settings(0, "inference", 1, "", {})
    ]
    for entry in recorded:
        if entry.stamp_ns <= first_event_ns:
            changes = [replace(entry, stamp_ns=0, beliefs=entry.beliefs or changes[0].beliefs)]
        elif entry.revision != changes[-1].revision:  # a repeat only greets a new subscriber
            changes.append(entry)
    return [_layered(entry, defaults, config) for entry in changes]


def _layered(settings: Settings, defaults: Config, config: Config) -> Settings:
    values = {**defaults, **settings.parameters, **config}
    model = ModelParameters.pick(values)
    beliefs = settings.beliefs
    if beliefs:
        inference.parse_beliefs(beliefs, ModelParameters.pick(settings.parameters))  # is it whole?
        try:
            inference.parse_beliefs(beliefs, model)
        except HriError:  # the user chose another kind of model, which has to start blank
            beliefs = inference.dump_beliefs(inference.model_from(model), settings.partner_id)
    parameters = model.model_dump() | SessionParameters.pick(values).model_dump()
    return replace(settings, parameters=parameters, beliefs=beliefs)


class RecordedWindows:
    """A recording's synchrony, worked out only where it is asked for, and only once.

    Share one between runs of different models over the same recording.
    """

    def __init__(self, recording: Recording, config: Config) -> None:
        self._engine = synchrony.Engine(synchrony_parameters(recording, config))
        for agent, stream in recording.gaze.items():
            self._engine.add(agent, stream)
        self._known: dict[int, synchrony.Window] = {}

    def __call__(self, stamp_ns: int) -> synchrony.Window:
        if stamp_ns not in self._known:
            self._known[stamp_ns] = self._engine.newest(stamp_ns)
        return self._known[stamp_ns]


def trial_inputs(recording: Recording) -> list[Input]:
    inputs: list[Input] = [*recording.events, *(recording.touches or ()), *recording.reaches]
    return sorted(inputs, key=stamp_order)


def decide(recording: Recording, config: Config, windows: WindowSource | None = None) -> Decisions:
    """Decide every event from what had happened by its stamp, and nothing later."""
    if windows is None and recording.gaze:
        windows = RecordedWindows(recording, config)
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}

    def refuse(cause: str, text: str) -> None:
        counts[cause] += 1
        examples.setdefault(cause, text)

    first, *changes = inference_settings(recording, config)
    session = Session(
        first,
        windows=windows,
        touches_reported=lambda: recording.touches is not None,
        refuse=refuse,
    )
    outputs: list[Output] = []
    for value in sorted([*changes, *trial_inputs(recording)], key=stamp_order):
        outputs += session.submit(value, value.stamp_ns)
    outputs += session.advance(_END_OF_TIME_NS)
    notes = [
        examples[cause] + f" (and {n - 1} more like it)" * (n > 1) for cause, n in counts.items()
    ]
    return Decisions(join_trials(recording.events, outputs), notes)


def join_trials(events: Sequence[ObjectEvent], outputs: Iterable[Output]) -> list[TrialRecord]:
    """Match each decision with its event and its outcome. Ids may recur after a reset."""
    by_key = {(event.event_id, event.stamp_ns + event.duration_ns): event for event in events[::-1]}
    intentions: list[Intention] = []
    outcomes: dict[str, list[Outcome]] = {}
    for output in outputs:
        if isinstance(output, Outcome):
            outcomes.setdefault(output.event_id, []).append(output)
        elif output.action is not Action.WITHDRAW:
            intentions.append(output)
    return [
        TrialRecord(by_key[i.event_id, i.valid_until_ns], i, outcomes[i.event_id].pop(0))
        for i in intentions
    ]
