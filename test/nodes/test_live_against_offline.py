"""What the nodes did live, `evaluate` does again from the recorder's bag."""

import re
import signal
from math import isnan

import pytest
from support.cli import hri_aif
from support.graph import Graph
from support.recorded_run import RecordedRun, evaluated
from support.replaying import assert_same_decisions

from hri_active_inference.nodes.common import wire
from hri_active_inference.recordings import read_bag, read_table
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import Status
from hri_active_inference.values import Action, Agent, Touch, TouchSensing


@pytest.fixture(scope="module")
def shared_run():
    with Graph() as graph:
        yield RecordedRun(graph, "lab")


@pytest.fixture
def run(shared_run, tmp_path):
    """Synchrony and beliefs have a past that the bag does not hold."""
    while shared_run.run(0.5).status is not Status.OK:
        assert len(shared_run.windows) < 20_000, "synchrony never became known"
    shared_run.outcome(shared_run.show("ladle"))
    shared_run.record(tmp_path / "bag")
    return shared_run


def trial(run, object_id, who=None):
    intention = run.show(object_id)
    run.run(0.1)
    if who:
        run.touch(intention, who)
    run.outcome(intention)
    return intention


def test_a_recording_that_begins_late_has_the_synchrony_and_beliefs_of_the_live_run(run, tmp_path):
    assert trial(run, "ladle", Agent.SELF).action is Action.TOUCH
    run.finish()
    offline, notes = run.assert_evaluate_agrees()
    assert (offline.synchrony > 0.8).all()
    assert notes == []
    recording = read_bag(run.bag)  # it says that touches are sensed before any trial needs that
    assert recording.of(TouchSensing)[0].stamp_ns < recording.events[0].stamp_ns
    hri_aif("replay", run.bag, "--out", tmp_path / "replayed", "--rate", "inf")
    assert_same_decisions(read_table(tmp_path / "replayed" / "decisions.csv"), offline)


def test_a_restart_with_other_settings_is_followed(run):
    before = [trial(run, "cup"), trial(run, "cup", Agent.SELF)]
    run.restart("inference", gamma0=0.4)
    run.run(0.2)
    after = trial(run, "cup")
    run.finish()
    assert [i.action for i in (*before, after)] == [Action.LEAVE, Action.TOUCH, Action.LEAVE]
    assert after.gamma < 0.41 < before[0].gamma
    run.assert_evaluate_agrees()


def test_other_synchrony_settings_are_followed_also_when_it_is_measured_again(run, tmp_path):
    run.run(9)
    alike = trial(run, "pot")
    run.restart("synchrony", arrangement="facing")
    run.run(0.3)
    warming_up = trial(run, "pot")
    run.run(12)
    mirrored = trial(run, "pot")
    run.finish()
    run.restart("synchrony", arrangement="side_by_side")
    assert isnan(warming_up.synchrony)
    assert mirrored.synchrony < alike.synchrony - 0.05
    run.assert_evaluate_agrees()

    again = "--topic", "synchrony="
    hri_aif("evaluate", run.bag, "--out", tmp_path / "measured", "--no-report", *again)
    measured = read_table(tmp_path / "measured" / "decisions.csv")
    assert measured.synchrony[0] > 0.8  # it knows less of the past than the live node did
    assert isnan(measured.synchrony[1])
    assert measured.synchrony[2] == pytest.approx(mirrored.synchrony, abs=0.01)
    hri_aif("replay", run.bag, "--out", tmp_path / "replayed", "--rate", "inf", *again)
    assert_same_decisions(read_table(tmp_path / "replayed" / "decisions.csv"), measured)


