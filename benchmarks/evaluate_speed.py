"""`evaluate` and `fit`, as programs, on simulated recordings."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from hri_active_inference.recordings import read_bag, write_bag
from hri_active_inference.simulation.sessions import simulate_pair
from hri_active_inference.simulation.study_files import write_study

from .import_speed import _PEAK
from .tf_bag import TF_OPTIONS, write_tf_bag
from .timing import Row, best_seconds, duration

_SEED = 23
HOUR_OF_SHOWINGS = 70  # 12 objects, 4.5 s each
_OTHER_LINKS = 20  # of the robot, in each of its TF messages
_COMMAND = """
import sys
from hri_active_inference.cli import main
main(sys.argv[1:])
"""
_FLOOR = """
import sys
from pathlib import Path
from rosbags.highlevel import AnyReader
with AnyReader([Path(sys.argv[1])]) as reader:
    for connection, _, raw in reader.messages():
        reader.deserialize(raw, connection.msgtype)
"""


def _run(program: str, *arguments: object) -> float:
    """Returns its peak memory in MB."""
    command = [sys.executable, "-c", _PEAK + program, *map(str, arguments)]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return int(printed.split()[-1]) / 1024


def write_session(bag: Path, showings: int) -> Path:
    config = {"showings": showings, "simulated_rate_hz": 120}
    (session,) = simulate_pair(1, _SEED, config, ["human"])
    write_bag(bag, session.recording)
    return bag


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        hour = write_session(folder / "hour", HOUR_OF_SHOWINGS)
        tenth = write_session(folder / "tenth", HOUR_OF_SHOWINGS // 10)
        decide = partial(_run, _COMMAND, "evaluate", "--no-report", "--out", folder / "out")
        peak_mb = decide(hour)  # also fills numba's cache
        for name, bag, target in (("6 minutes", tenth, 1.0), ("an hour", hour, 0.4)):
            ours, floor = best_seconds(partial(decide, bag), partial(_run, _FLOOR, bag), repeats=2)
            what = f"`evaluate --no-report`, {name} of two 120 Hz streams, both views"
            beside = f"rosbags reading and decoding: {duration(floor)}"
            yield Row(what, duration(ours), beside, ours / floor, at_most=target)
        yield Row(what, f"{peak_mb:.0f} MB", "500 MB", peak_mb / 500, at_most=1)
        for name, bag in (("6 minutes", tenth), ("an hour", hour)):
            tf = write_tf_bag(folder / f"tf_{bag.name}", read_bag(bag), _OTHER_LINKS)
            calls = partial(decide, tf, *TF_OPTIONS), partial(_run, _FLOOR, tf)
            ours, floor = best_seconds(*calls, repeats=1)
            what = f"`evaluate --no-report`, {name} of a robot's head and a face in TF"
            beside = f"rosbags reading and decoding: {duration(floor)}"
            yield Row(what, duration(ours), beside, ours / floor, at_most=1.5)

        for pairs in (2, 7, 20):
            write_study(folder / str(pairs), pairs, _SEED, {})
        report = partial(_run, _COMMAND, "evaluate", "--out", folder / "report", folder / "7")
        ours, floor = best_seconds(report, partial(decide, folder / "7"), repeats=2)
        beside = f"`--no-report`: {duration(floor)}"
        yield Row("`evaluate` with its report, 7 pairs", duration(ours), beside, ours / floor)
        sizes = (("an hour", tenth, hour), ("20 pairs", folder / "2", folder / "20"))
        for command in ("evaluate", "fit"):
            run = partial(_run, _COMMAND, command, "--out", folder / command)
            for name, *paths in sizes:
                small, large = best_seconds(*(partial(run, path) for path in paths), repeats=1)
                beside = f"a tenth of it: {duration(small)}"
                yield Row(
                    f"`{command}`, {name}", duration(large), beside, large / small, at_most=11
                )
