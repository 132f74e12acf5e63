"""Gaze of version 1 is in own axes, whatever its frame. The sample is simulated, and both it and
its synchrony were written by the release that had version 1."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.cli import hri_aif
from support.recordings import stream

from hri_active_inference.gaze import GazeAxes, GazeStream
from hri_active_inference.messages import decode_gaze, encode_gaze
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.recordings import Bag, Recording, SourceMap, read_bag, write_bag
from hri_active_inference.synchrony import sliding_streams
from hri_active_inference.values import Agent

SAMPLE = Path(__file__).parent / "samples" / "gaze_v1"
RELEASED = json.loads(SAMPLE.with_name("gaze_v1_synchrony.json").read_text())
BY_BAG_TIME = SourceMap.model_validate(
    {agent.value: {"topic": f"/{agent.value}/gaze", "time": "bag_time"} for agent in Agent}
)


def assert_as_released(gaze):
    found = sliding_streams(gaze[Agent.SELF], gaze[Agent.PARTNER], SynchronyParameters(hop_s=0.5))
    known = np.isfinite(found.value)
    for name, values in RELEASED.items():  # the kernels' rounding differs between processors
        assert getattr(found, name)[known] == pytest.approx(values, rel=1e-5)


def stored(topic):
    with Bag(SAMPLE) as bag:
        return [raw for _, _, raw in bag.messages([topic])]


def test_it_gives_the_released_synchrony_also_after_an_import(tmp_path):
    hri_aif("import", SAMPLE, "--out", tmp_path / "again")
    for path in (SAMPLE, tmp_path / "again"):
        gaze = read_bag(path).gaze
        assert {(s.frame_id, s.axes) for s in gaze.values()} == {("odom", GazeAxes.OWN)}
        assert_as_released(gaze)


def test_taken_for_true_rays_it_would_give_another():
    gaze = {a: replace(s, axes=GazeAxes.UNSPECIFIED) for a, s in read_bag(SAMPLE).gaze.items()}
    with pytest.raises(AssertionError):
        assert_as_released(gaze)


@pytest.mark.parametrize("mapping", [None, BY_BAG_TIME])
def test_it_is_told_apart_in_a_bag_with_no_definitions(tmp_path, mapping):
    path = shutil.copytree(SAMPLE, tmp_path / "bag")
    with closing(sqlite3.connect(next(path.glob("*.db3")))) as database:
        database.executescript("DROP TABLE message_definitions")
    assert_as_released(read_bag(path, mapping).gaze)


@pytest.mark.parametrize("padding", [b"", b"\1", b"\1\0\0", b"\0\0\1"])
def test_padding_is_not_taken_for_a_field(padding):
    assert decode_gaze([stored("/self/gaze")[0] + padding]).axes is GazeAxes.OWN


@pytest.mark.parametrize("mapping", [None, SourceMap(partner=BY_BAG_TIME.partner)])
def test_each_sample_keeps_its_frame_and_axes_through_a_bag(tmp_path, mapping):
    frames = [("", GazeAxes.UNSPECIFIED), ("odom", GazeAxes.OWN), ("odom", GazeAxes.FRAME)]
    frames.append(("room", GazeAxes.FRAME))
    sent = GazeStream.concatenate(
        [
            replace(stream()[50 * n : 50 * n + 50], frame_id=frame_id, axes=axes)
            for n, (frame_id, axes) in enumerate(frames)
        ]
    )
    write_bag(tmp_path / "bag", Recording(gaze={Agent.PARTNER: sent}))
    (found,) = read_bag(tmp_path / "bag", mapping).gaze.values()
    assert [(run.frame_id, run.axes, len(run)) for run in found.runs()] == [
        (*f, 50) for f in frames
    ]
    assert (found.frame_id, found.axes) == frames[-1]


@pytest.mark.parametrize("rewritten", [False, True])
def test_played_to_a_live_node_it_gives_the_released_synchrony(graph, rewritten):
    from rosgraph_msgs.msg import Clock

    from hri_active_inference.nodes.common import wire

    node = graph.start("synchrony", {"use_sim_time": True, "lossless": True, "hop_s": 0.5})
    clock, windows = graph.publisher("/clock", Clock, wire.RELIABLE), graph.values("synchrony")
    outputs = {topic: graph.publisher(topic) for topic in ("/self/gaze", "/partner/gaze")}

    def at(stamp_ns, condition, what):
        graph.wait(lambda: clock.publish(Clock(clock=wire.time(stamp_ns))) or condition(), what)

    graph.wait_active(node)
    graph.wait_heard(node, "synchrony")
    at(700_000_000, lambda: windows, "a first window")
    for topic, output in outputs.items():
        graph.wait(output.get_subscription_count, "the node to listen")
        messages = stored(topic)
        for raw in encode_gaze(decode_gaze(messages)) if rewritten else messages:
            output.publish(raw)
        assert output.wait_for_all_acked()
    for end_ns in RELEASED["end_ns"]:
        at(end_ns + 100_000_000, lambda end_ns=end_ns: windows[-1].end_ns == end_ns, "a window")
    values = [window.value for window in windows if window.end_ns in RELEASED["end_ns"]]
    assert values == pytest.approx(RELEASED["value"], rel=1e-5)
