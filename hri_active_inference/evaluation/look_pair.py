"""The joint attention of two partners, beside what their looks give when they are out of step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from math import nan, sqrt
from typing import Any

import numpy as np
import pandas as pd

from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.recordings import Recording
from hri_active_inference.stamps import NS_PER_S, to_ns
from hri_active_inference.synchrony import Engine, JointAttention, JointAttentionEngine
from hri_active_inference.synchrony.responses import known_until_ns
from hri_active_inference.synchrony.stretches import Stretches
from hri_active_inference.values import Agent, Glance, Look, Purpose, Stamps, Vectors

from .shifts import SHARES, SHIFTED_HOP_S, against_chance, status_names

_TWO_SIDED_Z = 1.96


@dataclass(frozen=True)
class PairAttention:
    """`windows` has a row for each hop; `shifted` the mean joint attention at each shift."""

    windows: pd.DataFrame
    shifted: Vectors
    leads: Vectors  # how often self, and the partner, was at an object before the other came
    chance_leads: Vectors  # the same out of step: someone who looks for longer is often there first
    bids: int | None  # None unless self is a robot whose head followed or bid

    def summary(self) -> dict[str, Any]:
        """Unknown numbers are NaN. Nobody leads in a pair that is not above chance."""
        facts = against_chance("joint_attention", self.windows, self.shifted)
        own, other = (self.leads - self.chance_leads).tolist()
        leader = None
        if facts["above_chance"] and abs(own - other) > _TWO_SIDED_Z * sqrt(self.leads.sum()):
            leader = "self" if own > other else "partner"
        facts["leader"] = leader
        for agent, led, by_chance in zip(Agent, self.leads, self.chance_leads, strict=True):
            facts |= {f"{agent.value}_led": int(led), f"{agent.value}_led_by_chance": by_chance}
        return facts | {"bids": self.bids, "response": self.windows["response"].mean()}


def is_steered(recording: Recording) -> bool:
    """Whether self is a robot whose head followed the partner, or bid for their attention."""
    return any(glance.purpose in (Purpose.FOLLOW, Purpose.BID) for glance in recording.of(Glance))


def tells_of_attention(recording: Recording) -> bool:
    """Whether it has both partners' looks, or the partner's and a robot's bids."""
    lookers = {look.who for look in recording.of(Look) if look.object_id}
    return Agent.PARTNER in lookers and (Agent.SELF in lookers or is_steered(recording))


def measure_looks(recording: Recording, parameters: SynchronyParameters) -> PairAttention:
    """For a recording that `tells_of_attention`."""
    looks = [look for look in recording.of(Look) if look.who]
    first_ns = looks[0].stamp_ns
    # A publisher may give a look far longer than it goes on to last, but then another follows it.
    newest = {look.who: look for look in looks}
    last_ns = max(look.stamp_ns + look.valid_for_ns for look in newest.values())
    own, other = (_ended(recording.looks_of(agent), last_ns) for agent in Agent)
    hop_ns = to_ns(parameters.hop_s)
    stamps = np.array([[look.stamp_ns] * 2 for look in looks] + [[last_ns] * 2], np.int64)
    recorded = Stretches.covering(*np.concatenate((stamps, _spans(own), _spans(other))).T)
    recorded.check_clock(_spans(own).ravel(), _spans(other).ravel(), hop_ns)
    times = recorded.hops(hop_ns)
    series, leads = _measure(own + other, times, parameters)
    coarse = recorded.hops(max(hop_ns, to_ns(SHIFTED_HOP_S)))
    rolls = [
        _measure(own + _rolled(other, share, recorded), coarse, parameters) for share in SHARES
    ]
    shifted = pd.Series([pd.Series(rolled.value).mean() for rolled, _ in rolls])
    bids = None
    if is_steered(recording):
        bids = sum(glance.purpose is Purpose.BID for glance in recording.of(Glance))
    windows = pd.DataFrame(
        {
            "time_s": series.time,
            "elapsed_s": (times - first_ns) / NS_PER_S,
            "status": status_names(series.status),
            "joint_attention": series.value,
            "chance": shifted.mean(),
            "lead": series.lead,
            "response": nan if bids is None else _responses(recording, times, parameters),
        }
    )
    chance_leads = np.mean([counts for _, counts in rolls], axis=0)
    return PairAttention(windows, np.asarray(shifted, np.float64), leads, chance_leads, bids)


def _ended(looks: Sequence[Look], last_ns: int) -> list[Look]:
    """One partner's looks at something, each valid for just as long as it lasted."""
    ends = (
        known_until_ns(look, then.stamp_ns if then else last_ns)
        for look, then in zip_longest(looks, looks[1:])
    )
    return [
        replace(look, valid_for_ns=end_ns - look.stamp_ns)
        for look, end_ns in zip(looks, ends, strict=True)
        if look.object_id and end_ns > look.stamp_ns
    ]


def _spans(looks: Sequence[Look]) -> Stamps:
    spans = [(look.stamp_ns, look.stamp_ns + look.valid_for_ns) for look in looks]
    return np.array(spans, np.int64).reshape(-1, 2)


def _rolled(looks: Sequence[Look], share: float, recorded: Stretches) -> list[Look]:
    starts = recorded.rolled(_spans(looks)[:, 0], share).tolist()
    return [
        Look(start_ns, k.who, k.object_id, k.instance_id, k.valid_for_ns)
        for k, start_ns in zip(looks, starts, strict=True)
    ]


def _measure(
    looks: Sequence[Look], times: Stamps, parameters: SynchronyParameters
) -> tuple[JointAttention, Vectors]:
    engine = JointAttentionEngine(parameters)
    for look in looks:
        engine.add(look)
    return engine.measure(times), engine.leads


def _responses(recording: Recording, times: Stamps, parameters: SynchronyParameters) -> Vectors:
    engine = Engine(parameters)
    for value in recording.other_inputs:
        if isinstance(value, Look | Glance):
            engine.note(value)
    return engine.measure(times)["response"] if len(times) else np.empty(0)
