"""The config file that the manual has an integrator write."""

import re

import pytest
from support.data import ROOT

from hri_active_inference.parameters import load_config
from hri_active_inference.parameters.humanoid import PlannerParameters

pytest.importorskip("pinocchio", reason="needs the humanoid extra")


def test_it_is_enough_to_make_out_a_robots_arms(tmp_path):
    from support.urdfs import load_urdf

    from hri_active_inference.control.kinematics.robot import Robot

    manual = (ROOT / "docs" / "humanoid.md").read_text("utf-8")
    (tmp_path / "my_robot.yaml").write_text(re.search(r"```yaml\n(.*?)```", manual, re.S)[1])
    settings = PlannerParameters.pick(load_config(tmp_path / "my_robot.yaml"))
    assert len(Robot(load_urdf("upper_body"), settings).arms) == 2
