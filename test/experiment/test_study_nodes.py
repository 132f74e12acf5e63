"""The task, bot, person and recorder nodes, with real synchrony and inference nodes."""

import signal
from math import dist

import numpy as np
import psutil
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from geometry_msgs.msg import PointStamped
from hri_active_inference.srv import FilePath
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String
from std_srvs.srv import Trigger
from support.cli import hri_aif
from support.graph import Graph
from support.lab import QUICK, Desk, Lab
from support.recordings import values_in

from hri_active_inference.evaluation.decisions import decide
from hri_active_inference.experiment.topics import RECORDING
from hri_active_inference.messages import topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.recordings import Bag, read_bag, read_table
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Action, Agent, Settings, TouchSensing


@pytest.fixture(scope="class")
def lab(tmp_path_factory):
    with Graph() as graph:
        yield Lab(graph, tmp_path_factory.mktemp("study"))


def decisions(bag, topic):
    with Bag(bag) as opened:
        intentions = values_in(opened, topic)
    return [i for i in intentions if i.action != Action.WITHDRAW]


def actions(bag, topic):
    return [(i.event_id, i.model_action, i.p_partner) for i in decisions(bag, topic)]


class TestStudy:
    def test_a_human_session_is_one_bag_that_gives_both_live_views(self, lab):
        lab.run_only("x_human")
        lab.do("start")
        lab.wait(trial=1)
        assert "under way" in lab.ask("start").message
        lab.do("pause")
        shown = lab.wait(phase="paused")["trial"]
        lab.graph.spin_for(0.6)
        assert (lab.status["phase"], lab.status["trial"]) == ("paused", shown)
        assert lab.mark("x_human") == "the recording was not finished"
        lab.do("start")
        lab.finish("x_human")

        bag = lab.folder / "x_human"
        recording = read_bag(bag)
        assert lab.mark("x_human") is None
        assert [e.labels["trial"] for e in recording.events] == ["1", "2", "3", "4"]
        first_word = recording.of(TouchSensing)[0]
        assert first_word.sensed
        assert first_word.stamp_ns < recording.events[0].stamp_ns, "or trial 1 may count as unknown"
        assert [t.who.value for t in recording.touches] == [
            event.labels["owner"] for event in recording.events
        ]
        assert {side: stream.frame_id for side, stream in recording.gaze.items()} == {
            Agent.SELF: "self_head",
            Agent.PARTNER: "partner_head",
        }
        views = {"/intentions": recording, "/mirror/intentions": recording.seen_by_partner()}
        for topic, view in views.items():
            offline = [trial.intention for trial in decide(view, {}).trials]
            assert actions(bag, topic) == [
                (i.event_id, i.model_action, i.p_partner) for i in offline
            ]
            # The scene touches at once, and a touch that overtakes its event makes that one late.
            for live, expected in zip(decisions(bag, topic), offline, strict=True):
                assert live.action == expected.action or live.late
        assert actions(bag, "/intentions") != actions(bag, "/mirror/intentions")
        assert "finished" in lab.ask("start").message

    def test_a_redo_starts_from_blank_beliefs_and_only_the_last_attempt_counts(self, lab, tmp_path):
        lab.run_only("y_di_bot")
        lab.do("start")
        lab.wait(trial=1)
        lab.do("abort")
        assert lab.wait(phase="idle")["upcoming"] == "y_di_bot_take2"
        lab.do("start")
        lab.finish("y_di_bot_take2")
        lab.do("redo")
        lab.finish("y_di_bot_take3")
        names = ("y_di_bot", "y_di_bot_take2", "y_di_bot_take3")
        marks = ["aborted by the experimenter", "redone as y_di_bot_take3", None]
        assert list(map(lab.mark, names)) == marks
        recordings = [read_bag(lab.folder / name) for name in names]
        ids = [event.event_id for recording in recordings for event in recording.events]
        assert len(set(ids)) == len(ids) >= 8

        last = recordings[-1]
        assert {entry.source for entry in last.of(Settings)} == {"inference", "synchrony"}
        assert not any("kettle" in entry.beliefs for entry in last.of(Settings))
        assert actions(lab.folder / names[-1], "/intentions")[0][2] == 0.5
        assert last.gaze[Agent.SELF].frame_id == "partner_head", "di sits in seat 2"
        assert last.gaze[Agent.PARTNER].valid.all(), "only the bot never blinks"
        assert np.diff(last.gaze[Agent.PARTNER].stamp_ns).min() > 0
        owners = {event.event_id: event.labels["owner"] for event in last.events}
        assert all(touch.who.value == owners[touch.event_id] for touch in last.touches)
        assert sum(touch.who is Agent.SELF for touch in last.touches) == 2
        onsets = {event.event_id: event.stamp_ns for event in last.events}
        by_bot = [touch for touch in last.touches if touch.who is Agent.PARTNER]
        assert all(touch.stamp_ns - onsets[touch.event_id] > 2e8 for touch in by_bot)

        bags = [lab.folder / name for name in names]
        hri_aif("evaluate", *bags, "--out", tmp_path / "results", "--no-report")
        decided = read_table(tmp_path / "results" / "decisions.csv")
        assert set(decided["event_id"]) == set(owners)

    def test_a_killed_recorder_leaves_a_marked_bag_and_its_successor_records_anew(self, lab):
        graph = lab.graph
        lab.run_only("x_ann_bot")
        lab.do("start")
        lab.wait(trial=1)
        lab.do("pause")
        shown = lab.wait(phase="paused")["trial"]
        heartbeats = graph.collect(RECORDING, String)
        graph.wait(lambda: len(heartbeats) >= 2, "the recorder to flush, as it does before each")
        graph.stop(lab.recorder, signal.SIGKILL)
        lab.recorder = graph.start("recorder")
        assert "recorder has stopped" in lab.wait(phase="idle")["result"]
        assert "recorder has stopped" in lab.mark("x_ann_bot")
        assert len(read_bag(lab.folder / "x_ann_bot").events) == shown

        graph.wait_active(lab.recorder)
        lab.do("start")
        lab.finish("x_ann_bot_take2")
        assert lab.mark("x_ann_bot_take2") is None
        assert len(read_bag(lab.folder / "x_ann_bot_take2").events) == 4

    def test_a_session_ends_with_its_recorder_and_none_starts_without_a_node(self, lab):
        lab.run_only("y_human")
        lab.do("start")
        lab.wait(trial=1)
        lab.do("pause")
        lab.graph.stop(lab.recorder)
        assert "recorder has stopped" in lab.wait(phase="idle")["result"]
        assert "recorder has stopped" in lab.mark("y_human")
        assert read_bag(lab.folder / "y_human").events

        lab.graph.stop(lab.task)
        lab.graph.stop(next(n for n in lab.graph.running if n.name == "/mirror/inference"))
        task = lab.graph.start(
            "task", lab.settings | {"run_only": "y_human", "confirm_timeout_s": 1}
        )
        lab.graph.wait_active(task, lab.graph.start("recorder"))
        lab.wait(upcoming="y_human_take2", result="")
        lab.graph.wait(lambda: lab.ask("start").success, "the trackers to be heard")
        lab.wait(phase="starting")
        assert "did not answer" in lab.wait(phase="idle")["result"]
        assert not (lab.folder / "y_human_take2").exists()

        lab.graph.stop(lab.trackers)
        lab.graph.spin_for(2.1)  # a slow discovery may have counted as silence before
        before = int(lab.graph.diagnostic(task, "count silent /seat1/gaze") or 0)
        lab.graph.wait_problem(task, "silent /seat1/gaze", before + 1)
        assert "no gaze is coming on /seat1/gaze" in lab.ask("start").message


