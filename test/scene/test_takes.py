"""Takes, near misses, claims, looks and the heartbeat, as the table tells them."""

from itertools import groupby, pairwise

import pytest
from support.table import EYES, LOST, REST, Bench, at

from hri_active_inference.scene import GazeTrust
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import (
    FACE,
    Agent,
    Claim,
    Hands,
    Look,
    ObjectChange,
    ObjectEvent,
    ObjectState,
    Pose,
    Reach,
    ReachState,
    Touch,
    TouchSensing,
    TrustUpdate,
)

PARTNER = Agent.PARTNER


def laid(**settings):
    bench = Bench(has_robot=False, **{"arm_count": 2, "offer_s": 20} | settings)
    bench.put("cup", at(0.15))
    bench.put("saw", at(-0.15))
    bench.run(1.2)
    return bench


def undetected(**settings):
    bench = Bench(has_robot=False, offers="none", **settings)
    bench.has_detector = False
    bench.run(0.2)
    return bench


def pose(y):
    return Pose("base_link", at(y))


def touches(bench):
    objects = {e.event_id: e.object_id for e in bench.of(ObjectEvent) if e.instance_id}
    return [(objects.get(t.event_id, t.event_id), t.who) for t in bench.of(Touch)]


@pytest.mark.parametrize("is_seen_carried", [True, False])
@pytest.mark.parametrize("hand", [0, 1])
def test_a_take_is_claimed_before_contact_and_confirmed_by_the_object(hand, is_seen_carried):
    bench = laid()
    bench.hands[1], began_ns = (1.0, 0.3, 0.05), bench.now_ns
    bench.run(0.2)
    bench.take("cup", hand, is_seen_carried)
    bench.run(1)
    (event,), (claim, *_) = bench.of(ObjectEvent, object_id="cup"), bench.of(Claim, claimed=True)
    assert claim.event_id == event.event_id
    assert claim.stamp_ns < began_ns + to_ns(0.8)
    assert touches(bench) == [("cup", PARTNER)]
    assert not bench.of(ObjectChange)


def test_a_carried_object_is_held_and_is_offered_again_where_it_is_put_down():
    bench = laid()
    bench.move_hand(at(0.15))
    bench.move_hand(at(0.4), carrying="cup")
    assert bench.states()["cup"] is ObjectState.HELD
    bench.run(1)
    assert len(bench.of(ObjectEvent, object_id="cup")) == 1  # the hand is still on it
    bench.move_hand(REST)
    first, second = bench.of(ObjectEvent, object_id="cup")
    assert first.instance_id == second.instance_id
    assert second.pose.position == pytest.approx(at(0.4), abs=0.01)


@pytest.mark.parametrize("size", [(0.08, 0.08, 0.08), (0.0, 0.0, 0.0)])
@pytest.mark.parametrize("height_m", [0.04, 0.11])
def test_a_hand_that_leaves_a_detected_object_in_place_is_unclear(size, height_m):
    bench = Bench(has_robot=False, offer_s=20)
    bench.size = size
    bench.put("cup", at(0.15))
    bench.run(1.2)
    bench.move_hand(at(0.15, z=height_m))
    bench.run(0.6)
    bench.move_hand(REST)
    assert touches(bench) == [("cup", None)]
    assert [claim.claimed for claim in bench.of(Claim)][-1] is False


def test_a_touch_is_enough_where_takes_are_not_confirmed():
    bench = laid(confirm_takes=False)
    bench.move_hand(at(0.15))
    assert touches(bench) == [("cup", PARTNER)]
    bench.move_hand(at(0.4), carrying="cup")
    bench.run(1)
    bench.move_hand(REST)
    assert touches(bench) == [("cup", PARTNER)]


def test_a_late_take_names_the_closed_event():
    bench = laid(offer_s=1, offer_again_s=30)
    bench.run(5)
    bench.take("cup")
    assert touches(bench) == [("cup", PARTNER)]
    assert len(bench.of(ObjectEvent)) == 2


def test_a_take_of_an_object_that_was_never_offered_gets_an_event_after_its_touch():
    bench = laid(arm_count=1)
    (offered,) = bench.of(ObjectEvent)
    bench.send([Reach(bench.now_ns, offered.event_id, ReachState.STARTED)])
    other = "cup" if offered.object_id == "saw" else "saw"
    bench.take(other)
    (touch,), (event,) = bench.of(Touch), bench.of(ObjectEvent, object_id=other)
    assert (touch.event_id, touch.who) == (event.event_id, PARTNER)
    assert touch.stamp_ns < event.stamp_ns
    assert bench.heard.index(touch) < bench.heard.index(event)


def test_an_object_that_goes_with_no_hand_at_it_is_nobodys_take():
    bench = laid()
    del bench.things["cup"]
    bench.run(3)
    assert len(bench.of(ObjectChange)) == 1
    assert not bench.of(Touch)


def test_a_hand_near_an_object_claims_it_even_if_another_is_nearer():
    bench = undetected()
    bench.show("target", pose(0.0))
    bench.show("other", pose(0.09), object_id="saw")
    bench.hands[0] = at(0.05)
    bench.step()
    assert {claim.event_id for claim in bench.of(Claim, claimed=True)} == {"target", "other"}


def test_an_object_is_not_offered_while_a_hand_rests_on_it():
    bench = Bench(class_priors=["cup=0.9"])
    bench.hands[0] = at(0.1)
    bench.run(2)
    bench.put("cup", at(0.1))
    bench.run(3)
    assert not bench.of(ObjectEvent)
    bench.move_hand(REST)
    bench.run(4)
    assert bench.robot_takes == ["cup"]


