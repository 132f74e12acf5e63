"""Axes, rigid transforms and the TF tree, with no ROS."""
