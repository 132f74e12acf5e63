"""A robot whose camera looks at the table only now and then."""

import pytest
from support.table import CUP, LOST, REST, Bench, at

from hri_active_inference.control.arms import find_target
from hri_active_inference.geometry import axes
from hri_active_inference.messages import decode, encode
from hri_active_inference.scene import View
from hri_active_inference.values import (
    Agent,
    Intention,
    ObjectEvent,
    Reach,
    ReachState,
    SceneObjects,
    Touch,
)

CAMERA = (0.0, 0.0, 0.54)
DOWN = View(CAMERA, tuple(axes.about_axis(1, 0.785).tolist()), (70.0, 50.0))
AHEAD = View(CAMERA, (0.0, 0.0, 0.0, 1.0))


def seen_once(**settings):
    """Then the camera turns away. Nobody answers the first offer, so the next is due in 5.25 s."""
    bench = Bench(**{"has_robot": False} | settings)
    bench.view = DOWN
    bench.put("cup", at(0.0))
    assert bench.run(2, lambda: bench.of(ObjectEvent))
    bench.view, bench.unseen = AHEAD, {"cup"}
    return bench


def test_an_object_is_offered_for_a_while_after_the_camera_has_turned_away():
    bench = seen_once()
    bench.run(20)
    assert len(bench.of(ObjectEvent)) == 2


@pytest.mark.parametrize("settings", [{"offer_unseen_s": 0}, {"touch_source": "none"}])
def test_but_not_if_that_is_switched_off_or_no_hands_are_tracked(settings):
    bench = seen_once(**settings)
    bench.run(8)
    assert len(bench.of(ObjectEvent)) == 1


def test_nor_after_a_hand_was_at_it():
    bench = seen_once()
    bench.take("cup")
    bench.run(8)
    assert len(bench.of(ObjectEvent)) == 1


def test_nor_after_a_hand_was_lost():
    bench = seen_once()
    bench.hands[0] = LOST
    bench.run(1)
    bench.hands[0] = REST
    bench.run(8)
    assert len(bench.of(ObjectEvent)) == 1


def test_the_empty_place_of_what_the_robot_carried_off_is_no_take_of_the_partners():
    bench = seen_once(has_robot=True, robot_carries=True, class_priors=["cup=0.9"])
    bench.run(10)
    assert bench.of(Reach, state=ReachState.COMPLETED)
    bench.move_hand(at(0.0))
    bench.view = DOWN
    bench.move_hand(REST)
    bench.run(3)
    assert not bench.of(Touch, who=Agent.PARTNER)


def test_an_object_that_was_nudged_meanwhile_is_listed_where_it_is():
    bench = seen_once()
    bench.run(1)
    bench.put("cup", at(0.02))
    bench.view, bench.unseen = DOWN, set()
    bench.run(0.5)
    (cup,) = bench.table.objects().objects
    assert cup.pose.position == pytest.approx(at(0.02), abs=0.004)


def test_the_controller_finds_an_offered_object_in_the_list_that_it_is_sent():
    bench = seen_once(has_robot=True, class_priors=["cup=0.9"])
    sent = decode(SceneObjects, encode(bench.table.objects()))
    assert find_target(bench.of(Intention)[0], sent.objects).size == pytest.approx(CUP)
