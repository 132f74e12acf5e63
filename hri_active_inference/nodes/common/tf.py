"""`/tf` and `/tf_static` as a `FrameTree`."""

from collections.abc import Callable
from typing import Any

from tf2_msgs.msg import TFMessage

from hri_active_inference.geometry.frames import FrameTree

from . import wire
from .base import ManagedNode


def listen_to_tf(
    node: ManagedNode, tree: FrameTree, on_message: Callable[[Any], object] | None = None
) -> None:
    """Keep `tree` up to date, and pass on each `/tf` message. Call it from `start`.

    The node must clear the tree when its clock jumps back.
    """

    def on_moving(message: Any) -> None:
        tree.add_message(message)
        if on_message:
            on_message(message)

    def on_static(message: Any) -> None:
        tree.add_message(message, static=True)

    node.subscribe("/tf", on_moving, TFMessage, wire.SENSOR, expect="nothing")
    node.subscribe("/tf_static", on_static, TFMessage, wire.LATCHED, expect="nothing")
