"""How much gaze each trial lost, and why a decision had no synchrony."""

from collections.abc import Sequence
from math import isnan

import numpy as np
import pandas as pd

from hri_active_inference.gaze import GazeStream
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import Status, Window
from hri_active_inference.values import Agent, Look, Vectors

from .gaze_measures import Periods
from .views import View

NO_GAZE = "no gaze was recorded"
_NO_WINDOW = "synchrony was not being measured"
_WHY_UNKNOWN = {
    Status.MISSING: "someone's gaze had not begun when the object appeared",
    Status.STALE: "someone's gaze was not being recorded just before the object appeared",
    Status.TOO_FEW_VALID: "too little valid gaze came just before the object appeared",
    Status.FROZEN: "someone's gaze did not move at all",
    Status.WARMING_UP: "there was too little earlier gaze to compare with",
}
_LONGEST_STEP_NS = to_ns(0.1)  # a sample speaks for this long, or for two of its usual steps


def lost_gaze(view: View) -> pd.DataFrame:
    """For each trial and side, the share of the wait and the showing that has no valid gaze.

    It is unknown for a side whose gaze was not recorded at all.
    """
    periods = [Periods.of(trial.event, None) for trial in view.decisions.trials]
    gaze = view.recording.gaze
    return pd.DataFrame(
        {
            f"{agent.value}_gaze_lost": _lost(gaze[agent], periods) if agent in gaze else np.nan
            for agent in Agent
        },
        range(len(periods)),
    )


def _lost(stream: GazeStream, periods: Sequence[Periods]) -> Vectors:
    steps = np.diff(stream.stamp_ns)
    if not steps.any():
        return np.ones(len(periods))
    longest_ns = max(_LONGEST_STEP_NS, 2 * int(np.median(steps[steps > 0])))
    covers = np.minimum(np.append(steps, 0), longest_ns) * stream.valid
    before = np.cumsum(covers) - covers
    edges = np.array([(period.waiting_ns, period.end_ns) for period in periods])
    rows = np.maximum(stream.stamp_ns.searchsorted(edges, side="right") - 1, 0)
    covered = before[rows] + np.clip(edges - stream.stamp_ns[rows], 0, covers[rows])
    return np.asarray(1 - np.diff(covered)[:, 0] / np.maximum(np.diff(edges)[:, 0], 1))


def why_no_synchrony(view: View) -> list[str]:
    """For each trial, why synchrony could not be measured as its object appeared; else empty.

    The decision may still have had a value: an earlier one, held while it fades.
    """
    recording = view.recording
    has_looks = bool(recording.of(Look))

    def cause(window: Window | None) -> str:
        if len(recording.gaze) < len(Agent) and not (recording.windows or has_looks):
            return "only one side's gaze was recorded" if recording.gaze else NO_GAZE
        return _WHY_UNKNOWN.get(window.status, _NO_WINDOW) if window else _NO_WINDOW

    return [
        cause(trial.window) if isnan(trial.intention.synchrony) or trial.is_synchrony_held else ""
        for trial in view.decisions.trials
    ]