def test_one_session_with_each_kind_of_partner_and_a_recorder_of_its_own(graph, tmp_path):
    table = {"showings": 1, "showing_s": 3.0, "scene_spacing_m": 0.3, "label_simulated": True}
    person = {"person_lapse": 0.0, "player_seed": 1}
    task = graph.start("task", QUICK | table | {"single_condition": "bot"})
    apart = {"partner/gaze": "a", "partner/hand": "b", "touches": "bot/touches"}
    bot = graph.start("bot", {"person_reach_s": 0.0}, remap=apart)
    by_bot = graph.values("bot/touches")
    players = [
        graph.start("person", person | {"publish_self_gaze": True}),
        graph.start(
            "person",
            person | {"person_reports": "hand"},
            name="hand",
            remap={"partner/gaze": "elsewhere", "touches": "unheard"},
        ),
    ]
    recorder = graph.start("recorder", {"bag": str(tmp_path / "bag")})
    hand = graph.collect("partner/hand", PointStamped)
    desk = Desk(graph)
    graph.wait_heard(task, topics.OBJECT_EVENTS, by=4)
    graph.wait_heard(task, "task_status", by=2)
    graph.wait_heard(players[0], topics.TOUCHES, by=2)
    graph.wait_heard(bot, "bot/touches", by=2)
    graph.wait(lambda: hand, "the hand, which rests in view before any object")
    desk.do("start")
    desk.wait(result="finished")
    assert "still being recorded" in graph.call("/recorder/start", FilePath, path="x").message
    assert graph.stop(recorder, signal.SIGTERM) == 0

    recording = read_bag(tmp_path / "bag")
    assert not (tmp_path / "bag" / "ABORTED").exists()
    assert min(map(len, recording.gaze.values())) > 300
    events = {event.labels["owner"]: event for event in recording.events}
    assert events["self"].labels["simulated"] == "true"
    touches = [(touch.event_id, touch.who) for touch in recording.touches]
    assert touches == [(events["partner"].event_id, Agent.PARTNER)]
    assert [(touch.event_id, touch.who) for touch in by_bot] == touches
    nearest_m = {
        owner: min(dist((m.point.x, m.point.y, m.point.z), event.pose.position) for m in hand)
        for owner, event in events.items()
    }
    assert nearest_m["partner"] < 0.02 < 0.2 < nearest_m["self"]

    before = {path: path.read_bytes() for path in (tmp_path / "bag").iterdir()}
    again = graph.start("recorder", {"bag": str(tmp_path / "bag")})
    assert again.process.wait(120) == 1
    assert "never overwritten" in again.log
    assert {path: path.read_bytes() for path in (tmp_path / "bag").iterdir()} == before


