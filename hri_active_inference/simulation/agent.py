"""The inferring model as a study's partner, on screen or in a simulated study."""

from collections.abc import Mapping

from hri_active_inference import synchrony
from hri_active_inference.control.controller import start_ns
from hri_active_inference.gaze import GazeStream
from hri_active_inference.parameters.robot import ControllerParameters
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.session import Session
from hri_active_inference.stamps import to_seconds
from hri_active_inference.values import (
    Action,
    Agent,
    Intention,
    ObjectEvent,
    Settings,
    Touch,
    TouchSensing,
)

from .players import Choice


class AgentBody:
    """Carries out the newest intention, and gives way as long as the robot's controller does."""

    def __init__(self, reach_s: float) -> None:
        self._reach_s, self._pace = reach_s, ControllerParameters()
        self.intention: Intention | None = None

    def choose(self, event: ObjectEvent, side: Agent) -> Choice:
        if (intention := self.intention) is None or intention.event_id != event.event_id:
            return Choice(False, self._reach_s)
        wait_s = to_seconds(start_ns(intention, self._pace) - event.stamp_ns)
        return Choice(intention.action is Action.TOUCH, wait_s + self._reach_s)

    def learn(self, event: ObjectEvent, side: Agent, taker: Agent | None) -> None:
        """Its inference node does."""


class SimulatedAgent(AgentBody):
    """With a session in place of the inference node. `gaze` is by the participant's sides."""

    def __init__(
        self, reach_s: float, settings: Settings, gaze: Mapping[Agent, GazeStream]
    ) -> None:
        super().__init__(reach_s)
        windows = None
        if gaze:
            engine = synchrony.Engine(SynchronyParameters())
            for side, stream in gaze.items():
                engine.add(side.other, stream)
            windows = engine.newest
        self._session = Session(settings, windows=windows, refuse=_never)
        self._session.submit(TouchSensing(settings.stamp_ns, "simulation", True), settings.stamp_ns)

    def choose(self, event: ObjectEvent, side: Agent) -> Choice:
        outputs = self._session.submit(event, event.stamp_ns)
        self.intention = next(output for output in outputs if isinstance(output, Intention))
        return super().choose(event, side)

    def feel(self, touch: Touch) -> None:
        seen = Touch(touch.stamp_ns, touch.event_id, touch.who and touch.who.other)
        self._session.submit(seen, touch.stamp_ns)


def _never(cause: str, text: str) -> None:
    raise AssertionError(f"a simulated input was refused: {text}")
