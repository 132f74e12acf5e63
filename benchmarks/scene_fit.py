"""`python -m benchmarks.scene_fit DATA` refits hri_active_inference/scene/weights.py.

DATA is the folder that holds the public `box-reaches/`. The fit takes every other reach of both
players, at several rates and levels of noise, and simulated reaches on random tables.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from hri_active_inference import scene
from hri_active_inference.cli.options import EXISTING
from hri_active_inference.jit import kernel
from hri_active_inference.parameters.scene import FollowParameters
from hri_active_inference.scene import weights as weights_module
from hri_active_inference.scene.boxes import pack
from hri_active_inference.scene.claims import CUES, write_cues
from hri_active_inference.scene.motion import point_of, track
from hri_active_inference.scene.state import first_state
from hri_active_inference.scene.steps import step_gaze
from hri_active_inference.scene.trust import gaze_prior
from hri_active_inference.values import Vectors

from . import reach_trials
from .reach_trials import CUBES, Samples, Trial

UNITS, DECAY, ITERATIONS, TABLES = 16, 1e-4, 600, 1200
TRACKERS = (
    (1, 0.0),
    (1, 0.0005),
    (2, 0.001),
    (1, 0.003),
    (3, 0.005),
    (6, 0.003),
)  # every nth sample, and noise in metres
NO_REACH = -1
HEADER = '''"""Written by `python -m benchmarks.scene_fit DATA`. Refit them; do not edit them.

