"""Touches, looks, claims and joint attention, on simulated hands and gaze at 120 Hz."""

import time
from collections.abc import Iterator
from dataclasses import astuple

import numpy as np

from hri_active_inference import scene, synchrony
from hri_active_inference.parameters.scene import FollowParameters
from hri_active_inference.parameters.table import TableParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, Reach, ReachState

from .reach_trials import Samples, grid, simulated
from .timing import Row, best_seconds, duration

RATE_HZ = 120


def _reaching(boxes: list[scene.Box], seconds: int, seed: int) -> Samples:
    """Twenty reaches, over and over."""
    random, count = np.random.default_rng(seed), seconds * RATE_HZ
    reaches = [astuple(simulated(boxes, RATE_HZ, 0.002, random)[0])[1:] for _ in range(20)]
    vectors = (np.resize(np.concatenate(part), (count, 3)) for part in zip(*reaches, strict=True))
    return Samples(np.arange(count) / RATE_HZ, *vectors)


def _frames() -> Iterator[Row]:
    boxes = grid(10, 20, 0.03, 0.05)
    one, other = _reaching(boxes, 5, 1), _reaching(boxes, 5, 2)

    def run(boxes_move: bool) -> None:
        follower = scene.Follower(FollowParameters())
        follower.set_boxes(boxes)
        for i, stamp_ns in enumerate(map(to_ns, one.t.tolist())):
            if boxes_move:
                follower.set_boxes(boxes[i % 2 :])
            follower.add_gaze(stamp_ns, one.origin[i], one.direction[i])
            follower.add_hand(stamp_ns, one.hand[i], 0)
            follower.add_hand(stamp_ns, other.hand[i], 1)
            follower.snapshot(stamp_ns)

    names = "one frame of 200 objects, two hands and gaze", "the same, with new boxes each frame"
    timings = best_seconds(lambda: run(False), lambda: run(True))
    for name, seconds in zip(names, timings, strict=True):
        frame_s = seconds / len(one.t)
        yield Row(name, duration(frame_s), "1 ms", frame_s / 1e-3, at_most=1)


def _table_frames() -> Iterator[Row]:
    """Every object has an open event, and the detector is noisy and misses 2 % of them."""
    boxes, random = grid(10, 20, 0.03, 0.05), np.random.default_rng(0)
    one, other = _reaching(boxes, 6, 1)[::4], _reaching(boxes, 6, 2)[::4]
    places, size = np.array([box.centre for box in boxes]), (0.03, 0.03, 0.03)
    frames = [
        [
            scene.Detection(f"class{k % 20}", (x, y, z), size)
            for k, (x, y, z) in enumerate(random.normal(places, 0.002).tolist())
            if random.random() > 0.02
        ]
        for _ in one.t
    ]
    stamps_ns, warm = [to_ns(seconds) for seconds in one.t.tolist()], 2 * RATE_HZ // 4
    parameters = TableParameters(offer_s=60)

    def step(table: scene.Table, i: int) -> None:
        heard = table.add_gaze(stamps_ns[i], Agent.PARTNER, one.origin[i], one.direction[i])
        heard += table.add_hand(stamps_ns[i], one.hand[i], 0)
        heard += table.add_hand(stamps_ns[i], other.hand[i], 1)
        heard += table.add_detections(stamps_ns[i], frames[i]) + table.tick(stamps_ns[i])
        for value in heard:
            if isinstance(value, ObjectEvent):  # the arm is free again, so the next is offered
                heard += table.note(Reach(stamps_ns[i], value.event_id, ReachState.ABORTED))

    def run() -> float:
        table = scene.Table(parameters)
        for i in range(warm):
            step(table, i)
        began_s = time.thread_time()
        for i in range(warm, len(frames)):
            step(table, i)
        return (time.thread_time() - began_s) / (len(frames) - warm)

    frame_s = min(run() for _ in range(3))
    name = "`Table`, one frame of 200 detections with open events, two hands and gaze"
    yield Row(name, duration(frame_s), "1 ms", frame_s / 1e-3, at_most=1)


def _hours() -> Iterator[Row]:
    boxes = grid(3, 4, 0.08, 0.12)
    one, other = _reaching(boxes, 3600, 1), _reaching(boxes, 3600, 2)
    hands = np.stack([one.hand, other.hand], axis=1)
    looks = one.follow(boxes).looks, other.follow(boxes).looks
    sliding_s, *timings = best_seconds(
        lambda: synchrony.sliding(one.t, one.direction, other.t, other.direction),
        lambda: scene.follow(one.t, boxes, hands, one.origin, one.direction),
        lambda: synchrony.joint_attention(*looks),
        repeats=2,
    )
    names = "`follow`, an hour of 12 objects, two hands and gaze", "`joint_attention`, an hour"
    for name, seconds in zip(names, timings, strict=True):
        beside = f"`sliding` {duration(sliding_s)}"
        yield Row(name, duration(seconds), beside, seconds / sliding_s, at_most=1)


def rows() -> Iterator[Row]:
    yield from _frames()
    yield from _table_frames()
    yield from _hours()
