"""What the scene learns of the robot from the controller's settings."""

import numpy as np
import pytest
from support.urdfs import config_of, every_robot, load_urdf

from hri_active_inference.control.kinematics.traits import Hand, Traits, robot_traits
from hri_active_inference.control.kinematics.urdf import OWN_ROBOT

TWO_TAUGHT = {"poses_files": ["left.yaml", "right.yaml"], "urdf": OWN_ROBOT}


@pytest.mark.parametrize(
    ("settings", "traits"),
    [
        ({}, Traits()),
        (TWO_TAUGHT, Traits()),
        (TWO_TAUGHT | {"arms_together": True}, Traits(2)),
        ({"arm_interface": "servo", "hand_frame": "tip"}, Traits(hands=(Hand("tip"),))),
        ({"arm_interface": "action"}, Traits()),
        ({"arm_interface": "action", "arm_task": "pick"}, Traits(carries=True)),
        ({"urdf": OWN_ROBOT}, Traits(carries=True)),
        ({"urdf": OWN_ROBOT, "arm_task": "touch"}, Traits()),
    ],
)
def test_settings_alone(settings, traits):
    assert robot_traits(settings) == traits


@every_robot
def test_a_urdf_gives_the_arms_and_the_points_between_the_fingers(robot):
    pytest.importorskip("pinocchio", reason="needs the humanoid extra")
    from hri_active_inference.control.kinematics.limb import find_limbs
    from hri_active_inference.control.kinematics.model import RobotModel

    urdf = load_urdf(robot)
    traits, model = robot_traits(config_of(robot), urdf), RobotModel(urdf)
    assert (traits.arm_count, traits.carries) == (2, True)
    assert traits.shoulders[0][1] > 0 > traits.shoulders[1][1]
    q = model.configuration()
    for hand, limb in zip(traits.hands, find_limbs(model), strict=True):
        tool = limb.tool_pose(q[limb.joints])
        point = model.link_pose(q, hand.frame) @ (*hand.point, 1)
        np.testing.assert_allclose(point, tool @ (0, 0, limb.tip_m, 1), atol=1e-9)
