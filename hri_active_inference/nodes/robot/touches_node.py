"""The scene's half that reads hands or a button: the partner's touches and claims."""

from collections.abc import Mapping
from typing import ClassVar

from hri_active_inference.nodes.common.run import run

from .scene_node import SceneNode


class TouchesNode(SceneNode):
    NAME = "touches"
    FIXED: ClassVar[Mapping[str, str]] = {"offers": "none"}


def main() -> int:
    return run(TouchesNode)


if __name__ == "__main__":
    raise SystemExit(main())
