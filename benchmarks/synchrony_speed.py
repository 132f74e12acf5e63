"""Synchrony on simulated 120 Hz gaze: a whole recording, and the calls that the node makes."""

from collections.abc import Iterator

import numpy as np
from dtaidistance import dtw_ndim

from hri_active_inference.gaze import GazeStream
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.synchrony import Engine, sliding, warm_up
from hri_active_inference.values import Agent

from .timing import Row, best_seconds, duration

RATE_HZ = 120
# A window takes the partner's present window and 60 earlier ones.
DISTANCES_A_WINDOW = 61


def _gaze(seconds: int, seed: int) -> GazeStream:
    random, count = np.random.default_rng(seed), seconds * RATE_HZ
    fixations = random.normal(0, 0.2, (count, 3))[np.cumsum(random.random(count) < 0.025)]
    direction = fixations + random.normal([1, 0, 0], 0.002, (count, 3))
    return GazeStream(np.arange(count) * NS_PER_S // RATE_HZ, direction)


def _peer_seconds_a_window() -> float:
    """Timed on 20 windows, as an hour's would take minutes. The cost is the same for each."""
    x, *ys = np.random.default_rng(0).normal(size=(1 + 20 * DISTANCES_A_WINDOW, 150, 3))
    return best_seconds(lambda: [dtw_ndim.distance_fast(x, y, window=26) for y in ys])[0] / 20


def _row(what: str, seconds: float, windows: int, goal: int | None = None) -> Row:
    peer = _peer_seconds_a_window() * windows
    beside = f"the distances alone, dtaidistance {duration(peer)}"
    return Row(what, duration(seconds), beside, peer / seconds, at_least=goal)


def _sliding(name: str, seconds: int) -> Row:
    a, b = _gaze(seconds, 1), _gaze(seconds, 2)
    arrays = a.stamp_ns / NS_PER_S, a.direction, b.stamp_ns / NS_PER_S, b.direction
    windows = int(np.isfinite(sliding(*arrays).value).sum())
    return _row(
        f"`sliding`, {name}", *best_seconds(lambda: sliding(*arrays), repeats=1), windows, 15
    )


def _live() -> Row:
    a, b, chunk = _gaze(120, 1), _gaze(120, 2), 5
    ticks = [(a[i : i + chunk], b[i : i + chunk]) for i in range(0, len(a), chunk)]

    def run() -> None:
        engine = Engine(SynchronyParameters())
        for own, other in ticks:
            engine.add(Agent.SELF, own)
            engine.add(Agent.PARTNER, other)
            engine.close(own.stamp_ns[-1])

    return _row("one live window: two `add`, one `close`", best_seconds(run)[0] / len(ticks), 1)


def rows() -> Iterator[Row]:
    warm_up(SynchronyParameters())
    yield _sliding("six minutes", 360)
    yield _sliding("an hour", 3600)
    yield _live()
