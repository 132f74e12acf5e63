"""Real liblsl, real nodes and `hri-aif stream`, each test in a network namespace of its own."""

import json
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
import pytest
from support.data import DATA
from support.headset import STREAM, StandInHeadset, made_up_rows, recorded_rows, streaming
from support.namespace import in_network_namespace

from hri_active_inference.messages import decode_gaze, encode
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import Status
from hri_active_inference.values import Action, Agent, ObjectEvent

if not all(map(find_spec, ["pylsl", "openvr", "rclpy"])):
    pytest.skip("needs ROS 2 and the vive extra", allow_module_level=True)

# Where the kernel allows it, a sender gets a clock of its own, as on another computer.
OTHER_CLOCK = ["unshare", "--time", "--monotonic=5000"]


def raw_gaze(graph, topic):
    heard = []
    graph.subscribe(topic, heard.append, raw=True)
    return heard


def outlet(name, source_id, channels=3, kind="double64"):
    import pylsl

    return pylsl.StreamOutlet(pylsl.StreamInfo(name, "Gaze", channels, 0, kind, source_id))


def inlets(count):
    """Everything that the bridge offers, by name."""
    import pylsl

    streams = pylsl.resolve_bypred("starts-with(name,'hri_aif_')", count, timeout=60)
    opened = {
        stream.name().removeprefix("hri_aif_"): pylsl.StreamInlet(stream) for stream in streams
    }
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(lambda inlet: inlet.open_stream(60), opened.values()))
    return opened


def pulled(graph, opened):
    graph.wait(opened.samples_available, "an LSL sample")
    return opened.pull_sample(0)


@in_network_namespace
def test_the_whole_way_from_sranipal_to_an_intention(graph, tmp_path):
    if (DATA / "vive-eyedentify").exists():
        rows = np.tile(recorded_rows("TESTNA01_360VR_Fist3"), (20, 1))
        rows[0, 0], rows[:, 1], rows[:, 2] = 8, np.arange(len(rows)), np.cumsum(rows[:, 0])
    else:  # this test is too important to skip
        rows = made_up_rows(30_000)
    own, partner = headsets = [StandInHeadset(tmp_path / name) for name in ("own", "partner")]
    start_s = time.time()
    for headset in headsets:
        headset.play(rows)
        headset.tell(start_s=start_s)
    settings = {"arrangement": "side_by_side", "window_s": 1.0, "gaze_allowance_s": 0.5}
    settings |= {"lsl_self_stream": "own", "lsl_partner_stream": "partner"}
    nodes = {name: graph.start(name, settings) for name in ("lsl", "synchrony", "inference")}
    windows, intentions = graph.values("synchrony"), graph.values("intentions")
    gaze, send_event = raw_gaze(graph, "partner/gaze"), graph.sender("object_events")
    other_clock = OTHER_CLOCK if subprocess.run([*OTHER_CLOCK, "true"]).returncode == 0 else []

    with streaming(own, "own") as first, streaming(partner, "partner", other_clock) as second:
        graph.wait_active(*nodes.values())
        graph.wait_heard(nodes["inference"], "intentions")
        graph.wait(lambda: sum(w.status is Status.OK for w in windows) > 10, "synchrony")
        assert np.nanmedian([window.value for window in windows]) > 0.8  # the same eyes, twice
        assert 0 < graph.now_ns() - decode_gaze(gaze[-1:]).stamp_ns[0] < to_ns(2)

        send_event(ObjectEvent(graph.now_ns(), "e1", "cup", to_ns(600), prior=0.9))
        graph.wait(lambda: intentions, "an intention")
        assert intentions[0].action is Action.TOUCH
        assert intentions[0].synchrony > 0.5

        partner.tell(unplugged=1)
        graph.wait(lambda: len(intentions) > 1, "the withdrawal")
        assert intentions[1].action is Action.WITHDRAW
        assert not decode_gaze(gaze[-3:]).valid.any()
        partner.tell(unplugged=0)
        graph.wait(lambda: gaze and decode_gaze(gaze[-1:]).valid.all(), "gaze to come back")

        first.send_signal(signal.SIGINT)
        second.send_signal(signal.SIGTERM)
        assert (first.wait(30), second.wait(30)) == (0, 0)
    for headset in headsets:
        log = (headset.folder / "log").read_text()
        assert log.index("Waiting for valid gaze") < log.index("Ready")
        assert "Traceback" not in log
        assert headset.calls[-2:] == ["Release", "Cleanup"]


