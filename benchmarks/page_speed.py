"""The monitor during the demo and the page of `play`, in headless Chromium with no graphics card.

Each is opened in a 1280 x 800 window, beside all of its nodes, while a table is being cleared.
"""

import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from .timing import Row, duration

FIRST_PICTURE_S, FRAMES_A_SECOND = 1.0, 30
_COUNTED_MS = 5000
# three.js clears the canvas once for each frame that it draws.
_COUNTER = """
window.drawn = [];
const clear = WebGL2RenderingContext.prototype.clear;
WebGL2RenderingContext.prototype.clear = function (mask) {
  if (document.querySelector("#scene[data-robot]")) drawn.push(performance.now());
  clear.call(this, mask);
};
"""
# A scene in which nothing moves is not drawn again, so the player keeps looking about.
_PLAYER = """() => {
  document.getElementById("start").click();
  setInterval(() => {
    const place = { clientX: 450 + 100 * Math.sin(performance.now() / 500), clientY: 520 };
    document.getElementById("scene").dispatchEvent(new PointerEvent("pointermove", place));
  }, 16);
}"""


def measure(browser: Any, url: str, what: str) -> Iterator[Row]:
    """The first picture is the first frame that has the robot."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.add_init_script(_COUNTER)
    page.goto(url)
    page.wait_for_function("() => drawn.length", polling=100)
    if page.locator("#start:enabled").count():
        page.evaluate(_PLAYER)
        page.locator(".label").first.wait_for(timeout=0)
    before = page.evaluate("drawn.length")
    page.wait_for_timeout(_COUNTED_MS)
    drawn_ms = page.evaluate("drawn")
    page.close()
    first_s = drawn_ms[0] / 1000
    rate = 1000 * (len(drawn_ms) - before) / (drawn_ms[-1] - drawn_ms[before - 1])
    limit = duration(FIRST_PICTURE_S)
    yield Row(
        f"{what}: first picture", duration(first_s), limit, first_s / FIRST_PICTURE_S, None, 1
    )
    yield Row(
        f"{what}: frames a second", f"{rate:.0f}", f"{FRAMES_A_SECOND}", rate / FRAMES_A_SECOND, 1
    )


def rows() -> Iterator[Row]:
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not (program and all(map(find_spec, ("rclpy", "mujoco", "playwright")))):
        return
    from playwright.sync_api import sync_playwright
    from std_srvs.srv import Trigger

    from hri_active_inference.nodes.tools.demo import Demo
    from hri_active_inference.nodes.tools.play import Play
    from hri_active_inference.nodes.tools.private_graph import PrivateGraph

    flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        for kind in (Demo, Play):
            with PrivateGraph() as graph:
                table = kind(graph, "upper_body", graph.home / "bag", {})
                url = table.wait_ready()
                if kind is Demo:
                    next(table.run())
                else:
                    graph.call(f"/{kind.WORLD}/begin", Trigger)
                yield from measure(browser, url, f"The {kind.PAGE} page")
