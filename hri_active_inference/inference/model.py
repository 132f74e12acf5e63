"""What every model offers."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, Protocol

from hri_active_inference.parameters.model import ModelParameters

MAX_OBJECTS = 10_000  # for one partner; a session refuses events for new objects past it


class Evidence(NamedTuple):
    """All that a model is told about a trial, besides its object and who touched it."""

    synchrony: float | None = None  # NaN if unknown; None leaves `observe` that of the decision
    prior: float | None = None  # the probability that the object is ours
    features: Sequence[str] = ()
    event_id: str = ""
    veto: str = ""  # why no reach is allowed, whatever the model makes of the object
    just_taken: bool = False  # the partner has touched it in a trial that is still open


class Decision(NamedTuple):
    """A model's answer for one trial. Actions are 1 (touch) and 0 (leave)."""

    action: int
    model_action: int  # before the guard
    reason: str  # "free_energy", "prior", "tie" or "guard"; docs/model.md has more
    p_touch: float  # π(1)
    p_partner: float  # predicted probability that the partner touches
    free_energy: tuple[float, float]  # G(0), G(1)
    gamma: float
    wait_s: float = 0.0  # how long to give way before reaching
    times_taken: int = 0  # trials in a row in which self alone took the object


class Model(Protocol):
    """Beliefs about one partner."""

    parameters: ModelParameters  # may be replaced by a copy that differs in live settings
    gaze_trust: tuple[float, float] | None  # the counts of `scene.GazeTrust`, kept for the scene

    def gamma(self, synchrony: float) -> float:
        """γ at this synchrony, which is NaN if unknown."""

    def decide(self, object_id: str, *evidence: Any, **cues: Any) -> Decision:
        """Choose an action, from an `Evidence` or from its fields. No belief changes."""

    def observe(
        self,
        object_id: str,
        self_touched: bool,
        partner_touched: bool | None,
        evidence: Evidence | None = None,
        **cues: Any,
    ) -> None:
        """Learn from a trial. `partner_touched` is None where self's touch pre-empted them."""

    def checkpoint(self, object_id: str) -> Callable[[], None]:
        """A function that puts the beliefs about this object back as they are now."""

    def beliefs(self, object_id: str) -> dict[str, float]:
        """Named numbers that say what the model holds about an object."""

    def objects(self) -> Collection[str]:
        """The objects that it has learned about, as a view that is quick to count and to search."""
