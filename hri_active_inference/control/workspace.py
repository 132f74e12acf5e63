"""The box on the table in which objects count."""

from collections.abc import Iterable

from hri_active_inference.errors import HriError, ParameterError
from hri_active_inference.parameters.robot import WorkspaceParameters
from hri_active_inference.values import Pose


class Workspace:
    def __init__(self, parameters: WorkspaceParameters) -> None:
        self.frame = parameters.arm_frame.lstrip("/")
        self.low, self.high = parameters.workspace_min, parameters.workspace_max
        if len(self.low) != 3 or len(self.high) != 3:
            raise ParameterError(
                f"set workspace_min and workspace_max, each to [x, y, z] in '{self.frame}'"
            )
        if any(low >= high for low, high in zip(self.low, self.high, strict=True)):
            raise ParameterError("workspace_min must be below workspace_max in x, y and z")

    def contains(self, point: Iterable[float]) -> bool:
        return all(a <= x <= b for a, x, b in zip(self.low, point, self.high, strict=True))

    def check(self, pose: Pose) -> None:
        if not pose.frame_id:
            raise HriError("the event has no pose")
        if pose.frame_id.lstrip("/") != self.frame:
            raise HriError(f"the pose is in frame '{pose.frame_id}', not in '{self.frame}'")
        if not self.contains(pose.position):
            raise HriError(f"{point_text(pose.position)} is outside the workspace")


def point_text(point: Iterable[float]) -> str:
    return f"({', '.join(f'{x:.3f}' for x in point)})"
