"""`python -m benchmarks.synchrony_quality DATA` prints the figures of docs/synchrony.md.

DATA is the folder that holds the public `lund/` and `vr-dyad-boxtask/`. The index and the breakdown
levels were tuned on the TrafikEhuset clip, and on nothing else here.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu, spearmanr

from hri_active_inference.cli.options import EXISTING
from hri_active_inference.gaze import GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import NS_PER_S, to_ns
from hri_active_inference.synchrony import BreakdownDetector, Engine, sliding_streams
from hri_active_inference.synchrony.traces import Track
from hri_active_inference.values import Agent, Stamps, Vectors

Pair = tuple[GazeStream, GazeStream]

SHIFTS = (1 / 3, 2 / 3)
SPLICES_S = (25, 40, 55)
SIDE_BY_SIDE = {"arrangement": "side_by_side"}


class Separation(NamedTuple):
    auc: float
    aligned_mean: float
    shifted_mean: float
    energy_correlation: float
    aligned_windows: int


def viewers(lund: Path, clip: str) -> list[GazeStream]:
    tables = [pd.read_csv(file).to_numpy() for file in sorted(lund.glob(f"{clip}_*.csv"))]
    return [GazeStream(_stamps(table[:, 0]), table[:, 1:]) for table in tables]


def pairs_of(lund: Path, *clips: str) -> list[Pair]:
    return [pair for clip in clips for pair in permutations(viewers(lund, clip), 2)]


def box_task(folder: Path) -> list[Pair]:
    """Both views of the pair: the left eye in the head, the head, and the hand."""
    trials = [pd.read_csv(file) for file in sorted(folder.glob("*.csv"))]
    start_s = 0.0
    for trial in trials:  # cut the pauses, so that a shift moves gaze onto gaze
        trial["t"] = trial.UnityTime - trial.UnityTime.iloc[0] + start_s
        start_s = trial.t.iloc[-1] + 0.3
    table = pd.concat(trials).rename(columns={"PartnerLeftEyeGazeZ": "PartnerLeftEyeGazeVectorZ"})

    def person(prefix: str, eye: str, turn: list[int]) -> GazeStream:
        direction, euler, hand = (
            table[[f"{prefix}{name}{axis}" for axis in "XYZ"]].to_numpy(float)
            for name in (eye, "HeadEuler", "HandPos")
        )
        head = axes.rotate(axes.unity_euler_to_ros(euler), [1, 0, 0])
        return GazeStream(
            _stamps(table.t.to_numpy()),
            axes.to_ros(direction, "unity"),
            head_direction=head * turn,
            hand_position=axes.to_ros(hand, "unity") * turn,
        )

    # The first player faces backwards in the room's frame.
    one = person("", "LeftGazeDirection", [-1, -1, 1])
    other = person("Partner", "LeftEyeGazeVector", [1, 1, 1])
    return [(one, other), (other, one)]


def _stamps(seconds: Vectors) -> Stamps:
    return np.rint(seconds * NS_PER_S).astype(np.int64)


def shifted(stream: GazeStream, share: float, from_s: float = 0) -> GazeStream:
    """The samples rolled by a share of their number, from some time on."""
    rows = np.arange(len(stream))
    rolled = np.roll(rows, int(share * len(rows)))
    rows = np.where(stream.stamp_ns < to_ns(from_s), rows, rolled)
    return replace(stream[rows], stamp_ns=stream.stamp_ns)


def _after(history: GazeStream, stream: GazeStream) -> GazeStream:
    """`history`, a pause of 10 s, then `stream` from time zero."""
    earlier = history.stamp_ns - history.stamp_ns[-1] - 10 * NS_PER_S
    return GazeStream.concatenate([replace(history, stamp_ns=earlier), stream])


def _windows(pair: Pair, parameters: SynchronyParameters, history: Pair | None) -> Vectors:
    """Rows of value and movement energy, for the known windows that lie wholly after time zero."""
    a, b = pair if history is None else map(_after, history, pair)
    series = sliding_streams(a, b, parameters)
    energy = np.zeros(len(series.value))
    for agent, stream in zip(Agent, (a, b), strict=True):
        track = Track(agent, "direction", parameters)
        track.add(stream)
        energy += np.square(track.traces(series.end_ns, 150, []).velocities).sum(axis=(1, 2))
    known = np.isfinite(series.value) & (series.time >= parameters.window_s)
    return np.column_stack([series.value, energy])[known]


def separation(pairs: list[Pair], history: Pair | None = None, **settings: Any) -> Separation:
    parameters = SynchronyParameters(hop_s=0.2, **settings)
    aligned = np.concatenate([_windows(pair, parameters, history) for pair in pairs])
    apart = np.concatenate(
        [
            _windows((a, shifted(b, share)), parameters, history)
            for a, b in pairs
            for share in SHIFTS
        ]
    )
    auc = mannwhitneyu(aligned[:, 0], apart[:, 0]).statistic / len(aligned) / len(apart)
    energy = max((spearmanr(rows).statistic for rows in (aligned, apart)), key=abs)
    return Separation(auc, aligned[:, 0].mean(), apart[:, 0].mean(), energy, len(aligned))


def _splices(pairs: list[Pair]) -> Iterator[tuple[GazeStream, GazeStream, float]]:
    """Pairs that stop being related at a known time."""
    for a, b in pairs:
        for share in SHIFTS:
            for at_s in SPLICES_S:
                yield a, shifted(b, share, at_s), at_s


def delays_s(pairs: list[Pair], **settings: Any) -> list[float]:
    """From the splice until the value is first 0.5 or less, where it was above 0.7 before."""
    parameters, delays = SynchronyParameters(hop_s=0.2, **settings), []
    for a, b, at_s in _splices(pairs):
        series = sliding_streams(a, b, parameters)
        time, value = (column[series.time >= at_s] for column in (series.time, series.value))
        if value[0] > 0.7:
            delays.append(min(time[value <= 0.5], default=np.inf) - at_s)
    return delays


def breakdowns_s(a: GazeStream, b: GazeStream, parameters: SynchronyParameters) -> list[float]:
    engine, detector = Engine(parameters), BreakdownDetector(parameters)
    engine.add(Agent.SELF, a)
    engine.add(Agent.PARTNER, b)
    clock = range(0, a.stamp_ns[-1] + NS_PER_S, NS_PER_S)
    windows = (window for now_ns in clock for window in engine.close(now_ns))
    return [window.end_ns / NS_PER_S for window in windows if detector.update(window)]


def _print_breakdowns(pairs: list[Pair]) -> None:
    parameters = SynchronyParameters(hop_s=0.1, **SIDE_BY_SIDE)
    apart = [(a, shifted(b, share)) for a, b in pairs for share in SHIFTS]
    for name, group in (("aligned", pairs), ("shifted", apart)):
        count = sum(len(breakdowns_s(a, b, parameters)) for a, b in group)
        minutes = sum(a.stamp_ns[-1] for a, _ in group) / NS_PER_S / 60
        print(f"breakdowns while {name} throughout: {count} in {minutes:.0f} min")
    delays = [
        min((t - at_s for t in breakdowns_s(a, b, parameters) if t > at_s), default=np.inf)
        for a, b, at_s in _splices(pairs)
    ]
    found = [delay for delay in delays if delay <= 15]
    print(f"splices found within 15 s: {len(found)} of {len(delays)}", end="")
    print(f", after a median of {np.median(found):.1f} s")


def _print(name: str, result: Separation, delays: list[float] | None = None) -> None:
    delay = f"{np.median(delays):.1f} s" if delays else ""
    figures = " | ".join(f"{figure:.2f}" for figure in result[:-1])
    print(f"| {name} | {figures} | {result.aligned_windows} | {delay} |", flush=True)


def main(data: Path) -> None:
    lund, box = data / "lund", data / "vr-dyad-boxtask"
    if not (lund.is_dir() and box.is_dir()):
        sys.exit(f"needs the public recordings {lund} and {box}")
    traffic = pairs_of(lund, "TrafikEhuset")
    print("| recording |", " | ".join(Separation._fields), "| back to chance |")
    for settings in ({}, {"evidence_s": 0}, {"evidence_s": 3}, {"index": "minmax"}):
        options = {**SIDE_BY_SIDE, **settings}
        delays = None if "index" in settings else delays_s(traffic, **options)
        _print(f"TrafikEhuset {settings}", separation(traffic, **options), delays)
    # These clips end before the index has warmed up, so unrelated gaze is put before them.
    history = traffic[0][0], shifted(traffic[0][1], 0.5)
    for clip in ("BergoDalbana", "dolphin_fov", "triple_jump"):
        _print(clip, separation(pairs_of(lund, clip), history, **SIDE_BY_SIDE))
    for settings in ({}, {"head_weight": 1}, {"hand_weight": 1}, {"index": "minmax"}):
        _print(f"box task {settings}", separation(box_task(box), **settings))
    _print_breakdowns(traffic)


if __name__ == "__main__":
    click.command()(click.argument("data", type=EXISTING)(main))()
