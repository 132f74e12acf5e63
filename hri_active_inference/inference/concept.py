"""A Bayesian belief about whose each object is, acted on by expected free energy.

With p the probability that the partner goes for the object, d the probability that it is theirs at
this showing, I the information in seeing their choice, and s(w) the chance of seeing it after
giving way for w seconds:

    G(leave)    = γ·λ0·(1 − 2p) − κ·I
    G(touch, w) = γ·λ0·(2p − 1 + d·(1 − s(w)) + WAIT_COST·w/max_wait_s) − κ·I·s(w)
    s(w)        = 1 − exp(−2w/max_wait_s)
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import exp, log
from typing import Annotated, Literal

from pydantic import Field

from hri_active_inference.parameters.model import ModelParameters

from .conventions import Belief, Conventions
from .features import Feature, generalised
from .learner import CHANCE_SYNCHRONY, Learner, known_synchrony, least_free_energy
from .maths import logistic
from .model import MAX_OBJECTS, Decision, Evidence
from .reliability import Reliability
from .stored import Count, Table

WAIT_COST = 0.06  # of giving way for max_wait_s, where taking the partner's object costs 1
CHANGE_SHOWINGS = 10.0  # after this many, an object changes hands half as often as at first
CONTEST_DOUBT = 0.25  # below it, a collision was the partner's lapse and no contest
FEATURE_DOUBT = 1 / 3  # at first sight, features alone must bring the doubt below this
FIRM_CLAIM = 2  # touches in a row, after which the guard holds whatever the belief
RACE_SEEN = 0.5  # of two people who both reach, each is first half of the time

# If they take turns, the chance that it is the partner's turn, after what they did last.
_THEIR_TURN = {
    "unseen": 0.5,
    "took": 0.0,
    "left": 1.0,
    "pre_empted": 1.0,
    "both_left": 0.75,
    "collided": 0.5,
}


@dataclass(slots=True)
class Known:
    """What is held about one object, for its next showing."""

    belief: Belief
    features: tuple[str, ...]
    showings: Count
    unclaimed: Count  # showings in which the partner did not touch it
    last: Literal["unseen", "took", "left", "pre_empted", "both_left", "collided"]
    claims: Annotated[int, Field(ge=0, le=FIRM_CLAIM)]  # the partner's touches in a row
    contested: bool  # both grabbed it, and since then nobody has had it alone

    def doubt(self) -> float:
        """The probability that the object is the partner's at its next showing."""
        belief = self.belief
        return belief.theirs + belief.turns * _THEIR_TURN[self.last] + belief.unsettled / 2.0

    def note(self, self_touched: bool, partner_touched: bool | None) -> None:
        self.showings += 1
        self.unclaimed += not partner_touched
        if partner_touched:
            self.last = "collided" if self_touched else "took"
            self.claims = min(self.claims + 1, FIRM_CLAIM)
        elif partner_touched is None:
            self.last, self.claims = "pre_empted", 0
        else:
            self.last, self.claims = "left" if self_touched else "both_left", 0
        if self.last == "collided":
            self.contested = self.contested or self.doubt() >= CONTEST_DOUBT
        elif self.contested and (self_touched or partner_touched):
            self.contested = False
            self.claims = FIRM_CLAIM if partner_touched else 0  # the winner keeps it


@dataclass(slots=True)
class Memory:
    objects: Table[Known]
    features: Table[Feature]
    partner: Reliability


_UNDECIDED = Evidence(), 0.0


