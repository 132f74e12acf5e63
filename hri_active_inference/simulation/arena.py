"""Models in closed loop, trial by trial: against a simulated partner, or against each other."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import inf, nan
from random import Random
from statistics import fmean
from typing import NamedTuple

from hri_active_inference.inference import Model
from hri_active_inference.session import Session
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.synchrony import Status, Window
from hri_active_inference.values import (
    Action,
    Agent,
    Intention,
    ObjectEvent,
    Settings,
    Touch,
    TouchSensing,
)

from .arena_partners import Partner, reaction_s

SHOWN_S = 3.0
_TRIAL_NS = to_ns(2 * SHOWN_S)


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


USUAL_RULES = Rules()


class _Seat:
    """One model in a session of its own, in which trials follow each other without overlap."""

    def __init__(self, model: Model, rules: Rules) -> None:
        self.synchrony = nan  # as of now
        self._now_ns = _TRIAL_NS
        trials = {
            "role": "shadow",
            "presence": "assumed",
            "first_touch_only": rules.first_touch_only,
        }
        settings = Settings(0, "inference", 1, "", model.parameters.model_dump() | trials)
        self._session = Session(settings, windows=self._window, refuse=_refuse, model=model)
        self._session.submit(TouchSensing(0, "arena", True), 0)

    def show(self, event_id: str, object_id: str, prior: float | None = None) -> "_Choice":
        self._event = ObjectEvent(self._now_ns, event_id, object_id, to_ns(SHOWN_S), prior=prior)
        (intention,) = self._session.submit(self._event, self._now_ns)
        assert isinstance(intention, Intention)
        wait_s = to_seconds(intention.start_after_ns - self._now_ns)
        return _Choice(intention.action is Action.TOUCH, wait_s)

    def close(self, self_touched: bool, partner_touched: bool) -> None:
        for who, touched in zip(Agent, (self_touched, partner_touched), strict=True):
            if touched:
                self._session.submit(Touch(self._now_ns, self._event.event_id, who), self._now_ns)
        self._now_ns += _TRIAL_NS
        self._session.advance(self._now_ns)

    def _window(self, stamp_ns: int) -> Window:
        return Window(stamp_ns, stamp_ns, stamp_ns, _TRIAL_NS, Status.OK, self.synchrony)


class _Choice(NamedTuple):
    reaches: bool
    wait_s: float

    def arrival_s(self, random: Random) -> float:
        # The draw is made whatever was decided, so that one seed gives every model the same trials.
        arrival_s = self.wait_s + reaction_s(random)
        return arrival_s if self.reaches else inf


def _refuse(cause: str, text: str) -> None:
    raise ValueError(text)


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
    seat, trials = _Seat(model, rules), []
    for index, (pass_, number) in enumerate(showings):
        name, theirs, prior = f"object_{number}", partner.owns(number, pass_), partner.prior(number)
        mine = seat.show(f"{seed}/{index}", name, prior)
        reaches, reach_s = theirs != attention[index][1], reaction_s(random)
        touches = rules.touches(mine.arrival_s(random), reach_s if reaches else inf)
        seat.synchrony = synchronies[index]
        seat.close(*touches)
        trials.append(
            TrialResult(pass_, name, theirs, mine.reaches, reaches, *touches, mine.wait_s)
        )
    return trials


def duel(first: Model, second: Model, seed: int, rules: Rules = USUAL_RULES) -> list[TrialResult]:
    """One session of two models, with unknown synchrony. Give each its own `agent_name`."""
    random = Random(seed)
    seats, trials = (_Seat(first, rules), _Seat(second, rules)), []
    for index, (pass_, number) in enumerate(rules.showings(random)):
        name, event_id = f"object_{number}", f"{seed}/{index}"
        mine, other = (seat.show(event_id, name) for seat in seats)
        touches = rules.touches(mine.arrival_s(random), other.arrival_s(random))
        seats[0].close(*touches)
        seats[1].close(*touches[::-1])
        reaches = mine.reaches, other.reaches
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
