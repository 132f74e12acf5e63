"""What is measured from a view's gaze, trial by trial."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from math import nan
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hri_active_inference import synchrony
from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.resample import STEP_NS
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony.own_axes import OwnAxes
from hri_active_inference.synchrony.traces import SIGNAL_CHANNELS
from hri_active_inference.values import Agent, ObjectEvent, Stamps, Vectors

Gaze = Mapping[Agent, GazeStream]

PAPER_WAITING_S = 1.5
PERIOD_MEASURES = [
    f"{measure}_{period}"
    for period in ("waiting", "object")
    for measure in ("dtw", "correlation", "peak_correlation", "lag_s")
]
_HISTORY_S = 40.0  # the calibrated index looks this far behind its windows
_LEAST_OWN_HISTORY_S = 12.0  # to know where self has lately looked
_FADED = 6  # time constants, after which a window weighs 0.2 %
_LONGEST_TRAJECTORY_NS = to_ns(10)
_NEAREST_SAMPLE_NS = to_ns(0.1)


class Periods(NamedTuple):
    """Of one trial."""

    waiting_ns: int
    onset_ns: int
    end_ns: int
    window_end_ns: int | None  # of the window that it was decided with

    @classmethod
    def of(cls, event: ObjectEvent, window_end_ns: int | None) -> "Periods":
        try:
            waiting_ns = to_ns(float(event.labels.get("waiting_s", PAPER_WAITING_S)))
        except (ValueError, OverflowError):
            waiting_ns = 0  # an empty period, whose measures are unknown
        onset_ns = event.stamp_ns
        return cls(onset_ns - waiting_ns, onset_ns, onset_ns + event.duration_ns, window_end_ns)


def period_measures(
    own: GazeStream,
    other: GazeStream,
    trial: Periods,
    parameters: SynchronyParameters,
    shift_ns: int = 0,
) -> list[float]:
    """The values of `PERIOD_MEASURES`."""
    return [
        value
        for start_ns, end_ns in ((trial.waiting_ns, trial.onset_ns), (trial.onset_ns, trial.end_ns))
        for value in synchrony.period_measures(own, other, start_ns, end_ns, parameters, shift_ns)
    ]


def with_stranger(
    own: GazeStream,
    trials: Sequence[Periods],
    stranger: GazeStream,
    their_trials: Sequence[Periods],
    parameters: SynchronyParameters,
) -> pd.DataFrame:
    """The index and `PERIOD_MEASURES` against someone from another session.

    Each of self's trials is laid, onset on onset, over one of theirs that came after a like pause.
    So what the task alone makes people do together counts as chance.
    """
    ranks = _by_pause(trials).argsort() * len(their_trials) // len(trials)
    rows = []
    for trial, match in zip(trials, _by_pause(their_trials)[ranks].tolist(), strict=True):
        shift_ns = their_trials[match].onset_ns - trial.onset_ns
        index = _index_at(own, stranger, trial.window_end_ns, shift_ns, parameters)
        rows.append([index, *period_measures(own, stranger, trial, parameters, shift_ns)])
    return pd.DataFrame(rows, columns=["synchrony", *PERIOD_MEASURES])


def _by_pause(trials: Sequence[Periods]) -> NDArray[np.intp]:
    """The trials' numbers, in order of the time since the trial before."""
    pauses_ns = [now.onset_ns - before.end_ns for before, now in pairwise(trials)]
    return np.argsort([np.inf, *pauses_ns], kind="stable")


def _index_at(
    own: GazeStream,
    other: GazeStream,
    end_ns: int | None,
    shift_ns: int,
    parameters: SynchronyParameters,
) -> float:
    # A running min-max is scaled by its own session's range, which a stranger does not share.
    if end_ns is None or parameters.index != "calibrated":
        return nan
    engine = synchrony.Engine(parameters)
    # Each of self's windows costs 64 DTWs, and only the last few weigh in the index.
    own_s = max(_LEAST_OWN_HISTORY_S, _FADED * parameters.evidence_s) + parameters.window_s
    other_s = max(own_s, _HISTORY_S + 2 * parameters.window_s)
    sides = (Agent.SELF, own, 0, own_s), (Agent.PARTNER, other, shift_ns, other_s)
    for agent, stream, shift, history_s in sides:
        start_ns = end_ns - to_ns(history_s)
        part = stream[slice(*stream.stamp_ns.searchsorted((start_ns + shift, end_ns + shift + 1)))]
        engine.add(agent, replace(part, stamp_ns=part.stamp_ns - shift))
    return float(engine.measure(np.array([end_ns]))["value"][0])


def trajectories(gaze: Gaze, events: Sequence[ObjectEvent], signal: str) -> dict[Agent, Vectors]:
    """Each side's x, y and z on the grid from each onset: (trials, steps, 3), NaN if unknown."""
    onsets = np.array([event.stamp_ns for event in events])[:, None]
    durations = np.array([event.duration_ns for event in events])[:, None]
    offsets = np.arange(0, min(int(np.median(durations)), _LONGEST_TRAJECTORY_NS) + 1, STEP_NS)
    paths, own_axes = {}, OwnAxes(gaze)
    for agent, stream in gaze.items():
        rows = _latest(stream.stamp_ns, onsets + offsets)
        samples = own_axes.turned(agent, stream[rows.ravel()])
        values = samples.channel(SIGNAL_CHANNELS[signal]).reshape(*rows.shape, 3)
        values[(rows < 0) | (offsets > durations) | ~values.any(axis=2)] = nan
        paths[agent] = values
    return paths


def _latest(stamps: Stamps, times: Stamps) -> Stamps:
    """The last sample by each time, or -1 if it is too old."""
    rows = stamps.searchsorted(times, side="right") - 1
    return np.where(times - stamps[rows] <= _NEAREST_SAMPLE_NS, rows, -1)