class Concept(Learner[Memory]):
    state_type = Memory
    has_own_ties = True

    def __init__(self, parameters: ModelParameters) -> None:
        super().__init__(parameters)
        self.state = Memory({}, {}, Reliability.of_stranger())
        # For the `observe` that follows a decision: its evidence, and the chance that a partner who
        # wanted the object would have been first.
        self._decided: dict[str, tuple[Evidence, float]] = {}

    def _choose(self, object_id: str, evidence: Evidence) -> Decision:
        parameters = self.parameters
        gamma = self.gamma(evidence.synchrony)
        known = self._known(object_id, evidence.prior, evidence.features)
        touches = self._touches(known, self._distraction(evidence.synchrony))
        p_partner = known.belief.expect(touches)

        risk_weight = gamma * parameters.lambda0
        curiosity = parameters.kappa * known.belief.information(touches)
        guarded = self._is_guarded(object_id)
        at_stake, wait_cost = risk_weight * known.doubt() + curiosity, risk_weight * WAIT_COST
        patience = 1.0 if guarded else _best_patience(at_stake, wait_cost)
        hidden = exp(-2.0 * patience)
        risk = risk_weight * (2.0 * p_partner - 1.0)
        g_leave = -risk - curiosity
        g_touch = risk - curiosity + at_stake * hidden + wait_cost * patience

        choice, reason = least_free_energy(g_leave, g_touch, evidence.prior)
        p_touch = logistic((g_leave - g_touch) / parameters.tau)
        if known.contested:
            p_touch /= 2.0
            if choice and self._yields(object_id, known.showings, evidence.event_id):
                choice, reason = 0, "tie"
        if choice and _is_a_guess(known, evidence.prior):
            choice, reason = 0, "unsure"
        wait_s = choice * patience * parameters.max_wait_s
        decision = self._guarded(
            object_id, choice, reason, p_touch, p_partner, (g_leave, g_touch), gamma, wait_s
        )
        if choice and guarded and self._may_pass_guard(known):
            decision = decision._replace(action=1, reason="lapse_or_turn", wait_s=wait_s)

        # If self touches against this decision, self is a person who is being shadowed.
        seen = 1.0 - hidden if decision.action else RACE_SEEN
        if len(self._decided) > MAX_OBJECTS:  # showings that were never learned from
            self._decided.clear()
        self._decided[object_id] = evidence, seen
        return decision

    def _learn(
        self, object_id: str, own: bool, partner_touched: bool | None, evidence: Evidence
    ) -> None:
        earlier, seen_first = self._decided.pop(object_id, _UNDECIDED)
        prior = earlier.prior if evidence.prior is None else evidence.prior
        known = self._known(object_id, prior, evidence.features or earlier.features)
        distraction = self._distraction(
            (earlier if evidence.synchrony is None else evidence).synchrony
        )
        touches = self._touches(known, distraction)
        touched = bool(partner_touched)
        seen = seen_first * own if partner_touched is None else 1.0
        belief, partner = known.belief, self.state.partner
        if known.showings:
            belief = belief.reconsidered(partner.follow_upheaval(belief, touches, touched, seen))
        belief = belief.given(touches, touched, seen)
        partner.count_lapses(
            belief,
            seen * distraction,
            took_last=known.claims > 0,
            left_last=known.last in ("left", "both_left"),
        )
        change = self.parameters.change_rate / (1.0 + known.showings / CHANGE_SHOWINGS)
        self._replace_belief(known, belief.reconsidered(change))
        known.note(own, partner_touched)
        self.state.objects[self._key(object_id)] = known

    def beliefs(self, object_id: str) -> dict[str, float]:
        """The probability of each convention; they sum to 1."""
        belief = self._known(object_id, None, ()).belief
        return {
            "ours": belief.ours,
            "theirs": belief.theirs,
            "turns": belief.turns,
            "unsettled": belief.unsettled,
        }

    def _known(self, object_id: str, prior: float | None, features: Sequence[str]) -> Known:
        """What is held about the object. For an unseen one it is made up, and not stored."""
        known = self.state.objects.get(self._key(object_id))
        if known is not None:
            return known
        if isinstance(features, str) or not all(isinstance(name, str) for name in features):
            raise TypeError(f"features must be a list of texts; got {features!r}")
        names, table = tuple(sorted(set(features))), self.state.features
        prior = generalised(
            0.5 if prior is None else float(prior), (table[n] for n in names if n in table)
        )
        return Known(Conventions.from_prior(prior), names, 0, 0, "unseen", 0, contested=False)

    def _may_pass_guard(self, known: Known) -> bool:
        """Only on what was learned of this very object: never on a prior, or on other objects."""
        return (
            known.doubt() < self.parameters.guard_doubt
            and known.claims < FIRM_CLAIM
            and known.unclaimed > 1  # one could have been a lapse
            and self.parameters.scope == "object"
        )

    def _distraction(self, synchrony: float | None) -> float:
        """How many times likelier a lapse is than at chance synchrony or above."""
        return exp(
            self.parameters.attention * max(0.0, CHANCE_SYNCHRONY - known_synchrony(synchrony))
        )

    def _touches(self, known: Known, distraction: float) -> Conventions:
        return self.state.partner.touches(
            self.parameters.lapse, distraction, _THEIR_TURN[known.last]
        )

    def _replace_belief(self, known: Known, belief: Conventions) -> None:
        for name in known.features:
            feature = self.state.features.setdefault(name, Feature(0.0, 0.0))
            if known.showings:
                feature.count(known.belief, -1.0)
            feature.count(belief, 1.0)
        known.belief = belief

    def checkpoint(self, object_id: str) -> Callable[[], None]:
        restore_beliefs = super().checkpoint(object_id)
        decided = self._decided.get(object_id, _UNDECIDED)

        def restore() -> None:
            restore_beliefs()
            self._decided[object_id] = decided

        return restore

    def _entries(self) -> dict[str, Known]:
        return self.state.objects

    def _restore(self, object_id: str, entry: Known | None) -> None:
        for known, sign in ((self.state.objects.get(object_id), -1.0), (entry, 1.0)):
            if known:
                for name in known.features:
                    self.state.features[name].count(known.belief, sign)
        super()._restore(object_id, entry)


def _is_a_guess(known: Known, prior: float | None) -> bool:
    """One or two objects that share a feature may do so by chance."""
    told = prior is not None and prior > 0.5
    return not known.showings and not told and known.doubt() >= FEATURE_DOUBT


def _best_patience(at_stake: float, wait_cost: float) -> float:
    """The share x of max_wait_s that minimises at_stake·exp(−2x) + wait_cost·x."""
    if 2.0 * at_stake * exp(-2.0) >= wait_cost:
        return 1.0
    return log(2.0 * at_stake / wait_cost) / 2.0 if 2.0 * at_stake > wait_cost else 0.0
