"""The console and the participant's page in a real browser, on a study with no ROS."""

import json
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from support.browser import browser, page  # noqa: F401
from support.designs import write_design
from support.seats import Participant, delayed
from support.study import Study
from support.web import certificate, needs_bundle

from hri_active_inference.experiment.console import Console
from hri_active_inference.experiment.seats.page import SeatPage
from hri_active_inference.gaze.stream import HEAD_FRAME, rays
from hri_active_inference.geometry import axes
from hri_active_inference.messages import decode_gaze, encode_gaze
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.web import server
from hri_active_inference.web.server import Remote, serving

MARKUP = "<b id=made>Zoë</b>"
# A busy machine draws slowly without a graphics card, and an object waits for its touch.
PATIENT = {"seat_timeout_s": 60, "lead_in_s": 0, "waiting_s": 0.4, "showing_s": 60}


class Served(Study):
    """Seat 1's page and the console, in real time. A tracker looks at any dot, or else ahead."""

    def __init__(self, folder, design, remote=None, **settings):
        design = {"conditions": [{"name": "alone", "partner": "none"}]} | design
        super().__init__(folder, design=write_design(folder, **design), **PATIENT | settings)
        runner, self._stack, self._is_over = self.runner, ExitStack(), threading.Event()
        # Far from the page's own clock, as another machine's may be.
        self._clock = lambda: time.monotonic() + 5000
        self._seat = SeatPage(runner.seats.screens[1], runner.design, runner.settings, self._clock)
        self._console = Console(runner, runner.attempts, self._clock)
        address = self._stack.enter_context(serving([self._console.site, self._seat.site], 0, ""))
        self.console = self._console.site.link(address)
        if remote:
            address = self._stack.enter_context(serving([self._seat.site], 0, "", remote))
        self.link = self._seat.site.link(address)

    def __enter__(self):
        self._thread = threading.Thread(target=self._spin)
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._is_over.set()
        self._thread.join()
        self._stack.close()
        assert not self.failures

    def _spin(self):
        while not self._is_over.wait(0.02):
            self.now_s = self._clock()
            self._seat.take_messages(self.failures.append)
            self._console.tick(to_ns(self.now_s), self.now_s)
            self.tick()
            trials = self.runner.session and self.runner.session.trials
            if trials and trials.presenter.phase == "showing" and not self._sees_object():
                trials.presenter.until_ns = 0  # spare the test the rest of the showing

    def _sees_object(self):
        return self.runner.seats.screens[1].view.object_id

    def feed(self):
        screen = self.runner.seats.screens[1]
        shown = screen.responses.shown
        direction = np.add((shown and shown.direction) or axes.FORWARD, self.now_s % 1e-3)
        # Enough of them for the check, however seldom this thread runs.
        stamps = to_ns(self.now_s) - np.arange(5)[::-1]
        for message in encode_gaze(rays(stamps, [direction] * 5, HEAD_FRAME)):
            self.runner.seats.on_gaze(1, message)


def start(console, study, device):
    console.goto(study.console)
    console.locator("#seat1", has_text=device).wait_for()
    console.get_by_role("button", name="Start").press("Enter")


def next_object(person):
    while not person.sees():
        person.page.wait_for_timeout(50)


def write_gltf(folder):
    """One triangle, with its buffer in a file of its own."""
    (folder / "a b.bin").write_bytes(np.eye(3, dtype="<f4").tobytes())
    points = {"count": 3, "componentType": 5126, "type": "VEC3", "min": [0] * 3, "max": [1] * 3}
    model = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [points | {"bufferView": 0}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "a%20b.bin", "byteLength": 36}],
    }
    (folder / "model.gltf").write_text(json.dumps(model))


