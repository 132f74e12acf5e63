"""Samples in, windows out: the one implementation behind the node, `evaluate` and `sliding`."""

from math import isnan, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hri_active_inference.gaze import GazeAxes, GazeStream
from hri_active_inference.gaze.log import NEVER
from hri_active_inference.gaze.resample import LOOKBACK_NS, RATE_HZ, STEP_NS
from hri_active_inference.jit import kernel
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import NS_PER_S, to_ns
from hri_active_inference.values import Agent, Glance, Look, Stamps, Vectors

from .attention import Attention
from .chance import ChanceRank
from .fading import LATTICE_NS, Flags
from .hold import Hold
from .index import Calibrated, RunningMinMax
from .own_axes import OwnAxes
from .raw import raw_measures
from .traces import SIGNAL_CHANNELS, Statuses, Track
from .window import Status, Window

# After a jump of the clock, `close` returns only the windows of this last stretch.
BACKLOG_NS = 10 * NS_PER_S
_BATCH_STEPS = 10_000  # grid steps measured at once, so that the work stays in the cache

ROW = np.dtype(
    [
        ("end_ns", np.int64),
        ("status", np.int64),
        ("value", np.float64),
        ("distance", np.float64),
        ("cross_correlation", np.float64),
        ("lag_s", np.float64),
        ("valid_share", np.float64),
        ("partner_seen_ns", np.int64),
        ("turned_away_ns", np.int64),
        ("joint_attention", np.float64),
        ("joint_lead", np.float64),
        ("held", np.float64),
        ("response", np.float64),
    ]
)
_UNKNOWN_ROW = np.array([tuple(NEVER if ROW[n].kind == "i" else nan for n in ROW.names or ())], ROW)
Rows = NDArray[np.void]


