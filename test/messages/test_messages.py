"""Every value survives real serialisation, by rclpy and by rosbags, and each reads the other."""

import re
from math import nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.messages import (
    decode,
    decode_gaze,
    encode,
    encode_gaze,
    nanoseconds,
    topics,
)
from hri_active_inference.messages.layouts import own_store
from hri_active_inference.resources import MESSAGE_DIR
from hri_active_inference.synchrony import Status, Window
from hri_active_inference.values import (
    Action,
    Agent,
    Answer,
    ChangeKind,
    Claim,
    Glance,
    Hands,
    Intention,
    Look,
    ObjectChange,
    ObjectEvent,
    ObjectState,
    Outcome,
    Pose,
    Purpose,
    Reach,
    ReachState,
    SceneObject,
    SceneObjects,
    Settings,
    Touch,
    TouchSensing,
    TrustUpdate,
)

serialization = pytest.importorskip("rclpy.serialization", reason="needs ROS 2")
wire = pytest.importorskip("hri_active_inference.nodes.common.wire")

OWN = "hri_active_inference/msg/"
STORE = own_store()
STAMP = 1_798_917_294_543_116_347
# Integers and NumPy scalars stand where floats belong.
POSE = Pose("table", (0, np.float32(0.5), 1), (0, 0, 0, 1))
VALUES = [
    ObjectEvent(STAMP, "é1", "cup", 3 * 10**9, POSE, 0, ("red",), {"difficulty": "hard"}),
    ObjectEvent(np.int64(STAMP), "e2", "cup", 1),
    Touch(STAMP, "e1", Agent.PARTNER),
    Touch(STAMP, "", None),
    Reach(STAMP, "e1", ReachState.FAILED, "out of reach"),
    Settings(STAMP, "inference", 2, "p1", {"gamma0": 0.5}, "{}"),
    Intention(
        *(STAMP, "e1", "cup", POSE, Action.LEAVE, Action.TOUCH, "guard", 1, np.float32(0.5)),
        *((0, -1), 1, 0, None, np.True_, np.int64(2), STAMP, STAMP + 1, 3),
    ),
    Outcome(STAMP, "e1", "cup", "p1", np.True_, 0, 1, 2, 1, True, "touched", {"q": 1}, 1),
    ObjectEvent(STAMP, "e3", "cup", 1, instance_id="cup 7", rank=1, last_rank=2),
    TouchSensing(STAMP, "scene", True, 5, Hands.BUSY),
    Answer(STAMP, "x_human", "ann", "trust", "Did you trust them?", "5", 5),
    Look(STAMP, Agent.PARTNER, "cup", "cup 7", 5),
    Glance(STAMP, Purpose.BID, "cup", "cup 7", ("cup 8",), 5),
    Claim(STAMP, "e3", 0.75, True),
    ObjectChange(STAMP, "e3", ChangeKind.GONE),
    TrustUpdate(STAMP, "p1", 2, 0.5),
    SceneObjects(
        STAMP, (SceneObject("cup 7", "cup", Pose(), (1, 2, 3), ObjectState.HELD, 1),), "a"
    ),
]


def in_rclpy(value):
    kind = wire.message_class(topics.OF_VALUE[type(value)].msgtype)
    return serialization.deserialize_message(encode(value), kind)


def through_rclpy(value):
    return decode(type(value), serialization.serialize_message(in_rclpy(value)))


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_a_value_survives_rclpys_reading_and_writing(value):
    assert through_rclpy(value) == value


def test_rclpy_finds_each_part_in_the_field_of_its_name():
    event, intention = in_rclpy(VALUES[0]), in_rclpy(VALUES[6])
    assert (nanoseconds(event.header.stamp), event.header.frame_id) == (STAMP, "table")
    assert (event.event_id, event.pose.position.y, event.duration.sec) == ("é1", 0.5, 3)
    assert (event.has_prior, event.features, event.labels[0].value) == (True, ["red"], "hard")
    assert (intention.action, intention.model_action) == (intention.LEAVE, intention.TOUCH)
    assert (nanoseconds(intention.window_end), intention.free_energy[1]) == (0, -1)
    assert in_rclpy(VALUES[2]).who == in_rclpy(VALUES[2]).PARTNER


def test_text_that_is_not_utf8_is_refused_by_its_topic():
    raw = encode(Touch(STAMP, "e1", Agent.SELF))
    assert decode(Touch, raw).event_id == "e1"
    with pytest.raises(HriError, match="on touches"):
        decode(Touch, raw.replace(b"e1", b"\xe91"))


def test_unknown_synchrony_stays_nan():
    window = Window(1, 2, 3, 4, Status.FROZEN)
    assert repr(through_rclpy(window)) == repr(window)


@pytest.mark.parametrize(
    ("message", "enum"),
    [
        ("Intention", Action),
        ("Reach", ReachState),
        ("Glance", Purpose),
        ("Synchrony", Status),
        ("TouchSensing", Hands),
        ("ObjectChange", ChangeKind),
        ("SceneObject", ObjectState),
    ],
)
def test_enums_match_the_message_constants(message, enum):
    assert {name: value for name, _, value in STORE.fielddefs[OWN + message][0]} == {
        member.name: member.value for member in enum
    }


@pytest.mark.parametrize("path", sorted(MESSAGE_DIR.glob("*.msg")), ids=lambda path: path.stem)
def test_every_field_is_documented(path):
    lines = path.read_text("utf-8").splitlines()
    assert [line for line in lines if re.fullmatch(r"[^#]+", line)] == []


vectors = arrays(float, (5, 3), elements=st.floats(0.1, 2) | st.just(nan))


@given(st.text("abé_/", max_size=20), vectors, vectors, st.booleans())
def test_bulk_gaze_agrees_with_rclpy_and_with_either_byte_order(frame, direction, hand, little):
    stream = GazeStream(STAMP + np.arange(5), direction, hand_position=hand, frame_id=frame)
    kind = wire.message_class(OWN + "Gaze")
    messages = [serialization.deserialize_message(raw, kind) for raw in encode_gaze(stream)]
    assert [message.valid for message in messages] == stream.valid.tolist()
    assert {message.header.frame_id for message in messages} == {frame}

    raws = [serialization.serialize_message(message) for message in messages]
    other = STORE.deserialize_cdr(raws[2], OWN + "Gaze")
    other.header.frame_id += "longer"
    raws[2] = bytes(STORE.serialize_cdr(other, OWN + "Gaze", little_endian=little))
    back = decode_gaze(raws)
    np.testing.assert_array_equal(back.stamp_ns, stream.stamp_ns)
    for name in ("direction", "hand_position", "origin"):
        sent = stream.channel(name)
        expected = np.where(np.isnan(sent).any(axis=1, keepdims=True), nan, sent)
        np.testing.assert_array_equal(back.channel(name), expected)


@pytest.mark.parametrize("length", [0, 3, 15, 100])
def test_a_cut_gaze_message_is_refused(length):
    (raw,) = encode_gaze(GazeStream(np.array([1]), np.ones((1, 3))))
    with pytest.raises(HriError, match="cut short"):
        decode_gaze([raw[:length]])
