"""Maximum likelihood for a model's parameters, from what one side did.

π depends on γ0, κ and τ only through two ratios, so γ0 keeps its configured value: a controller
reads γ itself, and its scale must not move.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import optimize

from hri_active_inference.inference.learner import CHANCE_SYNCHRONY, known_synchrony
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.session.transcript import Transcript
from hri_active_inference.values import Vectors

from .choices import NO_REPEATS, Choices, best_temperature, has_temperature, peak
from .metrics import Flags
from .statistics import NotComputed

_FEWEST_TRIALS = 10
_AS_LIKELY = 1.92  # half of χ²(1) at 95 %


@dataclass(frozen=True)
class Axis:
    """Where a parameter is looked for, and the ends of an interval that reaches past that."""

    grid: Vectors
    low: float
    high: float  # NaN if it has no end

    @classmethod
    def of(cls, *grid: float) -> "Axis":
        return cls(np.array(grid, np.float64), grid[0], grid[-1])


_LAPSE = Axis.of(0.001, 0.005, 0.015, 0.03, 0.06, 0.12, 0.24, 0.4)
# τ is not among them: at each point of these, it takes its best value.
AXES: dict[str, dict[str, Axis]] = {
    "dual_layer": {
        "alpha": Axis(np.arange(1, 21) / 20, 0.0, 1.0),
        "kappa": Axis(np.append(0, np.logspace(-3, 2, 21)), 0.0, np.nan),
    },
    "concept": {
        "lapse": _LAPSE,
        "change_rate": Axis.of(0.0001, 0.002, 0.01, 0.03, 0.08, 0.2, 0.5),
        "attention": Axis.of(0, 2, 5, 10),
    },
    "repeat_last": {"lapse": Axis.of(*np.geomspace(0.001, 0.4, 40).round(4))},
    "counts": {},
}


def fitted_names(base: ModelParameters) -> list[str]:
    return [*AXES[base.model], *(["tau"] if has_temperature(base) else [])]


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


class Likelihood(ABC):
    """It keeps its plays of the transcript, so that fits to other trials of it cost little."""

    def __init__(self, transcript: Transcript, base: ModelParameters) -> None:
        self._transcript, self._base = transcript, base
        self._axes = dict(AXES[base.model])

    @staticmethod
    def of(transcript: Transcript, base: ModelParameters) -> "Likelihood":
        return (_DualLayer if base.model == "dual_layer" else _AnyModel)(transcript, base)

    def maximise(self, used: Flags) -> Estimate:
        """From these trials only, though beliefs are learned from all."""
        if used.sum() < _FEWEST_TRIALS:
            raise NotComputed(f"it needs {_FEWEST_TRIALS} scored trials, and has {used.sum()}")
        grids = {name: axis.grid for name, axis in self._axes.items()}
        intervals, surface = {}, self._surface(grids, used)
        for number, (name, axis) in enumerate(self._axes.items()):
            profile = np.moveaxis(surface, number, 0).reshape(len(axis.grid), -1).max(axis=1)
            first, last = np.flatnonzero(profile > surface.max() - _AS_LIKELY)[[0, -1]]
            ends = [axis.low, *axis.grid.tolist(), axis.high]
            interval = ends[first], ends[last + 2]
            if np.array_equal(interval, (axis.low, axis.high), equal_nan=True):
                grids[name] = np.array([getattr(self._base, name)])
                surface = self._surface(grids, used)
            else:
                intervals[name] = interval
        values = self._refined(grids, surface, used)
        choices = self._choices(values)[used]
        if not choices.margins.any():
            raise NotComputed(NO_REPEATS)
        if has_temperature(self._base):
            values["tau"] = choices.temperature()
        if "kappa" in intervals and values["kappa"] >= self._axes["kappa"].grid[-1]:
            raise NotComputed("the likelihood rises without end as κ grows")
        height = float(choices.log_probabilities(values.get("tau", 1.0)).sum())
        return Estimate(self._base.model_copy(update=values), height, intervals)

    @abstractmethod
    def _surface(self, grids: Mapping[str, Vectors], used: Flags) -> Vectors:
        """The log likelihood at each point, with a dimension for each grid."""

    @abstractmethod
    def _refined(
        self, grids: Mapping[str, Vectors], surface: Vectors, used: Flags
    ) -> dict[str, float]:
        """The top of the surface, between its points."""

    @abstractmethod
    def _choices(self, values: Mapping[str, float]) -> Choices: ...

    def _play(self, values: Mapping[str, float]) -> Choices:
        return Choices.of(self._transcript, self._base.model_copy(update=values))


class _AnyModel(Likelihood):
    """Plays the transcript once for each point."""

    def __init__(self, transcript: Transcript, base: ModelParameters) -> None:
        super().__init__(transcript, base)
        self._played: dict[tuple[float, ...], Choices] = {}
        evidence = (each for t in transcript.trials for each in (t.at_onset, t.at_close))
        if all(known_synchrony(each.synchrony) >= CHANCE_SYNCHRONY for each in evidence):
            self._axes.pop("attention", None)  # it weighs only trials below chance

    def _surface(self, grids: Mapping[str, Vectors], used: Flags) -> Vectors:
        points = product(*(grid.tolist() for grid in grids.values()))
        heights = [self._height(dict(zip(grids, point, strict=True)), used) for point in points]
        return np.reshape(heights, [len(grid) for grid in grids.values()])

    def _refined(
        self, grids: Mapping[str, Vectors], surface: Vectors, used: Flags
    ) -> dict[str, float]:
        """The search goes by places in the grids, so that its steps suit each parameter."""
        top = np.array(np.unravel_index(surface.argmax(), surface.shape), np.float64)
        lasts = np.array(surface.shape) - 1
        free = np.flatnonzero(lasts)

        def at(moved: Vectors) -> dict[str, float]:
            places = top.copy()
            places[free] = moved
            return {
                name: float(np.interp(place, range(len(grid)), grid))
                for place, (name, grid) in zip(places, grids.items(), strict=True)
            }

        if not len(free):
            return at(top[free])
        inward = np.diag(np.where(top < lasts, 0.5, -0.5)[free])
        simplex = np.vstack([top[free], top[free] + inward])
        found = optimize.minimize(
            lambda moved: -self._height(at(moved), used),
            top[free],
            method="Nelder-Mead",
            bounds=[(0, last) for last in lasts[free]],
            options={"initial_simplex": simplex, "xatol": 0.2, "fatol": 0.05},
        )
        return at(found.x)

    def _height(self, values: Mapping[str, float], used: Flags) -> float:
        choices = self._choices(values)[used]
        if has_temperature(self._base):
            return choices.best_fit()[1]
        return float(choices.log_probabilities(1.0).sum())

    def _choices(self, values: Mapping[str, float]) -> Choices:
        if (point := tuple(values.values())) not in self._played:
            self._played[point] = self._play(values)
        return self._played[point]


class _DualLayer(Likelihood):
    """G(0) − G(1) = κ·A(α) + B(α), so two plays, with λ0 = 0 and with κ = 0, serve every κ."""

    def __init__(self, transcript: Transcript, base: ModelParameters) -> None:
        super().__init__(transcript, base)
        self._terms: dict[float, list[Vectors]] = {}

    def _surface(self, grids: Mapping[str, Vectors], used: Flags) -> Vectors:
        return np.array([self._heights(a, grids["kappa"], used) for a in grids["alpha"].tolist()])

    def _refined(
        self, grids: Mapping[str, Vectors], surface: Vectors, used: Flags
    ) -> dict[str, float]:
        def best_kappa(alpha: float) -> tuple[float, float]:
            heights = self._heights(alpha, grids["kappa"], used)
            return peak(
                lambda k: self._heights(alpha, np.array([k]), used)[0], grids["kappa"], heights
            )

        alpha, _ = peak(lambda a: best_kappa(a)[1], grids["alpha"], surface.max(axis=1))
        return {"alpha": alpha, "kappa": best_kappa(alpha)[0]}

    def _choices(self, values: Mapping[str, float]) -> Choices:
        return self._play(values)

    def _heights(self, alpha: float, kappas: Vectors, used: Flags) -> Vectors:
        if alpha not in self._terms:
            self._terms[alpha] = [
                self._play({"alpha": alpha, **only}).margins
                for only in ({"kappa": 1.0, "lambda0": 0.0}, {"kappa": 0.0})
            ]
        kl, risk = self._terms[alpha]
        return best_temperature(kappas[:, None] * kl[used] + risk[used])[1]
