"""The robots that tests load."""

import pytest

from hri_active_inference.control.kinematics.urdf import KNOWN_ROBOTS, Urdf, UrdfError
from hri_active_inference.parameters import load_config
from hri_active_inference.resources import CONFIG_DIR

every_robot = pytest.mark.parametrize("robot", KNOWN_ROBOTS)


def load_urdf(robot):
    try:
        return Urdf.load(robot)
    except UrdfError as error:
        if "example-robot-data" in str(error):
            pytest.skip("needs example-robot-data")
        raise


def config_of(robot, **changes):
    return load_config(CONFIG_DIR / "robots" / f"{robot}.yaml") | changes
