"""Scores of binary predictions, with intervals that resample pairs.

Each score is worked out for all resamples at once, from sums over each pair. Calling a library's
score once a resample would take minutes.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from hri_active_inference.inference.maths import EPSILON
from hri_active_inference.values import Vectors

Flags = NDArray[np.bool_]

FEWEST_FOR_INTERVAL = 5
_RESAMPLES = 4000
_MOST_UNDEFINED = 0.05  # share of resamples; with more, those that remain are not typical
WHY_UNDEFINED = {
    "precision": "no touch was predicted",
    "recall": "no touch happened",
    "f1": "no touch was predicted or happened",
    "auc": "the outcome never varied",
    "mcc": "the outcome or the prediction never varied",
}


def surprise(p_touch: Vectors, touched: Flags) -> Vectors:
    """Each prediction's log loss, in nats."""
    return -np.log(np.maximum(np.where(touched, p_touch, 1 - p_touch), EPSILON))


class Resampler:
    """Statistics of some trials. Each is an array: its value, then its value in each resample."""

    def __init__(self, units: NDArray[Any]) -> None:
        names, self._unit = np.unique(units, return_inverse=True)
        self.pairs = len(names)
        self._weights = _weights(self.pairs)

    def total(self, values: NDArray[Any]) -> Vectors:
        return self._weights @ np.bincount(self._unit, values, self.pairs)

    def mean(self, values: NDArray[Any]) -> Vectors:
        return self.total(values) / self.total(np.ones(len(values)))

    def scores(self, truth: Flags, said: Flags, p: Vectors) -> dict[str, Vectors]:
        """NaN where a score is undefined."""
        tp, fp, fn, tn = (self.total(s & t) for s in (said, ~said) for t in (truth, ~truth))
        with np.errstate(invalid="ignore"):
            return {
                "accuracy": (tp + tn) / (tp + fp + fn + tn),
                "precision": tp / (tp + fp),
                "recall": tp / (tp + fn),
                "f1": 2 * tp / (2 * tp + fp + fn),
                "auc": self._ordered_rightly(truth, p) / ((tp + fn) * (fp + tn)),
                "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
                "log_loss": self.mean(surprise(p, truth)),
            }

    def _ordered_rightly(self, truth: Flags, p: Vectors) -> Vectors:
        """Mann–Whitney's U: how often a touch was given more probability than a non-touch."""
        order = np.argsort(p)
        p, truth, unit = p[order], truth[order], self._unit[order]
        touches, wins = p[truth], np.empty((self.pairs, self.pairs))
        for pair in range(self.pairs):
            others = p[~truth & (unit == pair)]
            beaten = (others.searchsorted(touches) + others.searchsorted(touches, "right")) / 2
            wins[pair] = np.bincount(unit[truth], beaten, self.pairs)
        return np.asarray(((self._weights @ wins) * self._weights).sum(axis=1))

    def interval(self, statistic: Vectors) -> tuple[float, float]:
        """95 %, by Hesterberg's expanded percentiles: plain ones are too narrow for few pairs."""
        resampled, n = statistic[1:], self.pairs
        if not len(resampled) or np.isnan(resampled).mean() > _MOST_UNDEFINED:
            return np.nan, np.nan
        tail = special.ndtr(np.sqrt(n / (n - 1)) * special.stdtrit(n - 1, 0.025))
        low, high = np.nanquantile(resampled, (tail, 1 - tail))
        return float(low), float(high)


@lru_cache(maxsize=8)
def _weights(pairs: int) -> Vectors:
    """How often each pair counts: once in the first row, then as drawn with replacement."""
    draws = _RESAMPLES if pairs >= FEWEST_FOR_INTERVAL else 0
    drawn = np.random.default_rng(0).multinomial(pairs, np.full(pairs, 1 / pairs), draws)
    return np.vstack((np.ones(pairs), drawn))
