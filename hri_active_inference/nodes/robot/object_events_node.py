"""The scene's half that reads detections: one object event for each appearance."""

from collections.abc import Mapping
from typing import ClassVar

from hri_active_inference.nodes.common.run import run

from .scene_node import SceneNode


class ObjectEventsNode(SceneNode):
    NAME = "object_events"
    FIXED: ClassVar[Mapping[str, str]] = {"offers": "appearances", "touch_source": "none"}


def main() -> int:
    return run(ObjectEventsNode)


if __name__ == "__main__":
    raise SystemExit(main())