@pytest.mark.parametrize("stamp_ns", [0, to_ns(2e9)], ids=["no stamp", "another clock"])
def test_a_touch_with_a_useless_stamp_counts_with_no_reaction_time(run, stamp_ns):
    intention = run.show("jug", duration_s=2)
    run.run(0.5)
    run.send_touch(Touch(stamp_ns, intention.event_id, Agent.PARTNER))
    run.graph.wait_problem(run.nodes["inference"], "untimed_touch")
    run.heard_by_all()
    outcome = run.outcome(intention)
    run.finish()
    assert (outcome.partner_touched, outcome.learned) == (True, True)
    offline, notes = run.assert_evaluate_agrees()
    assert isnan(outcome.partner_rt_s)
    assert offline.partner_rt_s.isna().all()
    assert "its reaction time is unknown" in notes[0]


@pytest.mark.parametrize(("depth", "rate_hz"), [(2000, 120), (5, 2500)])
def test_a_stalled_recorder_loses_nothing_or_says_what(run, depth, rate_hz):
    """A publisher that keeps few messages cannot send them again."""
    graph, recorder = run.graph, run.nodes["recorder"]
    graph.node.destroy_publisher(run.gaze[Agent.SELF])
    tracker = run.gaze[Agent.SELF] = graph.publisher("/lab/self/gaze", qos=depth)
    graph.wait(lambda: tracker.get_subscription_count() == 2, "both listeners")
    run.heard_by_all()
    run.run(0.1)
    graph.wait(lambda: tracker.wait_for_all_acked(wire.LAST_WORDS), "the first samples")
    start_ns, run.self_rate_hz = run.now_ns, rate_hz
    recorder.process.send_signal(signal.SIGSTOP)
    run.run(2)
    recorder.process.send_signal(signal.SIGCONT)
    end_ns, run.self_rate_hz = run.now_ns, 40
    graph.wait(lambda: tracker.wait_for_all_acked(wire.LAST_WORDS), "the recorder to catch up")
    run.wait_recorded()
    assert trial(run, f"lid{depth}").synchrony > 0.5
    run.finish()
    graph.node.destroy_publisher(tracker)
    run.gaze[Agent.SELF], run.self_rate_hz = graph.publisher("/lab/self/gaze"), 120
    run.connect()

    _, notes = run.assert_evaluate_agrees()
    stamps = read_bag(run.bag).gaze[Agent.SELF].stamp_ns
    missing = 2 * rate_hz - ((start_ns < stamps) & (stamps <= end_ns)).sum()
    told = [int(n) for note in notes for n in re.findall(r"lost (\d+) messages of self/gaze", note)]
    assert bool(missing) == bool(told) == (depth < rate_hz)
    assert sum(told) >= missing


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_trial_that_outlasts_the_recording_is_unknown(run, how):
    trial(run, f"fork{how}")
    cut = run.show(f"spoon{how}", duration_s=3)
    run.run(0.5)
    run.wait_recorded()
    run.restart("recorder", how)
    run.touch(cut)
    assert run.outcome(cut).partner_touched
    (run.bag / "ABORTED").unlink()
    offline, _ = evaluated(run.bag)
    assert offline.outcome_reason.tolist() == ["both_left", "not_recorded"]
    assert (offline.learned.tolist(), offline.partner_touched.isna().tolist()) == ([1, 0], [0, 1])


def test_silence_teaches_nothing_while_only_a_controller_publishes_touches(graph, tmp_path):
    graph.publisher("/cell/reaches")
    run = RecordedRun(graph, "cell")
    run.record(tmp_path / "bag")
    run.send_touch(Touch(run.now_ns, "none", Agent.SELF))
    unsensed = [trial(run, "cup") for _ in range(3)]
    assert [intention.action for intention in unsensed] == [Action.LEAVE] * 3
    assert {outcome.reason for outcome in run.outcomes} == {"no_touch_source"}

    sensing = graph.publisher("/cell/touch_sensing")
    graph.wait(lambda: sensing.get_subscription_count() == 3, "both nodes and this test")
    run.heard_by_all()
    graph.sender("/cell/touch_sensing")(TouchSensing(run.now_ns, "skin", sensed=True))
    assert [trial(run, "cup").action for _ in range(2)] == [Action.LEAVE, Action.TOUCH]
    run.finish()
    run.assert_evaluate_agrees()
