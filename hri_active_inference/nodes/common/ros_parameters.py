"""The package's settings as one node's ROS parameters."""

from array import array
from collections.abc import Iterator, Sequence
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from hri_active_inference.errors import ParameterError
from hri_active_inference.parameters import Parameters, as_declared, check_names
from hri_active_inference.parameters.base import is_live
from hri_active_inference.parameters.config import Entry, values_for
from hri_active_inference.parameters.declared import is_ros_own
from hri_active_inference.parameters.nodes import NodeParameters

_ROS_INTEGERS = range(-(2**63), 2**63)


class RosParameters:
    """A node declares only its own settings, and passes over those that it is given for others."""

    def __init__(self, node: Node, settings: type[Parameters], entries: Sequence[Entry]) -> None:
        self._node, self._settings, self._entries = node, settings, entries
        self._fields = NodeParameters.model_fields | settings.model_fields

    def overrides(self) -> Iterator[Parameter]:
        """For `Node.__init__`, which reads them once the node has its remapped name."""
        for name, value in self._given().items():
            if is_ros_own(name):
                yield Parameter(name, value=as_declared(name, value))
            elif name in self._fields:
                yield Parameter(name, value=_ros_value(name, value))

    def declare(self) -> None:
        for name, declared in self._fields.items():
            # Any type is let in, so that `1` serves for `1.0` and a wrong one gets our message.
            about = ParameterDescriptor(description=declared.description, dynamic_typing=True)
            self._node.declare_parameter(name, declared.default, about)

    def _given(self) -> dict[str, Any]:
        return values_for(self._node.get_fully_qualified_name(), self._entries)

    def read(self) -> Parameters:
        """All values, checked and converted."""
        check_names(self._given())
        return self._checked({})

    def chosen(self) -> dict[str, Any]:
        """The values that someone gave, even if they are the defaults."""
        values, given = self.read().model_dump(), self._given()
        return {n: v for n, v in values.items() if n in given or v != self._fields[n].default}

    def check_change(self, changes: Sequence[Parameter], *, running: bool) -> Parameters | None:
        """The settings after these changes; None if they change nothing that is in use."""
        for change in changes:
            if change.name not in self._fields and not is_ros_own(change.name):
                check_names([change.name])
                raise ParameterError(f"parameter '{change.name}' belongs to another node")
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


def _ros_value(name: str, value: Any) -> Any:
    """A wrong value that ROS can hold is kept, so that a managed node stays up to be mended."""
    try:
        value = as_declared(name, value)
    except ParameterError:
        if not isinstance(value, int | float | str):
            raise
    return str(value) if type(value) is int and value not in _ROS_INTEGERS else value


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, array) else value
