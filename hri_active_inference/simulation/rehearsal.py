"""Simulated people in a live study's seats. They see what a page would, and respond as one does."""

from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from hri_active_inference.experiment.runner import Runner
from hri_active_inference.experiment.seats.messages import View
from hri_active_inference.gaze import GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.messages import encode_gaze
from hri_active_inference.parameters.simulation import SimulationParameters
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import Agent, ObjectEvent, Stamps

from .eyes import Eyes, JointAttention, Scene, sample_stamps
from .players import Choice, Person

_TICK_NS = to_ns(0.02)
_MOST_CATCH_UP_NS = to_ns(1.0)
_READING_NS = to_ns(1.0)
_CHECK_NOISE = np.radians(0.5)


class Rehearsal:
    """A person gives their seat up while `is_taken` says so, and its gaze stays simulated."""

    def __init__(
        self, runner: Runner, parameters: SimulationParameters, is_taken: Callable[[int], bool]
    ) -> None:
        self._runner, self._parameters, self._is_taken = runner, parameters, is_taken
        self._scene, joint = Scene(), JointAttention(0, parameters.human_coupling)
        self._eyes = {
            seat: Eyes(side, self._scene, joint, seat, seat) for seat, side in enumerate(Agent, 1)
        }
        self._errors = np.random.default_rng(0)
        self._seated = {seat: _Seated(runner, seat, parameters) for seat in self._eyes}
        self._sampled_ns = 0
        self._event: ObjectEvent | None = None

    def tick(self, now_ns: int) -> None:
        if 0 <= now_ns - self._sampled_ns < _TICK_NS:
            return
        after_ns, self._sampled_ns = max(self._sampled_ns, now_ns - _MOST_CATCH_UP_NS), now_ns
        session = self._runner.session
        event = session.trials.event if session and session.trials else None
        if event and event is not self._event:
            self._scene.show(event)
        self._event = event
        stamps = sample_stamps(after_ns, now_ns, self._parameters.simulated_rate_hz)
        for seat, seated in self._seated.items():
            if not self._is_taken(seat):
                seated.tick(now_ns, event)
            for message in encode_gaze(self._gaze(seat, stamps)) if len(stamps) else ():
                self._runner.seats.on_gaze(seat, message)

    def _gaze(self, seat: int, stamps: Stamps) -> GazeStream:
        gaze, screen = self._eyes[seat].sample(stamps), self._runner.seats.screens[seat]
        if screen.view.screen != "check":
            return gaze
        shown = screen.responses.shown
        target = np.array(shown.direction if shown and shown.direction else screen.view.direction)
        noise = self._errors.normal(0, _CHECK_NOISE, (len(stamps), 3))
        return replace(gaze, direction=axes.unit(target + noise))


class _Seated:
    def __init__(self, runner: Runner, seat: int, parameters: SimulationParameters) -> None:
        self._runner, self._seat, self._parameters = runner, seat, parameters
        self._screen = runner.seats.screens[seat]
        self._random, self._name = Random(seat), ""
        self._person = Person(self._random, parameters)
        self._key, self._since_ns = -1, 0
        self._trial: tuple[ObjectEvent, Agent, Choice] | None = None

    def tick(self, now_ns: int, event: ObjectEvent | None) -> None:
        view, responses = self._screen.view, self._screen.responses
        self._say("pose", time_s=to_seconds(now_ns), device="simulated")
        if view.key != self._key:
            self._key, self._since_ns = view.key, now_ns
            self._learn()
        if view.screen in ("instructions", "question") and now_ns - self._since_ns > _READING_NS:
            self._say("reply", text=self._random.choice(view.options or ("simulated",)))
        elif view.screen == "check":
            self._say("shown", time_s=to_seconds(now_ns))
        elif view.object_id and to_seconds(now_ns) >= view.onset_s:
            self._say("shown", time_s=view.onset_s)
            if event and abs(to_seconds(event.stamp_ns) - view.onset_s) < view.duration_s / 2:
                self._play(view, event, now_ns)
        elif responses.shown:
            self._say("hidden")

    def _play(self, view: View, event: ObjectEvent, now_ns: int) -> None:
        if self._trial is None and (session := self._runner.session):
            plan = session.plan.by_seat()[self._seat]
            if plan.participant != self._name:
                self._name = plan.participant
                self._person = Person(Random(self._name), self._parameters)
            side = Agent.SELF if self._seat == session.plan.seat else Agent.PARTNER
            self._trial = event, side, self._person.choose(event, side)
        contact_ns = self._trial[2].contact_ns(event) if self._trial else None
        if contact_ns is not None and now_ns >= contact_ns:
            self._say("touched", after_s=to_seconds(contact_ns - event.stamp_ns))
        elif now_ns >= event.stamp_ns + event.duration_ns:
            self._say("hidden")

    def _learn(self) -> None:
        if self._trial and (session := self._runner.session) and session.trials:
            event, side, _ = self._trial
            self._person.learn(event, side, session.trials.takers.get(event.event_id))
        self._trial = None

    def _say(self, kind: str, **fields: Any) -> None:
        self._screen.receive({"type": kind, "key": self._key, **fields})
