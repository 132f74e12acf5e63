"""Which objects are offered to the robot, and when."""

from itertools import pairwise

import pytest
from support.table import REST, Bench, at

from hri_active_inference.errors import ParameterError
from hri_active_inference.parameters.table import TableParameters
from hri_active_inference.stamps import to_seconds
from hri_active_inference.values import Action, Intention, ObjectEvent, Reach, ReachState

FOUR = {"a": at(-0.3), "b": at(-0.1), "c": at(0.1), "d": at(0.3)}
ALL_OURS = [f"{name}=0.9" for name in FOUR]


def lay(bench, things=FOUR):
    for name, place in things.items():
        bench.put(name, place)


@pytest.mark.parametrize("laid_after_s", [0, 2])
@pytest.mark.parametrize(("arm_count", "trip_s"), [(1, 1.5), (1, 6), (2, 3)])
def test_a_table_is_cleared_and_no_reach_runs_out_of_time(laid_after_s, arm_count, trip_s):
    bench = Bench(trip_s=trip_s, arm_count=arm_count, class_priors=ALL_OURS)
    bench.run(laid_after_s)
    lay(bench)
    assert bench.run(2 + 4 / arm_count * (2 * trip_s + 1), lambda: not bench.things)
    assert sorted(bench.robot_takes) == list(FOUR)
    assert len(bench.of(ObjectEvent)) == 4
    assert not bench.of(Reach, state=ReachState.FAILED)


def test_what_is_left_is_offered_again_and_holds_up_nothing():
    bench = Bench(class_priors=["a=0.1", "b=0.1", "c=0.1", "d=0.9"])
    lay(bench)
    bench.run(1.2)
    assert [i.object_id for i in bench.of(Intention, action=Action.TOUCH)] == ["d"]
    bench.run(16)
    events = bench.of(ObjectEvent, object_id="b")
    assert len({event.event_id for event in events}) == len(events) >= 2
    assert len({event.instance_id for event in events}) == 1


def test_an_object_that_the_robot_only_touched_is_not_offered_until_somebody_moves_it():
    bench = Bench(class_priors=["a=0.9"])
    bench.picks = False
    bench.put("a", at(0.0))
    bench.run(20)
    assert bench.robot_takes == ["a"]
    bench.put("a", at(0.2))
    bench.run(4)
    assert bench.robot_takes == ["a", "a"]


def test_a_robot_that_carries_is_offered_what_its_grasp_left_behind():
    bench = Bench(class_priors=["a=0.9"], robot_carries=True)
    bench.picks = False
    bench.put("a", at(0.0))
    assert bench.run(12, lambda: len(bench.robot_takes) == 2)


def test_an_object_out_of_reach_is_offered_ever_more_seldom_and_starves_no_other():
    bench = Bench(has_robot=False)
    lay(bench, {"near": at(0.0), "far": at(0.3)})
    answered = set()

    def fail():
        for event in bench.of(ObjectEvent, object_id="near"):
            if event.event_id not in answered:
                answered.add(event.event_id)
                bench.send([Reach(bench.now_ns, event.event_id, ReachState.FAILED)])
        bench.heard = bench.of(ObjectEvent)

    bench.run(32, fail)
    stamps = [to_seconds(event.stamp_ns) for event in bench.of(ObjectEvent, object_id="near")]
    assert [b - a for a, b in pairwise(stamps)] == pytest.approx([6.25, 8.25, 12.25], abs=1.1)
    assert len(bench.of(ObjectEvent, object_id="far")) >= 5


def test_nothing_is_offered_from_a_detector_that_has_fallen_silent():
    bench = Bench(class_priors=["a=0.1"])
    bench.put("a", at(0.0))
    bench.run(2)
    bench.has_detector = False
    bench.run(10)
    assert len(bench.of(ObjectEvent)) == 1


def test_ranks_go_from_the_nearest_and_outlast_the_takes():
    bench = Bench(has_robot=False, arm_count=4)
    for name, x in {"far": 0.7, "near": 0.3, "middle": 0.5}.items():
        bench.put(name, at(0.2, x), "cup")
    bench.put("saw", at(-0.3))

    def ranks():
        bench.heard.clear()
        bench.run(6, lambda: bench.of(ObjectEvent))
        return {
            round(e.pose.position[0], 1): (e.rank, e.last_rank)
            for e in bench.of(ObjectEvent, object_id="cup")
        }

    assert ranks() == {0.3: (1, 3), 0.5: (2, 3), 0.7: (3, 3)}
    assert bench.of(ObjectEvent, object_id="saw", rank=0, last_rank=0)
    (first,) = bench.of(ObjectEvent, rank=1)
    bench.send([Reach(bench.now_ns, first.event_id, ReachState.COMPLETED)])
    del bench.things["near"]
    bench.take("far")
    assert ranks() == {0.5: (2, 2)}


def test_a_class_has_its_prior_and_features():
    bench = Bench(class_priors=["wine glass = 0.2"], class_features=["wine glass=fragile, small"])
    bench.put("wine glass", at(0.0))
    bench.put("saw", at(0.2))
    bench.run(1.2)
    told = {event.object_id: (event.prior, event.features) for event in bench.of(ObjectEvent)}
    assert told == {"wine glass": (0.2, ("fragile", "small")), "saw": (None, ())}


@pytest.mark.parametrize(
    "settings",
    [
        {"class_priors": ["cup"]},
        {"class_priors": ["cup=1.5"]},
        {"class_priors": ["cup=nan"]},
        {"class_priors": ["cup=0.1", "cup=0.2"]},
        {"class_features": ["cup="]},
        {"class_sizes": ["cup=0.1 0.2"]},
        {"class_sizes": ["cup=-1"]},
    ],
)
def test_a_bad_entry_for_a_class_is_named(settings):
    with pytest.raises(ParameterError, match=f"{next(iter(settings))} .*'cup"):
        TableParameters(**settings)


def test_each_arm_is_offered_what_lies_on_its_own_side():
    things = {"a": at(-0.3), "b": at(-0.2), "c": at(0.0), "d": at(0.35)}
    bench = Bench(arm_count=2, class_priors=ALL_OURS)
    bench.table.set_robot(2, [(0, 0.2, 0.4), (0, -0.2, 0.4)], carries=True)
    lay(bench, things)
    assert bench.run(15, lambda: not bench.things)
    assert [event.object_id for event in bench.of(ObjectEvent)] == ["d", "b", "c", "a"]


def test_a_reach_that_yielded_to_a_hand_is_offered_again_once_that_has_gone():
    bench = Bench(class_priors=["a=0.9"], offer_s=20)
    bench.put("a", at(0.0))
    bench.run(1.2)
    bench.move_hand(at(0.0, x=0.57))
    assert bench.of(Intention, action=Action.WITHDRAW, reason="claimed")
    bench.run(2)
    assert len(bench.of(ObjectEvent)) == 1
    bench.move_hand(REST)
    assert bench.run(5, lambda: bench.robot_takes)


def test_what_a_waiting_arm_still_holds_in_its_place_is_not_offered_again():
    bench = Bench(class_priors=["a=0.9"], robot_carries=True)
    bench.picks = False
    bench.put("a", at(0.0))
    bench.run(15, lambda: bench.table.set_robot_hands(bench.now_ns, [at(0.0)]))
    assert bench.robot_takes == ["a"]
