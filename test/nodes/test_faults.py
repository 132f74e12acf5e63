"""Faulty trackers, clocks and events, on the real nodes. The tests share one running pair."""

import signal
from dataclasses import replace
from math import isnan

import numpy as np
import pytest
from support.graph import Graph
from support.world import World, looking_around

from hri_active_inference.session import limits
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.synchrony import Status
from hri_active_inference.values import Action, Agent, ObjectEvent, Touch


@pytest.fixture(scope="module")
def world():
    with Graph() as graph:
        yield World(graph, "lab")


def warm(world):
    while world.run(0.5).status is not Status.OK:
        assert len(world.windows) < 20_000, "synchrony never became known"
    return world


def problem(world, node, cause, count=1):
    world.graph.wait_problem(world.nodes[node], cause, count)


def test_gaze_and_events_in_give_intentions_and_gamma_out(world):
    window = warm(world).run(4)
    assert window.value > 0.8
    ends = [window.end_ns for window in world.windows[-50:]]
    assert set(np.diff(ends)) == {to_ns(0.04)}

    first = world.show("kettle")
    assert (first.action, first.late) == (Action.LEAVE, False)
    assert first.gamma == pytest.approx(0.9 * first.synchrony)
    assert world.outcome(first).reason == "both_left"
    second = world.show("kettle")
    assert second.action is Action.TOUCH
    world.touch(second)
    assert world.withdrawal(second).reason == "partner_first"
    assert world.outcome(second).partner_touched
    assert world.show("kettle").action is Action.LEAVE
    assert world.gamma[-1] > 0.7


def frozen(stamps):
    return replace(looking_around(stamps), direction=np.tile([1.0, 0, 0], (len(stamps), 1)))


def not_a_number(stamps):
    return replace(looking_around(stamps), direction=np.full((len(stamps), 3), np.nan))


@pytest.mark.parametrize("fault", [None, frozen, not_a_number], ids=["stops", "freezes", "nan"])
def test_a_failed_tracker_gives_unknown_withdraws_and_teaches_nothing(world, fault):
    reach = warm(world).show("pan", prior=0.9, duration_s=3)
    window = world.run(2, partner=fault)
    assert window.status is not Status.OK
    assert isnan(window.value)
    assert world.withdrawal(reach).reason == "gaze_lost"

    fading = world.show("pot", prior=0.9)
    assert (fading.action, fading.reason) == (Action.LEAVE, "gaze_lost")
    assert 0.5 < fading.synchrony < reach.synchrony
    world.run(5.5, partner=fault)
    unseen = world.show("pot")
    world.run(1.5, partner=fault)
    assert isnan(unseen.synchrony)
    assert world.outcome(unseen).reason == "partner_absent"
    assert world.run(4).status is Status.OK


def test_a_flood_is_refused_and_decisions_go_on(world):
    world.run(0.3, rate_hz=20_000)
    problem(world, "synchrony", "samples_ignored")
    assert world.show("flooded").reason == "tie"


@pytest.mark.parametrize("offset_s", [-30, 30])
def test_a_tracker_whose_clock_is_apart_gives_unknown_and_a_diagnostic(world, offset_s):
    def ignored():
        return int(world.graph.diagnostic(world.nodes["synchrony"], "samples_ignored"))

    before = warm(world) and ignored()
    assert isnan(world.run(1.5, lambda stamps: looking_around(stamps + to_ns(offset_s))).value)
    world.graph.wait(lambda: ignored() >= before + 150, "the samples to be counted")


@pytest.mark.parametrize(("offset_s", "reason"), [(-2, "expired"), (30, "clock_apart")])
def test_an_event_that_is_late_or_early_is_left(world, offset_s, reason):
    world.run(2)
    world.send_event(ObjectEvent(world.now_ns + to_ns(offset_s), reason, "cup", 10**9, prior=1.0))
    problem(world, "inference", reason)
    world.graph.wait(lambda: world.intentions[-1].event_id == reason, "the decision")
    assert (world.intentions[-1].action, world.intentions[-1].reason) == (Action.LEAVE, reason)


def test_repeated_and_overlapping_events_get_one_decision_each(world):
    first = world.show("left", "twice", prior=0.9)
    world.send_event(ObjectEvent(world.now_ns, "twice", "left", 10**9, prior=0.9))
    second = world.show("right")
    world.touch(second)
    world.touch(first, Agent.SELF)
    assert world.outcome(first).self_touched
    assert world.outcome(second).partner_touched
    assert [i.event_id for i in world.intentions].count("twice") == 1
    problem(world, "inference", "duplicate_event")


def test_a_touch_that_names_no_event(world):
    world.run(1)
    world.send_touch(Touch(world.now_ns, "", Agent.PARTNER))
    world.run(to_seconds(limits.MAX_WAIT_NS) + 0.2)
    problem(world, "inference", "orphan_touch")
    reach = world.show("bowl", prior=0.9)
    world.send_touch(Touch(world.now_ns, "", Agent.PARTNER))
    assert world.withdrawal(reach).reason == "partner_first"


def test_events_past_the_limit_are_refused(world):
    world.run(1)
    for index in range(limits.MAX_OPEN_EVENTS + 1):
        world.send_event(ObjectEvent(world.now_ns, f"many{index}", "many", to_ns(0.2)))
    problem(world, "inference", "too_many_events")
    world.run(1)
    assert world.show("after").reason == "tie"


def test_a_jump_ahead_withdraws_and_teaches_nothing(world):
    reach, waiting = world.show("fork", prior=0.9), world.show("spoon")
    world.now_ns += to_ns(3600)
    assert world.withdrawal(reach).reason == "interrupted"
    assert not world.outcome(waiting).learned
    warm(world)


def test_a_bag_that_loops_works_the_second_time_too(world):
    world.now_ns = loop_ns = world.now_ns + to_ns(3600)
    passes = []
    for _ in range(2):
        world.run(12)
        passes.append(world.show("loop", "looped", prior=0.9, duration_s=3))
        world.now_ns = loop_ns
        world.tell_time(lambda: world.intentions[-1].action is Action.WITHDRAW)
        world.tell_time(lambda: world.windows[-1].closed_ns <= loop_ns)
    assert [intention.action for intention in passes] == [Action.TOUCH] * 2
    assert passes[0].synchrony == pytest.approx(passes[1].synchrony)


def test_the_synchrony_node_is_killed_mid_trial_and_restarted(world):
    reach = warm(world).show("lid", prior=0.9, duration_s=5)
    world.graph.stop(world.nodes["synchrony"], signal.SIGKILL)
    for _ in range(4):
        world.now_ns += to_ns(0.5)
        heard = len(world.gamma)
        world.tell_time(lambda heard=heard: len(world.gamma) > heard + 3)
    assert world.withdrawal(reach).reason == "gaze_lost"
    blind = world.show("jar")
    assert blind.late
    assert isnan(blind.synchrony)
    world.start("synchrony")
    assert not warm(world).show("jar").late
