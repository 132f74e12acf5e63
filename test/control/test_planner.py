"""Plans, checked against the exact hulls of the URDF rather than the planner's own spheres."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from support.urdfs import config_of, every_robot, load_urdf

from hri_active_inference.control.kinematics.urdf import OWN_ROBOT, Urdf
from hri_active_inference.control.plan import Grip, GripKind, Move, Offer, Situation
from hri_active_inference.errors import HriError
from hri_active_inference.parameters.humanoid import PlannerParameters
from hri_active_inference.values import ObjectState, Pose, SceneObject

pytest.importorskip("pinocchio", reason="needs the humanoid extra")

from hri_active_inference.control.kinematics.planner import UrdfPlanner
from hri_active_inference.control.kinematics.robot import Robot

TORSOS = {"torso_1_joint": 0.0, "torso_2_joint": 0.3, "torso_lift_joint": 0.33}
LEFT, RIGHT = "arm_left", "arm_right"


def make_planner(robot=OWN_ROBOT, **changes):
    parameters = PlannerParameters.pick(config_of(robot, **changes))
    planner = UrdfPlanner(Robot(load_urdf(robot), parameters))
    planner.measure(TORSOS)
    planner.prepare()
    return planner


shared_planner = cache(make_planner)


def thing(planner, x, y, turn=0.0, size=(0.05, 0.045, 0.09)):
    position = (x, y, planner.robot.table_z + (size[2] or 0.08) / 2)
    pose = Pose(planner.robot.workspace.frame, position, (0, 0, np.sin(turn / 2), np.cos(turn / 2)))
    return SceneObject(f"{x} {y}", "cup", pose, size, ObjectState.IN_VIEW)


def at_rest(planner, *objects):
    rests = {limb.name: planner.robot.rest(limb) for limb in planner.robot.limbs}
    return Situation(rests, list(rests), (), objects)


def moves_of(plan):
    return [leg for leg in plan.legs if isinstance(leg, Move)]


def limb_of(planner, arm):
    return next(limb for limb in planner.robot.limbs if limb.name == arm)


def hull_points(planner, arm, moves):
    limb, model, points = limb_of(planner, arm), planner.robot.model, []
    q = planner.robot.posture.copy()
    q[limb.gripper.joint] = limb.gripper.position_for(0.05)
    for position in np.vstack([move.position for move in moves]):
        q[limb.joints] = position
        poses = model.poses(model.with_mimics(q))
        for shape in (shape for shape in model.shapes if shape.body in limb.bodies):
            points.append(shape.vertices @ poses[shape.body, :3, :3].T + poses[shape.body, :3, 3])
    return np.vstack(points)


def enters_table(planner, points):
    given = planner.robot.parameters
    return ((points > given.table_min) & (points < given.table_max)).all(axis=1).any()


@every_robot
def test_picks_keep_the_limits_and_clear_the_table_and_a_neighbour(robot):
    planner, random = shared_planner(robot), np.random.default_rng(1)
    given = planner.robot.parameters
    low, high = np.array(given.workspace_min[:2]), np.array(given.workspace_max[:2])
    for x, y in random.uniform(low + 0.03, high - 0.03, (6, 2)):
        target = thing(planner, x, y, random.uniform(-3, 3))
        neighbour = thing(planner, x, y + np.copysign(0.14, y))
        situation = at_rest(planner, neighbour)
        plan = planner.plan(target, situation)
        limb, moves = limb_of(planner, plan.arm), moves_of(plan)
        assert abs(y) < 0.1 or plan.arm == (LEFT if y > 0 else RIGHT)
        grips = [leg.kind for leg in plan.legs if isinstance(leg, Grip)]
        assert grips == [GripKind.OPEN, GripKind.GRASP, GripKind.RELEASE]
        assert moves[0].hand[-1, 0] == pytest.approx(target.pose.position, abs=0.035)

        start = situation.positions[plan.arm]
        for move in moves:
            assert move.position[0] == pytest.approx(start)
            assert not move.velocity[[0, -1]].any()
            assert (
                (limb.lower - 0.03 <= move.position) & (move.position <= limb.upper + 0.03)
            ).all()
            steps_s = np.diff(move.time_s)[:, None]
            speeds = np.abs(np.diff(move.position, axis=0)) / steps_s
            assert (speeds <= 1.01 * given.speed_share * limb.speed).all()
            changes = np.abs(np.diff(move.velocity, axis=0)) / steps_s
            assert changes.max() <= 1.05 * given.joint_acceleration
            tip_speeds = np.linalg.norm(np.diff(move.hand[:, 0], axis=0) / steps_s, axis=1)
            assert tip_speeds.max() <= 1.01 * given.gripper_speed
            start = move.position[-1]
        points = hull_points(planner, plan.arm, moves)
        assert not enters_table(planner, points)
        assert not (np.abs(points - neighbour.pose.position) < 0.022).all(axis=1).any()


def test_an_arm_waits_for_the_other_only_where_their_ways_cross():
    planner = shared_planner(OWN_ROBOT)
    first = planner.plan(thing(planner, 0.4, 0.06), at_rest(planner))
    meanwhile = replace(at_rest(planner), free=[RIGHT], busy=[first])
    assert first.arm == LEFT
    assert planner.plan(thing(planner, 0.4, -0.04), meanwhile) is None
    assert planner.plan(thing(planner, 0.4, -0.3), meanwhile).arm == RIGHT


def test_the_own_area_fills_up_with_what_was_really_put_there():
    planner = make_planner(own_area=[0.2, 0.4, 0.42, 0.5])
    target, places = thing(planner, 0.4, 0.2), []
    planner.plan(target, at_rest(planner))  # called off, so it leaves nothing there
    for _ in range(2):
        carry = moves_of(planner.plan(target, at_rest(planner)))[-2]
        planner.measure(dict(zip(planner.arms[0].joints, carry.position[-1], strict=True)))
        places.append(carry.hand[-1, 0, :2])
    assert ((np.array(places) > (0.2, 0.4)) & (np.array(places) < (0.42, 0.5))).all()
    assert np.linalg.norm(places[0] - places[1]) > 0.1
    with pytest.raises(HriError, match="own_area is full"):
        planner.plan(target, at_rest(planner))
    planner.empty_own_area()
    assert planner.plan(target, at_rest(planner))


def test_an_arm_that_hangs_beside_the_table_finds_its_way_round_it():
    planner = shared_planner(OWN_ROBOT)
    situation = at_rest(planner)
    hanging = np.array([0, 0.1, 0, -0.1, 0, 0, 0])
    moves = planner.to_rest(
        LEFT, replace(situation, positions=situation.positions | {LEFT: hanging})
    )
    assert moves[-1].position[-1] == pytest.approx(situation.positions[LEFT])
    assert not enters_table(planner, hull_points(planner, LEFT, moves))
    assert planner.to_rest(LEFT, situation) == []


def test_a_hand_over_holds_the_object_out_before_it_lets_go():
    point = [0.5, 0.1, 0.2]
    planner = make_planner(arm_task="hand_over", hand_over_point=point, own_area=[])
    *_, carry, offer, release, _ = planner.plan(thing(planner, 0.35, 0.3), at_rest(planner)).legs
    assert isinstance(offer, Offer)
    assert release.kind is GripKind.RELEASE
    assert carry.hand[-1, 0] == pytest.approx(point, abs=0.02)


def test_a_robot_without_grippers_touches_the_top():
    tip = (
        '<link name="tip"/><joint name="t" type="fixed"><parent link="left_wrist_roll_link"/>'
        '<child link="tip"/><origin xyz="0 0 -0.145" rpy="3.14159 0 0"/></joint></robot>'
    )
    urdf = Urdf(load_urdf(OWN_ROBOT).text.replace("</robot>", tip))
    config = config_of(OWN_ROBOT, arm_task="touch", fingertip_links=["tip"], own_area=[])
    planner = UrdfPlanner(Robot(urdf, PlannerParameters.pick(config)))
    planner.prepare()
    (move,) = planner.plan(thing(planner, 0.4, 0.1), at_rest(planner)).legs
    assert move.touches
    assert move.hand[-1, 0] == pytest.approx((0.4, 0.1, 0.09), abs=0.002)


def test_an_object_of_unknown_size_is_picked_with_the_fingers_wide():
    planner = shared_planner(OWN_ROBOT)
    plan = planner.plan(thing(planner, 0.4, 0.2, size=(0, 0, 0)), at_rest(planner))
    assert plan.legs[0].position > 0.04


def test_what_cannot_be_picked_is_refused_with_the_cause():
    planner = shared_planner(OWN_ROBOT)
    with pytest.raises(HriError, match=r"0\.120 m wide, and the gripper holds at most 0\.078"):
        planner.check(thing(planner, 0.4, 0.2, size=(0.12, 0.2, 0.1)))
    with pytest.raises(HriError, match="outside the workspace"):
        planner.check(thing(planner, 0.9, 0.2))
    walls = [
        thing(planner, 0.4 + x, 0.2 + y, size=(0.06, 0.06, 0.25))
        for x, y in ((0.065, 0), (-0.065, 0), (0, 0.065), (0, -0.065))
    ]
    with pytest.raises(HriError, match="no arm has a way"):
        planner.plan(thing(planner, 0.4, 0.2), at_rest(planner, *walls))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"table_max": []}, "set table_min and table_max"),
        ({"own_area": []}, "set own_area"),
        ({"own_area": [0.3, 0.3, 0.5, 0.5]}, "overlaps the workspace"),
        ({"own_area": [0.3, 0.6, 0.5, 0.9]}, "no rectangle on the table"),
        ({"gripper_joints": ["left_elbow_joint"]}, "opposed fingers"),
        ({"gripper_actions": ["one"]}, "must name 2"),
        ({"table_min": [0.1, -0.7, 1.9], "table_max": [1.0, 0.7, 2.0]}, "no clear rest pose"),
    ],
)
def test_a_faulty_config_is_refused_with_its_cause(changes, cause):
    with pytest.raises(HriError, match=cause):
        make_planner(**changes)


def test_an_object_close_to_the_body_is_taken_with_the_elbow_elsewhere():
    planner = shared_planner()
    for x, y, turn in ((0.29, 0.22, 2.59), (0.35, -0.05, -2.96), (0.31, 0.09, 2.68)):
        assert planner.plan(thing(planner, x, y, turn, (0.05, 0.04, 0.09)), at_rest(planner))


def test_an_object_that_is_carried_across_the_table_stays_above_it():
    planner = shared_planner()
    situation = replace(at_rest(planner), free=[LEFT])
    plan = planner.plan(thing(planner, 0.49, -0.08, size=(0.05, 0.05, 0.08)), situation)
    tips = moves_of(plan)[1].hand[:, 0]
    is_between = np.linalg.norm(tips[:, None, :2] - tips[(0, -1), :2], axis=2).min(axis=1) > 0.05
    assert tips[is_between, 2].min() > tips[0, 2] + 0.015
