"""`vision_msgs` detections in; one object event for each appearance out."""

from collections.abc import Mapping
from math import nan
from typing import Any

from rclpy.qos import qos_profile_sensor_data
from vision_msgs.msg import Detection3DArray

from hri_active_inference.control.appearances import Appearances, Sighting
from hri_active_inference.control.topics import DETECTIONS
from hri_active_inference.control.workspace import Workspace
from hri_active_inference.errors import HriError
from hri_active_inference.messages import decode_pose, encode, nanoseconds, topics
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.robot import DetectionParameters, WorkspaceParameters
from hri_active_inference.session import limits
from hri_active_inference.stamps import to_seconds

from .locator import Locator


class ObjectEventsNodeSettings(DetectionParameters, WorkspaceParameters):
    pass


class ObjectEventsNode(ManagedNode):
    NAME = "object_events"
    settings: ObjectEventsNodeSettings

    def configure(self) -> None:
        self._workspace = Workspace(self.settings)
        self._events = self.publisher(topics.OBJECT_EVENTS)

    def start(self) -> None:
        self._locate, self._age_s = Locator(self), nan
        self._begin()
        self.subscribe(
            DETECTIONS, self._on_frame, Detection3DArray, qos_profile_sensor_data, expect="messages"
        )

    def clock_jumped(self, *, backward: bool) -> None:
        if backward:
            self._locate.forget()
            self._begin()

    def diagnostics(self) -> Mapping[str, object]:
        table = self._table
        return {"watching": table.is_watching, "on_table": table.on_table, "latency_s": self._age_s}

    def _begin(self) -> None:
        self._table = Appearances(self.settings, self._workspace)

    def _on_frame(self, message: Any) -> None:
        now_ns = self.now_ns()
        stamp_ns = nanoseconds(message.header.stamp) or now_ns
        self._age_s = to_seconds(now_ns - stamp_ns)
        if stamp_ns > now_ns + limits.MAX_CLOCK_LEAD_NS:
            raise HriError(f"detections are stamped {-self._age_s:.2f} s ahead; check the clocks")
        sightings = []
        for detection in message.detections:
            if seen := self._sighting(detection, message.header.frame_id):
                pose = self._locate(seen.pose, self._workspace.frame, stamp_ns)
                if pose is None:
                    return  # without TF the frame says nothing, not even that the table is empty
                sightings.append(Sighting(seen.object_id, pose))
        for event in self._table.add_frame(stamp_ns, sightings):
            self._events.publish(encode(event))

    def _sighting(self, detection: Any, frame: str) -> Sighting | None:
        likely = [r for r in detection.results if r.hypothesis.score >= self.settings.min_score]
        best = max(likely, key=lambda result: result.hypothesis.score, default=None)
        classes = self.settings.object_classes
        if best is None or (classes and best.hypothesis.class_id not in classes):
            return None
        # Detectors fill in the hypothesis's pose, the box, or both.
        for message in (best.pose.pose, detection.bbox.center):
            pose = decode_pose(detection.header.frame_id or frame, message)
            if any(pose.position):
                return Sighting(best.hypothesis.class_id, pose)
        return None


def main() -> int:
    return run(ObjectEventsNode)


if __name__ == "__main__":
    raise SystemExit(main())
