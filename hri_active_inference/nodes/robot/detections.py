"""A `vision_msgs` frame, as the detections and the view that the table takes."""

from functools import cache
from typing import Any

import numpy as np

from hri_active_inference.control.workspace import Workspace
from hri_active_inference.geometry import axes
from hri_active_inference.geometry.frames import axes_of, is_fixed
from hri_active_inference.messages import decode_pose
from hri_active_inference.nodes.common.locator import Locator, carried
from hri_active_inference.parameters.robot import DetectionParameters
from hri_active_inference.parameters.table import SceneFrameParameters
from hri_active_inference.scene import Detection, View


class DetectionReader:
    def __init__(
        self,
        detection: DetectionParameters,
        frames: SceneFrameParameters,
        workspace: Workspace,
        locator: Locator,
    ) -> None:
        self._detection, self._frames = detection, frames
        self._workspace, self._locator = workspace, locator

    def read(self, message: Any, stamp_ns: int) -> tuple[list[Detection], View | None] | None:
        """None without TF: such a frame says nothing, not even that the table is empty."""
        frame = self._workspace.frame
        link_from = cache(lambda source: self._locator.link(source, frame, stamp_ns))
        detections = []
        for detection in message.detections:
            if (best := self._best(detection)) is None:
                continue
            source = detection.header.frame_id or message.header.frame_id
            # Detectors fill in the hypothesis's pose, the box, or both.
            poses = (decode_pose(source, each) for each in (best.pose.pose, detection.bbox.center))
            if (pose := next((each for each in poses if any(each.position)), None)) is None:
                continue
            if (link := link_from(source)) is None:
                return None
            pose, edges = carried(pose, link, frame), detection.bbox.size
            if self._workspace.contains(pose.position):
                name, size = best.hypothesis.class_id, (edges.x, edges.y, edges.z)
                detections.append(
                    Detection(name, pose.position, size, pose.orientation, detection.id)
                )
        if not (camera := self._camera(message.header.frame_id.lstrip("/"))):
            return detections, None
        if (link := link_from(camera)) is None:
            return None
        fov_deg = self._frames.detector_width_deg, self._frames.detector_height_deg
        forward = axes.compose(link.rotation, _to_forward(axes_of(camera)))
        return detections, View(tuple(link.translation.tolist()), tuple(forward.tolist()), fov_deg)

    def _best(self, detection: Any) -> Any:
        least, classes = self._detection.min_score, self._detection.object_classes
        likely = [result for result in detection.results if result.hypothesis.score >= least]
        best = max(likely, key=lambda result: result.hypothesis.score, default=None)
        name = best.hypothesis.class_id if best else ""
        return best if name and (not classes or name in classes) else None

    def _camera(self, frame: str) -> str:
        is_camera = frame != self._workspace.frame and not is_fixed(frame)
        return self._frames.detector_frame or (frame if is_camera else "")


@cache
def _to_forward(camera_axes: axes.Axes) -> Any:
    """Where a frame with x forward and z up lies in a camera's."""
    return axes.matrix_to_quaternion(axes.to_ros(np.eye(3), camera_axes))
