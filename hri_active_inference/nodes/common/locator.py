"""Carries poses into another frame. TF is costly to follow, so it is left alone until needed."""

import numpy as np

from hri_active_inference.geometry.frames import FrameTree
from hri_active_inference.geometry.transforms import IDENTITY, Transform
from hri_active_inference.values import Pose

from .base import ManagedNode
from .tf import listen_to_tf

_HOLD_S = 0.2  # TF may trail a camera's stamps by this much


class Locator:
    """Make one in `start`, and `forget` when the clock jumps back."""

    def __init__(self, node: ManagedNode) -> None:
        self._node = node
        self._tree = FrameTree(history_s=2.0, hold_s=_HOLD_S)
        self._is_listening = False

    def forget(self) -> None:
        self._tree.clear()

    def get_ready(self, source: str, target: str) -> None:
        """Begin to follow TF, if it lies between these frames."""
        if not self._is_listening and source.lstrip("/") != target.lstrip("/"):
            listen_to_tf(self._node, self._tree)
            self._is_listening = True

    def link(self, source: str, target: str, stamp_ns: int) -> Transform | None:
        """Where `source` lies in `target`; None, with a diagnostic, if TF cannot tell."""
        if source.lstrip("/") == target.lstrip("/"):
            return IDENTITY
        self.get_ready(source, target)
        link = self._tree.lookup(target, source, stamp_ns)
        if link is None:
            text = f"TF has no fresh transform from '{source}' to '{target}'"
            self._node.health.problem("no_transform", text)
        return link

    def __call__(self, pose: Pose, frame: str, stamp_ns: int) -> Pose | None:
        """The pose in `frame`; None, with a diagnostic, if TF cannot tell."""
        link = self.link(pose.frame_id, frame, stamp_ns)
        return None if link is None else carried(pose, link, frame)


def carried(pose: Pose, link: Transform, frame: str) -> Pose:
    if link is IDENTITY:
        return Pose(frame, pose.position, pose.orientation)
    moved = link @ Transform(np.array(pose.position), np.array(pose.orientation))
    return Pose(frame, tuple(moved.translation.tolist()), tuple(moved.rotation.tolist()))
