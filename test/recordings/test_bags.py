"""Bags of this package's own messages: written, read, and damaged."""

import ctypes
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Writer
from support.cli import hri_aif, refusal
from support.data import public_data
from support.recordings import OtherBag, S, assert_same, info, session, stream

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.messages import encode_gaze, topics
from hri_active_inference.messages.layouts import own_store
from hri_active_inference.recordings import (
    Bag,
    BagWriter,
    Recording,
    SourceMap,
    read_bag,
    write_bag,
)
from hri_active_inference.values import Agent

GAZE = topics.TOPICS["self/gaze"].msgtype
SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture(params=["mcap", "sqlite3"])
def storage(request):
    return request.param


@pytest.fixture
def bag(tmp_path, storage):
    write_bag(tmp_path / "bag", session(), storage)
    return tmp_path / "bag"


def storage_file(bag):
    return next(file for file in bag.iterdir() if file.suffix != ".yaml")


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def gaze_bag(path, streams, storage="mcap"):
    with BagWriter(path, storage) as writer:
        for topic, samples in streams.items():
            for stamp_ns, raw in zip(samples.stamp_ns, encode_gaze(samples), strict=True):
                writer.write(topic, stamp_ns, raw, GAZE)
    return path


def test_a_recording_comes_back_from_its_folder_and_from_its_bare_file(bag):
    assert_same(read_bag(bag), session())
    assert_same(read_bag(storage_file(bag)), session())


def test_a_bag_of_the_first_release_opens_whole():
    found = read_bag(SAMPLES / "bag_v1")
    assert_same(replace(found, gaze={}), replace(session(10), gaze={}))
    assert found.gaze[Agent.SELF].valid.tolist() == [True] * 5 + [False] * 3 + [True] * 2
    assert list(found.gaze[Agent.SELF].channels()) == ["direction", "hand_position"]


def test_a_live_recording_of_the_first_release_gives_the_decisions_that_it_gave(tmp_path):
    """The demo's simulated session, beside the table that that release's `evaluate` wrote."""
    hri_aif("evaluate", SAMPLES / "live_v1", "--out", tmp_path, "--no-report")
    now, then = (pd.read_csv(f) for f in (tmp_path / "decisions.csv", SAMPLES / "live_v1.csv"))
    pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-5)
    assert then.action.any()
    assert set(now.live_match) == {"measured_again"}  # the node had gaze from before the bag


def test_a_bag_of_version_2_opens_whole_and_gives_the_decisions_that_it_gave(tmp_path):
    """A simulated table, as its scene saw it."""
    found = read_bag(SAMPLES / "table_v2")
    kinds = {type(value).__name__ for value in found.other_inputs}
    assert kinds >= {"Look", "Claim", "TouchSensing", "TrustUpdate", "Reach", "Settings", "Glance"}
    assert found.gaze[Agent.PARTNER].axes.name == "FRAME"
    assert all(event.instance_id for event in found.events)
    hri_aif("evaluate", SAMPLES / "table_v2", "--out", tmp_path, "--no-report")
    now, then = (pd.read_csv(f) for f in (tmp_path / "decisions.csv", SAMPLES / "table_v2.csv"))
    pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-5)
    assert then.action.any()


def test_rosbags_alone_decodes_it_in_stamp_order(bag):
    with AnyReader([bag]) as reader:
        found = [(t, reader.deserialize(raw, c.msgtype)) for c, t, raw in reader.messages()]
    assert len(found) == 404
    assert all(t == m.header.stamp.sec * S + m.header.stamp.nanosec for t, m in found)
    with Bag(bag) as opened:
        written = [time_ns for _, time_ns, _ in opened.messages(opened.topics)]
    assert written == sorted(written)


