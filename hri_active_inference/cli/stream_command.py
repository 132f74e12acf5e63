"""`hri-aif stream`"""

import time
from contextlib import closing
from functools import partial
from typing import Any

import click

from hri_active_inference.devices import DeviceSource, Feed
from hri_active_inference.devices.headset import open_headset
from hri_active_inference.devices.lsl import GazeOutlet
from hri_active_inference.devices.supervisor import POLL_S
from hri_active_inference.parameters.devices import HeadsetParameters, SourceParameters

from .options import config_options


@click.command()
@click.option(
    "--name", default="headset", show_default=True, help="The stream's name; one for each headset."
)
@partial(config_options, needed=HeadsetParameters.model_fields | SourceParameters.model_fields)
def command(name: str, config: dict[str, Any]) -> None:
    """Send a headset's gaze over LSL, from a PC with no ROS, until Ctrl-C.

    Every computer on the local network can receive it. For a VIVE Pro Eye, give
    `--set sranipal_library=PATH`; if SteamVR has the gaze, `--set eye_tracker=openvr`.
    """
    if not name.strip():
        raise click.BadParameter("it cannot be empty", param_hint="--name")
    clock = time.perf_counter_ns
    device = partial(open_headset, HeadsetParameters.pick(config), clock)
    try:
        with closing(DeviceSource(device)) as source:
            source.check_setup()
            status = _Status()
            feed = Feed(source, clock, SourceParameters.pick(config).source_timeout_s, status.say)
            outlet = GazeOutlet(name, clock)
            status.say(f"Offering gaze to the local network as {outlet.source_id}.")
            status.say("Waiting for valid gaze; put the headset on, and calibrate it.")
            _relay(feed, outlet, status)
    except KeyboardInterrupt:
        return


class _Status:
    """Prints a line when things change."""

    def __init__(self) -> None:
        self._last = ""

    def say(self, text: str) -> None:
        if text != self._last:
            self._last = text
            click.echo(text, err=True)


def _relay(feed: Feed, outlet: GazeOutlet, status: _Status) -> None:
    while True:
        samples = feed.read()
        outlet.send(samples)
        if len(samples) and feed.tracking:
            status.say(f"Ready: gaze is valid, and {'is' if outlet.heard else 'not yet'} received.")
        time.sleep(POLL_S)
