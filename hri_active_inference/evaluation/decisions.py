"""A recording through a session: the decisions that the live nodes would make."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isnan, nan
from typing import Any

import pandas as pd

from hri_active_inference.recordings import Recording
from hri_active_inference.session import LATE_TAKE, Session, stamp_order
from hri_active_inference.session.transcript import Transcript
from hri_active_inference.stamps import to_seconds
from hri_active_inference.synchrony import Window
from hri_active_inference.values import (
    RECORDER,
    Action,
    Claim,
    Input,
    Intention,
    Look,
    ObjectChange,
    ObjectEvent,
    Outcome,
    Output,
    Settings,
    TouchSensing,
    TrustUpdate,
)

from .recorded_settings import Config, inference_settings
from .windows import windows_of

_END_OF_TIME_NS = 2**63
# After these, a touch may have gone unseen.
_UNWATCHED = (
    "no_touch_source",
    "unclear_touch",
    "touched_elsewhere",
    "interrupted",
    "not_recorded",
    "object_moved",
    "object_gone",
)


@dataclass(frozen=True, slots=True)
class TrialRecord:
    event: ObjectEvent
    intention: Intention
    outcome: Outcome
    window: Window | None  # the one that it was decided with

    @property
    def is_synchrony_held(self) -> bool:
        """Whether it was decided with an earlier value, as its own window had none."""
        is_unmeasured = self.window is not None and isnan(self.window.value)
        return is_unmeasured and not isnan(self.intention.synchrony)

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
            "synchrony_held": int(self.is_synchrony_held),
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


def trial_inputs(recording: Recording, start: Settings) -> list[Input]:
    """All but the settings, and but what sensors said before the run that `start` is of."""
    own_run = [
        entry for entry in recording.settings_of("inference") if entry.run_id == start.run_id
    ]
    begun_ns = own_run[0].stamp_ns if own_run else 0

    def is_unheard(value: Input) -> bool:
        is_sensor = isinstance(value, Look | Claim | ObjectChange | TrustUpdate) or (
            isinstance(value, TouchSensing) and value.source != RECORDER
        )
        return is_sensor and value.stamp_ns < begun_ns

    return [v for v in recording.inputs() if not isinstance(v, Settings) and not is_unheard(v)]


def decide(recording: Recording, config: Config, transcript: Transcript | None = None) -> Decisions:
    """Decide every event from what had happened by its stamp, and nothing later."""
    refusals: dict[str, list[str]] = {}
    first, *changes = inference_settings(recording, config)
    source, used = windows_of(recording, config), list[Window]()

    def remembered(stamp_ns: int) -> Window | None:
        if source and (window := source(stamp_ns)):
            used.append(window)
            return window
        return None

    session = Session(
        first,
        windows=remembered if source else None,
        refuse=lambda cause, text: refusals.setdefault(cause, []).append(text),
        transcript=transcript,
    )
    outputs: list[Output] = []
    for value in sorted([*changes, *trial_inputs(recording, first)], key=stamp_order):
        outputs += session.submit(value, value.stamp_ns)
    outputs += session.advance(_END_OF_TIME_NS)
    notes = [
        f"{example} (and {len(more)} more like it)" if more else example
        for example, *more in refusals.values()
    ]
    return Decisions(join_trials(recording.events, outputs, used), notes)


def join_trials(
    events: Sequence[ObjectEvent], outputs: Iterable[Output], windows: Iterable[Window]
) -> list[TrialRecord]:
    """Match each decision with its event, outcome and window. Ids may recur after a reset."""
    by_end: dict[int | None, Window] = {window.end_ns: window for window in windows}
    by_key = {(event.event_id, event.stamp_ns + event.duration_ns): event for event in events[::-1]}
    intentions: list[Intention] = []
    outcomes: dict[str, list[Outcome]] = {}
    for output in outputs:
        if isinstance(output, Outcome):
            if output.reason == LATE_TAKE:
                outcomes[output.event_id].pop()
            outcomes.setdefault(output.event_id, []).append(output)
        elif output.action is not Action.WITHDRAW:
            intentions.append(output)
    return [
        TrialRecord(
            by_key[i.event_id, i.valid_until_ns],
            i,
            outcomes[i.event_id].pop(0),
            by_end.get(i.window_end_ns),
        )
        for i in intentions
    ]
