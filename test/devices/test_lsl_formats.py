"""The parts of the LSL bridge that need no network."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.data import ROOT
from support.gaze_pairs import SECOND, viewer
from support.headset import SOURCES
from support.published_gaze import assert_same_synchrony_live_and_from_a_bag

from hri_active_inference.devices.lsl.channels import LABELS, GazeChannels
from hri_active_inference.devices.lsl.markers import dump_marker, parse_marker
from hri_active_inference.errors import HriError
from hri_active_inference.gaze.stream import HEAD_FRAME
from hri_active_inference.geometry import axes
from hri_active_inference.messages import encode_gaze
from hri_active_inference.parameters.devices import LslParameters
from hri_active_inference.values import ObjectEvent, Pose

EVENT = {"type": "event", "event_id": "e", "object_id": "cup", "duration_s": 2}
numbers = st.floats(-10, 10)


def parsed(**fields):
    return parse_marker(json.dumps(fields).encode(), 5)


@given(
    position=st.tuples(numbers, numbers, numbers),
    orientation=st.tuples(numbers, numbers, numbers, numbers),
    prior=st.none() | st.floats(0, 1),
    labels=st.dictionaries(st.text(), st.text(), max_size=3),
    convention=st.sampled_from(["ros", "unity"]),
)
def test_an_event_comes_back_whole(position, orientation, prior, labels, convention):
    pose = Pose("table", position, orientation)
    event = ObjectEvent(5, "e", "cüp", 2_500_000_000, pose, prior, ("red",), labels)
    assert parse_marker(dump_marker(event, convention).encode(), 5) == event


def test_a_streams_gaze_gives_the_same_synchrony_live_and_from_a_bag(tmp_path):
    sent = viewer(1, 12, delay=0.1, noise=1, start_ns=SECOND)
    rows = axes.from_ros(sent.direction, "unity")
    rows[300:320] = -1  # a blink
    read = GazeChannels(LABELS["direction"], "unity", LslParameters())
    messages = list(encode_gaze(read(sent.stamp_ns, rows, HEAD_FRAME)))
    found = assert_same_synchrony_live_and_from_a_bag(
        tmp_path / "bag", messages, arrangement="side_by_side"
    )
    assert np.nanmean(found.value) > 0.9


def test_a_unity_position_to_the_right_has_negative_y():
    event = parsed(**EVENT, frame_id="room", axes="unity", position=[1, 2, 3])
    assert event.pose.position == (3, -1, 2)


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (EVENT | {"duration_s": 0}, "duration_s"),
        (EVENT | {"duration_s": float("nan")}, "duration_s"),
        (EVENT | {"objectid": "x"}, "objectid"),
        (EVENT | {"object_id": "x" * 70_000}, "at most 65,536 bytes"),
        ({"type": "touch", "who": "robot"}, "who: .*'self' or 'partner'"),
        ({"who": "self"}, "'type'"),
    ],
)
def test_a_bad_marker_is_refused_by_cause(fields, text):
    with pytest.raises(HriError, match=text):
        parsed(**fields)


@given(st.binary())
def test_any_other_marker_is_refused(text):
    with pytest.raises(HriError, match="no event or touch"):
        parse_marker(text, 5)


def test_another_makes_stream_is_read_by_its_settings():
    parameters = LslParameters(
        lsl_direction_channels=["1", "Y", "3"], lsl_axes="sranipal", lsl_valid_channel="confidence"
    )
    rows = np.array(
        [[1, 3, 0, 4], [1, -1, -1, -1], [1, 0, 0, 0], [0.2, 0, 0, 1], [np.nan, 0, 0, 1]]
    )
    gaze = GazeChannels(["Confidence", "", "y", ""], "", parameters)(np.arange(5), rows, "")
    assert gaze.valid.tolist() == [True, False, False, False, False]
    assert gaze.direction[0] == pytest.approx([0.8, 0.6, 0])


def test_channels_and_axes_are_never_guessed():
    with pytest.raises(HriError, match="no channel 'direction_x', only a, 1, c"):
        GazeChannels(["a", "", "c"], "", LslParameters())
    with pytest.raises(HriError, match="set lsl_axes"):
        GazeChannels(["direction_x", "direction_y", "direction_z"], "", LslParameters())


def test_nothing_is_sent_unasked_and_one_stream_is_not_both_partners():
    assert LslParameters().lsl_send == []
    with pytest.raises(HriError, match="name@host"):
        LslParameters(lsl_self_stream="eyes", lsl_partner_stream="eyes")


def test_the_unity_sample_compiles(tmp_path):
    if not shutil.which("mcs"):
        pytest.skip("needs Mono's C# compiler, mcs")
    options = ["-target:library", "-warnaserror", "-nowarn:626", f"-out:{tmp_path}/sample.dll"]
    sources = [*ROOT.glob("unity/*.cs"), *SOURCES.glob("*.cs")]
    run = subprocess.run(["mcs", *options, *sources], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
