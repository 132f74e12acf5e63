"""A session with each of its people as self."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import nan
from typing import Any

from hri_active_inference import inference
from hri_active_inference.errors import HriError
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.recordings import Recording
from hri_active_inference.recordings.bags.implied import IMPLIED
from hri_active_inference.recordings.trials import UNTIMED_LABEL
from hri_active_inference.session.transcript import Transcript
from hri_active_inference.values import Agent, Settings

from . import labels
from .decisions import Decisions, decide
from .live_match import loss_notes, match_live, match_notes
from .recorded_settings import Config, inference_settings, is_as_recorded
from .sources import RecordedSession


@dataclass(frozen=True)
class View:
    session: RecordedSession
    agent: Agent
    recording: Recording
    settings: list[Settings]  # those at the start, and each change
    decisions: Decisions
    transcript: Transcript
    live_matches: list[str]  # for each trial; empty if there is no live run to compare with

    @property
    def parameters(self) -> Config:
        return self.settings[0].parameters

    def notes(self) -> list[str]:
        """What was dropped or ignored, each naming the session."""
        name = self.session.name
        notes = [*self.recording.notes, *loss_notes(self.recording), *self.decisions.notes]
        if self.live_matches:
            notes += match_notes(self.decisions.trials, self.live_matches)
        return [note if f"{name}: " in note else f"{name}: {note}" for note in notes]

    def rows(self) -> Iterator[dict[str, Any]]:
        """Its lines of `decisions.csv`."""
        for number, trial in enumerate(self.decisions.trials):
            row = {"agent": self.agent.value, "recording": self.session.name, **trial.row()}
            if self.live_matches:
                row["live_match"] = self.live_matches[number]
            own = dict(trial.event.labels)
            untimed = own.pop(UNTIMED_LABEL, "")
            for agent in Agent:
                if untimed in (agent.value, "both"):
                    row[f"{agent.value}_rt_s"] = nan
            if not self.session.timed:
                row["onset_s"] = nan
            yield row | {f"label_{name}" if name in row else name: own[name] for name in own}


def views(session: RecordedSession, config: Config) -> Iterator[View]:
    """Self's view and, where self and the partner are both people, the partner's."""
    recording = session.recording
    own = _view(session, Agent.SELF, recording, config)
    yield own
    facing = [labels.may_face_a_person(event.labels) for event in recording.events]
    if own.parameters["role"] == "robot" or not any(facing) or _shows_self_alone(recording):
        return
    turned = recording.seen_by_partner()
    kept = [event for event, faces in zip(turned.events, facing, strict=True) if faces]
    ids = {event.event_id for event in kept} | {""}
    turned = replace(
        turned,
        events=[replace(event, labels=labels.flipped(event.labels)) for event in kept],
        touches=turned.touches and [touch for touch in turned.touches if touch.event_id in ids],
        other_inputs=[
            *turned.other_inputs,
            *map(_with_blank_beliefs, recording.settings_of("inference")),
        ],
    )
    yield _view(session, Agent.PARTNER, turned, config)


def _shows_self_alone(recording: Recording) -> bool:
    """It has self's gaze, and no sign of anyone else."""
    return (
        [*recording.gaze] == [Agent.SELF]
        and all(touch.who is not Agent.PARTNER for touch in recording.touches or ())
        and all("partner" not in event.labels for event in recording.events)
    )


def _with_blank_beliefs(settings: Settings) -> Settings:
    """The partner is modelled with self's settings, but knows nothing that self knew."""
    if not settings.beliefs:
        return settings
    model = inference.model_from(ModelParameters.pick(settings.parameters))
    return replace(settings, beliefs=inference.dump_beliefs(model, settings.partner_id))


def _view(session: RecordedSession, agent: Agent, recording: Recording, config: Config) -> View:
    settings, transcript = inference_settings(recording, config), Transcript()
    decisions = decide(recording, config, transcript)
    if not decisions.trials:
        raise HriError(f"none of its events could be decided: {'; '.join(decisions.notes)}")
    is_as_live = all(is_as_recorded(recording, config, node) for node in ("synchrony", "inference"))
    has_live_settings = any(s.revision != IMPLIED for s in recording.settings_of("inference"))
    has_live_run = recording.outputs and is_as_live and has_live_settings
    matches = match_live(recording, settings, decisions.trials) if has_live_run else []
    return View(session, agent, recording, settings, decisions, transcript, matches)
