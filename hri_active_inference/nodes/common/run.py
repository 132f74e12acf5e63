"""A node as a process."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, suppress
from importlib.util import find_spec
from pathlib import Path
from types import FrameType

import rclpy
from rclpy.context import Context
from rclpy.exceptions import InvalidHandle
from rclpy.executors import Executor, SingleThreadedExecutor
from rclpy.lifecycle import TransitionCallbackReturn
from rclpy.signals import SignalHandlerOptions

from hri_active_inference.errors import HriError
from hri_active_inference.parameters.ros_arguments import split_ros_arguments

from .base import ManagedNode
from .name_claim import NameClaim

# The variable in which a parent process names a file for the node to make once it has started.
STARTED_FILE = "HRI_AIF_STARTED_FILE"


def make_executor(context: Context) -> Executor:
    """The events executor costs a quarter of the stock one's CPU; Humble does not have it."""
    if find_spec("rclpy.experimental") is None:
        return SingleThreadedExecutor(context=context)
    from rclpy.experimental import EventsExecutor

    with redirect_stderr(sys.__stderr__):  # it turns faulthandler on, which needs a real file
        return EventsExecutor(context=context)


def run(node_class: type[ManagedNode]) -> int:
    """Spin until Ctrl-C or SIGTERM. The exit code is 1 if it could not start, or has a namesake."""
    signals: list[int] = []

    def on_signal(number: int, frame: FrameType | None) -> None:
        signals.append(number)

    # rclpy's own handlers shut the context down at once, and `stop` could then publish nothing.
    _handle_endings(on_signal)
    try:
        given, arguments = split_ros_arguments(sys.argv)
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        node = node_class(given)
    except HriError as error:
        print(f"{node_class.NAME}: {error}", file=sys.stderr)
        return 1
    executor = make_executor(rclpy.get_default_context())
    executor.add_node(node)
    try:
        claim = NameClaim(node)
        claim.confirm()
        if node.get_parameter("autostart").value is not False and not _bring_up(node, claim):
            return 1
        if started_file := os.environ.get(STARTED_FILE):
            Path(started_file).touch()
        while not signals:
            # The events executor may still have a QoS event of a subscription that is gone.
            with suppress(InvalidHandle):
                executor.spin_once(timeout_sec=0.1)
            claim.check()
        return 0
    except HriError as error:
        node.get_logger().error(str(error))
        return 1
    finally:
        if node.state != "finalized":
            node.trigger_shutdown()
        executor.shutdown()
        node.destroy_node()
        rclpy.try_shutdown()
        # Launch passes Ctrl-C on a second time, and Python drops its handlers while it exits.
        _handle_endings(signal.SIG_IGN)


def _handle_endings(handler: Callable[[int, FrameType | None], None] | signal.Handlers) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _bring_up(node: ManagedNode, claim: NameClaim) -> bool:
    if node.trigger_configure() != TransitionCallbackReturn.SUCCESS:
        return False
    claim.confirm()  # again, as DDS has had longer to find other machines
    return bool(node.trigger_activate() == TransitionCallbackReturn.SUCCESS)
