"""Whether, and how soon, a simulated person or the bot goes for an object."""

from collections import defaultdict
from dataclasses import dataclass
from math import exp
from random import Random
from typing import Protocol

from hri_active_inference.parameters.simulation import SimulationParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent

from .arena_partners import reaction_s

# Mean and spread, between people, of the evidence for an object's true category. With the noise
# of a single look they give the paper's classes: Easy at 0.90 or better, and Hard below 0.80.
_INSIGHT = {"easy": (4.0, 1.2), "hard": (0.9, 1.5)}
_LOOK_NOISE = 0.8
_LESSON = 1.5  # evidence from seeing the partner take an object
_HABIT = 0.5  # and from taking it oneself, or seeing nobody do so
_HESITATION = 0.6
_NOVICE_SLOWS_BY, _NOVICE_TRIALS = 0.3, 20


@dataclass(frozen=True, slots=True)
class Choice:
    reaches: bool
    contact_s: float  # from the onset, if they reach and nobody is faster
    lapsed: bool = False

    def contact_ns(self, event: ObjectEvent) -> int | None:
        """When they would touch the object; None if they leave it, or are too slow."""
        after_ns = to_ns(self.contact_s)
        return event.stamp_ns + after_ns if self.reaches and after_ns < event.duration_ns else None


class Player(Protocol):
    def choose(self, event: ObjectEvent, side: Agent) -> Choice:
        """`side` is the player's own side in the event's `owner` label."""

    def learn(self, event: ObjectEvent, side: Agent, taker: Agent | None) -> None:
        """Take note of who touched the object first."""


class Person:
    """Someone who is unsure of some categories, and falls in with what a partner does.

    Evidence is kept for an object's true category, so it outlasts a swap of categories. What a
    partner taught lasts for that session only.
    """

    def __init__(self, random: Random, parameters: SimulationParameters) -> None:
        self._random, self._parameters = random, parameters
        self.slowness = exp(random.gauss(0.0, 0.15))
        self.insight: dict[str, float] = {}
        self._lessons: defaultdict[str, float] = defaultdict(float)
        self._session = ""
        self._trials = 0

    def choose(self, event: ObjectEvent, side: Agent) -> Choice:
        random, labels = self._random, event.labels
        if labels.get("session", "") != self._session:
            self._session = labels.get("session", "")
            self._lessons.clear()
        if event.object_id not in self.insight:
            mean, spread = _INSIGHT.get(labels.get("difficulty", ""), _INSIGHT["easy"])
            self.insight[event.object_id] = random.gauss(mean, spread)
        evidence = self.insight[event.object_id] + self._lessons[event.object_id]
        evidence += random.gauss(0.0, _LOOK_NOISE)
        wants = not labels.get("owner") or (evidence > 0) == _owns(event, side)
        lapsed = random.random() < self._parameters.person_lapse
        slowdown = 1 + _HESITATION * exp(-abs(evidence) / 2)
        novice = 1 + _NOVICE_SLOWS_BY * exp(-self._trials / _NOVICE_TRIALS)
        self._trials += 1
        choosing_s = reaction_s(random) * self.slowness * slowdown * novice
        return Choice(wants != lapsed, choosing_s + self._parameters.person_reach_s, lapsed)

    def learn(self, event: ObjectEvent, side: Agent, taker: Agent | None) -> None:
        if event.labels.get("partner_kind") == "none":
            return
        towards_mine = -_LESSON if taker is side.other else _HABIT
        self._lessons[event.object_id] += towards_mine if _owns(event, side) else -towards_mine


class Bot:
    """The paper's bot: right on Easy objects, always wrong on Hard ones, at a person's pace."""

    def __init__(self, random: Random, parameters: SimulationParameters) -> None:
        self._random, self._reach_s = random, parameters.person_reach_s

    def choose(self, event: ObjectEvent, side: Agent) -> Choice:
        reaches = _owns(event, side) != (event.labels.get("difficulty") == "hard")
        return Choice(reaches, reaction_s(self._random) + self._reach_s)

    def learn(self, event: ObjectEvent, side: Agent, taker: Agent | None) -> None:
        """It never does."""


def _owns(event: ObjectEvent, side: Agent) -> bool:
    return event.labels.get("owner") == side.value
