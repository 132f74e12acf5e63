"""Simulated looks, as `(start, end, object)` in seconds."""

import numpy as np

from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, Look


def wandering(seed, seconds=300, objects=8, start=0.0, favour=1.0):
    random, looks, now = np.random.default_rng(seed), [], start
    liking = favour ** np.arange(objects)
    while now < start + seconds:
        end = now + random.uniform(0.3, 2)
        looks.append((now, end, f"toy{random.choice(objects, p=liking / liking.sum())}"))
        now = end + random.uniform(0.01, 0.4)
    return looks


def later(looks, seconds):
    return [(start + seconds, end + seconds, name) for start, end, name in looks]


def as_looks(own, other):
    looks = [
        Look(to_ns(start), agent, name, valid_for_ns=to_ns(end) - to_ns(start))
        for agent, spans in zip(Agent, (own, other), strict=True)
        for start, end, name in spans
    ]
    return sorted(looks, key=lambda look: look.stamp_ns)
