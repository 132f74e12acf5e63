"""Taught poses, the simulated arm's rules, and the path for Servo."""

from math import cos, dist, sin
from types import SimpleNamespace as Message

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support.robot import POSES, WORKSPACE

from hri_active_inference.control.drives import Leg, TrajectoryDrive
from hri_active_inference.control.poses import load_poses
from hri_active_inference.control.routes import OverheadRoutes, TaughtRoutes
from hri_active_inference.control.simulated_arm import SimulatedArm
from hri_active_inference.errors import HriError
from hri_active_inference.parameters.robot import ArmParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Pose

NOW_S = 100
VERSION_1 = """
version: 1
joints: [pan, lift]
home: [0, 0.5]
places:
  1: {position: [0.5, 0, 0], path: [[1e-1, 0.2]]}
"""


def time(seconds):
    return Message(sec=0, nanosec=to_ns(seconds))


def point(at_s=1.0, positions=(1.0, 2.0), velocities=(), accelerations=(), effort=()):
    return Message(
        time_from_start=time(at_s),
        positions=positions,
        velocities=velocities,
        accelerations=accelerations,
        effort=effort,
    )


def trajectory(*points, joints=("a", "b"), stamp_s=0):
    return Message(header=Message(stamp=time(stamp_s)), joint_names=joints, points=points)


@pytest.mark.parametrize(
    ("refused", "cause"),
    [
        (trajectory(), "empty"),
        (trajectory(point(0), stamp_s=NOW_S - 0.001), "already ended"),
        (trajectory(point(positions=[1.0]), joints=["a"]), "joints"),
        (trajectory(point(), joints=["a", "c"]), "joints"),
        (trajectory(point(velocities=[0.0, 0.1])), "at rest"),
        (trajectory(point(1), point(1)), "must rise"),
        (trajectory(point(positions=[])), "2 positions"),
        (trajectory(point(accelerations=[0.0])), "2 positions"),
        (trajectory(point(effort=[0.0, 0.0])), "effort"),
    ],
)
def test_a_refused_trajectory_leaves_the_arm_going(refused, cause):
    arm = SimulatedArm(["a", "b"], [0, 0])
    arm.accept(trajectory(point(2, [4.0, 2.0]), joints=["b", "a"]), to_ns(NOW_S))
    with pytest.raises(HriError, match=cause):
        arm.accept(refused, to_ns(NOW_S))
    arm.advance(0.5)
    assert arm.state.position == pytest.approx([0.5, 1.0])  # positions alone: linear


def test_a_stamped_trajectory_ends_at_its_own_time_on_a_cubic():
    arm = SimulatedArm(["a", "b"], [0, 0])
    arm.accept(trajectory(point(1, velocities=[0.0, 0.0]), stamp_s=NOW_S + 3), to_ns(NOW_S))
    arm.advance(1)
    assert arm.state.position[0] == pytest.approx(3 / 16 - 2 / 64)
    arm.advance(3)
    assert (list(arm.state.position), any(arm.state.velocity)) == ([1, 2], False)


@given(st.floats(0.01, 3), st.floats(0.05, 3), st.floats(0, 0.999), st.floats(0.25, 2))
def test_every_piece_of_a_leg_ends_at_rest_on_the_leg(length, speed, share, horizon_s):
    leg, sent = Leg.plan(np.zeros(1), np.array([length]), speed), []
    TrajectoryDrive(sent.extend, horizon_s).follow(leg, share * leg.end.time_s)
    assert 0 < sent[0].time_s <= sent[-1].time_s <= horizon_s
    assert not sent[-1].velocity.any()
    assert 0 <= sent[-1].position[0] <= length + 1e-9


def test_the_simulated_poses_put_the_hand_on_their_places():
    for place in POSES.places.values():
        waist, shoulder, elbow = place.path[-1]
        out = 0.35 * (cos(shoulder) + cos(shoulder + elbow))
        up = 0.2 + 0.35 * (sin(shoulder) + sin(shoulder + elbow))
        assert dist((out * cos(waist), out * sin(waist), up), place.position) < 0.001


def test_a_version_1_file_opens(tmp_path):
    (tmp_path / "poses.yaml").write_text(VERSION_1, encoding="utf-16")
    assert load_poses(str(tmp_path / "poses.yaml")).places["1"].path == [[0.1, 0.2]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "No such file"),
        ("", "the file"),
        ("joints: [", "line 1"),
        (VERSION_1.replace("version: 1", "version: 2"), "version"),
        (VERSION_1.replace("[0, 0.5]", "[0]"), "home needs 2"),
        (VERSION_1.replace("0.2]", ".nan]"), "places.1.path.0.1"),
        (VERSION_1.replace("0.2]", "90]"), "degrees"),
        (VERSION_1.replace("lift", "pan"), "named twice"),
        (VERSION_1 + VERSION_1.splitlines()[-1], "given twice"),
    ],
)
def test_a_bad_poses_file_is_refused_by_name(tmp_path, text, cause):
    path = tmp_path / "poses.yaml"
    if text is not None:
        path.write_text(text)
    with pytest.raises(HriError, match=f"poses.yaml: .*{cause}"):
        load_poses(str(path))


def test_a_taught_place_outside_the_workspace_is_refused():
    poses = type(POSES).model_validate(yaml.safe_load(VERSION_1.replace("[0.5, 0,", "[5, 0,")))
    with pytest.raises(HriError, match="'1' is outside"):
        TaughtRoutes(poses, WORKSPACE, ArmParameters())


def test_the_hand_travels_above_the_objects():
    routes = OverheadRoutes(WORKSPACE, ArmParameters(hand_home=[0.2, 0.0, 0.3]))
    out = routes.out(Pose("/base_link", (0.5, 0.1, 0.0)))
    assert np.array(out).tolist() == [[0.5, 0.1, 0.3], [0.5, 0.1, 0.03]]
    assert np.array(routes.back(out[-1])).tolist() == [[0.5, 0.1, 0.3], [0.2, 0.0, 0.3]]
    with pytest.raises(HriError, match="bring it to hand_home"):
        routes.back(np.array([-0.5, 0.0, 0.3]))
    for home in ([], [0.2, 0.0, 0.1]):
        with pytest.raises(HriError, match="set hand_home"):
            OverheadRoutes(WORKSPACE, ArmParameters(hand_home=home))
