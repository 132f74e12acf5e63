"""Objects that last: through dropouts, behind arms and outside the camera's view."""

from math import nan

import numpy as np
import pytest
from support.table import REST, Bench, at

from hri_active_inference import scene
from hri_active_inference.geometry import axes
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import (
    Action,
    ChangeKind,
    Intention,
    ObjectChange,
    ObjectEvent,
    ObjectState,
    Outcome,
    Reach,
)


def watching(**settings):
    bench = Bench(has_robot=False, offers="appearances", **settings)
    bench.run(1.5)
    return bench


def appear(bench, seconds, *things):
    """The events while just these things lie there."""
    bench.heard.clear()
    bench.things = {index: (name, at(y)) for index, (name, y) in enumerate(things)}
    bench.run(seconds)
    return [(e.object_id, round(e.pose.position[1], 1)) for e in bench.of(ObjectEvent)]


def camera(left_deg):
    turn = axes.compose(axes.about_axis(2, np.radians(left_deg)), axes.about_axis(1, np.pi / 4))
    return scene.View((0.0, 0.0, 0.5), tuple(turn))


def names(bench):
    return {each.instance_id for each in bench.table.objects().objects}


def test_one_event_for_each_appearance():
    bench, cup = watching(), ("cup", 0.1)
    assert not appear(bench, 0.1, cup) + appear(bench, 1)  # a false detection
    assert appear(bench, 10, cup) == [cup]
    assert not appear(bench, 1.5) + appear(bench, 1, cup)  # hidden by something unknown
    assert not appear(bench, 3, ("cup", 0.3))  # pushed aside
    assert appear(bench, 2.5) + appear(bench, 1, cup) == [cup]


def test_an_object_appears_where_it_comes_to_rest_even_if_frames_miss_it():
    bench, events = watching(), []
    for step in range(30):
        events += appear(bench, 0.03, ("cup", -0.6 + 0.02 * step))
    for _ in range(12):
        events += appear(bench, 0.03, ("cup", 0.1)) + appear(bench, 0.03)
    assert events == [("cup", 0.1)]


def test_a_second_cup_is_an_event_but_a_second_box_or_class_is_not():
    bench, cup = watching(), ("cup", 0.1)
    assert appear(bench, 1, cup, ("cup", 0.11)) == [cup]
    assert not appear(bench, 3, cup) + appear(bench, 1, ("mug", 0.1)) + appear(bench, 1, cup)
    assert appear(bench, 1, ("cup", -0.2), cup) == [("cup", -0.2)]


def test_another_cup_put_elsewhere_a_second_later_is_an_event():
    bench = watching()
    appear(bench, 1, ("cup", 0.16))
    assert appear(bench, 1) + appear(bench, 1, ("cup", -0.2)) == [("cup", -0.2)]


def test_a_restart_and_an_outage_are_no_appearances():
    bench = Bench(has_robot=False, offers="appearances")
    assert not appear(bench, 1.5, ("cup", 0.1))
    bench.now_ns += to_ns(60)
    assert not appear(bench, 0.1) + appear(bench, 2, ("cup", 0.1), ("nan", nan))


def test_a_frozen_flooding_or_malformed_detector_is_refused():
    bench, cup = watching(), scene.Detection("cup", at(0.0))
    with pytest.raises(scene.SceneError, match="no later"):
        bench.table.add_detections(bench.now_ns, [])
    with pytest.raises(scene.SceneError, match="raise min_score"):
        bench.table.add_detections(bench.now_ns + 1, [cup] * 201)
    with pytest.raises(scene.SceneError, match="3 numbers"):
        bench.table.add_detections(bench.now_ns + 1, [scene.Detection("cup", (0.5, 0.0))])


def test_a_size_or_orientation_that_makes_no_sense_counts_as_unknown():
    bench = watching()
    bench.has_detector = False
    odd = scene.Detection("cup", at(0.0), (nan, -1.0, 0.1), (0.0, 0.0, 0.0, 0.0))
    for _ in range(15):
        bench.step()
        bench.table.add_detections(bench.now_ns, [odd])
    (cup,) = bench.table.objects().objects
    assert (cup.size, cup.pose.orientation) == ((0, 0, 0), (0, 0, 0, 1))


def test_objects_last_while_the_camera_looks_away():
    bench, seen = watching(), set()
    bench.put("cup", at(0.1))
    bench.put("saw", at(-0.45))  # outside the field of view that is set, but detected
    for _ in range(3):
        bench.view, bench.unseen = camera(0), set()
        bench.run(5)
        seen |= names(bench)
        bench.view, bench.unseen = camera(80), {"cup", "saw"}
        bench.run(3)
        assert set(bench.states().values()) == {ObjectState.HIDDEN}
    assert len(seen) == len(bench.of(ObjectEvent)) == 2
    assert not bench.of(ObjectChange)
    bench.view = camera(0)
    bench.run(2.2)
    assert set(bench.states().values()) == {ObjectState.GONE}
    bench.run(1.1)
    assert not bench.states()


