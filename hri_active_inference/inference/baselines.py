"""Plain predictors of the partner, which a model must beat to be worth its parameters.

Both do the opposite of what they expect of the partner: π(touch) = 1 − P(partner touches), and
G(a) = −ln π(a). Gaze plays no part, and a partner who was pre-empted did not touch.
"""

from abc import abstractmethod
from dataclasses import dataclass

from hri_active_inference.parameters.model import ModelParameters

from .learner import Learner, least_free_energy
from .maths import surprise
from .model import Decision, Evidence
from .stored import Count, Table


@dataclass(slots=True)
class Tally:
    partner_touched: Count
    partner_left: Count
    touched_last: bool


class Baseline(Learner[dict[str, Tally]]):
    state_type = Table[Tally]

    def __init__(self, parameters: ModelParameters) -> None:
        super().__init__(parameters)
        self.state = {}

    @abstractmethod
    def _predict(self, tally: Tally) -> float: ...

    def _p_partner(self, object_id: str) -> float:
        tally = self.state.get(self._key(object_id))
        return 0.5 if tally is None else self._predict(tally)

    def _choose(self, object_id: str, evidence: Evidence) -> Decision:
        p_partner = self._p_partner(object_id)
        p_touch = 1.0 - p_partner
        free_energy = surprise(p_partner), surprise(p_touch)
        choice, reason = least_free_energy(*free_energy, evidence.prior)
        return self._guarded(
            object_id,
            choice,
            reason,
            p_touch,
            p_partner,
            free_energy,
            self.gamma(evidence.synchrony),
        )

    def _learn(
        self, object_id: str, own: bool, partner_touched: bool | None, evidence: Evidence
    ) -> None:
        key = self._key(object_id)
        tally = self.state.get(key) or self.state.setdefault(key, Tally(0, 0, touched_last=False))
        tally.touched_last = bool(partner_touched)
        if partner_touched:
            tally.partner_touched += 1
        else:
            tally.partner_left += 1

    def beliefs(self, object_id: str) -> dict[str, float]:
        return {"p_partner": self._p_partner(object_id)}


class Counts(Baseline):
    """The share of showings in which the partner touched, with a Beta(1, 1) prior."""

    def _predict(self, tally: Tally) -> float:
        return (tally.partner_touched + 1) / (tally.partner_touched + tally.partner_left + 2)


class RepeatLast(Baseline):
    """The partner does what they did at the last showing, but for a lapse."""

    def _predict(self, tally: Tally) -> float:
        return 1.0 - self.parameters.lapse if tally.touched_last else self.parameters.lapse
