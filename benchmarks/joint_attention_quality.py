"""`python -m benchmarks.joint_attention_quality DATA` prints the figures of its page in docs/.

DATA is the folder that holds the public `toy-play/`. Each child is compared with their parent as
recorded, and with the parent's looks rolled round by one and by two thirds of the recording.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from hri_active_inference.cli.options import EXISTING
from hri_active_inference.jit import kernel
from hri_active_inference.synchrony import joint_attention
from hri_active_inference.synchrony.joint_attention_engine import (
    FIRST_SHIFT,
    NO_OBJECT,
    SHIFT_STEP,
    SHIFTS,
    TICK_S,
)
from hri_active_inference.values import Vectors

Looks = list[tuple[float, float, int]]
# In ticks. The window's mean age and the band equal the default evidence and lag of recurrence.
DTW_WINDOW, DTW_BAND = 60, 10


class Separation(NamedTuple):
    auc: float
    real_mean: float
    rolled_mean: float
    known_share: float


def pairs(folder: Path, toys: int) -> Iterator[tuple[Looks, Looks]]:
    """The child's looks and the parent's."""
    table = pd.read_csv(folder / "looks.csv")
    table["object"] = pd.factorize(table["object"])[0]
    for _, pair in table[table.toys == toys].groupby("pair"):
        child, parent = (pair[pair.who == who] for who in ("child", "parent"))
        yield tuple(list(zip(p.start, p.end, p.object, strict=True)) for p in (child, parent))


def rolled(looks: Looks, share: float, first_s: float, last_s: float) -> Looks:
    length_s = last_s - first_s
    moved = [
        (max(start + shift_s, first_s), min(end + shift_s, last_s), name)
        for shift_s in (share * length_s, (share - 1) * length_s)
        for start, end, name in looks
    ]
    return [look for look in moved if look[0] < look[1]]


def by_recurrence(a: Looks, b: Looks) -> Vectors:
    return joint_attention(a, b, hop_s=1.0).value


def by_dtw(a: Looks, b: Looks) -> Vectors:
    """DTW on the sequences of objects, ranked among the same shifts and at the same times."""
    series = joint_attention(a, b, hop_s=1.0)
    ticks = np.rint(series.time / TICK_S).astype(int)
    times = np.arange(ticks[-1] + 1) * TICK_S
    x, y = np.full((2, len(times)), NO_OBJECT)
    for sequence, looks in ((x, a), (y, b)):
        for start, end, code in looks:
            sequence[(times >= start) & (times < end)] = code
    values = np.full(len(ticks), np.nan)
    for row in np.flatnonzero(np.isfinite(series.value)):
        now = ticks[row]
        earlier = now - FIRST_SHIFT - SHIFT_STEP * np.arange(SHIFTS)
        ends = [(now, now), *((now, end) for end in earlier), *((end, now) for end in earlier)]
        windows = [(x[: i + 1][-DTW_WINDOW:], y[: j + 1][-DTW_WINDOW:]) for i, j in ends]
        real, *chance = [
            _dtw(*pair)
            for pair, end in zip(windows, ends, strict=True)
            if min(end) >= DTW_WINDOW and all(w.max() != NO_OBJECT for w in pair)
        ]
        beaten = (np.sign(np.subtract(chance, real)) + 1).sum() / 2
        values[row] = (beaten + 0.5) / (len(chance) + 1)
    return values


@kernel
def _dtw(x, y):
    """A step costs 0 on the same object, and 1 otherwise."""
    cost = np.full((len(x) + 1, len(y) + 1), 10_000)
    cost[0, 0] = 0
    for i in range(len(x)):
        for j in range(max(0, i - DTW_BAND), min(len(y), i + DTW_BAND + 1)):
            differs = x[i] != y[j] or x[i] == NO_OBJECT
            cost[i + 1, j + 1] = differs + min(cost[i, j], cost[i, j + 1], cost[i + 1, j])
    return cost[-1, -1]


def separation(
    folder: Path, toys: int, index: Callable[[Looks, Looks], Vectors] = by_recurrence
) -> Separation:
    real, shifted = [], []
    for child, parent in pairs(folder, toys):
        span = min(look[0] for look in child + parent), max(look[1] for look in child + parent)
        real.extend(index(child, parent))
        for share in (1 / 3, 2 / 3):
            shifted.extend(index(child, rolled(parent, share, *span)))
    known, chance = (np.array(values)[np.isfinite(values)] for values in (real, shifted))
    auc = mannwhitneyu(known, chance).statistic / len(known) / len(chance)
    return Separation(auc, known.mean(), chance.mean(), len(known) / len(real))


@click.command()
@click.argument("data", type=EXISTING)
def main(data: Path) -> None:
    folder = data / "toy-play"
    print(f"| toys | measure | AUC | mean, real | mean, rolled | known |\n{'|---' * 6}|")
    for toys in (24, 3):
        for name, index in (("recurrence", by_recurrence), ("DTW", by_dtw)):
            figures = " | ".join(f"{x:.2f}" for x in separation(folder, toys, index))
            print(f"| {toys} | {name} | {figures} |")
    for toys in (24, 3):
        leads = [np.nanmean(joint_attention(*pair).lead) for pair in pairs(folder, toys)]
        print(f"\nThe children's mean lead with {toys} toys: {np.round(leads, 2)}")


if __name__ == "__main__":
    main()
