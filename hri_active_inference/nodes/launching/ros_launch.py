"""Launches for `ros2 launch`. Only launch files import this, as a pip install has no `launch`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from .description import Argument, NodeDescription
from .launches import LAUNCHES, SOURCES


class _Used(str):
    """The value of an argument that a gaze source has taken, which the next must not inherit."""


def launch_description(name: str) -> LaunchDescription:
    launch = LAUNCHES[name]
    description = with_arguments(
        launch.arguments, lambda given: [_action(node) for node in launch.nodes(given)]
    )

    def mark_as_used(context: LaunchContext) -> None:
        # What an include passes stays set in the including file, which may still want to read it.
        values = context.launch_configurations
        values.update({key: _Used(values[key]) for key in launch.own_arguments if key in values})

    if name in SOURCES:
        description.add_action(OpaqueFunction(function=mark_as_used))
    return description


def with_arguments(
    arguments: Mapping[str, Argument], actions: Callable[[dict[str, str]], Sequence[Action]]
) -> LaunchDescription:
    """Declare arguments in a scope of their own, so that no other file gets their defaults."""

    def build(context: LaunchContext) -> list[Action]:
        values = context.launch_configurations
        given = {name: values[name] for name in arguments if not isinstance(values[name], _Used)}
        return list(actions(given))

    declared = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in arguments.items()
    ]
    return LaunchDescription([GroupAction([*declared, OpaqueFunction(function=build)])])


def _action(node: NodeDescription) -> Node:
    typed = {name: _typed(value) for name, value in node.parameters.items()}
    return Node(
        package="hri_active_inference",
        executable=node.executable,
        name=node.name,
        namespace=node.namespace or None,
        parameters=[*map(str, node.files), *([typed] if typed else [])],
        remappings=list(node.remappings.items()),
        respawn=node.respawn_delay_s is not None,
        respawn_delay=node.respawn_delay_s,
        on_exit=Shutdown() if node.required else None,
        output="screen",
    )


def _typed(value: Any) -> Any:
    # launch_ros reads bare text as YAML, which would turn the partner "007" into the number 7.
    return ParameterValue(value, value_type=str) if isinstance(value, str) else value
