"""Simulated gaze with a known answer, for the synchrony tests."""

import numpy as np

from hri_active_inference.gaze import GazeStream
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.synchrony import Engine, sliding_streams
from hri_active_inference.values import Agent

SECOND = 1_000_000_000
EPOCH_NS = 1_800_000_000 * SECOND


def viewer(scene, seconds=30, rate=120, *, delay=0.0, size=0.2, noise=0, start_ns=0):
    """Fixations and saccades. One `scene` seed gives one scan path; `noise` seeds the tremor."""
    path, tremor = np.random.default_rng(scene), np.random.default_rng([scene, noise])
    t = np.arange(round(seconds * rate)) / rate
    count = 5 * int(seconds) + 10
    onsets = np.cumsum(path.uniform(0.2, 0.8, count)) - 1 + delay
    knots = np.column_stack([onsets, onsets + 0.04]).ravel()
    targets = np.random.default_rng([scene, 0, 1]).normal(size=(count + 1, 2)).repeat(2, 0)[1:-1]
    angles = np.column_stack([np.interp(t, knots, axis) for axis in targets.T])
    angles = size * (angles + tremor.normal(0, 0.005, angles.shape))
    direction = np.column_stack([np.ones(len(t)), angles])
    return GazeStream(start_ns + np.rint(t * SECOND).astype(np.int64), direction)


def between(stream, start_s, end_s):
    return (stream.stamp_ns >= start_s * SECOND) & (stream.stamp_ns < end_s * SECOND)


def parameters(**settings):
    return SynchronyParameters(**{"arrangement": "side_by_side", **settings})


def series(a, b, **settings):
    return sliding_streams(a, b, parameters(**settings))


def engine_with(a, b, **settings):
    engine = Engine(parameters(**settings))
    engine.add(Agent.SELF, a)
    engine.add(Agent.PARTNER, b)
    return engine
