"""The monitor's page in a real browser, on a board that a session fills."""

import struct
from contextlib import contextmanager
from dataclasses import replace
from math import nan

import numpy as np
import pytest
from support.browser import browser, page  # noqa: F401
from support.monitor import WINDOW, Watched
from support.session import event, touch
from support.web import get, needs_bundle

from hri_active_inference.control.kinematics.urdf import Urdf
from hri_active_inference.gaze import GazeStream
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import Status
from hri_active_inference.values import (
    Agent,
    ObjectState,
    Pose,
    Reach,
    ReachState,
    SceneObject,
    Settings,
)
from hri_active_inference.web.faults import NodeHealth
from hri_active_inference.web.robot_drawing import RobotDrawing
from hri_active_inference.web.server import Site, serving
from hri_active_inference.web.table_view import TableView

MARKUP = "<b id=made>cup</b>"
TRIANGLE = bytes(80) + struct.pack("<I12fH", 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0)
MESH = '<{0}><geometry><mesh filename="package://arm/{1}"/></geometry></{0}>'


@contextmanager
def monitor(seen, table=None, drawing=None):
    views = {"scene": lambda: (table or TableView()).view(seen.board.ledger)}
    views["robot"] = drawing and drawing.view
    site = Site("monitor/index.html", seen.view, drawing and drawing.mesh, token="", views=views)
    with serving([site], 0, "port") as url:
        yield url


def shows(page, selector, text):  # noqa: F811
    page.locator(selector, has_text=text).wait_for()


def arm(folder):
    """Its links: a mesh that is there, one with only a collision shape, two with neither."""
    (folder / "arm").mkdir()
    for name in ("base.STL", "other.stl", "notes.txt"):
        (folder / "arm" / name).write_bytes(TRIANGLE)
    (folder / "arm/link.stl").symlink_to(folder / "arm/notes.txt")
    ball = '<collision><geometry><sphere radius="0.1"/></geometry></collision>'
    links = {
        "base": MESH.format("visual", "base.STL") + MESH.format("collision", "other.stl"),
        "upper": MESH.format("visual", "absent.dae") + ball,
        "lower": MESH.format("visual", "notes.txt"),
        "hand": MESH.format("visual", "link.stl"),
    }
    text = "".join(f'<link name="{name}">{shapes}</link>' for name, shapes in links.items())
    for parent, child in zip(links, list(links)[1:], strict=False):
        text += f'<joint name="to_{child}" type="continuous"><parent link="{parent}"/>'
        text += f'<child link="{child}"/><origin xyz="0 0 0.2"/><axis xyz="0 1 0"/></joint>'
    return RobotDrawing(Urdf(f'<robot name="arm">{text}</robot>', [folder]))


def test_it_shows_a_session_and_users_text_as_text(page):  # noqa: F811
    seen = Watched()
    seen.board.note(Settings(1, "synchrony", 1, "", {"index": "calibrated"}))
    seen.submit(event(1, "e1", MARKUP), touch(2, "e1"), event(10, "e2", "saw", prior=0.9))
    seen.submit(touch(11, "e2"), Reach(to_ns(11), "e2", ReachState.FAILED, MARKUP))
    seen.beat(moving=[])
    seen.board.nodes.note("scene", NodeHealth("warn", MARKUP, {"self invalid_share": "0.25"}), 101)
    directions = np.tile([1.0, 0.2, 0.0], (300, 1))
    directions[100:130] = nan
    seen.board.gaze[Agent.SELF].add_samples(GazeStream(np.arange(300) * 10**7, directions), 101)
    with monitor(seen) as url:
        page.goto(url)
        page.keyboard.press("Tab")
        page.keyboard.press("Space")
        for selector, text in [
            ("#synchrony-now", "0.80"),
            ("#synchrony", "chance"),
            ("#gamma-now", "0.72follows synchrony"),
            ("#agreement", "1 of 1"),
            ("#beliefs", f"{MARKUP}the person's"),
            ("#beliefs li .number", "0.90"),
            ("#decisions", f"1{MARKUP}taken by the person"),
            ("#decisions", f"Stopped: the person got there first. The reach failed: {MARKUP}"),
            ("#decisions li:first-child .number", "synchrony 0.80 · γ 0.72"),
            ("#faults", f"scene: {MARKUP}"),
            ("#connection.warn", "1 fault"),
            ("#health .number", "self invalid 25 %"),
            ("#partner-key", "missing"),
        ]:
            shows(page, selector, text)
        assert page.get_attribute("#gaze-left path.self", "d").count("M") == 2  # a blink is a gap
        seen.beat(replace(WINDOW, status=Status.FROZEN), gamma=0.45)
        shows(page, "#gamma-now .warn", "fallback")
        assert not page.locator("#made").count()
        assert not page.problems


