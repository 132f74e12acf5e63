"""Simulated gaze: fixations, saccades, blinks and dropouts, and the bot's smooth following.

A bearing is a complex number of degrees: its real part to self's left, its imaginary part up.
Both partners share these axes until a stream is made. `sample` takes rising stamps, a whole
session at once or a few at a time, and gives the same gaze either way.
"""

from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache
from math import atan2, degrees
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hri_active_inference.gaze import GazeStream
from hri_active_inference.geometry.axes import from_angles
from hri_active_inference.parameters.experiment import MOST_TRIALS
from hri_active_inference.stamps import NS_PER_S, to_ns
from hri_active_inference.synchrony.own_axes import OwnAxes
from hri_active_inference.values import Agent, ObjectEvent, Stamps, Vectors

Bearings = NDArray[np.complex128]


class _Spells(NamedTuple):
    """Something that happens now and then, and lasts for a log-normal time."""

    per_s: float
    median_s: float
    spread: float


_BLINKS = _Spells(per_s=0.15, median_s=0.13, spread=0.4)
_DROPOUTS = _Spells(per_s=0.35, median_s=0.045, spread=1.6)
_LONGEST_GAP_NS = to_ns(5.0)
_FIXATION_MEDIAN_S, _FIXATION_SPREAD = 0.26, 0.55  # onset to onset
_SACCADE_S, _SACCADE_S_PER_DEG = 0.021, 0.0022  # the main sequence
_SCATTER_DEG, _SCATTER_SPREAD = 2.0, 0.9  # of fixations about what is attended to
_SCATTER_ON_OBJECT = 0.6
_LANDING_ERROR_DEG, _DRIFT_DEG_PER_S, _NOISE_DEG = 0.4, 0.8, 0.05
_FOLLOWING_S = (0.0, 0.12)  # range of a person's delay behind the joint scan path
_EPISODE_S = 2.0  # attention is joint, or not, for this long
_NOTICING_NS = to_ns(0.15)
_BLOCK_NS = to_ns(30.0)  # scan paths are drawn a block at a time, so a live run can go on for ever
_VIEWING_DISTANCE_M = 0.7
_EYE_RADIUS_M = 0.012
_BOT_SMOOTHING_PER_S = 5.0
_BOT_NOISE_DEG = 0.01  # an exactly repeated value would read as a frozen tracker


class Scene:
    """What there is to look at: the fixation cross, dead ahead, or an object."""

    def __init__(self) -> None:
        self._cues: list[tuple[int, complex, bool]] = [(0, 0j, False)]

    def show(self, event: ObjectEvent) -> None:
        bearing = degrees(atan2(event.pose.position[1], _VIEWING_DISTANCE_M))
        del self._cues[max(1, self._count_until(event.stamp_ns)) :]
        del self._cues[1 : -2 * MOST_TRIALS]
        self._cues.append((event.stamp_ns, complex(bearing), True))
        self._cues.append((event.stamp_ns + event.duration_ns, 0j, False))

    def at(self, stamps: Stamps) -> tuple[Bearings, NDArray[np.bool_]]:
        """The bearing of what is shown at each stamp, and whether that is an object."""
        first, stop = self._count_until(int(stamps[0])), self._count_until(int(stamps[-1]))
        cues = self._cues[max(first - 1, 0) : max(stop, 1)]
        since, bearings, shown = map(np.array, zip(*cues, strict=True))
        rows = np.maximum(since.searchsorted(stamps, side="right") - 1, 0)
        return bearings[rows], shown[rows]

    def _count_until(self, stamp_ns: int) -> int:
        return bisect_right(self._cues, stamp_ns, key=lambda cue: cue[0])


class _Block(NamedTuple):
    onset_ns: Stamps  # of each saccade
    scatter: Bearings
    error: Bearings
    drift: Bearings


@dataclass(frozen=True)
class JointAttention:
    """The scan path that two people share for `coupling` of the time."""

    seed: int
    coupling: float


