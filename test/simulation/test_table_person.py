from math import dist

import numpy as np
import pytest

from hri_active_inference.simulation.table_person import Habits, Robot, Seat, TablePerson
from hri_active_inference.values import ObjectState, Pose, SceneObject

SEAT = Seat(
    (1.1, 0, 1.25), ((0.9, -0.2, 0.8), (0.9, 0.2, 0.8)), ((0.9, -0.5, 0.9), (0.9, 0.5, 0.9))
)
FACE = (0.0, 0.0, 1.3)


def laid():
    places = [(x, y, 0.79) for x in (0.45, 0.6) for y in (-0.2, 0.0, 0.2)]
    return {
        str(n): SceneObject(str(n), "ab"[n % 2], Pose("", at), (0.07,) * 3, ObjectState.IN_VIEW)
        for n, at in enumerate(places)
    }


def live(habits, seed, seconds, robot=lambda _: Robot(FACE), wanted="a"):
    person, table = TablePerson(SEAT, lambda t: t.object_id == wanted, habits, seed), laid()
    postures = []
    for now_s in np.arange(0, seconds, 1 / 30):
        postures.append(person.step(now_s, list(table.values()), robot(now_s)))
        for held in postures[-1].holds:
            table.pop(held, None)
    return postures, table


@pytest.mark.parametrize("seed", range(5))
def test_they_take_their_own_objects_and_move_without_jumps(seed):
    postures, left = live(Habits(slow=0.2, busy=0.2), seed, 50)
    assert {thing.object_id for thing in left.values()} == {"b"}
    assert len(left) == 3
    steps = np.linalg.norm(np.diff([posture.hands for posture in postures], axis=0), axis=-1)
    assert 0.5 < 30 * steps.max() < 3


def test_they_keep_away_from_the_robots_hand():
    hand = (0.45, -0.2, 0.85)
    postures, left = live(Habits(keeps_away_m=0.2), 1, 30, lambda _: Robot(FACE, hands=[hand]))
    assert min(dist(hand, point) for posture in postures for point in posture.hands) > 0.19
    assert "0" in left
    assert "2" not in left


@pytest.mark.parametrize(("responsiveness", "low", "high"), [(0.0, 0.0, 0.3), (1.0, 1.0, 1.0)])
def test_a_responsive_person_looks_where_the_robot_turns(responsiveness, low, high):
    def towards(start, end):
        return np.subtract(end, start) / dist(start, end)

    place = laid()["0"].pose.position

    def robot(now_s):
        return Robot(FACE, tuple(towards(FACE, place if now_s % 3 < 1 else SEAT.eyes)))

    postures, _ = live(Habits(responsiveness=responsiveness), 1, 60, robot, wanted="")
    followed = [np.allclose(p.gaze, towards(SEAT.eyes, place)) for p in postures[24::90]]
    assert low <= np.mean(followed) <= high
