"""The paper's measures over one period of a trial."""

from dataclasses import replace
from math import nan
from typing import NamedTuple

import numpy as np

from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.resample import LOOKBACK_NS, RATE_HZ, STEP_NS
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent

from .own_axes import HISTORY_NS, OwnAxes, may_be_true_rays
from .raw import raw_measures
from .traces import SIGNAL_CHANNELS, Track

_FEWEST_STEPS, _MOST_STEPS = 5, 3600 * RATE_HZ


class PeriodMeasures(NamedTuple):
    """Measures of two 50 Hz velocity traces; NaN if unknown."""

    distance: float = nan
    zero_lag_correlation: float = nan
    cross_correlation: float = nan  # the peak within `band_s`
    lag_s: float = nan  # of that peak; positive when self leads


def period_measures(
    a: GazeStream,
    b: GazeStream,
    start_ns: int,
    end_ns: int,
    parameters: SynchronyParameters,
    shift_b_ns: int = 0,
) -> PeriodMeasures:
    """Compare self (a) over a period with the partner (b) over that period plus `shift_b_ns`.

    Both streams must be sorted by stamp. A period under 0.1 s or over an hour is unknown.
    """
    steps = int(end_ns - start_ns) // STEP_NS
    if not _FEWEST_STEPS <= steps <= _MOST_STEPS:
        return PeriodMeasures()
    reach_ns = steps * STEP_NS + LOOKBACK_NS + to_ns(parameters.gaze_timeout_s)
    sides = (Agent.SELF, a, end_ns), (Agent.PARTNER, b, end_ns + shift_b_ns)
    own_axes = OwnAxes()
    for agent, stream, end in sides:
        if may_be_true_rays(stream):
            past = stream[slice(*stream.stamp_ns.searchsorted((end - HISTORY_NS, end), "right"))]
            own_axes.add(agent, replace(past, stamp_ns=past.stamp_ns + (end_ns - end)))
    layouts = [own_axes.at(end_ns)] if own_axes.is_needed else []
    traces = []
    for agent, stream, end in sides:
        first, stop = stream.stamp_ns.searchsorted((end - reach_ns, end), side="right")
        track = Track(agent, SIGNAL_CHANNELS[parameters.signal], parameters)
        track.add(stream[first:stop])
        traces.append(track.traces(np.array([end], np.int64), steps, layouts))
    own, other = traces
    results = raw_measures(
        own.velocities,
        other.velocities,
        np.minimum(own.valid_share, other.valid_share),
        parameters.min_valid_share,
        round(parameters.band_s * RATE_HZ),
    )
    return PeriodMeasures(*results[:, 0].tolist())