class Eyes:
    """One simulated person's eye tracker. `habits_seed` sets what stays across their sessions."""

    def __init__(
        self, side: Agent, scene: Scene, joint: JointAttention, seed: int, habits_seed: int
    ) -> None:
        self._side, self._scene, self._joint, self._seed = side, scene, joint, seed
        self._noise = np.random.default_rng([seed])
        habits = np.random.default_rng([habits_seed])
        self._reach, self._blinking, self._dropping = habits.lognormal(0, (0.15, 0.3, 0.4))
        self._fixations = lru_cache(maxsize=3)(self._draw_fixations)
        self._gaps = lru_cache(maxsize=3)(self._draw_gaps)

    def sample(self, stamps: Stamps) -> GazeStream:
        blocks = range(max(int(stamps[0]) // _BLOCK_NS - 1, 0), int(stamps[-1]) // _BLOCK_NS + 1)
        bearings = self._bearings(stamps, blocks) + _normal(self._noise, _NOISE_DEG, len(stamps))
        blinks, dropouts = zip(*map(self._gaps, blocks), strict=True)
        stream = _stream(self._side, stamps, bearings)
        blinking = _within(stamps, np.concatenate(blinks))
        # As in the paper's data, the direction has more gaps than the pupil's position.
        stream.direction[blinking | _within(stamps, np.concatenate(dropouts))] = np.nan
        stream.channel("pupil_position")[blinking] = np.nan
        return stream

    def _bearings(self, stamps: Stamps, blocks: range) -> Bearings:
        path = _Block(*map(np.concatenate, zip(*map(self._fixations, blocks), strict=True)))
        rows = np.maximum(path.onset_ns.searchsorted(stamps, side="right") - 1, 0)
        first = max(int(rows[0]) - 1, 0)
        onset_ns, scatter, error, drift = _Block._make(c[first : rows[-1] + 1] for c in path)
        rows -= first

        attended, on_object = self._scene.at(onset_ns - _NOTICING_NS)
        scatter = scatter * self._reach * np.where(on_object, _SCATTER_ON_OBJECT, 1.0)
        landing = attended + scatter + error
        leaving = landing[:-1] + drift[:-1] * np.diff(onset_ns) / NS_PER_S
        jump = landing - np.concatenate([landing[:1], leaving])
        elapsed_s = (stamps - onset_ns[rows]) / NS_PER_S
        done = np.clip(elapsed_s / (_SACCADE_S + _SACCADE_S_PER_DEG * np.abs(jump))[rows], 0, 1)
        to_go = 1 - done * done * (3 - 2 * done)
        return np.asarray(landing[rows] - jump[rows] * to_go + drift[rows] * elapsed_s)

    def _draw_fixations(self, block: int) -> _Block:
        shared = np.random.default_rng([self._joint.seed, block, 0])
        own = np.random.default_rng([self._seed, block, 1])
        episode_ns = to_ns(_EPISODE_S)
        is_joint = shared.random(_BLOCK_NS // episode_ns) < self._joint.coupling
        onsets, scatters = [], []
        for random, wanted in ((shared, True), (own, False)):
            onset_ns, scatter = _scan_path(random)
            # Everyone is as late behind their own path, so coupling changes no one's statistics.
            onset_ns += (own.uniform(*_FOLLOWING_S, len(onset_ns)) * NS_PER_S).astype(np.int64)
            episode = np.minimum(onset_ns // episode_ns, len(is_joint) - 1)
            kept = (is_joint[episode] == wanted) & (onset_ns < _BLOCK_NS)
            onsets.append(onset_ns[kept])
            scatters.append(scatter[kept])
        onset_ns = np.concatenate(onsets)
        order = onset_ns.argsort()
        return _Block(
            block * _BLOCK_NS + onset_ns[order],
            np.concatenate(scatters)[order],
            _normal(own, _LANDING_ERROR_DEG, len(order)),
            _normal(own, _DRIFT_DEG_PER_S, len(order)),
        )

    def _draw_gaps(self, block: int) -> tuple[Stamps, Stamps]:
        random = np.random.default_rng([self._seed, block, 2])
        return (
            block * _BLOCK_NS + _spells(random, _BLINKS, self._blinking),
            block * _BLOCK_NS + _spells(random, _DROPOUTS, self._dropping),
        )


class BotEyes:
    """Follows the person's gaze, as a mirror image would, until there is an object to look at."""

    def __init__(self, scene: Scene, coupling: float, seed: int) -> None:
        self._scene, self._coupling = scene, coupling
        self._noise = np.random.default_rng([seed])
        self._own_axes = OwnAxes()
        self._followed = self._bearing = 0j
        self._stamp_ns = 0

    def sample(self, stamps: Stamps, person: GazeStream) -> GazeStream:
        """`person` is the gaze that has come since the last call."""
        seen = self._own_axes.follow(Agent.SELF, person[person.valid])
        x, y, z = seen.direction.T
        bearings = np.degrees(np.arctan2(y, x)) + 1j * np.degrees(np.arctan2(z, np.hypot(x, y)))
        followed = np.concatenate([[self._followed], self._coupling * bearings])
        self._followed = followed[-1]
        attended, on_object = self._scene.at(stamps)
        newest = followed[seen.stamp_ns.searchsorted(stamps, side="right")]
        steps_s = np.diff(stamps, prepend=self._stamp_ns) / NS_PER_S
        self._stamp_ns = int(stamps[-1])
        pulls = -np.expm1(-_BOT_SMOOTHING_PER_S * np.abs(steps_s))
        bearing, path = self._bearing, []
        targets = np.where(on_object, attended, newest)
        for target, pull in zip(targets.tolist(), pulls.tolist(), strict=True):
            bearing += pull * (target - bearing)
            path.append(bearing)
        self._bearing = bearing
        noise = _normal(self._noise, _BOT_NOISE_DEG, len(stamps))
        return _stream(Agent.PARTNER, stamps, np.array(path) + noise)


def sample_stamps(after_ns: int, until_ns: int, rate_hz: float, phase_ns: int = 0) -> Stamps:
    """A tracker's stamps in (after, until]."""
    step_ns = to_ns(1 / rate_hz)
    first_ns = after_ns + step_ns - (after_ns - phase_ns) % step_ns
    return np.arange(first_ns, until_ns + 1, step_ns, dtype=np.int64)


def _scan_path(random: np.random.Generator) -> tuple[Stamps, Bearings]:
    count = round(2 * _BLOCK_NS / NS_PER_S / _FIXATION_MEDIAN_S)
    lengths_s = _FIXATION_MEDIAN_S * random.lognormal(0, _FIXATION_SPREAD, count)
    scatter = _normal(random, _SCATTER_DEG, count) * random.lognormal(0, _SCATTER_SPREAD, count)
    wide = np.clip(scatter.real, -35, 35) + 0.6j * np.clip(scatter.imag, -35, 35)
    return (lengths_s.cumsum() * NS_PER_S).astype(np.int64), wide


def _spells(random: np.random.Generator, spells: _Spells, factor: float) -> Stamps:
    """Rows of start and end within a block, in the order of their starts."""
    count = random.poisson(factor * spells.per_s * _BLOCK_NS / NS_PER_S)
    starts = np.sort(random.integers(0, _BLOCK_NS, count))
    lengths = spells.median_s * NS_PER_S * random.lognormal(0, spells.spread, count)
    return np.stack(
        [starts, starts + np.minimum(lengths, _LONGEST_GAP_NS).astype(np.int64)], axis=1
    )


def _within(stamps: Stamps, spells: Stamps) -> NDArray[np.bool_]:
    ends = np.maximum.accumulate(np.concatenate([[0], spells[:, 1]]))
    return np.asarray(stamps < ends[spells[:, 0].searchsorted(stamps, side="right")])


def _normal(random: np.random.Generator, deviation: float, count: int) -> Bearings:
    return deviation * random.standard_normal(2 * count).view(np.complex128)


def _stream(side: Agent, stamps: Stamps, bearings: Bearings) -> GazeStream:
    # The partner faces self, so self's left is their right.
    left = bearings.real if side is Agent.SELF else -bearings.real
    direction: Vectors = from_angles(left, bearings.imag)
    return GazeStream(
        stamps, direction, pupil_position=_EYE_RADIUS_M * direction, frame_id=f"{side.value}_head"
    )
