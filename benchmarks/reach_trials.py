"""Recorded and simulated reaches, as `scene_fit` and `scene_quality` use them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from hri_active_inference import scene
from hri_active_inference.simulation.reaches import HandPath, grasp_point, human_reach
from hri_active_inference.values import Vectors

CUBES = [scene.Box(f"cube{k + 1}", (0, y, 0.89), 0.2) for k, y in enumerate((0.4, 0, -0.4))]
SETTLING_S = 1.0  # in a trial's first second the hand may still be on the last cube
ONSET_S = 1.6  # of a simulated reach


@dataclass(frozen=True, eq=False)
class Samples:
    t: Vectors
    hand: Vectors
    origin: Vectors
    direction: Vectors

    def __getitem__(self, rows: slice | np.ndarray) -> "Samples":
        return Samples(self.t[rows], self.hand[rows], self.origin[rows], self.direction[rows])

    def between(self, start_s: float, end_s: float) -> "Samples":
        return self[np.searchsorted(self.t, start_s) : np.searchsorted(self.t, end_s, "right")]

    def degraded(self, every: int, noise_m: float, random: np.random.Generator) -> "Samples":
        kept = self[::every]
        return replace(kept, hand=kept.hand + random.normal(0, noise_m, kept.hand.shape))

    def without_gaze(self) -> "Samples":
        return replace(self, direction=np.full_like(self.direction, np.nan))

    def follow(self, boxes: list[scene.Box], **params: object) -> scene.Followed:
        return scene.follow(self.t, boxes, self.hand, self.origin, self.direction, **params)


@dataclass(frozen=True)
class Trial:
    start_s: float
    contact_s: float
    end_s: float
    target: int
    is_misleading: bool = False


@cache
def recorded(folder: Path, who: str) -> tuple[Samples, list[Trial]]:
    """One player of `box-reaches`, and the trials in which they touch a cube."""
    rows, trials = pd.read_csv(folder / f"{who}.csv.gz"), pd.read_csv(folder / "trials.csv")
    vectors = (
        rows[[name + axis for axis in "xyz"]].to_numpy() for name in ("hand_", "origin_", "")
    )
    return Samples(rows.t.to_numpy(), *vectors), [
        Trial(
            row["t_start"],
            row[f"{who}_contact"],
            row["t_end"],
            row[f"{who}_cube"] - 1,
            row["actor_gaze"] == "misleading",
        )
        for row in trials[trials[f"{who}_cube"] > 0].to_dict("records")
    ]


def fitted_half(trials: list[Trial]) -> list[Trial]:
    return trials[::2]


def held_out_half(trials: list[Trial]) -> list[Trial]:
    return trials[1::2]


def grid(rows: int, columns: int, size_m: float, spacing_m: float) -> list[scene.Box]:
    """Cubes on a table at z = 0. The nearest row is 20 cm along x from a hand at the origin."""
    return [
        scene.Box(
            f"{row}-{column}",
            (0.2 + row * spacing_m, (column - (columns - 1) / 2) * spacing_m, size_m / 2),
            size_m,
        )
        for row in range(rows)
        for column in range(columns)
    ]


def simulated(
    boxes: list[scene.Box],
    rate_hz: float,
    noise_m: float,
    random: np.random.Generator,
    looks_first: float = 0.8,
    straight: bool = False,
) -> tuple[Samples, Trial]:
    """A hand shifts at rest, reaches for a random box, stays, and returns.

    With probability `looks_first` the eyes go to that box shortly before, and otherwise to any.
    """
    target = int(random.integers(len(boxes)))
    box, eye = boxes[target], np.array([-0.25, 0, 0.5])
    rest = random.uniform((-0.05, -0.15, 0.01), (0.03, 0.15, 0.1))
    shift = HandPath(rest + random.normal(0, (0.015, 0.015, 0.003)), rest, random.uniform(0.4, 1))
    clear_m = 0.05 + 0.5 * box.size
    reach = human_reach(rest, grasp_point(box.centre, box.size, rest, random), random, clear_m)
    if straight:
        reach = HandPath(rest, np.array(box.centre), reach.duration_s * random.uniform(0.8, 1.8))
    back = human_reach(reach.end, rest, random, clear_m)
    leave_s = ONSET_S + reach.duration_s + 0.3

    def path(t: Vectors) -> Vectors:
        return shift.at(t - 0.3) + reach.at(t - ONSET_S) + back.at(t - leave_s) - rest - reach.end

    fine = np.arange(ONSET_S, leave_s, 0.002)
    outside = np.maximum(np.abs(path(fine) - box.centre) - box.size / 2, 0)
    contact_s = fine[np.argmax(np.linalg.norm(outside, axis=1) <= 0.005)]
    t = np.arange(0, leave_s + back.duration_s + 0.3, 1 / rate_hz)
    t += random.uniform(0, 0.2 / rate_hz, len(t))
    first, second = random.integers(len(boxes), size=2)
    second = target if random.random() < looks_first else second
    has_moved = t[:, None] > ONSET_S - random.uniform(0, 0.5)
    ray = np.where(has_moved, boxes[second].centre, boxes[first].centre) - eye
    ray /= np.linalg.norm(ray, axis=1, keepdims=True)
    ray += random.normal(0, np.radians(1), 3) + random.normal(0, np.radians(0.5), ray.shape)
    hand = path(t) + random.normal(0, noise_m, ray.shape)
    samples = Samples(t, hand, np.broadcast_to(eye, ray.shape), ray)
    return samples, Trial(0.0, contact_s, leave_s, target)


def random_tables(count: int, random: np.random.Generator) -> Iterator[list[scene.Box]]:
    """From one object to sixty, 3 to 20 cm wide, packed or scattered."""
    for _ in range(count):
        size_m = float(np.exp(random.uniform(np.log(0.03), np.log(0.2))))
        spacing_m = size_m * random.uniform(1.4, 2.2)
        places = grid(int(0.45 / spacing_m) + 1, int(0.9 / spacing_m) + 1, size_m, spacing_m)
        kept = random.permutation(len(places))[: int(np.exp(random.uniform(0, np.log(60))))]
        yield [places[index] for index in kept]
