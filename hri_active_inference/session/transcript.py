"""What a session asked of its model, so that sweeps and fits can ask other models the same."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from hri_active_inference import inference
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.values import Agent, Vectors

from .lessons import ModelInputs, Teacher

PREDICTED = ["action", "p_touch", "p_partner", "g_leave", "g_touch"]


class Step(Enum):
    DECIDE = auto()
    LEARN = auto()
    LATE_SELF = auto()  # a touch came after its trial had closed
    LATE_PARTNER = auto()
    UNLEARN = auto()  # the partner went on after a pause in which this trial was left
    FORGET = auto()  # the session took up other beliefs


LATE_STEPS = {Agent.SELF: Step.LATE_SELF, Agent.PARTNER: Step.LATE_PARTNER}
_LATE_AGENTS = {step: agent for agent, step in LATE_STEPS.items()}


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
        may_correct = any(trial.corrects for trial in trials)  # it would slow every fit
        teacher, rows = Teacher(inference.model_from(parameters), may_correct=may_correct), []
        decide, learn = Step.DECIDE, Step.LEARN
        for step, index in self.steps:
            if step is decide:
                trial = trials[index]
                d = teacher.model.decide(trial.object_id, trial.at_onset)
                rows.append((d.action, d.p_touch, d.p_partner, *d.free_energy))
                if act:
                    trials[index] = replace(trial, self_touched=act(d.p_touch))
            elif step is learn:
                teacher.teach(trials[index])
            elif step is Step.UNLEARN:
                teacher.unlearn(trials[index])
            elif step is Step.FORGET:
                teacher = Teacher(inference.model_from(parameters), may_correct=may_correct)
            else:
                teacher.teach(trials[index], _LATE_AGENTS[step])
        return np.array(rows, np.float64)
