"""Claims, looks, hands, late takes and objects that are alike, for every model."""

from functools import partial

import pytest
from support.session import Bench, event, touch, window_closed_by

from hri_active_inference import inference
from hri_active_inference.inference.kinds import KINDS
from hri_active_inference.session.arrival import in_safe_order
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import (
    Action,
    Agent,
    ChangeKind,
    Claim,
    Hands,
    Look,
    ObjectChange,
    TouchSensing,
)

LEAVE, TOUCH, WITHDRAW = Action.LEAVE, Action.TOUCH, Action.WITHDRAW
every_model = pytest.mark.parametrize("model", KINDS)


def claim(at_s, event_id, claimed=True):
    return Claim(to_ns(at_s), event_id, 0.9, claimed)


def look(at_s, object_id, instance_id="", who=Agent.PARTNER):
    return Look(to_ns(at_s), who, object_id, instance_id)


def hands(at_s, state):
    return TouchSensing(to_ns(at_s), "scene", True, hands=state)


def said(bench):
    return [(intention.action, intention.reason) for intention in bench.intentions]


def beliefs(bench):
    return inference.dump_beliefs(bench.session.model, "")


@every_model
@pytest.mark.parametrize(("at_s", "actions"), [(9.9, [LEAVE]), (10.5, [TOUCH, WITHDRAW])])
def test_a_claim_stops_the_reach_and_teaches_nothing(model, at_s, actions):
    bench = Bench(model=model, role="shadow")
    bench.submit(*sorted([event(10, "a", prior=0.95), claim(at_s, "a")], key=lambda v: v.stamp_ns))
    assert [action for action, _ in said(bench)] == actions
    assert bench.intentions[-1].reason == "claimed"
    assert [(o.learned, o.reason) for o in bench.advance(20)] == [(False, "claimed")]


def test_a_claim_that_was_given_up_or_is_for_another_object_stops_nothing():
    bench = Bench()
    bench.submit(claim(9, "a"), claim(9.5, "a", False), event(10, "a", prior=0.9), claim(11, "b"))
    assert said(bench) == [(TOUCH, "prior")]


def test_a_claim_that_arrives_with_its_event_comes_first_and_is_flagged():
    bench = Bench()
    bench.submit(*in_safe_order([event(10, "a", prior=0.9), claim(10.01, "a")]), at_s=10.02)
    assert said(bench) == [(LEAVE, "claimed")]
    assert bench.intentions[0].late


@pytest.mark.parametrize(
    ("kind", "reason"), [(ChangeKind.MOVED, "object_moved"), (ChangeKind.GONE, "object_gone")]
)
def test_a_touch_where_the_object_no_longer_lies_teaches_nothing(kind, reason):
    bench = Bench()
    bench.submit(event(10, "a", prior=0.9), ObjectChange(to_ns(10.4), "a", kind))
    bench.submit(touch(10.5, "a", Agent.SELF))
    assert said(bench)[-1] == (WITHDRAW, reason)
    assert [(o.learned, o.reason) for o in bench.advance(20)] == [(False, reason)]


def test_the_robots_own_grasp_may_move_the_object():
    bench = Bench()
    bench.submit(event(10, "a", prior=0.9), touch(10.5, "a", Agent.SELF))
    bench.submit(ObjectChange(to_ns(10.6), "a", ChangeKind.MOVED))
    assert said(bench) == [(TOUCH, "prior")]
    assert bench.advance(20)[0].learned


@pytest.mark.parametrize(
    ("looks", "wait_s"),
    [
        ([look(9.5, "cup")], 1.0),
        ([look(8, "cup"), look(9.2, "")], 1.0),
        ([look(8, "cup"), look(8.9, "")], 0.0),
        ([look(9.5, "cup", "another")], 0.0),
        ([look(9.5, "cup", who=Agent.SELF)], 0.0),
    ],
)
def test_the_partners_look_lengthens_the_wait(looks, wait_s):
    intention = Bench().submit(*looks, event(10, "a", prior=0.9, instance_id="this"))
    assert intention.action is TOUCH
    assert to_seconds(intention.start_after_ns) == 10 + wait_s


@every_model
@pytest.mark.parametrize(
    ("before", "during", "reason"),
    [
        ([hands(1, Hands.FREE)], [look(11, "cup")], "too_soon"),
        ([], [look(11, "cup")], "both_left"),
        ([look(2, "cup", "this"), look(3, "face")], [], "both_left"),
        ([look(2, "cup"), look(3, "face")], [], "not_seen"),
        ([look(9, "")], [look(11, "cup", "another"), look(13.1, "cup", "this")], "not_seen"),
        ([look(9, "cup")], [hands(11, Hands.BUSY), hands(11.5, Hands.FREE)], "partner_busy"),
        ([hands(8, Hands.BUSY), hands(9.5, Hands.FREE)], [], "partner_busy"),
        ([hands(5, Hands.BUSY), hands(6.9, Hands.FREE)], [hands(13.1, Hands.BUSY)], "too_soon"),
    ],
)
def test_only_seen_and_left_teaches(model, before, during, reason):
    bench = Bench(lambda _: None, model=model)  # looks and hands show that they are there
    bench.submit(*before, event(10, "a", instance_id="this"), *during)
    assert [outcome.reason for outcome in bench.advance(20)] == [reason]
    assert bool(bench.session.model.objects()) == (reason == "both_left")


