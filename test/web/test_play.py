"""`hri-aif play` with its real nodes, and its page in a real browser."""

import json
import re
import sys

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")
pytest.importorskip("mujoco", reason="needs the humanoid extra")

from std_srvs.srv import Trigger
from support.browser import browser, page  # noqa: F401
from support.launched import Launched
from support.urdfs import config_of
from support.web import Client, get, needs_bundle

from hri_active_inference.recordings import read_table


def state_in_which(player, is_wanted):
    return player.wait(lambda message: message["type"] == "state" and is_wanted(message))


@pytest.mark.timeout(900)
def test_the_robot_learns_from_a_player_who_ends_with_their_report(graph):
    settings = (f"--set={each}" for each in ("laid_objects=2", "simulated_pace=4"))
    command = sys.executable, "-m", "hri_active_inference.cli", "play", "--out=out", *settings
    with Launched(graph, *command) as play:
        play.wait(lambda: "Play at" in play.output, "the address")
        link = re.search(r"Play at (\S+)", play.output)[1]
        with Client(link) as player:
            player.send(type="presence", is_present=True)
            state_in_which(player, lambda state: state["phase"] == "ready")
            player.send(type="start")
            state_in_which(player, lambda state: len(state["trials"]) >= 2)
            player.send(type="take", id="salt")
            player.send(type="point", id="glue")
            state = state_in_which(player, lambda state: state["layings"])
            assert [known["whose"] for known in state["objects"]] == ["partner", "self"]
            assert get(link + "files/report.html").status == 404
            player.send(type="finish")
            assert state_in_which(player, lambda state: state["has_ended"])["has_report"]
            report = get(link + "files/report.html").body.decode()
            player.send(type="farewell")
        assert play.exit_code() == 0
    assert "pointer stood in for gaze" in report
    assert set(read_table(graph.home / "out/decisions.csv")["gaze_source"]) == {"pointer"}
    first, *_ = json.loads((graph.home / "out/table.json").read_text("utf-8"))
    assert [laid["taken_by"] for laid in first["objects"]] == ["partner", "self"]


@needs_bundle
def test_the_page_is_played_by_keyboard_and_by_pointer_on_a_phone(graph, page):  # noqa: F811
    def shows(selector, text):
        page.locator(selector, has_text=text).wait_for()

    report = graph.home / "report.html"
    node = graph.start("play", config_of("upper_body", laid_objects=3, play_report=str(report)))
    graph.wait_active(node)
    graph.call("/play/begin", Trigger)
    page.set_default_timeout(120_000)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(graph.status(node).url)
    shows("#start:focus", "Start")
    page.keyboard.press("Enter")
    shows("#phase", "Table 1 of 3: take")
    left, middle, right = page.locator("#objects b").all_inner_texts()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    shows("#objects button", f"{middle}you took it")

    page.locator("#scene").scroll_into_view_if_needed()
    first, last = (page.locator(".label", has_text=name).bounding_box() for name in (left, right))
    assert first["x"] < last["x"]
    page.mouse.click(last["x"] + last["width"] / 2, last["y"] + 1.3 * last["height"] + 6)
    shows("#objects button", f"{right}you took it")
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    page.get_by_role("button", name="Finish now").press("Enter")
    shows("#layings", "You took 2, and the robot 0; 1 stayed.")
    report.write_text("<h1>How it went</h1>")
    node.process.terminate()
    page.frame_locator("iframe").get_by_text("How it went").wait_for()
    assert graph.stop(node) == 0
    shows("#phase", "This is your report")
    assert not page.problems
