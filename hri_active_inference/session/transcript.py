"""What a session asked of its model, so that sweeps and fits can ask other models the same."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from math import isnan

import numpy as np

from hri_active_inference import inference
from hri_active_inference.inference import Evidence, Model
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.values import Vectors

PREDICTED = ["action", "p_touch", "p_partner", "g_leave", "g_touch"]


class Step(Enum):
    DECIDE = auto()
    LEARN = auto()
    FORGET = auto()  # the session took up other beliefs


@dataclass(slots=True)
class ModelInputs:
    """One trial, as a model is told of it. All but the first two are filled in when it closes."""

    object_id: str
    at_onset: Evidence
    at_close: Evidence = Evidence()  # noqa: RUF009 (it is immutable)
    self_touched: bool = False
    partner_touched: bool = False
    first_touch_only: bool = True

    @property
    def has_synchrony(self) -> bool:
        return self.at_onset.synchrony is not None and not isnan(self.at_onset.synchrony)

    def teach(self, model: Model) -> None:
        pre_empted = self.first_touch_only and self.self_touched and not self.partner_touched
        seen = None if pre_empted else self.partner_touched
        model.observe(self.object_id, self.self_touched, seen, self.at_close)


@dataclass(frozen=True)
class Transcript:
    trials: list[ModelInputs] = field(default_factory=list)  # in the order of their decisions
    steps: list[tuple[Step, int]] = field(default_factory=list)  # each with its trial's index

    @classmethod
    def join(cls, transcripts: Sequence["Transcript"]) -> "Transcript":
        """One after another, each from blank beliefs."""
        joined = cls()
        for transcript in transcripts:
            offset = len(joined.trials)
            joined.steps.append((Step.FORGET, 0))
            joined.steps.extend((step, index + offset) for step, index in transcript.steps)
            joined.trials.extend(transcript.trials)
        return joined

    def shuffled(self, random: np.random.Generator) -> "Transcript":
        """With the known values of synchrony dealt anew among their trials."""
        trials = list(self.trials)
        known = [index for index, trial in enumerate(trials) if trial.has_synchrony]
        for index, other in zip(known, random.permutation(known).tolist(), strict=True):
            own, donor = trials[index], self.trials[other]
            trials[index] = replace(
                own,
                at_onset=own.at_onset._replace(synchrony=donor.at_onset.synchrony),
                at_close=own.at_close._replace(synchrony=donor.at_close.synchrony),
            )
        return Transcript(trials, self.steps)

    def play(self, parameters: ModelParameters) -> Vectors:
        """A row of `PREDICTED` for each trial, from blank beliefs."""
        return self._run(parameters, self.trials, None)

    def acted(self, parameters: ModelParameters, random: np.random.Generator) -> "Transcript":
        """With self's touches drawn from the model's π. The partner's stay as they were."""
        trials = list(self.trials)
        self._run(parameters, trials, lambda p_touch: random.random() < p_touch)
        return Transcript(trials, self.steps)

    def _run(
        self,
        parameters: ModelParameters,
        trials: list[ModelInputs],
        act: Callable[[float], bool] | None,
    ) -> Vectors:
        model, rows = inference.model_from(parameters), []
        decide, learn = Step.DECIDE, Step.LEARN
        for step, index in self.steps:
            if step is decide:
                trial = trials[index]
                d = model.decide(trial.object_id, trial.at_onset)
                rows.append((d.action, d.p_touch, d.p_partner, *d.free_energy))
                if act:
                    trials[index] = replace(trial, self_touched=act(d.p_touch))
            elif step is learn:
                trials[index].teach(model)
            else:
                model = inference.model_from(parameters)
        return np.array(rows, np.float64)