@in_network_namespace
def test_stream_says_in_one_line_that_steamvr_was_never_set_up(tmp_path):
    environment = os.environ | {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    run = subprocess.run(STREAM, env=environment, capture_output=True, text=True, timeout=60)
    assert run.returncode == 1
    assert run.stderr.splitlines()[-1] == (
        "Error: SteamVR error 110 (InitError_Init_PathRegistryNotFound); "
        "install SteamVR and run it once"
    )
    assert "Traceback" not in run.stderr


@in_network_namespace
def test_the_bridge_in_and_out(graph):
    import pylsl

    layout = {"lsl_direction_channels": ["0", "1", "2"], "lsl_axes": "unity"}
    settings = {
        "lsl_self_stream": "serial-1",
        "lsl_partner_stream": "serial-2",
        "lsl_trial_streams": ["trials"],
        "lsl_send": ["events", "intentions", "gamma", "self_gaze"],
        "lsl_send_axes": "unity",
    }
    bridge, inference = graph.start("lsl", layout | settings), graph.start("inference")
    unsure = graph.start("lsl", layout | {"lsl_partner_stream": "eyes"}, namespace="unsure")
    senders = {Agent.SELF: outlet("eyes", "serial-1"), Agent.PARTNER: outlet("eyes", "serial-2")}
    trials = outlet("trials", "trials", 1, "string")
    gaze = {agent: raw_gaze(graph, f"{agent.value}/gaze") for agent in Agent}
    events, touches = graph.values("object_events"), graph.values("touches")
    graph.wait_active(bridge)
    sent = inlets(4)
    assert sent.keys() == set(settings["lsl_send"])
    graph.wait_heard(bridge, "object_events", "touches", by=2)
    graph.wait_heard(bridge, "self/gaze", by=2)
    graph.wait_heard(bridge, "partner/gaze")
    graph.wait_heard(inference, "intentions", "gamma")

    def look(agent, right):
        """Four samples at once every 40 ms, stamped as they are pushed."""
        graph.wait(senders[agent].have_consumers, "the bridge to connect")
        gaze[agent].clear()
        end_s = time.monotonic() + 60
        while decode_gaze(gaze[agent]).valid.sum() < 40:
            assert time.monotonic() < end_s, bridge.log
            for _ in range(4):
                senders[agent].push_sample([right, 0, 0.8])
            graph.spin_for(0.04)
        heard = decode_gaze(gaze[agent])
        return heard[heard.valid]

    # Two trackers of one make
    for agent, right in ((Agent.SELF, 0.6), (Agent.PARTNER, -0.6)):
        heard = look(agent, right)
        assert np.allclose(heard.direction, [0.8, -right, 0])
        assert np.quantile(np.diff(heard.stamp_ns), 0.2) > to_ns(0.005)
    graph.wait(lambda: "it could be eyes@" in graph.diagnostic(unsure, "message"), "the refusal")
    rows = []

    def has_valid_gaze_come_back():
        rows.extend(sent["self_gaze"].pull_chunk(0, 10_000)[0])
        return any(not np.isnan(row[0]) for row in rows)

    graph.wait(has_valid_gaze_come_back, "self's gaze on LSL")
    assert np.nanmax(np.array(rows)[:, :3], axis=0) == pytest.approx([0.6, 0, 0.8])

    # Trials in, with their true onsets
    graph.wait(trials.have_consumers, "the bridge to connect")
    shown = {"type": "event", "event_id": "e1", "object_id": "cup", "duration_s": 600}
    before_ns, onset_s, after_ns = graph.now_ns(), pylsl.local_clock() - 0.2, graph.now_ns()
    trials.push_sample(["not JSON"])
    trials.push_sample([json.dumps(shown)], onset_s)
    trials.push_sample([json.dumps({"type": "touch", "event_id": "e1", "who": "partner"})])
    graph.wait(lambda: events and touches, "the event and the touch")
    assert before_ns - to_ns(0.02) < events[0].stamp_ns + to_ns(0.2) < after_ns + to_ns(0.02)
    assert (touches[0].event_id, touches[0].who) == ("e1", Agent.PARTNER)
    graph.wait_problem(bridge, "marker_refused")

    # The rest out. An event is not sent back to where it came from.
    intention = json.loads(pulled(graph, sent["intentions"])[0][0])
    assert (intention["event_id"], intention["action"]) == ("e1", "leave")
    assert "synchrony" not in intention  # unknown, so no number
    assert 0 < pulled(graph, sent["gamma"])[0][0] < 1
    ours = graph.publisher("object_events")
    graph.wait(lambda: ours.get_subscription_count() == 4, "all to listen")
    ours.publish(encode(ObjectEvent(graph.now_ns(), "e2", "bowl", to_ns(600))))
    assert json.loads(pulled(graph, sent["events"])[0][0])["event_id"] == "e2"

    # Senders go, and one comes back
    del senders[Agent.PARTNER], trials
    graph.wait(lambda: any(t.event_id == "e2" and t.who is None for t in touches), "the doubt")
    graph.wait(lambda: graph.diagnostic(bridge, "partner tracking") == "False", "the loss")
    graph.wait(lambda: not decode_gaze(gaze[Agent.PARTNER][-1:]).valid.any(), "invalid gaze")
    senders[Agent.PARTNER] = outlet("eyes", "serial-2")
    assert np.allclose(look(Agent.PARTNER, 0).direction, [1, 0, 0])
    assert graph.stop(bridge) == 0
    assert "Traceback" not in bridge.log
