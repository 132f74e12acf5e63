"""The table and a session together: what the robot does, and what it learns."""

import numpy as np
import pytest
from support.data import public_data
from support.table import EYES, LOST, REST, STEP_S, Bench, at

from benchmarks import scene_takes_quality
from hri_active_inference.session import limits
from hri_active_inference.values import (
    Action,
    Agent,
    Intention,
    ObjectEvent,
    Outcome,
    Pose,
    Reach,
    Touch,
)


def actions(bench):
    return [(each.action, each.reason) for each in bench.of(Intention)]


def test_the_robot_yields_before_the_partner_arrives_and_learns_from_their_take():
    bench = Bench(class_priors=["cup=0.9"])
    bench.put("cup", at(0.15))
    bench.run(1.2)
    bench.move_hand(at(0.15, x=0.6), 0.6)
    assert actions(bench) == [(Action.TOUCH, "prior"), (Action.WITHDRAW, "claimed")]
    bench.take("cup")
    bench.run(3)
    assert [(o.partner_touched, o.learned) for o in bench.of(Outcome)] == [(True, True)]
    assert not bench.robot_takes


def test_a_hand_beside_the_robots_target_stops_the_reach_though_another_object_is_nearer():
    bench = Bench(class_priors=["cup=0.9", "saw=0.1"], trip_s=4)
    bench.put("cup", at(0.0))
    bench.put("saw", at(0.17))
    assert bench.run(4, lambda: bench.of(Reach))
    bench.move_hand(at(0.09))  # 5 cm from the cup's side, and 4 cm from the saw's
    bench.run(8)
    assert (Action.WITHDRAW, "claimed") in actions(bench)
    assert not bench.robot_takes


def test_a_hand_that_passes_over_an_object_teaches_nothing():
    bench = Bench(class_priors=["cup=0.1"])
    bench.size = (0.0, 0.0, 0.0)
    bench.put("cup", at(0.0))
    bench.hands[0] = at(-0.4, z=0.11)
    bench.run(1.2)
    for y in np.arange(-0.4, 0.4, 0.5 * STEP_S):
        bench.hands[0] = at(y, z=0.11)
        bench.step()
    bench.run(3)
    assert [(o.partner_touched, o.learned) for o in bench.of(Outcome)] == [(False, False)]


def test_a_resting_hand_with_a_noisy_tracker_is_free_so_leaving_teaches():
    bench = Bench(class_priors=["cup=0.1"])
    bench.noise_m, bench.hands[0] = 0.005, REST
    bench.put("cup", at(0.0))
    bench.run(11)
    assert [outcome.reason for outcome in bench.of(Outcome)] == ["too_soon", "both_left"]


def test_two_cups_come_to_be_shared():
    bench = Bench()
    for laying in range(5):
        bench.robot_takes.clear()
        bench.put("near", at(-0.2, 0.4), "cup")
        bench.put("far", at(0.2, 0.6), "cup")
        bench.run(1.5 if laying < 4 else 4)
        bench.take("far")
        assert bench.run(60, lambda: not bench.things)
        bench.run(4)
        assert bench.robot_takes == ["near"]


@pytest.mark.parametrize("seed", range(2))
def test_each_take_of_a_simulated_person_is_told_and_no_other(seed):
    takes = scene_takes_quality.simulated(seed)
    assert (takes.told, takes.false) == (takes.made, 0)
    assert takes.made == 12


@pytest.mark.parametrize("size_m", [0.2, None])
def test_no_recorded_touch_is_taken_for_leaving_the_cube(size_m):
    touches = scene_takes_quality.recorded(public_data("box-reaches"), size_m, trials=40)
    assert touches.missed == 0
    assert touches.told >= 0.97 * touches.made or size_m is None


@pytest.mark.parametrize("seed", range(6))
def test_whatever_happens_events_are_sound_and_nothing_is_left_behind(seed):
    offers = ("lying", "appearances", "none")[seed % 3]
    bench = Bench(seed, offers=offers, arm_count=1 + seed % 2, confirm_takes=seed < 3)
    chance, places = bench.random, [at(y, x) for x in (0.4, 0.52) for y in (-0.15, 0.0, 0.15)]
    bench.dropouts, bench.gaze = 0.1, {Agent.PARTNER: (EYES, at(0.0))}
    for step in range(40):
        name, place = chance.randrange(5), chance.choice(places)
        match chance.randrange(7):
            case 0 | 1:
                bench.put(name, place, chance.choice(["cup", "saw"]))
            case 2:
                bench.things.pop(name, None)
            case 3:
                bench.move_hand(chance.choice([place, REST]), 0.4)
            case 4:
                bench.show(
                    f"e{step % 8}", Pose(chance.choice(["", "base_link"]), place), 1, prior=1
                )
            case 5:
                bench.unseen = {name} - bench.unseen
            case 6:
                bench.hands[1] = chance.choice([place, REST, LOST])
        bench.run(chance.uniform(0.05, 0.7))
        bench.table.objects()
    bench.things, bench.hands = {}, {0: REST, 1: REST}
    bench.run(12)
    own = [event for event in bench.of(ObjectEvent) if not event.event_id.startswith("e")]
    assert len({event.event_id for event in own}) == len(own)
    assert not any(limits.event_fault(event) or event.rank > event.last_rank for event in own)
    assert all(len(bench.of(Touch, event_id=e.event_id, who=Agent.PARTNER)) <= 1 for e in own)
    assert (bench.table.open_events, bench.table.objects().objects) == (0, ())
