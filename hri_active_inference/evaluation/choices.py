"""How likely a model finds what one side did, at any temperature."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.session.transcript import PREDICTED, Transcript
from hri_active_inference.values import Vectors

from .metrics import Flags
from .statistics import NotComputed

_LEAST_TAU, _MOST_TAU = 1e-4, 1e3
_NEWTON_STEPS = 40
NO_REPEATS = "no object was shown twice, so the model predicts nothing"


@dataclass(frozen=True)
class Choices:
    """One play of a transcript. No model learns from π, so τ can be chosen afterwards.

    π(touch) = ceiling · logistic((G(0) − G(1)) / τ), where the ceiling is 1 unless the model would
    also toss a coin.
    """

    margins: Vectors  # G(0) − G(1), signed so that it is positive where it favours what self did
    ceilings: Vectors
    touched: Flags

    @classmethod
    def of(cls, transcript: Transcript, parameters: ModelParameters) -> "Choices":
        """For a model with no τ of its own, π is that at τ = 1."""
        # So warm that no logistic is rounded to 0, and each ceiling shows.
        run = transcript.play(parameters.model_copy(update={"tau": _MOST_TAU}))
        favour = run[:, PREDICTED.index("g_leave")] - run[:, PREDICTED.index("g_touch")]
        ceilings = np.ones(len(run))
        if has_temperature(parameters):
            ceilings = run[:, PREDICTED.index("p_touch")] / special.expit(favour / _MOST_TAU)
        touched = np.array([trial.self_touched for trial in transcript.trials])
        return cls(np.where(touched, favour, -favour), ceilings.round(9), touched)

    def __getitem__(self, rows: Flags) -> "Choices":
        return Choices(self.margins[rows], self.ceilings[rows], self.touched[rows])

    def log_probabilities(self, tau: float) -> Vectors:
        logs, tossed = special.log_expit(self.margins / tau), self.ceilings < 1
        ceilings, by_choice = self.ceilings[tossed], logs[tossed] + np.log(self.ceilings[tossed])
        or_by_coin = np.logaddexp(by_choice, np.log1p(-ceilings))
        logs[tossed] = np.where(self.touched[tossed], by_choice, or_by_coin)
        return np.asarray(logs)

    def best_fit(self) -> tuple[float, float]:
        """The most likely τ within its limits, and the log likelihood there."""
        if (self.ceilings == 1).all():
            taus, heights = best_temperature(self.margins[None])
            return float(taus[0]), float(heights[0])
        taus = np.geomspace(_LEAST_TAU, _MOST_TAU, 15)
        heights = np.array([self.log_probabilities(tau).sum() for tau in taus])
        return peak(lambda tau: float(self.log_probabilities(tau).sum()), taus, heights)

    def temperature(self) -> float:
        """The most likely τ, where there is one."""
        tau, _ = self.best_fit()
        if not self.margins.any():
            raise NotComputed(NO_REPEATS)
        if (self.margins >= 0).all() or tau <= _LEAST_TAU:
            raise NotComputed("the model is never wrong here, so the likelihood has no maximum")
        if tau >= _MOST_TAU:
            raise NotComputed("the model predicts no better than chance")
        return tau


def has_temperature(parameters: ModelParameters) -> bool:
    return parameters.model in ("dual_layer", "concept")


def log_losses(transcript: Transcript, parameters: ModelParameters) -> Vectors:
    """Minus the log of the probability that the model gave to what self did, in each trial."""
    tau = parameters.tau if has_temperature(parameters) else 1.0
    return -Choices.of(transcript, parameters).log_probabilities(tau)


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


def peak(height: Callable[[float], float], grid: Vectors, heights: Vectors) -> tuple[float, float]:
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
