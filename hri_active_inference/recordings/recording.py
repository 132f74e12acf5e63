"""Everything that one session put into the nodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from hri_active_inference.gaze import GazeStream
from hri_active_inference.values import Agent, ObjectEvent, Reach, Settings, Touch


@dataclass(frozen=True, eq=False)
class Recording:
    """A session's inputs, each in stamp order. A side with no gaze is left out of `gaze`."""

    gaze: Mapping[Agent, GazeStream] = field(default_factory=dict)
    events: Sequence[ObjectEvent] = ()
    touches: Sequence[Touch] | None = None  # None: nothing reported touches
    reaches: Sequence[Reach] = ()
    settings: Sequence[Settings] = ()
    notes: Sequence[str] = ()  # what was skipped or dropped on the way in, for the user

    def seen_by_partner(self) -> "Recording":
        """The same session with the partner as self.

        Priors flip. Reaches and saved beliefs belong to the first self, and are left out.
        """
        return Recording(
            gaze={agent.other: stream for agent, stream in self.gaze.items()},
            events=[
                event if event.prior is None else replace(event, prior=1 - event.prior)
                for event in self.events
            ],
            touches=self.touches
            and [replace(touch, who=touch.who and touch.who.other) for touch in self.touches],
            settings=[entry for entry in self.settings if entry.source == "synchrony"],
            notes=self.notes,
        )
