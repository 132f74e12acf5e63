from types import SimpleNamespace as Message

import numpy as np
import pytest
from support.scene import (
    CAMERA,
    OPTICAL,
    START_NS,
    facing_robot,
    joined,
    left_deg,
    own_left_deg,
    robot_scene,
    turned,
)

from hri_active_inference.gaze import GazeAxes
from hri_active_inference.gaze.tf import RayTopic
from hri_active_inference.geometry import axes
from hri_active_inference.parameters.devices import GazeTopicParameters
from hri_active_inference.stamps import to_ns

STEP_NS = to_ns(0.02)


def parts(values):
    return Message(**dict(zip("xyzw", values, strict=False)))


def vector(frame, values):
    return Message(header=Message(frame_id=frame), vector=parts(values))


def pose(frame, transform):
    fields = Message(position=parts(transform.translation), orientation=parts(transform.rotation))
    return Message(header=Message(frame_id=frame), pose=fields)


def through(messages, scene=None, **settings):
    source = RayTopic(scene or robot_scene()[0], GazeTopicParameters(**settings))
    for number, message in enumerate(messages):
        source.put(START_NS + number * STEP_NS, message)
    return source.read()


@pytest.mark.parametrize(
    ("frame", "named", "left"),
    [
        ("glasses", "by_frame", (4, 3, 0)),
        ("scene_optical", "by_frame", (-3, 0, 4)),
        ("", "unity", (-3, 0, 4)),
        ("", "sranipal", (3, 0, 4)),
        ("", "openvr", (-3, 0, -4)),
    ],
)
def test_a_worn_trackers_vector_needs_no_tf(frame, named, left):
    messages = [vector(frame, values) for values in (left, (0, 0, 0), (np.nan, 0, 1))]
    gaze = through(messages, gaze_seen_from="head", gaze_axes=named)
    assert gaze.direction[0] == pytest.approx([0.8, 0.6, 0])
    assert gaze.valid.tolist() == [True, False, False]


def test_a_pose_faces_along_the_gaze_and_an_empty_quaternion_is_invalid():
    empty = Message(translation=(0, 0, 0), rotation=(0, 0, 0, 0))
    messages = [pose("glasses", p) for p in (turned(25, at=(0, 0.03, 0)), empty)]
    gaze = through(messages, gaze_seen_from="head", gaze_message="pose")
    assert left_deg(gaze.direction[0]) == pytest.approx(25)
    assert gaze.origin[0] == pytest.approx([0, 0.03, 0])
    assert gaze.valid.tolist() == [True, False]


@pytest.mark.parametrize("kind", ["vector", "pose"])
def test_a_turning_sensor_is_taken_out_once_tf_has_reached_each_stamp(kind):
    scene, reports = robot_scene()
    source, heard = RayTopic(scene, GazeTopicParameters(gaze_message=kind)), []
    scene.tree.add("base_link", "head", START_NS - STEP_NS, turned(2))
    for step in range(20):
        stamp_ns, head = START_NS + step * STEP_NS, turned(-2 * step)
        seen = (head @ OPTICAL).inverse() @ facing_robot(step)
        message = vector(CAMERA, seen.vector(axes.FORWARD))
        source.put(stamp_ns, message if kind == "vector" else pose(CAMERA, seen @ OPTICAL))
        assert not len(source.read())
        scene.tree.add("base_link", "head", stamp_ns, head)
        heard.append(source.read())
    assert own_left_deg(joined(heard).direction) == pytest.approx(np.arange(20))
    assert reports == []


def test_a_sensor_that_tf_does_not_place_gives_invalid_gaze_unless_it_is_declared_still():
    messages = [vector("desk_optical", values) for values in ((0, 0, -1), (3, 0, -4))]
    scene, reports = robot_scene()
    assert through(messages, scene).valid.tolist() == [False, False]
    assert "still_sensor" in reports[0]
    still, _ = robot_scene(still_sensor=True)
    gaze = through(messages, still)
    assert gaze.direction[1] == pytest.approx([0.6, 0, -0.8])
    assert (gaze.frame_id, gaze.axes) == ("desk_optical", GazeAxes.OPTICAL_FRAME)


@pytest.mark.parametrize(
    ("frame", "named", "kind"),
    [("desk", "optical", GazeAxes.OPTICAL_FRAME), ("desk_optical", "ros", GazeAxes.FRAME)],
)
def test_a_still_sensors_ray_stays_in_its_frame_whatever_that_is_called(frame, named, kind):
    scene, _ = robot_scene(still_sensor=True)
    gaze = through([vector(frame, (3, 0, -4))], scene, gaze_axes=named)
    assert gaze.direction[0] == pytest.approx([0.6, 0, -0.8])
    assert (gaze.frame_id, gaze.axes) == (frame, kind)


def test_a_person_in_the_world_is_published_where_they_are_and_as_they_look():
    scene, _ = robot_scene()
    scene.tree.add("world", "tracker", None, turned(90, at=(1, 1, 0)))
    seen = turned(90, at=(1, 1, 0)).inverse() @ turned(180, at=(2, 0, 1.5))
    gaze = through([pose("tracker", seen)], scene, gaze_message="pose")
    assert (gaze.frame_id, gaze.axes) == ("world", GazeAxes.FRAME)
    assert gaze.origin[0] == pytest.approx([2, 0, 1.5])
    assert gaze.direction[0] == pytest.approx([-1, 0, 0])