def test_its_metadata_is_what_every_distro_since_humble_parses(bag):
    facts = yaml.safe_load((bag / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert facts["version"] == 8
    for entry in facts["topics_with_message_count"]:
        topic = entry["topic_metadata"]
        (qos,) = yaml.safe_load(topic["offered_qos_profiles"])  # a string, with numbers as enums
        assert (qos["reliability"], qos["durability"]) == (1, 1 if "sett" in topic["name"] else 2)
        assert topic["type_description_hash"] == own_store().hash_rihs01(topic["type"])


def test_type_hashes_are_those_that_ros_generates():
    pytest.importorskip("rclpy")
    for msgtype in {t.msgtype for t in topics.TOPICS.values() if t.msgtype.startswith("hri_")}:
        kind = getattr(import_module("hri_active_inference.msg"), msgtype.rpartition("/")[2])
        assert generated_hash(kind) == own_store().hash_rihs01(msgtype)


def generated_hash(kind):
    """Calls `get_type_hash_func`, the fourth member of a rosidl_message_type_support_t."""
    type(kind).__import_type_support__()
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    support = pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(type(kind)._TYPE_SUPPORT, None)
    function = (ctypes.c_void_p * 4).from_address(support)[3]
    address = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(function)(support)
    return "RIHS01_" + ctypes.string_at(address + 1, 32).hex()


@pytest.mark.parametrize("touches", [None, []])
def test_no_touches_differs_from_no_record_of_touches(tmp_path, storage, touches):
    write_bag(tmp_path / "bag", replace(session(), touches=touches), storage)
    assert read_bag(tmp_path / "bag").touches == touches


def test_writing_never_overwrites_and_leaves_nothing_half_done(bag, tmp_path):
    before = contents(bag)
    with pytest.raises(HriError, match="exists already"):
        write_bag(bag, session())
    with pytest.raises(HriError, match="exists already"):
        BagWriter(bag)
    with pytest.raises(HriError, match="after 0"):
        write_bag(tmp_path / "zero", Recording({Agent.SELF: stream(start_ns=0)}))
    unwritable = replace(session().events[0], stamp_ns=2 * S, prior="high")
    with pytest.raises(ValueError, match="high"):
        write_bag(tmp_path / "half", replace(session(), events=[*session().events, unwritable]))
    assert contents(bag) == before
    assert list(tmp_path.iterdir()) == [bag]


def test_a_folder_name_may_hold_what_a_uri_would_escape(bag, tmp_path):
    assert_same(read_bag(bag.rename(tmp_path / "50%25 #1 ä")), session())


@pytest.mark.parametrize(
    ("name", "count"),
    {
        **{"talker_sqlite3": 20, "talker_mcap": 20, "cdr_sqlite3": 7, "cdr_mcap": 7},
        **{"split_sqlite3": 6074, "zstd_sqlite3": 6, "zstd_mcap": 6},
        **{"hri_one_person": 432, "hri_two_people": 4257},
    }.items(),
)
def test_public_bags_give_their_true_count_with_or_without_metadata(tmp_path, name, count):
    folder = public_data(f"rosbag2/{name}")
    assert info(folder)["messages"] == count
    bare = shutil.copytree(folder, tmp_path / name, ignore=shutil.ignore_patterns("*.yaml"))
    before = contents(bare)
    with Bag(bare) as opened:
        assert sum(1 for _ in opened.messages(opened.topics)) == count
        assert "ros2 bag reindex" in opened.notes[0]
    assert contents(bare) == before


def test_a_humble_bag_needs_no_definitions_and_unknown_topics_are_named(tmp_path):
    write_bag(tmp_path / "bag", session(), "sqlite3")
    with closing(sqlite3.connect(storage_file(tmp_path / "bag"))) as database:
        database.executescript(
            "DROP TABLE message_definitions;"
            "INSERT INTO topics VALUES (99, '/odd', 'lab/msg/Odd', 'cdr', '', '');"
            "INSERT INTO messages (topic_id, timestamp, data) VALUES (99, 5, x'0001000007');"
        )
    found = read_bag(tmp_path / "bag")
    assert_same(found, session())
    assert "/odd (lab/msg/Odd)" in found.notes[0]


def test_messages_that_are_compressed_one_by_one(tmp_path):
    writer = Writer(tmp_path / "bag", version=9)
    writer.set_compression(CompressionMode.MESSAGE, CompressionFormat.ZSTD)
    with writer:
        topic = writer.add_connection("/self/gaze", GAZE, typestore=own_store())
        for number, raw in enumerate(encode_gaze(stream())):
            writer.write(topic, number, raw)
    assert_same(read_bag(tmp_path / "bag"), Recording({Agent.SELF: stream()}))


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.9])
def test_a_truncated_bag_is_refused_by_name(bag, share):
    file = storage_file(bag)
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    for path in (bag, file):
        with pytest.raises(HriError, match=r"bag.*(damaged|cut short)"):
            read_bag(path)
    assert str(bag) in refusal("info", bag)


