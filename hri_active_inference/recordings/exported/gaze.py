"""Gaze as a table, with a row for each sample."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.stream import CHANNELS, NO_GAZE, GazeAxes
from hri_active_inference.geometry.axes import to_ros
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.values import Agent

COMPONENTS = {channel: [f"{channel}_{axis}" for axis in "xyz"] for channel in CHANNELS}
NUMBER_TYPES = {"stamp_ns": "int64"} | {n: "float64" for each in COMPONENTS.values() for n in each}


def gaze_table(gaze: Mapping[Agent, GazeStream]) -> pd.DataFrame:
    """It has the same columns whatever was measured, so that recordings stack."""
    tables = [_run_table(agent, run) for agent, stream in gaze.items() for run in stream.runs()]
    return pd.concat(tables or [_run_table(Agent.SELF, NO_GAZE)], ignore_index=True)


def _run_table(agent: Agent, run: GazeStream) -> pd.DataFrame:
    direction = np.where(run.valid[:, None], run.direction, np.nan)
    is_optical = run.axes is GazeAxes.OPTICAL_FRAME
    forward, left, up = (to_ros(direction, "optical") if is_optical else direction).T
    columns: dict[str, Any] = {
        "agent": agent.value,
        "time_s": run.stamp_ns / NS_PER_S,
        "valid": run.valid.astype(np.int64),
        "left_deg": np.degrees(np.arctan2(left, forward)).round(4),
        "up_deg": np.degrees(np.arctan2(up, np.hypot(forward, left))).round(4),
    }
    for channel, names in COMPONENTS.items():
        columns |= zip(names, run.channel(channel).T, strict=True)
    columns |= {"frame_id": run.frame_id, "axes": run.axes.name.lower(), "stamp_ns": run.stamp_ns}
    return pd.DataFrame(columns)


def gaze_from(table: pd.DataFrame) -> dict[Agent, GazeStream]:
    runs: dict[Agent, list[GazeStream]] = {}
    keys = table[["agent", "frame_id", "axes"]]
    for _, rows in table.groupby((keys != keys.shift()).any(axis=1).cumsum()):
        agent, frame_id, axes = keys.loc[rows.index[0]]
        channels: dict[str, Any] = {
            channel: np.array(rows[names], np.float64, order="C")
            for channel, names in COMPONENTS.items()
            if channel == "direction" or rows[names].notna().any(axis=None)
        }
        stamps = np.array(rows["stamp_ns"], np.int64)
        run = GazeStream(stamps, frame_id=frame_id, axes=GazeAxes[axes.upper()], **channels)
        runs.setdefault(Agent(agent), []).append(run)
    return {agent: GazeStream.concatenate(parts) for agent, parts in runs.items()}