class Engine:
    """Measures windows that end on multiples of the hop. It reads no clock.

    A window depends only on the samples stamped up to its end: not on their order or chunks, nor
    on which other windows were asked for. Time must not go back; make a new engine if it does.
    """

    def __init__(self, parameters: SynchronyParameters) -> None:
        self.received = 0
        self.ignored = 0  # samples that came after their window had closed, or past the rate limit
        self._hop_ns = to_ns(parameters.hop_s)
        self._allowance_ns = to_ns(parameters.gaze_allowance_s)
        self._steps = round(parameters.window_s * RATE_HZ)
        self._window_ns = self._steps * STEP_NS
        self._memory_ns = self._window_ns + LOOKBACK_NS + to_ns(parameters.gaze_timeout_s)
        self._radius = round(parameters.band_s * RATE_HZ)
        self._min_share = parameters.min_valid_share
        weights = {
            SIGNAL_CHANNELS[parameters.signal]: 1.0,
            "head_direction": parameters.head_weight,
            "hand_position": parameters.hand_weight,
        }
        weights = {channel: weight for channel, weight in weights.items() if weight}
        self._tracks = {
            agent: [Track(agent, channel, parameters) for channel in weights] for agent in Agent
        }
        self._index: Calibrated | RunningMinMax = RunningMinMax()
        if parameters.index == "calibrated":
            apart_ns = self._window_ns // 2
            channels = [
                (ChanceRank(self._steps, self._radius, apart_ns), weight)
                for weight in weights.values()
            ]
            self._index = Calibrated(channels, parameters.evidence_s)
        self._hold = Hold(to_ns(parameters.hold_s) if parameters.index == "calibrated" else 0)
        self._parameters = parameters
        self._attention: Attention | None = None  # until a look comes, it would only cost time
        self._own_axes = OwnAxes()
        self._measured_ns = NEVER
        self._newest: Window | None = None

    def add(self, agent: Agent, samples: GazeStream) -> None:
        """Take samples, in any order and with any repeats."""
        count = len(samples)
        self.received += count
        if count and samples.stamp_ns.min() <= self._measured_ns:
            samples = samples[samples.stamp_ns > self._measured_ns]
            self.ignored += count - len(samples)
        if len(samples):
            self._own_axes.add(agent, samples)
            self.ignored += max([track.add(samples) for track in self._tracks[agent]])

    def note(self, value: Look | Glance) -> None:
        """Take a look or a turn of the robot's head, in any order. A late one counts from now."""
        self._attention = self._attention or Attention(self._parameters)
        self.received += 1
        self.ignored += not self._attention.add(value)

    @property
    def next_close_ns(self) -> int:
        """When the next window closes; before the first one, 0."""
        return 0 if self._newest is None else self._newest.closed_ns + self._hop_ns

    def close(self, now_ns: int) -> list[Window]:
        """The windows that have closed since the last call; at the first call, the newest one."""
        last = self._last_closed(now_ns)
        first = last if self._newest is None else self._newest.end_ns + self._hop_ns
        first = max(first, last - BACKLOG_NS // self._hop_ns * self._hop_ns)
        return self._windows(first, last) if first <= last else []

    def newest(self, now_ns: int) -> Window:
        """The newest closed window. Those before it are skipped for good."""
        last = self._last_closed(now_ns)
        if self._newest is None or last > self._newest.end_ns:
            return self._windows(last, last)[0]
        return self._newest

    def measure(self, ends: Stamps) -> Rows:
        """Close windows in bulk, as rows of type `ROW`. The ends rise, past all earlier ones."""
        lattice = self._lattice(int(ends[-1]))
        times, keep = ends, np.zeros(len(ends), np.bool_)
        if len(extra := self._hold.needs(self._measured_ns, ends)) or len(lattice):
            times = np.unique(np.concatenate((ends, lattice, extra)))
            keep = np.zeros(len(times), np.bool_)
            keep[times.searchsorted(lattice)] = True
        rows, size = _UNKNOWN_ROW.repeat(len(times)), _BATCH_STEPS // self._steps
        for first in range(0, len(times), size):
            batch = slice(first, first + size)
            self._fill(rows[batch], times[batch], keep[batch])
        if self._attention:
            self._attention.join(rows)
        rows["held"] = self._hold.held(times, rows["value"].copy())
        self._measured_ns = int(ends[-1])
        for tracks in self._tracks.values():
            for track in tracks:
                track.log.forget(self._measured_ns - self._memory_ns)
        if self._own_axes.is_needed:
            self._own_axes.forget(self._measured_ns)
        return rows[times.searchsorted(ends)] if len(times) > len(ends) else rows

    def _last_closed(self, now_ns: int) -> int:
        return (int(now_ns) - self._allowance_ns) // self._hop_ns * self._hop_ns

    def _lattice(self, until_ns: int) -> Stamps:
        """The lattice points not yet passed, less those with no partner's sample since the last."""
        first = max(NEVER, self._measured_ns // LATTICE_NS * LATTICE_NS)
        last = until_ns // LATTICE_NS * LATTICE_NS
        if first == last:
            return np.empty(0, np.int64)
        stamps = self._tracks[Agent.PARTNER][0].log.settle(last)[0]
        stamps = stamps[stamps.searchsorted(first, side="right") :]
        return np.unique(-(-stamps // LATTICE_NS)) * LATTICE_NS

    def _fill(self, rows: Rows, ends: Stamps, keep: Flags) -> None:
        layouts = self._own_axes.layouts(ends) if self._own_axes.is_needed else []
        pairs = [
            (own.traces(ends, self._steps, layouts), other.traces(ends, self._steps, layouts))
            for own, other in zip(*self._tracks.values(), strict=True)
        ]
        own, other = pairs[0]
        share = np.minimum(own.valid_share, other.valid_share)
        raw = raw_measures(own.velocities, other.velocities, share, self._min_share, self._radius)
        status, usable = _worse(own.status, other.status, raw[0])
        value = self._index.values(ends, keep, pairs, usable)
        _reconcile(status, value)
        rows["end_ns"], rows["status"], rows["value"] = ends, status, value
        rows["distance"], rows["cross_correlation"], rows["lag_s"] = raw[0], raw[2], raw[3]
        rows["valid_share"], rows["partner_seen_ns"] = share, other.seen_ns

    def _windows(self, first_ns: int, last_ns: int) -> list[Window]:
        count = (last_ns - first_ns) // self._hop_ns + 1
        rows = self.measure(first_ns + self._hop_ns * np.arange(count, dtype=np.int64))
        windows = list(map(self._window, rows.tolist()))
        self._newest = windows[-1]
        return windows

    def _window(self, row: tuple[Any, ...]) -> Window:
        fields = dict(zip(ROW.names or (), row, strict=True))
        for name in ("partner_seen_ns", "turned_away_ns"):
            fields[name] = None if fields[name] == NEVER else fields[name]
        end_ns, fields["status"] = fields["end_ns"], Status(fields["status"])
        return Window(
            start_ns=end_ns - self._window_ns,
            closed_ns=end_ns + self._allowance_ns,
            hop_ns=self._hop_ns,
            **fields,
        )


@kernel
def _worse(own: Statuses, other: Statuses, distances: Vectors) -> tuple[Statuses, Vectors]:
    """The pair's status, and the distances of the windows that are OK."""
    status, usable = np.empty(len(own), np.int64), np.empty(len(own))
    for window in range(len(own)):
        low, high = min(own[window], other[window]), max(own[window], other[window])
        # Any other fault says more than too few valid samples does.
        says_less = low == Status.OK.value or low == Status.TOO_FEW_VALID.value
        status[window] = high if says_less else low
        if status[window] == Status.OK.value and isnan(distances[window]):
            status[window] = Status.FROZEN.value  # its velocity does not vary
        usable[window] = distances[window] if status[window] == Status.OK.value else np.nan
    return status, usable


@kernel
def _reconcile(status: Statuses, values: Vectors) -> None:
    """Leave a value in [0, 1] where the status is OK, and NaN elsewhere."""
    for window in range(len(status)):
        if status[window] != Status.OK.value:
            values[window] = np.nan
        elif isnan(values[window]):
            status[window] = Status.WARMING_UP.value
        elif values[window] > 1.0:  # a weighted mean of ones can round to just above 1
            values[window] = 1.0


def warm_up(parameters: SynchronyParameters) -> None:
    """Compile, or load from the cache, every kernel that an engine with these settings calls."""
    engine = Engine(parameters)
    ray = GazeStream(np.zeros(1, np.int64), np.ones((1, 3)), axes=GazeAxes.FRAME)
    engine.add(Agent.PARTNER, ray)
    engine.note(Look(0, Agent.PARTNER, ""))
    engine.close(60 * NS_PER_S)