def test_one_changed_byte_in_an_mcap_chunk_is_noticed(tmp_path):
    write_bag(tmp_path / "bag", session())
    data = bytearray((file := storage_file(tmp_path / "bag")).read_bytes())
    data[len(data) // 3] ^= 1
    file.write_bytes(data)
    with pytest.raises(HriError, match="damaged"):
        read_bag(tmp_path / "bag")


def test_gaze_that_was_never_stamped_can_be_read_by_bag_time(tmp_path):
    unstamped = replace(stream(), stamp_ns=np.zeros(200, np.int64))
    with BagWriter(bag := tmp_path / "bag") as writer:
        for time_ns, raw in zip(stream().stamp_ns, encode_gaze(unstamped), strict=True):
            writer.write("self/gaze", time_ns, raw)
    with pytest.raises(HriError, match="time: bag_time"):
        read_bag(bag)
    mapping = SourceMap.of({"self": {"topic": "self/gaze", "time": "bag_time"}})
    assert_same(read_bag(bag, mapping), Recording({Agent.SELF: stream()}))


def test_lost_messages_a_lost_file_and_broken_metadata_are_refused(tmp_path):
    write_bag(bag := tmp_path / "bag", session(), "sqlite3")
    with closing(sqlite3.connect(storage_file(bag))) as database:
        database.executescript("DELETE FROM messages WHERE id > 400")
    with pytest.raises(HriError, match="400 of 404"):
        read_bag(bag)
    storage_file(bag).unlink()
    with pytest.raises(HriError, match=r"bag\.db3, which is missing"):
        read_bag(bag)
    (bag / "metadata.yaml").write_text("a: [")
    with pytest.raises(HriError, match=r"metadata\.yaml is damaged"):
        read_bag(bag)


def test_a_killed_writer_leaves_what_it_had_flushed(tmp_path):
    program = """
import os, sys, numpy as np
from hri_active_inference.gaze import GazeStream
from hri_active_inference.messages import encode_gaze
from hri_active_inference.recordings import BagWriter, read_bag
for storage in ("mcap", "sqlite3"):
    writer = BagWriter(f"{sys.argv[1]}/{storage}", storage).__enter__()
    for n, raw in enumerate(encode_gaze(GazeStream(np.arange(1, 151), np.ones((150, 3)))), 1):
        writer.write("self/gaze", n, raw)
        if n == 100:  # rosbag2 commits to sqlite3 as it goes
            writer.flush() if storage == "mcap" else writer._writer.storage.conn.commit()
read_bag(sys.argv[1] + "/mcap")
os._exit("pandas" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)
    with (tmp_path / "mcap" / "mcap.mcap").open("ab") as file:
        file.write(b"\x06\xff\x01\0\0\0\0\0\0half a chunk")
    for storage in ("mcap", "sqlite3"):
        before = contents(tmp_path / storage)
        found = read_bag(tmp_path / storage)
        assert len(found.gaze[Agent.SELF]) >= 100
        assert "killed" in found.notes[0]
        assert contents(tmp_path / storage) == before


def test_messages_still_in_a_write_ahead_log_are_read(tmp_path):
    write_bag(tmp_path / "live", Recording({Agent.SELF: stream(10)}), "sqlite3")
    with closing(sqlite3.connect(tmp_path / "live" / "live.db3")) as database:
        database.executescript(
            "PRAGMA journal_mode = WAL; INSERT INTO messages (topic_id, timestamp, data) "
            "SELECT topic_id, timestamp, data FROM messages"
        )
        shutil.copytree(
            tmp_path / "live", tmp_path / "left", ignore=shutil.ignore_patterns("*.yaml")
        )
    assert len(read_bag(tmp_path / "left").gaze[Agent.SELF]) == 20


def test_a_recorded_loop_is_refused_but_a_late_sample_is_sorted_in(tmp_path, storage):
    looped = GazeStream.concatenate([stream(300), stream(300)])
    with pytest.raises(HriError, match=r"loop: .*self/gaze jump back .* message 301"):
        read_bag(gaze_bag(tmp_path / "loop", {"self/gaze": looped}, storage))
    late = stream(300)[np.roll(np.arange(300), -1)]
    found = read_bag(gaze_bag(tmp_path / "late", {"self/gaze": late}, storage))
    assert_same(found, Recording({Agent.SELF: stream(300)}))


def test_samples_from_before_the_clock_started_are_dropped_with_a_note(tmp_path):
    found = read_bag(gaze_bag(tmp_path / "bag", {"self/gaze": stream(9, start_ns=0)}))
    assert len(found.gaze[Agent.SELF]) == 8
    assert "dropped 1 samples" in found.notes[0]


def test_topics_are_found_in_a_namespace_and_two_namespaces_are_ambiguous(tmp_path):
    names = [f"/{robot}/{side}/gaze" for robot in "ab" for side in ("self", "partner")]
    streams = {name: stream(10 + index) for index, name in enumerate(names)}
    one = gaze_bag(tmp_path / "one", dict(list(streams.items())[:2]))
    assert list(map(len, read_bag(one).gaze.values())) == [10, 11]
    two = gaze_bag(tmp_path / "two", streams)
    with pytest.raises(HriError, match="could be /a/self/gaze or /b/self/gaze"):
        read_bag(two)
    assert list(map(len, read_bag(two, {"self/gaze": "b/self/gaze"}).gaze.values())) == [12, 13]


def test_whose_gaze_a_topic_of_another_name_holds_is_never_guessed(tmp_path):
    bag = gaze_bag(tmp_path / "bag", {"/eyes": stream()})
    with pytest.raises(HriError, match="--topic self/gaze=/eyes"):
        read_bag(bag)
    assert list(info(bag, "--topic", "partner/gaze=/eyes")["gaze"]) == ["partner"]
    assert "it has /eyes" in refusal("info", bag, "--topic", "self/gaze=/eye")
    assert "not an input" in refusal("info", bag, "--topic", "gaze=/eyes")


def test_a_gaze_of_another_definition_needs_a_mapping(tmp_path):
    definition = "std_msgs/Header header\ngeometry_msgs/Vector3 ray"
    with OtherBag(bag := tmp_path / "old", {GAZE: definition}) as other:
        ray = other.make("Vector3", 0, 1, 0)
        other.write("/self/gaze", S, other.make(GAZE, other.header(S), ray))
    with pytest.raises(HriError, match=r"old: /self/gaze holds .* differs .* --map"):
        read_bag(bag)
    (tmp_path / "map").write_text("self: {topic: /self/gaze, direction: ray, axes: ros}")
    assert info(bag, "--map", tmp_path / "map")["gaze"]["self"]["invalid_share"] == 0


def test_what_is_no_bag_or_holds_no_input_is_refused(tmp_path):
    with pytest.raises(HriError, match="no such bag"):
        read_bag(tmp_path / "absent")
    with pytest.raises(HriError, match="not a rosbag2"):
        read_bag(tmp_path)
    with BagWriter(tmp_path / "empty"):
        pass
    assert info(tmp_path / "empty")["messages"] == 0
    with pytest.raises(HriError, match="holds no gaze"):
        read_bag(tmp_path / "empty")
