"""A launch as plain values, so that it can be started with or without ROS 2's `launch`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from rclpy.exceptions import NameValidationException
from rclpy.validate_namespace import validate_namespace
from rclpy.validate_node_name import validate_node_name
from rclpy.validate_topic_name import validate_topic_name

from hri_active_inference.errors import HriError
from hri_active_inference.parameters import as_declared, find_config


class Argument(NamedTuple):
    default: str | None  # None if it is required
    meaning: str


_COMMON = {
    "namespace": Argument("", "Namespace of every node and topic."),
    "config": Argument("", "A parameter file, or the name of a packaged one, such as `paper`."),
    "use_sim_time": Argument("", "true to follow /clock."),
    "autostart": Argument("", "false to wait for a lifecycle manager."),
}


@dataclass(frozen=True)
class NodeDescription:
    executable: str
    name: str
    namespace: str
    files: Sequence[Path]  # of parameters; a later one wins, and `parameters` win over all
    parameters: Mapping[str, Any]
    remappings: Mapping[str, str]
    respawn_delay_s: float | None  # None if it is not started again when it ends
    required: bool  # its end is the end of the launch


class Arguments(dict[str, str]):
    """The text of each argument of one launch."""

    def flag(self, name: str) -> bool:
        text = self[name].lower()
        if text not in ("true", "false"):
            raise HriError(f"{name}:={self[name]} must be true or false")
        return text == "true"

    def node(
        self,
        executable: str,
        *,
        name: str = "",
        namespace: str = "",
        base_config: str = "",
        parameters: Mapping[str, Any] | None = None,
        remappings: Mapping[str, str] | None = None,
        respawn_delay_s: float | None = None,
        required: bool = False,
    ) -> NodeDescription:
        """A node set from `base_config`, then the user's `config`, then `parameters`.

        `namespace` lies inside the user's.
        """
        flags = {flag: self.flag(flag) for flag in ("use_sim_time", "autostart") if self[flag]}
        typed = {key: as_declared(key, value) for key, value in (parameters or {}).items()}
        files = [Path(file).expanduser() for file in (base_config, self["config"]) if file]
        node = NodeDescription(
            executable=executable,
            name=name or executable,
            namespace="/".join(filter(None, (self["namespace"].rstrip("/"), namespace))),
            files=[find_config(file) for file in files],
            parameters=flags | typed,
            remappings=remappings or {},
            respawn_delay_s=respawn_delay_s,
            required=required,
        )
        _check_names(node)
        return node


def _check_names(node: NodeDescription) -> None:
    try:
        validate_node_name(node.name)
        validate_namespace("/" + node.namespace.removeprefix("/"))
        for topic in node.remappings.values():
            validate_topic_name(topic)
    except NameValidationException as error:
        raise HriError(" ".join(str(error).rstrip("^ \n").split())) from None


@dataclass(frozen=True)
class Launch:
    summary: str
    describe_nodes: Callable[[Arguments], Sequence[NodeDescription]]
    own_arguments: Mapping[str, Argument] = field(default_factory=dict)  # may replace common ones

    @property
    def arguments(self) -> dict[str, Argument]:
        return {**_COMMON, **self.own_arguments}

    def nodes(self, given: Mapping[str, str]) -> Sequence[NodeDescription]:
        """The nodes to start, with the default of each argument that is not given."""
        for name in given:
            if name not in self.arguments:
                close = get_close_matches(name, self.arguments, n=1)
                hint = f"did you mean '{close[0]}'?" if close else "settings go in config:=FILE"
                raise HriError(f"there is no argument '{name}'; {hint}")
        arguments = Arguments()
        for name, (default, meaning) in self.arguments.items():
            text = given.get(name, default)
            if text is None:
                raise HriError(f"{name}:=VALUE is required. {meaning}")
            arguments[name] = text
        return self.describe_nodes(arguments)
