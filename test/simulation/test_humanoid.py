from math import dist

import numpy as np
import pytest
from support.urdfs import config_of, every_robot, load_urdf

from hri_active_inference.control.gripper import GripCommand
from hri_active_inference.control.kinematics.urdf import OWN_ROBOT
from hri_active_inference.control.paths import Trajectory
from hri_active_inference.errors import HriError
from hri_active_inference.simulation.table_person import Habits, Posture, Robot, TablePerson
from hri_active_inference.values import ObjectState, Pose, SceneObject

pytest.importorskip("mujoco", reason="needs the humanoid extra")

from benchmarks.table_loop import Loop
from hri_active_inference.simulation.humanoid.layout import robot_config
from hri_active_inference.simulation.humanoid.world import STEP_S, World, WorldParameters, seat_at

AWAY = (0.9, 0.6, 0.1)


class Puppet:
    """A person whom the test moves."""

    hand, holds = AWAY, None

    def step(self, now_s, objects, robot):
        self.objects = objects
        return Posture((self.hand, AWAY), (1.1, 0, 0.5), (-1, 0, 0), (self.holds, None), None)


def laid_world(**changes):
    world = World(WorldParameters.pick(config_of(OWN_ROBOT, **changes)))
    world.partner = Puppet()
    world.begin()
    while not world.referee:
        world.step()
    return world


def run(world, seconds):
    return [world.step() for _ in range(round(seconds / STEP_S))]


def send(world, controller, position, seconds=1.0):
    position = np.array([position])
    world.body.controllers[controller].send(Trajectory(np.array([seconds]), position, 0 * position))


def seen_in(readings):
    return {found.object_id for each in readings for found in each.detections or ()}


@every_robot
def test_each_robot_takes_its_own_and_leaves_the_persons(robot):
    load_urdf(robot)
    config = config_of(robot, layings=2, laid_objects=2, person_lapse=0.0)
    first, second = layings = Loop(config).run()
    for laying in layings:
        assert laying.taken_by == laying.owners
        assert (laying.grasps, laying.failed_grasps, laying.lifted) == (1, 0, ["glue"])
        assert not laying.knocked
        assert not laying.collisions
        assert laying.nearest_hand_m >= 0.1
    assert second.seconds < first.seconds


def test_the_camera_sees_only_what_it_faces_and_no_hand_hides():
    world = laid_world(laid_objects=1, simulated_gaze_from="head_camera")
    ahead = run(world, 0.4)
    assert not seen_in(ahead)
    assert np.isfinite(ahead[-1].gaze).all()

    salt = world.body.physics.centres[0]
    send(world, "head_controller", world.body.head.look_at(world.body.q, salt))
    down = run(world, 1.6)[-20:]
    errors = [found.position - salt for each in down for found in each.detections or ()]
    assert 0.001 < np.std(errors) < 0.006
    assert np.isnan(down[-1].gaze).all()

    world.partner.hand = tuple((salt + down[-1].camera[:3, 3]) / 2)
    assert not seen_in(run(world, 0.4))


def test_an_arm_lags_behind_its_command_and_obeys_the_slider():
    world = laid_world(laid_objects=1)
    arm = world.body.controllers["arm_left_controller"]
    start, arm.speed_scaling = arm.position, 0.5
    send(world, "arm_left_controller", start + np.eye(7)[6])
    run(world, 1.0)
    assert arm.command[6] - start[6] == pytest.approx(0.5, abs=0.01)
    assert 0.02 < (arm.command[6] - arm.position[6]) / arm.velocity[6] < 0.05


def test_a_miss_a_toppled_object_and_a_near_hand_are_all_counted():
    world = laid_world(laid_objects=2)
    laying, limb, physics = world.referee.laying, world.robot.limbs[0], world.body.physics
    world.body.grippers["gripper_left_controller/gripper_cmd"].send(GripCommand(0.0, 0.0))
    run(world, 1.0)
    assert (laying.grasps, laying.failed_grasps) == (1, 1)

    rest = world.robot.rest(limb)
    tool = limb.tool_pose(rest)
    physics.put(0, np.array([0.4, 0.3, 0.045]), 0.0, solid=True)
    physics.put(1, np.array([0.4, -0.3, 0.05]), 0.0, solid=True)
    world.partner.hand = (0.4, 0.17, 0.1)
    for y in (0.4, 0.22):  # it sweeps through the salt
        tool[:3, 3] = (0.4, y, 0.06) - tool[:3, 2] * limb.tip_m
        send(world, "arm_left_controller", limb.solve(tool, rest, steps=50), 0.6)
        run(world, 1.0)
    assert laying.knocked == ["salt"]
    assert laying.nearest_hand_m < 0.05
    assert not laying.taken_by


def test_another_partner_takes_an_object_by_carrying_it_off():
    world = laid_world(laid_objects=1, layings=1)
    (salt,) = world.partner.objects
    world.partner.hand, world.partner.holds = salt.pose.position, salt.instance_id
    run(world, 0.1)
    world.partner.hand = AWAY
    run(world, 0.1)
    world.partner.holds = None
    run(world, 0.1)
    assert world.is_over
    assert world.layings[0].summary()["objects"][0]["taken_by"] == "partner"
    assert world.layings[0].nearest_hand_m is None


def test_a_urdf_alone_gets_a_table_within_its_reach(tmp_path):
    text = load_urdf(OWN_ROBOT).text.replace('0.19 0.44"', '0.19 1.2"')
    file = tmp_path / "tall.urdf"
    file.write_text(text.replace('xyz="0 0 0.49"', 'xyz="0 0 1.25"'))
    config = robot_config(str(file), {}) | {"layings": 1, "laid_objects": 2, "person_lapse": 0.0}
    assert config["table_max"][2] == pytest.approx(0.76)
    (laying,) = Loop(config).run()
    assert laying.taken_by == laying.owners


def test_a_posture_of_an_unknown_joint_is_refused():
    with pytest.raises(HriError, match="simulated_posture has 'waist=1'"):
        laid_world(simulated_posture=["waist=1"])


def test_a_person_goes_round_a_robots_hand_that_waits_for_theirs():
    seat = seat_at((0.12, -0.7, -0.03), (0.95, 0.7, 0.0))
    person = TablePerson(seat, lambda thing: True, Habits(keeps_away_m=0.15), seed=0)
    salt = SceneObject("salt", "salt", Pose("", (0.48, 0.02, 0.04)), (0.05,) * 3, ObjectState(1))
    robot, lying, nearest_m = Robot((0.0, 0.0, 0.5)), [salt], np.inf
    for step in range(400):
        posture = person.step(step * STEP_S, lying, robot)
        if "salt" in posture.holds:
            robot, lying = robot._replace(hands=[(0.6, 0.22, 0.15)]), []
            nearest_m = min(nearest_m, *(dist(hand, robot.hands[0]) for hand in posture.hands))
    assert not lying
    assert posture.holds == (None, None)
    assert nearest_m > 0.13