def test_a_turning_camera_whose_pose_comes_late_moves_no_object():
    bench = watching()
    bench.view = camera(0)
    bench.put("cup", at(0.1))
    bench.run(1)
    for left_deg in range(3, 21, 3):
        bench.view = camera(left_deg)
        bench.put("cup", at(0.05))
        bench.step()
    bench.put("cup", at(0.1))
    bench.run(1)
    assert bench.states() == {"cup": ObjectState.IN_VIEW}
    assert not bench.of(ObjectChange)


@pytest.mark.parametrize("whose", ["partner", "robot"])
def test_an_object_lasts_behind_an_arm_and_one_beside_it_does_not(whose):
    bench, between = watching(), (0.3, 0.12, 0.22)
    bench.view = camera(0)
    bench.put("cup", at(0.2))
    bench.put("saw", at(-0.3))
    bench.run(1)
    bench.unseen, bench.hands[0] = {"cup", "saw"}, between if whose == "partner" else REST
    bench.run(
        2.5, lambda: whose == "robot" and bench.table.set_robot_hands(bench.now_ns, [between])
    )
    assert bench.states() == {"cup": ObjectState.HIDDEN, "saw": ObjectState.GONE}


def test_a_resting_hand_hides_no_place_that_has_been_seen_past_it():
    bench, rest = watching(), (0.3, 0.12, 0.22)
    bench.view = camera(0)
    bench.put("cup", at(0.2))
    bench.run(1, lambda: bench.table.set_robot_hands(bench.now_ns, [rest]))
    del bench.things["cup"]
    bench.run(2.2, lambda: bench.table.set_robot_hands(bench.now_ns, [rest]))
    assert bench.states() == {"cup": ObjectState.GONE}


def test_another_class_in_a_hidden_objects_place_shows_that_it_has_gone():
    bench = watching()
    bench.view = camera(0)
    appear(bench, 1, ("cup", 0.2))
    bench.hands[0] = (0.3, 0.12, 0.22)
    assert appear(bench, 3, ("saw", 0.2)) == [("saw", 0.2)]


def test_an_arm_of_unknown_place_may_hide_its_target_for_as_long_as_it_moves():
    bench = Bench(trip_s=5, class_priors=["cup=0.9"])
    bench.put("cup", at(0.1))
    assert bench.run(5, lambda: bench.of(Reach))
    bench.run(0.6)
    bench.unseen = {"cup"}
    bench.run(5)
    assert bench.robot_takes == ["cup"]
    assert not bench.of(ObjectChange)


def test_a_track_id_follows_an_object_further_than_its_place_would():
    bench = watching()
    bench.has_detector = False
    for y in [0.3] * 15 + [-0.3] * 15:
        bench.step()
        bench.table.add_detections(bench.now_ns, [scene.Detection("cup", at(y), track_id="7")])
    (cup,) = bench.table.objects().objects
    assert (cup.pose.position, cup.state) == (at(-0.3), ObjectState.IN_VIEW)


@pytest.mark.parametrize(("place", "kind"), [(None, ChangeKind.GONE), (at(0.2), ChangeKind.MOVED)])
def test_the_robot_does_not_reach_for_where_its_cup_was(place, kind):
    bench = Bench(class_priors=["cup=0.9"])
    bench.put("cup", at(0.1))
    assert bench.run(3, lambda: bench.of(Intention, action=Action.TOUCH))
    bench.things = {"cup": ("cup", place)} if place else {}
    assert bench.run(0.4, lambda: bench.of(Intention, action=Action.WITHDRAW))
    assert [change.kind for change in bench.of(ObjectChange)] == [kind]
    bench.run(8)
    assert bench.robot_takes == (["cup"] if place else [])
    assert not bench.of(Outcome, event_id=bench.of(ObjectEvent)[0].event_id, learned=True)


@pytest.mark.parametrize("seed", range(3))
def test_noise_and_dropouts_change_nothing(seed):
    bench = Bench(seed, has_robot=False, offers="appearances", offer_s=60)
    bench.run(1.5)
    bench.noise_m, bench.dropouts = 0.005, 0.2
    for index in range(12):
        bench.put(index, at(0.12 * (index % 4) - 0.2, 0.3 + 0.12 * (index // 4)), "cup")
    bench.run(20)
    assert len(bench.of(ObjectEvent)) == len(names(bench)) == 12
    assert not bench.of(ObjectChange)
