"""The last half minute of a signal, on steady time, so that it draws whatever the clocks do."""

from collections import deque
from math import inf, isfinite

import numpy as np

from hri_active_inference.gaze import GazeStream
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.synchrony.own_axes import OwnAxes
from hri_active_inference.values import Agent

SPAN_S = 30.0
STALE_S = 1.5
_RATE_HZ = 25
_MAX_LAG_S = 0.5
_BLINK_S = 0.5


def number(value: float, digits: int = 3) -> float | None:
    """JSON has no NaN, and unknown is no number."""
    return round(value, digits) if isfinite(value) else None


class Trace:
    def __init__(self) -> None:
        self._rows: deque[tuple[float, list[float | None]]] = deque(maxlen=int(SPAN_S * _RATE_HZ))
        self._slot = -inf
        self._heard_s: float | None = None
        self.stale_s = STALE_S

    def add(self, time_s: float, *values: float) -> None:
        if Trace.state(self, time_s) == "stale":
            self._rows.append((time_s, []))  # a silence breaks the line
        self._heard_s = time_s
        if (slot := time_s * _RATE_HZ // 1) > self._slot:
            self._slot = slot
            self._rows.append((time_s, [number(value) for value in values]))

    def state(self, now_s: float) -> str:
        heard_s = self._heard_s
        return (
            "missing" if heard_s is None else "stale" if now_s - heard_s > self.stale_s else "live"
        )

    def view(self, now_s: float) -> dict[str, object]:
        """Each row is the time before now, then the values; none after a silence."""
        rows = [[round(t - now_s, 2), *values] for t, values in self._rows if now_s - t <= SPAN_S]
        return {"state": self.state(now_s), "rows": rows}


class GazeTrace(Trace):
    """Degrees to a partner's own left, and up. Samples keep the spacing of their stamps."""

    def __init__(self, agent: Agent, own_axes: OwnAxes) -> None:
        super().__init__()
        self._agent, self._own_axes, self._offset_s = agent, own_axes, inf
        self._direction: list[float] = []
        self._arrived_s = self._valid_s = self._changed_s = -inf

    def state(self, now_s: float) -> str:
        """Also `lost` and `frozen`."""
        if (state := super().state(now_s)) != "live":
            return state
        if self._arrived_s - self._valid_s > _BLINK_S:
            return "lost"
        return "frozen" if self._valid_s - self._changed_s > _BLINK_S else "live"

    def add_samples(self, samples: GazeStream, now_s: float) -> None:
        self._arrived_s = now_s
        if len(directions := samples.direction[samples.valid]):
            if directions[0].tolist() != self._direction or np.ptp(directions, axis=0).any():
                self._changed_s = now_s
            self._valid_s, self._direction = now_s, directions[-1].tolist()
        samples = self._own_axes.follow(self._agent, samples)
        stamps_s = samples.stamp_ns / NS_PER_S
        offset_s = now_s - float(stamps_s.max())
        # It gives way bit by bit, so that a slow simulated clock leaves no gaps.
        self._offset_s = min(max(self._offset_s, offset_s - _MAX_LAG_S), offset_s)
        x, y, z = np.where(samples.valid[:, None], samples.direction, np.nan).T
        angles = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
        for time_s, left, up in np.vstack([stamps_s + self._offset_s, angles]).T.tolist():
            self.add(time_s, left, up)
