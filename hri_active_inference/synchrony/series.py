"""Every window of two whole recordings."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hri_active_inference.gaze import GazeStream
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import NS_PER_S, to_ns
from hri_active_inference.values import Agent, Stamps, Vectors

from .engine import ROW, Engine
from .raw import min_max
from .stretches import SeriesError, Stretches
from .traces import Statuses
from .window import Status

_LATEST_S = 9e9  # stamps are 64-bit nanoseconds


@dataclass(frozen=True, eq=False)
class Series:
    """Arrays with one entry a window, named as in `Window`; NaN where unknown."""

    end_ns: Stamps
    status: Statuses
    value: Vectors
    distance: Vectors
    cross_correlation: Vectors
    lag_s: Vectors
    valid_share: Vectors

    @property
    def time(self) -> Vectors:
        """Each window's end, in seconds."""
        return self.end_ns / NS_PER_S

    @property
    def whole_min_max(self) -> Vectors:
        """The paper's index, scaled over this whole series. Not causal: it uses later windows."""
        usable = np.isin(self.status, (Status.OK, Status.WARMING_UP))
        return min_max(np.where(usable, self.distance, np.nan))


def sliding(t_a: ArrayLike, a: ArrayLike, t_b: ArrayLike, b: ArrayLike, **params: Any) -> Series:
    """The synchrony of self (a) and the partner (b), as the live node would have published it.

    Times are seconds on one clock. a and b are (n, 3) directions, or pupil positions with
    signal="pupil", and NaN where invalid. `params` are those of `SynchronyParameters`.
    """
    parameters = SynchronyParameters(**params)
    if parameters.head_weight or parameters.hand_weight:
        raise SeriesError("these arrays hold gaze only; give head and hand to sliding_streams")
    return sliding_streams(_stream("a", t_a, a), _stream("b", t_b, b), parameters)


def sliding_streams(a: GazeStream, b: GazeStream, parameters: SynchronyParameters) -> Series:
    """Every window from the first sample of the two streams to the last, but for long pauses."""
    engine = Engine(parameters)
    engine.add(Agent.SELF, a)
    engine.add(Agent.PARTNER, b)
    ends = _ends(a.stamp_ns, b.stamp_ns, parameters)
    rows = engine.measure(ends) if len(ends) else np.empty(0, ROW)
    return Series(**{name: rows[name].copy() for name in Series.__dataclass_fields__})


def _ends(a: Stamps, b: Stamps, parameters: SynchronyParameters) -> Stamps:
    hop_ns, window_ns = to_ns(parameters.hop_s), to_ns(parameters.window_s)
    stamps = np.concatenate((a, b))
    recorded = Stretches.covering(stamps, stamps)
    recorded.check_clock(a, b, hop_ns)
    holds_window = recorded.ends - recorded.starts >= window_ns
    starts, ends = recorded.starts[holds_window], recorded.ends[holds_window]
    # Later stretches begin with unknown windows, so that no plot draws a line across a pause.
    starts[:1] += window_ns
    return Stretches(starts, ends).hops(hop_ns)


def _stream(name: str, times: ArrayLike, vectors: ArrayLike) -> GazeStream:
    seconds, values = np.asarray(times, np.float64), np.asarray(vectors, np.float64)
    if not seconds.size and not values.size:
        return GazeStream.concatenate([])
    if seconds.ndim != 1 or values.shape != (len(seconds), 3):
        raise SeriesError(
            f"t_{name} must be (n,) and {name} (n, 3); they are {seconds.shape} and {values.shape}"
        )
    if not (np.abs(seconds) < _LATEST_S).all():
        raise SeriesError(f"t_{name} must be finite times in seconds, below {_LATEST_S:g}")
    return GazeStream(np.rint(seconds * NS_PER_S).astype(np.int64), values, pupil_position=values)
