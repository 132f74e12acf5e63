"""`python -m benchmarks.scene_quality DATA` prints the figures of docs/claims.md.

DATA is the folder that holds the public `box-reaches/`. Recorded figures are of the reaches that
`scene_fit` leaves out.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from hri_active_inference import scene
from hri_active_inference.cli.options import EXISTING
from hri_active_inference.values import Vectors

from . import reach_trials
from .reach_trials import CUBES, SETTLING_S, Trial, grid

TABLES = {
    "3 cubes of 20 cm": grid(1, 3, 0.2, 0.4),
    "4 cups in a line away from the hand": grid(4, 1, 0.08, 0.12),
    "12 cups, 12 cm apart": grid(3, 4, 0.08, 0.12),
    "48 objects of 5 cm, 9 cm apart": grid(6, 8, 0.05, 0.09),
    "200 objects of 3 cm, 5 cm apart": grid(10, 20, 0.03, 0.05),
}


class Figures(NamedTuple):
    """All but the lead are shares of the reaches."""

    found: float  # the contact, from 0.4 s early to 0.15 s late
    other_touched: float
    in_time: float  # claimed at least 0.3 s before the contact
    lead_s: float  # the median; a reach that is never claimed has 0
    wrong: float  # another object was claimed before the contact

    @classmethod
    def of(cls, reaches: list["Figures"]) -> "Figures":
        lead_s = float(np.median([reach.lead_s for reach in reaches]))
        return cls(*np.mean(reaches, axis=0))._replace(lead_s=lead_s)

    def __str__(self) -> str:
        return (
            f"{self.found:.1%} | {self.other_touched:.1%} | {self.in_time:.1%} | "
            f"{self.lead_s:.2f} s | {self.wrong:.1%}"
        ).replace("%", " %")


def judge(t: Vectors, followed: scene.Followed, boxes: list[scene.Box], trial: Trial) -> Figures:
    first_s, name = trial.start_s + SETTLING_S, boxes[trial.target].object_id
    rows = slice(*np.searchsorted(t, (first_s, trial.contact_s), "right"))
    claimed = followed.claimed[rows]
    lead_s = (trial.contact_s - t[rows][claimed[:, trial.target]]).max(initial=0)
    touches = [(at, what) for at, what in followed.touches if first_s < at <= trial.end_s]
    return Figures(
        found=any(what == name and -0.4 <= at - trial.contact_s <= 0.15 for at, what in touches),
        other_touched=any(what != name for _, what in touches),
        in_time=lead_s >= 0.3,
        lead_s=lead_s,
        wrong=np.delete(claimed, trial.target, axis=1).any(),
    )


def on_recording(
    folder: Path,
    who: str,
    *,
    whole: bool = True,
    every: int = 1,
    noise_m: float = 0.0,
    gaze: bool = True,
    only_misleading: bool = False,
) -> Figures:
    """The held-out reaches, followed as one recording or each trial by itself."""
    samples, trials = reach_trials.recorded(folder, who)
    samples = samples.degraded(every, noise_m, np.random.default_rng(1))
    samples = samples if gaze else samples.without_gaze()
    trials = [t for t in reach_trials.held_out_half(trials) if t.is_misleading >= only_misleading]
    if whole:
        followed = samples.follow(CUBES)
        return Figures.of([judge(samples.t, followed, CUBES, trial) for trial in trials])
    parts = [(samples.between(trial.start_s, trial.end_s), trial) for trial in trials]
    return Figures.of([judge(part.t, part.follow(CUBES), CUBES, trial) for part, trial in parts])


def on_table(
    boxes: list[scene.Box],
    rate_hz: float = 60,
    noise_m: float = 0.002,
    *,
    gaze: bool = True,
    count: int = 200,
) -> tuple[Figures, float]:
    """Simulated reaches of one partner, and the share of returns that claim another object."""
    random, trust, reaches, returns = np.random.default_rng(1), None, [], []
    for _ in range(count):
        samples, trial = reach_trials.simulated(boxes, rate_hz, noise_m, random)
        followed = (samples if gaze else samples.without_gaze()).follow(boxes, trust=trust)
        trust = followed.trust
        reaches.append(judge(samples.t, followed, boxes, trial))
        returns.append(np.delete(followed.claimed[samples.t > trial.end_s], trial.target, 1).any())
    return Figures.of(reaches), float(np.mean(returns))


def _recorded_rows(folder: Path) -> Iterator[str]:
    cases = {
        "the person": ("person", {}),
        "the person, without gaze": ("person", {"gaze": False}),
        "the person, 30 Hz, 5 mm of noise": ("person", {"every": 3, "noise_m": 0.005}),
        "the person, 15 Hz, 10 mm of noise": ("person", {"every": 6, "noise_m": 0.01}),
        "the actor": ("actor", {}),
        "the actor, misleading trials only": ("actor", {"only_misleading": True}),
    }
    for name, (who, options) in cases.items():
        for way, whole in (("whole", True), ("single trials", False)):
            yield f"| {name} | {way} | {on_recording(folder, who, whole=whole, **options)} |"


def _simulated_rows() -> Iterator[str]:
    cups = TABLES["12 cups, 12 cm apart"]
    cases = {name: on_table(boxes) for name, boxes in TABLES.items()}
    cases["12 cups, without gaze"] = on_table(cups, gaze=False)
    for rate_hz, noise_m in ((15, 0.002), (250, 0.002), (30, 0.005), (30, 0.01)):
        name = f"12 cups, {rate_hz} Hz, {noise_m * 1000:g} mm of noise"
        cases[name] = on_table(cups, rate_hz, noise_m)
    for name, (figures, returns) in cases.items():
        yield f"| {name} | {figures} | {100 * returns:.1f} % |"


@click.command()
@click.argument("data", type=EXISTING)
def main(data: Path) -> None:
    columns = "contact found | another touched | claimed 0.3 s ahead | median lead | wrong claim"
    print(f"| recorded | followed as | {columns} |\n{'|---' * 7}|")
    print(*_recorded_rows(data / "box-reaches"), sep="\n")
    print(f"\n| simulated | {columns} | claim on the way back |\n{'|---' * 7}|")
    print(*_simulated_rows(), sep="\n")


if __name__ == "__main__":
    main()