Each row is one rectified unit: its weight for each cue of `claims.write_cues`, its bias, and what
it adds to the score and to the log-odds of a reach.
"""

import numpy as np

# fmt: off
WEIGHTS = np.array([
'''


class Frames(NamedTuple):
    cues: Vectors  # (frames, objects, CUES)
    prior: Vectors  # (frames, objects)
    goal: np.ndarray  # (frames,)


@kernel
def _observe(state, stamps_ns, hand, origin, direction, trust):
    boxes, _, sights, motions, _, gaze, _, settings = state
    cues = np.empty((len(hand), len(boxes), CUES))
    prior = np.empty((len(hand), len(boxes)))
    for i, stamp_ns in enumerate(stamps_ns):
        ray = point_of(origin[i]), point_of(direction[i])
        step_gaze(boxes, sights, gaze, settings, stamp_ns, *ray)
        if stamp_ns > motions[0].seen_ns:
            track(motions[0], stamp_ns, point_of(hand[i]), settings[0].hand_gap_s)
        all_cues = sights["cue"].sum()
        for k in range(len(boxes)):
            write_cues(cues[i, k], motions[0], boxes[k])
            prior[i, k] = gaze_prior(trust, sights[k].cue, all_cues, len(boxes))
    return cues, prior


def _onset_s(samples: Samples, trial: Trial) -> float:
    """When the hand last left its resting place before the contact."""
    before = samples.between(trial.start_s, trial.contact_s)
    resting = before.between(trial.contact_s - 2.5, trial.contact_s - 0.9)
    place = np.median((resting if len(resting.t) else before).hand, axis=0)
    away_m = np.linalg.norm(before.hand - place, axis=1)
    return float(before.t[away_m <= away_m.min() + 0.006][-1])


def _frames(
    samples: Samples,
    boxes: list[scene.Box],
    trial: Trial,
    onset_s: float,
    per_second: float,
    random: np.random.Generator,
) -> Frames:
    parameters, t = FollowParameters(), samples.t
    state = first_state(pack(boxes, parameters.assumed_size_m), parameters)
    vectors = map(np.array, (samples.hand, samples.origin, samples.direction))
    trust = scene.GazeTrust().value if random.random() < 0.7 else 0.0
    cues, prior = _observe(state, np.rint(t * 1e9).astype(np.int64), *vectors, trust)
    goal = np.where((t > onset_s) & (t <= trial.end_s), trial.target, NO_REACH)
    # Resting and holding on are easy, and most of the time, so fewer of their frames are taken.
    share = np.where((t > onset_s) & (t <= trial.contact_s), 1.0, 0.25)
    kept = random.random(len(t)) < share * per_second * np.median(np.diff(t))
    kept &= t > trial.start_s + 0.3
    return Frames(cues[kept], prior[kept], goal[kept])


def _swerved(samples: Samples, random: np.random.Generator) -> Samples:
    """The same reach by someone whose hand drifts another way as it lifts."""
    lift_m = samples.hand[:, 2:] - np.median(samples.hand[:, 2])
    return replace(samples, hand=samples.hand + lift_m * (*random.normal(0, 0.08, 2), 0))


def examples(folder: Path, random: np.random.Generator) -> Iterator[Frames]:
    for who, per_second in (("person", 30), ("actor", 25)):
        samples, trials = reach_trials.recorded(folder, who)
        for trial in reach_trials.fitted_half(trials):
            clean = samples.between(trial.start_s, trial.contact_s + 0.2)
            for every, noise_m in TRACKERS:
                noisy = _swerved(clean, random).degraded(every, noise_m, random)
                yield _frames(noisy, CUBES, trial, _onset_s(clean, trial), per_second, random)
    for boxes in reach_trials.random_tables(TABLES, random):
        rate_hz, noise_m = random.choice([15, 30, 60, 120, 250]), 0.01 * random.random() ** 2
        straight = random.random() < 0.2
        samples, trial = reach_trials.simulated(boxes, rate_hz, noise_m, random, 0.5, straight)
        yield _frames(samples, boxes, trial, reach_trials.ONSET_S + 0.08, 15, random)


def fit(parts: list[Frames], random: np.random.Generator) -> Vectors:
    """The weights under which the goals are likeliest, by the equation in scene/claims.py."""
    cues = np.concatenate([part.cues.reshape(-1, CUES) for part in parts])
    inputs = np.column_stack([cues, np.ones(len(cues))]).astype(np.float32)
    prior = np.concatenate([part.prior.ravel() for part in parts])
    goal = np.concatenate([part.goal for part in parts])
    sizes = np.concatenate([np.full(len(part.goal), part.prior.shape[1]) for part in parts])
    starts, frame = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    is_goal, is_idle = np.arange(len(frame)) == (starts + goal)[frame], (goal == NO_REACH)[frame]
    is_goal &= ~is_idle

    def loss(flat: Vectors) -> tuple[float, Vectors]:
        weights = flat.reshape(UNITS, -1).astype(np.float32)
        active = np.maximum(inputs @ weights[:, :-2].T, 0)
        score, reaching = (active @ weights[:, -2:]).T.astype(np.float64)
        which = np.exp(score - np.maximum.reduceat(score, starts)[frame]) * prior
        which /= np.add.reduceat(which, starts)[frame]
        whether = expit(reaching)
        joint = which * (is_goal * whether + is_idle * (1 - whether))
        likelihood = np.add.reduceat(joint, starts) + 1e-300
        blame = joint / likelihood[frame]
        slopes = np.column_stack([which - blame, blame * (whether - is_goal)]).astype(np.float32)
        back = slopes @ weights[:, -2:].T
        back *= active > 0
        gradient = np.column_stack([back.T @ inputs, active.T @ slopes]).ravel() / len(goal)
        return -np.log(likelihood).mean() + DECAY * flat @ flat, gradient + 2 * DECAY * flat

    first = random.normal(0, 0.3, UNITS * (CUES + 3))
    best = minimize(loss, first, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS})
    print(f"{len(goal)} frames, loss {best.fun:.4f}")
    return best.x.reshape(UNITS, -1)


@click.command()
@click.argument("data", type=EXISTING)
def main(data: Path) -> None:
    random = np.random.default_rng(0)
    weights = fit(list(examples(data / "box-reaches", random)), random)
    halves = [[", ".join(f"{w:.3f}" for w in half) for half in np.split(r, 2)] for r in weights]
    rows = "".join(f"    [{first},\n     {second}],\n" for first, second in halves)
    Path(weights_module.__file__).write_text(f"{HEADER}{rows}])\n# fmt: on\n", encoding="utf-8")


if __name__ == "__main__":
    main()
