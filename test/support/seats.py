"""People at a study's pages, in a real browser."""

import asyncio
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest

from support.data import ROOT

# It times each object and each touch apart from the page's own code.
_STOPWATCH = """
window.trials = [];
addEventListener("DOMContentLoaded", () => {
  const object = document.getElementById("object");
  new MutationObserver(() => {
    if (!object.textContent) return;
    const trial = { name: object.textContent };
    trials.push(trial);
    requestAnimationFrame((time) => (trial.onset = time));
  }).observe(object, { childList: true });
  for (const kind of ["keydown", "pointerdown"]) {
    addEventListener(kind, (event) => {
      const trial = trials.at(-1);
      if (object.textContent) trial.after_s ??= (event.timeStamp - trial.onset) / 1000;
    }, true);
  }
});
"""
_HEADSET = """
window.device = new IWER.XRDevice(IWER.metaQuest3);
device.installRuntime({ forceInstall: true });
// From the eyes, in a headset's axes.
window.put = (input, x, y, z) => {
  input.quaternion.set(0, 0, 0, 1);
  input.position.set(device.position.x + x, device.position.y + y, device.position.z + z);
};
window.frames_ = async (count) => {
  while (count--) await new Promise(requestAnimationFrame);
};
"""
_SWEEP = """async ([x, ys]) => {
  const controller = device.controllers.right;
  for (const y of ys) {
    put(controller, x, y, -0.3);
    for (const value of [1, 0]) {
      controller.updateButtonValue("trigger", value);
      await frames_(3);
    }
  }
}"""


class Participant:
    """`hands` is how they touch: `key`, `pointer`, `finger`, `controller` or `hand`."""

    def __init__(self, browser, link, hands, width=390, height=420):
        size = {"width": width, "height": height}
        self.page = page = browser.new_page(viewport=size, has_touch=True, ignore_https_errors=True)
        self.hands, self.problems = hands, []
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.add_init_script(_STOPWATCH)
        if hands in ("controller", "hand"):
            emulator = ROOT / "node_modules/iwer/build/iwer.min.js"
            if not emulator.exists():
                pytest.skip("needs the headset emulator: `make lint-pages`")
            page.add_init_script(f"{emulator.read_text('utf-8')}\n;window.IWER ??= IWER;{_HEADSET}")
        page.goto(link)
        if hands in ("controller", "hand"):
            page.get_by_role("button", name="Use the headset").click()
            page.wait_for_function("() => device.activeSession")

    @property
    def trials(self):
        return self.page.evaluate("trials")

    def sees(self):
        """The name of the object on show, if there is one."""
        return self.page.evaluate(
            "() => document.getElementById('object').textContent && trials.at(-1).onset"
            " && trials.at(-1).after_s === undefined ? trials.at(-1).name : ''"
        )

    def touch(self):
        page = self.page
        middle = [side / 2 for side in page.viewport_size.values()]
        if self.hands == "key":
            page.keyboard.press("Space")
        elif self.hands == "pointer":
            page.mouse.click(*middle)
        elif self.hands == "finger":
            page.touchscreen.tap(*middle)
        else:
            page.evaluate(
                """async (mode) => {
                  device.primaryInputMode = mode;
                  const input = device[mode + "s"].right;
                  for (const z of [-0.1, -0.45, -0.5, -0.55, -0.6, -0.1]) {
                    put(input, 0, -0.18, z);
                    await frames_(2);
                  }
                  device.primaryInputMode = "controller";
                }""",
                self.hands,
            )

    def press_in_headset(self, x, *heights):
        self.page.evaluate(_SWEEP, [x, heights])

    def get_ready(self):
        self.page.get_by_role("button", name="I am ready").wait_for(state="attached")
        if self.hands in ("controller", "hand"):
            self.press_in_headset(0, -0.16, -0.19, -0.22, -0.25)
        else:
            self.type("Tab", "Enter")

    def type(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def shows(self, text):
        self.page.locator("main", has_text=text).wait_for(state="attached")


@contextmanager
def delayed(link, delay_s):
    """The same link, through a relay on this machine that delays all bytes in each direction."""
    loop, port = asyncio.new_event_loop(), urlsplit(link).port

    async def pump(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                loop.call_later(delay_s, writer.write, data)
        loop.call_later(delay_s, writer.close)

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer))

    async def close():
        server.close()
        for task in (tasks := asyncio.all_tasks() - {asyncio.current_task()}):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    starting = asyncio.start_server(relay, "127.0.0.1", 0)
    server = asyncio.run_coroutine_threadsafe(starting, loop).result()
    try:
        yield link.replace(f":{port}/", f":{server.sockets[0].getsockname()[1]}/")
    finally:
        asyncio.run_coroutine_threadsafe(close(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
