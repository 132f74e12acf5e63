from dataclasses import replace
from functools import partial
from math import isnan, nan

import pytest
from support.session import Bench, blank_beliefs, event, touch, window_closed_by

from hri_active_inference import inference
from hri_active_inference.session import limits
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Action, Agent, Pose, Reach, ReachState, Settings

LEAVE, TOUCH, WITHDRAW = Action.LEAVE, Action.TOUCH, Action.WITHDRAW
EMPTY_ROOM = partial(window_closed_by, value=nan, seen_until_ns=None)


def play(bench, showings, partner_takes, start_s=10):
    """The closed loop, with a robot that is faster than the partner."""
    actions = []
    for index, object_id in enumerate(showings):
        at_s, name = start_s + 5 * index, f"e{start_s}-{index}"
        action = bench.submit(event(at_s, name, object_id)).action
        if action is TOUCH:
            bench.submit(touch(at_s + 0.5, name, Agent.SELF))
        elif partner_takes(index, object_id):
            bench.submit(touch(at_s + 1, name))
        actions.append(action)
    bench.advance(start_s + 5 * len(showings))
    return actions


@pytest.mark.parametrize("synchrony", [0.0, 0.01, 0.5, 1.0, nan])
def test_from_the_second_showing_each_takes_their_own(synchrony):
    bench = Bench(partial(window_closed_by, value=synchrony))
    actions = play(bench, ["ours", "theirs"] * 20, lambda _, name: name == "theirs")
    assert actions == [LEAVE, LEAVE] + [TOUCH, LEAVE] * 19


@pytest.mark.parametrize("lapse", [1, 2, 7])
def test_one_lapse_does_not_cost_the_partner_their_object(lapse):
    assert set(play(Bench(), ["cup"] * 12, lambda index, _: index != lapse)) == {LEAVE}


@pytest.mark.parametrize(
    ("bench", "reason"),
    [
        (lambda: Bench(EMPTY_ROOM), "partner_absent"),
        (lambda: Bench(partial(window_closed_by, seen_until_ns=to_ns(9))), "partner_absent"),
        (lambda: Bench(lambda _: None), "partner_absent"),
        (lambda: Bench(reported=False), "no_touch_source"),
    ],
)
def test_silence_is_not_evidence(bench, reason):
    bench = bench()
    assert set(play(bench, ["cup"] * 5, lambda *_: False)) == {LEAVE}
    assert {(outcome.learned, outcome.reason) for outcome in bench.outcomes} == {(False, reason)}
    assert not bench.session.model.objects()


def test_the_robots_own_touch_says_nothing_of_a_partner_whom_nothing_watches():
    bench = Bench(reported=False)
    bench.submit(event(10, "a", prior=0.9), touch(11, "a", Agent.SELF))
    assert bench.advance(20)[0].reason == "no_touch_source"


def test_a_partners_touch_teaches_even_without_their_gaze():
    bench = Bench(EMPTY_ROOM)
    bench.submit(event(10, "a"), touch(11, "a"))
    assert bench.submit(event(20, "b", prior=1.0)).action is LEAVE
    assert bench.outcomes[0].learned


@pytest.mark.parametrize(("role", "learned"), [("robot", False), ("shadow", True)])
def test_a_reach_that_was_not_made_teaches_only_a_shadow(role, learned):
    bench = Bench(role=role)
    assert bench.submit(event(10, "a", prior=0.9)).action is TOUCH
    (outcome,) = bench.advance(20)
    assert (outcome.learned, outcome.self_touched) == (learned, False)
    # What happened is that self left it, whatever it had intended.
    assert outcome.beliefs["q_touch"] == 0.5


@pytest.mark.parametrize(("touched_s", "late"), [(9.99, False), (10.01, True)])
@pytest.mark.parametrize(("event_id", "reason"), [("b", "partner_first"), ("a", "guard")])
def test_a_touch_that_overtakes_an_event_makes_it_late(event_id, reason, touched_s, late):
    bench = Bench()
    bench.submit(event(9, "a"))
    decided = bench.submit(touch(touched_s, event_id), event(10, "b", prior=0.9), at_s=10.02)
    assert (decided.action, decided.reason, decided.late) == (LEAVE, reason, late)


