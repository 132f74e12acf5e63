"""A session's looks, synchrony and trials, as tables to analyse."""

from collections.abc import Sequence
from math import nan

import numpy as np
import pandas as pd

from hri_active_inference.evaluation.decisions import as_written
from hri_active_inference.evaluation.recorded_settings import Config
from hri_active_inference.evaluation.views import View
from hri_active_inference.evaluation.windows import MeasuredWindows, uses_recorded_windows
from hri_active_inference.recordings import Recording, clocks
from hri_active_inference.recordings.exported.messages import as_table
from hri_active_inference.stamps import NS_PER_S, to_seconds
from hri_active_inference.synchrony import Window
from hri_active_inference.synchrony.engine import BACKLOG_NS
from hri_active_inference.values import Agent, Look

_STEP_NS = BACKLOG_NS // 2
_NOT_FOR_ANALYSIS = ["samples_received", "samples_ignored"]


def trials_table(views: Sequence[View]) -> pd.DataFrame:
    rows = [row for view in views for row in view.rows()]
    return as_written(pd.DataFrame(rows, columns=None if rows else ["agent"]))


def looks_table(recording: Recording) -> pd.DataFrame:
    """A row for each stretch in which one side looked at one thing, or was seen to look at none."""
    _, last_ns = clocks.span_ns(recording) or (0, 0)
    rows = []
    for agent in Agent:
        looks = [look for look in recording.of(Look) if look.who is agent]
        stretches: list[tuple[tuple[str, str], int, int | None]] = []
        for look, following in zip(looks, [*looks[1:], None], strict=False):
            ends = [following.stamp_ns] if following else [last_ns] * (last_ns > look.stamp_ns)
            ends += [look.stamp_ns + look.valid_for_ns] if look.valid_for_ns else []
            target, start_ns = (look.object_id, look.instance_id), look.stamp_ns
            if stretches and stretches[-1][0] == target and stretches[-1][2] == start_ns:
                start_ns = stretches.pop()[1]  # it was only said again
            stretches.append((target, start_ns, min(ends, default=None)))
        for target, start_ns, end_ns in stretches:
            duration_s = nan if end_ns is None else to_seconds(end_ns - start_ns)
            rows.append((agent.value, *target, to_seconds(start_ns), duration_s))
    types = dict.fromkeys(["agent", "object_id", "instance_id"], "string")
    types |= dict.fromkeys(["onset_s", "duration_s"], "float64")
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def synchrony_table(recording: Recording, config: Config) -> pd.DataFrame:
    """The windows that `evaluate` decides by."""
    table = as_table(Window, _windows(recording, config))
    stamps = [name for name in table if str(name).endswith("_ns")]
    table = table.rename(columns={"value": "synchrony"})
    table.insert(0, "time_s", table["end_ns"].astype("int64") / NS_PER_S)
    return table.drop(columns=[*stamps, *_NOT_FOR_ANALYSIS])


def _windows(recording: Recording, config: Config) -> Sequence[Window]:
    if uses_recorded_windows(recording, config):
        return recording.windows
    stamps = [stream.stamp_ns for stream in recording.gaze.values()]
    looks = [look.stamp_ns for look in recording.of(Look)]
    if len(stamps) < len(Agent) and not looks:
        return []
    first_ns, last_ns = clocks.span_ns(recording) or (0, 0)
    times = np.append(np.arange(first_ns, last_ns, _STEP_NS), last_ns)
    if not looks:  # a look may hold for long, but a tracker that says nothing has stopped
        sampled = np.sort(np.concatenate([[first_ns], *stamps]))
        times = times[times - sampled[sampled.searchsorted(times, "right") - 1] < 2 * _STEP_NS]
    measured = MeasuredWindows(recording, config)
    windows = (window for time_ns in times.tolist() for window in measured.closed_by(time_ns))
    return [window for window in windows if window.end_ns > first_ns]
