"""A view's trials through other models, without running its session again."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from math import nan
from typing import NamedTuple

import numpy as np

from hri_active_inference import inference
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Vectors

from .views import View

PREDICTED = ["action", "p_touch", "p_partner", "g_leave", "g_touch"]


class Step(IntEnum):
    """In the order in which they are taken at one stamp."""

    LEARN = 0
    FORGET = 1
    DECIDE = 2


class Showing(NamedTuple):
    event_id: str
    object_id: str
    prior: float | None
    features: Sequence[str]
    synchrony: float
    closing_synchrony: float
    self_touched: bool
    partner_touched: bool
    first_touch_only: bool


@dataclass(frozen=True)
class Script:
    """What a session asked of its model. It forgets all wherever the session loaded beliefs."""

    showings: list[Showing]
    steps: list[tuple[Step, int]]  # each with the index of its showing

    @classmethod
    def of(cls, view: View) -> "Script":
        changes = [entry.stamp_ns for entry in view.settings]
        timed = [(entry.stamp_ns, Step.FORGET, 0) for entry in view.settings if entry.beliefs]
        showings = []
        for index, trial in enumerate(view.decisions.trials):
            event, outcome = trial.event, trial.outcome
            parameters = view.settings[bisect_left(changes, outcome.stamp_ns) - 1].parameters
            closed_ns = outcome.stamp_ns - to_ns(parameters["window_delivery_s"])
            window = view.windows(closed_ns) if view.windows else None
            showings.append(
                Showing(
                    event.event_id,
                    event.object_id,
                    event.prior,
                    event.features,
                    trial.intention.synchrony,
                    window.value if window and window.closed_ns <= closed_ns else nan,
                    outcome.self_touched,
                    outcome.partner_touched,
                    parameters["first_touch_only"],
                )
            )
            timed.append((event.stamp_ns, Step.DECIDE, index))
            if outcome.learned:
                timed.append((outcome.stamp_ns, Step.LEARN, index))
        return cls(showings, [(step, index) for _, step, index in sorted(timed)])

    @classmethod
    def join(cls, scripts: Sequence["Script"]) -> "Script":
        """One after another, each from blank beliefs."""
        joined = cls([], [])
        for script in scripts:
            offset = len(joined.showings)
            joined.steps.append((Step.FORGET, 0))
            joined.steps.extend((step, index + offset) for step, index in script.steps)
            joined.showings.extend(script.showings)
        return joined

    def shuffled(self, random: np.random.Generator) -> "Script":
        """With the known values of synchrony dealt anew among their trials."""
        showings = list(self.showings)
        known = [index for index, s in enumerate(showings) if s.synchrony == s.synchrony]
        for index, other in zip(known, random.permutation(known).tolist(), strict=True):
            donor = self.showings[other]
            showings[index] = showings[index]._replace(
                synchrony=donor.synchrony, closing_synchrony=donor.closing_synchrony
            )
        return Script(showings, self.steps)

    def play(self, parameters: ModelParameters) -> Vectors:
        """A row of `PREDICTED` for each showing."""
        return self._run(parameters, self.showings, None)

    def acted(self, parameters: ModelParameters, random: np.random.Generator) -> "Script":
        """With self's touches drawn from the model's π. The partner's stay as they were."""
        showings = list(self.showings)
        self._run(parameters, showings, lambda p_touch: random.random() < p_touch)
        return Script(showings, self.steps)

    def _run(
        self,
        parameters: ModelParameters,
        showings: list[Showing],
        act: Callable[[float], bool] | None,
    ) -> Vectors:
        model, rows = inference.model_from(parameters), []
        for step, index in self.steps:
            event_id, name, prior, features, now, closing, own, other, first_only = showings[index]
            if step is Step.DECIDE:
                d = model.decide(name, now, prior, features=features, event_id=event_id)
                rows.append((d.action, d.p_touch, d.p_partner, *d.free_energy))
                if act:
                    showings[index] = showings[index]._replace(self_touched=act(d.p_touch))
            elif step is Step.LEARN:
                seen = None if first_only and own and not other else other
                model.observe(name, own, seen, synchrony=closing, prior=prior, features=features)
            else:
                model = inference.model_from(parameters)
        return np.array(rows, np.float64)