def test_a_jump_of_the_clock_either_way_aborts_the_session(graph):
    task = graph.start("task", QUICK | {"use_sim_time": True})
    desk, clock, events = (
        Desk(graph),
        graph.publisher("/clock", Clock),
        graph.values("object_events"),
    )

    def set_clock(seconds, done):
        def told():
            clock.publish(Clock(clock=wire.time(to_ns(seconds))))  # it is best effort
            return done()

        graph.wait(told, "the task to follow the clock")

    graph.wait_heard(task, topics.OBJECT_EVENTS)
    assert "nothing publishes /clock" in desk.ask("start").message
    set_clock(1000, lambda: graph.diagnostic(task, "clock") == "running")
    for jumps, seconds in enumerate((2000, 500), 1):
        desk.do("start")
        desk.wait(phase="lead_in")
        set_clock(seconds, lambda n=str(jumps): graph.diagnostic(task, "count clock_jump") == n)
        assert desk.wait(phase="idle")["result"] == "the clock jumped"
    assert not events


def test_a_recorder_whose_disk_is_full_keeps_saying_so_and_leaves_its_mark(graph, tmp_path):
    recorder = graph.start("recorder")
    graph.start("person", {"simulated_rate_hz": 1000.0})
    graph.wait_active(recorder)
    psutil.Process(recorder.process.pid).rlimit(psutil.RLIMIT_FSIZE, (20_000, 20_000))
    assert graph.call("/recorder/start", FilePath, path=str(tmp_path / "bag")).success
    graph.wait_problem(recorder, "not_recording", 2)
    assert "File too large" in graph.diagnostic(recorder, "message")
    assert not graph.call("/recorder/finish", Trigger).success
    assert (tmp_path / "bag" / "ABORTED").exists()
