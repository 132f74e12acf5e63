"""The nodes of `hri-aif run live`. They are described in nodes/launching/launches.py."""

from launch import LaunchDescription

from hri_active_inference.nodes.launching.ros_launch import launch_description


def generate_launch_description() -> LaunchDescription:
    return launch_description("live")
