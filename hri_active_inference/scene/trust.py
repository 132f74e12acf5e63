"""How far one partner's gaze foretells their hand.

With probability `trust` a reach goes where the gaze lay as it began, and otherwise to any object.
Each touch is shared out between those two explanations (online expectation-maximisation).
"""

from dataclasses import dataclass
from math import isfinite

from hri_active_inference.jit import inlined

from .boxes import SceneError

_PRIOR_FORETOLD, _PRIOR_NOT_FORETOLD = 1.5, 3.5
_MEMORY_REACHES = 30


@dataclass(frozen=True, slots=True)
class GazeTrust:
    """Fading counts of a partner's reaches. Save both numbers, and give them back next time."""

    foretold: float = 0.0
    not_foretold: float = 0.0

    def __post_init__(self) -> None:
        if not all(isfinite(n) and n >= 0 for n in (self.foretold, self.not_foretold)):
            raise SceneError(f"the counts of {self} must be finite, and not negative")

    @property
    def value(self) -> float:
        """From 0, where gaze says nothing, towards 1, where the hand always follows it."""
        return trust_of(self.foretold, self.not_foretold)


def learn_trust(trust: GazeTrust, cue: dict[str, float], touched: str) -> GazeTrust:
    """The trust after one touch.

    `cue` has each object that could be taken, with its share of the gaze as the reach began.
    """
    if touched not in cue:
        raise SceneError(f"the cue has no share for {touched!r}; give 0 if it was not looked at")
    shares = cue.values()
    if not (all(share >= 0 for share in shares) and sum(shares) <= 1 + 1e-6):
        raise SceneError(f"the shares of a cue must be 0 or more, and add up to 1 at most: {cue}")
    counts = trust.foretold, trust.not_foretold
    return GazeTrust(*counted(*counts, float(cue[touched]), float(sum(shares)), len(cue)))


@inlined
def trust_of(foretold: float, not_foretold: float) -> float:
    agreeing = foretold + _PRIOR_FORETOLD
    return agreeing / (agreeing + not_foretold + _PRIOR_NOT_FORETOLD)


@inlined
def gaze_prior(trust: float, cue: float, all_cues: float, objects: int) -> float:
    """The probability that a reach is for an object, from gaze alone."""
    return trust * cue + (1 - trust * all_cues) / objects


@inlined
def counted(
    foretold: float, not_foretold: float, cue: float, all_cues: float, objects: int
) -> tuple[float, float]:
    """The counts after a touch. A reach counts as far as gaze lay on any object."""
    if all_cues <= 0 or objects < 2:
        return foretold, not_foretold
    trust = trust_of(foretold, not_foretold)
    by_gaze = trust * cue / all_cues / gaze_prior(trust, cue / all_cues, 1.0, objects)
    keep = 1 - all_cues / _MEMORY_REACHES
    return keep * foretold + all_cues * by_gaze, keep * not_foretold + all_cues * (1 - by_gaze)
