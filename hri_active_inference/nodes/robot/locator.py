"""Carries poses into another frame. TF is costly to follow, so it is left alone until needed."""

import numpy as np

from hri_active_inference.geometry.frames import FrameTree
from hri_active_inference.geometry.transforms import Transform
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.tf import listen_to_tf
from hri_active_inference.values import Pose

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

    def __call__(self, pose: Pose, frame: str, stamp_ns: int) -> Pose | None:
        """The pose in `frame`; None, with a diagnostic, if TF cannot tell."""
        if pose.frame_id.lstrip("/") == frame.lstrip("/"):
            return Pose(frame, pose.position, pose.orientation)
        self.get_ready(pose.frame_id, frame)
        link = self._tree.lookup(frame, pose.frame_id, stamp_ns)
        if link is None:
            text = f"TF has no fresh transform from '{pose.frame_id}' to '{frame}'"
            self._node.health.problem("no_transform", text)
            return None
        moved = link @ Transform(np.array(pose.position), np.array(pose.orientation))
        return Pose(frame, tuple(moved.translation.tolist()), tuple(moved.rotation.tolist()))
