"""Taught poses, the simulated arm's rules, and the path for Servo."""

from math import cos, dist, sin
from types import SimpleNamespace as Message

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support.robot import POSES, WORKSPACE

from hri_active_inference.control.paths import Path, backwards, straight
from hri_active_inference.control.plan import Situation
from hri_active_inference.control.poses import load_poses
from hri_active_inference.control.routes import OverheadRoutes, TaughtRoutes
from hri_active_inference.control.simulated_arm import SimulatedTrajectoryController
from hri_active_inference.errors import HriError
from hri_active_inference.parameters.robot import ArmParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Pose, SceneObject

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
def test_what_the_controller_refuses_is_refused(refused, cause):
    with pytest.raises(HriError, match=cause):
        SimulatedTrajectoryController(["a", "b"], [0, 0]).read(refused, to_ns(NOW_S))


def test_positions_alone_are_joined_by_lines_in_the_controllers_own_order():
    arm = SimulatedTrajectoryController(["a", "b"], [0, 0])
    arm.follow(arm.read(trajectory(point(2, [4.0, 2.0]), joints=["b", "a"]), to_ns(NOW_S)))
    assert arm.update(0.5) == pytest.approx([0.5, 1.0])


def test_a_stamped_trajectory_ends_at_its_own_time_on_a_cubic():
    arm = SimulatedTrajectoryController(["a", "b"], [0, 0])
    stamped = trajectory(point(1, velocities=[0.0, 0.0]), stamp_s=NOW_S + 3)
    arm.follow(arm.read(stamped, to_ns(NOW_S)))
    assert arm.update(1)[0] == pytest.approx(3 / 16 - 2 / 64)
    assert arm.update(3) == pytest.approx([1, 2])


def test_a_goal_runs_on_the_sliders_clock_and_succeeds_though_the_arm_is_blocked():
    arm = SimulatedTrajectoryController(["a", "b"], [0, 0])
    request = arm.read(trajectory(point()), to_ns(NOW_S))
    first, second = arm.send(request), arm.send(request)
    arm.speed_scaling = 0.5
    assert (arm.update(1.0)[0], first.state.name, second.state.name) == (0.5, "ABORTED", "ACTIVE")
    arm.update(1.0)
    assert (second.state.name, list(second.feedback.actual)) == ("SUCCEEDED", [0, 0])
    arm.set_active(False)
    assert arm.send(request).state.name == "REJECTED"


def test_a_goal_stays_open_until_the_arm_has_settled():
    arm = SimulatedTrajectoryController(["a", "b"], [0, 0])
    goal = arm.send(arm.read(trajectory(point()), to_ns(NOW_S)))
    for speed, state in [(0.02, "ACTIVE"), (0.005, "SUCCEEDED")]:
        arm.measure(np.array([0.99, 2.0]), np.array([speed, 0.0]))
        arm.update(2.0)
        assert goal.state.name == state


def test_cancelling_holds_the_measured_position_and_deactivating_the_last_command():
    cancelled, deactivated = (SimulatedTrajectoryController(["a", "b"], [0, 0]) for _ in range(2))
    for arm in (cancelled, deactivated):
        arm.send(arm.read(trajectory(point()), to_ns(NOW_S)))
        arm.update(0.5)
        arm.measure(np.array([0.4, 0.8]), np.array([1.0, 2.0]))
    cancelled.cancel()
    deactivated.set_active(False)
    assert cancelled.update(1.0) == pytest.approx([0.4, 0.8])
    assert deactivated.update(1.0) == pytest.approx([0.5, 1.0])


@given(
    length=st.floats(0.05, 3),
    speed=st.floats(0.05, 3),
    share=st.floats(0, 1),
    offset=st.floats(-0.1, 0.1),
    pace=st.sampled_from([0.4, 1.0]),
    is_back=st.booleans(),
)
def test_going_on_from_anywhere_ends_at_rest_at_the_end_and_is_never_too_fast(
    length, speed, share, offset, pace, is_back
):
    move = straight(np.zeros(2), np.array([length, 0]), speed)
    path = Path(backwards(move) if is_back else move)
    start = np.array([share * length, offset])
    arm = SimulatedTrajectoryController(["a", "b"], start)
    planned = path.trajectory(start, path.locate(start)[0], (0.0, pace))
    arm.follow(planned)
    step_s = planned.time_s[-1] / 200
    way = np.array([start, *(arm.update(step_s) for _ in range(201))])
    assert way[-1] == pytest.approx(path.move.position[-1], abs=1e-9)
    assert not planned.velocity[-1].any()
    assert np.linalg.norm(np.diff(way, axis=0), axis=1).max() <= 1.03 * pace * speed * step_s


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
        TaughtRoutes({"arm": poses}, WORKSPACE, ArmParameters())


def test_the_hand_travels_above_the_objects():
    routes = OverheadRoutes(WORKSPACE, ArmParameters(hand_home=[0.2, 0.0, 0.3]))

    def at(*position):
        return Situation({"arm": np.array(position)}, ["arm"])

    def ends(moves):
        return [move.position[-1].tolist() for move in moves]

    target = SceneObject("", "cup", Pose("/base_link", (0.5, 0.1, 0.0)), (0, 0, 0), 0)
    assert ends(routes.plan(target, at(0.2, 0, 0.3)).legs) == [[0.5, 0.1, 0.3], [0.5, 0.1, 0.03]]
    assert ends(routes.to_rest("arm", at(0.5, 0.1, 0.03))) == [[0.5, 0.1, 0.3], [0.2, 0.0, 0.3]]
    with pytest.raises(HriError, match="bring it to hand_home"):
        routes.to_rest("arm", at(-0.5, 0.0, 0.3))
    for home in ([], [0.2, 0.0, 0.1]):
        with pytest.raises(HriError, match="set hand_home"):
            OverheadRoutes(WORKSPACE, ArmParameters(hand_home=home))
