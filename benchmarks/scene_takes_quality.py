"""`python -m benchmarks.scene_takes_quality DATA`: the takes that a `Table` tells, and misses.

DATA is the folder that holds the public `box-reaches/`.
"""

from collections import deque
from math import dist
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from hri_active_inference import scene
from hri_active_inference.cli.options import EXISTING
from hri_active_inference.parameters.table import TableParameters
from hri_active_inference.simulation.table_person import Habits, Robot, Seat, TablePerson
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import (
    Agent,
    Claim,
    ObjectEvent,
    ObjectState,
    Pose,
    SceneObject,
    Touch,
)

from . import reach_trials
from .reach_trials import CUBES, SETTLING_S

_RATE_HZ = 30
_CUP = (0.08, 0.08, 0.08)
_SEAT = Seat(
    (1.1, 0.0, 0.45), ((0.9, -0.2, 0.05), (0.9, 0.2, 0.05)), ((0.9, -0.6, 0.1), (0.9, 0.6, 0.1))
)
_WORKSPACE_HALF_WIDTH_M = 0.4


class Takes(NamedTuple):
    made: int
    told: int
    missed: int  # with neither a touch nor a claim, so that it could be learned as left
    false: int  # told of an object that was not taken, or told twice


def recorded(folder: Path, size_m: float | None, trials: int | None = None) -> Takes:
    """The held-out reaches, with an event for each cube and no detector."""
    samples, all_trials = reach_trials.recorded(folder, "person")
    sizes = [f"{cube.object_id}={size_m}" for cube in CUBES] if size_m else []
    parameters, counts = TableParameters(offers="none", class_sizes=sizes), []
    for trial in reach_trials.held_out_half(all_trials)[:trials]:
        table, onset_ns = scene.Table(parameters), to_ns(trial.start_s + SETTLING_S)
        for cube in CUBES:
            name, pose = cube.object_id, Pose("base_link", tuple(np.array(cube.centre).tolist()))
            table.add_event(ObjectEvent(onset_ns, name, name, to_ns(60), pose))
        part = samples.between(trial.start_s + SETTLING_S, trial.end_s)
        heard = [
            value
            for seconds, point in zip(part.t.tolist(), part.hand.tolist(), strict=True)
            for value in table.add_hand(to_ns(seconds), point)
        ]
        claimed = [value.event_id for value in heard if isinstance(value, Claim) and value.claimed]
        counts.append(_count([CUBES[trial.target].object_id], _taken(heard), claimed))
    return Takes(*map(sum, zip(*counts, strict=True)))


def simulated(seed: int, noise_m: float = 0.003, dropouts: float = 0.1) -> Takes:
    """A simulated person clears 12 cups. The detector is 0.1 s late, and a hand hides a cup."""
    random = np.random.default_rng(seed)
    places = {f"cup{k}": (0.4 + 0.13 * (k // 4), 0.13 * (k % 4) - 0.2, 0.04) for k in range(12)}
    person, table = (
        TablePerson(_SEAT, lambda _: True, Habits(), seed),
        scene.Table(TableParameters(arm_count=12)),
    )
    frames: deque[tuple[int, list[scene.Detection]]] = deque()
    heard: list[scene.TableOutput] = []
    taken: list[str] = []
    step, end_step = 0, 120 * _RATE_HZ
    while (step := step + 1) < end_step:
        seconds = step / _RATE_HZ
        lying = [
            SceneObject(name, name, Pose("base_link", place), _CUP, ObjectState.IN_VIEW)
            for name, place in places.items()
        ]
        posture = person.step(seconds, lying if seconds > 2 else [], Robot((0.0, 0.0, 0.5)))
        seen = [(n, p) for n, p in places.items() if min(dist(p, h) for h in posture.hands) > 0.08]
        for name, hand in zip(posture.holds, posture.hands, strict=True):
            if name and places.pop(name, None):
                taken.append(name)
                end_step = end_step if places else step + 4 * _RATE_HZ
            if name and seed % 2 and abs(hand[1]) < _WORKSPACE_HALF_WIDTH_M:
                seen.append((name, hand))  # every other detector sees a cup in the hand
        noisy = [(name, random.normal(place, noise_m).tolist()) for name, place in seen]
        kept = [scene.Detection(n, tuple(p), _CUP) for n, p in noisy if random.random() > dropouts]
        frames.append((now_ns := to_ns(seconds), kept))
        heard += table.add_gaze(now_ns, Agent.PARTNER, posture.eyes, posture.gaze)
        for index, hand in enumerate(posture.hands):
            heard += table.add_hand(now_ns, random.normal(hand, noise_m), index)
        if len(frames) > 0.1 * _RATE_HZ:
            heard += table.add_detections(*frames.popleft())
        heard += table.tick(now_ns)
    objects = {value.event_id: value.object_id for value in heard if isinstance(value, ObjectEvent)}
    claimed = [objects[v.event_id] for v in heard if isinstance(v, Claim) and v.claimed]
    return _count(taken, [objects[event_id] for event_id in _taken(heard)], claimed)


def _taken(heard: list[scene.TableOutput]) -> list[str]:
    return [v.event_id for v in heard if isinstance(v, Touch) and v.who is Agent.PARTNER]


def _count(made: list[str], told: list[str], claimed: list[str]) -> Takes:
    right = len(set(made) & set(told))
    return Takes(len(made), right, len(set(made) - {*told, *claimed}), len(told) - right)


@click.command()
@click.argument("data", type=EXISTING)
def main(data: Path) -> None:
    rows = {
        "recorded touches, with `class_sizes`": recorded(data / "box-reaches", 0.2),
        "the same, with no size": recorded(data / "box-reaches", None),
    }
    for noise_m, dropouts in ((0.003, 0.1), (0.008, 0.3)):
        tables = [simulated(seed, noise_m, dropouts) for seed in range(40)]
        name = f"simulated takes, {noise_m * 1000:g} mm of noise, {dropouts * 100:g} % dropouts"
        rows[name] = Takes(*map(sum, zip(*tables, strict=True)))
    print("| | made | told | neither told nor claimed | false |\n|---|---|---|---|---|")
    for name, takes in rows.items():
        print(f"| {name} | {' | '.join(map(str, takes))} |")


if __name__ == "__main__":
    main()
