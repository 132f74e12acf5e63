"""Putting a device's stamps on another clock."""

from collections import deque
from math import inf

import numpy as np

from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.stream import NO_GAZE
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Stamps

from .source import Clock

_MEMORY_NS = to_ns(2.0)
_PROMPT_NS = 200_000
_BUNCHED = 0.25  # of the mean step
_LONGEST_BUNCH = 64
_LONGEST_STEP_NS = to_ns(0.5)
_STEPS_REMEMBERED = 1000


class ArrivalClock:
    """Maps a device's own stamps to the clock by which its samples arrive.

    Samples are only ever delayed, so the least recent delay is the best guess of the offset. That
    keeps the device's even spacing, and follows its drift and its restarts.
    """

    def __init__(self) -> None:
        self._least: deque[tuple[int, int]] = deque()  # arrival and offset; offsets rise

    def __call__(self, device_ns: int, arrival_ns: int) -> int:
        offset_ns = arrival_ns - device_ns
        while self._least and self._least[-1][1] >= offset_ns:
            self._least.pop()
        self._least.append((arrival_ns, offset_ns))
        while self._least[0][0] < arrival_ns - _MEMORY_NS:
            self._least.popleft()
        return device_ns + self._least[0][1]


def offset_ns(source: Clock, target: Clock) -> int:
    """What to add to a time of one clock for the other's. Reads again if it was interrupted."""
    best_span, best = inf, 0
    for _ in range(5):
        before, there, after = source(), target(), source()
        if after - before < best_span:
            best_span, best = after - before, there - (before + after) // 2
        if best_span < _PROMPT_NS:
            break
    return best


class Dejitter:
    """Spreads out samples that a sender stamped when it pushed them, several at a time.

    A bunch ends at its last stamp and reaches back to the sample before it, or, after a gap, as
    far as its samples would at the usual pace. Other stamps stay as they are.
    """

    def __init__(self, nominal_rate_hz: float = 0.0) -> None:
        self._step_ns = 1e9 / (nominal_rate_hz if 1 <= nominal_rate_hz <= 1e5 else 120)
        self._steps = 10  # how many the mean step stands for
        self._last_ns: int | None = None
        self._held = NO_GAZE

    def __call__(self, samples: GazeStream) -> GazeStream:
        """Call at every poll: the last bunch is held until a poll adds nothing to it."""
        arrived = len(samples)
        samples = GazeStream.concatenate([part for part in (self._held, samples) if len(part)])
        if not len(samples):
            return samples
        ends = np.flatnonzero(np.diff(samples.stamp_ns) >= _BUNCHED * self._step_ns) + 1
        stops = ends.tolist()
        if not arrived or len(samples) - max(stops, default=0) >= _LONGEST_BUNCH:
            stops.append(len(samples))
        done = max(stops, default=0)
        self._held, samples = samples[done:], samples[:done]
        for start, stop in zip([0, *stops], stops, strict=False):
            self._spread(samples.stamp_ns[start:stop])
        return samples

    def _spread(self, bunch: Stamps) -> None:
        count, end_ns = len(bunch), int(bunch[-1])
        span_ns = inf if self._last_ns is None else end_ns - self._last_ns
        self._last_ns = end_ns
        if 0 < span_ns < _LONGEST_STEP_NS:
            self._steps = min(self._steps + count, max(count, _STEPS_REMEMBERED))
            self._step_ns += (span_ns - count * self._step_ns) / self._steps
        if count > 1:
            step_ns = span_ns / count if 0 < span_ns <= 2 * count * self._step_ns else self._step_ns
            bunch[:] = end_ns - np.arange(count)[::-1] * int(step_ns)