@needs_bundle
def test_a_far_seat_keeps_its_reaction_times_and_survives_a_reload(tmp_path, browser, page):  # noqa: F811
    write_gltf(tmp_path)
    svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle r="2"/></svg>'
    (tmp_path / "picture.svg").write_text(svg)
    looks = [
        {"model": "model.gltf"},
        {"picture": "picture.svg"},
        {"name": "Kettle"},
        {"name": MARKUP},
    ]
    design = {
        "objects": [{"id": str(n), "category": "toys"} | look for n, look in enumerate(looks)],
        "texts": {"alone": MARKUP + " {category}"},
        "questions": [{"id": "q", "text": "Well?", "choices": ["Yes", MARKUP]}],
    }
    remote = Remote("127.0.0.1", *certificate(tmp_path))
    page.set_viewport_size({"width": 390, "height": 800})
    with (
        Served(tmp_path, design, remote, gaze_check=False) as study,
        delayed(study.link, 0.1) as far,
    ):
        person = Participant(browser, far, "key")
        start(page, study, "on a screen")
        person.shows(MARKUP + " Fruit")
        person.get_ready()
        for person.hands in ("key", "pointer", "finger"):
            next_object(person)
            person.touch()
        next_object(person)
        entered = [trial["after_s"] for trial in person.trials[:3]]
        page.locator("#phase", has_text="Trial 4 of 4").wait_for()
        person.page.reload()
        person.shows("Well?")
        person.type("Tab", "ArrowDown", "Enter")
        page.locator("#phase", has_text="The last session finished").wait_for()
        page.get_by_role("textbox").fill(MARKUP)
        page.keyboard.press("Enter")
        page.locator("#notes", has_text=f"x_ann_alone  experimenter: {MARKUP}").wait_for()
        assert "trial 4 is spoiled" in page.inner_text("#warnings")
        for shown in (page, person.page):
            assert not shown.locator("#made").count()
            assert shown.evaluate("document.documentElement.scrollWidth") <= 390
        assert not page.problems + person.problems
        person.page.close()
    events = study.on("object_events")
    recorded = [to_seconds(t.stamp_ns - e.stamp_ns) for t, e in zip(study.on("touches"), events)]  # noqa: B905
    assert recorded == pytest.approx(entered, abs=1 / 60)
    assert [notice.source for notice in study.on("notices")] == ["seat1"]
    assert [answer.text for answer in study.on("answers")] == [MARKUP]


@needs_bundle
def test_a_headset_passes_the_check_and_touches_by_controller_and_by_hand(tmp_path, browser, page):  # noqa: F811
    with Served(tmp_path, {}, gaze_check_s=0.5, gaze_check_deg=180) as study:
        person = Participant(browser, study.link, "controller", 200, 200)
        start(page, study, "in a headset")
        person.get_ready()
        person.page.evaluate("device.quaternion.set(0, Math.sin(0.1), 0, Math.cos(0.1))")
        page.locator("#phase", has_text="Trial 1").wait_for()
        for person.hands in ("controller", "hand"):
            next_object(person)
            person.touch()
            person.page.wait_for_function("() => !document.getElementById('object').textContent")
        page.locator("#phase", has_text="The last session finished").wait_for()
        assert not person.problems
        person.page.close()
    assert len(study.on("touches")) == 2
    assert study.on("object_events")[0].labels["device"] == "headset"
    assert study.runner.session.errors_deg[1] < 0.5
    # The head is level and turned to the left, and the cross lies below it.
    x, y, z = decode_gaze(study.on("self/gaze")[-1:]).direction[0]
    assert (y, np.arctan2(z, x)) == pytest.approx((np.sin(0.2), np.arctan2(0.18, 0.55)), abs=0.01)


def test_without_the_bundle_both_pages_say_what_to_install(tmp_path, browser, page, monkeypatch):  # noqa: F811
    monkeypatch.setattr(server, "BUNDLE", Path(tmp_path, "none"))
    with Served(tmp_path, {}) as study:
        person = Participant(browser, study.link, "key")
        person.shows("Install Node.js")
        start(page, study, "Install Node.js")
        page.locator("#outcome", has_text="Cannot start: seat 1: The 3D scene needs").wait_for()
        person.page.close()
