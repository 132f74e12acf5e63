"""Maximum likelihood for the dual-layer model's α, κ and τ, from what one side did.

π depends on γ0, κ and τ only through two ratios, so γ0 keeps its configured value: a controller
reads γ itself, and its scale must not move. Then G(0) − G(1) = κ·A(α) + B(α), where the model
gives A with λ0 = 0 and B with κ = 0, and π(1) is the logistic of that over τ.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.session.transcript import PREDICTED, Transcript
from hri_active_inference.values import Vectors

from .metrics import Flags
from .statistics import NotComputed

FITTED = ("alpha", "kappa", "tau")
_GRIDS = {"alpha": np.arange(1, 21) / 20, "kappa": np.append(0, np.logspace(-3, 2, 21))}
_TOPS = {"alpha": 1.0, "kappa": np.nan}  # of an interval that reaches the end of its grid
_LEAST_TAU, _MOST_TAU = 1e-4, 1e3
_FEWEST_TRIALS = 10
_AS_LIKELY = 1.92  # half of χ²(1) at 95 %
_NEWTON_STEPS = 40


@dataclass(frozen=True)
class Estimate:
    parameters: ModelParameters
    log_likelihood: float
    # 95 % profile intervals, rounded outward to the grid. One that spans it all is left out, and
    # its parameter keeps the configured value.
    intervals: dict[str, tuple[float, float]]

    def value(self, name: str) -> float:
        """NaN if the data do not tell."""
        return getattr(self.parameters, name) if name in ("tau", *self.intervals) else np.nan


def best_temperature(margins: Vectors) -> tuple[Vectors, Vectors]:
    """τ and the log likelihood for each row of log odds, at τ = 1, of what was done.

    The likelihood is concave in 1/τ, so Newton's method from 0 climbs straight to its top.
    """
    slopes = np.zeros(len(margins))
    for _ in range(_NEWTON_STEPS):
        wrong = special.expit(-slopes[:, None] * margins)
        pull = margins * wrong
        step = pull.sum(axis=1) / ((pull * margins * (1 - wrong)).sum(axis=1) + 1e-300)
        before, slopes = slopes, np.clip(slopes + step, 1 / _MOST_TAU, 1 / _LEAST_TAU)
        if (np.abs(slopes - before) <= 1e-6 * slopes).all():
            break
    return 1 / slopes, special.log_expit(slopes[:, None] * margins).sum(axis=1)


def temperature(margins: Vectors) -> float:
    """The best τ for one model, where there is one."""
    tau = float(best_temperature(margins[None])[0][0])
    if not margins.any():
        raise NotComputed("no object was shown twice, so the model predicts nothing")
    if (margins >= 0).all() or tau <= _LEAST_TAU:
        raise NotComputed("the model is never wrong here, so the likelihood has no maximum")
    if tau >= _MOST_TAU:
        raise NotComputed("the model predicts no better than chance")
    return tau


def log_odds(transcript: Transcript, parameters: ModelParameters) -> Vectors:
    """G(0) − G(1), signed so that it is positive where it favours what self did."""
    run = transcript.play(parameters)
    favour = run[:, PREDICTED.index("g_leave")] - run[:, PREDICTED.index("g_touch")]
    return np.where([trial.self_touched for trial in transcript.trials], favour, -favour)


class Likelihood:
    def __init__(self, transcript: Transcript, base: ModelParameters) -> None:
        self._script, self._base = transcript, base
        self._terms: dict[float, list[Vectors]] = {}

    def maximise(self, used: Flags) -> Estimate:
        """From these trials only, though beliefs are learned from all."""
        if used.sum() < _FEWEST_TRIALS:
            raise NotComputed(f"it needs {_FEWEST_TRIALS} scored trials, and has {used.sum()}")
        grids, intervals = dict(_GRIDS), {}
        surface = self._surface(grids, used)
        for axis, (name, grid) in enumerate(_GRIDS.items()):
            likely = np.flatnonzero(surface.max(axis=1 - axis) > surface.max() - _AS_LIKELY)
            if likely[0] == 0 and likely[-1] == len(grid) - 1:
                grids[name] = np.array([getattr(self._base, name)])
                surface = self._surface(grids, used)
            else:
                low = grid[likely[0] - 1] if likely[0] else 0.0
                high = grid[likely[-1] + 1] if likely[-1] + 1 < len(grid) else _TOPS[name]
                intervals[name] = float(low), float(high)

        def best_kappa(alpha: float) -> tuple[float, float]:
            heights = self._heights(alpha, grids["kappa"], used)
            return _peak(
                lambda k: self._heights(alpha, np.array([k]), used)[0], grids["kappa"], heights
            )

        alpha, _ = _peak(lambda a: best_kappa(a)[1], grids["alpha"], surface.max(axis=1))
        kappa, height = best_kappa(alpha)
        tau = temperature(self._margins(alpha, np.array([kappa]), used)[0])
        if "kappa" in intervals and kappa >= _GRIDS["kappa"][-1]:
            raise NotComputed("the likelihood rises without end as κ grows")
        values = {"alpha": alpha, "kappa": kappa, "tau": tau}
        return Estimate(self._base.model_copy(update=values), height, intervals)

    def _surface(self, grids: dict[str, Vectors], used: Flags) -> Vectors:
        return np.array([self._heights(a, grids["kappa"], used) for a in grids["alpha"].tolist()])

    def _heights(self, alpha: float, kappas: Vectors, used: Flags) -> Vectors:
        return best_temperature(self._margins(alpha, kappas, used))[1]

    def _margins(self, alpha: float, kappas: Vectors, used: Flags) -> Vectors:
        if alpha not in self._terms:
            self._terms[alpha] = [
                log_odds(self._script, self._base.model_copy(update={"alpha": alpha, **only}))
                for only in ({"kappa": 1.0, "lambda0": 0.0}, {"kappa": 0.0})
            ]
        kl, risk = self._terms[alpha]
        return kappas[:, None] * kl[used] + risk[used]


def _peak(height: Callable[[float], float], grid: Vectors, heights: Vectors) -> tuple[float, float]:
    """The highest point of the grid, or a higher one between its neighbours; and its height."""
    top = int(heights.argmax())
    peaks = [(float(grid[top]), float(heights[top]))]
    if len(grid) > 1:
        low, high = grid[max(top - 1, 0)], grid[min(top + 1, len(grid) - 1)]
        found = optimize.minimize_scalar(
            lambda x: -height(float(x)), bounds=(low, high), options={"xatol": (high - low) / 100}
        )
        peaks.append((float(found.x), -float(found.fun)))
    return max(peaks, key=lambda peak: peak[1])
