"""A bag through the live nodes. `hri-aif replay` starts them, in a ROS domain of their own."""

import sys

from launch import LaunchDescription
from launch.actions import ExecuteProcess

from hri_active_inference.nodes.launching.description import Argument
from hri_active_inference.nodes.launching.ros_launch import with_arguments

ARGUMENTS = {
    "bag": Argument(None, "The rosbag2 to play."),
    "out": Argument(None, "A folder for the decisions and outputs."),
    "rate": Argument("1", "Playback speed."),
    "config": Argument("", "A parameter file."),
    "map": Argument("", "A topic mapping."),
}


def replay(given: dict[str, str]) -> list[ExecuteProcess]:
    options = [f"--{name}={value}" for name, value in given.items() if value and name != "bag"]
    command = [sys.executable, "-m", "hri_active_inference.cli", "replay", *options, given["bag"]]
    return [ExecuteProcess(cmd=command, name="replay", output="screen")]


def generate_launch_description() -> LaunchDescription:
    return with_arguments(ARGUMENTS, replay)
