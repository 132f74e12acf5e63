"""What a trial teaches a model, and how a later touch corrects that."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isnan

from hri_active_inference.inference import Evidence, Model
from hri_active_inference.values import Agent


def belief_name(object_id: str, rank: int) -> str:
    """The second of several alike has beliefs of its own, so that sharing them can be learned."""
    return f"{object_id} #{rank}" if rank > 1 else object_id


@dataclass(slots=True)
class ModelInputs:
    """One trial, as a model is told of it. All but the first two are filled in when it closes."""

    object_id: str
    at_onset: Evidence
    at_close: Evidence = Evidence()  # noqa: RUF009 (it is immutable)
    self_touched: bool = False
    partner_touched: bool = False
    first_touch_only: bool = True
    left_as: str = ""  # the belief that learns if the partner leaves it, if not `object_id`
    taken_as: str = ""  # and if they take it
    occasion: str = ""  # trials with one occasion are offers of one object, as it lay there
    late: tuple[Agent, ...] = ()  # whose touches came after it had closed, in their order
    corrects: bool = False  # a touch in it replaces what its occasion taught before

    @property
    def has_synchrony(self) -> bool:
        return self.at_onset.synchrony is not None and not isnan(self.at_onset.synchrony)


class Teacher:
    """Teaches one model. A partner who is slow to take an object has not left it."""

    def __init__(self, model: Model, *, may_correct: bool = True) -> None:
        self.model = model
        self._may_correct = may_correct
        self._undo: dict[str, tuple[str, Callable[[], None]]] = {}

    def unlearn(self, trial: ModelInputs) -> bool:
        """Undo what this trial's occasion has taught, if that is the last that its belief heard."""
        name = trial.left_as or trial.object_id
        occasion, undo = self._undo.get(name, ("", None))
        if undo is None or occasion != trial.occasion:
            return False
        del self._undo[name]
        undo()
        return True

    def teach(self, trial: ModelInputs, late: Agent | None = None) -> str:
        """Teach the trial as it was known at its close, or after a late touch by someone.

        Returns the name of the belief that learned.
        """
        own, partner = trial.self_touched, trial.partner_touched
        if trial.late:
            unheard = trial.late[trial.late.index(late) + 1 :] if late else trial.late
            own &= Agent.SELF not in unheard
            partner &= Agent.PARTNER not in unheard
        name = (trial.taken_as if partner else trial.left_as) or trial.object_id
        if self._may_correct:
            occasion, undo = self._undo.get(name, ("", None))
            if undo is None or occasion != trial.occasion:
                self._undo[name] = trial.occasion, self.model.checkpoint(name)
            elif trial.corrects and (late or partner):
                undo()
        pre_empted = trial.first_touch_only and own and not partner
        self.model.observe(name, own, None if pre_empted else partner, trial.at_close)
        return name
