"""One pair's synchrony and joint attention over time, for `hri-aif synchrony`."""

import io
from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .shifts import SHIFTS

_MOST_POINTS = 4000
_NAMES = {"synchrony": "synchrony", "joint_attention": "joint attention"}


def plot(windows: pd.DataFrame, facts: Mapping[str, Mapping[str, Any]]) -> str:
    """As SVG. `facts` holds the summary of each measure that is a column of `windows`."""
    shown = windows.iloc[:: len(windows) // _MOST_POINTS + 1]
    time_s = shown["elapsed_s"]
    figure = Figure(figsize=(10, 5 * len(facts)), layout="constrained")
    axes = figure.subplots(2 * len(facts), sharex=True, height_ratios=(3, 2) * len(facts))
    for (measure, own), top, bottom in zip(facts.items(), axes[::2], axes[1::2], strict=True):
        _beside_chance(top, shown, measure, own)
        if measure == "synchrony":
            lag_s = shown["lag_s"].where(shown["synchrony"] > own["chance"])
            bottom.plot(time_s, lag_s, ".", markersize=2)
            bottom.set(ylabel="lag above chance (s)\npositive: self leads")
        else:
            bottom.plot(time_s, shown["joint_lead"], linewidth=1)
            bottom.set(ylim=(-1.05, 1.05), ylabel="first at shared objects\n1: self, −1: partner")
        bottom.axhline(0, color="0.3", linewidth=0.8)
    axes[-1].set(xlim=(0, time_s.max()), xlabel="time from the first sample (s)")
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()


def _beside_chance(
    panel: Axes, shown: pd.DataFrame, measure: str, facts: Mapping[str, Any]
) -> None:
    name = _NAMES[measure]
    panel.plot(shown["elapsed_s"], shown[measure], linewidth=1, label=f"{name} (blank: unknown)")
    panel.axhline(facts[measure], color="C0", linestyle="--", label="its mean")
    panel.axhline(facts["chance"], color="0.3", linestyle=":", label="chance")
    panel.axhspan(*facts["chance_range"], color="0.85", label=f"means at {SHIFTS} shifts")
    if measure == "joint_attention" and facts["bids"]:
        panel.plot(shown["elapsed_s"], shown["response"], color="C1", label="answers to bids")
    panel.set(ylim=(-0.02, 1.02), ylabel=name)
    panel.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=5, frameon=False)
