"""ROS 1 bags, and what rosbag2 leaves that rosbags alone does not open."""

import numpy as np
import pytest
from mcap.writer import Writer as McapWriter
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from support.cli import refusal
from support.recordings import OtherBag, S, info

from hri_active_inference.recordings import SourceMap, read_bag
from hri_active_inference.values import Agent


@pytest.fixture(scope="module")
def ros1_bag(tmp_path_factory):
    """A camera, turned a quarter left in the world, that sees gaze along its own x."""
    store = get_typestore(Stores.ROS1_NOETIC)
    store.register(
        get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf/msg/tfMessage")
    )
    store.register(get_types_from_msg("Header header\nstring name\nduration shown", "lab/msg/Show"))

    def make(name, *values):
        return store.types[name if "/" in name else f"geometry_msgs/msg/{name}"](*values)

    def header(stamp_ns, frame):
        stamp = make("builtin_interfaces/msg/Time", *divmod(stamp_ns, S))
        return make("std_msgs/msg/Header", 7, stamp, frame)

    path = tmp_path_factory.mktemp("ros1") / "session.bag"
    writer, connections = rosbag1.Writer(path), {}
    writer.set_compression(rosbag1.Writer.CompressionFormat.BZ2)

    def write(topic, stamp_ns, message):
        kind = message.__msgtype__
        if topic not in connections:
            connections[topic] = writer.add_connection(topic, kind, typestore=store)
        writer.write(connections[topic], stamp_ns, store.serialize_ros1(message, kind))

    turn = make("Transform", make("Vector3", 0, 0, 0), make("Quaternion", 0, 0, 0.5**0.5, 0.5**0.5))
    with writer:
        for stamp_ns in range(S, 2 * S, S // 50):
            link = make("TransformStamped", header(stamp_ns, "/world"), "/camera", turn)
            write("/tf", stamp_ns, make("tf/msg/tfMessage", [link]))
            gaze = make("Vector3Stamped", header(stamp_ns, "/camera"), make("Vector3", 1, 0, 0))
            write("/partner/gaze", stamp_ns, gaze)
        shown = make("builtin_interfaces/msg/Duration", 0, S // 2)
        write("/shown", 2 * S, make("lab/msg/Show", header(S + 5, ""), "cup", shown))
    return path


def test_a_ros1_bag_gives_gaze_through_tf_and_its_own_types_by_a_mapping(ros1_bag):
    found = info(ros1_bag)["gaze"]["partner"]
    assert (found["samples"], found["rate_hz"]) == (50, 50)
    events = {"topic": "/shown", "object_id": "name", "duration": "shown"}
    recording = read_bag(ros1_bag, SourceMap.of({"events": events}))
    np.testing.assert_allclose(recording.gaze[Agent.PARTNER].direction, [(0, 1, 0)] * 50, atol=1e-9)
    (event,) = recording.events
    assert (event.stamp_ns, event.object_id, event.duration_ns) == (S + 5, "cup", S // 2)


def test_a_ros1_bag_without_its_end_names_the_repair(ros1_bag, tmp_path):
    (tmp_path / "cut.bag").write_bytes(ros1_bag.read_bytes()[:5000])
    assert "`rosbag reindex`" in refusal("info", tmp_path / "cut.bag")


def gaze_message(bag, stamp_ns):
    return bag.make("Vector3Stamped", bag.header(stamp_ns), bag.make("Vector3", 1, 0, 0))


def test_a_schema_of_unknown_encoding_costs_only_its_own_topic(tmp_path):
    maker, kind = OtherBag(tmp_path / "unused"), "geometry_msgs/msg/Vector3Stamped"
    with (tmp_path / "a.mcap").open("wb") as file:
        writer = McapWriter(file)
        writer.start(profile="ros2")
        odd = writer.register_channel(
            "/odd", "cdr", writer.register_schema("a/msg/B", "unknown", b"")
        )
        gaze = writer.register_channel(
            "/self/gaze", "cdr", writer.register_schema(kind, "unknown", b"")
        )
        writer.add_message(odd, S, b"\0\1\0\0", S)
        for at in range(S, 2 * S, S // 10):
            writer.add_message(
                gaze, at, bytes(maker.store.serialize_cdr(gaze_message(maker, at), kind)), at
            )
        writer.finish()
    found = info(tmp_path / "a.mcap")
    assert found["gaze"]["self"]["samples"] == 10
    assert "skipped /odd (a/msg/B)" in found["notes"][0]


def test_compressed_messages_are_read_without_the_metadata_that_says_so(tmp_path):
    bag = OtherBag(tmp_path / "a")
    bag._writer.set_compression(rosbag2.CompressionMode.MESSAGE, rosbag2.CompressionFormat.ZSTD)
    with bag:
        for at in range(S, 2 * S, S // 10):
            bag.write("/self/gaze", at, gaze_message(bag, at))
    (tmp_path / "a" / "metadata.yaml").unlink()
    assert info(tmp_path / "a")["gaze"]["self"]["samples"] == 10
