"""Stand-ins for SRanipal and SteamVR: compiled libraries with their ABI, steered through files."""

import functools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from .data import ROOT, public_data

SOURCES = ROOT / "test" / "devices" / "stand_ins"
STREAM = [sys.executable, "-m", "hri_active_inference.cli", "stream"]


@functools.cache
def _compiled():
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    folder = tempfile.TemporaryDirectory(prefix="stand-ins-")
    (Path(folder.name) / "bin" / "linux64").mkdir(parents=True)
    for source, library in (
        ("sranipal.c", "SRanipal.so"),
        ("vrclient.c", "bin/linux64/vrclient.so"),
    ):
        target = Path(folder.name, library)
        command = ["cc", "-shared", "-fPIC", SOURCES / source, "-lm", "-pthread", "-o", target]
        subprocess.run(command, check=True)
    return folder


class StandInHeadset:
    """A process that has `environment` finds it. The libraries' sources say what it can be told."""

    def __init__(self, folder):
        self.folder, runtime = folder, _compiled().name
        folder.mkdir(exist_ok=True)
        self.library = f"{runtime}/SRanipal.so"
        self.environment = {
            "STAND_IN": str(folder),
            "VR_OVERRIDE": runtime,
            "VR_CONFIG_PATH": str(folder),
            "VR_LOG_PATH": str(folder),
        }
        self.play(made_up_rows(3600))

    def play(self, rows):
        np.asarray(rows, np.float64).tofile(self.folder / "samples")

    def tell(self, **values):
        for name, value in values.items():
            (self.folder / "next").write_text(str(float(value)))
            (self.folder / "next").replace(self.folder / name)

    @property
    def calls(self):
        path = self.folder / "calls"
        return path.read_text().splitlines() if path.exists() else []


@contextmanager
def streaming(headset, name, prefix=()):
    command = [*prefix, *STREAM, "--name", name, "--set", f"sranipal_library={headset.library}"]
    with (headset.folder / "log").open("w") as log:
        process = subprocess.Popen(
            command,
            env=os.environ | headset.environment,
            stderr=log,
            # A shell's background job, such as `make test &`, hands down an ignored Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def made_up_rows(count):
    """An eye that looks to the left and sways, never the same way twice."""
    frames = np.arange(count)
    paces = np.random.default_rng(0).uniform(0.01, 0.1, (8, 1))
    left = 0.3 + 0.1 * np.sin(paces * frames).mean(axis=0)
    ray = np.column_stack([np.tile([35, 2, -35], (count, 1)), np.sin(left), 0 * left, np.cos(left)])
    full = functools.partial(np.full, count)
    return np.column_stack([full(8), frames, 8 * frames - 500, full(31), ray, full(3), ray])


def recorded_rows(name):
    """A real Pro Eye's log. It has no combined eye, so that is the mean of the valid ones."""
    log = pd.read_csv(public_data(f"vive-eyedentify/{name}.csv"), sep=";")
    eyes = {
        eye: log[
            [f"gaze_origin_{eye}.{axis}(mm)" for axis in "xyz"]
            + [f"gaze_direct_{eye}.{axis}" for axis in "xyz"]
        ].to_numpy()
        for eye in "LR"
    }
    valid = {eye: (log[[f"eye_valid_{eye}"]] == 31).to_numpy() for eye in "LR"}
    count = valid["L"].astype(int) + valid["R"]
    combined = sum(eyes[eye] * valid[eye] for eye in "LR") / np.maximum(count, 1)
    stamps = log["time_stamp(ms)"].to_numpy()
    timing = [np.diff(stamps, prepend=stamps[0]), log["frame"], stamps]
    return np.column_stack([*timing, log["eye_valid_L"], eyes["L"], 3 * (count > 0), combined])
