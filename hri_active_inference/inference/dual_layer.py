"""The model of Arima and Okada (2026), Sensors 26(2):604.

For each object and own action a, two layers estimate that the partner touches: p(a), slowly, and
q(a), quickly.

    G(a) = κ·KL/(1 + KL) + λ0·γ·R(a),    KL = KL(Bern q(a) ‖ Bern p(a))
"""

from dataclasses import dataclass

from hri_active_inference.parameters.model import ModelParameters

from .learner import Learner, least_free_energy
from .maths import kl_divergence, logistic
from .model import Decision, Evidence
from .stored import Count, Probability, Table


@dataclass(slots=True)
class Layers:
    """What the partner did, in the trials in which self took one action."""

    partner_touched: Count
    partner_left: Count
    q: Probability
    q_before: Probability

    @property
    def p(self) -> float:
        """The mean of a Beta(1, 1) count."""
        return (self.partner_touched + 1) / (self.partner_touched + self.partner_left + 2)


@dataclass(slots=True)
class ByAction:
    leave: Layers
    touch: Layers


def _unseen() -> ByAction:
    return ByAction(Layers(0, 0, 0.5, 0.5), Layers(0, 0, 0.5, 0.5))


_UNSEEN = _unseen()


class DualLayer(Learner[dict[str, ByAction]]):
    state_type = Table[ByAction]

    def __init__(self, parameters: ModelParameters) -> None:
        super().__init__(parameters)
        self.state = {}

    def _choose(self, object_id: str, evidence: Evidence) -> Decision:
        parameters = self.parameters
        gamma = self.gamma(evidence.synchrony)
        layers = self.state.get(self._key(object_id), _UNSEEN)
        leave, touch = layers.leave, layers.touch

        gamma_on = parameters.gamma_on
        kl_weight = parameters.kappa if gamma_on == "risk" else parameters.kappa * gamma
        risk_weight = parameters.lambda0 if gamma_on == "kl" else parameters.lambda0 * gamma
        successive = parameters.kl == "successive"
        kl_leave = kl_divergence(leave.q, leave.q_before if successive else leave.p)
        kl_touch = kl_divergence(touch.q, touch.q_before if successive else touch.p)
        risk_leave = 1.0 - 2.0 * leave.q if parameters.risk == "agreement" else 2.0 * leave.q - 1.0
        g_leave = kl_weight * kl_leave / (1.0 + kl_leave) + risk_weight * risk_leave
        g_touch = kl_weight * kl_touch / (1.0 + kl_touch) + risk_weight * (2.0 * touch.q - 1.0)

        choice, reason = least_free_energy(g_leave, g_touch, evidence.prior)
        p_touch = logistic((g_leave - g_touch) / parameters.tau)
        p_partner = touch.q if choice else leave.q
        return self._guarded(
            object_id, choice, reason, p_touch, p_partner, (g_leave, g_touch), gamma
        )

    def _learn(
        self, object_id: str, own: bool, partner_touched: bool | None, evidence: Evidence
    ) -> None:
        key = self._key(object_id)
        both = self.state.get(key) or self.state.setdefault(key, _unseen())
        layers = both.touch if own else both.leave
        alpha = self.parameters.alpha
        layers.q_before = layers.q
        layers.q *= 1.0 - alpha
        if partner_touched:
            layers.q += alpha
            layers.partner_touched += 1
        else:  # as in the paper, a partner who was pre-empted did not touch
            layers.partner_left += 1

    def beliefs(self, object_id: str) -> dict[str, float]:
        """Each layer's probability that the partner touches, if self leaves and if self touches."""
        layers = self.state.get(self._key(object_id), _UNSEEN)
        return {
            "p_leave": layers.leave.p,
            "p_touch": layers.touch.p,
            "q_leave": layers.leave.q,
            "q_touch": layers.touch.q,
        }
