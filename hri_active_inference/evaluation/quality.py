"""How much gaze each trial lost, and why a decision had no synchrony."""

from collections.abc import Callable, Sequence
from math import isnan

import numpy as np
import pandas as pd

from hri_active_inference.gaze import GazeStream
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import Status, Window
from hri_active_inference.values import Agent, Glance, Look, Stamps, Vectors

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
    """For each trial and side, the share of the wait and the trial that has no valid gaze.

    It is unknown for a side whose gaze was not recorded at all. Time for which the robot's camera
    was turned away from the partner on purpose is left out.
    """
    periods = [Periods.of(trial.event, None) for trial in view.decisions.trials]
    gaze = view.recording.gaze
    away = {Agent.SELF: [], Agent.PARTNER: view.recording.of(Glance)}
    return pd.DataFrame(
        {
            f"{agent.value}_gaze_lost": (
                _lost(gaze[agent], periods, away[agent]) if agent in gaze else np.nan
            )
            for agent in Agent
        },
        range(len(periods)),
    )


def _lost(stream: GazeStream, periods: Sequence[Periods], glances: Sequence[Glance]) -> Vectors:
    steps = np.diff(stream.stamp_ns)
    if not steps.any():
        return np.ones(len(periods))
    longest_ns = max(_LONGEST_STEP_NS, 2 * int(np.median(steps[steps > 0])))
    covers = np.minimum(np.append(steps, 0), longest_ns) * stream.valid
    before = np.cumsum(covers) - covers

    def covered_by(stamps: Stamps) -> Stamps:
        rows = np.maximum(stream.stamp_ns.searchsorted(stamps, side="right") - 1, 0)
        return np.asarray(before[rows] + np.clip(stamps - stream.stamp_ns[rows], 0, covers[rows]))

    edges = np.array([(period.waiting_ns, period.end_ns) for period in periods])
    covered = _less_glances(covered_by, edges, glances)
    watched = _less_glances(lambda stamps: stamps, edges, glances)
    return np.asarray(1 - covered / np.where(watched > 0, watched, np.nan))


def _less_glances(
    total_by: Callable[[Stamps], Stamps], edges: Stamps, glances: Sequence[Glance]
) -> Stamps:
    """How much a running total grows between each pair of edges, outside the glances."""
    starts = np.array([0, *(glance.stamp_ns for glance in glances)])
    ends = starts + np.array([0, *(glance.hides_partner_ns for glance in glances)])
    ends[:-1] = np.minimum(ends[:-1], starts[1:])  # a glance ends the one before
    grown = total_by(ends) - total_by(starts)
    rows = np.maximum(starts.searchsorted(edges, side="right") - 1, 0)
    in_latest = total_by(np.clip(edges, starts[rows], ends[rows])) - total_by(starts[rows])
    outside = total_by(edges) - (np.cumsum(grown) - grown)[rows] - in_latest
    return np.asarray(outside[:, 1] - outside[:, 0])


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
