"""The synchrony of two gaze streams, beside what the same two give when they are out of step."""

import io
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr

from hri_active_inference.gaze import GazeStream
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.synchrony import Status, sliding_streams
from hri_active_inference.values import Vectors

SHIFTS = 19  # so a pair that beats them all does so by chance one time in twenty
_SHIFTED_HOP_S = 0.5  # a mean needs no more windows than this
_SIGNIFICANCE = 0.05
_MOST_POINTS = 4000


@dataclass(frozen=True)
class PairSynchrony:
    """`windows` has a row for each window; `shifted` the mean synchrony at each shift."""

    windows: pd.DataFrame
    shifted: Vectors
    overlap: int  # this many windows in a row share samples

    def summary(self) -> dict[str, Any]:
        """Unknown numbers are NaN. Nobody leads in a pair that is not above chance."""
        known, shifted = self.windows.dropna(subset="synchrony"), pd.Series(self.shifted).dropna()
        mean = known["synchrony"].mean()
        above_chance = len(shifted) == SHIFTS and bool(mean > shifted.max())
        lags = self.windows["lag_s"].where(self.windows["synchrony"] > shifted.mean())
        leader = _leader(lags.iloc[:: self.overlap].dropna()) if above_chance else None
        return {
            "windows": len(self.windows),
            "statuses": self.windows["status"].value_counts().to_dict(),
            "synchrony": mean,
            "chance": shifted.mean(),
            "chance_range": [shifted.min(), shifted.max()],
            "above_chance": above_chance,
            "leader": leader,
            "lag_s": lags.median() if leader else np.nan,
        }

    def plot(self) -> str:
        """As SVG."""
        from matplotlib.figure import Figure

        shown = self.windows.iloc[:: len(self.windows) // _MOST_POINTS + 1]
        time_s, facts = shown["elapsed_s"], self.summary()
        figure = Figure(figsize=(10, 5), layout="constrained")
        top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 2))
        top.plot(time_s, shown["synchrony"], linewidth=1, label="synchrony (blank: unknown)")
        top.axhline(facts["synchrony"], color="C0", linestyle="--", label="its mean")
        top.axhline(facts["chance"], color="0.3", linestyle=":", label="chance")
        top.axhspan(*facts["chance_range"], color="0.85", label=f"means at {SHIFTS} shifts")
        top.set(ylim=(-0.02, 1.02), ylabel="synchrony")
        top.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, frameon=False)
        lag_s = shown["lag_s"].where(shown["synchrony"] > facts["chance"])
        bottom.plot(time_s, lag_s, ".", markersize=2)
        bottom.axhline(0, color="0.3", linewidth=0.8)
        bottom.set(
            xlim=(0, time_s.max()),
            xlabel="time from the first sample (s)",
            ylabel="lag above chance (s)\npositive: self leads",
        )
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata={"Date": None})
        return text.getvalue()


def _leader(lags: "pd.Series[float]") -> str | None:
    """Who is ahead in more of these separate windows than a sign test puts down to chance."""
    ahead, behind = int((lags > 0).sum()), int((lags < 0).sum())
    if 2 * bdtr(min(ahead, behind), ahead + behind, 0.5) >= _SIGNIFICANCE:
        return None
    return "self" if ahead > behind else "partner"


def measure_pair(a: GazeStream, b: GazeStream, parameters: SynchronyParameters) -> PairSynchrony:
    """Of self (a) and the partner (b), both in stamp order."""
    series = sliding_streams(a, b, parameters)
    coarse = parameters.model_copy(update={"hop_s": max(parameters.hop_s, _SHIFTED_HOP_S)})
    # The samples move round and their stamps stay, so that pauses in the recording still match.
    rolled = (
        replace(b[np.roll(np.arange(len(b)), round(share * len(b)))], stamp_ns=b.stamp_ns)
        for share in np.linspace(0.1, 0.9, SHIFTS)
    )
    shifted = pd.Series([pd.Series(sliding_streams(a, r, coarse).value).mean() for r in rolled])
    start_ns = min(a.stamp_ns[0], b.stamp_ns[0])
    windows = pd.DataFrame(
        {
            "time_s": series.time,
            "elapsed_s": (series.end_ns - start_ns) / NS_PER_S,
            "status": pd.Series(series.status).map({int(s): s.name.lower() for s in Status}),
            "synchrony": series.value,
            "chance": shifted.mean(),
            "lag_s": series.lag_s,
            "cross_correlation": series.cross_correlation,
            "distance": series.distance,
            "valid_share": series.valid_share,
        }
    )
    return PairSynchrony(
        windows, np.asarray(shifted, np.float64), math.ceil(parameters.window_s / parameters.hop_s)
    )
