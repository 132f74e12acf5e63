"""Whether a seat's tracker works, and how far off it is."""

from collections import deque
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from hri_active_inference.gaze import GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.messages import decode_gaze
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony.own_axes import OwnAxes, may_be_true_rays
from hri_active_inference.values import Agent, Vectors

_KEPT_S = 6.0
_MOST_QUEUED = 2_000
_OFF_DEG = 25.0  # nobody keeps their eyes this far aside of a task that lies ahead
_LEAST_SAMPLES = 5


def degrees_between(first: ArrayLike, second: ArrayLike) -> float:
    return float(np.degrees(np.arccos(np.clip(axes.unit(first) @ axes.unit(second), -1, 1))))


def left_and_up_deg(directions: Vectors) -> Vectors:
    x, y, z = directions.T
    return np.degrees(np.stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))], axis=-1))


class GazeWatch:
    """Times in seconds are steady ones. What it says is as of the last `update`."""

    def __init__(self) -> None:
        self._queued: deque[bytes] = deque(maxlen=_MOST_QUEUED)
        self._batches: deque[tuple[float, GazeStream]] = deque()
        self._own_axes, self._is_true_ray = OwnAxes(), False
        self._newest: Vectors = np.zeros(3)
        self.heard_s = self.valid_s = self.moved_s = -inf

    def add(self, message: bytes, now_s: float) -> None:
        self._queued.append(message)
        self.heard_s = now_s

    def update(self, now_s: float) -> None:
        while self._batches and self._batches[0][0] < now_s - _KEPT_S:
            self._batches.popleft()
        if not (messages := list(self._queued)):
            return
        self._queued.clear()
        samples = decode_gaze(messages)
        self._is_true_ray = may_be_true_rays(samples)
        own = self._own_axes.follow(Agent.SELF, samples)
        self._batches.append((now_s, GazeStream(own.stamp_ns, own.direction)))
        if len(valid := samples.direction[samples.valid]):
            self.valid_s = self.heard_s
            if (valid != self._newest).any():
                self.moved_s, self._newest = self.heard_s, valid[-1]

    def recent(self) -> GazeStream:
        """The last few seconds, in the person's own axes."""
        return GazeStream.concatenate([batch for _, batch in self._batches])

    def loss(self, now_s: float, patience_s: float) -> str:
        """Why there has been no gaze for this long; empty if there has been some."""
        if now_s - self.heard_s > patience_s:
            return "the tracker sends nothing"
        if now_s - self.valid_s > patience_s:
            return "the tracker does not find the eyes"
        return "the tracker is frozen" if now_s - self.moved_s > patience_s else ""

    def offset_deg(self) -> float | None:
        """How far from straight ahead gaze has kept, if that is too far to be true."""
        recent = self.recent()
        if self._is_true_ray or not len(recent) or np.ptp(recent.stamp_ns) < to_ns(_KEPT_S / 3):
            return None
        offset = self.error_deg(axes.FORWARD, 0, int(recent.stamp_ns.max()))
        return offset if offset and offset > _OFF_DEG else None

    def error_deg(self, target: ArrayLike, since_ns: int, until_ns: int) -> float | None:
        """The angle between a target and the median gaze; None with too little gaze."""
        recent = self.recent()
        kept = recent.valid & (since_ns <= recent.stamp_ns) & (recent.stamp_ns <= until_ns)
        if kept.sum() < _LEAST_SAMPLES:
            return None
        return degrees_between(np.median(axes.unit(recent.direction[kept]), axis=0), target)
