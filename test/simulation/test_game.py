"""A player at the simulated table, as their page's messages move them."""

import json
import random
from math import inf, nan

import numpy as np
import pytest

pytest.importorskip("mujoco", reason="needs the humanoid extra")

from support.urdfs import config_of

from hri_active_inference.simulation.humanoid.game import Game
from hri_active_inference.simulation.humanoid.world import STEP_S, World, WorldParameters


class Table:
    def __init__(self):
        self.world = World(WorldParameters.pick(config_of("upper_body", laid_objects=4)))
        self.game = Game(self.world, "key")
        self.game.is_ready = True
        self.say("presence", is_present=True)
        self.say("start")
        self.until(self.world.objects)
        self.run(STEP_S)

    def say(self, kind, **fields):
        self.game.on_message({"type": kind, **fields})

    def run(self, seconds):
        return [self.world.step() for _ in range(round(seconds / STEP_S))]

    def until(self, done):
        assert any(self.world.step() and done() for _ in range(500))

    def place(self, name):
        return next(np.array(t.pose.position) for t in self.world.objects() if t.object_id == name)

    def looks_at(self, point):
        self.run(STEP_S)
        sight = np.subtract(point, self.world.seat.eyes)
        return np.dot(self.world.posture.gaze, sight / np.linalg.norm(sight)) > 0.9999

    @property
    def is_at_rest(self):
        return np.allclose(self.world.posture.hands, self.world.seat.rests, atol=1e-3)

    @property
    def taken(self):
        return {o["id"]: o["taken_by"] for o in self.game.state(0)["objects"] if o["taken_by"]}


@pytest.fixture
def table():
    return Table()


def test_pointing_moves_the_eyes_and_no_hand(table):
    table.say("point", id="tea")
    assert table.looks_at(table.place("tea"))
    table.say("point", point=[0.7, 0.3, 9])
    assert table.looks_at((0.7, 0.3, 0))
    for elsewhere in ({"point": [-3, 0, 0]}, {"id": "no such thing"}, {}):
        table.say("point", **elsewhere)
        assert table.looks_at(table.world.body.head.pose(table.world.body.q)[:3, 3])
    assert table.is_at_rest


def test_each_chosen_object_is_taken_by_hands_that_never_jump(table):
    for name in ("salt", "salt", "tea", "glue"):
        table.say("take", id=name)
    hands = []
    table.until(lambda: hands.append(table.world.posture.hands) or len(table.taken) == 3)
    assert table.taken == dict.fromkeys(("salt", "tea", "glue"), "partner")
    assert np.linalg.norm(np.diff(hands, axis=0), axis=2).max() < 3 * STEP_S
    table.until(lambda: table.is_at_rest)


def test_a_hand_follows_a_pressed_pointer_and_takes_nothing(table):
    table.say("point", id="glue", is_pressed=True)
    table.run(1.5)
    over = np.array(table.world.posture.hands) - table.place("glue")
    assert np.linalg.norm(over[:, :2], axis=1).min() < 0.01
    table.say("point", id="glue")
    table.until(lambda: table.is_at_rest)
    assert not table.taken


@pytest.mark.parametrize("message", ["draw_back", "closed"])
def test_a_reach_is_called_off_by_the_player_and_by_a_page_that_closes(table, message):
    for name in ("salt", "tea", "glue"):
        table.say("take", id=name)
    table.run(0.3)
    assert not table.is_at_rest
    table.say(message)
    table.run(3)
    assert table.is_at_rest
    assert not table.taken


@pytest.mark.parametrize("message", [{"type": "closed"}, {"type": "presence", "is_present": False}])
def test_a_player_who_has_gone_has_no_gaze(table, message):
    table.world.parameters = table.world.parameters.model_copy(
        update={"simulated_gaze_from": "glasses"}
    )
    assert table.world.step().gaze_at(1, "base_link").valid.all()
    table.game.on_message(message)
    assert not table.world.step().gaze_at(1, "base_link").valid.any()
    assert "partner" not in table.game.moment()["rays"]


@pytest.mark.parametrize("is_between_layings", [False, True])
def test_finishing_keeps_what_was_played_and_lays_no_more(table, is_between_layings):
    names = ["salt", "tea", "glue", "screws"][: 4 if is_between_layings else 1]
    for name in names:
        table.say("take", id=name)
    table.until(lambda: len(table.taken) == len(names))
    assert table.game.state(0)["phase"] == ("laying" if is_between_layings else "playing")
    for message in ("finish", "start", "finish"):
        table.say(message)
    table.run(4.5)
    state = table.game.state(0)
    assert (state["phase"], len(state["layings"]), len(table.taken)) == ("over", 1, len(names))


def test_no_message_breaks_the_game_or_sends_a_hand_off_the_table(table):
    draws = random.Random(0)
    values = [None, True, 0.4, -1, nan, inf, 10**400, "salt", "", [], {}]
    for _ in range(300):
        fields = {name: draws.choice(values) for name in ("id", "is_present")}
        fields |= {"point": draws.choices(values, k=draws.choice([2, 3, 3])), "is_pressed": True}
        table.say(draws.choice(["point", "point", "take", "presence", "start", "other"]), **fields)
        table.run(STEP_S)
        assert np.abs(table.world.posture.hands).max() < 1.1
    json.dumps([table.game.moment(), table.game.state(0)], allow_nan=False)