def test_the_partners_touch_withdraws_a_reach_once():
    bench = Bench()
    bench.submit(event(10, "a", prior=0.9), touch(10.5, "a"), touch(10.6, "a"))
    assert [(i.action, i.reason) for i in bench.intentions] == [
        (TOUCH, "prior"),
        (WITHDRAW, "partner_first"),
    ]
    assert bench.advance(20)[0].partner_rt_s == pytest.approx(0.5)


def test_a_touch_after_selfs_own_withdraws_nothing():
    bench = Bench()
    bench.submit(event(10, "a", prior=0.9), touch(10.5, "a", Agent.SELF), touch(10.6, "a"))
    assert [intention.action for intention in bench.intentions] == [TOUCH]
    assert not bench.advance(20)[0].agreement


def test_a_touch_that_overtakes_its_event_forbids_the_reach():
    bench = Bench()
    bench.submit(touch(10.01, "a"))
    intention = bench.submit(event(10, "a", prior=1.0), at_s=10.02)
    assert (intention.action, intention.model_action) == (LEAVE, TOUCH)
    assert bench.advance(20)[0].partner_touched


def test_the_guard_knows_of_a_touch_in_a_trial_that_is_still_open():
    bench = Bench()
    bench.submit(event(10, "a"), touch(10.5, "a"))
    assert bench.submit(event(11, "b", prior=1.0)).reason == "guard"


def test_a_touch_that_names_no_event_goes_to_the_only_open_one():
    bench = Bench()
    bench.submit(event(10, "a"), touch(11, ""))
    assert bench.advance(20)[0].partner_touched


@pytest.mark.parametrize("unclear", [touch(11, ""), touch(11, "a", None)])
def test_an_unclear_touch_withdraws_and_teaches_nothing(unclear):
    bench = Bench(role="shadow")
    bench.submit(event(10, "a", prior=0.9), event(10, "b", "pan"), unclear)
    assert bench.intentions[-1].action is WITHDRAW
    assert bench.advance(20)[0].reason == "unclear_touch"
    assert "cup" not in bench.session.model.objects()


def test_without_late_takes_touches_count_within_the_allowance_and_not_after():
    bench = Bench(late_takes=False)
    bench.submit(event(10, "a"), event(10, "b", "pan"))
    bench.submit(touch(12.9, "a"), at_s=13.2)
    bench.advance(13.25)
    bench.submit(touch(12.9, "b"), at_s=13.3)
    assert [outcome.partner_touched for outcome in bench.outcomes] == [True, False]
    assert bench.refused == ["late_touch"]


def test_a_touch_whose_event_never_comes_is_reported():
    bench = Bench()
    bench.submit(touch(10, "ghost"), touch(10, ""))
    bench.advance(30)
    assert bench.refused == ["orphan_touch"] * 2


def test_a_reach_that_started_in_time_keeps_its_trial_open():
    bench = Bench()
    bench.submit(event(10, "a", prior=0.9), Reach(to_ns(12), "a", ReachState.STARTED))
    assert not bench.advance(16)
    bench.submit(touch(16, "a", Agent.SELF), Reach(to_ns(16), "a", ReachState.COMPLETED))
    (outcome,) = bench.advance(17)
    assert (outcome.stamp_ns, outcome.self_touched) == (to_ns(16.25), True)


def test_a_reach_that_never_ends_does_not_keep_it_open_for_ever():
    bench = Bench(max_reach_s=5)
    bench.submit(event(10, "a", prior=0.9), Reach(to_ns(12), "a", ReachState.STARTED))
    assert bench.advance(17.25)[0].reason == "reach_not_made"


def test_losing_the_partners_gaze_withdraws_a_reach():
    bench = Bench(partial(window_closed_by, seen_until_ns=to_ns(10.2)))
    bench.submit(event(10, "a", prior=0.9))
    assert not bench.advance(11)
    assert [(i.action, i.reason) for i in bench.advance(11.5)] == [(WITHDRAW, "gaze_lost")]


def test_a_decision_uses_the_window_that_had_closed_by_its_stamp():
    intention = Bench().submit(event(10, "a"), at_s=10.5)
    assert (intention.window_end_ns, intention.late) == (to_ns(9.84), False)


