"""What is wrong with a few seconds of live gaze, and how to mend it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hri_active_inference.gaze import GazeStream
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.values import Glance, Stamps

_POOR_HZ, _USELESS_HZ = 20, 8
_MANY_INVALID = 0.3
_AHEAD_S, _BEHIND_S = 0.02, 1.5
_SILENCE_S = 1.0
_SYNCHRONISE = (
    "synchronise the computers' clocks with chrony or PTP, and set use_sim_time alike everywhere"
)


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "fault"]
    subject: str
    text: str
    remedy: str = ""


def check_gaze(
    topic: str,
    samples: GazeStream,
    arrivals: Stamps,
    end_ns: int,
    parameters: SynchronyParameters,
    glances: Sequence[Glance] = (),
) -> list[Finding]:
    """At least one finding about samples, at least one, that were heard until `end_ns`.

    Gaze is not expected while one of the robot's `glances` hides the partner.
    """
    delays_s = (arrivals - samples.stamp_ns) / NS_PER_S
    rate_hz, is_due = _rate_hz(arrivals), np.ones(len(samples), np.bool_)
    for glance in glances:
        since_ns = samples.stamp_ns - glance.stamp_ns
        is_due &= (since_ns < 0) | (since_ns >= glance.hides_partner_ns)
    invalid = 1 - float(samples.valid[is_due if is_due.any() else slice(None)].mean())
    problems = [
        *_check_silence(np.diff(arrivals, append=end_ns).max() / NS_PER_S),
        *_check_clock(delays_s, parameters.gaze_allowance_s),
        *_check_validity(invalid, parameters.min_valid_share),
        *(_check_rate(rate_hz) if invalid < 1 else ()),
        *_check_change(samples, parameters),
    ]
    summary = f"{rate_hz:.0f} Hz, {invalid:.0%} invalid, {np.median(delays_s) * 1000:.0f} ms old"
    return [Finding(level, topic, text, remedy) for level, text, remedy in problems] or [
        Finding("ok", topic, summary)
    ]


def check_sensor(
    topic: str, arrivals: Stamps, stamps: Stamps, end_ns: int, least_hz: float, oldest_s: float
) -> Finding:
    """The worst that can be said of the timing of any other sensor's messages."""
    rate_hz, age_s = _rate_hz(arrivals), float(np.median(arrivals - stamps)) / NS_PER_S
    problems = [*_check_silence(np.diff(arrivals, append=end_ns).max() / NS_PER_S)]
    if not -_AHEAD_S <= age_s <= oldest_s:
        side = "behind" if age_s > 0 else "ahead of"
        problems.append(("fault", f"its stamps are {abs(age_s):.2f} s {side} ours", _SYNCHRONISE))
    if rate_hz < least_hz:
        remedy = f"raise its rate to {least_hz:g} Hz or more"
        problems.append(("warning", f"low rate: {rate_hz:.1f} Hz", remedy))
    for level, text, remedy in problems:
        return Finding(level, topic, text, remedy)
    return Finding("ok", topic, f"{rate_hz:.0f} Hz, {age_s * 1000:.0f} ms old")


def _rate_hz(arrivals: Stamps) -> float:
    span_s = (arrivals[-1] - arrivals[0]) / NS_PER_S
    return float((len(arrivals) - 1) / span_s) if span_s > 0 else 0.0


Problems = Iterator[tuple[Literal["warning", "fault"], str, str]]


def _check_silence(longest_s: float) -> Problems:
    if longest_s > _SILENCE_S:
        yield "fault", f"it fell silent for {longest_s:.1f} s", "check its source and the network"


def _check_clock(delays_s: np.ndarray, allowance_s: float) -> Problems:
    usual_s, slow_s = np.quantile(delays_s, [0.5, 0.9]).tolist()
    if not -_AHEAD_S <= usual_s <= _BEHIND_S:
        side = "behind" if usual_s > 0 else "ahead of"
        yield (
            "fault",
            f"clocks apart: its stamps are {abs(usual_s):.2f} s {side} ours",
            _SYNCHRONISE,
        )
    elif slow_s > allowance_s:
        yield (
            "fault",
            f"samples come up to {slow_s:.2f} s after their stamps, and are ignored after "
            f"{allowance_s:g} s",
            f"set gaze_allowance_s to {math.ceil(slow_s * 12.5) / 10:g} for the synchrony node; "
            f"or if the source is not slow, {_SYNCHRONISE}",
        )


def _check_validity(invalid: float, least_valid: float) -> Problems:
    if invalid > min(_MANY_INVALID, 1 - least_valid):
        yield (
            "fault" if invalid > 1 - least_valid else "warning",
            f"{invalid:.0%} of its samples are invalid",
            "check that the tracker is connected, sees the eyes, and is calibrated",
        )


def _check_rate(rate_hz: float) -> Problems:
    if rate_hz < _POOR_HZ:
        yield (
            "fault" if rate_hz < _USELESS_HZ else "warning",
            f"low rate: {rate_hz:.1f} Hz",
            f"raise the source's rate to {_POOR_HZ} Hz or more, or lighten its computer's load",
        )


def _check_change(samples: GazeStream, parameters: SynchronyParameters) -> Problems:
    if len(samples) > 2 and samples.stamp_ns.min() == samples.stamp_ns.max():
        yield "fault", "frozen: every sample has the same stamp", "stamp each when it is captured"
    valid = samples[samples.valid]
    if len(valid) < 2:
        return
    changes = np.flatnonzero((np.diff(valid.direction, axis=0) != 0).any(axis=1))
    firsts, lasts = (
        valid.stamp_ns[np.append(0, changes + 1)],
        valid.stamp_ns[np.append(changes, -1)],
    )
    if (frozen_s := (lasts - firsts).max() / NS_PER_S) > parameters.gaze_timeout_s:
        yield (
            "fault",
            f"frozen: it repeated one direction for {frozen_s:.1f} s",
            "restart the tracker; if this is a robot's gaze, its head and eyes must move",
        )
    elif (spread := np.degrees(np.linalg.norm(valid.direction.std(axis=0)))) < parameters.still_deg:
        yield (
            "fault",
            f"still: it moved by only {spread:.3f}°, which is noise, so synchrony is unknown",
            "if this is a robot's gaze, start the `head` node (docs/head.md)",
        )