@pytest.mark.parametrize(("instance_id", "first"), [("", "both_left"), ("this", "too_soon")])
def test_an_object_that_stays_is_left_once_idle_hands_have_had_time_for_it(instance_id, first):
    bench = Bench(role="shadow")
    bench.submit(hands(1, Hands.FREE))
    bench.submit(*(event(at_s, f"e{at_s}", instance_id=instance_id) for at_s in (10, 14)))
    bench.advance(20)
    assert [outcome.reason for outcome in bench.outcomes] == [first, "both_left"]


@every_model
@pytest.mark.parametrize("who", Agent)
def test_a_late_touch_teaches_what_one_in_time_would(model, who):
    late, in_time = (Bench(model=model, role="shadow") for _ in range(2))
    for number in range(4):
        at_s, name = 10 + 10 * number, f"e{number}"
        for bench, after_s in ((late, 4.6), (in_time, 1)):
            bench.submit(event(at_s, name, features=("tool",)), touch(at_s + after_s, name, who))
            bench.advance(at_s + 9)
        assert late.session.model.history == in_time.session.model.history
    assert late.outcomes[-1].beliefs == pytest.approx(in_time.outcomes[-1].beliefs, abs=0.05)
    assert [outcome.reason for outcome in late.outcomes] == ["both_left", "late_take"] * 4
    if who is Agent.PARTNER:
        assert {action for action, _ in said(late)} == {LEAVE}
        assert late.outcomes[-1].partner_rt_s == pytest.approx(4.6)


def test_a_take_at_a_later_offer_undoes_what_the_earlier_ones_taught():
    slow, quick = Bench(), Bench()
    slow.submit(event(10, "a", instance_id="1"), event(14, "b", instance_id="1"), touch(15, "b"))
    quick.submit(event(14, "b", instance_id="1"), touch(15, "b"))
    slow.advance(20), quick.advance(20)
    assert beliefs(slow) == beliefs(quick)


def test_a_late_take_stops_the_reach_that_the_silence_led_to():
    bench = Bench()
    bench.submit(event(10, "a"), event(14, "b"), touch(14.6, "a"))
    assert [action for action, _ in said(bench)] == [LEAVE, TOUCH, WITHDRAW]


def test_a_touch_that_names_no_event_waits_for_one_that_is_stamped_earlier():
    bench = Bench()
    bench.submit(touch(10.1, ""))
    bench.submit(event(10, "a", prior=0.9), event(10.15, "b", "pan", prior=0.9), at_s=10.2)
    assert said(bench) == [(LEAVE, "partner_first"), (TOUCH, "prior")]
    assert bench.advance(30)[0].partner_touched
    assert not bench.refused


def test_it_is_unclear_once_a_second_such_event_turns_up():
    bench = Bench()
    bench.submit(event(9, "a", "pan"), touch(10.1, ""))
    assert bench.submit(event(10, "b", prior=0.9), at_s=10.2).action is LEAVE
    assert [(o.partner_touched, o.learned) for o in bench.advance(30)] == [(False, False)] * 2


@pytest.mark.parametrize(("instances", "both"), [(("", ""), True), ("11", True), ("12", False)])
def test_a_touch_withdraws_every_event_of_its_object(instances, both):
    bench = Bench()
    for name, instance_id in zip("ab", instances, strict=True):
        bench.submit(event(10, name, prior=0.9, instance_id=instance_id))
    bench.submit(touch(10.5, "a"))
    withdrawn = [i.event_id for i in bench.intentions if i.action is WITHDRAW]
    assert withdrawn == (["a", "b"] if both else ["a"])
    assert bench.advance(20)[1].reason == ("touched_elsewhere" if both else "reach_not_made")


@pytest.mark.parametrize(("lost_s", "stopped"), [(5, [LEAVE]), (10.2, [TOUCH, WITHDRAW])])
@pytest.mark.parametrize("state", [Hands.UNTRACKED, Hands.FREE])
def test_lost_gaze_stops_a_reach_unless_hands_are_tracked(lost_s, stopped, state):
    bench = Bench(partial(window_closed_by, seen_until_ns=to_ns(lost_s)))
    bench.submit(hands(1, state), event(10, "a", prior=0.9))
    bench.advance(12)
    assert [action for action, _ in said(bench)] == ([TOUCH] if state is Hands.FREE else stopped)
    assert bench.intentions[-1].reason == ("prior" if state is Hands.FREE else "gaze_lost")


@every_model
@pytest.mark.parametrize("theirs", [1, 2])
def test_sharing_two_cups_is_learned_whichever_the_partner_takes(model, theirs):
    bench = Bench(model=model)
    for laying in range(3):
        at_s, names = 10 + 10 * laying, [f"{laying}-{rank}" for rank in (1, 2)]
        actions = [
            bench.submit(event(at_s, name, instance_id=name, rank=rank, last_rank=2)).action
            for rank, name in enumerate(names, 1)
        ]
        assert actions == ([TOUCH, LEAVE] if laying else [LEAVE, LEAVE])
        bench.submit(touch(at_s + 1, names[1 if laying else theirs - 1]))
        if laying:
            bench.submit(touch(at_s + 2, names[0], Agent.SELF))


@every_model
def test_a_partner_who_goes_on_after_a_pause_had_left_nothing(model):
    def offer(at_s, *names):
        return [event(at_s, f"{name}{at_s}", name, instance_id=name) for name in names]

    bench = Bench(model=model)
    bench.submit(*offer(1, "old"), *offer(10, "cup", "saw"), *offer(14, "cup", "saw"))
    assert said(bench)[-2][0] is TOUCH
    bench.submit(touch(14.5, "saw14"))
    assert said(bench)[-1] == (WITHDRAW, "not_finished")
    assert [bench.submit(again).action for again in offer(18, "old", "cup")] == [TOUCH, LEAVE]
