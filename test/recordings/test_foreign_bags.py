"""Bags with other topics and types."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from support.cli import hri_aif, refusal
from support.data import public_data
from support.recordings import OtherBag, S, assert_same, info, save

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeAxes
from hri_active_inference.geometry import axes
from hri_active_inference.geometry.transforms import Transform
from hri_active_inference.recordings import SourceMap, read_bag
from hri_active_inference.synchrony.own_axes import OwnAxes
from hri_active_inference.values import Agent, ObjectEvent, Pose, Touch

MAP = Path(__file__).parent / "samples" / "map_v1.yaml"
TYPES = {
    "lab/msg/Eye": "std_msgs/Header header\ngeometry_msgs/Vector3 ray\nfloat32 quality",
    "lab/msg/Angles": "float64[] data",
    "lab/msg/Shown": "std_msgs/Header header\nstring name\nbuiltin_interfaces/Duration lasts\n"
    "geometry_msgs/Point place\nuint8 block",
    "lab/msg/Contact": "int64 at_ms\nuint8 hand\nstring name\nbool pressed",
}
START = 1_700_000_000 * S + 1
STAMPS = (START + np.arange(20) * (S // 20)).tolist()
# A gaze frame's optical axes in the body axes of its face.
OPTICAL = (-0.5, 0.5, -0.5, 0.5)


@pytest.fixture
def old(tmp_path):
    with OtherBag(tmp_path / "old", TYPES) as bag:
        header, left = bag.header, bag.make("Vector3", -3, 0, 4)
        for number, stamp in enumerate(STAMPS):
            eye = bag.make("lab/msg/Eye", header(stamp), left, 0.25 if number == 3 else 1)
            bag.write("/robot/eye", stamp + S, eye)
            angles = bag.make("lab/msg/Angles", np.array([30.0, 0] if number else []))
            bag.write("/human/angles", stamp + S // 4, angles)
        for stamp in (START, START + S):
            lasts, place = bag.duration(S // 2), bag.make("Point", 1, 2, 3)
            shown = bag.make("lab/msg/Shown", header(stamp, "table"), "cup", lasts, place, 7)
            bag.write("/task/shown", stamp, shown)
        for contact in [(1, "cup", False), (2, "cup", True), (1, "pen", True)]:
            bag.write(
                "/task/contact", START, bag.make("lab/msg/Contact", 1_700_000_001_250, *contact)
            )
    return tmp_path / "old"


def test_a_mapping_of_the_first_release_reads_gaze_events_and_touches(old):
    found = read_bag(old, SourceMap.load(MAP))
    own, partner = found.gaze.values()
    assert own.stamp_ns.tolist() == partner.stamp_ns.tolist() == STAMPS
    assert (np.flatnonzero(~own.valid), np.flatnonzero(~partner.valid)) == (3, 0)
    np.testing.assert_allclose(own.direction[0], (0.8, 0.6, 0))
    np.testing.assert_allclose(partner.direction[1], (0.75**0.5, 0.5, 0))
    pose = Pose("table", (1, 2, 3))
    assert found.events[0] == ObjectEvent(START, "1", "cup", S // 2, pose, labels={"block": "7"})
    assert found.touches == [Touch(1_700_000_001_250_000_000, "2", Agent.PARTNER)]
    assert "dropped 1 touches" in found.notes[0]


def test_an_old_bag_is_converted_by_import(old, tmp_path):
    hri_aif("import", old, "--map", MAP, "--out", tmp_path / "new")
    assert_same(read_bag(tmp_path / "new"), read_bag(old, SourceMap.load(MAP)))


def test_msg_path_supplies_what_the_bag_does_not_define(old, tmp_path):
    expected = read_bag(old, SourceMap.load(MAP))
    with closing(sqlite3.connect(old / "old.db3")) as database:
        database.executescript("DROP TABLE message_definitions")
    assert "--msg-path" in refusal("info", old, "--map", MAP)
    for name, text in TYPES.items():
        (tmp_path / "src" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "src" / f"{name}.msg").write_text(text)
    assert_same(read_bag(old, SourceMap.load(MAP), msg_paths=[tmp_path / "src"]), expected)
    (tmp_path / "src/lab/msg/Eye.msg").write_text("std_msgs/Header header")
    assert "does not fit" in refusal("info", old, "--map", MAP, "--msg-path", tmp_path / "src")


def test_info_drafts_a_mapping_that_guesses_no_axes(old, tmp_path):
    hri_aif("info", old, "--save-map", draft := tmp_path / "draft.yaml")
    assert "axes: replace FILL_IN" in refusal("info", old, "--map", draft)
    assert "exists already" in refusal("info", old, "--save-map", draft)
    text = draft.read_text()
    assert "/human/angles (lab/msg/Angles): " in text
    for name, value in {"axes": "unity", "duration_s": 1, "by": "partner"}.items():
        text = text.replace(f"{name}: FILL_IN", f"{name}: {value}")
    draft.write_text(text)
    found = info(old, "--map", draft)
    assert (found["gaze"]["self"]["samples"], found["events"], found["touches"]) == (20, 2, 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version: 2", "version 1 only"),
        ("slef: {}", "unknown entry 'slef'"),
        ("self: {}\nself: {}", "line 2: 'self' is given twice"),
        ("[]", "expected sections"),
        ("gaze: {topic: /robot/eye}", "name the section self or partner"),
        pytest.param("#" * 100_001, "at most 100,000 bytes", id="long"),
        ("self: {topic: /robot/eye, direction: ray}", "axes are never guessed"),
        ("self: {topic: /robot/eye, direction: rey, axes: ROS}", "no 'rey'; it has header.stamp"),
        ("self: {topic: /robot/eye}", "say how to read a lab/msg/Eye"),
        ("self: {topic: /human/angles, angles: 'data.0,data.1', axes: ros}", "no header"),
        ("events: {topic: /task/shown, object_id: name}", "duration"),
        ("touches: {topic: /task/contact, time: at_ms, by: self}", "time_unit"),
        ("touches: {topic: /task/contact, time: bag_time, who: hand}", "hand is '1'"),
    ],
)
def test_a_faulty_mapping_is_refused_with_its_cause(old, tmp_path, text, cause):
    assert cause in refusal("info", old, "--map", save(tmp_path / "map.yaml", [text]))


def test_standard_types_need_only_their_topics(tmp_path):
    with OtherBag(tmp_path / "bag") as bag:
        for stamp in STAMPS:
            # A person who faces a camera and looks to their own left, which is its right.
            vector = bag.make("Vector3", 0.6, 0, -0.8)
            header = bag.header(stamp, "camera_optical_frame")
            bag.write("/ray", stamp, bag.make("Vector3Stamped", header, vector))
            pose = bag.pose(Pose("", (0, 0, 1.5), axes.about_axis(2, np.arcsin(0.6))))
            bag.write("/head", stamp, bag.make("PoseStamped", bag.header(stamp, "a"), pose))
    found = read_bag(tmp_path / "bag", {"self/gaze": "/head", "partner/gaze": "/ray"})
    own, partner = found.gaze.values()
    np.testing.assert_allclose(own.direction, [(0.8, 0.6, 0)] * 20, atol=1e-9)
    np.testing.assert_allclose(partner.direction, [(0.6, 0, -0.8)] * 20, atol=1e-9)
    assert (own.frame_id, own.axes) == ("a", GazeAxes.FRAME)
    assert (partner.frame_id, partner.axes) == ("camera_optical_frame", GazeAxes.OPTICAL_FRAME)
    np.testing.assert_allclose(found.gaze[Agent.SELF].origin[0], (0, 0, 1.5))


def watched(path, faces, stamps=STAMPS, period=10, late_ns=0, map_lead_ns=None):
    """A robot shakes its head and watches `faces(step)`: still, and looking to their own left."""
    with OtherBag(path) as bag:
        bag.link(START, "head", "camera", rotation=OPTICAL, topic="/tf_static")
        for step, captured in enumerate(stamps):
            turn = axes.about_axis(2, 0.4 * np.sin(2 * np.pi * step / period))
            bag.link(captured, "odom", "head", rotation=turn)
            if map_lead_ns is not None and step % 5 == 0:
                bag.link(captured + map_lead_ns, "map", "odom")
            stamp = captured + late_ns
            seen = (Transform(rotation=turn) @ Transform(rotation=np.array(OPTICAL))).inverse()
            for face, y in faces(step).items():
                pose = seen @ Transform(np.array([1.0, y, 0]), axes.about_axis(2, np.pi + 0.3))
                bag.link(stamp, "camera", f"face_{face}", pose.translation, pose.rotation)
                bag.link(stamp, f"face_{face}", f"gaze_{face}", rotation=OPTICAL)
            ray = bag.make("Vector3", *seen.vector((-1, 0, 0)))
            bag.write("/ray", stamp, bag.make("Vector3Stamped", bag.header(stamp, "camera"), ray))
    return path


@pytest.mark.parametrize("source", ["face:a", "/ray"])
def test_late_stamps_leave_no_trace_of_a_turning_camera(tmp_path, source):
    stamps = range(START, START + 10 * S, S // 25)
    bag = watched(tmp_path / "bag", lambda _: {"a": 0}, stamps, period=100, late_ns=S // 25)
    gaze = read_bag(bag, {"partner/gaze": source}).gaze[Agent.PARTNER]
    # Left in, 40 ms of this turning swing the gaze by 1° RMS.
    assert np.degrees(gaze.direction[100:-2, 1].std()) < 0.15


def test_a_still_person_seen_by_a_moving_camera_is_still_also_after_their_id_lapses(tmp_path):
    bag = watched(
        tmp_path / "bag", lambda step: {"a": 0} if step < 8 else {"b": 0} if step > 11 else {}
    )
    found = read_bag(bag, {"self/gaze": "frame:head"})
    expected = [(-np.cos(0.3), -np.sin(0.3), 0)] * 16
    np.testing.assert_allclose(found.gaze[Agent.PARTNER].direction, expected, atol=1e-9)
    assert "followed the face a, then b in the frame odom" in found.notes[0]
    head = found.gaze[Agent.SELF]
    shaking = np.interp(
        head.stamp_ns - START, np.array(STAMPS) - START, 0.4 * np.sin(np.arange(20) * np.pi / 5)
    )
    assert len(head) == 47
    np.testing.assert_allclose(head.direction[:, 1], np.sin(shaking), atol=1e-9)
    ray = read_bag(bag, {"partner/gaze": "/ray"}).gaze[Agent.PARTNER]
    np.testing.assert_allclose(ray.direction, [(-1, 0, 0)] * 20, atol=1e-9)


@pytest.mark.parametrize("source", ["face:a", "/ray", "frame:camera"])
@pytest.mark.parametrize("lead_s", [5, -60])
def test_a_link_that_is_dated_far_from_the_others_changes_nothing(tmp_path, source, lead_s):
    stamps = range(START, START + 15 * S, S // 10)
    with_map, without = (
        read_bag(
            watched(tmp_path / str(lead_ns), lambda _: {"a": 0}, stamps, 40, S // 50, lead_ns),
            {"partner/gaze": source},
        )
        for lead_ns in (lead_s * S, None)
    )
    assert_same(with_map, without)


def test_an_id_may_change_from_one_picture_to_the_next(tmp_path):
    bag = watched(tmp_path / "bag", lambda step: {"a" if step < 8 else "b": 0})
    assert read_bag(bag).gaze[Agent.PARTNER].valid.sum() == 20


def test_a_bystander_is_never_taken_for_the_partner(tmp_path):
    bag = watched(tmp_path / "bag", lambda step: {"b": 0.3} | ({"a": 0} if 2 < step < 10 else {}))
    with pytest.raises(HriError, match=r"several faces \(a, b\)"):
        read_bag(bag)
    partner = read_bag(bag, {"partner/gaze": "face:a"}).gaze[Agent.PARTNER]
    assert partner.stamp_ns[partner.valid].tolist() == STAMPS[3:10]
    hri_aif("info", bag, "--save-map", tmp_path / "draft")
    assert "# ROS4HRI faces: a, b" in (tmp_path / "draft").read_text()
    with pytest.raises(HriError, match="no face c; it has a, b"):
        read_bag(bag, {"partner/gaze": "face:c"})


@pytest.mark.parametrize(
    ("name", "face", "samples", "rate_hz"),
    [("hri_one_person", "f00000", 144, 10), ("hri_two_people", "e285f", 509, 30)],
)
def test_real_ros4hri_faces_look_roughly_level_and_ahead(name, face, samples, rate_hz):
    bag = public_data(f"rosbag2/{name}")
    partner = read_bag(bag, {"partner/gaze": f"face:{face}"}).gaze[Agent.PARTNER]
    assert len(partner) == samples
    assert partner.valid.mean() > 0.98
    assert S / np.diff(partner.stamp_ns).mean() == pytest.approx(rate_hz, rel=0.02)
    own = OwnAxes({Agent.PARTNER: partner}).turned(Agent.PARTNER, partner)
    assert np.nanmedian(own.direction[:, 0]) > 0.8
