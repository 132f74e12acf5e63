from math import dist
from random import Random

import pytest

from hri_active_inference.parameters.simulation import SimulationParameters
from hri_active_inference.simulation.live_partner import LivePartner
from hri_active_inference.simulation.players import Bot
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, Pose, Touch

PLACE = (0.5, 0.2, 0.0)
EVENT = ObjectEvent(0, "e", "o", to_ns(3), Pose("world", PLACE), labels={"owner": "partner"})
CONTACT_NS = Bot(Random(1), SimulationParameters()).choose(EVENT, Agent.PARTNER).contact_ns(EVENT)
STEP_NS = to_ns(0.01)


def play(robot_touch=None):
    table = Pose("world", (0.5, 0.0, 0.0))
    partner = LivePartner(Bot(Random(1), SimulationParameters()), 0.4, table)
    partner.show(EVENT)
    partner.show(EVENT)
    touches, path = [], []
    for now_ns in range(0, to_ns(4), STEP_NS):
        if robot_touch and 0 <= now_ns - robot_touch.stamp_ns < STEP_NS:
            partner.note(robot_touch, now_ns)
        touches += partner.advance(now_ns)
        path.append(partner.hand(now_ns).position)
    assert max(map(dist, path, path[1:])) < 0.03, "the hand never jumps"
    assert 0 < dist(path[0], path[-1]) < 0.005, "it comes back, and is never quite still"
    return touches, [dist(position, PLACE) for position in path]


def test_the_hand_arrives_when_the_one_touch_is_made():
    (touch,), away_m = play()
    assert (touch.event_id, touch.who) == ("e", Agent.PARTNER)
    assert 0 <= touch.stamp_ns - CONTACT_NS < STEP_NS
    assert away_m[touch.stamp_ns // STEP_NS] < 0.005


@pytest.mark.parametrize("event_id", ["e", ""])
def test_what_the_robot_has_taken_is_left(event_id):
    touches, away_m = play(Touch(CONTACT_NS - to_ns(0.2), event_id, Agent.SELF))
    assert touches == []
    assert 0.1 < min(away_m) < away_m[0] - 0.1, "it had set out, and turned back"


def test_a_touch_of_another_object_changes_nothing():
    assert play(Touch(0, "other", Agent.SELF))[0] == play()[0]
