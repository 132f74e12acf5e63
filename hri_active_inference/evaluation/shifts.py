"""Chance for one pair: what the same two give with the partner shifted round in time."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hri_active_inference.synchrony import Status
from hri_active_inference.values import Vectors

SHIFTS = 19  # so a pair that beats them all does so by chance one time in twenty
SHARES = np.linspace(0.1, 0.9, SHIFTS).tolist()  # of the recording
SHIFTED_HOP_S = 0.5  # a mean needs no more windows than this


def against_chance(measure: str, windows: pd.DataFrame, shifted: Vectors) -> dict[str, Any]:
    """The mean of a column of `windows`, beside its mean at each shift."""
    mean, means = windows[measure].mean(), pd.Series(shifted).dropna()
    return {
        "windows": len(windows),
        "statuses": windows["status"].value_counts().to_dict(),
        measure: mean,
        "chance": means.mean(),
        "chance_range": [means.min(), means.max()],
        "above_chance": len(means) == SHIFTS and bool(mean > means.max()),
    }


def status_names(statuses: NDArray[np.integer[Any]]) -> "pd.Series[str]":
    return pd.Series(statuses).map({int(status): status.name.lower() for status in Status})
