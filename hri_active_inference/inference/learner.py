"""What all models share: checks on input, γ, the scope of beliefs, and the guard."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass
from hashlib import blake2b
from itertools import count
from math import isnan
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from pydantic import Field

from hri_active_inference.parameters.model import ModelParameters

from .model import Decision, Evidence
from .stored import Count

CHANCE_SYNCHRONY = 0.5
GUARD_SHOWINGS = 3
POOLED = "*"

State = TypeVar("State")
_unnamed = count()


@dataclass(slots=True)
class History:
    """What lately happened to one object, whatever the model makes of it."""

    guarded_for: Annotated[int, Field(ge=0, le=GUARD_SHOWINGS)]  # trials still to be left
    times_taken: Count
    contested_for: Count = 0  # trials since both grabbed it, while nobody has had it alone


_NO_HISTORY = History(guarded_for=0, times_taken=0)


def known_synchrony(synchrony: float | None) -> float:
    """The synchrony as a plain float, or chance if it is unknown."""
    if synchrony is None or isnan(synchrony):
        return CHANCE_SYNCHRONY
    if not 0.0 <= synchrony <= 1.0:
        raise ValueError(f"synchrony must be in [0, 1], or NaN if unknown; got {synchrony}")
    return float(synchrony)


def _check_prior(prior: float) -> None:
    if not 0.0 <= prior <= 1.0:
        raise ValueError(f"prior must be in [0, 1], or None if there is none; got {prior}")


class Learner(ABC, Generic[State]):
    """A `Model` whose whole memory is `history` and `state`, which a belief file holds."""

    state_type: ClassVar[Any]
    has_own_ties: ClassVar[bool] = False
    state: State

    def __init__(self, parameters: ModelParameters) -> None:
        self.parameters = parameters
        self.history: dict[str, History] = {}
        self.gaze_trust: tuple[float, float] | None = None
        self._serial = next(_unnamed)

    def gamma(self, synchrony: float | None) -> float:
        """γ = max(gamma_min, γ0·synchrony)."""
        parameters = self.parameters
        gamma = parameters.gamma0 * known_synchrony(synchrony)
        return gamma if gamma > parameters.gamma_min else parameters.gamma_min

    def decide(self, object_id: str, *evidence: Any, **cues: Any) -> Decision:
        is_whole = len(evidence) == 1 and type(evidence[0]) is Evidence and not cues
        known: Evidence = evidence[0] if is_whole else Evidence(*evidence, **cues)
        if known.prior is not None:
            _check_prior(known.prior)
        object_id = str(object_id)
        decision = self._choose(object_id, known)
        if decision.action and self.parameters.break_ties and not self.has_own_ties:
            showings = self.history.get(object_id, _NO_HISTORY).contested_for
            if showings and self._yields(object_id, showings, known.event_id):
                decision = decision._replace(action=0, reason="tie")
        veto = known.veto or ("guard" if known.just_taken and self.parameters.guard else "")
        return decision._replace(action=0, reason=veto) if veto else decision

    @abstractmethod
    def _choose(self, object_id: str, evidence: Evidence) -> Decision:
        """The model's own decision, before any veto."""

    def observe(
        self,
        object_id: str,
        self_touched: bool,
        partner_touched: bool | None,
        evidence: Evidence | None = None,
        **cues: Any,
    ) -> None:
        if self_touched not in (0, 1) or partner_touched not in (0, 1, None):
            raise ValueError(
                f"a touch must be true or false; got {self_touched!r} and {partner_touched!r}"
            )
        object_id = str(object_id)  # as a belief file would hold it
        evidence = evidence or Evidence(**cues)
        known_synchrony(evidence.synchrony)  # refuses a bad value before anything is learned
        if evidence.prior is not None:
            _check_prior(evidence.prior)
        partner = None if partner_touched is None else bool(partner_touched)
        self._learn(object_id, bool(self_touched), partner, evidence)

        history = self.history.get(object_id)
        if history is None:
            history = self.history[object_id] = History(guarded_for=0, times_taken=0)
        if partner:
            history.guarded_for = GUARD_SHOWINGS
        elif history.guarded_for:
            history.guarded_for -= 1
        history.times_taken = history.times_taken + 1 if self_touched and not partner else 0
        if self_touched and partner:
            history.contested_for += 1
        elif history.contested_for:
            history.contested_for = 0 if self_touched or partner else history.contested_for + 1

    def checkpoint(self, object_id: str) -> Callable[[], None]:
        # Pickled, as that is a deep copy at a quarter of the cost. It never leaves the process.
        saved = pickle.dumps((self.history.get(object_id), self._entries().get(object_id)))

        def restore() -> None:
            history, entry = pickle.loads(saved)
            _put(self.history, object_id, history)
            if self.parameters.scope == "object":  # pooled beliefs hold other objects' lessons too
                self._restore(object_id, entry)

        return restore

    def _entries(self) -> dict[str, Any]:
        """The part of `state` that has an entry for each object."""
        return self.state if isinstance(self.state, dict) else {}

    def _restore(self, object_id: str, entry: Any) -> None:
        _put(self._entries(), object_id, entry)

    @abstractmethod
    def _learn(
        self, object_id: str, own: bool, partner_touched: bool | None, evidence: Evidence
    ) -> None:
        """Update `state` from a trial that has been checked. `own`: self touched."""

    @abstractmethod
    def beliefs(self, object_id: str) -> dict[str, float]: ...

    def objects(self) -> Collection[str]:
        return self.history.keys()

    def _key(self, object_id: str) -> str:
        return str(object_id) if self.parameters.scope == "object" else POOLED

    def _is_guarded(self, object_id: str) -> bool:
        return self.parameters.guard and self.history.get(object_id, _NO_HISTORY).guarded_for > 0

    def _yields(self, object_id: str, showings: int, event_id: str) -> bool:
        """A fair coin that falls alike at every replay, and differently for another agent."""
        name = self.parameters.agent_name.strip("/")
        # With no name and no event to go by, only the order in which models were made differs.
        agent = name if name or event_id else self._serial
        seed = ascii((agent, event_id, object_id, showings))
        return blake2b(seed.encode(), digest_size=1).digest()[0] < 128

    def _guarded(
        self,
        object_id: str,
        choice: int,
        reason: str,
        p_touch: float,
        p_partner: float,
        free_energy: tuple[float, float],
        gamma: float,
        wait_s: float = 0.0,
    ) -> Decision:
        """The decision that follows from the model's own choice."""
        action = choice
        if choice and self._is_guarded(object_id):
            action, reason, wait_s = 0, "guard", 0.0
        return Decision(
            action,
            choice,
            reason,
            p_touch,
            p_partner,
            free_energy,
            gamma,
            wait_s,
            self.history.get(object_id, _NO_HISTORY).times_taken,
        )


def _put(table: dict[str, Any], name: str, entry: Any) -> None:
    if entry is None:
        table.pop(name, None)
    else:
        table[name] = entry


def least_free_energy(leave: float, touch: float, prior: float | None) -> tuple[int, str]:
    """The action and its reason. On a tie, touch only if the prior says that the object is ours."""
    if leave != touch:
        return (1 if touch < leave else 0), "free_energy"
    if prior is None or prior == 0.5:
        return 0, "tie"
    return (1 if prior > 0.5 else 0), "prior"
