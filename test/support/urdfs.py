"""The robots that tests load."""

import pytest

from hri_active_inference.control.kinematics.urdf import KNOWN_ROBOTS, Urdf, UrdfError

every_robot = pytest.mark.parametrize("robot", KNOWN_ROBOTS)


def load_urdf(robot):
    try:
        return Urdf.load(robot)
    except UrdfError as error:
        if "example-robot-data" in str(error):
            pytest.skip("needs example-robot-data")
        raise
