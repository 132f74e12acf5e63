"""Everything that one session put into the nodes, and what they answered if they were running."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from hri_active_inference.gaze import GazeStream
from hri_active_inference.session import stamp_order
from hri_active_inference.synchrony import Window
from hri_active_inference.values import (
    RECORDER,
    Agent,
    Answer,
    Hands,
    Input,
    Look,
    Notice,
    ObjectChange,
    ObjectEvent,
    Output,
    Settings,
    Touch,
    TouchSensing,
)

Kind = TypeVar("Kind")


@dataclass(frozen=True, eq=False)
class Recording:
    """A session's inputs, each list in stamp order. A side with no gaze is left out of `gaze`."""

    gaze: Mapping[Agent, GazeStream] = field(default_factory=dict)
    events: Sequence[ObjectEvent] = ()
    touches: Sequence[Touch] | None = None  # None: nothing reported touches
    other_inputs: Sequence[Input] = ()
    windows: Sequence[Window] = ()  # the synchrony that was measured live, from this gaze
    outputs: Sequence[Output] = ()  # what was decided live, in the order of its publishing
    # Where no recorded setting says otherwise: the rules of the release that wrote it.
    implied_settings: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()  # what was skipped or dropped on the way in, for the user
    answers: Sequence[Answer] = ()  # to a study's questions, by either of its people

    def of(self, kind: type[Kind]) -> list[Kind]:
        """Its other inputs of one kind."""
        return [value for value in self.other_inputs if isinstance(value, kind)]

    def looks_of(self, agent: Agent) -> list[Look]:
        return [look for look in self.of(Look) if look.who is agent]

    def with_looks(self, looks: Iterable[Look]) -> "Recording":
        """These in place of its own."""
        others = [value for value in self.other_inputs if not isinstance(value, Look)]
        return replace(self, other_inputs=by_stamp([*others, *looks]))

    def settings_of(self, node: str) -> list[Settings]:
        return [settings for settings in self.of(Settings) if settings.source == node]

    def inputs(self) -> list[Input]:
        """All but the gaze, in the order in which a session takes them."""
        inputs = [*self.events, *(self.touches or ()), *self.other_inputs]
        if self.touches is not None and not self.of(TouchSensing):
            inputs.append(TouchSensing(0, RECORDER, sensed=True))
        return sorted(inputs, key=stamp_order)

    def seen_by_partner(self) -> "Recording":
        """The same session with the partner as self.

        Priors flip. Reaches, claims, saved beliefs and live results belong to the first self,
        and are left out.
        """
        return Recording(
            gaze={agent.other: stream for agent, stream in self.gaze.items()},
            events=[
                event if event.prior is None else replace(event, prior=1 - event.prior)
                for event in self.events
            ],
            touches=self.touches
            and [replace(touch, who=touch.who and touch.who.other) for touch in self.touches],
            other_inputs=by_stamp(
                [
                    *self.settings_of("synchrony"),
                    *(replace(sensing, hands=Hands.UNTRACKED) for sensing in self.of(TouchSensing)),
                    *(replace(look, who=look.who and look.who.other) for look in self.of(Look)),
                    *self.of(ObjectChange),
                    *self.of(Notice),
                ]
            ),
            implied_settings=self.implied_settings,
            notes=self.notes,
            answers=self.answers,
        )


def by_stamp(values: Iterable[Any]) -> list[Any]:
    return sorted(values, key=lambda value: value.stamp_ns)
