"""The synchrony of two gaze streams, beside what the same two give when they are out of step."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr

from hri_active_inference.gaze import GazeStream
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.synchrony import sliding_streams
from hri_active_inference.synchrony.stretches import Stretches
from hri_active_inference.values import Vectors

from .shifts import SHARES, SHIFTED_HOP_S, against_chance, status_names

_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class PairSynchrony:
    """`windows` has a row for each window; `shifted` the mean synchrony at each shift."""

    windows: pd.DataFrame
    shifted: Vectors
    overlap: int  # this many windows in a row share samples

    def summary(self) -> dict[str, Any]:
        """Unknown numbers are NaN. Nobody leads in a pair that is not above chance."""
        facts = against_chance("synchrony", self.windows, self.shifted)
        lags = self.windows["lag_s"].where(self.windows["synchrony"] > facts["chance"])
        leader = _leader(lags.iloc[:: self.overlap].dropna()) if facts["above_chance"] else None
        return facts | {"leader": leader, "lag_s": lags.median() if leader else np.nan}


def _leader(lags: "pd.Series[float]") -> str | None:
    """Who is ahead in more of these separate windows than a sign test puts down to chance."""
    ahead, behind = int((lags > 0).sum()), int((lags < 0).sum())
    if 2 * bdtr(min(ahead, behind), ahead + behind, 0.5) >= _SIGNIFICANCE:
        return None
    return "self" if ahead > behind else "partner"


def measure_pair(a: GazeStream, b: GazeStream, parameters: SynchronyParameters) -> PairSynchrony:
    """Of self (a) and the partner (b), both in stamp order."""
    series = sliding_streams(a, b, parameters)
    coarse = parameters.model_copy(update={"hop_s": max(parameters.hop_s, SHIFTED_HOP_S)})
    # The samples move round and their stamps stay, so that pauses in the recording still match.
    stamps, recorded = b.stamp_ns, Stretches.covering(b.stamp_ns, b.stamp_ns)
    rolled = (replace(b[recorded.rolled_rows(stamps, share)], stamp_ns=stamps) for share in SHARES)
    shifted = pd.Series([pd.Series(sliding_streams(a, r, coarse).value).mean() for r in rolled])
    start_ns = min(a.stamp_ns[0], b.stamp_ns[0])
    windows = pd.DataFrame(
        {
            "time_s": series.time,
            "elapsed_s": (series.end_ns - start_ns) / NS_PER_S,
            "status": status_names(series.status),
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


def other_arrangement(
    a: GazeStream, b: GazeStream, parameters: SynchronyParameters, facts: dict[str, Any]
) -> dict[str, Any] | None:
    """The other arrangement and its synchrony, if that alone is above chance.

    `facts` is the summary by the arrangement that is set.
    """
    if facts["above_chance"]:
        return None
    name = "side_by_side" if parameters.arrangement == "facing" else "facing"
    other = parameters.model_copy(update={"arrangement": name})
    value = pd.Series(sliding_streams(a, b, other).value).mean()
    # Chance is much the same either way, so most pairs need no second round of shifts.
    if not (value > facts["chance_range"][1]):
        return None
    is_above = measure_pair(a, b, other).summary()["above_chance"]
    return {"arrangement": name, "synchrony": value} if is_above else None


def joined(rays: pd.DataFrame | None, looks: pd.DataFrame | None) -> pd.DataFrame:
    """The windows of gaze and those of looks, either or both, as one table."""
    tables = [] if rays is None else [rays]
    if looks is not None:
        tables.append(looks.rename(columns={n: f"joint_{n}" for n in ("status", "chance", "lead")}))
    if len(tables) == 1:
        return tables[0]
    start_s = min((table["time_s"] - table["elapsed_s"]).min() for table in tables if len(table))
    both = tables[0].merge(tables[1].drop(columns="elapsed_s"), "outer", "time_s", sort=True)
    return both.assign(elapsed_s=both["time_s"] - start_s)
