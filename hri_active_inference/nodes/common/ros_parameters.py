"""The package's settings as one node's ROS parameters."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from hri_active_inference.errors import ParameterError
from hri_active_inference.parameters import Parameters, check_names
from hri_active_inference.parameters.base import is_live
from hri_active_inference.parameters.nodes import NodeParameters

_SOURCE_FLAGS = ("--params-file", "--param", "-p")


class RosParameters:
    """Declares settings on a node that was made with its overrides declared automatically."""

    def __init__(self, node: Node, settings: type[Parameters]) -> None:
        self._node, self._settings = node, settings
        self._given = list(node.get_parameters_by_prefix(""))
        self._fields = NodeParameters.model_fields | settings.model_fields
        for name, declared in self._fields.items():
            if name in self._given:
                node.undeclare_parameter(name)
            # Any type is let in, so that `1` serves for `1.0` and a wrong one gets our message.
            about = ParameterDescriptor(description=declared.description, dynamic_typing=True)
            node.declare_parameter(name, declared.default, about)

    def let_later_win(self, arguments: Sequence[str]) -> None:
        """Give each setting the value of the last file or `-p` on the command line that has it.

        ROS merges them first. It then keeps an earlier `1` over a later `0.5`, and may keep an
        earlier section for this node over a later `/**`. So it is asked to read each one alone.
        """
        node, last = self._node, {}
        sources = [pair for pair in pairwise(arguments) if pair[0] in _SOURCE_FLAGS]
        for source in sources if len(sources) > 1 else ():
            reader = Node(
                node.get_name(),
                namespace=node.get_namespace(),
                context=node.context,
                cli_args=["--ros-args", *source],
                use_global_arguments=False,
                enable_rosout=False,
                start_parameter_services=False,
                automatically_declare_parameters_from_overrides=True,
            )
            last.update(reader.get_parameters_by_prefix(""))
            reader.destroy_node()
        node.set_parameters([given for name, given in last.items() if name in self._fields])

    def read(self) -> Parameters:
        """All values, checked and converted."""
        check_names(self._given)
        return self._checked({})

    def check_change(self, changes: Iterable[Parameter], *, running: bool) -> Parameters | None:
        """The settings after these changes; None if they change nothing that is in use."""
        ours = {change.name: change.value for change in changes if change.name in self._fields}
        if not running or not ours:
            return None  # configuring checks them together, so they can be mended in any order
        for name in ours:
            if not is_live(self._fields[name]):
                raise ParameterError(f"parameter '{name}' can change only while unconfigured")
        return self._checked(ours)

    def _checked(self, changes: dict[str, Any]) -> Parameters:
        values = {name: self._node.get_parameter(name).value for name in self._fields} | changes
        values = {name: _plain(value) for name, value in values.items()}
        NodeParameters.pick(values)
        return self._settings.pick(values)


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, array) else value
