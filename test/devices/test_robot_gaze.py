import numpy as np
import pytest
from support.scene import CAMERA, START_NS, joined, left_deg, robot_scene, turned

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import NoGazeError
from hri_active_inference.gaze.tf import JointGaze, RobotGaze
from hri_active_inference.parameters.devices import RobotGazeParameters
from hri_active_inference.stamps import to_ns

JOINTS = ["pan:z", "tilt:y", "eyes_pan:z", "eyes_tilt:-y"]


class Robot:
    now_ns = START_NS

    def clock(self):
        return self.now_ns

    def run(self, source, publish, seconds=1.0):
        """`publish` gets the seconds since the start, 30 times a second."""
        parts = []
        for _ in range(round(seconds * 30)):
            self.now_ns += to_ns(1 / 30)
            publish((self.now_ns - START_NS) / 1e9)
            parts.append(source.read())
        return joined(parts)


@pytest.mark.parametrize("frame", [CAMERA, "head"])
def test_turns_of_head_and_body_add_up_to_a_true_ray_in_the_fixed_frame(frame):
    robot, (scene, reports) = Robot(), robot_scene()

    def publish(seconds):
        body = turned(120 + 5 * (seconds - 1 / 30), at=(4, 5, 0))
        scene.tree.add("odom", "base_link", robot.now_ns, body)
        scene.tree.add("base_link", "head", robot.now_ns, turned(20 * seconds, 10, (0, 0, 1)))

    gaze = robot.run(RobotGaze(scene, frame, robot.clock), publish)
    seconds = (gaze.stamp_ns - START_NS) / 1e9
    assert set(np.diff(gaze.stamp_ns)) == {to_ns(0.02)}
    assert left_deg(gaze.direction) == pytest.approx(120 + 25 * seconds - 5 / 30, abs=0.01)
    assert np.allclose(gaze.origin, (4, 5, 1))
    assert gaze.direction[:, 2] == pytest.approx(-np.sin(np.radians(10)))
    assert (gaze.frame_id, reports) == ("odom", [])


def test_a_link_that_stops_is_named_and_its_last_pose_is_not_repeated():
    robot, (scene, _) = Robot(), robot_scene()
    source = RobotGaze(scene, CAMERA, robot.clock)

    def body(_):
        scene.tree.add("odom", "base_link", robot.now_ns, turned())

    def both(seconds):
        body(seconds)
        scene.tree.add("base_link", "head", robot.now_ns, turned(seconds))

    robot.run(source, both)
    assert not len(robot.run(source, body, 0.4))
    with pytest.raises(NoGazeError, match=r"between 'odom' and 'camera_optical' is 0\.5 s old"):
        robot.run(source, body)
    robot.now_ns += to_ns(5)
    back_ns, gaze = robot.now_ns, robot.run(source, both)
    assert gaze.valid.sum() > 40
    assert gaze.stamp_ns[gaze.valid].min() > back_ns


def test_a_link_that_is_sent_once_a_second_leaves_no_gap():
    robot, (scene, reports) = Robot(), robot_scene()
    source, parts = RobotGaze(scene, CAMERA, robot.clock), []
    for second in range(4):
        robot.now_ns = START_NS + to_ns(second)
        scene.tree.add("base_link", "head", robot.now_ns, turned(10 * second))
        parts.append(source.read())
    assert left_deg(joined(parts).direction) == pytest.approx(np.arange(1, 151) / 5)
    assert reports == []


def test_a_frame_that_may_ride_on_the_head_is_not_taken_for_a_fixed_one():
    robot, (scene, _) = Robot(), robot_scene()
    with pytest.raises(NoGazeError, match=r"none of odom.*set gaze_fixed_frame"):
        RobotGaze(scene, CAMERA, robot.clock).read()
    scene, _ = robot_scene(gaze_fixed_frame="torso")
    source = RobotGaze(scene, CAMERA, robot.clock)
    gaze = robot.run(source, lambda s: scene.tree.add("torso", "head", robot.now_ns, turned(s)))
    assert (gaze.frame_id, gaze.valid.all()) == ("torso", True)


def test_head_and_eye_joints_add_up_though_they_come_in_separate_messages():
    robot = Robot()
    source = JointGaze(JOINTS, robot.clock, pytest.fail)

    def publish(seconds):
        source.put(robot.now_ns, ["elbow", "tilt", "pan"], [1.0, 0.0, 0.3 * seconds])
        source.put(robot.now_ns - to_ns(0.01), ["eyes_pan", "eyes_tilt"], [-0.1, 0.2])

    gaze = robot.run(source, publish)
    left = 0.3 * (gaze.stamp_ns - START_NS) / 1e9 - 0.1
    assert len(gaze) > 45
    assert left_deg(gaze.direction[1:]) == pytest.approx(np.degrees(left[1:]), abs=0.01)
    assert gaze.direction[:, 2] == pytest.approx(np.sin(0.2))
    assert gaze.origin is None


def test_a_joint_that_is_never_given_is_named():
    source = JointGaze(JOINTS, Robot().clock, pytest.fail)
    source.put(START_NS, ["pan", "tilt", "eyes_pan"], [0.0, 0.0, float("nan")])
    with pytest.raises(NoGazeError, match="no joint state has given eyes_pan, eyes_tilt"):
        source.read()


@pytest.mark.parametrize(
    ("joints", "text"), [(["pan"], "name:axis"), (["pan:z", "pan:y"], "a joint twice")]
)
def test_axes_of_joints_are_never_guessed(joints, text):
    with pytest.raises(HriError, match=text):
        RobotGazeParameters(robot_gaze_joints=joints)
