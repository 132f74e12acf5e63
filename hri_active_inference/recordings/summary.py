"""What a recording holds, as plain data."""

from dataclasses import asdict, fields
from typing import Any

import numpy as np

from hri_active_inference.gaze import GazeStream
from hri_active_inference.stamps import NS_PER_S, to_ns, to_seconds
from hri_active_inference.values import Agent

from .bearings import Bearing
from .recording import Recording

_PAUSE_NS = to_ns(0.25)  # a step that is also ten usual ones long is a pause, not a low rate


def describe_stream(stream: GazeStream) -> dict[str, Any]:
    """For samples in stamp order. A rate is None if there are too few to tell."""
    steps = np.diff(stream.stamp_ns)
    rate_hz = median_rate_hz = None
    if steps.any():
        usual_ns = float(np.median(steps[steps > 0]))
        running = steps[steps <= max(_PAUSE_NS, 10 * usual_ns)]
        rate_hz, median_rate_hz = NS_PER_S / float(running.mean()), NS_PER_S / usual_ns
    bearing = Bearing.of(stream)
    return {
        "samples": len(stream),
        "start_s": to_seconds(int(stream.stamp_ns[0])),
        "duration_s": to_seconds(int(steps.sum())),
        "rate_hz": rate_hz,
        "median_rate_hz": median_rate_hz,
        "longest_gap_s": to_seconds(int(steps.max(initial=0))),
        "invalid_share": float((~stream.valid).mean()),
        **(asdict(bearing) if bearing else {field.name: None for field in fields(Bearing)}),
        "channels": list(stream.channels()),
    }


def describe(recording: Recording) -> dict[str, Any]:
    return {
        "gaze": {agent.value: describe_stream(stream) for agent, stream in recording.gaze.items()},
        "looks": {agent.value: len(recording.looks_of(agent)) for agent in Agent},
        "events": len(recording.events),
        "touches": None if recording.touches is None else len(recording.touches),
        "notes": list(recording.notes),
    }


def in_words(facts: dict[str, Any]) -> list[str]:
    """The lines that say what `describe` found, without its notes."""
    lines = []
    for agent, gaze in facts["gaze"].items():
        rate = f"{gaze['rate_hz']:.1f} Hz" if gaze["rate_hz"] else "no rate"
        lines += [
            f"{agent + ':':9}{gaze['samples']} samples over {gaze['duration_s']:.1f} s from "
            f"{gaze['start_s']:.3f} s, {rate}, {gaze['invalid_share']:.1%} invalid",
            f"{'':9}longest gap {gaze['longest_gap_s']:.2f} s; {', '.join(gaze['channels'])}",
        ]
        if gaze["median_left_deg"] is not None:
            bearing = Bearing(*(gaze[field.name] for field in fields(Bearing)))
            lines.append(
                f"{'':9}points {bearing}; 90 % lies within {bearing.spread_left_deg:.1f}° across "
                f"and {bearing.spread_up_deg:.1f}° up and down"
            )
    if any(facts["looks"].values()):
        lines.append("looks:   {self} of self, {partner} of the partner".format(**facts["looks"]))
    if facts["events"] or facts["touches"]:
        touches = "no record of" if facts["touches"] is None else facts["touches"]
        lines.append(f"trials:  {facts['events']} events, {touches} touches")
    return lines
