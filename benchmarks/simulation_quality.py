"""`python -m benchmarks.simulation_quality DATA` prints the figures of docs/simulate.md.

DATA is the folder of public recordings. Real and simulated gaze go through the same detector.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from hri_active_inference import synchrony
from hri_active_inference.cli.options import EXISTING
from hri_active_inference.gaze import GazeStream
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.recordings.gaze_files import read_gaze_file
from hri_active_inference.simulation.sessions import simulate_study
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.values import Agent

REAL = {
    "vive-eyedentify": "vive-eyedentify/TESTNA0*.csv",
    "vive-firefly": "vive-firefly/*_1913.txt",
    "xdf": "xdf/vive_gaze.xdf",
    "tobii-glasses3": "tobii-glasses3/*/gazedata.gz",
    "lund": "lund/TrafikEhuset_*.csv",
}
_STEP_S = 0.02
_SACCADE_DEG_PER_S = 40.0
_SHORTEST_FIXATION_S = 0.06
_BLINK_S = (0.075, 0.5)  # no tracker says why it lost the eye; other gaps count as dropouts


def _runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Rows of the first index and the one past the last of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def _degrees(a: Any, b: Any) -> Any:
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=1), (a * b).sum(axis=1)))


def _movements(stream: GazeStream) -> tuple[Any, Any, Any]:
    """Fixation lengths, saccade sizes by a speed threshold at 50 Hz, and gap lengths."""
    times = (stream.stamp_ns - stream.stamp_ns[0]) / NS_PER_S
    grid = np.arange(0, times[-1], _STEP_S)
    directions = np.stack([np.interp(grid, times, axis) for axis in stream.direction.T], axis=1)
    speed = _degrees(directions[:-1], directions[1:]) / _STEP_S
    fixations = np.diff(_runs(speed < _SACCADE_DEG_PER_S)).ravel() * _STEP_S
    known = np.pad(np.isfinite(speed), 1)
    start, stop = _runs(speed >= _SACCADE_DEG_PER_S).T
    whole = known[start] & known[stop + 1]
    gaps = np.diff(times[np.minimum(_runs(~stream.valid), len(times) - 1)]).ravel()
    return (
        fixations[fixations >= _SHORTEST_FIXATION_S],
        _degrees(directions[start[whole]], directions[stop[whole]]),
        gaps,
    )


def gaze_statistics(streams: Sequence[GazeStream]) -> dict[str, float]:
    """Lengths and sizes are medians; shares are of the time."""
    fixations, saccades, gaps = map(np.concatenate, zip(*map(_movements, streams), strict=True))
    seconds = sum(np.ptp(stream.stamp_ns) for stream in streams) / NS_PER_S
    is_blink = (_BLINK_S[0] <= gaps) & (gaps <= _BLINK_S[1])
    figures = {"fixation, ms": 1e3 * np.median(fixations), "saccade, °": np.median(saccades)}
    for name, lengths in (("blink", gaps[is_blink]), ("dropout", gaps[~is_blink])):
        figures[f"{name}s, %"] = 100 * lengths.sum() / seconds
        figures[f"{name}, ms"] = 1e3 * np.median(lengths) if len(lengths) else np.nan
    return figures


def real_statistics(data: Path) -> dict[str, dict[str, float]]:
    return {
        name: gaze_statistics(
            [read_gaze_file(path).recording.gaze[Agent.SELF] for path in sorted(data.glob(pattern))]
        )
        for name, pattern in REAL.items()
    }


def simulated_statistics(pairs: int, seed: int) -> dict[str, float]:
    sessions = simulate_study(pairs, seed, conditions=["human"])
    return gaze_statistics([gaze for s in sessions for gaze in s.recording.gaze.values()])


def mean_synchrony(pairs: int, seed: int, condition: str, **config: Any) -> NDArray[np.float64]:
    """Each session's mean of the default index."""
    parameters = SynchronyParameters(hop_s=0.5)
    return np.array(
        [
            np.nanmean(synchrony.sliding_streams(*s.recording.gaze.values(), parameters).value)
            for s in simulate_study(pairs, seed, config, [condition])
        ]
    )


def main(data: Path) -> None:
    rows = {"simulated": simulated_statistics(20, 1000)}
    if data.is_dir():
        rows |= real_statistics(data)
    print("| gaze |", " | ".join(rows["simulated"]), "|\n|---|---|---|---|---|---|---|")
    for name, figures in rows.items():
        print(f"| {name} |", " | ".join(f"{value:.3g}" for value in figures.values()), "|")
    print("\n| synchrony of 100 sessions | mean | standard error |\n|---|---|---|")
    settings = [("human", 100, {"human_coupling": c}) for c in (0, 0.2, 0.4, 0.6, 0.8, 1)]
    for condition, pairs, config in [*settings, ("bot", 50, {})]:
        means = mean_synchrony(pairs, 1000, condition, **config)
        print(f"| {condition} {config} | {means.mean():.3f} | {means.std() / 10:.3f} |")


if __name__ == "__main__":
    click.command()(click.argument("data", type=EXISTING)(main))()
