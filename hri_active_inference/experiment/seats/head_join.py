"""Joins a headset's eye tracker, which gives the eye in the head, with the page's head pose."""

from collections import deque
from dataclasses import replace

import numpy as np

from hri_active_inference.gaze import GazeAxes, GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.messages import decode_gaze, encode_gaze
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony.own_axes import may_be_true_rays
from hri_active_inference.values import Stamps, Vectors

from .messages import SeatPose

_STALE_NS = to_ns(0.25)
_POSES_KEPT = 60


class HeadJoin:
    def __init__(self, frame_id: str) -> None:
        self._frame_id = frame_id
        self._poses: deque[tuple[int, list[float]]] = deque(maxlen=_POSES_KEPT)
        self._held: deque[tuple[int, bytes]] = deque()

    @property
    def is_needed(self) -> bool:
        return bool(self._poses or self._held)

    def add_pose(self, pose: SeatPose) -> None:
        if not any(pose.head):
            self.forget_poses()
            return
        stamp_ns, turn = to_ns(pose.time_s), axes.unit(pose.head)
        while self._poses and self._poses[-1][0] >= stamp_ns:
            self._poses.pop()
        if self._poses and turn @ self._poses[-1][1][:4] < 0:
            turn = -turn  # the same rotation, on the side that can be interpolated to
        unknown = (np.nan,) * 3
        self._poses.append((stamp_ns, [*turn, *(pose.eyes or unknown), *(pose.hand or unknown)]))

    def forget_poses(self) -> None:
        self._poses.clear()

    def hold(self, message: bytes, now_ns: int) -> None:
        self._held.append((now_ns, message))

    def release(self, now_ns: int) -> list[bytes]:
        """The gaze that the head's pose has caught up with, or never will, in the seat's axes."""
        due, posed_ns = [], self._poses[-1][0] if self._poses else now_ns
        while self._held and not max(posed_ns, now_ns - _STALE_NS) < self._held[0][0] <= now_ns:
            due.append(self._held.popleft()[1])
        if not due or not self._poses or may_be_true_rays(samples := decode_gaze(due)):
            return due
        return list(encode_gaze(self._joined(samples)))

    def _joined(self, samples: GazeStream) -> GazeStream:
        poses = self._poses_at(samples.stamp_ns)
        turn = axes.unit(poses[:, :4])
        return replace(
            samples,
            direction=axes.rotate(turn, samples.direction),
            head_direction=axes.rotate(turn, np.broadcast_to(axes.FORWARD, (len(turn), 3))),
            origin=poses[:, 4:7],
            hand_position=poses[:, 7:],
            frame_id=self._frame_id,
            axes=GazeAxes.OWN,
            frames=(),
            frame_index=None,
        )

    def _poses_at(self, stamps: Stamps) -> Vectors:
        """NaN where no pose is near in time."""
        known, rows = map(np.array, zip(*self._poses, strict=True))
        poses = np.stack([np.interp(stamps - known[0], known - known[0], c) for c in rows.T], 1)
        poses[np.abs(stamps[:, None] - known).min(axis=1) > _STALE_NS] = np.nan
        return poses
