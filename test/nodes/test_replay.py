import signal
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from support.cli import hri_aif, refusal
from support.data import public_data
from support.looks import as_looks, later, wandering
from support.recordings import values_in
from support.replaying import (
    assert_same_decisions,
    check_running_nodes_agree_with_evaluate,
    evaluated,
    import_vr_session,
)
from support.session import blank_beliefs, event, touch

from hri_active_inference import inference
from hri_active_inference.errors import HriError
from hri_active_inference.nodes.tools.replay import Replay, node_parameters
from hri_active_inference.recordings import (
    Bag,
    BagWriter,
    Recording,
    read_bag,
    read_table,
    write_bag,
)
from hri_active_inference.simulation.sessions import simulate_pair
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, Glance, Look, Purpose, Settings


def start_nodes(graph, recording):
    return [graph.start(*entry) for entry in node_parameters(recording, {}).items()]


def replayed(bag, out, *options):
    hri_aif("replay", bag, "--out", out, *options)
    return read_table(out / "decisions.csv")


def test_a_real_vr_session(graph, tmp_path):
    bag = import_vr_session(tmp_path)
    start_nodes(graph, read_bag(bag))
    check_running_nodes_agree_with_evaluate(graph, bag, tmp_path)


@pytest.mark.parametrize(
    "rate", ["inf", *(pytest.param(rate, marks=pytest.mark.soak) for rate in (1, 4))]
)
def test_the_stitched_session(tmp_path, rate):
    files, bag = public_data("stitched-session"), tmp_path / "bag"
    hri_aif(
        *("import", "--self", files / "self_gaze.csv", "--partner", files / "partner_gaze.csv"),
        *("--trials", files / "trials.csv", "--out", bag),
    )
    options = "--set", "arrangement=side_by_side"
    live = replayed(bag, tmp_path / "live", "--rate", rate, *options)
    assert (len(live), live.synchrony.notna().sum()) == (16, 14)
    assert_same_decisions(live, evaluated(bag, tmp_path / "offline", *options))

    with Bag(tmp_path / "live" / "outputs") as outputs:
        settings = values_in(outputs, "/settings")
    assert "side_by_side" in [entry.parameters.get("arrangement") for entry in settings]
    assert any(entry.beliefs for entry in settings)
    assert "already there" in refusal("replay", bag, "--out", tmp_path / "live")


def test_recorded_beliefs_and_changes_of_settings_are_followed_with_no_gaze(tmp_path):
    knows_cup = inference.make_model("dual_layer")
    knows_cup.observe("cup", False, False)
    recording = Recording(
        events=[event(at_s, f"e{at_s}", duration_s=1) for at_s in (2, 4, 6, 8)],
        touches=[touch(8.5, "e8")],
        other_inputs=[
            Settings(to_ns(1), "inference", 1, "p1", {}, inference.dump_beliefs(knows_cup, "p1")),
            Settings(to_ns(3.5), "inference", 2, "p1", {"gamma0": 0.4}),
            Settings(to_ns(5.5), "inference", 3, "p2", {}, blank_beliefs("p2")),
        ],
    )
    write_bag(tmp_path / "bag", recording)
    live = replayed(tmp_path / "bag", tmp_path / "live", "--rate", "inf")
    assert live.action.tolist() == [1, 1, 0, 1]
    assert live.gamma.tolist() == [0.45, 0.2, 0.45, 0.45]
    assert_same_decisions(live, evaluated(tmp_path / "bag", tmp_path / "offline"))


def test_looks_and_bids_with_no_rays_set_gamma_as_they_do_offline(graph, tmp_path):
    own = wandering(1, 16, start=11)
    bid = Glance(to_ns(26), Purpose.BID, "toy1", alternatives=("toy2", "toy3"))
    answer = Look(to_ns(27.6), Agent.PARTNER, "toy1", valid_for_ns=to_ns(0.3))
    looks = sorted([*as_looks(own, later(own, 0.4)), bid, answer], key=lambda v: v.stamp_ns)
    events = [event(at_s, f"e{at_s}", duration_s=0.5) for at_s in (15, 25, 27, 29)]
    write_bag(tmp_path / "bag", Recording(events=events, touches=[], other_inputs=looks))
    start_nodes(graph, read_bag(tmp_path / "bag"))
    windows = check_running_nodes_agree_with_evaluate(graph, tmp_path / "bag", tmp_path, 50)
    unknown, joint, held, answered = evaluated(tmp_path / "bag", tmp_path / "again").synchrony
    assert np.isnan(unknown)
    assert min(joint, held) > 0.8
    newest = next(w for w in windows[::-1] if w.closed_ns <= to_ns(28.95))
    assert answered == pytest.approx(newest.response)


@pytest.fixture
def simulated():
    (session,) = simulate_pair(1, 1, {"showings": 1}, conditions=("human",))
    return replace(session.recording, events=session.recording.events[:2])


def test_a_lost_sample_fails_the_replay(graph, simulated, tmp_path):
    class Lossy(Replay):
        def _stream(self):
            return islice(super()._stream(), 1, None)

    start_nodes(graph, simulated)
    with (
        BagWriter(tmp_path / "out") as out,
        pytest.raises(HriError, match=r"1 of \d+ gaze samples"),
    ):
        Lossy(graph, simulated, {}, out).run(float("inf"))


def test_a_node_that_dies_fails_the_replay(graph, simulated, tmp_path):
    victim = start_nodes(graph, simulated)[0].process
    with BagWriter(tmp_path / "out") as out, pytest.raises(HriError, match="/inference ended"):
        Replay(graph, simulated, {}, out).run(4, lambda _: victim.send_signal(signal.SIGKILL))
