"""A session's gaze and synchrony over time, thinned for its timeline."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hri_active_inference.gaze import GazeStream
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import NS_PER_S, to_ns, to_seconds
from hri_active_inference.synchrony import sliding_streams
from hri_active_inference.synchrony.fading import LATTICE_NS
from hri_active_inference.synchrony.own_axes import OwnAxes
from hri_active_inference.values import Agent, Vectors

from .look_pair import tells_of_attention
from .recorded_settings import Config
from .views import View
from .windows import windows_of

_MOST_POINTS = 500  # in a line, besides the edges of its gaps
_SHORTEST_GAP_NS = to_ns(0.25)
_LONGEST_HOP_S = 5.0


class GazeTrace(NamedTuple):
    """Seconds and degrees, with NaN between the two sides of a gap."""

    time_s: Vectors
    left: Vectors
    up: Vectors
    is_mirrored: bool


@dataclass(frozen=True)
class SessionTraces:
    """Times are seconds from the session's first sample or object."""

    spans: Vectors | None  # each trial's onset and end; None if only their order is known
    gaze: Mapping[Agent, GazeTrace]
    synchrony: tuple[Vectors, Vectors] | None  # times and values, if both have gaze or looks
    chance: float | None  # the index's value for unrelated gaze, if it has one


def session_traces(view: View, config: Config, parameters: SynchronyParameters) -> SessionTraces:
    gaze, events = view.recording.gaze, [trial.event for trial in view.decisions.trials]
    spans_ns = np.array([(e.stamp_ns, e.stamp_ns + e.duration_ns) for e in events])
    start_ns = min([spans_ns[0, 0], *(stream.stamp_ns[0] for stream in gaze.values())])
    own_axes, facing = OwnAxes(gaze), parameters.arrangement == "facing"
    synchrony = None
    if tells_of_attention(view.recording):
        synchrony = _index(view, config, start_ns, int(spans_ns.max()))
    elif len(gaze) == len(Agent):
        synchrony = _synchrony(gaze, parameters, start_ns)
    return SessionTraces(
        (spans_ns - start_ns) / NS_PER_S if view.session.timed else None,
        {agent: _gaze(agent, stream, own_axes, facing, start_ns) for agent, stream in gaze.items()},
        synchrony,
        0.5 if parameters.index == "calibrated" else None,
    )


def _gaze(
    agent: Agent, stream: GazeStream, own_axes: OwnAxes, facing: bool, start_ns: int
) -> GazeTrace:
    valid = np.flatnonzero(stream.valid)
    if not len(valid):
        return GazeTrace(np.empty(0), np.empty(0), np.empty(0), False)
    stamps = stream.stamp_ns[valid]
    gap_ns = max(_SHORTEST_GAP_NS, (stamps[-1] - stamps[0]) // _MOST_POINTS)
    before_gap = np.flatnonzero(np.diff(stamps) > gap_ns)
    every = np.arange(0, len(valid), -(-len(valid) // _MOST_POINTS))
    rows = np.unique(np.concatenate((every, before_gap, before_gap + 1)))
    shown = own_axes.turned(agent, stream[valid[rows]])
    flips = [
        agent is Agent.PARTNER and layout.is_facing(facing)
        for layout in own_axes.layouts(shown.stamp_ns)
    ]
    x, y, z = shown.direction.T
    left, up = np.degrees([np.arctan2(np.where(flips, -y, y), x), np.arctan2(z, np.hypot(x, y))])
    lines = np.array([(shown.stamp_ns - start_ns) / NS_PER_S, left, up])
    time_s, left, up = np.insert(lines, rows.searchsorted(before_gap) + 1, np.nan, axis=1)
    return GazeTrace(time_s, left, up, bool(np.mean(flips) > 0.5))


def _index(view: View, config: Config, start_ns: int, end_ns: int) -> tuple[Vectors, Vectors]:
    """As the session had it, with all that looks add."""
    source = windows_of(view.recording, config)
    times_s = np.linspace(0, to_seconds(end_ns - start_ns), _MOST_POINTS)
    windows = [source(start_ns + to_ns(at_s)) if source else None for at_s in times_s.tolist()]
    return times_s, np.array([window.value if window else np.nan for window in windows])


def _synchrony(
    gaze: Mapping[Agent, GazeStream], parameters: SynchronyParameters, start_ns: int
) -> tuple[Vectors, Vectors]:
    own, other = gaze[Agent.SELF], gaze[Agent.PARTNER]
    # The index measures a window at each point of its lattice anyway, so those cost nothing more.
    steps = max(1, round((own.stamp_ns[-1] - start_ns) / _MOST_POINTS / LATTICE_NS))
    hop_s = min(to_seconds(steps * LATTICE_NS), _LONGEST_HOP_S)
    series = sliding_streams(own, other, parameters.model_copy(update={"hop_s": hop_s}))
    return (series.end_ns - start_ns) / NS_PER_S, series.value