@pytest.mark.parametrize(("stopped_s", "is_known"), [(9.9, True), (9.0, False)])
def test_a_missing_window_flags_the_decision_and_an_old_one_is_not_reused(stopped_s, is_known):
    bench = Bench(lambda stamp_ns: window_closed_by(min(stamp_ns, to_ns(stopped_s))))
    intention = bench.submit(event(10, "a"))
    assert intention.late
    assert isnan(intention.synchrony) != is_known


def test_an_event_that_comes_after_a_later_trial_closed_is_flagged():
    bench = Bench()
    bench.submit(event(10, "a"))
    bench.advance(13.3)
    assert bench.submit(event(13.2, "b"), at_s=13.3).late


@pytest.mark.parametrize(("at_s", "reason"), [(13.0, "expired"), (5.0, "clock_apart")])
def test_an_event_out_of_its_time_is_left_and_teaches_nothing(at_s, reason):
    bench = Bench()
    intention = bench.submit(event(10, "a", prior=1.0), at_s=at_s)
    assert (intention.action, intention.reason) == (LEAVE, reason)
    assert not bench.advance(at_s + 0.25)[0].learned


@pytest.mark.parametrize(
    "fields",
    [
        {"event_id": ""},
        {"object_id": ""},
        {"object_id": "x" * 257},
        {"duration_ns": 0},
        {"duration_ns": 2**62},
        {"stamp_ns": 2**31 * 10**9 - 1},
        {"prior": nan},
        {"prior": 1.5},
        {"pose": Pose("table", (nan, 0, 0))},
        {"features": ("f",) * 33},
    ],
)
def test_a_malformed_event_gets_no_decision(fields):
    bench = Bench()
    assert bench.submit(replace(event(10, "a", prior=1.0), **fields)) is None
    assert bench.refused == ["bad_event"]


def test_a_repeated_event_is_decided_once_even_after_it_closed():
    bench = Bench()
    bench.submit(event(10, "a"), event(10, "a"), event(20, "a"))
    assert len(bench.intentions) == 1
    assert bench.refused == ["duplicate_event"] * 2


def test_an_event_from_before_a_restart_is_not_decided_again():
    bench = Bench(begun_s=11)
    assert bench.submit(event(10, "a", prior=1.0), at_s=11.5) is None
    assert bench.refused == ["event_before_start"]


def test_open_events_and_objects_are_bounded(monkeypatch):
    monkeypatch.setattr(limits, "MAX_OPEN_EVENTS", 3)
    monkeypatch.setattr(inference, "MAX_OBJECTS", 3)
    bench = Bench()
    bench.submit(*(event(10, f"e{n}", f"o{n}") for n in range(4)))
    bench.submit(event(20, "new", "o9"), event(20, "known", "o1"))
    assert bench.refused == ["too_many_events", "too_many_objects"]
    assert bench.intentions[-1].event_id == "known"


def test_after_a_rewind_the_same_events_are_decided_again():
    bench = Bench()
    bench.submit(event(10, "a", prior=0.9))
    withdrawal, outcome = bench.session.rewind(to_ns(1))
    assert (withdrawal.action, outcome.learned) == (WITHDRAW, False)
    assert bench.submit(event(10, "a", prior=0.9)).action is TOUCH


def test_a_change_of_partner_closes_open_trials_under_the_old_one():
    bench = Bench()
    bench.submit(event(10, "a"), touch(10.5, "a"))
    outcome = bench.submit(Settings(to_ns(11), "inference", 2, "p2", {}, blank_beliefs("p2")))
    assert (outcome.partner_id, outcome.learned) == ("", True)
    assert not bench.session.model.objects()


def test_a_live_setting_takes_effect_and_keeps_the_beliefs():
    bench = Bench()
    play(bench, ["cup"], lambda *_: False)
    bench.submit(Settings(to_ns(20), "inference", 2, "", {"gamma0": 0.5}))
    intention = bench.submit(event(21, "b"))
    assert (intention.action, intention.gamma, intention.settings_revision) == (TOUCH, 0.4, 2)
