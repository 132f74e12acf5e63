import numpy as np
import pytest
from support.data import public_data
from support.scene import (
    CAMERA,
    OPTICAL,
    START_NS,
    facing_robot,
    glances,
    joined,
    mean_synchrony,
    own_left_deg,
    robot_scene,
    turned,
)

from hri_active_inference.gaze.tf import FaceFrames
from hri_active_inference.messages import nanoseconds
from hri_active_inference.recordings import read_bag
from hri_active_inference.recordings.bags.bag import Bag
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent

BESIDE, ELSEWHERE = (1, 0.3, 0), (2, -1, 0)


class Detector:
    """Publishes as a ROS4HRI detector does, from a camera on a head, at 30 Hz."""

    def __init__(self, head=lambda seconds: turned(), late_s=0.0, face_id=""):
        self.scene, self.reports = robot_scene()
        self.source = FaceFrames(self.scene, face_id)
        self._head, self._late_s, self._pictures = head, late_s, 0

    def watch(self, seconds, faces):
        """`faces` has a pose for each id, or is a function of time that gives them."""
        parts = []
        for _ in range(round(seconds * 30)):
            self._pictures += 1
            now_s = self._pictures / 30
            stamp_ns = START_NS + to_ns(now_s)
            self.scene.tree.add("base_link", "head", stamp_ns, self._head(now_s))
            captured_s = now_s - self._late_s
            camera = (self._head(captured_s) @ OPTICAL).inverse()
            for face, pose in (faces(captured_s) if callable(faces) else faces).items():
                self._send(CAMERA, f"face_{face}", stamp_ns, camera @ pose)
                self._send(f"face_{face}", f"gaze_{face}", stamp_ns + 50_000, OPTICAL)
            parts += [self.source.read(), self.source.read()]
        return joined(parts)

    def _send(self, parent, child, stamp_ns, transform):
        self.scene.tree.add(parent, child, stamp_ns, transform)
        self.source.moved(child, stamp_ns)


def looking_about(seconds):
    return turned(*glances(seconds))


def test_each_picture_gives_one_sample_of_the_true_ray():
    gaze = Detector().watch(1, {"a": facing_robot(15)})
    assert len(gaze) == 30
    assert own_left_deg(gaze.direction) == pytest.approx(15)


def test_the_partner_is_followed_through_a_lapse_and_nobody_else_is():
    detector = Detector()
    partner, other = facing_robot(15), facing_robot(-30, BESIDE)
    detector.watch(1, {"a": partner})
    assert own_left_deg(detector.watch(1, {"b": other, "a": partner}).direction) == pytest.approx(
        15
    )

    without = detector.watch(1, {"b": other, "c": facing_robot(0, ELSEWHERE)})
    assert len(without) > 15
    assert not without.valid.any()
    assert "(a) is not among those seen (b, c)" in detector.reports[-1]

    again = detector.watch(1, {"b": other, "d": partner})
    assert own_left_deg(again.direction) == pytest.approx([15] * 30)


def test_of_two_people_the_partner_must_be_named():
    people = {"a": facing_robot(15), "b": facing_robot(-30, BESIDE)}
    unsure = Detector()
    assert not unsure.watch(1, people).valid.any()
    assert "several faces are seen (a, b)" in unsure.reports[-1]
    assert Detector(face_id="b").watch(1, people).origin == pytest.approx(np.tile(BESIDE, (30, 1)))


@pytest.mark.parametrize("late_s", [0.0, 0.04])
def test_a_moving_camera_finds_no_synchrony_in_a_still_person(late_s):
    """With late stamps, TF alone leaves a trace of the robot's head in the gaze."""
    noise = np.random.default_rng(0)
    gaze = Detector(looking_about, late_s).watch(
        30, lambda _: {"a": facing_robot() @ turned(*noise.normal(0, 0.3, 2))}
    )
    assert gaze.valid.mean() > 0.99
    for arrangement in ("facing", "side_by_side"):
        assert 0.3 < mean_synchrony(gaze, looking_about, arrangement) < 0.7


def test_a_moving_camera_still_finds_a_person_who_follows_it():
    def following(seconds):
        return {"a": facing_robot() @ turned(*glances(seconds - 0.2) * (-1, 1))}

    gaze = Detector(looking_about, 0.04).watch(15, following)
    assert mean_synchrony(gaze, looking_about, "facing") > 0.9


@pytest.mark.parametrize(
    ("name", "face", "still"),
    [("hri_one_person", "f00000", True), ("hri_two_people", "e285f", False)],
)
def test_real_frames_give_live_what_their_bag_gives_offline(name, face, still):
    path, (scene, _) = public_data(f"rosbag2/{name}"), robot_scene(still_sensor=still)
    source, parts = FaceFrames(scene, face), []
    with Bag(path) as bag:
        decoders = {topic: bag.decoder(topic) for topic in bag.topics if topic.startswith("/tf")}
        for topic, _, raw in bag.messages(decoders):
            message = decoders[topic](raw)
            scene.tree.add_message(message, static=topic == "/tf_static")
            for entry in message.transforms:
                source.moved(entry.child_frame_id, nanoseconds(entry.header.stamp))
            parts.append(source.read())
    live = joined(parts)
    offline = read_bag(path, {"partner/gaze": f"face:{face}"}).gaze[Agent.PARTNER]
    assert len(offline) - 2 <= len(live) <= len(offline)
    assert live.valid.mean() > 0.98
    assert live.stamp_ns.tolist() == offline.stamp_ns[: len(live)].tolist()
    assert (live.frame_id, live.axes) == (offline.frame_id, offline.axes)
    np.testing.assert_array_equal(live.direction, offline.direction[: len(live)])
