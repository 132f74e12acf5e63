"""Models in closed loop, trial by trial: against a simulated partner, or against each other."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import inf, nan
from random import Random
from statistics import fmean
from typing import NamedTuple

from hri_active_inference.inference import Decision, Model

from .arena_partners import Partner, reaction_s

SHOWN_S = 3.0


class TrialResult(NamedTuple):
    """One showing, as the first model saw it."""

    pass_: int
    object_id: str
    theirs: bool  # by the partner's convention; another model's is what it chose
    self_reached: bool
    partner_reached: bool
    self_touched: bool
    partner_touched: bool
    wait_s: float


@dataclass(frozen=True)
class Rules:
    objects: int = 12
    passes: int = 12  # each shows every object once, in a new order
    first_touch_only: bool = True  # otherwise every reach lands, as when both choose at once

    def showings(self, random: Random) -> Iterator[tuple[int, int]]:
        """The pass and the object's number."""
        for pass_ in range(self.passes):
            for number in random.sample(range(self.objects), self.objects):
                yield pass_, number

    def touches(self, self_at_s: float, partner_at_s: float) -> tuple[bool, bool]:
        end_s = min(SHOWN_S, self_at_s, partner_at_s) if self.first_touch_only else SHOWN_S
        return self_at_s <= end_s, partner_at_s <= end_s

    def seen(self, self_touched: bool, partner_touched: bool) -> bool | None:
        """What a model is told of its partner."""
        pre_empted = self.first_touch_only and self_touched and not partner_touched
        return None if pre_empted else partner_touched


USUAL_RULES = Rules()


def _arrival_s(decision: Decision, random: Random) -> float:
    # The draw is made whatever was decided, so that one seed gives every model the same trials.
    arrival_s = decision.wait_s + reaction_s(random)
    return arrival_s if decision.action else inf


def play(
    model: Model,
    partner: Partner,
    seed: int,
    rules: Rules = USUAL_RULES,
    *,
    shuffle_synchrony: bool = False,
) -> list[TrialResult]:
    """One session. The model is told each trial's synchrony only after it has decided."""
    random = Random(seed)
    showings = list(rules.showings(random))
    attention = [partner.attend(random) for _ in showings]
    synchronies = [synchrony for synchrony, _ in attention]
    if shuffle_synchrony:
        Random(f"shuffle {seed}").shuffle(synchronies)
    trials = []
    for index, (pass_, number) in enumerate(showings):
        name, theirs, prior = f"object_{number}", partner.owns(number, pass_), partner.prior(number)
        before = synchronies[index - 1] if index else nan
        decision = model.decide(name, before, prior, event_id=f"{seed}/{index}")
        reaches, reach_s = theirs != attention[index][1], reaction_s(random)
        touches = rules.touches(_arrival_s(decision, random), reach_s if reaches else inf)
        model.observe(name, touches[0], rules.seen(*touches), synchrony=synchronies[index])
        trials.append(
            TrialResult(
                pass_, name, theirs, bool(decision.action), reaches, *touches, decision.wait_s
            )
        )
    return trials


def duel(first: Model, second: Model, seed: int, rules: Rules = USUAL_RULES) -> list[TrialResult]:
    """One session of two models, with unknown synchrony. Give each its own `agent_name`."""
    random = Random(seed)
    trials = []
    for index, (pass_, number) in enumerate(rules.showings(random)):
        name, event_id = f"object_{number}", f"{seed}/{index}"
        mine, other = (model.decide(name, nan, event_id=event_id) for model in (first, second))
        touches = rules.touches(_arrival_s(mine, random), _arrival_s(other, random))
        first.observe(name, touches[0], rules.seen(*touches))
        second.observe(name, touches[1], rules.seen(*touches[::-1]))
        reaches = bool(mine.action), bool(other.action)
        trials.append(TrialResult(pass_, name, reaches[1], *reaches, *touches, mine.wait_s))
    return trials


class Score(NamedTuple):
    """Shares are of the trials after the first pass."""

    errors: float  # the model reached for the partner's object, or left its own
    taken: float  # it touched the partner's object
    collisions: float  # both reached
    misses: float  # neither reached
    wait_s: float  # mean over its reaches; NaN if it made none
    trials_to_agreement: float  # an object's showings up to its last error; all, if never agreed


def score(sessions: Iterable[Sequence[TrialResult]]) -> Score:
    later: list[TrialResult] = []
    to_agreement: list[int] = []
    for trials in sessions:
        later += [trial for trial in trials if trial.pass_]
        last_error = {trial.object_id: 0 for trial in trials}
        last_error |= {trial.object_id: trial.pass_ + 1 for trial in trials if _is_error(trial)}
        to_agreement += last_error.values()
    if not later:
        raise ValueError("a score needs at least one session of two passes or more")
    waits = [trial.wait_s for trial in later if trial.self_reached]
    return Score(
        errors=fmean(map(_is_error, later)),
        taken=fmean(trial.theirs and trial.self_touched for trial in later),
        collisions=fmean(trial.self_reached and trial.partner_reached for trial in later),
        misses=fmean(not (trial.self_reached or trial.partner_reached) for trial in later),
        wait_s=fmean(waits) if waits else nan,
        trials_to_agreement=fmean(to_agreement),
    )


def _is_error(trial: TrialResult) -> bool:
    return trial.self_reached == trial.theirs
