"""The page in a real browser, on a board that the test fills."""

from dataclasses import replace
from math import nan

import numpy as np
import pytest
from support.browser import browser, page  # noqa: F401
from support.robot import intention
from support.session import Bench, blank_beliefs, event, touch, window_closed_by

from hri_active_inference import inference
from hri_active_inference.gaze import GazeStream
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import Status
from hri_active_inference.values import Action, Agent, Reach, ReachState, Settings
from hri_active_inference.web.board import MAX_ROWS, Board, NodeHealth
from hri_active_inference.web.server import Site, serving

MARKUP = "<b id=made>cup</b>"
WINDOW = window_closed_by(to_ns(10), value=0.8)


class Scene(Board):
    now_s = 100.0


def monitor(board):
    return serving([Site("index.html", lambda: board.view(board.now_s), token="")], 0, "port")


@pytest.fixture
def board():
    board = Scene()
    with monitor(board) as board.url:
        yield board


def taken_by_partner(object_id, **parameters):
    bench = Bench(**parameters)
    bench.submit(event(1, "e1", object_id), touch(2, "e1"))
    bench.advance(10)
    return bench


def shows(page, selector, text):  # noqa: F811
    page.locator(selector, has_text=text).wait_for()


def test_it_shows_a_session_and_users_text_as_text(board, page):  # noqa: F811
    bench = taken_by_partner(MARKUP)
    board.on_settings(Settings(1, "synchrony", 1, "", {"index": "calibrated"}))
    board.on_intention(bench.intentions[0], 95)
    board.on_outcome(bench.outcomes[0])
    decision = intention(1, "e2", reason="prior")
    board.on_intention(decision, 98)
    board.on_intention(replace(decision, action=Action.WITHDRAW, reason="partner_first"), 99)
    board.on_reach(Reach(1, "e2", ReachState.FAILED, MARKUP))
    board.on_health("synchrony", NodeHealth("warn", MARKUP, {"self invalid_share": "0.25"}), 100)
    directions = np.tile([1.0, 0.2, 0.0], (300, 1))
    directions[100:130] = nan
    board.gaze[Agent.SELF].add_samples(GazeStream(np.arange(300) * to_ns(0.01), directions), 100)
    board.on_window(WINDOW, 100)
    board.gamma.add(100, 0.72)

    page.goto(board.url)
    for selector, text in [
        ("#synchrony-now", "0.80"),
        ("#synchrony", "chance"),
        ("#gamma-now", "0.72"),
        ("#agreement", "1 of 1"),
        ("#beliefs", MARKUP),
        ("#beliefs", "0.90"),
        ("#decisions", "a tie"),
        ("#decisions", f"withdrawn: partner was first · reach failed: {MARKUP}"),
        ("#health", MARKUP),
        ("#health", "self invalid 25 %"),
        ("#partner-key", "missing"),
    ]:
        shows(page, selector, text)
    assert page.get_attribute("#gaze-left path.self", "d").count("M") == 2  # a blink is a gap
    assert not page.locator("#made").count()
    assert not page.problems


def test_unknown_and_stale_are_never_numbers(page):  # noqa: F811
    board = Scene()
    with monitor(board) as url:
        page.goto(url)
        shows(page, "#synchrony-now", "unknownnot heard yet")
        board.on_window(replace(WINDOW, status=Status.FROZEN), 100)
        board.gamma.add(100, 0.45)
        board.on_health("controller", NodeHealth("ok", "", {"arm": "idle", "enabled": "True"}), 100)
        shows(page, "#synchrony-now", "unknownfrozen")
        shows(page, "#arm", "idle")
        board.now_s += 10
        shows(page, "#gamma-now", "unknownits node fell silent")
        shows(page, "#health", "silent for 10 s")
        shows(page, "#arm", "unknown")
        assert not page.problems
    shows(page, "#connection", "stale")


def test_another_partners_beliefs_replace_the_old_ones():
    board, bench = Board(), taken_by_partner("cup", model="counts")
    beliefs = inference.dump_beliefs(bench.session.model, "p01")
    board.on_settings(Settings(1, "inference", 1, "p01", {"model": "counts"}, beliefs))
    assert board.view(0)["objects"] == [
        {"name": "cup", "beliefs": {"p_partner": 0.667}, "takers": []}
    ]
    board.on_settings(Settings(2, "inference", 2, "p02", {}, blank_beliefs("p02")))
    board.on_outcome(bench.outcomes[0])  # overtaken on its way
    assert board.view(0)["objects"] == []


def test_a_long_day_does_not_grow_the_page():
    board, outcome = Board(), taken_by_partner("cup").outcomes[0]
    for step in range(2000):
        board.gamma.add(step / 100, 0.5)
        board.on_intention(intention(1, str(step)), step)
        board.on_outcome(replace(outcome, object_id=str(step)))
    view = board.view(20)
    assert len(view["trials"]) == len(view["objects"]) == MAX_ROWS
    assert len(view["gamma"]["rows"]) == 500