def test_a_hand_touches_the_nearest_shown_object_once():
    bench = undetected()
    bench.show("a", pose(0.0))
    bench.show("b", pose(0.1))
    bench.run(0.1)
    bench.hands[0] = at(0.07)
    bench.run(1)
    assert touches(bench) == [("b", PARTNER)]
    bench.hands[0] = REST
    bench.run(2.5)
    bench.hands[0] = at(0.0)  # too late for a
    bench.run(1)
    assert touches(bench) == [("b", PARTNER), ("a", None)]
    assert not bench.table.open_events
    assert not bench.states()


@pytest.mark.parametrize(("stays_s", "expected"), [(0.3, []), (0.6, [("a", PARTNER)])])
def test_putting_an_object_down_is_a_claim_and_holding_on_is_a_touch(stays_s, expected):
    bench = undetected()
    bench.hands[0] = at(0.0)
    bench.run(0.1)
    bench.show("a", pose(0.0))
    bench.run(stays_s)
    assert bench.of(Claim, claimed=True)
    bench.hands[0] = REST
    bench.run(1)
    assert touches(bench) == expected


def test_a_class_size_puts_the_touch_at_the_surface():
    bench = undetected(class_sizes=["cube=0.3"])
    bench.show("a", pose(0.0), object_id="cube")
    bench.move_hand(at(0.0, x=0.66))
    bench.run(0.2)
    assert touches(bench) == [("a", PARTNER)]


def test_another_sources_event_is_tied_to_the_detected_object():
    bench = laid(offers="none")
    bench.show("a", pose(0.15))
    del bench.things["cup"]
    bench.run(1)
    assert [change.event_id for change in bench.of(ObjectChange)] == ["a"]


def test_a_reach_keeps_its_object_watched_past_the_showing():
    bench = undetected()
    bench.show("a", pose(0.0), duration_s=1.0)
    bench.send([Reach(bench.now_ns, "a", ReachState.STARTED)])
    bench.run(5)
    bench.move_hand(at(0.0))
    assert touches(bench) == [("a", PARTNER)]


def test_a_reach_for_an_event_that_it_missed_is_called_off():
    bench = undetected()
    bench.send([Reach(bench.now_ns, "a", ReachState.STARTED)])
    assert touches(bench) == [("a", None)]


@pytest.mark.parametrize("fault", ["silent", "NaN", "frozen", "one of two"])
def test_a_blind_tracker_says_so_and_a_later_touch_still_counts(fault):
    bench = undetected()
    bench.hands[1] = REST
    bench.show("a", pose(0.0))
    bench.step()
    bench.hands = {"silent": {}, "NaN": {0: LOST, 1: LOST}}.get(fault, {0: REST})
    bench.noise_m = 0 if fault == "frozen" else 0.002
    bench.run(0.4)
    assert not touches(bench)
    assert bench.of(TouchSensing)[-1].sensed
    bench.run(1)
    assert touches(bench) == [("a", None)]
    assert not bench.of(TouchSensing)[-1].sensed
    bench.hands = {0: at(0.0)}
    bench.step()
    assert touches(bench) == [("a", None), ("a", PARTNER)]


def test_the_heartbeat_never_lapses_and_tells_when_the_hands_are_busy():
    bench = laid()
    bench.take("cup")
    bench.run(1)
    beats = bench.of(TouchSensing)
    assert all(b.stamp_ns < a.stamp_ns + a.valid_for_ns / 2 for a, b in pairwise(beats))
    told = [hands for hands, _ in groupby(beat.hands for beat in beats)]
    assert told == [Hands.FREE, Hands.BUSY, Hands.FREE]
    assert not bench.table.stop(bench.now_ns)[0].sensed


def test_an_object_that_cannot_be_located_is_in_doubt():
    bench = undetected()
    bench.show("a", Pose())
    bench.run(1)
    assert touches(bench) == [("a", None)]


def test_nan_can_mean_that_no_hand_is_over_the_table():
    bench = undetected(unseen_hand="away")
    bench.show("a", pose(0.0))
    bench.hands[0] = LOST
    bench.run(1.5)
    assert not touches(bench)
    bench.hands.clear()
    bench.run(1)
    assert touches(bench) == [("a", None)]


def test_a_button_is_unclear_between_two_objects():
    bench = undetected(touch_source="button")
    bench.show("a", Pose())
    bench.show("b", Pose())
    assert [touch.who for touch in bench.table.add_button(bench.now_ns)] == [None, None]


def test_looks_name_the_object_or_the_face_and_lapse_when_gaze_is_lost():
    bench, robot_eyes = laid(), (0.0, 0.0, 0.5)
    bench.gaze = {Agent.SELF: (robot_eyes, at(-0.15))}
    for place in (at(0.15), robot_eyes, (0.0, 2.0, 0.0), LOST):
        bench.gaze[PARTNER] = EYES, place
        bench.run(1)
    looks = bench.of(Look, who=PARTNER)
    told = [b.object_id for a, b in pairwise(looks) if a.object_id != b.object_id]
    assert told == ["cup", FACE, ""]
    assert looks[-1].stamp_ns + looks[-1].valid_for_ns < bench.now_ns
    own, (saw,) = bench.of(Look, who=Agent.SELF)[-1], bench.of(ObjectEvent, object_id="saw")
    assert (own.object_id, own.instance_id) == ("saw", saw.instance_id)


def test_trust_in_gaze_goes_on_from_the_partners_own():
    bench = laid()
    bench.table.set_partner("p01", GazeTrust(4.0, 1.0))
    bench.gaze[PARTNER] = EYES, at(0.15)
    bench.run(0.5)
    bench.take("cup")
    (update,) = bench.of(TrustUpdate)
    assert update.partner_id == "p01"
    assert update.foretold > 4.4
