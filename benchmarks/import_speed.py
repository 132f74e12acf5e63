"""Importing an hour of 120 Hz gaze, and reading an hour's bag. The data is simulated."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from rosbags.rosbag2 import Reader

from hri_active_inference.messages.layouts import own_store
from hri_active_inference.recordings import Recording, read_bag, write_bag
from hri_active_inference.values import Agent

from .timing import Row, best_seconds, duration

HOUR = 120 * 3600

# Both sides run as programs, so that both pay for their start and show their own peak memory.
_PEAK = """
import atexit, re
status = lambda: open("/proc/self/status").read()
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", status())[1]))
"""
_IMPORT = """
import sys
from hri_active_inference.cli import main
main(["import", "--self", sys.argv[1], "--out", sys.argv[2]])
"""
_FLOOR = """
import sys
import pandas as pd
from rosbags.rosbag2 import StoragePlugin, Writer
rows, ready = len(pd.read_csv(sys.argv[1], sep=sys.argv[3])), bytes(145)
with Writer(sys.argv[2], version=8, storage_plugin=StoragePlugin.MCAP) as bag:
    topic = bag.add_connection("/gaze", "a/msg/B", msgdef="uint8[141] b", rihs01="RIHS01_0")
    for row in range(rows):
        bag.write(topic, 1 + row * 8_333_333, ready)
"""


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for layout, write in (("SRanipal log", _sranipal), ("t,x,y,z", _plain), ("Varjo", _varjo)):
            yield from _import_rows(folder, layout, write)
        stream = read_bag(folder / "SRanipal log" / "0").gaze[Agent.SELF]
        for storage in ("mcap", "sqlite3"):
            bag = folder / storage
            write_bag(bag, Recording(dict.fromkeys(Agent, stream)), storage)
            ours, floor = best_seconds(
                lambda bag=bag: read_bag(bag), lambda bag=bag: _decode(bag), repeats=1
            )
            yield Row(
                f"`read_bag`, an hour of two streams, {storage}",
                duration(ours),
                f"rosbags reading and decoding: {duration(floor)}",
                ours / floor,
                at_most=1,
            )


def _import_rows(folder, layout, write):
    hour, tenth, bags = folder / "hour.csv", folder / "tenth.csv", folder / layout
    separator = write(hour, HOUR)
    write(tenth, HOUR // 10)
    bags.mkdir()
    peaks_kb = []

    def run(program, table):
        bag = bags / str(len(peaks_kb))
        command = [sys.executable, "-c", _PEAK + program, table, bag, separator]
        printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        peaks_kb.append(int(printed.split()[-1]))

    ours, floor, small = best_seconds(
        lambda: run(_IMPORT, hour),
        lambda: run(_FLOOR, hour),
        lambda: run(_IMPORT, tenth),
        repeats=2,
    )
    what, peak_mb = f"`import`, an hour at 120 Hz, {layout}", peaks_kb[0] / 1024
    beside = f"pandas reading, rosbags writing: {duration(floor)}"
    yield Row(what, duration(ours), beside, ours / floor, at_most=2)
    yield Row(what, duration(ours), f"a tenth of it: {duration(small)}", ours / small, at_most=11)
    yield Row(what, f"{peak_mb:.0f} MB", "500 MB", peak_mb / 500, at_most=1)


def _decode(bag):
    with Reader(bag) as reader:
        for connection, _, raw in reader.messages():
            own_store().deserialize_cdr(raw, connection.msgtype)


def _repeat(path, header, separator, times, cells):
    """A table whose cells, after the time, repeat every thousand rows."""
    tails = pd.DataFrame(cells).to_csv(sep=separator, header=False, index=False).splitlines()
    with path.open("w") as file:
        file.write(separator.join(header) + "\n")
        file.writelines(f"{t}{separator}{tails[n % len(tails)]}\n" for n, t in enumerate(times))
    return separator


def _noise(columns):
    return np.random.default_rng(0).normal(0.3, 0.1, (1000, columns)).round(7)


def _plain(path, count):
    return _repeat(path, "txyz", ",", (np.arange(count) / 120).round(6), _noise(3))


def _sranipal(path, count):
    vectors = ("gaze_origin_L.{}(mm)", "gaze_origin_R.{}(mm)", "gaze_direct_L.{}")
    vectors += ("gaze_direct_R.{}", "helmet_pos_{}", "helmet_rot_{}")
    names = [vector.format(axis) for vector in vectors for axis in "xyz"]
    names += [f"other_{number}" for number in range(21)]  # real logs have 42 columns
    cells = pd.DataFrame(_noise(len(names)), columns=names).assign(eye_valid_L=31, eye_valid_R=31)
    ticks = 638_400_000_000_000_000 + np.arange(count) * 83_333
    return _repeat(path, ["time(100ns)", *cells], ";", ticks, cells)


def _varjo(path, count):
    sizes = {"HeadsetPos": 3, "HeadsetRotation": 4, "CombinedGazeForward": 3, "LeftForward": 3}
    cells = {name: list(map(tuple, _noise(size).tolist())) for name, size in sizes.items()}
    cells["CalcXEccentricity"] = _noise(1)[:, 0]
    times = 1_700_000_000_000 + np.arange(count) * 25 // 3
    return _repeat(path, ["CaptureTime", *cells], ";", times, cells)
