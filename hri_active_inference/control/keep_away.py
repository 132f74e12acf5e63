"""How fast an arm may go, given where people's hands are. This is no safety function."""

from collections import deque

import numpy as np

from hri_active_inference.parameters.robot import KeepAwayParameters
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import Vectors

from .clock import Now
from .paths import Path

_MEMORY_NS = to_ns(0.5)  # a hand that is lost from view is taken to stay this long
_VELOCITY_NS = to_ns(0.1)  # over less, a tracker's noise would pass for motion
_FASTEST_HAND = 2.0  # m/s; more is a tracker's jump
_AHEAD_S = 0.3  # covers the tracker's delay, and an arm's lag and braking
_FORESEEN_S = np.linspace(0, _AHEAD_S, 7)[:, None]
_HYSTERESIS_M = 0.02


class _Hand:
    def __init__(self) -> None:
        self._samples: deque[tuple[int, Vectors]] = deque(maxlen=200)
        self.seen_ns = 0  # steady

    def see(self, stamp_ns: int, point: Vectors, now: Now) -> None:
        samples = self._samples
        if samples and not 0 <= stamp_ns - samples[-1][0] <= _MEMORY_NS:
            samples.clear()
        samples.append((stamp_ns, point))
        while len(samples) > 2 and stamp_ns - samples[1][0] >= _VELOCITY_NS:
            samples.popleft()
        self.seen_ns = now.steady_ns

    def way_ahead(self) -> Vectors:
        """Points from where it is to where it will soon be, if it keeps going."""
        (then_ns, before), (stamp_ns, point) = self._samples[0], self._samples[-1]
        velocity = (point - before) / to_seconds(max(stamp_ns - then_ns, _VELOCITY_NS))
        velocity /= max(float(np.linalg.norm(velocity)) / _FASTEST_HAND, 1.0)
        return np.asarray(point + _FORESEEN_S * velocity)


class KeepAway:
    def __init__(self, parameters: KeepAwayParameters) -> None:
        self._parameters = parameters
        self._hands: dict[str, _Hand] = {}

    def see(self, hand: str, stamp_ns: int, point: Vectors, now: Now) -> None:
        if np.isfinite(point).all():
            self._hands.setdefault(hand, _Hand()).see(stamp_ns, point, now)

    def is_hand_near(self, point: Vectors, radius_m: float, now: Now) -> bool:
        return any(np.linalg.norm(way[0] - point) <= radius_m for way in self._ways(now))

    def pace(self, path: Path, time_s: float, present: float, now: Now) -> float:
        """The share of full speed at which to go on from this time on the path; 0 is to wait."""
        ways, limits = self._ways(now), self._parameters
        if not ways or path.move.hand is None or not limits.keep_away:
            return 1.0
        foreseen, slow = np.concatenate(ways), limits.slow_pace

        def gap_m(people: Vectors, begin_s: float, end_s: float) -> float:
            robot = path.hand_between(time_s + begin_s, time_s + end_s).reshape(-1, 1, 3)
            return float(np.sqrt(np.square(robot - people).sum(axis=2).min())) - radius_m

        radius_m = path.move.hand_radius_m
        stop_m = limits.stop_distance_m + (0 if present else _HYSTERESIS_M)
        if gap_m(foreseen, 0, _AHEAD_S * max(slow, present)) < stop_m:
            return 0.0
        slow_m = limits.slow_distance_m + (_HYSTERESIS_M if present < 1 else 0)
        soon_m = gap_m(foreseen, _AHEAD_S / 3, 1.5 * _AHEAD_S)
        is_closing = soon_m <= gap_m(np.array([way[0] for way in ways]), 0, 0)
        return slow if soon_m < stop_m or (is_closing and soon_m < slow_m) else 1.0

    def _ways(self, now: Now) -> list[Vectors]:
        hands = self._hands.values()
        return [hand.way_ahead() for hand in hands if now.steady_ns - hand.seen_ns <= _MEMORY_NS]