@pytest.mark.parametrize(("has_ended", "said"), [(True, "Ended"), (False, "does not answer")])
def test_the_results_stay_when_the_monitor_goes(page, has_ended, said):  # noqa: F811
    seen = Watched()
    seen.submit(event(1, "e1"), touch(2, "e1"), event(10, "e2", "saw"))
    seen.beat()
    seen.board.has_ended = has_ended
    with monitor(seen) as url:
        page.goto(url)
        shows(page, "#beliefs", "cup")
    page.wait_for_event("requestfailed", lambda request: request.url.endswith("state"))
    shows(page, "#connection:not(.error, .ok)", said)
    shows(page, "#decisions", "sawunknown who took it")
    shows(page, "#agreement", "1 of 1")
    assert "0.72" not in page.inner_text("#tiles")
    assert page.evaluate("getComputedStyle(document.querySelector('main')).opacity") == "1"


def test_many_long_names_can_be_told_apart_on_a_phone_in_the_dark(page):  # noqa: F811
    seen = Watched()
    for step in range(143):
        seen.submit(event(10 * step + 1, str(step), "a_very_long_class_name_" * 4 + str(step)))
    seen.advance(2000)
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    with monitor(seen) as url:
        page.goto(url)
        shows(page, "#decisions-count", "the newest 100 of 143")
        assert page.locator("#beliefs li").count() == 143
        assert page.locator("#faults").bounding_box()["y"] < 200
        clipped = """[...document.querySelectorAll("html, section, .scroll, .scroll *")]
            .filter((e) => e.scrollWidth > e.clientWidth + 1 && e.clientWidth).length"""
        assert page.evaluate(clipped) == 0
        red, *_ = page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")
        assert int(red) < 50


def test_only_the_meshes_that_are_drawn_are_served(tmp_path):
    drawing = arm(tmp_path)
    view = drawing.view()
    (address,) = [mesh.get("filename") for mesh in Urdf(view["urdf"]).tree().iter("mesh")]
    assert (view["bare"], view["urdf"].count("<sphere")) == (["lower", "hand"], 1)
    assert "absent.dae" in view["note"]
    with monitor(Watched(), drawing=drawing) as url:
        assert get(url + address).body == TRIANGLE
        for name in ("other.stl", "notes.txt", "arm/base.STL", f"{tmp_path}/arm/base.STL"):
            assert get(f"{url}files/{name}").status == 404


@needs_bundle
def test_the_scene_draws_the_robot_as_it_moves_and_turns_by_keyboard(page, tmp_path):  # noqa: F811
    seen, drawing = Watched(), arm(tmp_path)
    seen.submit(event(1, "e1", MARKUP), touch(2, "e1"))
    seen.advance(10)
    cup = SceneObject("1", MARKUP, Pose("base", (0.4, 0, 0.05)), (0, 0, 0.1), ObjectState.IN_VIEW)
    table = TableView(
        ((0.1, -0.5, 0), (0.9, 0.5, 0)),
        [cup, replace(cup, instance_id="2", pose=Pose("base", (nan, 0, 0)))],
        {Agent.PARTNER: ((1, 0, 0.5), (-1, 0, -0.5))},
        [(0.7, 0.2, 0.1), (nan, nan, nan)],
        robot=drawing.key,
        anchor=("base", Pose("base")),
    )
    page.set_viewport_size({"width": 390, "height": 800})
    with monitor(seen, table, drawing) as url:
        with page.expect_response(lambda response: response.url.endswith(".stl")):
            page.goto(url)
        shows(page, "#scene .label.partner", MARKUP)
        shows(page, "#scene-note", "absent.dae")
        before = page.locator("#scene").screenshot()
        table.joints = {"to_upper": 1.5, "not_in_the_urdf": 1.0, "to_lower": nan}
        assert any(page.locator("#scene").screenshot() != before for _ in range(50))
        place = page.get_attribute("#scene .label", "style")
        page.locator("#scene").press("ArrowLeft")
        assert page.get_attribute("#scene .label", "style") != place
        assert not page.problems
